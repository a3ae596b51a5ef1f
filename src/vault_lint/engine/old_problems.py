"""Which of the diagnostics after a change were there before it, even under another rule or subject."""

import re
from collections import Counter
from collections.abc import Hashable, Iterator, Mapping, Sequence

from vault_lint.common.groups import grouped
from vault_lint.engine.hidden_problems import was_hidden
from vault_lint.engine.identity import Identity, identity, tally
from vault_lint.model.diagnostic import Diagnostic, Route
from vault_lint.model.note import DEAD, Link
from vault_lint.model.paths import name_of
from vault_lint.vault.recording import memoized
from vault_lint.vault.vault import Vault


def _likeness(diagnostic: Diagnostic, path: str, has_moved: bool) -> Hashable | None:
    """What is left of a problem when a change that does not cause it alters its subject."""
    at = diagnostic.at
    if isinstance(at, Route) and any(isinstance(step, int) for step in at.steps):
        # An item of a list is pushed along by others. The message has the value, and the subject does not.
        return path, diagnostic.rule, re.sub(r"\[\d+\]", "", diagnostic.message)
    if has_moved and diagnostic.link and diagnostic.about is None:
        return (
            path,
            diagnostic.rule,
            name_of(diagnostic.subject),
        )  # a dead path is rewritten for the new folder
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
        (_dead_key(one.link, own), (own, one.trouble in DEAD))
        for one, own in zip(old, identities, strict=True)
        if spare[own] and one.link and (one.trouble in DEAD or not one.about)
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
            was_hidden(diagnostic, old_path, before, after)
            or _was_missing(diagnostic, old_path, before, after)
        ):
            continue
        known[own] += 1
        surplus[own] -= 1
    return +known
