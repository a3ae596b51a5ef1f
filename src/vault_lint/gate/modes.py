"""What a check looks at: the whole vault, the staged changes, a range of history, or one commit."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple

from vault_lint.files.repo import Repo
from vault_lint.files.snapshot import Snapshot
from vault_lint.gate.baseline import check_whole
from vault_lint.git.trees import Untracked, commit_with_ignored, working_tree
from vault_lint.workspace.discovery import absolute, existing_folder, require_repository
from vault_lint.workspace.opening import follow_profile, open_workspaces, require_fit, starting_points
from vault_lint.workspace.results import Result
from vault_lint.workspace.tree import Tree
from vault_lint.workspace.workspace import Options

if TYPE_CHECKING:
    from vault_lint.git.changes import Diff


class Mode(NamedTuple):
    kind: Literal["whole", "staged", "since", "range", "commit"] = "whole"
    base: str = ""
    tip: str = "HEAD"

    def describe(self, everything: bool = False) -> str:
        if self.kind == "whole" or (everything and self.kind == "since"):
            return "the whole vault"
        if self.kind == "staged":
            return "the whole vault as staged" if everything else "the staged changes"
        if self.kind == "since":
            return f"the changes since {_short(self.base)}"
        if everything or self.kind == "commit":
            return f"the whole vault at {_short(self.tip)}"
        return f"the changes from {_short(self.base)} to {_short(self.tip)}"


def _short(revision: str) -> str:
    return revision[:10] if len(revision) in (40, 64) and revision.isalnum() else revision


def hook_mode() -> Mode:
    """What a hook checks. `pre-commit run --all-files` sets no variable, and gets the whole vault."""
    pushed = os.environ.get("PRE_COMMIT_LOCAL_BRANCH")
    if os.environ.get("GIT_INDEX_FILE") and not pushed:  # a push from a post-commit hook inherits it
        return Mode("staged")
    base, tip = os.environ.get("PRE_COMMIT_FROM_REF"), os.environ.get("PRE_COMMIT_TO_REF")
    if base and tip:
        return Mode("range", base, tip)
    return Mode("commit", tip=tip or pushed) if pushed else Mode()  # a first push has no base


def without_file_names(options: Options) -> Options:
    """A hook's options. Some runners append the staged names, but a commit breaks other files too."""
    folders = (path for path in options.paths if path.is_dir() and not path.is_symlink())
    # A staged submodule is a name too.
    paths = (
        path
        for path in folders
        if not os.path.lexists(path / ".git") or Path.cwd().is_relative_to(absolute(path))
    )
    return options._replace(paths=tuple(paths), in_hook=True)


def run_check(options: Options, mode: Mode, *, everything: bool = False) -> list[Result]:
    """One result for each vault. `everything` drops both the comparison and the baseline."""
    if mode.kind == "whole" or (everything and mode.kind == "since"):
        return [check_whole(workspace, use_baseline=not everything) for workspace in open_workspaces(options)]
    options = follow_profile(options)
    flag = "--since" if mode.kind == "since" else "--hook" if options.in_hook else "--staged"
    repo = require_repository(existing_folder(starting_points(options)[0]), flag)
    untracked = Untracked(repo)
    from vault_lint.gate.change import Change
    from vault_lint.gate.gate import gate

    snapshot, parents = _sides(repo, mode, untracked)
    tree = Tree(snapshot, options, untracked.paths)  # an untracked .obsidian or config still marks a vault
    workspaces = require_fit(options, tree.workspaces(options.paths))
    if everything or mode.kind == "commit":
        return [check_whole(workspace, use_baseline=not everything) for workspace in workspaces]
    beside_index = untracked if mode.kind == "staged" else None
    return [
        gate([Change(workspace, tree, diff) for diff in parents], workspace, untracked=beside_index)
        for workspace in workspaces
    ]


def _sides(repo: Repo, mode: Mode, untracked: Untracked) -> tuple[Snapshot, "list[Diff]"]:
    from vault_lint.git import changes

    if mode.kind == "staged":
        return changes.staged_changes(repo, untracked)
    if mode.kind == "commit":
        return commit_with_ignored(repo, repo.commit_id(mode.tip) or mode.tip, untracked), []
    base = changes.merge_base(repo, mode.base, mode.tip)
    if mode.kind == "since":
        snapshot = working_tree(repo.top, repo)
        return snapshot, [changes.working_changes(repo, snapshot, base)]
    snapshot, difference = changes.committed_changes(repo, base, mode.tip, untracked)
    return snapshot, [difference]


def check_buffer(options: Options, file: Path, data: bytes, *, use_baseline: bool) -> list[Result]:
    """The findings in text that an editor has not saved, as if it were the file, which need not exist."""
    results = []
    for workspace in open_workspaces(options._replace(paths=(file,)), must_exist=False):
        path = workspace.vault_path(file)
        if any(path.startswith(nested + "/") for nested in workspace.vault.nested):
            continue
        workspace.diagnostics()  # a fork is not cached, so the indexes that it needs are built here
        forked = workspace._replace(scope=(path,)).fork({path: data})
        results.append(check_whole(forked, use_baseline=use_baseline))
    return results
