import click

from vault_lint.cli.writing import WriteFlags, draft_of_whole_vaults, finish_refactoring, refactoring_options
from vault_lint.model.shell import expand_wildcards
from vault_lint.refactor.arguments import options_for
from vault_lint.refactor.merge import merge_notes
from vault_lint.workspace.workspace import Options


@click.command()
@click.argument("notes", metavar="NOTE... INTO", nargs=-1, type=click.Path(readable=False))
@refactoring_options
def merge(options: Options, flags: WriteFlags, notes: tuple[str, ...]) -> int:
    """Merge notes into another, and point their links at it.

    The notes are appended to INTO, and deleted. Lists in the frontmatter are united. Where other properties
    clash, INTO keeps its value, and the dropped one is printed. `vault-lint undo` parts the notes again.

    Exits with 2, and changes nothing, if a link would break, a text would be read otherwise, or a private
    note would be exposed.
    """
    if len(notes) < 2:
        raise click.UsageError(
            "name a note and the one that takes it, as in `vault-lint merge Old.md Kept.md`."
        )
    paths, into = expand_wildcards(notes[:-1]), notes[-1]
    draft = draft_of_whole_vaults(options_for(options, [(path, "") for path in (*paths, into)]), flags)
    merge_notes(draft, paths, into)
    others = f" and {len(paths) - 1} more" if paths[1:] else ""
    return finish_refactoring(draft, f"Merge {paths[0]}{others} into {into}", flags, "the merge")
