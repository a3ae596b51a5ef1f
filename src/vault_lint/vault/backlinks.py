"""The table of backlinks. It is built and updated after the indexes, since following a link needs them."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

from vault_lint.files.table import CacheTable
from vault_lint.vault.keys import BACKLINKS
from vault_lint.vault.results import Results
from vault_lint.vault.sharing import record_each

if TYPE_CHECKING:
    from vault_lint.vault.vault import Vault

TARGETS = "targets"
REFERENCE = "\0"  # before the target of a reference, which is not a backlink


def build_backlinks(vault: "Vault") -> CacheTable[tuple[str, ...]]:
    """The table of backlinks. The first call builds it."""
    if BACKLINKS not in vault.tables:
        vault.load(vault.listing.documents)
        relink(vault, vault.listing.documents)
    return vault.tables[BACKLINKS]


def _targets(vault: "Vault", path: str) -> tuple[str, ...]:
    """The other files that a document links or refers to. As in Obsidian's graph, commented links count."""
    if not vault.listing.is_document(path):
        return ()
    reached = {outcome.path or outcome.meant for _, outcome in vault.follow_links(path)}
    references = vault.follow_references(path) + vault.follow_unchecked(path)
    reached.update(REFERENCE + file for _, outcome in references if (file := outcome.file))
    return tuple(sorted(target for target in reached if target and target != path))


def relink(vault: "Vault", sources: Sequence[str]) -> set[str]:
    """Follow these files' links again. Returns the files whose backlinks have changed."""
    results: Results[tuple[str, ...]] = Results(vault.tables, TARGETS)
    toggled: dict[str, set[str]] = {}  # by target, the sources that have gained or lost their link to it
    for source, (new, read) in record_each(vault, partial(_targets, vault), sources):
        old = results.values.get(source) or ()
        results.put(source, new or None, read)
        for target in set(old).symmetric_difference(new):
            toggled.setdefault(target, set()).add(source)
    results.flush()
    table = vault.tables[BACKLINKS]
    for target, changed in toggled.items():
        table.put(target, tuple(sorted(changed.symmetric_difference(table.get(target) or ()))) or None)
    return set(toggled)
