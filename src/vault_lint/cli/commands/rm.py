import os

import click

from vault_lint.cli.writing import WriteFlags, draft_of_whole_vaults, finish_refactoring, refactoring_options
from vault_lint.model.shell import expand_wildcards
from vault_lint.refactor.arguments import options_for
from vault_lint.refactor.remove import remove, remove_unused
from vault_lint.workspace.workspace import Options


@click.command()
@click.argument("files", metavar="PATH...", nargs=-1, type=click.Path(readable=False))
@click.option(
    "--to", type=click.Path(readable=False), help="Point the links to the deleted files at this file."
)
@click.option("--unlink", is_flag=True, help="Turn the links to the deleted files into plain text.")
@click.option(
    "--unused", is_flag=True, help="Delete the attachments that nothing uses, in PATH or the whole vault."
)
@refactoring_options
def rm(
    options: Options, flags: WriteFlags, files: tuple[str, ...], to: str | None, unlink: bool, unused: bool
) -> int:
    """Delete files or folders without breaking links.

    `vault-lint undo` restores the files. Those that git cannot give back go to a trash, which vault-lint
    never empties.

    Exits with 2, and changes nothing, if other files link to them and you give neither --to nor --unlink.
    """
    if to is not None and unlink:
        raise click.UsageError("--to cannot be used with --unlink.")
    paths = expand_wildcards(files)
    if unused:
        if to is not None or unlink:
            raise click.UsageError("--unused cannot be used with --to or --unlink.")
        inside = [(os.path.join(path, "any file") if os.path.isdir(path) else path, "") for path in paths]
        draft = draft_of_whole_vaults(options_for(options, inside), flags)
        remove_unused(draft, paths)
        return finish_refactoring(draft, "Delete unused attachments", flags)
    if not paths:
        raise click.UsageError("name the files to delete, or use --unused.")
    draft = draft_of_whole_vaults(options_for(options, [(path, "") for path in paths]), flags)
    remove(draft, paths, to=to, unlinks=unlink)
    others = f", and {len(paths) - 1} more" if paths[1:] else ""
    return finish_refactoring(draft, f"Delete {paths[0]}{others}", flags)
