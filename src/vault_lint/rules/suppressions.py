"""The comments that suppress findings, and the rules about hiding findings."""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator
from operator import attrgetter

from vault_lint.model.counting import grouped
from vault_lint.model.diagnostic import Diagnostic
from vault_lint.model.note import Suppression
from vault_lint.model.text import Span
from vault_lint.rules.rule import Context, rule


@rule("warning")
def unused_suppression(ctx: Context) -> Iterator[Diagnostic]:
    """A `vault-lint: ignore[…]` comment that hides nothing, or names no rule.

    Bad:
        ==> Home.md <==
        [[Home]] %% vault-lint: ignore[broken-link] %%

    Good:
        ==> Home.md <==
        [[Someday]] %% vault-lint: ignore[broken-link] %%
    """
    # Report every rule that a comment names. The engine drops the reports for those that hid a finding.
    for suppression in ctx.note.suppressions:
        for name in suppression.rules.split(","):
            message = f"there is no {name} finding here to ignore; remove the rule from the comment"
            unnamed = "this comment has no effect; write vault-lint: ignore[rule-name]"
            yield Diagnostic(
                ctx.path, Span(suppression.start, suppression.end), message if name else unnamed, name
            )


@rule("warning", ())
def weakened_check(ctx: Context) -> tuple[Diagnostic, ...]:
    """A change that hides its own new findings, through the baseline, the config or a schema.

    Only the gate and the agent hook report it, at line 1 of that file, with the findings that are hidden.
    Hiding older findings weakens nothing. In the examples, `Given` is committed and the rest is staged.

    Given:
        ==> Home.md <==
        Leeks are sown in March.

    Bad:
        ==> .vault-lint.toml <==
        [rules]
        missing-attachment = "off"
        ==> Home.md <==
        ![[leeks.png]]

    Good:
        ==> .vault-lint.toml <==
        [rules]
        missing-attachment = "off"
    """
    return ()  # it takes two states of the vault; see gate/weakening.py


_UNUSED = unused_suppression.name
Found = tuple[str, Diagnostic]  # with the rule's name


def unsuppressed(
    ctx: Context, found: Iterable[Found], ran: set[str], name_problem: Callable[[str], str]
) -> Iterator[Found]:
    """The diagnostics that no comment covers, and `unused-suppression` for comments that cover none."""
    ordered = sorted(ctx.note.suppressions, key=attrgetter("covers_end", "covers_start"))
    comments = grouped(
        ((name, comment.whole_file), comment) for comment in ordered for name in comment.rules.split(",")
    )

    def covering(name: str, diagnostic: Diagnostic) -> list[Suppression]:
        of_file = comments.get((name, True), [])
        if not (of_lines := comments.get((name, False))):
            return of_file
        offset = (ctx.vault.span_of(ctx.path, diagnostic.at) or Span(1, 1)).start
        first = last = bisect_left(of_lines, offset, key=attrgetter("covers_end"))
        while last < len(of_lines) and of_lines[last].covers_start <= offset:
            last += 1
        return of_file + of_lines[first:last]

    used: set[tuple[int, str]] = set()
    candidates = []
    for name, diagnostic in found:
        if name == _UNUSED:
            candidates.append(diagnostic)
        elif covers := covering(name, diagnostic):
            used.update((comment.start, name) for comment in covers)
        else:
            yield name, diagnostic
    for diagnostic in candidates:
        assert isinstance(diagnostic.at, Span)
        name = diagnostic.subject
        if name == _UNUSED or (diagnostic.at.start, name) in used or covering(_UNUSED, diagnostic):
            continue
        if name and (problem := name_problem(name)):
            yield _UNUSED, diagnostic._replace(message=problem)
        elif name in ran or not name:
            yield _UNUSED, diagnostic


def without_suppressed(ctx: Context, diagnostics: Iterable[Diagnostic]) -> list[Diagnostic]:
    """The diagnostics that no comment covers. Each must have its rule."""
    return [kept for _, kept in unsuppressed(ctx, ((found.rule, found) for found in diagnostics), set(), str)]
