"""Git's index: reading and setting entries, and moving tracked files."""

import hashlib
import os
import sys
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import groupby

from vault_lint.engine.workspace import shown_path
from vault_lint.files.repo import EMPTY_BLOBS, GitError, Repo, split_paths
from vault_lint.git.trees import intended_paths
from vault_lint.model.errors import VaultLintError
from vault_lint.model.paths import folder_of, name_of
from vault_lint.model.plan import Move
from vault_lint.write import disk
from vault_lint.write.move_chain import MoveChain

_MAX_ARGUMENT_CHARACTERS = 24_000  # Windows takes 32,767
Entries = Mapping[str, list[str]]
Flags = Mapping[str, str]  # tags of `git ls-files -v`
_FLAGS = {"--assume-unchanged": ("h", "s"), "--skip-worktree": ("S", "s")}


def read_entries(repo: Repo) -> dict[str, list[str]]:
    """Return each path's "mode blob stage" entries. A path in conflict has several."""
    entries: dict[str, list[str]] = {}
    for line in split_paths(repo.run("ls-files", "-z", "--stage")):
        fields, _, path = line.partition("\t")
        entries.setdefault(path, []).append(fields)
    return entries


def blob_of(entries: Sequence[str]) -> str:
    """Return the blob id of a path's first entry, or "" if it has none."""
    return entries[0].split()[1] if entries else ""


def is_unmerged(entries: Sequence[str]) -> bool:
    return any(not entry.endswith(" 0") for entry in entries)


def read_flags(repo: Repo) -> dict[str, str]:
    """Return the tag of each path that is marked assume-unchanged (h), skip-worktree (S) or both (s)."""
    return {line[2:]: line[0] for line in split_paths(repo.run("ls-files", "-z", "-v")) if line[0] in "hSs"}


def update(repo: Repo, option: str, paths: Collection[str]) -> None:
    if paths:
        names = os.fsencode("".join(f"{path}\0" for path in paths))
        repo.run("update-index", option, "-z", "--stdin", stdin=names)


def set_flags(repo: Repo, flags: Flags) -> None:
    for option, tags in _FLAGS.items():
        update(repo, option, [path for path, tag in flags.items() if tag in tags])


def set_entries(repo: Repo, entries: Entries, flags: Flags) -> None:
    """Set the entries and their flags, which git would drop. An empty list removes the path."""
    if not entries:
        return
    width = id_width(repo)
    lines = [f"0 {'0' * width}\t{path}\0" for path in entries]
    lines += [f"{entry}\t{path}\0" for path in entries for entry in entries[path]]
    repo.run("update-index", "-z", "--index-info", stdin=os.fsencode("".join(lines)))
    set_flags(repo, {path: flags[path] for path in entries if entries[path] and path in flags})


def id_width(repo: Repo) -> int:
    return 64 if repo.run("rev-parse", "--show-object-format").strip() == b"sha256" else 40


def blob_id(data: bytes, width: int) -> str:
    """Return git's id for the bytes. `width` is the length of the repository's ids."""
    algorithm = "sha256" if width == 64 else "sha1"
    return hashlib.new(algorithm, b"blob %d\0" % len(data) + data, usedforsecurity=False).hexdigest()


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
        if is_unmerged(saved[path]):
            raise VaultLintError(f"{shown_path(repo.top / path)} has a merge conflict; resolve it first")
    if leaving:
        refuse_if_locked(repo)
    # A file that is deleted on disk can still be tracked at a new place.
    back = chain.backwards()
    return saved | {path: current[path] for path in (current if moves else ()) if any(back.steps(path))}


def only_intended(repo: Repo, saved: Entries) -> list[str]:
    """Return the paths that are marked with `git add -N`. Their entries look like an empty file's."""
    if not any(entry.split()[1] in EMPTY_BLOBS for entries in saved.values() for entry in entries):
        return []
    return [path for path in intended_paths(repo) if path in saved]
