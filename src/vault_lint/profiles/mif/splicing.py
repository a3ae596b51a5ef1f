"""Changes to a memory's text that several fixes share."""

from collections.abc import Mapping, Sequence
from urllib.parse import unquote

from vault_lint.common.regex import regex
from vault_lint.model.diagnostic import Safety
from vault_lint.model.errors import SpliceError
from vault_lint.model.plan import Fix, Steps, edit_between
from vault_lint.model.text import Span, encode, line_end, line_start
from vault_lint.profiles.mif.edges import Edge, parse_memory, section
from vault_lint.profiles.mif.layout import URN, slug_of, title_of
from vault_lint.profiles.mif.relations import kebab
from vault_lint.profiles.okf.dialect import as_destination
from vault_lint.profiles.text_lines import REST_OF_ITEM, REST_OF_LINE, end_of
from vault_lint.syntax.parse import parse
from vault_lint.vault.vault import Vault

_TEXT_BELOW = regex(r"(?:\r\n?+|\n)[ \t]*+\S")
_LABEL_MARKUP = regex(r"[\\\[\]`*_<>$%|#]")


def rewriting(
    vault: Vault, title: str, texts: Mapping[str, str], *routes: Steps, safety: Safety = "safe"
) -> Fix:
    """A fix that replaces each note's text. `routes` are the properties that it may change."""
    edits = tuple(edit_between(path, vault.text(path), text) for path, text in texts.items())
    return Fix("", title, edits, safety, tuple((path, steps) for path in texts for steps in routes))


def mirror_line(vault: Vault, kind: str, target: str, reached: str | None) -> str:
    """An edge as a line of the body, without the list marker."""
    label = title_of(reached, vault.note(reached)) if reached else slug_of(target.removeprefix(URN))
    label = _LABEL_MARKUP.sub(r"\\\g<0>", label)
    path, mark, fragment = target.partition("#")
    destination = (
        target
        if "://" in target
        else as_destination(unquote(path)) + mark + as_destination(unquote(fragment))
    )
    return f"{kebab(kind)} [{label}]({destination})"


def mirrors(line: str, edge: Edge) -> bool:
    """Whether the line is read back as the edge. No line can express a type such as `a+b`."""
    text = f"## Relationships\n\n- {line}\n"
    return [found.mirror_key for found in parse_memory(text, parse(encode(text))).lines] == [edge.mirror_key]


def with_mirror_lines(text: str, lines: Sequence[str]) -> str:
    """Add items under `## Relationships`, which is added at the end if need be. Raises SpliceError."""
    newline = line_end(text)
    note = parse(encode(text))
    if not section(note, "relationships", len(text)):
        ends = len(text[len(text.rstrip("\r\n")) :].splitlines())
        text += newline * (2 - ends) + "## Relationships" + newline
        note = parse(encode(text))
    place = section(note, "relationships", len(text))
    if place is None:
        raise SpliceError("the note ends inside a code block or a comment")
    edges = parse_memory(text, note).lines
    if edges and isinstance(last := edges[-1].at, Span):
        marker, end = text[line_start(text, last.start) : last.start], end_of(REST_OF_ITEM, text, last.end)
        before = after = ""
    else:
        marker, end = "- ", end_of(REST_OF_LINE, text, place[0].end)
        before, after = newline, newline if _TEXT_BELOW.match(text, end) else ""
    text = text[:end] + before + "".join(newline + marker + line for line in lines) + after + text[end:]
    if len(parse_memory(text, parse(encode(text))).lines) != len(edges) + len(lines):
        raise SpliceError("the new lines would not be read as list items there")
    return text
