"""Markdown text with any line ends. The parsers below see only LF."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from copy import copy
from functools import partial
from typing import Any

from vault_lint.model.note import SHARED, Link, Problem, Syntax
from vault_lint.model.text import regex
from vault_lint.syntax.facts import Facts
from vault_lint.syntax.frontmatter import read_frontmatter
from vault_lint.syntax.markdown.body import BodyReader
from vault_lint.syntax.markdown.leaves import Leaf
from vault_lint.syntax.markdown.regions import find_leaves, leaves_of_whole

# Merge conflict markers outside code.

_MARKER = regex(r"^\ufeff?(<{7}(?: [^\n]*)?|={7}|>{7} \S[^\n]*)$", re.MULTILINE)


def find_conflicts(text: str, leaves: list[Leaf]) -> list[Problem]:
    """One problem per conflict, at the first of its markers that is left."""
    if "<<<<<<<" not in text and ">>>>>>>" not in text:
        return []
    code = [leaf for leaf in leaves if leaf.kind in ("code", "indented")]
    code_starts = [leaf.start for leaf in code]
    problems = []
    previous = ">"
    is_open = False
    for marker in _MARKER.finditer(text):
        start, sign = marker.start(1), marker[1][0]
        index = bisect_right(code_starts, start)
        if index and start < code[index - 1].end:
            continue
        # Alone, ======= underlines a heading and >>>>>>> is a deep quote.
        if (sign == "<" and len(marker[1]) > 8) or (sign == ">" and previous == "=" and not is_open):
            message = "a merge conflict is unresolved; keep one side and remove the markers"
            problems.append(Problem("conflict", message, start, marker.end()))
            is_open = True
        is_open = is_open and sign != ">"
        previous = sign
    return problems


# Markdown text with any line ends. The parsers below see only LF.

_TEMPLATE_CODE = regex(r"<%(?<!`<%)(?>[^%<]++|%(?!>)|<(?!%))*+%>")
_DRAWN_SECTION = regex(r"(?im)^#{1,2} (?:Embedded files|Element Links)[ \t]*+(?>\n(?!#|%%).*+)*+")


def read_markdown(
    saved: str, facts: Facts, *, syntax: Syntax = (), with_frontmatter: bool = True, shortcuts: bool = True
) -> tuple[dict[str, Any] | None, int]:
    """Collect the facts of `saved`. Returns its properties and where its body starts."""
    text = saved.replace("\r\n", "\n").replace("\r", "\n") if "\r" in saved else saved
    if syntax:
        properties, body_start, leaves = _read_extended(text, facts, syntax, shortcuts)
    else:
        properties, body_start = read_frontmatter(text, facts, shortcuts) if with_frontmatter else (None, 0)
        leaves = _read_body(text, body_start, facts, shortcuts)
    if conflicts := find_conflicts(text, leaves):
        if conflicts[0].start < body_start:  # then the markers are what is wrong with the YAML
            why = "the frontmatter is ignored: it contains conflict markers"
            facts.problems = [
                one._replace(message=why) if one.kind == "frontmatter" else one for one in facts.problems
            ]
        facts.problems += conflicts
    if "<%" in text:
        _doubt_template_code(text, facts)
    if properties and "excalidraw-plugin" in properties:
        _show_drawn_links(text, facts)
    if len(text) == len(saved):
        return properties, body_start
    shortened = [crlf.start() - before for before, crlf in enumerate(re.finditer("\r\n", saved))]

    def in_saved(offset: int) -> int:
        return offset + bisect_left(shortened, offset)

    facts.move(in_saved)
    return properties, in_saved(body_start)


def _read_body(text: str, start: int, facts: Facts, shortcuts: bool) -> list[Leaf]:
    leaves = (find_leaves if shortcuts else leaves_of_whole)(text, start)
    body = BodyReader(text, facts)
    body.read(leaves)
    for opening, end in body.rendered_fences:
        from vault_lint.syntax.queries.fences import read_fence

        read_fence(text, opening, end, facts, partial(read_markdown, with_frontmatter=False))
    return leaves


def _read_extended(
    text: str, facts: Facts, syntax: Syntax, shortcuts: bool
) -> tuple[dict[str, Any] | None, int, list[Leaf]]:
    from vault_lint.syntax.extensions import extensions_of, with_frontmatter_prepared

    extensions = extensions_of(syntax)
    if other := next((one for one in extensions if not one.is_markdown), None):
        other.prepare(text, 0, facts)
        return None, 0, []
    prepared, strict = with_frontmatter_prepared(text, syntax)
    properties, body_start = read_frontmatter(prepared, facts, shortcuts, strict=strict)
    for extension in extensions:
        prepared = extension.prepare(prepared, body_start, facts)
    leaves = _read_body(prepared, body_start, facts, shortcuts)
    is_shared = SHARED in syntax
    for extension in extensions:
        usual = copy(facts) if is_shared and extension.reader else None
        extension.finish(text, leaves, facts)
        if usual:
            _keep_both_readings(usual, facts, extension.reader)
    return properties, body_start, leaves


def _keep_both_readings(usual: Facts, facts: Facts, reader: str) -> None:
    """Add back what the other readers see, and mark the links that only one side has."""
    own = {(link.start, link.target): link for link in facts.links}
    shared = own.keys() & {(link.start, link.target) for link in usual.links}

    def marked(links: Iterable[Link], parser: str) -> Iterator[Link]:
        apart = (link for link in links if (link.start, link.target) not in shared)
        return (link._replace(form=link.form._replace(parser=link.form.parser or parser)) for link in apart)

    both = (link for link in usual.links if (link.start, link.target) in shared)
    facts.links = [*both, *marked(usual.links, "-" + reader), *marked(facts.links, "+" + reader)]
    facts.blocks = list(dict.fromkeys((*usual.blocks, *facts.blocks)))
    facts.callouts = usual.callouts


def _doubt_template_code(text: str, facts: Facts) -> None:
    """Mark links between `<%` and `%>` as doubtful.

    That is Templater's JavaScript, where `[[1, 2]]` and `rows[0](x)` are not links.
    """
    edges = [edge for code in _TEMPLATE_CODE.finditer(text) for edge in code.span()]

    def is_code(offset: int) -> bool:
        return bisect_right(edges, offset) % 2 == 1

    facts.near_links = [
        near for near in facts.near_links if not is_code(near.start) and not is_code(near.end - 2)
    ]
    facts.symbols = [symbol for symbol in facts.symbols if not is_code(symbol.start)]
    for links in (facts.links, facts.references):
        links[:] = [
            link._replace(form=link.form._replace(doubtful=True))
            if is_code(link.start) or is_code(link.target_start)
            else link
            for link in links
        ]


def _show_drawn_links(text: str, facts: Facts) -> None:
    """Mark as shown the pictures and links that Excalidraw lists in a drawing's comment."""
    edges = [edge for section in _DRAWN_SECTION.finditer(text) for edge in section.span()]
    facts.links = [
        link._replace(form=link.form._replace(role="link"))
        if link.form.place == "comment" and bisect_right(edges, link.start) % 2
        else link
        for link in facts.links
    ]
