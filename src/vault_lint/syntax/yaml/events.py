"""Compose ruamel.yaml's events: dates stay text, keys are strings, depth and alias expansion are capped.

Events come from its C parser. Whatever that rejects goes to the pure parser, whose result is final.
"""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from ruamel.yaml import YAML, events, tokens
from ruamel.yaml.error import MarkedYAMLError, YAMLError
from ruamel.yaml.scanner import Scanner, ScannerError

from vault_lint.model.errors import MAX_YAML_DEPTH, MAX_YAML_VALUES
from vault_lint.model.text import LINE_END, indent_of, line_start, regex
from vault_lint.syntax.yaml.tree import (
    GLUED_COMMENT,
    NO_KEY,
    TAB_ALONE,
    TAB_INDENTS,
    TOO_DEEP,
    UNDER_INDENTED,
    Node,
    NodeStyle,
    Repeat,
    YamlError,
    plain_value,
)

try:
    from _ruamel_yaml import CParser
except ImportError:
    CParser = None

_SCALAR_STYLES: dict[str | None, NodeStyle] = {"'": "single", '"': "double", "|": "block", ">": "block"}
_TYPE_TAGS = (":null", ":bool", ":int", ":float")  # under any other tag, a value is text
# Where the C parser may accept a text and read it as YAML 1.1 does: tabs, indicators beside brackets,
# anchors and tags with punctuation, and spaces on the line below | or >.
_C_MAY_DIFFER = regex(
    r"\t|[\[{,]\s*+[?:]|[-:?][,\[\]{}]|[&*][\w-]++[:?%@`]|![\w!-]*+[,\]}]"
    r"|[|>][-+]?[ \r\n]{0,99}[\r\n] ++[\r\n]"
)
_AFTER_HEADER = regex(r"([:-][ \t]++[|>][-+0-9]*+)([ \t]++)(?=[#\r\n])")  # ruamel.yaml takes no tab here
_ONLY_AN_END = regex(r"(?>\s++|#[^\r\n]*+)*+(?<![^\r\n])\.\.\.\s*+")


def compose(text: str, offset: int, use_c: bool, strict: bool, repeats: list[Repeat] | None) -> Node | None:
    def composed(stream: Iterable[Any]) -> Node | None:
        if repeats:
            repeats.clear()
        stream = _with_layout_checked(stream, text, offset) if strict else stream
        return _compose(stream, text, offset, repeats)

    if use_c and CParser is not None and not _C_MAY_DIFFER.search(text):
        try:
            return composed(iter(CParser(text).get_event, None))
        except YAMLError:
            pass
    if _ONLY_AN_END.fullmatch(text):
        return None
    pure = YAML(typ="safe", pure=True)
    pure.Scanner = _Yaml12Scanner
    try:
        return composed(pure.parse(_AFTER_HEADER.sub(lambda line: line[1] + " " * len(line[2]), text)))
    except MarkedYAMLError as error:
        raise _explain(error, text, offset) from None
    except (YAMLError, ValueError, OverflowError, AssertionError) as error:
        raise YamlError(str(error).partition("\n")[0], offset) from None


def _explain(error: MarkedYAMLError, text: str, offset: int) -> YamlError:
    """The parser's error as a message for the note's author, at the place that needs the change."""
    problem, context = str(error.problem), str(error.context or "")
    is_unfinished = "stream end" in problem or "end of stream" in problem or "simple key" in context
    mark = error.context_mark if is_unfinished and error.context_mark else error.problem_mark
    index = min(mark.index if mark else 0, len(text.rstrip()))
    character = text[index : index + 1]
    lead = text[line_start(text, index) : index + 1]
    if re.match(r"[ ?:-]*+\t", lead) and not is_unfinished:
        message = TAB_INDENTS
    elif "cannot start any token" in problem:
        message = f"a value cannot start with {character!r}; put it in quotes"
    elif "mapping values are not allowed" in problem:
        message = "a value contains ': ', or this line is indented too far; put the value in quotes"
    elif "simple key" in context:
        message = NO_KEY
    elif is_unfinished:
        opening = f"this {character!r}" if character in ('"', "'", "[", "{") else "a bracket"
        message = f"{opening} is never closed"
    elif "escape" in problem:
        message = "a backslash in double quotes starts an escape; use single quotes"
    elif "expected <block end>" in problem:
        message = "unexpected text; check the indentation, or put the whole value in quotes"
    elif "flow sequence" in context or "flow mapping" in context:
        message = "a comma or a closing bracket is missing before this, or an item needs quotes"
    elif "flow node" in context and character == ",":
        message = "there is no item before this comma; remove it"
    else:
        message = f"{problem} {context}".strip()
    return YamlError(message, offset + index, offset + index + len(character))


def _compose(stream: Iterable[Any], text: str, offset: int, repeats: list[Repeat] | None) -> Node | None:
    document = Node([], offset, offset, "block")
    stack = [document]
    pending_keys: list[Node | None] = [None]
    anchors: dict[str, Node] = {}
    open_anchors: list[str | None] = []
    total = 0
    for event in stream:
        kind = type(event)
        if kind is events.ScalarEvent:
            node = _scalar(event, offset)
            if event.anchor:
                anchors[event.anchor] = node
        elif kind is events.MappingStartEvent or kind is events.SequenceStartEvent:
            start = offset + event.start_mark.index
            if len(stack) > MAX_YAML_DEPTH:
                raise YamlError(TOO_DEEP, start)
            empty: Any = {} if kind is events.MappingStartEvent else []
            stack.append(Node(empty, start, start, "flow" if event.flow_style else "block"))
            pending_keys.append(None)
            open_anchors.append(event.anchor)
            continue
        elif kind is events.MappingEndEvent or kind is events.SequenceEndEvent:
            node = stack.pop()
            pending_keys.pop()
            if node.style == "flow":
                node.end = offset + event.end_mark.index
            if anchor := open_anchors.pop():
                anchors[anchor] = node
        elif kind is events.AliasEvent:
            node = _alias(event, anchors, offset, len(stack))
            total += node.size
        else:
            continue
        total += 1
        if total > MAX_YAML_VALUES:
            raise YamlError(
                f"it expands to over the limit of {MAX_YAML_VALUES:,} values", node.start, node.end
            )
        pending_keys[-1] = _attach(stack[-1], pending_keys[-1], node, text, offset, repeats)
    if len(document.children) > 1:
        raise YamlError("a second YAML document starts here", document.children[1].start)
    return document.children.get(0)


def _scalar(event: Any, offset: int) -> Node:
    style, value = _SCALAR_STYLES.get(event.style, "plain"), event.value
    if style == "plain":
        if event.tag is None or str(event.tag).endswith(_TYPE_TAGS):
            value = plain_value(value)
    elif style == "double" and not value.isascii():
        value = value.encode("utf-16", "surrogatepass").decode("utf-16", "replace")  # joins \uD83D\uDE00
    elif style == "block":
        value = value.replace("\a", "")  # the pure parser's marks for folded lines
    return Node(value, offset + event.start_mark.index, offset + event.end_mark.index, style)


def _depth(value: Any) -> int:
    if not isinstance(value, dict | list):
        return 0
    return 1 + max(map(_depth, value.values() if isinstance(value, dict) else value), default=0)


def _alias(event: Any, anchors: dict[str, Node], offset: int, depth: int) -> Node:
    start, end = offset + event.start_mark.index, offset + event.end_mark.index
    if event.anchor not in anchors:
        raise YamlError(f"*{event.anchor} refers to no earlier anchor; put the value in quotes", start, end)
    anchored = anchors[event.anchor]
    if depth + _depth(anchored.value) > MAX_YAML_DEPTH + 1:
        raise YamlError(TOO_DEEP, start, end)
    node = Node(anchored.value, start, end, "alias")
    # A long string costs its length each time that it is repeated.
    node.size = anchored.size + (anchored.end - anchored.start) // 64
    return node


def _attach(
    parent: Node, key: Node | None, node: Node, text: str, offset: int, repeats: list[Repeat] | None
) -> Node | None:
    """Add a finished node to its collection. Returns the key that now waits for a value, if any."""
    parent.size += node.size
    if node.end > node.start:
        parent.end = node.end
    if type(parent.value) is list:
        parent.children[len(parent.value)] = node
        parent.value.append(node.value)
        return None
    if key is None:
        return node
    name = key.value if isinstance(key.value, str) else text[key.start - offset : key.end - offset]
    node.key = key
    if name in parent.value:
        if repeats is None:
            raise YamlError(f"the key {name!r} appears twice; keep one", key.start, key.end)
        repeats.append(Repeat(parent.children[name], node))
        return None
    parent.children[name] = node
    parent.value[name] = node.value
    return None


# The rules of layout that Obsidian's parser enforces and ruamel.yaml does not.

_LATER_LINE = regex(r"[\r\n](?P<indent> *+)(?=[^\r\n])(?P<tabs>[ \t]*+)")
_COMMENT = regex(r"#[^\r\n]*+")
_GLUED_TO_HEADER = regex(r"(?>[&!]\S*+\s++)*+[|>][-+0-9]*+#")
_TAB_FIRST = regex(r"[ \r\n]*+\t")
_TAB_BELOW_KEY = regex(r": *+(?:\r\n?|\n)(\t)\s*+(?<=[\r\n])[^#]")
_GLUED_TO_TAG = regex(r"![\w!-]*+[,\[\]{}]")


def _with_layout_checked(stream: Iterable[Any], text: str, offset: int) -> Iterator[Any]:
    """Pass the parser's events on, and raise YamlError at the first that is laid out wrongly."""
    columns = [-1]  # of the open block collections
    brackets: list[int] = []  # where the open flow collections start
    position, has_comments = 0, "#" in text
    for event in stream:
        kind, start, end = type(event), event.start_mark, event.end_mark
        error = None
        if has_comments and start.index > position:
            error = _glued_comment(text, position, start.index)
        position_before, position = position, max(position, end.index)
        if kind is events.ScalarEvent:
            if event.style in ("'", '"') and start.line != end.line:
                error = error or _shallow_line(text, start.index, end.index, columns[-1], in_quotes=True)
            elif event.style in ("|", ">") and (glued := _GLUED_TO_HEADER.match(text, start.index)):
                error = error or (GLUED_COMMENT, glued.end() - 1)
            elif event.style in ("|", ">") and (tab := _TAB_FIRST.match(text, end.index - end.column)):
                error = error or (TAB_INDENTS, tab.end() - 1)
            elif (
                len(columns) == 2
                and start.index == end.index
                and (place := _tab_as_value(text, position_before))
            ):
                error = error or (TAB_ALONE, place)
            elif not brackets and _GLUED_TO_TAG.match(text, start.index):
                error = error or ("a value cannot start with '!'; put it in quotes", start.index)
        elif kind is events.MappingStartEvent or kind is events.SequenceStartEvent:
            if event.flow_style:
                brackets.append(start.index)
            else:  # the event of a list that is not indented ends after its dash
                columns.append(end.column - (text[end.index - 1 : end.index] == "-"))
        elif kind is events.MappingEndEvent or kind is events.SequenceEndEvent:
            opening = brackets.pop() if brackets else None
            if opening is None:
                columns.pop()
            elif not brackets:
                error = error or _shallow_line(text, opening, end.index, columns[-1], in_quotes=False)
        if error:
            raise YamlError(error[0], offset + error[1], offset + error[1] + 1)
        yield event


def _tab_as_value(text: str, key_end: int) -> int | None:
    """The offset of a line of tabs right below an empty key. Obsidian's parser reads it as indentation."""
    found = _TAB_BELOW_KEY.match(text, key_end)
    return found.start(1) if found else None


def _glued_comment(text: str, start: int, end: int) -> tuple[str, int] | None:
    for comment in _COMMENT.finditer(text, start, end):
        if comment.start() and text[comment.start() - 1] not in " \t\r\n":
            return GLUED_COMMENT, comment.start()
    return None


def _shallow_line(text: str, start: int, end: int, column: int, *, in_quotes: bool) -> tuple[str, int] | None:
    """A value must continue to the right of its key or dash. Only its last bracket may line up with it."""
    for line in _LATER_LINE.finditer(text, start, end):
        indent = len(line["indent"])
        is_exempt = text[line.end()] in "#\r\n" or (indent == column and line.end() == end - 1)
        if indent <= column and (in_quotes or not is_exempt):
            return UNDER_INDENTED, line.end()
    return None


# ruamel.yaml's pure scanner, corrected where it follows YAML 1.1 and Obsidian's parser follows 1.2.

_BLANK = "\0 \t\r\n"
_FLOW_ENDS = _BLANK + ",[]{}"
_WORD = regex(r"(?>[^\0 \t\r\n:]++|:(?![\0 \t\r\n]))*+")
_WORD_IN_FLOW = regex(r"(?>[^\0 \t\r\n:,\[\]{}]++|:(?![\0 \t\r\n,\[\]{}]))*+")
_GAP = regex(r"[ \t\r\n]*+")
_GAP_AND_COMMENTS = regex(r"(?>[ \t\r\n]++|#[^\0\r\n]*+)*+")
_DOCUMENT_MARK = regex(r"(?:---|\.\.\.)[\0 \t\r\n]")
_TAG_IN_FLOW = regex(r"!(?P<second>!?)(?P<name>[\w-]*+)(?=[,\]}])")


class _Yaml12Scanner(Scanner):
    _last: Any = None  # the token before the one that is being scanned

    def _ahead(self, pattern: re.Pattern[str]) -> str:
        """The reader holds all of a text that is given as a string, with a NUL after it."""
        found = pattern.match(self.reader.buffer, self.reader.pointer)
        return found[0] if found else ""

    def _error(self, problem: str) -> ScannerError:
        return ScannerError(None, None, problem, self.reader.get_mark())

    def fetch_more_tokens(self) -> None:
        super().fetch_more_tokens()
        self._last = self.tokens[-1]

    def stale_possible_simple_keys(self) -> None:
        """Between braces, a key may take several lines."""
        for level, key in self.possible_simple_keys.items():
            if self.flow_context[level - 1 : level] == ["{"]:
                key.line = self.reader.line
        super().stale_possible_simple_keys()

    def scan_to_next_token(self) -> None:
        """A tab may separate, but only spaces indent."""
        gap = self._ahead(_GAP_AND_COMMENTS)
        starts_line = not self.reader.column or "\n" in gap or "\r" in gap
        self.reader.forward(len(gap))
        if self.flow_level or self.reader.peek() == "\0":
            return
        lead = LINE_END.split(gap)[-1]
        if "\t" not in lead:
            self.allow_simple_key |= starts_line
        elif starts_line and indent_of(lead) <= self.indent:
            raise self._error(TAB_INDENTS)
        else:
            self.allow_simple_key = False

    def _stands_alone(self) -> bool:
        return self.reader.peek(1) in (_FLOW_ENDS if self.flow_level else _BLANK)

    def check_key(self) -> bool:
        return self._stands_alone()

    def check_value(self) -> bool:
        """After JSON's kind of key, the colon needs no space."""
        is_json = isinstance(self._last, tokens.FlowSequenceEndToken | tokens.FlowMappingEndToken) or (
            isinstance(self._last, tokens.ScalarToken) and not self._last.plain
        )
        return self._stands_alone() or (bool(self.flow_level) and is_json)

    def check_plain(self) -> bool:
        first = self.reader.peek()
        return not self._stands_alone() if first in "-?:" else first not in _FLOW_ENDS + "#&*!|>'\"%@`"

    def scan_plain(self) -> Any:
        reader, pieces, joint = self.reader, [], ""
        start = end = reader.get_mark()
        while word := self._ahead(_WORD_IN_FLOW if self.flow_level else _WORD):
            pieces += [joint, word]
            reader.forward(len(word))
            end = reader.get_mark()
            gap = self._ahead(_GAP)
            *above, lead = LINE_END.split(gap)
            after = reader.pointer + len(gap)
            if (
                not gap
                or reader.buffer[after] in "#\0"
                or (above and indent_of(lead) <= self.indent and not self.flow_level)
            ):
                break
            if above and not lead and _DOCUMENT_MARK.match(reader.buffer, after):
                break
            joint = ("\n" * (len(above) - 1) or " ") if above else gap
            reader.forward(len(gap))
        return tokens.ScalarToken("".join(pieces), True, start, end)

    def scan_tag(self) -> Any:
        """In brackets, a comma or a bracket ends a tag."""
        found = _TAG_IN_FLOW.match(self.reader.buffer, self.reader.pointer) if self.flow_level else None
        if not found or not found["name"]:
            return super().scan_tag()
        start = self.reader.get_mark()
        self.reader.forward(len(found[0]))
        return tokens.TagToken(("!" + found["second"], found["name"]), start, self.reader.get_mark())

    def scan_block_scalar_indentation(self) -> Any:
        """Blank lines before the text may be shorter than its indentation, but not longer."""
        reader, breaks, widest = self.reader, [], 0
        end = reader.get_mark()
        while reader.peek() in " \r\n":
            if reader.peek() == " ":
                reader.forward()
                widest = max(widest, reader.column)
            else:
                breaks.append(self.scan_line_break())
                end = reader.get_mark()
        if reader.peek() == "\t" and not reader.column:
            raise self._error(TAB_INDENTS)
        if self.indent < reader.column < widest and reader.peek() != "\0":
            raise self._error("a blank line above this one has more spaces than this one; empty it")
        return breaks, widest, end
