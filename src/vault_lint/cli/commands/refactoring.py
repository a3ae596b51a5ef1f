"""`mv`, `rename`, `merge` and `rm`. Each imports its own planner, so that none pays for the others."""

import os
from collections.abc import Sequence
from functools import wraps
from typing import Any

import click

from vault_lint.cli.console import notices_last
from vault_lint.cli.options import TYPED_PATH, Command, format_option, output_option, stacked, vault_options
from vault_lint.cli.reporting import build_report
from vault_lint.cli.writing import (
    WriteFlags,
    apply_draft,
    commit_option,
    dry_run_option,
    print_plan,
    start_draft,
)
from vault_lint.model.shell import expand_wildcards
from vault_lint.refactor.arguments import find_target, options_for
from vault_lint.workspace.opening import open_workspace, open_workspaces
from vault_lint.workspace.workspace import Options
from vault_lint.write.draft import Draft


def _with_flags(command: Command) -> Command:
    """Hand the command the flags of a write as `flags`, and print its notices last."""

    @wraps(command)
    def with_flags(options: Options, dry_run: bool, commit: bool, output_format: str, **given: Any) -> int:
        flags = WriteFlags(dry_run, commit, output_format, options.output)
        with notices_last(options._replace(leave_no_trace=dry_run)) as options:
            return command(options=options, flags=flags, **given)

    return with_flags


_refactoring_options = stacked(
    dry_run_option, commit_option, format_option("text", "json"), output_option, vault_options, _with_flags
)


def _draft_around(paths: Sequence[str], options: Options, flags: WriteFlags) -> Draft:
    """Start a draft of the whole of each vault that holds one of the paths."""
    workspaces = open_workspaces(options_for(options, paths))
    return start_draft((workspace._replace(scope=("",)) for workspace in workspaces), flags)


def _finish(draft: Draft, title: str, flags: WriteFlags, what: str = "the change") -> int:
    """Write the draft and print it, with the new findings that it causes. Returns the exit code."""
    report = build_report(draft.new_findings(), with_info=False)._replace(which_files=f"that {what} affects")
    plan = apply_draft(draft, title, flags)
    print_plan(plan, flags, report if report.findings else None)
    return int(plan.is_rejected)


@click.command()
@click.argument("places", metavar="OLD... NEW", nargs=-1, type=TYPED_PATH)
@click.option(
    "--regex", is_flag=True, help="Take OLD as a regular expression for paths, and NEW as its replacement."
)
@click.option(
    "--force", is_flag=True, help="Allow a move that changes which files are ignored, published or filtered."
)
@_refactoring_options
def mv(options: Options, flags: WriteFlags, places: tuple[str, ...], regex: bool, force: bool) -> int:
    r"""Move or rename files or folders, and update links to them.

    If NEW is a folder or ends in a slash, the files are moved into it. To rename a heading, write
    'Note.md#Old' 'Note.md#New'. `vault-lint undo` reverts the changes.

    With --regex, every file whose path in the vault matches is moved, as in
    '^Days/(\d{4})-' 'Days/\1/\1-'.

    Exits with 2, and changes nothing, if a link would break, a file would be overwritten, or a private
    file would be exposed.
    """
    from vault_lint.refactor.move import add_pattern, add_requests, into_folder, title_of

    if regex:
        if len(places) != 2:
            raise click.UsageError("--regex takes a pattern and a replacement; quote each for the shell.")
        draft = start_draft([open_workspace(options)._replace(scope=("",))], flags)
        add_pattern(draft, draft.named[0], places[0], places[1], force)
        return _finish(draft, f"Move {places[0]} to {places[1]}", flags, "the move")
    if len(places) < 2:
        raise click.UsageError("give a source and a destination, as in `vault-lint mv Old.md Plans/New.md`.")
    requests = into_folder(expand_wildcards(places[:-1]), places[-1])
    draft = _draft_around([old for old, _ in requests], options, flags)
    add_requests(draft, requests, force=force)
    return _finish(draft, title_of(requests), flags, "the move")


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
@click.argument("path", type=TYPED_PATH)
@_refactoring_options
def link(options: Options, flags: WriteFlags, name: str, path: str) -> int:
    """Point all links to NAME at the file PATH.

    NAME does not have to exist. Links keep their style and label. For one heading,
    write 'NAME#Old' 'PATH#New'.
    """
    from vault_lint.refactor.retarget import rename_link

    draft = _draft_around([path], options, flags)
    workspace, target, fragment = find_target(draft, path)
    name = name[2:-2] if name.startswith("[[") and name.endswith("]]") else name
    rename_link(draft, workspace, name, target, fragment)
    return _finish(draft, f"Link {name} to {path}", flags)


@rename.command()
@click.argument("old")
@click.argument("new")
@_refactoring_options
def tag(options: Options, flags: WriteFlags, old: str, new: str) -> int:
    """Rename a tag, and the tags nested under it.

    It is renamed in notes, queries and Obsidian's settings. The # is optional. If NEW is already in use,
    the two tags are merged.
    """
    from vault_lint.refactor.symbols import rename_tag

    draft = start_draft([open_workspace(options)], flags)
    rename_tag(draft, draft.named[0], old, new)
    return _finish(draft, f"Rename the tag {old} to {new}", flags)


@rename.command("property")
@click.argument("old")
@click.argument("new")
@_refactoring_options
def property_(options: Options, flags: WriteFlags, old: str, new: str) -> int:
    """Rename a frontmatter key.

    It is renamed in notes, bases, Dataview's queries and Obsidian's property types. If a note has both
    keys, nothing is written. Schemas, scripts and inline fields that still use OLD are listed.
    """
    from vault_lint.refactor.symbols import rename_property

    draft = start_draft([open_workspace(options)], flags)
    rename_property(draft, draft.named[0], old, new)
    return _finish(draft, f"Rename the property {old} to {new}", flags)


@click.command()
@click.argument("notes", metavar="NOTE... INTO", nargs=-1, type=TYPED_PATH)
@_refactoring_options
def merge(options: Options, flags: WriteFlags, notes: tuple[str, ...]) -> int:
    """Merge notes into another, and point their links at it.

    The notes are appended to INTO, and deleted. Lists in the frontmatter are united. Where other properties
    clash, INTO keeps its value, and the dropped one is printed. `vault-lint undo` parts the notes again.

    Exits with 2, and changes nothing, if a link would break, a text would be read otherwise, or a private
    note would be exposed.
    """
    from vault_lint.refactor.merge import merge_notes

    if len(notes) < 2:
        raise click.UsageError(
            "name a note and the one that takes it, as in `vault-lint merge Old.md Kept.md`."
        )
    paths, into = expand_wildcards(notes[:-1]), notes[-1]
    draft = _draft_around([*paths, into], options, flags)
    merge_notes(draft, paths, into)
    others = f" and {len(paths) - 1} more" if paths[1:] else ""
    return _finish(draft, f"Merge {paths[0]}{others} into {into}", flags, "the merge")


@click.command()
@click.argument("files", metavar="PATH...", nargs=-1, type=TYPED_PATH)
@click.option("--to", type=TYPED_PATH, help="Point the links to the deleted files at this file.")
@click.option("--unlink", is_flag=True, help="Turn the links to the deleted files into plain text.")
@click.option(
    "--unused", is_flag=True, help="Delete the attachments that nothing uses, in PATH or the whole vault."
)
@_refactoring_options
def rm(
    options: Options, flags: WriteFlags, files: tuple[str, ...], to: str | None, unlink: bool, unused: bool
) -> int:
    """Delete files or folders without breaking links.

    `vault-lint undo` restores the files. Those that git cannot give back go to a trash, which vault-lint
    never empties.

    Exits with 2, and changes nothing, if other files link to them and you give neither --to nor --unlink.
    """
    from vault_lint.refactor.remove import remove, remove_unused

    if to is not None and unlink:
        raise click.UsageError("--to cannot be used with --unlink.")
    paths = expand_wildcards(files)
    if unused:
        if to is not None or unlink:
            raise click.UsageError("--unused cannot be used with --to or --unlink.")
        inside = [os.path.join(path, "any file") if os.path.isdir(path) else path for path in paths]
        draft = _draft_around(inside, options, flags)
        remove_unused(draft, paths)
        return _finish(draft, "Delete unused attachments", flags)
    if not paths:
        raise click.UsageError("name the files to delete, or use --unused.")
    draft = _draft_around(paths, options, flags)
    remove(draft, paths, to=to, unlinks=unlink)
    others = f", and {len(paths) - 1} more" if paths[1:] else ""
    return _finish(draft, f"Delete {paths[0]}{others}", flags)
