"""From checked vaults to a printed report and an exit code, for every command that checks."""

import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from vault_lint.cli.console import Notices, emit, is_terminal, terminal_width, wants_colour
from vault_lint.config.reading import SettingsError, read_settings
from vault_lint.config.settings import CONFIG_NAME
from vault_lint.files.repo import find_repo, split_paths
from vault_lint.files.snapshot import read_file
from vault_lint.gate.modes import Mode
from vault_lint.model.errors import VaultLintError
from vault_lint.model.paths import name_of
from vault_lint.reports.report import Report, render_json
from vault_lint.reports.text import render_brief, render_grouped, render_statistics, render_text
from vault_lint.workspace.hints import as_run
from vault_lint.workspace.notices import notices, several_vaults
from vault_lint.workspace.results import Result, finding_order, locate_public, severity_counts
from vault_lint.workspace.workspace import Options, Workspace, shown_path

_MOST_LISTED = 12  # each takes four lines, or more if it wraps
CHECK_FORMATS = ("text", "grouped", "json", "github", "sarif", "gitlab", "markdown", "note")


def print_notices(workspace: Workspace) -> None:
    for notice in notices(workspace):
        workspace.options.notify(notice)


def build_report(results: Sequence[Result], *, with_info: bool) -> Report:
    findings, workspaces = [], [result.workspace for result in results]
    for result in results:
        print_notices(result.workspace)
        for notice in several_vaults(result):
            result.workspace.options.notify(notice)
        wanted = [found for found in result.diagnostics if with_info or found.severity != "info"]
        findings += locate_public(result.workspace, wanted, with_fixes=True)
    return Report(
        sorted(findings, key=finding_order) if len(results) > 1 else findings,
        severity_counts(results),
        sum(result.files for result in results),
        [(shown_path(each.root), each.shown_profile, each.vault.readers.titles) for each in workspaces],
        older=sum(result.older for result in results),
        baselined=sum(result.baselined for result in results),
        command=as_run("vault-lint check", *workspaces) if findings else "",
    )


def with_mode(report: Report, mode: Mode, everything: bool = False) -> Report:
    """Return the report with the words that say what was checked."""
    what = mode.describe(everything)
    is_whole = everything or mode.kind in ("whole", "commit")
    return report._replace(mode=what, which_files=f"of {what}" if is_whole else f"that {what} affect")


def overflows_screen(report: Report, output: Path | None) -> bool:
    """Return whether the whole list would scroll past a person. Some CI runners have a terminal too."""
    return len(report.findings) > _MOST_LISTED and is_terminal(output) and not os.environ.get("CI")


def print_report(
    report: Report, output_format: str, output: Path | None, *, statistics: bool = False
) -> None:
    if output_format == "json":
        emit(render_json(report), output)
    elif output_format == "brief":
        emit(render_brief(report, terminal_width(), wants_colour(output)))
    elif output_format == "grouped":
        emit(render_grouped(report, colour=wants_colour(output)), output)
    elif output_format != "text":
        from vault_lint.reports.ci import RENDERERS, add_to_job_summary

        emit(RENDERERS[output_format](report), output)
        if output_format == "github" and (file := os.environ.get("GITHUB_STEP_SUMMARY")):
            try:
                add_to_job_summary(report, file)
            except OSError as error:
                Notices()(f"the job summary {file} cannot be written: {error.strerror}")
    elif statistics:
        emit(render_statistics(report, wants_colour(output)), output)
    else:
        emit(render_text(report, excerpts=is_terminal(output), colour=wants_colour(output)), output)


def has_failed(report: Report, *, strict: bool = False) -> bool:
    return bool(report.counts.get("error") or (strict and report.counts.get("warning")))


# Backups and report notes, for `check --hook` and `fix --hook`.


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
