"""Commit just what a write changed."""

import os
import subprocess
from collections.abc import Iterator
from pathlib import Path

from vault_lint.files.repo import GitError, Repo
from vault_lint.files.state import state_folder
from vault_lint.model.errors import VaultLintError
from vault_lint.model.paths import folders_up
from vault_lint.workspace.workspace import listed_paths
from vault_lint.write import index
from vault_lint.write.draft import Draft

_IN_PROGRESS = {"MERGE_HEAD": "merge", "CHERRY_PICK_HEAD": "cherry-pick", "REVERT_HEAD": "revert"}


class CommitRejectedError(Exception):
    """Git or one of its hooks rejected the commit. The edits stay, and can be undone."""


def _repository(draft: Draft) -> Repo:
    if draft.snapshot.repo is None:
        raise VaultLintError("--commit needs a git repository, and this vault is not tracked in one")
    return draft.snapshot.repo


def _touched(draft: Draft) -> set[str]:
    return {path for change in draft.changes for path in (change.old, change.new)}


def check_committable(draft: Draft) -> None:
    """Raise VaultLintError if a commit would include the user's own work. Call this before writing."""
    repo = _repository(draft)
    if repo.is_read_only:
        raise VaultLintError("--commit cannot commit while the git directory is read-only; leave it out")
    if not draft.changes:
        return
    for marker, operation in _IN_PROGRESS.items():
        if (repo.git_dir / marker).exists():
            raise VaultLintError(f"--commit cannot commit in the middle of a {operation}; finish it first")
    if names := listed_paths(repo.top, _uncommitted(repo, draft)):
        raise VaultLintError(
            f"--commit would include your uncommitted changes to {names}; "
            "commit or stash them first, or leave out --commit. Nothing was changed"
        )


def _uncommitted(repo: Repo, draft: Draft) -> Iterator[str]:
    """Yield the files of the draft that differ from HEAD before the write."""
    touched, entries = _touched(draft), index.read_entries(repo)
    yield from (path for path in index.statuses(repo) if touched.intersection(folders_up(path)))
    # Status does not look at a file that is marked assume-unchanged or skip-worktree.
    flags = index.read_flags(repo)
    for change in draft.changes:
        if change.old in flags and (file := repo.top / change.old).is_file():
            data = file.read_bytes() if change.before is None else change.before
            blob = index.blob_of(entries[change.old])
            if index.store(repo, change.old, data, likely=blob) != blob:
                yield change.old
    untracked = [change for change in draft.changes if not (change.old in entries or change.is_created)]
    # A file that leaves an ignored place has never been committed, and links to it would be.
    ignored = repo.ignores(path for change in untracked for path in change[:2]) if untracked else set()
    # Without an exposure the file stays ignored, perhaps by a .gitignore that moves with it.
    yield from (
        change.old
        for change in untracked
        if change.is_deleted or not ignored >= {change.old, change.new if draft.exposed else change.old}
    )


def commit(draft: Draft, message: str) -> str | None:
    """Commit the write and return the commit's id, if any. Hooks run, so the lock must be free.

    The commit is made from an index of its own. `git commit --only` would look for the changes on disk,
    and so miss a rename that changes only case, and files that git has been told not to look at.
    """
    repo, touched = _repository(draft), _touched(draft)
    before = index.read_entries(repo)
    own_index = state_folder(draft.snapshot, create=True) / f"commit-{os.getpid()}.index"
    try:
        _stage(repo, draft, before)
        try:
            return _commit_paths(repo, own_index, touched, message)
        except CommitRejectedError:
            index.set_entries(repo, {path: before.get(path, []) for path in touched}, index.read_flags(repo))
            raise
    except GitError as error:
        raise CommitRejectedError(str(error)) from None
    finally:
        own_index.unlink(missing_ok=True)


def _stage(repo: Repo, draft: Draft, entries: index.Entries) -> None:
    """Stage the new text. The write itself has staged its moves and deletions."""
    edited = {file.new: entries[file.new] for file in draft.changes if file.is_edited and file.new in entries}
    created = {file.new for file in draft.changes if file.is_created}
    flags = index.read_flags(repo)
    index.set_entries(repo, edited, {})  # so that git reads them whatever their flags and times
    try:
        index.update(repo, "--add", {*edited, *(created - repo.ignores(created) if created else ())})
    finally:
        index.set_flags(repo, {path: flags[path] for path in edited if path in flags})


def _commit_paths(repo: Repo, own_index: Path, paths: set[str], message: str) -> str | None:
    """Commit HEAD's tree with the staged version of `paths`."""
    own = Repo(repo.top, repo.git_dir, {**repo.environment, "GIT_INDEX_FILE": str(own_index)})
    if repo.commit_id("HEAD"):
        repo.run("read-tree", "--reset", "-i", f"--index-output={own_index}", "HEAD")
    staged, head = index.read_entries(repo), index.read_entries(own)
    changed = {path: staged.get(path, []) for path in paths if staged.get(path) != head.get(path)}
    if not changed:
        return None
    index.set_entries(own, changed, {})
    _run_commit(own, message)
    # Hooks may have staged more, as formatters do. The real index follows, where it has nothing of its own.
    offered, committed = {**head, **changed}, index.read_entries(own)
    by_hooks = {
        path: committed.get(path, [])
        for path in {*offered, *committed}
        if committed.get(path, []) != offered.get(path, []) == staged.get(path, [])
    }
    index.set_entries(repo, by_hooks, index.read_flags(repo) if by_hooks else {})
    return repo.commit_id("HEAD")


def _run_commit(repo: Repo, message: str) -> None:
    # Not through `Repo`, whose settings for plumbing would reach the user's hooks.
    environment = {name: value for name, value in os.environ.items() if name in repo.environment}
    places = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")
    environment |= {name: repo.environment[name] for name in places if name in repo.environment}
    done = subprocess.run(
        ["git", "commit", "--quiet", "--message", message],
        cwd=repo.top,
        env=environment,
        input=b"",
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    )
    if done.returncode:
        raise CommitRejectedError(os.fsdecode(done.stdout).strip())
