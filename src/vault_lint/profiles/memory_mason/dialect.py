"""What links mean in a knowledge base, and which schema each page has."""

from collections.abc import Iterable, Sequence
from functools import cache, partial

from vault_lint.links.history import renamed_file
from vault_lint.links.resolving import PlainDialect
from vault_lint.model.diagnostic import Diagnostic
from vault_lint.model.note import Link, Note, Outcome
from vault_lint.model.paths import fold, is_within, join
from vault_lint.profiles.detection import mason_folders
from vault_lint.profiles.memory_mason.layout import KnowledgeBase, LinkForm, likely_folders, page_of
from vault_lint.profiles.memory_mason.state import manifest_references
from vault_lint.profiles.profile import schema_warnings
from vault_lint.profiles.values import as_references, strings_at
from vault_lint.rules.rule import Context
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


class MasonDialect(PlainDialect):
    has_unchecked_references = True

    def __init__(self, vault: Vault, subfolder: str | None) -> None:
        super().__init__(vault)
        self._subfolder = subfolder
        self._base = cache(partial(KnowledgeBase, vault, is_configured=subfolder is not None))

    @property
    def identity(self) -> object:
        return super().identity, self._subfolder

    @property
    def knowledge_bases(self) -> list[KnowledgeBase]:
        """The knowledge base that Memory Mason's config names, or else all those in the vault."""
        return list(
            map(self._base, _base_folders(self.vault) if self._subfolder is None else [self._subfolder])
        )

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
        return _RULE_OF_FORM.get(written_form(base, link)) if base.needs_full_links(source) else None

    def spellings(self, source: str, link: Link, target: str) -> Iterable[str]:
        base = self.base_holding(source)
        if (
            base
            and base is self.base_holding(target)
            and (page := page_of(link))
            and base.form_of(page) == "full"
        ):
            yield base.full_target(target) + link.target[len(page) :]

    def state_files(self) -> Sequence[str]:
        return list(filter(self.vault.exists, (base.path(_MANIFEST) for base in self.knowledge_bases)))

    def unchecked_references(self, path: str, note: Note) -> Sequence[Link]:
        """Paths that only follow moves: the manifest has its own rule, and a capture may be deleted."""
        base = self.base_holding(path)
        if base and path == base.path(_MANIFEST):
            return manifest_references(self.vault.text(path))
        fields = [one for key in ("concepts", "sources") for one in strings_at(note.properties, (key,))]
        return as_references(self.vault, path, fields, doubtful=True) if base else ()

    def path_bases(self, source: str, link: Link) -> Sequence[str]:
        base, usual = self.base_holding(source), super().path_bases(source, link)
        return (base.folder, *usual) if base and not link.target.startswith(("/", ".")) else usual

    def review_policy(self) -> ReviewPolicy:
        return ReviewPolicy(clock=("reviewed", "updated", "created"), covers=self._is_reviewed)

    def _is_reviewed(self, path: str, note: Note) -> bool:
        """Maps and sessions are rewritten or historical. Notes outside a knowledge base are the user's."""
        base = self.base_holding(path)
        return base is None or (
            base.area(path) in ("concepts", "synthesis") and not note.get("superseded_by")
        )

    def schema_name(self, path: str, note: Note) -> str | None:
        base = base_of(self.vault, path, *_SCHEMAS)
        return f"memory-mason-{_SCHEMAS[base.area(path)]}" if base else None

    def schema_violations(self, path: str, note: Note) -> Iterable[Diagnostic]:
        name = self.schema_name(path, note)
        return schema_warnings(name, path, note) if name else ()


def written_form(base: KnowledgeBase, link: Link) -> LinkForm:
    """The link's form. One outside the body counts as "full", since the convention does not cover it."""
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
    base = dialect_of(vault).base_holding(path)
    return base if base and base.area(path) in areas else None


def base_of_page(ctx: Context, *areas: str) -> KnowledgeBase | None:
    """Like `base_of` for the file under check, but None if its contents cannot be read."""
    return None if ctx.note.opaque else base_of(ctx.vault, ctx.path, *areas)


def renamed_page(base: KnowledgeBase, source: str, link_path: str) -> str | None:
    """The page of this knowledge base to which git shows that a missing page was renamed."""
    path = renamed_file(base.vault, source, link_path)
    return path if path and dialect_of(base.vault).base_holding(path) is base else None
