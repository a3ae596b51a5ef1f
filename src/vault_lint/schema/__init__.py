"""JSON Schema: loading, validating, messages and repair. It knows no vault.

jsonschema is slow to import, so it is imported only for properties that the quick validator does not pass.
"""

import json
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from vault_lint.schema.validate import Schema

BUNDLED_PREFIX = "urn:vault-lint:"


_PACKAGE = Path(__file__).parents[1]


@cache
def bundled_schema(name: str) -> "Schema":
    """One of our own: `name` is that of `schemas/<name>.schema.json`."""
    from vault_lint.schema.quick import QuickValidator
    from vault_lint.schema.validate import Schema

    uri = BUNDLED_PREFIX + name

    def load_fully() -> Schema:
        from vault_lint.schema.load import SchemaLoader

        return SchemaLoader(lambda name: None).load(uri)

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
