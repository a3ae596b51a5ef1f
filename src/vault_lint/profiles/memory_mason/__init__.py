"""Memory Mason's knowledge bases. docs/memory-mason.md describes the profile."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from vault_lint.model.diagnostic import Diagnostic, Level
from vault_lint.profiles.memory_mason import rules_captures, rules_links, rules_pages, rules_state
from vault_lint.profiles.memory_mason.dialect import MasonDialect, base_of, knowledge_bases
from vault_lint.profiles.memory_mason.settings import NOT_FOUND, MasonSettings, enclosing_layout, settings_for
from vault_lint.profiles.profile import Profile, ToolkitChoice
from vault_lint.rules.rule import Rule, rules_in
from vault_lint.vault.dialect import Dialect
from vault_lint.vault.vault import Vault

if TYPE_CHECKING:
    from vault_lint.profiles.survey import ProfileStatus, StatusInput


class MemoryMason(Profile):
    name = "memory-mason"
    status_flags = ("--project",)

    def __init__(self, settings: MasonSettings | None = None) -> None:
        self._settings = settings

    def locate(self, named: Sequence[Path], notify: Callable[[str], None]) -> ToolkitChoice | None:
        if settings := settings_for(named, notify):
            return ToolkitChoice(MemoryMason(settings), settings.vault)
        return None if named else ToolkitChoice(self, enclosing_layout(Path.cwd().resolve()))

    def why_unfit(self, vault: Vault) -> str:
        return "" if knowledge_bases(vault) else NOT_FOUND

    def rules(self) -> tuple[Rule, ...]:
        return rules_in(rules_links, rules_pages, rules_captures, rules_state)

    def dialect(self, vault: Vault) -> Dialect:
        settings = self._settings
        return MasonDialect(vault, settings.subfolder if settings and settings.vault == vault.root else None)

    def ceiling(self, vault: Vault, diagnostic: Diagnostic) -> Level | None:
        # In a concept, these two callouts have rules of their own.
        if diagnostic.rule == "open-callout" and diagnostic.subject in ("contradiction", "gap"):
            return "off" if base_of(vault, diagnostic.path, "concepts") else None
        return super().ceiling(vault, diagnostic)

    def status(self, survey: "StatusInput") -> "ProfileStatus":
        from vault_lint.profiles.memory_mason.report import report

        return report(survey)


PROFILE = MemoryMason()
