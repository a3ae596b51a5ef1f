"""What to do next after a check."""

from collections.abc import Sequence

from vault_lint.common import shell
from vault_lint.engine.hints import as_run
from vault_lint.engine.modes import Mode
from vault_lint.engine.results import Located, Result
from vault_lint.model.text import counted

_MANY_ERRORS = 20


def next_steps(
    results: Sequence[Result], shown: Sequence[Located], mode: Mode, *, failed: bool, in_hook: bool
) -> tuple[str, ...]:
    def hint(command: str) -> str:
        return as_run(f"vault-lint {command}", *(result.workspace for result in results))

    steps = []
    safe, unsafe = (sum(located.finding.fix == safety for located in shown) for safety in ("safe", "unsafe"))
    if safe:
        more = f" ({unsafe:,} more with --unsafe-fixes)" if unsafe else ""
        steps.append(f"`{hint('fix')}` repairs {counted(safe, 'finding')}{more}.")
    elif unsafe:
        steps.append(f"`{hint('fix --unsafe-fixes --dry-run')}` shows {counted(unsafe, 'likely repair')}.")
    if not failed:
        return tuple(steps)
    errors = sum(located.finding.severity == "error" for located in shown)
    if errors >= _MANY_ERRORS and not in_hook:
        steps.append(f"`{hint('fix --interactive')}` asks how to fix them, once for each cause.")
    if (in_hook or errors >= _MANY_ERRORS) and any(
        one.is_unwritten and one.finding.rule == "broken-link" for one in shown
    ):
        steps.append(
            'If you link to notes before writing them, set unwritten-links = "warning" in .vault-lint.toml.'
        )
    if mode.kind in ("whole", "commit") and (in_hook or errors >= _MANY_ERRORS):
        steps.append(
            f"To fail only on new findings, run `{hint('check --write-baseline')}` and commit the baseline."
        )
    elif mode.kind == "staged" and in_hook:
        repo = results[0].workspace.vault.snapshot.repo
        if repo and not repo.commit_id("HEAD"):
            steps.append(
                "In a first commit, every problem counts as new. "
                f"To accept them for now, run `{hint('check --write-baseline')}` and stage the baseline."
            )
        steps.append(
            f"Stage your corrections, then run `{hint('check --staged')}` to see if the commit will pass."
        )
    elif mode.kind == "range":
        steps.append(
            "To check your corrections before committing them: "
            + hint(f"check --since {shell.quote(mode.base)}")
        )
    return tuple(steps)
