"""Share work on many files with other processes, where that pays."""

import gc
import marshal
import mmap
import os
import signal
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import chain
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

if TYPE_CHECKING:
    from multiprocessing.connection import Connection
    from multiprocessing.process import BaseProcess

Answer = TypeVar("Answer")
Work = Callable[[Sequence[str]], Iterable[Answer]]  # one for each path, in types that marshal takes

# A forked worker starts with all that this process knows. Elsewhere, forking is absent or unsafe.
CAN_FORK = sys.platform == "linux"
_FILES_PER_PROCESS = 400  # fewer are done sooner than a process starts
_MAX_PROCESSES = 8
_BATCHES_PER_SHARE = 40


def process_count(files: int) -> int:
    affinity: Callable[[int], set[int]] | None = getattr(os, "sched_getaffinity", None)
    cores = len(affinity(0)) if affinity else os.cpu_count() or 1
    return max(1, min(cores, _MAX_PROCESSES, files // _FILES_PER_PROCESS))


def share_out(
    paths: Sequence[str], processes: int, here: Work[Answer], there: Work[Answer]
) -> Iterator[tuple[str, Answer]]:
    """Each path with its answer. This process takes the first share, and what a worker fails to deliver.

    A process that has finished its share takes batches from the ends of the others.
    """
    if processes == 1:
        yield from zip(paths, here(paths), strict=True)
        return
    count = processes * _BATCHES_PER_SHARE
    batches = [paths[len(paths) * at // count : len(paths) * (at + 1) // count] for at in range(count)]
    # Forked processes share this memory. It needs no lock, since a batch that is done twice does no harm.
    taken = mmap.mmap(-1, count) if CAN_FORK else bytearray(count)
    workers: list[_Worker] = []
    left = dict(enumerate(batches))
    try:
        workers += (_Worker(there, _Share(batches, taken, share)) for share in range(1, processes))
        for number in _Share(batches, taken, 0).numbers():
            yield from zip(left.pop(number), here(batches[number]), strict=True)
        for number, answers in chain.from_iterable(worker.answers() for worker in workers):
            yield from zip(left.pop(number, ()), answers, strict=False)
        for batch in left.values():
            yield from zip(batch, here(batch), strict=True)
    finally:
        for worker in workers:
            worker.stop()


class _Share(NamedTuple):
    batches: Sequence[Sequence[str]]  # those of all processes
    taken: mmap.mmap | bytearray
    process: int

    def numbers(self) -> Iterator[int]:
        """This process's own batches, and then those that the others have not reached."""
        first = self.process * _BATCHES_PER_SHARE
        others = [number for number in range(len(self.batches)) if number % _BATCHES_PER_SHARE]
        spare = reversed(others) if isinstance(self.taken, mmap.mmap) else ()
        for number in (*range(first, first + _BATCHES_PER_SHARE), *spare):
            if not self.taken[number]:
                self.taken[number] = 1
                yield number


@contextmanager
def _safe_path() -> Iterator[None]:
    """A spawned worker must not import from the current folder, the vault. Hooks and judges may."""
    before = os.environ.get("PYTHONSAFEPATH")
    os.environ["PYTHONSAFEPATH"] = before or "1"
    try:
        yield
    finally:
        if not before:
            del os.environ["PYTHONSAFEPATH"]


class _Worker:
    def __init__(self, work: Work[Any], share: _Share) -> None:
        import multiprocessing

        self._started: tuple[BaseProcess, Connection] | None = None
        with suppress(OSError), _safe_path():
            context = (
                multiprocessing.get_context("fork") if CAN_FORK else multiprocessing.get_context("spawn")
            )
            reader, writer = context.Pipe(duplex=False)
            with writer:
                process = context.Process(target=_work, args=(work, share, reader, writer))
                process.start()
            self._started = process, reader

    def answers(self) -> Iterator[tuple[int, list[Any]]]:
        """Each batch's number and answers. They stop short if it has died, or never started."""
        with suppress(EOFError, OSError):
            while self._started:
                yield marshal.loads(self._started[1].recv_bytes())

    def stop(self) -> None:
        if self._started:
            process, reader = self._started
            process.kill()
            process.join()
            reader.close()


def _work(work: Work[Any], share: _Share, reader: "Connection", writer: "Connection") -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent handles Ctrl-C
    reader.close()  # so that sending fails, and does not wait, if the parent is killed
    gc.freeze()
    gc.set_threshold(50_000)
    # What goes wrong here goes wrong again in the parent, which reports it.
    with suppress(Exception):
        # Sending waits for the parent, so all the work comes first.
        done = [marshal.dumps((number, list(work(share.batches[number])))) for number in share.numbers()]
        for message in done:
            writer.send_bytes(message)
    writer.close()
