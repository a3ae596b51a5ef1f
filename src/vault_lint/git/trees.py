"""Take a snapshot of the working tree, the index or a commit."""

import os
import subprocess
from collections.abc import Collection, Iterable
from itertools import repeat
from pathlib import Path

from vault_lint.files.repo import Repo, split_paths
from vault_lint.files.snapshot import ON_DISK, Snapshot
from vault_lint.files.table import FileTable
from vault_lint.files.walk import STATE_FOLDER, TargetOnly, Walked, walk
from vault_lint.git.path_spelling import Spellings
from vault_lint.model.paths import name_of, nfc

SYMLINK_MODE, SUBMODULE_MODE = "120000", "160000"
NOT_FILES: dict[str, TargetOnly] = {SYMLINK_MODE: "linked", SUBMODULE_MODE: "foreign"}
LIST_UNTRACKED = ("ls-files", "-z", "--others", "--exclude-standard")
_LIST_IGNORED = (*LIST_UNTRACKED, "--ignored", "--directory")


def _ignored(repo: Repo, process: "subprocess.Popen[bytes]") -> tuple[list[str], list[str]]:
    """The ignored files, and the folders that hold nothing else."""
    paths = [path for path in split_paths(repo.finish(process)) if f"/{STATE_FOLDER}/" not in "/" + path]
    return [path for path in paths if path[-1] != "/"], [path[:-1] for path in paths if path[-1] == "/"]


def _on_disk(listing: Walked) -> FileTable:
    return FileTable(zip(listing.files, repeat(ON_DISK)))


def working_tree(top: Path, repo: Repo | None) -> Snapshot:
    if repo is None:
        listing = walk(top)
        files = _on_disk(listing)
        return Snapshot(top, top, None, files, {}, listing.deferred, listing.unreadable, tuple(listing.empty))
    ignoring, staging = repo.start(*_LIST_IGNORED), repo.start("ls-files", "-z", "--stage", "-t")
    ignored_files, ignored_folders = _ignored(repo, ignoring)
    index = split_paths(repo.finish(staging))  # each is "<tag> <mode> <blob> <stage>\t<path>"
    start = index[0].index("\t") + 1 if index else 0
    # The ordinary entries are found by the walk.
    entries = [entry.split("\t", 1) for entry in index if not entry.startswith("H 100")]
    submodules = {path for fields, path in entries if fields[2:8] == SUBMODULE_MODE}
    listing = walk(top, skip=Spellings(top, {*ignored_folders, *submodules}))
    tracked = {entry[start:] for entry in index}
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


def index_files(listing: list[str]) -> dict[str, str]:
    """The blob of each regular file among the entries of `ls-files --stage`."""
    tab = listing[0].index("\t") if listing else 0
    return {entry[tab + 1 :]: entry[7 : tab - 2] for entry in listing if entry[:3] == "100"}


def index_tree(repo: Repo) -> Snapshot:
    """What would be committed now, with the git-ignored files on disk as further targets."""
    ignoring = repo.start(*_LIST_IGNORED)
    listing = split_paths(repo.run("ls-files", "-z", "--stage"))
    files = FileTable(index_files(listing))
    others = [entry for entry in listing if entry[:3] != "100"] if len(files) < len(listing) else []
    return _from_git(repo, files, [(entry[:6], entry.partition("\t")[2]) for entry in others], ignoring)


def commit_with_ignored(repo: Repo, commit: str) -> Snapshot:
    """The files of a commit, read without a checkout, with the git-ignored files on disk as targets."""
    ignoring = repo.start(*_LIST_IGNORED)
    files, others = FileTable(), []
    for entry in split_paths(repo.run("ls-tree", "-r", "-z", "--full-tree", commit)):
        fields, _, path = entry.partition("\t")
        if fields.startswith("100"):
            files[path] = fields[12:]
        else:
            others.append((fields[:6], path))
    return _from_git(repo, files, others, ignoring)


def _from_git(
    repo: Repo, files: FileTable, others: Iterable[tuple[str, str]], ignoring: "subprocess.Popen[bytes]"
) -> Snapshot:
    """A snapshot of tracked files and the ignored ones on disk. `others` have a mode that is not a file's."""
    deferred = {path: NOT_FILES[mode] for mode, path in others if mode in NOT_FILES}
    target_only: dict[str, TargetOnly] = {}
    ignored_files, ignored_folders = _ignored(repo, ignoring)
    # Git names what it does not track by the disk's case.
    spelled = Spellings(repo.top, files).of_folder
    ignored_files, ignored_folders = list(map(spelled, ignored_files)), list(map(spelled, ignored_folders))
    for path in ignored_files:
        if os.path.islink(repo.top / path):
            deferred[path] = "linked"
        elif path not in files:
            files[path], target_only[path] = ON_DISK, "ignored"
    for path in ignored_folders:
        deferred.setdefault(path, "foreign" if name_of(path) == "node_modules" else "ignored")
    return Snapshot(repo.top, repo.top, repo, files, target_only, deferred, is_from_git=True)


def untracked_paths(repo: Repo) -> list[str]:
    """Files on disk that are neither tracked nor ignored."""
    return split_paths(repo.run(*LIST_UNTRACKED))


def intended_paths(repo: Repo) -> list[str]:
    """Files that `git add -N` has marked as intent-to-add."""
    return split_paths(
        repo.run("diff-files", "-z", "--name-only", "--diff-filter=A", "--ita-invisible-in-index")
    )


def unstaged_paths(repo: Repo) -> list[str]:
    """Files that a commit would leave out: the untracked, and those marked with `git add -N`."""
    listing = repo.start(*LIST_UNTRACKED)
    return [*intended_paths(repo), *split_paths(repo.finish(listing))]
