"""The status report as a dashboard for a terminal."""

from collections.abc import Callable, Iterator, Sequence

from rich.console import Group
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
        subtitle=Text(f"{status.workspace.profile.name} · {status.today}"),
        subtitle_align="right",
        border_style="dim",
        padding=(1, 2),
    )


def _actions(status: Status) -> Iterator[Text]:
    for number, action in enumerate(status.actions, 1):
        yield Text.assemble((f"{number}. ", "dim"), styled(action.text, "bold"))
        if action.command:
            yield Text.assemble("   ", (printable(action.command), "accent"))


def _height(text: str, screen: Screen) -> int:
    """How many rows the text takes. A terminal wraps long lines."""
    lines = Text.from_ansi(text).split()
    return sum(max(1, -(-line.cell_len // screen.width)) if screen.truncates else 1 for line in lines)


def _shortened(
    sections: Sequence[Section], display: DisplayOptions, fits: Callable[[list[Section]], bool]
) -> list[Section]:
    """What fits of the sections: first their figures, then the start of each list."""
    places = [(at, index) for at, section in enumerate(sections) for index in range(len(section.blocks))]
    kept: dict[tuple[int, int], Block] = {}

    def chosen() -> list[Section]:
        return [
            section._replace(blocks=[kept[place] for place in sorted(kept) if place[0] == at])
            for at, section in enumerate(sections)
        ]

    def rank(place: tuple[int, int]) -> tuple[bool, bool]:
        section = sections[place[0]]
        return not isinstance(section.blocks[place[1]], Figures), section.key in _MINOR_SECTIONS

    for at, index in sorted(places, key=rank):
        block = sections[at].blocks[index]
        if isinstance(block, Table | Items | Breakdown):
            panel = display.panel(capped := block._replace(cap=_BRIEF_ROWS))
            block = capped if panel and panel.more > 1 else block  # "1 more" would take that row's place
        kept[at, index] = block
        if not fits(chosen()):
            del kept[at, index]
    return chosen()


def render_dashboard(status: Status, verbose: bool, screen: Screen) -> str:
    """The score and the next actions, then the sections. A history is never cut, since it was asked for."""
    display, score = DisplayOptions(status.show_path, verbose), status.score
    top = (_score(status, screen.width), *titled(status.actions_title, _actions(status)))
    last = Text.assemble("\nScore ", (f"{score.value}/100, {score.band.name}", score.band.tone))
    sections = [section for section in status.sections if section.key != "history"]
    history = status.sections[len(sections) :]

    def drawn(shown: Sequence[Section]) -> str:
        return printed((*top, *drawn_sections(shown, display, screen), last), screen)

    def fits(shown: Sequence[Section]) -> bool:
        return _height(drawn(shown), screen) <= _MOST_LINES

    if not verbose and not fits(sections):
        last += styled(Verbatim(". `--verbose` shows the whole report."))
        sections = _shortened(sections, display, fits)
    return drawn([*sections, *history])
