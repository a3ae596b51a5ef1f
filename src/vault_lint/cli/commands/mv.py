import click

from vault_lint.cli.writing import (
    WriteFlags,
    draft_of_whole_vaults,
    finish_refactoring,
    refactoring_options,
    start_draft,
)
from vault_lint.model.shell import expand_wildcards
from vault_lint.refactor.arguments import options_for
from vault_lint.refactor.move import add_pattern, add_requests, into_folder, title_of
from vault_lint.workspace.opening import open_workspace
from vault_lint.workspace.workspace import Options


@click.command()
@click.argument("places", metavar="OLD... NEW", nargs=-1, type=click.Path(readable=False))
@click.option(
    "--regex", is_flag=True, help="Take OLD as a regular expression for paths, and NEW as its replacement."
)
@click.option(
    "--force", is_flag=True, help="Allow a move that changes which files are ignored, published or filtered."
)
@refactoring_options
def mv(options: Options, flags: WriteFlags, places: tuple[str, ...], regex: bool, force: bool) -> int:
    r"""Move or rename files or folders, and update links to them.

    If NEW is a folder or ends in a slash, the files are moved into it. To rename a heading, write
    'Note.md#Old' 'Note.md#New'. `vault-lint undo` reverts the changes.

    With --regex, every file whose path in the vault matches is moved, as in
    '^Days/(\d{4})-' 'Days/\1/\1-'.

    Exits with 2, and changes nothing, if a link would break, a file would be overwritten, or a private
    file would be exposed.
    """
    if regex:
        if len(places) != 2:
            raise click.UsageError("--regex takes a pattern and a replacement; quote each for the shell.")
        draft = start_draft([open_workspace(options)._replace(scope=("",))], flags)
        add_pattern(draft, draft.named[0], places[0], places[1], force)
        return finish_refactoring(draft, f"Move {places[0]} to {places[1]}", flags, "the move")
    if len(places) < 2:
        raise click.UsageError("give a source and a destination, as in `vault-lint mv Old.md Plans/New.md`.")
    requests = into_folder(expand_wildcards(places[:-1]), places[-1])
    draft = draft_of_whole_vaults(options_for(options, requests), flags)
    add_requests(draft, requests, force=force)
    return finish_refactoring(draft, title_of(requests), flags, "the move")
