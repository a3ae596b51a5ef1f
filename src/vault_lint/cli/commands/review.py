import os
from pathlib import Path

import click

from vault_lint.cli.console import emit, screen_for
from vault_lint.cli.options import (
    format_option,
    output_option,
    paths_argument,
    stale_days_option,
    vault_options,
)
from vault_lint.cli.reporting import print_notices
from vault_lint.review.report import render_review
from vault_lint.review.running import judge_notes, list_due, stamp_notes
from vault_lint.workspace.opening import open_workspace
from vault_lint.workspace.results import without_private_notes
from vault_lint.workspace.workspace import Options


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
@vault_options(rules=False)
def review(
    options: Options,
    stamp: bool,
    judge: str | None,
    judge_timeout: int,
    dry_run: bool,
    stale_days: int | None,
    output_format: str,
    output: Path | None,
    verbose: bool,
) -> int:
    """List the notes that are due for review, most overdue first.

    With PATHS, it lists only those files or folders. With --stamp, PATHS are the notes that you have
    reviewed, by path or by name.

    Exits with 1 if a note could not be stamped, and with 2 if the --judge command failed.
    """
    if stamp and judge is not None:
        raise click.UsageError("--stamp cannot be used with --judge, which stamps the valid notes itself.")
    if stamp and not options.paths:
        raise click.UsageError("--stamp needs the notes that you have reviewed, by path or by name.")
    if judge is not None and not judge.strip():
        raise click.UsageError("--judge needs a command.")
    paths = tuple(filter(os.path.lexists, options.paths)) if stamp else options.paths
    workspace = open_workspace(options._replace(paths=paths, leave_no_trace=dry_run or not stamp))
    print_notices(workspace)
    workspace = without_private_notes(workspace)
    if stamp:
        done = stamp_notes(workspace, options.paths, dry_run=dry_run)
    elif judge:
        done = judge_notes(workspace, stale_days, judge, judge_timeout, dry_run=dry_run)
    else:
        done = list_due(workspace, stale_days)
    emit(render_review(done, output_format, screen_for(output)), output)
    if done.judge_failure:
        options.notify(done.judge_failure)
        return 2
    return int(bool(done.failed_stamps))
