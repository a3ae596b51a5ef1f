"""Hold output equal to what tests/snapshots/expected/ has. `make snapshots` writes those files."""

import difflib
import os
import re
from pathlib import Path

import pytest

EXPECTED = Path(__file__).parents[1] / "snapshots/expected"
IS_UPDATING = bool(os.environ.get("UPDATE_SNAPSHOTS"))


def _read(name):
    file = EXPECTED / name
    return file.read_bytes().decode() if file.exists() else ""


def assert_snapshot(name, text):
    if IS_UPDATING:
        (EXPECTED / name).parent.mkdir(parents=True, exist_ok=True)
        (EXPECTED / name).write_bytes(text.encode())
    elif text != (stored := _read(name)):
        lines = difflib.unified_diff(stored.split("\n"), text.split("\n"), name, "now", lineterm="")
        pytest.fail("\n".join([*lines, "If the change is meant, run `make snapshots`."]), pytrace=False)


def assert_section(name, title, text, titles):
    """For a file that several tests share. It has a section for each of `titles`, in their order."""
    parts = re.split(r"^=== (.+)\n", _read(name), flags=re.MULTILINE)[1:]
    sections = {**dict(zip(parts[::2], parts[1::2], strict=True)), title: text + "\n"}
    assert_snapshot(name, "".join(f"=== {one}\n{sections[one]}" for one in titles if one in sections))
