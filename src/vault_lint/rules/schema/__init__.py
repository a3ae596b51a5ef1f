"""JSON Schemas for frontmatter. jsonschema is slow to import, so it is imported only where it is needed."""

import json
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from vault_lint.model.note import Note
from vault_lint.model.paths import join
from vault_lint.vault.recording import memoized
from vault_lint.vault.vault import Vault

if TYPE_CHECKING:
    from vault_lint.config.entries import Selector
    from vault_lint.rules.schema.validate import Schema

BUNDLED_PREFIX = "urn:vault-lint:"
_PACKAGE = Path(__file__).parents[2]


@memoized
def configured_schemas(vault: Vault) -> list[tuple["Selector", "Schema"]]:
    """The schemas that the config lists. Raises VaultLintError, naming the file, if one is broken."""
    if not vault.config.schemas:
        return []
    from vault_lint.rules.schema.load import SchemaLoader

    loader, folder = SchemaLoader(vault), vault.config.folder
    return [
        (selector, loader.load(name if name.startswith(BUNDLED_PREFIX) else join(folder, name)))
        for selector, name in vault.config.schemas
    ]


def schemas_for(vault: Vault, path: str, note: Note) -> list["Schema"]:
    """The schemas from the config and the profile that apply to a note."""
    place, properties = vault.pattern_path(path), note.properties or {}
    chosen = [schema for selector, schema in configured_schemas(vault) if selector.chooses(place, properties)]
    name = vault.dialect.schema_name(path, note)
    return [*chosen, bundled_schema(name)] if name else chosen


@cache
def bundled_schema(name: str) -> "Schema":
    """One of our own: `name` is that of `schemas/<name>.schema.json`."""
    from vault_lint.rules.schema.quick import QuickValidator
    from vault_lint.rules.schema.validate import Schema

    uri = BUNDLED_PREFIX + name

    def load_fully() -> Schema:
        from vault_lint.rules.schema.load import SchemaLoader

        return SchemaLoader(None).load(uri)

    return Schema(uri, QuickValidator(uri, uri, _bundled_document), load_fully, [])


def read_bundled(uri: str) -> bytes | None:
    # schemas/ is inside the wheel, and beside src/ in a checkout.
    folder = _PACKAGE / "schemas" if (_PACKAGE / "schemas").is_dir() else _PACKAGE.parents[1] / "schemas"
    name = uri.removeprefix(BUNDLED_PREFIX) + ".schema.json"
    return next((file.read_bytes() for file in folder.iterdir() if file.name == name), None)


@cache
def _bundled_document(uri: str) -> Any:
    document = json.loads(read_bundled(uri) or b"")
    return {key: value for key, value in document.items() if key not in ("$id", "$schema")}


def shown(value: Any) -> str:
    """A property's value as a message quotes it."""
    if isinstance(value, list | dict):
        return "a list" if isinstance(value, list) else "a mapping"
    if isinstance(value, str):
        return f"'{value}'" if len(value) <= 60 else f"'{value[:57]}…'"
    return "empty" if value is None else json.dumps(value)
