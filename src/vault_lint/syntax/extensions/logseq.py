"""A page as Logseq reads it. Its outlines are not CommonMark's lists, so links are found line by line."""

import re
from collections.abc import Iterator

from vault_lint.common.regex import regex
from vault_lint.model.note import BlockId, Link
from vault_lint.syntax.extensions import Extension
from vault_lint.syntax.facts import Facts, form
from vault_lint.syntax.frontmatter import find_block
from vault_lint.syntax.leaves import Leaf
from vault_lint.syntax.targets import decode_destination, is_internal

_UUID = r"[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}"
_LINE = regex(r"\ufeff?[ \t]*+(?P<bullet>-(?:[ \t]++|(?!.)))?(?P<text>.*+)\n?")
_CODE_OPENING = regex(r"(?i)(```|~~~)(?!.*\1)|#\+begin_(src|example|query|export|comment)\b")
_PROPERTY = regex(r"([^\s:]++)::(?:[ \t]++|\Z)")
_PLAIN_VALUE = regex(r"(?:^|(?<=[,，]))\s*+([^,，\[\]#]++)(?=[,，]|$)")
_TOKEN = regex(
    rf"""(?P<code>``.{{1,500}}?``|`[^`]*+`|\$\$[^$]*+\$\$|\\.|(?<![a-z])[a-z]++://[^\s\]]*+)
      | \(\((?P<block>{_UUID})\)\)
      | (?P<open>\[\[(?!\[[^\[]))
      | (?P<close>\]\])
      | (?<![^\s(])\#(?P<tag>[^\s\#,;!?"'()\[\]{{}}+][^\s\#,;!?"'()\[\]{{}}]*)(?<![.:])
      | !?\[[^\[\]]*+\]\((?P<path>(?![\[(])(?>[^()]++|\([^()]*+\))++)\)""",
    re.VERBOSE,
)
_TITLE = regex(r'(?<!\s)\s++"[^"]*+"$')


def _prose_lines(text: str, start: int) -> Iterator[re.Match[str]]:
    closer = ""
    for line in _LINE.finditer(text, start):
        if closer:
            closer = "" if line["text"].lower().startswith(closer) else closer
        elif opening := _CODE_OPENING.match(line["text"]):
            closer = opening[1] or f"#+end_{opening[2].lower()}"
        else:
            yield line


def _inline_links(text: str, start: int, end: int) -> Iterator[Link]:
    openers = []
    for token in _TOKEN.finditer(text, start, end):
        kind, whole = token.lastgroup, token.span()
        if kind == "block":
            yield Link(token[0].lower(), *whole, *token.span(kind), form("block"))
        elif kind == "open":
            openers.append(token.end())
        elif kind == "close" and openers:
            first = openers.pop()
            if len(openers) < 3 and (name := text[first : token.start()].strip()):
                yield Link(name, first - 2, token.end(), first, token.start(), form("wiki"))
        elif kind == "tag":
            yield Link(token[kind], *whole, *token.span(kind), form("tag"))
        elif kind == "path" and is_internal(url := _TITLE.sub("", token[kind]).rstrip()):
            at, how = token.start(kind), form("markdown", "body", token[0][0] == "!")
            if url[0] == "<" and url[-1] == ">":
                at, url = at + 1, url[1:-1]
            yield Link(decode_destination(url) or url, *whole, at, at + len(url), how, url)


def _plain_values(text: str, start: int, end: int) -> Iterator[Link]:
    """In `tags:: a, b`, each value names a page."""
    for value in _PLAIN_VALUE.finditer(text[start:end]):
        name, at = value[1].rstrip(), start + value.start(1)
        yield Link(name, at, at + len(name), at, at + len(name), form("tag"))


def listed_names(value: object) -> list[str]:
    items = value if isinstance(value, list) else re.split("[,，]", value) if isinstance(value, str) else []
    return [name for item in items if (name := str(item).strip().lstrip("#").strip("[]"))]


class _Logseq(Extension):
    reader = "logseq"

    def finish(self, text: str, leaves: list[Leaf], facts: Facts) -> None:
        links = [link for link in facts.links if link.form.place == "frontmatter"]
        blocks, title, aliases = [], "", []
        is_leading = True  # among the page's own properties
        frontmatter = find_block(text)
        for number, line in enumerate(_prose_lines(text, frontmatter.body_start if frontmatter else 0)):
            start, end = line.span("text")
            found = _PROPERTY.match(text, start, end)
            key, value = (found[1].lower(), text[found.end() : end].rstrip()) if found else ("", "")
            is_leading = is_leading and not (line["bullet"] and number) and bool(found or start == end)
            if key in ("id", "custom-id", "custom_id"):
                blocks.append(BlockId(value.lower(), start, end))
            elif key == "title" and is_leading:
                title = value
            elif not (len(value) > 1 and value[0] == value[-1] == '"'):
                aliases += listed_names(value) if key == "alias" and is_leading else []
                links += _inline_links(text, start, end)
                links += _plain_values(text, found.end(), end) if found and key == "tags" else ()
        facts.links, facts.blocks, facts.page_names = links, blocks, [title, *aliases]
        facts.near_links, facts.callouts = [], []


EXTENSION = _Logseq()
