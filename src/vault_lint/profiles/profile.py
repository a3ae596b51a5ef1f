"""What a kind of vault changes. The base class is the plain Obsidian vault."""

from collections.abc import Mapping
from typing import ClassVar

from vault_lint.model.finding import Fault, Level, Severity
from vault_lint.rules.rule import Rule
from vault_lint.vault.dialect import Dialect
from vault_lint.vault.vault import Vault


class Profile:
    """Every run asks each profile whether it applies, so each imports the rest of itself late."""

    name: ClassVar[str] = "obsidian"
    levels: ClassVar[Mapping[str, Level]] = {}  # its own defaults for core rules
    unwritten_links: ClassVar[Severity | None] = None

    def is_marked(self, vault: Vault) -> bool:
        """Whether a marker file shows that the vault is of this kind."""
        return False

    def is_typical(self, vault: Vault) -> bool:
        """Whether the notes show it. Asked only if no profile finds its marker."""
        return False

    def rules(self) -> tuple[Rule, ...]:
        """Those that it adds to the core rules."""
        return ()

    def dialect(self, vault: Vault) -> Dialect:
        return Dialect(vault)

    def ceiling(self, vault: Vault, rule: str, fault: Fault) -> Severity | None:
        """The most that this fault can be, unless the user has set the rule's level."""
        return None
