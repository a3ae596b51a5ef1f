"""A vault's status report: its profile's part and what any vault gets, as data, JSON and Markdown."""

import datetime
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from itertools import chain
from typing import NamedTuple

from vault_lint.gate.baseline import BASELINE_NAME, check_whole
from vault_lint.model.errors import VaultLintError
from vault_lint.model.sections import Action, Score, Section, without
from vault_lint.profiles import all_profiles
from vault_lint.profiles.survey import ProfileStatus, StatusInput, StatusRequest, profile_status
from vault_lint.reports.markdown import escape
from vault_lint.reports.panels import (
    DisplayOptions,
    as_code,
    as_prose,
    blocks_json,
    section_paragraphs,
    sections_markdown,
    shown_deductions,
)
from vault_lint.reports.terminal import to_json
from vault_lint.rules.schedule import Clocks
from vault_lint.status.facts import StatusFacts, fix_actions, general_actions, general_score, idle_action
from vault_lint.status.sections import general_sections, history_section, scheduled_staleness
from vault_lint.workspace.hints import as_run
from vault_lint.workspace.results import path_shower, too_private
from vault_lint.workspace.workspace import Workspace, shown_path

_MOST_ACTIONS = 5


class Status(NamedTuple):
    workspace: Workspace
    facts: StatusFacts
    score: Score
    sections: Sequence[Section]
    actions: Sequence[Action]
    actions_title: str
    fixed_markdown: Sequence[Section] | None  # the whole of the Markdown report, if the profile lays it out
    all_sections: Sequence[Section]  # for JSON, with the parts that the other formats omit as repeats

    @property
    def name(self) -> str:
        return "/".join(filter(None, (self.workspace.root.name, self.facts.folder)))

    @property
    def kind(self) -> str:
        """The profile's name, or else what reads the vault."""
        workspace = self.workspace
        return workspace.shown_profile or " and ".join(workspace.vault.readers.titles) or "plain Markdown"

    @property
    def today(self) -> datetime.date:
        return self.workspace.vault.today()

    @property
    def show_path(self) -> Callable[[str], str]:
        return path_shower(self.workspace)


def _as_run(command: str, workspace: Workspace, stale_days: int | None) -> str:
    """One of our own commands, with the flags that make it see the vault as this run does."""
    words = command.split()
    if words[:2] == ["vault-lint", "check"] and BASELINE_NAME in workspace.vault.snapshot.files:
        command += " --all"  # the report counts what the baseline hides
    command = as_run(command, workspace)
    if stale_days is not None and words[:2] in (["vault-lint", "review"], ["vault-lint", "status"]):
        command += f" --stale-days {stale_days}"
    return command


def _reject_other_profiles_flags(workspace: Workspace, request: StatusRequest) -> None:
    given = {
        "--project": request.project,
        "--claude-dir": request.claude_dir,
        "--codex-dir": request.codex_dir,
    }
    profile = workspace.profile
    for flag, value in given.items():
        if value is not None and flag not in profile.status_flags:
            owners = " or ".join(name for name, other in all_profiles().items() if flag in other.status_flags)
            raise VaultLintError(f"{flag} needs the {owners} profile, not {profile.name}; see --profile")


def _next_actions(own: ProfileStatus, facts: StatusFacts) -> Iterator[Action]:
    """A general action is left out if the profile has already advised its command."""
    advised = {action.command for action in own.actions}
    usual = general_actions(facts) if own.general_actions else ()
    general = (action._replace(command=own.instead.get(action.command, action.command)) for action in usual)
    return chain(own.actions, (action for action in general if action.command not in advised))


def take_status(workspace: Workspace, request: StatusRequest, history: int | None = None) -> Status:
    _reject_other_profiles_flags(workspace, request)
    workspace = workspace._replace(scope=("",))
    diagnostics = check_whole(workspace, use_baseline=False).diagnostics
    hint = partial(_as_run, workspace=workspace, stale_days=request.stale_days)
    root, notify = shown_path(workspace.root), workspace.options.notify
    schedule = Clocks(workspace.vault, request.stale_days).schedule(workspace.vault.notes, notify)
    private_files = cache(partial(too_private, workspace))
    survey = StatusInput(workspace.vault, request, root, diagnostics, schedule, hint, notify, private_files)
    own = profile_status(survey, workspace.profile)
    facts = StatusFacts(workspace.checker, diagnostics, schedule, own.folder)
    past = [history_section(workspace, history, own.folder)] if history else []
    general = general_sections(facts, {*own.omit, *(section.key for section in own.sections)}, hint)
    # JSON has the figures under the built-in review budget too. People see only a schedule that someone set.
    shown = [scheduled_staleness(facts.schedule) if part.key == "staleness" else part for part in general]
    shown = [without(section, own.repeated.get(section.key, ())) for section in shown]
    actions = [*fix_actions(facts), *_next_actions(own, facts)]
    actions = actions or [idle_action(facts, workspace.has_config)]
    return Status(
        workspace,
        facts,
        own.score or general_score(facts),
        [*own.sections, *shown, *past],
        [action._replace(command=hint(action.command)) for action in actions[:_MOST_ACTIONS]],
        own.actions_title,
        None if own.markdown is None else [*own.markdown, *past],
        [*own.sections, *general, *past],
    )


def render_status_json(status: Status) -> str:
    score, show_path = status.score, status.show_path
    deductions = [
        {"key": key, "reason": reason, "count": count, "points": round(points, 2)}
        for key, reason, count, points in score.deductions
    ]
    report = {
        "version": 1,
        "profile": status.workspace.profile.name,
        "vault": shown_path(status.workspace.root),
        "date": status.today.isoformat(),
        "score": score.value,
        "band": score.band.name,
        "deductions": deductions,
        "sections": {section.key: blocks_json(section.blocks, show_path) for section in status.all_sections},
        "actions": [action._asdict() for action in status.actions],
    }
    return to_json(report)


def render_status_markdown(status: Status, verbose: bool) -> str:
    display, score = DisplayOptions(status.show_path, verbose), status.score
    if status.fixed_markdown is not None:
        return sections_markdown(status.fixed_markdown, display)
    actions = (
        f"{number}. {as_prose(action.text)}" + (f": {as_code(action.command)}" if action.command else "")
        for number, action in enumerate(status.actions, 1)
    )
    deductions = (
        f"- {points}: {as_prose(deduction.reason)}" for points, deduction in shown_deductions(score)
    )
    paragraphs = (
        f"# Vault health: {escape(status.name)}",
        f"**Score: {score.value}/100** {score.band.emoji} {score.band.name} "
        f"({status.workspace.profile.name} profile, {status.today})",
        "\n".join(deductions),
        *section_paragraphs(status.sections, display),
        f"## {status.actions_title}",
        "\n".join(actions),
    )
    return "\n\n".join(filter(None, paragraphs)) + "\n"
