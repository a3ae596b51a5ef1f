"""What the caller asks of a run."""

import datetime
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from vault_lint.files.notes import Progress
from vault_lint.profiles.profile import Profile


class Options(NamedTuple):
    paths: tuple[Path, ...] = ()  # they choose the vaults and narrow the report
    vault: Path | None = None
    config: Path | None = None
    profile: str | None = None
    located: Profile | None = None  # that profile, with the settings that its toolkit keeps
    roots: tuple[Path, ...] = ()  # further folders whose files count as the vault's own
    select: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    today: datetime.date | None = None
    cache: bool = True
    # Outside git the cache lives in the vault, so a command that promises not to write makes none.
    leave_no_trace: bool = False
    in_hook: bool = False  # nothing outside the repository is then followed
    parallel: bool = False
    progress: Progress | None = None
    notify: Callable[[str], None] = lambda notice: None
    saves: list[Callable[[], None]] | None = None  # see `saving`


@contextmanager
def saving(options: Options) -> Iterator[Options]:
    """At the end, save the results of the vaults that were opened with these options in the cache."""
    saves: list[Callable[[], None]] = []
    yield options._replace(saves=saves)
    for save in saves:
        save()
