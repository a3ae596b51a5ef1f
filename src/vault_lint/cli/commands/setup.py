"""`init` and `lsp`, which bring vault-lint to a repository and to an editor."""

from importlib.util import find_spec

import click

from vault_lint.agents.contracts import AGENTS
from vault_lint.cli.console import emit
from vault_lint.cli.options import checking_options, vault_options
from vault_lint.model.errors import VaultLintError
from vault_lint.workspace.opening import follow_profile, starting_points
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
@vault_options
def init(
    options: Options,
    infer_schemas: bool,
    agents: tuple[str, ...],
    repo: str | None,
    rev: str | None,
    dry_run: bool,
) -> int:
    """Create a config, a pre-commit hook and a GitHub workflow.

    The config is based on what the vault contains. Existing files are kept or added to, never overwritten.
    """
    from vault_lint.init.origin import choose_origin
    from vault_lint.init.setup import draft_setup, render_drafts, set_up

    options = options._replace(leave_no_trace=dry_run)
    setup = draft_setup(options, choose_origin(repo, rev), infer_schemas=infer_schemas, agents=agents)
    emit(render_drafts(setup) if dry_run else set_up(options, setup))
    return 0


@click.command()
@click.option("--stdio", is_flag=True, hidden=True, expose_value=False)  # some editors always pass it
@checking_options
def lsp(options: Options, verbose: bool) -> int:
    """Run the language server, for editors.

    The editor starts it, and talks to it on stdin and stdout. It needs vault-lint to be installed with
    the `lsp` extra.
    """
    if find_spec("pygls") is None:
        raise VaultLintError(
            'the language server needs the "lsp" extra. Install vault-lint again with it: '
            '`pip install ".[lsp]"` in a clone, or `pip install "vault-lint[lsp] @ git+URL"` with '
            "the repository's URL. With pipx, use `pipx install --force` in the same way"
        )
    from vault_lint.lsp.server import serve

    starting_points(options)  # so that a wrong flag is reported before the server starts
    return serve(follow_profile(options), verbose=verbose)
