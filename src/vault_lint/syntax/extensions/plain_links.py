"""Plain names and paths as links, in the properties that the config's `link-properties` lists."""

import re
from collections.abc import Iterator, Sequence

from vault_lint.model.note import Link, rest_of_key
from vault_lint.model.paths import nfc
from vault_lint.model.text import regex
from vault_lint.syntax.extensions import Extension
from vault_lint.syntax.facts import Facts, form
from vault_lint.syntax.frontmatter import find_block, find_toml_block, parse_frontmatter
from vault_lint.syntax.markdown.leaves import Leaf
from vault_lint.syntax.quoted import offsets_of, quoting_of
from vault_lint.syntax.yaml.tree import Node

# A URL or the like, a tag, a path on one computer, or text with a link that has brackets.
_NO_NAME = regex(r"\A(?:[A-Za-z][\w+.-]*+:\S|www\.|//|#|~/)|\[\[|\]\(|\n")


def nodes_at(node: Node, key: str) -> Iterator[Node]:
    """The value of a property, or each item if it is a list. Dots in the key reach into mappings."""
    if isinstance(node.value, list):
        for item in node.children.values():
            yield from nodes_at(item, key) if key else [item]
    elif not key:
        yield node
    elif isinstance(node.value, dict):
        for name, child in node.children.items():
            if (rest := rest_of_key(key, str(name))) is not None:
                yield from nodes_at(child, rest)


def _as_link(node: Node, text: str) -> Link | None:
    if node.style == "alias":
        return None  # its anchor has the text
    if type(node.value) is int:
        name, span = text[node.start : node.end], (node.start, node.end)
    elif isinstance(node.value, str):
        name, offset = node.value.strip(), offsets_of(node, text)
        start = node.value.index(name)
        span = offset(start), offset(start + len(name))
    else:
        return None
    if not name or _NO_NAME.search(name):
        return None
    return Link(nfc(name), *span, *span, form("text", "frontmatter", quoting=quoting_of(node)))


class PlainLinks(Extension):
    def __init__(self, keys: Sequence[str]) -> None:
        self._keys = keys
        self._any_key = re.compile("|".join(re.escape(key.partition(".")[0]) for key in keys), re.IGNORECASE)

    def finish(self, text: str, leaves: list[Leaf], facts: Facts) -> None:
        block = find_block(text) or find_toml_block(text)
        if not block or not self._any_key.search(nfc(text[slice(*block.yaml)])):
            return
        root = parse_frontmatter(text, strict=False)
        if root is None or any(
            problem.kind in ("frontmatter", "templated-frontmatter") for problem in facts.problems
        ):
            return
        links = (_as_link(node, text) for key in self._keys for node in nodes_at(root, key))
        facts.links += dict.fromkeys(filter(None, links))


def extension_for(keys: str) -> PlainLinks:
    return PlainLinks(keys.split("\n"))
