"""The status report as a dashboard for a terminal."""

from collections.abc import Iterator

from rich.console import Group
from rich.panel import Panel as Frame
from rich.text import Text

from vault_lint.model.sections import Cell
from vault_lint.reports.panels import DisplayOptions, Screen, shown_deductions
from vault_lint.reports.sections_text import drawn_sections, fitted, printed, styled, titled
from vault_lint.reports.terminal import printable
from vault_lint.status.status import Status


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


def render_dashboard(status: Status, verbose: bool, screen: Screen) -> str:
    """The score comes again at the end, which is all that a long report leaves on the screen."""
    sections = drawn_sections(status.sections, DisplayOptions(status.show_path, verbose), screen)
    actions, score = titled(status.actions_title, _actions(status)), status.score
    last = Text.assemble("\nScore ", (f"{score.value}/100, {score.band.name}", score.band.tone))
    return printed((_score(status, screen.width), *sections, *actions, last), screen)
