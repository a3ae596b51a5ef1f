"""The status report as a dashboard for a terminal."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate

from rich.console import Group, RenderableType
from rich.panel import Panel as Frame
from rich.text import Text

from vault_lint.model.sections import Block, Breakdown, Cell, Figures, Items, Section, Table, Verbatim
from vault_lint.reports.panels import DisplayOptions, Screen, shown_deductions
from vault_lint.reports.sections_text import drawn_sections, fitted, printed, styled, titled
from vault_lint.reports.terminal import printable
from vault_lint.status.status import Status

_MOST_LINES = 80
_BRIEF_ROWS = 5
_MINOR_SECTIONS = ("contents", "graph", "tags")  # they describe the vault, and ask for nothing


def _score(status: Status, width: int) -> Frame:
    score, tone = status.score, status.score.band.tone
    verdict = Text.assemble((str(score.value), tone), ("/100  ", "dim"), (score.band.name, tone), "   ")
    length = width - 6 - verdict.cell_len
    filled = round(length * score.value / 100)
    gauge = Text.assemble(verdict, ("█" * filled, tone), ("░" * (length - filled), "dim"))
    deductions = [
        styled(f"{points:>6}  ", "bold") + styled(deduction.reason)
        for points, deduction in shown_deductions(score)
    ]
    return Frame(
        Group(gauge, *([Text(), *deductions] if deductions else [])),
        title=Text(fitted(Cell(None, status.name), width - 6, is_path=True).plain, "bold not dim"),
        title_align="left",
        subtitle=Text(f"{status.kind} · {status.today}"),
        subtitle_align="right",
        border_style="dim",
        padding=(1, 2),
    )


def _actions(status: Status) -> Iterator[Text]:
    for number, action in enumerate(status.actions, 1):
        yield Text.assemble((f"{number}. ", "dim"), styled(action.text, "bold"))
        if action.command:
            yield Text.assemble("   ", (printable(action.command), "accent"))


def _height(lines: Iterable[RenderableType], screen: Screen) -> int:
    """How many rows the lines and rules take. A terminal wraps long lines."""
    widths = (line.cell_len if isinstance(line, Text) and screen.truncates else 0 for line in lines)
    return sum(max(1, -(-width // screen.width)) for width in widths)


def _fits(sections: Iterable[Section], display: DisplayOptions, screen: Screen, room: int) -> bool:
    heights = (_height([line], screen) for line in drawn_sections(sections, display, screen))
    return all(height <= room for height in accumulate(heights))


def _shortened(
    sections: Sequence[Section], display: DisplayOptions, screen: Screen, room: int
) -> list[Section]:
    """What fits of the sections in so many rows: first their figures, then the start of each list."""
    places = [(at, index) for at, section in enumerate(sections) for index in range(len(section.blocks))]
    kept: dict[tuple[int, int], Block] = {}

    def chosen(at: int) -> Section:
        return sections[at]._replace(blocks=[kept[place] for place in sorted(kept) if place[0] == at])

    def height_of(at: int) -> int:
        return _height(drawn_sections([chosen(at)], display, screen), screen)

    def rank(place: tuple[int, int]) -> tuple[bool, bool]:
        section = sections[place[0]]
        return not isinstance(section.blocks[place[1]], Figures), section.key in _MINOR_SECTIONS

    heights = list(map(height_of, range(len(sections))))
    for at, index in sorted(places, key=rank):
        block = sections[at].blocks[index]
        if isinstance(block, Table | Items | Breakdown):
            panel = display.panel(capped := block._replace(cap=_BRIEF_ROWS))
            block = capped if panel and panel.more > 1 else block  # "1 more" would take that row's place
        kept[at, index] = block
        if sum(heights) - heights[at] + (height := height_of(at)) <= room:
            heights[at] = height
        else:
            del kept[at, index]
    return list(map(chosen, range(len(sections))))


def render_dashboard(status: Status, verbose: bool, screen: Screen) -> str:
    """The score and the next actions, then the sections. A history is never cut, since it was asked for."""
    display, score = DisplayOptions(status.show_path, verbose), status.score
    top = (_score(status, screen.width), *titled(status.actions_title, _actions(status)))
    last = Text.assemble("\nScore ", (f"{score.value}/100, {score.band.name}", score.band.tone))
    sections = [section for section in status.sections if section.key != "history"]
    history = status.sections[len(sections) :]

    def drawn(shown: Sequence[Section]) -> str:
        return printed((*top, *drawn_sections(shown, display, screen), last), screen)

    def room() -> int:
        return _MOST_LINES - _height(Text.from_ansi(drawn([])).split(), screen)

    if not verbose and not _fits(sections, display, screen, room()):
        last += styled(Verbatim(". `--verbose` shows the whole report."))
        sections = _shortened(sections, display, screen, room())
    return drawn([*sections, *history])
