"""Gather findings by their cause, such as one missing note, so that each cause is dealt with once."""

from collections.abc import Iterable
from typing import NamedTuple

from vault_lint.common.groups import grouped
from vault_lint.engine.results import Located
from vault_lint.model.diagnostic import SEVERITIES, Diagnostic, Finding
from vault_lint.model.paths import fold, folder_of, join, without_md


class Cause(NamedTuple):
    """What the findings of one vault share if one decision fixes them all."""

    rule: str
    about: str  # the other file concerned, or ""
    subject: str


class Group(NamedTuple):
    cause: Cause
    places: list[Located]  # in the order in which they were given

    @property
    def finding(self) -> Finding:
        """The first of the most severe, whose message stands for all."""
        return min((place.finding for place in self.places), key=lambda one: SEVERITIES.index(one.severity))


def missing_path(source: str, link_path: str) -> str:
    """The link path, but from the top of the vault if it is written from the note's folder."""
    is_relative = link_path.startswith(("./", "../"))
    return (join(folder_of(source), link_path) if is_relative else link_path).lstrip("/")


def cause_of(diagnostic: Diagnostic) -> Cause:
    rule, link, about = diagnostic.rule, diagnostic.link, diagnostic.about
    if link is None or rule in ("malformed-link", "unportable-link"):
        return Cause(rule, about or "", diagnostic.message)
    if rule == "untracked-target" and not about:
        return Cause(rule, "", diagnostic.message.rpartition(" git ignores ")[2])
    if rule == "ambiguous-link":
        return Cause(rule, about or "", fold(without_md(link.path)))
    if about:
        return Cause(rule, about, "" if rule == "untracked-target" else diagnostic.subject)
    return Cause(rule, "", fold(without_md(missing_path(diagnostic.path, link.path))))


def group_by_cause(findings: Iterable[Located]) -> list[Group]:
    """The groups, largest first, then by severity. Findings of different vaults stay apart."""

    def key(one: Located) -> tuple[str, Cause]:
        return one.repo_path.removesuffix(one.diagnostic.path), cause_of(one.diagnostic)

    groups = [
        Group(cause, places) for (_, cause), places in grouped((key(one), one) for one in findings).items()
    ]
    return sorted(groups, key=lambda group: (-len(group.places), SEVERITIES.index(group.finding.severity)))
