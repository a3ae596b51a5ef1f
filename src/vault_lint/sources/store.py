"""Notes by content: from memory, from the cache, or freshly parsed."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

from vault_lint.model.codec import load_note
from vault_lint.model.note import Note, kind_of
from vault_lint.sources.digests import DIGESTS, Digest
from vault_lint.sources.parsing import CacheRow, blob_id, cache_key, parse_files, worker_count
from vault_lint.sources.snapshot import Snapshot

if TYPE_CHECKING:
    from vault_lint.sources.cache import Cache

Progress = Callable[[int, int], None]
_ROWS_PER_WRITE = 10_000


class NoteStore:
    """Serves every snapshot of one run, so that what they share is parsed once."""

    def __init__(
        self, cache: "Cache | None" = None, *, parallel: bool = False, progress: Progress | None = None
    ) -> None:
        self._cache = cache
        self._parallel = parallel
        self._progress = progress
        self._known: dict[str, Note] = {}

    def _identity(self, snapshot: Snapshot, path: str) -> str:
        """Names the bytes without reading them: a blob id, or else the place on disk."""
        kind = kind_of(path)
        if path in snapshot.contents:
            return cache_key(blob_id(snapshot.contents[path]), kind)
        blob = snapshot.files[path]
        return cache_key(blob or f"{snapshot.root}/{snapshot.origins.get(path, path)}", kind)

    def forget_disk(self) -> None:
        """Call after writing to the working tree."""
        self._known = {identity: note for identity, note in self._known.items() if "/" not in identity}

    def load(self, snapshot: Snapshot, paths: Iterable[str]) -> dict[str, Note]:
        known = self._known
        identities = {path: self._identity(snapshot, path) for path in paths}
        missing = {identity: path for path, identity in identities.items() if identity not in known}
        if missing and self._cache and not self._cache.is_empty:
            keys = {identity: self._key(snapshot, path, identity) for identity, path in missing.items()}
            cached = self._cache.get("facts", set(keys.values()))
            for identity, key in keys.items():
                if key in cached:
                    known[identity] = load_note(cached[key])
                    del missing[identity]
        if missing:
            self._parse(snapshot, list(missing.values()), identities)
        return {path: known[identity] for path, identity in identities.items()}

    def _key(self, snapshot: Snapshot, path: str, identity: str) -> str:
        if "/" in identity:
            with suppress(OSError):
                return cache_key(blob_id(snapshot.read(path)), kind_of(path))
        return identity

    def _parse(self, snapshot: Snapshot, paths: Sequence[str], identities: dict[str, str]) -> None:
        cache = self._cache if self._cache and self._cache.is_writable else None
        workers = worker_count(len(paths)) if self._parallel else 0
        rows: list[CacheRow] = []
        for done, (path, note, row) in enumerate(parse_files(snapshot, paths, cache is not None, workers), 1):
            self._known[identities[path]] = note
            if row and path not in snapshot.contents:
                rows.append(row)
            if cache and (len(rows) == _ROWS_PER_WRITE or done == len(paths)):
                cache.put(rows)
                rows = []
            if self._progress and (done % 100 == 0 or done == len(paths)):
                self._progress(done, len(paths))

    def digests(self, snapshot: Snapshot, paths: Sequence[str], name: Digest) -> dict[str, str]:
        """One digest of each file. Notes that git names and the cache holds are not loaded for it."""
        found = {}
        if self._cache:
            blobs = {
                path: blob for path in paths if (blob := snapshot.files[path]) and blob not in self._known
            }
            cached = self._cache.get(name, blobs.values())
            found = {
                path: cached[blob] for path, blob in blobs.items() if blob in cached and path[-3:] == ".md"
            }
        digest = DIGESTS[name]
        for path, note in self.load(snapshot, [path for path in paths if path not in found]).items():
            found[path] = digest(note)
        return found
