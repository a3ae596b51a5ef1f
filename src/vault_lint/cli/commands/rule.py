from pathlib import Path

import click

from vault_lint.cli.console import emit
from vault_lint.cli.options import complete_rule, format_option, output_option, traceback_option
from vault_lint.cli.output_file import refuse_to_overwrite, vault_folders
from vault_lint.model.errors import VaultLintError
from vault_lint.profiles import all_rules, rule_name_problem
from vault_lint.reports import rule_pages
from vault_lint.workspace.workspace import Options


@click.command()
@click.argument("name", required=False, shell_complete=complete_rule)
@format_option("text", "json", "markdown")
@output_option
@traceback_option
def rule(name: str | None, output_format: str, output: Path | None) -> int:
    """List the rules, or explain one."""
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
