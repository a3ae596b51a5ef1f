"""Write the baseline."""

from collections import Counter

from vault_lint.engine.baseline import BASELINE_NAME, format_baseline, new_baseline
from vault_lint.engine.results import Result
from vault_lint.engine.workspace import shown_path
from vault_lint.files.interruption import refuse_if_interrupted
from vault_lint.files.state import encrypted_files
from vault_lint.model.errors import VaultLintError
from vault_lint.model.text import counted
from vault_lint.write import disk


def write_baseline(result: Result) -> int:
    """Write the baseline, and return how many findings it holds."""
    refuse_if_interrupted(result.workspace.vault.snapshot)
    known, file = new_baseline(result), result.workspace.root / BASELINE_NAME
    if secret := encrypted_files(result.workspace.vault.snapshot, {entry.path for entry in known}):
        known = Counter({entry: count for entry, count in known.items() if entry.path not in secret})
        notes = counted(len(secret), "encrypted note")
        result.workspace.options.notify(f"the findings in {notes} are left out, since a baseline quotes them")
    try:
        disk.write_file(file, format_baseline(known))
    except OSError as error:
        raise VaultLintError(f"{shown_path(file)}: cannot be written: {error.strerror}") from None
    return known.total()
