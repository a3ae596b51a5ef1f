"""The journal from which a write is undone, and the lock that guards it. docs/writes.md has the format."""

import base64
import hashlib
import json
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, fields
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from vault_lint.engine.workspace import shown_path
from vault_lint.files.interruption import LOCK, UNFINISHED_JOURNAL
from vault_lint.files.snapshot import Snapshot
from vault_lint.files.state import state_folder
from vault_lint.model.errors import VaultLintError
from vault_lint.model.paths import folder_of, join
from vault_lint.model.plan import Move
from vault_lint.write import disk

_VERSION = 2
_FINISHED_JOURNAL = "last-write.json"
_LOCK_SECONDS = 1


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


class Written(NamedTuple):
    path: str  # before any move
    before: bytes | None  # None if the file is only moved, or is created
    after: str  # the digest of its new bytes


class Deleted(NamedTuple):
    path: str  # before any move
    before: bytes
    mode: int
    modified: int  # in nanoseconds since 1970
    created: int | None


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

    def scratch(self, path: str) -> str:
        """Return where a file is prepared: beside it, under a name that Obsidian and sync clients skip."""
        return join(folder_of(path), f".vault-lint-{self.token}-{self._numbers[path]}.tmp")

    @cached_property
    def _numbers(self) -> dict[str, int]:
        files: list[Written | Deleted] = [*self.files, *self.deleted, *self.created]
        return {file.path: number for number, file in enumerate(files)}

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


def _load(document: Any) -> Journal:
    version = document["version"]
    if version == 1:
        document = {**document, "created": [], "deleted": [], "flags": {}}
    elif version != _VERSION:
        raise ValueError(f"it has version {version}, and this vault-lint reads versions 1 and {_VERSION}")
    if not re.fullmatch("[0-9a-f]+", document["token"]):
        raise ValueError("its token is not hexadecimal")
    files = [
        Written(
            str(file["path"]),
            None if file["before"] is None else base64.b64decode(file["before"], validate=True),
            str(file["after"]),
        )
        for file in document["files"]
    ]
    deleted = [
        Deleted(
            str(file["path"]),
            base64.b64decode(file["before"], validate=True),
            int(file["mode"]),
            int(file["modified"]),
            None if file["created"] is None else int(file["created"]),
        )
        for file in document["deleted"]
    ]
    return Journal(
        str(document["title"]),
        document["token"],
        files,
        [Move(str(old), str(new)) for old, new in document["moves"]],
        {path: mode if mode is None else int(mode) for path, mode in document["folders"].items()},
        {path: list(map(str, entries)) for path, entries in document["entries"].items()},
        list(map(str, document.get("intended", ()))),
        [Written(str(file["path"]), None, str(file["after"])) for file in document["created"]],
        deleted,
        {path: str(tag) for path, tag in document["flags"].items()},
        None if document.get("unread") is None else list(map(str, document["unread"])),
    )


class Journals:
    """The unfinished journal and the last finished one. Use it only under the lock."""

    def __init__(self, folder: Path) -> None:
        self.unfinished = folder / UNFINISHED_JOURNAL
        self.finished = folder / _FINISHED_JOURNAL

    def read(self, file: Path) -> Journal | None:
        if not os.path.lexists(file):
            return None
        try:
            if file.is_symlink() or not file.is_file():
                raise ValueError("it is not a regular file")
            return _load(json.loads(file.read_bytes()))
        except (ValueError, KeyError, TypeError, AttributeError, OverflowError, RecursionError) as error:
            raise VaultLintError(
                f"{shown_path(file)}: this journal cannot be used ({error}); check your files, then delete it"
            ) from None

    def begin(self, journal: Journal) -> None:
        scratch = self.unfinished.with_suffix(".tmp")
        scratch.unlink(missing_ok=True)
        try:
            disk.write_new(scratch, _dump(journal), mode=disk.PRIVATE)
            self._rename(scratch, self.unfinished)
        finally:
            scratch.unlink(missing_ok=True)

    def finish(self) -> None:
        self._rename(self.unfinished, self.finished)

    def reopen(self) -> None:
        """Mark the last write as unfinished, so that an interrupted undo can be run again."""
        self._rename(self.finished, self.unfinished)

    def discard(self) -> None:
        disk.remove(self.unfinished)
        disk.sync_folders([self.unfinished.parent])

    def _rename(self, old: Path, new: Path) -> None:
        disk.replace(old, new)
        disk.sync_folders([new.parent, new.parent.parent])


@contextmanager
def locked(snapshot: Snapshot) -> Iterator[Journals]:
    from filelock import FileLock, Timeout  # slow to import, and a dry run needs no lock

    folder = state_folder(snapshot, create=True)
    if (folder / LOCK).is_symlink():
        raise VaultLintError(f"{shown_path(folder / LOCK)} is a symlink; delete it")
    lock = FileLock(folder / LOCK, timeout=_LOCK_SECONDS)
    try:
        lock.acquire()
    except Timeout:
        raise VaultLintError("another vault-lint is writing here; try again when it is done") from None
    try:
        yield Journals(folder)
    finally:
        lock.release()
