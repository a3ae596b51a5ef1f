"""Find out which profile a vault has.

Every run of a plain vault does all of these tests, so they are kept apart from the profiles' packages,
and read only paths, indexes and a few notes.
"""

from collections.abc import Iterator
from itertools import islice

from vault_lint.config.reading import SettingsError, read_settings
from vault_lint.model.note import Note
from vault_lint.model.paths import folder_of, home_folder, is_hidden, is_in_package, is_within, join, name_of
from vault_lint.model.text import regex
from vault_lint.vault.recording import Part, memoized, note_index, note_index_of, probe
from vault_lint.vault.vault import Vault

MASON_MARKERS = ("/_meta/state.json", "/_meta/manifest.json")
_MASON_KEYS = frozenset(
    ("ingested", "last_compile", "last_lint", "capture_metrics", "total_cost_usd", "sources")
)
MEMORY_SUFFIX = ".memory.md"
MEMORY_TYPES = ("semantic", "episodic", "procedural")
_MEMORY_KEYS = ("namespace", "relationships", "temporal", "provenance", "decay_model")
MNEMO_CONFIG = ".mnemo/config.json"
MNEMO_PREFIXES = {
    "atom": "Atom — ",
    "molecule": "Molecule — ",
    "source": "Source — ",
    "session": "Session — ",
    "moc": "MOC — ",
}
OKF_INDEX = "index.md"
OKF_VERSION_KEY = "okf_version"
MASTER_INDEX = "_system/_master-index.md"
CLAUDE_INDEX = "MEMORY.md"
LOADED_LINES, LOADED_BYTES = 200, 25_000  # how much of it Claude Code reads
_CLAUDE_FOLDER = regex(r"/\.claude/(?:(?:projects/[^/]+/)?memory|agent-memory(?:-local)?(?:/[^/]+)?)\Z")
_SAMPLE = 16
_FIRST_ENTRIES = 3


def detect_profile(vault: Vault) -> str:
    """The profile's name. The first test that passes decides, and marker files come before guesses."""
    tests = (
        ("memory-mason", mason_folders),
        ("mif", _has_mif_marker),
        ("mnemo", _has_mnemo_config),
        ("projects", lambda vault: vault.exists(MASTER_INDEX)),
        ("claude-memory", _is_claude_memory),
        ("mif", _is_mostly_memories),
        ("mnemo", _is_mostly_prefixed),
        ("okf", _has_bundles),  # last, because a MIF store is a bundle too, and may say so
    )
    return next((name for name, test in tests if test(vault)), "obsidian")


def _sample(paths: list[str]) -> list[str]:
    return paths[:: len(paths) // _SAMPLE + 1]


# Memory Mason


@probe
def mason_folders(vault: Vault) -> list[str]:
    """The folders with a state file beside `concepts/`, or beside `_raw/` before the first compile."""
    markers = [path for path in vault.paths_containing("_meta/") if f"/{path}".endswith(MASON_MARKERS)]
    folders = {folder_of(folder_of(path)) for path in markers if not _is_foreign(vault, path)}
    return [folder for folder in sorted(folders) if _is_knowledge_base(vault, folder)]


def _is_foreign(vault: Vault, marker: str) -> bool:
    """Whether the file is hidden or another program's. An empty or damaged one may be Memory Mason's."""
    if is_hidden(marker):
        return True
    try:
        state = read_settings(vault.read_setting(marker) or b"", "JSON", empty={}).value
    except (OSError, SettingsError):
        return False
    return isinstance(state, dict) and bool(state) and _MASON_KEYS.isdisjoint(state)


def _is_knowledge_base(vault: Vault, folder: str) -> bool:
    concepts = join(folder, "concepts")
    if is_in_package(concepts) or vault.config.exclude.match(vault.pattern_path(concepts + "/")):
        return False
    has_state = vault.exists(join(folder, "_meta/state.json"))
    return _has_folder(vault, concepts) or (has_state and _has_folder(vault, join(folder, "_raw")))


def _has_folder(vault: Vault, folder: str) -> bool:
    has_files = any(map(vault.is_file, vault.paths_in(folder)))
    return has_files or any(is_within(empty, folder) for empty in vault.empty_folders())


# MIF


@probe
def has_mif_folder(vault: Vault) -> bool:
    return ".mif" in vault.empty_folders() or vault.is_folder(".mif")


def _has_mif_marker(vault: Vault) -> bool:
    """A name is not enough: `muscle.memory.md` may be about muscles."""
    named = _sample(vault.documents_ending(MEMORY_SUFFIX))
    return has_mif_folder(vault) or any(vault.part(_has_memory_keys, path) for path in named)


@Part
def _has_memory_keys(note: Note) -> bool:
    """Whether it has a property that is typical of MIF, or one of its types with an id or a date."""
    keys = ("id", "created", *_MEMORY_KEYS) if note.get("type") in MEMORY_TYPES else _MEMORY_KEYS
    return any(note.get(key) is not None for key in keys)


@note_index
def _typed_memories(path: str, note: Note) -> Iterator[tuple[str, str]]:
    """The notes that have an id and one of MIF's types, by folder."""
    if note.get("type") in MEMORY_TYPES and note.get("id") is not None:
        yield folder_of(path), path


def _is_mostly_memories(vault: Vault) -> bool:
    # Building the index parses every note, so a sample is tested first.
    vault.load(sample := _sample(vault.documents))
    if not any(any(_typed_memories.entries(path, vault.note(path))) for path in sample):
        return False
    folders = vault.keys_of(_typed_memories)
    memories = {path for folder in folders for path in vault.lookup(_typed_memories, folder)}
    return 2 * len(memories.intersection(vault.notes)) > len(vault.notes)


# mnemo


def _has_mnemo_config(vault: Vault) -> bool:
    try:
        has_config = vault.read_setting(MNEMO_CONFIG) is not None
    except OSError:
        return True
    # The home folder's config says nothing about a vault that happens to start there.
    return has_config and home_folder() != vault.root


def _is_mostly_prefixed(vault: Vault) -> bool:
    prefixes = tuple(MNEMO_PREFIXES.values())
    named = (path for path in vault.paths_containing("—") if name_of(path).startswith(prefixes))
    prefixed = set(filter(vault.is_document, named))
    # A diary may well call all its notes "Session — …".
    kinds = {name_of(path).partition(" ")[0] for path in prefixed}
    is_distinctive = len(kinds) > 1 or "Atom" in kinds
    return is_distinctive and 2 * len(prefixed.intersection(vault.notes)) > len(vault.notes)


# Claude Code's memory


@Part
def _has_name_and_description(note: Note) -> bool:
    return note.get("name") is not None and note.get("description") is not None


def _is_claude_memory(vault: Vault) -> bool:
    root = vault.root.as_posix()
    if "/.claude/" in root and _CLAUDE_FOLDER.search(root):
        return any(name_of(path) == CLAUDE_INDEX for path in vault.documents)
    if not vault.exists(CLAUDE_INDEX):
        return False
    sample = _sample([path for path in vault.documents if path != CLAUDE_INDEX])
    return 2 * sum(vault.part(_has_name_and_description, path) for path in sample) > len(sample)


# OKF


@note_index_of(OKF_INDEX)
def okf_versions(path: str, note: Note) -> Iterator[tuple[str, str]]:
    """The version that each folder's index declares."""
    if note.get(OKF_VERSION_KEY) is not None and name_of(path) == OKF_INDEX:
        yield folder_of(path), str(note.get(OKF_VERSION_KEY))


@note_index_of(OKF_INDEX)
def _first_entries(path: str, note: Note) -> Iterator[tuple[str, str]]:
    """For each folder whose index has no frontmatter, the first notes and indexes that it lists."""
    if note.properties is None and note.headings and name_of(path) == OKF_INDEX:
        folder = folder_of(path)
        written = (link.path.removeprefix("./") for link in note.links if link.url)
        below = (
            entry for entry in written if entry.endswith((".md", "/")) and not entry.startswith(("/", "."))
        )
        for entry in islice(below, _FIRST_ENTRIES):
            yield folder, join(folder, entry + OKF_INDEX if entry.endswith("/") else entry)


@Part
def _has_okf_keys(note: Note) -> bool:
    """Whether the note has a type, and keys that only OKF uses."""
    generated = note.get("generated")
    return isinstance(note.get("type"), str) and bool(
        (isinstance(generated, dict) and "by" in generated)
        or note.get("stale_after")
        or (note.get("timestamp") and note.get("description") and note.get("resource"))
    )


@memoized
def lists_concepts(vault: Vault, folder: str) -> bool:
    """Whether the folder's index leads to OKF concepts. OKF's own samples declare no version."""
    return any(
        len(folder_of(path)) > len(folder) and lists_concepts(vault, folder_of(path))
        if name_of(path) == OKF_INDEX
        else vault.is_document(path) and vault.part(_has_okf_keys, path)
        for path in vault.lookup(_first_entries, folder)
    )


@probe
def declares_bundles(vault: Vault) -> bool:
    return any(vault.is_checked(join(folder, OKF_INDEX)) for folder in vault.keys_of(okf_versions))


def _has_bundles(vault: Vault) -> bool:
    return declares_bundles(vault) or any(
        lists_concepts(vault, folder) and vault.is_checked(join(folder, OKF_INDEX))
        for folder in _sample(vault.keys_of(_first_entries))
    )
