"""Detect what a vault's config should allow: clippings, logs, and links to notes not written yet."""

import re
from collections import Counter
from typing import NamedTuple

from vault_lint.model.paths import fold, folder_of, folders_up, is_within, name_of, without_md
from vault_lint.vault.vault import Vault
from vault_lint.workspace.severity import is_unwritten
from vault_lint.workspace.workspace import Workspace

UNWRITTEN_LINKS_PASS = (
    "Links to missing notes will not stop a commit, "
    "unless they look like typos or the commit deletes the note."
)
_CLIPPINGS = "raw clippings"
_LOG = "an append-only log"
_FOLDER_NAMES = {
    _CLIPPINGS: re.compile(r"(raw|web)?[ _-]?(clippings?|clips)|raw([ _-]?sources)?"),
    _LOG: re.compile(r"((session|chat|agent|activity)[ _-]?)?logs?"),
}
_LOG_NOTES = ("log", "_log", "changelog")


class Exclusion(NamedTuple):
    path: str  # a folder, or one note
    holds: str
    notes: int
    is_folder: bool = True

    @property
    def pattern(self) -> str:
        return anchored(self.path) + ("/**" if self.is_folder else "")


def anchored(path: str) -> str:
    """Return a gitignore pattern for just this note, or the start of one for this folder."""
    if not path:
        return ""
    escaped = re.sub(r"[\\*?\[\]]|\A[!# ]", r"\\\g<0>", path)
    # A config cannot hold a stray byte, and a pattern cannot hold a line end.
    return "/" + re.sub("[\r\n\ud800-\udfff]", "?", escaped)


def exclusions(vault: Vault) -> list[Exclusion]:
    """Return the folders and notes that nobody goes back to fix: web clippings and logs."""
    vault.load(vault.notes)
    below = Counter(folder for path in vault.notes for folder in folders_up(folder_of(path)))
    inside = Counter(map(folder_of, vault.notes))
    # Obsidian's Web Clipper gives its notes this tag.
    clipped = Counter(
        folder_of(path) for path in vault.notes if "clippings" in vault.note(path).names("tags")
    )
    found: list[Exclusion] = []
    for folder in sorted(below):
        name = fold(name_of(folder)).lstrip("_0123456789.- ")
        holds = next((what for what, names in _FOLDER_NAMES.items() if names.fullmatch(name)), None)
        if holds is None and inside[folder] and clipped[folder] * 5 >= below[folder] * 4:
            holds = _CLIPPINGS
        if holds and not any(is_within(folder, other.path) for other in found):
            found.append(Exclusion(folder, holds, below[folder]))
    found += [
        Exclusion(path, _LOG, 1, is_folder=False)
        for path in vault.notes
        if fold(without_md(name_of(path))) in _LOG_NOTES
        and not any(is_within(path, other.path) for other in found)
    ]
    return found if sum(exclusion.notes for exclusion in found) < len(vault.notes) else []


def count_unwritten(workspace: Workspace, excluded: list[Exclusion]) -> int:
    """Return how many unwritten notes the checked notes link to."""
    found = workspace.selecting(("broken-link",)).diagnostics()
    return len(
        {
            fold(without_md(diagnostic.link.path))
            for diagnostic in found
            if diagnostic.severity == "error"
            and diagnostic.link
            and not any(is_within(diagnostic.path, exclusion.path) for exclusion in excluded)
            and is_unwritten(workspace.vault, diagnostic)
        }
    )
