"""The result of `review`, as text, Markdown or the JSON of schemas/review.schema.json."""

from vault_lint.model.sections import (
    Cell,
    Column,
    Figure,
    Items,
    Parts,
    Remark,
    Section,
    Table,
    Tone,
    Verbatim,
    command_remark,
)
from vault_lint.model.text import counted
from vault_lint.profiles.survey import NOTE, bad_dates_table, counts_by, due_table
from vault_lint.reports.panels import DisplayOptions, Screen, blocks_json, sections_markdown
from vault_lint.reports.terminal import to_json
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
_REASON = Column("reason", "Reason")
_BLANK = Cell(None, "")


def _due(review: Review) -> Parts:
    schedule = review.schedule
    yield due_table(schedule.due if schedule else [])
    yield bad_dates_table(schedule.bad_dates if schedule else [], None)
    if schedule is None:
        return
    due, policy = schedule.due, schedule.policy
    summary = f"{len(due):,} of {counted(len(schedule.clocks), 'dated note')} due for review"
    if schedule.undated:
        summary += f"; {len(schedule.undated):,} more without a date"
    expired = sum(clock.budget_source == "expiry" for clock in due)
    if len(due) > expired and not review.judgements:
        summary += ". After you review one, run {}"
    yield command_remark(summary, as_run("vault-lint review", review.workspace) + " --stamp NOTE")
    if expired:
        advice = f"A note that is past its `{policy.expiry_key}` stays due until you set a later one."
        yield Remark(Verbatim(advice))
    if schedule.undated and not schedule.clocks:
        yield Remark(f"To date a note, give it one of these properties: {', '.join(policy.clock)}.")


def _verdicts(review: Review, *, for_people: bool) -> Parts:
    conflicts = any(judgement.contradicts or judgement.flagged for judgement in review.judgements)
    against = Column("contradicts", "Against" if conflicts else "")
    older = Column("flagged", "Flagged" if conflicts else "", "path")
    rows = [
        (path, Cell(verdict, verdict, _TONES[verdict]), other or _BLANK, flagged or _BLANK, reason)
        for path, verdict, reason, other, flagged in review.judgements
    ]
    yield Table("verdicts", "", (NOTE, Column("verdict", "Verdict"), against, older, _REASON), rows, None)
    if for_people:
        counts = counts_by(_TONES, (judgement.verdict for judgement in review.judgements))
        yield from (Figure(verdict, verdict, count) for verdict, count in counts.items() if count)


def _stamps(review: Review) -> Parts:
    yield Items("stamped", f"Stamped {review.workspace.vault.today()}", review.stamped, None, paths=True)
    withheld = "Would be stamped, but prevented by " + ("--dry-run" if review.dry_run else "the config")
    yield Items("would_stamp", withheld, review.would_stamp, None, paths=True)
    yield Table("failed_stamps", "Failed stamps", (NOTE, _REASON), list(review.failed_stamps.items()), None)
    if review.stamped:
        yield command_remark("{} reverts this.", as_run("vault-lint undo", review.workspace))


def render_review(review: Review, output_format: str, screen: Screen) -> str:
    workspace, show_path = review.workspace, path_shower(review.workspace)
    sections = (
        Section.of("due", "Due for review", _due(review)),
        Section.of("verdicts", "Verdicts", _verdicts(review, for_people=output_format != "json")),
        Section.of("stamps", "Stamps", _stamps(review)),
    )
    if output_format == "markdown":
        return sections_markdown(sections, DisplayOptions(show_path))
    if output_format == "text":
        from vault_lint.reports.sections_text import sections_text

        # Paths and reasons are not shortened, so that they can be copied and read.
        screen = screen._replace(truncates=False, drops_columns=screen.truncates)
        return sections_text(sections, DisplayOptions(show_path), screen)
    about = {"profile": workspace.profile.name, "date": workspace.vault.today().isoformat()}
    blocks = blocks_json((block for section in sections for block in section.blocks), show_path)
    return to_json({"version": 1, **about, "dry_run": review.dry_run, **blocks})
