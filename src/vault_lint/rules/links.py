"""Rules about links. A link has one trouble at most, so it gets one finding at most."""

from vault_lint.model.finding import Fault
from vault_lint.rules.link_troubles import link_faults
from vault_lint.rules.rule import Summaries, link_rule
from vault_lint.vault.vault import Vault

BROKEN_LINK_RULES = ("broken-link", "missing-attachment", "broken-heading", "broken-block")


@link_rule("error")
def broken_link(vault: Vault, files: Summaries) -> list[Fault]:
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
    return link_faults(vault, files, "missing")


@link_rule("error")
def missing_attachment(vault: Vault, files: Summaries) -> list[Fault]:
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
    return link_faults(vault, files, "attachment")


@link_rule("error")
def broken_heading(vault: Vault, files: Summaries) -> list[Fault]:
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
    return link_faults(vault, files, "heading")


@link_rule("error")
def broken_block(vault: Vault, files: Summaries) -> list[Fault]:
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
    return link_faults(vault, files, "block")


@link_rule("warning")
def unportable_link(vault: Vault, files: Summaries) -> list[Fault]:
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
    return link_faults(vault, files, "unportable")


@link_rule("warning")
def ambiguous_link(vault: Vault, files: Summaries) -> list[Fault]:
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
    return link_faults(vault, files, "ambiguous")


@link_rule("warning")
def malformed_link(vault: Vault, files: Summaries) -> list[Fault]:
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
    return link_faults(vault, files, "malformed")


@link_rule("warning")
def untracked_target(vault: Vault, files: Summaries) -> list[Fault]:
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
    return link_faults(vault, files, "untracked")


@link_rule("info")
def commented_link(vault: Vault, files: Summaries) -> list[Fault]:
    """Any link fault inside a `%%` comment.

    Obsidian indexes such links, but no reader sees them.

    Bad:
        ==> Home.md <==
        %% [[Old plan]] %%

    Good:
        ==> Home.md <==
        %% the old plan %%
    """
    return link_faults(vault, files, "commented")
