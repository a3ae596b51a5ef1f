"""The Python API. It imports the engine only when called, to keep `import vault_lint` quick."""

import datetime
import os
from collections.abc import Iterable
from copy import deepcopy
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from vault_lint.model import note
from vault_lint.model.diagnostic import Finding

if TYPE_CHECKING:
    from vault_lint.workspace.results import Located
    from vault_lint.workspace.workspace import Options, Workspace

PathLike = str | os.PathLike[str]


@dataclass(frozen=True, slots=True)
class Link:
    """A link in the file `path`. `resolved` is the file that it reaches, or None."""

    path: str
    line: int
    column: int
    target: str
    embed: bool
    resolved: str | None


class Vault:
    """A vault as `load_vault` found it. Its paths are relative to `root`, with `/`."""

    def __init__(self, workspace: "Workspace") -> None:
        self._workspace = workspace

    @property
    def root(self) -> Path:
        return self._workspace.root

    @property
    def profile(self) -> str:
        return self._workspace.profile.name

    @property
    def notes(self) -> list[str]:
        """The Markdown notes that are checked."""
        return list(self._workspace.vault.notes)

    def _known(self, path: str) -> str:
        if not self._workspace.vault.exists(path):
            raise KeyError(path)
        return path

    def properties(self, path: str) -> dict[str, Any]:
        """A note's frontmatter; empty if it has none that is valid. Raises KeyError for an unknown path."""
        return deepcopy(self._workspace.vault.note(self._known(path)).properties or {})

    def links(self, path: str) -> list[Link]:
        """The links in a note or canvas. Raises KeyError for an unknown path."""
        vault = self._workspace.vault
        lines = vault.lines(self._known(path))
        return [
            Link(path, *lines.position(link.start), link.target, link.form.embed, outcome.path)
            for link, outcome in vault.outcomes(path)
        ]

    def backlinks(self, path: str) -> list[Link]:
        """The links in other files that reach this one."""
        sources = self._workspace.vault.backlinks(path)
        return [link for source in sources for link in self.links(source) if link.resolved == path]

    def resolve(self, target: str, source: str = "") -> str | None:
        """The file that `[[target]]` reaches from the note `source`."""
        link = note.Link(target.partition("#")[0], 0, 0, 0, 0, note.Form("wiki"))
        return self._workspace.vault.follow(source, link).path

    def check(self) -> list[Finding]:
        """The vault's findings, less those in its baseline."""
        return [replace(found.finding, path=found.diagnostic.path) for found in _findings(self._workspace)]


def _findings(workspace: "Workspace") -> "list[Located]":
    from vault_lint.gate.baseline import check_whole
    from vault_lint.workspace.results import locate

    return locate(workspace, check_whole(workspace).diagnostics, with_fixes=True)


def _options(
    paths: Iterable[PathLike], config: PathLike | None, profile: str | None, today: datetime.date | None
) -> "Options":
    from vault_lint.workspace.workspace import Options

    file = Path(config) if config else None
    return Options(tuple(map(Path, paths)), config=file, profile=profile, today=today, leave_no_trace=True)


def load_vault(
    path: PathLike = ".",
    *,
    config: PathLike | None = None,
    profile: str | None = None,
    today: datetime.date | None = None,
) -> Vault:
    """Open the vault that holds `path`. Raises VaultLintError for a bad path or config."""
    from vault_lint.workspace.opening import open_workspace
    from vault_lint.workspace.workspace import saving

    with saving(_options([path], config, profile, today)) as options:
        workspace = open_workspace(options)
        checker = workspace.checker
        # A file that is saved later must not meet what was parsed of it before, so all are read now.
        pinned = checker.vault.snapshot.pinned(checker.vault.documents)
        checker.vault.load(checker.vault.documents)
    return Vault(workspace._replace(checker=checker.at(pinned), scope=("",)))


def check(
    *paths: PathLike,
    config: PathLike | None = None,
    profile: str | None = None,
    select: Iterable[str] = (),
    ignore: Iterable[str] = (),
    today: datetime.date | None = None,
) -> list[Finding]:
    """What `vault-lint check --format json` reports, with paths relative to the current folder."""
    from vault_lint.workspace.opening import open_workspaces
    from vault_lint.workspace.workspace import saving

    options = _options(paths, config, profile, today)._replace(select=tuple(select), ignore=tuple(ignore))
    with saving(options) as options:
        return [found.finding for workspace in open_workspaces(options) for found in _findings(workspace)]
