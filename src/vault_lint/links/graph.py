"""What depends on a file. Every command asks here, and links/mentions.py for text that cannot be parsed."""

import re
from bisect import bisect_left
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple
from urllib.parse import unquote

from vault_lint.links.resolving import chosen_readers, counting_readers
from vault_lint.model.counting import grouped
from vault_lint.model.note import MISSING, SERVED, Link, Note, Outcome
from vault_lint.model.paths import FOLDER_PAGE_STEMS, fold, folder_of, name_of, without_md
from vault_lint.readers.obsidian import linked_from_neighbours
from vault_lint.vault.names import names_of
from vault_lint.vault.recording import Part, memoized
from vault_lint.vault.vault import Vault


class Edge(NamedTuple):
    """A link or a reference, and a file or folder that it reaches."""

    source: str
    link: Link
    target: str


def edges_from(vault: Vault, source: str) -> Iterator[Edge]:
    """The file's edges. A link that its readers follow to different files has one for each."""
    has_several_readers = len(chosen_readers(vault, source)) > 1
    for link, outcome in vault.all_outcomes(source):
        others = _ends(vault, source, link).values() if has_several_readers else ()
        files = (outcome.file, *(end.path for end in others if end.path and vault.exists(end.path)))
        yield from (Edge(source, link, file) for file in dict.fromkeys(files) if file)


def _ends(vault: Vault, source: str, link: Link) -> dict[str, Outcome]:
    """Where the link leads in each of the file's readers, by name."""
    readers = [] if link.form.is_path else counting_readers(vault, source, link)
    return {reader.name: reader.resolve(vault, source, link) for reader in readers if reader.reads(link)}


def dependents(vault: Vault, paths: Collection[str]) -> list[Edge]:
    """The edges to these files or folders from every other file that can be read, checked or not."""
    # Where readers disagree about a link, it is between files of one name.
    names = {fold(name_of(path)) for path in paths} if vault.readers.others else ()
    likely = {*paths, *(other for name in names for other in names_of(vault).named(name))}
    found = {source for path in likely for source in (*vault.backlinks(path), *vault.referring_to(path))}
    sources = [*vault.settings_files, *vault.dialect.state_files(), *sorted(found)]
    return [
        edge
        for source in sources
        if source not in paths
        for edge in edges_from(vault, source)
        if edge.target in paths
    ]


def lost_target(before: Vault, old_source: str, after: Vault, source: str, link: Link) -> str | None:
    """The file that the link reached before a change, if a reader now finds no file for it."""
    if not link.path or (was := before.follow(old_source, link)).trouble == "missing":
        return None
    if (now := after.follow(source, link)) == SERVED:
        return None
    if _reached(now) is None:
        file = _reached(was)
    else:
        earlier = _ends(before, old_source, link) if now.trouble == "unportable" else {}
        ends = _ends(after, source, link) if earlier else {}
        lost = (name for name, end in ends.items() if end.path is None and end != SERVED)
        file = next(filter(None, (earlier.get(name, MISSING).path for name in lost)), None)
    return file if file and before.exists(file) else None


def _reached(outcome: Outcome) -> str | None:
    """A missing link's `meant` is a file that it fails to reach, such as an unpublished page."""
    return None if outcome.trouble == "missing" else outcome.file


def linked_files(source: str, outcomes: Iterable[tuple[Link, Outcome]]) -> dict[str, Link]:
    """The other files that a note links to outside comments, each with the first such link."""
    reached: dict[str, Link] = {}
    for link, outcome in outcomes:
        if (file := _reached(outcome)) and file != source and link.form.place != "comment":
            reached.setdefault(file, link)
    return reached


@Part
def _commented_links(note: Note) -> list[Link]:
    """Without their offsets, which any edit shifts."""
    links = (link for link in note.links if link.form.place == "comment")
    return [Link(link.target, 0, 0, 0, 0, link.form, link.url) for link in links]


@memoized
def _reached_by_comments(vault: Vault, source: str) -> set[str | None]:
    return {vault.follow(source, link).file for link in vault.part(_commented_links, source)}


@memoized
def _linked_files(vault: Vault, source: str) -> dict[str, Link]:
    return linked_files(source, vault.outcomes(source))


def links_to(vault: Vault, source: str, target: str) -> bool:
    """Whether a document links to a file outside comments.

    The answer seldom depends on the document's text, so editing a hub does not recheck all that it lists.
    """
    sources = vault.backlinks(target)
    at = bisect_left(sources, source)
    if source not in sources[at : at + 1]:
        return False
    return target not in _reached_by_comments(vault, source) or target in _linked_files(vault, source)


def is_index_note(path: str) -> bool:
    """An `index`, `README` or `Home` note, or a folder note named like its folder."""
    name = fold(without_md(name_of(path)))
    return name in (*FOLDER_PAGE_STEMS, "home", fold(name_of(folder_of(path))))


def is_orphan(vault: Vault, path: str) -> bool:
    """Whether nothing links to the note, and it is not a template, index note or entry point."""
    if vault.backlinks(path) or vault.dialect.is_entry_point(path) or is_index_note(path):
        return False
    if (vault.nested or vault.outer) and path in linked_from_neighbours(vault):
        return False
    return not vault.obsidian.is_template(path) and "templates" not in fold(path).split("/")[:-1]


class Graph:
    """The links between different files of a whole vault, for reports."""

    def __init__(self, vault: Vault) -> None:
        self.incoming = {path: set(sources) for path, sources in vault.all_backlinks().items()}
        self.outgoing: dict[str, set[str]] = {path: set() for path in vault.documents}
        for target, sources in self.incoming.items():
            for source in sources:
                self.outgoing[source].add(target)


@memoized
def graph_of(vault: Vault) -> Graph:
    return Graph(vault)


def _stem(path: str) -> str:
    """What a name and every spelling of a link to it have in common."""
    last = re.split(r"[/:\\]", unquote(path).rstrip("/"))[-1]
    return re.split(r"[.?]", fold(last))[0].strip()


@memoized
def _links_by_stem(vault: Vault, path: str) -> dict[str, list[Link]]:
    return grouped((_stem(link.path), link) for link in vault.links(path))


def links_between(vault: Vault, source: str, target: str, other_names: Iterable[str] = ()) -> list[Link]:
    """The links in `source` that reach `target`. Only likely ones are followed: a hub has thousands."""
    by_stem = _links_by_stem(vault, source)
    likely = (link for stem in set(map(_stem, (target, *other_names))) for link in by_stem.get(stem, ()))
    return [link for link in likely if vault.dialect.follow(source, link).path == target]
