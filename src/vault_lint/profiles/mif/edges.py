"""A memory's links and typed edges."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple
from urllib.parse import unquote

from vault_lint.links.graph import links_between
from vault_lint.model.diagnostic import Route
from vault_lint.model.note import Form, Heading, Link, Note, Quoting
from vault_lint.model.paths import nfc
from vault_lint.model.plan import Steps
from vault_lint.model.text import Span, encode, regex
from vault_lint.profiles.mif.layout import URN, flavour, other_names
from vault_lint.profiles.mif.settings import RELATES_TO, cased_like, relations_of, type_key
from vault_lint.profiles.settings_files import dig, string
from vault_lint.syntax.frontmatter import parse_frontmatter
from vault_lint.syntax.parse import parse
from vault_lint.syntax.quoted import offsets_in_source
from vault_lint.vault.recording import memoized
from vault_lint.vault.vault import Vault

_TYPE_KEYS = ("type", "relationshipType")
_ITEM = regex(r"(?<![^\r\n]) {0,3}[-*+][ \t]++(?P<type>(?=\w)[\d:-]*+[^\W\d][\w:-]*+)[ \t]++(?=\[)")
_OUTSIDE = regex(r"[a-z][a-z0-9+.-]*+://|mailto:|doi:|urn:(?!mif:)|urn:mif:entity:", re.IGNORECASE)
_OUTSIDE_LINK = regex(r"\[(?>[^\[\]\\\r\n]|\\.)*+\]\(<?(?P<url>[^\s<>]*?:[^\s<>]*)>?\)")
_URN_DESTINATION = regex(r"(\]\(<?|\]: <?)urn:mif:(?!entity:)")
_MORE_WORDS = regex(r"[ \t,]++\w")
_DISGUISE = "urn-mif-"
_TARGET_LINE = regex(r"""target: ++(?P<quote>["']?)(?P<value>[\w:/.-]++)(?P=quote)(?=[\r\n])""")
_QUOTES: dict[str, Quoting] = {"": "plain", "'": "single", '"': "double"}
_QUOTINGS: dict[str, Quoting] = {"plain": "plain", "single": "single", "double": "double", "block": "block"}


class _Scalar(NamedTuple):
    start: int  # quotes included
    end: int
    quoting: Quoting  # "" if the value is written elsewhere


class Edge(NamedTuple):
    type: str  # as written; "" if it is missing
    target: str
    link: Link | None  # None if the target is an entity or lies outside the store
    at: Route | Span  # the list item, or the line in the body
    type_at: Route | Span
    target_steps: Steps = ()  # () in the body

    @property
    def mirror_key(self) -> tuple[str, str]:
        """What a frontmatter edge has in common with its mirror, the line that repeats it in the body."""
        return type_key(self.type), unquote(self.target)


class ParsedMemory(NamedTuple):
    links: tuple[Link, ...]
    listed: tuple[Edge, ...]  # in the frontmatter
    lines: tuple[Edge, ...]  # under "## Relationships"
    # `[[target|label]]` and `- see [[target]] for more`, which are edges only if the type is known
    doubtful: tuple[Edge, ...]


@memoized
def parsed_memory(vault: Vault, path: str) -> ParsedMemory:
    note = vault.note(path)
    return parse_memory("" if note.opaque else vault.text(path), note)


def section(note: Note, title: str, length: int) -> tuple[Heading, Span] | None:
    """The first `## title` heading, and the text from it up to the next of that level or above."""
    headings = (heading for heading in note.headings if heading.top_level and heading.level <= 2)
    for heading in headings:
        if heading.level == 2 and heading.text.strip().lower() == title:
            following = next(headings, None)
            return heading, Span(heading.end, following.start if following else length)
    return None


def parse_memory(text: str, note: Note) -> ParsedMemory:
    links = {
        link.start: link
        for link in (*note.links, *_urn_links(text))
        if link.form.style != "wiki" or text[link.start - 1 : link.start] != "@"
    }
    listed = tuple(_listed_edges(text, note))
    for edge in listed:
        if edge.link:
            links[edge.link.start] = edge.link
    items = tuple(_line_edges(text, note, links))
    in_lines = {edge.link for edge in items}
    prose = tuple(edge for edge in items if _is_in_sentence(text, edge.link))
    in_prose = set(prose)
    lines = tuple(edge for edge in items if edge not in in_prose)
    labelled = tuple(
        Edge(label, link.target, link, Span(link.start, link.end), Span(link.start, link.end))
        for link in links.values()
        if link.form.style == "wiki" and link.form.place == "body" and link not in in_lines
        if (label := text[link.target_end : link.end - 2].partition("|")[2].strip())
    )
    return ParsedMemory(tuple(links[start] for start in sorted(links)), listed, lines, prose + labelled)


def _is_in_sentence(text: str, link: Link | None) -> bool:
    return bool(link and link.form.style == "wiki" and _MORE_WORDS.match(text, link.end))


def _urn_links(text: str) -> Iterator[Link]:
    """Links to URNs. The parser skips them as external, so they are parsed again disguised as paths."""
    disguised, count = _URN_DESTINATION.subn(rf"\1{_DISGUISE}", text)
    if not count:
        return
    for link in parse(encode(disguised)).links:
        if link.url and text.startswith(URN, link.target_start):
            target = URN + link.target.removeprefix(_DISGUISE)
            yield link._replace(target=target, url=target)


def _listed_edges(text: str, note: Note) -> Iterator[Edge]:
    listed, items, targets = note.get("relationships"), {}, {}
    for index, item in enumerate(listed if isinstance(listed, list) else ()):
        if isinstance(item, dict):
            at = ("relationships", index)
            steps: Steps = (*at, "target", "@id") if isinstance(item.get("target"), dict) else (*at, "target")
            items[steps], targets[steps] = item, dig(item, *steps[2:])
    scalars = _plain_scalars(text, note, targets) or _parsed_scalars(text, targets)
    for steps, item in items.items():
        key = next((name for name in _TYPE_KEYS if name in item), "type")
        target, link = string(targets[steps]).strip(), None
        if target and not _OUTSIDE.match(target):
            link = _edge_link(text, note, targets[steps], scalars[steps])
            target = link.target
        kind = string(item.get(key)).strip()
        yield Edge(kind, target, link, Route(steps[:2]), Route((*steps[:2], key)), steps)


def _plain_scalars(text: str, note: Note, targets: dict[Steps, Any]) -> dict[Steps, _Scalar]:
    """Each target's position, if all are on their own lines, as tools write them. This saves a parse."""
    lines = list(_TARGET_LINE.finditer(text, 0, note.body_start))
    if [line["value"] for line in lines] != list(targets.values()):
        return {}
    if text.count("target", 0, note.body_start) != len(lines):
        return {}
    return {
        steps: _Scalar(line.start("quote"), line.end(), _QUOTES[line["quote"]])
        for steps, line in zip(targets, lines, strict=True)
    }


def _parsed_scalars(text: str, targets: dict[Steps, Any]) -> dict[Steps, _Scalar]:
    if not targets:
        return {}
    root, found = parse_frontmatter(text), {}
    for steps in targets:
        node = root.find(steps) if root else None
        if node and node.style in _QUOTINGS:
            found[steps] = _Scalar(node.start, node.end, _QUOTINGS[node.style])
        else:  # a YAML alias, or inside one
            span = root.span_of(Route(steps)) if root else None
            found[steps] = _Scalar(*(span or (0, 0)), "")
    return found


def _edge_link(text: str, note: Note, value: str, scalar: _Scalar) -> Link:
    start, end, quoting = scalar
    form = Form("relationship", "frontmatter", quoting=quoting or "plain")
    for link in note.links if value.startswith("[") else ():
        if start <= link.start < end:  # a quoted wikilink or Markdown link
            return link._replace(form=form)
    if quoting:
        offset = offsets_in_source(value, text, start, end, quoting)
        start, end = offset(len(value) - len(value.lstrip())), offset(len(value.rstrip()))
    return Link(nfc(value.strip()), start, end, start, end, form)


def _line_edges(text: str, note: Note, links: dict[int, Link]) -> Iterator[Edge]:
    found = section(note, "relationships", len(text))
    for item in _ITEM.finditer(text, *found[1]) if found else ():
        kind, type_at = item["type"].removesuffix(":"), Span(*item.span("type"))
        if link := links.get(item.end()):
            if link.form.place == "body":
                yield Edge(kind, link.target, link, Span(type_at.start, link.end), type_at)
        elif outside := _OUTSIDE_LINK.match(text, item.end(), item.end() + 2000):
            yield Edge(kind, outside["url"], None, Span(type_at.start, outside.end()), type_at)


# Edges across the whole store: where they point, and which lack their inverse or their mirror.


def reached(vault: Vault, path: str, edge: Edge) -> str | None:
    """The memory that an edge points to."""
    target = vault.dialect.follow(path, edge.link).path if edge.link else None
    return target if target and flavour(vault, target) else None


def typed_edges(vault: Vault, path: str) -> list[Edge]:
    """A memory's own edges. In MIF 1.x the lines in the body only mirror them."""
    if (kind := flavour(vault, path)) is None:
        return []
    found = parsed_memory(vault, path)
    edges = [edge for edge in found.listed if edge.type]
    if kind == "mnemonic":
        edges += found.lines
        edges += [edge for edge in found.doubtful if relations_of(vault, path).find(edge.type)]
    return edges


@memoized
def _listed_types(vault: Vault, path: str) -> dict[Link, str]:
    return {edge.link: type_key(edge.type) for edge in parsed_memory(vault, path).listed if edge.link}


@memoized
def _other_names(vault: Vault, path: str) -> list[str]:
    return [name for _, name in other_names(path, vault.note(path))]


def _types_back(vault: Vault, source: str, target: str) -> set[str]:
    """The keys of the types of the frontmatter edges from one memory to another."""
    types = _listed_types(vault, source)
    links = links_between(vault, source, target, _other_names(vault, target))
    return {types[link] for link in links if link in types}


def type_for(vault: Vault, path: str, name: str, model: str) -> str:
    """How to write a type in this memory: as `model` is cased, but always kebab in MIF 1.x."""
    return name if flavour(vault, path) == "1.x" else cased_like(name, model)


def lacking_inverse(vault: Vault, path: str) -> Iterator[tuple[Edge, str, str]]:
    """Each frontmatter edge without an inverse, with its target and the type of that inverse."""
    for edge in parsed_memory(vault, path).listed if flavour(vault, path) else ():
        relation, target = relations_of(vault, path).find(edge.type), reached(vault, path, edge)
        if not relation or not relation.inverse or not target or target == path:
            continue
        if vault.note(target).properties is None or vault.is_excluded(target):
            continue
        back = _types_back(vault, target, path)
        if back.isdisjoint((type_key(relation.inverse), type_key(RELATES_TO))):
            yield edge, target, type_for(vault, target, relation.inverse, edge.type)


def _unmatched(edges: list[Edge], others: list[Edge]) -> Iterator[Edge]:
    left = Counter(edge.mirror_key for edge in others)
    for edge in edges:
        key = edge.mirror_key
        left[key] -= 1
        if left[key] < 0:
            yield edge


def unmirrored(vault: Vault, path: str) -> tuple[list[Edge], list[Edge]]:
    """The frontmatter edges without their line in the body, and the lines without their edge."""
    found = parsed_memory(vault, path)
    listed = [edge for edge in found.listed if edge.type and edge.target]
    lines = [edge for edge in found.lines if not edge.link or edge.link.form.style != "wiki"]
    return list(_unmatched(listed, lines)), list(_unmatched(lines, listed))
