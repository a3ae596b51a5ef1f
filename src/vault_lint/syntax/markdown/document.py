"""Collect the facts of Markdown text with any line ends. The parsers below `read_markdown` see only LF."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from copy import copy
from functools import partial
from typing import Any

from vault_lint.model.errors import MAX_BLOCK_DEPTH
from vault_lint.model.note import SHARED, BlockId, Callout, Heading, Link, Problem, Syntax
from vault_lint.model.text import regex, with_lf
from vault_lint.syntax.facts import Facts, Spans, form, new_tuple, unreported, with_form
from vault_lint.syntax.frontmatter import read_frontmatter
from vault_lint.syntax.markdown.html import read_suppression, scan_html_block
from vault_lint.syntax.markdown.inline import scan_inline
from vault_lint.syntax.markdown.leaves import DEFINITION, IN_LIST_ITEM, Leaf, label_key, used_labels
from vault_lint.syntax.markdown.regions import find_leaves, leaves_of_whole
from vault_lint.syntax.targets import destination_in

_CONFLICT_MARKER = regex(r"^\ufeff?(<{7}(?: [^\n]*)?|={7}|>{7} \S[^\n]*)$", re.MULTILINE)
_TEMPLATE_CODE = regex(r"<%(?<!`<%)(?>[^%<]++|%(?!>)|<(?!%))*+%>")
_DRAWN_SECTION = regex(r"(?im)^#{1,2} (?:Embedded files|Element Links)[ \t]*+(?>\n(?!#|%%).*+)*+")
_HEADING_MARKS = regex(r"(#++)[ \t]*+")
_BLOCK_ID = regex(r"\^([A-Za-z0-9-]++)([ \t]*+)")
# A pipe inside a code span or a wikilink is left to the inline scan, which knows what was meant.
_CELL_EDGE = regex(r"\\.|`[^`]*+`|\[\[[^\[\]]*+\]\]|(\|)")
_CALLOUT = regex(r"\[!(?P<type>[^\]|]*+)(?:\|[^\]]*+)?\][+-]?")
_NEAR_CALLOUT = regex(r"\\\[!(?P<escaped>[\w-]+)\\?\]|!\[(?P<swapped>\w+)\]|\[!(?P<unclosed>\w+)")
_PATH_LIKE = regex(r"/|#\w|\.(?:[a-zA-Z]\w++|3gp)(?![\w.])")
_RENDERED_FENCE = regex(
    r"(?P<marker>`{3,}+|~{3,}+)[ \t]*+(?P<language>dataview|base|tasks|query|leaflet|ad-[\w-]++)(?!\S)"
)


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
    body = _BodyReader(text, facts)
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


class _BodyReader:
    """Collects the links, tags, headings, block ids and callouts in the leaves of a note's body."""

    def __init__(self, text: str, facts: Facts) -> None:
        self._text = text
        self._facts = facts
        self.rendered_fences: list[tuple[re.Match[str], int]] = []  # each one's opening and end, left unread
        self._last_id_owner = IN_LIST_ITEM
        self._used_labels: set[str] | None = None

    def read(self, leaves: list[Leaf]) -> None:
        text, facts = self._text, self._facts
        has_carets = "^" in text
        for leaf in leaves:
            kind, start, end, _, _ = leaf
            if kind == "paragraph":
                if leaf.nested and text.endswith(" \t", 0, start) and text[start - 3] in "-*+":
                    continue  # after "- <tab>", Obsidian sees code
                scan_inline(text, start, end, facts)
                if has_carets and text.find("^", start, end) >= 0:
                    self._block_id(leaf, start, end)
            elif kind == "html":
                scan_html_block(text, start, end, facts)
            elif kind in ("heading", "underlined"):
                self._heading(leaf)
            elif kind == "row":
                self._row(leaf)
            elif kind == "callout":
                self._callout(leaf)
            elif kind == "comment":
                read_suppression(text, start, end, facts)
                scan_inline(text, start + 2, end, facts, "comment")
            elif kind == "definition":
                self._definition(leaf)
            elif kind == "code":
                if opening := _RENDERED_FENCE.match(text, start, end):
                    self.rendered_fences.append((opening, end))
            elif kind == "footnote":
                facts.footnotes.append(text[start:end].lower())
            elif kind == "too-deep" and not any(problem.kind == "partly-read" for problem in facts.problems):
                message = (
                    f"lists and quotes nest over {MAX_BLOCK_DEPTH} deep; what is deeper is read as plain text"
                )
                facts.problems.append(Problem("partly-read", message, start, end))

    def _heading(self, leaf: Leaf) -> None:
        text = self._text
        if leaf.kind == "underlined":
            level, start = (1 if text[leaf.end - 1] == "=" else 2), leaf.start
            title = text[start : text.index("\n", start)].rstrip(" \t")
        else:
            marks = _HEADING_MARKS.match(text, leaf.start, leaf.end)
            assert marks
            level, start = len(marks[1]), marks.end()
            title = text[start : leaf.end].rstrip(" \t")
            if title[-1:] == "#" and (bare := title.rstrip("#"))[-1:] in " \t":
                title = bare.rstrip(" \t")
        end = start + len(title)
        self._facts.headings.append(new_tuple(Heading, (title, level, start, end, not leaf.nested)))
        scan_inline(text, start, end, self._facts)
        if "^" in title:
            self._block_id(leaf, start, end)

    def _row(self, leaf: Leaf) -> None:
        text, start = self._text, leaf.start
        edges = [edge.start() for edge in _CELL_EDGE.finditer(text, start, leaf.end) if edge[1]]
        for end in (*edges, leaf.end):
            scan_inline(text, start, end, self._facts, "body", True)
            self._block_id(leaf, start, start + len(text[start:end].rstrip()))
            start = end + 1

    def _callout(self, leaf: Leaf) -> None:
        text, callouts = self._text, self._facts.callouts
        start = leaf.start
        if marker := _CALLOUT.match(text, start, leaf.end):
            following = text[marker.end() : leaf.end][:1]
            name = "-".join(marker["type"].lower().split())
            if name and following != "(":
                callouts.append(Callout(name, *marker.span(), "no-space" if following.strip() else ""))
        elif near := _NEAR_CALLOUT.match(text, start, leaf.end):
            for mistake in ("escaped", "swapped", "unclosed"):
                if near[mistake]:
                    callouts.append(Callout(near[mistake].lower(), *near.span(), mistake))
        scan_inline(text, start, leaf.end, self._facts)
        self._block_id(leaf, start, leaf.end)

    def _definition(self, leaf: Leaf) -> None:
        definition = DEFINITION.match(self._text, leaf.start, leaf.end)
        assert definition
        url, span = destination_in(definition)
        # "[Speaker]: Hello" is a definition too. Only a use or a path-like shape shows that a link is meant.
        is_wrapped = "\n" in definition[0]
        is_tag_below = url.startswith("#") and "\n" in self._text[leaf.start : span[0]]
        if (_PATH_LIKE.search(url) and not is_tag_below) or self._is_used(definition["label"]):
            self._facts.add_url(url, definition.span(), span, form("reference"))
        elif is_wrapped:
            scan_inline(self._text, leaf.start, leaf.end, self._facts)

    def _is_used(self, label: str) -> bool:
        if self._used_labels is None:
            self._used_labels = used_labels(self._text)
        return label_key(label) in self._used_labels

    def _block_id(self, leaf: Leaf, start: int, end: int) -> None:
        text, blocks = self._text, self._facts.blocks
        caret = text.rfind("^", start, end)
        found = _BLOCK_ID.fullmatch(text, caret, end) if caret >= 0 else None
        if not found or not (caret == start or text[caret - 1].isspace() or text[caret - 1] in "])`*_~=$%>"):
            return
        if found[2]:
            blocks.append(BlockId(found[1], caret, found.end(1), "trailing-space"))
            return
        previous = self._last_id_owner
        stands_alone = caret == start and leaf.kind == "paragraph" and not leaf.nested
        if previous != IN_LIST_ITEM and (
            previous == leaf.owner or (stands_alone and text[previous:start].isspace())
        ):
            last_alive = next(index for index in reversed(range(len(blocks))) if not blocks[index].dead)
            blocks[last_alive] = blocks[last_alive]._replace(dead="overridden")
        blocks.append(BlockId(found[1], caret, found.end(1)))
        self._last_id_owner = leaf.owner
