"""What the link rules share. A link has at most one trouble, so it gets at most one finding."""

import json
from collections.abc import Iterable

from vault_lint.links.headings import heading_key
from vault_lint.links.properties import routes_of
from vault_lint.links.readers.obsidian import in_obsidian
from vault_lint.links.resolving import is_placeholder
from vault_lint.model.diagnostic import UNREPORTED, Diagnostic, Safety
from vault_lint.model.note import MISSING, SERVED, UNSURE, Link, NearLink, Outcome, is_attachment, kind_of
from vault_lint.model.paths import fold, folder_of, name_of, without_md
from vault_lint.model.plan import Edit, Fix
from vault_lint.model.text import Span
from vault_lint.vault.context import Context
from vault_lint.vault.vault import Vault

BROKEN_LINK_RULES = ("broken-link", "missing-attachment", "broken-heading", "broken-block")
LINK_RULES = (*BROKEN_LINK_RULES, "unportable-link")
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


def link_diagnostics(ctx: Context, wanted: str) -> list[Diagnostic]:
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
    from vault_lint.links.ignore_rules import rule_keeping_out

    rule = rule_keeping_out(ctx.vault, folder_of(ctx.path), link.path)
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
        message, kind = f'"{path}" is not here, and no clone has it, because git ignores {kind}', "absent"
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


def near_link_diagnostics(ctx: Context, *, commented: bool) -> list[Diagnostic]:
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
    message = _COMMENTED * near.commented + _MALFORMED[near.mistake].format(
        target=near.target, written=written
    )
    subject = near.mistake if near.mistake == "unclosed" else f"{near.mistake} {fold(near.target)}"
    return Diagnostic(
        ctx.path, Span(near.start, near.end), message, subject, kind=near.mistake, trouble="malformed"
    )


def link_fix(
    vault: Vault,
    diagnostic: Diagnostic,
    title: str,
    edits: Iterable[Edit],
    safety: Safety = "safe",
    *,
    to: str | None,
) -> Fix:
    """A fix that is allowed to change the diagnostic's link, and any property that contains it.

    `to` is the file that the link then reaches, or None if the fix takes nothing from another file.
    """
    edits = tuple(edits)
    retargets = ((diagnostic.path, diagnostic.link.start),) if diagnostic.link else ()
    return Fix("", title, edits, safety, tuple(routes_of(vault, edits)), retargets, names=(to,) if to else ())
