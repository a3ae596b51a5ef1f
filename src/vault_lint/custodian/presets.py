"""Which rules each operation runs, and the category that each finding is reported under."""

from typing import NamedTuple

from vault_lint.engine.workspace import Workspace
from vault_lint.model.diagnostic import Diagnostic, Severity
from vault_lint.model.note import kind_of
from vault_lint.profiles.mif.layout import flavour
from vault_lint.profiles.mif.settings import store_of
from vault_lint.profiles.okf.dialect import dialect_of
from vault_lint.profiles.okf.layout import is_reserved
from vault_lint.vault.vault import Vault

_RULES = {
    "frontmatter": (
        *("schema-violation", "invalid-frontmatter", "misplaced-frontmatter", "unreadable-file"),
        *("merge-conflict", "namespace-mismatch", "unfilled-placeholder", "unlisted-citation"),
    ),
    "collisions": ("duplicate-id", "slug-collision"),
    "links": (
        *("broken-link", "missing-attachment", "broken-heading", "broken-block"),
        *("ambiguous-link", "malformed-link"),
    ),
    "relationships": (
        *("unknown-relationship", "broken-relationship", "unmirrored-relationship", "temporal-order"),
        "invalid-store-config",
    ),
    "bidirectional": ("missing-backreference",),
    "decay": ("outdated-strength", "invalid-decay"),
    "orphans": ("orphan-memory",),
    "summarize": ("compression-candidate",),
}
_CATEGORIES = {rule: category for category, rules in _RULES.items() for rule in rules}


def category_of(diagnostic: Diagnostic) -> str:
    if diagnostic.rule == "schema-violation" and diagnostic.subject.startswith("/relationships"):
        return "relationships"
    return _CATEGORIES.get(diagnostic.rule, "frontmatter")


def _is_in_bundle(vault: Vault, path: str) -> bool:
    return kind_of(path) != "note" or dialect_of(vault).is_in_bundle(path)


def _is_missing_title(vault: Vault, diagnostic: Diagnostic) -> bool:
    if diagnostic.rule != "schema-violation" or not diagnostic.subject.startswith("/title "):
        return False
    return not str(vault.note(diagnostic.path).get("title") or "").strip()


class Preset(NamedTuple):
    categories: tuple[str, ...]
    always_fixes: bool = False  # without --fix
    unlinks: bool = False  # what cannot be repaired becomes plain text
    obstacles: tuple[str, ...] = ()  # other categories' rules that block it, reported as warnings
    borrowed: tuple[str, ...] = ()  # other categories' rules that it reports as they are
    needs_title: bool = False

    @property
    def rules(self) -> tuple[str, ...]:
        shapes = ("schema-violation",) if "relationships" in self.categories else ()
        return tuple(
            dict.fromkeys(
                (
                    *shapes,
                    *self.obstacles,
                    *self.borrowed,
                    *(rule for name in self.categories for rule in _RULES[name]),
                )
            )
        )

    def writes(self, *, fix: bool) -> bool:
        return self.always_fixes or (fix and "summarize" not in self.categories)

    def narrowed(self, workspace: Workspace) -> Workspace:
        """The vault with only these rules selected, except those that its config turns off."""
        levels = workspace.vault.config.rules
        off = tuple(rule for rule in self.rules if levels.get(rule) == "off")
        return workspace.selecting(self.rules, off)

    def covers(self, workspace: Workspace, diagnostic: Diagnostic) -> bool:
        """Whether this operation reports the finding. Those in ordinary notes are left out."""
        if (
            category_of(diagnostic) not in self.categories
            and diagnostic.rule not in self.obstacles + self.borrowed
        ):
            return False
        vault, path = workspace.vault, diagnostic.path
        if (
            (workspace.profile.name == "okf" and _is_in_bundle(vault, path))
            or diagnostic.rule == "invalid-store-config"
            or flavour(vault, path)
        ):
            return True
        # What cannot be read may well be a memory.
        is_unread = path in vault.snapshot.unreadable_folders or vault.note(path).has_unknown_properties
        return store_of(vault).is_bundle and (is_unread or is_reserved(path))

    def grade(self, vault: Vault, diagnostic: Diagnostic) -> tuple[Severity, str]:
        """The finding's severity and category in this operation's report."""
        if diagnostic.rule in self.obstacles:
            return "warning", self.categories[0]
        category = category_of(diagnostic)
        if self.needs_title and _is_missing_title(vault, diagnostic):
            return "error", category
        return "info" if category == "summarize" else diagnostic.severity, category


PRESETS = {
    "audit": Preset(("frontmatter", "collisions", "links", "relationships", "decay", "orphans")),
    "validate-memories": Preset(("frontmatter", "collisions"), needs_title=True),
    "validate-links": Preset(("links",), unlinks=True, borrowed=("broken-relationship",)),
    "validate-relationships": Preset(("relationships",)),
    "ensure-bidirectional": Preset(("bidirectional",), obstacles=("unknown-relationship",)),
    "decay": Preset(("decay",), always_fixes=True),
    "summarize": Preset(("summarize",)),
}
