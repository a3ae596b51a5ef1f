"""The status report, and any sections, for a terminal."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from vault_lint.health.status import Status
from vault_lint.model.section import Cell, Section
from vault_lint.reports.panels import Audience, Panel, charged, code_runs, more_line
from vault_lint.reports.terminal import paint, printable, text_width

_INDENT = "  "
_GAP = 4
_SHORTEST_CUT = 14
_SHORTEST_BAR = 10
_SPARKS = "▁▂▃▄▅▆▇"


class Screen(NamedTuple):
    width: int = 96
    colour: bool = False
    cuts: bool = False  # whether long text is shortened to fit; a pipe gets all of it
    sheds: bool = False  # whether a table that is too wide loses its last minor columns


class _Run(NamedTuple):
    text: str
    style: str = ""


_Line = list[_Run]


def _width(line: _Line) -> int:
    return sum(text_width(run.text) for run in line)


def _padded(line: _Line, width: int, *, right: bool = False) -> _Line:
    space = _Run(" " * (width - _width(line)))
    return [space, *line] if right else [*line, space]


def _runs(text: str, style: str = "") -> _Line:
    return [_Run(printable(piece), "accent" if is_code else style) for piece, is_code in code_runs(text)]


def _cut(text: str, width: int, *, keep_end: bool) -> str:
    if text_width(text) <= width:
        return text
    kept = (text[::-1] if keep_end else text)[: width - 1]
    while kept and text_width(kept) >= width:
        kept = kept[:-1]
    return "…" + kept[::-1] if keep_end else kept + "…"


def _fitted(cell: Cell, width: int, *, is_path: bool = False) -> _Line:
    """A path loses its start, and its folder is dimmed."""
    text = _cut("".join(run.text for run in _runs(cell.text)), width, keep_end=is_path)
    name_start = text.rfind("/") + 1 if is_path else 0
    return [_Run(text[:name_start], "dim"), _Run(text[name_start:], cell.tone)]


def _side_by_side(boxes: Iterable[list[_Line]], width: int) -> Iterator[_Line]:
    """Two neighbours share their lines if each fits in half the width."""
    half, waiting = (width - _GAP) // 2, list(boxes)
    while waiting:
        left = waiting.pop(0)
        yield []
        if waiting and max(map(_width, left + waiting[0])) <= half:
            right = waiting.pop(0)
            for index in range(max(len(left), len(right))):
                first, second = (box[index] if index < len(box) else [] for box in (left, right))
                yield _padded(first, half + _GAP) + second
        else:
            yield from left


def _figures(panel: Panel, width: int) -> list[_Line]:
    pairs = [(_runs(label.text), _runs(value.text, value.tone or "bold")) for label, value in panel.rows]
    needed = max(_width(label + value) for label, value in pairs) + 3
    across = max(1, min(3, (width + _GAP) // (needed + _GAP)))
    each = (width + _GAP) // across - _GAP if across > 1 else min(needed, width)
    lines: list[_Line] = []
    for index, (label, value) in enumerate(pairs):
        leader = _Run(f" {'·' * max(1, each - _width(label + value) - 2)} ", "dim")
        if index % across:
            lines[-1] += [_Run(" " * _GAP), *label, leader, *value]
        else:
            lines.append([*label, leader, *value])
    return [_padded(line, width) for line in lines]  # so that nothing is set beside them


def _bars(panel: Panel, width: int, cuts: bool) -> list[_Line]:
    half = (width - _GAP) // 2 if width >= 70 else width
    labels = [_fitted(label, width // 2 if cuts else 1000) for label, _ in panel.rows]
    label_width, count_width = max(map(_width, labels)), max(len(count.text) for _, count in panel.rows)
    length = half - label_width - count_width - 3
    if length < _SHORTEST_BAR:
        length = max(_SHORTEST_BAR, length + width - half)
    most = max(count.value for _, count in panel.rows) or 1
    lines = []
    for label, (_, count) in zip(labels, panel.rows, strict=True):
        halves = max(round(2 * length * count.value / most), count.value > 0)
        bar = _Run("━" * (halves // 2) + "╸" * (halves % 2), count.tone or "accent")
        lines.append([*_padded(label, label_width), _Run(f"  {count.text:>{count_width}} "), bar])
    return lines


def _trends(panel: Panel, width: int) -> Iterator[_Line]:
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
        yield [_Run(f"{label:{label_width}}  "), _Run(spark, "accent"), _Run(change)]
    yield []


def _narrowed(widths: list[int], room: int) -> list[int]:
    """The widest columns give way. On a screen too narrow even for that, the last ones are left out."""
    widths = [min(one, room) for one in widths]
    while sum(min(one, _SHORTEST_CUT) + 2 for one in widths) - 2 > room:
        widths.pop()
    while sum(widths) + 2 * (len(widths) - 1) > room:
        widths[widths.index(max(widths))] -= 1
    return widths


def _table(panel: Panel, width: int, cuts: bool, sheds: bool) -> list[_Line]:
    rows = [[Cell(None, column.label, "") for column in panel.columns], *panel.rows]
    widths = [max(_width(_runs(cell.text)) for cell in cells) for cells in zip(*rows, strict=True)]
    while sheds and panel.columns[len(widths) - 1].minor and sum(widths) + 2 * (len(widths) - 1) > width:
        widths.pop()
    widths = _narrowed(widths, width) if cuts else widths
    lines = []
    for row in rows:
        line: _Line = []
        for cell, column, room in zip(row, panel.columns, widths, strict=False):
            text = _fitted(cell, room, is_path=column.kind == "path")
            line += [_Run("  " * bool(line)), *_padded(text, room, right=column.kind in ("number", "trend"))]
        lines.append(line)
    lines[0] = [run._replace(style="dim") for run in lines[0]]
    return [*_trends(panel, width), *lines]


def _box(panel: Panel, width: int, cuts: bool, sheds: bool) -> list[_Line]:
    if panel.kind in ("figures", "labels"):
        lines = _figures(panel, width)
    elif panel.kind == "bars":
        lines = _bars(panel, width, cuts)
    elif panel.kind == "table":
        lines = _table(panel, width, cuts, sheds)
    elif panel.kind == "items" and panel.columns:
        lines = [_fitted(cell, width if cuts else 10_000, is_path=True) for [cell] in panel.rows]
    else:
        lines = [_runs(cell.text, cell.tone) for [cell] in panel.rows]
    title = [_runs(panel.title, "bold")] if panel.title else []
    return [*title, *lines, *([_runs(more_line(panel), "dim")] if panel.more else [])]


def _heading(title: str, width: int) -> list[_Line]:
    text = _runs(title, "heading")
    return [[], [*text, _Run(" " + "─" * (width - _width(text) - 1), "dim")]]


def _sections(sections: Iterable[Section], audience: Audience, screen: Screen) -> Iterator[_Line]:
    width, cuts = screen.width - len(_INDENT), screen.cuts and not audience.verbose
    for section, panels in audience.sections(sections):
        yield from _heading(section.title, screen.width)
        _, *lines = _side_by_side((_box(panel, width, cuts, screen.sheds) for panel in panels), width)
        yield from ([_Run(_INDENT), *line] for line in lines)


def _score(status: Status, width: int) -> Iterator[_Line]:
    score, inner = status.score, width - 6
    about = _Run(f" {status.workspace.profile.name} · {status.today} ", "dim")
    name = _Run(f" {_cut(printable(status.name), max(inner - len(about.text), 8), keep_end=True)} ", "bold")
    yield [
        _Run("╭─", "dim"),
        name,
        _Run("─" * (width - 4 - _width([name, about])), "dim"),
        about,
        _Run("─╮", "dim"),
    ]
    verdict = [
        _Run(str(score.value), score.band.tone),
        _Run("/100  ", "dim"),
        _Run(score.band.name, score.band.tone),
    ]
    length = inner - _width(verdict) - 3
    filled = round(length * score.value / 100)
    gauge = [_Run("   "), _Run("█" * filled, score.band.tone), _Run("░" * (length - filled), "dim")]
    deductions = [[_Run(f"{points:>6}  ", "bold"), *_runs(one.reason)] for points, one in charged(score)]
    body: Sequence[_Line] = [[], verdict + gauge, [], *deductions, *([[]] if deductions else [])]
    yield from ([_Run("│  ", "dim"), *_padded(line, inner), _Run("  │", "dim")] for line in body)
    yield [_Run(f"╰{'─' * (width - 2)}╯", "dim")]


def _actions(status: Status, width: int) -> Iterator[_Line]:
    yield from _heading(status.actions_title, width)
    for number, action in enumerate(status.actions, 1):
        yield [_Run(f"{_INDENT}{number}. ", "dim"), *_runs(action.text, "bold")]
        if action.command:
            yield [_Run(f"{_INDENT}   "), _Run(printable(action.command), "accent")]


def _painted(lines: Iterable[_Line], colour: bool) -> str:
    texts = (
        "".join(paint(text, style, colour) if style and text.strip() else text for text, style in line)
        for line in lines
    )
    return "\n".join(text.rstrip() for text in texts).lstrip("\n") + "\n"


def sections_text(sections: Iterable[Section], audience: Audience, screen: Screen) -> str:
    return _painted(_sections(sections, audience, screen), screen.colour)


def render_dashboard(status: Status, verbose: bool, screen: Screen) -> str:
    """The score comes again at the end, which is all that a long report leaves on the screen."""
    sections = _sections(status.sections, Audience(status.show_path, verbose), screen)
    score = status.score
    last = [_Run("Score "), _Run(f"{score.value}/100, {score.band.name}", score.band.tone)]
    lines = (*_score(status, screen.width), *sections, *_actions(status, screen.width), [], last)
    return _painted(lines, screen.colour)
