"""Draw the sections of a report for a terminal. rich is slow to import, so only `status` and `review` do."""

import io
from collections.abc import Iterable, Iterator
from itertools import zip_longest

from rich.cells import cell_len, set_cell_size
from rich.console import Console, Group, RenderableType
from rich.rule import Rule
from rich.text import Text
from rich.theme import Theme

from vault_lint.model.sections import Cell, Section
from vault_lint.reports.panels import DisplayOptions, Panel, Screen, code_runs, more_line
from vault_lint.reports.terminal import printable

_INDENT = "  "
_GAP = 4
_SHORTEST_CUT = 14
_SHORTEST_BAR = 10
_SPARKS = "▁▂▃▄▅▆▇"
_TONES = {"error": "bold red", "warning": "bold yellow", "info": "bold cyan", "good": "bold green"}
_THEME = Theme({**_TONES, "accent": "cyan", "heading": "bold blue"})


def styled(text: str, style: str = "") -> Text:
    return Text.assemble(*((printable(run), "accent" if code else style) for run, code in code_runs(text)))


def fitted(cell: Cell, width: int, *, is_path: bool = False) -> Text:
    """Shorten the cell to `width`. A path is cut at its start, and its folder is dimmed."""
    text, step = styled(cell.text).plain, -1 if is_path else 1
    if cell_len(text) > width:
        text = (set_cell_size(text[::step], width - 1) + "…")[::step]
    name_start = text.rfind("/") + 1 if is_path else 0
    return Text.assemble((text[:name_start], "dim"), (text[name_start:], cell.tone))


def _aligned(text: Text, width: int, *, right: bool = False) -> Text:
    (text.pad_left if right else text.pad_right)(max(0, width - text.cell_len))
    return text


def _side_by_side(boxes: list[list[Text]], width: int) -> Iterator[Text]:
    """Yield the boxes' lines. Two neighbours go side by side if each fits in half the width."""
    half = (width - _GAP) // 2
    while boxes:
        left = boxes.pop(0)
        yield Text()
        if boxes and all(line.cell_len <= half for line in left + boxes[0]):
            pairs = zip_longest(left, boxes.pop(0), fillvalue=Text())
            yield from (_aligned(first, half + _GAP) + second for first, second in pairs)
        else:
            yield from left


def _figures(panel: Panel, width: int) -> list[Text]:
    pairs = [(styled(label.text), styled(value.text, value.tone or "bold")) for label, value in panel.rows]
    needed = max(label.cell_len + value.cell_len for label, value in pairs) + 3
    across = max(1, min(3, (width + _GAP) // (needed + _GAP)))
    each = (width + _GAP) // across - _GAP if across > 1 else min(needed, width)
    figures = [
        Text.assemble(label, (f" {'·' * max(1, each - label.cell_len - value.cell_len - 2)} ", "dim"), value)
        for label, value in pairs
    ]
    lines = (Text(" " * _GAP).join(figures[at : at + across]) for at in range(0, len(figures), across))
    return [_aligned(line, width) for line in lines]  # so that nothing is set beside them


def _bars(panel: Panel, width: int, truncates: bool) -> Iterator[Text]:
    half = (width - _GAP) // 2 if width >= 70 else width
    labels = [fitted(label, width // 2 if truncates else 1000) for label, _ in panel.rows]
    label_width = max(label.cell_len for label in labels)
    count_width = max(len(count.text) for _, count in panel.rows)
    length = half - label_width - count_width - 3
    if length < _SHORTEST_BAR:
        length = max(_SHORTEST_BAR, length + width - half)
    most = max(count.value for _, count in panel.rows) or 1
    for label, (_, count) in zip(labels, panel.rows, strict=True):
        halves = max(round(2 * length * count.value / most), count.value > 0)
        bar = ("━" * (halves // 2) + "╸" * (halves % 2), count.tone or "accent")
        yield Text.assemble(_aligned(label, label_width), f"  {count.text:>{count_width}} ", bar)


def _trends(panel: Panel, width: int) -> Iterator[Text]:
    trends = [(index, column.label) for index, column in enumerate(panel.columns) if column.kind == "trend"]
    if not trends or len(panel.rows) < 2:
        return
    label_width = max(len(label) for _, label in trends)
    room = max(5, width - label_width - 30)
    for index, label in trends:
        values = [row[index].value for row in panel.rows]
        low, span, steps = min(values), max(values) - min(values) or 1, min(room, 3 * len(values))
        samples = (values[step * len(values) // steps] for step in range(steps))
        spark = "".join(_SPARKS[round((len(_SPARKS) - 1) * (value - low) / span)] for value in samples)
        change = f"  {values[0]:,} → {values[-1]:,} ({values[-1] - values[0]:+,})"
        yield Text.assemble(f"{label:{label_width}}  ", (spark, "accent"), change)
    yield Text()


def _narrowed(widths: list[int], room: int) -> list[int]:
    """Shrink the widest columns first. On a screen too narrow even for that, the last ones are left out."""
    widths = [min(width, room) for width in widths]
    while sum(min(width, _SHORTEST_CUT) + 2 for width in widths) - 2 > room:
        widths.pop()
    while sum(widths) + 2 * (len(widths) - 1) > room:
        widths[widths.index(max(widths))] -= 1
    return widths


def _table(panel: Panel, width: int, screen: Screen) -> Iterator[Text]:
    """Yield a table's lines. rich's own table cannot cut a path's start, and is slow on many rows."""
    rows = [[Cell(None, column.label) for column in panel.columns], *panel.rows]
    widths = [max(styled(cell.text).cell_len for cell in cells) for cells in zip(*rows, strict=True)]
    while (
        screen.drops_columns
        and panel.columns[len(widths) - 1].minor
        and sum(widths) + 2 * len(widths) - 2 > width
    ):
        widths.pop()
    widths = _narrowed(widths, width) if screen.truncates else widths
    yield from _trends(panel, width)
    for row in rows:
        yield Text("  ", style="dim" if row is rows[0] else "").join(
            _aligned(fitted(cell, room, is_path=kind == "path"), room, right=kind in ("number", "trend"))
            for cell, (_, _, kind, _), room in zip(row, panel.columns, widths, strict=False)
        )


def _box(panel: Panel, width: int, screen: Screen) -> list[Text]:
    lines = [styled(panel.title, "bold")] if panel.title else []
    if panel.kind in ("figures", "labels"):
        lines += _figures(panel, width)
    elif panel.kind == "bars":
        lines += _bars(panel, width, screen.truncates)
    elif panel.kind == "table":
        lines += _table(panel, width, screen)
    elif panel.kind == "items" and panel.columns:
        lines += (fitted(cell, width if screen.truncates else 10_000, is_path=True) for [cell] in panel.rows)
    else:
        lines += (styled(cell.text, cell.tone) for [cell] in panel.rows)
    return [*lines, styled(more_line(panel), "dim")] if panel.more else lines


def titled(title: str, lines: Iterable[Text]) -> Iterator[RenderableType]:
    yield Text()
    yield Rule(styled(title, "heading"), style="dim", align="left")
    for line in lines:
        indented = Text.assemble(_INDENT, line, no_wrap=True, overflow="ignore")
        indented.rstrip()
        yield indented


def drawn_sections(
    sections: Iterable[Section], display: DisplayOptions, screen: Screen
) -> Iterator[RenderableType]:
    width = screen.width - len(_INDENT)
    screen = screen._replace(truncates=screen.truncates and not display.verbose)
    for section, panels in display.sections(sections):
        _, *lines = _side_by_side([_box(panel, width, screen) for panel in panels], width)
        yield from titled(section.title, lines)


def printed(parts: Iterable[RenderableType], screen: Screen) -> str:
    """Render the parts as text. `screen` has all the settings, so rich detects nothing itself."""
    output = io.StringIO()
    Console(
        file=output,
        width=screen.width,
        height=1,
        color_system="standard" if screen.colour else None,
        no_color=False,
        legacy_windows=False,
        force_jupyter=False,
        theme=_THEME,
    ).print(Group(*parts), crop=False)
    return output.getvalue().strip("\n") + "\n"


def sections_text(sections: Iterable[Section], display: DisplayOptions, screen: Screen) -> str:
    return printed(drawn_sections(sections, display, screen), screen)
