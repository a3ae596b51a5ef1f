"""MIF memory stores, and the plain OKF bundles that MIF 1.x builds on. docs/mif.md describes them."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from vault_lint.model.finding import Fault, Severity
from vault_lint.profiles.profile import Fixer, Profile
from vault_lint.rules.rule import Rule, rules_in
from vault_lint.vault.dialect import Dialect
from vault_lint.vault.vault import Vault

if TYPE_CHECKING:
    from vault_lint.profiles.survey import ProfileStatus, Survey

MEMORY_SUFFIX = ".memory.md"
MEMORY_TYPES = ("semantic", "episodic", "procedural")
_SAMPLE = 61


def has_mif_folder(vault: Vault) -> bool:
    snapshot = vault.snapshot
    return ".mif" in snapshot.empty_folders or any(
        path.startswith(".mif/") for path in snapshot.files if path[0] == "."
    )


def _count_memories(vault: Vault, paths: list[str]) -> int:
    return sum(summary.record_type in MEMORY_TYPES for summary in vault.summaries(paths).values())


class Okf(Profile):
    name = "okf"

    def dialect(self, vault: Vault) -> Dialect:
        from vault_lint.profiles.mif.bundle import OkfDialect

        return OkfDialect(vault)

    def ceiling(self, vault: Vault, rule: str, fault: Fault) -> Severity | None:
        from vault_lint.profiles.mif.severity import ceiling

        return ceiling(vault, rule, fault)


class Mif(Okf):
    name = "mif"

    def is_marked(self, vault: Vault) -> bool:
        named = {
            path for path in vault.snapshot.files if MEMORY_SUFFIX in path and path.endswith(MEMORY_SUFFIX)
        }
        return has_mif_folder(vault) or (bool(named) and not named.isdisjoint(vault.documents))

    def is_typical(self, vault: Vault) -> bool:
        # Every hook of a plain vault comes here, so a spread of its notes is asked before all are.
        if not _count_memories(vault, vault.documents[:: len(vault.documents) // _SAMPLE + 1]):
            return False
        return _count_memories(vault, vault.notes) * 2 > len(vault.notes)

    def rules(self) -> tuple[Rule, ...]:
        from vault_lint.profiles.mif import edge_rules, field_rules, upkeep_rules

        return rules_in(field_rules, edge_rules, upkeep_rules)

    def dialect(self, vault: Vault) -> Dialect:
        from vault_lint.profiles.mif.dialect import MifDialect

        return MifDialect(vault)

    def fixers(self) -> Mapping[str, Fixer]:
        from vault_lint.profiles.mif.fixers import FIXERS

        return FIXERS

    def status(self, survey: "Survey") -> "ProfileStatus":
        from vault_lint.profiles.mif.status import mif_status

        return mif_status(survey.vault)


PROFILES = (Mif(), Okf())
