"""Validate properties against one schema: quickly if they pass, and fully to say why they do not.

The quick validator knows the keywords that frontmatter schemas use. Most notes then skip the jsonschema
library, which is slow to run and to import. A note that fails, or that meets any other keyword, goes to the
library, and a property test checks that both agree.

jsonschema-rs would be faster still, but it has no limit on the references that it follows, crashes
on a long chain of them, and reads NaN as null.
"""

import json
from collections.abc import Callable, Collection
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import urljoin

from vault_lint.model.diagnostic import Diagnostic
from vault_lint.model.errors import MAX_SCHEMA_REFERENCES
from vault_lint.schema.formats import declared_keys, has_format, is_multiple, pattern_matcher

if TYPE_CHECKING:
    from vault_lint.schema.full import FullValidator
    from vault_lint.schema.messages import Violation


BUNDLED_PREFIX = "urn:vault-lint:"
_PACKAGE = Path(__file__).parents[1]
_TYPE_NAMES = {
    str: "string",
    int: "integer",
    float: "number",
    bool: "boolean",
    list: "array",
    dict: "object",
    type(None): "null",
}
_ANY, _NUMBERS = tuple(_TYPE_NAMES), (int, float)

# Takes the value, the keyword's argument, and the schema in which the keyword stands.
Check = Callable[[Any, Any, dict[str, Any]], bool]


class Schema:
    def __init__(
        self, name: str, quick: "QuickValidator", load_full: Callable[[], "FullValidator"], notices: list[str]
    ) -> None:
        self.name = name
        self.notices = notices  # about the schema itself, for whoever wrote it
        self._quick = quick
        self.full = cache(load_full)

    def violations(self, path: str, properties: dict[str, Any]) -> list[Diagnostic]:
        """The diagnostics. The `kind` is the keyword that failed; the `subject` is "<pointer> <keyword>"."""
        return [] if self._quick.passes(properties) else self.full().violations(path, properties)

    def explained_violations(self, properties: dict[str, Any]) -> list["Violation"]:
        """The violations with what the schema asks for, from which a fix is worked out."""
        return [] if self._quick.passes(properties) else self.full().explained_violations(properties)

    def describes(self, key: str) -> bool:
        """Whether it lists a top-level key among its `properties`."""
        return self.full().describes(key)


def read_bundled(uri: str) -> bytes | None:
    # schemas/ is inside the wheel, and beside src/ in a checkout.
    folder = _PACKAGE / "schemas" if (_PACKAGE / "schemas").is_dir() else _PACKAGE.parents[1] / "schemas"
    name = uri.removeprefix(BUNDLED_PREFIX) + ".schema.json"
    return next((file.read_bytes() for file in folder.iterdir() if file.name == name), None)


@cache
def bundled_document(uri: str) -> Any:
    document = json.loads(read_bundled(uri) or b"")
    return {key: value for key, value in document.items() if key not in ("$id", "$schema")}


# The quick validator


class _UnsupportedError(Exception):
    """Only the library can tell."""


def _unsupported(*_: Any) -> bool:
    raise _UnsupportedError


def _has_type(value: Any, names: str | list[str], _: Any) -> bool:
    own = _TYPE_NAMES[type(value)]
    if own == names:
        return True
    names = [names] if isinstance(names, str) else names
    if own == "integer":
        return own in names or "number" in names
    return own in names or (own == "number" and "integer" in names and value.is_integer())


def _is_among(value: Any, choices: list[Any]) -> bool:
    """Whether the value equals one of the choices. In JSON, unlike in Python, true is not 1."""
    if value not in choices:
        return False
    if isinstance(value, list | dict):
        raise _UnsupportedError
    return isinstance(value, str) or any(
        value == choice and isinstance(value, bool) == isinstance(choice, bool) for choice in choices
    )


class QuickValidator:
    """`read` gives the document at a URI. `keywords` are the draft's; without them it is 2020-12."""

    def __init__(
        self, name: str, uri: str, read: Callable[[str], Any], keywords: Collection[str] | None = None
    ) -> None:
        self._name = name
        self._root = self._base = uri
        self._read = read
        self._lookup = cache(self._resolve)
        self._references = 0
        known = self._known_keywords()
        keywords = known if keywords is None else keywords
        self._is_draft_4 = "const" not in keywords  # whose numbers follow other rules
        self._ref_hides_siblings = "dependentRequired" not in keywords  # up to draft 7
        rows = {keyword: known.get(keyword, (_ANY, _unsupported)) for keyword in keywords}
        self._checks = {
            kind: {keyword: check for keyword, (kinds, check) in rows.items() if kind in kinds}
            for kind in _ANY
        }

    def passes(self, properties: dict[str, Any]) -> bool:
        """Whether the properties are sure to pass. False if they fail, or if only the library can tell."""
        self._references, self._base = 0, self._root
        try:
            return not self._is_draft_4 and self._holds(properties, self._read(self._root))
        # A reference may lead to what is not a schema. The library's message says so.
        except (_UnsupportedError, RecursionError, LookupError, TypeError, AttributeError, ValueError):
            return False

    def _holds(self, value: Any, schema: Any) -> bool:
        if schema is True or schema is False:
            return schema
        if self._ref_hides_siblings and "$ref" in schema:
            return self._follow(value, schema["$ref"], schema)
        checks = self._checks[type(value)]
        if "$id" in schema or "$schema" in schema:  # below it, references or keywords mean something else
            raise _UnsupportedError
        for keyword, argument in schema.items():
            if keyword in checks and not checks[keyword](value, argument, schema):
                return False
        return True

    def _known_keywords(self) -> dict[str, tuple[tuple[type, ...], Check]]:
        """For each keyword, the types of value that it applies to, and its check."""
        holds = self._holds
        return {
            "type": (_ANY, _has_type),
            "enum": (_ANY, lambda value, choices, _: _is_among(value, choices)),
            "const": (_ANY, lambda value, only, _: _is_among(value, [only])),
            "$ref": (_ANY, self._follow),
            "allOf": (_ANY, lambda value, parts, _: all(holds(value, part) for part in parts)),
            "anyOf": (_ANY, lambda value, parts, _: any(holds(value, part) for part in parts)),
            "oneOf": (_ANY, lambda value, parts, _: sum(holds(value, part) for part in parts) == 1),
            "not": (_ANY, lambda value, part, _: not holds(value, part)),
            "if": (_ANY, self._conditional),
            # Negated, since NaN is beyond no bound.
            "minimum": (_NUMBERS, lambda number, bound, _: not number < bound),
            "maximum": (_NUMBERS, lambda number, bound, _: not number > bound),
            "exclusiveMinimum": (_NUMBERS, lambda number, bound, _: not number <= bound),
            "exclusiveMaximum": (_NUMBERS, lambda number, bound, _: not number >= bound),
            "multipleOf": (_NUMBERS, lambda number, step, _: is_multiple(number, step)),
            "minLength": ((str,), lambda text, bound, _: len(text) >= bound),
            "maxLength": ((str,), lambda text, bound, _: len(text) <= bound),
            "pattern": ((str,), lambda text, pattern, _: pattern_matcher(pattern, self._name)(text)),
            "format": ((str,), lambda text, name, _: has_format(text, name)),
            "minItems": ((list,), lambda items, bound, _: len(items) >= bound),
            "maxItems": ((list,), lambda items, bound, _: len(items) <= bound),
            "uniqueItems": ((list,), self._unique_items),
            "items": ((list,), self._items),
            "minProperties": ((dict,), lambda mapping, bound, _: len(mapping) >= bound),
            "maxProperties": ((dict,), lambda mapping, bound, _: len(mapping) <= bound),
            "required": ((dict,), lambda mapping, keys, _: mapping.keys() >= set(keys)),
            "dependentRequired": ((dict,), self._dependent_required),
            "propertyNames": ((dict,), lambda mapping, part, _: all(holds(key, part) for key in mapping)),
            "properties": ((dict,), self._properties),
            "patternProperties": ((dict,), self._pattern_properties),
            "additionalProperties": ((dict,), self._additional_properties),
        }

    def _conditional(self, value: Any, condition: Any, schema: dict[str, Any]) -> bool:
        return self._holds(value, schema.get("then" if self._holds(value, condition) else "else", True))

    def _unique_items(self, items: list[Any], is_wanted: bool, _: Any) -> bool:
        if is_wanted and not all(isinstance(item, str) for item in items):
            raise _UnsupportedError
        return not is_wanted or len(set(items)) == len(items)

    def _items(self, items: list[Any], part: Any, schema: dict[str, Any]) -> bool:
        if "prefixItems" in schema:
            raise _UnsupportedError
        return all(self._holds(item, part) for item in items)

    def _dependent_required(self, mapping: dict[str, Any], needs: dict[str, list[str]], _: Any) -> bool:
        return all(mapping.keys() >= set(keys) for key, keys in needs.items() if key in mapping)

    def _properties(self, mapping: dict[str, Any], parts: dict[str, Any], _: Any) -> bool:
        return all(self._holds(mapping[key], part) for key, part in parts.items() if key in mapping)

    def _pattern_properties(self, mapping: dict[str, Any], parts: dict[str, Any], _: Any) -> bool:
        return all(
            self._holds(mapping[key], part)
            for pattern, part in parts.items()
            for key in filter(pattern_matcher(pattern, self._name), mapping)
        )

    def _additional_properties(self, mapping: dict[str, Any], part: Any, schema: dict[str, Any]) -> bool:
        declared = declared_keys(mapping, schema, self._name)
        return all(self._holds(value, part) for key, value in mapping.items() if key not in declared)

    def _follow(self, value: Any, reference: str, _: Any) -> bool:
        self._references += 1
        if self._references > MAX_SCHEMA_REFERENCES:
            raise _UnsupportedError
        outer = self._base
        self._base, schema = self._lookup(outer, reference)
        holds = self._holds(value, schema)
        self._base = outer
        return holds

    def _resolve(self, base: str, reference: str) -> tuple[str, Any]:
        """The document that a reference names, and the schema at its JSON pointer."""
        address, _, pointer = reference.partition("#")
        if pointer[:1] not in ("", "/") or "%" in pointer or "~" in pointer:
            raise _UnsupportedError
        uri = urljoin(base, address) if address else base
        schema = self._read(uri)
        for step in pointer.split("/")[1:]:
            if "$id" in schema or isinstance(schema.get("id"), str):
                raise _UnsupportedError
            schema = schema[step]
        return uri, schema
