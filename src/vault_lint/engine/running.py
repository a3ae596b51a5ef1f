"""Run the rules on files, and record what each file's checks read."""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any

from vault_lint.engine.severity import Levels
from vault_lint.engine.suppression import unsuppressed, without_suppressed
from vault_lint.files.codec import pack_diagnostic
from vault_lint.model.note import kind_of
from vault_lint.rules.link_diagnostics import LINK_RULES, unreported_links
from vault_lint.rules.rule import Check
from vault_lint.vault import keys
from vault_lint.vault.context import Context
from vault_lint.vault.sharing import record_each
from vault_lint.vault.vault import Vault

Rows = tuple[tuple[Any, ...], ...]  # packed diagnostics
_VAULT_TASK = "\0"  # before a rule's name; no path starts with it


class Runner:
    def __init__(self, vault: Vault, levels: Levels) -> None:
        self._vault = vault
        rules = [rule for name, rule in levels.rules.items() if levels.is_enabled(name)]
        self._names = {rule.name for rule in rules}
        self._of_documents = [(rule.name, rule.check) for rule in rules if "documents" in rule.inputs]
        self._of_attachments = [(rule.name, rule.check) for rule in rules if "attachments" in rule.inputs]
        self._of_links = [(rule.name, rule.check) for rule in rules if rule.name in LINK_RULES]
        self._of_readers_files = self._of_attachments + self._of_links
        self._of_settings = [(rule.name, rule.check) for rule in rules if "settings" in rule.inputs]
        self.vault_tasks = {_VAULT_TASK + rule.name: rule for rule in rules if "vault" in rule.inputs}

    def _find(self, task: str) -> Rows:
        vault = self._vault
        if task.startswith(_VAULT_TASK):
            rule = self.vault_tasks[task]
            return tuple(pack_diagnostic(found, rule.name) for found in rule.check(Context(vault, "")))
        is_file = vault.listing.is_file(task)
        if not (is_file or task in vault.settings_files):
            return ()
        if vault.is_checked(task):
            checks = self._checks_for(task, is_file)
        elif vault.is_followed(task):
            checks = []
        else:
            return ()
        ctx = Context(vault, task)
        found = [(name, diagnostic) for name, check in checks for diagnostic in check(ctx)]
        unreported = []
        if kind_of(task) or vault.listing.is_parsed(task):
            outcomes = chain(ctx.outcomes, ctx.references)
            unreported = unreported_links(task, outcomes, (diagnostic for _, diagnostic in found))
        if ctx.note.suppressions:
            found = list(unsuppressed(ctx, found, self._names))
            unreported = without_suppressed(ctx, unreported)
        found += [(diagnostic.rule, diagnostic) for diagnostic in unreported]
        return tuple(pack_diagnostic(diagnostic, name) for name, diagnostic in found) if found else ()

    def _checks_for(self, path: str, is_file: bool) -> list[tuple[str, Check]]:
        if kind_of(path):
            return self._of_documents if is_file else self._of_settings
        if self._vault.listing.is_parsed(path):
            return self._of_readers_files if is_file else self._of_links
        return self._of_attachments

    def run(self, tasks: Sequence[str]) -> Iterator[tuple[str, Rows, set[str]]]:
        """Each task with its diagnostics and the keys that it read."""
        for task, (rows, read) in record_each(self._vault, self._find, tasks, self._parsed):
            read.discard(keys.content(task))  # a changed file is stale anyway
            yield task, rows, read

    def _parsed(self, tasks: Sequence[str]) -> Sequence[str]:
        vault = self._vault
        vault.load(task for task in tasks if not vault.parsed.has(task) and vault.is_checked_document(task))
        return tasks
