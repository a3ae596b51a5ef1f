"""The settings in `.vault-lint.toml`, with their defaults."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from vault_lint.config.patterns import Globs, GuardedRegex
from vault_lint.model.diagnostic import Level, Severity
from vault_lint.model.paths import nfc

CONFIG_NAME = ".vault-lint.toml"
PROFILE_NAMES = ("obsidian", "mif", "okf", "memory-mason", "mnemo", "projects", "claude-memory")
BOTH_READERS = ("obsidian", "github")  # what `reader = "both"` stands for
READER_NAMES = (*BOTH_READERS, "both", "mkdocs", "site", "quartz", "foam", "logseq", "dendron")


class Selector(NamedTuple):
    """Chooses notes by path and by property. If `files` or `where` is empty, every note passes it."""

    files: Globs
    where: Mapping[str, Any]

    def chooses(self, pattern_path: str, properties: Mapping[str, Any]) -> bool:
        if self.files and not self.files.match(pattern_path):
            return False
        return all(_has(_value_of(properties, key), wanted) for key, wanted in self.where.items())


def _value_of(properties: Mapping[str, Any], key: str) -> Any:
    """The property's value, however the accents in its name are stored."""
    if key in properties or key.isascii():
        return properties.get(key)
    return next((value for name, value in properties.items() if nfc(name) == nfc(key)), None)


def _has(value: Any, wanted: Any) -> bool:
    """Whether the value is the wanted one. A list on either side means "any of"."""
    values = value if isinstance(value, list) else [value]
    choices = wanted if isinstance(wanted, list) else [wanted]
    return any(
        nfc(item) == nfc(choice)
        if isinstance(item, str) and isinstance(choice, str)
        else item == choice and isinstance(item, bool) == isinstance(choice, bool)
        for item in values
        for choice in choices
    )


class SchemaEntry(NamedTuple):
    selector: Selector
    schema: str  # relative to the config file; for one that stands in the config, its place there
    source: str = ""  # the JSON of one that stands in the config


class Bounds(NamedTuple):
    least: int = 0
    most: int | None = None
    uncounted: Globs = Globs()  # for links: the notes that do not count


class Convention(NamedTuple):
    """A `[[conventions]]` entry. The fields after `why` are its keys, and one that is not set is false."""

    selector: Selector = Selector(Globs(), {})
    level: Level = "error"
    why: str = ""
    listed_in: tuple[str, ...] = ()
    words: Bounds | None = None
    lines: Bounds | None = None
    bytes: Bounds | None = None
    links_out: Bounds | None = None
    links_in: Bounds | None = None
    path: tuple[str, ...] = ()
    name: GuardedRegex | None = None
    unique: tuple[str, ...] = ()
    link_style: str | None = None
    no_links_to: Globs = Globs()
    targets: Mapping[str, Globs] = {}
    forbid: tuple[GuardedRegex, ...] = ()

    def demands(self) -> list[tuple[str, Any]]:
        """Each key that is set, with its value."""
        return [(key, value) for key, value in zip(CONVENTION_KEYS, self[3:], strict=True) if value]


CONVENTION_KEYS = tuple(field.replace("_", "-") for field in Convention._fields[3:])


class Override(NamedTuple):
    files: Globs
    rules: Mapping[str, Level]


class SectionEntry(NamedTuple):
    selector: Selector
    headings: tuple[str, ...]


class ReviewSettings(NamedTuple):
    """The `[review]` table. The profile supplies any value that is not set."""

    days: int | None = None
    type_days: Mapping[str, int] = {}
    clock: tuple[str, ...] = ()
    exclude: Globs = Globs()
    auto_stamp: bool | None = None


class Config(NamedTuple):
    vault: str | None = None
    profile: str | None = None
    readers: tuple[str, ...] = ()  # if empty, they are detected
    unwritten_links: Severity | None = None
    report_note: str | None = None  # relative to the vault
    exclude: Globs = Globs()
    allow_missing: Globs = Globs()
    resolve_by: tuple[str, ...] = ()
    link_properties: tuple[str, ...] = ()
    rules: Mapping[str, Level] = {}
    schemas: tuple[SchemaEntry, ...] = ()
    conventions: tuple[Convention, ...] = ()
    overrides: tuple[Override, ...] = ()
    open_callouts: tuple[str, ...] = ("contradiction", "gap")
    custom_callouts: tuple[str, ...] = ()
    sections: tuple[SectionEntry, ...] = ()
    review: ReviewSettings = ReviewSettings()
    # The config file's folder, relative to the vault.
    folder: str = ""
    # Put before a path when matching patterns, if a nested vault uses the outer vault's config.
    pattern_prefix: str = ""
