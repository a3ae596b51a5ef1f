"""Which notes are memories, in which format, and the names by which they are found."""

import re
from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

from vault_lint.model.counting import grouped
from vault_lint.model.note import Note
from vault_lint.model.paths import fold, folder_of, name_of, nfc, without_md
from vault_lint.model.plan import Steps
from vault_lint.model.text import regex
from vault_lint.model.typos import Likeness, NearNames, likeness, with_spaces, without_separators
from vault_lint.profiles.detection import MEMORY_SUFFIX, MEMORY_TYPES, has_mif_folder
from vault_lint.profiles.okf.layout import is_reserved
from vault_lint.vault.dialect import Suggestion
from vault_lint.vault.recording import Part, memoized, note_index
from vault_lint.vault.vault import Vault

# "mnemonic" covers MIF 0.1 too: both are *.memory.md, and nothing in a file tells them apart.
Flavour = Literal["mnemonic", "1.x"]

URN = "urn:mif:"
UUID = regex(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE)
PLACEHOLDER = regex(
    r"\$\{[^${}]*+\}|PLACEHOLDER_UUID|MEMORY_ID_PLACEHOLDER|PLACEHOLDER_DATE|DATE_PLACEHOLDER"
)
_SAME_ID = "same id"
_TYPE_KEYS = ("type", "conceptType", "memoryType")
_DISTINCTIVE_KEYS = ("relationships", "temporal", "provenance")


@Part
def _memory_signs(note: Note) -> str:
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
    signs = vault.part(_memory_signs, path)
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


def texts_in(value: Any, steps: Steps = ()) -> Iterator[tuple[Steps, str]]:
    """Every string in a value, with the keys and indices that lead to it."""
    if isinstance(value, str):
        yield steps, value
    elif isinstance(value, dict | list):
        for step, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield from texts_in(inner, (*steps, step))


# Finding a memory by its id, slug or title, across all the roots of a store. Names are exact and
# case-sensitive, as they are for mnemonic.


def other_names(path: str, note: Note) -> Iterator[tuple[str, str]]:
    """Each kind of name that a memory has, and the name."""
    if identifier := id_of(note):
        yield "id", nfc(identifier)
        yield _SAME_ID, comparable_id(identifier)
    yield from (("slug", slug) for slug in {slug_of(path), stem_of(path)})
    titles = {nfc(title.strip()) for title in (*note.names("title"), *note.names("aliases"))}
    yield from (("title", title) for title in titles)


def comparable_id(identifier: str) -> str:
    return identifier.lower() if UUID.fullmatch(identifier) else identifier


@note_index
def _by_reference(path: str, note: Note) -> Iterator[tuple[str, tuple[str, str, bool]]]:
    """Memories by "kind:name": the path, the project, and whether it is a memory without `.mif/` too."""
    signs = "certain" if path.endswith(MEMORY_SUFFIX) else "" if is_reserved(path) else _memory_signs.of(note)
    value = path, project_of(path, note), signs == "certain"
    return ((f"{kind}:{name}", value) for kind, name in other_names(path, note) if signs)


class _Group(NamedTuple):
    """The memories that share a name."""

    paths: list[str]
    live: list[str]  # those that are not excluded
    by_project: dict[str, list[str]]  # of the live ones, or of all if there are none


@memoized
def _group(vault: Vault, kind: str, name: str) -> _Group:
    entries = vault.lookup(_by_reference, f"{kind}:{name}")
    found = [(project, path) for path, project, is_certain in entries if is_certain or has_mif_folder(vault)]
    live = [pair for pair in found if not vault.is_excluded(pair[1])]
    return _Group([path for _, path in found], [path for _, path in live], grouped(live or found))


def _nearest(vault: Vault, group: _Group, source: str) -> list[str]:
    """The group's memories in the source's own project, or else all of them."""
    if len(group.paths) < 2:
        return group.paths
    project = project_of(source, vault.note(source) if vault.exists(source) else Note())
    return group.by_project.get(project) or group.live or group.paths


def is_id(vault: Vault, reference: str) -> bool:
    return bool(_group(vault, "id", reference.removeprefix(URN)).paths)


def named(vault: Vault, reference: str, source: str) -> list[str]:
    """The memories with this id or slug."""
    name = reference.removeprefix(URN)
    kind = "id" if UUID.fullmatch(name) or is_id(vault, name) else "slug"
    return _nearest(vault, _group(vault, kind, name), source)


def titled(vault: Vault, reference: str, source: str) -> list[str]:
    """The memories with this title or alias. MIF 0.1 links by title, and 1.0 keeps old slugs as aliases."""
    return _nearest(vault, _group(vault, "title", reference.removeprefix(URN)), source)


def with_same_id(vault: Vault, identifier: str) -> list[str]:
    """The memories with this id, except excluded ones."""
    return _group(vault, _SAME_ID, comparable_id(identifier)).live


@memoized
def with_same_slug(vault: Vault, slug: str, project: str) -> list[str]:
    """The project's `*.memory.md` files with this slug, except excluded ones."""
    paths = _group(vault, "slug", slug).by_project.get(project, [])
    paths = [path for path in paths if path.endswith(MEMORY_SUFFIX) and slug_of(path) == slug]
    return [path for path in paths if not vault.is_excluded(path)]


@memoized
def _loose_names(vault: Vault) -> tuple[dict[str, list[str]], NearNames]:
    keys = (key.partition(":") for key in vault.keys_of(_by_reference))
    exact = {name for kind, _, name in keys if kind in ("id", "slug")}
    names = grouped((without_separators(name), name) for name in exact)
    return names, NearNames(with_spaces(fold(name)) for name in exact)


def similar_memories(vault: Vault, reference: str) -> Suggestion | None:
    """The memories whose id or slug a dead reference misspells. A similar UUID does not count."""
    name, (by_loose_name, near_names) = reference.removeprefix(URN), _loose_names(vault)
    loose = without_separators(name)
    is_same_name = loose in by_loose_name
    typos = [] if is_same_name or UUID.fullmatch(name) else near_names.nearest(with_spaces(fold(name)))
    near = [loose] if is_same_name else set(map(without_separators, typos))
    names = sorted(found for key in near for found in by_loose_name[key])
    groups = (_group(vault, "id", found).paths or _group(vault, "slug", found).paths for found in names)
    if not (paths := sorted({path for group in groups for path in group})):
        return None
    # Where the id is in upper case, the safe repair is the id's own.
    is_sure = is_same_name and not any(UUID.fullmatch(found) and found != found.lower() for found in names)
    kind = "similar" if typos and likeness(name, typos[0]) < Likeness.LIKELY else "typo"
    return Suggestion("separators" if is_sure else kind, tuple(paths), tuple(names))
