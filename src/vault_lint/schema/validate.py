"""Validate properties against one schema: quickly if they pass, and fully to say why they do not."""

import json
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from vault_lint.model.diagnostic import Diagnostic
from vault_lint.schema.quick import QuickValidator

if TYPE_CHECKING:
    from vault_lint.schema.full import FullValidator
    from vault_lint.schema.messages import Violation


BUNDLED_PREFIX = "urn:vault-lint:"
_PACKAGE = Path(__file__).parents[1]


class Schema:
    def __init__(
        self, name: str, quick: QuickValidator, load_full: Callable[[], "FullValidator"], notices: list[str]
    ) -> None:
        self.name = name
        self.notices = notices  # about the schema itself, for whoever wrote it
        self._quick = quick
        self.full = cache(load_full)

    def violations(self, path: str, properties: dict[str, Any]) -> list[Diagnostic]:
        """The diagnostics. The `kind` is the keyword that failed; the `subject` is "<pointer> <keyword>"."""
        return [] if self._quick.passes(properties) else self.full().violations(path, properties)

    def explained_violations(self, properties: dict[str, Any]) -> list["Violation"]:
        """The violations with what the schema asks for, from which a fix is worked out."""
        return [] if self._quick.passes(properties) else self.full().explained_violations(properties)

    def describes(self, key: str) -> bool:
        """Whether it lists a top-level key among its `properties`."""
        return self.full().describes(key)


def read_bundled(uri: str) -> bytes | None:
    # schemas/ is inside the wheel, and beside src/ in a checkout.
    folder = _PACKAGE / "schemas" if (_PACKAGE / "schemas").is_dir() else _PACKAGE.parents[1] / "schemas"
    name = uri.removeprefix(BUNDLED_PREFIX) + ".schema.json"
    return next((file.read_bytes() for file in folder.iterdir() if file.name == name), None)


@cache
def bundled_document(uri: str) -> Any:
    document = json.loads(read_bundled(uri) or b"")
    return {key: value for key, value in document.items() if key not in ("$id", "$schema")}
