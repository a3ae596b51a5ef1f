"""Git's index: reading and setting entries, moving tracked files, and reverting a write in it."""

import os
import shutil
import sys
import tempfile
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from vault_lint.files.repo import EMPTY_BLOBS, GitError, Repo, blob_id, split_paths
from vault_lint.git.trees import intended_paths
from vault_lint.model.counting import grouped
from vault_lint.model.errors import VaultLintError
from vault_lint.model.paths import folder_of, name_of
from vault_lint.model.plan import Move
from vault_lint.workspace.workspace import shown_path
from vault_lint.write import disk
from vault_lint.write.journal import Journal, MoveChain, Written, digest

_MAX_ARGUMENT_CHARACTERS = 24_000  # Windows takes 32,767
_MOST_GIT_MOVES = 50  # each writes the whole index again
Entries = Mapping[str, list[str]]
Flags = Mapping[str, str]  # tags of `git ls-files -v`
_FLAGS = {"--assume-unchanged": ("h", "s"), "--skip-worktree": ("S", "s")}


def read_entries(repo: Repo) -> dict[str, list[str]]:
    """Return each path's "mode blob stage" entries. A path in conflict has several."""
    lines = (line.partition("\t") for line in split_paths(repo.run("ls-files", "-z", "--stage")))
    return grouped((path, fields) for fields, _, path in lines)


def blob_of(entries: Sequence[str]) -> str:
    """Return the blob id of a path's first entry, or "" if it has none."""
    return entries[0].split()[1] if entries else ""


def _with_blob(entries: Sequence[str], blob: str) -> list[str]:
    return [f"{entries[0].split()[0]} {blob} 0"]


def _is_unmerged(entries: Sequence[str]) -> bool:
    return any(not entry.endswith(" 0") for entry in entries)


def read_flags(repo: Repo) -> dict[str, str]:
    """Return the tag of each path that is marked assume-unchanged (h), skip-worktree (S) or both (s)."""
    return {line[2:]: line[0] for line in split_paths(repo.run("ls-files", "-z", "-v")) if line[0] in "hSs"}


def _listing(lines: Iterable[str]) -> bytes:
    return os.fsencode("".join(f"{line}\0" for line in lines))


def update(repo: Repo, option: str, paths: Collection[str]) -> None:
    if paths:
        repo.run("update-index", option, "-z", "--stdin", stdin=_listing(paths))


def set_flags(repo: Repo, flags: Flags) -> None:
    for option, tags in _FLAGS.items():
        update(repo, option, [path for path, tag in flags.items() if tag in tags])


def set_entries(repo: Repo, entries: Entries, flags: Flags) -> None:
    """Set the entries and their flags, which git would drop. An empty list removes the path."""
    if not entries:
        return
    width = id_width(repo)
    lines = [f"0 {'0' * width}\t{path}" for path in entries]
    lines += [f"{entry}\t{path}" for path in entries for entry in entries[path]]
    repo.run("update-index", "-z", "--index-info", stdin=_listing(lines))
    set_flags(repo, {path: flags[path] for path in entries if entries[path] and path in flags})


def id_width(repo: Repo) -> int:
    return 64 if repo.run("rev-parse", "--show-object-format").strip() == b"sha256" else 40


def check_out(repo: Repo, path: str, blob: str, file: Path) -> None:
    """Write a blob to a new, private file, as git would check it out at `path`."""
    disk.write_new(file, b"", mode=disk.PRIVATE)
    with repo.start("cat-file", "--filters", f"--path={path}", blob) as process, file.open("wb") as out:
        assert process.stdout
        shutil.copyfileobj(process.stdout, out)
        repo.finish(process)
        out.flush()
        os.fsync(out.fileno())


def statuses(repo: Repo) -> dict[str, str]:
    """Return the two letters of `git status --short` for each tracked path that differs from HEAD."""
    lines = split_paths(repo.run("status", "--porcelain", "-z", "--no-renames", "--untracked-files=no"))
    return {line[3:]: line[:2] for line in lines}


def store(repo: Repo, path: str | None, data: bytes, likely: str = "") -> str:
    """Store `data` as `git add` would at `path`, or unfiltered without a path, and return its id.

    If the `likely` blob has this text, that is the answer, and no process is started.
    """
    if likely in (blob_id(text, len(likely)) for text in (data, data.replace(b"\r\n", b"\n"))):
        return likely
    filters = "--no-filters" if path is None else f"--path={path}"
    command = ("-c", "core.safecrlf=false", "hash-object", "-w", filters, "--stdin")
    return repo.run(*command, stdin=data).decode().strip()


def refuse_if_locked(repo: Repo) -> None:
    if os.path.lexists(lock := repo.git_dir / "index.lock"):
        raise VaultLintError(f"git is busy; if no git command is running, delete {lock}")


def batches(moves: Iterable[Move]) -> Iterator[list[Move]]:
    """Yield runs of moves that one `git mv` can make: they keep their names and share a new folder."""

    def destination(move: Move) -> str | Move:
        return folder_of(move.new) if name_of(move.old) == name_of(move.new) else move

    for _, group in groupby(moves, destination):
        batch: list[Move] = []
        size = 0
        for move in group:
            if size > _MAX_ARGUMENT_CHARACTERS:
                yield batch
                batch, size = [], 0
            batch.append(move)
            size += len(move.old) + 3
        yield batch


def too_many_for_git_mv(journal: Journal) -> set[Move]:
    """Return the moves of single files, if they would take many runs of `git mv`. See `move_entries`."""
    if len(list(batches(journal.moves))) <= _MOST_GIT_MOVES:
        return set()
    files = {path for path, entries in journal.entries.items() if entries[0].startswith("100")}
    return {move for move in journal.moves if move.old in files}


def move_entries(repo: Repo, moves: Sequence[Move], intended: Collection[str]) -> None:
    """Change the index as `git mv` would, all at once, for files that have moved on disk."""
    current, flags = read_entries(repo), read_flags(repo)
    origins: dict[str, str] = {}
    for old, new in moves:
        origins[new] = origins.pop(old, old)
    entries: dict[str, list[str]] = {old: [] for old in origins.values()}
    entries |= {new: current[old] for new, old in origins.items() if old in current}
    set_entries(repo, entries, {new: flags[old] for new, old in origins.items() if old in flags})
    add_as_intended(repo, [new for new, old in origins.items() if old in intended])
    repo.ask("update-index", "-q", "--unmerged", "--refresh")  # or scripts take the files for edited


def git_mv(repo: Repo, batch: Sequence[Move]) -> None:
    destination = batch[0].new if len(batch) == 1 else folder_of(batch[0].new) or "."
    arguments = ("--", *(move.old for move in batch), destination)
    # Without -k, git refuses a folder in which a tracked file has been deleted. With it, git skips
    # silently, so it is asked again for its reason.
    repo.run("mv", "-k", *arguments)
    for old, new in batch:
        if os.path.lexists(repo.top / old):
            disk.retry(partial(repo.run, "mv", "--", old, new), is_in_use)


def is_in_use(error: BaseException) -> bool:
    """Return whether Windows may have refused git a file because another program has it open."""
    return sys.platform == "win32" and isinstance(error, GitError) and "Permission denied" in str(error)


def save(
    repo: Repo, paths: Iterable[str], moves: Sequence[Move], deleted: Collection[str]
) -> dict[str, list[str]]:
    """Return the entries that a write may change. Raises VaultLintError if git could not change them."""
    current, chain = read_entries(repo), MoveChain(moves)
    saved = {path: current[path] for path in paths if path in current}
    leaving = [path for path in saved if path in deleted or any(chain.steps(path))]
    for path in leaving:
        if _is_unmerged(saved[path]):
            raise VaultLintError(f"{shown_path(repo.top / path)} has a merge conflict; resolve it first")
    if leaving and not repo.is_read_only:
        refuse_if_locked(repo)
    # A file that is deleted on disk can still be tracked at a new place.
    back = chain.backwards()
    return saved | {path: current[path] for path in (current if moves else ()) if any(back.steps(path))}


def only_intended(repo: Repo, saved: Entries) -> list[str]:
    """Return the paths that are marked with `git add -N`. Their entries look like an empty file's."""
    if not any(entry.split()[1] in EMPTY_BLOBS for entries in saved.values() for entry in entries):
        return []
    return [path for path in intended_paths(repo) if path in saved]


class Unstaging(NamedTuple):
    entries: Entries  # to be set; an empty list removes the path
    flags: Flags
    intended: list[str]  # to be marked again with `git add -N`, once they are back on disk
    previous: Entries  # what `entries` replace
    previously_intended: list[str]


def plan_unstaging(
    repo: Repo, journal: Journal, on_disk: Mapping[str, bytes], copies: Mapping[str, Path]
) -> Unstaging:
    """Return the index changes that revert a write, and keep all else that was staged or committed since.

    The entries from before the write cannot simply be put back: they would stage the removal of later work.
    `on_disk` has the files that are still as written, by their old paths, and `copies` the deleted ones.
    Raises VaultLintError if the write cannot be separated from other work in the index.
    """
    current, saved = read_entries(repo), journal.entries
    wanted, flags = dict(current), read_flags(repo)
    intended_now = set(intended_paths(repo))
    for file in journal.created:
        entries = current.get(file.path)
        if entries and entries != saved.get(file.path):
            if file.path not in intended_now and not _holds(repo, file.path, entries, on_disk.get(file.path)):
                raise _inseparable_error(repo, file.path)
            wanted[file.path] = saved.get(file.path, [])
    for place, origin in _moved_entries(journal, wanted).items():
        if _is_unmerged(current[place]) or _is_unmerged(current.get(origin, [])):
            raise _inseparable_error(repo, place)
        # A reset or a stash can bring the old entry back beside the new one.
        is_staged = place not in intended_now
        if origin not in current or (is_staged and current[origin] in (saved.get(origin), current[place])):
            wanted[origin], flags[origin] = current[place], flags.get(place, "")
            intended_now |= set() if is_staged else {origin}
        elif is_staged and not _holds(repo, place, current[place], on_disk.get(origin)):
            raise _inseparable_error(repo, place)
        wanted[place] = saved.get(place, [])
    for file in journal.files:
        entries = wanted.get(file.path)
        if file.before is not None and entries and entries != saved.get(file.path):
            blob = _without_edit(repo, file, entries, saved.get(file.path, []), on_disk.get(file.path))
            wanted[file.path] = _with_blob(entries, blob)
    for deleted in journal.deleted:
        if not wanted.get(deleted.path) and (entries := saved.get(deleted.path)):
            blob = blob_of(entries)
            if not repo.blob_sizes([blob]):  # it was never committed, and git has pruned it
                copy = copies.get(deleted.path)
                blob = store(repo, deleted.path, copy.read_bytes() if copy else deleted.before or b"")
            wanted[deleted.path] = _with_blob(entries, blob)
            flags[deleted.path] = journal.flags.get(deleted.path, "")
    changed = {path: entries for path, entries in wanted.items() if entries != current.get(path, [])}
    candidates = (intended_now & changed.keys()) | (set(journal.intended) - (intended_now - changed.keys()))
    intended = [path for path in candidates if blob_of(wanted.get(path, [])) in EMPTY_BLOBS]
    previous = {path: current.get(path, []) for path in changed}
    return Unstaging(
        changed, flags, intended, previous, [path for path in intended_now if previous.get(path)]
    )


def add_as_intended(repo: Repo, paths: list[str]) -> None:
    if paths := [path for path in paths if os.path.lexists(repo.top / path)]:
        set_entries(repo, {path: [] for path in paths}, {})
        from_stdin = ("--pathspec-from-file=-", "--pathspec-file-nul")
        repo.run("add", "--intent-to-add", "--force", *from_stdin, stdin=_listing(paths))


def _inseparable_error(repo: Repo, path: str) -> VaultLintError:
    return VaultLintError(
        f"in git's index, {shown_path(repo.top / path)} has a conflict or changes that cannot be "
        "separated from the write; `git add` it"
    )


def _moved_entries(journal: Journal, entries: Entries) -> dict[str, str]:
    """Return each tracked path at a move's destination, with the path that it goes back to."""
    back, saved, moved = journal.chain.backwards(), journal.entries, {}
    for path in entries if journal.moves else ():
        origin = back.end(path)
        # A file that was deleted on disk may have been tracked at the destination all along.
        was_there = entries[path] == saved.get(path) and (origin in entries or origin not in saved)
        if entries[path] and origin != path and not was_there:
            moved[path] = origin
    return moved


def _holds(repo: Repo, path: str, entries: list[str], data: bytes | None) -> bool:
    blob = blob_of(entries)
    return data is not None and not _is_unmerged(entries) and store(repo, path, data, blob) == blob


def _without_edit(
    repo: Repo, file: Written, entries: list[str], saved: list[str], after: bytes | None
) -> str:
    """Return the staged blob without the write's edit, or without the part of it that is staged."""
    if _is_unmerged(entries):
        raise _inseparable_error(repo, file.path)
    staged, old = blob_of(entries), blob_of(saved)
    if after is None:  # the file has changed on disk, so only a staged copy tells what was written
        after = repo.blob(staged)
        if digest(after) != file.after:
            return staged
    # Git leaves the line ends alone in a file that it already tracks with CRLF.
    as_is = b"\r\n" in after and blob_id(after, len(staged)) == staged
    before = file.before or b""
    if store(repo, file.path, after, likely=staged) == staged:
        return store(repo, None if as_is else file.path, before, likely=old)
    text = repo.blob(staged)
    known = before + b"\n" + (repo.blob(old) if old and repo.blob_sizes([old]) else b"")
    if (set(after.splitlines()) - set(known.splitlines())).isdisjoint(text.splitlines()):
        return staged
    if b"\r\n" not in text:
        after, before = after.replace(b"\r\n", b"\n"), before.replace(b"\r\n", b"\n")
    try:
        return store(repo, None, _merge(repo, text, after, before))
    except GitError:
        raise _inseparable_error(repo, file.path) from None


def _merge(repo: Repo, ours: bytes, base: bytes, theirs: bytes) -> bytes:
    """Return the three-way merge. Raises GitError on a conflict."""
    with tempfile.TemporaryDirectory() as folder:
        files = [Path(folder, name) for name in ("ours", "base", "theirs")]
        for file, data in zip(files, (ours, base, theirs), strict=True):
            file.write_bytes(data)
        return repo.run("merge-file", "--stdout", *map(str, files))
