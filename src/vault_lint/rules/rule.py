"""What a rule is. A function's name is the rule's name, and its docstring is the rule's manual page.

A docstring ends with examples under `Given:`, `Bad:` and `Good:`, each a list of files that start
with `==> path <==`. The tests run them.
"""

from collections.abc import Callable, Iterable, Mapping
from types import ModuleType
from typing import Literal, NamedTuple

from vault_lint.model.finding import Fault, Level, Severity
from vault_lint.model.note import Note
from vault_lint.vault.vault import Vault

# What a rule's answer can depend on, which lets the gate look at less: one file and the settings;
# that and the files which its links name; the list of paths; anything.
Scope = Literal["note", "links", "names", "vault"]
FileCheck = Callable[[Vault, str, Note], Iterable[Fault]]
FileFilter = Callable[[Vault, str, Note], object]
VaultCheck = Callable[[Vault], Iterable[Fault]]


class Rule(NamedTuple):
    name: str
    default: Level
    scope: Scope
    manual: str
    check_file: FileCheck | None
    check_vault: VaultCheck | None
    milder: Mapping[str, Severity]  # the most that these kinds of fault can be
    when: FileFilter | None = None  # rules that share one skip the other files together

    @property
    def summary(self) -> str:
        return self.manual.partition("\n")[0]


def _name(check: FileCheck | VaultCheck) -> str:
    return check.__name__.replace("_", "-")


def file_rule(
    default: Level,
    scope: Literal["note", "links", "vault"] = "note",
    milder: Mapping[str, Severity] = {},
    when: FileFilter | None = None,
) -> Callable[[FileCheck], Rule]:
    """Declare a rule that is asked about each checked note, canvas and base."""
    return lambda check: Rule(_name(check), default, scope, check.__doc__ or "", check, None, milder, when)


def vault_rule(
    default: Level, scope: Literal["names", "vault"] = "vault", milder: Mapping[str, Severity] = {}
) -> Callable[[VaultCheck], Rule]:
    """Declare a rule that is asked once per vault."""
    return lambda check: Rule(_name(check), default, scope, check.__doc__ or "", None, check, milder)


def rules_in(*modules: ModuleType) -> tuple[Rule, ...]:
    return tuple(value for module in modules for value in vars(module).values() if isinstance(value, Rule))
