"""Bundles in the Open Knowledge Format, alone or among other files. docs/okf.md describes the profile."""

from typing import TYPE_CHECKING

from vault_lint.model.diagnostic import Diagnostic, Level
from vault_lint.profiles.okf.dialect import OkfDialect, bundle_ceiling
from vault_lint.profiles.profile import Profile
from vault_lint.vault.dialect import Dialect
from vault_lint.vault.vault import Vault

if TYPE_CHECKING:
    from vault_lint.profiles.survey import ProfileStatus, StatusInput


class Okf(Profile):
    name = "okf"

    def __init__(self, *, is_named: bool = True) -> None:
        self._is_named = is_named

    def as_detected(self) -> Profile:
        return Okf(is_named=False)

    def dialect(self, vault: Vault) -> Dialect:
        return OkfDialect(vault, is_named=self._is_named)

    def ceiling(self, vault: Vault, diagnostic: Diagnostic) -> Level | None:
        return bundle_ceiling(vault, diagnostic) or super().ceiling(vault, diagnostic)

    def status(self, survey: "StatusInput") -> "ProfileStatus":
        from vault_lint.profiles.okf.report import report

        return report(survey)


PROFILE = Okf()
