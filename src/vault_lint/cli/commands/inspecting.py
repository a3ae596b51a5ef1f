"""`status`, `links`, `review` and `rule`. Each imports its own report, so that none pays for the others."""

import os
from pathlib import Path

import click

from vault_lint.cli.console import emit, is_terminal, screen_for
from vault_lint.cli.options import (
    ANY_PATH,
    checking_options,
    complete_rule,
    format_option,
    output_option,
    paths_argument,
    stale_days_option,
    vault_options,
    verbose_option,
)
from vault_lint.cli.reporting import print_notices
from vault_lint.model.errors import VaultLintError
from vault_lint.profiles import all_rules, rule_name_problem
from vault_lint.vault.names import names_of
from vault_lint.workspace.opening import open_workspace, open_workspaces
from vault_lint.workspace.results import without_private_notes
from vault_lint.workspace.workspace import Options, Workspace

_FOLDER = click.Path(path_type=Path, exists=True, file_okay=False)


def _open_for_report(options: Options) -> Workspace:
    workspace = open_workspace(options)
    print_notices(workspace)
    return without_private_notes(workspace)


@click.command()
@click.argument("paths", nargs=-1, type=ANY_PATH, metavar="[PATH]")
@click.option(
    "--history",
    type=click.IntRange(1, 10_000),
    metavar="N",
    help="Add growth and link health over the last N commits.",
)
@click.option(
    "--min-score", type=click.IntRange(0, 100), metavar="N", help="Exit with 1 if the score is below N."
)
@stale_days_option
@click.option("--project", metavar="NAME", help="Report on one project (projects and memory-mason profiles).")
@click.option(
    "--claude-dir", type=_FOLDER, metavar="DIR", help="Also inspect this Claude Code folder (mnemo profile)."
)
@click.option(
    "--codex-dir", type=_FOLDER, metavar="DIR", help="Also inspect this Codex folder (mnemo profile)."
)
@format_option("text", "markdown", "json", "html")
@output_option
@checking_options
def status(
    options: Options,
    history: int | None,
    min_score: int | None,
    stale_days: int | None,
    project: str | None,
    claude_dir: Path | None,
    codex_dir: Path | None,
    output_format: str,
    verbose: bool,
) -> int:
    """Show a report on the vault's health.

    It covers the whole vault that contains PATH or the current folder, and changes nothing in it. For a
    page to open in a browser, add --output report.html.

    Exits with 1 only if the score is below --min-score.
    """
    from vault_lint.profiles.survey import StatusRequest
    from vault_lint.status.status import render_status_json, render_status_markdown, take_status

    if output_format == "html" and is_terminal(options.output):
        raise click.UsageError("HTML is for a browser; add --output report.html.")
    workspace = _open_for_report(options._replace(leave_no_trace=True))
    request = StatusRequest(verbose, project, stale_days, claude_dir, codex_dir)
    report = take_status(workspace, request, history)
    if output_format == "json":
        shown = render_status_json(report)
    elif output_format == "markdown":
        shown = render_status_markdown(report, verbose)
    elif output_format == "html":
        from vault_lint.status.as_html import render_status_html

        shown = render_status_html(report, verbose)
    else:
        from vault_lint.status.as_text import render_dashboard

        shown = render_dashboard(report, verbose, screen_for(options.output))
    emit(shown, options.output)
    if min_score is not None and report.score.value < min_score:
        options.notify(f"the score is {report.score.value}, below --min-score {min_score}")
        return 1
    return 0


def _destination(workspace: Workspace, to: Path) -> str | None:
    """Return the vault's path for a path from here, or else for a note's name as a link would give it."""
    if to.exists():
        return workspace.vault_path(to)
    match = names_of(workspace.vault).resolve(to.as_posix(), "")
    return match.path if match else None


@click.command()
@paths_argument
@click.option("--to", type=ANY_PATH, help="List only the links to this note, file or folder (its backlinks).")
@click.option(
    "--references", is_flag=True, help="Also list paths in queries, bases, settings and properties."
)
@format_option("text", "json")
@output_option
@vault_options
def links(
    options: Options,
    to: Path | None,
    references: bool,
    output_format: str,
) -> int:
    """List every link and where it leads.

    With PATHS, it lists only the links in those files or folders.
    """
    from vault_lint.reports.link_list import list_links, render_links, render_links_json
    from vault_lint.rules.link_advice import advise_on_name

    workspaces = open_workspaces(options)
    searches = [(workspace, _destination(workspace, to) if to else None) for workspace in workspaces]
    if to and not (searches := [search for search in searches if search[1] is not None]):
        hint = advise_on_name(workspaces[0].vault, to.as_posix()) if workspaces else ""
        raise VaultLintError(f"--to {to}: there is no such file or note{hint}")
    found = [
        link
        for workspace, destination in searches
        for link in list_links(workspace, destination, references=references)
    ]
    if not found:
        options.notify(f"found no links to {to}" if to else "found no links")
    emit(render_links_json(found) if output_format == "json" else render_links(found), options.output)
    return 0


@click.command()
@paths_argument
@click.option("--stamp", is_flag=True, help="Set the review date of the notes in PATHS to today.")
@click.option(
    "--judge",
    metavar="COMMAND",
    help="Ask this command whether the most overdue notes are still valid, and stamp those that are.",
)
@click.option(
    "--judge-timeout",
    type=click.IntRange(1),
    default=300,
    metavar="SECONDS",
    help="How long the --judge command may take. Default: 300.",
)
@click.option(
    "--dry-run", is_flag=True, help="With --stamp or --judge, show what would be stamped, and write nothing."
)
@stale_days_option
@format_option("text", "markdown", "json")
@output_option
@vault_options
def review(
    options: Options,
    stamp: bool,
    judge: str | None,
    judge_timeout: int,
    dry_run: bool,
    stale_days: int | None,
    output_format: str,
) -> int:
    """List the notes that are due for review, most overdue first.

    With PATHS, it lists only those files or folders. With --stamp, PATHS are the notes that you have
    reviewed, by path or by name.

    Exits with 1 if a note could not be stamped, and with 2 if the --judge command failed.
    """
    from vault_lint.review.report import render_review
    from vault_lint.review.running import judge_notes, list_due, stamp_notes

    if stamp and judge is not None:
        raise click.UsageError("--stamp cannot be used with --judge, which stamps the valid notes itself.")
    if stamp and not options.paths:
        raise click.UsageError("--stamp needs the notes that you have reviewed, by path or by name.")
    if judge is not None and not judge.strip():
        raise click.UsageError("--judge needs a command.")
    paths = tuple(filter(os.path.lexists, options.paths)) if stamp else options.paths
    workspace = _open_for_report(options._replace(paths=paths, leave_no_trace=dry_run or not stamp))
    if stamp:
        done = stamp_notes(workspace, options.paths, dry_run=dry_run)
    elif judge:
        done = judge_notes(workspace, stale_days, judge, judge_timeout, dry_run=dry_run)
    else:
        done = list_due(workspace, stale_days)
    emit(render_review(done, output_format, screen_for(options.output)), options.output)
    if done.judge_failure:
        options.notify(done.judge_failure)
        return 2
    return int(bool(done.failed_stamps))


@click.command()
@click.argument("name", required=False, shell_complete=complete_rule)
@format_option("text", "json", "markdown")
@output_option
@verbose_option()
def rule(name: str | None, output_format: str, output: Path | None) -> int:
    """List the rules, or explain one."""
    from vault_lint.cli.output_file import refuse_to_overwrite, vault_folders
    from vault_lint.reports import rule_pages

    if name and (problem := rule_name_problem(name)):
        raise VaultLintError(problem)
    if output:
        refuse_to_overwrite(output, vault_folders(Options()))
    chosen = all_rules()[name] if name else None
    if output_format == "json":
        emit(rule_pages.render_rules_json(chosen), output)
    elif output_format == "markdown":
        emit(rule_pages.render_rules_markdown(chosen), output)
    else:
        emit(rule_pages.render_rule(chosen) if chosen else rule_pages.render_rule_list(), output)
    return 0
