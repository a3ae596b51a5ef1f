"""Git's index: moving tracked files, and putting entries back."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby

from vault_lint.edits.trails import Trails
from vault_lint.engine.workspace import shown_path
from vault_lint.model.errors import VaultLintError
from vault_lint.model.paths import folder_of, name_of
from vault_lint.model.plan import Move
from vault_lint.sources.git import EMPTY_BLOBS, Repo, split_paths
from vault_lint.sources.trees import intended_paths

_MOST_ARGUMENT_CHARACTERS = 24_000  # Windows takes 32,767
Entries = Mapping[str, list[str]]


def read_entries(repo: Repo) -> dict[str, list[str]]:
    """Each path's "mode blob stage" entries. A path in conflict has several."""
    entries: dict[str, list[str]] = {}
    for line in split_paths(repo.run("ls-files", "-z", "--stage")):
        fields, _, path = line.partition("\t")
        entries.setdefault(path, []).append(fields)
    return entries


def refuse_if_locked(repo: Repo) -> None:
    if os.path.lexists(lock := repo.git_dir / "index.lock"):
        raise VaultLintError(f"git is busy; if no git command is running, delete {lock}")


def batches(moves: Iterable[Move]) -> Iterator[list[Move]]:
    """Runs of moves that one `git mv` can make: those that keep their names and share a new folder."""

    def destination(move: Move) -> str | Move:
        return folder_of(move.new) if name_of(move.old) == name_of(move.new) else move

    for _, group in groupby(moves, destination):
        batch: list[Move] = []
        size = 0
        for move in group:
            if size > _MOST_ARGUMENT_CHARACTERS:
                yield batch
                batch, size = [], 0
            batch.append(move)
            size += len(move.old) + 3
        yield batch


def git_mv(repo: Repo, batch: Sequence[Move]) -> None:
    destination = batch[0].new if len(batch) == 1 else folder_of(batch[0].new) or "."
    arguments = ("--", *(move.old for move in batch), destination)
    # Without -k, git refuses a folder in which a tracked file has been deleted. With it, git skips
    # in silence, so it is asked again for its reason.
    repo.run("mv", "-k", *arguments)
    for old, new in batch:
        if os.path.lexists(repo.top / old):
            repo.run("mv", "--", old, new)


def save(repo: Repo, paths: Iterable[str], moves: Sequence[Move]) -> dict[str, list[str]]:
    """The entries that a write may change. Raises VaultLintError if git could not make the moves."""
    current, trails = read_entries(repo), Trails(moves)
    saved = {path: current[path] for path in paths if path in current}
    moving = [path for path in saved if any(trails.steps(path))]
    for path in moving:
        if not saved[path][0].endswith(" 0"):
            raise VaultLintError(f"{shown_path(repo.top / path)} has a merge conflict; resolve it first")
    if moving:
        refuse_if_locked(repo)
    # A file that is deleted on disk can still be tracked at a new place.
    back = trails.backwards()
    return saved | {path: current[path] for path in (current if moves else ()) if any(back.steps(path))}


def only_intended(repo: Repo, saved: Entries) -> list[str]:
    """Those of the paths that `git add -N` has announced. Their entries look like an empty file's."""
    if not any(entry.split()[1] in EMPTY_BLOBS for entries in saved.values() for entry in entries):
        return []
    return [path for path in intended_paths(repo) if path in saved]


def corrections(repo: Repo, saved: Entries, moves: Sequence[Move]) -> Entries:
    """What must be set to put the saved entries back. A file that has been added since stays tracked."""
    current, back, wanted = read_entries(repo), Trails(moves).backwards(), dict(saved)
    for path, entries in current.items() if moves else ():
        if path not in saved and (origin := back.places(path)[-1]) != path:
            wanted[path] = []
            wanted.setdefault(origin, entries)
    return {path: entries for path, entries in wanted.items() if current.get(path, []) != entries}


def restore(repo: Repo, saved: Entries, moves: Sequence[Move], intended: Iterable[str]) -> None:
    if not (wanted := corrections(repo, saved, moves)):
        return
    width = 64 if repo.ask("rev-parse", "--show-object-format") == "sha256" else 40
    lines = [f"0 {'0' * width}\t{path}\0" for path in wanted]
    announced = [path for path in intended if path in wanted and os.path.lexists(repo.top / path)]
    lines += [f"{entry}\t{path}\0" for path in wanted.keys() - announced for entry in wanted[path]]
    repo.run("update-index", "-z", "--index-info", stdin=os.fsencode("".join(lines)))
    if announced:
        names = os.fsencode("".join(f"{path}\0" for path in announced))
        repo.run(
            "add", "--intent-to-add", "--force", "--pathspec-from-file=-", "--pathspec-file-nul", stdin=names
        )
    repo.ask("update-index", "-q", "--refresh")
