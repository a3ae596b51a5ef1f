"""Other ways to read frontmatter: laxer ones, and with plain names as links."""

import json
import re
from collections.abc import Iterator, Sequence

from vault_lint.model.note import Link, rest_of_key
from vault_lint.model.paths import nfc
from vault_lint.model.text import regex, text_start
from vault_lint.syntax.extensions import Extension
from vault_lint.syntax.facts import Facts, form
from vault_lint.syntax.frontmatter import find_block, find_toml_block, parse_frontmatter
from vault_lint.syntax.markdown.leaves import Leaf
from vault_lint.syntax.quoted import offsets_of, quoting_of
from vault_lint.syntax.yaml.tree import Node

_JSON_START = regex(r'\s*+(?=\{\s*+")')
# A URL or the like, a tag, a path on one computer, or text with a link that has brackets.
_NO_NAME = regex(r"\A(?:[A-Za-z][\w+.-]*+:\S|www\.|//|#|~/)|\[\[|\]\(|\n")


# Frontmatter that other readers accept and Obsidian does not. Used only where Obsidian is not a reader.


class _Lax(Extension):
    """Allows spaces after the opening line, and a quoted or bracketed value that continues unindented."""

    is_yaml_strict = False

    def __init__(self, before_opening: str = "") -> None:
        self._opening = regex(rf"{before_opening}(---|\+\+\+)[ \t]*+(?=[\r\n])")

    def prepare_frontmatter(self, text: str) -> str:
        opening = self._opening.match(text, text_start(text))
        if opening is None or opening[0] == opening[1]:
            return text
        rest = text[opening.end() :]
        if not re.match(r"\s*+(?>#.*+\s++)*+[\w\"'][^\n:=]*+[:=]", rest):
            return text  # without a key below them, the dashes are a horizontal rule
        return text[: opening.start()] + opening[1].ljust(len(opening[0]), "\n") + rest


class _Json(Extension):
    """Hugo also takes a JSON object for frontmatter. It is skipped, so that its lists are not wikilinks."""

    def prepare(self, text: str, body_start: int, facts: Facts) -> str:
        if not (start := _JSON_START.match(text, text_start(text))):
            return text
        try:
            end = json.JSONDecoder().raw_decode(text, start.end())[1]
        except (ValueError, RecursionError):
            return text
        return "\n" * end + text[end:]


LAX, AFTER_BLANK_LINES, JSON = _Lax(), _Lax(r"\s*+"), _Json()


# Plain names and paths as links, in the properties that the config's `link-properties` lists.


def _nodes_at(node: Node, key: str) -> Iterator[Node]:
    """The value of a property, or each item if it is a list. Dots in the key reach into mappings."""
    if isinstance(node.value, list):
        for item in node.children.values():
            yield from _nodes_at(item, key) if key else [item]
    elif not key:
        yield node
    elif isinstance(node.value, dict):
        for name, child in node.children.items():
            if (rest := rest_of_key(key, str(name))) is not None:
                yield from _nodes_at(child, rest)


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


class _PlainLinks(Extension):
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
        links = (_as_link(node, text) for key in self._keys for node in _nodes_at(root, key))
        facts.links += dict.fromkeys(filter(None, links))


def extension_for(keys: str) -> _PlainLinks:
    return _PlainLinks(keys.split("\n"))
