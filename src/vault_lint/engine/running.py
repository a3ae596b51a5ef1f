"""Run the rules on files, in several processes if there are many, and record what each file's checks read."""

from collections.abc import Iterator, Sequence
from typing import Any

from vault_lint.engine.severity import Levels
from vault_lint.engine.suppression import unsuppressed
from vault_lint.files.codec import pack_diagnostic
from vault_lint.files.workers import CAN_FORK, share_out
from vault_lint.model.note import kind_of
from vault_lint.rules.link_diagnostics import LINK_RULES
from vault_lint.vault import keys
from vault_lint.vault.backlinks import BACKLINKS, build_backlinks
from vault_lint.vault.context import Context
from vault_lint.vault.recording import Probes
from vault_lint.vault.vault import Vault

Rows = tuple[tuple[Any, ...], ...]  # packed diagnostics
Checked = tuple[Rows, tuple[str, ...]]  # with the keys that were read
# The indexes and probes that a worker has read, and whether it has read backlinks. Updates must watch them.
_InUse = tuple[dict[str, str], Probes, bool]
_VAULT_TASK = "\0"  # before a rule's name; no path starts with it
_SAMPLE = 50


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

    def _check(self, task: str) -> Checked:
        rows, read = self._vault.record(self._find, task)
        read.discard(keys.content(task))  # a changed file is stale anyway
        return rows, tuple(read)

    def run(self, tasks: Sequence[str]) -> Iterator[tuple[str, Checked]]:
        vault = self._vault
        processes = vault.effort.processes(len(tasks)) if CAN_FORK else 1
        if processes == 1:
            vault.load(filter(vault.is_checked_document, tasks))
            yield from zip(tasks, map(self._check, tasks), strict=True)
            return
        # Workers inherit the notes, and the indexes and schemas that a sample of the files has called for.
        vault.load(vault.documents)
        sample = tasks[:: len(tasks) // _SAMPLE + 1]
        yield from zip(sample, map(self._check, sample), strict=True)
        # This process takes the notes that it has decoded already.
        rest = sorted(set(tasks).difference(sample), key=lambda task: task not in vault.parsed.decoded)
        for task, (checked, in_use) in share_out(rest, processes, self._check_here, self._check_there):
            if in_use:
                self._watch(*in_use)
            yield task, checked

    def _check_here(self, tasks: Sequence[str]) -> list[tuple[Checked, _InUse | None]]:
        return [(self._check(task), None) for task in tasks]

    def _check_there(self, tasks: Sequence[str]) -> list[tuple[Checked, _InUse | None]]:
        vault, results = self._vault, self._check_here(tasks)
        if results:
            results[0] = results[0][0], (vault.indexes, vault.probes, BACKLINKS in vault.tables)
        return results

    def _watch(self, indexes: dict[str, str], probes: Probes, has_backlinks: bool) -> None:
        self._vault.indexes.update(indexes)
        self._vault.probes.update(probes)
        if has_backlinks:
            build_backlinks(self._vault)
