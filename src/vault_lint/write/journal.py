"""The journals from which writes are undone, the trash, and their lock. docs/writes.md has the format."""

import base64
import datetime
import hashlib
import heapq
import json
import os
import re
import shutil
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, fields
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from vault_lint.files.snapshot import Snapshot
from vault_lint.files.state import LOCK, UNFINISHED_JOURNAL, journal_folders, state_folder
from vault_lint.model.errors import VaultLintError
from vault_lint.model.paths import folder_of, folders_up, join
from vault_lint.model.plan import Move
from vault_lint.workspace.workspace import shown_path
from vault_lint.write import disk

HISTORY_LENGTH = 20
# Where a deleted file is kept. What git cannot give back goes to the trash, which we never empty.
TRASH, HISTORY, GIT = "trash", "history", "git"
_VERSION = 3
_LAST_JOURNAL = "last-write.json"
_LOCK_SECONDS = 1
_DAMAGE = (OSError, ValueError, KeyError, TypeError, AttributeError, OverflowError, RecursionError)


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


class MoveChain:
    """Moves in the order in which they are made. No two may start at the same path."""

    def __init__(self, moves: Sequence[Move]) -> None:
        self._moves = moves
        self._numbers = {move.old: number for number, move in enumerate(moves)}

    def steps(self, path: str) -> Iterator[tuple[Move, str]]:
        """Yield each move that takes the path along, and where it leaves it."""
        done = -1
        while later := [self._numbers[old] for old in folders_up(path) if self._numbers.get(old, -1) > done]:
            done = min(later)
            move = self._moves[done]
            path = move.new + path[len(move.old) :]
            yield move, path

    def places(self, path: str) -> list[str]:
        """Return every place that the path has, from the path itself to where it ends up."""
        return [path, *(place for _, place in self.steps(path))]

    def end(self, path: str) -> str:
        return self.places(path)[-1]

    def backwards(self) -> "MoveChain":
        return MoveChain([Move(new, old) for old, new in reversed(self._moves)])


class Written(NamedTuple):
    path: str  # before any move
    before: bytes | None  # None if the file is only moved, or is created
    after: str  # the digest of its new bytes
    modified: int | None = None  # before the write, in nanoseconds since 1970
    encrypted: str | None = None  # if `before` is as git's filter stores it, the digest of the plain text


class Deleted(NamedTuple):
    path: str  # before any move
    mode: int
    modified: int
    created: int | None
    kept: str | None  # TRASH, HISTORY or GIT
    before: bytes | None = None  # in a journal of version 2, in place of `kept`


@dataclass(frozen=True)
class Journal:
    """All that is needed to undo one write. Paths are relative to the top folder."""

    title: str
    token: str  # in the names of scratch files
    files: list[Written]
    moves: list[Move]  # in order
    folders: dict[str, int | None]  # around the files that come or go: each one's mode, or None if it is new
    entries: dict[str, list[str]]  # each path's "mode blob stage" in the index, before the write
    intended: list[str]  # those of the paths that were marked with `git add -N`
    created: list[Written]  # by their paths after the moves
    deleted: list[Deleted]
    flags: dict[str, str]  # the deleted paths' assume-unchanged and skip-worktree tags in the index
    unread: list[str] | None = None  # the other files that the moves take, such as attachments, if known
    time: str = ""  # in ISO 8601; versions 1 and 2 have none

    def scratch(self, path: str, place: str | None = None) -> str:
        """Return where a file is prepared: beside its place, under a name that sync clients skip."""
        return join(folder_of(place or path), f".vault-lint-{self.token}-{self._numbers[path]}.tmp")

    @cached_property
    def chain(self) -> MoveChain:
        return MoveChain(self.moves)

    @cached_property
    def _numbers(self) -> dict[str, int]:
        files: list[Written | Deleted] = [*self.files, *self.deleted, *self.created]
        return {file.path: number for number, file in enumerate(files)}

    @property
    def edited(self) -> list[Written]:
        return [file for file in self.files if file.before is not None]

    def staged_blob(self, path: str) -> str:
        """Return the file's blob in the index before the write, or "" if it was not tracked."""
        return self.entries[path][0].split()[1] if self.entries.get(path) else ""

    def paths(self) -> set[str]:
        return {*self._numbers, *(path for move in self.moves for path in move), *self.folders}


def _dump(journal: Journal) -> bytes:
    document = {
        "version": _VERSION,
        **{field.name: getattr(journal, field.name) for field in fields(journal)},
        "files": [file._asdict() for file in journal.files],
        "created": [{"path": file.path, "after": file.after} for file in journal.created],
        "deleted": [file._asdict() for file in journal.deleted],
    }
    return json.dumps(document, default=lambda data: base64.b64encode(data).decode()).encode()


def _optional_int(value: Any) -> int | None:
    return None if value is None else int(value)


def _optional_bytes(value: Any) -> bytes | None:
    return None if value is None else base64.b64decode(value, validate=True)


def _load(document: Any) -> Journal:
    version = document["version"]
    if version == 1:
        document = {**document, "created": [], "deleted": [], "flags": {}}
    elif version not in (2, _VERSION):
        raise ValueError(f"it has version {version}, and this vault-lint reads versions 1 to {_VERSION}")
    if not re.fullmatch("[0-9a-f]+", document["token"]):
        raise ValueError("its token is not hexadecimal")
    files = [
        Written(
            str(file["path"]),
            _optional_bytes(file["before"]),
            str(file["after"]),
            _optional_int(file.get("modified")),
            file.get("encrypted"),
        )
        for file in document["files"]
    ]
    deleted = [
        Deleted(
            str(file["path"]),
            int(file["mode"]),
            int(file["modified"]),
            _optional_int(file["created"]),
            file.get("kept"),
            _optional_bytes(file.get("before")),
        )
        for file in document["deleted"]
    ]
    if any(file.before is None and file.kept not in (TRASH, HISTORY, GIT) for file in deleted):
        raise ValueError("it does not say where a deleted file is")
    return Journal(
        str(document["title"]),
        document["token"],
        files,
        [Move(str(old), str(new)) for old, new in document["moves"]],
        {path: _optional_int(mode) for path, mode in document["folders"].items()},
        {path: list(map(str, entries)) for path, entries in document["entries"].items()},
        list(map(str, document.get("intended", ()))),
        [Written(str(file["path"]), None, str(file["after"])) for file in document["created"]],
        deleted,
        {path: str(tag) for path, tag in document["flags"].items()},
        None if document.get("unread") is None else list(map(str, document["unread"])),
        datetime.datetime.fromisoformat(document["time"]).isoformat() if version == _VERSION else "",
    )


class Journals:
    """The unfinished journal, the finished ones, and the files that they keep. Change them under the lock."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.unfinished = folder / UNFINISHED_JOURNAL
        self.last = folder / _LAST_JOURNAL

    def undoable(self) -> list[Path]:
        """Return the journals, the one to undo next first."""
        return [*filter(os.path.lexists, (self.unfinished, self.last)), *self._older()]

    def _older(self) -> list[Path]:
        files = [file for file in self._inside(HISTORY).glob("*.json") if file.stem.isdecimal()]
        return sorted(files, key=lambda file: int(file.stem), reverse=True)

    def _inside(self, path: str) -> Path:
        if link := disk.first_symlink(self.folder, path):
            raise VaultLintError(f"{shown_path(link)} is a symlink; delete it")
        return self.folder / path

    def kept(self, journal: Journal, where: str, path: str = "") -> Path:
        """Return the write's folder in the trash or the history, or the place of a file in it."""
        name = f"{journal.time[:10]}-{journal.token}".lstrip("-") if where == TRASH else journal.token
        parts = ("__" if part == ".." else part for part in path.split("/") if part)  # outside the vault
        return self._inside("/".join((where, name, *parts)))

    def keep(self, file: Path, journal: Journal, where: str, path: str) -> Path:
        """Move a file to the trash or the history, and return its place. Nothing there is overwritten."""
        place, copies = self.kept(journal, where, path), 1
        while os.path.lexists(place):
            copies += 1
            place = place.with_name(f"{Path(path).stem} {copies}{Path(path).suffix}")
        (self.folder / where).mkdir(mode=0o700, exist_ok=True)
        place.parent.mkdir(parents=True, exist_ok=True)
        disk.move(file, place)
        return place

    @contextmanager
    def scratch(self) -> Iterator[Path]:
        """Yield a free name for a temporary file. What a killed run left under it is deleted."""
        disk.remove(file := self.unfinished.with_suffix(".tmp"))
        try:
            yield file
        finally:
            disk.remove(file)

    def read(self, file: Path) -> Journal:
        try:
            if file.is_symlink() or not file.is_file():
                raise ValueError("it is not a regular file")
            return _load(json.loads(file.read_bytes()))
        except _DAMAGE as error:
            raise VaultLintError(
                f"{shown_path(file)}: this journal cannot be used ({error}); check your files, then delete it"
            ) from None

    def read_if_valid(self, file: Path) -> Journal | None:
        with suppress(VaultLintError):
            return self.read(file)
        return None

    def begin(self, journal: Journal) -> None:
        with self.scratch() as scratch:
            disk.write_new(scratch, _dump(journal), mode=disk.PRIVATE)
            self._rename(scratch, self.unfinished)

    def finish(self) -> None:
        if os.path.lexists(self.last):
            number = max((int(file.stem) for file in self._older()), default=0) + 1
            (self.folder / HISTORY).mkdir(mode=0o700, exist_ok=True)
            self._rename(self.last, self.folder / HISTORY / f"{number}.json")
        self._rename(self.unfinished, self.last)

    def prune(self) -> None:
        """Forget the oldest writes. A failure can wait for the next time."""
        with suppress(OSError, VaultLintError):
            for file in self.undoable()[HISTORY_LENGTH:]:
                self.discard(file)

    def reopen(self, file: Path) -> None:
        """Mark a write as unfinished, so that an interrupted undo can be run again."""
        self._rename(file, self.unfinished)

    def discard(self, file: Path) -> None:
        """Delete a journal, and its copies of files that git has. What is in the trash stays."""
        journal = self.read_if_valid(file)
        disk.remove(file)
        if journal:
            shutil.rmtree(self.kept(journal, HISTORY), ignore_errors=True)
            for folder, _, _ in os.walk(self.kept(journal, TRASH), topdown=False):
                with suppress(OSError):  # it is not empty
                    os.rmdir(folder)
        disk.sync_folders([file.parent])

    def _rename(self, old: Path, new: Path) -> None:
        disk.replace(old, new)
        disk.sync_folders([new.parent, new.parent.parent])


def undoable(snapshot: Snapshot) -> list[tuple[Journals, Path]]:
    """Return the journals of every folder, the one to undo next first."""

    def recency(entry: tuple[Journals, Path]) -> tuple[bool, int]:
        return entry[1] == entry[0].unfinished, entry[1].lstat().st_mtime_ns

    folders = map(Journals, journal_folders(snapshot))
    lists = [[(journals, file) for file in journals.undoable()] for journals in folders]
    return list(heapq.merge(*lists, key=recency, reverse=True))


@contextmanager
def locked(snapshot: Snapshot) -> Iterator[Journals]:
    """Lock every folder of journals that can be written, and yield the one for a new write."""
    from filelock import FileLock, Timeout  # slow to import, and a dry run needs no lock

    own = state_folder(snapshot, create=True)
    with ExitStack() as locks:
        for folder in journal_folders(snapshot):
            if folder != own and (folder.is_symlink() or not os.access(folder, os.W_OK)):
                continue
            if (folder / LOCK).is_symlink():
                raise VaultLintError(f"{shown_path(folder / LOCK)} is a symlink; delete it")
            try:
                locks.enter_context(FileLock(folder / LOCK, timeout=_LOCK_SECONDS))
            except Timeout:
                raise VaultLintError(
                    "another vault-lint is writing here; try again when it is done"
                ) from None
        yield Journals(own)
