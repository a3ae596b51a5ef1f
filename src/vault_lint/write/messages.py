"""Parts of the messages about a write."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from vault_lint.engine.workspace import shown_path
from vault_lint.model.errors import VaultLintError


def first_few(items: Sequence[str], most: int = 10) -> list[str]:
    return [*items[:most], f"and {len(items) - most:,} more"] if len(items) > most else list(items)


def listed_paths(folder: Path, paths: Iterable[str], most: int = 10) -> str:
    """Return the first few paths as seen from the current folder, separated by commas."""
    return ", ".join(first_few(sorted({shown_path(folder / path) for path in paths}), most))


def refuse_if(reasons: Iterable[str], refusal: str) -> None:
    """Raise VaultLintError if there are any reasons. `refusal` starts the message, as in "cannot move"."""
    if distinct := list(dict.fromkeys(reasons)):
        raise VaultLintError("\n  ".join([f"{refusal}, so nothing was changed:", *first_few(distinct)]))
