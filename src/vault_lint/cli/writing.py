"""From a draft to a diff, a write, a commit and what is printed, for every command that writes notes."""

import sys
from collections.abc import Iterable, Mapping
from functools import wraps
from pathlib import Path
from typing import Any, NamedTuple

import click

from vault_lint.cli.console import emit, emit_diff, is_terminal, wants_colour
from vault_lint.cli.options import Command, Decorator, format_option, output_option, vault_options
from vault_lint.cli.reporting import build_report
from vault_lint.engine.opening import open_workspaces
from vault_lint.engine.options import Options
from vault_lint.engine.workspace import Workspace
from vault_lint.files.interruption import refuse_if_interrupted
from vault_lint.model.errors import VaultLintError
from vault_lint.reports import plans
from vault_lint.reports.diff import render_diff
from vault_lint.reports.report import Report
from vault_lint.reports.terminal import printable
from vault_lint.reports.text import render_text
from vault_lint.write.commit import CommitRejectedError, check_committable, commit
from vault_lint.write.draft import Draft
from vault_lint.write.transaction import write

dry_run_option: Decorator = click.option(
    "--dry-run", is_flag=True, help="Show the changes as a diff, and write nothing."
)
commit_option: Decorator = click.option("--commit", is_flag=True, help="Commit these changes, and no others.")


class Delivery(NamedTuple):
    """What the flags ask for."""

    dry_run: bool = False
    commit: bool = False
    output_format: str = "text"  # or json
    output: Path | None = None


class Delivered(NamedTuple):
    plan: plans.PlanReport
    rejected: bool = False  # whether git or a hook rejected the commit, which is exit 1


def refactoring_options(command: Command) -> Command:
    """Add the flags of `mv`, `rename` and `rm`. The command gets them as `options` and `delivery`."""

    @wraps(command)
    def with_delivery(options: Options, verbose: bool, **given: Any) -> int:
        delivery = Delivery(*(given.pop(flag) for flag in Delivery._fields))
        return command(options=options._replace(leave_no_trace=delivery.dry_run), delivery=delivery, **given)

    decorated = vault_options(rules=False)(with_delivery)
    for flag in reversed((dry_run_option, commit_option, format_option("text", "json"), output_option)):
        decorated = flag(decorated)
    return decorated


def draft_of_whole_vaults(options: Options, delivery: Delivery) -> Draft:
    """The paths in `options` choose the vaults, but do not narrow them."""
    return start_draft((one._replace(scope=("",)) for one in open_workspaces(options)), delivery)


def start_draft(workspaces: Iterable[Workspace], delivery: Delivery) -> Draft:
    if not (found := list(workspaces)):
        raise VaultLintError("there is no vault here; name its folder with --vault")
    draft = Draft(*found)
    if not delivery.dry_run:
        refuse_if_interrupted(draft.snapshot)
    return draft


def carry_out(draft: Draft, title: str, delivery: Delivery, withheld: Mapping[str, int] = {}) -> Delivered:
    """Write and commit as asked, and print no result. `title` is the commit's subject, and `undo` shows it.

    Afterwards the draft's workspaces must not be read: their files may have moved.
    """
    plan = plans.describe(draft, withheld, dry_run=delivery.dry_run)
    if delivery.commit:
        check_committable(draft)
    if delivery.output and not delivery.output.parent.is_dir():
        raise VaultLintError(f"{delivery.output}: cannot be written: there is no such folder")
    if delivery.output and draft.changes_file(delivery.output):
        raise VaultLintError(f"--output would overwrite {delivery.output}, which this run changes")
    if delivery.dry_run or not draft.changes:
        return Delivered(plan)
    write(draft, title)
    try:
        return Delivered(
            plan._replace(commit=commit(draft, plans.commit_message(title, plan)))
            if delivery.commit
            else plan
        )
    except CommitRejectedError as error:
        verdict = f"vault-lint: the commit was rejected. The edits are kept; `{plan.undo}` takes them back."
        print("\n".join(map(printable, [*str(error).splitlines(), verdict])), file=sys.stderr)
        return Delivered(plan, rejected=True)


def print_plan(plan: plans.PlanReport, delivery: Delivery, report: Report | None = None) -> None:
    """`report` holds the findings that remain. In a dry run stdout has the diff alone, for `git apply`."""
    output = delivery.output
    if delivery.output_format == "json":
        emit(plans.render_plan_json(plan, report), output)
        return
    colour = wants_colour(output) and not delivery.dry_run
    findings = render_text(report, excerpts=colour and is_terminal(output), colour=colour) if report else ""
    summary = findings + "".join(line + "\n" for line in plans.summary_lines(plan))
    if delivery.dry_run:
        on_screen = is_terminal(output)
        emit_diff(
            render_diff(
                plan.patch,
                for_terminal=on_screen,
                colour=on_screen and wants_colour(output),
                id_width=plan.id_width,
            ),
            output,
        )
        print(summary, end="", file=sys.stderr)
    else:
        emit("".join(line + "\n" for line in plans.done_lines(plan, colour)) + summary, output)


def finish_refactoring(draft: Draft, title: str, delivery: Delivery, what: str = "the change") -> int:
    """Write the draft and print it, with the new findings that it causes. Returns the exit code."""
    report = build_report(draft.new_findings(), with_info=False)._replace(affected_by=what)
    delivered = carry_out(draft, title, delivery)
    print_plan(delivered.plan, delivery, report if report.findings else None)
    return int(delivered.rejected)
