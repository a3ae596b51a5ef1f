"""Which files are entries and proposals, and how entries are linked."""

from collections.abc import Iterator

from vault_lint.model.note import Link, Note, kind_of
from vault_lint.model.paths import fold, folder_of, folders_holding, is_hidden, name_of
from vault_lint.vault.recording import note_index
from vault_lint.vault.vault import Vault

GLOBAL = "_global"
AREAS = ("projects", "_system", GLOBAL, "_proposals")
SCORED_TYPES = ("decision", "lesson", "idea", "todo", "pattern")
TYPES = (*SCORED_TYPES, "component", "workflow", "architecture")
ENTRY_AREAS = ("projects/", GLOBAL + "/")
_NO_ENTRIES_IN = frozenset(("templates", "_templates", "diagrams", "_system", "_proposals"))
_ARCHIVES = frozenset(("_archived", "_archive", "archived", "archive"))


def _inner_folders(path: str) -> list[str]:
    """The folders below the area, and below the project, which may have any name."""
    return fold(path).split("/")[2 if path.startswith("projects/") else 1 : -1]


def _is_content(path: str) -> bool:
    """Whether it is a note other than an index, template, diagram or system file."""
    name = fold(name_of(path))
    if kind_of(path) != "note" or name.startswith("_") or name in ("index.md", "readme.md"):
        return False
    is_diagram = name.endswith((".excalidraw.md", ".design.md"))
    return not is_diagram and _NO_ENTRIES_IN.isdisjoint(_inner_folders(path))


def is_entry(path: str) -> bool:
    return path.startswith(ENTRY_AREAS) and _is_content(path)


def is_proposal(path: str) -> bool:
    return path.startswith("_proposals/") and _is_content(path)


def is_pending(path: str) -> bool:
    return is_proposal(path) and "_archived" not in _inner_folders(path)


def project_of(path: str) -> str:
    """The project's folder name; GLOBAL for a file in `_global/`, or directly in `projects/`."""
    parts = path.split("/")
    return parts[1] if parts[0] == "projects" and len(parts) > 2 else GLOBAL


def lacking_keys(proposal: Note) -> list[str]:
    return [key for key in ("type", "confidence", "project") if not proposal.get(key)]


def outgoing_links(vault: Vault, path: str) -> list[Link]:
    """The links to other files, whether or not those exist."""
    outcomes = vault.outcomes(path)
    return [link for link, outcome in outcomes if outcome.path != path and link.form.place != "comment"]


def is_unreferenced(vault: Vault, path: str) -> bool:
    """Whether nothing links to the entry, not even an index. Never true if it is archived or unreadable."""
    note = vault.note(path)
    is_archived = note.get("status") == "archived" or not _ARCHIVES.isdisjoint(_inner_folders(path))
    return not is_archived and not note.opaque and not vault.backlinks(path)


def is_isolated(vault: Vault, path: str) -> bool:
    return not outgoing_links(vault, path) and is_unreferenced(vault, path)


def empty_directories(vault: Vault) -> list[str]:
    """The outermost folders with no file at any depth. Git stores none, so a fresh clone has none."""
    leaves = [path for path in vault.snapshot.empty_folders if path.startswith(ENTRY_AREAS)]
    if not leaves:
        return []
    filled = folders_holding([*ENTRY_AREAS, *vault.snapshot.files])
    empty = set()
    for folder in leaves:
        is_excepted = {"_system", "_proposals", *_ARCHIVES}.intersection(_inner_folders(folder + "/"))
        if not is_excepted and not is_hidden(folder) and not vault.is_excluded(folder + "/"):
            while folder_of(folder) not in filled:
                folder = folder_of(folder)
            empty.add(folder)
    return sorted(empty)


@note_index
def by_id(path: str, note: Note) -> Iterator[tuple[str, str]]:
    """The entries and the pending proposals by id. A proposal keeps its id when it is approved."""
    if isinstance(identifier := note.get("id"), str) and identifier and (is_entry(path) or is_pending(path)):
        yield identifier, path
