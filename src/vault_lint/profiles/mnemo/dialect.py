"""The names, sections and frontmatter that mnemo requires, and when a note is due."""

from collections.abc import Iterable, Sequence

from vault_lint.links.resolving import PlainDialect
from vault_lint.links.suggestions import general_suggestion
from vault_lint.model.diagnostic import Diagnostic
from vault_lint.model.note import Note, kind_of
from vault_lint.model.paths import fold, name_of, nfc, without_md
from vault_lint.model.typos import NearNames
from vault_lint.profiles.detection import MNEMO_CONFIG
from vault_lint.profiles.mnemo.settings import MnemoSettings
from vault_lint.profiles.profile import schema_warnings
from vault_lint.profiles.settings_files import SettingsFile, settings_in
from vault_lint.vault.dialect import ReviewPolicy, Suggestion
from vault_lint.vault.recording import memoized
from vault_lint.vault.vault import Vault


def title_of(path: str) -> str:
    return nfc(without_md(name_of(path)))


@memoized
def _own_settings(vault: Vault) -> MnemoSettings:
    return MnemoSettings(settings_in(vault, MNEMO_CONFIG))


class MnemoDialect(PlainDialect):
    links_ahead = True

    def __init__(self, vault: Vault, home_config: SettingsFile | None) -> None:
        super().__init__(vault)
        self._home_settings = home_config and MnemoSettings(home_config)

    @property
    def identity(self) -> object:
        return super().identity, self._home_settings and self._home_settings.file

    @property
    def settings(self) -> MnemoSettings:
        own = _own_settings(self.vault)
        return own if own.file.exists else self._home_settings or own

    def is_prefixed(self, path: str) -> bool:
        return title_of(path).startswith(self.settings.prefixes)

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
            and self.is_prefixed(link_path)
            and not NearNames(map(self._topic, found.paths)).nearest(self._topic(link_path))
        )
        is_hint = found.kind in ("title", "heading") or is_other_topic
        return found._replace(kind="similar") if is_hint else found

    def is_entry_point(self, path: str) -> bool:
        """The vault is flat, so only a root note without a type prefix is an entry point."""
        return super().is_entry_point(path) and not self.is_prefixed(path)

    def name_problem(self, path: str) -> str:
        """mnemo forbids "." in a name, but the Excalidraw plugin needs its double extension."""
        if kind_of(path) == "note" and "." in title_of(path).removesuffix(".excalidraw"):
            return 'mnemo does not allow "." in a name'
        return ""

    def required_sections(self, path: str, note: Note) -> Sequence[str]:
        return (self.settings.links_section,) if self.is_prefixed(path) else ()

    def schema_name(self, path: str, note: Note) -> str | None:
        return "mnemo-note" if self.is_prefixed(path) else None

    def schema_violations(self, path: str, note: Note) -> Iterable[Diagnostic]:
        return schema_warnings("mnemo-note", path, note) if self.is_prefixed(path) else ()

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


def dialect_of(vault: Vault) -> MnemoDialect:
    assert isinstance(vault.dialect, MnemoDialect)
    return vault.dialect
