"""How much each diagnostic counts: defaults, then the profile, the config, its overrides and the flags."""

from collections.abc import Collection

from vault_lint.links.resolving import IN_ONE_READER
from vault_lint.model.diagnostic import LEVELS, UNREPORTED, Diagnostic, Level
from vault_lint.model.note import DEAD, UNSURE, Link
from vault_lint.profiles.profile import Profile
from vault_lint.rules.core import CORE_RULES
from vault_lint.vault.vault import Vault


def _milder(level: Level, ceiling: Level | None) -> Level:
    return level if ceiling is None or ceiling == level else max(level, ceiling, key=LEVELS.index)


class Levels:
    def __init__(self, vault: Vault, profile: Profile, select: Collection[str]) -> None:
        self._vault, self._profile = vault, profile
        config = vault.config
        self.rules = {rule.name: rule for rule in (*CORE_RULES, *profile.rules)}
        levels: dict[str, Level] = {name: rule.default for name, rule in self.rules.items()}
        levels.update(profile.levels)
        if vault.readers.need_portable_links:
            levels["unportable-link"] = "error"
        levels.update(config.rules)
        # The selected rules that would not run, or not be fixed, otherwise.
        self.requested = sorted(
            name
            for name, rule in self.rules.items()
            if name in select and (levels[name] == "off" or rule.fix_on_request)
        )
        levels.update({name: "warning" for name in self.requested if levels[name] == "off"})
        self._levels = levels
        self._unwritten = config.unwritten_links or profile.unwritten_links

    def is_enabled(self, name: str) -> bool:
        """Whether the rule is on for any file."""
        overriding = (entry.rules.get(name, "off") for entry in self._vault.config.overrides)
        return any(level != "off" for level in (self._levels[name], *overriding))

    def _set_by_owner(self, diagnostic: Diagnostic) -> Level | None:
        vault, name = self._vault, diagnostic.rule
        for override in reversed(vault.config.overrides):
            if name in override.rules and override.files.match(vault.pattern_path(diagnostic.path)):
                return override.rules[name]
        if name in vault.config.rules:
            return self._levels[name]
        return None

    def of(self, diagnostic: Diagnostic) -> Level:
        vault, name = self._vault, diagnostic.rule
        if diagnostic.kind == UNREPORTED and not _is_old_address(vault, diagnostic):
            return "off"
        if (level := self._set_by_owner(diagnostic)) is None:
            level = _under_readers(vault, diagnostic, self._levels[name])
            level = _milder(_milder(level, diagnostic.severity), self._profile.ceiling(diagnostic))
        if _milder(level, self._unwritten) != level and is_unwritten(vault, diagnostic):
            return _milder(level, self._unwritten)
        if diagnostic.kind == UNSURE:
            level = _milder(level, "warning")
        return _milder(level, self.rules[name].milder.get(diagnostic.kind))

    def of_lost(self, diagnostic: Diagnostic, link: Link) -> Level:
        """The level of a link whose file a change took away. No reader or profile softens it."""
        if level := self._set_by_owner(diagnostic):
            return level
        if link.form.place == "comment" and not link.form.role:
            return "info"
        return "error" if link.form.is_followed else "warning"


def _under_readers(vault: Vault, diagnostic: Diagnostic, level: Level) -> Level:
    readers = vault.readers
    is_in_one = diagnostic.trouble == "unportable" and diagnostic.kind == IN_ONE_READER
    if (is_in_one or diagnostic.trouble in DEAD) and readers.is_lenient(diagnostic.path):
        return _milder(level, "warning")
    return "error" if is_in_one and readers.are_listed and level == "warning" else level


def _is_old_address(vault: Vault, diagnostic: Diagnostic) -> bool:
    """Whether the link is a full address of the site, at which a file was until it was renamed."""
    if diagnostic.link is None or diagnostic.link.form.tag != "host":
        return False
    from vault_lint.links.history import renamed_page

    return renamed_page(vault, diagnostic.path, diagnostic.link) is not None


def is_unwritten(vault: Vault, diagnostic: Diagnostic) -> bool:
    """Whether nothing suggests that a plain wikilink was meant for a note that exists."""
    if diagnostic.kind != "unwritten" or diagnostic.link is None:
        return False
    from vault_lint.links.history import renamed_file
    from vault_lint.links.suggestions import cut_at_hash, suggest

    path = diagnostic.link.path
    found = suggest(vault, path)
    if (found and found.kind not in ("similar", "heading")) or cut_at_hash(vault, diagnostic.link):
        return False
    return renamed_file(vault, diagnostic.path, path) is None
