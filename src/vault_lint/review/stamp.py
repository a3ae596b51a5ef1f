"""Set the review date of notes, verified like any other write."""

from collections.abc import Mapping
from typing import NamedTuple

from vault_lint.engine.workspace import Workspace
from vault_lint.model.errors import SpliceError
from vault_lint.model.plan import Fix, Plan, edit_between
from vault_lint.model.text import decode
from vault_lint.rules.schedule import steps_to
from vault_lint.syntax.yaml_splice import set_value
from vault_lint.vault.vault import Vault
from vault_lint.write.draft import Draft
from vault_lint.write.transaction import write


class Stamps(NamedTuple):
    """Stamps that are verified, but not yet written."""

    draft: Draft
    ready: list[str]
    failed: dict[str, str]  # with the reason

    def write(self) -> None:
        write(self.draft, "Stamp the review date")


def _has_changed(vault: Vault, path: str, text: str) -> bool:
    try:
        return decode(vault.raw_bytes(path)) != text
    except OSError:
        return True


def plan_stamps(workspace: Workspace, key: str, texts: Mapping[str, str]) -> Stamps:
    """Plan the stamps. `texts` has each note as it was reviewed; one that has changed since fails."""
    vault = workspace.vault
    today = vault.today().isoformat()
    failed: dict[str, str] = {}
    fixes = []
    for path, text in texts.items():
        note = vault.note(path)
        steps = steps_to(note, key)
        if note.opaque:
            failed[path] = note.problems[0].message
        elif _has_changed(vault, path, text):
            failed[path] = "it has changed since it was read"
        else:
            try:
                stamped = set_value(text, steps, today)
            except SpliceError as error:
                failed[path] = str(error)
                continue
            if stamped != text:
                edits = (edit_between(path, text, stamped),)
                fixes.append(Fix("review", f"set {key} to {today}", edits, routes=((path, steps),)))
    draft = Draft(workspace)
    while fixes:  # each is for a different note, so a deferred fix stays valid
        fixes = draft.add(workspace, Plan(tuple(fixes)))
    failed |= {entry.fix.edits[0].path: entry.reason for entry in draft.dropped}
    return Stamps(draft, [path for path in texts if path not in failed], failed)
