"""Read and validate `.vault-lint.toml`. schemas/config.schema.json describes it for editors."""

import datetime
import re
from collections.abc import Callable
from typing import Any

from vault_lint.config.entries import Override, SchemaEntry, SectionEntry, Selector
from vault_lint.config.patterns import Exclusions
from vault_lint.config.reading import SettingsError, read_settings
from vault_lint.config.settings import BOTH_READERS, PROFILE_NAMES, READER_NAMES, Config, ReviewSettings
from vault_lint.config.table import ConfigTable
from vault_lint.model.diagnostic import LEVELS, SEVERITIES, Level
from vault_lint.model.errors import VaultLintError

# Returns what is wrong with a rule's name, or "".
RuleNameCheck = Callable[[str], str]

TOP_LEVEL_KEYS = (
    "vault",
    "profile",
    "reader",
    "unwritten-links",
    "backups",
    "report-note",
    "exclude",
    "allow-missing",
    "rules",
    "schemas",
    "overrides",
    "callouts",
    "sections",
    "review",
)


def load_config(data: bytes, file: str, check_rule_name: RuleNameCheck) -> Config:
    """Raises VaultLintError if the config is invalid. `file` is the name that messages use for it."""
    top = _read_toml(data, file)
    top.allow(TOP_LEVEL_KEYS)
    top.choice("backups", ("block", "pass"))  # cli/backups.py reads this itself, in case the rest is invalid
    callouts = top.table("callouts")
    callouts.allow(("open", "custom"))
    sections = tuple(map(_section_entry, top.tables("sections")))
    implied: dict[str, Level] = {"missing-section": "warning"} if sections else {}
    return Config(
        vault=_path(top, "vault"),
        profile=top.choice("profile", PROFILE_NAMES),
        readers=_readers(top),
        unwritten_links=top.choice("unwritten-links", SEVERITIES),
        report_note=_report_note(top),
        exclude=top.globs("exclude", Exclusions),
        allow_missing=top.globs("allow-missing", ignore_case=True),
        rules=implied | _levels(top.table("rules"), check_rule_name),
        schemas=tuple(map(_schema_entry, top.tables("schemas"))),
        overrides=tuple(_override(entry, check_rule_name) for entry in top.tables("overrides")),
        open_callouts=tuple(name.lower() for name in callouts.texts("open", Config().open_callouts)),
        custom_callouts=tuple(name.lower() for name in callouts.texts("custom")),
        sections=sections,
        review=_review(top.table("review")),
    )


def _read_toml(data: bytes, file: str) -> ConfigTable:
    try:
        values, text = read_settings(data, "TOML")
    except SettingsError as error:
        raise VaultLintError(f"{error.place(file)}: the config {error}") from None
    return ConfigTable(values, text, file)


def _readers(table: ConfigTable) -> tuple[str, ...]:
    value = table.values.get("reader")
    if value == []:
        table.fail("reader", '"reader" is empty; name a reader, or remove the key to have them detected')
    if not isinstance(value, list):
        value = filter(None, [table.choice("reader", READER_NAMES)])
    names: list[str] = []
    for name in value:
        if name not in READER_NAMES:
            table.fail("reader", f'"reader" contains {name!r}; allowed: {", ".join(READER_NAMES)}')
        names += BOTH_READERS if name == "both" else [name]
    return tuple(dict.fromkeys(names))


def _path(table: ConfigTable, key: str) -> str | None:
    path = table.text(key)
    if path is not None and re.match(r"[/\\~]|[A-Za-z]:|.*\0", path):
        table.fail(key, f'"{key}" must be a path relative to this file')
    return path and path.replace("\\", "/")


def _report_note(table: ConfigTable) -> str | None:
    path = _path(table, "report-note")
    if path is not None and not re.fullmatch(r"([^./:][^/:]*/)*[^./:][^/:]*\.md", path):
        table.fail("report-note", '"report-note" must be a note in the vault, such as "Vault problems.md"')
    return path


def _levels(table: ConfigTable, check_rule_name: RuleNameCheck) -> dict[str, Level]:
    levels = {}
    for name in table.values:
        if problem := check_rule_name(name):
            is_misplaced = name in TOP_LEVEL_KEYS  # TOML puts every later key into the last table
            table.fail(
                name, f'"{name}" is not a rule; move it above the first [table]' if is_misplaced else problem
            )
        if level := table.choice(name, LEVELS):
            levels[name] = level
    return levels


def _as_in_yaml(value: Any) -> Any:
    """The value as frontmatter would hold it, where dates are text."""
    if isinstance(value, list):
        return list(map(_as_in_yaml, value))
    return value.isoformat() if isinstance(value, datetime.date) else value


def _selector(entry: ConfigTable) -> Selector:
    where = {key: _as_in_yaml(value) for key, value in entry.table("where").values.items()}
    return Selector(entry.globs("files"), where)


def _schema_entry(entry: ConfigTable) -> SchemaEntry:
    entry.allow(("files", "where", "schema"))
    entry.require("schema")
    return SchemaEntry(_selector(entry), _path(entry, "schema") or "")


def _section_entry(entry: ConfigTable) -> SectionEntry:
    entry.allow(("files", "where", "require"))
    entry.require("require")
    headings = entry.texts("require")
    if not all(heading.strip("# \t") for heading in headings):
        entry.fail("require", '"require" must list headings, such as "## Links"')
    return SectionEntry(_selector(entry), headings)


def _review(table: ConfigTable) -> ReviewSettings:
    table.allow(("days", "types", "clock", "exclude", "auto-stamp"))
    types = table.table("types")
    return ReviewSettings(
        table.days("days"),
        {name: types.days(name) or 0 for name in types.values},
        table.texts("clock"),
        table.globs("exclude", Exclusions),
        table.switch("auto-stamp"),
    )


def _override(entry: ConfigTable, check_rule_name: RuleNameCheck) -> Override:
    entry.allow(("files", "rules"))
    entry.require("files")
    entry.require("rules")
    return Override(entry.globs("files"), _levels(entry.table("rules"), check_rule_name))
