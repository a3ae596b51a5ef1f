"""What a kind of vault can change. The base class is the plain Obsidian vault."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

from vault_lint.links.resolving import PlainDialect
from vault_lint.model.diagnostic import Diagnostic, Level, Severity
from vault_lint.model.note import Form, Link, Note
from vault_lint.model.paths import nfc
from vault_lint.model.plan import Steps
from vault_lint.rules.rule import Fixer, Rule
from vault_lint.schema import bundled_schema
from vault_lint.vault.vault import Vault


class ToolkitChoice(NamedTuple):
    """The profile and vault that a toolkit's own settings specify."""

    profile: "ProfileFactory"  # passes those settings on
    vault: Path | None = None  # None leaves the vault to be found as usual


class Profile(PlainDialect):
    """A kind of vault, in one state of one vault. Override what it needs, here and in `Dialect`."""

    rules: ClassVar[tuple[Rule, ...]] = ()  # those that it adds to the core rules
    fixers: ClassVar[Mapping[str, Fixer]] = {}  # its own fixes for core rules, which are tried first
    levels: ClassVar[Mapping[str, Level]] = {}  # its own defaults for core rules
    unwritten_links: ClassVar[Severity | None] = None
    has_report = False  # whether its package has a `report.py`, which only `status` imports
    status_flags: ClassVar[tuple[str, ...]] = ()  # which of --project, --claude-dir and --codex-dir it takes

    @classmethod
    def as_detected(cls) -> "ProfileFactory":
        """The variant of this profile to use when it was detected, and not named by the user."""
        return cls

    @classmethod
    def find_vault(cls, named: Sequence[Path], notify: Callable[[str], None]) -> ToolkitChoice | None:
        """Find the vault through the toolkit's own settings, which may be in the home folder.

        This is called only for --profile, and never in a hook. `named` has the vault or the paths that
        the command line gives, made absolute.
        """
        return None

    def notices(self, *, in_hook: bool) -> Sequence[str]:
        """Notices for the user about anything that would make the result misleading."""
        return ()

    def settings_to_copy(self, notify: Callable[[str], None]) -> Mapping[str, str]:
        """The files, by path, that `init` writes to copy the home folder's settings into the vault."""
        return {}

    def why_unfit(self) -> str:
        """Why --profile cannot be used for this vault, or "" if it can."""
        return ""

    def schema_violations(self, path: str, note: Note) -> Iterable[Diagnostic]:
        """The violations of `schema_name`'s schema, as warnings: a note works without its conventions."""
        name = self.schema_name(path, note)
        violations = bundled_schema(name).violations(path, note.properties or {}) if name else ()
        return [diagnostic._replace(severity="warning") for diagnostic in violations]

    def ceiling(self, diagnostic: Diagnostic) -> Level | None:
        """The highest severity for this finding, unless the user has set the rule's level."""
        return None


ProfileFactory = Callable[[Vault], Profile]


# Turn the properties that a profile knows to hold paths into references.

Field = tuple[Steps, str]


def strings_at(value: Any, keys: Sequence[str], steps: Steps = ()) -> Iterator[Field]:
    """The strings at nested keys, through any lists. URLs and links are left out."""
    if isinstance(value, list) and not (steps and isinstance(steps[-1], int)):
        for number, item in enumerate(value):
            yield from strings_at(item, keys, (*steps, number))
    elif isinstance(value, dict) and keys:
        yield from strings_at(value.get(keys[0]), keys[1:], (*steps, keys[0]))
    elif isinstance(value, str) and not keys and value.strip("./ ") and set(":[\n").isdisjoint(value):
        yield steps, value


def as_references(vault: Vault, path: str, fields: Sequence[Field], *, doubtful: bool) -> list[Link]:
    """The fields as links. Finding their spans parses the frontmatter again."""
    root = vault.frontmatter(path) if fields else None
    if root is None:
        return []
    from vault_lint.syntax.properties import path_reference

    nodes = (root.find(steps) for steps, _ in fields)
    text = vault.text(path)
    return [
        path_reference(node, text, doubtful=doubtful)
        for node in nodes
        if node and isinstance(node.value, str) and node.style != "alias"
    ]


def with_dead_fields(vault: Vault, path: str, note: Note, fields: Sequence[Field]) -> Sequence[Link]:
    """The note's references, plus the fields that resolve to nothing.

    A check needs no other fields, so a note without a dead one is not parsed again.
    """
    how = Form("text", "frontmatter", role="path")
    dead = [field for field in fields if vault.follow(path, Link(nfc(field[1]), 0, 0, 0, 0, how)).is_dead]
    if not dead:
        return note.references
    added = {link.target_start: link for link in as_references(vault, path, dead, doubtful=False)}
    return [*(link for link in note.references if link.target_start not in added), *added.values()]
