"""JSON Schemas for frontmatter. jsonschema is slow to import, so it is imported only where one is used."""

import json
from functools import cache
from typing import TYPE_CHECKING, Any

from vault_lint.config.settings import Selector
from vault_lint.model.paths import join
from vault_lint.vault.vault import Vault

if TYPE_CHECKING:
    from vault_lint.rules.schema.validate import Schema

BUNDLED_PREFIX = "urn:vault-lint:"


def configured_schemas(vault: Vault) -> list[tuple[Selector, "Schema"]]:
    """Raises VaultLintError, naming the file, if one is broken."""
    if not vault.config.schemas:
        return []
    from vault_lint.rules.schema.load import SchemaLoader

    loader, folder = SchemaLoader(vault.snapshot), vault.config.folder
    return [
        (selector, loader.load(name if name.startswith(BUNDLED_PREFIX) else join(folder, name)))
        for selector, name in vault.config.schemas
    ]


@cache
def bundled_schema(name: str) -> "Schema":
    """One of our own: `name` is that of `schemas/<name>.schema.json`."""
    from vault_lint.rules.schema.load import SchemaLoader

    return SchemaLoader(None).load(BUNDLED_PREFIX + name)


def shown(value: Any) -> str:
    """A property's value as a message quotes it."""
    if isinstance(value, list | dict):
        return "a list" if isinstance(value, list) else "a mapping"
    if isinstance(value, str):
        return f"'{value}'" if len(value) <= 60 else f"'{value[:57]}…'"
    return "empty" if value is None else json.dumps(value)
