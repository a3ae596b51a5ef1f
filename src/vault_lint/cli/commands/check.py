import sys
from contextlib import suppress
from pathlib import Path

import click
from click.core import ParameterSource

from vault_lint.cli.console import emit
from vault_lint.cli.options import (
    checking_options,
    chosen_mode,
    format_option,
    output_option,
    paths_argument,
)
from vault_lint.cli.reporting import (
    CHECK_FORMATS,
    build_report,
    has_failed,
    keep_report_notes,
    overflows_screen,
    print_report,
    run_hook,
    with_mode,
)
from vault_lint.files.cache import DamagedCacheError
from vault_lint.gate.baseline import BASELINE_NAME
from vault_lint.gate.modes import Mode, check_buffer, run_check, without_file_names
from vault_lint.model.errors import MAX_FILE_BYTES
from vault_lint.model.text import counted
from vault_lint.reports.report import next_steps
from vault_lint.reports.terminal import printable
from vault_lint.workspace.workspace import Options, saving, shown_path


def _record_baseline(options: Options, output_format: str) -> int:
    from vault_lint.cli.output_file import write_baseline  # a plain check does not import the write path

    for result in run_check(options, Mode(), everything=True):
        file = shown_path(result.workspace.root / BASELINE_NAME)
        count = counted(write_baseline(result), "finding")
        done = f"Recorded {count} in {file}. Commit it; later checks leave them out."
        if output_format == "text":
            emit(printable(done) + "\n")
        else:
            options.notify(done)
    return 0


@click.command()
@paths_argument
@click.option("--staged", is_flag=True, help="Report only what the staged changes break.")
@click.option("--since", metavar="REF", help="Report only what broke since this branch forked from REF.")
@click.option(
    "--hook",
    is_flag=True,
    help="For git hooks: check the commit or push in progress, or else the whole vault.",
)
@click.option(
    "--all", "everything", is_flag=True, help="Also report findings that are old or in the baseline."
)
@click.option(
    "--write-baseline",
    "record",
    is_flag=True,
    help="Save the current findings as a baseline, so that later checks skip them.",
)
@click.option(
    "--stdin-filename",
    type=click.Path(path_type=Path, dir_okay=False, readable=False),
    metavar="PATH",
    help="For editors: check stdin as if it were this file, and report on that file alone.",
)
@click.option("--strict", is_flag=True, help="Exit with 1 on warnings too.")
@click.option("--exit-zero", is_flag=True, help="Exit with 0 even if there are errors.")
@click.option("--statistics", is_flag=True, help="Count the findings by rule instead of listing them.")
@format_option(*CHECK_FORMATS)
@output_option
@checking_options
def check(
    options: Options,
    staged: bool,
    since: str | None,
    hook: bool,
    everything: bool,
    record: bool,
    stdin_filename: Path | None,
    strict: bool,
    exit_zero: bool,
    statistics: bool,
    output_format: str,
    verbose: bool,
) -> int:
    """Report broken links, invalid frontmatter and other problems.

    This is the default command. With PATHS, it reports only on those files or folders; their links are
    still looked up in the whole vault.

    In a terminal, many findings are summarized; --format text lists them all.

    Exits with 1 if there are errors.
    """
    mode = chosen_mode(staged, since, hook)
    options = without_file_names(options) if hook else options
    if stdin_filename and (hook or record or mode.kind != "whole" or {*options.paths} - {Path("-")}):
        raise click.UsageError(
            "--stdin-filename checks one file; it cannot be used with other paths, "
            "--staged, --since, --hook or --write-baseline."
        )
    if record:
        if staged or since is not None:
            raise click.UsageError("--write-baseline records the whole vault; drop --staged and --since.")
        return _record_baseline(options, output_format)

    def report_findings(options: Options) -> int:
        if stdin_filename:
            data = sys.stdin.buffer.read(MAX_FILE_BYTES + 1) if sys.stdin else b""
            results = check_buffer(options, stdin_filename, data, use_baseline=not everything)
        else:
            results = run_check(options, mode, everything=everything)
        is_text = output_format in ("text", "grouped")
        if hook and not is_text:
            options.notify(f"checking {mode.describe(everything)}")
        with_info = output_format == "json" or (is_text and (verbose or bool(options.select)))
        report = build_report(results, with_info=with_info)
        if hook or mode.kind != "whole":
            report = with_mode(report, mode, everything)
        failed = has_failed(report, strict=strict)
        is_brief = (
            click.get_current_context().get_parameter_source("output_format") == ParameterSource.DEFAULT
            and not (hook or stdin_filename or statistics or verbose or mode.kind != "whole")
            and all(result.workspace.scope == ("",) for result in results)
            and overflows_screen(report, options.output)
        )
        if output_format != "json":
            compared, is_strict = Mode() if everything else mode, strict and not exit_zero
            steps = next_steps(
                results,
                report.findings,
                compared,
                failed=failed,
                in_hook=hook,
                strict=is_strict,
                is_brief=is_brief,
            )
            report = report._replace(next_steps=steps)
        print_report(report, "brief" if is_brief else output_format, options.output, statistics=statistics)
        if hook:
            keep_report_notes(results)
        click.get_current_context().ensure_object(list).append((results, report))  # `kept` of `cli.run`
        return int(failed and not exit_zero)

    def run(is_backup: bool = False) -> int:
        # A run reads little of the cache. If that turns out damaged, the second try verifies it all first.
        with suppress(DamagedCacheError), saving(options) as first_try:
            return report_findings(first_try._replace(can_restart=not stdin_filename))
        return report_findings(options)

    return run_hook(options, run) if hook else run()
