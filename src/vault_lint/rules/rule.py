"""What a rule is. A function's name is the rule's name, and its docstring is the rule's manual page.

A docstring ends with examples under `Given:`, `Bad:` and `Good:`, each a list of files that start
with `==> path <==`. The tests run them.
"""

from collections.abc import Callable, Collection, Iterable, Mapping
from types import ModuleType
from typing import Literal, NamedTuple

from vault_lint.model.finding import Fault, Level, Severity
from vault_lint.model.note import Note
from vault_lint.sources.summary import Summary, Trait
from vault_lint.vault.vault import Vault

# What a rule's answer can depend on, which lets the gate look at less: one file and the settings;
# that and the files which its links name; the list of paths; anything.
Scope = Literal["note", "links", "names", "vault"]
Summaries = Mapping[str, Summary]
FileCheck = Callable[[Vault, str, Note], Iterable[Fault]]
FilesCheck = Callable[[Vault, Summaries], Iterable[Fault]]
VaultCheck = Callable[[Vault], Iterable[Fault]]
# Picks the files in which a rule may find something. The others need not be loaded.
Screen = Callable[[Vault, Summaries], Collection[str]]


class Rule(NamedTuple):
    name: str
    default: Level
    scope: Scope
    manual: str
    check_files: FilesCheck | None
    check_vault: VaultCheck | None
    milder: Mapping[str, Severity]  # the most that these kinds of fault can be

    @property
    def summary(self) -> str:
        return self.manual.partition("\n")[0]


def _name(check: FileCheck | FilesCheck | VaultCheck) -> str:
    return check.__name__.replace("_", "-")


def having(trait: Trait) -> Screen:
    return lambda vault, summaries: [path for path, summary in summaries.items() if trait in summary.traits]


def file_rule(
    default: Level,
    scope: Literal["note", "links", "vault"] = "note",
    milder: Mapping[str, Severity] = {},
    among: Screen | None = None,
) -> Callable[[FileCheck], Rule]:
    """Declare a rule that is asked about each checked note, canvas and base."""

    def declare(check: FileCheck) -> Rule:
        def check_files(vault: Vault, summaries: Summaries) -> list[Fault]:
            paths = among(vault, summaries) if among else summaries
            vault.load(paths)
            return [fault for path in paths for fault in check(vault, path, vault.note(path))]

        return Rule(_name(check), default, scope, check.__doc__ or "", check_files, None, milder)

    return declare


def link_rule(default: Level) -> Callable[[FilesCheck], Rule]:
    """Declare a rule that is asked about the links of many files at once."""
    return lambda check: Rule(_name(check), default, "links", check.__doc__ or "", check, None, {})


def vault_rule(
    default: Level, scope: Literal["names", "vault"] = "vault", milder: Mapping[str, Severity] = {}
) -> Callable[[VaultCheck], Rule]:
    """Declare a rule that is asked once per vault."""
    return lambda check: Rule(_name(check), default, scope, check.__doc__ or "", None, check, milder)


def rules_in(*modules: ModuleType) -> tuple[Rule, ...]:
    return tuple(value for module in modules for value in vars(module).values() if isinstance(value, Rule))
