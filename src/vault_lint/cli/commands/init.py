import click

from vault_lint.agents.contracts import AGENTS
from vault_lint.cli.console import emit
from vault_lint.cli.options import vault_options
from vault_lint.init.origin import choose_origin
from vault_lint.init.setup import draft_setup, render_drafts, set_up
from vault_lint.workspace.workspace import Options


@click.command()
@click.option("--infer-schemas", is_flag=True, help="Draft a JSON Schema for each type or folder of notes.")
@click.option(
    "--agent",
    "agents",
    type=click.Choice(list(AGENTS)),
    multiple=True,
    metavar="NAME",
    help=f"Also add hooks and a skill for this coding agent to the project: {', '.join(AGENTS)}. Repeatable.",
)
@click.option(
    "--repo",
    metavar="URL",
    help="Where the hook and the workflow get vault-lint. Default: the repository it was installed from.",
)
@click.option("--rev", metavar="TAG", help="The tag or commit to pin. Default: the installed one.")
@click.option("--dry-run", is_flag=True, help="Show what would be written, and write nothing.")
@vault_options(rules=False)
def init(
    options: Options,
    infer_schemas: bool,
    agents: tuple[str, ...],
    repo: str | None,
    rev: str | None,
    dry_run: bool,
    verbose: bool,
) -> int:
    """Create a config, a pre-commit hook and a GitHub workflow.

    The config is based on what the vault contains. Existing files are kept or added to, never overwritten.
    """
    options = options._replace(leave_no_trace=dry_run)
    setup = draft_setup(options, choose_origin(repo, rev), infer_schemas=infer_schemas, agents=agents)
    emit(render_drafts(setup) if dry_run else set_up(options, setup))
    return 0
