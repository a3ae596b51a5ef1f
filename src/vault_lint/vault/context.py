"""All that a rule sees."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from vault_lint.model.note import Link, Note, Outcome, kind_of
from vault_lint.vault.recording import Index
from vault_lint.vault.vault import Vault

Value = TypeVar("Value")


class Context:
    """One file under check. What a rule reads through it, or through `vault`, is recorded for that file."""

    __slots__ = ("_outcomes", "_references", "_shared", "is_note", "note", "path", "vault")

    def __init__(self, vault: Vault, path: str) -> None:
        self.vault = vault
        self.path = path  # "" for a rule about the vault as a whole
        self.note = vault.unrecorded_note(path)  # a file is always checked again when it changes itself
        self.is_note = kind_of(path) == "note"
        self._outcomes: list[tuple[Link, Outcome]] | None = None
        self._references: list[tuple[Link, Outcome]] | None = None
        self._shared: dict[object, Any] = {}

    @property
    def text(self) -> str:
        return self.vault.text(self.path)

    @property
    def outcomes(self) -> list[tuple[Link, Outcome]]:
        """Each of the file's links, with where it leads."""
        if self._outcomes is None:
            self._outcomes = self.vault.follow_links(self.path)
        return self._outcomes

    @property
    def references(self) -> list[tuple[Link, Outcome]]:
        """Each of the file's references, with where it leads."""
        if self._references is None:
            self._references = self.vault.follow_references(self.path)
        return self._references

    def once(self, function: "Callable[[Context], Value]") -> Value:
        """`function(self)`, computed once for all the rules that check this file."""
        if function not in self._shared:
            self._shared[function] = function(self)
        value: Value = self._shared[function]
        return value

    def resolve(self, link: Link) -> Outcome:
        return self.vault.follow(self.path, link)

    def note_at(self, path: str) -> Note:
        return self.vault.note(path)

    def lookup(self, index: Index[Value], key: str) -> Sequence[Value]:
        return self.vault.lookup(index, key)
