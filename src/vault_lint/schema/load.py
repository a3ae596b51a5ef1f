"""Load a schema and everything that it refers to, from the snapshot. Nothing is ever fetched."""

import posixpath
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any
from urllib.parse import quote, unquote, urldefrag, urljoin

from jsonschema import Draft202012Validator, FormatChecker
from jsonschema.exceptions import best_match
from jsonschema.validators import validator_for
from jsonschema_specifications import REGISTRY as META_SCHEMAS  # type: ignore[import-untyped]
from referencing import Registry, Resource
from referencing.exceptions import Unresolvable
from referencing.jsonschema import specification_with

from vault_lint.config.reading import SettingsError, read_settings
from vault_lint.model.errors import VaultLintError
from vault_lint.model.hints import did_you_mean
from vault_lint.model.paths import join, relative
from vault_lint.schema.formats import pattern_matcher
from vault_lint.schema.full import FullValidator
from vault_lint.schema.validate import BUNDLED_PREFIX, QuickValidator, Schema, read_bundled

# A made-up place for the vault, deep enough for references to climb out of it.
_VAULT = "/".join("_" * 32)
# Known keywords that the validator has no function for, and that look like ones that it has.
_ANNOTATIONS = {
    "$defs",
    "$dynamicAnchor",
    "$recursiveAnchor",
    "$comment",
    "exclusiveMinimum",
    "exclusiveMaximum",
    "minContains",
    "maxContains",
}
# Known keywords whose mapping may well have the key "type".
_HOLDERS = ("definitions", "default", "then", "else", "contentSchema")


def _name(uri: str) -> str:
    return relative(unquote(uri.removeprefix("file:///")), _VAULT) if uri.startswith("file:///") else uri


def _draft(contents: Any, default: Any) -> Any:
    """The draft that the schema names. People write its address with either scheme, and without its `#`."""
    if not isinstance(contents, dict) or "$schema" not in contents:
        return default
    address = str(contents["$schema"]).rstrip("#").partition("://")[2]
    drafts = (validator_for({"$schema": f"{scheme}://{address}"}, None) for scheme in ("http", "https"))  # type: ignore[arg-type]
    return next(filter(None, drafts), default if address == "json-schema.org/schema" else None)


def _subschemas(resource: Resource[Any], resolver: Any) -> Iterator[tuple[dict[str, Any], Any]]:
    if isinstance(resource.contents, dict):
        yield resource.contents, resolver
        for inner in resource.subresources():
            yield from _subschemas(inner, resolver.in_subresource(inner))


def _inner(resource: Resource[Any]) -> Iterator[tuple[Resource[Any], str]]:
    """Each subschema, with its id or ""."""
    return ((part, part.id() or "") for part in resource.subresources() if isinstance(part.contents, dict))


def _embedded(resource: Resource[Any], base: str, place: str) -> Iterator[tuple[str, str]]:
    """The address that the ids give each schema in a document, with that which the registry has for it."""
    yield urldefrag(base).url, urldefrag(place).url
    for part, own_id in _inner(resource):
        yield from _embedded(part, urljoin(base, own_id), urljoin(place, own_id))


def _point_inwards(resource: Resource[Any], base: str, embedded: dict[str, str]) -> None:
    """Make a reference to an id in the same document point there, and not to a file."""
    for keyword in resource.contents.keys() & {"$ref", "$dynamicRef"}:
        address, mark, fragment = str(resource.contents[keyword]).partition("#")
        if address and (target := embedded.get(urljoin(base, address))):
            resource.contents[keyword] = target + mark + fragment
    for part, own_id in _inner(resource):
        _point_inwards(part, urljoin(base, own_id), embedded)


class SchemaLoader:
    def __init__(self, read: Callable[[str], bytes | None]) -> None:
        """`read` gives a file's bytes, or None if there is no such file."""
        self._read_file = read
        self._registry: Registry[Any] = META_SCHEMAS
        self._drafts: dict[str, Any] = {}
        self._notices: list[str] = []
        self._sources: dict[str, str] = {}  # of the schemas that are in no file of their own

    def load(self, name: str, folder: str = "", source: str = "") -> Schema:
        """The bundled schema of this name, the one at this path from `folder`, or the JSON in `source`."""
        uri = name
        if not name.startswith(BUNDLED_PREFIX):
            name = join(folder, name)
            uri = "file:///" + quote(posixpath.normpath(f"{_VAULT}/{name}"), errors="replace")
        if source:
            self._sources[uri] = source
        try:
            added = self._add(uri, Draft202012Validator)
            self._registry = self._registry.crawl()
            for document in added:
                if not document.startswith(BUNDLED_PREFIX):
                    self._check_references(document)
        except RecursionError:
            raise VaultLintError(f"{name}: the schema nests too deeply") from None
        draft = self._drafts[uri]
        quick = QuickValidator(name, uri, self._registry.contents, draft.VALIDATORS)
        return Schema(name, quick, partial(FullValidator, name, uri, draft, self._registry), self._notices)

    def _add(self, uri: str, inherited_draft: Any) -> list[str]:
        """Register a document and, in turn, those that it refers to. Returns the new ones."""
        if uri in self._drafts:
            return []
        contents = self._read(uri)
        draft = self._drafts[uri] = _draft(contents, inherited_draft)
        if draft is None:
            raise VaultLintError(f'{_name(uri)}: "$schema" names no draft from 4 to 2020-12')
        if not uri.startswith(BUNDLED_PREFIX):
            self._check_shape(uri, contents, draft)
        specification = specification_with(draft.META_SCHEMA["$schema"])
        own_id = specification.id_of(contents)
        if isinstance(contents, dict):
            # Without its id, a relative $ref means a neighbouring file. Without $schema, jsonschema
            # keeps to our validator, whose patterns have a time limit.
            contents = {key: value for key, value in contents.items() if key not in ("$id", "id", "$schema")}
        resource = specification.create_resource(contents)
        self._registry = self._registry.with_resources([(uri, resource), (own_id or uri, resource)])
        if own_id:
            base = urljoin(uri, own_id)
            _point_inwards(resource, base, dict(_embedded(resource, base, uri)))
        added = [uri]
        for subschema, _ in _subschemas(resource, self._registry.resolver(uri)):
            subschema.pop("$schema", None)
            reference = urldefrag(str(subschema.get("$ref", ""))).url
            target = reference if ":" in reference else urljoin(uri, reference)
            is_local = reference and target.startswith(("file:///", BUNDLED_PREFIX))
            if is_local and target not in self._registry.crawl():
                added += self._add(target, draft)
        return added

    def _read(self, uri: str) -> Any:
        name = _name(uri)
        try:
            if uri in self._sources:
                return read_settings(self._sources[uri].encode(), "JSON", allow_nan=False).value
            data = read_bundled(uri) if uri.startswith(BUNDLED_PREFIX) else self._read_file(name)
            if data is None:
                raise VaultLintError(f"{name}: there is no such schema")
            if name.lower().endswith(".json") or uri.startswith(BUNDLED_PREFIX):
                return read_settings(data, "JSON", allow_nan=False).value
            empty: dict[str, Any] = {}
            if (contents := read_settings(data, "YAML", empty=empty).value) is empty:
                self._notices.append(f"{name} is empty, so every note passes it")
            return contents
        except SettingsError as error:
            raise VaultLintError(f"{error.place(name)}: the schema {error}") from None
        except (OSError, ValueError) as error:
            raise VaultLintError(f"{name}: the schema cannot be read: {error}") from None

    def _check_shape(self, uri: str, contents: Any, draft: Any) -> None:
        if not isinstance(contents, dict | bool):
            raise VaultLintError(f"{_name(uri)}: a schema is a JSON object or a YAML mapping")
        error = best_match(draft(draft.META_SCHEMA, format_checker=FormatChecker(())).iter_errors(contents))
        if error:
            # "Not valid under any of the given schemas" would not say what is allowed.
            error = next((cause for cause in error.context or () if cause.validator == "enum"), error)
            where = "/".join(map(str, error.absolute_path)) or "the top"
            raise VaultLintError(f"{_name(uri)}: not a valid schema at {where}: {error.message[:200]}")

    def _check_references(self, uri: str) -> None:
        """Reject a dangling reference or a bad pattern now. jsonschema would wait until a note meets it."""
        for subschema, resolver in _subschemas(self._registry[uri], self._registry.resolver(uri)):
            self._note_misspellings(uri, subschema)
            reference = subschema.get("$ref")
            try:
                if reference is not None:
                    resolver.lookup(str(reference))
            except (Unresolvable, ValueError, TypeError):
                name = _name(str(reference))
                why = (
                    "is remote, and nothing is fetched; save a local copy"
                    if "://" in name
                    else "leads nowhere"
                )
                raise VaultLintError(f'{_name(uri)}: the $ref "{name}" {why}') from None
            for pattern in (subschema.get("pattern", ""), *subschema.get("patternProperties", ())):
                pattern_matcher(pattern, _name(uri))

    def _note_misspellings(self, uri: str, subschema: dict[str, Any]) -> None:
        """An unknown keyword is legal and does nothing, which is rarely what a near miss was meant to do."""
        keywords = self._drafts[uri].VALIDATORS
        for key in sorted(subschema.keys() - keywords - _ANNOTATIONS):
            hint, value = did_you_mean(key, keywords), subschema[key]
            is_property = isinstance(value, dict) and not value.keys().isdisjoint(("type", "enum"))
            if is_property and not hint and key not in _HOLDERS and not key.startswith("x-"):
                hint = '; put it under "properties"'
            if hint:
                self._notices.append(
                    f'{_name(uri)}: "{key}" is not a keyword of this draft and has no effect{hint}'
                )
