"""What `init` found and wrote, and what to do next."""

from collections.abc import Iterator

from vault_lint.engine.workspace import shown_path
from vault_lint.init.drafts import Setup
from vault_lint.init.setup import Outcome
from vault_lint.model.text import counted
from vault_lint.reports.terminal import printable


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
