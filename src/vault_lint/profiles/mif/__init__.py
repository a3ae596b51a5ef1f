"""MIF memory stores. docs/mif.md describes the profile."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from vault_lint.model.diagnostic import Diagnostic, Level
from vault_lint.profiles.mif import rules_backlinks, rules_edges, rules_fields, rules_upkeep
from vault_lint.profiles.mif.dialect import MifDialect
from vault_lint.profiles.mif.fixes import repair_field, safety_of_repair
from vault_lint.profiles.okf.dialect import bundle_ceiling
from vault_lint.profiles.profile import Profile
from vault_lint.rules.rule import CostlyFixer, Fixer, Rule, rules_in
from vault_lint.vault.dialect import Dialect
from vault_lint.vault.vault import Vault

if TYPE_CHECKING:
    from vault_lint.profiles.survey import ProfileStatus, StatusInput


class Mif(Profile):
    name = "mif"

    def rules(self) -> tuple[Rule, ...]:
        return rules_in(rules_fields, rules_edges, rules_backlinks, rules_upkeep)

    def fixers(self) -> Mapping[str, Fixer]:
        return {
            "schema-violation": CostlyFixer(repair_field, safety_of_repair),
            "orphan-note": rules_backlinks.relate_orphan,
        }

    def dialect(self, vault: Vault) -> Dialect:
        return MifDialect(vault)

    def ceiling(self, vault: Vault, diagnostic: Diagnostic) -> Level | None:
        return bundle_ceiling(vault, diagnostic) or super().ceiling(vault, diagnostic)

    def status(self, survey: "StatusInput") -> "ProfileStatus":
        from vault_lint.profiles.mif.report import report

        return report(survey)


PROFILE = Mif()
