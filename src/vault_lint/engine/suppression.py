"""Drop the faults that a comment covers, and keep `unused-suppression` for the comments that cover none."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from functools import cache, partial
from operator import attrgetter

from vault_lint.model.finding import Fault
from vault_lint.model.groups import grouped
from vault_lint.model.note import Suppression, kind_of
from vault_lint.model.text import Span
from vault_lint.profiles import rule_name_problem
from vault_lint.rules.rule import Rule
from vault_lint.vault.vault import Vault

UNUSED = "unused-suppression"
Raw = tuple[Rule, Fault]


def _comments(vault: Vault, path: str) -> dict[tuple[str, bool], list[Suppression]]:
    """By rule and by whether they cover the whole file, in the order of what they cover."""
    if kind_of(path) is None or path not in vault.snapshot.files:
        return {}
    if "suppressions" not in vault.summary(path).traits:
        return {}
    ordered = sorted(vault.note(path).suppressions, key=attrgetter("covers_end", "covers_start"))
    return grouped(((name, one.whole_file), one) for one in ordered for name in one.rules.split(","))


def unsuppressed(vault: Vault, raw: Iterable[Raw], ran: set[str]) -> Iterator[Raw]:
    comments_in = cache(partial(_comments, vault))

    def covering(rule: Rule, fault: Fault) -> list[Suppression]:
        if not (comments := comments_in(fault.path)):
            return []
        found = comments.get((rule.name, True), [])
        if of_lines := comments.get((rule.name, False)):
            offset = (vault.span_of(fault.path, fault.at) or Span(1, 1)).start
            first = last = bisect_left(of_lines, offset, key=attrgetter("covers_end"))
            while last < len(of_lines) and of_lines[last].covers_start <= offset:
                last += 1
            return found + of_lines[first:last]
        return found

    used: set[tuple[str, int, str]] = set()
    candidates = []
    for rule, fault in raw:
        if rule.name == UNUSED:
            candidates.append((rule, fault))
        elif found := covering(rule, fault):
            used.update((fault.path, comment.start, rule.name) for comment in found)
        else:
            yield rule, fault
    for rule, fault in candidates:
        assert isinstance(fault.at, Span)
        name = fault.subject
        if name == UNUSED or (fault.path, fault.at.start, name) in used or covering(rule, fault):
            continue
        if name and (problem := rule_name_problem(name)):
            yield rule, fault._replace(message=problem)
        elif name in ran or not name:
            yield rule, fault
