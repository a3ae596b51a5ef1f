"""Apply moves and edits, with the edits that keep links and the baseline correct, and verify the result."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from vault_lint.gate.baseline import BASELINE_NAME, format_baseline, read_baseline
from vault_lint.links.graph import dependents
from vault_lint.links.headings import fragment_edit, fragment_for, pieces_for, reader_of_headings
from vault_lint.links.resolving import chosen_readers, showing
from vault_lint.links.spelling import (
    Reach,
    destination,
    goals_after_move,
    moved_path_edit,
    reach,
    requoted,
    respell,
    still_reaches,
    unquoted,
)
from vault_lint.model.diagnostic import Identity
from vault_lint.model.note import Link, Outcome, kind_of
from vault_lint.model.paths import folder_of
from vault_lint.model.plan import Edit, Move, Steps, moved_path
from vault_lint.model.text import decode, text_start
from vault_lint.readers.obsidian import OBSIDIAN
from vault_lint.rules.safety import routes_of
from vault_lint.syntax.markdown.leaves import LABEL, label_key, label_of_wikilink
from vault_lint.syntax.queries.settings import bookmarked_places
from vault_lint.vault.names import names_of
from vault_lint.vault.reader import Reader
from vault_lint.vault.vault import Vault
from vault_lint.workspace.checker import Checker
from vault_lint.workspace.workspace import Workspace
from vault_lint.write.bounds import refused_moves
from vault_lint.write.draft import Draft, by_path, from_top, moves_within
from vault_lint.write.verify import (
    Intent,
    Objection,
    Objections,
    becomes_external,
    newly_broken_links,
    paired_documents,
    unintended_changes,
)


def relocate(
    start: Draft, workspace: Workspace, moves: Sequence[Move], own_edits: Sequence[Edit], own_intent: Intent
) -> tuple[Draft, Objections]:
    """Return a copy of the draft with the changes and their link edits, and any objections."""
    if objections := [(workspace, refused) for refused in refused_moves(start, workspace, moves)]:
        return start, objections
    from_the_top = [Move(from_top(workspace, old), from_top(workspace, new)) for old, new in moves]
    steps = {root: dict(moves_within(before, from_the_top)) for root, before in start.workspaces.items()}
    draft = start.moved(from_the_top).edited({workspace.root: own_edits})
    routes: dict[Path, list[tuple[str, Steps]]] = {root: [] for root in steps}
    routes[workspace.root] += own_intent.routes
    # Links are spelled for the readers' settings as they will be.
    settings = {
        root: _config_edits(before.vault, draft.current(before).vault, steps[root])
        for root, before in start.workspaces.items()
    }
    configured = draft.edited(settings) if moves else draft
    # Paths come first: a heading that holds a link changes with it, and its own links must follow.
    for find in (_path_edits, fragment_edits) if moves else (fragment_edits,):
        edits = {}
        for root, before in start.workspaces.items():
            after = draft.workspaces[root].checker
            found = list(find(before.checker, configured.workspaces[root].checker, steps[root]))
            objections += [(before, item) for item in found if isinstance(item, Objection)]
            edits[root] = [item for item in found if isinstance(item, Edit)]
            routes[root] += routes_of(after.vault, edits[root])
            draft.links_rewritten += len(edits[root])
            edits[root] += [*label_edits(after.vault, edits[root])]
        if objections:
            return start, objections
        draft = configured = draft.edited(edits)
    for root, before in start.workspaces.items():
        old, new = before.checker, draft.workspaces[root].checker
        back = {there: here for here, there in steps[root].items()}
        retargets = {*own_intent.retargets, *_links_within(old, own_edits)} if root == workspace.root else ()
        intent = Intent(steps[root], [(moved_path(path, back), at) for path, at in routes[root]], retargets)
        problems = [*unintended_changes(old, new, intent)] or newly_broken_links(old, new, steps[root])
        objections += [(before, problem) for problem in problems]
    baselines = {root: [*baseline_edits(after, steps[root])] for root, after in draft.workspaces.items()}
    return draft.edited(baselines), objections


def _links_within(checker: Checker, edits: Sequence[Edit]) -> Iterator[tuple[str, int]]:
    for path, in_file in by_path(edits).items():
        starts = sorted(link.start for link in checker.vault.links(path))
        for edit in in_file:
            inside = starts[bisect_left(starts, edit.start) : bisect_left(starts, edit.end)]
            yield from ((path, start) for start in inside)


def baseline_edits(workspace: Workspace, moves: Mapping[str, str]) -> Iterator[Edit]:
    vault = workspace.vault
    if BASELINE_NAME not in vault.snapshot.files:
        return
    known = read_baseline(workspace, [*moves, *vault.snapshot.origins.values()])
    followed: Counter[Identity] = Counter()
    for entry, count in known.items():
        moved = entry._replace(path=moved_path(entry.path, moves), about=moved_path(entry.about, moves))
        followed[moved] += count
    if followed != known:
        old, new = vault.text(BASELINE_NAME), decode(format_baseline(followed, vault))
        new = new.replace("\n", "\r\n") if "\r\n" in old else new
        yield Edit(BASELINE_NAME, text_start(old), len(old), new)


# Links to files that move.


def _config_edits(before: Vault, after: Vault, moves: Mapping[str, str]) -> Iterator[Edit]:
    """Yield those of `_path_edits` that change a reader's settings, and so how other links are written."""
    configs = {path for reader in before.readers.others for path in reader.linking_configs}
    for old in filter(before.exists, sorted(configs)):
        for link, end in before.follow_references(old):
            found = _path_reference_edits(before, after, (old, moved_path(old, moves)), link, end, moves)
            yield from (item for item in found if isinstance(item, Edit))


def _path_edits(earlier: Checker, later: Checker, moves: Mapping[str, str]) -> Iterator[Edit | Objection]:
    """Yield an edit for each link whose destination would change. The edits have the later paths."""
    for old, new in paired_documents(earlier, later, moves):
        yield from path_edits_in(earlier.vault, later.vault, old, new, moves)


def path_edits_in(
    before: Vault, after: Vault, old: str, new: str, moves: Mapping[str, str]
) -> Iterator[Edit | Objection]:
    """Yield the edits that keep the targets of the links in `old`, when its text stands in `new`."""
    for link, outcome in before.all_outcomes(old):
        if link.form.is_path:
            yield from _path_reference_edits(before, after, (old, new), link, outcome, moves)
            continue
        if becomes_external(after, new, link):
            continue
        was = reach(before, old, link, outcome)
        if was != Reach():
            yield from _link_edits(before, after, old, new, link, was, was.moved(moves))
        elif whole := _with_whole_name(before, old, link):
            match = names_of(before).resolve(whole.target, folder_of(old))
            if match and (moved := moved_path(match.path, moves)) != match.path:
                edit = respell(after, new, whole, before.text(old), Reach(moved), whole=True)
                yield from [edit] if edit else []


def _link_edits(
    before: Vault, after: Vault, old: str, new: str, link: Link, was: Reach, moved: Reach
) -> Iterator[Edit | Objection]:
    now = reach(after, new, link, after.dialect.follow(new, link))
    is_folder = before.is_folder(was.target)
    if is_folder and now.vault and folder_of(now.vault) == moved.target == was.target:
        return  # a note has become the folder's own page
    for goal in goals_after_move(after, new, moved):
        if now.includes(goal):
            return
        if goal.vault:  # where the readers disagreed, the vault's own reader wins
            goal = goal._replace(readers=dict.fromkeys(goal.readers, goal.vault))
        if edit := respell(after, new, link, before.text(old), goal, was=was.vault):
            yield edit
            return
    reason = (
        f'its link to "{link.target}" cannot be written with the name "{goal.target}"; choose another name'
    )
    if is_folder and was.target == goal.target:
        reason = f'its link to "{link.target}" would break: the folder {was.target} would have no page left'
    elif was.target == goal.target and (why := after.dialect.follow(new, link).reason):
        reason = f"a link would break, since {why}"
    for reader in chosen_readers(after, new):
        if reader.name in goal.readers and reader.covers(was.target) and not reader.covers(goal.target):
            reason = f'its link to "{link.target}" would break: {reader.title} does not read {goal.target}'
    yield Objection(old, reason, was.vault)


def _path_reference_edits(
    before: Vault, after: Vault, paths: tuple[str, str], link: Link, end: Outcome, moves: Mapping[str, str]
) -> Iterator[Edit | Objection]:
    old, new = paths
    target = destination(link, end, moves)
    if target is None or still_reaches(before, after, old, new, link, target):
        return
    if end.path and not after.exists(target) and not after.is_folder(target):
        return  # a folder that has lost its last file
    yield moved_path_edit(before, after, old, new, link, target) or Objection(
        old,
        f'its reference to "{link.target}" cannot be written with the name "{target}"; choose another name',
        end.path,
    )


def _with_whole_name(vault: Vault, source: str, link: Link) -> Link | None:
    """Return the link with the whole name that `[[Bed #2]]` or `[[Bed [2]]]` may mean, or None."""
    if (
        link.form.style == "wiki"
        and "[" in link.target
        and vault.text(source).startswith("]]]", link.target_end)
    ):
        return link._replace(target=link.target + "]", target_end=link.target_end + 1)
    return link if "#" in link.target and link.form.style != "card" else None


# Links to headings that change.


def fragment_edits(earlier: Checker, later: Checker, moves: Mapping[str, str]) -> Iterator[Edit]:
    """Yield an edit for each link that names a heading whose text has changed."""
    before, after = earlier.vault, later.vault
    changed = after.snapshot.differences(before.snapshot)
    retitled = {
        new: old
        for old in before.paths_in("")
        if (new := moved_path(old, moves)) in changed and _is_retitled(before, old, after, new)
    }
    if not retitled:
        return
    yield from _bookmark_edits(before, after, retitled)
    sources = {edge.source for edge in dependents(after, retitled)}.union(retitled)
    for source in filter(after.is_document, sorted(sources)):
        for link, outcome in after.all_outcomes(source):
            new = outcome.file or ""
            if new not in retitled or "#" not in link.target or link.form.is_path:
                continue
            if readers := chosen_readers(after, source):
                yield from _renamed_anchor(before, after, source, link, retitled[new], new, readers)
                continue
            reader = reader_of_headings(before, retitled[new], link, source) or OBSIDIAN
            if pieces := _renamed_pieces(before, after, reader, link, retitled[new], new):
                edit = fragment_edit(source, unquoted(link), after.text(source), pieces)
                yield from filter(None, [requoted(link, edit)])


def _renamed_pieces(before: Vault, after: Vault, reader: Reader, link: Link, old: str, new: str) -> list[str]:
    """Return the link's new fragment, or nothing if the reader still finds the same headings."""
    places = reader.headings(before, old, link)
    if not places or reader.headings(after, new, link) == places:
        return []
    if reader is OBSIDIAN:
        return pieces_for(link, [after.note(new).headings[place] for place in places])
    return [reader.anchor(after, new, places[-1]) or ""]


def _bookmark_edits(before: Vault, after: Vault, retitled: Mapping[str, str]) -> Iterator[Edit]:
    """Yield the edits to bookmarks, which store a heading apart from its path, in a `subpath`."""
    for source in filter(kind_of, after.settings_files):
        notes = {link.start: end.path for link, end in after.all_outcomes(source) if end.path in retitled}
        for start, link in bookmarked_places(after.text(source)).items() if notes else ():
            new = notes.get(start)
            if new and (pieces := _renamed_pieces(before, after, OBSIDIAN, link, retitled[new], new)):
                yield fragment_edit(source, link, after.text(source), pieces)


def _renamed_anchor(
    before: Vault, after: Vault, source: str, link: Link, old: str, new: str, readers: list[Reader]
) -> Iterator[Edit]:
    """Yield the edit to a site's link. If it fails in one of the readers, verification refuses it."""
    named = {
        reader: places for reader in showing(readers, link) if (places := reader.headings(before, old, link))
    }
    if any(reader.headings(after, new, link) != places for reader, places in named.items()):
        places = next(iter(named.values()))
        if len(places) > 1:
            pieces = pieces_for(link, [after.note(new).headings[place] for place in places])
        else:
            pieces = [fragment_for(after, new, link, places[0], list(named)) or ""]
        if all(pieces):
            yield fragment_edit(source, link, after.text(source), pieces)


def _is_retitled(before: Vault, old: str, after: Vault, new: str) -> bool:
    if kind_of(old) != "note" or kind_of(new) != "note":
        return False
    was, now = ([heading.text for heading in note.headings] for note in (before.note(old), after.note(new)))
    return was != now and len(was) == len(now)


# Keep `[[leek]]` paired with `[leek]: crops/leek.md`, which GitHub and Foam follow in its place.


def label_edits(vault: Vault, edits: Iterable[Edit]) -> Iterator[Edit]:
    """Yield an edit for each definition whose wikilinks these edits change."""
    for path, some in by_path(edits).items():
        links = vault.note(path).links
        if any(link.form.style == "reference" for link in links):
            yield from _relabelled(path, vault.text(path), links, sorted(some))


def _edited(text: str, start: int, end: int, edits: Sequence[Edit]) -> str:
    pieces: list[str] = []
    for place in range(bisect_left(edits, start, key=lambda edit: edit.start), len(edits)):
        if edits[place].end > end:
            break
        pieces += text[start : edits[place].start], edits[place].text
        start = edits[place].end
    return "".join(pieces) + text[start:end]


def _relabelled(path: str, text: str, links: Sequence[Link], edits: Sequence[Edit]) -> Iterator[Edit]:
    uses = Counter(label_key(label) for label in LABEL.findall(text))
    labels: dict[str, str] = {}
    for link in (link for link in links if link.form.style == "wiki" and not link.form.quoting):
        old = label_of_wikilink(text, link)
        new = _edited(text, link.start + link.form.embed + 2, link.end - 2, edits)
        if label_key(new) != old:
            labels.setdefault(old, new)
            uses[old] -= 1
    for link in (link for link in links if link.form.style == "reference"):
        label = LABEL.match(text, link.start)
        if label and (new := labels.pop(label_key(label[1]), "")):
            if uses[label_key(label[1])] == 1:
                yield Edit(path, *label.span(1), new)
            else:  # something else needs the old label, so the new one gets a definition of its own
                line_end = "\r\n" if "\r\n" in text else "\n"
                copy = f"[{new}]{_edited(text, label.end(), link.end, edits)}"
                yield Edit(path, link.start, link.start, copy + line_end)
