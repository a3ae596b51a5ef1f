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
    If you link to notes before you write them, set `unwritten-links` or `allow-missing` in the config.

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

    The kind of file follows from the extension: `[[plan.pdf]]` names an attachment, and `[[Node.js]]`
    names a note.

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

    A reader is a program that shows the vault: Obsidian, GitHub or a site generator. Obsidian cannot
    follow a link with a heading slug such as `#frost-dates` or an escape such as `%26`. Nor can it open
    a folder, a file without an extension, or a path outside the vault. GitHub needs the exact path and
    the slug. The finding is an error if the config names the reader in which the link fails.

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
    """A link that matches several files.

    Obsidian opens the file with the shortest path, so a new file can change where the link leads.
    A link is not reported if it is a file's exact path, or if only one match is in the note's own
    folder. Excluded files do not count as matches.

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

    The rule finds an unclosed `[[`, an unescaped `|` in a table, a space or a stray `%` in a Markdown
    link's path, a web address without `https://`, and an unquoted `[[x]]` in frontmatter.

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
    """A link to a file that git ignores, which works on your disk but not in a clone.

    In a clone, such an attachment is missing. It is still reported by this rule, and not as an error, if
    a pattern in `.gitignore` matches its name and matches no file that exists.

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

    Obsidian indexes such links, but does not show them in reading view.

    Bad:
        ==> Home.md <==
        %% [[Old plan]] %%

    Good:
        ==> Home.md <==
        %% the old plan %%
    """
    return link_diagnostics(ctx, "commented") + near_link_diagnostics(ctx, commented=True)
