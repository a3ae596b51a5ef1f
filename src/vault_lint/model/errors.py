"""Expected failures, which the user can fix. They get a message and no traceback."""

from collections.abc import Iterable

from vault_lint.model.text import first_few


class VaultLintError(Exception):
    """Bad usage, config or environment, or a refused write. The command line exits with 2."""


class SpliceError(VaultLintError):
    """The frontmatter is invalid, or has a shape that the change does not fit."""


def refuse_if(reasons: Iterable[str], refusal: str) -> None:
    """Raise VaultLintError if there are any reasons. `refusal` starts the message, as in "cannot move"."""
    if distinct := list(dict.fromkeys(reasons)):
        raise VaultLintError("\n  ".join([f"{refusal}, so nothing was changed:", *first_few(distinct)]))
