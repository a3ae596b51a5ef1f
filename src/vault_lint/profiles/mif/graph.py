"""Edges across the whole store: where they point, and which lack their inverse."""

from collections import Counter
from collections.abc import Iterator

from vault_lint.links.graph import links_between
from vault_lint.model.note import Link
from vault_lint.model.paths import folder_of
from vault_lint.profiles.mif.edges import RELATES_TO, Edge, Relations, cased_like, parsed_memory, type_key
from vault_lint.profiles.mif.layout import flavour
from vault_lint.profiles.mif.names import other_names
from vault_lint.profiles.mif.settings import relations_in
from vault_lint.vault.recording import memoized
from vault_lint.vault.vault import Vault


def relations_of(vault: Vault, path: str) -> Relations:
    return relations_in(vault, folder_of(path))


def reached(vault: Vault, path: str, edge: Edge) -> str | None:
    """The memory that an edge points to."""
    target = vault.dialect.follow(path, edge.link).path if edge.link else None
    return target if target and flavour(vault, target) else None


def typed_edges(vault: Vault, path: str) -> list[Edge]:
    """A memory's own edges. In MIF 1.x the lines in the body only mirror them."""
    if (kind := flavour(vault, path)) is None:
        return []
    found = parsed_memory(vault, path)
    edges = [edge for edge in found.listed if edge.type]
    if kind == "mnemonic":
        edges += found.lines
        edges += [edge for edge in found.doubtful if relations_of(vault, path).find(edge.type)]
    return edges


@memoized
def _listed_types(vault: Vault, path: str) -> dict[Link, str]:
    return {edge.link: type_key(edge.type) for edge in parsed_memory(vault, path).listed if edge.link}


@memoized
def _other_names(vault: Vault, path: str) -> list[str]:
    return [name for _, name in other_names(path, vault.note(path))]


def _types_back(vault: Vault, source: str, target: str) -> set[str]:
    """The keys of the types of the frontmatter edges from one memory to another."""
    types = _listed_types(vault, source)
    return {
        types[link]
        for link in links_between(vault, source, target, _other_names(vault, target))
        if link in types
    }


def type_for(vault: Vault, path: str, name: str, model: str) -> str:
    """How to write a type in this memory: as `model` is cased, but always kebab in MIF 1.x."""
    return name if flavour(vault, path) == "1.x" else cased_like(name, model, "_")


def lacking_inverse(vault: Vault, path: str) -> Iterator[tuple[Edge, str, str]]:
    """Each frontmatter edge without an inverse, with its target and the type of that inverse."""
    for edge in parsed_memory(vault, path).listed if flavour(vault, path) else ():
        relation, target = relations_of(vault, path).find(edge.type), reached(vault, path, edge)
        if not relation or not relation.inverse or not target or target == path:
            continue
        if vault.note(target).properties is None or vault.is_excluded(target):
            continue
        back = _types_back(vault, target, path)
        if back.isdisjoint((type_key(relation.inverse), type_key(RELATES_TO))):
            yield edge, target, type_for(vault, target, relation.inverse, edge.type)


def _unmatched(edges: list[Edge], others: list[Edge]) -> Iterator[Edge]:
    left = Counter(edge.mirror_key for edge in others)
    for edge in edges:
        key = edge.mirror_key
        left[key] -= 1
        if left[key] < 0:
            yield edge


def unmirrored(vault: Vault, path: str) -> tuple[list[Edge], list[Edge]]:
    """The frontmatter edges without their line in the body, and the lines without their edge."""
    found = parsed_memory(vault, path)
    listed = [edge for edge in found.listed if edge.type and edge.target]
    lines = [edge for edge in found.lines if not edge.link or edge.link.form.style != "wiki"]
    return list(_unmatched(listed, lines)), list(_unmatched(lines, listed))
