"""Answer the questions of `fix --interactive` at random, for the property tests and the planner's fuzzer."""

from contextlib import suppress
from functools import partial

from vault_lint.model.errors import VaultLintError
from vault_lint.refactor import choices
from vault_lint.refactor.allowing import add_allowances
from vault_lint.refactor.deciding import Decisions

MOST_DECISIONS = 6


def answers(decisions, question):
    vault, first = decisions.workspace.vault, question.diagnostics[0]
    acts = [
        lambda _, act=act, some=some: act(some)
        for act in (decisions.skip, decisions.lower, decisions.accept_fixes)
        for some in (question.diagnostics, question.alike)
    ]
    if choices.needs_target(first):
        targets = choices.candidates(vault, first, first.link) + choices.all_targets(vault, first)[:2]
        acts += [decisions.unlink, *(partial(decisions.link_to, target=target) for target in targets)]
    if first.link and first.link_trouble == "missing":
        path = choices.new_note_path(vault, first.path, first.link)
        acts += [decisions.allow_missing, partial(decisions.create, path=path)]
    return acts


def decide_at_random(draft, workspace, pick):
    """Returns the vault under its new config. A decision that is refused must change nothing."""
    decisions = Decisions(draft, workspace)
    for _ in range(MOST_DECISIONS):
        if not (question := decisions.next_question()):
            break
        changes, count = draft.changes, decisions.count
        with suppress(VaultLintError):
            pick(answers(decisions, question))(question)
            if pick(range(5)) < 4:
                continue
            decisions.undo_last()
        assert (draft.changes, decisions.count) == (changes, count)
    return add_allowances(draft, workspace, decisions.allowances)
