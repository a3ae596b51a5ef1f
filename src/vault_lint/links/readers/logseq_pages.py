"""The names of a Logseq graph's pages: from a title, a file's name, an alias or a date."""

import re
from collections.abc import Iterator
from functools import cache
from urllib.parse import unquote

from vault_lint.links.readers.logseq_settings import LogseqSettings
from vault_lint.model.note import Note, kind_of
from vault_lint.model.paths import name_of, nfc, without_md
from vault_lint.syntax.extensions.logseq import listed_names
from vault_lint.vault.recording import Part, memoized, note_index
from vault_lint.vault.vault import Vault

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_DATE_PARTS = {
    "y": r"(?P<y>\d{4})",
    "M": r"(?P<M>\d\d?|[a-z]{3,9})",
    "d": r"(?P<d>\d\d?)",
    "o": "[a-z]{2}",
    "E": "[a-z]+",
}


@cache
def _date_pattern(date_format: str) -> re.Pattern[str] | None:
    """The pattern for a date format, or None if the format lacks or repeats a part of the date."""
    parts = [run[0] for run in re.finditer(r"(.)\1*", date_format)]
    if sorted(part[0] for part in parts if part[0] in "yMdE") not in (sorted("yMd"), sorted("yMdE")):
        return None
    return re.compile("".join(_DATE_PARTS.get(part[0]) or re.escape(part.lower()) for part in parts))


def is_backup(path: str) -> bool:
    return "/logseq/bak/" in "/" + path or "/logseq/version-files/" in "/" + path


def page_key(name: str) -> str:
    return nfc(name).strip().lower().removeprefix("/").removesuffix("/")


def is_in_graph(graph: LogseqSettings, path: str) -> bool:
    return graph.folder.holds(path) and not is_backup(path)


def journal_name(graph: LogseqSettings, name: str) -> str:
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
    return ((key, path) for key in set(map(page_key, names)) if key and kind_of(path) == "note")


def name_of_page(vault: Vault, graph: LogseqSettings, path: str, at: str | None = None) -> str:
    """The page's name, or the name that it would have at the path `at`."""
    return vault.part(_own_names, path)[0] or _from_file(at or path, graph.separator)


@memoized
def _pages_named(vault: Vault, graph: LogseqSettings, key: str) -> tuple[str | None, str | None]:
    """The page with this name, and the page with this alias."""
    paths = [path for path in vault.lookup(_by_name, key) if is_in_graph(graph, path)]
    named = (path for path in paths if page_key(name_of_page(vault, graph, path)) == key)
    aliased = (path for path in paths if key in map(page_key, vault.part(_own_names, path)[1:]))
    return next(named, None), next(aliased, None)


def page_named(vault: Vault, graph: LogseqSettings, name: str, *, aliases: bool = True) -> str | None:
    named, aliased = _pages_named(vault, graph, page_key(name))
    if named is None and (day := journal_name(graph, name)):
        named = _pages_named(vault, graph, day)[0]
    return named or (aliased if aliases else None)
