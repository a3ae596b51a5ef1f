"""List a folder on disk."""

import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Literal, NamedTuple

from vault_lint.model.errors import MAX_SYMLINKED_FILES

STATE_FOLDER = ".vault-lint-cache"

# Why a file is only a target: git ignores it; it belongs to a submodule or a package; or it is
# reached through a symlink (or is not a regular file), and so is never read or written.
TargetOnly = Literal["ignored", "foreign", "linked"]


class Walked(NamedTuple):
    files: list[str]
    deferred: dict[str, TargetOnly]  # folders and symlinks that were not entered
    unreadable: dict[str, str]  # folders that could not be listed, with the reason
    empty: list[str]

    def renamed(self, names: Mapping[str, str]) -> "Walked":
        return Walked(
            [names.get(path, path) for path in self.files],
            {names.get(path, path): why for path, why in self.deferred.items()},
            {names.get(path, path): reason for path, reason in self.unreadable.items()},
            [names.get(path, path) for path in self.empty],
        )


def walk(
    root: Path, folder: str = "", skip: Callable[[str], bool] | None = None, *, packages: bool = False
) -> Walked:
    """List a folder, with paths relative to `root`.

    It does not enter the folders that `skip` chooses, nor `node_modules` unless `packages` is set.
    """
    listing = Walked([], {}, {}, [])
    pending = [folder]
    while pending:
        current = pending.pop()
        prefix = current and current + "/"
        try:
            with os.scandir(root / current) as scan:
                entries = list(scan)
        except OSError as error:
            listing.unreadable[current] = error.strerror or str(error)
            continue
        if not entries:
            listing.empty.append(current)
        for entry in entries:
            name = entry.name
            if name in (".git", STATE_FOLDER):
                continue
            if entry.is_file(follow_symlinks=False):
                listing.files.append(prefix + name)
            elif not entry.is_dir(follow_symlinks=False) or _is_junction(entry):
                listing.deferred[prefix + name] = "linked"
            elif skip and skip(prefix + name):
                listing.deferred[prefix + name] = "ignored"
            elif name == "node_modules" and not packages:
                listing.deferred[prefix + name] = "foreign"
            else:
                pending.append(prefix + name)
    return listing


def _is_junction(entry: "os.DirEntry[str]") -> bool:
    return os.name == "nt" and bool(
        getattr(entry.stat(follow_symlinks=False), "st_reparse_tag", 0) == 0xA0000003
    )


def names_behind_symlink(root: Path, link: str) -> tuple[list[str], bool]:
    """The paths that a symlink adds to the vault, and whether those are all.

    Like Obsidian, skip one that loops or overlaps the vault.
    """
    if not os.path.isdir(root / link):
        return [link] if os.path.exists(root / link) else [], True
    real = Path(os.path.realpath(root / link))
    if real.is_relative_to(root) or root.is_relative_to(real):
        return [], True
    names: list[str] = []
    visited = 0
    for folder, folders, files in os.walk(real):
        if visited > MAX_SYMLINKED_FILES:
            return names, False
        folders[:] = [name for name in folders if not name.startswith(".")]
        inner = Path(folder).relative_to(real)
        names += [f"{link}/{(inner / name).as_posix()}" for name in files]
        visited += 1 + len(files)
    return names, True
