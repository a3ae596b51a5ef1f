"""Which file a link path reaches, by Obsidian's procedure. docs/links.md describes it."""

from abc import ABC, abstractmethod
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from vault_lint.model.counting import grouped
from vault_lint.model.note import Note
from vault_lint.model.paths import fold, folder_of, name_of
from vault_lint.vault.recording import memoized, note_index, path_index
from vault_lint.vault.vault import Vault

_LAST_CHARACTER = "\U0010ffff"


class Match(NamedTuple):
    path: str
    # Every file that the link could mean, if the winner is not evident: neither an exact path
    # nor the only one in the note's own folder. The list is shared and must not be changed.
    rivals: list[str] | None = None


def _shortest_first(path: str) -> tuple[int, str]:
    return len(path) if path.isascii() else len(path.encode("utf-16-le", "surrogatepass")) // 2, path


def _starting_with(ordered: list[str], prefix: str) -> slice:
    return slice(bisect_left(ordered, prefix), bisect_left(ordered, prefix + _LAST_CHARACTER))


class _Namesakes:
    """The files of one name, sorted so that thousands of `index.md` cost little more than two."""

    def __init__(self, paths: Iterable[str]) -> None:
        self.by_path: dict[str, list[str]] = {}
        for path in sorted(paths):
            self.by_path.setdefault(fold(path), []).append(path)
        self._backwards = sorted(folded[::-1] for folded in self.by_path)
        self._endings: dict[str, tuple[list[str], list[str], str]] = {}

    def ending_in(self, ending: str, folder: str) -> Match | None:
        if ending not in self._endings:
            backwards = self._backwards[_starting_with(self._backwards, ending[::-1])]
            folded = sorted(path[::-1] for path in backwards)
            paths = [self.by_path[path][0] for path in folded]
            self._endings[ending] = folded, paths, min(paths, key=_shortest_first, default="")
        folded, paths, shortest = self._endings[ending]
        if len(paths) < 2:
            return Match(shortest) if paths else None
        nearby = paths[_starting_with(folded, folder)] if folder else None
        winner = min(nearby, key=_shortest_first) if nearby else shortest
        return Match(winner, None if fold(folder_of(winner)) == folder else paths)


class Names(ABC):
    """Files by name."""

    @abstractmethod
    def named(self, name: str) -> Sequence[str]:
        """The files with this folded name, extension included."""

    @abstractmethod
    def _namesakes(self, name: str) -> _Namesakes: ...

    def candidates(self, link_path: str) -> Sequence[str]:
        """The files with the name that ends the link path."""
        name = fold(link_path[link_path.rfind("/") + 1 :])
        return ("." in name and self.named(name)) or self.named(name + ".md")

    def resolve(self, link_path: str, source_folder: str) -> Match | None:
        candidates = self.candidates(link_path)
        if not candidates:
            return None
        if len(candidates) == 1 and "/" not in link_path:
            return Match(candidates[0])
        name, folder = fold(name_of(candidates[0])), fold(source_folder)
        wanted = fold(link_path[: link_path.rfind("/") + 1]) + name
        if wanted.startswith(("./", "../")):
            wanted = wanted.removeprefix("./")
            while wanted.startswith("../"):
                wanted, folder = wanted[3:], folder_of(folder)
            wanted = f"{folder}/{wanted}" if folder else wanted
        namesakes = self._namesakes(name)
        if exact := namesakes.by_path.get(wanted.removeprefix("/")):
            return Match(exact[0])
        return None if link_path.startswith("/") else namesakes.ending_in(wanted, folder)


class NameIndex(Names):
    """The names of a fixed list of paths."""

    def __init__(self, paths: Iterable[str]) -> None:
        self.by_name = grouped((fold(name_of(path)), path) for path in paths)
        self._sorted = cache(lambda name: _Namesakes(self.by_name[name]))

    def named(self, name: str) -> Sequence[str]:
        return self.by_name.get(name, ())

    def _namesakes(self, name: str) -> _Namesakes:
        return self._sorted(name)


@path_index
def by_name(path: str) -> list[str]:
    return [fold(path[path.rfind("/") + 1 :])]


@note_index
def by_other_name(path: str, note: Note) -> Iterator[tuple[str, str]]:
    """Notes under "aliases:", "title:" or, for a first heading of level 1, "heading:", and the name."""
    for key, value in (note.properties or {}).items():
        if value and (kind := key.lower()) in ("aliases", "title"):
            names = value if isinstance(value, list) else (value,)
            yield from ((f"{kind}:{fold(name)}", path) for name in names if isinstance(name, str))
    if note.headings and note.headings[0].level == 1:
        yield "heading:" + fold(note.headings[0].text), path


def spellings_of(vault: Vault, path: str) -> Sequence[str]:
    """The vault's files at this file's path in any case or Unicode form, sorted."""
    name = fold(name_of(path))
    if len(found := vault.narrowed_to(path, vault.lookup, by_name, name)) < 2:
        return found
    return vault.narrowed_to(path, _namesakes_in, vault, name).by_path[fold(path)]


@memoized
def _namesakes_in(vault: Vault, name: str) -> _Namesakes:
    return _Namesakes(vault.lookup(by_name, name))


class _VaultNames(Names):
    def __init__(self, vault: Vault) -> None:
        self._vault = vault

    def named(self, name: str) -> Sequence[str]:
        return self._vault.lookup(by_name, name)

    def _namesakes(self, name: str) -> _Namesakes:
        return _namesakes_in(self._vault, name)


def names_of(vault: Vault) -> Names:
    return _VaultNames(vault)
