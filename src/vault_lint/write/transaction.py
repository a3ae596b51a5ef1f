"""Write a draft: all of it or none, with a journal first."""

import os
import secrets
import signal
import stat
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from vault_lint.engine.workspace import shown_path
from vault_lint.files.interruption import INTERRUPTED
from vault_lint.files.snapshot import Snapshot
from vault_lint.model.errors import VaultLintError
from vault_lint.model.paths import fold, folder_of, folders_holding, folders_up, join
from vault_lint.model.plan import Move
from vault_lint.write import attributes, disk, index
from vault_lint.write.draft import Draft
from vault_lint.write.journal import Deleted, Journal, Journals, Written, digest, locked
from vault_lint.write.messages import listed_paths
from vault_lint.write.move_chain import MoveChain
from vault_lint.write.progress import find_progress
from vault_lint.write.rollback import check_rollback, roll_back
from vault_lint.write.stage import Change
from vault_lint.write.writer import Writer, check_unchanged

_IN_USE = " (close any program or terminal that has it open)"
_ENDING_SIGNALS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]


def write(draft: Draft, title: str) -> None:
    """Write the draft, or roll back and raise VaultLintError or KeyboardInterrupt. `undo` shows `title`."""
    changes, snapshot = draft.changes, draft.snapshot
    if not changes:
        return
    with locked(snapshot) as journals, signals_held() as stop_if_asked:
        if os.path.lexists(journals.unfinished):
            raise VaultLintError(INTERRUPTED)
        try:
            journal = _journal(draft, title)
            journals.begin(journal)
        except OSError as error:
            raise VaultLintError(f"{explain(error)}; nothing was changed") from None
        writer = Writer(snapshot, journal, stop_if_asked)
        try:
            writer.edit([change for change in changes if None not in (change.before, change.after)])
            writer.delete([change for change in changes if change.is_deleted])
            writer.move()
            writer.create([change for change in changes if change.is_created])
            _remove_emptied(draft, journal)
            stop_if_asked()
            journals.finish()
        except BaseException as error:
            _recover(snapshot, journals, writer.so_far(), error)
            if not isinstance(error, OSError | VaultLintError):
                raise
            stop_if_asked()  # Ctrl-C ends git too
            raise VaultLintError(f"{explain(error)}; nothing was changed") from None


def _recover(snapshot: Snapshot, journals: Journals, done: Journal, error: BaseException) -> None:
    """Roll back a write that failed. If a file cannot be restored, keep the journal and say so."""
    try:
        unstaging = check_rollback(snapshot, done, find_progress(snapshot.top, done))
        left = roll_back(snapshot, done, unstaging)
        if not left:
            journals.discard()
        elif os.path.lexists(journals.unfinished):
            journals.finish()
    except (OSError, VaultLintError) as second:
        raise VaultLintError(
            f"{explain(error)}\nRolling back failed too: {explain(second)}\n"
            "Nothing is lost: fix the cause, then run `vault-lint undo`."
        ) from None
    if names := listed_paths(snapshot.top, left):
        raise VaultLintError(
            f"{explain(error)}\nThe write is rolled back, except in {names}, which another program "
            f"changed in the meantime. The old text is kept in {shown_path(journals.finished)}."
        ) from None


def explain(error: BaseException) -> str:
    if isinstance(error, OSError) and error.strerror:
        file = error.filename2 or error.filename
        reason = error.strerror.rstrip(".") + (_IN_USE if disk.is_in_use(error) else "")
        return f"{shown_path(Path(file))}: {reason}" if file else reason
    return str(error) + (_IN_USE if index.is_in_use(error) else "") or "interrupted"


@contextmanager
def signals_held() -> Iterator[Callable[[], None]]:
    """Defer Ctrl-C until the yielded function is called, so that it never cuts a step in half."""
    received: list[int] = []

    def stop_if_asked() -> None:
        if received:
            raise KeyboardInterrupt

    is_main = threading.current_thread() is threading.main_thread()
    numbers = [number for number in _ENDING_SIGNALS if is_main and signal.getsignal(number) != signal.SIG_IGN]
    previous = {number: signal.signal(number, lambda sent, _: received.append(sent)) for number in numbers}
    try:
        yield stop_if_asked
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)


def _journal(draft: Draft, title: str) -> Journal:
    top, repo, token, changes = draft.snapshot.top, draft.snapshot.repo, secrets.token_hex(4), draft.changes
    moves = []
    for number, (old, new) in enumerate(draft.stage.moves):
        # Where case does not count, the new name is taken until the old one has gone.
        aside = join(folder_of(old), f".vault-lint-{token}-{number}.moving")
        moves += [Move(old, aside), Move(aside, new)] if fold(old) == fold(new) else [Move(old, new)]
    created = [Written(one.new, None, digest(one.after or b"")) for one in changes if one.is_created]
    deleted = [_deleted(top, change) for change in changes if change.is_deleted]
    gone = {file.path for file in deleted}
    around = folders_holding([*(path for move in moves for path in move), *gone, *(f.path for f in created)])
    folders = {
        folder: stat.S_IMODE((top / folder).stat().st_mode) if (top / folder).is_dir() else None
        for folder in around
    }
    files = [
        Written(change.old, change.before if change.is_edited else None, digest(change.after))
        for change in changes
        if change.before is not None and change.after is not None
    ]
    entries = index.save(repo, [change.old for change in changes], moves, gone) if repo else {}
    intended = index.only_intended(repo, entries) if repo and (moves or gone) else []
    tags = index.read_flags(repo) if repo and gone else {}
    flags = {path: tag for path, tag in tags.items() if path in gone}
    unread = [change.old for change in changes if change.before is None and change.after is None]
    return Journal(title, token, files, moves, folders, entries, intended, created, deleted, flags, unread)


def _deleted(top: Path, change: Change) -> Deleted:
    check_unchanged(top, change)
    status = (top / change.old).stat()
    mode, created = stat.S_IMODE(status.st_mode), attributes.creation_time(status)
    return Deleted(change.old, change.before or b"", mode, status.st_mtime_ns, created)


def _remove_emptied(draft: Draft, journal: Journal) -> None:
    top, chain = draft.snapshot.top, MoveChain(journal.moves)
    kept = {Path.cwd().resolve(), *draft.original, *draft.snapshot.granted}
    deleted = [chain.places(file.path)[-1] for file in journal.deleted]
    for old in (*deleted, *(old for old, _ in journal.moves)):
        with suppress(OSError):  # the first folder that is not empty
            for folder in folders_up(folder_of(old)):
                if (top / folder).resolve() in kept:
                    break
                (top / folder).rmdir()
    if journal.moves or journal.created or journal.deleted:
        disk.sync_folders([top, *(top / folder for folder in journal.folders)])
