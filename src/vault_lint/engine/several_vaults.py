"""Notice that what is checked as one vault is several, such as translations side by side."""

import os
from collections import Counter
from collections.abc import Iterator

from vault_lint.common.groups import grouped
from vault_lint.common.shell import quote
from vault_lint.config.settings import CONFIG_NAME
from vault_lint.engine.discovery import MARKERS
from vault_lint.engine.results import Result
from vault_lint.engine.workspace import shown_path
from vault_lint.model.paths import folder_of, folders_up, is_within

_FEWEST_LINKS = 4
_SAMPLE = 200


def _side(path: str, rival: str) -> str:
    """The outermost folder that holds the path and not the other candidate, or ""."""
    return ["", *(one for one in folders_up(folder_of(path)) if not is_within(rival, one))][-1]


def several_vaults(result: Result) -> Iterator[str]:
    """The sign is that most ambiguous links stay in their own folder, and also match a file in the next."""
    workspace, vault = result.workspace, result.workspace.vault
    ambiguous = [one for one in result.diagnostics if one.rule == "ambiguous-link"]
    if len(ambiguous) < _FEWEST_LINKS or workspace.options.vault:
        return
    if any(os.path.lexists(workspace.root / marker) for marker in MARKERS if marker != CONFIG_NAME):
        return
    sample = ambiguous[:: len(ambiguous) // _SAMPLE + 1]
    sides: Counter[str] = Counter()
    for one in sample:
        end = vault.dialect.follow(one.path, one.link) if one.link else None
        if end and end.path and end.meant and (side := _side(end.path, end.meant)):
            sides[side] += is_within(one.path, side)
    for siblings in grouped((folder_of(side), side) for side in sorted(+sides)).values():
        if len(siblings) < 2 or 2 * sum(sides[side] for side in siblings) < len(sample):
            continue
        if 2 * sum(is_within(path, folder_of(siblings[0])) for path in vault.notes) >= len(vault.notes):
            first, second = (shown_path(workspace.root / side) for side in siblings[:2])
            yield (
                f"{first}, {second} and the folders beside them look like separate vaults; "
                f"check one at a time with `--vault {quote(first)}`, or put a .vault-lint.toml in each"
            )
            return
