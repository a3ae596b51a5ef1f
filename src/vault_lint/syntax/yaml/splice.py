"""Change one frontmatter value by splicing text, so that every other byte stays.

Each function takes a whole note and returns it changed, so calls can be chained. Values are
JSON-shaped. The result is parsed again, and must have exactly the requested value.
"""

import json
import re
from typing import Any

from vault_lint.model.errors import SpliceError
from vault_lint.model.plan import Steps
from vault_lint.model.text import LINE_END, line_end, line_start, regex, text_start
from vault_lint.syntax.facts import Facts
from vault_lint.syntax.frontmatter import (
    find_block,
    parse_frontmatter,
    read_frontmatter,
    starts_with_toml,
)
from vault_lint.syntax.yaml.tree import Node, plain_value, same_value

_PLAIN = regex(r"(?:[\w/]|\.[./\w])(?:[\w./+@()=~-]|[:,](?=\w)|(?<! )#| (?=[\w(]))*")
_OLD_BOOLEANS = ("y", "n", "yes", "no", "on", "off")  # YAML 1.1 readers need these quoted
_UNPRINTABLE = regex("[\x7f-\x9f\u2028\u2029\ufeff]")


def set_value(text: str, steps: Steps, value: Any) -> str:
    """Replace the value at a route, or add it, with any keys above it and the block itself."""
    wanted = _with_value(_properties(text), steps, value)
    return _checked(_set(_with_block(text), steps, value), wanted)


def append_item(text: str, steps: Steps, *items: Any) -> str:
    """Add items to the end of the list at a route. A missing or empty value becomes a list."""
    root = parse_frontmatter(text)
    node = root.find(steps) if root else None
    if node is None or node.value is None:
        return set_value(text, steps, list(items))
    if not isinstance(node.value, list):
        raise SpliceError(f"{_shown(steps)} is not a list")
    wanted = _with_value(_properties(text), steps, [*node.value, *items])
    if node.style != "block":
        return _checked(_add_to_flow(text, node, inline(list(items))[1:-1]), wanted)
    last = node.children[len(node.value) - 1]
    dash = re.compile(r"^([ ]*)(- +)", re.MULTILINE).search(
        text.replace("\r", "\n"), line_start(text, node.start)
    )
    indent, marker = (dash[1], dash[2]) if dash else ("", "- ")
    lines = [line for item in items for line in _item_lines(item, marker, last.style)]
    return _checked(_add_lines(text, node.end, indent, lines), wanted)


def remove_key(text: str, key: str) -> str:
    """Remove a top-level key with its lines, unless they hold a comment."""
    root = parse_frontmatter(text)
    node = root.children.get(key) if root else None
    if root is None or node is None or node.key is None:
        raise SpliceError(f'there is no property "{key}"')
    start, end = node.key.start, LINE_END.search(text, max(node.end - 1, node.key.end))
    if end is None or re.search(r"\s#", text[start : end.start()]):
        raise SpliceError(f'removing "{key}" would remove a comment')
    wanted = {name: value for name, value in root.value.items() if name != key}
    return _checked(text[:start] + text[end.end() :], wanted)


def scalar_text(text: str, node: Node, value: Any, *, in_flow: bool) -> str:
    """What to write in place of a scalar, for it to mean `value`. This does not parse the result."""
    if node.style not in ("plain", "single", "double") or text[node.start] in "&!":
        raise SpliceError("the value is written in a way that cannot be changed safely")
    if (
        isinstance(node.value, str)
        and isinstance(value, int | float)
        and same_value(plain_value(node.value), value)
    ):
        return node.value  # as it was typed, without its quotes
    return inline(value, node.style, in_flow)


def _shown(steps: Steps) -> str:
    return '"' + ".".join(map(str, steps)) + '"'


def _properties(text: str) -> dict[str, Any]:
    if starts_with_toml(text):
        raise SpliceError("its frontmatter is TOML, which is read but not changed")
    facts = Facts()
    properties, _ = read_frontmatter(text, facts)
    for problem in facts.problems:
        if problem.kind not in ("commented-tags", "truncated-value"):
            raise SpliceError(problem.message)
    return properties or {}


def _with_value(holder: Any, steps: Steps, value: Any) -> Any:
    if not steps:
        return value
    step = steps[0]
    if isinstance(step, int) and isinstance(holder, list) and 0 <= step < len(holder):
        return [*holder[:step], _with_value(holder[step], steps[1:], value), *holder[step + 1 :]]
    if isinstance(step, str) and isinstance(holder, dict | None):
        return {**(holder or {}), step: _with_value((holder or {}).get(step), steps[1:], value)}
    raise SpliceError(f"the value that should contain {_shown(steps)} has the wrong type")


def _checked(text: str, wanted: dict[str, Any]) -> str:
    root = parse_frontmatter(text)
    if root is None or not same_value(root.value, wanted):
        raise SpliceError("the frontmatter is laid out in a way that cannot be changed safely")
    return text


def _with_block(text: str) -> str:
    if find_block(text):
        return text
    start = text_start(text)
    return text[:start] + f"---{line_end(text)}" * 2 + text[start:]


def _set(text: str, steps: Steps, value: Any) -> str:
    node, block = parse_frontmatter(text), find_block(text)
    assert block
    if node is None:
        return _add_lines(text, block.yaml.end, "", _block_lines(_with_value(None, steps, value)))
    in_flow = False
    while steps and steps[0] in node.children:
        in_flow = node.style == "flow"
        node, steps = node.children[steps[0]], steps[1:]
    value = _with_value(None, steps, value)
    if not steps or node.value is None:
        return text if same_value(node.value, value) else _replace(text, node, value, in_flow)
    if node.style != "block":
        return _add_to_flow(text, node, inline(value, in_flow=True)[1:-1])
    return _add_lines(
        text, node.end, _key_indent(text, next(iter(node.children.values()))), _block_lines(value)
    )


def _key_indent(text: str, node: Node) -> str:
    """The spaces that line up with this value's key."""
    start = (node.key or node).start
    return " " * (start - line_start(text, start))


def _replace(text: str, node: Node, value: Any, in_flow: bool) -> str:
    start, end = node.start, node.start + len(text[node.start : node.end].rstrip())
    is_block_collection = node.style == "block" and bool(node.children)
    if node.key and (start == end or is_block_collection):
        start = text.find(":", node.key.end) + 1
        end = max(start, end) if is_block_collection else start
    if node.key and _is_nested(value) and not in_flow and node.style != "flow":
        start = len(text[:start].rstrip(" "))
        return _add_lines(
            text[:start] + text[end:], start, _key_indent(text, node) + "  ", _block_lines(value)
        )
    gap = "" if text[start - 1] in " \t\r\n[{," else " "
    return text[:start] + gap + inline(value, node.style, in_flow) + text[end:]


def _add_lines(text: str, after: int, indent: str, lines: list[str]) -> str:
    """Insert whole lines below the one that holds `after`, or at `after` if a line starts there."""
    if text[after - 1] not in "\r\n":
        found = LINE_END.search(text, after)
        after = found.end() if found else len(text)
    return text[:after] + "".join(indent + line + line_end(text) for line in lines) + text[after:]


def _add_to_flow(text: str, node: Node, entry: str) -> str:
    if not node.children:
        return text[: node.end - 1] + entry + text[node.end - 1 :]
    end = max(child.end for child in node.children.values())
    return f"{text[:end]}, {entry}{text[end:]}"


def _is_nested(value: Any) -> bool:
    return isinstance(value, dict | list) and bool(value)


def _block_lines(value: Any) -> list[str]:
    if isinstance(value, list):
        return [line for item in value for line in _item_lines(item, "- ")]
    lines = []
    for key, inner in value.items():
        if _is_nested(inner):
            lines += [f"{inline(key)}:", *("  " + line for line in _block_lines(inner))]
        else:
            lines.append(f"{inline(key)}: {inline(inner)}")
    return lines


def _item_lines(item: Any, marker: str, style: str = "plain") -> list[str]:
    """The lines of a new list item. `style` is that of the item before it."""
    first, *rest = _block_lines(item) if _is_nested(item) and style != "flow" else [inline(item, style)]
    return [marker + first, *(" " * len(marker) + line for line in rest)]


def inline(value: Any, style: str = "plain", in_flow: bool = False) -> str:
    """A value on one line. A string keeps the quoting `style` where that can spell it."""
    if isinstance(value, list):
        return "[" + ", ".join(inline(item, in_flow=True) for item in value) + "]"
    if isinstance(value, dict):
        pairs = (
            f"{inline(key, in_flow=True)}: {inline(inner, in_flow=True)}" for key, inner in value.items()
        )
        return "{" + ", ".join(pairs) + "}"
    if isinstance(value, str) and value.isprintable() and style != "double":
        if style == "single":
            return "'" + value.replace("'", "''") + "'"
        is_text = plain_value(value) == value and value.lower() not in _OLD_BOOLEANS
        if is_text and _PLAIN.fullmatch(value) and not (in_flow and re.search("[,:]", value)):
            return value
    return _UNPRINTABLE.sub(lambda sign: f"\\u{ord(sign[0]):04x}", json.dumps(value, ensure_ascii=False))
