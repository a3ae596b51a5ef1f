"""Revert a write in git's index, and keep everything else that was staged or committed since.

The entries from before the write cannot simply be put back: they would stage the removal of later work.
"""

import os
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from vault_lint.engine.workspace import shown_path
from vault_lint.files.repo import EMPTY_BLOBS, GitError, Repo
from vault_lint.git.trees import intended_paths
from vault_lint.model.errors import VaultLintError
from vault_lint.write import index
from vault_lint.write.journal import Journal, Written, digest
from vault_lint.write.move_chain import MoveChain


class Unstaging(NamedTuple):
    entries: index.Entries  # to be set; an empty list removes the path
    flags: index.Flags
    intended: list[str]  # to be marked again with `git add -N`, once they are back on disk


def plan_unstaging(repo: Repo, journal: Journal, on_disk: Mapping[str, bytes]) -> Unstaging:
    """Return the index changes. `on_disk` has the files that are still as written, by their old paths.

    Raises VaultLintError if the write cannot be separated from other work in the index.
    """
    current, saved = index.read_entries(repo), journal.entries
    wanted, flags = dict(current), index.read_flags(repo)
    intended_now = set(intended_paths(repo))
    for file in journal.created:
        entries = current.get(file.path)
        if entries and entries != saved.get(file.path):
            if file.path not in intended_now and not _holds(repo, file.path, entries, on_disk.get(file.path)):
                raise _inseparable_error(repo, file.path)
            wanted[file.path] = saved.get(file.path, [])
    for place, origin in _moved_entries(journal, wanted).items():
        if index.is_unmerged(current[place]) or index.is_unmerged(current.get(origin, [])):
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
            wanted[file.path] = [f"{entries[0].split()[0]} {blob} 0"]
    for deleted in journal.deleted:
        if not wanted.get(deleted.path) and (entries := saved.get(deleted.path)):
            blob = index.blob_of(entries)
            if not repo.blob_sizes([blob]):  # it was never committed, and git has pruned it
                blob = index.store(repo, deleted.path, deleted.before)
            wanted[deleted.path] = [f"{entries[0].split()[0]} {blob} 0"]
            flags[deleted.path] = journal.flags.get(deleted.path, "")
    changed = {path: entries for path, entries in wanted.items() if entries != current.get(path, [])}
    candidates = (intended_now & changed.keys()) | (set(journal.intended) - (intended_now - changed.keys()))
    intended = [path for path in candidates if index.blob_of(wanted.get(path, [])) in EMPTY_BLOBS]
    return Unstaging(changed, flags, intended)


def add_as_intended(repo: Repo, paths: list[str]) -> None:
    if paths := [path for path in paths if os.path.lexists(repo.top / path)]:
        index.set_entries(repo, {path: [] for path in paths}, {})
        names = os.fsencode("".join(f"{path}\0" for path in paths))
        repo.run(
            "add", "--intent-to-add", "--force", "--pathspec-from-file=-", "--pathspec-file-nul", stdin=names
        )


def _inseparable_error(repo: Repo, path: str) -> VaultLintError:
    return VaultLintError(
        f"in git's index, {shown_path(repo.top / path)} has a conflict or changes that cannot be "
        "separated from the write; `git add` it"
    )


def _moved_entries(journal: Journal, entries: index.Entries) -> dict[str, str]:
    """Return each tracked path at a move's destination, with the path that it goes back to."""
    back, saved, moved = MoveChain(journal.moves).backwards(), journal.entries, {}
    for path in entries if journal.moves else ():
        origin = back.places(path)[-1]
        # A file that was deleted on disk may have been tracked at the destination all along.
        was_there = entries[path] == saved.get(path) and (origin in entries or origin not in saved)
        if entries[path] and origin != path and not was_there:
            moved[path] = origin
    return moved


def _holds(repo: Repo, path: str, entries: list[str], data: bytes | None) -> bool:
    blob = index.blob_of(entries)
    return data is not None and not index.is_unmerged(entries) and index.store(repo, path, data, blob) == blob


def _without_edit(
    repo: Repo, file: Written, entries: list[str], saved: list[str], after: bytes | None
) -> str:
    """Return the staged blob without the write's edit, or without the part of it that is staged."""
    if index.is_unmerged(entries):
        raise _inseparable_error(repo, file.path)
    staged, old = index.blob_of(entries), index.blob_of(saved)
    if after is None:  # the file has changed on disk, so only a staged copy tells what was written
        after = repo.blob(staged)
        if digest(after) != file.after:
            return staged
    # Git leaves the line ends alone in a file that it already tracks with CRLF.
    as_is = b"\r\n" in after and index.blob_id(after, len(staged)) == staged
    before = file.before or b""
    if index.store(repo, file.path, after, likely=staged) == staged:
        return index.store(repo, None if as_is else file.path, before, likely=old)
    text = repo.blob(staged)
    known = before + b"\n" + (repo.blob(old) if old and repo.blob_sizes([old]) else b"")
    if (set(after.splitlines()) - set(known.splitlines())).isdisjoint(text.splitlines()):
        return staged
    if b"\r\n" not in text:
        after, before = after.replace(b"\r\n", b"\n"), before.replace(b"\r\n", b"\n")
    try:
        return index.store(repo, None, _merge(repo, text, after, before))
    except GitError:
        raise _inseparable_error(repo, file.path) from None


def _merge(repo: Repo, ours: bytes, base: bytes, theirs: bytes) -> bytes:
    """Return the three-way merge. Raises GitError on a conflict."""
    with tempfile.TemporaryDirectory() as folder:
        files = [Path(folder, name) for name in ("ours", "base", "theirs")]
        for file, data in zip(files, (ours, base, theirs), strict=True):
            file.write_bytes(data)
        return repo.run("merge-file", "--stdout", *map(str, files))
