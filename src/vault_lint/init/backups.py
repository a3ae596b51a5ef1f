"""The settings for a vault that Obsidian Git backs up."""

import os
import re
from contextlib import suppress
from pathlib import Path

from vault_lint.config.reading import SettingsError, read_settings
from vault_lint.engine.workspace import Workspace, shown_path
from vault_lint.files.snapshot import Snapshot
from vault_lint.init.drafts import Setup, quoted, toml_value, with_lines
from vault_lint.init.habits import UNWRITTEN_LINKS_PASS, anchored
from vault_lint.model.paths import join

_REPORT_NOTE = "Vault problems"
_OPENING_COMMENTS = re.compile(r"\ufeff?(?:(?:#[^\r\n]*\r?\n)+(?=\r?\n|\Z))?")


def _has_obsidian_git(snapshot: Snapshot) -> bool:
    for file in snapshot.root.glob(".*/community-plugins.json"):  # Obsidian's folder can have any dot-name
        with suppress(OSError, SettingsError):
            enabled = read_settings(
                snapshot.read_setting(f"{file.parent.name}/{file.name}") or b"", "JSON"
            ).value
            if isinstance(enabled, list) and "obsidian-git" in enabled:
                return True
    return False


def draft_backups(setup: Setup, workspace: Workspace, config: Path) -> None:
    """Add the backup settings that the config lacks, unless it has `backups` already."""
    if not _has_obsidian_git(workspace.vault.snapshot):
        return
    text = setup.text_of(config)
    if text is not None and toml_value(text, "backups"):
        return
    addition = '\n# A hook that fails would stop Obsidian Git\'s backups.\nbackups = "pass"\n'
    setup.found.append(
        "Obsidian Git is enabled. It stops pushing when a hook fails, so its backups will always pass."
    )
    if not toml_value(text or "", "unwritten-links"):
        addition += '\n# A backup can come before a linked note is written.\nunwritten-links = "warning"\n'
        setup.found.append(f"A backup can come before a linked note is written. {UNWRITTEN_LINKS_PASS}")
    if not (note := toml_value(text or "", "report-note")):
        names = (f"{_REPORT_NOTE}{f' {number}' * (number > 1)}.md" for number in range(1, 1000))
        note = next(name for name in names if not os.path.lexists(workspace.root / name))
        addition += f"\n# The hook lists the findings here, for Obsidian.\nreport-note = {quoted(note)}\n"
    setup.found.append(f'The hook will list the findings in "{shown_path(workspace.root / note)}".')
    if text is None:
        setup.leave_to_user(config, addition)
    else:
        # Later in the file, a key would belong to a table.
        start = opening.end() if (opening := _OPENING_COMMENTS.match(text)) else 0
        addition = addition if start > 1 else addition[1:] + "\n"
        setup.extend(config, with_lines(text, start, addition))
    _ignore(setup, workspace, note)


def _ignore(setup: Setup, workspace: Workspace, note: str) -> None:
    repo, file = workspace.vault.snapshot.repo, workspace.root / ".gitignore"
    if repo and repo.ignores([join(workspace.vault.prefix, note)]):
        return
    addition = f"# vault-lint's report, which every commit rewrites.\n{anchored(note)}\n"
    if not os.path.lexists(file):
        setup.create(file, addition)
    elif (text := setup.text_of(file)) is None:
        setup.leave_to_user(file, addition)
    else:
        setup.extend(file, with_lines(text, len(text), addition))
