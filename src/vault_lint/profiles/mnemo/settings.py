"""mnemo's config. An invalid value is reported, and its default is used."""

import json
import os
import re
from collections.abc import Callable
from functools import reduce
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, cast

from vault_lint.model.paths import name_of, nfc, without_md
from vault_lint.profiles.detection import MNEMO_CONFIG, MNEMO_PREFIXES
from vault_lint.profiles.settings_files import (
    BadValue,
    SettingsFile,
    dig,
    mapping,
    must_be,
    settings_outside,
    string,
    whole_number,
)
from vault_lint.vault.vault import Vault

if TYPE_CHECKING:
    from vault_lint.profiles.mnemo import Mnemo

Routing = Literal["configured", "legacy", "unavailable"]
_LEGACY_ROLES = {
    "fact": "atom",
    "insight": "molecule",
    "source": "source",
    "session": "session",
    "moc": "moc",
}
_READ_KEYS = """
    vault taxonomy taxonomy_roles links_section handoff_note handoff.maxKB handoff.keepDays
    review.staleDays review.lint memory.indexWarnKB hooks.autocompactNudge cascade.claude_mem.enabled
    recall.runtimeMemory.enabled""".split()  # noqa: SIM905


def title_of(path: str) -> str:
    return nfc(without_md(name_of(path)))


class NoteType(NamedTuple):
    prefix: str  # "" if the config's cannot be used
    tag: str


class MnemoSettings:
    """The values of a config file, and what is wrong with them. Without a file, these are the defaults."""

    def __init__(self, file: SettingsFile) -> None:
        self.file = file
        self._values = values = file.values
        self.problems: list[BadValue] = []
        self.taxonomy_problems: list[BadValue] = []
        self.taxonomy = self._taxonomy()
        self.prefixes = tuple(kind.prefix for kind in self.taxonomy.values() if kind.prefix)
        self.roles, self.routing, self.role_advice = self._roles()
        self.links_section = nfc(string(values.get("links_section")).strip()) or "## Links"
        for key in ("vault", "links_section") if self.file.is_read else ():
            if not string(values.get(key)).strip():
                self.problems.append(BadValue((key,), f'"{key}" is required, as a string'))
        self.handoff_note = nfc(string(values.get("handoff_note")))
        self.handoff_bytes = self._number(56, "handoff", "maxKB") * 1024
        self.keep_days = self._number(31, "handoff", "keepDays")
        self.index_warn_bytes = self._number(22, "memory", "indexWarnKB") * 1024
        self.lints_content = self._switch(False, "review", "lint", "enabled")
        self.max_candidates = self._number(15, "review", "lint", "maxCandidates")
        self.model = string(dig(values, "review", "lint", "model")) or "haiku"
        self.auto_stamp = self._switch(True, "review", "lint", "autoStampReviewed")
        self.probes_claude_mem = self._switch(False, "cascade", "claude_mem", "enabled")
        self.probes_recall = self._switch(False, "recall", "runtimeMemory", "enabled")
        self.probes_autocompact = self._switch(False, "hooks", "autocompactNudge")
        self.type_days = self._budgets()
        self.default_days = self.type_days.pop("default", 30)

    def is_prefixed(self, path: str) -> bool:
        return title_of(path).startswith(self.prefixes)

    def prefix_of_role(self, role: str) -> str:
        """The role's file name prefix; "" if routing is unavailable."""
        return self.taxonomy[self.roles[role]].prefix if self.roles else ""

    def _switch(self, default: bool, *keys: str) -> bool:
        value = dig(self._values, *keys)
        if not isinstance(value, bool | None):
            self.problems.append(must_be(keys, "true or false, unquoted; false is used"))
        return default if value is None else value is True

    def _number(self, default: int, *keys: str) -> int:
        value = dig(self._values, *keys)
        if (number := whole_number(value)) is not None and number >= 0:
            return number
        if value is not None:
            self.problems.append(must_be(keys, f"a whole number; {default} is used"))
        return default

    def _budgets(self) -> dict[str, int]:
        written = dig(self._values, "review", "staleDays")
        budgets = {}
        for name, value in (written if isinstance(written, dict) else {"default": written}).items():
            if re.fullmatch(r"[-+]?[0-9]{1,9}(\.0)?", str(value).strip()):
                budgets[name] = int(float(value))
            elif value is not None:
                keys = ("review", "staleDays", *([name] if isinstance(written, dict) else []))
                self.problems.append(must_be(keys, "a number of days; it is ignored"))
        return budgets

    def _taxonomy(self) -> dict[str, NoteType]:
        written = mapping(self._values.get("taxonomy"))
        if written:
            return {name: self._note_type(name, entry) for name, entry in written.items()}
        if self.file.is_read:
            message = '"taxonomy" is required, as an object of types; the default is used'
            self.taxonomy_problems.append(BadValue(("taxonomy",), message))
        return {name: NoteType(prefix, name) for name, prefix in MNEMO_PREFIXES.items()}

    def _note_type(self, name: str, entry: Any) -> NoteType:
        prefix, tag = (nfc(string(dig(entry, key))) for key in ("prefix", "tag"))
        for key, value in (("prefix", prefix), ("tag", tag)):
            if not value.strip():
                message = f'the type "{name}" needs a {key}'
                self.taxonomy_problems.append(BadValue(("taxonomy", name, key), message))
        if banned := re.search(r"[#./]", prefix):
            message = f'the prefix "{prefix}" must not contain "{banned[0]}"'
            self.taxonomy_problems.append(BadValue(("taxonomy", name, "prefix"), message))
        return NoteType(prefix if prefix.strip() else "", tag.strip().removeprefix("#"))

    def _roles(self) -> tuple[dict[str, str], Routing, str]:
        """The type of each role, where that map comes from, and any advice for the user."""
        written: Any = self._values.get("taxonomy_roles")
        if written is None and MNEMO_PREFIXES.keys() <= self.taxonomy.keys():
            advice = "taxonomy_roles is absent, so fact maps to atom and insight to molecule; add that map"
            return _LEGACY_ROLES, "legacy", advice if self.file.is_read else ""
        if problem := self._role_problem(written):
            return {}, "unavailable", f"{problem}, so routing is unavailable"
        return {role: written[role] for role in _LEGACY_ROLES}, "configured", ""

    def _role_problem(self, written: Any) -> str:
        if written is None:
            return "taxonomy_roles is absent and the taxonomy is not the default one"
        if mapping(written).keys() != _LEGACY_ROLES.keys():
            return f"taxonomy_roles must have exactly the keys {', '.join(_LEGACY_ROLES)}"
        for role, name in written.items():
            if string(name) not in self.taxonomy:
                return f'the role "{role}" does not name a type of the taxonomy'
            if role in ("session", "moc") and name != role:
                return f'the role "{role}" must map to the type "{role}"'
        return ""


def settings_of(vault: Vault) -> MnemoSettings:
    return cast("Mnemo", vault.dialect).settings


def home_config(notify: Callable[[str], None]) -> SettingsFile:
    file = settings_outside(Path(os.path.expanduser("~"), MNEMO_CONFIG))._replace(path=f"~/{MNEMO_CONFIG}")
    if file.damage:
        notify(f"{file.path} {file.damage}; it is ignored")
    return file


def shareable(file: SettingsFile) -> str:
    """A config with only the keys that we read. The others may be private, and stay out of git."""
    kept: dict[str, Any] = {}
    for *above, key in (name.split(".") for name in _READ_KEYS):
        if (value := dig(file.values, *above, key)) is not None:
            reduce(lambda inner, step: inner.setdefault(step, {}), above, kept)[key] = value
    return json.dumps(kept, indent=2, ensure_ascii=False) + "\n"


def is_only_at_home(vault: Vault) -> bool:
    """Whether mnemo's config is in the home folder and not in the vault."""
    is_at_home = os.path.isfile(os.path.expanduser(f"~/{MNEMO_CONFIG}"))
    return is_at_home and not vault.exists(MNEMO_CONFIG) and not os.path.lexists(vault.root / MNEMO_CONFIG)
