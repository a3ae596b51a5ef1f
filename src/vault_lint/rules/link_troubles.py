"""Link faults by trouble, so that the links are walked once for all the link rules."""

import re
from collections import defaultdict
from collections.abc import Iterator

from vault_lint.model.finding import Fault
from vault_lint.model.note import Link, NearLink
from vault_lint.rules.link_messages import is_attachment, link_fault, near_link_fault
from vault_lint.rules.rule import Summaries, having
from vault_lint.vault.dialect import Outcome
from vault_lint.vault.resolver import is_placeholder
from vault_lint.vault.vault import Vault

_FILES_WORTH_SCREENING = 200  # the links of fewer are followed sooner than the evident targets are listed
_FILE_LIKE = re.compile(r"\.(?:md|canvas|base)(?:#|$)", re.IGNORECASE)


def _is_meant_as_link(vault: Vault, path: str, near: NearLink) -> bool:
    if is_placeholder(near.target):
        return False
    if near.flaw != "space":
        return True
    # "[note](see below)" is prose.
    if _FILE_LIKE.search(near.target) or is_attachment(near.target.partition("#")[0]):
        return True
    return vault.resolver.in_obsidian(path, near.target).works


def _evident_links_aside(vault: Vault, files: Summaries) -> Iterator[tuple[str, Link, Outcome]]:
    """The other links, followed. A note whose links are all evident is not even loaded."""
    evident, follow = vault.resolver.evident_targets, vault.resolver.follow
    doubts_urls = vault.config.reader != "obsidian"
    suspects = [
        path
        for path, summary in files.items()
        if (summary.targets and not evident.issuperset(summary.targets.split("\n")))
        or "odd-links" in summary.traits
        or (doubts_urls and "urls" in summary.traits)
    ]
    for path, links in vault.store.links(vault.snapshot, suspects):
        for link in links:
            if link.target not in evident or (doubts_urls and link.url):
                yield path, link, follow(path, link)


def _followed(vault: Vault, files: Summaries) -> Iterator[tuple[str, Link, Outcome]]:
    if vault.dialect.is_plain and len(files) >= _FILES_WORTH_SCREENING and not vault.has_outcomes(files):
        return _evident_links_aside(vault, files)
    vault.load(files)
    return ((path, link, outcome) for path in files for link, outcome in vault.outcomes(path))


def _faults_by_trouble(vault: Vault, files: Summaries) -> dict[str, list[Fault]]:
    faults = defaultdict(list)
    for path, link, outcome in _followed(vault, files):
        if trouble := str(outcome.trouble):
            if link.form.style == "relationship" and trouble == "missing":
                continue  # the profile that adds edges has a rule for dead ones
            if link.form.place == "comment":
                trouble = "commented"
            elif trouble == "missing" and is_attachment(link.target.partition("#")[0]):
                trouble = "attachment"
            faults[trouble].append(link_fault(vault, path, link, outcome))
    for path in having("odd-links")(vault, files):
        for near in vault.note(path).near_links:
            if _is_meant_as_link(vault, path, near):
                faults["commented" if near.commented else "malformed"].append(near_link_fault(path, near))
    return faults


class _Latest:
    """The link rules are asked about the same files, one after another."""

    def __init__(self, vault: Vault) -> None:
        self.files: Summaries | None = None
        self.faults: dict[str, list[Fault]] = {}


def link_faults(vault: Vault, files: Summaries, trouble: str) -> list[Fault]:
    latest = vault.derived(_Latest)
    if latest.files is not files:
        latest.files, latest.faults = files, _faults_by_trouble(vault, files)
    return latest.faults.get(trouble, [])
