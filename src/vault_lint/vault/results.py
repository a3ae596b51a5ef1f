"""What has been computed for each file, kept until a key that it read changes."""

from collections.abc import Iterable, Mapping
from typing import Generic, TypeVar

from vault_lint.files.table import CacheTable, CacheTables

Value = TypeVar("Value")


class Results(Generic[Value]):
    def __init__(self, tables: CacheTables, name: str) -> None:
        self.values: CacheTable[Value] = tables[name]
        self._keys: CacheTable[tuple[str, ...]] = tables[f"{name}: keys"]  # by file
        self._readers: CacheTable[tuple[str, ...]] = tables[f"{name}: readers"]  # by key
        self._pending: dict[str, tuple[str, ...]] = {}

    def put(self, path: str, value: Value | None, keys: Iterable[str]) -> None:
        self.values.put(path, value)
        self._pending[path] = tuple(keys)

    def readers_of(self, keys: Iterable[str]) -> set[str]:
        self.flush()
        return {path for key in keys for path in self._readers.get(key) or ()}

    def flush(self) -> None:
        """Bring the tables of keys up to date. Only a run that forks or saves needs this."""
        added: dict[str, list[str]] = {}
        removed: dict[str, set[str]] = {}
        for path, keys in self._pending.items():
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
        self._pending = {}
        for key, paths in removed.items():
            kept = tuple(path for path in self._readers.get(key) or () if path not in paths)
            self._readers.put(key, kept or None)
        extend(self._readers, added)


def extend(table: CacheTable[tuple[str, ...]], added: Mapping[str, list[str]]) -> None:
    table.update({key: (*(table.get(key) or ()), *paths) for key, paths in added.items()})
