from pathlib import Path

import click

from vault_lint.cli.console import emit, is_terminal, screen_for
from vault_lint.cli.options import ANY_PATH, format_option, output_option, stale_days_option, vault_options
from vault_lint.cli.reporting import print_notices
from vault_lint.profiles.survey import StatusRequest
from vault_lint.status.status import Status, render_status_json, render_status_markdown, take_status
from vault_lint.workspace.opening import open_workspace
from vault_lint.workspace.results import without_private_notes
from vault_lint.workspace.workspace import Options

_FOLDER = click.Path(path_type=Path, exists=True, file_okay=False)


def _render(report: Status, output_format: str, output: Path | None, verbose: bool) -> str:
    if output_format == "json":
        return render_status_json(report)
    if output_format == "markdown":
        return render_status_markdown(report, verbose)
    if output_format == "html":
        from vault_lint.status.as_html import render_status_html

        return render_status_html(report, verbose)
    from vault_lint.status.as_text import render_dashboard

    return render_dashboard(report, verbose, screen_for(output))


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
@vault_options()
def status(
    options: Options,
    history: int | None,
    min_score: int | None,
    stale_days: int | None,
    project: str | None,
    claude_dir: Path | None,
    codex_dir: Path | None,
    output_format: str,
    output: Path | None,
    verbose: bool,
) -> int:
    """Show a report on the vault's health.

    It covers the whole vault that contains PATH or the current folder, and changes nothing in it. For a
    page to open in a browser, add --output report.html.

    Exits with 1 only if the score is below --min-score.
    """
    if output_format == "html" and is_terminal(output):
        raise click.UsageError("HTML is for a browser; add --output report.html.")
    workspace = open_workspace(options._replace(leave_no_trace=True))
    print_notices(workspace)
    workspace = without_private_notes(workspace)
    report = take_status(
        workspace, StatusRequest(verbose, project, stale_days, claude_dir, codex_dir), history
    )
    emit(_render(report, output_format, output, verbose), output)
    if min_score is not None and report.score.value < min_score:
        options.notify(f"the score is {report.score.value}, below --min-score {min_score}")
        return 1
    return 0
