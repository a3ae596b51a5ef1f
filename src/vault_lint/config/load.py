"""Read and validate `.vault-lint.toml`. schemas/config.schema.json describes it for editors."""

import datetime
import json
import re
import tomllib
from bisect import bisect_left
from collections.abc import Callable, Collection, Iterable, Iterator
from typing import Any, NoReturn, TypeVar

from vault_lint.config.patterns import PLACEHOLDER, Exclusions, Globs, GuardedRegex
from vault_lint.config.reading import SettingsError, read_settings
from vault_lint.config.settings import (
    BOTH_READERS,
    CONVENTION_KEYS,
    PROFILE_NAMES,
    READER_NAMES,
    Bounds,
    Config,
    Convention,
    Override,
    ReviewSettings,
    SchemaEntry,
    SectionEntry,
    Selector,
)
from vault_lint.model.diagnostic import LEVELS, SEVERITIES, Level
from vault_lint.model.errors import VaultLintError
from vault_lint.model.hints import did_you_mean
from vault_lint.model.paths import is_hidden, name_of, nfc
from vault_lint.model.plan import Steps
from vault_lint.model.text import regex

Value = TypeVar("Value")
Choice = TypeVar("Choice", bound=str)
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
    "resolve-by",
    "link-properties",
    "rules",
    "schemas",
    "conventions",
    "overrides",
    "callouts",
    "sections",
    "review",
)
_TOKEN = regex(
    r'''"""(?>[^"\\]|\\.|"(?!""))*+"{3,5} | '{3}.*?'{3,5} | "(?>[^"\\]|\\.)*+" | '[^']*+'
    | \#[^\n]*+ | [\[\]{}\n]''',
    re.VERBOSE | re.DOTALL,
)


def _with_slashes(pattern: str) -> str:
    """`Archive\\**` is a Windows path. In a pattern that has a `/`, a backslash is gitignore's escape."""
    return pattern if "/" in pattern else re.sub(r"\\(?=[\w.*]|\Z)", "/", pattern)


class _ConfigTable:
    """Typed access to a TOML table, with errors that give the line."""

    def __init__(self, values: dict[str, Any], text: str, file: str, steps: Steps = ()) -> None:
        self.values = values
        self._text = text
        self._file = file
        self._steps = steps

    def place(self, key: str) -> str:
        """The file with the key's line, or with the table's line if it has no such key."""
        line = _line_of(self._text, (*self._steps, key) if key in self.values else self._steps)
        return f"{self._file}:{line}"

    def fail(self, key: str, message: str) -> NoReturn:
        raise VaultLintError(f"{self.place(key)}: {message}")

    def allow(self, keys: Collection[str], required: Iterable[str] = ()) -> None:
        """Raise an error if the table has any other key, or lacks a required one."""
        for key in self.values:
            if key not in keys:
                hint = did_you_mean(key, keys) or f"; known: {', '.join(keys)}"
                if key in TOP_LEVEL_KEYS and self._steps and key != "exclude":
                    hint = "; move it above the first [table]"
                self.fail(key, f'unknown key "{key}"{hint}')
        for key in required:
            if key not in self.values:
                self.fail("", f'this [[{self._steps[0]}]] entry needs "{key}"')

    def _typed(self, key: str, kind: type[Value], wanted: str) -> Value | None:
        value: Value | None = self.values.get(key)
        if value is not None and type(value) is not kind:
            self.fail(key, f'"{key}" must be {wanted}')
        return value

    def text(self, key: str) -> str | None:
        return self._typed(key, str, "a string")

    def switch(self, key: str) -> bool | None:
        return self._typed(key, bool, "true or false")

    def number(self, key: str, noun: str) -> int | None:
        value = self.values.get(key)
        if value is not None and (type(value) is not int or value < 0):
            self.fail(key, f'"{key}" must be a whole number of {noun}, such as 90')
        return value

    def choice(self, key: str, choices: Iterable[Choice]) -> Choice | None:
        if key not in self.values:
            return None
        chosen = next((choice for choice in choices if self.values[key] == choice), None)
        if chosen is None:
            self.fail(key, f'"{key}" is {self.values[key]!r}; allowed: {", ".join(choices)}')
        return chosen

    def texts(self, key: str, default: tuple[str, ...] = ()) -> tuple[str, ...]:
        """The value as a tuple. It may be written as a list of strings or as one string."""
        value = self.values.get(key, list(default))
        items = value if isinstance(value, list) else [value]
        if not all(isinstance(item, str) for item in items):
            self.fail(key, f'"{key}" must be a string or a list of strings')
        return tuple(items)

    def globs(self, key: str, kind: type[Globs] = Globs, *, ignore_case: bool = False) -> Globs:
        try:
            return kind(map(_with_slashes, self.texts(key)), self._file, ignore_case=ignore_case)
        except ValueError as error:
            self.fail(key, f'"{key}" has an invalid pattern: {error}')

    def names(self, key: str) -> tuple[str, ...]:
        """The value as the names of properties."""
        if not all(name.strip() and name.isprintable() for name in self.texts(key)):
            self.fail(key, f'"{key}" must list the names of properties')
        return tuple(dict.fromkeys(map(nfc, self.texts(key))))

    def regex(self, key: str, pattern: str) -> GuardedRegex:
        try:
            return GuardedRegex(nfc(pattern), f'{self._file}: the pattern "{pattern}"', multiline=True)
        except ValueError as error:
            is_glob = pattern.startswith("*")
            hint = 'write ".*" for any text' if is_glob else "put a \\ before a sign that stands for itself"
            self.fail(key, f'"{key}" has an invalid regular expression, "{pattern}": {error}; {hint}')

    def table(self, key: str, wanted: str = "a table") -> "_ConfigTable":
        values = self._typed(key, dict, wanted) or {}
        return _ConfigTable(values, self._text, self._file, (*self._steps, key))

    def tables(self, key: str) -> list["_ConfigTable"]:
        value = self.values.get(key, [])
        if not (isinstance(value, list) and all(isinstance(item, dict) for item in value)):
            self.fail(key, f'"{key}" must be a list of tables: write [[{key}]]')
        return [
            _ConfigTable(item, self._text, self._file, (*self._steps, key, at))
            for at, item in enumerate(value)
        ]


def load_config(data: bytes, file: str, check_rule_name: RuleNameCheck) -> Config:
    """Raises VaultLintError if the config is invalid. `file` is the name that messages use for it."""
    try:
        values, text = read_settings(data, "TOML")
    except SettingsError as error:
        raise VaultLintError(f"{error.place(file)}: the config {error}") from None
    top = _ConfigTable(values, text, file)
    top.allow(TOP_LEVEL_KEYS)
    top.choice("backups", ("block", "pass"))  # cli/hooks.py reads this itself, in case the rest is invalid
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
        resolve_by=top.names("resolve-by"),
        link_properties=top.names("link-properties"),
        rules=implied | _levels(top.table("rules"), check_rule_name),
        schemas=tuple(map(_schema_entry, top.tables("schemas"))),
        conventions=tuple(map(_convention, top.tables("conventions"))),
        overrides=tuple(_override(entry, check_rule_name) for entry in top.tables("overrides")),
        open_callouts=tuple(nfc(name).lower() for name in callouts.texts("open", Config().open_callouts)),
        custom_callouts=tuple(nfc(name).lower() for name in callouts.texts("custom")),
        sections=sections,
        review=_review(top.table("review")),
    )


def _readers(table: _ConfigTable) -> tuple[str, ...]:
    value = table.values.get("reader")
    if value == []:
        table.fail("reader", '"reader" is empty; name a reader, or remove the key to have them detected')
    if not isinstance(value, list):
        value = [] if value is None else [table.choice("reader", READER_NAMES)]
    names: list[str] = []
    for name in value:
        if name not in READER_NAMES:
            table.fail("reader", f'"reader" contains {name!r}; allowed: {", ".join(READER_NAMES)}')
        names += BOTH_READERS if name == "both" else [name]
    return tuple(dict.fromkeys(names))


def _path(table: _ConfigTable, key: str) -> str | None:
    path = table.text(key)
    if path is not None and re.match(r"[/\\~]|[A-Za-z]:|.*\0", path):
        table.fail(key, f'"{key}" must be a path relative to this file')
    return path and path.replace("\\", "/")


def _report_note(table: _ConfigTable) -> str | None:
    path = _path(table, "report-note")
    if path is not None and not re.fullmatch(r"([^./:][^/:]*/)*[^./:][^/:]*\.md", path):
        table.fail("report-note", '"report-note" must be a note in the vault, such as "Vault problems.md"')
    return path


def _levels(table: _ConfigTable, check_rule_name: RuleNameCheck) -> dict[str, Level]:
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


def _selector(entry: _ConfigTable) -> Selector:
    where = {key: _as_in_yaml(value) for key, value in entry.table("where").values.items()}
    return Selector(entry.globs("files"), where)


def _schema_entry(entry: _ConfigTable) -> SchemaEntry:
    entry.allow(("files", "where", "schema"), required=["schema"])
    if isinstance(schema := entry.values["schema"], dict):
        source = json.dumps(schema, default=lambda moment: moment.isoformat())
        return SchemaEntry(_selector(entry), name_of(entry.place("schema")), source)
    if not isinstance(schema, str):
        entry.fail("schema", '"schema" must be a path, or a table such as { required = ["type"] }')
    return SchemaEntry(_selector(entry), _path(entry, "schema") or "")


def _convention(entry: _ConfigTable) -> Convention:
    entry.allow(("files", "where", "level", "why", *CONVENTION_KEYS))
    name, targets = entry.text("name"), entry.table("targets")
    convention = Convention(
        _selector(entry),
        entry.choice("level", LEVELS) or "error",
        " ".join((entry.text("why") or "").split()),
        listed_in=_indexes(entry),
        words=_bounds(entry, "words"),
        lines=_bounds(entry, "lines"),
        bytes=_bounds(entry, "bytes"),
        links_out=_bounds(entry, "links-out"),
        links_in=_bounds(entry, "links-in"),
        path=_path_globs(entry),
        name=entry.regex("name", name) if name else None,
        unique=entry.names("unique"),
        link_style=entry.choice("link-style", ("wiki", "markdown")),
        no_links_to=entry.globs("no-links-to"),
        targets={key: targets.globs(key) for key in targets.values},
        forbid=tuple(entry.regex("forbid", pattern) for pattern in entry.texts("forbid")),
    )
    for pattern in convention.forbid:
        if pattern.search(""):
            entry.fail("forbid", f'"forbid" has "{pattern.source}", which even an empty text matches')
    if not convention.demands():
        entry.fail("", f"this [[conventions]] entry asks nothing; add one of: {', '.join(CONVENTION_KEYS)}")
    return convention


def _indexes(entry: _ConfigTable) -> tuple[str, ...]:
    paths = tuple(path.replace("\\", "/") for path in entry.texts("listed-in"))
    for path in paths:
        inner = re.sub(r"\A(?:\.?\.?/)+", "", path)
        if not inner.lower().endswith(".md") or is_hidden(inner) or "*" in inner:
            entry.fail(
                "listed-in", '"listed-in" must be the path of a note, as "index.md" or "./index.md" is'
            )
    return paths


def _path_globs(entry: _ConfigTable) -> tuple[str, ...]:
    globs = entry.globs("path").patterns
    for glob in globs:
        if not set("{}").isdisjoint(PLACEHOLDER.sub("", glob)):
            hint = "braces hold one property's name, as in {type}; for a choice, write a list of patterns"
            entry.fail("path", f'"path" has an invalid pattern, "{glob}": {hint}')
    return globs


def _bounds(entry: _ConfigTable, key: str) -> Bounds | None:
    if key not in entry.values:
        return None
    table, counts_links = (
        entry.table(key, "a table, such as { min = 1, max = 500 }"),
        key.startswith("links-"),
    )
    table.allow(("min", "max", "except") if counts_links else ("min", "max"))
    noun = "notes" if counts_links else key
    least, most = table.number("min", noun), table.number("max", noun)
    if least is None and most is None:
        entry.fail(key, f'"{key}" needs "min" or "max"')
    if least and most is not None and least > most:
        entry.fail(key, f'"{key}" has a "min" above its "max"; swap them')
    return Bounds(least or 0, most, table.globs("except"))


def _section_entry(entry: _ConfigTable) -> SectionEntry:
    entry.allow(("files", "where", "require"), required=["require"])
    headings = entry.texts("require")
    if not all(heading.strip("# \t") for heading in headings):
        entry.fail("require", '"require" must list headings, such as "## Links"')
    return SectionEntry(_selector(entry), headings)


def _review(table: _ConfigTable) -> ReviewSettings:
    table.allow(("days", "types", "clock", "exclude", "auto-stamp"))
    types = table.table("types")
    return ReviewSettings(
        table.number("days", "days"),
        {nfc(name): types.number(name, "days") or 0 for name in types.values},
        tuple(map(nfc, table.texts("clock"))),
        table.globs("exclude", Exclusions),
        table.switch("auto-stamp"),
    )


def _override(entry: _ConfigTable, check_rule_name: RuleNameCheck) -> Override:
    entry.allow(("files", "rules"), required=["files", "rules"])
    return Override(entry.globs("files"), _levels(entry.table("rules"), check_rule_name))


def _line_of(text: str, steps: Steps) -> int:
    """The line on which the key, table or list item at `steps` starts, in valid TOML.

    tomllib keeps no positions, so this searches for the shortest start of the text that has the key.
    """
    text += "\n"
    cuts = list(_cuts(text))
    index = bisect_left(cuts, True, key=lambda cut: _has(tomllib.loads(text[: cut[0]] + cut[1]), steps))
    return text.count("\n", 0, cuts[index - 1][0]) + 1 if index else 1


def _cuts(text: str) -> Iterator[tuple[int, str]]:
    """The end of each line that ends outside a string, with the brackets that would close it there."""
    closers = ""
    for token in _TOKEN.finditer(text):
        if token[0] == "\n":
            yield token.end(), closers
        elif token[0] in ("[", "{"):
            closers = ("]" if token[0] == "[" else "}") + closers
        elif token[0] in ("]", "}"):
            closers = closers[1:]


def _has(value: Any, steps: Steps) -> bool:
    try:
        for step in steps:
            value = value[step]
    except LookupError:
        return False
    return True
