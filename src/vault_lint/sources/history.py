"""What git's log says about a vault's files."""

import datetime
import json
import os
import zlib
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from vault_lint.sources.git import Repo, split_paths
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


def _moment(timestamp: str) -> datetime.datetime:
    """Git records whatever it is told, so a date out of range is taken for the epoch."""
    seconds = int(timestamp) if timestamp.isdigit() and len(timestamp) < 12 else 0
    return datetime.datetime.fromtimestamp(seconds, datetime.UTC)


def _seconds(timestamp: str) -> int:
    """Git records whatever it is told, so a date out of range is taken for the epoch."""
    return int(timestamp) if timestamp.isdigit() and len(timestamp) <= 10 else 0


def _day(seconds: int) -> datetime.date:
    return datetime.datetime.fromtimestamp(seconds, datetime.UTC).date()


def recent_commits(snapshot: Snapshot, count: int) -> list[Commit]:
    """The last commits of this branch that changed the vault's folder, oldest first."""
    repo = snapshot.repo
    if repo is None or repo.commit_id("HEAD") is None:
        return []
    flags = ("--first-parent", f"--max-count={count}", "--format=%H %at %s")
    entries = split_paths(repo.run(*_LOG, *flags, "HEAD", "--", snapshot.prefix or "."))
    fields = (entry.split(" ", 2) for entry in reversed(entries))
    return [Commit(name, _day(_seconds(timestamp)), subject) for name, timestamp, subject in fields]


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
        _read_log(repo, f"{seen}..{head}" if seen else head, snapshot.prefix, times)
        _remember(file, head, times)
    days = {seconds: _day(seconds) for seconds in set(times.values())}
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
