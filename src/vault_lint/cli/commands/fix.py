import sys

import click

from vault_lint.cli.console import is_terminal, notices_last
from vault_lint.cli.options import (
    TYPED_PATH,
    checking_options,
    chosen_mode,
    format_option,
    output_option,
    paths_argument,
)
from vault_lint.cli.reporting import build_report, has_failed, keep_report_notes, run_hook, with_mode
from vault_lint.cli.writing import (
    WriteFlags,
    apply_draft,
    commit_option,
    dry_run_option,
    print_plan,
    start_draft,
)
from vault_lint.gate.modes import Mode, run_check, without_file_names
from vault_lint.model.errors import VaultLintError
from vault_lint.refactor.arguments import Request
from vault_lint.refactor.fix import FixOptions, Repaired, repair, repair_gated, with_files_from_disk
from vault_lint.refactor.move import title_of
from vault_lint.reports.report import next_steps
from vault_lint.reports.text import summarize_remaining
from vault_lint.workspace.opening import open_workspaces
from vault_lint.workspace.results import Result, severity_counts
from vault_lint.workspace.workspace import Options
from vault_lint.write.draft import Draft

_TITLE = "Repair the vault"


def _repair_gated(gated: list[Result], flags: WriteFlags, fix_options: FixOptions) -> tuple[Draft, Repaired]:
    on_disk = [with_files_from_disk(result, fix_options) for result in gated]
    draft = start_draft(on_disk, flags)
    return draft, repair_gated(draft, zip(gated, on_disk, strict=True), fix_options)


def _as_hook(options: Options, mode: Mode, flags: WriteFlags, with_info: bool, is_backup: bool) -> int:
    if not (gated := run_check(options, mode)):
        return 0
    results = gated
    if is_backup:  # pre-commit fails a hook that changes a file, so a backup gets no repairs
        draft = start_draft((result.workspace for result in gated), flags)
    else:
        draft, repaired = _repair_gated(gated, flags, FixOptions())
        # Without fixes to stage, the gate's verdict stands: the disk may hold unstaged corrections.
        results = repaired.results if draft.changes else gated
    report = with_mode(build_report(results, with_info=with_info), mode)
    steps = next_steps(results, report.findings, mode, failed=has_failed(report), in_hook=True)
    if draft.changes and not flags.dry_run:
        steps = ("The fixes are not staged. Review them, `git add` them, and commit again.",)
    print_plan(apply_draft(draft, _TITLE, flags), flags, report._replace(next_steps=steps))
    if not flags.dry_run:
        keep_report_notes(gated)
    return int(has_failed(report) or bool(draft.changes))


def _interactively(options: Options, flags: WriteFlags) -> int:
    if not (sys.stdin and sys.stdin.isatty() and is_terminal(None)):
        raise VaultLintError(
            "--interactive needs a terminal. In a script, `check --format grouped` lists the causes, "
            "and `rename link` fixes one."
        )
    from vault_lint.cli.interactive import fix_interactively

    workspaces = open_workspaces(options)
    return fix_interactively(start_draft(workspaces, flags), workspaces, _TITLE, flags)


@click.command()
@paths_argument
@dry_run_option
@click.option("--interactive", "-i", is_flag=True, help="Ask how to fix the rest, once for each cause.")
@click.option("--staged", is_flag=True, help="Fix only what the staged changes break. Nothing is staged.")
@click.option("--since", metavar="REF", help="Fix only what broke since this branch forked from REF.")
@click.option("--unsafe-fixes", is_flag=True, help="Also apply fixes that are guesses.")
@click.option("--unlink", is_flag=True, help="Turn links that cannot be fixed into plain text.")
@click.option(
    "--move",
    "moves",
    type=TYPED_PATH,
    nargs=2,
    multiple=True,
    metavar="OLD NEW",
    help="Also move a file, as mv does. Repeatable.",
)
@commit_option
@click.option(
    "--hook",
    is_flag=True,
    help="For git hooks: apply the safe fixes for what the commit breaks, and report the rest.",
)
@format_option("text", "json")
@output_option
@checking_options
def fix(
    options: Options,
    dry_run: bool,
    interactive: bool,
    staged: bool,
    since: str | None,
    unsafe_fixes: bool,
    unlink: bool,
    moves: tuple[Request, ...],
    commit: bool,
    hook: bool,
    output_format: str,
    verbose: bool,
) -> int:
    """Fix the problems that have a safe fix.

    With PATHS, it fixes only those files or folders. Each fix is verified before anything is written, and
    `vault-lint undo` reverts the changes. `vault-lint --fix` is another name for this command.

    Exits with 1 if errors remain, if --dry-run would change a file, or if --hook changed one.
    """
    options = options._replace(leave_no_trace=dry_run)
    flags = WriteFlags(dry_run, commit, output_format, options.output)
    with_info = output_format == "json" or verbose or bool(options.select)
    mode, fix_options = chosen_mode(staged, since, hook), FixOptions(unsafe_fixes, unlink)
    is_gated = staged or since is not None
    if is_gated and (interactive or moves or commit):
        raise click.UsageError("--staged and --since cannot be used with --interactive, --move or --commit.")
    if interactive:
        if hook or unsafe_fixes or unlink or moves or options.output or output_format != "text":
            raise click.UsageError(
                "--interactive cannot be used with --unsafe-fixes, --unlink, --move, --hook, "
                "--format or --output."
            )
        return _interactively(options, flags)
    if hook:
        if unsafe_fixes or unlink or moves or commit:
            raise click.UsageError("--hook cannot be used with --unsafe-fixes, --unlink, --move or --commit.")
        options = without_file_names(options)
        return run_hook(options, lambda is_backup: _as_hook(options, mode, flags, with_info, is_backup))
    options = click.get_current_context().with_resource(notices_last(options))
    if is_gated:
        gated = run_check(options, mode)
        draft, repaired = _repair_gated(gated, flags, fix_options)
    else:
        workspaces = open_workspaces(options)
        draft = start_draft(workspaces, flags)
        repaired = repair(draft, workspaces, fix_options, moves)
    after = "the fixes" if dry_run and draft.changes else ""
    report = build_report(repaired.results, with_info=with_info)._replace(after=after)
    if is_gated:
        report = with_mode(report, mode)
    if staged and draft.changes and not dry_run:
        report = report._replace(next_steps=("The fixes are not staged. Review them, and `git add` them.",))
    elif staged and not draft.changes and severity_counts(gated) - severity_counts(repaired.results):
        step = "Your corrections are on disk but not staged, so the commit lacks them. `git add` them."
        report = report._replace(next_steps=(step,))
    title = title_of(moves) if moves else _TITLE
    if moves and draft.applied:
        title += ", with repairs"
    plan = apply_draft(draft, title, flags, repaired.withheld)
    lists_findings = is_gated or verbose or output_format == "json"
    print_plan(plan, flags, report if lists_findings else summarize_remaining(report, draft.named))
    return int(has_failed(report) or plan.is_rejected or (dry_run and bool(draft.changes)))
