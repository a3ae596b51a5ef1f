"""Which rules each operation runs, and the category that each finding is reported under."""

from typing import NamedTuple

from vault_lint.engine.run import Hit
from vault_lint.engine.workspace import Workspace
from vault_lint.model.finding import Severity
from vault_lint.profiles.mif.memory import is_reserved, memories
from vault_lint.profiles.mif.settings import StoreSettings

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


def category_of(hit: Hit) -> str:
    if hit.rule.name == "schema-violation" and hit.fault.subject.startswith("/relationships"):
        return "relationships"
    return _CATEGORIES.get(hit.rule.name, "frontmatter")


class Preset(NamedTuple):
    categories: tuple[str, ...]
    always_fixes: bool = False  # without --fix
    unlinks: bool = False  # what cannot be repaired becomes plain text
    obstacles: tuple[
        str, ...
    ] = ()  # other categories' rules that keep it from its work, reported as warnings

    @property
    def rules(self) -> tuple[str, ...]:
        shapes = ("schema-violation",) if "relationships" in self.categories else ()
        return tuple(
            dict.fromkeys(
                (*shapes, *self.obstacles, *(rule for name in self.categories for rule in _RULES[name]))
            )
        )

    def writes(self, *, fix: bool) -> bool:
        return self.always_fixes or (fix and "summarize" not in self.categories)

    def narrowed(self, workspace: Workspace) -> Workspace:
        """The vault with only these rules selected, less those that its config turns off."""
        levels = workspace.vault.config.rules
        off = tuple(rule for rule in self.rules if levels.get(rule) == "off")
        return workspace._replace(options=workspace.options._replace(select=self.rules, ignore=off))

    def covers(self, workspace: Workspace, hit: Hit) -> bool:
        """Whether the finding is of its kind, and not in an ordinary note."""
        if category_of(hit) not in self.categories and hit.rule.name not in self.obstacles:
            return False
        vault, path = workspace.vault, hit.fault.path
        if (
            workspace.profile.name == "okf"
            or hit.rule.name == "invalid-store-config"
            or path in vault.derived(memories)
        ):
            return True
        # What cannot be read may well be a memory.
        is_unread = path in vault.snapshot.unreadable_folders or vault.note(path).has_unknown_properties
        return vault.derived(StoreSettings).is_bundle and (is_unread or is_reserved(path))

    def grade(self, hit: Hit) -> tuple[Severity, str]:
        """The finding's severity and category in this operation's report."""
        if hit.rule.name in self.obstacles:
            return "warning", self.categories[0]
        category = category_of(hit)
        return "info" if category == "summarize" else hit.severity, category


PRESETS = {
    "audit": Preset(("frontmatter", "collisions", "links", "relationships", "decay", "orphans")),
    "validate-memories": Preset(("frontmatter", "collisions")),
    "validate-links": Preset(("links",), unlinks=True),
    "validate-relationships": Preset(("relationships",)),
    "ensure-bidirectional": Preset(("bidirectional",), obstacles=("unknown-relationship",)),
    "decay": Preset(("decay",), always_fixes=True),
    "summarize": Preset(("summarize",)),
}
