"""Compute something for each of many files, in several processes if that pays, and record what it reads."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

from vault_lint.files.workers import CAN_FORK, share_out
from vault_lint.vault.keys import BACKLINKS

if TYPE_CHECKING:
    from vault_lint.vault.vault import Vault

Value = TypeVar("Value")
_SAMPLE = 50


def record_each(
    vault: "Vault",
    compute: Callable[[str], Value],
    paths: Sequence[str],
    prepare: Callable[[Sequence[str]], Iterable[str]] = iter,
) -> Iterator[tuple[str, tuple[Value, set[str]]]]:
    """Each path with its result and the keys that were read, in any order.

    `prepare` gives back the paths that it is given, and can read ahead. Marshal must take the results.
    """

    def here(some: Sequence[str]) -> Iterator[tuple[Any, Any]]:
        return ((vault.record(compute, path), None) for path in prepare(some))

    def there(some: Sequence[str]) -> list[tuple[Any, Any]]:
        # The last answer says what the worker has used, which later updates must look at too.
        answers = list(here(some))
        used = vault.indexes, vault.probes, BACKLINKS in vault.tables
        return answers[:-1] + [(recorded, used) for recorded, _ in answers[-1:]]

    processes = vault.effort.processes(len(paths)) if CAN_FORK else 1
    if processes > 1:
        # Workers inherit the notes, and the indexes and schemas that a sample of the files has called for.
        vault.load(vault.listing.documents)
        sample = paths[:: len(paths) // _SAMPLE + 1]
        yield from ((path, vault.record(compute, path)) for path in prepare(sample))
        # This process takes the notes that it has decoded already.
        paths = sorted(set(paths).difference(sample), key=lambda path: path not in vault.parsed.decoded)
    for path, (recorded, used) in share_out(paths, processes, here, there):
        if used:
            indexes, probes, has_backlinks = used
            vault.indexes.update(indexes)
            vault.probes.update(probes)
            if has_backlinks and BACKLINKS not in vault.tables:
                vault.record(vault.all_backlinks)
        yield path, recorded
