"""The rules of layout that Obsidian's parser enforces and ruamel.yaml does not."""

from collections.abc import Iterable, Iterator
from typing import Any

from ruamel.yaml import events

from vault_lint.common.regex import regex
from vault_lint.syntax.yaml_tree import GLUED_COMMENT, TAB_ALONE, TAB_INDENTS, UNDER_INDENTED, YamlError

_LATER_LINE = regex(r"[\r\n](?P<indent> *+)(?=[^\r\n])(?P<tabs>[ \t]*+)")
_COMMENT = regex(r"#[^\r\n]*+")
_GLUED_TO_HEADER = regex(r"(?>[&!]\S*+\s++)*+[|>][-+0-9]*+#")
_TAB_FIRST = regex(r"[ \r\n]*+\t")
_TAB_BELOW_KEY = regex(r": *+(?:\r\n?|\n)(\t)\s*+(?<=[\r\n])[^#]")
_GLUED_TO_TAG = regex(r"![\w!-]*+[,\[\]{}]")


def with_layout_checked(stream: Iterable[Any], text: str, offset: int) -> Iterator[Any]:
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
