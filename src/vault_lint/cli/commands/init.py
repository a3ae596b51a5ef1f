import click

from vault_lint.cli.console import emit
from vault_lint.cli.options import vault_options
from vault_lint.engine.options import Options
from vault_lint.onboarding.origin import choose_origin
from vault_lint.onboarding.setup import set_up
from vault_lint.reports.welcome import render_welcome


@click.command()
@click.option("--infer-schemas", is_flag=True, help="Draft a JSON Schema for each type or folder of notes.")
@click.option("--repo", metavar="URL", help="vault-lint's repository. Default: the one that it came from.")
@click.option("--rev", metavar="TAG", help="Its tag or commit to pin. Default: the one that is installed.")
@vault_options(rules=False)
def init(options: Options, infer_schemas: bool, repo: str | None, rev: str | None, verbose: bool) -> int:
    """Write the config, the pre-commit entry and the workflow.

    The config is fitted to the vault. Nothing is overwritten: a file that exists is kept, or added to.
    """
    emit(render_welcome(set_up(options, choose_origin(repo, rev), infer_schemas=infer_schemas)))
    return 0
