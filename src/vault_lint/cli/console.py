"""Results go to stdout or a file; notices and progress go to stderr."""

import os
import stat
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, TextIO

from vault_lint.model.errors import VaultLintError
from vault_lint.model.text import regex
from vault_lint.reports.terminal import printable

if TYPE_CHECKING:
    from vault_lint.reports.panels import Screen
    from vault_lint.workspace.workspace import Options

_NARROWEST, _USUAL_WIDTH, _WIDEST = 48, 96, 120
_QUIET_SECONDS = 0.5
_VIRTUAL_TERMINAL_PROCESSING = 0x4
_WORKFLOW_COMMAND = regex(r"(?<![^\r\n])[^\S\r\n]*+::|##\[")


def is_terminal(output: Path | None) -> bool:
    return output is None and sys.stdout.isatty()


def _takes_escapes(stream: TextIO) -> bool:
    """Return whether it is a terminal that obeys escape codes. Windows's console must be told to."""
    if not stream.isatty():
        return False
    if sys.platform == "win32":
        import ctypes
        import msvcrt

        kernel, mode = ctypes.windll.kernel32, ctypes.c_ulong()
        handle = ctypes.c_void_p(msvcrt.get_osfhandle(stream.fileno()))
        return bool(
            kernel.GetConsoleMode(handle, ctypes.byref(mode))
            and kernel.SetConsoleMode(handle, mode.value | _VIRTUAL_TERMINAL_PROCESSING)
        )
    return True


def wants_colour(output: Path | None) -> bool:
    if os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb":
        return False
    return output is None and (_takes_escapes(sys.stdout) or bool(os.environ.get("FORCE_COLOR")))


def terminal_width() -> int:
    with suppress(OSError):
        return max(_NARROWEST, min(os.get_terminal_size().columns or _USUAL_WIDTH, _WIDEST))
    return _USUAL_WIDTH


def screen_for(output: Path | None) -> "Screen":
    from vault_lint.reports.panels import Screen

    screen = Screen(colour=wants_colour(output))
    return screen._replace(width=terminal_width(), truncates=True) if is_terminal(output) else screen


def is_own_stream(file: Path) -> bool:
    """Return whether the file is one that the shell has opened for our stdout or stderr."""
    for descriptor in (1, 2):
        with suppress(OSError):
            if os.path.samestat(file.stat(), os.fstat(descriptor)):
                return True
    return False


def emit(result: str | bytes, output: Path | None = None) -> None:
    data = result.encode("utf-8", "backslashreplace") if isinstance(result, str) else result
    if output:
        try:
            # /dev/stdout can be a file that the shell opened with >>.
            with output.open("ab" if is_own_stream(output) else "wb") as file:
                file.write(data)
        except OSError as error:
            raise VaultLintError(f"{output}: cannot be written: {error.strerror}") from None
        return
    try:
        sys.stdout.flush()
        sys.stdout.buffer.write(data)
        sys.stdout.buffer.flush()
    except BrokenPipeError:
        # The reader, such as `head`, has closed the pipe. The exit code still gives the result.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def emit_diff(diff: bytes, output: Path | None) -> None:
    """A diff cannot be escaped, so a GitHub runner is told to ignore commands in it.

    The runner reads stderr apart from stdout and in no set order, so in a pipe the two lines that tell it
    go with the diff. `git apply` and `patch` skip them.
    """
    is_on_runner = output is None and os.environ.get("GITHUB_ACTIONS") == "true"
    if not (is_on_runner and _WORKFLOW_COMMAND.search(diff.decode("utf-8", "replace"))):
        emit(diff, output)
        return
    token = os.urandom(16).hex()
    stop, resume = f"::stop-commands::{token}\n", f"::{token}::\n"
    if _is_stdout_a_file():
        print(stop, end="", file=sys.stderr, flush=True)
        emit(diff)
        print(resume, end="", file=sys.stderr, flush=True)
    else:
        emit(stop.encode() + diff + resume.encode())


def _is_stdout_a_file() -> bool:
    with suppress(OSError):
        return stat.S_ISREG(os.fstat(sys.stdout.fileno()).st_mode)
    return False


class Notices:
    """Prints each notice once."""

    def __init__(self) -> None:
        self._said: set[str] = set()

    def __call__(self, notice: str) -> None:
        if notice not in self._said:
            self._said.add(notice)
            print(printable(f"vault-lint: {notice}"), file=sys.stderr)


@contextmanager
def notices_last(options: "Options") -> Iterator["Options"]:
    """Hold notices back until the block ends. Those of a write say what is left to do by hand."""
    held: list[str] = []
    try:
        yield options._replace(notify=held.append)
    finally:
        for notice in held:
            options.notify(notice)


class ProgressLine:
    """Shows how far parsing is, on a terminal, once a run is noticeably slow."""

    def __init__(self) -> None:
        self._quiet_until = time.monotonic() + _QUIET_SECONDS

    def __call__(self, done: int, total: int) -> None:
        if total > 100 and time.monotonic() > self._quiet_until and _takes_escapes(sys.stderr):
            line = f"Reading notes: {done:,} of {total:,}" if done < total else ""
            print(f"\r\x1b[K{line}", end="", file=sys.stderr, flush=True)
