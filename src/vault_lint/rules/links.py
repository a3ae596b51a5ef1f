"""Rules about links. A link has one trouble at most, so it gets one finding at most."""

import re
from collections.abc import Iterator

from vault_lint.model.finding import Fault
from vault_lint.model.note import NearLink, Note
from vault_lint.rules.link_messages import is_attachment, link_fault, near_link_fault
from vault_lint.rules.rule import file_rule
from vault_lint.vault.resolver import is_placeholder
from vault_lint.vault.vault import Vault

_FILE_LIKE = re.compile(r"\.(?:md|canvas|base)(?:#|$)", re.IGNORECASE)


def _is_meant_as_link(vault: Vault, path: str, near: NearLink) -> bool:
    if is_placeholder(near.target):
        return False
    if near.flaw != "space":
        return True
    # "[note](see below)" is prose.
    if _FILE_LIKE.search(near.target) or is_attachment(near.target.partition("#")[0]):
        return True
    return vault.resolver.in_obsidian(path, near.target).trouble in ("", "ambiguous", "untracked")


class _Troubles(dict[str, dict[str, list[Fault]]]):
    """Each file's link faults by trouble, so that its links are walked once for all these rules."""

    def __init__(self, vault: Vault) -> None:
        self._vault = vault

    def __missing__(self, path: str) -> dict[str, list[Fault]]:
        vault = self._vault
        found = self[path] = {}
        for link, outcome in vault.outcomes(path):
            if trouble := str(outcome.trouble):
                if link.form.style == "relationship" and trouble == "missing":
                    continue  # the profile that adds edges has a rule for dead ones
                if link.form.place == "comment":
                    trouble = "commented"
                elif trouble == "missing" and is_attachment(link.target.partition("#")[0]):
                    trouble = "attachment"
                found.setdefault(trouble, []).append(link_fault(vault, path, link, outcome))
        for near in vault.note(path).near_links:
            if _is_meant_as_link(vault, path, near):
                found.setdefault("commented" if near.commented else "malformed", []).append(
                    near_link_fault(path, near)
                )
        return found


def _faults(vault: Vault, path: str, trouble: str) -> list[Fault]:
    return vault.derived(_Troubles)[path].get(trouble, [])


def _has_troubles(vault: Vault, path: str, note: Note) -> bool:
    return bool(vault.derived(_Troubles)[path])


@file_rule("error", "links", when=_has_troubles)
def broken_link(vault: Vault, path: str, note: Note) -> list[Fault]:
    """A link to a note that does not exist.

    An alias or a title is no target, and neither is anything in a dot-folder such as `.trash`.
    If you link ahead to notes on purpose, set `unwritten-links` or `allow-missing`.

    Given:
        ==> Leek.md <==
        Sow in March.

    Bad:
        ==> Beds.md <==
        The north bed has [[Leak]].

    Good:
        ==> Beds.md <==
        The north bed has [[Leek]].
    """
    return _faults(vault, path, "missing")


@file_rule("error", "links", when=_has_troubles)
def missing_attachment(vault: Vault, path: str, note: Note) -> list[Fault]:
    """A link to an image, recording or document that does not exist.

    The extension decides: `[[plan.pdf]]` is an attachment, and `[[Node.js]]` is a note.

    Given:
        ==> Beds.md <==
        ![[plot.png]]

    Bad:
        ==> media/plot.jpg <==

    Good:
        ==> media/plot.png <==
    """
    return _faults(vault, path, "attachment")


@file_rule("error", "links", when=_has_troubles)
def broken_heading(vault: Vault, path: str, note: Note) -> list[Fault]:
    """A link to a heading that its note does not have.

    Case and most punctuation do not matter. A heading inside a list, quote or comment is no target.

    Given:
        ==> Leek.md <==
        ## Sowing

    Bad:
        ==> Beds.md <==
        [[Leek#Planting]]

    Good:
        ==> Beds.md <==
        [[Leek#Sowing]]
    """
    return _faults(vault, path, "heading")


@file_rule("error", "links", when=_has_troubles)
def broken_block(vault: Vault, path: str, note: Note) -> list[Fault]:
    """A link to a block id that its note does not have.

    An id must end its paragraph or list item, with no space after it.

    Given:
        ==> Beds.md <==
        ![[Leek#^depth]]

    Bad:
        ==> Leek.md <==
        Plant ^depth 15 cm deep.

    Good:
        ==> Leek.md <==
        Plant 15 cm deep. ^depth
    """
    return _faults(vault, path, "block")


@file_rule("warning", "links", when=_has_troubles)
def unportable_link(vault: Vault, path: str, note: Note) -> list[Fault]:
    """A Markdown link that fails in your reader and works in the other.

    Obsidian cannot follow a GitHub slug, a folder, a file without an extension, `%26`, or a path
    out of the vault. GitHub needs an exact path and a slug. With `reader = "github"` or `"both"`
    this is an error.

    Bad:
        ==> Log.md <==
        See [the dates](#frost-dates).
        ## Frost dates

    Good:
        ==> Log.md <==
        See [the dates](#Frost%20dates).
        ## Frost dates
    """
    return _faults(vault, path, "unportable")


@file_rule("warning", "links", when=_has_troubles)
def ambiguous_link(vault: Vault, path: str, note: Note) -> list[Fault]:
    """A link that several files could answer, with no evident winner.

    An exact path is evident, and so is the only candidate in the note's own folder. Otherwise
    Obsidian takes the shortest path, and a new file can change that. Excluded files are no rivals.

    Given:
        ==> north/Plan.md <==
        ==> south/Plan.md <==

    Bad:
        ==> Home.md <==
        [[Plan]]

    Good:
        ==> Home.md <==
        [[north/Plan]]
    """
    return _faults(vault, path, "ambiguous")


@file_rule("warning", "links", when=_has_troubles)
def malformed_link(vault: Vault, path: str, note: Note) -> list[Fault]:
    """Text that is meant as a link and is none.

    That is an unclosed `[[`, a bare `|` in a table, a raw space or a stray `%` in a destination, a
    web address without its scheme, or an unquoted `[[x]]` in frontmatter.

    Given:
        ==> Pear tree.md <==

    Bad:
        ==> Home.md <==
        [pears](Pear tree.md)

    Good:
        ==> Home.md <==
        [pears](Pear%20tree.md)
    """
    return _faults(vault, path, "malformed")


@file_rule("warning", "links", when=_has_troubles)
def untracked_target(vault: Vault, path: str, note: Note) -> list[Fault]:
    """A link to a git-ignored file: it works here and breaks in every clone.

    Given:
        ==> Home.md <==
        [[Diary]]
        ==> private/Diary.md <==

    Bad:
        ==> .gitignore <==
        private/

    Good:
        ==> .gitignore <==
        .obsidian/workspace.json
    """
    return _faults(vault, path, "untracked")


@file_rule("info", "links", when=_has_troubles)
def commented_link(vault: Vault, path: str, note: Note) -> Iterator[Fault]:
    """Any link fault inside a `%%` comment.

    Obsidian indexes such links, but no reader sees them.

    Bad:
        ==> Home.md <==
        %% [[Old plan]] %%

    Good:
        ==> Home.md <==
        %% the old plan %%
    """
    for fault in _faults(vault, path, "commented"):
        yield fault._replace(message=f"in a comment, {fault.message}")
