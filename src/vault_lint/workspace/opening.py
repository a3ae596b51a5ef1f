"""From a run's options to its vaults on disk."""

import os
from pathlib import Path

from vault_lint.git.trees import working_tree
from vault_lint.model.errors import VaultLintError
from vault_lint.model.paths import is_marked
from vault_lint.profiles import profile_named, rule_name_problem
from vault_lint.workspace.discovery import absolute, existing_folder, top_outside_git, usable_repository
from vault_lint.workspace.tree import Tree
from vault_lint.workspace.workspace import Options, Workspace, shown_path


def follow_profile(options: Options) -> Options:
    """The options with what the toolkit's own settings add, where --profile asks for them."""
    if not options.profile or options.in_hook:
        return options
    named = [absolute(path) for path in ([options.vault] if options.vault else options.paths)]
    located = profile_named(options.profile).find_vault(named, options.notify)
    if located is None:
        return options
    return options._replace(located=located.profile, vault=options.vault or located.vault)


def require_fit(options: Options, workspaces: list[Workspace]) -> list[Workspace]:
    """Refuse a --profile that suits none of the vaults."""
    if options.profile and not options.in_hook:
        reasons = [workspace.profile.why_unfit() for workspace in workspaces]
        if reasons and all(reasons):
            raise VaultLintError(reasons[0])
    return workspaces


def starting_points(options: Options) -> list[Path]:
    for name in (*options.select, *options.ignore):
        if problem := rule_name_problem(name):
            raise VaultLintError(problem)
    for folder in (options.vault, *options.roots):
        if folder and not folder.is_dir():
            raise VaultLintError(f"{folder}: there is no such folder")
    return [absolute(path) for path in ([options.vault] if options.vault else options.paths or [Path.cwd()])]


def open_workspaces(options: Options, *, must_exist: bool = True) -> list[Workspace]:
    """The vaults that the options lead to, as they are on disk."""
    for path in options.paths:
        if must_exist and not os.path.lexists(path):
            raise VaultLintError(f"{path}: there is no such file or folder")
    options = follow_profile(options)
    trees: dict[Path, tuple[Tree, list[Path]]] = {}
    tops: dict[Path, Path] = {}
    for start in starting_points(options):
        folder = existing_folder(start)
        if folder not in tops:
            repo = usable_repository(folder, options.notify)
            top = tops[folder] = repo.top if repo else top_outside_git(start, options.vault is not None)
            if top not in trees:
                trees[top] = Tree(working_tree(top, repo), options), []
        trees[tops[folder]][1].append(start)
    named = options.vault or not options.paths
    opened = [
        found
        for tree, paths in trees.values()
        for found in tree.workspaces(options.paths if named else paths)
    ]
    return require_fit(options, opened)


def open_workspace(options: Options) -> Workspace:
    """The outermost vault that the options lead to, for a command that works on one vault."""
    found = open_workspaces(options)
    outermost = [opened for opened in found if not any(other.root in opened.root.parents for other in found)]
    # A vault comes before the bundles beside it.
    vaults = [opened for opened in outermost if is_marked(opened.root) or opened.profile.name != "okf"]
    outermost = vaults or outermost
    if len(outermost) != 1:
        roots = ", ".join(shown_path(opened.root) for opened in outermost) or "none"
        raise VaultLintError(f"this command works on one vault (found: {roots}); choose it with --vault")
    return outermost[0]
