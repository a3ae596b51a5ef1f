"""Drop the diagnostics that a comment covers, and keep `unused-suppression` for comments that cover none."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from operator import attrgetter

from vault_lint.common.groups import grouped
from vault_lint.model.diagnostic import Diagnostic
from vault_lint.model.note import Suppression
from vault_lint.model.text import Span
from vault_lint.profiles import rule_name_problem
from vault_lint.vault.context import Context

_UNUSED = "unused-suppression"
Found = tuple[str, Diagnostic]  # with the rule's name


def unsuppressed(ctx: Context, found: Iterable[Found], ran: set[str]) -> Iterator[Found]:
    ordered = sorted(ctx.note.suppressions, key=attrgetter("covers_end", "covers_start"))
    comments = grouped(((name, one.whole_file), one) for one in ordered for name in one.rules.split(","))

    def covering(rule: str, diagnostic: Diagnostic) -> list[Suppression]:
        of_file = comments.get((rule, True), [])
        if not (of_lines := comments.get((rule, False))):
            return of_file
        offset = (ctx.vault.span_of(ctx.path, diagnostic.at) or Span(1, 1)).start
        first = last = bisect_left(of_lines, offset, key=attrgetter("covers_end"))
        while last < len(of_lines) and of_lines[last].covers_start <= offset:
            last += 1
        return of_file + of_lines[first:last]

    used: set[tuple[int, str]] = set()
    candidates = []
    for rule, diagnostic in found:
        if rule == _UNUSED:
            candidates.append(diagnostic)
        elif covers := covering(rule, diagnostic):
            used.update((comment.start, rule) for comment in covers)
        else:
            yield rule, diagnostic
    for diagnostic in candidates:
        assert isinstance(diagnostic.at, Span)
        name = diagnostic.subject
        if name == _UNUSED or (diagnostic.at.start, name) in used or covering(_UNUSED, diagnostic):
            continue
        if name and (problem := rule_name_problem(name)):
            yield _UNUSED, diagnostic._replace(message=problem)
        elif name in ran or not name:
            yield _UNUSED, diagnostic


def without_suppressed(ctx: Context, diagnostics: Iterable[Diagnostic]) -> list[Diagnostic]:
    """The diagnostics that no comment covers. Each must have its rule."""
    return [kept for _, kept in unsuppressed(ctx, ((found.rule, found) for found in diagnostics), set())]
