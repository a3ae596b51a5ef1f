"""What the commands that write notes share: their flags, the write, the commit and the output."""

import sys
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

import click

from vault_lint.cli.console import emit, emit_diff, is_terminal, wants_colour
from vault_lint.cli.options import Decorator
from vault_lint.cli.output_file import refuse_to_overwrite
from vault_lint.files.state import refuse_if_interrupted
from vault_lint.model.errors import VaultLintError
from vault_lint.reports import plans
from vault_lint.reports.plans import render_diff
from vault_lint.reports.report import Report
from vault_lint.reports.terminal import printable_lines, to_json
from vault_lint.reports.text import render_text
from vault_lint.workspace.results import too_private
from vault_lint.workspace.workspace import Workspace, listed_paths
from vault_lint.write.commit import CommitRejectedError, check_committable, commit
from vault_lint.write.draft import Draft, from_top
from vault_lint.write.transaction import write

dry_run_option: Decorator = click.option(
    "--dry-run", is_flag=True, help="Show the changes as a diff, and write nothing."
)
commit_option: Decorator = click.option(
    "--commit", is_flag=True, help="Commit these changes, and nothing else."
)


class WriteFlags(NamedTuple):
    """The flags shared by the commands that write."""

    dry_run: bool = False
    commit: bool = False
    output_format: str = "text"  # or json
    output: Path | None = None


def start_draft(workspaces: Iterable[Workspace], flags: WriteFlags) -> Draft:
    if not (found := list(workspaces)):
        raise VaultLintError("there is no vault here; name its folder with --vault")
    draft = Draft(*found)
    if not flags.dry_run:
        refuse_if_interrupted(draft.snapshot)
    if flags.commit:
        check_committable(draft)  # without git, fail before `fix --interactive` asks anything
    return draft


def _check_output(draft: Draft, output: Path) -> None:
    if not output.parent.is_dir():
        raise VaultLintError(f"{output}: cannot be written: there is no such folder")
    if draft.changes_file(output):
        raise VaultLintError(f"--output would overwrite {output}, which this command changes")
    refuse_to_overwrite(output, draft.original)
    # A plan with parts left out would be a wrong one.
    hidden = {from_top(workspace, path) for workspace in draft.named for path in too_private(workspace)}
    if names := listed_paths(draft.snapshot.top, hidden.intersection(file.old for file in draft.changes), 3):
        raise VaultLintError(
            f"--output {output} is less private than {names}, which it would name; "
            "save it outside the repository. Nothing was changed"
        )


def apply_draft(
    draft: Draft, title: str, flags: WriteFlags, withheld: Mapping[str, int] = {}
) -> plans.PlanReport:
    """Write and commit as asked, and print no result. `title` is the commit's subject, and `undo` shows it.

    Afterwards the draft's workspaces must not be read: their files may have moved.
    """
    plan = plans.describe(draft, withheld, dry_run=flags.dry_run)
    if flags.commit:
        check_committable(draft)
    if flags.output:
        _check_output(draft, flags.output)
    if flags.dry_run or not draft.changes:
        return plan
    is_partly_staged = (
        draft.snapshot.repo is not None
        and any(change.is_edited and not change.is_deleted for change in draft.changes)
        and any(change.is_deleted or change.old != change.new for change in draft.changes)
    )
    plan = plan._replace(trashed=write(draft, title))
    if not flags.commit:
        return plan._replace(is_partly_staged=is_partly_staged)
    try:
        message = plans.commit_message(title, plan, draft.snapshot)
        return plan._replace(commit=commit(draft, message))
    except CommitRejectedError as error:
        verdict = f"vault-lint: the commit was rejected. The edits are kept; `{plan.undo}` reverts them."
        print(printable_lines([*str(error).splitlines(), verdict]), end="", file=sys.stderr)
        return plan._replace(is_rejected=True)


def print_diff(plan: plans.PlanReport, output: Path | None) -> None:
    on_screen = is_terminal(output)
    colour = on_screen and wants_colour(output)
    emit_diff(render_diff(plan.patch, for_terminal=on_screen, colour=colour, blobs=plan.blobs), output)


def print_plan(plan: plans.PlanReport, flags: WriteFlags, report: Report | None = None) -> None:
    """Print the plan, and then the findings that remain. A dry run's stdout has only the diff."""
    output = flags.output
    if flags.output_format == "json":
        emit(to_json(plans.plan_json(plan, report)), output)
        return
    colour = wants_colour(output) and not flags.dry_run
    findings = render_text(report, excerpts=colour and is_terminal(output), colour=colour) if report else ""
    summary = "".join(line + "\n" for line in plans.summary_lines(plan)) + findings
    if flags.dry_run:
        print_diff(plan, output)
        print(summary, end="", file=sys.stderr)
    else:
        emit("".join(line + "\n" for line in plans.done_lines(plan, colour)) + summary, output)
