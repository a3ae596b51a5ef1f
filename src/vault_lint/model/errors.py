"""Expected failures, which the user can fix, and the limits whose breach is one. None gets a traceback."""

from collections.abc import Iterable

from vault_lint.model.text import first_few

# How much of one file is read. docs/limits.md states these figures.

MAX_FILE_BYTES = 64 * 1024 * 1024
MAX_YAML_CHARACTERS = 1024 * 1024
MAX_REPAIRED_CHARACTERS = 64 * 1024  # of invalid frontmatter
MAX_YAML_DEPTH = 64
MAX_YAML_VALUES = 200_000  # counted after aliases are expanded
MAX_BLOCK_DEPTH = 64  # lists, quotes and footnotes inside each other
MAX_SYMLINKED_FILES = 100_000
MAX_PATTERN_SECONDS = 1.0
MAX_SCHEMA_REFERENCES = 50_000  # followed for one note


class VaultLintError(Exception):
    """Bad usage, config or environment, or a refused write. The command line exits with 2."""


class SpliceError(VaultLintError):
    """The frontmatter is invalid, or has a shape that the change does not fit."""


def refuse_if(reasons: Iterable[str], refusal: str) -> None:
    """Raise VaultLintError if there are any reasons. `refusal` starts the message, as in "cannot move"."""
    if distinct := list(dict.fromkeys(reasons)):
        raise VaultLintError("\n  ".join([f"{refusal}, so nothing was changed:", *first_few(distinct)]))
