"""The files of a snapshot. Most snapshots differ little from another, and share its passes over the paths."""

from bisect import bisect_left
from collections.abc import Callable, Collection, Iterable, Mapping
from functools import cached_property
from itertools import filterfalse

from vault_lint.model.paths import relative

_MANY_PATHS = 500


def changed_keys(one: Mapping[str, object], other: Mapping[str, object]) -> set[str]:
    """The keys that only one mapping has, or whose values differ."""
    return set() if one == other else {key for key, _ in one.items() ^ other.items()}


def to_bytes(text: str) -> bytes:
    """Paths in a form to search. Any surrogate passes, as Windows and a link's escapes can give one."""
    return text.encode("utf-8", "surrogatepass")


class FileTable(dict[str, str]):
    """Each path with its blob id, or "" for a file on disk. Once in a snapshot, it must not be modified."""

    _origin: "FileTable | None" = None  # the table that it was derived from, which has no origin itself
    _edited: frozenset[str] = frozenset()  # where the two may differ

    def changed(self, changes: Mapping[str, str | None]) -> "FileTable":
        """A table with other ids for these paths, and without those that have None."""
        if not changes:
            return self
        table = FileTable(self)
        table._origin, table._edited = self._first, self._edited.union(changes)
        for path, blob in changes.items():
            if blob is None:
                table.pop(path, None)
            else:
                table[path] = blob
        return table

    def with_files_on_disk(self, paths: Collection[str]) -> "FileTable":
        """A table with these paths too. If they are many, both sides of a change share the work on them."""
        if len(paths) < _MANY_PATHS:
            return self.changed(dict.fromkeys(paths, ""))
        first, key = self._first, tuple(paths)
        if key not in first._views:
            first._views[key] = FileTable(first)
            first._views[key].update(dict.fromkeys(paths, ""))
        edited = sorted(path for path in self._edited if path not in paths)
        return first._views[key].changed({path: self.get(path) for path in edited})

    def __reduce__(self) -> tuple[object, ...]:
        return FileTable, (dict(self),)  # a worker needs none of the selections

    @property
    def _first(self) -> "FileTable":
        return self if self._origin is None else self._origin

    def differences(self, other: "FileTable") -> set[str]:
        """The paths that only one table has, or whose ids differ."""
        if self._first is not other._first:
            return changed_keys(self, other)
        return {path for path in self._edited | other._edited if self.get(path) != other.get(path)}

    def seen_from(self, folder: str) -> "FileTable":
        """The same files, with paths relative to the folder."""
        if self._origin is not None:
            changes = {relative(path, folder): self.get(path) for path in sorted(self._edited)}
            return self._origin.seen_from(folder).changed(changes)
        if folder not in self._views:
            inside, length = folder + "/", len(folder) + 1
            paths = [path[length:] if path.startswith(inside) else relative(path, folder) for path in self]
            self._views[folder] = FileTable(zip(paths, self.values(), strict=True))
        return self._views[folder]

    # Selections. Each is sorted, and shared with other tables, so it must not be modified.

    def prepare(self) -> None:
        """Make the passes that every run needs, at a time when it would otherwise wait."""
        _ = self.in_order, self.unusual, self._joined

    @cached_property
    def in_order(self) -> list[str]:
        return self._selected("all", list)

    @cached_property
    def unusual(self) -> list[str]:
        """The paths that are hidden or do not end in `.md`. In most vaults they are few."""
        return self._selected(
            "unusual",
            lambda paths: [path for path in paths if path[-3:] != ".md" or path[0] == "." or "/." in path],
        )

    def below(self, folder: str) -> range:
        """The positions in `in_order` of the paths that lie in a folder, at any depth."""
        if not folder:
            return range(len(self))
        return range(bisect_left(self.in_order, folder + "/"), bisect_left(self.in_order, folder + "0"))

    def containing(self, text: str) -> list[str]:
        """The paths that hold the text. This is quickest if there are none."""

        def select(paths: Iterable[str]) -> list[str]:
            if paths is self._first and to_bytes(text) not in self._first._joined:
                return []
            return [path for path in paths if text in path]

        return self._selected("\0" + text, select)

    def _selected(self, name: str, select: Callable[[Iterable[str]], list[str]]) -> list[str]:
        first = self._first
        if (paths := first._selections.get(name)) is None:
            paths = first._selections[name] = select(first)
            paths.sort()
        if gone := set(select(path for path in self._edited if path in first and path not in self)):
            paths = list(filterfalse(gone.__contains__, paths))
        added = select(path for path in self._edited if path in self and path not in first)
        return sorted(paths + added) if added else paths

    @cached_property
    def _joined(self) -> bytes:
        return to_bytes("\0".join(self.in_order))  # as text, one emoji would make it four times the size

    @cached_property
    def _selections(self) -> dict[str, list[str]]:
        return {}

    @cached_property
    def _views(self) -> dict[str | tuple[str, ...], "FileTable"]:
        return {}
