"""mnemo's fix for the core rule `bad-filename`."""

from vault_lint.links.names import names_of
from vault_lint.model.diagnostic import Diagnostic
from vault_lint.model.note import kind_of
from vault_lint.model.paths import folder_of, join, name_of, without_md
from vault_lint.model.plan import Fix, Move
from vault_lint.rules.filenames import linkable, name_problem
from vault_lint.vault.vault import Vault


def good_name(path: str) -> str:
    """The file's name after the core's fix and mnemo's; "" if nothing is left of it."""
    name = linkable(name_of(path), True) if name_problem(name_of(path)) else name_of(path)
    return _with_dashes(name) if kind_of(name) == "note" and not name.endswith(".excalidraw.md") else name


def _with_dashes(name: str) -> str:
    return without_md(name).rstrip(".").replace(".", "-") + name[-3:]


def dashes_for_dots(vault: Vault, diagnostic: Diagnostic) -> Fix | None:
    if name_problem(diagnostic.path):
        return None  # the core's repair comes first
    old = name_of(diagnostic.path)
    new = _with_dashes(old)
    if names_of(vault).candidates(new):
        return None
    move = Move(diagnostic.path, join(folder_of(diagnostic.path), new))
    return Fix("", f'rename "{old}" to "{new}"', (), "unsafe", moves=(move,))
