"""JSON Schema: loading, validating, messages and repair. It knows no vault.

jsonschema is slow to import, so it is imported only for properties that the quick validator does not pass.
"""

from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from vault_lint.schema.full import FullValidator
    from vault_lint.schema.validate import Schema


@cache
def bundled_schema(name: str) -> "Schema":
    """One of our own: `name` is that of `schemas/<name>.schema.json`."""
    from vault_lint.schema.validate import BUNDLED_PREFIX, QuickValidator, Schema, bundled_document

    uri = BUNDLED_PREFIX + name

    def load_fully() -> "FullValidator":
        from vault_lint.schema.load import SchemaLoader

        return SchemaLoader(lambda name: None).load(uri).full()

    return Schema(uri, QuickValidator(uri, uri, bundled_document), load_fully, [])
