"""mnemo's vaults, whose file names carry a type prefix. docs/profiles/mnemo.md describes it."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import ClassVar

from vault_lint.links.suggestions import general_suggestion
from vault_lint.model.diagnostic import Level
from vault_lint.model.note import Note, kind_of
from vault_lint.model.paths import fold, name_of
from vault_lint.model.typos import NearNames
from vault_lint.profiles.detection import MNEMO_CONFIG
from vault_lint.profiles.mnemo import rules as mnemo_rules
from vault_lint.profiles.mnemo.settings import (
    MnemoSettings,
    home_config,
    is_only_at_home,
    shareable,
    title_of,
)
from vault_lint.profiles.profile import Profile, ToolkitChoice
from vault_lint.profiles.settings_files import SettingsFile, settings_in
from vault_lint.rules.rule import Fixer, rules_in
from vault_lint.vault.dialect import ReviewPolicy, Suggestion
from vault_lint.vault.recording import memoized
from vault_lint.vault.vault import Vault


@memoized
def _own_settings(vault: Vault) -> MnemoSettings:
    return MnemoSettings(settings_in(vault, MNEMO_CONFIG))


class Mnemo(Profile):
    name = "mnemo"
    rules = rules_in(mnemo_rules)
    fixers: ClassVar[Mapping[str, Fixer]] = {"bad-filename": mnemo_rules.dashes_for_dots}
    levels: ClassVar[Mapping[str, Level]] = {"missing-section": "warning"}
    unwritten_links = "info"
    has_report = True
    status_flags = ("--claude-dir", "--codex-dir")
    links_ahead = True

    def __init__(self, vault: Vault, home: SettingsFile | None = None) -> None:
        super().__init__(vault)
        self._home_settings = home and MnemoSettings(home)

    @classmethod
    def find_vault(cls, named: Sequence[Path], notify: Callable[[str], None]) -> ToolkitChoice | None:
        return ToolkitChoice(partial(cls, home=home_config(notify)))

    @property
    def identity(self) -> object:
        return super().identity, self._home_settings and self._home_settings.file

    @property
    def settings(self) -> MnemoSettings:
        own = _own_settings(self.vault)
        return own if own.file.exists else self._home_settings or own

    def notices(self, *, in_hook: bool) -> Sequence[str]:
        if self._home_settings or not is_only_at_home(self.vault):
            return ()
        how = "a hook never reads it" if in_hook else "--profile mnemo reads it"
        advice = "the init command copies its settings into the vault"
        return [f"~/{MNEMO_CONFIG} is ignored: {how}, and {advice}"]

    def settings_to_copy(self, notify: Callable[[str], None]) -> Mapping[str, str]:
        file = home_config(notify) if is_only_at_home(self.vault) else None
        return {MNEMO_CONFIG: shareable(file)} if file and file.values else {}

    def _topic(self, path: str) -> str:
        title = title_of(path)
        return fold(title.removeprefix(next(filter(title.startswith, self.settings.prefixes), "")))

    def suggestion(self, link_path: str) -> Suggestion | None:
        """A note that only resembles the wanted one is a hint: it causes no error and no fix.

        `Source — Kaolin` may have the title "Kaolin", but `[[Kaolin]]` asks for another note. A type prefix
        does not count as part of a name either, so `Atom — Slab` is not a typo for `Atom — Slip`.
        """
        found = general_suggestion(self.vault, link_path)
        if found is None:
            return None
        is_other_topic = (
            found.kind == "typo"
            and self.settings.is_prefixed(link_path)
            and not NearNames(map(self._topic, found.paths)).nearest(self._topic(link_path))
        )
        is_hint = found.kind in ("title", "heading") or is_other_topic
        return found._replace(kind="similar") if is_hint else found

    def is_entry_point(self, path: str) -> bool:
        """The vault is flat, so only a root note without a type prefix is an entry point."""
        return ("/" not in path or super().is_entry_point(path)) and not self.settings.is_prefixed(path)

    def name_problem(self, path: str) -> str:
        if kind_of(path) == "note" and "." in mnemo_rules.name_stem(name_of(path)):
            return 'mnemo does not allow "." in a name'
        return ""

    def required_sections(self, path: str, note: Note) -> Sequence[str]:
        return (self.settings.links_section,) if self.settings.is_prefixed(path) else ()

    def schema_name(self, path: str, note: Note) -> str | None:
        return "mnemo-note" if self.settings.is_prefixed(path) else None

    def review_policy(self) -> ReviewPolicy:
        settings = self.settings
        return ReviewPolicy(
            clock=("reviewed", "date"),
            birth_key="date",
            use_last_commit=False,
            ttl_units=False,
            type_days=settings.type_days,
            default_days=settings.default_days,
            max_candidates=settings.max_candidates,
            model=settings.model,
            auto_stamp=settings.auto_stamp,
        )


PROFILE = Mnemo
