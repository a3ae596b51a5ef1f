"""What differs between a snapshot and an earlier commit, and that commit as a snapshot of its own."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

from vault_lint.model.errors import VaultLintError
from vault_lint.model.paths import name_of
from vault_lint.sources.git import Repo, split_paths
from vault_lint.sources.snapshot import Snapshot
from vault_lint.sources.trees import (
    NOT_FILES,
    commit_with_ignored,
    index_tree,
    intended_paths,
    untracked_paths,
)

_RAW_DIFF = ("-z", "--raw", "--no-abbrev", "-M", "-l5000", "--ignore-submodules=dirty")
_EMPTY_BLOBS = (
    "e69de29bb2d1d6434b8b29ae775ad8c2e48c5391",
    "473a0f4c3be8a93681a267e3b1e9a7dcda1185436fe141f7749120a303721813",
)


class Change(NamedTuple):
    old: str | None  # None for an added path
    new: str | None  # None for a deleted one
    old_mode: str = ""
    old_blob: str = ""


class Changes(NamedTuple):
    """Paths are relative to the top of the repository."""

    before: Snapshot
    changed: set[str]  # every path that is added, deleted or edited
    renames: dict[str, str]


def _parse_raw(output: bytes) -> Iterator[Change]:
    fields = iter(split_paths(output))
    for header in fields:
        old_mode, _, old_blob, _, status = header[1:].split()
        path = next(fields)
        if status == "U":
            raise VaultLintError(f"{path} has an unresolved conflict; resolve it and `git add` it first")
        if status[0] == "R" and old_blob in _EMPTY_BLOBS:  # git pairs any two empty files
            yield from (Change(path, None, old_mode, old_blob), Change(None, next(fields)))
        elif status[0] == "R":
            yield Change(path, next(fields), old_mode, old_blob)
        else:
            yield Change(None if status == "A" else path, None if status == "D" else path, old_mode, old_blob)


def _paired_by_name(deleted: list[str], added: list[str]) -> dict[str, str]:
    """Git's renames are guesses by content, and miss a note that is moved and rewritten."""
    old_names, new_names = Counter(map(name_of, deleted)), Counter(map(name_of, added))
    arrivals = {name_of(path): path for path in added}
    return {
        path: arrivals[name] for path in deleted if old_names[name := name_of(path)] == new_names[name] == 1
    }


def _undo(after: Snapshot, changes: list[Change]) -> Changes:
    """Derive the earlier snapshot, which costs what changed rather than another listing."""
    files, standing, deferred = dict(after.files), dict(after.standing), dict(after.deferred)
    olds = {change.old for change in changes if change.old is not None}
    news = {change.new for change in changes if change.new is not None}
    for path in olds | news:
        for listing in (files, standing, deferred):
            listing.pop(path, None)
    for old, _, mode, blob in changes:
        if old is not None and mode in NOT_FILES:
            deferred[old] = NOT_FILES[mode]
        elif old is not None:
            files[old] = blob
    renames = {old: new for old, new, _, _ in changes if old and new and old != new}
    renames |= _paired_by_name(
        sorted(olds - news - renames.keys()), sorted(news - olds - {*renames.values()})
    )
    before = replace(
        after,
        files=files,
        standing=standing,
        deferred=deferred,
        absent=frozenset(news - olds),
        settings_read=set(),
    )
    return Changes(before, olds | news, renames)


def _empty_tree(repo: Repo) -> str:
    return os.fsdecode(repo.run("hash-object", "-t", "tree", "--stdin")).strip()


def _merged_commits(repo: Repo) -> list[str]:
    """The other parents of a merge in progress. Under pre-merge-commit, only the environment names them."""
    try:
        listed = (repo.git_dir / "MERGE_HEAD").read_text("ascii", "replace").split()
    except OSError:
        listed = [name.removeprefix("GITHEAD_") for name in os.environ if name.startswith("GITHEAD_")]
    return sorted({name.lower() for name in listed if re.fullmatch(r"[0-9a-fA-F]{40,64}", name)})


def staged_changes(repo: Repo) -> tuple[Snapshot, list[Changes]]:
    """The index, and how it differs from each parent that its commit would have."""
    diffing = repo.start("diff-index", "--cached", *_RAW_DIFF, "HEAD", "--")
    index = index_tree(repo)
    try:
        outputs = [repo.finish(diffing)]
    except VaultLintError:
        if repo.commit_id("HEAD"):
            raise
        outputs = [repo.run("diff-index", "--cached", *_RAW_DIFF, _empty_tree(repo), "--")]  # a first commit
    outputs += [
        repo.run("diff-index", "--cached", *_RAW_DIFF, commit, "--") for commit in _merged_commits(repo)
    ]
    diffs = [list(_parse_raw(output)) for output in outputs]
    # `git add -N` lists a file in the index as empty, yet leaves it out of the commit.
    if any(index.files.get(change.new or "") in _EMPTY_BLOBS for change in diffs[0]):
        intents = set(intended_paths(repo))
        index = replace(
            index, files={path: blob for path, blob in index.files.items() if path not in intents}
        )
        diffs = [list(_without_arrivals(diff, intents)) for diff in diffs]
    return index, [_undo(index, diff) for diff in diffs]


def _without_arrivals(changes: Iterable[Change], paths: set[str]) -> Iterator[Change]:
    for change in changes:
        if change.new not in paths:
            yield change
        elif change.old is not None:
            yield change._replace(new=None)


def merge_base(repo: Repo, revision: str, tip: str) -> str:
    """Raises VaultLintError, with the remedy, where there is none."""
    remedy = "fetch more history with `git fetch --unshallow`, or `fetch-depth: 0` in actions/checkout"
    commits = [repo.commit_id(name) for name in (revision, tip)]
    for name, commit in zip((revision, tip), commits, strict=True):
        if commit is None:
            why = (
                f"this clone is shallow, so {remedy}"
                if repo.is_shallow()
                else "check the name, or `git fetch` it"
            )
            raise VaultLintError(f'git knows no commit "{name}"; {why}')
    base = repo.ask("merge-base", *map(str, commits))
    if base is None and repo.is_shallow():
        raise VaultLintError(f'this clone is too shallow to find where {tip} left "{revision}"; {remedy}')
    if base is None:
        raise VaultLintError(
            f'"{revision}" and {tip} have no commit in common; use --all to check everything'
        )
    return base


def working_changes(repo: Repo, tree: Snapshot, base: str) -> Changes:
    """How the working tree, untracked files included, differs from a commit."""
    from vault_lint.sources.parsing import blob_id

    # Unlike diff-index, diff looks into files whose timestamps alone have changed.
    changes = list(_parse_raw(repo.run("diff", "--no-ext-diff", "--no-relative", *_RAW_DIFF, base, "--")))
    gone = {
        change.old_blob: change
        for change in changes
        if change.new is None and change.old_blob not in _EMPTY_BLOBS
    }
    for path in untracked_paths(repo):
        # A note renamed in a file manager is untracked under its new name, so git cannot pair it.
        moved = gone.pop(blob_id(_bytes_or_empty(tree, path)), None) if gone else None
        changes.append(moved._replace(new=path) if moved else Change(None, path))
    return _undo(tree, changes)


def _bytes_or_empty(tree: Snapshot, path: str) -> bytes:
    try:
        return tree.read(path)
    except OSError:
        return b""


def committed_changes(repo: Repo, base: str, tip: str) -> tuple[Snapshot, Changes]:
    commit = repo.commit_id(tip) or tip
    tree = commit_with_ignored(repo, commit)
    return tree, _undo(tree, list(_parse_raw(repo.run("diff-tree", "-r", *_RAW_DIFF, base, commit, "--"))))
