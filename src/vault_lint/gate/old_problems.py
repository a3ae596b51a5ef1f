"""Which of the diagnostics after a change were there before it, even under another rule or subject."""

import re
from collections import Counter
from collections.abc import Hashable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from vault_lint.config.reading import decode_any
from vault_lint.model.counting import grouped
from vault_lint.model.diagnostic import Diagnostic, Identity, Route, identity, tally
from vault_lint.model.note import DEAD, Link, Note
from vault_lint.model.paths import fold, name_of
from vault_lint.model.text import Span, regex
from vault_lint.vault.recording import memoized
from vault_lint.vault.vault import Vault

if TYPE_CHECKING:
    from vault_lint.syntax.frontmatter import Block

_KEY = regex(r"""["']?(\w[^:"']*+)["']?:""")
_PUNCTUATION = regex(r"""\A\s*+-|[\s"'\\\[\],]""")  # what a repair adds or removes
_QUOTING = regex(r"""[\s"'\\]""")


def carried_over(
    old: Sequence[Diagnostic],
    new: Sequence[Diagnostic],
    renames: Mapping[str, str],
    before: Vault,
    after: Vault,
) -> Counter[Identity]:
    """The old diagnostics, under the identities that they have after a change."""
    identities = list(_identities_now(old, new, renames))
    known = Counter(identities)
    now = tally(new)
    if not (surplus := now - known):
        return known
    # A link that was dead is not broken again, however it fails now.
    spare = known - now
    dead = grouped(
        (_dead_key(was.link, own), (own, was.trouble in DEAD))
        for was, own in zip(old, identities, strict=True)
        if spare[own] and was.link and (was.trouble in DEAD or not was.about)
    )
    old_paths = {path: old_path for old_path, path in renames.items()}
    for diagnostic in new:
        if not surplus[own := identity(diagnostic)]:
            continue
        earlier = dead.get(_dead_key(diagnostic.link, own)) if diagnostic.link else None
        # Under any other rule, such as a profile's, a link was dead if it reached no file and now does.
        old_path = old_paths.get(own.path, own.path)
        if earlier and spare[earlier[-1][0]] and (earlier[-1][1] or diagnostic.about):
            key, _ = earlier.pop()
            spare[key] -= 1
            known[key] -= 1
        elif not (
            _was_hidden(diagnostic, old_path, before, after)
            or _was_missing(diagnostic, old_path, before, after)
        ):
            continue
        known[own] += 1
        surplus[own] -= 1
    return +known


def _likeness(diagnostic: Diagnostic, path: str, has_moved: bool) -> Hashable | None:
    """What is left of a problem when a change that does not cause it alters its subject."""
    at = diagnostic.at
    if isinstance(at, Route) and any(isinstance(step, int) for step in at.steps):
        # An item of a list is pushed along by others. The message has the value, and the subject does not.
        return path, diagnostic.rule, re.sub(r"\[\d+\]", "", diagnostic.message)
    if has_moved and diagnostic.link and diagnostic.about is None:
        # A dead path is rewritten for the new folder.
        return path, diagnostic.rule, name_of(diagnostic.subject)
    return None


def _identities_now(
    old: Sequence[Diagnostic], new: Sequence[Diagnostic], renames: Mapping[str, str]
) -> Iterator[Identity]:
    """For each old diagnostic, the identity of a new one that is like it, or else its own."""
    moved = set(renames.values())
    waiting: dict[Hashable, Counter[Identity]] = {}
    for diagnostic in new:
        if likeness := _likeness(diagnostic, diagnostic.path, diagnostic.path in moved):
            waiting.setdefault(likeness, Counter())[identity(diagnostic)] += 1
    for diagnostic in old:
        own = identity(diagnostic, renames)
        if alike := waiting.get(_likeness(diagnostic, own.path, own.path in moved)):
            own = own if own in alike else next(iter(alike))
            alike[own] -= 1
            if not alike[own]:
                del alike[own]
        yield own


def _link_key(link: Link, has_moved: bool) -> tuple[str, str]:
    return link.form.place, name_of(link.target) if has_moved else link.target


@memoized
def _count_links(vault: Vault, path: str, has_moved: bool, *troubles: str) -> Counter[tuple[str, str]]:
    outcomes = (*vault.outcomes(path), *vault.follow_references(path))
    return Counter(_link_key(link, has_moved) for link, end in outcomes if end.trouble in troubles)


def _was_missing(diagnostic: Diagnostic, old_path: str, before: Vault, after: Vault) -> bool:
    """Whether a link to a missing heading or block had no file at all, even if no rule reported that."""
    path, link = diagnostic.path, diagnostic.link
    if not (link and diagnostic.about and link.fragment and before.is_document(old_path)):
        return False
    key = _link_key(link, has_moved := path != old_path)
    was = _count_links(before, old_path, has_moved, "missing")[key]
    return (
        after.follow(path, link).is_dead
        and _count_links(after, path, has_moved, "missing", "heading", "block")[key] <= was
    )


def _dead_key(link: Link, own: Identity) -> Hashable:
    """A link in a comment or a query is not the same as one in the text."""
    return own.path, link.target, bool(link.form.role), link.form.place == "comment"


# Problems that were there before a change, unseen in a file or frontmatter that could not be read


class _Change(NamedTuple):
    """The change from frontmatter that could not be read to frontmatter that can."""

    lines: set[str]  # those of the old block, without their punctuation
    unquoted: str  # the old block, without quotes and white space
    kept: set[str]  # the keys whose values are as they were meant
    removed: set[str]
    is_only_repaired: bool
    old_body: str


def _was_hidden(diagnostic: Diagnostic, old_path: str, before: Vault, after: Vault) -> bool:
    """Whether the problem was there already, in or because of text that could not be read."""
    path, at, link = diagnostic.path, diagnostic.at, diagnostic.link
    if link and _was_in_unreadable_file(diagnostic, link, old_path, before, after):
        return True
    if link and link.form.place != "frontmatter":
        return False
    change = _change_of(before, old_path, after, path)
    if change is None:
        return False
    lines = after.lines(path)
    if link:
        written = _QUOTING.sub("", lines.text[link.start : link.end])
        return written in change.unquoted and not before.follow(old_path, link).works
    if change.is_only_repaired:
        return True
    if isinstance(at, Route) and not at.steps:
        missing = re.fullmatch(r"/([^/]*) required", diagnostic.subject)
        return missing[1] not in change.removed if missing else not change.removed
    if isinstance(at, Route) and at.steps[0] in change.kept:
        return True
    span = after.span_of(path, at)
    if span is None or span.start >= after.note(path).body_start:
        return False
    return _bare(lines.line(lines.position(span.start)[0])) in change.lines


def with_repaired_frontmatter(before: Vault, old_path: str, after: Vault, path: str) -> str | None:
    """The old text under the new frontmatter, if that says just what the old, invalid one was meant to."""
    change = _change_of(before, old_path, after, path)
    if change is None or change.removed or change.kept != (after.note(path).properties or {}).keys():
        return None
    return after.text(path)[: after.note(path).body_start] + change.old_body


def _is_unreadable(note: Note) -> bool:
    """Whether nothing could be parsed, as in a UTF-16 note or a canvas with a syntax error."""
    has_error = any(problem.kind in ("unreadable", "canvas", "base") for problem in note.problems)
    return has_error and not (note.links or note.references)


@memoized
def _unreadable_text(vault: Vault, path: str) -> str:
    """What the file was meant to say; "" if it can be parsed."""
    if vault.is_document(path) and _is_unreadable(vault.note(path)):
        with suppress(OSError):
            return decode_any(vault.raw_bytes(path))
    return ""


@memoized
def _letters_in(vault: Vault, path: str) -> str:
    return _letters(_unreadable_text(vault, path))


def _letters(text: str) -> str:
    """What a heading and its slug have in common."""
    return re.sub(r"[\W_]", "", fold(text))


def _was_in_unreadable_file(
    diagnostic: Diagnostic, link: Link, old_path: str, before: Vault, after: Vault
) -> bool:
    """Whether the link stood in such a file, or led to a place that such a file lacked."""
    old_text, about = _unreadable_text(before, old_path), diagnostic.about
    if old_text:
        is_old = not before.follow(old_path, link).works
    elif about and link.fragment and before.is_document(old_path) and _unreadable_text(before, about):
        old_text, is_old = before.text(old_path), _letters(link.fragment) not in _letters_in(before, about)
    else:
        return False
    text = after.text(diagnostic.path)
    written = text[link.start : link.end]
    return is_old and text.count(written, 0, link.end) <= old_text.count(written)  # a further copy is new


def _change_of(before: Vault, old_path: str, after: Vault, path: str) -> _Change | None:
    problems = before.note(old_path).problems if before.is_document(old_path) else ()
    problem = next((found for found in problems if found.kind.endswith("frontmatter")), None)
    if problem is None or not after.is_document(path) or after.note(path).properties is None:
        return None
    opening = problem.start if problem.kind == "misplaced-frontmatter" else None
    return _compare(before.text(old_path), opening, after.text(path))


@lru_cache(maxsize=2)
def _compare(old_text: str, opening: int | None, text: str) -> _Change:
    """What the old block meant is known if it has a repair. If not, its text is compared."""
    from vault_lint.syntax.frontmatter import parse_frontmatter
    from vault_lint.syntax.yaml.repair import made_valid

    old, new = _block(old_text, opening), _block(text, None)
    source, root = old_text[slice(*old.yaml)], parse_frontmatter(text)
    repair, properties = made_valid(source), root.value if root else {}
    meant = repair.properties if repair else {}
    was, now = _entries(source), _entries(text[slice(*new.yaml)])
    kept = {
        key
        for key, value in properties.items()
        if (key in meant and repr(meant[key]) == repr(value)) or was.get(key, set()) & now.get(key, set())
    }
    removed = (meant or was).keys() - properties.keys()
    has_same_body = old_text[old.body_start :].split() == text[new.body_start :].split()
    is_only_repaired = len(kept) == len(properties) and not removed and has_same_body
    lines = set(map(_bare, source.splitlines()))
    return _Change(
        lines, _QUOTING.sub("", source), kept, removed, is_only_repaired, old_text[old.body_start :]
    )


def _block(text: str, opening: int | None) -> "Block":
    """The frontmatter's place, or that of a misplaced block at `opening`.

    A block that is never closed is taken to end at a blank line.
    """
    from vault_lint.syntax.frontmatter import Block, find_block, find_misplaced

    if block := find_block(text) if opening is None else find_misplaced(text, opening):
        return block
    blank = re.search(r"\n\r?\n", text)
    end = blank.start() + 1 if blank else len(text)
    return Block(Span(text.find("\n") + 1, end), end)


def _bare(line: str) -> str:
    return _PUNCTUATION.sub("", line)


def _entries(source: str) -> dict[str, set[str]]:
    """What is written for each top-level key, each time that it appears, without its punctuation."""
    entries: list[tuple[str, list[str]]] = [("", [])]
    for line in source.splitlines():
        if key := _KEY.match(line):
            entries.append((key[1].strip(), []))
        entries[-1][1].append(_bare(line))
    found: dict[str, set[str]] = {}
    for name, lines in entries[1:]:
        found.setdefault(name, set()).add("".join(lines))
    return found
