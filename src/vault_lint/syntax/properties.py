"""The links, tags and references in the values of properties."""

from collections.abc import Iterable, Sequence
from typing import Any

from vault_lint.model.note import Link, NearLink, Tag
from vault_lint.model.paths import nfc
from vault_lint.model.text import regex
from vault_lint.syntax.facts import Facts, Spans, form
from vault_lint.syntax.quoted import offsets_of, quoting_of
from vault_lint.syntax.targets import DESTINATION, TAG, destination_in, wiki_target
from vault_lint.syntax.yaml.tree import Node

_LABEL = regex(r"\[[^\[\]]*+\]")
_PLAIN_PATH = regex(r"""(?!\[)[^\n:*?"<>|]{0,400}[^\s/:*?"<>|]\.(?=[0-9]?[a-zA-Z])[a-zA-Z0-9]{1,10}""")
# These give the note's own names, however much one looks like a file's.
_NAMING_KEY = regex(
    r"""(?im)^["']?(?:title|alias(?:es)?|tags?|cssclass(?:es)?)["']?[ ]*+[:=].*+(?>\n[ \t-].*+)*+"""
)


def read_link(node: Node, text: str, facts: Facts) -> None:
    value, style = node.value, node.style
    if style == "flow":
        is_nested_pair = isinstance(value, list) and len(value) == 1 and isinstance(value[0], list)
        written = text[node.start : node.end] if is_nested_pair else ""
        if written.startswith("[[") and written.endswith("]]") and _names_a_note(written[2:-2], value[0]):
            facts.near_links.append(NearLink("unquoted", wiki_target(written[2:-2])[0], node.start, node.end))
        return
    if style != "alias" and isinstance(value, str) and value.startswith("["):
        _read_whole_link(node, text, facts)


def _read_whole_link(node: Node, text: str, facts: Facts) -> None:
    """Collect a string that is one link. An embed is only a reference, since Obsidian does not index it."""
    value, offset = node.value, offsets_of(node, text)
    whole, embed = (offset(0), offset(len(value))), value[0] == "!"
    how = form("wiki", "frontmatter", embed, quoting=quoting_of(node), role="link" if embed else "")
    if value.startswith("[[", embed) and value.endswith("]]"):
        start = embed + 2
        target, first, last = wiki_target(value[start:-2])
        if target and not (embed and ("[[" in value[start:] or "://" in target)):
            found = facts.references if embed else facts.links
            found.append(Link(target, *whole, offset(start + first), offset(start + last), how))
    elif (label := _LABEL.match(value, embed)) and (rest := DESTINATION.fullmatch(value, label.end())):
        url, (start, end) = destination_in(rest)
        facts.add_url(url, whole, (offset(start), offset(end)), how._replace(style="markdown"))


def _names_a_note(inner: str, items: list[Any]) -> bool:
    """Tell `[[Kiln]]` from a list that was meant, such as `[[1, 2]]` or `[["a"]]`."""
    if not items or inner[0] in "\"'[{" or "\n" in inner:
        return False
    return len(items) == 1 or any(isinstance(item, str) for item in items)


def read_tags(items: Iterable[Node], facts: Facts) -> None:
    for item in items:
        tag = TAG.fullmatch(item.value.strip()) if isinstance(item.value, str) else None
        if tag and not tag[1].isdecimal():
            facts.tags.append(Tag(tag[1], item.start, item.end))


def may_name_a_file(value: str) -> bool:
    """A quick test that most strings fail."""
    return ("." in value[-11:-1] and ":" not in value) or value[:2] == "!["


def path_reference(node: Node, text: str, *, doubtful: bool = True) -> Link:
    """The string of a property as a plain path."""
    offset = offsets_of(node, text)
    span = offset(0), offset(len(node.value))
    how = form("text", "frontmatter", quoting=quoting_of(node), doubtful=doubtful, role="path")
    return Link(nfc(node.value), *span, *span, how)


def read_property_references(nodes: Sequence[Node], text: str, end: int, facts: Facts) -> None:
    """Collect the embeds and paths in properties. `end` is where the frontmatter stops."""
    own_names = None
    for node in nodes:
        value = node.value
        if not isinstance(value, str) or not may_name_a_file(value) or node.style == "alias":
            continue
        if value.startswith("!["):
            _read_whole_link(node, text, facts)
        elif _PLAIN_PATH.fullmatch(value):
            own_names = own_names or Spans.of(_NAMING_KEY.finditer(text[:end]))
            if node.start not in own_names:
                facts.references.append(path_reference(node, text))
