"""A note as Dendron reads it: the label comes first, an embed may be a range, and tags name notes."""

import re
from collections.abc import Iterator

from vault_lint.common.regex import regex
from vault_lint.model.note import BlockId, Link, Style
from vault_lint.model.paths import nfc
from vault_lint.syntax.extensions import Extension
from vault_lint.syntax.facts import Facts, form
from vault_lint.syntax.frontmatter import find_block
from vault_lint.syntax.leaves import Leaf

_BLOCK_ID = regex(r"\^([\w-]++)(?=[ \t|]*+$)", re.MULTILINE)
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
    frontmatter = find_block(text)
    for tag in facts.tags:
        if (
            frontmatter
            and tag.end <= frontmatter.body_start
            and (at := text.find(tag.name, tag.start, tag.end)) >= 0
        ):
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
                links.append(wiki._replace(form=wiki.form._replace(doubtful=is_doubtful)))
        in_tables = (near for near in facts.near_links if near.mistake == "table-pipe")
        links += filter(None, (_wikilink(text, near.start, near.end) for near in in_tables))
        ids = (found for leaf in prose for found in _BLOCK_ID.finditer(text, leaf.start, leaf.end))
        facts.links, facts.blocks = links, [BlockId(found[1], *found.span()) for found in ids]
        facts.near_links, facts.callouts = [near for near in facts.near_links if near.mistake == "space"], []


EXTENSION = _Dendron()
