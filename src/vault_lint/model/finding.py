"""A fault as a rule yields it, and a finding as the user sees it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, NamedTuple

from vault_lint.model.note import Link
from vault_lint.model.text import Span

Severity = Literal["error", "warning", "info"]
Level = Literal["error", "warning", "info", "off"]
Safety = Literal["safe", "unsafe"]

SEVERITIES: tuple[Severity, ...] = ("error", "warning", "info")
LEVELS: tuple[Level, ...] = (*SEVERITIES, "off")


class Route(NamedTuple):
    """A place in the frontmatter, by keys and indices. It becomes a span only when it is shown."""

    steps: tuple[str | int, ...]
    at_key: bool = False


class Fault(NamedTuple):
    """What a rule found. It knows nothing of severity, suppression or output."""

    path: str
    at: Span | Route | None  # None is the whole file
    message: str
    # With `about`, what tells this fault from the file's others: never its line or its message.
    subject: str = ""
    about: str | None = None  # another file that is concerned; it is followed through renames
    kind: str = ""  # a variety of the rule's faults, for severities and fixers to tell apart
    link: Link | None = None
    advice: Callable[[], str] | None = None  # costly, so asked only if the finding is shown


@dataclass(frozen=True, slots=True)
class Finding:
    """One diagnostic. Lines and columns start at 1 and count code points; the end is exclusive."""

    rule: str
    severity: Severity
    path: str
    line: int
    column: int
    end_line: int
    end_column: int
    message: str
    fix: Safety | None = None
