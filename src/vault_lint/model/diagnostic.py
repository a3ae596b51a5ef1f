"""A diagnostic as a rule yields it, and a finding as the user sees it."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from vault_lint.model.note import DEAD, Link, Trouble
from vault_lint.model.text import Span

Severity = Literal["error", "warning", "info"]
Level = Literal["error", "warning", "info", "off"]
Safety = Literal["safe", "unsafe"]

SEVERITIES: tuple[Severity, ...] = ("error", "warning", "info")
LEVELS: tuple[Level, ...] = (*SEVERITIES, "off")
# The kind of a link that reaches no file, though no rule reports it. Only a change that took its file does.
UNREPORTED = "unreported"
# The kind of a link that is not written as its profile requires. It may be dead too.
WRONG_FORM = "form"
# The kind of a finding about an edit that hides other findings.
HIDING = "hiding"
# The kind of a link that works, in a style that the owner does not want. Repairing a dead link may show it.
STYLE = "style"


class Route(NamedTuple):
    """A place in the frontmatter, by keys and indices. It becomes a span only when it is shown."""

    steps: tuple[str | int, ...]
    at_key: bool = False


class Diagnostic(NamedTuple):
    """One problem in a file. A rule gives the fields up to `trouble`, and the engine adds the rest."""

    path: str
    at: Span | Route | None  # None is the whole file
    message: str
    # With `about`, it identifies this problem within the file. Never use the line or the message.
    subject: str = ""
    about: str | None = None  # another file involved; it is followed through renames
    kind: str = ""  # a subtype of the rule's problems, which can have its own severity or fix
    link: Link | None = None
    trouble: Trouble = ""  # the link's
    rule: str = ""
    severity: Severity = "error"  # a rule may give a lower one, which holds unless the owner sets a level
    advice: str | None = None  # follows the message, in place of the rule's own advice

    @property
    def link_trouble(self) -> Trouble:
        """The trouble of an ordinary link; "" for one in a comment, and for what other rules report."""
        form = self.link.form if self.link else None
        if not form or not form.is_followed or form.place == "comment" or self.kind in ("view", WRONG_FORM):
            return ""
        return "" if form.style == "relationship" and self.trouble == "missing" else self.trouble

    @property
    def is_broken_link(self) -> bool:
        """Whether an ordinary link's note, attachment, heading or block is not there."""
        return self.link_trouble in DEAD

    @property
    def violated_key(self) -> str:
        """The top-level property that a schema rejects or requires; "" for what other rules report."""
        is_pointer = isinstance(self.at, Route) and self.subject.startswith("/")
        return self.subject.partition(" ")[0].split("/")[1] if is_pointer else ""


@dataclass(frozen=True, slots=True)
class Finding:
    """A diagnostic with its place. Lines and columns count code points from 1; the end is exclusive."""

    rule: str
    severity: Severity
    path: str
    line: int
    column: int
    end_line: int
    end_column: int
    message: str
    fix: Safety | None = None


class Identity(NamedTuple):
    """What makes two findings the same one. Never the line or the message."""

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
    return Counter(identity(diagnostic, renames) for diagnostic in diagnostics)


def subtract(
    diagnostics: Iterable[Diagnostic],
    known: Mapping[Any, int],
    key: Callable[[Diagnostic], Hashable] = identity,
) -> list[Diagnostic]:
    """The diagnostics that are not in `known`. Of several equal ones, the earlier count as known."""
    if not known:
        return list(diagnostics)
    left = dict(known)
    new = []
    for diagnostic in diagnostics:
        own = key(diagnostic)
        left[own] = count = left.get(own, 0) - 1
        if count < 0:
            new.append(diagnostic)
    return new


def count_serious(diagnostics: Iterable[Diagnostic]) -> int:
    return sum(diagnostic.severity != "info" for diagnostic in diagnostics)
