"""Our own commands as hints, with the flags that make them work when pasted."""

import os
import sys
from collections.abc import Sequence
from pathlib import Path

from vault_lint.model import shell
from vault_lint.workspace.discovery import top_outside_git, usable_repository
from vault_lint.workspace.workspace import Options, Workspace, shown_path


def _program_in(*folders: str) -> str | None:
    import shutil  # it loads the compression libraries, and most runs give no hint

    return shutil.which("vault-lint", path=os.pathsep.join(folders))


def is_on_path() -> bool:
    """Whether the user's shell finds vault-lint. pre-commit, prek and uv lend it to PATH for one run."""
    folders = os.get_exec_path()
    if not os.environ.keys().isdisjoint(("PRE_COMMIT", "UV")):
        own = os.path.realpath(os.path.dirname(sys.executable))
        lent = next((folder for folder in folders if os.path.realpath(folder) == own), None)
        if lent is not None:
            folders.remove(lent)
    return bool(_program_in(*folders))


def program() -> str:
    """What starts this vault-lint in the user's shell."""
    if is_on_path():
        return "vault-lint"
    script = _program_in(os.path.dirname(sys.executable))
    return shell.quote(script) if script else f"{shell.quote(sys.executable)} -m vault_lint"


def with_flags(command: str, options: Options, folders: Sequence[str] = ()) -> str:
    """The command with this run's flags. `folders` are the vaults that its paths led to."""
    words = command.split()
    if words[:1] != ["vault-lint"] or len(words) < 2:
        return command
    vault: object = options.vault
    if not vault and folders and "." not in folders:
        if folders[1:] and words[1] in ("check", "fix"):
            paths = ("./" + folder if folder.startswith("-") else folder for folder in folders)
            command += "".join(f" {shell.quote(path)}" for path in paths)
        else:
            vault = folders[0]
    flags: list[tuple[str, object]] = [("--vault", vault)]
    if words[1] != "undo":
        flags += [("--profile", options.profile), ("--config", options.config)]
    if words[1] not in ("init", "undo"):
        flags.append(("--today", options.today))
    if words[1] != "init":
        flags += [("--root", root) for root in options.roots]
    if words[1] == "fix":  # some rules and fixes run only when selected
        flags += [
            ("--select", ",".join(options.select) or None),
            ("--ignore", ",".join(options.ignore) or None),
        ]
    if not options.output and os.environ.keys().isdisjoint(("CI", "GITHUB_ACTIONS")):  # read elsewhere
        command = command.replace("vault-lint", program(), 1)
    return command + "".join(
        f" {flag} {shell.quote(str(value))}"
        for flag, value in flags
        if value is not None and flag not in words
    )


def as_run(command: str, *workspaces: Workspace) -> str:
    """The command, made to see these vaults as this run does."""
    if not workspaces:
        return command
    options = workspaces[0].options
    if command == "vault-lint undo" and options.paths and _undo_finds(workspaces[0]):
        return with_flags(command, options)
    folders = [shown_path(workspace.root) for workspace in workspaces] if options.paths else ()
    return with_flags(command, options, folders)


def _undo_finds(workspace: Workspace) -> bool:
    """Return whether the current folder is one from which `undo` finds the vault's journal."""
    here = Path.cwd().resolve()
    repo = usable_repository(here)
    if not repo and workspace.root not in here.parents:
        return False
    return (repo.top if repo else top_outside_git(here, False)) == workspace.vault.snapshot.top
