"""The one reader of git's log, and a cache so that no commit is read twice."""

import json
import os
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from vault_lint.common.regex import regex
from vault_lint.files.repo import GitError, Repo, split_paths
from vault_lint.files.snapshot import Snapshot
from vault_lint.files.state import state_folder

# Each flag overrides a setting that would change the output.
_LOG = ("log", "-z", "--no-show-signature", "--no-follow", "--no-color", "--encoding=UTF-8")
_FORMAT = "--format=%H %at "
_RAW = ("--raw", "-z", "--no-abbrev", "--no-relative", "--no-color", "--ignore-submodules", "-l3000")
_CACHE_VERSION = 3
_ONLY_MOVES_HEAD = regex(r"(?i)(?:checkout|reset|clone):|[^:]*\((?:start|finish|abort)\):|.*: fast-forward$")
OLDEST_FIRST = ("--reverse", "--topo-order")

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


def read_log(
    repo: Repo, *flags: str, folder: str = "", renames: bool, first_commit: bool = True
) -> Iterator[LogEntry]:
    """Commits with their changes. Finding renames is slow, and the first commit can list every file."""
    command = ("-c", f"log.showRoot={first_commit}", *_LOG, _FORMAT, *_RAW, *flags)
    paths = ("--", folder) if folder else ("--",)
    output = _with_renames(repo, command, paths) if renames else repo.run(*command, "--no-renames", *paths)
    return _parse(output)


def read_staged(repo: Repo) -> list[FileChange]:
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


def digest_log(
    snapshot: Snapshot,
    key: str,
    digest: Digest,
    extend: Callable[[Digest, str], None],
    *,
    use_cache: bool,
    is_ordered: bool = False,
) -> Digest:
    """Summarise the log up to HEAD with `extend`, which gets only the revisions that are not cached.

    `digest` is the empty summary, and must be JSON-serialisable. `key` names it in the cache.
    `is_ordered` says that it depends on the order of the commits, which `extend` reads OLDEST_FIRST.
    """
    repo = snapshot.repo
    if repo is None or (head := repo.commit_id("HEAD")) is None:
        return digest
    file = _cache_file(snapshot, key) if use_cache else None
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
    whole, *parts = (repo.run("rev-list", *OLDEST_FIRST, revisions, "--") for revisions in (head, seen, new))
    return whole == b"".join(parts)


def _cache_file(snapshot: Snapshot, key: str) -> Path | None:
    try:
        folder = state_folder(snapshot, create=True) / "cache"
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
