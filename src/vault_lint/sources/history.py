"""What git's log says about a vault's files."""

import datetime
import json
import os
import zlib
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from vault_lint.sources.git import GitError, Repo, split_paths
from vault_lint.sources.snapshot import Snapshot
from vault_lint.sources.state import state_folder

_LOG = ("log", "-z", "--no-show-signature", "--no-follow", "--no-color")
_CACHE_VERSION = 1


class Commit(NamedTuple):
    id: str
    day: datetime.date
    subject: str


class Lifetime(NamedTuple):
    added: datetime.datetime
    changed: datetime.datetime


def _seconds(timestamp: str) -> int:
    """Git records whatever it is told, so a date out of range is taken for the epoch."""
    return int(timestamp) if timestamp.isdigit() and len(timestamp) <= 10 else 0


def _moment(seconds: int) -> datetime.datetime:
    return datetime.datetime.fromtimestamp(seconds, datetime.UTC)


def recent_commits(snapshot: Snapshot, count: int) -> list[Commit]:
    """The last commits of this branch that changed the vault's folder, oldest first."""
    repo = snapshot.repo
    if repo is None or repo.commit_id("HEAD") is None:
        return []
    flags = ("--first-parent", f"--max-count={count}", "--format=%H %at %s")
    entries = split_paths(repo.run(*_LOG, *flags, "HEAD", "--", snapshot.prefix or "."))
    fields = (entry.split(" ", 2) for entry in reversed(entries))
    return [Commit(name, _moment(_seconds(timestamp)).date(), subject) for name, timestamp, subject in fields]


def last_changed(snapshot: Snapshot, *, cache: bool) -> dict[str, datetime.date]:
    """The day of each note's latest commit. A long log takes seconds, so only what is new in it is read."""
    repo = snapshot.repo
    if repo is None or (head := repo.commit_id("HEAD")) is None:
        return {}
    file = _cache_file(snapshot) if cache and not repo.is_shallow() else None  # a shallow log can grow
    seen, times = _recall(file)
    if seen != head:
        if not (seen and repo.ask("merge-base", "--is-ancestor", seen, head) is not None):
            seen, times = "", {}
        try:
            _read_log(repo, f"{seen}..{head}" if seen else head, snapshot.prefix, times)
        except GitError:  # a partial clone may lack past trees; its notes then count as undated
            return {}
        _remember(file, head, times)
    days = {seconds: _moment(seconds).date() for seconds in set(times.values())}
    return {path: days[seconds] for path, seconds in times.items()}


def _read_log(repo: Repo, revisions: str, folder: str, times: dict[str, int]) -> None:
    flags = ("--name-only", "--no-renames", "--no-relative", "--root", "--full-history", "--format=/%at")
    seconds, skipped = 0, len(folder) + 1 if folder else 0
    for field in split_paths(repo.run(*_LOG, *flags, revisions, "--", *filter(None, [folder]))):
        if field[:1] == "/":  # no path starts so
            seconds = _seconds(field[1:])
        elif (
            field[-3:].lower() == ".md"
            and times.get(path := field.removeprefix("\n")[skipped:], -1) < seconds
        ):
            times[path] = seconds


def _cache_file(snapshot: Snapshot) -> Path | None:
    name = f"last-changed-{_CACHE_VERSION}-{sha256(os.fsencode(snapshot.prefix)).hexdigest()[:16]}"
    try:
        return state_folder(snapshot, create=True) / name
    except OSError:
        return None


def _recall(file: Path | None) -> tuple[str, dict[str, int]]:
    """The commit up to which the log was read, and what it said. Damage only means reading it again."""
    try:
        head, times = json.loads(zlib.decompress(file.read_bytes())) if file else ("", {})
    except (OSError, ValueError, zlib.error):
        return "", {}
    return head, times


def _remember(file: Path | None, head: str, times: dict[str, int]) -> None:
    if file:
        with suppress(OSError):  # zlib's checksum exposes a write that was cut short or overlapped
            file.write_bytes(zlib.compress(json.dumps([head, times]).encode(), 1))


def lifetimes(snapshot: Snapshot) -> dict[str, Lifetime]:
    """When each file was first and last committed, through renames. A shallow clone cannot tell."""
    repo = snapshot.repo
    if repo is None or repo.commit_id("HEAD") is None or repo.is_shallow():
        return {}
    inside = snapshot.prefix and snapshot.prefix + "/"
    flags = ("--reverse", "--topo-order", "--name-status", "-M", "--no-relative", "--root", "--format=/%at")
    fields = iter(split_paths(repo.run(*_LOG, *flags, "HEAD", "--", inside or ".")))
    found: dict[str, Lifetime] = {}
    now = _moment(0)
    for field in fields:
        status = field.lstrip("\n")[:1]
        if status == "/":
            now = _moment(_seconds(field[1:]))
            continue
        path = next(fields)
        known = found.pop(path, None)
        if status != "D":
            found[next(fields) if status == "R" else path] = Lifetime(known.added if known else now, now)
    return {path.removeprefix(inside): lifetime for path, lifetime in found.items()}
