"""Which notes are memories, in which format, and what they are called."""

import re
from typing import Literal

from vault_lint.model.note import Note
from vault_lint.model.paths import folder_of, name_of, nfc, without_md
from vault_lint.model.text import regex
from vault_lint.profiles.detection import MEMORY_SUFFIX, MEMORY_TYPES, has_mif_folder
from vault_lint.profiles.okf.layout import is_reserved
from vault_lint.vault.recording import Part, memoized
from vault_lint.vault.vault import Vault

# "mnemonic" covers MIF 0.1 too: both are *.memory.md, and nothing in a file tells them apart.
Flavour = Literal["mnemonic", "1.x"]

URN = "urn:mif:"
UUID = regex(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE)
PLACEHOLDER = regex(
    r"\$\{[^${}]*+\}|PLACEHOLDER_UUID|MEMORY_ID_PLACEHOLDER|PLACEHOLDER_DATE|DATE_PLACEHOLDER"
)
_TYPE_KEYS = ("type", "conceptType", "memoryType")
_DISTINCTIVE_KEYS = ("relationships", "temporal", "provenance")


@Part
def memory_signs(note: Note) -> str:
    """Returns "certain" if the properties are a memory's, "id" if they merely have an id, or ""."""
    properties = note.properties or {}
    if memory_type(note) or ("id" in properties and any(key in properties for key in _DISTINCTIVE_KEYS)):
        return "certain"
    return "id" if "id" in properties else ""


@memoized
def flavour(vault: Vault, path: str) -> Flavour | None:
    """The memory's format, or None for any other file. Excluded memories count, as links reach them."""
    if not vault.is_document(path) or is_reserved(path):
        return None
    if path.endswith(MEMORY_SUFFIX):
        return "mnemonic"
    signs = vault.part(memory_signs, path)
    return "1.x" if signs == "certain" or (signs and has_mif_folder(vault)) else None


@memoized
def memories(vault: Vault) -> list[str]:
    vault.read_everything()
    vault.load(vault.documents)
    return [path for path in vault.documents if flavour(vault, path)]


def checked_memories(vault: Vault) -> list[str]:
    return list(filter(vault.is_checked, memories(vault)))


def memory_type(note: Note) -> str | None:
    """Which of MIF's three types the note has. If `type` is some other OKF type, a second key gives it."""
    return next((note.get(key) for key in _TYPE_KEYS if note.get(key) in MEMORY_TYPES), None)


def id_of(note: Note) -> str | None:
    """The id as references write it; None if it is missing or a placeholder."""
    value = note.get("id")
    if isinstance(value, bool) or not isinstance(value, str | int) or PLACEHOLDER.search(str(value)):
        return None
    return str(value).strip().removeprefix(URN) or None


def is_path(reference: str) -> bool:
    return not reference.startswith(URN) and ("/" in reference or reference.lower().endswith(".md"))


def stem_of(path: str) -> str:
    return nfc(without_md(name_of(path)).removesuffix(".memory"))


def slug_of(path: str) -> str:
    """The file's name without its endings, and without the UUID that old names start with."""
    stem = stem_of(path)
    return stem[37:] if UUID.match(stem) and stem[36:37] == "-" and stem[37:] else stem


def title_of(path: str, note: Note) -> str:
    title = note.get("title")
    return " ".join(title.split()) if isinstance(title, str) and title.strip() else slug_of(path)


def namespace_of(note: Note) -> list[str]:
    """The parts of the namespace, without underscores, since folders may lack them."""
    namespace = note.get("namespace")
    return plain_segments(namespace) if isinstance(namespace, str) else []


def plain_segments(path: str) -> list[str]:
    return [segment.replace("_", "") for segment in path.split("/") if segment]


def project_of(path: str, note: Note) -> str:
    """The folders above the memory's namespace: `<org>/<project>` in a mnemonic store."""
    folders = folder_of(path).split("/")
    starts = {*MEMORY_TYPES, *namespace_of(note)[:1]}
    depth = next((depth for depth, name in enumerate(folders) if name.replace("_", "") in starts), None)
    return "/".join(folders[:depth])
