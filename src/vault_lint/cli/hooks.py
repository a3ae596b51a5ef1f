"""Backups and report notes for `check --hook` and `fix --hook`, imported only if the vault uses them."""

import os
from collections.abc import Callable, Sequence

from vault_lint.engine.options import Options
from vault_lint.engine.results import Result


def run_hook(options: Options, hook: Callable[[bool], int]) -> int:
    """Call `hook`, whose argument says whether the commit is a backup that must pass."""
    if os.environ.get("OBSIDIAN_GIT") == "1":
        from vault_lint.cli.backups import let_through, passes_backups

        if passes_backups(options):
            return let_through(options, lambda: hook(True))
    return hook(False)


def keep_report_notes(results: Sequence[Result]) -> None:
    for result in results:
        if name := result.workspace.vault.config.report_note:
            from vault_lint.cli.output_file import keep_report_note

            keep_report_note(result, name)
