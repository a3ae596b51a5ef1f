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


def _category_of(diagnostic: Diagnostic) -> str:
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
    always_fixes: bool = False  # even without --fix
    unlinks: bool = False  # a link that cannot be repaired becomes plain text
    blocking_rules: tuple[str, ...] = ()  # of other categories; they prevent its fix, and are warnings here
    extra_rules: tuple[str, ...] = ()  # of other categories, reported as they are
    needs_title: bool = False  # a memory without one is an error

    @property
    def rules(self) -> tuple[str, ...]:
        own = [rule for category in self.categories for rule in _RULES[category]]
        if "relationships" in self.categories:
            own.append("schema-violation")  # it finds malformed edges
        return tuple(dict.fromkeys((*own, *self.blocking_rules, *self.extra_rules)))

    def writes(self, *, fix: bool) -> bool:
        return self.always_fixes or (fix and "summarize" not in self.categories)

    def narrowed(self, workspace: Workspace) -> Workspace:
        """The vault with only these rules selected, except those that its config turns off."""
        levels = workspace.vault.config.rules
        off = tuple(rule for rule in self.rules if levels.get(rule) == "off")
        return workspace.selecting(self.rules, off)

    def covers(self, workspace: Workspace, diagnostic: Diagnostic) -> bool:
        """Whether this operation reports the finding. Those in ordinary notes are left out."""
        is_added = diagnostic.rule in self.blocking_rules + self.extra_rules
        if _category_of(diagnostic) not in self.categories and not is_added:
            return False
        vault, path = workspace.vault, diagnostic.path
        if (
            (workspace.profile.name == "okf" and _is_in_bundle(vault, path))
            or diagnostic.rule == "invalid-store-config"
            or flavour(vault, path)
        ):
            return True
        # A file that cannot be read may be a memory.
        is_unread = path in vault.snapshot.unreadable_folders or vault.note(path).has_unknown_properties
        return store_of(vault).is_bundle and (is_unread or is_reserved(path))

    def grade(self, vault: Vault, diagnostic: Diagnostic) -> tuple[Severity, str]:
        """The finding's severity and category in this operation's report."""
        if diagnostic.rule in self.blocking_rules:
            return "warning", self.categories[0]
        category = _category_of(diagnostic)
        if self.needs_title and _is_missing_title(vault, diagnostic):
            return "error", category
        return "info" if category == "summarize" else diagnostic.severity, category


PRESETS = {
    "audit": Preset(("frontmatter", "collisions", "links", "relationships", "decay", "orphans")),
    "validate-memories": Preset(("frontmatter", "collisions"), needs_title=True),
    "validate-links": Preset(("links",), unlinks=True, extra_rules=("broken-relationship",)),
    "validate-relationships": Preset(("relationships",)),
    "ensure-bidirectional": Preset(("bidirectional",), blocking_rules=("unknown-relationship",)),
    "decay": Preset(("decay",), always_fixes=True),
    "summarize": Preset(("summarize",)),
}
