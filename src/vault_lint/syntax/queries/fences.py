"""The fences that Obsidian or a plugin renders, and so are more than code."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator

from vault_lint.model.note import Link, Problem, Symbol
from vault_lint.model.text import regex
from vault_lint.syntax.facts import Facts, form, with_form
from vault_lint.syntax.queries import TAG_PATTERNS
from vault_lint.syntax.queries.bases import read_base
from vault_lint.syntax.queries.dataview import read_query
from vault_lint.syntax.targets import wiki_target

_MAX_DEPTH = 8  # of admonitions in each other; each level reads its text again
_LEAFLET_ENTRY = regex(r"(?m)^(?P<key>\w++):(?P<value>.*+(?>\n[ \t-].*+)*+)")
_WIKILINK = regex(r"\[\[([^\[\]\n]++)\]\]")
_IMAGE_PATH = regex(r"""\s*+([^\s\[\]:"'][^\n\[\]:]*\.\w++)\s*+""")


def read_fence(
    text: str, opening: re.Match[str], end: int, facts: Facts, read_markdown: Callable[[str, Facts], object]
) -> None:
    """Collect the references in a fence. `opening` has its `marker` and `language`."""
    body, offset = _body(text, opening, end)
    language, inner = opening["language"], Facts()
    if language == "dataview":
        read_query(body, lambda place: place, inner)
    elif language == "base":
        read_base(body, inner)
    elif language == "leaflet":
        inner.references = list(_leaflet_links(body))
    elif language in TAG_PATTERNS:
        tags = re.finditer(TAG_PATTERNS[language], body)
        inner.symbols = [Symbol("tag", tag[1], *tag.span(1)) for tag in tags]
    elif facts.depth < _MAX_DEPTH:
        inner.depth = facts.depth + 1
        read_markdown(body, inner)
        _as_admonition(inner)
    else:
        inner.problems.append(Problem("deep-fence", ""))
    if any(problem.kind == "deep-fence" for problem in inner.problems):
        message = f"admonitions nest beyond the limit of {_MAX_DEPTH}; links in deeper ones are not seen"
        facts.problems.append(Problem("deep-fence", message, *opening.span("marker")))
    inner.move(offset)
    facts.references += inner.references
    facts.symbols += [symbol for symbol in inner.symbols if symbol.kind in ("tag", "property")]


def _leaflet_links(body: str) -> Iterator[Link]:
    """A map's pictures. Its markers and other keys may name notes that are not written yet."""
    for entry in _LEAFLET_ENTRY.finditer(body):
        how = form("wiki", "query", role="link", doubtful=entry["key"] != "image")
        for link in _WIKILINK.finditer(body, *entry.span("value")):
            target, first, last = wiki_target(link[1])
            if target and "://" not in target:
                yield Link(target, *link.span(), link.start(1) + first, link.start(1) + last, how)
        if entry["key"] == "image" and (path := _IMAGE_PATH.fullmatch(body, *entry.span("value"))):
            how = form("text", "query", doubtful=True, role="path")
            yield Link(path[1], *path.span(1), *path.span(1), how)


def _as_admonition(facts: Facts) -> None:
    """Obsidian indexes nothing in an admonition, so its tags and links count as symbols and references."""
    facts.symbols += [Symbol("tag", tag.name, tag.start + 1, tag.end) for tag in facts.tags]
    for link in facts.links:
        doubtful = link.form.doubtful or link.form.place == "comment" or link.form.cited
        facts.references.append(with_form(link, place="admonition", role="link", doubtful=doubtful))


def _body(text: str, opening: re.Match[str], end: int) -> tuple[str, Callable[[int], int]]:
    """The fence's lines without the marks of the quotes and lists around it, and their way back to `text`."""
    marker = opening["marker"]
    before = text[text.rfind("\n", 0, opening.start()) + 1 : opening.start("marker")]
    quotes, indent = before.count(">"), len(before.rpartition("> " if "> " in before else ">")[2])
    prefix = re.compile(rf"(?>[ \t]*+> ?){{0,{quotes}}}+[ \t]{{0,{indent}}}+")
    lines, starts, shifts = [], [0], []
    position = text.find("\n", opening.end(), end) + 1 or end + 1
    while position <= end:
        stop = found if (found := text.find("\n", position, end)) >= 0 else end
        marks = prefix.match(text, position, stop)
        assert marks
        lines.append(text[marks.end() : stop])
        shifts.append(marks.end() - starts[-1])
        starts.append(starts[-1] + len(lines[-1]) + 1)
        position = stop + 1
    if lines and lines[-1].lstrip().startswith(marker) and not lines[-1].strip().strip(marker[0]):
        lines.pop()

    def offset(place: int) -> int:
        line = min(bisect_right(starts, place), len(shifts)) - 1
        return min(place + shifts[line], end) if shifts else end

    return "".join(line + "\n" for line in lines), offset
