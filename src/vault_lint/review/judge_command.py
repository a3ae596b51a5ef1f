"""Run the user's judge, and pick the JSON out of whatever it prints."""

import json
import os
import re
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import suppress
from typing import IO, Any

from vault_lint.model.text import decode

MAX_ANSWER_BYTES = 1024 * 1024
_POLL_SECONDS = 0.1
_MAX_FALSE_STARTS = 1000
# Where models' command lines put the reply, when they are asked for JSON themselves.
_REPLY_KEYS = ("result", "response", "text", "content")


class JudgeError(Exception):
    """The command gave no answer that can be trusted."""


def _stop(process: "subprocess.Popen[bytes]") -> None:
    """Kill the shell and its children."""
    if sys.platform == "win32":
        killer = os.path.join(os.environ.get("SYSTEMROOT", r"C:\Windows"), "System32", "taskkill.exe")
        subprocess.run([killer, "/F", "/T", "/PID", str(process.pid)], capture_output=True, check=False)
    else:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
    process.wait()


def _wait(process: "subprocess.Popen[bytes]", answer: IO[bytes], seconds: float) -> int:
    deadline = time.monotonic() + seconds
    while True:
        with suppress(subprocess.TimeoutExpired):
            process.wait(_POLL_SECONDS)
        if os.fstat(answer.fileno()).st_size > MAX_ANSWER_BYTES:
            raise JudgeError(f"it printed more than {MAX_ANSWER_BYTES:,} bytes")
        if process.returncode is not None:
            return process.returncode
        if time.monotonic() > deadline:
            raise JudgeError(f"it took more than {seconds:g} s; see --judge-timeout")


def ask(command: str, request: bytes, seconds: float) -> str:
    """The command's output. The shell gets the command as typed; the vault's text goes to stdin."""
    # Files, not pipes: a judge that reads nothing, or leaves a child behind, cannot then block us.
    with tempfile.TemporaryFile() as question, tempfile.TemporaryFile() as answer:
        question.write(request)
        question.seek(0)
        # Without this, Windows would prefer a program of the same name in the vault.
        environment = {**os.environ, "NoDefaultCurrentDirectoryInExePath": "1"}
        process = subprocess.Popen(
            command, shell=True, stdin=question, stdout=answer, env=environment, start_new_session=True
        )
        try:
            code = _wait(process, answer, seconds)
        finally:
            if process.returncode is None:
                _stop(process)
        if code:
            raise JudgeError(f"it exited with {code}")
        answer.seek(0)
        return decode(answer.read(MAX_ANSWER_BYTES))


def answers_in(output: str) -> Iterator[dict[str, Any]]:
    """Each JSON object with a `verdict`, whether it is alone, in a list or wrapper, or among other text."""
    decoder, start_of_object = json.JSONDecoder(), re.compile(r'\{\s*"')
    position = false_starts = 0
    while false_starts < _MAX_FALSE_STARTS and (found := start_of_object.search(output, position)):
        try:
            value, position = decoder.raw_decode(output, found.start())
        except (ValueError, RecursionError):
            position, false_starts = found.end(), false_starts + 1
            continue
        pending: list[tuple[str, Any]] = [("", value)]
        for key, item in pending:
            if isinstance(item, dict) and "verdict" in item:
                yield item
            elif isinstance(item, dict):
                # A judge may echo the request, and what a note says is never a verdict.
                pending += [] if "path" in item else item.items()
            elif isinstance(item, list):
                pending += [("", inner) for inner in item]
            elif isinstance(item, str) and key in _REPLY_KEYS:
                yield from answers_in(item)
