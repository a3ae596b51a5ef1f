"""`vault-lint: ignore[rule]` comments, and the text that each covers."""

from vault_lint.common.regex import regex
from vault_lint.model.note import Suppression
from vault_lint.syntax.facts import Facts

_DIRECTIVE = regex(
    r"(?:%%|<!--)\s*+vault-lint:\s*+(?:ignore(?P<file>-file)?\s*+\[(?P<rules>[^\]\n]*+)\]|ignore|disable)"
)
_NO_CONTENT = regex(r"[ \t>\ufeff]*+")
_NEXT_LINE = regex(
    r"[\s>]*+(?>(?:%%|<!--)[ \t]*+vault-lint:[^\n]*(?:%%|-->)[ \t]*+\n[\s>]*+){0,8}+(?P<line>[^\n]*+)"
)


def read_suppression(text: str, start: int, end: int, facts: Facts) -> None:
    """Record the comment at `text[start:end]` if it is a directive."""
    directive = _DIRECTIVE.match(text, start, end)
    if not directive:
        return
    line_start = text.rfind("\n", 0, start) + 1
    line_end = text.find("\n", end)
    covered = line_start, line_end if line_end >= 0 else len(text)
    if _NO_CONTENT.fullmatch(text, line_start, start) and _NO_CONTENT.fullmatch(text, end, covered[1]):
        following = _NEXT_LINE.match(text, end)
        assert following
        covered = following.span("line")
    rules = ",".join((directive["rules"] or "").replace(",", " ").split())
    facts.suppressions.append(Suppression(rules, start, end, *covered, bool(directive["file"])))
