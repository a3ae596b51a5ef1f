"""`merge`: append notes to another, point their links at it, and delete them."""

import json
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from copy import copy
from itertools import count
from pathlib import Path

from vault_lint.links.graph import Edge, dependents, edges_from
from vault_lint.links.headings import fragment_edit, named_headings
from vault_lint.links.spelling import requoted, unquoted
from vault_lint.model.counting import grouped
from vault_lint.model.errors import SpliceError, VaultLintError, refuse_if
from vault_lint.model.note import Link, Outcome, kind_of
from vault_lint.model.paths import heading_key, name_of, without_md
from vault_lint.model.plan import Delete, Edit, Fix, apply_edits, edit_between
from vault_lint.model.text import Span, first_few, line_end, with_lf, without_bom
from vault_lint.readers.generator import letters_of, title_and_id
from vault_lint.readers.github import GITHUB
from vault_lint.refactor.arguments import find_target
from vault_lint.refactor.joining import (
    body_start,
    footnote_marks,
    free_name,
    joint,
    with_labels_apart,
    with_properties_of,
)
from vault_lint.refactor.not_rewritten import notify_of_leftovers
from vault_lint.refactor.retarget import Use, place_of
from vault_lint.syntax.queries.settings import bookmarked_places
from vault_lint.vault.anchors import as_fragment
from vault_lint.vault.privacy import why_more_private
from vault_lint.vault.vault import Vault
from vault_lint.workspace.workspace import Workspace, path_from, shown_path
from vault_lint.write.bounds import why_outside
from vault_lint.write.draft import Draft, Entry, by_path, from_top
from vault_lint.write.keeping import encrypted_paths
from vault_lint.write.planning import refuse_deletes, require_fixes
from vault_lint.write.relink import baseline_edits, fragment_edits, label_edits, path_edits_in
from vault_lint.write.verify import Objection

_REFUSAL = "cannot merge the notes"
_OWN_MARKS = re.compile(r"(?<! ) ++(?:\{[^{}]*+\}|\^[\w-]++)$")  # a heading's own id stays at its end
_PLUGIN_KEYS = {"excalidraw-plugin": "a drawing", "kanban-plugin": "a Kanban board"}


def merge_notes(draft: Draft, typed: Sequence[str], typed_into: str) -> None:
    """Add the merge to the draft, or raise VaultLintError. Paths are as on the command line."""
    workspace, notes = _find_notes(draft, [typed_into, *typed])  # INTO is the first, here and below
    refuse_deletes(draft, workspace, [Delete(path) for path in notes[1:]])
    refuse_if(_why_unfit(workspace, notes), _REFUSAL)
    refuse_if(_why_exposed(workspace, notes), _REFUSAL)
    work = copy(draft)
    titles = _titles_needed(work, workspace, notes)
    _rename_shared_headings(work, workspace, notes, titles)
    apart = work
    work = _with_ids_apart(work, workspace, notes)
    notices = list(_embed_notices(draft, workspace, notes))
    work, texts = _relinked(work, workspace, notes)
    texts = with_labels_apart(texts)
    joints = _joints(workspace, notes, texts, titles)
    head = _united(workspace, notes, texts, notices)
    # A heading's text changes with a link or a label in it, and the links to that heading follow.
    unedited = list(map(apart.current(workspace).vault.text, notes))
    earlier = _written(apart, workspace, notes, _joined(unedited, joints))
    work = _written(work, workspace, notes, _joined([head, *texts[1:]], joints))
    work = _with_fragments_and_baseline(earlier, work, workspace, notes)
    refuse_if(_changed_meanings(draft, work, workspace, notes, titles), _REFUSAL)
    title = f"append {', '.join(first_few(notes[1:], 3))}"
    work.applied += (Entry(Fix("merge", title, ()), workspace.root / notes[0], 1),)
    for notice in notices:
        workspace.options.notify(notice)
    for root, before in draft.workspaces.items():
        notify_of_leftovers(before, work.workspaces[root], _seen_from(root, workspace, notes)[1:])
    draft.adopt(work)


def _seen_from(root: Path, workspace: Workspace, notes: Sequence[str]) -> list[str]:
    return [path_from(root, workspace.root / path) for path in notes]


# What is refused before anything is planned.


def _find_notes(draft: Draft, typed: Sequence[str]) -> tuple[Workspace, list[str]]:
    found = [find_target(draft, path) for path in typed]
    workspace, into, _ = found[0]
    for name, (owner, path, fragment) in zip(typed, found, strict=True):
        if fragment or kind_of(path) != "note":
            raise VaultLintError(f"{name} is not a note; only whole Markdown notes can be merged")
        if owner.root != workspace.root:
            raise VaultLintError(f"{name} is in another vault than {typed[0]}; nothing was changed")
    others = dict.fromkeys(path for _, path, _ in found[1:])
    if into in others:
        raise VaultLintError(f"{typed[0]} cannot be merged into itself")
    return workspace, [into, *others]


def _why_unfit(workspace: Workspace, notes: Sequence[str]) -> Iterator[str]:
    vault = workspace.vault
    if why := why_outside(vault, notes[0]):
        yield f"{shown_path(workspace.root / notes[0])} {why}"
    has_properties = any(vault.note(path).properties for path in notes[1:])
    for path in notes:
        note, shown = vault.note(path), shown_path(workspace.root / path)
        if note.opaque:
            yield f"{shown}: {note.problems[0].message}"
        elif note.has_broken_frontmatter and (path != notes[0] or has_properties):
            yield f"{shown}: its frontmatter is not valid, so it cannot be united; repair it first"
        elif note.body_start != body_start(vault.text(path)):  # as when "..." closes it
            yield f"{shown}: its frontmatter must first stand between two plain --- lines, at the very top"
        for what in (what for key, what in _PLUGIN_KEYS.items() if note.get(key) is not None):
            yield f"{shown} is {what}, whose plugin could not read the result"


def _why_exposed(workspace: Workspace, notes: Sequence[str]) -> Iterator[str]:
    """Yield a reason for each note that is more private than the one that would take its text."""
    vault, into = workspace.vault, notes[0]
    encrypted = encrypted_paths(vault.snapshot.repo, (from_top(workspace, path) for path in notes))
    is_plain_in_git = from_top(workspace, into) not in encrypted and vault.target_only(into) != "ignored"
    for path in notes[1:]:
        how = why_more_private(vault, path, into, is_copied=True)
        if is_plain_in_git and from_top(workspace, path) in encrypted:
            how = "under a filter of .gitattributes"
        if how:
            private, public = (shown_path(workspace.root / name) for name in (path, into))
            yield f"{private} would be exposed: it is {how}, and {public} is not"


# Keep headings, block ids and footnotes apart, while the notes are still separate files.


def _links_to(
    draft: Draft, workspace: Workspace, notes: Sequence[str]
) -> Iterator[tuple[Workspace, Edge, str]]:
    """Yield each link to the notes, their own included, with its vault and the note as `notes` names it."""
    for root, other in draft.workspaces.items():
        vault, names = other.vault, dict(zip(_seen_from(root, workspace, notes), notes, strict=True))
        own = (edge for path in filter(vault.is_document, names) for edge in edges_from(vault, path))
        edges = [*dependents(vault, names), *(edge for edge in own if edge.target in names)]
        settings = {edge.source for edge in edges if kind_of(edge.source) == "settings"}
        bookmarks = {source: bookmarked_places(vault.text(source)) for source in settings}
        for edge in edges:
            link = bookmarks.get(edge.source, {}).get(edge.link.start, edge.link)
            yield other, edge._replace(link=link), names[edge.target]


def _headings_named(vault: Vault, edge: Edge) -> list[int]:
    is_to_heading = edge.link.fragment and not edge.link.form.is_path
    return named_headings(vault, edge.target, edge.link, edge.source) if is_to_heading else []


def _is_embed(link: Link) -> bool:
    return link.form.embed or link.form.style in ("card", "include")


def _titles_needed(draft: Draft, workspace: Workspace, notes: Sequence[str]) -> dict[str, str]:
    """Return a heading for each note whose text would otherwise become part of an embedded section."""
    embedded = {
        (path, place)
        for other, edge, path in _links_to(draft, workspace, notes)
        for place in (_headings_named(other.vault, edge)[-1:] if _is_embed(edge.link) else ())
    }
    vault, titles, level = workspace.vault, {}, 0  # that of the outermost embedded section that is open
    for path in notes:
        note = vault.note(path)
        if level and not note.blank:
            first = note.headings[0] if note.headings else None
            above = vault.text(path)[note.body_start : first.start] if first else ""
            if not first or first.level > level or above.strip("\ufeff# \t\r\n"):
                titles[path], level = f"{'#' * level} {as_fragment(without_md(name_of(path)))}", 0
        for place, heading in enumerate(note.headings):
            if heading.top_level and (not level or heading.level <= level):
                level = heading.level if (path, place) in embedded else 0
    return titles


def _heading_keys(text: str) -> set[str]:
    """Return the forms in which any reader may take the heading for another."""
    return {heading_key(text), letters_of(title_and_id(text)[0])} - {""}


def _rename_shared_headings(
    draft: Draft, workspace: Workspace, notes: Sequence[str], titles: Mapping[str, str]
) -> None:
    """Add its note's name to each linked heading that an earlier note has too. The links follow."""
    vault, fixes = workspace.vault, []
    linked = grouped(
        ((path, place), edge.link)
        for other, edge, path in _links_to(draft, workspace, notes)
        for place in _headings_named(other.vault, edge)
    )
    taken = {
        key for path in notes for heading in vault.note(path).headings for key in _heading_keys(heading.text)
    }
    above: set[str] = set()
    has_obsidian = vault.readers.obsidian or vault.readers.has_obsidian_sign
    for path in notes:
        headings, name = vault.note(path).headings, as_fragment(without_md(name_of(path)))
        above |= _heading_keys(titles.get(path, "").lstrip("# "))
        for place, heading in enumerate(headings):
            if (path, place) in linked and not above.isdisjoint(_heading_keys(heading.text)):
                title = _OWN_MARKS.sub("", heading.text)
                marks = (f" ({name})" if number == 1 else f" ({name} {number})" for number in count(1))
                # Obsidian and GitHub agree on an anchor only while the heading is one word.
                if has_obsidian and " " not in title and any(map(GITHUB.shows, linked[path, place])):
                    marks = ("".join(f"-{word}" for word in re.findall(r"\w+", mark)) for mark in marks)
                mark = next(mark for mark in marks if taken.isdisjoint(_heading_keys(title + mark)))
                taken |= _heading_keys(title + mark)
                edit = Edit(path, heading.start + len(title), heading.start + len(title), mark)
                fixes.append(Fix("merge", f'rename the heading "{title}" to "{title}{mark}"', (edit,)))
        above.update(key for heading in headings for key in _heading_keys(heading.text))
    require_fixes(draft, workspace, fixes, _REFUSAL)


def _ids(vault: Vault, path: str) -> Iterator[tuple[str, str, Span]]:
    """Yield each block id and footnote mark: how a fragment for it starts, its name and its place."""
    for block in vault.note(path).blocks:
        yield "^", block.name, Span(block.end - len(block.name), block.end)
    for mark in footnote_marks(vault.text(path)):
        yield "[^", mark[1], Span(*mark.span(1))


def _with_ids_apart(draft: Draft, workspace: Workspace, notes: Sequence[str]) -> Draft:
    """Return the draft with a number after each block id and footnote label that an earlier note has too."""
    vault = draft.current(workspace).vault
    ids = {path: list(_ids(vault, path)) for path in notes}
    taken = {(sign + name).lower() for found in ids.values() for sign, name, _ in found}
    footnotes = {name for path in notes for name in vault.note(path).footnotes}
    above: set[str] = set()
    renamed: dict[tuple[str, str], str] = {}
    edits: dict[Path, list[Edit]] = {root: [] for root in draft.workspaces}
    for path, found in ids.items():
        for sign, name, span in found:
            key = (sign + name).lower()
            # Only a footnote that is defined can be mixed up; "[^a-z]" in two notes is just text.
            is_defined = sign == "^" or name.lower() in footnotes
            if key in above and is_defined:
                if (path, key) not in renamed:
                    renamed[path, key] = free_name(sign + name, taken)
                    taken.add(renamed[path, key].lower())
                edits[workspace.root].append(Edit(path, *span, renamed[path, key].removeprefix(sign)))
        above.update((sign + name).lower() for sign, name, _ in found)
    for other, (source, link, _), path in _links_to(draft, workspace, notes) if renamed else ():
        written = link.fragment.strip()
        if not link.form.is_path and (new := renamed.get((path, written.lower().removesuffix("]")))):
            pieces = [new + "]" if written.endswith("]") else new]
            edit = fragment_edit(source, unquoted(link), other.vault.text(source), pieces)
            edits[other.root] += filter(None, [requoted(link, edit)])
    return draft.edited(_once(draft, edits))


def _once(draft: Draft, edits: Mapping[Path, Sequence[Edit]]) -> dict[Path, list[Edit]]:
    """Return the edits, with each file left to the first vault that edits it."""
    owners: dict[str, Path] = {}
    return {
        root: [
            edit
            for edit in group
            if owners.setdefault(from_top(draft.workspaces[root], edit.path), root) == root
        ]
        for root, group in edits.items()
    }


# Point the links at the merged note, and join the texts.


def _embed_notices(draft: Draft, workspace: Workspace, notes: Sequence[str]) -> Iterator[str]:
    into, merged = shown_path(workspace.root / notes[0]), set(notes)
    for other, (source, link, _), path in _links_to(draft, workspace, notes):
        if _is_embed(link) and not link.fragment:
            place = place_of(other, Use(source, link))
            if path_from(workspace.root, other.root / source) in merged:
                if link.form.style not in ("wiki", "markdown"):
                    refuse_if([f"{place}: {into} would include itself; remove that first"], _REFUSAL)
                yield f"{place}: the embed becomes a link, since {into} would embed itself"
            elif path != notes[0]:
                yield f"{place}: the embed of {shown_path(workspace.root / path)} shows all of {into} now"


def _relinked(draft: Draft, workspace: Workspace, notes: Sequence[str]) -> tuple[Draft, list[str]]:
    """Return the draft with the other files' links rewritten, and the notes' texts with theirs."""
    gone, work = draft.deleted(workspace, map(Delete, notes[1:])), copy(draft)
    edits: dict[Path, list[Edit]] = {}
    texts = []
    for root, other in draft.workspaces.items():
        before, after = other.vault, gone.workspaces[root].vault
        paths = _seen_from(root, workspace, notes)
        moves, edits[root] = dict.fromkeys(paths, paths[0]), []
        before.load(before.referrers)
        for source in before.referrers:
            for item in path_edits_in(before, after, source, moves.get(source, source), moves):
                if isinstance(item, Objection):
                    refuse_if([item.describe(other).removesuffix("; choose another name")], _REFUSAL)
                else:
                    edits[root].append(item._replace(path=source))
        work.links_rewritten += len(edits[root])
        edits[root] += [*label_edits(before, edits[root])]
        if root == workspace.root:
            own = by_path(edits[root])
            texts = [
                apply_edits(before.text(path), [*own.get(path, ()), *_unembedding(before, path, moves)])
                for path in notes
            ]
        edits[root] = [edit for edit in edits[root] if edit.path not in moves]
    return work.edited(_once(work, edits)), texts


def _unembedding(vault: Vault, path: str, notes: Collection[str]) -> Iterator[Edit]:
    for link, end in vault.all_outcomes(path):
        if (
            link.form.embed
            and not link.fragment
            and end.path in notes
            and vault.text(path)[link.start] == "!"
        ):
            yield Edit(path, link.start, link.start + 1, "")


def _body(text: str) -> str:
    return text[body_start(text) :]


def _joints(
    workspace: Workspace, notes: Sequence[str], texts: Sequence[str], titles: Mapping[str, str]
) -> list[str]:
    """Return what stands before each appended body."""
    joints, last, above = [], notes[0], _body(texts[0])
    for path, below in zip(notes[1:], map(_body, texts[1:]), strict=True):
        found = joint(above, below, titles.get(path, "")) if below.strip() else ""
        if found is None:
            unclosed, lost = (shown_path(workspace.root / name) for name in (last, path))
            why = f"{unclosed} ends in a code block, formula or comment that is not closed"
            refuse_if([f"{why}, and would swallow {lost}; close it first"], _REFUSAL)
        joints.append(found or "")
        if below.strip():
            last, above = path, below
    return joints


def _united(workspace: Workspace, notes: Sequence[str], texts: Sequence[str], notices: list[str]) -> str:
    """Return INTO's text with the properties of all the notes. Adds a notice for each value that goes."""
    text, into = texts[0], shown_path(workspace.root / notes[0])
    # On a site, these would give INTO another address.
    addresses = ("permalink", "slug", "url") if workspace.vault.readers.others else ("permalink",)
    for path, other in zip(notes[1:], texts[1:], strict=True):
        shown = shown_path(workspace.root / path)
        try:
            text, dropped = with_properties_of(text, other, addresses)
        except SpliceError as error:
            refuse_if(
                [f"{into} cannot take the properties of {shown}: {error}; copy them by hand first"], _REFUSAL
            )
        notices += (
            f"{shown}: its ignore-file[{comment.rules}] covers all of {into} now"
            for comment in workspace.vault.note(path).suppressions
            if comment.whole_file
        )
        notices += (
            f"{shown}: dropped {key}: {json.dumps(value, ensure_ascii=False)}"
            for key, value in dropped.items()
        )
    return text


def _joined(texts: Sequence[str], joints: Sequence[str]) -> str:
    """Return the first note with the others' bodies, which get its line ends."""
    ending = line_end("".join(texts))
    bodies = (_body(text) for text in texts[1:])
    added = "".join(gap + body for gap, body in zip(joints, bodies, strict=True) if body.strip())
    head = without_bom(texts[0])
    # The text must not stand on the frontmatter's last line, nor become frontmatter itself.
    is_open = not _body(head) and head[-1:] not in ("", "\r", "\n")
    if added and (is_open or body_start(head + added) != body_start(head)):
        added = "\n" + added
    return texts[0] + with_lf(added).replace("\n", ending)


def _written(draft: Draft, workspace: Workspace, notes: Sequence[str], text: str) -> Draft:
    edit = edit_between(notes[0], draft.current(workspace).vault.text(notes[0]), text)
    return draft.edited({workspace.root: [edit]}).deleted(draft.current(workspace), map(Delete, notes[1:]))


def _with_fragments_and_baseline(
    earlier: Draft, later: Draft, workspace: Workspace, notes: Sequence[str]
) -> Draft:
    edits = {}
    for root, after in later.workspaces.items():
        into, *others = _seen_from(root, workspace, notes)
        edits[root] = [
            *fragment_edits(earlier.workspaces[root].checker, after.checker, {}),
            *baseline_edits(after, dict.fromkeys(others, into)),
        ]
    return later.edited(_once(later, edits))


# Verify the result, by reading it afresh.


def _changed_meanings(
    earlier: Draft, later: Draft, workspace: Workspace, notes: Sequence[str], titles: Mapping[str, str]
) -> Iterator[str]:
    """Yield a reason for each link that would lead elsewhere, and for a text that would be read otherwise."""
    before, after = earlier.current(workspace).vault, later.current(workspace).vault
    merged, offsets, total = after.note(notes[0]), [], 0
    for path in notes:
        offsets.append(total + (path in titles))
        total = offsets[-1] + len(before.note(path).headings)
    is_whole = len(merged.headings) == total and len(merged.blocks) == sum(
        len(before.note(path).blocks) for path in notes
    )
    if not is_whole or merged.has_broken_frontmatter > before.note(notes[0]).has_broken_frontmatter:
        yield f"{shown_path(workspace.root / notes[0])}: the texts would be read otherwise when joined"
        return
    for root, other in earlier.workspaces.items():
        paths = _seen_from(root, workspace, notes)
        yield from _redirected(other, later.workspaces[root].vault, dict(zip(paths, offsets, strict=True)))


def _redirected(workspace: Workspace, after: Vault, offsets: Mapping[str, int]) -> Iterator[str]:
    """`offsets` has each of the notes, with the number of headings that come to stand above its text."""
    before, into = workspace.vault, next(iter(offsets))
    anchors = {name: path for path in reversed([*offsets]) for name in before.note(path).anchors}

    def in_order(vault: Vault, source: str) -> list[tuple[Link, Outcome]]:
        # Of the merged notes' properties, some are dropped and some change places.
        start = vault.note(source).body_start if source in offsets else 0
        return sorted(
            (pair for pair in vault.all_outcomes(source) if pair[0].start >= start),
            key=lambda pair: pair[0].start,
        )

    def is_kept(source: str, link: Link, was: Outcome, other: Link, now: Outcome) -> bool:
        assert was.path
        if now.path != (into if was.path in offsets else was.path) or (was.works and not now.works):
            return False
        if was.path not in offsets:
            return True
        if not (places := _headings_named(before, Edge(source, link, was.path))):
            return was.is_dead or anchors.get(link.fragment, was.path) == was.path
        later = _headings_named(after, Edge(into if source in offsets else source, other, into))
        return later[-1:] == [places[-1] + offsets[was.path]]

    others = [path for path in before.referrers if path not in offsets]
    after.load(others)
    for group in filter(None, [*([path] for path in others), list(filter(before.is_document, offsets))]):
        remaining = iter(in_order(after, group[0]))
        for source, link, was in ((path, *pair) for path in group for pair in in_order(before, path)):
            is_to_file = was.path and before.exists(was.path)
            if is_to_file and not any(is_kept(source, link, was, *pair) for pair in remaining):
                place = place_of(workspace, Use(source, link))
                yield f'{place}: the link to "{link.target}" would no longer reach the same target'
                break
