"""A state of the files: the working tree, the index, a commit, or what a plan would make of one."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from vault_lint.files.repo import BLOBS_PER_REQUEST, Repo
from vault_lint.files.table import FileTable, changed_keys
from vault_lint.files.walk import TargetOnly, Walked, names_behind_symlink, walk
from vault_lint.model.errors import MAX_FILE_BYTES
from vault_lint.model.note import SETTINGS_FILES
from vault_lint.model.paths import fold, is_hidden, is_within, name_of, relative, without_md

ON_DISK = ""
_LONGEST_PATH = 4096
_READ_FLAGS = (
    os.O_RDONLY | getattr(os, "O_BINARY", 0) | getattr(os, "O_NOFOLLOW", 0) | getattr(os, "O_NONBLOCK", 0)
)
# Ignored dot-folders can be huge (.venv), and only these are of use.
_USEFUL_DOT_FOLDERS = (".trash", ".mif", ".mnemo")


class Moved(NamedTuple):
    """The file comes from another path, which is then free."""

    old: str


# Each path's new bytes, the file that moves there, or None if it is deleted.
Changes = Mapping[str, bytes | Moved | None]


@dataclass(frozen=True, eq=False, repr=False)
class Snapshot:
    """Paths are relative to `root`. The rest of the repository is listed too, under `../` paths."""

    root: Path
    top: Path  # the repository's top folder, or `root` outside git
    repo: Repo | None
    files: FileTable = field(default_factory=FileTable)  # each path's blob id, or ON_DISK
    target_only: dict[str, TargetOnly] = field(default_factory=dict)  # of the files that are only targets
    deferred: dict[str, TargetOnly] = field(default_factory=dict)  # folders whose contents are not listed
    unreadable_folders: dict[str, str] = field(default_factory=dict)
    empty_folders: tuple[str, ...] = ()
    outside_links: tuple[str, ...] = ()  # the symlinked folders that lead out of the repository
    partly_listed: tuple[str, ...] = ()  # the symlinked folders that hold too many files
    # Tracked on the other side of a comparison and absent on this one, so not to be taken from disk.
    absent: frozenset[str] = frozenset()
    contents: Mapping[str, bytes] = field(default_factory=dict)  # of files that exist only in a plan
    origins: Mapping[str, str] = field(default_factory=dict)  # where files that a plan moves are now
    # Folders beyond `top` that the command line has named, and that may therefore be read.
    granted: tuple[Path, ...] = ()
    is_from_git: bool = False  # whether it is the index or a commit, and not the disk
    settings_read: set[str] = field(default_factory=set)  # every path that was asked for as a setting
    walks: dict[tuple[Path, str], Walked] = field(default_factory=dict)  # shared by both sides of a change

    @cached_property
    def prefix(self) -> str:
        """The root, relative to the top."""
        return "/".join(self.root.relative_to(self.top).parts)

    def read(self, path: str) -> bytes:
        """A listed file's bytes, cut just past the file size limit. Raises OSError."""
        if path in self.contents:
            return self.contents[path]
        if self.target_only.get(path) == "linked":
            raise OSError("it is reached through a symlink, or is not a regular file")
        if (blob := self.files.get(path)) and self.repo:
            return self.repo.blob(blob)
        if blob is None:
            raise FileNotFoundError(2, "No such file", path)
        return read_file(f"{self.root}/{self.origins.get(path, path)}")

    def read_ahead(self, paths: Sequence[str]) -> Iterator[tuple[str, bytes | None]]:
        """Each path with its bytes, or with None if `read` must be asked.

        Reading several files in a row is quicker than reading each when it is needed, above all from git.
        """
        for start in range(0, len(paths), BLOBS_PER_REQUEST):
            some = paths[start : start + BLOBS_PER_REQUEST]
            found = self._read_blobs(some)
            size = 0
            for path in some:
                if self.files.get(path) == ON_DISK and size < MAX_FILE_BYTES:
                    with suppress(OSError):
                        found[path] = data = self.read(path)
                        size += len(data)
            yield from ((path, found.get(path)) for path in some)

    def _read_blobs(self, paths: Sequence[str]) -> dict[str, bytes]:
        ids = {path: blob for path in paths if (blob := self.files.get(path)) and path not in self.contents}
        return dict(zip(ids, self.repo.blobs([*ids.values()]), strict=False)) if ids and self.repo else {}

    def size(self, path: str) -> int:
        if self.files.get(path) == ON_DISK and path not in self.contents:
            return os.lstat(self.root / self.origins.get(path, path)).st_size
        return len(self.read(path))

    def sizes(self, paths: Iterable[str]) -> dict[str, int]:
        """The sizes of listed files, without reading them from git; 0 for a file that cannot be measured."""
        blobs = {path: "" if path in self.contents else self.files[path] for path in paths}
        ids = set(filter(None, blobs.values()))
        known = self.repo.blob_sizes(ids) if self.repo and ids else {}
        sizes = {path: known.get(blob, 0) for path, blob in blobs.items()}
        for path in (path for path, blob in blobs.items() if not blob):
            with suppress(OSError):
                sizes[path] = self.size(path)
        return sizes

    def read_setting(self, path: str) -> bytes | None:
        """A config, schema or settings file, or None. One that git does not track comes from disk."""
        self.settings_read.add(path)
        if path in self.files and self.target_only.get(path) != "linked":
            return self.read(path)
        real = Path(os.path.realpath(self.root / path))
        if path in self.absent or not os.path.lexists(self.root / path):
            return None
        inside = next((folder for folder in (self.top, *self.granted) if real.is_relative_to(folder)), None)
        if inside is None or ".git" in map(str.lower, real.relative_to(inside).parts):
            raise OSError("it lies outside the repository")
        return read_file(str(real))

    def changed(self, changes: Changes) -> "Snapshot":
        """The files as the changes would leave them. Nothing is written."""
        target_only = dict(self.target_only)
        contents, origins = dict(self.contents), dict(self.origins)
        moves = {new: change.old for new, change in changes.items() if isinstance(change, Moved)}
        deleted = {path for path, change in changes.items() if change is None}
        edits: dict[str, str | None] = dict.fromkeys((*moves.values(), *moves, *deleted))
        for path in edits:
            for listing in (target_only, contents, origins):
                listing.pop(path, None)
        for new, old in moves.items():
            edits[new], origins[new] = self.files[old], self.origins.get(old, old)
            if old in self.target_only:
                target_only[new] = self.target_only[old]
            if old in self.contents:
                contents[new] = self.contents[old]
        for path, change in changes.items():
            if isinstance(change, bytes):
                edits[path], contents[path] = ON_DISK, change
        files, absent = self.files.changed(edits), self.absent.difference(changes).union(deleted)
        return replace(
            self, files=files, target_only=target_only, contents=contents, origins=origins, absent=absent
        )

    def pinned(self, paths: Iterable[str]) -> "Snapshot":
        """A copy that holds these files' bytes in memory, so that later saves do not show in it."""
        contents = dict(self.contents)
        for path in paths:
            with suppress(OSError):
                contents[path] = self.read(path)
        return replace(self, contents=contents)

    def differences(self, other: "Snapshot") -> set[str]:
        """The paths that the two may not have alike. A file that both take from disk counts as alike."""
        if self.root != other.root:
            return {*self.files, *other.files}
        return set().union(
            self.files.differences(other.files),
            changed_keys(self.target_only, other.target_only),
            changed_keys(self.contents, other.contents),
            changed_keys(self.origins, other.origins),
        )

    def at(self, folder: str) -> "Snapshot":
        """The same files as seen from a vault's folder, with what was deferred inside it now listed."""
        moved = self._rerooted(folder) if folder else self
        if not moved.deferred:
            return moved
        added: dict[str, TargetOnly] = {}
        deferred = {}
        pending, outside, partly = list(moved.deferred.items()), [], []
        while pending:
            path, why = pending.pop()
            if is_hidden(path) and (
                why == "linked" or not any(is_within(path, name) for name in _USEFUL_DOT_FOLDERS)
            ):
                deferred[path] = why
                for name in _settings_in(moved.root, path) if why == "ignored" else ():
                    added.setdefault(name, why)
                continue
            if why == "linked":
                found, is_whole = names_behind_symlink(moved.root, path)
                if not is_whole:
                    partly.append(path)
                if found != [path] and not Path(os.path.realpath(moved.root / path)).is_relative_to(self.top):
                    outside.append(path)
            else:
                if (listing := self.walks.get((moved.root, path))) is None:
                    listing = self.walks[moved.root, path] = walk(moved.root, path, packages=True)
                found = listing.files
                pending += listing.deferred.items()
            if not found and why != "ignored" and name_of(path) != "node_modules":
                deferred[path] = why  # such as a submodule that is not checked out
            for name in found:
                added.setdefault(name, why)
        added = {name: why for name, why in added.items() if name not in moved.files}
        files, target_only = moved.files.with_files_on_disk(added), moved.target_only | added
        moved = replace(moved, outside_links=tuple(sorted(outside)), partly_listed=tuple(sorted(partly)))
        return replace(moved, files=files, target_only=target_only, deferred=deferred)

    def without_outside_names(self, text: str, written: str = "") -> str:
        """The text with "…" for each name behind `outside_links`, unless the link `written` has it."""
        for link in self.outside_links:
            start = -1
            while (start := text.find(link + "/", start + 1)) >= 0:
                inner = start + len(link) + 1
                ends = range(min(len(text), inner + _LONGEST_PATH), inner, -1)
                end = next((end for end in ends if text[start:end] in self.files), inner)
                if fold(without_md(text[inner:end])) not in fold(written):
                    text = f"{text[:inner]}…{text[end:]}"
        return text

    def _rerooted(self, folder: str) -> "Snapshot":
        inside, length = folder + "/", len(folder) + 1

        def seen(path: str) -> str:
            return path[length:] if path.startswith(inside) else relative(path, folder)

        return replace(
            self,
            root=self.root / folder,
            files=self.files.seen_from(folder),
            target_only={seen(path): why for path, why in self.target_only.items()},
            deferred={seen(path): why for path, why in self.deferred.items()},
            unreadable_folders={seen(path): why for path, why in self.unreadable_folders.items()},
            empty_folders=tuple(map(seen, self.empty_folders)),
            absent=frozenset(map(seen, self.absent)),
            contents={seen(path): data for path, data in self.contents.items()},
            settings_read=set(),
        )


def _settings_in(root: Path, ignored: str) -> list[str]:
    """Obsidian's settings in a git-ignored folder. They must follow a move all the same."""
    if not is_within(ignored, ".obsidian"):
        return []
    paths = (f".obsidian/{name}" for name in SETTINGS_FILES)
    real = os.path.realpath(root)
    return [
        path
        for path in paths
        if is_within(path, ignored)
        and os.path.isfile(root / path)
        and Path(os.path.realpath(root / path)) == Path(real, path)
    ]


def read_file(path: str) -> bytes:
    """The file's bytes, cut just past the size limit. It follows no final symlink and waits on no pipe."""
    descriptor = os.open(path, _READ_FLAGS)
    try:
        data = os.read(descriptor, 1 << 15)
        while data and len(data) <= MAX_FILE_BYTES and (more := os.read(descriptor, max(len(data), 1 << 12))):
            data += more
        return data
    finally:
        os.close(descriptor)
