"""Point links at another file or heading, for `rename link`, `rm --to` and `fix --interactive`."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from vault_lint.engine.hints import as_run
from vault_lint.engine.workspace import Workspace, shown_path
from vault_lint.links.combining import showing
from vault_lint.links.fragments import fragment_pieces, fragments_of
from vault_lint.links.heading_links import fragment_edit, fragment_for, named_headings, slug_of
from vault_lint.links.headings import as_fragment
from vault_lint.links.properties import routes_of
from vault_lint.links.readers.github import GITHUB
from vault_lint.links.references import requoted, unquoted
from vault_lint.links.resolving import chosen_readers
from vault_lint.links.spelling import Reach, respell, url_part
from vault_lint.model.errors import VaultLintError, refuse_if
from vault_lint.model.note import Link, Outcome, kind_of
from vault_lint.model.plan import Edit, Fix
from vault_lint.rules.missing_places import fragment_repair
from vault_lint.syntax.quoted import escaped
from vault_lint.vault.vault import Vault
from vault_lint.write.draft import Draft


class Use(NamedTuple):
    """A link, and the file that contains it."""

    source: str
    link: Link


def all_links(vault: Vault) -> Iterator[tuple[Use, Outcome]]:
    """Yield every link, including those in excluded notes, comments, queries and settings."""
    vault.load(vault.referrers)
    for source in vault.referrers:
        yield from ((Use(source, link), outcome) for link, outcome in vault.all_outcomes(source))


def place_of(workspace: Workspace, use: Use) -> str:
    """Return `file:line`, for a message."""
    line, _ = workspace.vault.lines(use.source).position(use.link.start)
    return f"{shown_path(workspace.root / use.source)}:{line}"


def heading_chain(vault: Vault, path: str, fragment: str) -> list[int]:
    found = fragments_of(vault, path).headings_along(fragment)
    return found if len(found) == len(fragment_pieces(fragment)) and fragment[:1] != "^" else []


def has_fragment(vault: Vault, target: str, link: Link) -> bool:
    """Return whether `target` has the heading or block that the link names, if it names one."""
    if not link.fragment or link.form.is_path or kind_of(target) != "note":
        return True
    return fragments_of(vault, target).has(link.fragment) or bool(named_headings(vault, target, link))


def retargeting(vault: Vault, use: Use, target: str, fragment: str | None = None) -> Fix | None:
    """Return the fix that makes one link reach `target`, or None if its style cannot express that.

    With `fragment` None the link keeps its own, and with "" it loses it. The label always stays.
    """
    source, link = use
    text, outcome = vault.text(source), vault.follow(source, link)
    edits = []
    is_there = outcome.path == target and outcome.trouble not in ("ambiguous", "unportable")
    if not is_there or (not link.path and fragment == ""):
        # The path is rewritten first, so a fragment that the new file lacks must not get in the way.
        bare = link._replace(target=link.path, url=link.url.partition("#")[0] or link.url)
        is_whole = link.form.quoting == "plain" or link.form.style == "relationship" or link.form.is_path
        bare = link if is_whole else bare
        edit = respell(
            vault, source, bare, text, Reach(target, everywhere=True), was=outcome.path
        ) or respell(vault, source, bare, text, Reach(target), was=outcome.path)
        if edit is None:
            return None
        edits.append(edit)
    if fragment is None:
        edits += filter(None, [_adjusted_fragment(vault, use, target)])
    elif not link.form.is_path:
        for edit in _fragment_edits(vault, Use(source, unquoted(link)), target, fragment):
            if (edit := requoted(link, edit)) is None:
                return None
            edits.append(edit)
    if len(edits) == 2 and edits[0].end >= edits[1].start:
        if edits[0].end > edits[1].start:
            return None  # the whole value was rewritten
        edits = [edits[0]._replace(end=edits[1].end, text=edits[0].text + edits[1].text)]
    edits = [edit for edit in edits if text[edit.start : edit.end] != edit.text]
    title = f'link "{link.target}" to {target}' + (f"#{fragment}" if fragment else "")
    return Fix("rename", title, tuple(edits), "safe", tuple(routes_of(vault, edits)), ((source, link.start),))


def _adjusted_fragment(vault: Vault, use: Use, target: str) -> Edit | None:
    """Return the edit to the link's heading, if `target` writes that heading slightly differently."""
    source, link = use
    if has_fragment(vault, target, link):
        return None
    repair = fragment_repair(vault, source, unquoted(link), target, GITHUB.shows(link))
    return requoted(link, repair[0]) if repair and repair[2] == "safe" else None


def _fragment_edits(vault: Vault, use: Use, target: str, fragment: str) -> list[Edit]:
    source, link = use
    text = vault.text(source)
    pieces = fragment_pieces(fragment)
    if kind_of(target) == "note" and (places := heading_chain(vault, target, fragment)):
        headings = [vault.note(target).headings[place] for place in places]
        is_slug = GITHUB.shows(link) and vault.readers.github
        pieces = (
            [slug_of(vault, target, headings[-1])] if is_slug else [as_fragment(h.text) for h in headings]
        )
        if len(places) == 1 and (readers := chosen_readers(vault, source)):
            pieces = [fragment_for(vault, target, link, places[0], showing(readers, link)) or pieces[0]]
    if "#" in link.target:
        edit = fragment_edit(source, link, text, pieces)
        return [edit if pieces else edit._replace(text="")]
    if not pieces:
        return []
    written = "".join("#" + (url_part(piece, link, text) if link.url else piece) for piece in pieces)
    written = escaped(written, link.form.quoting)
    if link.form.style == "card":
        return [Edit(source, link.end, link.end, f', "subpath": "{written}"')]
    return [Edit(source, link.target_end, link.target_end, written)]


def retarget(
    draft: Draft,
    workspace: Workspace,
    uses: Iterable[Use],
    target: str,
    fragment: str | None = None,
    command: str = "rename",
) -> None:
    """Make all the links reach `target`, or raise VaultLintError. `uses` must come from `draft.current`.

    A link that was dead may keep a heading that `target` lacks. One that worked may not.
    """
    workspace = draft.current(workspace)
    vault, shown = workspace.vault, shown_path(workspace.root / target)
    if fragment and kind_of(target) == "note" and not fragments_of(vault, target).has(fragment):
        raise VaultLintError(f'{shown} has no {"block" if fragment[0] == "^" else "heading"} "{fragment}"')
    fixes, reasons = [], []
    for use in dict.fromkeys(uses):
        link = use.link
        fix = retargeting(vault, use, target, fragment)
        if fix is None:
            reasons.append(
                f'{place_of(workspace, use)}: the link to "{link.target}" cannot be written with that name'
            )
        elif fragment is None and _loses_its_fragment(vault, use, target):
            rename = as_run("vault-lint rename link", workspace)
            reasons.append(
                f'{place_of(workspace, use)}: the new target has no "#{link.fragment}"; '
                f'first point "{link.target}" at another heading, with `{rename}`'
            )
        elif fix.edits:
            fixes.append(fix._replace(rule=command))
    refuse_if(reasons, f"cannot link to {shown}")
    draft.require(workspace, fixes, f"cannot link to {shown}")


def _loses_its_fragment(vault: Vault, use: Use, target: str) -> bool:
    if has_fragment(vault, target, use.link) or vault.follow(*use).is_dead:
        return False
    return _adjusted_fragment(vault, use, target) is None
