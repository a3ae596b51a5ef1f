"""Find a memory by its id, its slug or its title, across all the roots of a store.

Names are exact and case-sensitive, as they are for mnemonic.
"""

from collections.abc import Iterator
from typing import NamedTuple

from vault_lint.model.counting import grouped
from vault_lint.model.note import Note
from vault_lint.model.paths import fold, nfc
from vault_lint.model.typos import Likeness, NearNames, likeness, with_spaces, without_separators
from vault_lint.profiles.detection import MEMORY_SUFFIX, has_mif_folder
from vault_lint.profiles.mif.layout import URN, UUID, id_of, memory_signs, project_of, slug_of, stem_of
from vault_lint.profiles.okf.layout import is_reserved
from vault_lint.vault.dialect import Suggestion
from vault_lint.vault.recording import memoized, note_index
from vault_lint.vault.vault import Vault

_SAME_ID = "same id"


def other_names(path: str, note: Note) -> Iterator[tuple[str, str]]:
    """Each kind of name that a memory has, and the name."""
    if identifier := id_of(note):
        yield "id", nfc(identifier)
        yield _SAME_ID, comparable_id(identifier)
    yield from (("slug", slug) for slug in {slug_of(path), stem_of(path)})
    yield from (
        ("title", title)
        for title in {nfc(written.strip()) for written in (*note.names("title"), *note.names("aliases"))}
    )


def comparable_id(identifier: str) -> str:
    return identifier.lower() if UUID.fullmatch(identifier) else identifier


@note_index
def _by_reference(path: str, note: Note) -> Iterator[tuple[str, tuple[str, str, bool]]]:
    """Memories by "kind:name": the path, the project, and whether it is a memory without `.mif/` too."""
    signs = "certain" if path.endswith(MEMORY_SUFFIX) else "" if is_reserved(path) else memory_signs.of(note)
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
    return [
        path
        for path in paths
        if path.endswith(MEMORY_SUFFIX) and slug_of(path) == slug and not vault.is_excluded(path)
    ]


@memoized
def _loose_names(vault: Vault) -> tuple[dict[str, list[str]], NearNames]:
    keys = (key.partition(":") for key in vault.keys_of(_by_reference))
    names = grouped(
        (without_separators(name), name)
        for name in {name for kind, _, name in keys if kind in ("id", "slug")}
    )
    return names, NearNames(with_spaces(fold(name)) for group in names.values() for name in group)


def similar_memories(vault: Vault, reference: str) -> Suggestion | None:
    """The memories whose id or slug a dead reference misspells. A similar UUID does not count."""
    name, (by_loose_name, near_names) = reference.removeprefix(URN), _loose_names(vault)
    loose = without_separators(name)
    is_same_name = loose in by_loose_name
    typos = [] if is_same_name or UUID.fullmatch(name) else near_names.nearest(with_spaces(fold(name)))
    near = [loose] if is_same_name else set(map(without_separators, typos))
    names = sorted(found for key in near for found in by_loose_name[key])
    paths = {
        path
        for found in names
        for path in _group(vault, "id", found).paths or _group(vault, "slug", found).paths
    }
    # Where the id is in upper case, the safe repair is the id's own.
    is_sure = is_same_name and not any(UUID.fullmatch(found) and found != found.lower() for found in names)
    kind = "similar" if typos and likeness(name, typos[0]) < Likeness.LIKELY else "typo"
    return (
        Suggestion("separators" if is_sure else kind, tuple(sorted(paths)), tuple(names)) if paths else None
    )
