"""Put back what a journal records, however far its write got. Doing so twice does no harm."""

import os
from contextlib import suppress
from pathlib import Path

from vault_lint.edits import disk, index
from vault_lint.edits.journal import Journal, Written, digest
from vault_lint.model.paths import folder_of
from vault_lint.sources.snapshot import Snapshot, read_file


def bytes_at(top: Path, path: str) -> bytes | None:
    if disk.first_symlink(top, path) or not (top / path).is_file():
        return None
    return read_file(str(top / path))


def is_as_written(file: Written, data: bytes | None) -> bool:
    return data is not None and digest(data) == file.after


def roll_back(snapshot: Snapshot, journal: Journal) -> list[str]:
    """Returns the files that someone else has changed meanwhile, which are left as they are."""
    top = snapshot.top
    for old, new in reversed(journal.moves):
        if os.path.lexists(top / new) and not os.path.lexists(top / old):
            _remake_folder(top, journal, folder_of(old))
            disk.rename(top / new, top / old)
    for folder in sorted(journal.folders, reverse=True):
        if journal.folders[folder] is None:
            with suppress(OSError):  # it was never made, or someone has put a file in it
                (top / folder).rmdir()
    for number in range(len(journal.files)):
        if os.path.lexists(top / journal.scratch(number)):
            (top / journal.scratch(number)).unlink()
    left = []
    for number, file in enumerate(journal.files):
        if file.before is None or (data := bytes_at(top, file.path)) == file.before:
            continue
        if is_as_written(file, data):
            disk.write_new(top / journal.scratch(number), file.before, like=top / file.path)
            disk.replace(top / journal.scratch(number), top / file.path)
        else:
            left.append(file.path)
    disk.sync_folders((top / path).parent for path in journal.paths())
    if snapshot.repo:
        index.restore(snapshot.repo, journal.entries, journal.moves, journal.intended)
    return left


def _remake_folder(top: Path, journal: Journal, folder: str) -> None:
    if not (top / folder).is_dir():
        _remake_folder(top, journal, folder_of(folder))
        (top / folder).mkdir()
        if (mode := journal.folders.get(folder)) is not None:
            with suppress(PermissionError):
                (top / folder).chmod(mode)
