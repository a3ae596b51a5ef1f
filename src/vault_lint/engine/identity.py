"""What makes two findings the same one: the rule, the file and the subject. Never the line or the message."""

import re
from collections import Counter
from collections.abc import Hashable, Iterable, Mapping
from typing import NamedTuple

from vault_lint.engine.run import Hit
from vault_lint.model.finding import Route
from vault_lint.model.paths import name_of


class Identity(NamedTuple):
    path: str
    rule: str
    about: str  # the other file concerned, or ""
    subject: str

    def renamed(self, renames: Mapping[str, str]) -> "Identity":
        """`renames` maps old paths to new ones."""
        return self._replace(
            path=renames.get(self.path, self.path), about=renames.get(self.about, self.about)
        )


def identity(hit: Hit, renames: Mapping[str, str] = {}) -> Identity:
    fault = hit.fault
    own = Identity(fault.path, hit.rule.name, fault.about or "", fault.subject)
    return own.renamed(renames) if renames else own


def tally(hits: Iterable[Hit], renames: Mapping[str, str] = {}) -> Counter[Identity]:
    return Counter(identity(hit, renames) for hit in hits)


def _likeness(hit: Hit, path: str, has_moved: bool) -> Hashable | None:
    """What is left of a fault when a change that does not cause it alters its subject."""
    fault = hit.fault
    if isinstance(fault.at, Route) and any(isinstance(step, int) for step in fault.at.steps):
        # An item of a list is pushed along by others. The message has the value, and the subject does not.
        return path, hit.rule.name, re.sub(r"\[\d+\]", "", fault.message)
    if has_moved and fault.link and fault.about is None:
        return path, hit.rule.name, name_of(fault.subject)  # a dead path is rewritten for the new folder
    return None


def carried_over(old: Iterable[Hit], new: Iterable[Hit], renames: Mapping[str, str]) -> Counter[Identity]:
    """The old hits, under the identities that they have after a change."""
    moved = set(renames.values())
    waiting: dict[Hashable, list[Identity]] = {}
    for hit in new:
        if likeness := _likeness(hit, hit.fault.path, hit.fault.path in moved):
            waiting.setdefault(likeness, []).append(identity(hit))
    known: Counter[Identity] = Counter()
    for hit in old:
        own = identity(hit, renames)
        alike = waiting.get(_likeness(hit, own.path, own.path in moved))
        known[alike.pop(alike.index(own) if own in alike else 0) if alike else own] += 1
    return known


def beyond(hits: Iterable[Hit], known: Counter[Identity]) -> list[Hit]:
    """The hits that `known` does not account for. Of several alike, the earlier ones count as known."""
    left = known.copy()
    new = []
    for hit in hits:
        key = identity(hit)
        left[key] -= 1
        if left[key] < 0:
            new.append(hit)
    return new


def count_serious(hits: Iterable[Hit]) -> int:
    return sum(hit.severity != "info" for hit in hits)
