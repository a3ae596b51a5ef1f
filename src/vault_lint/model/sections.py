"""A status report as data, which reports/ turns into a dashboard, Markdown, JSON or HTML.

In JSON a section is `sections[section.key]`, and holds each figure, breakdown, table, list and datum under
its own key. Keys are snake_case, and public. JSON is never capped.

Every string is treated as user text and escaped, unless it is `Verbatim`.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import groupby
from typing import Any, Literal, NamedTuple

Tone = Literal["", "good", "info", "warning", "error"]
LIST_CAP = 10


class Verbatim(str):
    """Our own wording, which Markdown gets as it is. Backticks in it mark code in every format."""

    __slots__ = ()


class Figure(NamedTuple):
    key: str
    label: str
    value: Any  # for JSON: a number, a string, None, or a list or dict of such
    text: str | None = None  # for people; by default the value, with None as "none"
    tone: Tone = ""


def count_figure(key: str, label: str, count: int, tone: Tone = "") -> Figure:
    """A figure for a count. The tone applies only if the count is not zero."""
    return Figure(key, label, count, tone=tone if count else "")


class Figures(NamedTuple):
    """In Markdown, lines of `- Label: text`; with `bold`, of `**Label:** text`."""

    items: Sequence[Figure]
    bold: bool = False


class Breakdown(NamedTuple):
    """Counts, drawn as bars in the order given. In JSON, an object from label to count."""

    key: str
    title: str
    counts: Mapping[str, int]
    tones: Mapping[str, Tone] = {}
    cap: int | None = LIST_CAP  # how many are shown without --verbose; None is all


class Column(NamedTuple):
    key: str
    label: str  # "" shows the column only in JSON
    # A path is given relative to the vault, and every format shows it from the current folder.
    # A trend is a number that is also charted down the rows.
    kind: Literal["text", "number", "path", "trend"] = "text"
    minor: bool = False  # a terminal too narrow for the whole table may leave it out


class Cell(NamedTuple):
    """A table's value that reads differently for people than in JSON."""

    value: Any
    text: str
    tone: Tone = ""


class Table(NamedTuple):
    """In JSON, a list of objects. Without rows, people see `empty`, or nothing at all."""

    key: str
    title: str  # may be ""
    columns: Sequence[Column]
    rows: Sequence[Sequence[Any]]  # plain values or Cells
    cap: int | None = LIST_CAP
    empty: str = ""


class Items(NamedTuple):
    """One string a line. In JSON, a list. Without items, people see `empty`, or nothing at all."""

    key: str
    title: str  # may be ""
    items: Sequence[str]
    cap: int | None = LIST_CAP
    empty: str = ""
    paths: bool = False  # as in a path column
    for_people: bool = True  # False shows it only in JSON


class Remark(NamedTuple):
    """A paragraph that JSON leaves out."""

    text: str
    tone: Tone = ""


class Datum(NamedTuple):
    """A value that appears only in JSON."""

    key: str
    value: Any


Block = Figures | Breakdown | Table | Items | Remark | Datum
Parts = Iterable[Figure | Block]


class Section(NamedTuple):
    """In Markdown, a `##` heading. An empty section appears only in JSON."""

    key: str
    title: str
    blocks: Sequence[Block]

    @classmethod
    def of(cls, key: str, title: str, parts: Parts) -> "Section":
        """A section in which each run of figures is one block."""
        blocks: list[Block] = []
        for are_figures, run in groupby(parts, lambda part: isinstance(part, Figure)):
            items: list[Any] = list(run)
            blocks += [Figures(items)] if are_figures else items
        return cls(key, title, blocks)


def without(section: Section, keys: Collection[str]) -> Section:
    """The section without the blocks and figures that have these keys."""
    blocks = (
        block._replace(items=[figure for figure in block.items if figure.key not in keys])
        if isinstance(block, Figures)
        else block
        for block in section.blocks
        if isinstance(block, Figures | Remark) or block.key not in keys
    )
    return section._replace(blocks=list(blocks)) if keys else section


def command_remark(text: str, command: str) -> Remark:
    """A remark that names a command. `text` is our own, with `{}` where the command goes."""
    return Remark(text.format(command) if "`" in command else Verbatim(text.format(f"`{command}`")))


class Deduction(NamedTuple):
    key: str
    reason: str  # with its amount: "3 broken links"
    amount: int
    points: float  # positive


class Band(NamedTuple):
    floor: int
    name: str
    tone: Tone
    emoji: str


BANDS = (
    Band(90, "Excellent", "good", "💚"),
    Band(70, "Good", "good", "💛"),
    Band(50, "Fair", "warning", "🟠"),
    Band(30, "Poor", "error", "🔴"),
    Band(0, "Critical", "error", "🚨"),
)


class Score(NamedTuple):
    """100 minus the deductions, rounded half up, and never below 0."""

    deductions: Sequence[Deduction]  # those with 0 points appear only in JSON
    bands: Sequence[Band] = BANDS  # best first

    @property
    def value(self) -> int:
        return max(0, int(round(100 - sum(deduction.points for deduction in self.deductions), 6) + 0.5))

    @property
    def band(self) -> Band:
        return next(band for band in self.bands if self.value >= band.floor)


class Action(NamedTuple):
    text: str  # with its count: "Repair 3 broken links"
    # One that starts with "vault-lint" is given the run's --vault, --config, --profile and --today.
    command: str
