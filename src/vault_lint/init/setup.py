"""Set a repository up: draft every file, write them, and check the vault under the new config."""

from collections.abc import Iterator, Sequence

from vault_lint.config.settings import CONFIG_NAME
from vault_lint.files.repo import Repo
from vault_lint.files.state import refuse_if_interrupted
from vault_lint.gate.baseline import BASELINE_NAME, check_whole
from vault_lint.init.agent import draft_agents
from vault_lint.init.config import draft_config
from vault_lint.init.drafts import Setup, write_drafts
from vault_lint.init.hook import draft_hook, git_hook
from vault_lint.init.origin import Origin, draft_workflow
from vault_lint.model.paths import is_marked
from vault_lint.model.text import counted
from vault_lint.reports.terminal import printable, printable_lines
from vault_lint.workspace.hints import with_flags
from vault_lint.workspace.opening import open_workspaces
from vault_lint.workspace.results import severity_counts
from vault_lint.workspace.workspace import Options, shown_path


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
        _keep_checking_the_rest(setup, repo)
        draft_hook(setup, repo.top, origin)
        draft_workflow(setup, repo, origin, options)
    else:
        setup.left.append("Wrote no hook and no workflow: the vault is not in a git repository.")
    if agents:
        draft_agents(setup, workspaces, agents)
    return setup


def _keep_checking_the_rest(setup: Setup, repo: Repo) -> None:
    """A first marker below the top ends the checks of the whole repository, so mark the top if it has any."""
    folders = [
        path.parent for path, (_, old) in setup.drafts.items() if path.name == CONFIG_NAME and old is None
    ]
    if not folders or repo.top in folders or any(map(is_marked, (repo.top, *folders))):
        return
    names = " and ".join(printable(shown_path(folder)) for folder in folders)
    if _is_in_use(repo):
        setup.found.append(f"This repository runs vault-lint already, so files outside {names} stay checked.")
        setup.create(repo.top / CONFIG_NAME, "# Without this file, only the marked folders are checked.\n")
    else:
        setup.left.append(
            f"The config marks {names} as the vault, so files outside it are not checked. "
            f"To check them too, create an empty {CONFIG_NAME} at the top of the repository."
        )


def _is_in_use(repo: Repo) -> bool:
    """Return whether it has a baseline, or a hook, workflow or other file that is no note names us."""
    naming = repo.ask("--no-literal-pathspecs", "grep", "-lIF", "vault-lint", "--", ":!*.md")
    return bool(naming) or "vault-lint" in git_hook(repo) or (repo.top / BASELINE_NAME).exists()


def set_up(options: Options, setup: Setup) -> str:
    """Write the files, and return what was found and written, and what to do next."""
    write_drafts(setup.drafts)
    results = [check_whole(workspace) for workspace in open_workspaces(options)]
    counts, repo = severity_counts(results), results[0].workspace.vault.snapshot.repo
    written = [
        f"{'Wrote' if old is None else 'Extended'} {shown_path(path)}."
        for path, (_, old) in setup.drafts.items()
    ]
    verdict = f"The vault has {counted(counts['error'], 'error')} and {counted(counts['warning'], 'warning')}"
    if baselined := sum(result.baselined for result in results):
        verdict += f", besides {baselined:,} in the baseline"
    to_do = _next_steps(setup, repo, options, has_errors=bool(counts["error"]))
    steps = [f"  {number}. {step}" for number, step in enumerate(to_do, 1)]
    verdict += ". Next:" if steps else ". It is all set up."
    return _printed([*map(printable, (*setup.found, "", *written)), *setup.left, "", verdict, *steps])


def _printed(lines: list[str]) -> str:
    return printable_lines(line for text in lines for line in text.split("\n"))


def render_drafts(setup: Setup) -> str:
    lines = list(setup.found)
    for path, (data, old) in setup.drafts.items():
        lines += ["", f"Would {'write' if old is None else 'extend'} {shown_path(path)}:"]
        lines += [f"    {line}".rstrip() for line in data.decode().splitlines()]
    return _printed([*map(printable, lines), "", *setup.left, "Nothing was written, because of --dry-run."])


def _next_steps(setup: Setup, repo: Repo | None, options: Options, *, has_errors: bool) -> Iterator[str]:
    def hint(command: str) -> str:
        return with_flags(f"vault-lint {command}", options)

    if any(path.name.endswith(".schema.json") for path in setup.drafts):
        yield "Read the schemas. They describe today's notes, mistakes included; loosen or tighten them."
    if repo is None:
        yield f"Run `git init`, then `{hint('init')}` again for the hook and the workflow."
    else:
        if not repo.commit_id("HEAD"):
            yield "Commit the whole vault before you turn the hook on, or it counts every old error as new."
        elif setup.drafts:
            yield "Commit these files."
        if "hook-impl" not in git_hook(repo):  # which `pre-commit install` and `prek install` write
            manager = setup.hook_manager
            site = " (pre-commit.com)" if manager == "pre-commit" else ""
            yield f"Run `{manager} install`{site}. A commit then fails only if it adds an error."
    yield from setup.steps
    if has_errors:
        yield f"`{hint('check')}` lists the old errors; `{hint('fix --dry-run')}` shows the repairs."
        yield f"To make whole-vault checks pass until then: `{hint('check --write-baseline')}`."
