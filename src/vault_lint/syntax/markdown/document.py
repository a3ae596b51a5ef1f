"""Markdown text with any line ends. The parsers below see only LF."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from copy import copy
from functools import partial
from typing import Any

from vault_lint.model.note import SHARED, Link, Problem, Syntax
from vault_lint.model.text import regex, with_lf
from vault_lint.syntax.facts import Facts, Spans, unreported, with_form
from vault_lint.syntax.frontmatter import read_frontmatter
from vault_lint.syntax.markdown.body import BodyReader
from vault_lint.syntax.markdown.leaves import Leaf
from vault_lint.syntax.markdown.regions import find_leaves, leaves_of_whole

_CONFLICT_MARKER = regex(r"^\ufeff?(<{7}(?: [^\n]*)?|={7}|>{7} \S[^\n]*)$", re.MULTILINE)
_TEMPLATE_CODE = regex(r"<%(?<!`<%)(?>[^%<]++|%(?!>)|<(?!%))*+%>")
_DRAWN_SECTION = regex(r"(?im)^#{1,2} (?:Embedded files|Element Links)[ \t]*+(?>\n(?!#|%%).*+)*+")


def read_markdown(
    saved: str, facts: Facts, *, syntax: Syntax = (), with_frontmatter: bool = True, shortcuts: bool = True
) -> tuple[dict[str, Any] | None, int]:
    """Collect the facts of `saved`. Returns its properties and where its body starts."""
    text = with_lf(saved)
    if syntax:
        properties, body_start, leaves = _read_extended(text, facts, syntax, shortcuts)
    else:
        properties, body_start = read_frontmatter(text, facts, shortcuts) if with_frontmatter else (None, 0)
        leaves = _read_body(text, body_start, facts, shortcuts)
    if conflicts := _conflicts(text, leaves):
        if conflicts[0].start < body_start:  # then the markers are what is wrong with the YAML
            why = "the frontmatter is ignored: it contains conflict markers"
            for place, problem in enumerate(facts.problems):
                if problem.kind == "frontmatter":
                    facts.problems[place] = problem._replace(message=why)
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
    if other := next((extension for extension in extensions if not extension.is_markdown), None):
        other.prepare(text, 0, facts)
        return None, 0, []
    text, strict = with_frontmatter_prepared(text, syntax)
    properties, body_start = read_frontmatter(text, facts, shortcuts, strict=strict)
    prepared = text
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
        return (with_form(link, parser=link.form.parser or parser) for link in apart)

    both = (link for link in usual.links if (link.start, link.target) in shared)
    facts.links = [*both, *marked(usual.links, "-" + reader), *marked(facts.links, "+" + reader)]
    facts.blocks = list(dict.fromkeys((*usual.blocks, *facts.blocks)))
    facts.callouts = usual.callouts


def _doubt_template_code(text: str, facts: Facts) -> None:
    """Mark links between `<%` and `%>` as doubtful.

    That is Templater's JavaScript, where `[[1, 2]]` and `rows[0](x)` are not links.
    """
    code = Spans.of(_TEMPLATE_CODE.finditer(text))
    facts.near_links = [near for near in facts.near_links if not (near.start in code or near.end - 2 in code)]
    facts.symbols = [symbol for symbol in facts.symbols if symbol.start not in code]
    for links in (facts.links, facts.references):
        links[:] = [
            unreported(link) if link.start in code or link.target_start in code else link for link in links
        ]


def _show_drawn_links(text: str, facts: Facts) -> None:
    """Mark as shown the pictures and links that Excalidraw lists in a drawing's comment."""
    drawn = Spans.of(_DRAWN_SECTION.finditer(text))
    facts.links = [
        with_form(link, role="link") if link.form.place == "comment" and link.start in drawn else link
        for link in facts.links
    ]


def _conflicts(text: str, leaves: list[Leaf]) -> list[Problem]:
    """One problem for each merge conflict outside code, at the first of its markers that is left."""
    if "<<<<<<<" not in text and ">>>>>>>" not in text:
        return []
    code = Spans((leaf.start, leaf.end) for leaf in leaves if leaf.kind in ("code", "indented"))
    problems = []
    previous = ">"
    is_open = False
    for marker in _CONFLICT_MARKER.finditer(text):
        start, sign = marker.start(1), marker[1][0]
        if start in code:
            continue
        # Alone, ======= underlines a heading and >>>>>>> is a deep quote.
        if (sign == "<" and len(marker[1]) > 8) or (sign == ">" and previous == "=" and not is_open):
            message = "a merge conflict is unresolved; keep one side and remove the markers"
            problems.append(Problem("conflict", message, start, marker.end()))
            is_open = True
        is_open = is_open and sign != ">"
        previous = sign
    return problems
