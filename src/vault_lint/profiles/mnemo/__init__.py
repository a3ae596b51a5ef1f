"""mnemo's vaults, whose file names carry a type prefix. docs/mnemo.md describes the profile."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

from vault_lint.model.diagnostic import Level
from vault_lint.profiles.detection import MNEMO_CONFIG
from vault_lint.profiles.mnemo import rules
from vault_lint.profiles.mnemo.dialect import MnemoDialect
from vault_lint.profiles.mnemo.rules import dashes_for_dots
from vault_lint.profiles.mnemo.settings import home_config, is_only_at_home, shareable
from vault_lint.profiles.profile import Profile, ToolkitChoice
from vault_lint.profiles.settings_files import SettingsFile
from vault_lint.rules.rule import Fixer, Rule, rules_in
from vault_lint.vault.dialect import Dialect
from vault_lint.vault.vault import Vault

if TYPE_CHECKING:
    from vault_lint.profiles.survey import ProfileStatus, StatusInput


class Mnemo(Profile):
    name = "mnemo"
    levels: ClassVar[Mapping[str, Level]] = {"missing-section": "warning"}
    unwritten_links = "info"
    status_flags = ("--claude-dir", "--codex-dir")

    def __init__(self, home_config: SettingsFile | None = None) -> None:
        self._home_config = home_config

    def locate(self, named: Sequence[Path], notify: Callable[[str], None]) -> ToolkitChoice | None:
        return ToolkitChoice(Mnemo(home_config(notify)))

    def notices(self, vault: Vault, *, in_hook: bool) -> Sequence[str]:
        if self._home_config or not is_only_at_home(vault):
            return ()
        how = "a hook never reads it" if in_hook else "--profile mnemo reads it"
        return [
            f"~/{MNEMO_CONFIG} is ignored: {how}, and the init command copies its settings into the vault"
        ]

    def settings_to_copy(self, vault: Vault, notify: Callable[[str], None]) -> Mapping[str, str]:
        file = home_config(notify) if is_only_at_home(vault) else None
        return {MNEMO_CONFIG: shareable(file)} if file and file.values else {}

    def rules(self) -> tuple[Rule, ...]:
        return rules_in(rules)

    def fixers(self) -> Mapping[str, Fixer]:
        return {"bad-filename": dashes_for_dots}

    def dialect(self, vault: Vault) -> Dialect:
        return MnemoDialect(vault, self._home_config)

    def status(self, survey: "StatusInput") -> "ProfileStatus":
        from vault_lint.profiles.mnemo.report import report

        return report(survey)


PROFILE = Mnemo()
