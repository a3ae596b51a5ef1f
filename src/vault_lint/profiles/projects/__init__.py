"""Project vaults: decisions, lessons and todos by project. docs/projects.md describes the profile."""

from typing import TYPE_CHECKING

from vault_lint.profiles.profile import Profile
from vault_lint.rules.rule import Rule, rules_in
from vault_lint.vault.dialect import Dialect
from vault_lint.vault.vault import Vault

if TYPE_CHECKING:
    from vault_lint.profiles.survey import ProfileStatus, Survey

MASTER_INDEX = "_system/_master-index.md"


class Projects(Profile):
    name = "projects"
    status_flags = ("--project",)

    def is_marked(self, vault: Vault) -> bool:
        return MASTER_INDEX in vault.snapshot.files

    def rules(self) -> tuple[Rule, ...]:
        from vault_lint.profiles.projects import rules

        return rules_in(rules)

    def dialect(self, vault: Vault) -> Dialect:
        from vault_lint.profiles.projects.dialect import ProjectsDialect

        return ProjectsDialect(vault)

    def status(self, survey: "Survey") -> "ProfileStatus":
        from vault_lint.profiles.projects.report import report

        return report(survey)


PROFILES = (Projects(),)
