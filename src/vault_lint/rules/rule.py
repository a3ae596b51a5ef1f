"""What a rule is. A function's name is the rule's name, and its docstring is the rule's manual page.

A docstring ends with examples under `Given:`, `Bad:` and `Good:`, each a list of files that start
with `==> path <==`. The tests run them.
"""

from collections.abc import Callable, Iterable, Mapping
from types import ModuleType
from typing import Any, Literal, NamedTuple, TypeVar

from vault_lint.model.diagnostic import Diagnostic, Level, Safety, Severity
from vault_lint.model.note import Link, Outcome, kind_of
from vault_lint.model.plan import Fix
from vault_lint.vault.vault import Vault

Value = TypeVar("Value")


class Context:
    """One file under check. What a rule reads through it, or through `vault`, is recorded for that file."""

    __slots__ = ("_outcomes", "_references", "_shared", "is_note", "note", "path", "vault")

    def __init__(self, vault: Vault, path: str) -> None:
        self.vault = vault
        self.path = path  # "" for a rule about the vault as a whole
        self.note = vault.note(path)
        self.is_note = kind_of(path) == "note"
        self._outcomes: list[tuple[Link, Outcome]] | None = None
        self._references: list[tuple[Link, Outcome]] | None = None
        self._shared: dict[object, Any] = {}

    @property
    def text(self) -> str:
        return self.vault.text(self.path)

    @property
    def outcomes(self) -> list[tuple[Link, Outcome]]:
        """Each of the file's links, with where it leads."""
        if self._outcomes is None:
            self._outcomes = self.vault.follow_links(self.path)
        return self._outcomes

    @property
    def references(self) -> list[tuple[Link, Outcome]]:
        """Each of the file's references, with where it leads."""
        if self._references is None:
            self._references = self.vault.follow_references(self.path)
        return self._references

    def once(self, function: "Callable[[Context], Value]") -> Value:
        """`function(self)`, computed once for all the rules that check this file."""
        if function not in self._shared:
            self._shared[function] = function(self)
        value: Value = self._shared[function]
        return value


Check = Callable[[Context], Iterable[Diagnostic]]
Fixer = Callable[[Vault, Diagnostic], Fix | None]
# What a rule is asked about: each checked note, canvas and base; each checked attachment; each of
# Obsidian's settings files; each other file in which a reader finds links, such as `mkdocs.yml`; or the vault
# once, for problems in other files. Only in a document can a comment suppress a finding.
Input = Literal["documents", "attachments", "settings", "linking-files", "vault"]
ALL_FILES: tuple[Input, ...] = ("documents", "attachments")
FILES_WITH_LINKS: tuple[Input, ...] = ("documents", "linking-files")
WHOLE_VAULT: tuple[Input, ...] = ("vault",)


class CostlyFixer:
    """A fixer with a cheaper way to tell its fix's safety, which is all that `check` shows."""

    def __init__(self, fix: Fixer, safety: Callable[[Vault, Diagnostic], Safety | None]) -> None:
        self.fix, self.safety = fix, safety

    def __call__(self, vault: Vault, diagnostic: Diagnostic) -> Fix | None:
        return self.fix(vault, diagnostic)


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
    lacks: Callable[[Vault], str] | None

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
    lacks: Callable[[Vault], str] | None = None,
) -> Callable[[Check], Rule]:
    """Declare a rule.

    `milder` is the most that diagnostics of these kinds can be. `advice` ends the message, and runs only
    for findings that are shown. A fix that is `fix_on_request` is made only when --select names its rule.
    `lacks` says what a vault must add before the rule can find anything, or gives "".
    """

    def declare(check: Check) -> Rule:
        name, manual = check.__name__.replace("_", "-"), check.__doc__ or ""
        return Rule(name, manual, check, default, inputs, milder, advice, fix, fix_on_request, lacks)

    return declare


def rules_in(*modules: ModuleType) -> tuple[Rule, ...]:
    return tuple(value for module in modules for value in vars(module).values() if isinstance(value, Rule))
