from pathlib import Path

import click

from vault_lint.cli.console import emit
from vault_lint.cli.options import ANY_PATH, format_option, output_option, paths_argument, vault_options
from vault_lint.model.errors import VaultLintError
from vault_lint.reports.link_list import list_links, render_links, render_links_json
from vault_lint.rules.link_advice import advise_on_name
from vault_lint.vault.names import names_of
from vault_lint.workspace.opening import open_workspaces
from vault_lint.workspace.workspace import Options, Workspace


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
@vault_options(rules=False)
def links(
    options: Options,
    to: Path | None,
    references: bool,
    output_format: str,
    output: Path | None,
    verbose: bool,
) -> int:
    """List every link and where it leads.

    With PATHS, it lists only the links in those files or folders.
    """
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
    emit(render_links_json(found) if output_format == "json" else render_links(found), output)
    return 0
