"""Our own commands as hints, with the flags that make them work when pasted."""

from collections.abc import Sequence
from pathlib import Path

from vault_lint.model import shell
from vault_lint.workspace.discovery import top_outside_git, usable_repository
from vault_lint.workspace.workspace import Options, Workspace, shown_path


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
    """Return whether the current folder is a subfolder from which `undo` finds the vault's journal."""
    here = Path.cwd().resolve()
    if workspace.root not in here.parents:
        return False
    repo = usable_repository(here)
    return (repo.top if repo else top_outside_git(here, False)) == workspace.vault.snapshot.top
