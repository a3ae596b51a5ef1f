"""Take a snapshot of the working tree, the index or a commit."""

import os
import subprocess
from collections.abc import Collection
from functools import cache, cached_property
from itertools import repeat
from operator import itemgetter
from pathlib import Path

from vault_lint.files.repo import Repo, split_paths
from vault_lint.files.snapshot import ON_DISK, Snapshot
from vault_lint.files.table import FileTable
from vault_lint.files.walk import STATE_FOLDER, TargetOnly, Walked, walk
from vault_lint.git.path_spelling import Spellings
from vault_lint.model.paths import folder_of, folders_holding, name_of, nfc

SYMLINK_MODE, SUBMODULE_MODE = "120000", "160000"
NOT_FILES: dict[str, TargetOnly] = {SYMLINK_MODE: "linked", SUBMODULE_MODE: "foreign"}
_LIST_UNTRACKED = ("ls-files", "-z", "--others", "--exclude-standard")
_LIST_IGNORED = (*_LIST_UNTRACKED, "--ignored", "--directory")
_LONGEST_PATHSPECS = 4000  # characters. Git tries each pathspec on each name that it meets
_CHUNK_BYTES = 1 << 16


def _without_ours(output: bytes) -> list[str]:
    return [path for path in split_paths(output) if f"/{STATE_FOLDER}/" not in "/" + path]


def _files_and_folders(paths: list[str]) -> tuple[list[str], list[str]]:
    return [path for path in paths if path[-1] != "/"], [path[:-1] for path in paths if path[-1] == "/"]


class Untracked:
    """What is on disk and not in the index. Git walks the disk for it once, while the caller goes on."""

    def __init__(self, repo: Repo) -> None:
        self._repo, self._walking = repo, repo.start("ls-files", "-z", "--others", "--directory")
        self.intended: set[str] = set()  # marked with `git add -N`; `staged_changes` finds them

    @cached_property
    def paths(self) -> list[str]:
        """The files, ignored or not. A folder that holds no tracked file stands for all that is in it."""
        return _without_ours(self._repo.finish(self._walking))

    def ignored(self) -> list[str]:
        """The ignored files, and the folders that hold nothing else."""
        return self._listed(_LIST_IGNORED)

    def unstaged(self) -> list[str]:
        """The files that a commit would leave out, though they are not ignored."""
        return [*self.intended, *self._listed(_LIST_UNTRACKED)]

    def _listed(self, command: tuple[str, ...]) -> list[str]:
        """What the command lists. Git looks only at `paths` for it."""
        if not self.paths:
            return []
        # With ".git" they have no common folder, outside which git would overlook a sparse .gitignore.
        pathspecs = [".git", *self.paths] if sum(map(len, self.paths)) < _LONGEST_PATHSPECS else []
        return _without_ours(self._repo.run(*command, "--", *pathspecs))


def _on_disk(listing: Walked) -> FileTable:
    return FileTable(zip(listing.files, repeat(ON_DISK)))


def working_tree(top: Path, repo: Repo | None) -> Snapshot:
    if repo is None:
        listing = walk(top)
        files = _on_disk(listing)
        return Snapshot(top, top, None, files, {}, listing.deferred, listing.unreadable, tuple(listing.empty))
    ignoring, staging = repo.start(*_LIST_IGNORED), repo.start("ls-files", "-z", "--stage", "-t")
    ignored = cache(lambda: _files_and_folders(_without_ours(repo.finish(ignoring))))
    index = split_paths(repo.finish(staging))  # each is "<tag> <mode> <blob> <stage>\t<path>"
    start = index[0].index("\t") + 1 if index else 0
    # The ordinary entries are found by the walk.
    entries = [entry.split("\t", 1) for entry in index if not entry.startswith("H 100")]
    submodules = {path for fields, path in entries if fields[2:8] == SUBMODULE_MODE}
    tracked = {entry[start:] for entry in index}
    # Our walk waits for git's only at a folder that holds no tracked file.
    known, skipped = folders_holding(tracked), cache(lambda: Spellings(top, {*ignored()[1], *submodules}))
    listing = walk(top, skip=lambda folder: folder not in known and folder in skipped())
    ignored_files, ignored_folders = ignored()
    if respelled := _git_spellings(repo, listing, tracked, [*ignored_files, *ignored_folders]):
        listing = listing.renamed(respelled)
        ignored_files = [respelled.get(path, path) for path in ignored_files]
    files = _on_disk(listing)
    target_only: dict[str, TargetOnly] = {path: "ignored" for path in ignored_files if path in files}
    for fields, path in entries:
        tag, mode, blob, _ = fields.split()
        if mode == SUBMODULE_MODE:
            listing.deferred[path] = "foreign"
        elif mode == SYMLINK_MODE and path in files:
            target_only[path] = "linked"  # checked out as a plain file, as on Windows
        elif tag == "S" and mode != SYMLINK_MODE:
            files.setdefault(path, blob)  # left out by a sparse checkout
    return Snapshot(
        top, top, repo, files, target_only, listing.deferred, listing.unreadable, tuple(listing.empty)
    )


def _git_spellings(
    repo: Repo, listing: Walked, tracked: set[str], ignored: Collection[str]
) -> dict[str, str]:
    """The index's spelling of each path that the disk, or git's list of ignored paths, spells otherwise."""
    on_disk = {*listing.files, *listing.deferred, *listing.unreadable, *listing.empty}
    others = on_disk - tracked
    untracked = set(ignored)
    if any(nfc(path) != path for path in others):  # git may report these composed
        untracked.update(untracked_paths(repo))
    unseen_tracked, unseen_untracked = tracked - on_disk, untracked - on_disk
    if not unseen_tracked and not unseen_untracked:
        return {}
    by_git, by_index = Spellings(repo.top, unseen_untracked), Spellings(repo.top, unseen_tracked)
    pairs = ((path, by_index.of(by_git.of(path))) for path in others | unseen_untracked)
    return {path: spelled for path, spelled in pairs if path != spelled}


def list_index(repo: Repo) -> "subprocess.Popen[bytes]":
    return repo.start("ls-files", "-z", "--stage")


def read_index(repo: Repo, listing: "subprocess.Popen[bytes]") -> tuple[FileTable, dict[str, TargetOnly]]:
    """The regular files and the other entries of `list_index`, read while git lists them."""
    files, others, rest = FileTable(), {}, b""
    assert listing.stdout
    while chunk := listing.stdout.read(_CHUNK_BYTES):
        whole, end, rest = (rest + chunk).rpartition(b"\0")
        entries = split_paths(whole + end)  # each is "<mode> <blob> <stage>\t<path>"
        tab = whole.find(b"\t")
        if (b"\0" + whole).count(b"\x00100") < len(entries):
            others.update(
                {entry[tab + 1 :]: NOT_FILES[entry[:6]] for entry in entries if entry[:6] in NOT_FILES}
            )
            entries = [entry for entry in entries if entry[:3] == "100"]
        path, blob = itemgetter(slice(tab + 1, None)), itemgetter(slice(7, tab - 2))
        files.update(zip(map(path, entries), map(blob, entries), strict=True))
    repo.finish(listing)
    return files, others


def index_tree(repo: Repo, untracked: Untracked) -> Snapshot:
    """What would be committed now, with the git-ignored files on disk as further targets."""
    return _from_git(repo, *read_index(repo, list_index(repo)), untracked)


def commit_with_ignored(repo: Repo, commit: str, untracked: Untracked | None = None) -> Snapshot:
    """The files of a commit, read without a checkout, with the git-ignored files on disk as targets."""
    untracked = untracked or Untracked(repo)
    files, deferred = FileTable(), {}
    for entry in split_paths(repo.run("ls-tree", "-r", "-z", "--full-tree", commit)):
        fields, _, path = entry.partition("\t")
        if fields.startswith("100"):
            files[path] = fields[12:]
        elif fields[:6] in NOT_FILES:
            deferred[path] = NOT_FILES[fields[:6]]
    return _from_git(repo, files, deferred, untracked)


def _from_git(
    repo: Repo, files: FileTable, deferred: dict[str, TargetOnly], untracked: Untracked
) -> Snapshot:
    """A snapshot of tracked files and the ignored ones on disk. `deferred` has the tracked non-files."""
    files.prepare()  # git is still walking
    target_only: dict[str, TargetOnly] = {}
    ignored_files, ignored_folders = _files_and_folders(untracked.ignored())
    # Git names what it does not track by the disk's case.
    spelled = Spellings(repo.top, files).of_folder
    for path in (path if files.below(folder_of(path)) else spelled(path) for path in ignored_files):
        if os.path.islink(repo.top / path):
            deferred[path] = "linked"
        elif path not in files:
            target_only[path] = "ignored"
    for path in map(spelled, ignored_folders):
        deferred.setdefault(path, "foreign" if name_of(path) == "node_modules" else "ignored")
    files = files.with_files_on_disk(target_only)
    return Snapshot(repo.top, repo.top, repo, files, target_only, deferred, is_from_git=True)


def untracked_paths(repo: Repo) -> list[str]:
    """Files on disk that are neither tracked nor ignored."""
    return split_paths(repo.run(*_LIST_UNTRACKED))


def intended_paths(repo: Repo) -> list[str]:
    """Files that `git add -N` has marked as intent-to-add."""
    return split_paths(
        repo.run("diff-files", "-z", "--name-only", "--diff-filter=A", "--ita-invisible-in-index")
    )
