"""Validate properties against one schema: quickly if they pass, and fully to say why they do not."""

from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING, Any, Protocol

from vault_lint.model.diagnostic import Diagnostic
from vault_lint.schema.quick import QuickValidator

if TYPE_CHECKING:
    from vault_lint.schema.messages import Violation


class _Validator(Protocol):
    def violations(self, path: str, properties: dict[str, Any]) -> list[Diagnostic]: ...

    def explained_violations(self, properties: dict[str, Any]) -> list["Violation"]: ...

    def describes(self, key: str) -> bool: ...


class Schema:
    def __init__(
        self, name: str, quick: QuickValidator, load_full: Callable[[], _Validator], notices: list[str]
    ) -> None:
        self.name = name
        self.notices = notices  # about the schema itself, for whoever wrote it
        self._quick = quick
        self._full = cache(load_full)

    def violations(self, path: str, properties: dict[str, Any]) -> list[Diagnostic]:
        """The diagnostics. The `kind` is the keyword that failed; the `subject` is "<pointer> <keyword>"."""
        return [] if self._quick.passes(properties) else self._full().violations(path, properties)

    def explained_violations(self, properties: dict[str, Any]) -> list["Violation"]:
        """The violations with what the schema asks for, from which a fix is worked out."""
        return [] if self._quick.passes(properties) else self._full().explained_violations(properties)

    def describes(self, key: str) -> bool:
        """Whether it lists a top-level key among its `properties`."""
        return self._full().describes(key)
