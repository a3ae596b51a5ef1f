"""The result of `review`, as text, Markdown or the JSON of schemas/review.schema.json."""

from collections import Counter

from vault_lint.model.sections import (
    Block,
    Cell,
    Column,
    Figure,
    Figures,
    Items,
    Remark,
    Section,
    Table,
    Tone,
    Verbatim,
    command_remark,
)
from vault_lint.model.text import counted
from vault_lint.profiles.survey import NOTE, bad_dates_table, due_table
from vault_lint.reports.json_output import to_json
from vault_lint.reports.panels import DisplayOptions, Screen, blocks_json, sections_markdown
from vault_lint.review.judge import CONTRADICTS, NOT_JUDGED, STILL_VALID, UPDATE_NEEDED
from vault_lint.review.running import Review
from vault_lint.workspace.hints import as_run
from vault_lint.workspace.results import path_shower

_TONES: dict[str, Tone] = {
    STILL_VALID: "good",
    UPDATE_NEEDED: "warning",
    CONTRADICTS: "error",
    NOT_JUDGED: "",
}


def _due(review: Review) -> Section:
    schedule = review.schedule
    if schedule is None:
        return Section("due", "", [due_table([]), bad_dates_table([])])
    due = schedule.due
    summary = f"{len(due):,} of {counted(len(schedule.clocks), 'dated note')} due for review"
    if schedule.undated:
        summary += f"; {len(schedule.undated):,} more without a date"
    expired = sum(clock.budget_source == "expiry" for clock in due)
    if len(due) > expired and not review.judgements:
        summary += ". After you review one, run {}"
    blocks: list[Block] = [
        due_table(due),
        bad_dates_table(schedule.bad_dates, None),
        command_remark(summary, as_run("vault-lint review", review.workspace) + " --stamp NOTE"),
    ]
    if expired:
        advice = (
            f"A note that is past its `{schedule.policy.expiry_key}` stays due until you set a later one."
        )
        blocks.append(Remark(Verbatim(advice)))
    if schedule.undated and not schedule.clocks:
        keys = ", ".join(schedule.policy.clock)
        blocks.append(Remark(f"To date a note, give it one of these properties: {keys}."))
    return Section("due", "Due for review", blocks)


def _verdicts(review: Review, *, for_people: bool) -> Section:
    conflicts = any(judgement.contradicts or judgement.flagged for judgement in review.judgements)
    columns = (
        NOTE,
        Column("verdict", "Verdict"),
        Column("contradicts", "Against" if conflicts else ""),
        Column("flagged", "Flagged" if conflicts else "", "path"),
        Column("reason", "Reason"),
    )
    rows = [
        (
            path,
            Cell(verdict, verdict, _TONES[verdict]),
            other or Cell(None, ""),
            flagged or Cell(None, ""),
            reason,
        )
        for path, verdict, reason, other, flagged in review.judgements
    ]
    blocks: list[Block] = [Table("verdicts", "", columns, rows, None)]
    if rows and for_people:
        counts = Counter(judgement.verdict for judgement in review.judgements)
        blocks.append(
            Figures([Figure(verdict, verdict, counts[verdict]) for verdict in _TONES if counts[verdict]])
        )
    return Section("verdicts", "Verdicts", blocks)


def _stamps(review: Review) -> Section:
    today = review.workspace.vault.today()
    withheld = "Would be stamped, but prevented by " + ("--dry-run" if review.dry_run else "the config")
    failures = list(review.failed_stamps.items())
    blocks: list[Block] = [
        Items("stamped", f"Stamped {today}", review.stamped, None, paths=True),
        Items("would_stamp", withheld, review.would_stamp, None, paths=True),
        Table("failed_stamps", "Failed stamps", (NOTE, Column("reason", "Reason")), failures, None),
    ]
    if review.stamped:
        blocks.append(command_remark("{} reverts this.", as_run("vault-lint undo", review.workspace)))
    return Section("stamps", "Stamps", blocks)


def render_review(review: Review, output_format: str, screen: Screen) -> str:
    workspace, show_path = review.workspace, path_shower(review.workspace)
    sections = (_due(review), _verdicts(review, for_people=output_format != "json"), _stamps(review))
    if output_format == "markdown":
        return sections_markdown(sections, DisplayOptions(show_path))
    if output_format == "text":
        from vault_lint.reports.sections_text import sections_text

        # Paths and reasons are not shortened, so that they can be copied and read.
        return sections_text(
            sections,
            DisplayOptions(show_path),
            screen._replace(truncates=False, drops_columns=screen.truncates),
        )
    about = {"profile": workspace.profile.name, "date": workspace.vault.today().isoformat()}
    blocks = blocks_json((block for section in sections for block in section.blocks), show_path)
    return to_json({"version": 1, **about, "dry_run": review.dry_run, **blocks})
