"""A link as Logseq reads it. A reference creates its page, so only blocks and files can be missing."""

import re
from collections.abc import Iterator
from functools import cache, partial
from typing import NamedTuple
from urllib.parse import unquote

from vault_lint.model.note import MISSING, SERVED, UNKNOWN, Link, Note, Outcome, kind_of
from vault_lint.model.paths import is_hidden, is_within, name_of, nfc, without_md
from vault_lint.model.text import regex
from vault_lint.readers.base import Folder, Project, ProjectReader, first_file_in_any_case, folder_with
from vault_lint.readers.github import GITHUB
from vault_lint.syntax.extensions.apps import listed_names
from vault_lint.vault.reader import Viewer
from vault_lint.vault.recording import Part, memoized, note_index
from vault_lint.vault.repository import tracked_outcome, written_path
from vault_lint.vault.vault import Vault

_USUAL_DATES = ("MMM do, yyyy", "yyyy-MM-dd", "yyyy_MM_dd")
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_DATE_PARTS = {
    "y": r"(?P<y>\d{4})",
    "M": r"(?P<M>\d\d?|[a-z]{3,9})",
    "d": r"(?P<d>\d\d?)",
    "o": "[a-z]{2}",
    "E": "[a-z]+",
}
_ASSET = regex(r"[./]*+(assets/.*)")
_OTHER_ID = regex(r"""(?:id::?|:id|#uuid)\s++"?([0-9a-f-]{36})""")
_BARE_TAG = regex(r"[\w/-]++")


class LogseqSettings(NamedTuple):
    """What in `logseq/config.edn` affects the names of pages."""

    folder: Folder  # that of the graph
    separator: str  # what stands for "/" in a file's name
    date_formats: tuple[str, ...]  # of the names of journals


def open_reader(project: Project) -> "Logseq":
    config = re.sub(r'("[^"\n]*+")|;.*+', r"\1", project.read_text(project.marker))  # without comments
    has_lowbars = re.search(r":file/name-format\s++:triple-lowbar", config)
    formats = re.findall(r':journal/page-title-format\s++"([^"]{1,40})"', config)
    separator = "___" if has_lowbars else "."
    return Logseq(project, LogseqSettings(project.folder, separator, (*formats, *_USUAL_DATES)))


class Logseq(ProjectReader, Viewer):
    name = "logseq"
    title = "Logseq"
    syntax = ("apps.LOGSEQ",)
    splits_tags = True
    is_lenient = True
    allows_fixes = False

    def __init__(self, project: Project, settings: LogseqSettings) -> None:
        super().__init__(project, settings.folder)
        self.settings = settings

    def resolve(self, vault: Vault, source: str, link: Link) -> Outcome:
        if link.form.style == "block":
            outcome = self._block(vault, link.target[2:-2])
        elif link.url and ("." in link.url or link.url[0] in "#/"):
            outcome = self._file(vault, source, link)
        else:
            name = link.target[2:-2] if link.form.style == "tag" and link.target[:2] == "[[" else link.target
            page = _page_named(vault, self.settings, name)
            outcome = Outcome(page) if page else SERVED
        return UNKNOWN if _is_backup(source) else outcome

    def spell(self, vault: Vault, source: str, link: Link, to: str, was: str | None) -> Iterator[str]:
        if link.url and "." in link.url:
            inside, old = self.settings.folder.inner(to) or "", _ASSET.fullmatch(written_path(link))
            yield from [old[0][: old.start(1)] + inside] if old and _ASSET.match(inside) else []
            yield from GITHUB.spell(vault, source, link, to, was)
        elif link.form.style != "block" and kind_of(to) == "note":
            name = _name_of_page(vault, self.settings, to)
            yield f"[[{name}]]" if link.form.style == "tag" and not _BARE_TAG.fullmatch(name) else name

    def headings(self, vault: Vault, path: str, link: Link) -> list[int]:
        """A link names a page or a block, and never a heading."""
        return []

    def anchor(self, vault: Vault, path: str, position: int) -> None:
        return None

    def refuses_move(self, vault: Vault, old: str, new: str) -> str:
        graph = self.settings
        if is_within(old, assets := graph.folder.join("assets")) and not is_within(new, assets):
            return "Logseq shows files from its assets folder only"
        if kind_of(old) != "note" or not _is_in_graph(graph, old) or not vault.is_document(old):
            return super().refuses_move(vault, old, new)
        if is_hidden(new) or not _is_in_graph(graph, new):
            return ""
        name, new_name = (_name_of_page(vault, graph, old, at) for at in (old, new))
        key = _page_key(name)
        if key == _page_key(new_name):
            return ""
        if _journal_name(graph, name):
            return "a journal's name is its date, and Logseq does not rename journals"
        if other := _page_named(vault, graph, new_name, aliases=False):
            return (
                f'{other} is the page "{new_name}" already; rename the page in Logseq, which merges the two'
            )
        if why := self._other_use_of_name(vault, key):
            return f'{why}, which Logseq would change too; rename "{name}" there'
        return ""

    def _block(self, vault: Vault, name: str) -> Outcome:
        for page in vault.lookup(_by_block_id, name):
            if _is_in_graph(self.settings, page):
                return Outcome(page)
        folder = self.settings.folder.path
        if folder.startswith("..") or vault.lookup(_by_block_id, "") or name in _other_ids(vault, folder):
            return UNKNOWN
        return Outcome(None, "block", reason="no block has this id")

    def _file(self, vault: Vault, source: str, link: Link) -> Outcome:
        """An asset's path starts at the graph's folder, whatever dots and slashes come first."""
        path = link.url.partition("#")[0]
        asset = _ASSET.fullmatch(path)
        start, path = (self.settings.folder, asset[1]) if asset else (folder_with(vault, source), path)
        if path and (file := first_file_in_any_case(vault, map(start.join, (path, nfc(unquote(path)))))):
            return tracked_outcome(vault, file)
        # Anything else may be a path on the author's disk, a folder's alias, or the name of a page.
        return MISSING if asset or (kind_of(path) == "note" and path[0] not in "/@~") else UNKNOWN

    def _other_use_of_name(self, vault: Vault, key: str) -> str:
        """A use of the name that Logseq would rename, other than a reference in a Markdown page, or ""."""
        name = re.escape(key)
        for path in filter(partial(_is_in_graph, self.settings), vault.reading(vault.documents)):
            own = _page_key(_name_of_page(vault, self.settings, path))
            names = [own, *(_page_key(link.target) for link in vault.links(path) if not link.url)]
            if child := next((page for page in names if page.startswith(key + "/")), None):
                return f'the page "{child}" is in its namespace'
            if f"[[{key}]]" in own:
                return f"the name of {path} contains this page's name"
            if re.search(rf"(?im)^[ \t-]*+{name}::", vault.text(path)):
                return f"{path} has a property of this name"
        use = rf'\[\[{name}\]\]|#{name}(?![\w/-])|(?::page|:pageid|:favorites[^\]]*?)\s*"{name}"'
        for path, text in _other_files(vault, self.settings.folder.path).items():
            if re.search(use, text):
                return f"{path} names the page"
        return ""


# The names of pages: from a title, a file's name, an alias or a date.


@cache
def _date_pattern(date_format: str) -> re.Pattern[str] | None:
    """The pattern for a date format, or None if the format lacks or repeats a part of the date."""
    parts = [run[0] for run in re.finditer(r"(.)\1*", date_format)]
    if sorted(part[0] for part in parts if part[0] in "yMdE") not in (sorted("yMd"), sorted("yMdE")):
        return None
    return re.compile("".join(_DATE_PARTS.get(part[0]) or re.escape(part.lower()) for part in parts))


def _is_backup(path: str) -> bool:
    return "/logseq/bak/" in "/" + path or "/logseq/version-files/" in "/" + path


def _page_key(name: str) -> str:
    return nfc(name).strip().lower().removeprefix("/").removesuffix("/")


def _is_in_graph(graph: LogseqSettings, path: str) -> bool:
    return graph.folder.holds(path) and not _is_backup(path)


def _journal_name(graph: LogseqSettings, name: str) -> str:
    """For a name that is a date, the default name of its journal's file, such as 2026_03_01; otherwise ""."""
    for pattern in filter(None, map(_date_pattern, graph.date_formats)):
        if found := pattern.fullmatch(name.lower()):
            month = _MONTHS.index(found["M"][:3]) + 1 if found["M"][:3] in _MONTHS else found["M"]
            return f"{found['y']}_{month:0>2}_{found['d']:0>2}"
    return ""


@Part
def _own_names(note: Note) -> tuple[str, ...]:
    """The page's title, which may be empty, and then its aliases."""
    title, *aliases = note.page_names or ("",)
    return title or str(note.get("title") or ""), *aliases, *listed_names(note.get("alias"))


def _from_file(path: str, separator: str) -> str:
    return unquote(without_md(name_of(path)).replace(separator, "/"))


@note_index
def _by_name(path: str, note: Note) -> Iterator[tuple[str, str]]:
    """Lists a page under every name that it may have, since an index has no settings."""
    names = {*_own_names.of(note), _from_file(path, "___"), _from_file(path, ".")}
    return ((key, path) for key in set(map(_page_key, names)) if key and kind_of(path) == "note")


def _name_of_page(vault: Vault, graph: LogseqSettings, path: str, at: str | None = None) -> str:
    """The page's name, or the name that it would have at the path `at`."""
    return vault.part(_own_names, path)[0] or _from_file(at or path, graph.separator)


@memoized
def _pages_named(vault: Vault, graph: LogseqSettings, key: str) -> tuple[str | None, str | None]:
    """The page with this name, and the page with this alias."""
    paths = [path for path in vault.lookup(_by_name, key) if _is_in_graph(graph, path)]
    named = (path for path in paths if _page_key(_name_of_page(vault, graph, path)) == key)
    aliased = (path for path in paths if key in map(_page_key, vault.part(_own_names, path)[1:]))
    return next(named, None), next(aliased, None)


def _page_named(vault: Vault, graph: LogseqSettings, name: str, *, aliases: bool = True) -> str | None:
    named, aliased = _pages_named(vault, graph, _page_key(name))
    if named is None and (day := _journal_name(graph, name)):
        named = _pages_named(vault, graph, day)[0]
    return named or (aliased if aliases else None)


# Block ids, and the files that are not parsed.


@note_index
def _by_block_id(path: str, note: Note) -> Iterator[tuple[str, str]]:
    """Lists a page under its block ids. One that cannot be read may hold any id, and is listed under ""."""
    return ((name, path) for name in ([""] if note.opaque else {block.name for block in note.blocks}))


@memoized
def _other_files(vault: Vault, folder: str) -> dict[str, str]:
    """The text, in lower case, of Org pages, whiteboards and the config. None of them is parsed."""
    paths = (path for path in vault.paths_in(folder) if path.endswith((".org", ".edn", ".markdown")))
    return {path: vault.text(path).lower() for path in paths if not _is_backup(path)}


@memoized
def _other_ids(vault: Vault, folder: str) -> set[str]:
    return {name for text in _other_files(vault, folder).values() for name in _OTHER_ID.findall(text)}
