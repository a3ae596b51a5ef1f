"""The rule about comments that suppress findings."""

from collections.abc import Iterator

from vault_lint.model.diagnostic import Diagnostic
from vault_lint.model.text import Span
from vault_lint.rules.rule import rule
from vault_lint.vault.context import Context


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
