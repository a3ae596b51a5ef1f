"""What makes two findings the same one: the rule, the file and the subject. Never the line or the message."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from vault_lint.engine.run import Hit


class Identity(NamedTuple):
    path: str
    rule: str
    about: str  # the other file concerned, or ""
    subject: str


def identity(hit: Hit, renames: Mapping[str, str] = {}) -> Identity:
    """`renames` maps old paths to new ones."""
    fault = hit.fault
    about = fault.about or ""
    return Identity(
        renames.get(fault.path, fault.path), hit.rule.name, renames.get(about, about), fault.subject
    )


def tally(hits: Iterable[Hit], renames: Mapping[str, str] = {}) -> Counter[Identity]:
    return Counter(identity(hit, renames) for hit in hits)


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
