"""Run a command, and write down what it did in a form that is readable and the same on every machine."""

import contextlib
import difflib
import json
import os
import re
import shlex
import subprocess
import sys

from sandbox import Outcome
from vault_lint import __version__

TODAY = "2026-04-01"
COLOURS = ["black", "red", "green", "yellow", "blue", "magenta", "cyan", "white"]
STYLES = {"0": "/", "1": "bold", "2": "dim", **{str(30 + n): name for n, name in enumerate(COLOURS)}}


def in_terminal(box, args, columns):
    """Run vault-lint with a real terminal of this width for its stdout."""
    import pty
    import termios

    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (50, columns))
    env = {name: value for name, value in os.environ.items() if name not in ("COLUMNS", "LINES", "COLORTERM")}
    with subprocess.Popen(
        [sys.executable, "-m", "vault_lint", *args],
        cwd=box.root,
        env={**env, "TERM": "xterm"},
        stdin=theirs,
        stdout=theirs,
        stderr=subprocess.PIPE,
    ) as process:
        os.close(theirs)
        shown = b""
        with contextlib.suppress(OSError):  # how Linux ends a terminal's output
            while chunk := os.read(ours, 65536):
                shown += chunk
        os.close(ours)
        notices = process.stderr.read()
    return Outcome(process.returncode, shown.decode().replace("\r\n", "\n"), notices.decode())


def folded(value, indent=""):
    """JSON with a line for each record."""
    line = json.dumps(value, ensure_ascii=False)
    is_record = isinstance(value, dict) and not any(isinstance(one, dict | list) for one in value.values())
    if len(line) <= 100 or is_record or not isinstance(value, dict | list):
        return line
    inner = indent + "  "
    if isinstance(value, list):
        return "[\n" + ",\n".join(inner + folded(one, inner) for one in value) + f"\n{indent}]"
    items = (f"{inner}{folded(key)}: {folded(one, inner)}" for key, one in value.items())
    return "{\n" + ",\n".join(items) + f"\n{indent}}}"


def readable(text):
    if text.startswith(("{", "[{", "[\n")):
        return folded(json.loads(text)) + "\n"
    # The page's styles and code are the same for every vault, and have tests in a browser.
    text = re.sub(r"(<style>|<script>).*?(</style>|</script>)", r"\1…\2", text, flags=re.DOTALL)
    text = re.sub(r"sha256-[\w+/=]+", "sha256-…", text)
    return re.sub(
        r"\x1b\[([\d;]+)m",
        lambda found: "‹" + " ".join(STYLES.get(code, code) for code in found[1].split(";")) + "›",
        text,
    )


def changes(before, after):
    for path in sorted(before.keys() | after.keys()):
        if before.get(path) != after.get(path):
            old, new = (side.get(path, b"").decode().splitlines() for side in (before, after))
            verb = "created" if path not in before else "changed" if path in after else "deleted"
            yield f"[{verb} {path}]\n"
            if path in after:
                yield from (
                    f"{line}\n" for line in list(difflib.unified_diff(old, new, n=0, lineterm=""))[3:]
                )


def transcript(box, command, columns=None):
    """The command, its output, notices and exit code, and what it changed in the vault."""
    args = shlex.split(command)
    if args[0] not in ("rule", "undo"):
        args += ["--today", TODAY]
    before = box.tree()
    outcome = in_terminal(box, args, columns) if columns else box.run(*args)
    text = "".join(
        [
            f"$ vault-lint {command}" + (f"  # in a terminal of {columns} columns\n" if columns else "\n"),
            readable(outcome.out),
            *(f"[stderr] {line}\n" for line in outcome.err.splitlines()),
            *changes(before, box.tree()),
            f"[exit {outcome.code}]\n",
        ]
    )
    for root in (box.root.as_uri(), str(box.root), box.root.as_posix()):
        text = text.replace(root, "ROOT")
    commits = box.git("rev-list", "--reverse", "HEAD").split()
    for number, commit in enumerate(commits, 1):
        text = re.sub(rf"\b{commit[:7]}[0-9a-f]*", f"COMMIT{number}", text)
    return re.sub(rf"(?<![\d.]){re.escape(__version__)}\b", "VERSION", text)
