"""What a rule is. A function's name is the rule's name, and its docstring is the rule's manual page.

A docstring ends with examples under `Given:`, `Bad:` and `Good:`, each a list of files that start
with `==> path <==`. The tests run them.
"""

from collections.abc import Callable, Iterable, Mapping
from importlib import import_module
from types import ModuleType
from typing import Any, Literal, NamedTuple

from vault_lint.model.diagnostic import Diagnostic, Level, Safety, Severity
from vault_lint.model.plan import Fix
from vault_lint.vault.context import Context
from vault_lint.vault.vault import Vault

Check = Callable[[Context], Iterable[Diagnostic]]
Fixer = Callable[[Vault, Diagnostic], Fix | None]
# What a rule is asked about: each checked note, canvas and base; each checked attachment; each of
# Obsidian's settings files; or the vault once, for problems in other files. Only in a document can a comment
# suppress a finding.
Input = Literal["documents", "attachments", "settings", "vault"]
ALL_FILES: tuple[Input, ...] = ("documents", "attachments")
WHOLE_VAULT: tuple[Input, ...] = ("vault",)


class Rule(NamedTuple):
    name: str
    manual: str
    check: Check
    default: Level
    inputs: tuple[Input, ...]
    milder: Mapping[str, Severity]
    advice: Callable[[Vault, Diagnostic], str] | None
    fix: Fixer | None
    fix_on_request: bool
    fix_safety: Callable[[Vault, Diagnostic], Safety | None] | None

    @property
    def summary(self) -> str:
        return self.manual.partition("\n")[0]


def rule(
    default: Level,
    inputs: tuple[Input, ...] = ("documents",),
    *,
    milder: Mapping[str, Severity] = {},
    advice: Callable[[Vault, Diagnostic], str] | None = None,
    fix: Fixer | None = None,
    fix_on_request: bool = False,
    fix_safety: Callable[[Vault, Diagnostic], Safety | None] | None = None,
) -> Callable[[Check], Rule]:
    """Declare a rule.

    `milder` is the most that diagnostics of these kinds can be. `advice` ends the message, and runs only
    for findings that are shown. A fix that is `fix_on_request` is made only when --select names its rule.
    `fix_safety` tells `check` what `fix` would, more cheaply, for findings that come in thousands.
    """

    def declare(check: Check) -> Rule:
        name, manual = check.__name__.replace("_", "-"), check.__doc__ or ""
        return Rule(name, manual, check, default, inputs, milder, advice, fix, fix_on_request, fix_safety)

    return declare


def deferred(module: str, function: str) -> Callable[[Vault, Diagnostic], Any]:
    """A fix or an advice from a module of this package, which is imported only when a finding needs it."""

    def call(vault: Vault, diagnostic: Diagnostic) -> Any:
        return getattr(import_module(f"{__package__}.{module}"), function)(vault, diagnostic)

    return call


def rules_in(*modules: ModuleType) -> tuple[Rule, ...]:
    return tuple(value for module in modules for value in vars(module).values() if isinstance(value, Rule))
