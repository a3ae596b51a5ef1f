"""Backups and report notes for `check --hook` and `fix --hook`."""

import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from vault_lint.config.reading import SettingsError, read_settings
from vault_lint.config.settings import CONFIG_NAME
from vault_lint.files.repo import find_repo, split_paths
from vault_lint.files.snapshot import read_file
from vault_lint.model.errors import VaultLintError
from vault_lint.model.paths import name_of
from vault_lint.workspace.results import Result
from vault_lint.workspace.workspace import Options


def run_hook(options: Options, hook: Callable[[bool], int]) -> int:
    """Call `hook`, whose argument says whether the commit is a backup that must pass.

    Obsidian Git makes those on a timer. If a hook fails it stops pushing, and nobody reads why.
    """
    if not (os.environ.get("OBSIDIAN_GIT") == "1" and _passes_backups(options)):
        return hook(False)
    try:
        if not hook(True):
            return 0
    except Exception as error:
        options.notify(str(error) if isinstance(error, VaultLintError) else f"internal error: {error!r}")
    options.notify('this commit is a backup by Obsidian Git, so backups = "pass" lets it through')
    return 0


def _passes_backups(options: Options) -> bool:
    """Return whether a config in the repository has `backups = "pass"`.

    This reads no more of the config than it must, since a mistake elsewhere in it must not stop the backup.
    """
    configs = [options.config.resolve()] if options.config else []
    if not configs and (repo := find_repo(Path.cwd())):
        listed = split_paths(repo.run("ls-files", "-z", "--cached", "--others", "--exclude-standard"))
        found = (
            Path(os.path.realpath(repo.top / path))
            for path in {CONFIG_NAME, *listed}
            if name_of(path) == CONFIG_NAME
        )
        configs = [config for config in found if config.is_relative_to(repo.top)]
    for config in configs:
        with suppress(OSError, SettingsError):
            if read_settings(read_file(str(config)), "TOML").value.get("backups") == "pass":
                return True
    return False


def keep_report_notes(results: Sequence[Result]) -> None:
    for result in results:
        if name := result.workspace.vault.config.report_note:
            from vault_lint.cli.output_file import keep_report_note

            keep_report_note(result, name)
