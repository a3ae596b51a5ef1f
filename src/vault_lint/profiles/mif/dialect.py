"""How links and edges resolve in a MIF store: by id, slug, URN, path and title."""

from collections.abc import Iterable, Iterator, Sequence
from urllib.parse import unquote

from vault_lint.links.resolving import apply_allowances
from vault_lint.model.dates import moment_or_none, starts_with_iso_date
from vault_lint.model.diagnostic import Diagnostic, Route, Severity
from vault_lint.model.hints import did_you_mean
from vault_lint.model.note import MISSING, Link, Note, Outcome, kind_of
from vault_lint.model.paths import folder_of, nfc
from vault_lint.model.text import regex
from vault_lint.profiles.detection import MEMORY_SUFFIX, has_mif_folder
from vault_lint.profiles.mif.edges import parsed_memory
from vault_lint.profiles.mif.layout import (
    PLACEHOLDER,
    URN,
    UUID,
    flavour,
    id_of,
    is_path,
    memory_type,
    slug_of,
    stem_of,
)
from vault_lint.profiles.mif.names import is_id, named, similar_memories, titled
from vault_lint.profiles.mif.settings import StoreSettings, store_of
from vault_lint.profiles.okf.dialect import BundleDialect, as_destination, bundle_roots, is_reserved
from vault_lint.profiles.values import dig
from vault_lint.readers.obsidian import arrive
from vault_lint.schema import bundled_schema
from vault_lint.schema.values import shown
from vault_lint.vault.dialect import ReviewPolicy, Suggestion
from vault_lint.vault.vault import Vault

# Which bundled schema applies to a memory, and the severity of each violation.
#
# A finding's `kind` is its severity: an error only where MIF's own tools reject the memory.

# These match a finding's subject, "<JSON pointer> <keyword>".
_MNEMONIC_ERRORS = regex(
    r"/(?:id|type|created) |(?:/provenance)?/confidence m"
    r"|/relationships(?:/\d+(?:/type|/relationshipType|/target(?:/@id)?)?)? "
)
_CONCEPT_WARNINGS = regex(
    r"/(?:namespace|temporal|provenance) required|/relationships/\d+/type pattern"
    r"|/citations/\d+/(?:citationType|citationRole|date|accessed|relevance) (?!required)"
)
_LEVEL_KEYS = {"/namespace required": 2, "/temporal required": 3, "/provenance required": 3}
_CONCEPT_KEYS = frozenset(
    """id type memoryType created modified namespace title summary properties compressedAt compressed_at tags
    aliases temporal provenance embedding relationships citations documents entities ontology entity
    extensions""".split()  # noqa: SIM905
)
_SLUG = regex(r"\w[\w.:/-]*")


def memory_violations(vault: Vault, path: str, note: Note) -> Iterator[Diagnostic]:
    memory, settings = flavour(vault, path), store_of(vault)
    if memory == "mnemonic":
        yield from _mnemonic_violations(vault, path, note)
    elif memory:
        yield from _concept_violations(vault, path, note, settings)
    elif settings.is_declared and settings.is_bundle and not is_reserved(path):
        message = "MIF tools reject a bundle's note that has no id and type; add them, or exclude the note"
        yield Diagnostic(path, None, message, "concept", kind="warning")
    if memory and note.blank:
        kind = "error" if memory == "1.x" else "warning"
        yield Diagnostic(path, None, "this memory has no text below its frontmatter", "body", kind=kind)


def _mnemonic_violations(vault: Vault, path: str, note: Note) -> Iterator[Diagnostic]:
    # Only MIF 0.1 has JSON sidecars, and it allows a slug for an id.
    has_sidecar = vault.exists(path.removesuffix("md") + "json")
    violations = bundled_schema("mnemonic").violations(path, note.properties or {})
    for diagnostic in violations:
        severity: Severity = "error" if _MNEMONIC_ERRORS.match(diagnostic.subject) else "warning"
        if has_sidecar and diagnostic.subject == "/id pattern" and _has_slug_id(note):
            severity = "info"
        yield _explained(diagnostic, note)._replace(kind=severity)
    created = note.get("created")
    is_reported = any(diagnostic.subject.startswith("/created ") for diagnostic in violations)
    if not is_reported and not moment_or_none(created[:10]):
        message = f"created is {shown(created)}, which is not a real date"
        yield Diagnostic(path, Route(("created",)), message, "/created pattern", kind="error")


def _concept_violations(vault: Vault, path: str, note: Note, store: StoreSettings) -> Iterator[Diagnostic]:
    properties, level = note.properties or {}, store.level
    schema = bundled_schema(f"mif-level-{level}" if level > 1 else "mif")
    for diagnostic in schema.violations(path, properties):
        severity: Severity = "warning" if _CONCEPT_WARNINGS.match(diagnostic.subject) else "error"
        if diagnostic.subject == "/id pattern" and id_of(note):
            if UUID.fullmatch(id_of(note) or ""):
                severity = "warning"
            elif _has_slug_id(note) and not store.needs_uuids:
                severity = "info"
        elif (diagnostic.subject == "/type enum" and memory_type(note)) or (
            diagnostic.kind == "format" and _is_loose_moment(note, diagnostic)
        ):
            severity = "warning"
        elif diagnostic.subject in _LEVEL_KEYS:
            why = f", which conformance level {_LEVEL_KEYS[diagnostic.subject]} adds"
            diagnostic = diagnostic._replace(message=diagnostic.message + why)
        yield _explained(diagnostic, note)._replace(kind=severity)
    for key in sorted(properties.keys() - _CONCEPT_KEYS):
        advice = did_you_mean(key, sorted(_CONCEPT_KEYS)) or "; move it under extensions"
        message = f"{key} is not a MIF 1.x key, so MIF tools drop it{advice}"
        yield Diagnostic(
            path, Route((key,), at_key=True), message, f"/{key} additionalProperties", kind="warning"
        )


def _has_slug_id(note: Note) -> bool:
    identifier = id_of(note) or ""
    return bool(_SLUG.fullmatch(identifier)) and not UUID.fullmatch(identifier)


def _is_loose_moment(note: Note, diagnostic: Diagnostic) -> bool:
    """Whether the value is an ISO date without a time or zone, which MIF's validator reads as UTC."""
    steps = diagnostic.at.steps if isinstance(diagnostic.at, Route) else ()
    value = dig(note.properties, *steps) if steps and not str(steps[-1]).lower().endswith("uri") else None
    return starts_with_iso_date(value)


def _explained(diagnostic: Diagnostic, note: Note) -> Diagnostic:
    key = diagnostic.subject[1:].partition(" ")[0]
    if key in ("id", "created") and PLACEHOLDER.search(str(note.get(key))):
        return diagnostic._replace(
            message=f"{key} is {shown(note.get(key))}, a placeholder that was never filled in"
        )
    return diagnostic


# How links and edges resolve in a MIF store: by id, slug, URN, path and title.

_ENTITY = regex(r"(?:urn:mif:)?(?!urn:mif:)[\w-]++:\S")


class MifDialect(BundleDialect):
    def is_in_bundle(self, path: str) -> bool:
        if kind := flavour(self.vault, path):
            return kind == "1.x"
        return (store_of(self.vault).is_bundle and kind_of(path) == "note") or super().is_in_bundle(path)

    def starts_at_root(self) -> bool:
        return has_mif_folder(self.vault)

    def links(self, path: str, note: Note) -> Sequence[Link]:
        if not flavour(self.vault, path):
            return note.links
        return [link for link in parsed_memory(self.vault, path).links if not self._names_entity(path, link)]

    def _names_entity(self, source: str, link: Link) -> bool:
        """Whether the link is an entity, `[[kind:id]]`. It is not if a memory happens to have that name."""
        return ":" in link.target and bool(_ENTITY.match(link.target)) and not self.follow(source, link).path

    def follow(self, source: str, link: Link) -> Outcome:
        is_edge = link.form.style == "relationship"
        name, _, fragment = link.target.partition("#")
        is_plain_path = is_path(name) and not is_edge and link.form.style != "wiki"
        if not name or is_plain_path or link.form.style == "card":
            return Outcome(source) if is_edge else super().follow(source, link)
        vault = self.vault
        is_memory = flavour(vault, source)
        found = named(vault, name, source) if is_memory else []
        if not found:
            if is_edge:
                found = self._at_path(source, name)
            elif (outcome := super().follow(source, link)).trouble != "missing":
                return outcome
            found = found or named(vault, name, source) or (titled(vault, name, source) if is_memory else [])
        if not found:
            outcome = MISSING
        else:
            outcome = arrive(vault, found[0], "" if is_edge or link.url else fragment)
            if len(found) > 1 and not outcome.trouble and not is_id(vault, name):
                outcome = Outcome(found[0], "ambiguous", "", found[1])
        return apply_allowances(vault, source, link, outcome) if outcome.trouble else outcome

    def _at_path(self, source: str, path: str) -> list[str]:
        """The file at an edge's path, tried from the note's folder and then from the store's root."""
        if not is_path(path):
            return []
        for spelling in (path, nfc(unquote(path)), "/" + path):
            if (found := self.locate(source, spelling)) and self.vault.exists(found):
                return [found]
        return []

    def spellings(self, source: str, link: Link, target: str) -> Iterable[str]:
        name, mark, fragment = link.target.partition("#")
        is_edge = link.form.style == "relationship"
        is_by_name = not is_path(name) and not name.endswith(".memory") and link.form.style != "card"
        if is_by_name and flavour(self.vault, target):
            prefix = URN if name.startswith(URN) else ""
            names = filter(None, (slug_of(target), stem_of(target), id_of(self.vault.note(target))))
            meant = self.suggestion(name)  # a mistyped id is replaced with an id
            for other in sorted(names, key=lambda other: not meant or other not in meant.names):
                yield prefix + other + mark + fragment
        if is_edge:
            # In a bundle, MIF's validator wants an edge and its mirror written alike.
            is_escaped = bool(link.url) or unquote(name) != name or self.is_in_bundle(source)
            for path in self.paths_like(unquote(name) if is_path(name) else "/", source, target):
                yield (as_destination(path) if is_escaped else path) + mark + fragment
        else:
            yield from super().spellings(source, link, target)

    def file_names(self, link_path: str) -> Iterable[str]:
        name = link_path.removeprefix(URN)
        return (link_path,) if is_path(link_path) else (name + MEMORY_SUFFIX, name)

    def suggestion(self, link_path: str) -> Suggestion | None:
        return None if is_path(link_path) else similar_memories(self.vault, link_path)

    def review_policy(self) -> ReviewPolicy:
        return ReviewPolicy(ttl_keys=("temporal.ttl", "ttl"), expiry_key=super().review_policy().expiry_key)

    def schema_name(self, path: str, note: Note) -> str | None:
        kind = flavour(self.vault, path)
        return ("mnemonic" if kind == "mnemonic" else "mif") if kind else None

    def schema_violations(self, path: str, note: Note) -> Iterable[Diagnostic]:
        vault = self.vault
        is_plain_concept = not flavour(vault, path) and not has_mif_folder(vault) and not is_reserved(path)
        if is_plain_concept and bundle_roots(vault, folder_of(path)):
            return self.concept_violations(path, note, is_certain=False)
        return memory_violations(vault, path, note)
