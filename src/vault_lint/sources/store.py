"""Notes by content: from memory, from the cache, or freshly parsed."""

from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING

from vault_lint.model.codec import load_note
from vault_lint.model.note import Note, kind_of
from vault_lint.sources.digests import DIGESTS, Digest
from vault_lint.sources.parsing import CacheRow, blob_id, cache_key, parse_files, worker_count
from vault_lint.sources.snapshot import Snapshot
from vault_lint.sources.stamps import Stamps

if TYPE_CHECKING:
    from vault_lint.sources.cache import Cache

Progress = Callable[[int, int], None]
_ROWS_PER_WRITE = 10_000
_FILES_WORTH_STAMPS = 100  # fewer are read and hashed sooner than the stamps are loaded


class NoteStore:
    """Serves every snapshot of one run, so that what they share is parsed once."""

    def __init__(
        self, cache: "Cache | None" = None, *, parallel: bool = False, progress: Progress | None = None
    ) -> None:
        self._cache = cache
        self._parallel = parallel
        self._progress = progress
        self._known: dict[str, Note] = {}

    @property
    def has_cache(self) -> bool:
        return self._cache is not None

    def forget_disk(self) -> None:
        """Call after writing to the working tree."""
        self._known = {identity: note for identity, note in self._known.items() if "/" not in identity}

    def load(self, snapshot: Snapshot, paths: Iterable[str]) -> dict[str, Note]:
        known = self._known
        identities = _identities(snapshot, paths)
        missing = {identity: path for path, identity in identities.items() if identity not in known}
        on_disk = [identity for identity in missing if "/" in identity]
        stamps = Stamps(self._cache) if self._cache and len(on_disk) >= _FILES_WORTH_STAMPS else None
        keys = stamps.known_keys(on_disk) if stamps else {}
        if missing and self._cache and not self._cache.is_empty:
            for file in on_disk:
                if file not in keys:
                    keys[file] = _key_on_disk(snapshot, missing[file])
            cached = self._cache.get("facts", [keys.get(identity, identity) for identity in missing])
            for identity in list(missing):
                if dumped := cached.get(keys.get(identity, identity)):
                    known[identity] = load_note(dumped)
                    del missing[identity]
        if missing:
            keys.update(self._parse(snapshot, list(missing.values()), identities))
        if stamps:
            stamps.save(keys, limit=2 * len(snapshot.files))
        return {path: known[identity] for path, identity in identities.items()}

    def _parse(self, snapshot: Snapshot, paths: Sequence[str], identities: dict[str, str]) -> dict[str, str]:
        """Returns the key under which each identity was cached."""
        cache = self._cache if self._cache and self._cache.is_writable else None
        workers = worker_count(len(paths)) if self._parallel else 0
        rows: list[CacheRow] = []
        keys = {}
        for done, (path, note, row) in enumerate(parse_files(snapshot, paths, cache is not None, workers), 1):
            self._known[identities[path]] = note
            if row and path not in snapshot.contents:
                rows.append(row)
                keys[identities[path]] = row[0]
            if cache and (len(rows) == _ROWS_PER_WRITE or done == len(paths)):
                cache.put(rows)
                rows = []
            if self._progress and (done % 100 == 0 or done == len(paths)):
                self._progress(done, len(paths))
        return keys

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


def _identities(snapshot: Snapshot, paths: Iterable[str]) -> dict[str, str]:
    """Name each file's bytes without reading them: by their cache key, or else by their place on disk."""
    root, identities = f"{snapshot.root}/", {}
    for path in paths:
        origin = snapshot.origins.get(path, path)
        if blob := blob_id(snapshot.contents[path]) if path in snapshot.contents else snapshot.files[path]:
            identities[path] = cache_key(blob, kind_of(path))
        elif origin is path or kind_of(origin) == kind_of(path):
            identities[path] = root + origin
        else:  # a plan gives it another extension, so it is to be parsed as something else
            identities[path] = root + path
    return identities


def _key_on_disk(snapshot: Snapshot, path: str) -> str:
    try:
        return cache_key(blob_id(snapshot.read(path)), kind_of(path))
    except OSError:
        return ""
