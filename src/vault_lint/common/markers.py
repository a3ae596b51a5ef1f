"""What marks a folder as a vault. This imports almost nothing, so that an agent's hook can ask cheaply."""

import os
from pathlib import Path

MARKERS = (".vault-lint.toml", ".obsidian", ".mif")


def is_marked(folder: Path) -> bool:
    return any(os.path.lexists(folder / marker) for marker in MARKERS)


def home_folder() -> Path:
    """Return the home folder, where searches for a vault stop. Unlike `Path.home`, this never raises."""
    return Path(os.path.realpath(os.path.expanduser("~")))


def is_only_opened(folder: Path) -> bool:
    """Whether Obsidian's folder is its only marker. It is then still part of any vault around it."""
    return [marker for marker in MARKERS if os.path.lexists(folder / marker)] == [".obsidian"]
