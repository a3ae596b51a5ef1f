"""Which findings are new. The gate, the agent hook and every write ask here."""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property, reduce
from operator import or_
from typing import NamedTuple

from vault_lint.config.settings import CONFIG_NAME
from vault_lint.gate.old_problems import carried_over, with_repaired_frontmatter
from vault_lint.git.renames import comparable_text
from vault_lint.links.graph import Edge, lost_target
from vault_lint.links.resolving import is_plain_markdown
from vault_lint.model.counting import grouped
from vault_lint.model.diagnostic import SEVERITIES, Diagnostic, Identity, identity, subtract, tally
from vault_lint.model.note import Link
from vault_lint.model.paths import name_of
from vault_lint.model.text import Span, encode, regex, without_bom
from vault_lint.rules.links import unreported_links
from vault_lint.vault.recording import memoized
from vault_lint.vault.vault import Vault
from vault_lint.workspace.checker import Checker

Moves = Mapping[str, str]  # from each old path to the new one
_MAX_GAINERS = 8  # a line that more notes have gained says little about where one has gone

_NEARBY, _NEAR_WORDS = 400, 4  # the characters and words on each side that identify moved text
_WORD = regex(rb"[A-Za-z\x80-\xff]++")  # not the marks of lists, quotes and headings
_LINE_EDGE = regex(rb"[\r\n]")
_PARAGRAPH_EDGE = regex(rb"\n[ \t>\r]*+(?:\n|[-*+#]|\d++[.)])")


class Before(NamedTuple):
    """An earlier state of a vault, and where its files have gone since."""

    checker: Checker
    moves: Moves


class Comparison(NamedTuple):
    new: list[Diagnostic]  # at fault now, and in none of the earlier states
    old: list[Diagnostic]  # at fault before too, in the files that the change can affect
    lost: list[Edge]  # each reached its target before, and reaches no file now; its finding is in `new`
    tasks: set[str]  # the checks that the change can affect
    unsealed: set[str]  # the files that could not be read before, whose findings count as old

    def lost_targets(self) -> dict[tuple[str, Link | None], str]:
        """The file that each lost link reached, by its source and itself."""
        return {(edge.source, edge.link): edge.target for edge in self.lost}


def compare(before: Sequence[Before], after: Checker, tasks: set[str] | None = None) -> Comparison:
    """Compare a vault with its earlier states, of which a merge has several. The first is its own past.

    `tasks` are the checks that may have new findings, if the caller knows better than the checkers.
    """
    sides = [_Side(earlier, after) for earlier in before]
    tasks = after.rechecked_since(before[0].checker) if tasks is None else tasks
    tasks = tasks.union(before[0].moves.values())
    everything = after.diagnostics(tasks, with_off=True)
    unchecked = _unchecked_references(sides[0], everything)
    lost, promoted = _lost_links(sides, after, [*everything, *unchecked])
    taken = {(edge.source, edge.link) for edge in lost}
    found = [
        diagnostic
        for diagnostic in everything
        if diagnostic.severity in SEVERITIES and (diagnostic.path, diagnostic.link) not in taken
    ]
    new = _unknown(sides, found) if found else []
    unsealed: set[str] = set()
    for side in sides:
        concerned = {path for diagnostic in new for path in (diagnostic.path, diagnostic.about) if path}
        unsealed.update(filter(side.was_sealed, concerned))
        new = [diagnostic for diagnostic in new if unsealed.isdisjoint((diagnostic.path, diagnostic.about))]
        new = side.without_moved_text(new, found)
    return Comparison([*new, *promoted], subtract(found, tally(new)), lost, tasks, unsealed)


class _Side:
    """One earlier state beside the later one. Paths are those of the later state unless called old."""

    def __init__(self, before: Before, after: Checker) -> None:
        self.checker, self.moves = before
        self.before, self.after = self.checker.vault, after.vault
        self._old_paths = {new: old for old, new in self.moves.items()}
        self._old_lines: dict[str, set[str]] = {}

    def old_path(self, path: str) -> str:
        return self._old_paths.get(path, path)

    @cached_property
    def changed(self) -> set[str]:
        """The paths that differ, on either side."""
        return self.after.snapshot.differences(self.before.snapshot)

    def known(self, found: Sequence[Diagnostic]) -> Counter[Identity]:
        """How many findings of each identity there were, in the files that have findings now."""
        paths = {self.old_path(diagnostic.path) for diagnostic in found}.union(self.checker.vault_tasks)
        known = carried_over(self.checker.diagnostics(paths), found, self.moves, self.before, self.after)
        if tally(found) <= known:
            return known
        if reread := self._read_as_later():
            known |= carried_over(reread.diagnostics(paths), found, self.moves, reread.vault, self.after)
        if merged := self._merged():
            old = self.checker.diagnostics(paths.union(merged))
            moves = {**merged, **{path: path for path in merged.values()}, **self.moves}
            known |= carried_over(old, found, moves, self.before, self.after)
        # Repairing one note's frontmatter can show a problem in another, such as an id that both have.
        if any(not diagnostic.link for diagnostic in subtract(found, known)) and (repairs := self._repairs()):
            others = paths.difference(repairs)
            known |= tally(self.checker.fork(repairs).diagnostics(others), self.moves)
        return known

    def _read_as_later(self) -> Checker | None:
        """The earlier files, read as the later ones are, if only one side counts as plain Markdown.

        One wikilink can decide that. The problems that it brings to light were there before.
        """
        before, is_plain = self.before, is_plain_markdown(self.after)
        if is_plain_markdown(before) == is_plain or CONFIG_NAME in map(name_of, self.changed):
            return None
        readers = before.readers._replace(is_plain=is_plain)
        return self.checker.at(before.snapshot, before.settings._replace(readers=readers))

    def _merged(self) -> dict[str, str]:
        """Each deleted note, with the existing note that has gained most of its body's lines."""
        gone = [path for path in self.changed if not self.after.exists(path) and path not in self.moves]
        bodies = {path: _body_lines(self.before, path) for path in filter(self.before.is_document, gone)}
        gainers = grouped(
            (line, path)
            for path in (filter(self.after.is_document, sorted(self.changed)) if bodies else ())
            if self.before.exists(path)
            for line in _body_lines(self.after, path) - _body_lines(self.before, path)
        )
        votes = {
            old: Counter(path for line in lines.elements() for path in gainers.get(line, ())[:_MAX_GAINERS])
            for old, lines in bodies.items()
        }
        best = {
            old: min(paths, key=lambda path: (-paths[path], path)) for old, paths in votes.items() if paths
        }
        return {old: new for old, new in best.items() if 2 * votes[old][new] > bodies[old].total()}

    def _repairs(self) -> dict[str, bytes]:
        """By old path, each note that had invalid frontmatter, with that alone repaired."""
        pairs = ((self.old_path(path), path) for path in self.changed)
        texts = {old: with_repaired_frontmatter(self.before, old, self.after, new) for old, new in pairs}
        return {old: encode(text) for old, text in texts.items() if text is not None}

    def is_on_old_line(self, diagnostic: Diagnostic) -> bool:
        path = diagnostic.path
        if path not in self._old_lines:
            text = without_bom(self.before.text(self.old_path(path)))
            self._old_lines[path] = set(text.replace("\r", "\n").split("\n"))  # `splitlines` splits at more
        return (
            not isinstance(diagnostic.at, Span) or _line_of(self.after, diagnostic) in self._old_lines[path]
        )

    def lost_target(self, source: str, link: Link) -> str | None:
        """The file that the link reached, if a change to that file or a move of its own has cut it off."""
        old_source = self.old_path(source)
        target = lost_target(self.before, old_source, self.after, source, link)
        return target if target and (source != old_source or target in self.changed) else None

    def had_dead(self, source: str, link: Link) -> bool:
        """Whether the file had this link already, and it reached no file."""
        return link.target in _dead_targets(self.before, self.old_path(source))

    def was_sealed(self, path: str) -> bool:
        """Whether a file can be read now and could not be before, which hides its old problems."""
        old = self.old_path(path)
        if path not in self.changed or not self.before.is_document(old) or not self.after.is_document(path):
            return False
        problems = self.before.note(old).problems
        return any(problem.kind == "sealed" for problem in problems) and not self.after.note(path).opaque

    def without_moved_text(self, new: list[Diagnostic], found: Sequence[Diagnostic]) -> list[Diagnostic]:
        """Drop the findings in text that has come, with the same fault, from another file."""
        if not any(diagnostic.path in self.changed and isinstance(diagnostic.at, Span) for diagnostic in new):
            return new
        old = self.checker.diagnostics(filter(self.before.is_document, self.changed))
        left = tally(old, self.moves) - tally(found)  # a copy takes nothing from its source
        sources = grouped(
            (text, key)
            for diagnostic in old
            if left[key := identity(diagnostic, self.moves)]
            for text in _faulty_texts(self.before, diagnostic, self.moves)
        )

        def has_moved(diagnostic: Diagnostic) -> bool:
            for text in _faulty_texts(self.after, diagnostic, {}) if diagnostic.path in self.changed else ():
                keys = sources.get(text, [])
                while keys:
                    if left[key := keys.pop()] and key.path != diagnostic.path:
                        left[key] -= 1
                        return True
            return False

        return [diagnostic for diagnostic in new if not has_moved(diagnostic)] if sources else new


@memoized
def _dead_targets(vault: Vault, path: str) -> set[str]:
    outcomes = vault.all_outcomes(path) if vault.is_document(path) else ()
    return {link.target for link, outcome in outcomes if not outcome.path}


def _body_lines(vault: Vault, path: str) -> Counter[bytes]:
    text = vault.text(path)[vault.note(path).body_start :] if vault.is_document(path) else ""
    return Counter(filter(None, map(bytes.strip, comparable_text(encode(text)).splitlines())))


def _line_of(vault: Vault, diagnostic: Diagnostic) -> str:
    assert isinstance(diagnostic.at, Span)
    lines = vault.lines(diagnostic.path)
    return lines.line(lines.position(diagnostic.at.start)[0])


def _faulty_texts(vault: Vault, diagnostic: Diagnostic, moves: Moves) -> Iterator[Hashable]:
    """What a fault keeps when it goes to another note, list, heading level or folder.

    That is the words around it: those on its line, or those in its paragraph if that is wrapped anew.
    """
    if not isinstance(at := diagnostic.at, Span):
        return
    text, link = vault.text(diagnostic.path), diagnostic.link
    is_about_itself = diagnostic.about == diagnostic.path and not (link and link.path)
    about = "" if is_about_itself else diagnostic.about and moves.get(diagnostic.about, diagnostic.about)
    pieces = (
        text[max(at.start - _NEARBY, 0) : at.start],
        text[at.start : at.end],
        text[at.end : at.end + _NEARBY],
    )
    before, own, after = (comparable_text(encode(without_bom(piece))) for piece in pieces)
    for edge in (_LINE_EDGE, _PARAGRAPH_EDGE):
        words = (
            _WORD.findall(edge.split(before)[-1])[-_NEAR_WORDS:],
            _WORD.findall(edge.split(after)[0])[:_NEAR_WORDS],
        )
        yield diagnostic.rule, name_of(diagnostic.subject), about, own, *map(tuple, words)


def _unknown(sides: Sequence[_Side], found: Sequence[Diagnostic]) -> list[Diagnostic]:
    """The findings that no earlier state had."""
    counts = tally(found)
    if counts <= (known := _known(sides, found)):
        return []
    # Of several equal problems, blame those on lines that the file did not have, then links that worked.
    mixed = {key.path for key, count in counts.items() if 0 < known[key] < count}
    ranked = sorted(found, key=lambda finding: _suspicion(sides, finding) if finding.path in mixed else 0)
    return subtract(ranked, known)


def _known(sides: Sequence[_Side], found: Sequence[Diagnostic]) -> Counter[Identity]:
    known = sides[0].known(found)
    if len(sides) == 1 or not tally(found) - known:
        return known
    parents = [known, *(side.known(found) for side in sides[1:])]
    # Each branch may have brought its own copy of a problem.
    inherited = tally(finding for finding in found if any(side.is_on_old_line(finding) for side in sides))
    return reduce(or_, parents, sum(parents, Counter()) & inherited)


def _suspicion(sides: Sequence[_Side], diagnostic: Diagnostic) -> int:
    before, path, link = sides[0].before, sides[0].old_path(diagnostic.path), diagnostic.link
    worked = link is not None and before.is_document(path) and not before.follow(path, link).is_dead
    is_on_new_line = not any(side.is_on_old_line(diagnostic) for side in sides)
    return 2 * is_on_new_line + worked


def _unchecked_references(side: _Side, found: Sequence[Diagnostic]) -> Iterator[Diagnostic]:
    """The profile's unchecked references that reach no file. They are looked for only if a file is gone."""
    after = side.after
    if not after.dialect.has_unchecked_references or all(map(after.exists, side.changed)):
        return
    after.load(after.documents)
    reported = {(diagnostic.path, diagnostic.at) for diagnostic in found}  # by a profile's own rule
    for path in after.referrers:
        outcomes = after.follow_unchecked(path)
        if outcomes and (after.is_followed(path) if after.is_document(path) else after.is_checked(path)):
            dead = unreported_links(path, outcomes, ())
            yield from (diagnostic for diagnostic in dead if (path, diagnostic.at) not in reported)


def _lost_links(
    sides: Sequence[_Side], after: Checker, diagnostics: Iterable[Diagnostic]
) -> tuple[list[Edge], list[Diagnostic]]:
    """The edges that the change has cut, and a finding for each that the owner has not turned off."""
    is_merge = len(sides) > 1
    lost: dict[tuple[str, Link], tuple[str, Diagnostic]] = {}
    for diagnostic in diagnostics:
        source, link = diagnostic.path, diagnostic.link
        if link is None or diagnostic.trouble not in ("missing", "block", "unportable"):
            continue
        target = next(filter(None, (side.lost_target(source, link) for side in sides)), None)
        if target and not (is_merge and any(side.had_dead(source, link) for side in sides)):
            # Of two diagnostics for one link, the later is that it reaches nothing.
            lost[source, link] = target, diagnostic
    found = [
        diagnostic._replace(severity=level, kind="" if diagnostic.trouble == "missing" else diagnostic.kind)
        for (_, link), (_, diagnostic) in lost.items()
        if (level := after.levels.of_lost(diagnostic, link)) != "off"
    ]
    return [Edge(source, link, target) for (source, link), (target, _) in lost.items()], found
