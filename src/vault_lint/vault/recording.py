"""Record the keys that a computation reads, and the ways in which computations share work."""

import hashlib
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import wraps
from importlib import import_module
from operator import attrgetter
from typing import Any, Generic, TypeVar, cast

from vault_lint.model.errors import VaultLintError
from vault_lint.model.note import Note
from vault_lint.vault.keys import ALWAYS

Value = TypeVar("Value")
Function = TypeVar("Function", bound=Callable[..., Any])


# Where the function is defined, a digest of its value, and for a compared result the keys that it read.
Probes = dict[str, tuple[str, str, tuple[str, ...] | None]]


class Recorder:
    def __init__(self) -> None:
        self.reads: set[str] = set()  # of the computation under way
        self.memos: dict[tuple[Any, ...], tuple[Any, tuple[str, ...]]] = {}
        # What an update must look at again: each index with the place where it is defined, and probes by key.
        self.indexes: dict[str, str] = {}
        self.probes: Probes = {}
        self.probed: dict[str, Any] = {}  # their values

    def read_everything(self) -> None:
        """Make the current computation stale after any change. Its other keys are then not kept."""
        self.reads.add(ALWAYS)

    def record(self, compute: Callable[..., Value], *args: Any) -> tuple[Value, set[str]]:
        """The result, and the keys that were read for it."""
        outer, self.reads = self.reads, set()
        try:
            return compute(*args), _needed(self.reads)
        finally:
            self.reads = outer

    def compare_probes(self, earlier: "Recorder", changed: set[str], *, recompute: bool) -> None:
        """Add the keys of the probes whose values differ from the earlier ones to `changed`.

        Without `recompute`, a compared result counts as changed as soon as something that it read has.
        """
        for key, (place, digest, reads) in earlier.probes.items():  # each comes after those that it read
            if reads is not None and key not in self.probes and changed.isdisjoint(reads):
                self.probes[key] = earlier.probes[key]
                if key in earlier.probed:
                    self.probed[key] = earlier.probed[key]
            elif reads is None or (recompute and ALWAYS not in reads):
                with suppress(OSError, ValueError, VaultLintError):  # the failure is its value
                    find(place)(self, *key.split("\0", 1)[1:])
            if key not in self.probes or self.probes[key][1] != digest:
                changed.add(key)

    def needed_probes(self, is_read: Callable[[str], bool]) -> Probes:
        """The probes, less the compared results that nothing reads, which no update should recompute."""
        needed: set[str] = set()
        for key, (_, _, reads) in reversed(self.probes.items()):
            if reads is None or key in needed or is_read(key):
                needed.update((key, *(reads or ())))
        return {key: probe for key, probe in self.probes.items() if key in needed}


def _needed(reads: set[str]) -> set[str]:
    return {ALWAYS} if ALWAYS in reads else reads


def _place(function: Callable[..., Any]) -> str:
    return f"{function.__module__}:{function.__qualname__}"


def _short_name(function: Callable[..., Any]) -> str:
    return f"{function.__module__.rpartition('.')[2]}.{function.__name__}"


def find(place: str) -> Any:
    """The index or probe that a stored result has read."""
    module, _, name = place.partition(":")
    return attrgetter(name)(import_module(module))


def memoized(function: Function) -> Function:
    """Compute `function(vault, *args)` once. Whoever asks for it depends on all that it has read.

    The result is kept through updates that change none of that, so it must be complete and hold no vault.
    """

    @wraps(function)
    def remembered(vault: Recorder, *args: Any) -> Any:
        memo = vault.memos.get((function, *args))
        if memo is None:
            outer, vault.reads = vault.reads, set()
            try:
                memo = vault.memos[(function, *args)] = function(vault, *args), tuple(_needed(vault.reads))
            finally:
                outer |= vault.reads
                vault.reads = outer
        else:
            vault.reads.update(memo[1])
        return memo[0]

    return cast(Function, remembered)


def probe(function: Function) -> Function:
    """Declare a cheap fact about the whole vault or its surroundings, such as a settings file or the date.

    Every update asks `function(vault)` or `function(vault, text)` again, and whoever has read it depends
    on its value alone. Values are compared by their `repr`.
    """
    return _by_value(function, is_probe=True)


def compared(function: Function) -> Function:
    """Like a probe, but asked again only after a change to something that it has read.

    For a result that changes far less often than what it reads. It may not read backlinks.
    """
    return _by_value(function, is_probe=False)


def _by_value(function: Function, *, is_probe: bool) -> Function:
    name, place = _short_name(function), _place(function)

    @wraps(function)
    def probed(vault: Recorder, *texts: str) -> Any:
        key = "\0".join((name, *texts)) if texts else name
        vault.reads.add(key)
        if key not in vault.probed:
            try:
                value, reads = vault.record(function, vault, *texts)
            except Exception as error:
                vault.probes[key] = place, repr(error), None if is_probe else (ALWAYS,)
                raise
            digest = hashlib.sha256(ascii(value).encode()).hexdigest()[:20]
            vault.probed[key] = value
            vault.probes[key] = place, digest, None if is_probe else tuple(sorted(reads))
        return vault.probed[key]

    return cast(Function, probed)


Entries = Callable[[str, Note], Iterable[tuple[str, Value]]]


class Index(Generic[Value]):
    """Values by key, gathered from every file. A file's entries depend on its path and its note alone.

    An update compares the entries of the changed files, and only the keys that differ count as changed.
    Values are strings, numbers or tuples of them, and come back sorted.
    """

    def __init__(
        self, function: Callable[..., Any], entries: Entries[Value], *, reads_notes: bool, ending: str = ""
    ) -> None:
        self.name, self.place = _short_name(function), _place(function)
        self.entries = entries
        self.reads_notes = reads_notes
        self._ending = ending

    def among(self, paths: Iterable[str]) -> Iterable[str]:
        """The paths that can have entries in this index."""
        return [path for path in paths if path.endswith(self._ending)] if self._ending else paths


class Part(Generic[Value]):
    """Something about one note that other files' checks can depend on, without depending on all its text."""

    def __init__(self, of: Callable[[Note], Value]) -> None:
        self.name, self.place = _short_name(of), _place(of)
        self.of = of


def note_index(entries: Entries[Value]) -> Index[Value]:
    """Declare an index over the vault's documents."""
    return Index(entries, entries, reads_notes=True)


def note_index_of(ending: str) -> Callable[[Entries[Value]], Index[Value]]:
    """Declare an index over the documents whose paths end so. Building it parses no others."""
    return lambda entries: Index(entries, entries, reads_notes=True, ending=ending)


def path_index(keys: Callable[[str], Iterable[str]]) -> Index[str]:
    """Declare an index of all the vault's files, under keys that their paths give."""
    return Index(keys, lambda path, note: [(key, path) for key in keys(path)], reads_notes=False)
