"""What has been computed for each file, kept until a key that it read changes."""

from collections.abc import Callable, Iterable, Iterator, Sequence, Set
from functools import partial
from sys import intern
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from vault_lint.files.cache import CacheTable, CacheTables
from vault_lint.files.workers import CAN_FORK, share_out
from vault_lint.vault.recording import BACKLINKS

if TYPE_CHECKING:
    from vault_lint.vault.vault import Vault

Value = TypeVar("Value")
_SAMPLE = 50  # files that are done before the workers start
TARGETS, LINK_COUNTS = "targets", "link counts"  # the names of tables
REFERENCE = "\0"  # before the target of a reference, which is not a backlink


class Results(Generic[Value]):
    def __init__(self, tables: CacheTables, name: str) -> None:
        self.values: CacheTable[Value] = tables[name]
        self._keys: CacheTable[tuple[str, ...]] = tables[f"{name}: keys"]  # by file
        self._readers: CacheTable[tuple[str, ...]] = tables[f"{name}: readers"]  # by key
        self.pending: dict[str, tuple[str, ...]] = {}  # keys by file that are not yet in those tables

    def put(self, path: str, value: Value | None, keys: Iterable[str]) -> None:
        self.values.put(path, value)
        self.pending[path] = tuple(map(intern, keys))  # many files read the same

    def readers_of(self, keys: Set[str]) -> set[str]:
        stored = {path for key in keys for path in self._readers.get(key) or () if path not in self.pending}
        return stored.union(path for path, read in self.pending.items() if not keys.isdisjoint(read))

    def flush(self) -> None:
        """Bring the tables of keys up to date. A run that saves needs this, and repeated forks gain by it."""
        added: dict[str, list[str]] = {}
        removed: dict[str, set[str]] = {}
        for path, keys in self.pending.items():
            if old := self._keys.get(path):
                for key in set(old).difference(keys):
                    removed.setdefault(key, set()).add(path)
                gained: Iterable[str] = set(keys).difference(old)
                if not gained and len(old) == len(keys):
                    continue
            else:
                gained = keys
            for key in gained:
                added.setdefault(key, []).append(path)
            self._keys.put(path, keys or None)
        self.pending = {}
        for key, paths in removed.items():
            kept = tuple(path for path in self._readers.get(key) or () if path not in paths)
            self._readers.put(key, kept or None)
        readers = self._readers
        readers.update({key: (*(readers.get(key) or ()), *paths) for key, paths in added.items()})


def record_each(
    vault: "Vault",
    compute: Callable[[str], Value],
    paths: Sequence[str],
    prepare: Callable[[Sequence[str]], Iterable[str]] = iter,
) -> Iterator[tuple[str, tuple[Value, set[str]]]]:
    """Each path with its result and the keys that were read, in any order. Other processes may help.

    `prepare` gives back the paths that it is given, and can read ahead. Marshal must take the results.
    """

    def here(some: Sequence[str]) -> Iterator[tuple[Any, Any]]:
        return ((vault.record(compute, path), None) for path in prepare(some))

    def there(some: Sequence[str]) -> list[tuple[Any, Any]]:
        # The last answer says what the worker has used, which later updates must look at too.
        answers = list(here(some))
        used = vault.indexes, vault.probes, BACKLINKS in vault._tables
        return answers[:-1] + [(recorded, used) for recorded, _ in answers[-1:]]

    processes = vault.run_options.processes(len(paths)) if CAN_FORK else 1
    if processes > 1:
        # Workers inherit the notes, and the indexes and schemas that a sample of the files has called for.
        vault.load(vault._listing.documents)
        sample = paths[:: len(paths) // _SAMPLE + 1]
        yield from ((path, vault.record(compute, path)) for path in prepare(sample))
        # This process takes the notes that it has decoded already.
        paths = sorted(set(paths).difference(sample), key=lambda path: path not in vault._notes.decoded)
    for path, (recorded, used) in share_out(paths, processes, here, there):
        if used:
            indexes, probes, has_backlinks = used
            vault.indexes.update(indexes)
            vault.probes.update(probes)
            if has_backlinks and BACKLINKS not in vault._tables:
                vault.record(vault.all_backlinks)
        yield path, recorded


# The table of backlinks. It is built and updated after the indexes, since following a link needs them.


def build_backlinks(vault: "Vault") -> CacheTable[tuple[str, ...]]:
    """The table of backlinks. The first call builds it."""
    if BACKLINKS not in vault._tables:
        vault.load(vault._listing.documents)
        relink(vault, vault._listing.documents)
    return vault._tables[BACKLINKS]


def _targets(vault: "Vault", path: str) -> tuple[tuple[str, ...], int]:
    """The other files that a document links or refers to, and its number of links.

    As in Obsidian's graph, commented links count.
    """
    if not vault._listing.is_document(path):
        return (), 0
    links = vault.follow_links(path)
    reached = {outcome.path or outcome.meant for _, outcome in links}
    references = vault.follow_references(path) + vault.follow_unchecked(path)
    reached.update(REFERENCE + file for _, outcome in references if (file := outcome.file))
    return tuple(sorted(target for target in reached if target and target != path)), len(links)


def relink(vault: "Vault", sources: Sequence[str]) -> set[str]:
    """Follow these files' links again. Returns the files whose backlinks have changed."""
    results: Results[tuple[str, ...]] = Results(vault._tables, TARGETS)
    toggled: dict[str, set[str]] = {}  # by target, the sources that have gained or lost their link to it
    for source, ((new, count), read) in record_each(vault, partial(_targets, vault), sources):
        old = results.values.get(source) or ()
        results.put(source, new or None, read)
        vault._tables[LINK_COUNTS].put(source, count or None)
        for target in set(old).symmetric_difference(new):
            toggled.setdefault(target, set()).add(source)
    results.flush()
    table = vault._tables[BACKLINKS]
    for target, changed in toggled.items():
        table.put(target, tuple(sorted(changed.symmetric_difference(table.get(target) or ()))) or None)
    return set(toggled)
