"""What git's log says about a vault's files: their dates, renames, deletions and earlier versions.

No other module runs `git log`. What is derived from it is cached, so that no commit is read twice.
"""

import datetime
import json
import os
import zlib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import Any, NamedTuple, TypedDict, TypeVar
from weakref import WeakKeyDictionary

from vault_lint.files.repo import GitError, Repo, split_paths
from vault_lint.files.snapshot import Snapshot
from vault_lint.files.state import state_folder
from vault_lint.git.trees import list_index, read_index
from vault_lint.model.note import kind_of
from vault_lint.model.text import regex

# Each flag overrides a setting that would change the output.
_LOG = ("log", "-z", "--no-show-signature", "--no-follow", "--no-color", "--encoding=UTF-8")
_FORMAT = "--format=%H %at "
_RAW = ("--raw", "-z", "--no-abbrev", "--no-relative", "--no-color", "--ignore-submodules", "-l3000")
_CACHE_VERSION = 3
# A subject is "command: detail". A pull's arguments may hold a colon, and a commit's detail anything.
_ONLY_MOVES_HEAD = regex(
    r"(?i)$|(?:checkout|reset|clone|branch): |initial pull$|am --abort$"
    r"|(?:rebase|pull|merge|cherry-pick)(?:(?!: ).)*?(?:"
    r" \((?:start|finish|abort|reset)\): |: fast-forward(?: \(no commit created.*)?$"
    r"| finished: |(?<!\))(?<!cherry-pick): (?:checkout \S+|updating HEAD)$"  # `rebase --apply` in git 2.30
    r")"
)
_OLDEST_FIRST = ("--reverse", "--topo-order")

# Git's status letter, the old and new blob, the old and new path. A plain tuple, as there can be millions.
FileChange = tuple[str, str, str, str, str]
Digest = TypeVar("Digest")


class LogEntry(NamedTuple):
    """A commit. Paths are relative to the top folder."""

    id: str
    seconds: int  # when it was authored
    subject: str
    changes: list[FileChange]


def list_commits(repo: Repo, *flags: str, folder: str) -> Iterator[LogEntry]:
    """The commits that changed a folder, with their subjects in place of their changes."""
    return _parse(repo.run(*_LOG, _FORMAT + "%s", *flags, "--", folder or "."))


def _read_log(
    repo: Repo, *flags: str, folder: str = "", renames: bool, first_commit: bool = True
) -> Iterator[LogEntry]:
    """Commits with their changes. Finding renames is slow, and the first commit can list every file."""
    command = ("-c", f"log.showRoot={first_commit}", *_LOG, _FORMAT, *_RAW, *flags)
    paths = ("--", folder) if folder else ("--",)
    output = _with_renames(repo, command, paths) if renames else repo.run(*command, "--no-renames", *paths)
    return _parse(output)


def _read_staged(repo: Repo) -> list[FileChange]:
    """The changes of the commit that is not made yet."""
    return next(_parse(b"index 0 \0" + _with_renames(repo, ("diff", "--cached", *_RAW), ("--",)))).changes


def _with_renames(repo: Repo, command: Iterable[str], paths: Iterable[str]) -> bytes:
    try:
        return repo.run(*command, "-M", *paths)
    except GitError:
        return repo.run(*command, "-M100%", *paths)  # a partial clone lacks the blobs to compare


def _parse(output: bytes) -> Iterator[LogEntry]:
    fields = iter(split_paths(output))
    entry = None
    for field in fields:
        if entry and field[0] in ":\n":
            _, _, old_blob, new_blob, status = field.split()
            old = next(fields)
            entry.changes.append(
                (status[0], old_blob, new_blob, old, next(fields) if status[0] == "R" else old)
            )
            continue
        if entry:
            yield entry
        name, timestamp, subject = field.split(" ", 2)
        # Git records whatever it is told, so a date out of range is treated as the epoch.
        seconds = int(timestamp) if timestamp.isdigit() and len(timestamp) <= 10 else 0
        entry = LogEntry(name, seconds, subject, [])
    if entry:
        yield entry


def _digest_log(
    repo: Repo | None,
    key: str,
    digest: Digest,
    extend: Callable[[Digest, str], None],
    *,
    use_cache: bool,
    is_ordered: bool = False,
) -> Digest:
    """Summarise the log up to HEAD with `extend`, which gets only the revisions that are not cached.

    `digest` is the empty summary, and must be JSON-serialisable. `key` names it in the cache.
    `is_ordered` says that it depends on the order of the commits, which `extend` reads _OLDEST_FIRST.
    """
    if repo is None or (head := repo.commit_id("HEAD")) is None:
        return digest
    file = _cache_file(repo, key) if use_cache else None
    seen, stored = _load(file)
    if seen and (seen == head or _continues(repo, seen, head, is_ordered)):
        digest = stored
    else:
        seen = ""
    if seen != head:
        extend(digest, f"{seen}..{head}" if seen else head)
        if file and not repo.is_shallow():  # a shallow clone can grow under the same HEAD
            with suppress(OSError):
                file.parent.mkdir(exist_ok=True)
                # Not compressed: zlib is here for its checksum, which detects an incomplete write.
                file.write_bytes(zlib.compress(json.dumps([head, digest]).encode(), 0))
    return digest


def _continues(repo: Repo, seen: str, head: str, is_ordered: bool) -> bool:
    """Whether the log up to `head` is the log up to `seen` and then the new commits."""
    if repo.ask("merge-base", "--is-ancestor", seen, head) is None:
        return False
    new = f"{seen}..{head}"
    if not is_ordered or not repo.run("rev-list", "--merges", "--max-count=1", new, "--"):
        return True
    # A merge can put the other branch's commits before those that were read.
    whole, *parts = (repo.run("rev-list", *_OLDEST_FIRST, revisions, "--") for revisions in (head, seen, new))
    return whole == b"".join(parts)


def _cache_file(repo: Repo, key: str) -> Path | None:
    try:
        folder = state_folder(Snapshot(repo.top, repo.top, repo), create=True) / "cache"
    except OSError:
        return None
    file = folder / f"log-{_CACHE_VERSION}-{sha256(os.fsencode(key)).hexdigest()[:16]}"
    return None if folder.is_symlink() or file.is_symlink() else file


def _load(file: Path | None) -> tuple[str, Any]:
    """The commit up to which the log was read, and its digest. Damage only means reading it again."""
    with suppress(OSError, ValueError, TypeError, AttributeError, zlib.error):
        head, digest = json.loads(zlib.decompress(file.read_bytes())) if file else ("", None)
        if head.isalnum():
            return head, digest
    return "", None


class ReflogEntry(NamedTuple):
    commit: str
    parents: list[str]
    is_made_here: bool  # by a commit, a merge or a rebase, and not only checked out


def reflog(repo: Repo, ref: str) -> list[ReflogEntry]:
    """Where the ref has pointed, latest first."""
    listing = (
        repo.ask("log", "--walk-reflogs", "--no-show-signature", "--format=%H %P%x01%gs", ref, "--") or ""
    )
    entries = []
    for line in filter(None, listing.split("\n")):
        commits, _, action = line.partition("\1")
        commit, *parents = commits.split()
        entries.append(ReflogEntry(commit, parents, not _ONLY_MOVES_HEAD.match(action)))
    return entries


def commits_changing(
    repo: Repo, paths: Iterable[str], base: str, stashes: Iterable[str]
) -> Iterator[tuple[LogEntry, str]]:
    """The latest commits outside `base` that change these paths, each with the ref that leads to it."""
    roots = ("--ignore-missing", "--branches", "--remotes", "--tags", "HEAD", *stashes, f"^{base}")
    shown = (
        "--format=%H %at %S",
        "--source",
        "--root",
        "-m",
        "--full-history",
        "--full-diff",
        "--no-renames",
    )
    output = repo.run(*_LOG, *_RAW, *shown, "--max-count=200", *roots, "--", *paths)
    return ((entry, entry.subject) for entry in _parse(output))


# What the log says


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


def recent_changes(repo: Repo, folder: str, count: int) -> list[list[FileChange]]:
    """What each of the last commits changed in a folder, latest first."""
    if repo.commit_id("HEAD") is None:
        return []
    log = _read_log(repo, f"--max-count={count}", "HEAD", folder=folder, renames=True)
    return [entry.changes for entry in log]


def last_changed(repo: Repo | None, folder: str, *, cache: bool) -> dict[str, datetime.date]:
    """The day of each note's latest commit."""
    skipped = len(folder) + 1 if folder else 0

    def extend(times: dict[str, int], revisions: str) -> None:
        assert repo
        for _, seconds, _, changes in _read_log(
            repo, "--full-history", revisions, folder=folder, renames=False
        ):
            for change in changes:
                if (path := change[4][skipped:])[-3:].lower() == ".md" and times.get(path, -1) < seconds:
                    times[path] = seconds

    try:
        times: dict[str, int] = _digest_log(repo, f"dates {folder}", {}, extend, use_cache=cache)
    except GitError:  # a partial clone may lack past trees; its notes then count as undated
        return {}
    days = {seconds: _moment(seconds).date() for seconds in set(times.values())}
    return {path: days[seconds] for path, seconds in times.items()}


def lifetimes(repo: Repo | None, folder: str) -> dict[str, Lifetime]:
    """When each file was first and last committed, through renames. A shallow clone cannot tell.

    Not cached: a later merge can reorder the log, and these dates are written into notes.
    """
    if repo is None or repo.commit_id("HEAD") is None or repo.is_shallow():
        return {}
    inside = folder and folder + "/"
    found: dict[str, Lifetime] = {}
    for entry in _read_log(repo, *_OLDEST_FIRST, "HEAD", folder=inside or ".", renames=True):
        now = _moment(entry.seconds)
        for status, _, _, old, new in entry.changes:
            known = found.pop(old, None)
            if status != "D":
                found[new] = Lifetime(known.added if known else now, now)
    return {path.removeprefix(inside): lifetime for path, lifetime in found.items()}


_NO_HISTORY = History([], {}, [], {})
_asked: "WeakKeyDictionary[Repo, tuple[object, History]]" = WeakKeyDictionary()


def history_of(repo: Repo | None, state: object, *, use_cache: bool) -> History:
    """The history, read again only when `state` differs, which must change with HEAD and the index.

    It only improves advice, so it is empty if git fails.
    """
    if repo is None:
        return _NO_HISTORY
    if repo not in _asked or _asked[repo][0] != state:
        try:
            _asked[repo] = state, _read_history(repo, use_cache)
        except GitError:
            _asked[repo] = state, _NO_HISTORY
    return _asked[repo][1]


def _read_history(repo: Repo, use_cache: bool) -> History:
    def extend(known: _Changes, revisions: str) -> None:
        for entry in _read_log(repo, *_OLDEST_FIRST, revisions, renames=True, first_commit=False):
            _record(known, entry.changes)

    listing = list_index(repo)
    empty = _Changes(removals=[], versions={}, additions=[])
    known = _digest_log(repo, "changes", empty, extend, use_cache=use_cache, is_ordered=True)
    known["removals"] = list(map(Removal._make, known["removals"]))  # JSON gives lists
    staged_from, staged = len(known["removals"]), _read_staged(repo)
    _record(known, staged)
    index = read_index(repo, listing)[0]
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
