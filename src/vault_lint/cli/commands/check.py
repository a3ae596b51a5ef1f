from pathlib import Path

import click

from vault_lint.cli.options import format_option, output_option, paths_argument, vault_options
from vault_lint.cli.reporting import CHECK_FORMATS, build_report, has_failed, print_report
from vault_lint.engine.opening import open_workspaces
from vault_lint.engine.options import Options
from vault_lint.engine.whole import check_whole


@click.command()
@paths_argument
@click.option("--strict", is_flag=True, help="Fail on warnings too.")
@click.option("--exit-zero", is_flag=True, help="Exit with 0 whatever is found.")
@click.option("--statistics", is_flag=True, help="Count the findings by rule in place of listing them.")
@format_option(*CHECK_FORMATS)
@output_option
@vault_options()
def check(
    options: Options,
    strict: bool,
    exit_zero: bool,
    statistics: bool,
    output_format: str,
    output: Path | None,
    verbose: bool,
) -> int:
    """Report findings. This is the default command.

    PATHS narrow the report; links always resolve against the whole vault.
    """
    results = [check_whole(workspace) for workspace in open_workspaces(options)]
    with_info = output_format == "json" or (output_format == "text" and (verbose or bool(options.select)))
    report = build_report(results, with_info=with_info)
    print_report(report, output_format, output, statistics=statistics)
    return int(has_failed(report, strict=strict) and not exit_zero)
