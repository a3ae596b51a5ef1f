"""Find the store: the vault around the current folder, else the one that mnemonic's config names."""

import os
import re
from contextlib import suppress
from pathlib import Path

from vault_lint.files.repo import GitError
from vault_lint.model.errors import VaultLintError
from vault_lint.model.paths import MARKERS
from vault_lint.profiles.mif.layout import memories
from vault_lint.profiles.settings_files import settings_outside
from vault_lint.workspace.discovery import repository_at
from vault_lint.workspace.opening import open_workspaces
from vault_lint.workspace.workspace import Options, Workspace, shown_path

_PROFILES = ("mif", "okf")
_CONFIG = "~/.config/mnemonic/config.json"
_DEFAULT_STORE = "~/.claude/mnemonic"
_DEFAULT_ORG = "default"


def open_store(options: Options) -> list[Workspace]:
    """Open the store's vaults. Each has the profile `mif`, unless it is an OKF bundle."""
    if options.profile not in (None, *_PROFILES):
        raise VaultLintError(
            f"the custodian works on MIF stores and OKF bundles, not {options.profile} vaults"
        )
    is_named = bool(options.vault or options.config or options.profile or options.paths)
    if not is_named and not _is_in_vault(options):
        store = _configured_store()
        options.notify(f"there is no vault here; using mnemonic's store, {store}")
        options = options._replace(vault=store, paths=_own_roots(store))
    opened = open_workspaces(options)
    stores = [workspace for workspace in opened if workspace.profile.name in _PROFILES]
    stores = stores or open_workspaces(options._replace(profile="mif"))
    if not any(store.profile.name == "okf" or memories(store.vault) for store in stores):
        options.notify("found no memories here; name the store with --vault")
    return stores


def _is_in_vault(options: Options) -> bool:
    """Whether the current folder has memories or is in a marked vault. A project's README is not enough."""
    here = Path.cwd().resolve()
    if here in (home := Path(os.path.expanduser("~")).resolve(), *home.parents):
        return any(os.path.lexists(here / marker) for marker in MARKERS)  # too much to search
    return any(
        workspace.profile.name in _PROFILES
        or (
            workspace.root in (here, *here.parents)
            and any(os.path.lexists(workspace.root / marker) for marker in MARKERS)
        )
        for workspace in open_workspaces(options._replace(leave_no_trace=True))
    )


def _configured_store() -> Path:
    file = settings_outside(Path(os.path.expanduser(_CONFIG)))
    if file.damage:
        raise VaultLintError(f"{file.path}:{file.line}: this file {file.damage}")
    named = file.values.get("memory_store_path") or _DEFAULT_STORE
    if not isinstance(named, str):
        raise VaultLintError(f'{file.path}: memory_store_path must be a string, such as "{_DEFAULT_STORE}"')
    if not os.path.isdir(store := os.path.expanduser(named)):
        raise VaultLintError(
            f"there is no memory store in {shown_path(Path.cwd().resolve())} or at {store}; "
            f"name it with --vault, or set memory_store_path in {_CONFIG}"
        )
    return Path(store).resolve()


def _own_roots(store: Path) -> tuple[Path, ...]:
    """The folders of the repository's organisation and of `default`; () stands for the whole store."""
    url = None
    with suppress(GitError):
        repo = repository_at(Path.cwd().resolve())
        url = repo.ask("config", "--get", "remote.origin.url") if repo else None
    org = re.split("[/:]", (url or "").rstrip("/"))[-2:-1]
    if not org or org[0] not in os.listdir(store):
        return ()
    return tuple(store / name for name in dict.fromkeys((org[0], _DEFAULT_ORG)) if (store / name).is_dir())
