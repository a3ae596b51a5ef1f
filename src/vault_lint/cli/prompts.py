"""The prompts of `fix --interactive`, the only module that loads prompt_toolkit. Ctrl-C ends any of them."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from prompt_toolkit import Application, PromptSession
from prompt_toolkit.completion import CompleteEvent, Completer, Completion
from prompt_toolkit.data_structures import Point
from prompt_toolkit.document import Document
from prompt_toolkit.formatted_text import ANSI
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent
from prompt_toolkit.layout import FormattedTextControl, Layout, Window

from vault_lint.reports.terminal import paint, printable

_MAX_COMPLETIONS = 50


class Choice(NamedTuple):
    key: str
    text: str
    remark: str = ""


def choose(heading: Sequence[str], choices: Sequence[Choice], default: str, colour: bool) -> str:
    """Show a menu and return the chosen key. The user presses that key, or the arrows and Enter.

    `heading` must be printable already. The menu is erased afterwards.
    """
    at = [choice.key for choice in choices].index(default)
    keys = KeyBindings()

    def line(index: int, choice: Choice) -> str:
        text = paint(printable(choice.text), "bold", colour and index == at)
        remark = paint(f"  {printable(choice.remark)}" if choice.remark else "", "dim", colour)
        return f"{'>' if index == at else ' '} {paint(choice.key, 'accent', colour)}  {text}{remark}"

    def move(event: KeyPressEvent) -> None:
        nonlocal at
        at = (at + (1 if event.key_sequence[0].key == "down" else -1)) % len(choices)

    for arrow in ("up", "down"):
        keys.add(arrow)(move)
    for choice in choices:
        keys.add(choice.key)(lambda event: event.app.exit(result=event.data))
    keys.add("enter")(lambda event: event.app.exit(result=choices[at].key))
    for stop in ("c-c", "c-d", "<sigint>"):
        keys.add(stop)(lambda event: event.app.exit(exception=KeyboardInterrupt()))
    control = FormattedTextControl(
        lambda: ANSI("\n".join([*heading, *(line(*pair) for pair in enumerate(choices))])),
        get_cursor_position=lambda: Point(0, len(heading) + at),
    )
    window = Window(control, wrap_lines=True, dont_extend_height=True, always_hide_cursor=True)
    return Application[str](Layout(window), key_bindings=keys, erase_when_done=True).run()


class _Search(Completer):
    def __init__(self, find: Callable[[str], Sequence[str]]) -> None:
        self._find = find

    def get_completions(self, document: Document, event: CompleteEvent) -> Iterator[Completion]:
        for text in self._find(document.text)[:_MAX_COMPLETIONS]:
            yield Completion(text, -len(document.text_before_cursor), printable(text))


def ask(question: str, default: str = "", find: Callable[[str], Sequence[str]] | None = None) -> str:
    """Read a line of text, or return "" after Escape. `find` gives completions for the text so far."""
    keys = KeyBindings()
    keys.add("escape", eager=True)(lambda event: event.app.exit(result=""))
    session = PromptSession[str](
        completer=_Search(find) if find else None, key_bindings=keys, erase_when_done=True
    )
    try:
        return session.prompt(f"{printable(question)}: ", default=default).strip()
    except EOFError:
        raise KeyboardInterrupt from None
