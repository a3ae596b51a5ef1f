"""The input and output of a profile's part of `status`. `check` never imports this."""

from collections.abc import Callable, Collection, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from vault_lint.common.sections import Action, Score, Section
from vault_lint.model.diagnostic import Diagnostic
from vault_lint.rules.schedule import Schedule
from vault_lint.vault.vault import Vault


class StatusRequest(NamedTuple):
    """The flags of `status`."""

    verbose: bool = False
    project: str | None = None
    stale_days: int | None = None
    claude_dir: Path | None = None
    codex_dir: Path | None = None


class Survey(NamedTuple):
    """What `status` knows about the vault when it asks the profile for its part."""

    vault: Vault
    request: StatusRequest
    root: str  # the vault's folder, from the current one
    diagnostics: Sequence[Diagnostic]  # what `check` finds, including info and baselined findings
    schedule: Schedule  # by the dialect's review policy, the config and --stale-days
    hint: Callable[[str], str]  # adds this run's flags to one of our commands
    notify: Callable[[str], None]


class ProfileStatus(NamedTuple):
    """The report shows the score, `sections`, the general sections and the actions.

    The general sections are `overview`, `findings`, `contents`, `staleness`, `links`, `graph`, `tags`,
    `callouts` and `history`. A section here with one of those keys replaces it.
    """

    sections: Sequence[Section] = ()
    omit: Collection[str] = ()  # the keys of general sections that make no sense here
    score: Score | None = None  # None is the general formula
    actions: Sequence[Action] = ()  # they come first, and five at most are shown
    general_actions: bool = True  # whether the general actions follow them
    instead: Mapping[str, str] = {}  # for a general action's command, the one that works here
    actions_title: str = "Next actions"
    markdown: Sequence[Section] | None = None  # the whole of the Markdown report, for a fixed layout
    repeated: Mapping[str, Collection[str]] = {}  # by general section, the keys that appear only in JSON
    folder: str = ""  # narrows the general sections and the findings, as --project does
