"""Set a repository up: draft every file, write them, and check the vault under the new config."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from vault_lint.files.state import refuse_if_interrupted
from vault_lint.gate.baseline import check_whole
from vault_lint.init.agent import draft_agents
from vault_lint.init.config import draft_config
from vault_lint.init.drafts import Setup, write_drafts
from vault_lint.init.hook import draft_hook, is_hook_installed
from vault_lint.init.origin import Origin, draft_workflow
from vault_lint.model.diagnostic import Severity
from vault_lint.model.text import counted
from vault_lint.reports.terminal import printable
from vault_lint.workspace.hints import with_flags
from vault_lint.workspace.opening import open_workspaces
from vault_lint.workspace.results import severity_counts
from vault_lint.workspace.workspace import Options, shown_path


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


# What `init` found and wrote, and what to do next.


def _printed(lines: list[str]) -> str:
    return "".join(printable(line) + "\n" for text in lines for line in text.split("\n"))


def render_drafts(setup: Setup) -> str:
    lines = list(setup.found)
    for path, data, old in setup.drafts:
        lines += ["", f"Would {'write' if old is None else 'extend'} {shown_path(path)}:"]
        lines += [f"    {line}".rstrip() for line in data.decode().splitlines()]
    return _printed([*map(printable, lines), "", *setup.left, "Nothing was written, because of --dry-run."])


def render_outcome(outcome: Outcome) -> str:
    setup = outcome.setup
    written = [
        f"{'Wrote' if draft.old is None else 'Added to'} {shown_path(draft.path)}." for draft in setup.drafts
    ]
    errors, warnings = (counted(outcome.counts[level], level) for level in ("error", "warning"))
    verdict = f"The vault has {errors} and {warnings}"
    if outcome.baselined:
        verdict += f", besides {outcome.baselined:,} in the baseline"
    steps = [f"  {number}. {step}" for number, step in enumerate(_next_steps(outcome), 1)]
    verdict += ". Next:" if steps else ". It is all set up."
    return _printed([*map(printable, (*setup.found, "", *written)), *setup.left, "", verdict, *steps])


def _next_steps(outcome: Outcome) -> Iterator[str]:
    drafts, hint = outcome.setup.drafts, outcome.hint
    if any(draft.path.name.endswith(".schema.json") for draft in drafts):
        yield "Read the schemas. They describe today's notes, mistakes included; loosen or tighten them."
    if not outcome.in_git:
        yield f"Run `git init`, then `{hint('init')}` again for the hook and the workflow."
    else:
        if not outcome.has_commits:
            yield "Commit the whole vault before you turn the hook on, or it counts every old error as new."
        elif drafts:
            yield "Commit these files."
        if not outcome.is_hook_installed:
            manager = outcome.setup.hook_manager
            site = " (pre-commit.com)" if manager == "pre-commit" else ""
            yield f"Run `{manager} install`{site}. A commit then fails only if it adds an error."
    yield from outcome.setup.steps
    if outcome.counts["error"]:
        yield f"`{hint('check')}` lists the old errors; `{hint('fix --dry-run')}` shows the repairs."
        yield f"To make whole-vault checks pass until then: `{hint('check --write-baseline')}`."
