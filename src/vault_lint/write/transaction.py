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
from vault_lint.write.journal import GIT, TRASH, Deleted, Journal, Journals, Written, digest, locked, undoable
from vault_lint.write.rollback import Rollback

NOT_STAGED = "nothing was staged, because the git directory is read-only"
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
        if any(file == folder.unfinished for folder, file in undoable(snapshot)):
            raise VaultLintError(INTERRUPTED)
        try:
            # Taken before git is asked what it has, so that a later save is noticed.
            stamps = {change.old: _stamp(snapshot.top, change.old) for change in changes if change.is_deleted}
            journal = _journal(draft, title, journals)
            trashed = _trashed(snapshot, journal, journals)
            keeping.secure_old_journal(snapshot.repo, journals)
            journals.begin(keeping.encrypt(snapshot.repo, journal))
        except OSError as error:
            raise VaultLintError(f"{explain(error)}; nothing was changed") from None
        _Writer(draft, journals, journal, stop_if_asked).run(stamps)
        journals.prune()
    return trashed


def _trashed(snapshot: Snapshot, journal: Journal, journals: Journals) -> Trashed | None:
    paths = [file.path for file in journal.deleted if file.kept == TRASH]
    encrypted = keeping.encrypted_paths(snapshot.repo, paths)
    return Trashed(shown_path(journals.kept(journal, TRASH)), len(paths), len(encrypted)) if paths else None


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
    gone, new_files = set(places), [file.path for file in created]
    around = folders_holding([*(path for move in moves for path in move), *gone, *new_files])
    folders = {
        folder: stat.S_IMODE((top / folder).stat().st_mode) if (top / folder).is_dir() else None
        for folder in around
    }
    files = [
        Written(
            change.old,
            change.before if change.is_edited else None,
            digest(change.after),
            _stamp(top, change.old).modified,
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


def _stamp(top: Path, path: str) -> disk.Stamp:
    """Return the file's stamp. Raises VaultLintError if it is absent, or reached through a symlink."""
    refuse_symlink(top, path)
    if not os.path.lexists(top / path):
        name = shown_path(top / path)
        raise VaultLintError(f"{name} is not on disk: it was removed, or a sparse checkout leaves it out")
    return disk.stamp(top / path)


def _deleted(top: Path, path: str, kept: str) -> Deleted:
    status = (top / path).stat()
    return Deleted(path, stat.S_IMODE(status.st_mode), status.st_mtime_ns, disk.creation_time(status), kept)


class _Writer:
    """Records each step that it takes, so that a rollback leaves other programs' changes alone."""

    def __init__(
        self, draft: Draft, journals: Journals, journal: Journal, stop_if_asked: Callable[[], None]
    ) -> None:
        self._draft, self._top, repo = draft, draft.snapshot.top, draft.snapshot.repo
        self._repo = None if repo and repo.is_read_only else repo  # files then move without the index
        self._journals, self._journal, self._stop_if_asked = journals, journal, stop_if_asked
        self._replaced, self._taken = disk.Displaced(), disk.Displaced()
        # Of the displaced files, whose names on disk may be in another Unicode form.
        self._paths: dict[Path, str] = {}
        self._created: set[str] = set()
        self._moved: list[Move] = []
        self._trashed: list[str] = []  # versions that lost their place to an editor's save

    def run(self, stamps: dict[str, disk.Stamp]) -> None:
        changes = self._draft.changes
        try:
            self._edit([change for change in changes if None not in (change.before, change.after)])
            self._delete([change for change in changes if change.is_deleted], stamps)
            self._move()
            self._check_moved([change for change in changes if change.old != change.new])
            self._create([change for change in changes if change.is_created])
            self._tidy_folders()
            self._stop_if_asked()
            self._journals.finish()
        except BaseException as error:
            self._roll_back(error)
            if not isinstance(error, OSError | VaultLintError):
                raise
            self._stop_if_asked()  # Ctrl-C ends git too
            raise VaultLintError(f"{explain(error)}; nothing was changed{in_trash(self._trashed)}") from None

    def _edit(self, changes: list[Change]) -> None:
        """Prepare every file before replacing any, so that a full disk leaves nothing to undo."""
        edited, on_disk = {}, DiskNames()
        for change in changes:
            file = self._unchanged_file(change)
            if change.is_edited:
                scratch = self._top / self._journal.scratch(change.old)
                if not file.stat().st_mode & stat.S_IWUSR or not os.access(file, os.W_OK):
                    raise VaultLintError(f"{shown_path(file)} is read-only")
                with _errors_naming(file):
                    disk.write_new(scratch, change.after or b"", like=file)
                edited[scratch] = change
        with self._replaced:
            for scratch, change in edited.items():
                file = on_disk.of(self._unchanged_file(change))
                self._paths[file] = change.old
                with _errors_naming(file):
                    self._replaced.replace(file, scratch, change.before or b"", change.after or b"")
            disk.sync_folders(scratch.parent for scratch in edited)
            self._replaced.release()

    def _delete(self, changes: list[Change], stamps: dict[str, disk.Stamp]) -> None:
        top, journal, journals = self._top, self._journal, self._journals
        if self._repo:
            keeping.keep_staged_versions(self._repo, journal, journals)
        with self._taken:
            for change in changes:
                file = self._unchanged_file(change)
                self._paths[file] = change.old
                is_intact = partial(_is_intact, change, stamps[change.old])
                with _errors_naming(file):
                    self._taken.take(file, top / journal.scratch(change.old), is_intact)
            self._taken.check()
        folders: list[Path] = []
        for deleted in journal.deleted:
            self._stop_if_asked()
            held = disk.aside(top / journal.scratch(deleted.path))
            with _errors_naming(top / deleted.path):
                if deleted.kept == GIT:
                    disk.remove(held)
                else:
                    folders += journals.keep(held, journal, deleted.kept or TRASH, deleted.path).parents
        disk.sync_folders(folder for folder in folders if folder.is_relative_to(journals.folder))
        if self._repo:
            tracked = [change.old for change in changes if change.old in journal.entries]
            index.update(self._repo, "--force-remove", tracked)

    def _move(self) -> None:
        top, journal = self._top, self._journal
        tracked = journal.entries.keys() - {file.path for file in journal.deleted}
        in_git = {move for path in tracked for move, _ in journal.chain.steps(path) if self._repo}
        for_git_mv = in_git - index.too_many_for_git_mv(journal)
        for is_by_git, group in groupby(journal.moves, for_git_mv.__contains__):
            moves = list(group)
            for batch in index.batches(moves):
                self._stop_if_asked()
                for old, new in batch:
                    refuse_symlink(top, old)
                    self._make_room(new)
                    if not is_by_git:
                        disk.rename(top / old, top / new)
                        self._moved.append(Move(old, new))
                if is_by_git and self._repo:
                    self._moved += batch  # git can fail halfway
                    index.git_mv(self._repo, batch)
            if not is_by_git and self._repo and not in_git.isdisjoint(moves):
                index.move_entries(self._repo, moves, set(journal.intended))

    def _check_moved(self, changes: list[Change]) -> None:
        """Raise ChangedError if a file was saved while it moved, under either of its names."""
        saved = []
        for change in changes:
            old, new = self._top / change.old, self._top / change.new
            if old.is_file() and new.is_file() and not disk.is_same_file(old, new):
                # The save is the latest text, so it is the one that the rollback moves back.
                self._trashed.append(shown_path(self._journals.keep(new, self._journal, TRASH, change.old)))
                disk.rename(old, new)
                self._remove_empty_folders([change.old])
                saved.append(old)
            elif change.after is not None and not disk.holds(new, change.after):
                saved.append(old)
        if saved:
            raise disk.ChangedError(saved[0])

    def _create(self, changes: list[Change]) -> None:
        for change in changes:
            self._stop_if_asked()
            self._make_room(change.new)
            file = self._top / change.new
            with _errors_naming(file):
                disk.create_file(file, change.after or b"", self._top / self._journal.scratch(change.new))
            self._created.add(change.new)

    def _tidy_folders(self) -> None:
        journal = self._journal
        deleted = [journal.chain.end(file.path) for file in journal.deleted]
        self._remove_empty_folders([*deleted, *(old for old, _ in journal.moves)])
        if journal.moves or journal.created or journal.deleted:
            disk.sync_folders([self._top, *(self._top / folder for folder in journal.folders)])

    def _remove_empty_folders(self, vacated: list[str]) -> None:
        kept = {Path.cwd().resolve(), *self._draft.original, *self._draft.snapshot.granted}
        for path in vacated:
            with suppress(OSError):  # the first folder that is not empty
                for folder in folders_up(folder_of(path)):
                    if (self._top / folder).resolve() in kept:
                        break
                    (self._top / folder).rmdir()

    def _unchanged_file(self, change: Change) -> Path:
        """Return the file that is to change. Raises VaultLintError unless it is as it was read."""
        self._stop_if_asked()
        _stamp(self._top, change.old)
        file = self._top / change.old
        if change.before is not None and read_file(str(file)) != change.before:
            raise VaultLintError(f"{shown_path(file)} has changed since it was read; run the command again")
        return file

    def _make_room(self, path: str) -> None:
        """Make the path's folder. Raises VaultLintError if the name is taken."""
        refuse_symlink(self._top, path)
        if os.path.lexists(file := self._top / path):
            raise VaultLintError(f"{shown_path(file)} exists, and nothing is ever overwritten")
        file.parent.mkdir(parents=True, exist_ok=True)

    def _done_so_far(self) -> Journal:
        journal = self._journal
        written = self._created.union(
            self._paths[file] for file in (*self._replaced.files, *self._taken.files)
        )
        return replace(
            journal,
            files=[file if file.path in written else file._replace(before=None) for file in journal.files],
            moves=self._moved,
            created=[file for file in journal.created if file.path in written],
            deleted=[file for file in journal.deleted if file.path in written],
        )

    def _roll_back(self, error: BaseException) -> None:
        """Take back what is done. If a file cannot be restored, keep the journal and raise VaultLintError."""
        snapshot, journals = self._draft.snapshot, self._journals
        try:
            self._trashed += Rollback(snapshot, journals, self._journal).clear_scratch_files()
            rollback = Rollback(snapshot, journals, self._done_so_far())
            left = rollback.restore(rollback.prepare(rollback.progress()))
            if not left:
                journals.discard(journals.unfinished)
            elif os.path.lexists(journals.unfinished):
                journals.finish()
        except (OSError, VaultLintError) as second:
            raise VaultLintError(
                f"{explain(error)}\nRolling back failed too: {explain(second)}\n"
                "Nothing is lost: fix the cause, then run `vault-lint undo`."
            ) from None
        if names := listed_paths(self._top, left):
            raise VaultLintError(
                f"{explain(error)}\nThe write is rolled back, except in {names}, which another program "
                f"changed in the meantime. The old text is kept in {shown_path(journals.last)}."
                + in_trash(self._trashed)
            ) from None


def _is_intact(change: Change, stamp: disk.Stamp, file: Path) -> bool:
    now = disk.stamp(file)
    is_untouched = (now.size, now.modified) == (stamp.size, stamp.modified)
    return is_untouched and (change.before is None or disk.holds(file, change.before))


@contextmanager
def _errors_naming(file: Path) -> Iterator[None]:
    """Make errors name `file`, since a scratch file's name would mean nothing to the user."""
    try:
        yield
    except OSError as error:
        error.filename, error.filename2 = str(file), None
        raise


# Undo uses these too.


def in_trash(files: Sequence[str]) -> str:
    """Return a line about the versions that lost their place to an editor's save, or ""."""
    return f"\nAnother version is kept as {', '.join(first_few(files))}" if files else ""


def explain(error: BaseException) -> str:
    if isinstance(error, OSError) and error.strerror:
        file = error.filename2 or error.filename
        reason = error.strerror.rstrip(".") + (_IN_USE if disk.is_in_use(error) else "")
        return f"{shown_path(Path(file))}: {reason}" if file else reason
    return (str(error) or "interrupted") + (_IN_USE if index.is_in_use(error) else "")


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


def refuse_symlink(top: Path, path: str) -> None:
    if link := disk.first_symlink(top, path):
        raise VaultLintError(f"{shown_path(link)} is a symlink, and nothing is written through one")
