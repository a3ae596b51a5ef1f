"""What only a finding that is shown needs: its line and column, its advice, and its fix."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from vault_lint.model.counting import grouped
from vault_lint.model.diagnostic import Diagnostic, Safety
from vault_lint.model.errors import SpliceError
from vault_lint.model.note import UNSURE
from vault_lint.model.plan import Fix
from vault_lint.rules.rule import CostlyFixer, Fixer
from vault_lint.rules.safety import is_allowed
from vault_lint.vault.results import record_each
from vault_lint.vault.vault import Vault
from vault_lint.workspace.checker import Checker
from vault_lint.workspace.severity import is_unwritten


class Detail(NamedTuple):
    start: tuple[int, int]  # line and column
    end: tuple[int, int]
    source_line: str
    advice: str
    fix: Safety | None
    is_unwritten: bool  # an error about a link to a note that was perhaps never written


def _fixers(checker: Checker, diagnostic: Diagnostic) -> list[Fixer]:
    """The profile's fix is tried first."""
    name = diagnostic.rule
    rule = checker.levels.rules[name]
    if (diagnostic.link or diagnostic.trouble) and not checker.vault.readers.allow_fixes(diagnostic.path):
        return []  # its links mean something else
    if rule.fix_on_request and name not in checker.levels.requested:
        return []
    return [fixer for fixer in (checker.profile.fixers.get(name), rule.fix) if fixer]


def _changes_anything(vault: Vault, fix: Fix) -> bool:
    return bool(fix.moves) or any(vault.text(path)[start:end] != text for path, start, end, text in fix.edits)


def fix_for(checker: Checker, diagnostic: Diagnostic) -> Fix | None:
    return _first_fix(checker.vault, diagnostic, _fixers(checker, diagnostic))


def _first_fix(vault: Vault, diagnostic: Diagnostic, fixers: Iterable[Fixer]) -> Fix | None:
    for fixer in fixers:
        try:
            fix = fixer(vault, diagnostic)
        except SpliceError:
            continue
        if fix and vault.is_outside(diagnostic.about or ""):
            continue  # it would spell out that file's path
        if fix and fix.moves and not vault.readers.allow_fixes(diagnostic.path):
            continue  # and so do its names
        if fix and _changes_anything(vault, fix):
            if not is_allowed(vault, diagnostic, fix):
                return None
            safety = "unsafe" if _is_unsure(vault, diagnostic) else fix.safety
            return fix._replace(rule=fix.rule or diagnostic.rule, safety=safety)
    return None


def _is_unsure(vault: Vault, diagnostic: Diagnostic) -> bool:
    """Whether the link may be right as it is. One that barely reaches its file since a rename is not."""
    if diagnostic.kind != UNSURE or diagnostic.trouble != "unportable" or diagnostic.link is None:
        return diagnostic.kind == UNSURE
    from vault_lint.links.history import renamed_page

    renamed = renamed_page(vault, diagnostic.path, diagnostic.link)
    return renamed is None or renamed != diagnostic.about


def may_have_fix(checker: Checker, diagnostic: Diagnostic) -> bool:
    return bool(_fixers(checker, diagnostic))


def _safety_of(checker: Checker, diagnostic: Diagnostic) -> Safety | None:
    fixers = _fixers(checker, diagnostic)
    if fixers and isinstance(fixers[0], CostlyFixer):
        if safety := fixers[0].safety(checker.vault, diagnostic):
            return safety
        fixers = fixers[1:]
    fix = _first_fix(checker.vault, diagnostic, fixers)
    return fix.safety if fix else None


def advice_for(checker: Checker, diagnostic: Diagnostic) -> str:
    advise = checker.levels.rules[diagnostic.rule].advice
    if diagnostic.advice is not None:
        return diagnostic.advice
    return advise(checker.vault, diagnostic) if advise else ""


def _detail(checker: Checker, diagnostic: Diagnostic, with_fix: bool) -> tuple[Any, ...]:
    start = end = (1, 1)
    source_line = ""
    if (span := checker.vault.span_of(diagnostic.path, diagnostic.at)) and span.end:
        lines = checker.vault.lines(diagnostic.path)
        start, end = lines.position(span.start), lines.position(span.end)
        source_line = lines.line(start[0])
    fix = _safety_of(checker, diagnostic) if with_fix else None
    is_ahead = diagnostic.severity == "error" and is_unwritten(checker.vault, diagnostic)
    return start, end, source_line, advice_for(checker, diagnostic), fix, is_ahead


def details(
    checker: Checker, diagnostics: Iterable[Diagnostic], *, with_fixes: bool
) -> Iterator[tuple[Diagnostic, Detail]]:
    """Each diagnostic with its detail. Details are stored by file, with the checker's other results."""

    def key(found: Diagnostic) -> tuple[Any, ...]:
        place = found.rule, found.at and tuple(found.at), found.about
        return *place, with_fixes, found.message, found.kind, found.severity, found.advice

    def compute(path: str) -> dict[Any, Any]:
        return {key(found): _detail(checker, found, with_fixes) for found in by_path[path]}

    vault, results = checker.vault, checker.details
    by_path = grouped((found.path, found) for found in diagnostics)
    missing = [
        path
        for path, some in by_path.items()
        if not (results.values.get(path) or {}).keys() >= set(map(key, some))
    ]
    for path, (computed, keys) in record_each(vault, compute, missing, vault.reading):
        results.put(path, computed, keys)
    for path, some in by_path.items():
        known = results.values.get(path) or {}
        yield from ((found, Detail(*known[key(found)])) for found in some)
