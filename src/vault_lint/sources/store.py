"""Notes and their summaries by content: from memory, from the cache, or freshly parsed."""

from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from typing import TYPE_CHECKING

from vault_lint.model.codec import load_links, load_note
from vault_lint.model.note import Link, Note, kind_of
from vault_lint.sources.parsing import Parsed, blob_id, cache_key, parse_files, process_count
from vault_lint.sources.snapshot import Snapshot
from vault_lint.sources.stamps import Stamps
from vault_lint.sources.summary import Summary, load_summary

if TYPE_CHECKING:
    from vault_lint.sources.cache import Cache, Table

Progress = Callable[[int, int], None]
_ROWS_PER_WRITE = 10_000
_FILES_WORTH_STAMPS = 100  # fewer are read and hashed sooner than the stamps are loaded


class NoteStore:
    """Serves every snapshot of one run, so that what they share is parsed once.

    It knows a file by an identity: its cache key where git names its bytes, else its place on disk.
    """

    def __init__(
        self, cache: "Cache | None" = None, *, parallel: bool = False, progress: Progress | None = None
    ) -> None:
        self._cache = cache
        self._parallel = parallel
        self._progress = progress
        self._notes: dict[str, Note] = {}
        self._dumped: dict[str, str] = {}  # notes from the cache or a worker, until someone asks
        self._summaries: dict[str, Summary] = {}
        self._keys: dict[str, str] = {}  # of the files on disk

    @property
    def has_cache(self) -> bool:
        return self._cache is not None

    def forget_disk(self) -> None:
        """Call after writing to the working tree."""
        for known in (self._notes, self._dumped, self._summaries, self._keys):
            for identity in [identity for identity in known if "/" in identity]:
                del known[identity]

    def load(self, snapshot: Snapshot, paths: Iterable[str]) -> dict[str, Note]:
        identities, notes, dumped = self._with_facts(snapshot, paths), self._notes, self._dumped
        for identity in identities.values():
            if identity not in notes:
                notes[identity] = load_note(dumped.pop(identity))
        return {path: notes[identity] for path, identity in identities.items()}

    def links(self, snapshot: Snapshot, paths: Iterable[str]) -> Iterator[tuple[str, tuple[Link, ...]]]:
        """The links alone, which costs a third of loading the notes."""
        for path, identity in self._with_facts(snapshot, paths).items():
            note = self._notes.get(identity)
            yield path, note.links if note else load_links(self._dumped[identity])

    def _with_facts(self, snapshot: Snapshot, paths: Iterable[str]) -> dict[str, str]:
        """The identities of the paths, each of which is now among the notes or the dumped ones."""
        identities, notes, dumped = _identities(snapshot, paths), self._notes, self._dumped
        missing = {one: path for path, one in identities.items() if one not in notes and one not in dumped}
        dumped.update(self._fetch(snapshot, missing, "facts"))
        return identities

    def summaries(self, snapshot: Snapshot, paths: Iterable[str]) -> dict[str, Summary]:
        identities, known = _identities(snapshot, paths), self._summaries
        missing = {identity: path for path, identity in identities.items() if identity not in known}
        cached = self._fetch(snapshot, missing, "summaries")
        known.update(zip(cached, map(load_summary, cached.values()), strict=True))
        return {path: known[identity] for path, identity in identities.items()}

    @cached_property
    def _stamps(self) -> Stamps:
        assert self._cache
        return Stamps(self._cache)

    def _fetch(self, snapshot: Snapshot, missing: dict[str, str], table: "Table") -> dict[str, str]:
        """What the cache has for these identities, each given with its path. The others are parsed."""
        cache, keys, found = self._cache, self._keys, {}
        unnamed = [identity for identity in missing if "/" in identity and identity not in keys]
        is_stamping = cache is not None and len(unnamed) >= _FILES_WORTH_STAMPS
        if is_stamping:
            keys.update(self._stamps.known_keys(unnamed))
        if missing and cache and not cache.is_empty:
            keys.update({file: _key_on_disk(snapshot, missing[file]) for file in unnamed if file not in keys})
            wanted = [keys.get(identity, identity) for identity in missing]
            cached = cache.get(table, wanted)
            found = {
                identity: cached[key] for identity, key in zip(missing, wanted, strict=True) if key in cached
            }
        if len(found) < len(missing):
            self._parse(
                snapshot, {path: identity for identity, path in missing.items() if identity not in found}
            )
        if is_stamping:
            self._stamps.save(keys, limit=2 * len(snapshot.files))
        return found

    def _parse(self, snapshot: Snapshot, identities: dict[str, str]) -> None:
        cache = self._cache if self._cache and self._cache.is_writable else None
        total = len(identities)
        processes = process_count(total) if self._parallel else 1
        rows: list[Parsed] = []
        for done, parsed in enumerate(
            parse_files(snapshot, list(identities), cache is not None, processes), 1
        ):
            identity = identities[parsed.path]
            if parsed.note is None:
                self._dumped[identity] = parsed.facts
            else:
                self._notes[identity] = parsed.note
            self._summaries[identity] = load_summary(parsed.summary)
            if parsed.key and parsed.path not in snapshot.contents:
                rows.append(parsed)
                self._keys[identity] = parsed.key
            if cache and (len(rows) == _ROWS_PER_WRITE or done == total):
                cache.put(rows)
                rows = []
            if self._progress and (done % 100 == 0 or done == total):
                # The workers keep pace with this process, whose share comes first.
                self._progress(total if done == total else min(done * processes, total - 1), total)


def _identities(snapshot: Snapshot, paths: Iterable[str]) -> dict[str, str]:
    root, files = f"{snapshot.root}/", snapshot.files
    if not snapshot.contents and not snapshot.origins:
        return {path: cache_key(files[path], kind_of(path)) if files[path] else root + path for path in paths}
    identities = {}
    for path in paths:
        origin = snapshot.origins.get(path, path)
        if blob := blob_id(snapshot.contents[path]) if path in snapshot.contents else files[path]:
            identities[path] = cache_key(blob, kind_of(path))
        elif kind_of(origin) == kind_of(path):
            identities[path] = root + origin
        else:  # a plan gives it another extension, so it is to be parsed as something else
            identities[path] = root + path
    return identities


def _key_on_disk(snapshot: Snapshot, path: str) -> str:
    try:
        return cache_key(blob_id(snapshot.read(path)), kind_of(path))
    except OSError:
        return ""
