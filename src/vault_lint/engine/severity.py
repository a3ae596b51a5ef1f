"""How much each fault counts: defaults, then the profile, the config, its overrides and the flags."""

from vault_lint.engine.workspace import Workspace
from vault_lint.model.finding import LEVELS, Fault, Level
from vault_lint.rules.core import CORE_RULES
from vault_lint.rules.links import BROKEN_LINK_RULES
from vault_lint.rules.rule import Rule


def _milder(level: Level, ceiling: Level | None) -> Level:
    return level if ceiling is None or ceiling == level else max(level, ceiling, key=LEVELS.index)


class Levels:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        config, profile = workspace.vault.config, workspace.profile
        self.rules = {rule.name: rule for rule in (*CORE_RULES, *profile.rules())}
        levels: dict[str, Level] = {name: rule.default for name, rule in self.rules.items()}
        levels.update(profile.levels)
        if config.reader != "obsidian":
            levels["unportable-link"] = "error"
        if workspace.other_app:
            levels.update(dict.fromkeys(BROKEN_LINK_RULES, "warning"))
        levels.update(config.rules)
        levels.update({name: "warning" for name in workspace.options.select if levels.get(name) == "off"})
        self._levels = levels
        self._unwritten = config.unwritten_links or profile.unwritten_links

    def is_enabled(self, name: str) -> bool:
        """Whether the rule is on for any file, whatever --select and --ignore leave out."""
        overrides = self._workspace.vault.config.overrides
        return self._levels[name] != "off" or any(
            override.rules.get(name, "off") != "off" for override in overrides
        )

    def is_reported(self, name: str) -> bool:
        options = self._workspace.options
        return name not in options.ignore and (
            name in options.select if options.select else self.is_enabled(name)
        )

    def of(self, rule: Rule, fault: Fault) -> Level:
        vault, profile = self._workspace.vault, self._workspace.profile
        level, is_users = self._levels[rule.name], rule.name in vault.config.rules
        for override in vault.config.overrides:
            if rule.name in override.rules and override.files.match(vault.pattern_path(fault.path)):
                level, is_users = override.rules[rule.name], True
        if not is_users:
            level = _milder(level, profile.ceiling(vault, rule.name, fault))
        if (
            rule.name == "broken-link"
            and _milder(level, self._unwritten) != level
            and self.is_unwritten(fault)
        ):
            return _milder(level, self._unwritten)
        return _milder(level, rule.milder.get(fault.kind))

    def is_unwritten(self, fault: Fault) -> bool:
        """Whether nothing suggests that a plain wikilink was meant for a note that exists."""
        if fault.kind != "unwritten" or fault.link is None:
            return False
        from vault_lint.vault.past import Past

        vault, path = self._workspace.vault, fault.link.target.partition("#")[0]
        return vault.leads.find(path) is None and vault.derived(Past).file(fault.path, path) is None
