"""Commit just what a write changed."""

import os
import subprocess

from vault_lint.edits import index
from vault_lint.edits.draft import Draft
from vault_lint.edits.lists import first_few
from vault_lint.engine.workspace import shown_path
from vault_lint.model.errors import VaultLintError
from vault_lint.model.paths import folders_up
from vault_lint.sources.git import Repo, split_paths

_UNDER_WAY = {"MERGE_HEAD": "merge", "CHERRY_PICK_HEAD": "cherry-pick", "REVERT_HEAD": "revert"}


class CommitRejectedError(Exception):
    """The edits stay, and can be undone."""


def _repository(draft: Draft) -> Repo:
    if draft.snapshot.repo is None:
        raise VaultLintError("--commit needs a git repository, and this vault is not tracked in one")
    return draft.snapshot.repo


def check_committable(draft: Draft) -> None:
    """Call before writing. A commit must not sweep up the user's own work."""
    repo = _repository(draft)
    if not draft.changes:
        return
    for marker, operation in _UNDER_WAY.items():
        if (repo.git_dir / marker).exists():
            raise VaultLintError(f"--commit cannot commit in the middle of a {operation}; finish it first")
    touched = {path for change in draft.changes for path in (change.old, change.new)}
    status = repo.run("status", "--porcelain", "-z", "--no-renames", "--untracked-files=all")
    dirty = [entry[3:] for entry in split_paths(status)]
    # A file that leaves an ignored place has never been committed, and links to it would be.
    moved = {change.old: change.new for change in draft.changes if change.old != change.new}
    if ignored := moved.keys() - index.read_entries(repo).keys() - set(dirty):
        still_ignored = repo.ignores(moved[path] for path in ignored)
        dirty += sorted(path for path in ignored if moved[path] not in still_ignored)
    if names := [shown_path(repo.top / path) for path in dirty if touched.intersection(folders_up(path))]:
        raise VaultLintError(
            f"--commit would take in your uncommitted changes to {', '.join(first_few(names))}; "
            "commit or stash them first. Nothing was changed"
        )


def commit(draft: Draft, message: str) -> str | None:
    """Call after writing, with the lock free: hooks run. Returns the commit's id, if git had any to make."""
    repo = _repository(draft)
    touched = {path for change in draft.changes for path in (change.old, change.new)}
    status = repo.run("status", "--porcelain", "-z", "--no-renames", "--untracked-files=no")
    paths = [entry[3:] for entry in split_paths(status) if entry[3:] in touched]
    if not paths:
        return None
    # Not through `Repo`, whose settings for plumbing would reach the user's hooks.
    environment = {name: value for name, value in os.environ.items() if name in repo.environment}
    environment |= {
        name: repo.environment[name] for name in ("GIT_DIR", "GIT_WORK_TREE") if name in environment
    }
    done = subprocess.run(
        [
            "git",
            "commit",
            "--quiet",
            "--only",
            "--message",
            message,
            "--pathspec-from-file=-",
            "--pathspec-file-nul",
        ],
        cwd=repo.top,
        env=environment,
        input=b"".join(os.fsencode(f":(literal){path}\0") for path in paths),
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    )
    if done.returncode:
        raise CommitRejectedError(os.fsdecode(done.stdout).strip())
    return repo.commit_id("HEAD")
