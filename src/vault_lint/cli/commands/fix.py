import sys
from pathlib import Path

import click

from vault_lint.cli.console import is_terminal
from vault_lint.cli.hooks import keep_report_notes, run_hook
from vault_lint.cli.options import format_option, output_option, paths_argument, vault_options
from vault_lint.cli.reporting import build_report, has_failed, with_mode
from vault_lint.cli.writing import (
    WriteFlags,
    apply_draft,
    commit_option,
    dry_run_option,
    print_plan,
    start_draft,
)
from vault_lint.engine.modes import hook_mode, run_check
from vault_lint.engine.opening import open_workspaces
from vault_lint.engine.options import Options
from vault_lint.model.errors import VaultLintError
from vault_lint.refactor.arguments import Request
from vault_lint.refactor.fix import Consent, repair
from vault_lint.refactor.hook import repair_new_findings, with_fixable_files_from_disk
from vault_lint.refactor.move import title_of
from vault_lint.reports.grouped import summarize_remaining
from vault_lint.reports.next_steps import next_steps

_TITLE = "Repair the vault"
_TYPED_PATH = click.Path(readable=False)


def _as_hook(options: Options, flags: WriteFlags, with_info: bool, is_backup: bool) -> int:
    mode = hook_mode()
    gated = run_check(options._replace(in_hook=True), mode)
    if not gated:
        return 0
    # pre-commit fails a hook that changes a file, so a backup gets no repairs.
    on_disk = [result.workspace if is_backup else with_fixable_files_from_disk(result) for result in gated]
    draft = start_draft(on_disk, flags)
    results = [repair_new_findings(draft, *pair) for pair in zip(gated, on_disk, strict=True)]
    report = with_mode(build_report(results, with_info=with_info), mode)
    steps = next_steps(results, report.findings, mode, failed=has_failed(report), in_hook=True)
    if draft.changes and not flags.dry_run:
        steps = ("The fixes are not staged. Review them, `git add` them, and commit again.",)
    print_plan(apply_draft(draft, _TITLE, flags).plan, flags, report._replace(next_steps=steps))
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
@click.option("--unsafe-fixes", is_flag=True, help="Also apply fixes that are guesses.")
@click.option("--unlink", is_flag=True, help="Turn links that cannot be fixed into plain text.")
@click.option(
    "--move",
    "moves",
    type=_TYPED_PATH,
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
@vault_options()
def fix(
    options: Options,
    dry_run: bool,
    interactive: bool,
    unsafe_fixes: bool,
    unlink: bool,
    moves: tuple[Request, ...],
    commit: bool,
    hook: bool,
    output_format: str,
    output: Path | None,
    verbose: bool,
) -> int:
    """Fix the problems that have a safe fix.

    With PATHS, it fixes only those files or folders. Each fix is verified before anything is written, and
    `vault-lint undo` reverts the changes. `vault-lint --fix` is another name for this command.

    Exits with 1 if errors remain, if --dry-run would change a file, or if --hook changed one.
    """
    options = options._replace(leave_no_trace=dry_run)
    flags = WriteFlags(dry_run, commit, output_format, output)
    with_info = output_format == "json" or verbose or bool(options.select)
    if interactive:
        if hook or unsafe_fixes or unlink or moves or output or output_format != "text":
            raise click.UsageError(
                "--interactive cannot be used with --unsafe-fixes, --unlink, --move, --hook, "
                "--format or --output."
            )
        return _interactively(options, flags)
    if hook:
        if unsafe_fixes or unlink or moves or commit:
            raise click.UsageError("--hook cannot be used with --unsafe-fixes, --unlink, --move or --commit.")
        return run_hook(options, lambda is_backup: _as_hook(options, flags, with_info, is_backup))
    workspaces = open_workspaces(options)
    draft = start_draft(workspaces, flags)
    repaired = repair(draft, workspaces, Consent(unsafe_fixes, unlink), moves)
    after = "the fixes" if dry_run and draft.changes else ""
    report = build_report(repaired.results, with_info=with_info)._replace(after=after)
    title = title_of(moves) + ", with repairs" * bool(draft.applied) if moves else _TITLE
    written = apply_draft(draft, title, flags, repaired.withheld)
    lists_findings = verbose or output_format == "json"
    print_plan(written.plan, flags, report if lists_findings else summarize_remaining(report, draft.named))
    return int(has_failed(report) or written.rejected or (dry_run and bool(draft.changes)))
