"""What links mean in a knowledge base, and which schema each page has."""

from collections.abc import Iterable, Iterator
from functools import cached_property

from vault_lint.model.finding import Fault
from vault_lint.model.note import Link, Note
from vault_lint.model.paths import fold, is_within, join
from vault_lint.model.review import ReviewPolicy
from vault_lint.profiles.conventions import convention_faults
from vault_lint.profiles.memory_mason import marked_folders
from vault_lint.profiles.memory_mason.layout import KnowledgeBase, LinkForm, likely_folders, page_of
from vault_lint.vault.dialect import Dialect, Outcome
from vault_lint.vault.vault import Vault

_SCHEMAS = {"concepts": "concept", "synthesis": "synthesis", "atlas": "moc", "sessions": "session"}
_RULE_OF_FORM = {
    "short": "short-form-link",
    "unprefixed": "missing-subfolder-prefix",
    "foreign": "cross-project-link",
}


class MasonDialect(Dialect):
    resolves_by_name = False  # the prefix can depend on every page's links

    def __init__(self, vault: Vault, subfolder: str | None) -> None:
        super().__init__(vault)
        self._subfolder = subfolder

    @cached_property
    def knowledge_bases(self) -> list[KnowledgeBase]:
        """The one that Memory Mason's config names, else all that the vault holds."""
        vault = self.vault
        if self._subfolder is not None:
            return [KnowledgeBase(vault, self._subfolder, is_configured=True)]
        folders = vault.derived(marked_folders) or likely_folders(vault)
        return [KnowledgeBase(vault, folder) for folder in folders]

    @cached_property
    def _raw_folders(self) -> tuple[str, ...]:
        folders = {*self.vault.derived(marked_folders), *(base.folder for base in self.knowledge_bases)}
        return tuple(join(folder, "_raw") + "/" for folder in folders)

    def holder(self, path: str) -> KnowledgeBase | None:
        return next((base for base in reversed(self.knowledge_bases) if is_within(path, base.folder)), None)

    def skips(self, path: str) -> bool:
        return "_raw/" in path and path.startswith(self._raw_folders)

    def is_entry_point(self, path: str) -> bool:
        """The tools read `_meta/` by path, and no page template links to the two maps."""
        base = self.holder(path)
        is_read = base is not None and (base.inner(path).startswith("_meta/") or base.is_entry_point(path))
        return is_read or super().is_entry_point(path)

    def reach(self, base: KnowledgeBase, source: str, link: Link) -> Outcome:
        """Where Obsidian takes a link, even if its root lies above the repository's."""
        outcome = self.vault.resolver.follow(source, link)
        if outcome.trouble == "missing" and base.prefix and fold(link.target).startswith(fold(base.prefix)):
            inner = base.path(link.target[len(base.prefix) :])
            return self.vault.resolver.follow(source, link._replace(target=inner))
        return outcome

    def follow(self, source: str, link: Link) -> Outcome:
        """A link gets one finding, so a trouble that one of Memory Mason's rules reports is dropped."""
        base = self.holder(source)
        if base is None:
            return self.vault.resolver.follow(source, link)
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
        return _RULE_OF_FORM.get(written_form(base, link)) if base.needs_full_links(source) else None

    def spellings(self, source: str, link: Link, target: str) -> Iterable[str]:
        base = self.holder(source)
        if base and base is self.holder(target) and (page := page_of(link)) and base.form_of(page) == "full":
            yield base.full_target(target) + link.target[len(page) :]

    def review_policy(self) -> ReviewPolicy:
        return ReviewPolicy(clock=("reviewed", "updated", "created"), covers=self._is_reviewed)

    def _is_reviewed(self, path: str, note: Note) -> bool:
        """Maps and sessions are rewritten or historical. Notes outside a knowledge base are the user's."""
        base = self.holder(path)
        return base is None or (
            base.area(path) in ("concepts", "synthesis") and not note.get("superseded_by")
        )

    def schema_faults(self, path: str, note: Note) -> Iterable[Fault]:
        base = base_of(self.vault, path, *_SCHEMAS)
        return convention_faults(f"memory-mason-{_SCHEMAS[base.area(path)]}", path, note) if base else ()


def written_form(base: KnowledgeBase, link: Link) -> LinkForm:
    """Only a page's text is held to the convention."""
    page = page_of(link)
    return base.form_of(page) if page and link.form.place == "body" else "full"


def successor_link(note: Note) -> Link | None:
    """The wikilink in `superseded_by`."""
    written = str(note.get("superseded_by"))
    links = (link for link in note.links if link.form.place == "frontmatter")
    return next((one for one in links if any(f"[[{one.target}{end}" in written for end in "]|")), None)


def dialect_of(vault: Vault) -> MasonDialect:
    assert isinstance(vault.dialect, MasonDialect)
    return vault.dialect


def knowledge_bases(vault: Vault) -> list[KnowledgeBase]:
    return dialect_of(vault).knowledge_bases


def base_of(vault: Vault, path: str, *areas: str) -> KnowledgeBase | None:
    """The knowledge base that has this page in one of these folders."""
    base = dialect_of(vault).holder(path)
    return base if base and base.area(path) in areas else None


def checked_pages(vault: Vault, *areas: str) -> Iterator[tuple[KnowledgeBase, str]]:
    """The pages in these folders that may get findings and whose contents are known."""
    for base in knowledge_bases(vault):
        for path in base.pages(*areas):
            if vault.is_checked(path) and not vault.note(path).opaque:
                yield base, path
