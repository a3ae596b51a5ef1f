"""Start a checker from the cache, and save what it has found out."""

from vault_lint.engine.checker import Checker, Earlier
from vault_lint.files.cache import Cache
from vault_lint.files.stamps import take_stamps
from vault_lint.files.table import CacheTables
from vault_lint.model.note import kind_of
from vault_lint.vault.updating import Update, to_store
from vault_lint.vault.vault import Vault

_PREFIX = "results "


class Store:
    def __init__(self, vault: Vault, purpose: object, *, create: bool) -> None:
        snapshot = vault.unrecorded_snapshot
        self._cache = Cache(snapshot, purpose, create=create)
        self._stamps = take_stamps(snapshot, vault.listing.is_parsed if vault.readers.others else kind_of)
        self._tables = self._cache.load()

    def earlier(self, vault: Vault) -> Earlier | None:
        if "checker" not in self._tables:
            return None
        identity, stale = self._tables["checker"].get("") or ("", ())
        results = {
            name.removeprefix(_PREFIX): table
            for name, table in self._tables.items()
            if name.startswith(_PREFIX)
        }
        return Earlier(
            Update.from_cache(vault, self._tables, self._stamps), CacheTables(results), identity, stale
        )

    def save(self, checker: Checker) -> None:
        """Save a checker of the snapshot that this store was opened for."""
        tables = CacheTables({name: self._tables[name] for name in ("checker", "vault", "stamps")})
        to_store(checker.vault, self._stamps, tables, checker.is_read)
        tables["checker"].put("", (checker.identity, sorted(checker.stale)))
        tables.update({_PREFIX + name: table for name, table in checker.tables().items()})
        self._cache.save(tables)
