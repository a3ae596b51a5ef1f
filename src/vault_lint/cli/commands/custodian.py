from itertools import pairwise

import click

from vault_lint.cli.console import emit
from vault_lint.cli.options import TYPED_PATH, format_option, output_option, vault_options
from vault_lint.cli.writing import WriteFlags, apply_draft, commit_option, start_draft
from vault_lint.custodian.report import (
    render_custodian_json,
    render_custodian_markdown,
    render_refusal_json,
    scanned,
    total,
)
from vault_lint.custodian.running import PRESETS, apply_fixes, inspect, open_store, relocate
from vault_lint.model.errors import VaultLintError
from vault_lint.workspace.workspace import Options


class _Custodian(click.Command):
    """With --json, it also answers in JSON when the arguments cannot be parsed."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        try:
            return super().parse_args(ctx, [*args])
        except click.UsageError as error:
            if "--json" in args or "--format=json" in args or ("--format", "json") in pairwise(args):
                emit(render_refusal_json("", "usage", error.format_message(), dry_run="--dry-run" in args))
            raise


@click.command(cls=_Custodian)
@click.argument(
    "operation", metavar="[SUBCOMMAND]", type=click.Choice([*PRESETS, "relocate"]), default="audit"
)
@click.argument("places", metavar="[OLD NEW]", nargs=-1, type=TYPED_PATH)
@click.option("--fix", is_flag=True, help="Apply the safe fixes.")
@click.option("--unsafe-fixes", is_flag=True, help="With --fix, also apply fixes that are guesses.")
@click.option("--dry-run", is_flag=True, help="Report what would change, and write nothing.")
@commit_option
@format_option("markdown", "json")
@click.option("--json", "as_json", is_flag=True, help="The same as --format json.")
@output_option
@vault_options
def custodian(
    options: Options,
    operation: str,
    places: tuple[str, ...],
    fix: bool,
    unsafe_fixes: bool,
    dry_run: bool,
    commit: bool,
    output_format: str,
    as_json: bool,
) -> int:
    """Maintain a store of AI agents' memories in MIF format.

    Only decay, relocate and --fix change files. SUBCOMMAND is one of:

    \b
    audit                   Run all checks, with decay and orphans (default)
    validate-memories       Check frontmatter, and find duplicate ids and slugs
    validate-links          Find dead links and edges; --fix fixes or unlinks them
    validate-relationships  Check typed relationships (edges)
    ensure-bidirectional    Find edges that lack an inverse; --fix adds it
    decay                   Update each memory's strength for its age
    summarize               List the long memories that are old or weak
    relocate OLD NEW        Move memories, and rewrite references to them

    Outside a vault, it uses the store that mnemonic's config names.

    Exits with 1 if errors remain, or if a dry run of --fix or decay would change a file.
    """
    as_json = as_json or output_format == "json"
    try:
        if len(places) != (2 if operation == "relocate" else 0):
            raise click.UsageError(
                "only relocate takes paths, and it needs both OLD and NEW. To name the store, use --vault."
            )
        if unsafe_fixes and not fix:
            raise click.UsageError("--unsafe-fixes needs --fix.")
        flags = WriteFlags(dry_run, commit, "json" if as_json else "text", options.output)
        return _run(options, flags, operation, places, fix=fix, unsafe_fixes=unsafe_fixes)
    except (VaultLintError, click.UsageError, OSError) as error:
        if as_json:  # on stdout, as --output may be what was refused
            category = PRESETS[operation].categories[0] if operation in PRESETS else operation
            emit(render_refusal_json(operation, category, str(error), dry_run=dry_run))
        raise


def _run(
    options: Options,
    flags: WriteFlags,
    operation: str,
    places: tuple[str, ...],
    *,
    fix: bool,
    unsafe_fixes: bool,
) -> int:
    dry_run, output, as_json = flags.dry_run, flags.output, flags.output_format == "json"
    preset = PRESETS.get(operation)
    writes = preset is None or preset.writes(fix=fix)
    workspaces = open_store(options._replace(leave_no_trace=dry_run or not writes))
    workspaces = [preset.narrowed(store) if preset else store._replace(scope=("",)) for store in workspaces]
    plan, has_failed = None, False
    scan = scanned(workspaces) if operation == "audit" and not as_json else ""
    if preset and not writes:
        result = inspect(preset, workspaces)
    else:
        draft = start_draft(workspaces, flags)
        if preset:
            result = apply_fixes(preset, workspaces, draft, unsafe=unsafe_fixes, dry_run=dry_run)
        else:
            result = relocate(workspaces, draft, *places)
        title = f"custodian: {operation} ({result.fixed} fixes)"
        plan = apply_draft(draft, title, flags, result.withheld or {})
        has_failed = plan.is_rejected or bool(preset and dry_run and draft.changes)
    if as_json:
        emit(render_custodian_json(operation, result, dry_run=dry_run), output)
    else:
        moved = sum(change.old != change.new for change in plan.changes) if plan else 0
        emit(
            render_custodian_markdown(operation, result, plan, total(operation, result, scan, moved)), output
        )
    return int(has_failed or bool(preset and result.has_errors_left))
