"""The links and tags in the values of properties."""

from collections.abc import Iterable
from typing import Any

from vault_lint.common.regex import regex
from vault_lint.model.note import Link, NearLink, Tag
from vault_lint.syntax.facts import Facts, form
from vault_lint.syntax.inline import TAG_NAME
from vault_lint.syntax.quoted import offsets_in_source
from vault_lint.syntax.targets import DESTINATION, unescape_destination, wiki_target
from vault_lint.syntax.yaml_tree import Node

_LABEL = regex(r"\[[^\[\]]*+\]")
_TAG = regex(rf"#?({TAG_NAME})")


def read_link(node: Node, text: str, facts: Facts) -> None:
    value, style = node.value, node.style
    if style == "flow":
        is_nested_pair = isinstance(value, list) and len(value) == 1 and isinstance(value[0], list)
        written = text[node.start : node.end] if is_nested_pair else ""
        if written.startswith("[[") and written.endswith("]]") and _names_a_note(written[2:-2], value[0]):
            facts.near_links.append(NearLink("unquoted", wiki_target(written[2:-2])[0], node.start, node.end))
        return
    if style == "alias" or not isinstance(value, str) or not value.startswith("["):
        return
    offset = offsets_in_source(value, text, node.start, node.end, style)
    whole = offset(0), offset(len(value))
    if value.startswith("[[") and value.endswith("]]"):
        target, first, last = wiki_target(value[2:-2])
        if target:
            how = form("wiki", "frontmatter", False, False, style)
            facts.links.append(Link(target, *whole, offset(first + 2), offset(last + 2), how))
    elif (label := _LABEL.match(value)) and (destination := DESTINATION.fullmatch(value, label.end())):
        group = "bare" if destination["angled"] is None else "angled"
        span = offset(destination.start(group)), offset(destination.end(group))
        how = form("markdown", "frontmatter", False, False, style)
        facts.add_url(unescape_destination(destination[group]), whole, span, how)


def _names_a_note(inner: str, items: list[Any]) -> bool:
    """Tell `[[Kiln]]` from a list that was meant, such as `[[1, 2]]` or `[["a"]]`."""
    if not items or inner[0] in "\"'[{" or "\n" in inner:
        return False
    return len(items) == 1 or any(isinstance(item, str) for item in items)


def read_tags(items: Iterable[Node], facts: Facts) -> None:
    for item in items:
        tag = _TAG.fullmatch(item.value.strip()) if isinstance(item.value, str) else None
        if tag and not tag[1].isdecimal():
            facts.tags.append(Tag(tag[1], item.start, item.end))
