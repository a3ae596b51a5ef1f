"""Run the rules on files, and record what each file's checks read."""

from collections.abc import Iterator, Sequence
from typing import Any

from vault_lint.engine.severity import Levels
from vault_lint.engine.suppression import unsuppressed
from vault_lint.files.codec import pack_diagnostic
from vault_lint.model.note import kind_of
from vault_lint.rules.link_diagnostics import LINK_RULES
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
        if not (is_file or task in vault.settings_files) or not vault.is_checked(task):
            return ()
        ctx, checks = Context(vault, task), self._of_attachments
        if kind_of(task):
            checks = self._of_documents if is_file else self._of_settings
            # So that a file whose links may lead elsewhere is stale, whichever rules are on.
            _ = ctx.outcomes, ctx.references
        elif vault.listing.is_parsed(task):
            checks, _ = self._of_readers_files if is_file else self._of_links, ctx.outcomes
        found = [(name, diagnostic) for name, check in checks for diagnostic in check(ctx)]
        if ctx.note.suppressions:
            found = list(unsuppressed(ctx, found, self._names))
        return tuple(pack_diagnostic(diagnostic, name) for name, diagnostic in found) if found else ()

    def run(self, tasks: Sequence[str]) -> Iterator[tuple[str, Rows, set[str]]]:
        """Each task with its diagnostics and the keys that it read."""
        for task, (rows, read) in record_each(self._vault, self._find, tasks, self._parsed):
            read.discard(keys.content(task))  # a changed file is stale anyway
            yield task, rows, read

    def _parsed(self, tasks: Sequence[str]) -> Sequence[str]:
        vault = self._vault
        vault.load(task for task in tasks if not vault.parsed.has(task) and vault.is_checked_document(task))
        return tasks
