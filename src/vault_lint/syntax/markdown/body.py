"""Collect the links, tags, headings, block ids and callouts in the leaves of a note's body."""

import re

from vault_lint.model.errors import MAX_BLOCK_DEPTH
from vault_lint.model.note import BlockId, Callout, Heading, Problem
from vault_lint.model.text import regex
from vault_lint.syntax.facts import Facts, form, new_tuple
from vault_lint.syntax.markdown.html import read_suppression, scan_html_block
from vault_lint.syntax.markdown.inline import scan_inline
from vault_lint.syntax.markdown.leaves import DEFINITION, IN_LIST_ITEM, Leaf, label_key, used_labels
from vault_lint.syntax.targets import destination_in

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


class BodyReader:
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
