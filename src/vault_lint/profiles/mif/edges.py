"""Relationship types, and a memory's links and typed edges."""

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from typing import Any, NamedTuple
from urllib.parse import unquote

from vault_lint.model.diagnostic import Route
from vault_lint.model.note import Form, Heading, Link, Note, Quoting
from vault_lint.model.paths import nfc
from vault_lint.model.plan import Steps
from vault_lint.model.text import Span, encode, regex
from vault_lint.profiles.mif.layout import URN
from vault_lint.profiles.values import string
from vault_lint.syntax.frontmatter import parse_frontmatter
from vault_lint.syntax.parse import parse
from vault_lint.syntax.quoted import offsets_in_source
from vault_lint.vault.recording import memoized
from vault_lint.vault.vault import Vault

RELATES_TO = "relates-to"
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


@lru_cache(maxsize=1024)
def type_key(name: str) -> str:
    """What `DerivedFrom`, `derived_from` and `derived-from` have in common."""
    return re.sub(r"[\s_-]", "", name).lower()


class Relation(NamedTuple):
    name: str  # in kebab case, with any `prefix:`
    inverse: str | None  # its own name if it is symmetric


class Relations(NamedTuple):
    by_key: Mapping[str, Relation]

    def find(self, written: str) -> Relation | None:
        return self.by_key.get(type_key(written))

    def has_prefix(self, prefix: str) -> bool:
        return any(key.startswith(type_key(prefix) + ":") for key in self.by_key)

    def adding(self, entries: Iterable[Mapping[str, Any]]) -> "Relations":
        """Add types. Each entry has a `name`, and may have `namespace`, `inverse` or `symmetric`."""
        by_key = dict(self.by_key)
        for entry in entries:
            name, namespace = kebab(entry["name"]), entry.get("namespace")
            inverse = name if entry.get("symmetric") is True else entry.get("inverse")
            for prefix in ("", kebab(namespace) + ":") if isinstance(namespace, str) else ("",):
                own = prefix + name
                if not isinstance(inverse, str) or not inverse.strip():
                    by_key.setdefault(type_key(own), Relation(own, None))
                    continue
                other = kebab(inverse) if ":" in inverse else prefix + kebab(inverse)
                by_key[type_key(other)] = Relation(other, own)
                by_key[type_key(own)] = Relation(own, other)
        return Relations(by_key)


def kebab(name: str) -> str:
    return ":".join("-".join(_words(part)) for part in name.split(":"))


def _words(name: str) -> list[str]:
    return re.sub(r"(?<=[a-z0-9])(?=[A-Z])|[_-]", " ", name).lower().split()


def cased_like(name: str, model: str, separator: str) -> str:
    """A kebab-case type in the casing of `model`. `separator` is used if the model is a single word."""
    prefix, colon, bare = name.rpartition(":")
    words, model = _words(bare), model.rpartition(":")[2].strip()
    separator = next((sign for sign in "_- " if sign in model), separator)
    if model.isupper():
        return prefix + colon + separator.join(words).upper()
    if model.islower() or separator in model:
        return prefix + colon + separator.join(words)
    pascal = "".join(word.capitalize() for word in words)
    return prefix + colon + (pascal if model[:1].isupper() else pascal[:1].lower() + pascal[1:])


BUILT_IN = Relations({}).adding(
    {"name": name, "inverse": inverse}
    for name, inverse in {
        RELATES_TO: RELATES_TO,
        "conflicts-with": "conflicts-with",
        "derived-from": "derives",
        "supersedes": "superseded-by",
        "part-of": "contains",
        "implements": "implemented-by",
        "uses": "used-by",
        "created": "created-by",
        "mentioned-in": "mentions",
        # MIF's documents and validator use these two, and give them no inverse.
        "contradicts": None,
        "cites": None,
    }.items()
)


# A memory's links and typed edges.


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
    prose = tuple(
        edge
        for edge in items
        if edge.link and edge.link.form.style == "wiki" and _MORE_WORDS.match(text, edge.link.end)
    )
    in_prose = set(prose)
    lines = tuple(edge for edge in items if edge not in in_prose)
    labelled = tuple(
        Edge(label, link.target, link, Span(link.start, link.end), Span(link.start, link.end))
        for link in links.values()
        if link.form.style == "wiki" and link.form.place == "body" and link not in in_lines
        if (label := text[link.target_end : link.end - 2].partition("|")[2].strip())
    )
    return ParsedMemory(tuple(links[start] for start in sorted(links)), listed, lines, prose + labelled)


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
    listed = note.get("relationships")
    items = {
        index: item
        for index, item in enumerate(listed if isinstance(listed, list) else ())
        if isinstance(item, dict)
    }
    targets = dict(
        _target(("relationships", index, "target"), item.get("target")) for index, item in items.items()
    )
    scalars = _plain_scalars(text, note, targets) or _parsed_scalars(text, targets)
    for (index, item), (steps, value) in zip(items.items(), targets.items(), strict=True):
        key = next((name for name in _TYPE_KEYS if name in item), "type")
        target, at = string(value).strip(), ("relationships", index)
        link = (
            _edge_link(text, note, value, scalars[steps]) if target and not _OUTSIDE.match(target) else None
        )
        target = link.target if link else target
        yield Edge(string(item.get(key)).strip(), target, link, Route(at), Route((*at, key)), steps)


def _target(steps: Steps, value: Any) -> tuple[Steps, Any]:
    return ((*steps, "@id"), value.get("@id")) if isinstance(value, dict) else (steps, value)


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
