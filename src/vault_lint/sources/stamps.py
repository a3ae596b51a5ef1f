"""Which content each file on disk had when it was last read, so that an untouched one need not be."""

import os
import time
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from vault_lint.sources.cache import Cache

# A file can change again within one tick of its clock, which on FAT is two seconds.
_SETTLING_NANOSECONDS = 2_000_000_000


class Stamps:
    """A stamp is a file's path, size, times and inode. Take it before reading the file, never after."""

    def __init__(self, cache: "Cache") -> None:
        self._cache = cache
        fields = cache.get("stamps", [""]).get("", "").split("\0")
        self._keys = dict(zip(fields[::2], fields[1::2], strict=False))
        self._taken: dict[str, str] = {}

    def known_keys(self, files: Iterable[str]) -> dict[str, str]:
        """Stamp the files, and give the cache keys of those that are as they were."""
        settled = time.time_ns() - _SETTLING_NANOSECONDS
        keys = {}
        for file in files:
            try:
                status = os.lstat(file)
            except OSError:
                continue
            modified, changed = status.st_mtime_ns, status.st_ctime_ns
            stamp = f"{file} {status.st_size} {modified} {changed} {status.st_ino}"
            if key := self._keys.get(stamp):
                keys[file] = key
            elif modified < settled and changed < settled:
                self._taken[file] = stamp
        return keys

    def save(self, keys: Mapping[str, str], limit: int) -> None:
        """Record the keys of the files that have new stamps, and keep the latest `limit` stamps."""
        if fresh := [(stamp, keys[file]) for file, stamp in self._taken.items() if keys.get(file)]:
            self._keys.update(fresh)
            self._cache.put_stamps("\0".join(map("\0".join, list(self._keys.items())[-limit:])))
        self._taken = {}
