"""Point links at another file or heading, for `rename link`, `rm --to` and `fix --interactive`."""

from collections.abc import Iterable
from typing import NamedTuple

from vault_lint.links.graph import dependents
from vault_lint.links.headings import fragment_edit, fragment_for, named_headings
from vault_lint.links.resolving import chosen_readers, showing, strict_reader
from vault_lint.links.spelling import Reach, requoted, respell, unquoted, url_part
from vault_lint.model.errors import VaultLintError, refuse_if
from vault_lint.model.note import Link, kind_of
from vault_lint.model.paths import fold, heading_key, name_of, without_md
from vault_lint.model.plan import Edit, Fix
from vault_lint.rules.anchor_fixes import fragment_repair
from vault_lint.rules.safety import routes_of
from vault_lint.syntax.quoted import escaped
from vault_lint.vault.anchors import as_fragment, fragment_pieces, fragments_of
from vault_lint.vault.names import names_of
from vault_lint.vault.repository import locate
from vault_lint.vault.vault import Vault
from vault_lint.workspace.hints import as_run
from vault_lint.workspace.workspace import Workspace, path_from, shown_path
from vault_lint.write.draft import Draft
from vault_lint.write.planning import require_fixes


class Use(NamedTuple):
    """A link, and the file that contains it."""

    source: str
    link: Link


def place_of(workspace: Workspace, use: Use) -> str:
    """Return `file:line`, for a message."""
    line, _ = workspace.vault.lines(use.source).position(use.link.start)
    return f"{shown_path(workspace.root / use.source)}:{line}"


def _heading_chain(vault: Vault, path: str, fragment: str) -> list[int]:
    found = fragments_of(vault, path).headings_along(fragment)
    return found if len(found) == len(fragment_pieces(fragment)) and fragment[:1] != "^" else []


def _has_fragment(vault: Vault, target: str, source: str, link: Link) -> bool:
    """Return whether `target` has the heading or block that the link names, if it names one."""
    if not link.fragment or link.form.is_path or kind_of(target) != "note":
        return True
    return fragments_of(vault, target).has(link.fragment) or bool(named_headings(vault, target, link, source))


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
    if _has_fragment(vault, target, *use):
        return None
    repair = fragment_repair(vault, source, unquoted(link), target)
    return requoted(link, repair[0]) if repair and repair[2] == "safe" else None


def _fragment_edits(vault: Vault, use: Use, target: str, fragment: str) -> list[Edit]:
    source, link = use
    text = vault.text(source)
    pieces = fragment_pieces(fragment)
    if kind_of(target) == "note" and (places := _heading_chain(vault, target, fragment)):
        headings = [vault.note(target).headings[place] for place in places]
        pieces = [as_fragment(heading.text) for heading in headings]
        if strict := strict_reader(vault, link):
            pieces = [strict.anchor(vault, target, places[-1]) or ""]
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
    require_fixes(draft, workspace, fixes, f"cannot link to {shown}")


def _loses_its_fragment(vault: Vault, use: Use, target: str) -> bool:
    if _has_fragment(vault, target, *use) or vault.follow(*use).is_dead:
        return False
    return _adjusted_fragment(vault, use, target) is None


# `rename link`: find the links to a name, and point them at another file or heading.


def _key(path: str) -> str:
    return fold(without_md(path.strip().removeprefix("/")))


def _files_named(vault: Vault, name: str) -> list[str]:
    if vault.is_file(name):
        return [name]
    key, namesakes = _key(name), names_of(vault).candidates(name)
    exact = [path for path in namesakes if "/" in name and _key(path) == key]
    return exact or [path for path in namesakes if f"/{_key(path)}".endswith(f"/{key}")]


def _links_to_name(vault: Vault, name: str) -> list[Use]:
    """Return the links that reach the one file with this name, and the dead links that use the name.

    Where several files have the name, only links written exactly so count. `name#heading`
    narrows them to one heading or block.
    """
    name, _, fragment = name.partition("#")
    key, files = _key(name), _files_named(vault, name)

    def is_named(source: str, link: Link, reached: str | None) -> bool:
        is_unsure = link.form.role == "folder" or link.form.doubtful or reached
        if link.form.is_path and is_unsure and reached not in files:
            return False  # it names a folder, or only looks like a path
        if reached and len(files) == 1:
            return reached == files[0] and bool(link.path or fragment)
        if not link.path or _key(link.path) == key:
            return bool(link.path)
        # A dead link may name the file from its own folder, or with a folder that is wrong.
        written = locate(vault, link.path, source) if "/" in name else name_of(link.path)
        return not reached and not files[1:] and _key(written) == key

    # The graph has no edge for a dead link, so every file is searched.
    vault.load(vault.referrers)
    return [
        Use(source, link)
        for source in vault.referrers
        for link, end in vault.all_outcomes(source)
        if is_named(source, link, end.file)
        and (not fragment or _names_fragment(vault, source, link, end.file, fragment))
    ]


def _names_fragment(vault: Vault, source: str, link: Link, reached: str | None, fragment: str) -> bool:
    if heading_key(link.fragment) == heading_key(fragment):
        return link.fragment.startswith("^") == fragment.startswith("^")
    if not reached or kind_of(reached) != "note":
        return False
    wanted = _heading_chain(vault, reached, fragment)
    return bool(wanted) and named_headings(vault, reached, link, source)[-1:] == wanted[-1:]


def rename_link(draft: Draft, workspace: Workspace, name: str, target: str, fragment: str = "") -> None:
    """Point the links to `name` at `target`. Raises VaultLintError if there are none, or if one fails."""
    file_name, mark, old_fragment = name.partition("#")
    if not file_name.strip():
        raise VaultLintError('name the links as they are written, such as "Kiln" or "Kiln#Heat"')
    vault, is_found = draft.current(workspace).vault, False
    files = [workspace.root / path for path in _files_named(vault, file_name)]
    for root in list(draft.workspaces):
        other = draft.workspaces[root]
        if root == workspace.root:
            uses = _links_to_name(other.vault, name)
        else:  # a vault around this one can link to its files, but its dead links are its own
            edges = dependents(other.vault, {path_from(root, files[0])}) if len(files) == 1 else []
            uses = [
                Use(source, link)
                for source, link, path in edges
                if not mark or _names_fragment(other.vault, source, link, path, old_fragment)
            ]
        if uses:
            is_found, path = True, path_from(root, workspace.root / target)
            retarget(draft, other, uses, path, fragment if fragment or mark else None)
    if not is_found:
        listing = as_run("vault-lint links", workspace)
        raise VaultLintError(f'no link points to "{name}"; `{listing}` lists all links')
