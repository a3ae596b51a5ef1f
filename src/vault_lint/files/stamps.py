"""Tell which files have changed since the cache was saved."""

import os
import time
from collections.abc import Callable, Collection

from vault_lint.files.cache import CacheTable
from vault_lint.files.snapshot import Snapshot
from vault_lint.files.table import changed_keys
from vault_lint.model.note import kind_of

UNSURE = "?"  # for a file that has to be read again, whatever its stamp is then
# A file can change again within one tick of its clock, which on FAT is two seconds.
_SETTLING_NANOSECONDS = 2_000_000_000
_BLOCK_SIZE = 128
Block = tuple[int, str, str]  # a number of files, and their paths and their stamps, each joined by NUL


def take_stamps(
    snapshot: Snapshot, is_parsed: Callable[[str], object] = kind_of, taken: dict[str, str] | None = None
) -> dict[str, str]:
    """Each document's blob id, or its size, times and inode on disk.

    They tell a later run which files have changed, so take them before reading any file.
    `taken` has those that this run has taken from the same folder, and gains the others.
    """
    stamps, root = dict(snapshot.files), f"{snapshot.root}/"
    settled = time.time_ns() - _SETTLING_NANOSECONDS
    taken = {} if taken is None else taken
    for path in [path for path, blob in stamps.items() if not blob and (path in taken or is_parsed(path))]:
        if path in taken:
            stamps[path] = taken[path]
            continue
        try:
            status = os.lstat(root + path)
        except OSError:
            stamps[path] = UNSURE
            continue
        modified, changed = status.st_mtime_ns, status.st_ctime_ns
        is_settled = modified < settled and changed < settled
        stamp = f"{status.st_size} {modified} {changed} {status.st_ino}"
        stamps[path] = taken[path] = stamp if is_settled else UNSURE
    # The disk says nothing of a file that the snapshot has from elsewhere.
    stamps.update((path, UNSURE) for path in (*snapshot.contents, *snapshot.origins) if stamps.get(path))
    for path, why in snapshot.target_only.items():
        if stamps.get(path, UNSURE) != UNSURE:
            stamps[path] += why
    return stamps


class Stamps:
    """The current stamps beside the stored ones.

    They are stored in blocks of files that are listed one after the other, each under its first path. A block
    that is unchanged is compared as two strings, and is not written again.
    """

    def __init__(self, stored: CacheTable[Block], current: dict[str, str]) -> None:
        self._stored, self._current = stored, current
        self._outdated = blocks = dict(stored.rows())
        self._loose: list[list[str]] = [[]]  # the runs of current paths that no stored block covers
        paths, stamps, at = list(current), list(current.values()), 0
        while at < len(paths):
            if (block := blocks.get(paths[at])) and self._holds(block, paths, stamps, at):
                del blocks[paths[at]]
                at += block[0]
                if self._loose[-1]:
                    self._loose.append([])
            else:
                self._loose[-1].append(paths[at])
                at += 1

    @staticmethod
    def _holds(block: Block, paths: list[str], stamps: list[str], at: int) -> bool:
        size, old_paths, old_stamps = block
        return (
            old_stamps == "\0".join(stamps[at : at + size])
            and UNSURE not in old_stamps
            and old_paths == "\0".join(paths[at : at + size])
        )

    def earlier(self) -> dict[str, str | None]:
        """Each file that may have changed, with its stored stamp, or None if it is new."""
        old: dict[str, str] = {}
        for _, paths, stamps in self._outdated.values():
            old.update(zip(paths.split("\0"), stamps.split("\0"), strict=True))
        new = {path: self._current[path] for run in self._loose for path in run}
        unsure = [path for path, stamp in new.items() if stamp == UNSURE]
        return {path: old.get(path) for path in changed_keys(old, new).union(unsure)}

    def to_store(self, unread: Collection[str]) -> CacheTable[Block]:
        """The stored table, brought up to date. The files that could not be read will be tried again."""
        if unread:
            return Stamps(self._stored, self._current | dict.fromkeys(unread, UNSURE)).to_store(())
        blocks: dict[str, Block | None] = dict.fromkeys(self._outdated)
        for run in self._loose:
            count = -(-len(run) // _BLOCK_SIZE)
            for number in range(count):
                paths = run[len(run) * number // count : len(run) * (number + 1) // count]
                blocks[paths[0]] = (
                    len(paths),
                    "\0".join(paths),
                    "\0".join(map(self._current.__getitem__, paths)),
                )
        for first, block in blocks.items():
            self._stored.put(first, block)
        return self._stored
