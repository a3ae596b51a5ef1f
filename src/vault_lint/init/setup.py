"""Set a repository up: draft every file, write them, and check the vault under the new config."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

from vault_lint.engine.hints import with_flags
from vault_lint.engine.opening import open_workspaces
from vault_lint.engine.options import Options
from vault_lint.engine.results import severity_counts
from vault_lint.engine.whole import check_whole
from vault_lint.files.interruption import refuse_if_interrupted
from vault_lint.init.agent import draft_agents
from vault_lint.init.config import draft_config
from vault_lint.init.drafts import Setup, write_drafts
from vault_lint.init.hook import draft_hook, is_hook_installed
from vault_lint.init.origin import Origin
from vault_lint.init.workflow import draft_workflow
from vault_lint.model.diagnostic import Severity


class Outcome(NamedTuple):
    setup: Setup
    counts: Counter[Severity]  # of a whole check under the new config
    baselined: int  # findings that `counts` leaves out
    in_git: bool
    has_commits: bool
    is_hook_installed: bool
    hint: Callable[[str], str]  # gives one of our commands the flags of this run


def draft_setup(
    options: Options, origin: Origin | None, *, infer_schemas: bool, agents: Sequence[str] = ()
) -> Setup:
    setup, workspaces = Setup(), open_workspaces(options)
    for workspace in workspaces:
        refuse_if_interrupted(workspace.vault.snapshot)
        check_whole(workspace)  # a broken schema or baseline stops us before anything is written
        draft_config(setup, workspace, infer_schemas=infer_schemas)
    repo = workspaces[0].vault.snapshot.repo
    if repo:
        draft_hook(setup, repo.top, origin)
        draft_workflow(setup, repo, origin, options)
    else:
        setup.left.append("Wrote no hook and no workflow: the vault is not in a git repository.")
    if agents:
        draft_agents(setup, workspaces, agents)
    return setup


def set_up(options: Options, setup: Setup) -> Outcome:
    write_drafts(setup.drafts)
    results = [check_whole(workspace) for workspace in open_workspaces(options)]
    repo = results[0].workspace.vault.snapshot.repo
    return Outcome(
        setup,
        severity_counts(results),
        sum(one.baselined for one in results),
        in_git=repo is not None,
        has_commits=bool(repo and repo.commit_id("HEAD")),
        is_hook_installed=bool(repo and is_hook_installed(repo)),
        hint=lambda command: with_flags(f"vault-lint {command}", options),
    )
