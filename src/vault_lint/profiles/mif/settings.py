"""A store's settings: `.mif/config.yaml` and its ontology files."""

import re
from typing import Any, NamedTuple

from vault_lint.model.diagnostic import Diagnostic
from vault_lint.model.note import kind_of
from vault_lint.model.paths import folder_of, join, name_of
from vault_lint.profiles.detection import has_mif_folder, memory_files
from vault_lint.profiles.mif.edges import BUILT_IN, Relations
from vault_lint.profiles.settings_files import damage_diagnostic, must_be, settings_in, value_diagnostic
from vault_lint.profiles.values import mapping
from vault_lint.vault.names import by_name
from vault_lint.vault.recording import memoized, probe
from vault_lint.vault.vault import Vault

CONFIG = ".mif/config.yaml"
ONTOLOGY = "ontology.yaml"
_LEVELS = ("1", "2", "3")


class StoreSettings(NamedTuple):
    is_declared: bool  # by a .mif folder
    is_bundle: bool  # all MIF 1.x. In any other store, other notes are read as Obsidian reads them.
    level: int
    needs_uuids: bool  # MIF's schema rejects any other id from 1.4 on


class _File(NamedTuple):
    """The relationship types that a settings file declares, and what is wrong with it."""

    types: list[dict[str, Any]]
    problem: Diagnostic | None


@memoized
def _read(vault: Vault, path: str) -> _File:
    file = settings_in(vault, path)
    key = "relationship_types" if path == CONFIG else "relationships"
    entries = _entries(file.values.get(key) or [])
    types = [entry for entry in entries if isinstance(entry, dict) and isinstance(entry.get("name"), str)]
    problem = None
    if file.damage:
        problem = damage_diagnostic(vault, file)
    elif path == CONFIG and str(file.values.get("conformance_level")) not in ("None", *_LEVELS):
        problem = value_diagnostic(vault, path, must_be(("conformance_level",), "1, 2 or 3"))
    elif len(types) < len(entries):
        problem = value_diagnostic(vault, path, must_be((key,), "a list of types, each with a name"))
    return _File(types, problem)


def _entries(declared: Any) -> list[Any]:
    """The types as mappings with a `name`. They may be written as a list, or as a mapping from names."""
    if isinstance(declared, dict):
        return [{**mapping(rest), "name": name} for name, rest in declared.items()]
    listed = declared if isinstance(declared, list) else [None]
    return [{"name": entry} if isinstance(entry, str) else entry for entry in listed]


@probe
def store_of(vault: Vault) -> StoreSettings:
    config = settings_in(vault, CONFIG).values
    version = tuple(map(int, re.findall(r"[0-9]{1,9}", str(config.get("mif_version", "1")))[:2]))
    is_old = version[:1] == (0,)
    is_bundle = not is_old and not any(map(vault.is_checked, memory_files(vault)))
    level = str(config.get("conformance_level"))
    return StoreSettings(
        has_mif_folder(vault), is_bundle, int(level) if level in _LEVELS else 1, version >= (1, 4)
    )


def _store_files(vault: Vault) -> list[str]:
    """The files that declare types for the whole store. Later ones override earlier ones."""
    found = []
    for root in ("", *vault.extra_roots):
        found += vault.paths_in(join(root, ".mif/ontologies"))
        found += filter(vault.exists, [join(root, ".claude/mnemonic/ontology.yaml")])
    return [*sorted(file for file in found if file.endswith((ONTOLOGY, "ontology.yml"))), CONFIG]


@memoized
def relations_in(vault: Vault, folder: str) -> Relations:
    """The relationship types of a folder's memories: the store's, and each `ontology.yaml` above."""
    if not folder or folder in vault.extra_roots:
        relations = BUILT_IN.adding(
            entry for file in _store_files(vault) for entry in _read(vault, file).types
        )
    else:
        relations = relations_in(vault, folder_of(folder))
    ontology = join(folder, ONTOLOGY)
    return relations.adding(_read(vault, ontology).types) if vault.exists(ontology) else relations


@probe
def store_problems(vault: Vault) -> list[Diagnostic]:
    """A diagnostic for each damaged settings or ontology file."""
    local = (file for file in vault.lookup(by_name, ONTOLOGY) if name_of(file) == ONTOLOGY)
    in_use = [file for file in local if any(map(kind_of, vault.paths_in(folder_of(file))))]
    return list(filter(None, (_read(vault, file).problem for file in (*_store_files(vault), *in_use))))
