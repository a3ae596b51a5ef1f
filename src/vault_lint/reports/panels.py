"""The sections of a report as panels, capped and with every value as text, and as JSON and Markdown."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, Literal, NamedTuple

from vault_lint.model.sections import (
    Block,
    Breakdown,
    Cell,
    Column,
    Datum,
    Deduction,
    Figure,
    Figures,
    Items,
    Remark,
    Score,
    Section,
    Table,
    Verbatim,
)
from vault_lint.reports.markdown import escape, table_row
from vault_lint.reports.terminal import printable


class Panel(NamedTuple):
    """A block as rows of cells. A row of figures or of bars is a label and a value."""

    kind: Literal["figures", "labels", "bars", "table", "items", "remark"]
    title: str
    rows: Sequence[Sequence[Cell]]
    columns: Sequence[Column] = ()
    more: int = 0  # how many rows are past the cap


class Screen(NamedTuple):
    width: int = 96
    colour: bool = False
    truncates: bool = False  # whether long text is shortened to fit; a pipe gets all of it
    drops_columns: bool = False  # whether a table that is too wide loses its last minor columns


class DisplayOptions(NamedTuple):
    show_path: Callable[[str], str]
    verbose: bool = False
    group_digits: bool = True
    expands: bool = False  # whether the rows past the cap are kept, for the reader to unfold

    def sections(self, sections: Iterable[Section]) -> list[tuple[Section, list[Panel]]]:
        """Return the sections that are not empty, each with its panels."""
        shown = ((section, list(filter(None, map(self.panel, section.blocks)))) for section in sections)
        return [(section, panels) for section, panels in shown if panels]

    def panel(self, block: Block) -> Panel | None:
        if isinstance(block, Remark):
            return Panel("remark", "", [[Cell(None, block.text, block.tone)]])
        if isinstance(block, Figures):
            rows = [(self._cell(figure.label), self._value(figure)) for figure in block.items]
            return Panel("labels" if block.bold else "figures", "", rows) if rows else None
        if isinstance(block, Breakdown):
            counts, more = self._capped(list(block.counts.items()), block.cap)
            rows = [
                (self._cell(label), Cell(count, self._text(count), block.tones.get(label, "")))
                for label, count in counts
            ]
            return Panel("bars", block.title, rows, more=more) if rows else None
        if isinstance(block, Items) and block.items and block.for_people:
            items, more = self._capped(block.items, block.cap)
            columns = [Column(block.key, block.title, "path")] if block.paths else []
            cells = [[self._cell(item, block.paths)] for item in items]
            return Panel("items", block.title, cells, columns, more)
        if isinstance(block, Table) and block.rows:
            return self._table(block)
        if isinstance(block, Items | Table) and block.empty:
            return Panel("remark", block.title, [[Cell(None, block.empty)]])
        return None

    def _value(self, figure: Figure) -> Cell:
        return Cell(
            figure.value, self._text(figure.value) if figure.text is None else figure.text, figure.tone
        )

    def _table(self, table: Table) -> Panel:
        kept, more = self._capped(table.rows, table.cap)
        columns = [(index, column) for index, column in enumerate(table.columns) if column.label]
        rows = [[self._cell(row[index], column.kind == "path") for index, column in columns] for row in kept]
        return Panel("table", table.title, rows, [column for _, column in columns], more)

    def _capped(self, rows: Sequence[Any], cap: int | None) -> tuple[Sequence[Any], int]:
        kept = rows if self.verbose else rows[:cap]
        return rows if self.expands else kept, len(rows) - len(kept)

    def _cell(self, value: Any, is_path: bool = False) -> Cell:
        if isinstance(value, Cell):
            return value
        return Cell(value, self.show_path(value) if is_path and value is not None else self._text(value))

    def _text(self, value: Any) -> str:
        if isinstance(value, str):
            return value
        if value is None or isinstance(value, bool):
            return {None: "none", True: "yes", False: "no"}[value]
        if isinstance(value, int | float):
            return Verbatim(f"{value:,}" if self.group_digits else value)
        return ", ".join(map(self._text, value)) if isinstance(value, list | tuple) else str(value)


def more_line(panel: Panel) -> Verbatim:
    return Verbatim(f"… and {panel.more:,} more; `--verbose` lists them")


def code_runs(text: str) -> list[tuple[str, bool]]:
    """Return the pieces of a text, each with whether it is code. Only our own wording has any."""
    if not isinstance(text, Verbatim):
        return [(text, False)]
    return [(piece, index % 2 == 1) for index, piece in enumerate(text.split("`")) if piece]


def shown_deductions(score: Score) -> list[tuple[str, Deduction]]:
    """Return the deductions that are not zero, each with its points as text."""
    texts = (
        (f"{deduction.points:.1f}".removesuffix(".0"), deduction)
        for deduction in score.deductions
        if deduction.points > 0
    )
    return [("−" + (points if points != "0" else "<0.1"), deduction) for points, deduction in texts]


# The sections of a report as JSON.


def blocks_json(blocks: Iterable[Block], show_path: Callable[[str], str]) -> dict[str, Any]:
    def plain(value: Any, is_path: bool) -> Any:
        value = value.value if isinstance(value, Cell) else value
        return show_path(value) if is_path and value is not None else value

    found: dict[str, Any] = {}
    for block in blocks:
        if isinstance(block, Figures):
            found.update((figure.key, figure.value) for figure in block.items)
        elif isinstance(block, Breakdown):
            found[block.key] = dict(block.counts)
        elif isinstance(block, Items):
            found[block.key] = [plain(item, block.paths) for item in block.items]
        elif isinstance(block, Table):
            cells = (zip(block.columns, row, strict=True) for row in block.rows)
            found[block.key] = [
                {column.key: plain(value, column.kind == "path") for column, value in row} for row in cells
            ]
        elif isinstance(block, Datum):
            found[block.key] = block.value
    return found


# The sections of a report as Markdown.


def as_prose(text: str) -> str:
    return printable(text) if isinstance(text, Verbatim) else escape(text)


def as_code(text: str) -> str:
    """Return a code span, which no run of backticks inside it can end."""
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    space = " " if "`" in text else ""
    return f"{fence}{space}{printable(text)}{space}{fence}"


def _body(panel: Panel) -> str:
    rows = [[as_prose(cell.text) for cell in row] for row in panel.rows]
    if panel.kind == "labels":  # without the blank lines, GitHub would run them together
        return "\n\n".join(f"**{label}:** {value}" for label, value in rows)
    if panel.kind == "table":
        rule = "".join("---:|" if column.kind in ("number", "trend") else "---|" for column in panel.columns)
        header = table_row(as_prose(column.label) for column in panel.columns)
        return "\n".join((header, f"|{rule}", *map(table_row, rows)))
    return rows[0][0] if panel.kind == "remark" else "\n".join("- " + ": ".join(row) for row in rows)


def section_paragraphs(sections: Iterable[Section], display: DisplayOptions) -> Iterator[str]:
    for section, panels in display._replace(group_digits=False).sections(sections):
        yield f"## {as_prose(section.title)}"
        for panel in panels:
            if panel.title:
                yield f"### {as_prose(panel.title)}"
            yield _body(panel)
            if panel.more:
                yield more_line(panel)


def sections_markdown(sections: Iterable[Section], display: DisplayOptions) -> str:
    return "\n\n".join(section_paragraphs(sections, display)) + "\n"
