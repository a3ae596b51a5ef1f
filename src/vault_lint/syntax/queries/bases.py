"""A base: its shape, its views, and the files, folders, tags and properties that it names."""

import re
from collections.abc import Iterator
from typing import Literal

from vault_lint.model.note import Problem, Symbol
from vault_lint.model.text import regex
from vault_lint.syntax.facts import Facts
from vault_lint.syntax.queries.dataview import Expression
from vault_lint.syntax.quoted import offsets_of, quoting_of
from vault_lint.syntax.yaml import parse_yaml_file
from vault_lint.syntax.yaml.tree import Node, YamlError

_TOKEN = regex(
    r"""(?P<string>"(?>[^"\\]++|\\.)*+"|'(?>[^'\\]++|\\.)*+')|(?P<unclosed>["'].*+)"""
    r"|(?P<regex>(?<![^(,])\s*+/(?>[^/\\\n]++|\\.){1,200}+/[a-z]*+)"
    r"|(?P<name>[^\W\d]\w*+)|\d\w*+|[=!<>]=|\S",
    re.DOTALL,
)
_BUILT_IN = frozenset(("file", "note", "formula", "this", "true", "false", "null"))
_LOOP_FUNCTIONS = frozenset(("filter", "map", "reduce"))
_LOOP_VARIABLES = frozenset(("value", "index", "acc"))
_LIST_TESTS = frozenset(("contains", "containsAny", "containsAll"))


def read_base(text: str, facts: Facts) -> None:
    try:
        root = parse_yaml_file(text, strict=True)
    except YamlError as error:
        facts.problems.append(Problem("base", f"this is not valid YAML: {error.message}", *error.span))
        return
    if root is None or root.value is None:
        return
    if not isinstance(root.value, dict):
        message = "a base is a YAML mapping, with keys such as 'views' and 'filters'"
        facts.problems.append(Problem("base", message))
        return
    views = root.children.get("views")
    if views and not isinstance(views.value, list | None):
        facts.problems.append(Problem("base", "'views' must be a list", views.start, views.end))
    for node in (*_strings(root, "filters"), *_strings(root, "formulas")):
        _read_expression(node, text, facts)
    for node in _keys(root, "properties"):
        _read_property_id(node, text, facts)
    for view in views.children.values() if views and isinstance(views.value, list) else ():
        _read_view(view, text, facts)


def _is_string(node: Node) -> bool:
    return isinstance(node.value, str) and node.style != "alias"


def _strings(parent: Node, key: str) -> Iterator[Node]:
    """The strings at or below the key."""
    return filter(_is_string, parent.children[key].walk() if key in parent.children else ())


def _keys(parent: Node, key: str) -> list[Node]:
    children = parent.children[key].children.values() if key in parent.children else ()
    return [child.key for child in children if child.key and _is_string(child.key)]


def _read_view(view: Node, text: str, facts: Facts) -> None:
    for node in _strings(view, "filters"):
        _read_expression(node, text, facts)
    ids = [*_strings(view, "order"), *_keys(view, "summaries"), *_keys(view, "columnSize")]
    for key, child in view.children.items():
        if key == "name" and child.value is not None and not child.children:
            if _is_string(child):
                _add_symbol("view", child, 0, text, facts)
            else:
                name = child.value if isinstance(child.value, str) else text[child.start : child.end]
                facts.symbols.append(Symbol("view", name, child.start, child.end))
        elif key in ("sort", "groupBy"):
            ids += [node for node in _strings(view, key) if not node.key or node.key.value != "direction"]
        elif key != "filters" and _is_string(child) and child.value.startswith("note."):
            ids.append(child)  # an option of the view's type, such as a card's image
    for node in ids:
        _read_property_id(node, text, facts)


def _read_property_id(node: Node, text: str, facts: Facts) -> None:
    if (name := node.value.removeprefix("note.")) and not node.value.startswith(("file.", "formula.")):
        _add_symbol("property", node, len(node.value) - len(name), text, facts)


def _add_symbol(kind: Literal["view", "property"], node: Node, skip: int, text: str, facts: Facts) -> None:
    value, quoting, offset = node.value, quoting_of(node), offsets_of(node, text)
    facts.symbols.append(Symbol(kind, value[skip:], offset(skip), offset(len(value)), "text", quoting))


def _read_expression(node: Node, text: str, facts: Facts) -> None:
    expression = Expression(node.value, _TOKEN, offsets_of(node, text), facts, "base", quoting_of(node))
    calls: list[int] = []  # the position of the token before each open parenthesis
    loops = 0
    for index, token in enumerate(expression.tokens):
        if token.text == "(":
            calls.append(index - 1)
            loops += expression.at(index - 1).text in _LOOP_FUNCTIONS
        elif token.text == ")" and calls:
            loops -= expression.at(calls.pop()).text in _LOOP_FUNCTIONS
        elif token.kind == "string":
            _read_string(expression, index, calls[-1] if calls else -1)
        elif token.kind == "name" and expression.at(index + 1).text != "(":
            if _is_owner(expression, index - 2) and expression.follows(index, "."):
                if token.text not in _BUILT_IN or expression.at(index - 2).text != "this":
                    expression.add_symbol("property", token, "member")
            elif not (
                expression.follows(index, ".")
                or token.text in _BUILT_IN
                or (loops and token.text in _LOOP_VARIABLES)
            ):
                expression.add_symbol("property", token, "variable")


def _is_owner(expression: Expression, index: int) -> bool:
    """Whether the token's members are a note's properties."""
    name = expression.at(index).text
    return name in ("note", "this") or (name == "properties" and expression.follows(index, "."))


def _read_string(expression: Expression, index: int, call: int) -> None:
    string = expression.at(index)
    if role := expression.compared_role(index):
        expression.add_path(string, role)
    elif expression.follows(index, "[") and expression.at(index + 1).text == "]":
        if _is_owner(expression, index - 2):
            expression.add_symbol("property", string)
    elif expression.is_argument(index):
        name, is_first = expression.at(call).text, index == call + 2
        if not expression.follows(call, "."):
            if is_first and name in ("link", "file", "image"):
                expression.add_link(string)
        elif name == "hasTag" or (name in _LIST_TESTS and expression.follows(call, "tags", ".")):
            expression.add_symbol("tag", string)
        elif name == "hasProperty":
            expression.add_symbol("property", string)
        elif name == "hasLink":
            expression.add_link(string)
        elif name == "inFolder":
            expression.add_path(string, "folder")
        elif name == "startsWith" and any(
            expression.follows(call, "file", ".", field, ".") for field in ("folder", "path")
        ):
            expression.add_path(string, "folder", doubtful=True)  # it may be part of a folder's name
