"""The links, tags and references in the values of properties."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from typing import Any

from vault_lint.model.note import Link, NearLink, Tag
from vault_lint.model.paths import nfc
from vault_lint.model.text import regex
from vault_lint.syntax.facts import Facts, form
from vault_lint.syntax.quoted import offsets_in_source, quoting_of
from vault_lint.syntax.targets import DESTINATION, TAG_NAME, unescape_destination, wiki_target
from vault_lint.syntax.yaml.tree import Node

# The links and tags in the values of properties.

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


# Properties that name a file without linking to it: `"![[x.png]]"`, and plain paths.

_PLAIN_PATH = regex(r"""(?!\[)[^\n:*?"<>|]{0,400}[^\s/:*?"<>|]\.(?=[0-9]?[a-zA-Z])[a-zA-Z0-9]{1,10}""")
_EMBED_LABEL = regex(r"!\[[^\[\]]*+\]")
# These give the note's own names, however much one looks like a file's.
_NAMING_KEY = regex(
    r"""(?im)^["']?(?:title|alias(?:es)?|tags?|cssclass(?:es)?)["']?[ ]*+:.*+(?>\n[ \t-].*+)*+"""
)


def may_name_a_file(value: str) -> bool:
    """A quick test that most strings fail."""
    return ("." in value[-11:-1] and ":" not in value) or value[:2] == "!["


def path_reference(node: Node, text: str, *, doubtful: bool = True) -> Link:
    """The string of a property as a plain path."""
    quoting = quoting_of(node)
    offset = offsets_in_source(node.value, text, node.start, node.end, quoting)
    span = offset(0), offset(len(node.value))
    how = form("text", "frontmatter", quoting=quoting, doubtful=doubtful, role="path")
    return Link(nfc(node.value), *span, *span, how)


def read_property_references(nodes: Sequence[Node], text: str, end: int, facts: Facts) -> None:
    """Collect the embeds and paths in properties. `end` is where the frontmatter stops."""
    edges: list[int] | None = None
    for node in nodes:
        value = node.value
        if not isinstance(value, str) or not may_name_a_file(value) or node.style == "alias":
            continue
        if value.startswith("!["):
            _read_embed(node, text, facts)
        elif _PLAIN_PATH.fullmatch(value):
            if edges is None:
                edges = [edge for key in _NAMING_KEY.finditer(text[:end]) for edge in key.span()]
            if bisect_right(edges, node.start) % 2 == 0:
                facts.references.append(path_reference(node, text))


def _read_embed(node: Node, text: str, facts: Facts) -> None:
    value, quoting = node.value, quoting_of(node)
    offset = offsets_in_source(value, text, node.start, node.end, quoting)
    whole = offset(0), offset(len(value))
    if value.startswith("![[") and value.endswith("]]") and "[[" not in value[3:]:
        target, first, last = wiki_target(value[3:-2])
        if target and "://" not in target:
            how = form("wiki", "frontmatter", True, quoting=quoting, role="link")
            facts.references.append(Link(target, *whole, offset(first + 3), offset(last + 3), how))
    elif (label := _EMBED_LABEL.match(value)) and (found := DESTINATION.fullmatch(value, label.end())):
        group = "bare" if found["angled"] is None else "angled"
        span = offset(found.start(group)), offset(found.end(group))
        how = form("markdown", "frontmatter", True, quoting=quoting, role="link")
        facts.add_url(unescape_destination(found[group]), whole, span, how)
