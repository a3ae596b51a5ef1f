"""Carry what is known about one state of a vault over to another, and find the keys that differ."""

from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from typing import Any

from vault_lint.files.cache import CacheTables
from vault_lint.files.notes import Notes
from vault_lint.files.stamps import Stamps
from vault_lint.model.counting import grouped
from vault_lint.model.errors import VaultLintError
from vault_lint.model.paths import folders_holding
from vault_lint.vault.recording import (
    ALWAYS,
    BACKLINKS,
    Index,
    Part,
    Probes,
    backlinks_key,
    content_key,
    entry_key,
    find,
    presence_key,
)
from vault_lint.vault.results import TARGETS, Results, relink
from vault_lint.vault.vault import NO_NOTE, Vault


class Update:
    """Brings a new vault up to date in two steps, since its dialect is chosen by looking at its indexes."""

    def __init__(
        self,
        vault: Vault,
        earlier: Vault,
        earlier_identity: str,
        suspects: Iterable[str],
        earlier_readers: str,
    ) -> None:
        """`suspects` are the paths that may differ. `earlier` is left as it is."""
        self.vault, self._earlier, self._earlier_identity = vault, earlier, earlier_identity
        old, new = earlier._listing, vault._listing
        suspects = set(suspects)
        relisted = {
            path
            for path in suspects
            if (path in old.paths) != (path in new.paths)
            or old.target_only.get(path) != new.target_only.get(path)
        }
        # Other readers parse differently, so their notes and indexes are of no use.
        is_same_syntax = earlier_readers == vault.readers.parsing
        edited = suspects
        if is_same_syntax:
            vault._notes, edited = earlier._notes.following(vault._snapshot, suspects)
        self.paths = edited | relisted  # the files that have changed
        self.keys = {ALWAYS, *map(content_key, self.paths)}  # the keys that have
        if relisted:
            self.keys.update(map(presence_key, ("", *relisted, *folders_holding(relisted))))
        if is_same_syntax and (earlier.nested, earlier.extra_roots) == (vault.nested, vault.extra_roots):
            if not relisted:
                vault._listing = old
            vault._tables, vault.indexes = earlier._tables.copy(), earlier.indexes.copy()
            for place in earlier.indexes.values() if self.paths else ():
                if isinstance(source := find(place), Index):
                    self._reindex(source, self.paths if source.reads_notes else relisted)
                else:
                    self._compare(source)

    @classmethod
    def following(cls, vault: Vault, earlier: Vault) -> "Update":
        suspects = vault._snapshot.differences(earlier._snapshot)
        return cls(vault, earlier, _identity_of(earlier), suspects, earlier.readers.parsing)

    @classmethod
    def from_cache(cls, vault: Vault, stored: CacheTables, stamps: Stamps) -> "Update":
        state: Any = stored["vault"].get("state")
        identity, target_only, nested, extra_roots, indexes, probes = state
        suspects = stamps.earlier()
        snapshot = replace(
            vault._snapshot, files=vault._snapshot.files.changed(suspects), target_only=target_only
        )
        settings = vault.settings._replace(nested=nested, extra_roots=extra_roots)
        earlier = vault.at(snapshot, settings)
        earlier._notes = Notes(snapshot, stored["notes"], vault.run_options, vault.readers.syntax_of)
        earlier._tables = CacheTables(
            {name[6:]: table for name, table in stored.items() if name[:6] == "index "}
        )
        earlier.indexes, earlier.probes = indexes, probes
        return cls(vault, earlier, identity, suspects, stored["vault"].get("readers") or "")

    def _entries(self, vault: Vault, index: Index[Any], paths: Iterable[str]) -> Counter[tuple[str, Any]]:
        if not index.reads_notes:
            files = filter(vault._listing.is_file, paths)
            return Counter(entry for path in files for entry in index.entries(path, NO_NOTE))
        vault.load(documents := list(filter(vault._listing.is_document, index.among(paths))))
        return Counter(entry for path in documents for entry in index.entries(path, vault._note(path)))

    def _reindex(self, index: Index[Any], paths: set[str]) -> None:
        old, new = (self._entries(vault, index, paths) for vault in (self._earlier, self.vault))
        gone, come = grouped((old - new).elements()), grouped((new - old).elements())
        table = self.vault._tables.get(index.name)  # None if only a worker process has built it
        for key in {*gone, *come}:
            self.keys.add(entry_key(index.name, key))
            before = table.get(key) or () if table else ()
            kept = (Counter(before) - Counter(gone[key])).elements() if key in gone else before
            after = sorted((*kept, *come.get(key, ())))
            if not (before and after):
                self.keys.add(index.name)
            if table:
                table.put(key, tuple(after) or None)

    def _compare(self, part: Part[Any]) -> None:
        old, new = self._earlier, self.vault
        # Nothing can have read a part of a note that was never parsed.
        known = {
            path
            for path in self.paths
            if old._notes.content_id(path) is not None and path in new._listing.paths
        }
        new.load(known)
        self.keys.update(
            entry_key(part.name, path)
            for path in self.paths
            if path not in known or part.of(old._note(path)) != part.of(new._note(path))
        )

    def finish(self) -> bool:
        """Complete `keys`, once the vault has its dialect. Returns False if no earlier result holds."""
        vault = self.vault
        if _identity_of(vault) != self._earlier_identity:
            vault._tables = CacheTables(
                {name: vault._tables[name] for name in vault._tables.keys() & vault.indexes}
            )
            return False
        # A commit shows few findings, so redoing their advice is quicker than finding out whether it holds.
        self._compare_probes(recompute=not vault._snapshot.is_from_git)
        self._keep_memos()
        if BACKLINKS in vault._tables:
            sources = Results(vault._tables, TARGETS).readers_of(self.keys) | self.paths
            vault.load(filter(vault._listing.is_document, sources))
            self.keys.update(map(backlinks_key, relink(vault, sorted(sources))))
            self._keep_memos()
        return True

    def _compare_probes(self, *, recompute: bool) -> None:
        """Add the keys of the probes whose values differ from the earlier ones.

        Without `recompute`, a compared result counts as changed as soon as something that it read has.
        """
        vault, earlier = self.vault, self._earlier
        for key, (place, digest, reads) in earlier.probes.items():  # each comes after those that it read
            if reads is not None and key not in vault.probes and self.keys.isdisjoint(reads):
                vault.probes[key] = earlier.probes[key]
                if key in earlier.probed:
                    vault.probed[key] = earlier.probed[key]
            elif reads is None or (recompute and ALWAYS not in reads):
                with suppress(OSError, ValueError, VaultLintError):  # the failure is its value
                    find(place)(vault, *key.split("\0", 1)[1:])
            if key not in vault.probes or vault.probes[key][1] != digest:
                self.keys.add(key)

    def _keep_memos(self) -> None:
        # Nearly all stay, and copying a dictionary is quicker than building one.
        memos, is_unchanged = self._earlier.memos.copy(), self.keys.isdisjoint
        for call in [call for call, (_, reads) in memos.items() if not is_unchanged(reads)]:
            del memos[call]
        self.vault.memos = memos


def _identity_of(vault: Vault) -> str:
    return ascii((vault.prefix, vault.settings, vault.dialect.identity))


def _needed_probes(probes: Probes, is_read: Callable[[str], bool]) -> Probes:
    """The probes, less the compared results that nothing reads, which no update should recompute."""
    needed: set[str] = set()
    for key, (_, _, reads) in reversed(probes.items()):
        if reads is None or key in needed or is_read(key):
            needed.update((key, *(reads or ())))
    return {key: probe for key, probe in probes.items() if key in needed}


def to_store(vault: Vault, stamps: Stamps, stored: CacheTables, is_read: Callable[[str], bool]) -> None:
    """Put the vault's tables among the `stored` ones, for `Update.from_cache`.

    `is_read` tells whether any result that is stored with them has read a key.
    """
    probes = _needed_probes(vault.probes, is_read)
    target_only = dict(vault._listing.target_only)
    state = _identity_of(vault), target_only, vault.nested, vault.extra_roots, vault.indexes, probes
    stored["vault"].put("state", state)
    stored["stamps"] = stamps.to_store(vault._notes.unread)
    stored["vault"].put("readers", vault.readers.parsing)
    stored["notes"] = vault._notes.to_store()
    stored.update({f"index {name}": table for name, table in vault._tables.items()})
