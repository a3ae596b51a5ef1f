"""Rules about links. A link has at most one trouble, so it gets at most one finding."""

import json
from collections.abc import Iterable

from vault_lint.model.diagnostic import UNREPORTED, Diagnostic, Safety
from vault_lint.model.note import MISSING, SERVED, UNSURE, Link, NearLink, Outcome, is_attachment, kind_of
from vault_lint.model.paths import fold, folder_of, heading_key, name_of, without_md
from vault_lint.model.plan import Fix
from vault_lint.model.text import Span
from vault_lint.readers.obsidian import in_obsidian
from vault_lint.rules.rule import FILES_WITH_LINKS, Context, CostlyFixer, rule
from vault_lint.syntax.targets import is_placeholder
from vault_lint.vault.vault import Vault

_COMMENTED = "in a comment, "
_NOUNS = {"folder": "folder", "source": "folder or file"}
_UNPORTABLE = {
    "citation": 'Obsidian reads this as a wikilink to "{path}"; escape the inner brackets: [\\[{path}\\]](…)',
    "slug": '"#{fragment}" works only on GitHub; Obsidian needs the text of a heading',
    "folder": '"{path}" is a folder, which GitHub opens and Obsidian does not; link to a note in it',
    "outside": '"{path}" is outside the vault, so only GitHub opens it; use its full URL',
    "no-extension": '"{path}" has no extension, so only GitHub opens it; use its full URL',
    "no-scheme": '"{path}" is a note name to Obsidian; start it with https:',
    "query": 'Obsidian reads the "?" in "{path}" as part of the name; remove the query',
    "escape": 'Obsidian does not decode the escape in "{path}"; write the character itself',
    "other-path": '"{path}" reaches {meant} only on GitHub; write the plain relative path',
    "route": '"{path}" works only as a site\'s route; link to the file {meant}',
    "inexact-path": '"{path}" works only in Obsidian; GitHub needs the exact relative path to {meant}',
    "elsewhere": 'GitHub finds nothing at "{path}"; it needs the exact relative path to {meant}',
    "not-a-slug": 'GitHub finds no anchor "#{fragment}"; it needs the slug of the heading',
    "no-slug": '"#{fragment}" works only in Obsidian; GitHub needs the slug of a heading',
}
_MALFORMED = {
    "address": '"{target}" is read as a file in the vault; start it with https://',
    "email": '"{target}" is read as a file in the vault; start it with mailto:',
    "unclosed": 'this "[[" is not closed on its line; end the link with "]]"',
    "table-pipe": 'in a table, a bare "|" ends the cell and breaks the link; write "\\|"',
    "space": 'the space in "{target}" makes this plain text; write %20, or put the destination in <>',
    "percent": 'a "%" in "{target}" does not start a valid escape, so Obsidian drops the link; write %25',
    "unquoted": "without quotes this is a nested list to YAML; write {written}",
}


def _link_diagnostics(ctx: Context, wanted: str) -> list[Diagnostic]:
    """The diagnostics for the file's links with this trouble, or for "attachment" or "commented"."""
    return ctx.once(_by_trouble).get(wanted) or []


def _by_trouble(ctx: Context) -> dict[str, list[Diagnostic]]:
    found: dict[str, list[Diagnostic]] = {}
    for link, outcome in ctx.outcomes:
        if outcome.trouble and (trouble := _sort(link, outcome)):
            if trouble == "attachment":
                outcome = _in_a_clone(ctx, link, outcome)
                trouble = _sort(link, outcome)
            found.setdefault(trouble, []).append(link_diagnostic(ctx.path, link, outcome))
    return found


def _in_a_clone(ctx: Context, link: Link, outcome: Outcome) -> Outcome:
    """An attachment that no clone can have is untracked, not missing. The detail is the ignore rule."""
    from vault_lint.vault.ignore_rules import ignore_rule_for

    rule = ignore_rule_for(ctx.vault, folder_of(ctx.path), link.path)
    return Outcome(None, "untracked", str(rule)) if rule else outcome


def _sort(link: Link, outcome: Outcome) -> str:
    if link.form.style == "relationship" and outcome.trouble == "missing":
        return ""  # the profile that adds edges has a rule for dead ones
    if link.form.role and outcome.is_dead:
        return ""  # a drawing shows it, so it is a broken reference
    if link.form.place == "comment":
        return "commented"
    return "attachment" if outcome.trouble == "missing" and is_attachment(link.path) else outcome.trouble


def link_diagnostic(source: str, link: Link, outcome: Outcome) -> Diagnostic:
    path, fragment = link.path, link.fragment
    reached, kind = outcome.file, outcome.detail
    if outcome.reason and (kind != UNSURE or outcome.trouble == "unportable"):
        message = outcome.reason
    elif outcome.trouble == "missing":
        noun = "file" if is_attachment(path) else "note"
        message = f'no {noun} is {"at" if "/" in path else "named"} "{path}"'
        if noun == "note" and link.form.style == "wiki" and not link.form.embed and kind != UNSURE:
            kind = "unwritten"
    elif outcome.trouble in ("heading", "block"):
        message = f'{"this note" if reached == source else reached} has no {outcome.trouble} "{fragment}"'
    elif outcome.trouble == "unportable":
        message = _UNPORTABLE[kind].format(path=path, fragment=fragment, meant=outcome.meant)
    elif outcome.trouble == "malformed":
        message = _MALFORMED[kind].format(target=link.target)
    elif outcome.trouble == "untracked" and reached is None:
        message = f'"{path}" is not here, and no clone has it, because git ignores {kind}'
    elif outcome.trouble == "untracked":
        message = f"git ignores {reached}, so this link works here and breaks in a clone"
    else:
        message = f'"{path}" reaches {reached} but could mean {outcome.meant}; add the folder'
    if outcome.reason not in message:
        message += f", {outcome.reason}"
    if link.form.place == "comment" and not link.form.role:
        message = _COMMENTED + message
    subject = "#" + heading_key(fragment) if reached else fold(without_md(path))
    return Diagnostic(
        source, Span(link.start, link.end), message, subject, reached, kind, link, outcome.trouble
    )


def dead_path(source: str, link: Link) -> Diagnostic:
    message = f'there is no {_NOUNS.get(link.form.role, "file")} "{link.target}"'
    subject = fold(without_md(name_of(link.target.strip("/"))))  # unchanged if a parent folder moves
    return Diagnostic(source, Span(link.start, link.end), message, subject, link=link, trouble="missing")


def unreported_links(
    source: str, outcomes: Iterable[tuple[Link, Outcome]], reported: Iterable[Diagnostic]
) -> list[Diagnostic]:
    """A diagnostic for each link that reaches no file, and that no rule reports as dead."""
    links = [link for link, end in outcomes if not (end.path or end.meant or end == SERVED)]
    if not links:
        return []
    dead = {found.link for found in reported if found.trouble in ("missing", "block", "untracked")}
    return [_as_if_dead(source, link) for link in links if link not in dead]


def _as_if_dead(source: str, link: Link) -> Diagnostic:
    if link.form.place == "comment" and not link.form.role:
        rule = "commented-link"
    elif not link.form.is_followed:
        rule = "broken-reference"
    else:
        rule = "missing-attachment" if is_attachment(link.path) else "broken-link"
    diagnostic = dead_path(source, link) if link.form.is_path else link_diagnostic(source, link, MISSING)
    return diagnostic._replace(rule=rule, kind=UNREPORTED)


def _near_link_diagnostics(ctx: Context, *, commented: bool) -> list[Diagnostic]:
    """The diagnostics for text that was meant as a link but is not read as one."""
    if not ctx.note.near_links:
        return []
    nears = (near for near in ctx.note.near_links if near.commented == commented)
    return [_near_link_diagnostic(ctx, near) for near in nears if _is_meant_as_link(ctx, near)]


def _is_meant_as_link(ctx: Context, near: NearLink) -> bool:
    if is_placeholder(near.target):
        return False
    # "[note](see below)" is prose.
    path = near.target.partition("#")[0]
    return (
        near.mistake != "space"
        or bool(kind_of(path))
        or is_attachment(path)
        or in_obsidian(ctx.vault, ctx.path, near.target).works
    )


def _near_link_diagnostic(ctx: Context, near: NearLink) -> Diagnostic:
    written = (
        json.dumps(ctx.text[near.start : near.end], ensure_ascii=False) if near.mistake == "unquoted" else ""
    )
    message = _MALFORMED[near.mistake].format(target=near.target, written=written)
    if near.commented:
        message = _COMMENTED + message
    subject = near.mistake if near.mistake == "unclosed" else f"{near.mistake} {fold(near.target)}"
    return Diagnostic(
        ctx.path, Span(near.start, near.end), message, subject, kind=near.mistake, trouble="malformed"
    )


# The advice and the fixes need many imports, which a check without findings should not pay for.


def _advise(vault: Vault, diagnostic: Diagnostic) -> str:
    from vault_lint.rules.link_advice import advise_on_link

    return advise_on_link(vault, diagnostic)


def fix_missing_file(vault: Vault, diagnostic: Diagnostic) -> Fix | None:
    from vault_lint.rules.link_fixes import link_to_meant_file

    return link_to_meant_file(vault, diagnostic)


def _fix_heading(vault: Vault, diagnostic: Diagnostic) -> Fix | None:
    from vault_lint.rules.anchor_fixes import link_to_meant_heading

    return link_to_meant_heading(vault, diagnostic)


def _fix_block(vault: Vault, diagnostic: Diagnostic) -> Fix | None:
    from vault_lint.rules.anchor_fixes import repair_block_link

    return repair_block_link(vault, diagnostic)


def _fix_unportable(vault: Vault, diagnostic: Diagnostic) -> Fix | None:
    from vault_lint.rules.link_fixes import make_portable

    return make_portable(vault, diagnostic)


def _fix_ambiguous(vault: Vault, diagnostic: Diagnostic) -> Fix | None:
    from vault_lint.rules.link_fixes import add_path

    return add_path(vault, diagnostic)


def _safety_of_ambiguous(vault: Vault, diagnostic: Diagnostic) -> Safety | None:
    from vault_lint.rules.link_fixes import safety_of_adding_path

    return safety_of_adding_path(vault, diagnostic)


def _fix_malformed(vault: Vault, diagnostic: Diagnostic) -> Fix | None:
    from vault_lint.rules.link_fixes import repair_link

    return repair_link(vault, diagnostic)


@rule("error", FILES_WITH_LINKS, advice=_advise, fix=fix_missing_file)
def broken_link(ctx: Context) -> list[Diagnostic]:
    """A link to a note that does not exist.

    Obsidian does not resolve aliases or titles, and does not see dot-folders such as `.trash`.
    A link to a date in the format of your daily notes is not reported.
    If you link to other notes before you write them, set `unwritten-links` or `allow-missing` in the config.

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
    return _link_diagnostics(ctx, "missing")


@rule("error", FILES_WITH_LINKS, advice=_advise, fix=fix_missing_file)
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
    return _link_diagnostics(ctx, "attachment")


@rule("error", FILES_WITH_LINKS, advice=_advise, fix=_fix_heading)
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
    return _link_diagnostics(ctx, "heading")


@rule("error", FILES_WITH_LINKS, advice=_advise, fix=_fix_block)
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
    return _link_diagnostics(ctx, "block")


@rule("warning", FILES_WITH_LINKS, fix=_fix_unportable)
def unportable_link(ctx: Context) -> list[Diagnostic]:
    """A link that works in one reader and fails in another.

    A reader is a program that shows the vault: Obsidian, GitHub or a site generator. Obsidian cannot
    follow a link with a heading slug such as `#frost-dates` or an escape such as `%26`. Nor can it open
    a folder, a file without an extension, or a path outside the vault. GitHub needs the exact path and
    the slug. The finding is an error if the config names the reader in which the link fails. Where
    nothing suggests Obsidian, a link that works on GitHub is not reported.

    Given:
        ==> .obsidian/app.json <==
        {}

    Bad:
        ==> Log.md <==
        See [the dates](#frost-dates).
        ## Frost dates

    Good:
        ==> Log.md <==
        See [the dates](#Frost%20dates).
        ## Frost dates
    """
    return _link_diagnostics(ctx, "unportable")


@rule("warning", fix=CostlyFixer(_fix_ambiguous, _safety_of_ambiguous))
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
    return _link_diagnostics(ctx, "ambiguous")


@rule("warning", fix=_fix_malformed)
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
    return _link_diagnostics(ctx, "malformed") + _near_link_diagnostics(ctx, commented=False)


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
    return _link_diagnostics(ctx, "untracked")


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
    return _link_diagnostics(ctx, "commented") + _near_link_diagnostics(ctx, commented=True)
