from collections.abc import Iterator
from functools import partial
from pathlib import Path

import click

from vault_lint.cli.console import Notices, emit
from vault_lint.cli.options import FOLDER, profile_option, verbose_option
from vault_lint.model.text import counted, first_few
from vault_lint.refactor.not_rewritten import notify_of_undo
from vault_lint.reports.terminal import printable_lines
from vault_lint.workspace.opening import follow_profile
from vault_lint.workspace.workspace import Options, shown_path
from vault_lint.write.undo import NOTHING_TO_UNDO, Undone, forget_last_write, history, undo_last_write


def _history_lines(options: Options) -> Iterator[str]:
    for number, journal in enumerate(history(options), 1):
        if journal is None:
            yield f"{number:>2}  {'':<16}  (its journal cannot be used)"
            continue
        files = len(journal.files) + len(journal.created) + len(journal.deleted) + len(journal.unread or ())
        time = journal.time[:16].replace("T", " ")
        yield f"{number:>2}  {time:<16}  {journal.title} ({counted(files, 'file')})"


def _dry_run_lines(undone: Undone) -> Iterator[str]:
    journal, top = undone.journal, undone.top
    for file in journal.created:
        yield f"Would delete {shown_path(top / file.path)}"
    for old, new in reversed(journal.moves):
        if not new.endswith(".moving"):  # halfway through a change of case
            origin = journal.chain.backwards().end(old) if old.endswith(".moving") else old
            yield f"Would move {shown_path(top / new)} back to {shown_path(top / origin)}"
    skipped = {*undone.left, *undone.undone_already}
    for path in (*(file.path for file in journal.edited), *(file.path for file in journal.deleted)):
        if (name := shown_path(top / path)) not in skipped:
            yield f"Would restore {name}"
    yield f'Would undo "{journal.title}". Nothing was written.'


@click.command()
@click.option("--list", "lists", is_flag=True, help="List the writes that can be undone, the next one first.")
@click.option("--dry-run", is_flag=True, help="Show what would be reverted, and write nothing.")
@click.option("--forget", is_flag=True, help="Drop the last write from the history without reverting it.")
@click.option(
    "--vault", type=FOLDER, metavar="DIR", help="The vault's folder. Default: found from the current folder."
)
@profile_option("Find the vault through this profile's settings, if the last command did.")
@click.option(
    "--root",
    "roots",
    type=FOLDER,
    multiple=True,
    metavar="DIR",
    help="Another folder that the last command changed. Repeatable.",
)
@verbose_option()
def undo(
    lists: bool, dry_run: bool, forget: bool, vault: Path | None, profile: str | None, roots: tuple[Path, ...]
) -> int:
    """Revert the last change that vault-lint made to notes.

    That is the last fix, mv, rename, merge, rm, review or custodian run that changed files, even if it
    was interrupted. Run it again to go further back, up to 20 writes. HEAD does not move, and other
    changes are kept. Links that were added since, and that it breaks, are listed.

    Exits with 2, and changes nothing, if you have edited one of those files since.
    """
    notify = Notices()
    options = follow_profile(Options(vault=vault, profile=profile, roots=roots, notify=notify))
    if lists and forget:
        raise click.UsageError("--list cannot be used with --forget.")
    if lists:
        emit(printable_lines(lines := list(_history_lines(options))))
        if not lines:
            notify(NOTHING_TO_UNDO)
        return 0
    if forget:
        title = forget_last_write(options, dry_run=dry_run).title
        emit(printable_lines([f'{"Would forget" if dry_run else "Forgot"} "{title}". No file was changed.']))
        return 0
    leftovers: list[str] = []  # held back, since the undo may be refused
    preview = partial(notify_of_undo, options._replace(notify=leftovers.append))
    undone = undo_last_write(options, preview, dry_run=dry_run)
    for notice in leftovers:
        notify(notice)
    for path in undone.left:
        notify(f"{path} cannot be restored, because it was changed or removed after the write")
    if undone.undone_already:
        notify(f"already reverted: {', '.join(first_few(undone.undone_already))}")
    if dry_run:
        emit(printable_lines(_dry_run_lines(undone)))
        return 0
    if undone.left or undone.undone_already:
        notify("the journal is kept, so `vault-lint undo` can revert those files if they change back")
    verb = "Rolled back the interrupted write" if undone.was_interrupted else "Undid"
    emit(printable_lines([f'{verb} "{undone.journal.title}".']))
    return 0
