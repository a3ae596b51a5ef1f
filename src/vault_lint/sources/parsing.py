"""Read and parse many files, in worker processes where that pays."""

import gc
import hashlib
import os
import signal
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from vault_lint.model.codec import dump_note, load_note
from vault_lint.model.note import Kind, Note, Problem, kind_of
from vault_lint.sources.digests import DIGESTS
from vault_lint.sources.git import MissingObjectError
from vault_lint.sources.snapshot import Snapshot

_FILES_PER_TASK = 100
_FILES_PER_WORKER = 400  # fewer are parsed sooner than a process starts
_MAX_WORKERS = 8

# A cache key, and its values in the order of the cache's columns.
CacheRow = tuple[str, tuple[str, ...]]


class Parsed(NamedTuple):
    path: str
    note: Note
    row: CacheRow | None


def cache_key(blob: str, kind: Kind | None) -> str:
    return blob if kind == "note" else f"{blob}.{kind}"


def blob_id(data: bytes) -> str:
    """Git's name for these bytes, so that the working tree and the index share cache entries."""
    return hashlib.sha1(b"blob %d\0%b" % (len(data), data), usedforsecurity=False).hexdigest()


def parse_file(snapshot: Snapshot, path: str, for_cache: bool) -> Parsed:
    from vault_lint.syntax.parse import parse

    try:
        data = snapshot.read(path)
    except MissingObjectError as error:
        return Parsed(path, Note(problems=(Problem("sealed", f"{error}, so they are not checked"),)), None)
    except OSError as error:
        problem = Problem("unreadable", f"the file cannot be read: {error.strerror or error}")
        return Parsed(path, Note(problems=(problem,)), None)
    kind = kind_of(path) or "note"
    note = parse(data, kind)
    if not for_cache:
        return Parsed(path, note, None)
    key = cache_key(snapshot.files[path] or blob_id(data), kind)
    return Parsed(path, note, (key, (dump_note(note), *(digest(note) for digest in DIGESTS.values()))))


def worker_count(files: int) -> int:
    affinity: Callable[[int], set[int]] | None = getattr(os, "sched_getaffinity", None)
    cores = len(affinity(0)) if affinity else os.cpu_count() or 1
    return min(cores, _MAX_WORKERS, files // _FILES_PER_WORKER)


def parse_files(snapshot: Snapshot, paths: Sequence[str], for_cache: bool, workers: int) -> Iterator[Parsed]:
    done = 0
    if workers > 1:
        for parsed in parse_in_workers(snapshot, paths, for_cache, workers):
            done += 1
            yield parsed
    for path in paths[done:]:
        yield parse_file(snapshot, path, for_cache)


def parse_in_workers(
    snapshot: Snapshot, paths: Sequence[str], for_cache: bool, workers: int
) -> Iterator[Parsed]:
    """Yields in order, and stops short where processes cannot be had or one dies."""
    from concurrent.futures import BrokenExecutor, ProcessPoolExecutor

    tasks = [paths[start : start + _FILES_PER_TASK] for start in range(0, len(paths), _FILES_PER_TASK)]
    # A spawned interpreter would otherwise import modules from the current folder, which is the vault.
    os.environ["PYTHONSAFEPATH"] = "1"
    try:
        pool = ProcessPoolExecutor(workers, initializer=_start_worker, initargs=(snapshot, for_cache))
    except (OSError, NotImplementedError):
        return
    try:
        for task, results in zip(tasks, pool.map(_work, tasks), strict=True):
            for path, (dumped, row) in zip(task, results, strict=True):
                yield Parsed(path, load_note(dumped), row)
    except (BrokenExecutor, OSError):
        return
    finally:
        pool.shutdown(cancel_futures=True)


_job: tuple[Snapshot, bool]


def _start_worker(snapshot: Snapshot, for_cache: bool) -> None:
    global _job
    _job = snapshot, for_cache
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent handles Ctrl-C
    gc.freeze()
    gc.set_threshold(50_000)


def _work(paths: Sequence[str]) -> list[tuple[str, CacheRow | None]]:
    snapshot, for_cache = _job
    results = (parse_file(snapshot, path, for_cache) for path in paths)
    return [(row[1][0] if row else dump_note(note), row) for _, note, row in results]
