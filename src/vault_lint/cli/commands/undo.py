from pathlib import Path

import click

from vault_lint.cli.console import Notices, emit
from vault_lint.cli.options import FOLDER
from vault_lint.edits.undo import take_back
from vault_lint.engine.options import Options
from vault_lint.reports.terminal import printable


@click.command()
@click.option("--vault", type=FOLDER, help="The vault's folder. Default: found from here.")
@click.option("--root", "roots", type=FOLDER, multiple=True, help="A further folder that the write changed.")
@click.option("--verbose", "-v", is_flag=True, help="Show the traceback of a bug.")
def undo(vault: Path | None, roots: tuple[Path, ...], verbose: bool) -> int:
    """Take back the last write, or roll back one that was interrupted.

    Later edits are never overwritten, and HEAD never moves.
    """
    undone, notify = take_back(Options(vault=vault, roots=roots)), Notices()
    for path in undone.left:
        notify(f"{path} has been changed since, and is left as it is")
    verb = "Rolled back the interrupted write" if undone.was_interrupted else "Undid"
    emit(printable(f'{verb} "{undone.title}".') + "\n")
    return 0
