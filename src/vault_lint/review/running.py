"""What `review` does: list the notes that are due, stamp some, or have a judge read them."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from vault_lint.model.errors import SpliceError, VaultLintError
from vault_lint.model.note import kind_of
from vault_lint.model.plan import Fix, Plan, edit_between
from vault_lint.model.text import counted, decode
from vault_lint.review.judge import (
    NOT_JUDGED,
    STILL_VALID,
    JudgeError,
    Judgement,
    answers_in,
    ask,
    judge_request,
    judgements,
)
from vault_lint.rules.link_advice import advise_on_name
from vault_lint.rules.schedule import Clocks, Schedule, steps_to
from vault_lint.syntax.yaml.splice import set_value
from vault_lint.vault.names import names_of
from vault_lint.vault.vault import Vault
from vault_lint.workspace.hints import as_run
from vault_lint.workspace.workspace import Workspace, shown_path
from vault_lint.write.draft import Draft
from vault_lint.write.planning import add_plan
from vault_lint.write.transaction import write


class Review(NamedTuple):
    workspace: Workspace
    schedule: Schedule | None  # as it was before any stamp; None if notes were only stamped
    dry_run: bool = False
    judgements: Sequence[Judgement] = ()
    judge_failure: str = ""
    stamped: Sequence[str] = ()
    would_stamp: Sequence[str] = ()
    failed_stamps: Mapping[str, str] = {}


def list_due(workspace: Workspace, stale_days: int | None) -> Review:
    notes = filter(workspace.in_scope, workspace.vault.notes)
    schedule = Clocks(workspace.vault, stale_days).schedule(notes, workspace.options.notify)
    if unread := schedule.unreadable:
        first = shown_path(workspace.root / unread[0])
        more = f" and {counted(len(unread) - 1, 'other note')}" if unread[1:] else ""
        check = as_run("vault-lint check", workspace)
        workspace.options.notify(f"the dates in {first}{more} cannot be read; `{check}` says why")
    return Review(workspace, schedule)


def _note_to_stamp(workspace: Workspace, name: Path) -> str:
    """The note at this path, or else the only note with this name."""
    vault = workspace.vault
    if name.is_file():
        path = workspace.vault_path(name)
    elif match := names_of(vault).resolve(name.as_posix(), ""):
        path = match.path
        if len(name.parts) == 1 and len(rivals := names_of(vault).candidates(path.rpartition("/")[2])) > 1:
            paths = vault.snapshot.without_outside_names(" or ".join(sorted(rivals)))
            raise VaultLintError(f'"{name}" could be {paths}; give its path')
    else:
        raise VaultLintError(f"{name}: there is no such note{advise_on_name(vault, name.as_posix())}")
    if kind_of(path) != "note" or path not in vault.documents:
        raise VaultLintError(f"{name} is not a Markdown note of the vault in {shown_path(workspace.root)}")
    return path


def stamp_notes(workspace: Workspace, names: Sequence[Path], *, dry_run: bool) -> Review:
    """Stamp all the notes, or none of them."""
    paths = [_note_to_stamp(workspace, name) for name in names]
    stamps = _plan_stamps(workspace, {path: workspace.vault.text(path) for path in paths})
    if stamps.failed:
        reasons = (f"{shown_path(workspace.root / path)}: {why}" for path, why in stamps.failed.items())
        raise VaultLintError("\n  ".join(("nothing was stamped:", *reasons)))
    if dry_run:
        return Review(workspace, None, dry_run, would_stamp=stamps.ready)
    stamps.write()
    return Review(workspace, None, stamped=stamps.ready)


def judge_notes(
    workspace: Workspace, stale_days: int | None, command: str, seconds: float, *, dry_run: bool
) -> Review:
    review = list_due(workspace, stale_days)._replace(dry_run=dry_run)
    schedule = review.schedule
    assert schedule is not None
    candidates = schedule.due[: max(0, schedule.policy.max_candidates)]
    texts = {clock.path: workspace.vault.text(clock.path) for clock in candidates}
    if not texts:
        return review
    try:
        output = ask(command, judge_request(workspace, schedule, texts), seconds)
    except JudgeError as error:
        unjudged = [Judgement(path, NOT_JUDGED, "the judge failed") for path in texts]
        return review._replace(judgements=unjudged, judge_failure=f"the judge failed: {error}")
    answers = list(answers_in(output))
    if not answers:
        printed = f'"{" ".join(output.split())[:200]}"' if output.strip() else "nothing"
        wanted = 'JSON with "path" and "verdict"'
        workspace.options.notify(f"the judge should print {wanted}, and printed {printed}")
    review = review._replace(judgements=judgements(workspace, schedule, list(texts), answers))
    return _stamp_valid(review, schedule, texts)


def _stamp_valid(review: Review, schedule: Schedule, texts: Mapping[str, str]) -> Review:
    valid = [judgement.path for judgement in review.judgements if judgement.verdict == STILL_VALID]
    flagged = {judgement.flagged for judgement in review.judgements}
    failed = {path: "another verdict flags it as contradicted" for path in valid if path in flagged}
    review = review._replace(failed_stamps=failed)
    wanted = {path: texts[path] for path in valid if path not in failed}
    if not wanted:
        return review
    try:
        stamps = _plan_stamps(review.workspace, wanted)
        review = review._replace(failed_stamps=failed | stamps.failed)
        if review.dry_run or not schedule.policy.auto_stamp:
            return review._replace(would_stamp=stamps.ready)
        stamps.write()
    except (VaultLintError, OSError) as error:
        # The verdicts have cost time or money, so they are still shown.
        return review._replace(failed_stamps=dict.fromkeys(wanted, str(error)) | dict(review.failed_stamps))
    return review._replace(stamped=stamps.ready)


# Set the review date of notes, verified like any other write.


class Stamps(NamedTuple):
    """Stamps that are verified, but not yet written."""

    draft: Draft
    ready: list[str]
    failed: dict[str, str]  # with the reason

    def write(self) -> None:
        write(self.draft, "Stamp the review date")


def _has_changed(vault: Vault, path: str, text: str) -> bool:
    try:
        return decode(vault.raw_bytes(path)) != text
    except OSError:
        return True


def _plan_stamps(workspace: Workspace, texts: Mapping[str, str]) -> Stamps:
    """Plan the stamps. `texts` has each note as it was reviewed; one that has changed since fails."""
    vault, draft = workspace.vault, Draft(workspace)
    key, today = Clocks(vault).policy.stamp_key, vault.today().isoformat()
    failed, fixes = {}, []
    for path, text in texts.items():
        note = vault.note(path)
        steps = steps_to(note, key)
        if note.opaque:
            failed[path] = note.problems[0].message
        elif _has_changed(vault, path, text):
            failed[path] = "it has changed since it was read"
        else:
            try:
                stamped = set_value(text, steps, today)
            except SpliceError as error:
                failed[path] = str(error)
                continue
            if stamped != text:
                edits = (edit_between(path, text, stamped),)
                fixes.append(Fix("review", f"set {key} to {today}", edits, routes=((path, steps),)))
    while fixes:  # each is for a different note, so a deferred fix stays valid
        fixes = add_plan(draft, workspace, Plan(tuple(fixes)))
    failed |= {entry.fix.edits[0].path: entry.reason for entry in draft.dropped}
    return Stamps(draft, [path for path in texts if path not in failed], failed)
