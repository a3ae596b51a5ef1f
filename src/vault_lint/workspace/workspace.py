"""The options of a run, and one opened vault with the part of it that the run reports on."""

import datetime
import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from vault_lint.config.settings import CONFIG_NAME
from vault_lint.files.notes import Progress
from vault_lint.files.snapshot import Changes
from vault_lint.git.path_spelling import as_listed, spelled_like
from vault_lint.links.resolving import is_plain_markdown
from vault_lint.model.diagnostic import Diagnostic
from vault_lint.model.paths import is_within, join
from vault_lint.model.text import first_few
from vault_lint.profiles.profile import Profile, ProfileFactory
from vault_lint.vault.vault import Vault
from vault_lint.workspace.checker import Checker
from vault_lint.workspace.discovery import absolute


class Options(NamedTuple):
    paths: tuple[Path, ...] = ()  # they choose the vaults and narrow the report
    vault: Path | None = None
    config: Path | None = None
    profile: str | None = None
    located: ProfileFactory | None = None  # that profile, with the settings that its toolkit keeps
    roots: tuple[Path, ...] = ()  # further folders whose files count as the vault's own
    select: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    today: datetime.date | None = None
    cache: bool = True
    can_restart: bool = False  # on DamagedCacheError, so that only what it reads of the cache is verified
    # Outside git the cache lives in the vault, so a command that promises not to write makes none.
    leave_no_trace: bool = False
    in_hook: bool = False  # nothing outside the repository is then followed
    output: Path | None = None  # where the report goes; its advice must name nothing more private
    parallel: bool = False
    progress: Progress | None = None
    notify: Callable[[str], None] = lambda notice: None
    saves: list[Callable[[], None]] | None = None  # see `saving`


@contextmanager
def saving(options: Options) -> Iterator[Options]:
    """At the end, save the results of the vaults that were opened with these options in the cache."""
    saves: list[Callable[[], None]] = []
    yield options._replace(saves=saves)
    while saves:  # each holds the cache's tables, so none is kept
        saves.pop(0)()


def path_from(folder: Path, path: Path) -> str:
    """The path relative to the folder, with `/`; "" for the folder itself."""
    try:
        return join("", Path(os.path.relpath(spelled_like(folder, path), folder)).as_posix())
    except ValueError:  # on another drive
        return path.as_posix()


def shown_path(path: Path) -> str:
    return path_from(Path.cwd().resolve(), path) or "."


class Workspace(NamedTuple):
    checker: Checker
    options: Options
    scope: tuple[str, ...]  # the vault paths that the report is narrowed to; "" is all

    @property
    def vault(self) -> Vault:
        return self.checker.vault

    @property
    def shown_profile(self) -> str:
        """The profile's name, or "" if that is the default and would suggest that Obsidian is in use."""
        is_other = self.vault.readers.titles or is_plain_markdown(self.vault)
        return (
            ""
            if self.profile.name == "obsidian" and is_other and not self.options.profile
            else self.profile.name
        )

    @property
    def profile(self) -> Profile:
        return self.checker.profile

    @property
    def root(self) -> Path:
        return self.vault.root

    @property
    def has_config(self) -> bool:
        return (self.options.config or self.root / self.vault.config.folder / CONFIG_NAME).exists()

    def in_scope(self, path: str) -> bool:
        return any(is_within(path, wanted) for wanted in self.scope)

    @property
    def is_whole(self) -> bool:
        """Whether the run reports on every file and every rule."""
        return self.scope == ("",) and not (self.options.select or self.options.ignore)

    def reports_on(self, path: str, rule: str) -> bool:
        select, ignore = self.options.select, self.options.ignore
        return rule not in ignore and (not select or rule in select) and self.in_scope(path)

    def vault_path(self, path: Path) -> str:
        """A path from the command line, relative to the vault."""
        return path_from(self.root, as_listed(self.vault.snapshot, absolute(path)))

    def reported(self, diagnostics: Iterable[Diagnostic]) -> list[Diagnostic]:
        """The diagnostics that lie within the scope and that --select and --ignore allow."""
        if self.is_whole:
            return list(diagnostics)
        return [found for found in diagnostics if self.reports_on(found.path, found.rule)]

    def diagnostics(self) -> list[Diagnostic]:
        """The diagnostics that the run reports. Files outside the scope are not checked."""
        checker = self.checker
        if self.scope == ("",):
            return self.reported(checker.diagnostics())
        files = filter(self.in_scope, (*self.vault.files, *self.vault.settings_files))
        return self.reported(checker.diagnostics([*files, *checker.vault_tasks]))

    def fork(self, changes: Changes) -> "Workspace":
        return self._replace(checker=self.checker.fork(changes))

    def selecting(self, select: tuple[str, ...], ignore: tuple[str, ...] = ()) -> "Workspace":
        options = self.options._replace(select=select, ignore=ignore)
        return self._replace(checker=self.checker.selecting(select), options=options)


def listed_paths(folder: Path, paths: Iterable[str], most: int = 10) -> str:
    """Return the first few paths as seen from the current folder, separated by commas."""
    return ", ".join(first_few(sorted({shown_path(folder / path) for path in paths}), most))
