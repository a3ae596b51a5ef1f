"""What the other readers with wikilinks make of a note: Logseq, Dendron, Foam and Quartz."""

import re
from collections.abc import Iterator

from vault_lint.model.note import BlockId, Link, Style
from vault_lint.model.paths import fold, name_of, nfc, without_md
from vault_lint.model.text import regex, text_start
from vault_lint.syntax.extensions import Extension
from vault_lint.syntax.facts import Facts, form, unreported, with_form
from vault_lint.syntax.frontmatter import find_block
from vault_lint.syntax.markdown.leaves import Leaf, definitions, label_of_wikilink
from vault_lint.syntax.targets import decode_destination, is_internal

# A page as Logseq reads it. Its outlines are not CommonMark's lists, so links are found line by line.

_UUID = r"[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}"
_LINE = regex(r"[ \t]*+(?P<bullet>-(?:[ \t]++|(?!.)))?(?P<text>.*+)\n?")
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
        body_start = block.body_start if (block := find_block(text)) else text_start(text)
        for number, line in enumerate(_prose_lines(text, body_start)):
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


# A note as Dendron reads it: the label comes first, an embed may be a range, and tags name notes.

_DENDRON_BLOCK_ID = regex(r"\^([\w-]++)(?=[ \t|]*+$)", re.MULTILINE)
# An offset, or an end at the next heading. Neither names anything.
_OPEN_RANGE = regex(r"(?:,\d++)?(?::#\*)?\s*+\Z")
_NAME = r"""[^@#|\[\]\s,;:'"<>()?!`~*]+(?<!\.)"""
_TAG_OR_MENTION = regex(
    rf"`[^`\n]*+`|\[\[[^\[\]\n]*+\]\]|(?<!\S)(?:#(?![\d.])(?P<tag>{_NAME})|@(?P<mention>{_NAME}))"
)


def _wikilink(text: str, start: int, end: int) -> Link | None:
    embed = text[start] == "!"
    first = max(start + embed + 2, text.find("|", start, end) + 1)
    written = text[first : end - 2].partition(">")[0]
    first += len(written) - len(written.lstrip())
    target = written.strip()
    if embed and "#" in target:
        target = _OPEN_RANGE.sub("", target)
    how = form("wiki", "body", embed)
    return Link(nfc(target), start, end, first, first + len(target), how) if target else None


def _tags(text: str, leaf: Leaf) -> Iterator[Link]:
    for found in _TAG_OR_MENTION.finditer(text, leaf.start, leaf.end):
        if found.lastgroup:
            style: Style = "tag" if found["tag"] else "mention"
            yield Link(found[style], *found.span(), *found.span(style), form(style))


def _listed_tags(text: str, facts: Facts) -> Iterator[Link]:
    body_start = block.body_start if (block := find_block(text)) else 0
    for tag in facts.tags:
        if tag.end <= body_start and (at := text.find(tag.name, tag.start, tag.end)) >= 0:
            span = at, at + len(tag.name)
            yield Link(tag.name, *span, *span, form("tag", "frontmatter"))


class _Dendron(Extension):
    reader = "dendron"

    def finish(self, text: str, leaves: list[Leaf], facts: Facts) -> None:
        prose = [leaf for leaf in leaves if leaf.kind not in ("code", "indented", "html")]
        links = [*_listed_tags(text, facts), *(link for leaf in prose for link in _tags(text, leaf))]
        for link in facts.links:
            if link.form.style != "wiki":
                links.append(link)
            elif link.form.place != "frontmatter" and (wiki := _wikilink(text, link.start, link.end)):
                is_doubtful = link.form.doubtful and not link.form.embed  # an embed's "*" is a wildcard
                links.append(with_form(wiki, doubtful=is_doubtful))
        in_tables = (near for near in facts.near_links if near.mistake == "table-pipe")
        links += filter(None, (_wikilink(text, near.start, near.end) for near in in_tables))
        ids = (found for leaf in prose for found in _DENDRON_BLOCK_ID.finditer(text, leaf.start, leaf.end))
        facts.links, facts.blocks = links, [BlockId(found[1], *found.span()) for found in ids]
        facts.near_links, facts.callouts = [near for near in facts.near_links if near.mistake == "space"], []


# In Foam, the definition `[leek]: crops/leek.md` decides where `[[leek]]` leads.


class _Foam(Extension):
    reader = "foam"

    def finish(self, text: str, leaves: list[Leaf], facts: Facts) -> None:
        """The definition is the link that is checked.

        A wikilink that names the same file stays, but is never reported, so that a move renames it too.
        """
        urls, links = definitions(text, leaves), []
        for link in facts.links:
            url = urls.get(label_of_wikilink(text, link)) if urls and link.form.style == "wiki" else None
            if url is None:
                links.append(link)
            elif _stem(link.target) == _stem(decode_destination(url) or url) and "://" not in url:
                links.append(unreported(link))
        facts.links = links


def _stem(target: str) -> str:
    return fold(without_md(name_of(target.partition("#")[0])))


# Quartz's block ids, which may hold an underscore and need no space before them.

_QUARTZ_BLOCK_ID = regex(r"(\^[A-Za-z0-9_-]++)\s*+")


class _Quartz(Extension):
    def finish(self, text: str, leaves: list[Leaf], facts: Facts) -> None:
        """Add each id to the anchors, with its caret. `facts.blocks` keeps what Obsidian sees."""
        for leaf in leaves:
            caret = text.rfind("^", leaf.start, leaf.end) if leaf.kind in ("paragraph", "callout") else -1
            if caret >= 0 and (found := _QUARTZ_BLOCK_ID.fullmatch(text, caret, leaf.end)):
                facts.anchors.append(found[1])


LOGSEQ, DENDRON, FOAM, QUARTZ = _Logseq(), _Dendron(), _Foam(), _Quartz()
