"""A store's settings and its relationship types: built in, in `.mif/config.yaml`, or in ontology files."""

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any, NamedTuple

from vault_lint.model.diagnostic import Diagnostic
from vault_lint.model.note import kind_of
from vault_lint.model.paths import folder_of, join, name_of
from vault_lint.profiles.detection import MEMORY_SUFFIX
from vault_lint.profiles.settings_files import (
    damage_diagnostic,
    mapping,
    must_be,
    settings_in,
    value_diagnostic,
)
from vault_lint.vault.names import by_name
from vault_lint.vault.recording import memoized, probe
from vault_lint.vault.vault import Vault

_CONFIG = ".mif/config.yaml"
ONTOLOGY = "ontology.yaml"
RELATES_TO = "relates-to"
_LEVELS = ("1", "2", "3")


class StoreSettings(NamedTuple):
    is_bundle: bool  # all MIF 1.x. In any other store, other notes are read as Obsidian reads them.
    level: int
    needs_uuids: bool  # MIF's schema rejects any other id from 1.4 on


@probe
def store_of(vault: Vault) -> StoreSettings:
    config = settings_in(vault, _CONFIG).values
    version = tuple(map(int, re.findall(r"[0-9]{1,9}", str(config.get("mif_version", "1")))[:2]))
    is_old = version[:1] == (0,)
    is_bundle = not is_old and not any(map(vault.is_checked, vault.documents_ending(MEMORY_SUFFIX)))
    level = str(config.get("conformance_level"))
    return StoreSettings(is_bundle, int(level) if level in _LEVELS else 1, version >= (1, 4))


# Relationship types


@lru_cache(maxsize=1024)
def type_key(name: str) -> str:
    """What `DerivedFrom`, `derived_from` and `derived-from` have in common."""
    return re.sub(r"[\s_-]", "", name).lower()


class Relation(NamedTuple):
    name: str  # in kebab case, with any `prefix:`
    inverse: str | None  # its own name if it is symmetric


class Relations(NamedTuple):
    by_key: Mapping[str, Relation]

    def find(self, written: str) -> Relation | None:
        return self.by_key.get(type_key(written))

    def has_prefix(self, prefix: str) -> bool:
        return any(key.startswith(type_key(prefix) + ":") for key in self.by_key)

    def adding(self, entries: Iterable[Mapping[str, Any]]) -> "Relations":
        """Add types. Each entry has a `name`, and may have `namespace`, `inverse` or `symmetric`."""
        by_key = dict(self.by_key)
        for entry in entries:
            name, namespace = kebab(entry["name"]), entry.get("namespace")
            inverse = name if entry.get("symmetric") is True else entry.get("inverse")
            for prefix in ("", kebab(namespace) + ":") if isinstance(namespace, str) else ("",):
                own = prefix + name
                if not isinstance(inverse, str) or not inverse.strip():
                    by_key.setdefault(type_key(own), Relation(own, None))
                    continue
                other = kebab(inverse) if ":" in inverse else prefix + kebab(inverse)
                by_key[type_key(other)] = Relation(other, own)
                by_key[type_key(own)] = Relation(own, other)
        return Relations(by_key)


def kebab(name: str) -> str:
    return ":".join("-".join(_words(part)) for part in name.split(":"))


def _words(name: str) -> list[str]:
    return re.sub(r"(?<=[a-z0-9])(?=[A-Z])|[_-]", " ", name).lower().split()


_BUILT_IN = Relations({}).adding(
    {"name": name, "inverse": inverse}
    for name, inverse in {
        RELATES_TO: RELATES_TO,
        "conflicts-with": "conflicts-with",
        "derived-from": "derives",
        "supersedes": "superseded-by",
        "part-of": "contains",
        "implements": "implemented-by",
        "uses": "used-by",
        "created": "created-by",
        "mentioned-in": "mentions",
        # MIF's documents and validator use these two, and give them no inverse.
        "contradicts": None,
        "cites": None,
    }.items()
)


def cased_like(name: str, model: str) -> str:
    """A kebab-case type in the casing of `model`. A single word in one case gives underscores."""
    prefix, colon, bare = name.rpartition(":")
    words, model = _words(bare), model.rpartition(":")[2].strip()
    separator = next((sign for sign in "_- " if sign in model), "_")
    if model.isupper():
        return prefix + colon + separator.join(words).upper()
    if model.islower() or separator in model:
        return prefix + colon + separator.join(words)
    pascal = "".join(word.capitalize() for word in words)
    return prefix + colon + (pascal if model[:1].isupper() else pascal[:1].lower() + pascal[1:])


class _File(NamedTuple):
    """The relationship types that a settings file declares, and what is wrong with it."""

    types: list[dict[str, Any]]
    problem: Diagnostic | None


@memoized
def _read(vault: Vault, path: str) -> _File:
    file = settings_in(vault, path)
    key = "relationship_types" if path == _CONFIG else "relationships"
    entries = _entries(file.values.get(key) or [])
    types = [entry for entry in entries if isinstance(entry, dict) and isinstance(entry.get("name"), str)]
    problem = None
    if file.damage:
        problem = damage_diagnostic(vault, file)
    elif path == _CONFIG and str(file.values.get("conformance_level")) not in ("None", *_LEVELS):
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


def _store_files(vault: Vault) -> list[str]:
    """The files that declare types for the whole store. Later ones override earlier ones."""
    found = []
    for root in ("", *vault.extra_roots):
        found += vault.paths_in(join(root, ".mif/ontologies"))
        found += filter(vault.exists, [join(root, ".claude/mnemonic/ontology.yaml")])
    return [*sorted(file for file in found if file.endswith((ONTOLOGY, "ontology.yml"))), _CONFIG]


@memoized
def _relations_in(vault: Vault, folder: str) -> Relations:
    """The relationship types of a folder's memories: the store's, and each `ontology.yaml` above."""
    if not folder or folder in vault.extra_roots:
        declared = (entry for file in _store_files(vault) for entry in _read(vault, file).types)
        relations = _BUILT_IN.adding(declared)
    else:
        relations = _relations_in(vault, folder_of(folder))
    ontology = join(folder, ONTOLOGY)
    return relations.adding(_read(vault, ontology).types) if vault.exists(ontology) else relations


def relations_of(vault: Vault, path: str) -> Relations:
    return _relations_in(vault, folder_of(path))


@probe
def store_problems(vault: Vault) -> list[Diagnostic]:
    """A diagnostic for each damaged settings or ontology file."""
    local = (file for file in vault.lookup(by_name, ONTOLOGY) if name_of(file) == ONTOLOGY)
    in_use = [file for file in local if any(map(kind_of, vault.paths_in(folder_of(file))))]
    return list(filter(None, (_read(vault, file).problem for file in (*_store_files(vault), *in_use))))
