"""Memory Mason's knowledge bases. docs/profiles/memory-mason.md describes it."""

import json
from collections.abc import Callable, Iterable, Sequence
from functools import cache, partial
from pathlib import Path

from vault_lint.model.diagnostic import Diagnostic, Level
from vault_lint.model.note import Form, Link, Note, Outcome
from vault_lint.model.paths import fold, is_within, join, nfc
from vault_lint.model.text import bom_as_space
from vault_lint.profiles.detection import mason_folders
from vault_lint.profiles.memory_mason import rules_links, rules_pages, rules_state
from vault_lint.profiles.memory_mason.layout import (
    PAGE_LISTS,
    KnowledgeBase,
    base_of,
    likely_folders,
    page_of,
    successor_link,
)
from vault_lint.profiles.memory_mason.settings import NOT_FOUND, MasonSettings, enclosing_layout, settings_for
from vault_lint.profiles.profile import Profile, ToolkitChoice, as_references, strings_at
from vault_lint.rules.contents import open_callout
from vault_lint.rules.rule import rules_in
from vault_lint.vault.dialect import ReviewPolicy
from vault_lint.vault.recording import probe
from vault_lint.vault.vault import Vault

_SCHEMAS = {"concepts": "concept", "synthesis": "synthesis", "atlas": "moc", "sessions": "session"}
_MANIFEST = "_meta/manifest.json"
_RULE_OF_FORM = {
    "short": "short-form-link",
    "unprefixed": "missing-subfolder-prefix",
    "foreign": "cross-project-link",
}


@probe
def _base_folders(vault: Vault) -> list[str]:
    return mason_folders(vault) or likely_folders(vault)


def _manifest_references(text: str) -> list[Link]:
    """The paths of each source's folder, chunks and pages."""
    from vault_lint.syntax.canvas import string_spans

    text = bom_as_space(text)
    try:
        json.loads(text)
    except (ValueError, RecursionError):
        return []
    how = Form("text", "settings", quoting="json", doubtful=True, role="path")
    return [
        Link(nfc(path), start, end, start + 1, end - 1, how)
        for steps, (start, end) in string_spans(text, range(3, 5)).items()
        if steps[0] == "sources" and steps[2] in ("source_path", "chunks", *PAGE_LISTS)
        if (path := json.loads(text[start:end])).strip("./ ")
    ]


class MemoryMason(Profile):
    name = "memory-mason"
    rules = rules_in(rules_links, rules_pages, rules_state)
    has_report = True
    status_flags = ("--project",)
    has_unchecked_references = True

    def __init__(self, vault: Vault, settings: MasonSettings | None = None) -> None:
        super().__init__(vault)
        self._subfolder = settings.subfolder if settings and settings.vault == vault.root else None
        self._base = cache(partial(KnowledgeBase, vault, is_configured=self._subfolder is not None))

    @classmethod
    def find_vault(cls, named: Sequence[Path], notify: Callable[[str], None]) -> ToolkitChoice | None:
        if settings := settings_for(named, notify):
            return ToolkitChoice(partial(cls, settings=settings), settings.vault)
        return None if named else ToolkitChoice(cls, enclosing_layout(Path.cwd().resolve()))

    @property
    def identity(self) -> object:
        return super().identity, self._subfolder

    @property
    def knowledge_bases(self) -> list[KnowledgeBase]:
        """The knowledge base that Memory Mason's config names, or else all those in the vault."""
        folders = _base_folders(self.vault) if self._subfolder is None else [self._subfolder]
        return list(map(self._base, folders))

    def base_holding(self, path: str) -> KnowledgeBase | None:
        return next((base for base in reversed(self.knowledge_bases) if is_within(path, base.folder)), None)

    def skips(self, path: str) -> bool:
        if "_raw/" not in path:
            return False
        folders = {*mason_folders(self.vault), *(base.folder for base in self.knowledge_bases)}
        return any(path.startswith(join(folder, "_raw") + "/") for folder in folders)

    def is_entry_point(self, path: str) -> bool:
        """The tools read `_meta/` by path, and no page template links to the two maps."""
        base = self.base_holding(path)
        is_read = base is not None and (base.inner(path).startswith("_meta/") or base.is_entry_point(path))
        return is_read or super().is_entry_point(path)

    def reach(self, base: KnowledgeBase, source: str, link: Link) -> Outcome:
        """Resolve a link as Obsidian does, even if its root is above the repository's."""
        outcome = super().follow(source, link)
        if outcome.trouble == "missing" and base.prefix and fold(link.target).startswith(fold(base.prefix)):
            inner = base.path(link.target[len(base.prefix) :])
            return super().follow(source, link._replace(target=inner))
        return outcome

    def follow(self, source: str, link: Link) -> Outcome:
        """A link gets one finding, so a problem that one of Memory Mason's rules reports is dropped."""
        base = self.base_holding(source)
        if base is None:
            return super().follow(source, link)
        outcome = self.reach(base, source, link)
        if outcome.trouble and base.is_raw_link(link):
            return Outcome(outcome.path)
        if outcome.trouble in ("missing", "ambiguous"):
            rule = self._rule_for(base, source, link)
            if rule and self.vault.config.rules.get(rule) != "off":
                return Outcome(outcome.path)
        return outcome

    def _rule_for(self, base: KnowledgeBase, source: str, link: Link) -> str | None:
        if base.area(source) == "concepts" and link == successor_link(self.vault.note(source)):
            return "broken-superseded-by"
        return _RULE_OF_FORM.get(base.written_form(link)) if base.needs_full_links(source) else None

    def spellings(self, source: str, link: Link, target: str) -> Iterable[str]:
        base, page = self.base_holding(source), page_of(link)
        if base and base is self.base_holding(target) and page and base.form_of(page) == "full":
            yield base.full_target(target) + link.target[len(page) :]

    def state_files(self) -> Sequence[str]:
        return list(filter(self.vault.exists, (base.path(_MANIFEST) for base in self.knowledge_bases)))

    def unchecked_references(self, path: str, note: Note) -> Sequence[Link]:
        """Paths that only follow moves: the manifest has its own rule, and a capture may be deleted."""
        base = self.base_holding(path)
        if base and path == base.path(_MANIFEST):
            return _manifest_references(self.vault.text(path))
        fields = [field for key in ("concepts", "sources") for field in strings_at(note.properties, (key,))]
        return as_references(self.vault, path, fields, doubtful=True) if base else ()

    def path_bases(self, source: str, link: Link) -> Sequence[str]:
        base, usual = self.base_holding(source), super().path_bases(source, link)
        return (base.folder, *usual) if base and not link.target.startswith(("/", ".")) else usual

    def review_policy(self) -> ReviewPolicy:
        return ReviewPolicy(clock=("reviewed", "updated", "created"), covers=self._is_reviewed)

    def _is_reviewed(self, path: str, note: Note) -> bool:
        """Maps and sessions are rewritten or historical. Notes outside a knowledge base are the user's."""
        base = self.base_holding(path)
        return not base or (base.area(path) in ("concepts", "synthesis") and not note.get("superseded_by"))

    def schema_name(self, path: str, note: Note) -> str | None:
        base = base_of(self.vault, path, *_SCHEMAS)
        return f"memory-mason-{_SCHEMAS[base.area(path)]}" if base else None

    def why_unfit(self) -> str:
        return "" if self.knowledge_bases else NOT_FOUND

    def ceiling(self, diagnostic: Diagnostic) -> Level | None:
        """In a concept, two kinds of callout have rules of their own."""
        is_ours = diagnostic.rule == open_callout.name and diagnostic.subject in ("contradiction", "gap")
        return "off" if is_ours and base_of(self.vault, diagnostic.path, "concepts") else None


PROFILE = MemoryMason
