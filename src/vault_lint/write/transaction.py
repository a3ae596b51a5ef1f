"""Write a draft: all of it or none, with a journal first."""

import datetime
import os
import secrets
import signal
import stat
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from vault_lint.files.snapshot import Snapshot, read_file
from vault_lint.files.state import INTERRUPTED
from vault_lint.git.path_spelling import DiskNames
from vault_lint.model.errors import VaultLintError
from vault_lint.model.paths import fold, folder_of, folders_holding, folders_up, join
from vault_lint.model.plan import Move
from vault_lint.model.text import first_few
from vault_lint.workspace.workspace import listed_paths, shown_path
from vault_lint.write import disk, index, keeping
from vault_lint.write.draft import Change, Draft
from vault_lint.write.journal import GIT, TRASH, Deleted, Journal, Journals, Written, digest, locked
from vault_lint.write.rollback import check_rollback, find_progress, is_same_file, roll_back

_IN_USE = " (close any program or terminal that has it open)"
_ENDING_SIGNALS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]


class Trashed(NamedTuple):
    folder: str  # as seen from the current folder
    files: int
    encrypted: int  # how many of them git would have encrypted


def write(draft: Draft, title: str) -> Trashed | None:
    """Write the draft, or roll back and raise VaultLintError or KeyboardInterrupt. `undo` shows `title`.

    Returns what went to the trash, if anything did.
    """
    changes, snapshot = draft.changes, draft.snapshot
    if not changes:
        return None
    with locked(snapshot) as journals, signals_held() as stop_if_asked:
        if os.path.lexists(journals.unfinished):
            raise VaultLintError(INTERRUPTED)
        try:
            # Taken before git is asked what it has, so that a later save is noticed.
            stamps = {change.old: _stamp(snapshot.top, change) for change in changes if change.is_deleted}
            journal = _journal(draft, title, journals)
            trashed = _trashed(snapshot, journal, journals)
            keeping.secure_old_journal(snapshot.repo, journals)
            journals.begin(keeping.encrypt(snapshot.repo, journal))
        except OSError as error:
            raise VaultLintError(f"{explain(error)}; nothing was changed") from None
        writer = _Writer(snapshot, journal, journals, stop_if_asked)
        try:
            writer.edit([change for change in changes if None not in (change.before, change.after)])
            writer.delete([change for change in changes if change.is_deleted], stamps)
            writer.move()
            writer.check_moved(changes)
            writer.create([change for change in changes if change.is_created])
            _remove_emptied(draft, journal)
            stop_if_asked()
            journals.finish()
        except BaseException as error:
            saved = _recover(snapshot, journals, journal, writer.so_far(), error)
            if not isinstance(error, OSError | VaultLintError):
                raise
            stop_if_asked()  # Ctrl-C ends git too
            raise VaultLintError(
                f"{explain(error)}; nothing was changed{in_trash([*writer.trashed, *saved])}"
            ) from None
        journals.prune()
    return trashed


def _trashed(snapshot: Snapshot, journal: Journal, journals: Journals) -> Trashed | None:
    paths = [file.path for file in journal.deleted if file.kept == TRASH]
    encrypted = keeping.encrypted_paths(snapshot.repo, paths)
    return Trashed(shown_path(journals.kept(journal, TRASH)), len(paths), len(encrypted)) if paths else None


def in_trash(files: Sequence[str]) -> str:
    """Return a line about the versions that lost their place to an editor's save, or ""."""
    return f"\nAnother version is kept as {', '.join(first_few(files))}" if files else ""


def _recover(
    snapshot: Snapshot, journals: Journals, journal: Journal, done: Journal, error: BaseException
) -> list[str]:
    """Roll back the part that is `done`, and return the files that went to the trash in doing so.

    If a file cannot be restored, keep the journal and say so.
    """
    try:
        trashed = keeping.clear_scratch_files(snapshot.top, journal, journals)
        unstaging = check_rollback(snapshot, done, journals, find_progress(snapshot.top, done, journals))
        left = roll_back(snapshot, done, journals, unstaging)
        if not left:
            journals.discard(journals.unfinished)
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
            f"changed in the meantime. The old text is kept in {shown_path(journals.last)}."
            + in_trash(trashed)
        ) from None
    return trashed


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


def _journal(draft: Draft, title: str, journals: Journals) -> Journal:
    top, repo, token, changes = draft.snapshot.top, draft.snapshot.repo, secrets.token_hex(4), draft.changes
    moves = []
    for number, (old, new) in enumerate(draft.moves):
        # Where case does not count, the new name is taken until the old one has gone.
        aside = join(folder_of(old), f".vault-lint-{token}-{number}.moving")
        moves += [Move(old, aside), Move(aside, new)] if fold(old) == fold(new) else [Move(old, new)]
    created = [Written(file.new, None, digest(file.after or b"")) for file in changes if file.is_created]
    places = keeping.where_to_keep(repo, [change.old for change in changes if change.is_deleted], journals)
    deleted = [_deleted(top, path, kept) for path, kept in places.items()]
    gone = {file.path for file in deleted}
    around = folders_holding([*(path for move in moves for path in move), *gone, *(f.path for f in created)])
    folders = {
        folder: stat.S_IMODE((top / folder).stat().st_mode) if (top / folder).is_dir() else None
        for folder in around
    }
    files = [
        Written(
            change.old,
            change.before if change.is_edited else None,
            digest(change.after),
            _stamp(top, change)[2],
        )
        for change in changes
        if change.before is not None and change.after is not None
    ]
    entries = index.save(repo, [change.old for change in changes], moves, gone) if repo else {}
    intended = index.only_intended(repo, entries) if repo and (moves or gone) else []
    tags = index.read_flags(repo) if repo and gone else {}
    flags = {path: tag for path, tag in tags.items() if path in gone}
    unread = [change.old for change in changes if change.after is None and not change.is_deleted]
    time = datetime.datetime.now().astimezone().isoformat(timespec="seconds")
    return Journal(
        title, token, files, moves, folders, entries, intended, created, deleted, flags, unread, time
    )


def _stamp(top: Path, change: Change) -> tuple[int, int, int]:
    _check_there(top, change.old)
    return disk.stamp(top / change.old)


def _deleted(top: Path, path: str, kept: str) -> Deleted:
    status = (top / path).stat()
    return Deleted(path, stat.S_IMODE(status.st_mode), status.st_mtime_ns, disk.creation_time(status), kept)


def _remove_emptied(draft: Draft, journal: Journal) -> None:
    top, chain = draft.snapshot.top, journal.chain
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


def refuse_symlink(top: Path, path: str) -> None:
    if link := disk.first_symlink(top, path):
        raise VaultLintError(f"{shown_path(link)} is a symlink, and nothing is written through one")


def _check_there(top: Path, path: str) -> None:
    refuse_symlink(top, path)
    if not os.path.lexists(top / path):
        name = shown_path(top / path)
        raise VaultLintError(f"{name} is not on disk: it was removed, or a sparse checkout leaves it out")


def _check_unchanged(top: Path, change: Change) -> None:
    _check_there(top, change.old)
    if change.before is not None and read_file(str(top / change.old)) != change.before:
        name = shown_path(top / change.old)
        raise VaultLintError(f"{name} has changed since it was read; run the command again")


def _is_intact(change: Change, stamp: tuple[int, int, int], file: Path) -> bool:
    return disk.stamp(file)[1:] == stamp[1:] and (change.before is None or disk.holds(file, change.before))


def _check_free(top: Path, path: str) -> None:
    refuse_symlink(top, path)
    if os.path.lexists(top / path):
        raise VaultLintError(f"{shown_path(top / path)} exists, and nothing is ever overwritten")


class _Writer:
    """Records each step that it takes, so that a rollback leaves other programs' changes alone."""

    def __init__(
        self, snapshot: Snapshot, journal: Journal, journals: Journals, stop_if_asked: Callable[[], None]
    ) -> None:
        self._top, self._repo = snapshot.top, snapshot.repo
        self._journal, self._stop_if_asked = journal, stop_if_asked
        self._journals = journals
        self.trashed: list[str] = []  # moved files whose old name an editor saved to
        self._written: set[str] = set()
        self._moved: list[Move] = []

    def so_far(self) -> Journal:
        journal, written = self._journal, self._written
        return replace(
            journal,
            files=[file if file.path in written else file._replace(before=None) for file in journal.files],
            moves=self._moved,
            created=[file for file in journal.created if file.path in written],
            deleted=[file for file in journal.deleted if file.path in written],
        )

    def edit(self, changes: list[Change]) -> None:
        """Prepare every file before replacing any, so that a full disk leaves nothing to undo."""
        top, edited = self._top, {}
        for change in changes:
            self._stop_if_asked()
            _check_unchanged(top, change)
            if change.is_edited:
                file, scratch = top / change.old, top / self._journal.scratch(change.old)
                if not file.stat().st_mode & stat.S_IWUSR or not os.access(file, os.W_OK):
                    raise VaultLintError(f"{shown_path(file)} is read-only")
                with _errors_naming(file):
                    disk.write_new(scratch, change.after or b"", like=file)
                edited[scratch] = change
        on_disk = DiskNames()
        with self._displacing() as (displaced, files):
            for scratch, change in edited.items():
                self._stop_if_asked()
                _check_unchanged(top, change)
                file = on_disk.of(top / change.old)
                with _errors_naming(file):
                    displaced.replace(file, scratch, change.before or b"", change.after or b"")
                files[file] = change.old
            disk.sync_folders(scratch.parent for scratch in edited)
        displaced.release()

    @contextmanager
    def _displacing(self) -> Iterator[tuple[disk.Displaced, dict[Path, str]]]:
        """Check the displaced files in the end, and put them back on a failure. The caller lists them."""
        displaced, files = disk.Displaced(), dict[Path, str]()
        try:
            yield displaced, files
            displaced.check()
        except BaseException:
            for file in displaced.put_back():
                del files[file]
            raise
        finally:
            self._written.update(files.values())

    def delete(self, changes: list[Change], stamps: dict[str, tuple[int, int, int]]) -> None:
        top, journal = self._top, self._journal
        if self._repo:
            keeping.keep_staged_versions(self._repo, journal, self._journals)
        with self._displacing() as (displaced, files):
            for change in changes:
                self._stop_if_asked()
                _check_unchanged(top, change)
                file, is_intact = top / change.old, partial(_is_intact, change, stamps[change.old])
                with _errors_naming(file):
                    displaced.take(file, top / journal.scratch(change.old), is_intact)
                files[file] = change.old
        places = []
        for deleted in journal.deleted:
            self._stop_if_asked()
            held = disk.aside(top / journal.scratch(deleted.path))
            with _errors_naming(top / deleted.path):
                if deleted.kept == GIT:
                    disk.remove(held)
                else:
                    places.append(self._journals.keep(held, journal, deleted.kept or TRASH, deleted.path))
        state = self._journals.folder
        disk.sync_folders(
            folder for place in places for folder in place.parents if folder.is_relative_to(state)
        )
        if self._repo:
            tracked = [change.old for change in changes if change.old in self._journal.entries]
            index.update(self._repo, "--force-remove", tracked)

    def move(self) -> None:
        top, journal = self._top, self._journal
        chain = journal.chain
        tracked = journal.entries.keys() - {file.path for file in journal.deleted}
        in_git = {move for path in tracked for move, _ in chain.steps(path)}
        for is_tracked, moves in groupby(journal.moves, in_git.__contains__):
            for batch in index.batches(moves):
                self._stop_if_asked()
                for old, new in batch:
                    refuse_symlink(top, old)
                    _check_free(top, new)
                    (top / new).parent.mkdir(parents=True, exist_ok=True)
                    if not is_tracked:
                        disk.rename(top / old, top / new)
                        self._moved.append(Move(old, new))
                if is_tracked and self._repo:
                    self._moved += batch  # git can fail halfway
                    index.git_mv(self._repo, batch)

    def check_moved(self, changes: list[Change]) -> None:
        """Raise ChangedError if a file was saved while it moved, under either of its names."""
        top, saved = self._top, []
        for change in (change for change in changes if change.old != change.new):
            old, new = top / change.old, top / change.new
            if old.is_file() and new.is_file() and not is_same_file(old, new):
                # The save is the latest text, so it is the one that the rollback moves back.
                self.trashed.append(shown_path(self._journals.keep(new, self._journal, TRASH, change.old)))
                disk.rename(old, new)
                with suppress(OSError):
                    for folder in folders_up(folder_of(change.old)):
                        if top / folder != Path.cwd():
                            (top / folder).rmdir()
                saved.append(old)
            elif change.after is not None and not disk.holds(new, change.after):
                saved.append(old)
        if saved:
            raise disk.ChangedError(saved[0])

    def create(self, changes: list[Change]) -> None:
        for change in changes:
            self._stop_if_asked()
            _check_free(self._top, change.new)
            file = self._top / change.new
            file.parent.mkdir(parents=True, exist_ok=True)
            with _errors_naming(file):
                disk.create_file(file, change.after or b"", self._top / self._journal.scratch(change.new))
            self._written.add(change.new)


@contextmanager
def _errors_naming(file: Path) -> Iterator[None]:
    """Make errors name `file`, since a scratch file's name would mean nothing to the user."""
    try:
        yield
    except OSError as error:
        error.filename, error.filename2 = str(file), None
        raise
