"""Compare a vault before and after a plan, and list the changes that the plan did not intend."""

from collections.abc import Collection, Iterator, Mapping
from typing import Any, NamedTuple

from vault_lint.gate.comparison import Before, compare
from vault_lint.links.graph import Edge
from vault_lint.links.headings import named_headings
from vault_lint.links.resolving import HOSTS, chosen_readers
from vault_lint.model.counting import grouped
from vault_lint.model.diagnostic import STYLE
from vault_lint.model.note import DEAD, UNKNOWN, Link, Note
from vault_lint.model.paths import FOLDER_PAGES, heading_key, join, name_of
from vault_lint.model.plan import Steps, moved_path
from vault_lint.model.text import Span
from vault_lint.syntax.yaml.tree import same_value
from vault_lint.vault.reader import Reader
from vault_lint.vault.vault import Vault
from vault_lint.workspace.checker import Checker
from vault_lint.workspace.workspace import Workspace, shown_path

_ABSENT = "\0absent"


class Intent(NamedTuple):
    """What is meant to change in one vault. Routes and retargets are as in a `Fix`."""

    moves: Mapping[str, str] = {}
    routes: Collection[tuple[str, Steps]] = ()
    retargets: Collection[tuple[str, int]] = ()


class Objection(NamedTuple):
    """A reason to refuse a change."""

    path: str  # before any move
    reason: str
    about: str | None = None  # another file that is concerned
    span: Span | None = None  # in the new text

    def describe(self, workspace: Workspace) -> str:
        reason = workspace.vault.snapshot.without_outside_names(self.reason)
        return f"{shown_path(workspace.root / self.path)}: {reason}"


Objections = list[tuple[Workspace, Objection]]  # each with the vault that it is about


def paired_documents(earlier: Checker, later: Checker, moves: Mapping[str, str]) -> list[tuple[str, str]]:
    """Return the old and new path of each document whose links may lead elsewhere, loaded on both sides.

    A move must keep links working in readers that no rule asks about, so there it is every document.
    """
    before, after = earlier.vault, later.vault
    unaffected = set() if moves else set(after.checked) - later.rechecked_since(earlier)
    paths = ((old, moved_path(old, moves)) for old in before.referrers if old not in unaffected)
    others = {*after.settings_files, *after.dialect.state_files()}
    pairs = [(old, new) for old, new in paths if after.is_document(new) or new in others]
    before.load(old for old, _ in pairs)
    after.load(new for _, new in pairs)
    return pairs


def unintended_changes(earlier: Checker, later: Checker, intent: Intent) -> Iterator[Objection]:
    """Yield objections to links that would lead elsewhere, and to properties that would change."""
    before, after, routes = earlier.vault, later.vault, grouped(intent.routes)
    for old, new in paired_documents(earlier, later, intent.moves):
        yield from _redirected_links(before, after, old, new, intent)
        if before.note(old) is not after.note(new):
            yield from _changed_properties(old, before.note(old), after.note(new), set(routes.get(old, ())))


def _redirected_links(before: Vault, after: Vault, old: str, new: str, intent: Intent) -> Iterator[Objection]:
    """Yield an objection unless each working link is found again, in order, in the new text."""
    moves = intent.moves
    links = [
        (link, end.path)
        for link, end in before.all_outcomes(old)
        if (old, link.start) not in intent.retargets
        and not becomes_external(after, new, link)
        and not _may_lose_target(before, after, link, end.path, moves)
    ]
    remaining = iter(after.all_outcomes(new))
    for link, file in links:
        wanted = file and moved_path(file, moves)
        if file and not any(
            end.path
            and end.path == wanted
            and _same_place(before, after, Edge(old, link, file), Edge(new, other, end.path))
            for other, end in remaining
        ):
            yield Objection(old, f'the link to "{link.target}" would no longer reach the same target', file)
            return
    chosen = chosen_readers(after, new)
    for reader in chosen or (HOSTS if moves else ()):
        if reader.is_host or reader.name in (had.name for had in chosen_readers(before, old)):
            yield from _broken_in_reader(reader, before, after, old, new, links, moves)


def becomes_external(after: Vault, new: str, link: Link) -> bool:
    """Return whether it is a full address in a page that leaves its site, and so needs no edit."""
    return link.form.tag == "host" and not any(site.reads(link) for site in after.readers.covering(new))


def _broken_in_reader(
    reader: Reader,
    before: Vault,
    after: Vault,
    old: str,
    new: str,
    links: list[tuple[Link, str | None]],
    moves: Mapping[str, str],
) -> Iterator[Objection]:
    """Yield an objection to the first of `links` that this reader would no longer follow."""
    chosen = chosen_readers(before, old)
    earlier = next((had for had in chosen if had.name == reader.name), reader)
    later_links = (link for link, _ in after.all_outcomes(new) if not link.form.is_path)
    ends = (reader.resolve(after, new, link) for link in filter(reader.reads, later_links))
    for link, in_vault in links:
        was = earlier.resolve(before, old, link) if earlier.reads(link) and not link.form.is_path else UNKNOWN
        wanted = {moved_path(path, moves) for path in (was.path, in_vault) if path}
        must_work = was.works and earlier in chosen
        if was.detail == "folder" and earlier in chosen:  # a note may become the folder's own page
            wanted |= {join(folder, name) for folder in wanted for name in _pages_of(folder)}
        if was.path and not any(end.path in wanted and (end.works or not must_work) for end in ends):
            yield Objection(old, f'the link to "{link.target}" would no longer work {reader.where}', was.path)
            return


def _pages_of(folder: str) -> tuple[str, ...]:
    return *FOLDER_PAGES, name_of(folder) + ".md"


def _may_lose_target(
    before: Vault, after: Vault, link: Link, path: str | None, moves: Mapping[str, str]
) -> bool:
    """Return whether the target may go: it is a folder, or the link only looks like a path."""
    if not link.form.is_path or not path:
        return False
    wanted = moved_path(path, moves)
    if after.exists(wanted) or after.is_folder(wanted):
        return False
    return link.form.doubtful or not before.exists(path)


def _same_place(before: Vault, after: Vault, was: Edge, now: Edge) -> bool:
    """Return whether a link's fragment leads to the same place in its target, which may have moved."""
    (_, link, old), (_, other, new) = was, now
    if link.form.is_path or (link.target == other.target and before.note(old) is after.note(new)):
        return True
    fragment, other_fragment = link.fragment, other.fragment
    places = named_headings(before, old, link, was.source) if fragment else []
    if not places:
        return heading_key(fragment) == heading_key(other_fragment)
    other_places = named_headings(after, new, other, now.source)
    if len(before.note(old).headings) == len(after.note(new).headings):
        return places[-1:] == other_places[-1:]
    return bool(other_places) and heading_key(fragment) == heading_key(other_fragment)


def _changed_properties(path: str, old: Note, new: Note, routes: set[Steps]) -> Iterator[Objection]:
    if new.has_broken_frontmatter and not old.has_broken_frontmatter:
        yield Objection(path, "its frontmatter would no longer be valid")
    elif new.has_broken_frontmatter and () in routes:
        yield Objection(path, "its frontmatter would still not be valid")
    for steps in _differences(old.properties or {}, new.properties or {}, ()):
        if routes.isdisjoint(steps[:depth] for depth in range(len(steps) + 1)):
            yield Objection(path, f'the property "{".".join(map(str, steps))}" would change')


def _differences(old: Any, new: Any, steps: Steps) -> Iterator[Steps]:
    """Yield the deepest places at which two values differ."""
    if same_value(old, new):
        return
    is_added = old in (None, _ABSENT) and isinstance(new, dict | list) and bool(new)
    if not is_added and (type(old) is not type(new) or not isinstance(new, dict | list)):
        yield steps
        return
    was, now = (
        dict(enumerate(value)) if isinstance(value, list) else value
        for value in ({} if is_added else old, new)
    )
    for step in {**was, **now}:
        yield from _differences(was.get(step, _ABSENT), now.get(step, _ABSENT), (*steps, step))


def newly_broken_links(earlier: Checker, later: Checker, moves: Mapping[str, str]) -> Iterator[Objection]:
    """Yield objections to new broken links. Findings would mislead: a move can end an exclusion."""
    before, after = earlier.vault, later.vault
    troubles = (*DEAD, "unportable") if before.readers.need_portable_links else DEAD
    for old, new in paired_documents(earlier, later, moves):
        broken = [link for link, end in after.outcomes(new) if end.trouble in troubles]
        known = [link.target for link, end in before.outcomes(old) if end.trouble in troubles]
        if len(broken) > len(known):
            target = next((link.target for link in broken if link.target not in known), broken[0].target)
            yield Objection(old, f'the link to "{target}" would break')


def new_errors(before: Checker, after: Checker) -> Iterator[Objection]:
    """Yield objections to new errors. Those that the config lowers count, or two fixes could loop."""
    for found in compare([Before(before, {})], after).new:
        if found.kind != STYLE and "error" in (found.severity, after.levels.rules[found.rule].default):
            reason = f"it would cause {found.severity}[{found.rule}]: {found.message}"
            yield Objection(found.path, reason, found.about, after.vault.span_of(found.path, found.at))
