"""`fix --interactive`: ask about each cause, then show one diff and make one write.

This is the only module that loads prompt_toolkit. Ctrl-C ends any prompt.
"""

import shutil
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from prompt_toolkit import Application, PromptSession
from prompt_toolkit.completion import CompleteEvent, Completer, Completion
from prompt_toolkit.data_structures import Point
from prompt_toolkit.document import Document
from prompt_toolkit.formatted_text import ANSI
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent
from prompt_toolkit.layout import FormattedTextControl, Layout, Window

from vault_lint.cli.console import emit, wants_colour
from vault_lint.cli.reporting import build_report, has_failed
from vault_lint.cli.writing import WriteFlags, apply_draft, print_diff
from vault_lint.gate.baseline import check_whole
from vault_lint.model.errors import VaultLintError
from vault_lint.model.note import UNSURE, is_attachment
from vault_lint.model.text import counted
from vault_lint.refactor import choices
from vault_lint.refactor.allowing import add_allowances, config_path
from vault_lint.refactor.deciding import Decisions, Question, pattern_for
from vault_lint.refactor.fix import unlink
from vault_lint.reports import plans
from vault_lint.reports.terminal import paint, printable
from vault_lint.reports.text import excerpt, extent, headline, summary_lines
from vault_lint.workspace.results import cause_of
from vault_lint.workspace.workspace import Workspace
from vault_lint.write.commit import check_committable
from vault_lint.write.draft import Draft

_MAX_COMPLETIONS = 50
_SHOWN_PLACES = 2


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


class Offer(NamedTuple):
    """One line of the menu."""

    choice: Choice
    act: Callable[[], str | None]  # one that prompts returns what it did, or "" if the user cancelled
    done: str = ""  # what to print after any other


def _search(decisions: Decisions, question: Question) -> str:
    find = partial(choices.matching, choices.all_targets(decisions.workspace.vault, question.diagnostics[0]))
    typed = ask("Search (Enter picks the first, Esc goes back)", find=lambda text: [*map(str, find(text))])
    if not typed:
        return ""
    if not (targets := find(typed)):
        raise VaultLintError(f'nothing matches "{typed}"')
    decisions.link_to(question, targets[0])
    return f"linked to {targets[0]}"


def _create(decisions: Decisions, question: Question, default: str) -> str:
    if path := ask("Create", default):
        decisions.create(question, path)
    return path and f"created {path}"


def _allow_pattern(decisions: Decisions, question: Question) -> str:
    default = pattern_for(question.diagnostics[0])
    if pattern := ask("Allow (as in .gitignore, such as Daily/* or 20??-*)", default):
        decisions.allow_missing(question, pattern)
    return pattern and f"allowed {pattern}"


def _repairs(decisions: Decisions, question: Question) -> Iterator[Offer]:
    vault, first = decisions.workspace.vault, question.diagnostics[0]
    if (first.trouble == "block" or not choices.needs_target(first)) and (fix := decisions.fix(first)):
        accept = partial(decisions.accept_fixes, question.diagnostics)
        yield Offer(Choice("f", f"Fix: {fix.title}"), accept, "fixed")
    link = first.link
    if link is None or not choices.needs_target(first) or not vault.readers.allow_fixes(first.path):
        return
    for number, target in enumerate(choices.candidates(vault, first, link), 1):
        text = f"#{target.fragment}" if target.fragment else target.path  # the message names the note
        choice = Choice(str(number), text, target.why)
        yield Offer(choice, partial(decisions.link_to, question, target), f"linked to {target}")
    yield Offer(Choice("/", "Search for another"), partial(_search, decisions, question))
    if first.trouble == "missing" and not is_attachment(link.path):
        path = choices.new_note_path(vault, first.path, link)
        yield Offer(Choice("c", "Create the note", path), partial(_create, decisions, question, path))
    is_dead = first.kind != UNSURE and first.trouble != "ambiguous"
    if is_dead and any(unlink(vault, diagnostic) for diagnostic in question.diagnostics):
        yield Offer(Choice("u", "Unlink", "keeps the text"), partial(decisions.unlink, question), "unlinked")


def _allowances(decisions: Decisions, question: Question) -> Iterator[Offer]:
    first = question.diagnostics[0]
    if config_path(decisions.workspace) is None:
        return
    if first.link_trouble == "missing":
        choice = Choice("a", "Allow it in the config", "allow-missing")
        yield Offer(choice, partial(decisions.allow_missing, question), "allowed")
        yield Offer(Choice("p", "Allow a pattern"), partial(_allow_pattern, decisions, question))
        if (count := decisions.unwritten_errors()) > 1:
            choice = Choice("w", f"Make all {count:,} links to unwritten notes warnings", "unwritten-links")
            yield Offer(choice, decisions.allow_unwritten, f"{count:,} errors are warnings now")
    elif question.group.finding.severity == "error":
        files = counted(len({diagnostic.path for diagnostic in question.diagnostics}), "file")
        choice = Choice("a", "Allow it in the config", f"{first.rule} only warns in {files}")
        yield Offer(choice, partial(decisions.lower, question.diagnostics), f"a warning in {files}")


def _for_all_alike(decisions: Decisions, question: Question) -> Iterator[Offer]:
    """Yield the answers for all causes with this one's rule, under the capital of the answer for one."""
    alike, rule = question.alike, question.group.cause.rule
    if len(alike) == len(question.diagnostics):
        return
    firsts = {cause_of(fault): fault for fault in reversed(alike)}
    with_fix = {cause for cause, fault in firsts.items() if decisions.fix(fault)}
    guessed = [fault for fault in alike if cause_of(fault) in with_fix]
    if question.group.cause in with_fix and len(with_fix) > 1:
        choice = Choice("F", f"Take the likely fix for {len(guessed):,} of {rule}", "you see the diff first")
        yield Offer(choice, partial(decisions.accept_fixes, guessed), f"{len(guessed):,} like it fixed")
    rest = [fault for fault in alike if cause_of(fault) not in with_fix]
    can_allow = question.group.finding.severity == "error" and config_path(decisions.workspace)
    if can_allow and question.group.cause not in with_fix and len(rest) > len(question.diagnostics):
        are_missing = all(fault.link_trouble == "missing" for fault in rest)
        how = "allow-missing" if are_missing else "it only warns in their files"
        choice = Choice("A", f"Allow all {len(rest):,} of {rule} that have no likely fix", how)
        allow = decisions.allow_all_missing if are_missing else decisions.lower
        yield Offer(choice, partial(allow, rest), f"{len(rest):,} like it allowed")
    choice = Choice("S", f"Skip all {len(alike):,} of {rule}")
    yield Offer(choice, partial(decisions.skip, alike), f"{len(alike):,} like it skipped")


def _heading(question: Question, colour: bool) -> list[str]:
    group, (width, height) = question.group, shutil.get_terminal_size()
    progress = f"{counted(question.causes_left, 'cause')} and {counted(question.errors_left, 'error')} left"
    lines = ["", paint(f"{progress}. This one has {extent(group)}.", "dim", colour), headline(group, colour)]
    for place in group.places[: _SHOWN_PLACES if height > 30 else 1]:
        lines.append(printable(f"  {place.finding.path}:{place.finding.line}"))
        lines += excerpt(place, colour, max(width - 12, 20))[:2] if place.source_line.strip() else []
    return [*lines, ""]


def _ask_all(decisions: Decisions, colour: bool) -> bool:
    """Ask about each cause. Return False if the user chose to finish early."""
    while question := decisions.next_question():
        offers = [*_repairs(decisions, question), *_allowances(decisions, question)]
        offers.append(Offer(Choice("s", "Skip"), partial(decisions.skip, question.diagnostics), "skipped"))
        offers += _for_all_alike(decisions, question)
        if decisions.count:
            offers.append(Offer(Choice("b", "Back"), decisions.undo_last, "reverted the last decision"))
        by_key = {offer.choice.key: offer for offer in offers}
        menu = [offer.choice for offer in offers]
        menu.append(Choice("q", "Finish here", "Ctrl-C quits without writing"))
        first = question.diagnostics[0]
        # Enter alone skips, unless the first candidate is a likely one.
        is_likely = "1" in by_key and first.trouble != "ambiguous" and decisions.fix(first)
        key = choose(_heading(question, colour), menu, menu[0].key if is_likely else "s", colour)
        if key == "q":
            return False
        subject = "" if key == "b" else f"{first.link.target if first.link else first.rule}: "
        try:
            if done := by_key[key].act() or by_key[key].done:
                emit(f"{printable(subject)}{paint(printable(done), 'good', colour)}\n")
        except VaultLintError as error:
            _print_refusal(error, colour)
    return True


def _print_refusal(error: VaultLintError, colour: bool) -> None:
    emit("".join(paint(printable(line), "error", colour) + "\n" for line in str(error).splitlines()))


def _can_commit(draft: Draft, colour: bool) -> bool:
    try:
        check_committable(draft)
    except VaultLintError as error:
        _print_refusal(error, colour)
        return False
    return True


def fix_interactively(draft: Draft, workspaces: Sequence[Workspace], title: str, flags: WriteFlags) -> int:
    colour, asked, wants_more = wants_colour(None), [], True
    for workspace in workspaces:
        fixed = len(draft.applied)
        asked.append(decisions := Decisions(draft, workspace))
        if count := len(draft.applied) - fixed:
            emit(f"Applied {counted(count, 'safe fix', 'safe fixes')} without asking.\n")
        wants_more = wants_more and _ask_all(decisions, colour)
    results = [check_whole(add_allowances(draft, made.workspace, made.allowances)) for made in asked]
    report = build_report(results, with_info=False)._replace(after="your choices" if draft.changes else "")
    print_diff(plans.describe(draft, {}, dry_run=True), None)
    if draft.changes and not flags.dry_run:
        write = f"Write {counted(len(draft.changes), 'file')}"
        if flags.commit and not _can_commit(draft, colour):  # refusing now would lose all the answers
            flags, write = flags._replace(commit=False), f"{write} without committing"
        menu = [Choice("y", write), Choice("n", "Write nothing")]
        if choose([""], menu, "y", colour) == "n":
            emit("Nothing was written.\n")
            return 1
    plan = apply_draft(draft, title, flags)
    made = [f"{counted(count, 'decision')}."] if (count := sum(answers.count for answers in asked)) else []
    emit("\n".join(["", *made, *plans.summary_lines(plan), *summary_lines(report, colour), ""]))
    return int(has_failed(report) or plan.is_rejected or (flags.dry_run and bool(draft.changes)))
