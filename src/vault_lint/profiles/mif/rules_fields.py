"""A memory's names and fields: the rules that a schema cannot express, the schemas, and the repairs."""

import hashlib
import re
import uuid
from collections.abc import Iterator

from vault_lint.git.history import Lifetime, lifetimes
from vault_lint.model.dates import moment_or_none, starts_with_iso_date
from vault_lint.model.diagnostic import Diagnostic, Route, Safety, Severity
from vault_lint.model.errors import SpliceError
from vault_lint.model.hints import did_you_mean
from vault_lint.model.note import Note
from vault_lint.model.paths import folder_of, join
from vault_lint.model.plan import Edit, Fix, Steps
from vault_lint.model.text import Span, encode, regex
from vault_lint.profiles.detection import MEMORY_TYPES, has_mif_folder
from vault_lint.profiles.mif.edges import section
from vault_lint.profiles.mif.layout import (
    PLACEHOLDER,
    URN,
    UUID,
    comparable_id,
    flavour,
    id_of,
    memory_type,
    namespace_of,
    plain_segments,
    project_of,
    slug_of,
    texts_in,
    with_same_id,
    with_same_slug,
)
from vault_lint.profiles.mif.settings import StoreSettings, store_of, store_problems
from vault_lint.profiles.okf.layout import is_reserved
from vault_lint.profiles.settings_files import dig
from vault_lint.rules.property_values import rewriting
from vault_lint.rules.rule import WHOLE_VAULT, Context, rule
from vault_lint.rules.safety import is_allowed
from vault_lint.schema import bundled_schema
from vault_lint.schema.values import shown
from vault_lint.syntax.yaml.splice import set_value
from vault_lint.vault.recording import memoized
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
_REPAIRABLE = "repairable"
_SLUG = regex(r"\w[\w.:/-]*")
_CITED = regex(r"(?<![^\r\n])[-*+] ++\[(?P<title>[^\[\]\r\n]*+)\]\(<?(?P<url>https?://[^\s<>]*)>?\)")


def _others(paths: list[str], path: str) -> str:
    first = paths[1] if paths[0] == path else paths[0]
    return f"{first} and {len(paths) - 2:,} more" if len(paths) > 2 else first


@rule("error")
def duplicate_id(ctx: Context) -> Iterator[Diagnostic]:
    """Memories that have the same id, so that a reference to it could mean either.

    In a project vault, entries or pending proposals that share an id are a warning.

    Given:
        ==> deploy.memory.md <==
        ---
        id: 6f1d0c9a-3b52-4e87-9a14-52c7d8e0b3f6
        ---

    Bad:
        ==> outage.memory.md <==
        ---
        id: 6f1d0c9a-3b52-4e87-9a14-52c7d8e0b3f6
        ---

    Good:
        ==> outage.memory.md <==
        ---
        id: c48e7b20-91ad-4f35-8c6b-07a3e5d19f42
        ---
    """
    identifier = id_of(ctx.note) if flavour(ctx.vault, ctx.path) else None
    if identifier and len(paths := with_same_id(ctx.vault, identifier)) > 1:
        message = f"this is also the id of {_others(paths, ctx.path)}; give each its own"
        yield Diagnostic(ctx.path, Route(("id",)), message, comparable_id(identifier))


@rule("warning")
def slug_collision(ctx: Context) -> Iterator[Diagnostic]:
    """`*.memory.md` files with the same name in one project, so that a link by slug could mean either.

    Given:
        ==> shop/_semantic/decisions/cache.memory.md <==

    Bad:
        ==> shop/_episodic/incidents/cache.memory.md <==

    Good:
        ==> shop/_episodic/incidents/cache-outage.memory.md <==
    """
    path, slug = ctx.path, slug_of(ctx.path)
    if flavour(ctx.vault, path) != "mnemonic":
        return
    if len(paths := with_same_slug(ctx.vault, slug, project_of(path, ctx.note))) > 1:
        message = f'"{slug}" is also the slug of {_others(paths, path)}; rename one with the mv command'
        yield Diagnostic(path, None, message)


@rule("warning")
def namespace_mismatch(ctx: Context) -> Iterator[Diagnostic]:
    """A memory whose `namespace` names none of its folders, or implies another `type`.

    Underscores do not count, so `_semantic` matches the folder `semantic`.

    Bad:
        ==> incidents/cache.memory.md <==
        ---
        namespace: _semantic/decisions
        ---

    Good:
        ==> decisions/cache.memory.md <==
        ---
        namespace: _semantic/decisions
        ---
    """
    path = ctx.path
    segments = namespace_of(ctx.note) if flavour(ctx.vault, path) else []
    if not segments:
        return
    at, namespace, kind = Route(("namespace",)), ctx.note.get("namespace"), ctx.note.get("type")
    if set(segments).isdisjoint(plain_segments(join(ctx.vault.prefix, folder_of(path)))):
        message = f'"{namespace}" names none of the folders above this memory; move it or correct that'
        yield Diagnostic(path, at, message, "folder")
    elif segments[0] in MEMORY_TYPES and kind in MEMORY_TYPES and kind != segments[0]:
        message = f'"{namespace}" is for {segments[0]} memories, but this one is {kind}'
        yield Diagnostic(path, at, message, "type")


@rule("warning")
def unfilled_placeholder(ctx: Context) -> Iterator[Diagnostic]:
    """A memory's frontmatter value that still holds a template's `${…}` or `PLACEHOLDER_DATE`.

    In `id` and `created`, a placeholder is a `schema-violation`.

    Bad:
        ==> cache.memory.md <==
        ---
        title: "${TITLE}"
        ---

    Good:
        ==> cache.memory.md <==
        ---
        title: Cache prices for an hour
        ---
    """
    for steps, text in texts_in(ctx.note.properties) if flavour(ctx.vault, ctx.path) else ():
        if steps[0] not in ("id", "created") and (found := PLACEHOLDER.search(text)):
            message = f'"{found[0][:60]}" is a placeholder; fill it in'
            yield Diagnostic(ctx.path, Route(steps), message, "/".join(map(str, steps)))


@rule("warning")
def unlisted_citation(ctx: Context) -> Iterator[Diagnostic]:
    """An item under a memory's `## Citations` that its frontmatter `citations` do not have.

    Bad:
        ==> cache.memory.md <==
        ## Citations
        - [HTTP Caching](https://example.org/caching)

    Good:
        ==> cache.memory.md <==
        ---
        citations: [{type: article, title: HTTP Caching, url: "https://example.org/caching"}]
        ---
        ## Citations
        - [HTTP Caching](https://example.org/caching)
    """
    note = ctx.note
    if not flavour(ctx.vault, ctx.path) or note.has_broken_frontmatter or not section(note, "citations", 0):
        return
    cited = texts_in(note.get("citations"))
    listed = {value for steps, value in cited if steps[1:] in (("url",), ("title",))}
    found = section(note, "citations", len(ctx.text))
    for item in _CITED.finditer(ctx.text, *found[1]) if found else ():
        if listed.isdisjoint(item.group("url", "title")):
            message = "the frontmatter lacks this citation; add it to citations"
            yield Diagnostic(ctx.path, Span(item.start("title") - 1, item.end()), message, item["url"])


@rule("warning", WHOLE_VAULT)
def invalid_store_config(ctx: Context) -> list[Diagnostic]:
    """A `.mif/config.yaml` or an ontology file that cannot be read, so that its types are unknown.

    Bad:
        ==> .mif/config.yaml <==
        conformance_level: high

    Good:
        ==> .mif/config.yaml <==
        conformance_level: 2
    """
    return [problem for problem in store_problems(ctx.vault) if not problem.path.startswith("../")]


# The bundled schemas. A violation is an error only where MIF's own tools reject the memory.


def memory_violations(vault: Vault, path: str, note: Note) -> Iterator[Diagnostic]:
    memory, settings = flavour(vault, path), store_of(vault)
    if memory == "mnemonic":
        yield from _mnemonic_violations(vault, path, note)
    elif memory:
        yield from _concept_violations(vault, path, note, settings)
    elif has_mif_folder(vault) and settings.is_bundle and not is_reserved(path):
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
        yield Diagnostic(path, Route(("created",)), message, "/created pattern", kind=_REPAIRABLE)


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
    kind = _REPAIRABLE if key in ("id", "created", "modified") and severity != "info" else diagnostic.kind
    return diagnostic._replace(message=message, kind=kind, severity=severity)


# MIF's fix for the core rule `schema-violation`: it repairs a memory's id and dates.


def repair_field(vault: Vault, diagnostic: Diagnostic) -> Fix | None:
    """Repair the field and, for an id, every reference to it. Finding those reads the whole store."""
    fix, path = _repair_field_alone(vault, diagnostic), diagnostic.path
    if not fix or diagnostic.violated_key != "id" or not (old := id_of(vault.note(path))):
        return fix
    new, references = _new_id(vault, path), dict(_references(vault, path, old))
    edits = [
        Edit(source, *span, new) for source, span in references if vault.text(source)[slice(*span)] != new
    ]
    routes = [(source, steps) for (source, _), steps in references.items() if steps]
    return fix._replace(edits=(*fix.edits, *edits), routes=(*fix.routes, *routes))


def safety_of_repair(vault: Vault, diagnostic: Diagnostic) -> Safety | None:
    """The safety of `repair_field`, which does not depend on the references."""
    try:
        fix = _repair_field_alone(vault, diagnostic)
    except SpliceError:
        return None
    return fix.safety if fix and is_allowed(vault, diagnostic, fix) else None


def _repair_field_alone(vault: Vault, diagnostic: Diagnostic) -> Fix | None:
    if diagnostic.kind != _REPAIRABLE:
        return None
    path, key = diagnostic.path, diagnostic.violated_key
    return _repair_id(vault, path) if key == "id" else _repair_date(vault, path, key)


def _new_id(vault: Vault, path: str) -> str:
    """The same UUID in lower case, or else one derived from the file, which a dry run can show."""
    if UUID.fullmatch(old := id_of(vault.note(path)) or ""):
        return old.lower()
    digest = hashlib.sha256(encode(f"{path}\0{vault.text(path)}")).digest()
    return str(uuid.UUID(bytes=digest[:16], version=4))


def _repair_id(vault: Vault, path: str) -> Fix:
    note, new = vault.note(path), _new_id(vault, path)
    is_only_case = new == (id_of(note) or "").lower()
    safety: Safety = "safe" if is_only_case or PLACEHOLDER.search(str(note.get("id"))) else "unsafe"
    title = "write the id in lower case" if is_only_case else f"give it the id {new}"
    return rewriting(vault, title, {path: set_value(vault.text(path), ("id",), new)}, ("id",), safety=safety)


def _key(name: str) -> str:
    name = name.strip().removeprefix(URN)
    return name.lower() if UUID.fullmatch(name) else name


@memoized
def _mentions(vault: Vault) -> dict[str, set[str]]:
    """The documents in which each name is a link's target or a memory's frontmatter value."""
    vault.read_everything()
    found: dict[str, set[str]] = {}
    for path in vault.documents:
        names = [link.path for link in vault.links(path)]
        names += [text for _, text in texts_in(vault.note(path).properties)] if flavour(vault, path) else []
        for name in names:
            found.setdefault(_key(name), set()).add(path)
    return found


def _references(vault: Vault, path: str, old: str) -> Iterator[tuple[tuple[str, Span], Steps]]:
    """Where other text has the memory's id, with the route if that is in frontmatter."""
    is_uuid = bool(UUID.fullmatch(old))
    spelling = re.compile(re.escape(old), re.IGNORECASE if is_uuid else 0)
    for source in sorted(_mentions(vault).get(_key(old), ())):
        text, root = vault.text(source), vault.frontmatter(source)
        values = [
            (steps, value, node)
            for steps, value in texts_in(root.value if root else None)
            if root and steps != ("id",) and (node := root.find(steps))
        ]
        # Such as provenance.wasDerivedFrom, which is not an edge.
        places = [
            (node.start, node.end)
            for _, value, node in values
            if _key(value) == _key(old) and (is_uuid or value.startswith(URN))
        ]
        for link, outcome in vault.outcomes(source):
            if _key(link.path) == _key(old) and outcome.path in (path, None):
                places.append((link.target_start, link.target_end))
        for start, end in places:
            past_prefix = text.find(URN, start, end) + len(URN) if URN in text[start:end] else start
            if found := spelling.search(text, past_prefix, end):
                steps = next((steps for steps, _, node in values if node.start <= start < node.end), ())
                yield (source, Span(*found.span())), steps


def _repair_date(vault: Vault, path: str, key: str) -> Fix | None:
    """Reformat a readable date. Otherwise use the time when git added or last changed the file."""
    written = moment_or_none(vault.note(path).get(key))
    if written:
        moment = written.at
    elif lifetime := _lifetimes(vault).get(path):
        moment = lifetime.added if key == "created" else lifetime.changed
    else:
        return None
    value = moment.isoformat(timespec="seconds").replace("+00:00", "Z")
    title = f"set {key} to {value}{'' if written else ', from git history'}"
    text = set_value(vault.text(path), (key,), value)
    return rewriting(vault, title, {path: text}, (key,), safety="unsafe")


@memoized
def _lifetimes(vault: Vault) -> dict[str, Lifetime]:
    return lifetimes(vault.history(), vault.prefix)
