"""Rules about links. Their fixes and advice need many imports, so they are in modules of their own."""

from vault_lint.model.diagnostic import Diagnostic
from vault_lint.rules.link_diagnostics import link_diagnostics, near_link_diagnostics
from vault_lint.rules.rule import deferred, rule
from vault_lint.vault.context import Context

_advise = deferred("link_advice", "advise_on_link")
_link_to_meant_file = deferred("missing_files", "link_to_meant_file")


@rule("error", advice=_advise, fix=_link_to_meant_file)
def broken_link(ctx: Context) -> list[Diagnostic]:
    """A link to a note that does not exist.

    Obsidian does not resolve aliases or titles, and does not see dot-folders such as `.trash`.
    If you link to notes before you write them, set `unwritten-links` or `allow-missing`.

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
    return link_diagnostics(ctx, "missing")


@rule("error", advice=_advise, fix=_link_to_meant_file)
def missing_attachment(ctx: Context) -> list[Diagnostic]:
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
    return link_diagnostics(ctx, "attachment")


@rule("error", advice=_advise, fix=deferred("missing_places", "link_to_meant_heading"))
def broken_heading(ctx: Context) -> list[Diagnostic]:
    """A link to a heading that its note does not have.

    Case and most punctuation do not matter. Obsidian cannot link to a heading inside a list, quote
    or comment.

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
    return link_diagnostics(ctx, "heading")


@rule("error", advice=_advise, fix=deferred("missing_places", "link_to_moved_block"))
def broken_block(ctx: Context) -> list[Diagnostic]:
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
    return link_diagnostics(ctx, "block")


@rule("warning", fix=deferred("unportable_links", "make_portable"))
def unportable_link(ctx: Context) -> list[Diagnostic]:
    """A link that works in one reader and fails in another.

    Obsidian cannot follow a GitHub slug, a folder, a file without an extension, `%26`, or a path
    out of the vault. GitHub needs an exact path and a slug. On a published vault, the generator
    is a reader too. It is an error if the config names the reader in which the link fails.

    Bad:
        ==> Log.md <==
        See [the dates](#frost-dates).
        ## Frost dates

    Good:
        ==> Log.md <==
        See [the dates](#Frost%20dates).
        ## Frost dates
    """
    return link_diagnostics(ctx, "unportable")


@rule(
    "warning",
    fix=deferred("ambiguous_links", "add_path"),
    fix_safety=deferred("ambiguous_links", "safety_of_adding_path"),
)
def ambiguous_link(ctx: Context) -> list[Diagnostic]:
    """A link that matches several files, with no clear winner.

    An exact path wins, and so does the only match in the note's own folder. Otherwise
    Obsidian takes the shortest path, and a new file can change that. Excluded files do not count.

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
    return link_diagnostics(ctx, "ambiguous")


@rule("warning", fix=deferred("malformed_links", "repair_link"))
def malformed_link(ctx: Context) -> list[Diagnostic]:
    """Text that was meant as a link but is not read as one.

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
    return link_diagnostics(ctx, "malformed") + near_link_diagnostics(ctx, commented=False)


@rule("warning")
def untracked_target(ctx: Context) -> list[Diagnostic]:
    """A link to a git-ignored file: it works here and breaks in every clone.

    In a clone, a missing attachment is reported here and not as an error, if a rule in `.gitignore` would
    cover it and no file that the rule covers is present.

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
    return link_diagnostics(ctx, "untracked")


@rule("info", advice=_advise)
def commented_link(ctx: Context) -> list[Diagnostic]:
    """Any link problem inside a `%%` comment.

    Obsidian indexes such links, but no reader sees them.

    Bad:
        ==> Home.md <==
        %% [[Old plan]] %%

    Good:
        ==> Home.md <==
        %% the old plan %%
    """
    return link_diagnostics(ctx, "commented") + near_link_diagnostics(ctx, commented=True)
