"""The pages of a site that Hugo or Jekyll builds, and how to find those at an address without listing all.

An address is relative to the path in the site's URL. That of a folder ends in a slash, and the root is "".
"""

import datetime
import re
from abc import abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from vault_lint.model.counting import grouped
from vault_lint.model.note import (
    Note,
    is_attachment,
)
from vault_lint.model.paths import fold, folder_of, join, name_of, nfc
from vault_lint.model.text import regex, without_marks
from vault_lint.readers.base import Folder, Project, reader_in
from vault_lint.readers.generator import (
    FEW_PAGES,
    Generator,
    letters_of,
)
from vault_lint.vault.recording import Part, compared, memoized, note_index, path_index
from vault_lint.vault.vault import Vault

MARKDOWN_ENDING = regex(r"(?i)\.(?:md|markdown)$")
PAGE_ENDING = regex(r"(?i)\.(?:md|markdown|html?)$")
PAGE_ENDINGS = (".md", ".markdown", ".html")
UNREAD_CONFIG = "the config that cannot be read provides for it"  # follows "unless"
_DATE = regex(r"(\d{4})-(\d\d?)-(\d\d?)(?:[Tt ]++(\d\d?):(\d\d)[\d:.]*+ *+(Z|[+-]\d\d:?\d\d)?)?")
_INDEXES = ("index", "_index", "README")
_ANY_NAME = "*"
_NAMING_KEYS = ("slug", "url", "permalink", "title")
_PLACING_KEYS = frozenset(
    """slug url permalink title date publishdate category categories draft published headless build _build
    cascade outputs render_with_liquid""".split()  # noqa: SIM905
)


class Layout(NamedTuple):
    """The settings that both generators have."""

    host: str
    url_base: str  # the path in the site's URL, without outer slashes
    base: str  # as much of that as a link from the host's root must have
    static: tuple[Folder, ...]  # where the host's own files may be
    templates: tuple[Folder, ...]
    has_other_ids: bool  # whether the config chooses another way to make anchors
    has_odd_addresses: bool  # whether one may end in something other than its page's name, slug or title
    lacks_theme: bool  # whether it has a theme or a module that is not in the repository
    unless: str  # what may add any page, as a clause after "unless"


@Part
def _placing(note: Note) -> dict[str, Any] | None:
    if note.properties is None and note.body_start < len("---\n---"):
        return None
    pairs = ((str(key).lower(), value) for key, value in (note.properties or {}).items())
    return {key: value for key, value in pairs if key in _PLACING_KEYS and value is not None}


def frontmatter_of(vault: Vault, path: str) -> dict[str, Any] | None:
    """The properties that decide whether and where the page is published; None without frontmatter."""
    return vault.part(_placing, path) if vault.is_document(path) else {}


def _name_key(name: str) -> str:
    """What a name shares with the last part of any address made from it."""
    return letters_of(re.sub(r"^\d{2,4}-\d\d?-\d\d?-", "", without_accents(PAGE_ENDING.sub("", name))))


def without_accents(text: str) -> str:
    return text if text.isascii() else nfc(without_marks(text)) or text


@path_index
def _by_file_name(path: str) -> Iterable[str]:
    if is_attachment(path):
        return ()
    stem = name_of(path).rpartition(".")[0]
    names = {stem, stem.rpartition(".")[0] or stem}  # without a language too
    if not names.isdisjoint(_INDEXES):
        names = {stem.partition(".")[0], name_of(folder_of(path))}
    return set(map(_name_key, names))


@note_index
def _by_property(path: str, note: Note) -> Iterator[tuple[str, str]]:
    values = _placing.of(note) or {}
    names = [str(values[key]).removesuffix("index.html").strip("/") for key in _NAMING_KEYS if key in values]
    # What a placeholder stands for is not known here.
    keys = {"" if name_of(name)[:1] == ":" else _name_key(name_of(name)) for name in names}
    return ((key, path) for key in keys.union(map(_name_key, names)))


def files_named(vault: Vault, name: str) -> Sequence[str]:
    """The files that may be pages with this name, by their own name or as their folder's index."""
    return vault.lookup(_by_file_name, _name_key(name))


def dates_in(value: object, zone: str = "") -> list[datetime.date]:
    """The day of a date in this time zone or else in UTC, and the day as it is written."""
    if not (found := _DATE.match(str(value))):
        return []
    try:
        day = datetime.date(*map(int, found.groups()[:3]))
        time = f"{day}T{found[4] or '':0>2}:{found[5] or '00'}{found[6] or 'Z'}"
        moment = datetime.datetime.fromisoformat(time)
        there = moment.astimezone(_time_zone(zone)).date() if found[4] else day
    except (ValueError, OverflowError):
        return []
    return list(dict.fromkeys((there, day)))


def _time_zone(name: str) -> datetime.tzinfo:
    from zoneinfo import ZoneInfo

    with suppress(KeyError, ValueError, OSError):
        return ZoneInfo(name)
    return datetime.UTC


def as_address(path: str) -> str:
    """The path without doubled slashes, dots and a leading slash."""
    inner = join("/", path.lstrip("/")).lstrip("/")
    return inner + "/" if inner and path.endswith(("/", "/.", "/..")) else inner


def file_for(address: str) -> str:
    """The file of the built site that a server sends."""
    if "." in name_of(address):
        return address
    return address + (".html" if name_of(address) else "index.html")


def files_for(address: str) -> list[str]:
    """The files that may be sent. A server adds a slash to a folder, and the usual ones ".html" to a page."""
    return [address, address + "/index.html", address + ".html"] if name_of(address) else [file_for(address)]


class BuiltPages(Generator):
    """A generator for which we know the address of each file."""

    def __init__(self, project: Project, layout: Layout, *content: Folder) -> None:
        super().__init__(project, *content)
        self.layout, self.host = layout, layout.host
        self.static_folders = tuple(folder.path for folder in layout.static)

    def owns(self, path: str) -> bool:
        return path.endswith((".markdown", ".html")) and any(folder.holds(path) for folder in self.content)

    @abstractmethod
    def addresses(self, vault: Vault, path: str) -> list[str]:
        """Where the file is served if it is published, the usual address first."""

    @abstractmethod
    def copied_to(self, vault: Vault, address: str) -> Iterable[str]:
        """The paths of files other than pages that may be served at the address."""


@memoized
def addresses_of(vault: Vault, site: BuiltPages, path: str) -> list[str]:
    return list(dict.fromkeys(map(nfc, site.addresses(vault, path))))


def _served(vault: Vault, site: BuiltPages, file: str) -> set[str]:
    addresses = addresses_of(vault, site, file)
    if not PAGE_ENDING.search(file):
        return {address if name_of(address) else file_for(address) for address in addresses}
    endings = (".html", ".htm", file[file.rfind(".") :])
    return {
        name
        for at in addresses
        for name in ([file_for(at)] if at.endswith(endings) or not name_of(at) else [at, at + ".html"])
    }


def near_files(address: str) -> list[str]:
    """The files of the built site, in lower case, that some host sends for the address."""
    bare = fold(address.rstrip("/"))
    return [bare, join(bare, "index.html"), bare + ".html"]


def pages_like(vault: Vault, site: BuiltPages, address: str) -> list[str]:
    """The pages that may be at the address, or at one that differs from it in case or in its ending."""
    name = name_of(address.removesuffix("index.html").rstrip("/"))
    if site.layout.has_odd_addresses:
        name = _ANY_NAME
    elif len(pages := _pages_named(vault, site, name)) <= FEW_PAGES:
        return pages
    table = _by_built_file(vault, f"{site.folder.path}/{name}")
    return [page for file in near_files(address) for page in table.get(file, ())]


def _pages_named(vault: Vault, site: BuiltPages, name: str) -> list[str]:
    """The pages whose address may end in this name."""
    if name == _ANY_NAME:
        return list(filter(site.covers, vault.documents))
    by_property = (*vault.lookup(_by_property, _name_key(name)), *vault.lookup(_by_property, ""))
    homes = [] if name else [file for folder in site.content for file in _indexes_in(vault, folder)]
    return [*files_named(vault, name), *by_property, *homes]


@compared
def _by_built_file(vault: Vault, folder_and_name: str) -> dict[str, list[str]]:
    """`_pages_named` for the site in a folder. A link depends on this table, and not on each of its pages."""
    folder, _, name = folder_and_name.rpartition("/")
    site = reader_in(vault, folder, BuiltPages)  # type: ignore[type-abstract]
    pages = _pages_named(vault, site, name)
    return grouped((fold(file), page) for page in pages for file in sorted(_served(vault, site, page)))


def _indexes_in(vault: Vault, folder: Folder) -> Iterator[str]:
    names = (stem + end for stem in _INDEXES for end in PAGE_ENDINGS)
    return filter(vault.exists, (folder.path, *map(folder.join, names)))


@memoized
def likely_at(vault: Vault, site: BuiltPages, address: str) -> list[tuple[str, set[str]]]:
    """The files that may be at the address, each with the files of the built site that it becomes."""
    bare = address.rstrip("/")
    names = (bare, join(bare, "index.html"), bare + ".html")
    copied = (
        file for name in names for place in site.copied_to(vault, name) for file in vault.paths_like(place)
    )
    files = dict.fromkeys((*pages_like(vault, site, address), *copied))
    return [(file, _served(vault, site, file)) for file in files]
