"""The score of any vault, and what to do about it."""

from collections.abc import Iterable, Iterator
from itertools import islice

from vault_lint.common.sections import Action, Deduction, Score
from vault_lint.engine.checker import Checker
from vault_lint.engine.details import details, may_have_fix
from vault_lint.model.diagnostic import Diagnostic
from vault_lint.model.text import counted
from vault_lint.profiles.blocks import merge_command
from vault_lint.status.facts import StatusFacts, is_broken_link

_MOST_RULES_NAMED = 4
_MANY_LINKS = 10
_MOST_TWINS = 2


def general_score(facts: StatusFacts) -> Score:
    """100 − 50·min(1, 5E) − 10·min(1, 5W) − 20·min(1, 2O) − 20·S, each letter a share of the notes."""

    def deduction(key: str, state: str, notes: int, most: int, steepness: int) -> Deduction:
        points = most * min(1, steepness * notes / len(facts.notes)) if notes else 0
        return Deduction(key, f"{counted(notes, 'note')} {state}", notes, points)

    return Score(
        (
            deduction("errors", "with an error", facts.notes_with("error"), 50, 5),
            deduction("warnings", "with a warning", facts.notes_with("warning"), 10, 5),
            deduction("orphans", "that nothing links to", len(facts.orphans), 20, 2),
            deduction("stale", "past the review budget", facts.past_set_budget, 20, 1),
        )
    )


def _check(diagnostics: Iterable[Diagnostic]) -> str:
    rules = sorted({diagnostic.rule for diagnostic in diagnostics})
    return "vault-lint check" + (f" --select {','.join(rules)}" if len(rules) <= _MOST_RULES_NAMED else "")


def fix_actions(checker: Checker, facts: StatusFacts) -> list[Action]:
    # Errors and warnings all go in, so that `check` and `status` share the stored details.
    asked = [one for one in facts.diagnostics if one.severity != "info" or may_have_fix(checker, one)]
    count = sum(detail.fix == "safe" for _, detail in details(checker, asked, with_fixes=True))
    return [Action(f"Repair {counted(count, 'finding')} automatically", "vault-lint fix")] if count else []


def general_actions(facts: StatusFacts) -> Iterator[Action]:
    """The actions for any vault, most urgent first."""
    others = [diagnostic for diagnostic in facts.diagnostics if not is_broken_link(diagnostic)]
    if broken := facts.broken_links:
        command = "vault-lint fix --interactive" if len(broken) >= _MANY_LINKS else _check(broken)
        yield Action(f"Repair {counted(len(broken), 'broken link')}", command)
    if errors := [diagnostic for diagnostic in others if diagnostic.severity == "error"]:
        yield Action(f"Fix {counted(len(errors), 'other error' if broken else 'error')}", _check(errors))
    if facts.past_set_budget:
        yield Action(f"Re-read {counted(facts.past_set_budget, 'overdue note')}", "vault-lint review")
    if facts.bad_dates:
        yield Action(f"Rewrite {counted(len(facts.bad_dates), 'unreadable date')}", "vault-lint review")
    if warnings := [diagnostic for diagnostic in others if diagnostic.severity == "warning"]:
        yield Action(f"Look at {counted(len(warnings), 'warning')}", _check(warnings))
    for tag, twin in islice(facts.single_tags.items(), _MOST_TWINS):
        if twin:
            yield Action(f"Merge the tag {tag} into {twin}", merge_command(tag, twin))
    chores = (
        ("Link or archive", len(facts.orphans), "orphan", "orphan-note"),
        ("Resolve", len(facts.open_callouts), "open callout", "open-callout"),
        ("Write", 0 if broken else len(facts.wanted), "wanted note", "broken-link"),
        ("Embed or delete", len(facts.unused_attachments), "unused attachment", "unused-attachment"),
    )
    for verb, count, noun, rule in chores:
        if count:
            yield Action(f"{verb} {counted(count, noun)}", f"vault-lint check --select {rule}")


def idle_action(facts: StatusFacts, has_config: bool) -> Action:
    """The action for a vault that has nothing to fix."""
    if not facts.notes:
        return Action("No notes were found; name the vault's folder", "vault-lint status --vault FOLDER")
    if has_config:
        return Action("Nothing needs fixing", "")
    return Action("Nothing needs fixing; to keep it that way, check before each commit", "vault-lint init")
