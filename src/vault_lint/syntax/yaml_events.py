"""Compose ruamel.yaml's events: dates stay text, keys are strings, depth and alias expansion are capped.

Events come from its C parser. Whatever that rejects goes to the pure parser, whose result is final.
"""

import re
from collections.abc import Iterable
from typing import Any

from ruamel.yaml import YAML, events
from ruamel.yaml.error import MarkedYAMLError, YAMLError

from vault_lint.common.limits import MAX_YAML_DEPTH, MAX_YAML_VALUES
from vault_lint.common.regex import regex
from vault_lint.syntax.yaml_layout import with_layout_checked
from vault_lint.syntax.yaml_scanner import Yaml12Scanner
from vault_lint.syntax.yaml_tree import NO_KEY, TAB_INDENTS, Node, NodeStyle, Repeat, YamlError, plain_value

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
        return _compose(
            with_layout_checked(stream, text, offset) if strict else stream, text, offset, repeats
        )

    if use_c and CParser is not None and not _C_MAY_DIFFER.search(text):
        try:
            return composed(iter(CParser(text).get_event, None))
        except YAMLError:
            pass
    if _ONLY_AN_END.fullmatch(text):
        return None
    pure = YAML(typ="safe", pure=True)
    pure.Scanner = Yaml12Scanner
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
    lead = text[max(text.rfind("\n", 0, index), text.rfind("\r", 0, index)) + 1 : index + 1]
    if re.match(r"[ ?:-]*+\t", lead) and not is_unfinished:
        message = TAB_INDENTS
    elif "cannot start any token" in problem:
        message = f"a value cannot start with {character!r}; put it in quotes"
    elif "mapping values are not allowed" in problem:
        message = "a value contains ': ', or this line is indented too far; put the value in quotes"
    elif "simple key" in context:
        message = NO_KEY
    elif is_unfinished:
        message = (
            f"this {character!r} is never closed"
            if character in ('"', "'", "[", "{")
            else "a bracket is never closed"
        )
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
                raise YamlError(f"it nests over the limit of {MAX_YAML_DEPTH} levels", start)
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
        raise YamlError(f"it nests over the limit of {MAX_YAML_DEPTH} levels", start, end)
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
