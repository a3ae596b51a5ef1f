"""Project vaults: decisions, lessons and todos by project. docs/projects.md describes the profile."""

from typing import TYPE_CHECKING

from vault_lint.profiles.profile import Profile
from vault_lint.profiles.projects import rules
from vault_lint.profiles.projects.dialect import ProjectsDialect
from vault_lint.rules.rule import Rule, rules_in
from vault_lint.vault.dialect import Dialect
from vault_lint.vault.vault import Vault

if TYPE_CHECKING:
    from vault_lint.profiles.survey import ProfileStatus, StatusInput


class Projects(Profile):
    name = "projects"
    status_flags = ("--project",)

    def rules(self) -> tuple[Rule, ...]:
        return rules_in(rules)

    def dialect(self, vault: Vault) -> Dialect:
        return ProjectsDialect(vault)

    def status(self, survey: "StatusInput") -> "ProfileStatus":
        from vault_lint.profiles.projects.report import report

        return report(survey)


PROFILE = Projects()
