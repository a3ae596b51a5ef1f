"""What differs between a snapshot and an earlier commit, and that commit as a snapshot of its own."""

import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

from vault_lint.files.repo import EMPTY_BLOBS, GitError, MissingObjectError, Repo, split_paths
from vault_lint.files.snapshot import Snapshot
from vault_lint.git.path_spelling import spellings_in
from vault_lint.git.renames import Files, find_renames
from vault_lint.git.trees import (
    NOT_FILES,
    Untracked,
    commit_with_ignored,
    index_tree,
    intended_paths,
    untracked_paths,
)
from vault_lint.model.errors import VaultLintError
from vault_lint.model.paths import fold

_RAW_DIFF = ("-z", "--raw", "--no-abbrev", "--no-renames", "--ignore-submodules=dirty")


class _ChangedPath(NamedTuple):
    path: str
    status: str  # "A" for added, "D" for deleted, or another of git's letters
    old_mode: str = ""
    old_blob: str = ""


class Diff(NamedTuple):
    """How a snapshot differs from a commit. Paths are relative to the top of the repository."""

    before: Snapshot
    changed: set[str]  # every path that is added, deleted or edited
    renames: dict[str, str]
    base: str  # the earlier commit, or "" if that state is not one


def partial_clone_error(base: str) -> VaultLintError:
    return VaultLintError(
        "this partial clone lacks earlier versions of the changed files, so old problems would seem new; "
        f"`git diff --stat {base}` makes git fetch them"
    )


def _diff(repo: Repo, base: str, *args: str) -> list[_ChangedPath]:
    try:
        return list(_parse_raw(repo.run(*args, "--")))
    except GitError as error:
        if "promisor" in str(error):  # comparing with the disk needs the contents
            raise partial_clone_error(base) from None
        raise


def _parse_raw(output: bytes) -> Iterator[_ChangedPath]:
    fields = iter(split_paths(output))
    for header in fields:
        old_mode, _, old_blob, _, status = header[1:].split()
        path = next(fields)
        if status == "U":
            raise VaultLintError(f"{path} has an unresolved conflict; resolve it and `git add` it first")
        yield _ChangedPath(path, status, old_mode, old_blob)


def _undo(after: Snapshot, changes: list[_ChangedPath], base: str) -> Diff:
    """Derive the earlier snapshot from the changes, which is cheaper than listing it."""
    target_only, deferred = dict(after.target_only), dict(after.deferred)
    olds = {change.path for change in changes if change.status != "A"}
    news = {change.path for change in changes if change.status != "D"}
    files: dict[str, str | None] = dict.fromkeys(change.path for change in changes)
    for path in files:
        for listing in (target_only, deferred):
            listing.pop(path, None)
    for path, status, mode, blob in changes:
        if status != "A" and mode in NOT_FILES:
            deferred[path] = NOT_FILES[mode]
        elif status != "A":
            files[path] = blob
    before = replace(
        after,
        files=after.files.changed(files),
        target_only=target_only,
        deferred=deferred,
        absent=frozenset(news - olds),
        settings_read=set(),
    )
    deleted = {path: before.files.get(path, "") for path in sorted(olds - news)}
    added = {path: after.files.get(path, "") for path in sorted(news - olds)}
    try:
        return Diff(
            before, olds | news, find_renames(Files(deleted, before.read), Files(added, after.read)), base
        )
    except MissingObjectError:
        raise partial_clone_error(base) from None


def _empty_tree(repo: Repo) -> str:
    return os.fsdecode(repo.run("hash-object", "-t", "tree", "--stdin")).strip()


def merged_commits(repo: Repo) -> list[str]:
    """The other parents of a merge in progress. Under pre-merge-commit, only the environment names them."""
    try:
        listed = (repo.git_dir / "MERGE_HEAD").read_text("ascii", "replace").split()
    except OSError:
        listed = [name.removeprefix("GITHEAD_") for name in os.environ if name.startswith("GITHEAD_")]
    return sorted({name.lower() for name in listed if re.fullmatch(r"[0-9a-fA-F]{40,64}", name)})


def staged_changes(repo: Repo, untracked: Untracked) -> tuple[Snapshot, list[Diff]]:
    """The index, and how it differs from each parent that its commit would have."""
    diffing = repo.start("diff-index", "--cached", *_RAW_DIFF, "HEAD", "--")
    index = index_tree(repo, untracked)
    try:
        diffs = {"HEAD": list(_parse_raw(repo.finish(diffing)))}
        bases = []
    except GitError:
        diffs, bases = {}, [repo.commit_id("HEAD") or _empty_tree(repo)]  # a first commit has no HEAD
    for base in bases + merged_commits(repo):
        diffs[base] = _diff(repo, base, "diff-index", "--cached", *_RAW_DIFF, base)
    # `git add -N` lists a file in the index as empty, yet leaves it out of the commit.
    if any(index.files.get(change.path) in EMPTY_BLOBS for diff in diffs.values() for change in diff):
        untracked.intended = intents = set(intended_paths(repo))
        index = replace(index, files=index.files.changed(dict.fromkeys(intents)))
        diffs = {base: list(_without_additions(diff, intents)) for base, diff in diffs.items()}
    return index, [_undo(index, diff, base) for base, diff in diffs.items()]


def _without_additions(changes: Iterable[_ChangedPath], paths: set[str]) -> Iterator[_ChangedPath]:
    for change in changes:
        if change.path not in paths:
            yield change
        elif change.status != "A":
            yield change._replace(status="D")


def merge_base(repo: Repo, revision: str, tip: str) -> str:
    """The commit where `tip` left `revision`. Raises VaultLintError, with advice, if there is none."""
    if repo.version_warning:
        raise VaultLintError(repo.version_warning)
    remedy = "fetch more history with `git fetch --unshallow`, or `fetch-depth: 0` in actions/checkout"
    commits = [repo.commit_id(name) for name in (revision, tip)]
    if commits == [None, None] and {revision, tip} <= {"HEAD", "@"}:
        return _empty_tree(repo)  # before the first commit, everything is new
    for name, commit in zip((revision, tip), commits, strict=True):
        if commit is None:
            is_shallow = repo.is_shallow()
            why = f"this clone is shallow, so {remedy}" if is_shallow else "check the name, or `git fetch` it"
            raise VaultLintError(f'there is no branch, tag or commit named "{name}"; {why}')
    base = repo.ask("merge-base", *map(str, commits))
    if base is None and repo.is_shallow():
        raise VaultLintError(f'this clone is too shallow to find where {tip} left "{revision}"; {remedy}')
    if base is None:
        raise VaultLintError(
            f'"{revision}" and {tip} have no commit in common; use --all to check everything'
        )
    return base


def working_changes(repo: Repo, tree: Snapshot, base: str) -> Diff:
    """How the working tree, untracked files included, differs from a commit."""
    # Unlike diff-index, diff looks into files whose timestamps alone have changed.
    command = ("-c", "diff.autoRefreshIndex=true", "diff", "--no-ext-diff", "--no-relative", *_RAW_DIFF, base)
    changes = _diff(repo, base, *command)
    return _undo(tree, changes + [_ChangedPath(path, "A") for path in _untracked(repo, tree, changes)], base)


def _untracked(repo: Repo, tree: Snapshot, changes: list[_ChangedPath]) -> list[str]:
    """The untracked files, as the tree spells them.

    Where core.ignorecase does not suit the disk, as in a copied repository, git hides a file that is
    renamed only in case, or lists it as both tracked and untracked.
    """
    listed = set(untracked_paths(repo))
    paths = set(map(spellings_in(tree).of, listed))
    if deleted := {fold(change.path) for change in changes if change.status == "D"}:
        paths.update(path for path in tree.files if fold(path) in deleted and path not in tree.target_only)
    if paths != listed:
        paths.difference_update(split_paths(repo.run("ls-files", "-z")))
    return sorted(paths)


def committed_changes(repo: Repo, base: str, tip: str, untracked: Untracked) -> tuple[Snapshot, Diff]:
    commit = repo.commit_id(tip) or tip
    tree = commit_with_ignored(repo, commit, untracked)
    return tree, _undo(tree, _diff(repo, base, "diff-tree", "-r", *_RAW_DIFF, base, commit), base)
