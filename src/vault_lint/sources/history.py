"""What git's log says about a vault's files."""

import datetime
import os
from collections.abc import Iterable
from typing import NamedTuple

from vault_lint.sources.git import split_paths
from vault_lint.sources.snapshot import Snapshot

_LOG = ("log", "-z", "--no-show-signature", "--no-follow", "--no-color")
_READ_BYTES = 1 << 16
_READS_OF_A_SHORT_LOG = 100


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


def _day(timestamp: str) -> datetime.date:
    return _moment(timestamp).date()


def recent_commits(snapshot: Snapshot, count: int) -> list[Commit]:
    """The last commits of this branch that changed the vault's folder, oldest first."""
    repo = snapshot.repo
    if repo is None or repo.commit_id("HEAD") is None:
        return []
    flags = ("--first-parent", f"--max-count={count}", "--format=%H %at %s")
    entries = split_paths(repo.run(*_LOG, *flags, "HEAD", "--", snapshot.prefix or "."))
    fields = (entry.split(" ", 2) for entry in reversed(entries))
    return [Commit(name, _day(timestamp), subject) for name, timestamp, subject in fields]


def last_changed(snapshot: Snapshot, paths: Iterable[str]) -> dict[str, datetime.date]:
    """The day of each path's last commit. One log is read, and only as far back as it must be."""
    if snapshot.repo is None:
        return {}
    inside = snapshot.prefix and snapshot.prefix + "/"
    pending = {os.fsencode(inside + path): path for path in paths}
    flags = ("--name-only", "--no-renames", "--no-relative", "--root", "--format=/%at")
    found: dict[str, datetime.date] = {}
    with snapshot.repo.start(*_LOG, *flags, "HEAD", "--", inside or ".") as log:
        assert log.stdout
        day, rest, reads = datetime.date.min, b"", 0
        while pending and (chunk := os.read(log.stdout.fileno(), _READ_BYTES)):
            *fields, rest = (rest + chunk).split(b"\0")
            for field in fields:
                if field[:1] == b"/":  # no path starts so
                    day = _day(field[1:].decode())
                elif path := pending.pop(field.removeprefix(b"\n"), None):
                    found[path] = day
            reads += 1
            if reads == _READS_OF_A_SHORT_LOG:  # do not search a long one for notes never committed
                listing = snapshot.repo.run("ls-tree", "-r", "-z", "--name-only", "--full-tree", "HEAD")
                pending = {name: pending[name] for name in listing.split(b"\0") if name in pending}
        log.kill()
    return found


def lifetimes(snapshot: Snapshot) -> dict[str, Lifetime]:
    """When each file was first and last committed, through renames. A shallow clone cannot tell."""
    repo = snapshot.repo
    if repo is None or repo.commit_id("HEAD") is None or repo.is_shallow():
        return {}
    inside = snapshot.prefix and snapshot.prefix + "/"
    flags = ("--reverse", "--topo-order", "--name-status", "-M", "--no-relative", "--root", "--format=/%at")
    fields = iter(split_paths(repo.run(*_LOG, *flags, "HEAD", "--", inside or ".")))
    found: dict[str, Lifetime] = {}
    now = _moment("")
    for field in fields:
        status = field.lstrip("\n")[:1]
        if status == "/":
            now = _moment(field[1:])
            continue
        path = next(fields)
        known = found.pop(path, None)
        if status != "D":
            found[next(fields) if status == "R" else path] = Lifetime(known.added if known else now, now)
    return {path.removeprefix(inside): lifetime for path, lifetime in found.items()}
