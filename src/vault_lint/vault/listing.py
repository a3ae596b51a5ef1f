"""Which of a snapshot's files belong to a vault, and in what role. It depends on their paths alone."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from itertools import chain, filterfalse

from vault_lint.files.table import FileTable, to_bytes
from vault_lint.files.walk import TargetOnly
from vault_lint.model.counting import grouped
from vault_lint.model.note import kind_of
from vault_lint.model.paths import fold, is_hidden, is_in_package

_MOST_SEARCHES = 10  # through all the paths, before an index of them pays


class Listing:
    def __init__(
        self,
        paths: FileTable,
        target_only: Mapping[str, TargetOnly],
        nested: tuple[str, ...],
        extra_roots: tuple[str, ...],
        is_owned: Callable[[str], bool] | None = None,
    ) -> None:
        self._is_owned = is_owned
        self._searches = 0
        self._by_ending: dict[str, list[str]] = {}
        self.paths = paths
        self.target_only = target_only
        self._nested = tuple(folder + "/" for folder in nested)
        self._extra_roots = tuple(folder + "/" for folder in extra_roots)

    def is_file(self, path: str) -> bool:
        """Whether Obsidian would show it."""
        if path not in self.paths:
            return False
        if is_hidden(path) or path.startswith(self._nested):
            return any(
                path.startswith(root) and not is_hidden(path[len(root) :]) for root in self._extra_roots
            )
        return True

    def is_document(self, path: str) -> bool:
        """Whether it is a note, canvas or base whose links count: an excluded or git-ignored one too."""
        return self.is_file(path) and self._is_read(path)

    def _is_read(self, path: str) -> bool:
        if self.target_only.get(path, "ignored") != "ignored" or is_in_package(path):
            return False
        return self.is_parsed(path)

    def is_parsed(self, path: str) -> bool:
        """Whether it is a note, canvas or base, or another file in which a reader finds links."""
        return kind_of(path) is not None or (self._is_owned is not None and self._is_owned(path))

    def is_own(self, path: str) -> bool:
        """Whether the file belongs to the vault, and is not just a possible target of links."""
        is_outside = path.startswith(("../", *self._extra_roots))
        return not (is_outside or path in self.target_only or is_in_package(path))

    @cached_property
    def files(self) -> list[str]:
        return list(filterfalse(self._not_files.__contains__, self.paths.in_order))

    @cached_property
    def documents(self) -> list[str]:
        return list(filterfalse(self._not_documents.__contains__, self.paths.in_order))

    def documents_ending(self, ending: str) -> list[str]:
        if ending not in self._by_ending:
            found = filterfalse(self._not_documents.__contains__, self.paths.containing(ending))
            self._by_ending[ending] = [path for path in found if path.endswith(ending)]
        return self._by_ending[ending]

    # Most paths are those of plain notes, which need no test.

    @cached_property
    def _not_files(self) -> set[str]:
        nested = (self.paths_in(folder[:-1]) for folder in self._nested)
        return set(filterfalse(self.is_file, chain(self.paths.unusual, *nested)))

    @cached_property
    def _not_documents(self) -> set[str]:
        doubtful = chain(self.paths.unusual, self.target_only, self.paths.containing("node_modules/"))
        return self._not_files.union(filterfalse(self._is_read, doubtful))

    def paths_in(self, folder: str) -> list[str]:
        positions = self.paths.below(folder)
        return self.paths.in_order[positions.start : positions.stop]

    def paths_like(self, path: str) -> Sequence[str]:
        """The paths that equal this one in any case or Unicode form, sorted."""
        self._searches += 1
        if self._searches <= _MOST_SEARCHES:
            exact = [path] if path in self.paths else []
            if self._folded_text.count(to_bytes(f"\0{fold(path)}\n")) == len(exact):
                return exact
        return self._by_folded_path.get(fold(path), ())

    @cached_property
    def _folded_text(self) -> bytes:
        return to_bytes("\0" + "\n\0".join(map(fold, self.paths)) + "\n")

    @cached_property
    def _by_folded_path(self) -> dict[str, list[str]]:
        return grouped((fold(path), path) for path in self.paths.in_order)
