"""Run the rules over a vault, and apply suppressions and severities."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

from vault_lint.engine.severity import Levels
from vault_lint.engine.suppression import UNUSED, Raw, unsuppressed
from vault_lint.engine.workspace import Workspace
from vault_lint.model.finding import Fault, Severity
from vault_lint.model.paths import is_hidden
from vault_lint.rules.rule import Rule
from vault_lint.rules.schema import configured_schemas
from vault_lint.vault.vault import Vault


class Hit(NamedTuple):
    """A fault that counts."""

    rule: Rule
    severity: Severity
    fault: Fault


def rules_to_run(levels: Levels) -> list[Rule]:
    """Judging suppressions takes every enabled rule, even where only that verdict is reported."""
    judging = levels.is_reported(UNUSED)
    return [
        rule
        for name, rule in levels.rules.items()
        if levels.is_reported(name) or (judging and levels.is_enabled(name))
    ]


def run_rules(
    workspace: Workspace,
    only: Collection[str] | None = None,
    *,
    names: bool = True,
    edited: Collection[str] | None = None,
) -> list[Hit]:
    """The hits within the workspace's scope, in no order.

    Rules about one file are asked about `only` those documents, if given. Without `names`, rules
    that depend on nothing but the list of paths are left out. Rules that depend on one file alone are
    asked about just the `edited` ones, if given.
    """
    vault, levels = workspace.vault, Levels(workspace)
    vault.derived(configured_schemas)  # a broken schema stops the run, even if no note needs it
    rules = [rule for rule in rules_to_run(levels) if names or rule.scope != "names"]
    paths = vault.checked if only is None else sorted(only)
    if workspace.scope != ("",):
        paths = list(filter(workspace.in_scope, paths))
    raw = list(_faults(vault, rules, paths, edited))
    raw += [(levels.rules["unreadable-file"], fault) for fault in _unreadable_folders(vault)]
    if workspace.scope != ("",):
        raw = [(rule, fault) for rule, fault in raw if workspace.in_scope(fault.path)]
    ran = {rule.name for rule in rules}
    reported = set(filter(levels.is_reported, levels.rules))
    hits = []
    for rule, fault in unsuppressed(vault, raw, ran):
        if rule.name in reported and (level := levels.of(rule, fault)) != "off":
            hits.append(Hit(rule, level, fault))
    return hits


def _faults(
    vault: Vault, rules: list[Rule], paths: list[str], edited: Collection[str] | None
) -> Iterator[Raw]:
    summaries = own = vault.summaries(paths)
    if edited is not None:
        # A suppression would seem unused if its rule were not asked.
        own = {path: one for path, one in summaries.items() if path in edited or "suppressions" in one.traits}
    for rule in rules:
        if rule.check_files:
            asked = own if rule.scope == "note" else summaries
            yield from [(rule, fault) for fault in rule.check_files(vault, asked)]
        elif rule.check_vault:
            if rule.scope == "vault":
                vault.load(vault.checked)
            yield from [(rule, fault) for fault in rule.check_vault(vault)]


def _unreadable_folders(vault: Vault) -> Iterator[Fault]:
    for folder, reason in vault.snapshot.unreadable_folders.items():
        if not is_hidden(folder) and not vault.is_excluded(folder + "/"):
            yield Fault(folder, None, f"this folder cannot be listed: {reason}")
