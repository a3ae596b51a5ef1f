"""The settings in `.vault-lint.toml`, with their defaults."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, NamedTuple

from vault_lint.config.patterns import Globs
from vault_lint.model.diagnostic import Level, Severity

if TYPE_CHECKING:
    from vault_lint.config.entries import Override, SchemaEntry, SectionEntry

CONFIG_NAME = ".vault-lint.toml"
PROFILE_NAMES = ("obsidian", "mif", "okf", "memory-mason", "mnemo", "projects")
BOTH_READERS = ("obsidian", "github")  # what `reader = "both"` stands for
READER_NAMES = (*BOTH_READERS, "both", "mkdocs", "site", "quartz", "foam", "logseq", "dendron")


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
    rules: Mapping[str, Level] = {}
    schemas: tuple["SchemaEntry", ...] = ()
    overrides: tuple["Override", ...] = ()
    open_callouts: tuple[str, ...] = ("contradiction", "gap")
    custom_callouts: tuple[str, ...] = ()
    sections: tuple["SectionEntry", ...] = ()
    review: ReviewSettings = ReviewSettings()
    # The config file's folder, relative to the vault.
    folder: str = ""
    # Put before a path when matching patterns, if a nested vault uses the outer vault's config.
    pattern_prefix: str = ""
