"""Find the vaults that an agent works in, without git and without loading the engine."""

import os
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from vault_lint.common.markers import MARKERS, home_folder, is_marked

_MAX_FOLDERS = 200  # that are looked into, so that a large project without a vault does not wait


def _upwards(start: Path) -> Iterator[Path]:
    """Yield the folders up to the top of the repository, but not the home folder."""
    home = home_folder()
    for folder in (start, *start.parents):
        if folder == home != start:
            return
        yield folder
        if os.path.lexists(folder / ".git"):
            return


def vault_around(path: Path) -> list[Path]:
    """Return the nearest marked folder at or above the path, if there is one."""
    return [*filter(is_marked, _upwards(Path(os.path.realpath(path))))][:1]


def vaults_of_project(folder: Path) -> list[Path]:
    """Return the vault around the folder, or else those in its repository, or else those below it."""
    if around := vault_around(folder):
        return around
    folder = Path(os.path.realpath(folder))
    top = next((above for above in _upwards(folder) if os.path.lexists(above / ".git")), folder)
    return [] if home_folder().is_relative_to(top) else list(_marked_below(top))


def _marked_below(top: Path) -> Iterator[Path]:
    pending = deque([str(top)])
    for _ in range(_MAX_FOLDERS):
        if not pending:
            return
        with suppress(OSError), os.scandir(folder := pending.popleft()) as scan:
            entries = {entry.name: entry for entry in scan}
            if not entries.keys().isdisjoint(MARKERS):
                yield Path(folder)
            else:
                pending += sorted(
                    entry.path
                    for name, entry in entries.items()
                    if name[0] != "." and name != "node_modules" and entry.is_dir(follow_symlinks=False)
                )
