from pathlib import Path

import click

from vault_lint.cli.console import Notices, emit
from vault_lint.cli.options import FOLDER, profile_option, traceback_option
from vault_lint.engine.opening import follow_profile
from vault_lint.engine.options import Options
from vault_lint.reports.terminal import printable
from vault_lint.write.messages import first_few
from vault_lint.write.undo import undo_last_write


@click.command()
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
@traceback_option
def undo(vault: Path | None, profile: str | None, roots: tuple[Path, ...]) -> int:
    """Revert the last change that vault-lint made to notes.

    That is the last fix, mv, rename, rm, review or custodian run that changed files, even if it was
    interrupted. There is one level of undo. HEAD does not move, and other changes are kept.

    Exits with 2, and changes nothing, if you have edited one of those files since.
    """
    notify = Notices()
    undone = undo_last_write(
        follow_profile(Options(vault=vault, profile=profile, roots=roots, notify=notify))
    )
    for path in undone.left:
        notify(f"{path} could not be restored, because it was changed or removed after the write")
    if undone.undone_already:
        notify(f"already reverted: {', '.join(first_few(undone.undone_already))}")
    if undone.left or undone.undone_already:
        notify("the journal is kept, so `vault-lint undo` can revert those files if they change back")
    verb = "Rolled back the interrupted write" if undone.was_interrupted else "Undid"
    emit(printable(f'{verb} "{undone.title}".') + "\n")
    return 0
