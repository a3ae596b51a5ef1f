"""One file, several spellings: the disks of macOS and Windows ignore case, and macOS's Unicode form too.

There git can say `Kiln.md` for the disk's `kiln.md`, and the command line can say either. A snapshot
uses git's spelling, which such a disk accepts. Two spellings count as one only if they reach the same file.
"""

import os
import unicodedata
from collections.abc import Collection
from functools import cached_property
from pathlib import Path
from weakref import WeakKeyDictionary

from vault_lint.files.repo import Repo
from vault_lint.files.snapshot import Snapshot
from vault_lint.model.counting import grouped
from vault_lint.model.paths import fold, folder_of, folders_holding, name_of, nfc


def _is_same_file(one: Path, other: Path) -> bool:
    try:
        return os.path.samestat(os.lstat(one), os.lstat(other))
    except (OSError, ValueError):
        return False


class Spellings:
    """Finds known paths below `root`, and their folders, under any spelling that the disk accepts."""

    def __init__(self, root: Path, paths: Collection[str]) -> None:
        self._root = root
        self._paths = paths

    def __contains__(self, path: object) -> bool:
        return bool(self._paths) and isinstance(path, str) and self.of(path) in self._paths

    def of(self, path: str) -> str:
        """The known spelling of a path. An unknown path still gets that of its folders."""
        if path in self._paths or path in self._folders:
            return path
        return self._twin(path, self._paths_by_fold) or self.of_folder(path)

    def of_folder(self, path: str) -> str:
        """Like `of`, for a path that is not a known file. It is quicker, as it indexes only folders."""
        if not path or path in self._folders:
            return path
        if twin := self._twin(path, self._folders_by_fold):
            return twin
        folder = self.of_folder(folder_of(path))
        return f"{folder}/{name_of(path)}" if folder else path

    def _twin(self, path: str, by_fold: dict[str, list[str]]) -> str | None:
        alike = by_fold.get(fold(path), ())
        return next((twin for twin in alike if _is_same_file(self._root / twin, self._root / path)), None)

    @cached_property
    def _folders(self) -> set[str]:
        return folders_holding(self._paths)

    @cached_property
    def _paths_by_fold(self) -> dict[str, list[str]]:
        return grouped((fold(path), path) for path in self._paths)

    @cached_property
    def _folders_by_fold(self) -> dict[str, list[str]]:
        return grouped((fold(folder), folder) for folder in sorted(self._folders))


class DiskNames:
    """Finds a file's spelling on disk, so that replacing the file does not change it.

    Each folder is listed once at most: use one of these for one run of replacements.
    """

    def __init__(self) -> None:
        self._listings: dict[Path, Spellings] = {}

    def of(self, file: Path) -> Path:
        folder, name = file.parent, file.name
        others = {name.swapcase(), nfc(name), unicodedata.normalize("NFD", name)} - {name}
        if not any(_is_same_file(file, folder / other) for other in others):
            return file
        if folder not in self._listings:
            self._listings[folder] = Spellings(folder, set(os.listdir(folder)))
        return folder / self._listings[folder].of(name)


_of_snapshot: "WeakKeyDictionary[Snapshot, Spellings]" = WeakKeyDictionary()


def spellings_in(snapshot: Snapshot) -> Spellings:
    if snapshot not in _of_snapshot:
        _of_snapshot[snapshot] = Spellings(snapshot.root, snapshot.files)
    return _of_snapshot[snapshot]


def spelled_like(folder: Path, path: Path) -> Path:
    """An absolute path, with the folders that it shares with `folder` spelled as they are there."""
    ours, theirs = folder.parts, path.parts
    shared = 0
    for name, other in zip(ours, theirs, strict=False):
        above = ours[:shared]
        if name != other and not (
            fold(name) == fold(other) and _is_same_file(Path(*above, name), Path(*above, other))
        ):
            break
        shared += 1
    return path if ours[:shared] == theirs[:shared] else Path(*ours[:shared], *theirs[shared:])


def as_listed(snapshot: Snapshot, path: Path) -> Path:
    """An absolute path, such as one from the command line, as the snapshot spells it."""
    root = snapshot.root
    path = spelled_like(root, path)
    if path == root or not path.is_relative_to(root):
        return path
    inner, spellings = path.relative_to(root).as_posix(), spellings_in(snapshot)
    return root / (spellings.of(inner) if os.path.lexists(path) else spellings.of_folder(inner))


def as_git_will_list(repo: Repo | None, name: str) -> str:
    """A name that is about to be made. On macOS, git composes every name that it is given."""
    if repo and nfc(name) != name and repo.ask("config", "--type=bool", "core.precomposeUnicode") == "true":
        return nfc(name)
    return name
