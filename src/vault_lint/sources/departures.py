"""What git knows of renames and earlier versions. It is asked once per run, and only on first need."""

import json
import os
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple
from weakref import WeakKeyDictionary

from vault_lint.sources.git import GitError, Repo, split_paths
from vault_lint.sources.snapshot import Snapshot
from vault_lint.sources.state import state_folder
from vault_lint.sources.trees import index_files

_CACHE_NAME = "history-1.json"
_RAW = ("--raw", "-z", "--no-abbrev", "--no-relative", "--no-color", "--ignore-submodules", "-l3000")
_LOG = ("log", "--format=%H", "--reverse", "--topo-order", "--no-show-signature", "--no-follow")
_WITHOUT_FIRST_COMMIT = ("-c", "log.showRoot=false")  # nothing departs there, and it can list every file


class Departure(NamedTuple):
    """A path ceases to exist."""

    old: str
    new: str  # where git guesses that it went; "" if it is deleted
    old_blob: str
    new_blob: str
    has_twin: bool  # another file with the same bytes comes or goes along with it


class History(NamedTuple):
    """Up to the index. Paths are relative to the top folder."""

    departures: list[Departure]  # oldest first
    versions: dict[str, str]  # each note's earlier blobs, oldest first, separated by spaces
    blobs: dict[str, str]  # each path's, in the index
    staged_from: int = 0  # the first of the departures that is not committed yet
    staged_arrivals: tuple[str, ...] = ()


class _Entry(NamedTuple):
    status: str
    old_blob: str
    new_blob: str
    old: str
    new: str


_asked: "WeakKeyDictionary[Repo, History]" = WeakKeyDictionary()


def history_of(snapshot: Snapshot, *, use_cache: bool) -> History:
    """Empty outside git, and where git cannot tell: history is evidence, never a need."""
    repo = snapshot.repo
    if repo is None:
        return History([], {}, {})
    if repo not in _asked:
        try:
            _asked[repo] = _ask(snapshot, repo, use_cache)
        except GitError:
            _asked[repo] = History([], {}, {})
    return _asked[repo]


def _ask(snapshot: Snapshot, repo: Repo, use_cache: bool) -> History:
    listing = repo.start("ls-files", "-z", "--stage")
    head = repo.commit_id("HEAD")
    index = index_files(split_paths(repo.finish(listing)))
    history = _committed(snapshot, repo, head, use_cache) if head else History([], {}, {})
    staged_from, arrivals = len(history.departures), []
    for entries_of_commit in _commits(repo, "diff", "--cached"):
        _record(history, entries_of_commit)
        arrivals += [entry.new for entry in entries_of_commit if entry.status == "A"]
    return history._replace(blobs=index, staged_from=staged_from, staged_arrivals=tuple(arrivals))


def _committed(snapshot: Snapshot, repo: Repo, head: str, use_cache: bool) -> History:
    """Only the commits that the cache has not seen are read."""
    seen, history = _load(snapshot) if use_cache else ("", History([], {}, {}))
    if seen == head:
        return history
    if not seen or repo.ask("merge-base", "--is-ancestor", seen, head) is None:
        seen, history = "", History([], {}, {})
    for entries in _commits(repo, *_WITHOUT_FIRST_COMMIT, *_LOG, f"{seen}..{head}" if seen else head):
        _record(history, entries)
    if use_cache and not repo.is_shallow():  # a shallow clone can grow under the same HEAD
        _save(snapshot, head, history)
    return history


def _commits(repo: Repo, *command: str) -> Iterator[list[_Entry]]:
    try:
        output = repo.run(*command, *_RAW, "-M", "--")
    except GitError:
        output = repo.run(*command, *_RAW, "-M100%", "--")  # a partial clone lacks the blobs to compare
    fields = iter(split_paths(output))
    entries: list[_Entry] = []
    for field in fields:
        if not field.lstrip().startswith(":"):
            yield entries
            entries = []
            continue
        _, _, old_blob, new_blob, status = field.split()
        old = next(fields)
        entries.append(_Entry(status[0], old_blob, new_blob, old, next(fields) if status[0] in "RC" else old))
    yield entries


def _record(history: History, entries: list[_Entry]) -> None:
    gone = Counter(entry.old_blob for entry in entries if entry.status in "DR")
    come = Counter(entry.new_blob for entry in entries if entry.status in "AR")
    versions = history.versions
    for status, old_blob, new_blob, old, new in entries:
        if status in "DR":
            has_twin = gone[old_blob] > 1 or come[new_blob] > 1
            history.departures.append(
                Departure(old, new if status == "R" else "", old_blob, new_blob, has_twin)
            )
        earlier = versions.pop(old, "") if status in "DRM" else ""
        if status in "RM" and new[-3:].lower() == ".md":
            versions[new] = earlier if old_blob == new_blob else f"{earlier} {old_blob}"


def _load(snapshot: Snapshot) -> tuple[str, History]:
    with suppress(OSError, ValueError, TypeError, AttributeError):
        file = state_folder(snapshot, create=False) / "cache" / _CACHE_NAME
        head, departures, versions = json.loads(file.read_bytes())
        if head.isalnum():
            return head, History([Departure(*row) for row in departures], dict(versions), {})
    return "", History([], {}, {})


def _save(snapshot: Snapshot, head: str, history: History) -> None:
    with suppress(OSError):
        folder = state_folder(snapshot, create=True) / "cache"
        folder.mkdir(exist_ok=True)
        scratch = folder / f"{_CACHE_NAME}.{os.getpid()}.tmp"
        try:
            scratch.write_text(json.dumps([head, history.departures, history.versions]), "ascii")
            scratch.replace(folder / _CACHE_NAME)
        finally:
            scratch.unlink(missing_ok=True)
