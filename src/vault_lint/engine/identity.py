"""What makes two findings the same one: the rule, the file and the subject. Never the line or the message."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Mapping
from typing import Any, NamedTuple

from vault_lint.model.diagnostic import Diagnostic


class Identity(NamedTuple):
    path: str
    rule: str
    about: str  # the other file concerned, or ""
    subject: str

    def renamed(self, renames: Mapping[str, str]) -> "Identity":
        """The identity after these renames, which map old paths to new ones."""
        return self._replace(
            path=renames.get(self.path, self.path), about=renames.get(self.about, self.about)
        )


def identity(diagnostic: Diagnostic, renames: Mapping[str, str] = {}) -> Identity:
    own = Identity(diagnostic.path, diagnostic.rule, diagnostic.about or "", diagnostic.subject)
    return own.renamed(renames) if renames else own


def tally(diagnostics: Iterable[Diagnostic], renames: Mapping[str, str] = {}) -> Counter[Identity]:
    return Counter(identity(one, renames) for one in diagnostics)


def subtract(
    diagnostics: Iterable[Diagnostic],
    known: Mapping[Any, int],
    key: Callable[[Diagnostic], Hashable] = identity,
) -> list[Diagnostic]:
    """The diagnostics that are not in `known`. Of several equal ones, the earlier count as known."""
    left = dict(known)
    new = []
    for diagnostic in diagnostics:
        own = key(diagnostic)
        left[own] = count = left.get(own, 0) - 1
        if count < 0:
            new.append(diagnostic)
    return new


def count_serious(diagnostics: Iterable[Diagnostic]) -> int:
    return sum(one.severity != "info" for one in diagnostics)
