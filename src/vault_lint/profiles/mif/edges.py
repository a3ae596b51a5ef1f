"""A memory's links and typed edges. They depend on its bytes alone, so a run reads each content once."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

from vault_lint.model.finding import Route
from vault_lint.model.note import Form, Heading, Link, Note, Quoting
from vault_lint.model.paths import nfc
from vault_lint.model.plan import Steps
from vault_lint.model.text import Span, encode
from vault_lint.profiles.mif.memory import URN
from vault_lint.sources.store import NoteStore
from vault_lint.syntax.frontmatter import parse_frontmatter
from vault_lint.syntax.parse import parse
from vault_lint.syntax.quoted import offsets_in_source
from vault_lint.syntax.yaml_tree import Node
from vault_lint.vault.vault import Vault

TYPE_KEYS = ("type", "relationshipType")
_ITEM = re.compile(r"(?<![^\r\n]) {0,3}[-*+][ \t]++(?P<type>[^\W\d][\w:-]*+)[ \t]++(?=\[)")
_OUTSIDE = re.compile(r"[a-z][a-z0-9+.-]*+://|mailto:|doi:|urn:(?!mif:)|urn:mif:entity:", re.IGNORECASE)
_OUTSIDE_LINK = re.compile(r"\[(?:[^\[\]\\\r\n]|\\.)*+\]\(<?(?P<url>[^\s<>]*?:[^\s<>]*)>?\)")
_URN_DESTINATION = re.compile(r"(\]\(<?|\]: <?)urn:mif:(?!entity:)")
_DISGUISE = "urn-mif-"
_QUOTINGS: dict[str, Quoting] = {"plain": "plain", "single": "single", "double": "double", "block": "block"}


class Edge(NamedTuple):
    type: str  # as written; "" if it is missing
    target: str
    link: Link | None  # None if the target is an entity or lies outside the store
    at: Route | Span  # the list item, or the line in the body
    type_at: Route | Span
    target_steps: Steps = ()  # () in the body


class Reading(NamedTuple):
    links: tuple[Link, ...]
    listed: tuple[Edge, ...]  # in the frontmatter
    lines: tuple[Edge, ...]  # under "## Relationships"
    labelled: tuple[Edge, ...]  # [[target|label]], an edge only if the label is a known type


# By the identity of a note, which the store keeps one of for each content. The note is kept alive here.
_READINGS: WeakKeyDictionary[NoteStore, dict[int, tuple[Note, Reading]]] = WeakKeyDictionary()


def reading(vault: Vault, path: str) -> Reading:
    note, known = vault.note(path), _READINGS.setdefault(vault.store, {})
    if id(note) not in known:
        known[id(note)] = note, read_memory("" if note.opaque else vault.text(path), note)
    return known[id(note)][1]


def section(note: Note, title: str, length: int) -> tuple[Heading, Span] | None:
    """The first `## title` heading, and the text from it up to the next of that level or above."""
    headings = (heading for heading in note.headings if heading.top_level and heading.level <= 2)
    for heading in headings:
        if heading.level == 2 and heading.text.strip().lower() == title:
            following = next(headings, None)
            return heading, Span(heading.end, following.start if following else length)
    return None


def read_memory(text: str, note: Note) -> Reading:
    links = {
        link.start: link
        for link in (*note.links, *_urn_links(text))
        if link.form.style != "wiki" or text[link.start - 1 : link.start] != "@"
    }
    listed = tuple(_listed_edges(text, note))
    for edge in listed:
        if edge.link:
            links[edge.link.start] = edge.link
    lines = tuple(_line_edges(text, note, links))
    in_lines = {edge.link for edge in lines}
    labelled = tuple(
        Edge(label, link.target, link, Span(link.start, link.end), Span(link.start, link.end))
        for link in links.values()
        if link.form.style == "wiki" and link.form.place == "body" and link not in in_lines
        if (label := text[link.target_end : link.end - 2].partition("|")[2].strip())
    )
    return Reading(tuple(links[start] for start in sorted(links)), listed, lines, labelled)


def _urn_links(text: str) -> Iterator[Link]:
    """The parser takes a URN for an outside address, so it is shown one disguised as a path."""
    disguised, count = _URN_DESTINATION.subn(rf"\1{_DISGUISE}", text)
    for link in parse(encode(disguised)).links if count else ():
        if link.url and text.startswith(URN, link.target_start):
            target = URN + link.target.removeprefix(_DISGUISE)
            yield link._replace(target=target, url=target)


def _listed_edges(text: str, note: Note) -> Iterator[Edge]:
    items = note.get("relationships")
    root = parse_frontmatter(text) if items and isinstance(items, list) else None
    for index, item in enumerate(items) if root else ():
        if not isinstance(item, dict):
            continue
        steps: Steps = ("relationships", index)
        type_key = next((key for key in TYPE_KEYS if key in item), "type")
        target, target_steps = item.get("target"), (*steps, "target")
        if isinstance(target, dict):
            target, target_steps = target.get("@id"), (*target_steps, "@id")
        target = _text(target)
        node = root.find(target_steps) if root and target and not _OUTSIDE.match(target) else None
        link = _edge_link(text, note, node) if node else None
        yield Edge(
            _text(item.get(type_key)),
            link.target if link else target,
            link,
            Route(steps),
            Route((*steps, type_key)),
            target_steps,
        )


def _text(value: Any) -> str:
    return value.strip() if isinstance(value, str) else ""


def _edge_link(text: str, note: Note, node: Node) -> Link:
    form = Form("relationship", "frontmatter", quoting=_QUOTINGS.get(node.style, "plain"))
    if node.value.startswith("["):
        for link in note.links:
            if node.start <= link.start < node.end:  # a quoted wikilink or Markdown link
                return link._replace(form=form)
    if node.style == "alias":
        return Link(nfc(node.value.strip()), node.start, node.end, node.start, node.end, form)
    offset = offsets_in_source(node.value, text, node.start, node.end, form.quoting)
    start, end = offset(len(node.value) - len(node.value.lstrip())), offset(len(node.value.rstrip()))
    return Link(nfc(node.value.strip()), start, end, start, end, form)


def _line_edges(text: str, note: Note, links: dict[int, Link]) -> Iterator[Edge]:
    found = section(note, "relationships", len(text))
    for item in _ITEM.finditer(text, *found[1]) if found else ():
        kind, type_at = item["type"].removesuffix(":"), Span(*item.span("type"))
        if link := links.get(item.end()):
            if link.form.place == "body":
                yield Edge(kind, link.target, link, Span(type_at.start, link.end), type_at)
        elif outside := _OUTSIDE_LINK.match(text, item.end(), item.end() + 2000):
            yield Edge(kind, outside["url"], None, Span(type_at.start, outside.end()), type_at)
