"""What git's log says about a vault's files: their dates, renames, deletions and earlier versions."""

import datetime
from collections import Counter
from typing import NamedTuple, TypedDict
from weakref import WeakKeyDictionary

from vault_lint.files.repo import GitError, Repo, split_paths
from vault_lint.files.snapshot import Snapshot
from vault_lint.git.log import OLDEST_FIRST, FileChange, digest_log, list_commits, read_log, read_staged
from vault_lint.git.trees import index_files
from vault_lint.model.note import kind_of


class Commit(NamedTuple):
    id: str
    day: datetime.date
    subject: str


class Lifetime(NamedTuple):
    added: datetime.datetime
    changed: datetime.datetime


class Removal(NamedTuple):
    """A path is renamed or deleted."""

    old: str
    new: str  # where git guesses that it went; "" if it is deleted
    old_blob: str
    new_blob: str
    has_twin: bool  # another file with the same bytes is added or deleted in the same commit
    commit: int  # its commit's index in `History.additions`, or -1


class History(NamedTuple):
    """What the commits and the index have changed. Paths are relative to the top folder."""

    removals: list[Removal]  # oldest first
    versions: dict[str, str]  # each note's or base's earlier blobs, oldest first, separated by spaces
    additions: list[dict[str, str]]  # the added documents' blobs, for each commit that also deletes one
    blobs: dict[str, str]  # each path's, in the index
    staged_from: int = 0  # the first of the removals that is not committed yet
    staged_additions: tuple[str, ...] = ()


class _Changes(TypedDict):
    """The part of a `History` that is cached."""

    removals: list[Removal]
    versions: dict[str, str]
    additions: list[dict[str, str]]


def _moment(seconds: int) -> datetime.datetime:
    return datetime.datetime.fromtimestamp(seconds, datetime.UTC)


def recent_commits(snapshot: Snapshot, count: int) -> list[Commit]:
    """The last commits of this branch that changed the vault's folder, oldest first."""
    repo = snapshot.repo
    if repo is None or repo.commit_id("HEAD") is None:
        return []
    entries = list_commits(repo, "--first-parent", f"--max-count={count}", "HEAD", folder=snapshot.prefix)
    return [Commit(entry.id, _moment(entry.seconds).date(), entry.subject) for entry in entries][::-1]


def last_changed(snapshot: Snapshot, *, cache: bool) -> dict[str, datetime.date]:
    """The day of each note's latest commit."""
    repo, folder = snapshot.repo, snapshot.prefix
    skipped = len(folder) + 1 if folder else 0

    def extend(times: dict[str, int], revisions: str) -> None:
        assert repo
        for _, seconds, _, changes in read_log(
            repo, "--full-history", revisions, folder=folder, renames=False
        ):
            for change in changes:
                if (path := change[4][skipped:])[-3:].lower() == ".md" and times.get(path, -1) < seconds:
                    times[path] = seconds

    try:
        times: dict[str, int] = digest_log(snapshot, f"dates {folder}", {}, extend, use_cache=cache)
    except GitError:  # a partial clone may lack past trees; its notes then count as undated
        return {}
    days = {seconds: _moment(seconds).date() for seconds in set(times.values())}
    return {path: days[seconds] for path, seconds in times.items()}


def lifetimes(snapshot: Snapshot) -> dict[str, Lifetime]:
    """When each file was first and last committed, through renames. A shallow clone cannot tell.

    Not cached: a later merge can reorder the log, and these dates are written into notes.
    """
    repo = snapshot.repo
    if repo is None or repo.commit_id("HEAD") is None or repo.is_shallow():
        return {}
    inside = snapshot.prefix and snapshot.prefix + "/"
    found: dict[str, Lifetime] = {}
    for entry in read_log(repo, *OLDEST_FIRST, "HEAD", folder=inside or ".", renames=True):
        now = _moment(entry.seconds)
        for status, _, _, old, new in entry.changes:
            known = found.pop(old, None)
            if status != "D":
                found[new] = Lifetime(known.added if known else now, now)
    return {path.removeprefix(inside): lifetime for path, lifetime in found.items()}


_asked: "WeakKeyDictionary[Repo, tuple[object, History]]" = WeakKeyDictionary()


def history_of(snapshot: Snapshot, state: object, *, use_cache: bool) -> History:
    """The history, read again only when `state` differs, which must change with HEAD and the index.

    It only improves advice, so it is empty if git fails.
    """
    repo = snapshot.repo
    if repo is None:
        return History([], {}, [], {})
    if repo not in _asked or _asked[repo][0] != state:
        try:
            _asked[repo] = state, _read_history(snapshot, repo, use_cache)
        except GitError:
            _asked[repo] = state, History([], {}, [], {})
    return _asked[repo][1]


def _read_history(snapshot: Snapshot, repo: Repo, use_cache: bool) -> History:
    def extend(known: _Changes, revisions: str) -> None:
        for entry in read_log(repo, *OLDEST_FIRST, revisions, renames=True, first_commit=False):
            _record(known, entry.changes)

    listing = repo.start("ls-files", "-z", "--stage")
    empty = _Changes(removals=[], versions={}, additions=[])
    known = digest_log(snapshot, "changes", empty, extend, use_cache=use_cache, is_ordered=True)
    known["removals"] = list(map(Removal._make, known["removals"]))  # JSON gives lists
    staged_from, staged = len(known["removals"]), read_staged(repo)
    _record(known, staged)
    index = index_files(split_paths(repo.finish(listing)))
    added = tuple(new for status, _, _, _, new in staged if status == "A")
    return History(**known, blobs=index, staged_from=staged_from, staged_additions=added)


def _record(known: _Changes, changes: list[FileChange]) -> None:
    """Add one commit."""
    versions, removed = known["versions"], False
    for status, old_blob, new_blob, old, new in changes:
        removed = removed or status in "DR"
        earlier = versions.pop(old, "") if status in "DRM" else ""
        if status in "RM" and kind_of(new) in ("note", "base"):
            versions[new] = earlier if old_blob == new_blob else f"{earlier} {old_blob}"
    if removed:
        _record_removals(known, changes)


def _record_removals(known: _Changes, changes: list[FileChange]) -> None:
    gone = Counter(old_blob for status, old_blob, _, _, _ in changes if status in "DR")
    come = Counter(new_blob for status, _, new_blob, _, _ in changes if status in "AR")
    deleted = any(status == "D" and kind_of(old) for status, _, _, old, _ in changes)
    added = {new: blob for status, _, blob, _, new in changes if deleted and status == "A" and kind_of(new)}
    commit = len(known["additions"]) if added else -1
    if added:
        known["additions"].append(added)
    for status, old_blob, new_blob, old, new in changes:
        if status in "DR":
            has_twin = gone[old_blob] > 1 or come[new_blob] > 1
            known["removals"].append(
                Removal(old, new if status == "R" else "", old_blob, new_blob, has_twin, commit)
            )
