import click

from vault_lint.cli.writing import (
    WriteFlags,
    draft_of_whole_vaults,
    finish_refactoring,
    refactoring_options,
    start_draft,
)
from vault_lint.refactor.arguments import find_target, options_for
from vault_lint.refactor.retarget import rename_link
from vault_lint.refactor.symbols import rename_property, rename_tag
from vault_lint.workspace.opening import open_workspace
from vault_lint.workspace.workspace import Options


class _Kinds(click.Group):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if not ctx.resilient_parsing and not (args and args[0] in (*self.commands, *ctx.help_option_names)):
            ctx.fail("rename takes link, tag or property first. For a file or heading, use `vault-lint mv`.")
        return super().parse_args(ctx, args)


@click.group(cls=_Kinds)
def rename() -> None:
    """Rename a link target, a tag or a property in every note.

    To rename a file or a heading, use `vault-lint mv`. `vault-lint undo` reverts the changes.
    """


@rename.command()
@click.argument("name")
@click.argument("path", type=click.Path(readable=False))
@refactoring_options
def link(options: Options, flags: WriteFlags, name: str, path: str) -> int:
    """Point all links to NAME at the file PATH.

    NAME does not have to exist. Links keep their style and label. For one heading,
    write 'NAME#Old' 'PATH#New'.
    """
    draft = draft_of_whole_vaults(options_for(options, [(path, "")]), flags)
    workspace, target, fragment = find_target(draft, path)
    name = name[2:-2] if name.startswith("[[") and name.endswith("]]") else name
    rename_link(draft, workspace, name, target, fragment)
    return finish_refactoring(draft, f"Link {name} to {path}", flags)


@rename.command()
@click.argument("old")
@click.argument("new")
@refactoring_options
def tag(options: Options, flags: WriteFlags, old: str, new: str) -> int:
    """Rename a tag, and the tags nested under it.

    It is renamed in notes, queries and Obsidian's settings. The # is optional. If NEW is already in use,
    the two tags are merged.
    """
    workspace = open_workspace(options)
    draft = start_draft([workspace], flags)
    rename_tag(draft, workspace, old, new)
    return finish_refactoring(draft, f"Rename the tag {old} to {new}", flags)


@rename.command("property")
@click.argument("old")
@click.argument("new")
@refactoring_options
def property_(options: Options, flags: WriteFlags, old: str, new: str) -> int:
    """Rename a frontmatter key.

    It is renamed in notes, bases, Dataview's queries and Obsidian's property types. If a note has both
    keys, nothing is written. Schemas, scripts and inline fields that still use OLD are listed.
    """
    workspace = open_workspace(options)
    draft = start_draft([workspace], flags)
    rename_property(draft, workspace, old, new)
    return finish_refactoring(draft, f"Rename the property {old} to {new}", flags)
