"""Which bundled schema applies to a memory. A violation is an error only where MIF's own tools reject it."""

from collections.abc import Iterator

from vault_lint.model.dates import moment_or_none, starts_with_iso_date
from vault_lint.model.diagnostic import Diagnostic, Route, Severity
from vault_lint.model.hints import did_you_mean
from vault_lint.model.note import Note
from vault_lint.model.text import regex
from vault_lint.profiles.mif.layout import PLACEHOLDER, UUID, flavour, id_of, memory_type
from vault_lint.profiles.mif.settings import StoreSettings, store_of
from vault_lint.profiles.okf.layout import is_reserved
from vault_lint.profiles.values import dig
from vault_lint.schema import bundled_schema
from vault_lint.schema.values import shown
from vault_lint.vault.vault import Vault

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
# The kind of a violation whose fix is MIF's own, and not worked out from the schema.
REPAIRABLE = "repairable"
_SLUG = regex(r"\w[\w.:/-]*")


def memory_violations(vault: Vault, path: str, note: Note) -> Iterator[Diagnostic]:
    memory, settings = flavour(vault, path), store_of(vault)
    if memory == "mnemonic":
        yield from _mnemonic_violations(vault, path, note)
    elif memory:
        yield from _concept_violations(vault, path, note, settings)
    elif settings.is_declared and settings.is_bundle and not is_reserved(path):
        message = "MIF tools reject a bundle's note that has no id and type; add them, or exclude the note"
        yield Diagnostic(path, None, message, "concept", severity="warning")
    if memory and note.blank:
        message = "this memory has no text below its frontmatter"
        severity: Severity = "error" if memory == "1.x" else "warning"
        yield Diagnostic(path, None, message, "body", severity=severity)


def _mnemonic_violations(vault: Vault, path: str, note: Note) -> Iterator[Diagnostic]:
    # Only MIF 0.1 has JSON sidecars, and it allows a slug for an id.
    has_sidecar = vault.exists(path.removesuffix("md") + "json")
    violations = bundled_schema("mnemonic").violations(path, note.properties or {})
    for diagnostic in violations:
        severity: Severity = "error" if _MNEMONIC_ERRORS.match(diagnostic.subject) else "warning"
        if has_sidecar and diagnostic.subject == "/id pattern" and _has_slug_id(note):
            severity = "info"
        yield _graded(diagnostic, severity, note)
    created = note.get("created")
    is_reported = any(diagnostic.violated_key == "created" for diagnostic in violations)
    if not is_reported and not moment_or_none(created[:10]):
        message = f"created is {shown(created)}, which is not a real date"
        yield Diagnostic(path, Route(("created",)), message, "/created pattern", kind=REPAIRABLE)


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
        yield _graded(diagnostic, severity, note)
    for key in sorted(properties.keys() - _CONCEPT_KEYS):
        advice = did_you_mean(key, sorted(_CONCEPT_KEYS)) or "; move it under extensions"
        message = f"{key} is not a MIF 1.x key, so MIF tools drop it{advice}"
        at = Route((key,), at_key=True)
        yield Diagnostic(path, at, message, f"/{key} additionalProperties", severity="warning")


def _has_slug_id(note: Note) -> bool:
    identifier = id_of(note) or ""
    return bool(_SLUG.fullmatch(identifier)) and not UUID.fullmatch(identifier)


def _is_loose_moment(note: Note, diagnostic: Diagnostic) -> bool:
    """Whether the value is an ISO date without a time or zone, which MIF's validator reads as UTC."""
    steps = diagnostic.at.steps if isinstance(diagnostic.at, Route) else ()
    value = dig(note.properties, *steps) if steps and not str(steps[-1]).lower().endswith("uri") else None
    return starts_with_iso_date(value)


def _graded(diagnostic: Diagnostic, severity: Severity, note: Note) -> Diagnostic:
    """The violation with its severity. A slug id is only info, and is not repaired."""
    key, message = diagnostic.violated_key, diagnostic.message
    if key in ("id", "created") and PLACEHOLDER.search(str(note.get(key))):
        message = f"{key} is {shown(note.get(key))}, a placeholder that was never filled in"
    kind = REPAIRABLE if key in ("id", "created", "modified") and severity != "info" else diagnostic.kind
    return diagnostic._replace(message=message, kind=kind, severity=severity)
