import click

from vault_lint.cli.writing import WriteFlags, draft_of_whole_vaults, finish_refactoring, refactoring_options
from vault_lint.model.shell import expand_wildcards
from vault_lint.refactor.arguments import options_for
from vault_lint.refactor.move import add_requests, into_folder, title_of
from vault_lint.workspace.workspace import Options


@click.command()
@click.argument("places", metavar="OLD... NEW", nargs=-1, type=click.Path(readable=False))
@click.option(
    "--force", is_flag=True, help="Allow a move that changes which files are ignored, published or filtered."
)
@refactoring_options
def mv(options: Options, flags: WriteFlags, places: tuple[str, ...], force: bool) -> int:
    """Move or rename files or folders, and update links to them.

    If NEW is a folder or ends in a slash, the files are moved into it. To rename a heading, write
    'Note.md#Old' 'Note.md#New'. `vault-lint undo` reverts the changes.

    Exits with 2, and changes nothing, if a link would break, a file would be overwritten, or a private
    file would be exposed.
    """
    if len(places) < 2:
        raise click.UsageError("give a source and a destination, as in `vault-lint mv Old.md Plans/New.md`.")
    requests = into_folder(expand_wildcards(places[:-1]), places[-1])
    draft = draft_of_whole_vaults(options_for(options, requests), flags)
    add_requests(draft, requests, force=force)
    return finish_refactoring(draft, title_of(requests), flags, "the move")
