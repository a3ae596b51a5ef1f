"""The stored state of one conversation in one vault. docs/agent-hooks.md has the format."""

import hashlib
import json
import os
import sys
import time
import zlib
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

from vault_lint.engine.identity import Identity

VERSION = 1
KEPT_SECONDS = 7 * 24 * 3600  # since the conversation's last event
KEPT_RECORDS = 50
_SUFFIX = ".json.gz"
_GZIP = 31  # zlib's number for that container
_TALLIES = ("told", "waiting", "held")


@dataclass
class Record:
    # The state at the start of the conversation:
    old: list[list[Any]] = field(default_factory=list)  # the findings; see old_findings.py
    minor: str = ""  # a checksum for each finding of the rules that only inform, which can be thousands
    frontmatter: dict[str, str] = field(default_factory=dict)  # of the notes where it could not be read
    commit: str = ""  # HEAD, or the last pulled commit whose findings were added to `old`
    # The state after its last event:
    files: dict[str, str] = field(default_factory=dict)  # each with a short id of its contents, or ""
    samples: dict[str, str] = field(default_factory=dict)  # of the text of those that `old` concerns
    gone: dict[str, str] = field(default_factory=dict)  # the deleted files, with their ids
    moved: dict[str, str] = field(default_factory=dict)  # from each former path to the present one
    added: list[str] = field(default_factory=list)
    edited: list[str] = field(default_factory=list)
    # The new findings that remain:
    told: Counter[Identity] = field(default_factory=Counter)  # reported to the model
    waiting: Counter[Identity] = field(default_factory=Counter)  # links to notes that may yet be written
    held: Counter[Identity] = field(default_factory=Counter)  # those that have blocked a stop
    # The list of files is most of a record, so it is packed once, and later only what differs from it.
    first_files: tuple[dict[str, str], bytes] | None = None


def record_file(folder: Path, conversation: str, vault: str) -> Path:
    return folder / (hashlib.sha256(ascii((conversation, vault)).encode()).hexdigest()[:32] + _SUFFIX)


def load(file: Path) -> Record | None:
    """Return the record, or None if it is missing, expired, damaged or of another version."""
    try:
        if time.time() - file.lstat().st_mtime > KEPT_SECONDS or file.is_symlink():
            return None
        data, unpacker = file.read_bytes(), zlib.decompressobj(_GZIP)
        first = json.loads(unpacker.decompress(data))
        if first["version"] != VERSION:
            return None
        document = {"commit": ""} | json.loads(zlib.decompress(unpacker.unused_data, _GZIP))
        document["first_files"] = first["files"], data[: -len(unpacker.unused_data)]
        changes = document["files"]
        document["files"] = first["files"] | changes
        for path in (path for path, found in changes.items() if found is None):
            del document["files"][path]
        for name in _TALLIES:
            document[name] = Counter({Identity(*row[:-1]): row[-1] for row in document[name]})
        return Record(**{one.name: document[one.name] for one in fields(Record)})
    except (OSError, ValueError, LookupError, TypeError, zlib.error):
        return None


def _packed(document: object) -> bytes:
    return zlib.compress(json.dumps(document, separators=(",", ":")).encode() + b"\n", 1, _GZIP)


def save(file: Path, record: Record) -> None:
    """Write the record; call this under the lock. It is not synced: a damaged record counts as missing."""
    document, files = vars(record).copy(), record.files
    first, start = document.pop("first_files") or (files, _packed({"version": VERSION, "files": files}))
    document["files"] = {path: found for path, found in files.items() if first.get(path) != found}
    document["files"] |= dict.fromkeys(first.keys() - files.keys())
    for name in _TALLIES:
        document[name] = [[*found, count] for found, count in document[name].items()]
    scratch = file.with_name("scratch")
    scratch.unlink(missing_ok=True)
    with scratch.open("xb") as output:
        output.write(start + _packed(document))
    scratch.replace(file)


def expire(folder: Path) -> None:
    dated = sorted(((file.lstat().st_mtime, file) for file in folder.glob("*" + _SUFFIX)), reverse=True)
    for place, (used, file) in enumerate(dated):
        if place >= KEPT_RECORDS or time.time() - used > KEPT_SECONDS:
            with suppress(OSError):
                file.unlink()


@contextmanager
def locked(state: Path) -> Iterator[Path]:
    """Lock the folder of records and yield it. Agents run tools, and so hooks, in parallel."""
    folder = state / "conversations"
    if folder.is_symlink() or (folder / "lock").is_symlink():
        raise OSError(f"{folder}, or its lock, is a symlink")
    folder.mkdir(exist_ok=True)
    if sys.platform == "win32":
        from filelock import FileLock

        with FileLock(folder / "lock"):
            yield folder
    else:
        import fcntl  # importing filelock would add a tenth to every call

        descriptor = os.open(folder / "lock", os.O_RDWR | os.O_CREAT, 0o666)
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX)
            yield folder
        finally:
            os.close(descriptor)
