"""One package for each kind of vault. CONTRIBUTING.md lists the files that a package has."""

from functools import cache
from importlib import import_module

from vault_lint.config.settings import PROFILE_NAMES
from vault_lint.model.errors import VaultLintError
from vault_lint.model.hints import did_you_mean
from vault_lint.profiles.profile import Profile
from vault_lint.rules.core import CORE_RULES
from vault_lint.rules.rule import Rule


def profile_named(name: str) -> type[Profile]:
    """Import the profile's package, and no other's."""
    if name not in PROFILE_NAMES:
        raise VaultLintError(f'unknown profile "{name}"; known: {", ".join(PROFILE_NAMES)}')
    if name == Profile.name:
        return Profile
    profile: type[Profile] = import_module(f"{__name__}.{name.replace('-', '_')}").PROFILE
    return profile


def all_profiles() -> dict[str, type[Profile]]:
    return {name: profile_named(name) for name in sorted(PROFILE_NAMES)}


@cache
def all_rules() -> dict[str, Rule]:
    added = (rule for profile in all_profiles().values() for rule in profile.rules)
    rules: dict[str, Rule] = {}
    for rule in (*CORE_RULES, *added):
        rules.setdefault(rule.name, rule)  # where profiles share a name, the first has the manual page
    return rules


def rule_name_problem(name: str) -> str:
    """What is wrong with the name of a rule, or "" if there is such a rule."""
    if any(rule.name == name for rule in CORE_RULES) or name in all_rules():
        return ""
    return f'unknown rule "{name}"{did_you_mean(name, all_rules()) or "; `vault-lint rule` lists them"}'
