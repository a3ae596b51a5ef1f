"""Command lines, as the user's shell reads and passes them."""

import os
import re
import shlex
import sys
from collections.abc import Iterable


def quote(argument: str) -> str:
    """Quote an argument of a command that we suggest. cmd takes no single quotes; PowerShell takes both."""
    if sys.platform != "win32":
        return shlex.quote(argument)
    if re.fullmatch(r"[\w+:./\\-]+", argument):
        return argument
    # Backslashes before a quote would escape it.
    return '"' + re.sub(r'(\\*)("|\Z)', r"\1\1\2\2", argument) + '"'


def expand_wildcards(paths: Iterable[str]) -> list[str]:
    """Expand `*` and `?`, which Windows's shells do not. A pattern that matches nothing stays as typed."""
    if sys.platform != "win32":
        return list(paths)
    from glob import glob

    expanded = []
    for path in paths:
        is_pattern = ("*" in path or "?" in path) and not os.path.lexists(path)
        matches = glob(path.replace("[", "[[]"), recursive=True) if is_pattern else []  # names may hold "["
        expanded += sorted(matches) or [path]
    return expanded
