"""The keys under which reads are recorded, and the ways in which computations share work.

A change to a vault comes down to a set of changed keys.
"""

from collections.abc import Callable, Iterable
from functools import cache, partial, wraps
from importlib import import_module
from operator import attrgetter
from typing import TYPE_CHECKING, Any, Generic, TypeVar, cast

from vault_lint.files.cache import digest
from vault_lint.model.note import Note
from vault_lint.model.paths import fold

if TYPE_CHECKING:
    from vault_lint.vault.vault import Vault

Value = TypeVar("Value")
Function = TypeVar("Function", bound=Callable[..., Any])
Entries = Callable[[str, Note], Iterable[tuple[str, Value]]]
# Where the function is defined, a digest of its value, and for a compared result the keys that it read.
Probes = dict[str, tuple[str, str, tuple[str, ...] | None]]

ALWAYS = "!"  # counts as changed every time
LISTING = "@"  # starts each key that depends on the list of files alone
BACKLINKS = "backlinks"  # the name of their table
_MANY_KEYS = 100  # from here on, a computation that asks for one result again and again gets its keys once


def content_key(path: str) -> str:
    """What a document says."""
    return "=" + path


def presence_key(path: str) -> str:
    """Which files are at this path or below it, in any case or Unicode form."""
    return LISTING + fold(path)


def backlinks_key(path: str) -> str:
    return "<" + path


def entry_key(index: str, key: str) -> str:
    """The values under one key of an index. The index's name alone stands for the list of its keys."""
    return f"{index}\0{key}"


def needed(reads: set[str]) -> set[str]:
    """The keys that are worth keeping. Beside ALWAYS, no other is."""
    return {ALWAYS} if ALWAYS in reads else reads


def _place(function: Callable[..., Any]) -> str:
    return f"{function.__module__}:{function.__qualname__}"


def _short_name(function: Callable[..., Any]) -> str:
    return f"{function.__module__.rpartition('.')[2]}.{function.__name__}"


def find(place: str) -> Any:
    """The index or probe that a stored result has read."""
    module, name, *argument = place.split(":", 2)
    found = attrgetter(name)(import_module(module))
    return found(*argument) if argument else found


def memoized(function: Function) -> Function:
    """Compute `function(vault, *args)` once. Whoever asks for it depends on all that it has read.

    The result is kept through updates that change none of that, so it must be complete and hold no vault.
    """

    @wraps(function)
    def remembered(vault: "Vault", *args: Any) -> Any:
        memo = vault.memos.get((function, *args))
        if memo is None:
            outer, vault.reads = vault.reads, set()
            try:
                memo = vault.memos[(function, *args)] = function(vault, *args), tuple(needed(vault.reads))
            finally:
                outer |= vault.reads
                vault.reads = outer
        elif len(memo[1]) < _MANY_KEYS:
            vault.reads.update(memo[1])
        elif vault.last_readers.get((function, *args)) is not vault.reads:
            vault.reads.update(memo[1])
            vault.last_readers[(function, *args)] = vault.reads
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
    def probed(vault: "Vault", *texts: str) -> Any:
        key = "\0".join((name, *texts)) if texts else name
        vault.reads.add(key)
        if key not in vault.probed:
            try:
                value, reads = vault.record(function, vault, *texts)
            except Exception as error:
                vault.probes[key] = place, repr(error), None if is_probe else (ALWAYS,)
                raise
            vault.probed[key] = value
            vault.probes[key] = place, digest(value), None if is_probe else tuple(sorted(reads))
        return vault.probed[key]

    return cast(Function, probed)


class Index(Generic[Value]):
    """Values by key, gathered from every file. A file's entries depend on its path and its note alone.

    An update compares the entries of the changed files, and only the keys that differ count as changed.
    Values are strings, numbers or tuples of them, and come back sorted.
    """

    def __init__(
        self, function: Callable[..., Any], entries: Entries[Value], *, reads_notes: bool, ending: str = ""
    ) -> None:
        self.name = _short_name(function) if reads_notes else LISTING + _short_name(function)
        self.place = _place(function)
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


def note_indexes(
    entries: Callable[[str, str, Note], Iterable[tuple[str, Value]]],
) -> Callable[[str], Index[Value]]:
    """Declare an index for each text, such as a property's name, that `entries` is given first."""

    @cache
    def index_for(text: str) -> Index[Value]:
        index = Index(entries, partial(entries, text), reads_notes=True)
        index.name, index.place = f"{index.name}:{text}", f"{index.place}:{text}"
        return index

    return index_for


def path_index(keys: Callable[[str], Iterable[str]]) -> Index[str]:
    """Declare an index of all the vault's files, under keys that their paths give."""
    return Index(keys, lambda path, note: [(key, path) for key in keys(path)], reads_notes=False)
