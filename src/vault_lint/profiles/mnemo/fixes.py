"""Repairs for what mnemo adds to the core rules."""

from vault_lint.model.finding import Fault
from vault_lint.model.paths import folder_of, join, name_of, without_md
from vault_lint.model.plan import Fix, Move
from vault_lint.profiles.profile import Fixer
from vault_lint.rules.filenames import name_flaw
from vault_lint.vault.vault import Vault


def _dashes_for_dots(vault: Vault, fault: Fault) -> Fix | None:
    if name_flaw(fault.path):
        return None  # the core's repair comes first
    old = name_of(fault.path)
    new = without_md(old).rstrip(".").replace(".", "-") + old[-3:]
    if vault.names.candidates(new):
        return None
    move = Move(fault.path, join(folder_of(fault.path), new))
    return Fix("", f'rename "{old}" to "{new}"', (), "unsafe", moves=(move,))


FIXERS = {"bad-filename": Fixer(_dashes_for_dots)}
