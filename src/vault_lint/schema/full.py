"""Find every violation with the jsonschema library, and limit the work that a schema can cause."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from jsonschema import ValidationError
from jsonschema.validators import extend
from referencing import Registry
from referencing.exceptions import Unresolvable

from vault_lint.model.diagnostic import Diagnostic
from vault_lint.model.errors import MAX_SCHEMA_REFERENCES, VaultLintError
from vault_lint.schema.formats import declared_keys, has_format, is_multiple, pattern_matcher
from vault_lint.schema.messages import Violation, explain

Errors = Iterator[ValidationError]
# For the `id` of each mapping, the keys that `properties` lists for it, each with its subschemas.
Described = dict[int, list[tuple[str, list[dict[str, Any]]]]]


class FullValidator:
    def __init__(self, name: str, uri: str, draft: Any, registry: Registry[Any]) -> None:
        self.name = name
        self._references = 0
        self._described: Described | None = None
        keywords: dict[str, Any] = {
            "pattern": self._pattern,
            "patternProperties": self._pattern_properties,
            "additionalProperties": self._additional_properties,
            "format": _format,
            "multipleOf": _multiple_of,
            "properties": self._properties,
            "required": _required,
        }
        if "unevaluatedProperties" in draft.VALIDATORS:
            keywords["unevaluatedProperties"] = self._unevaluated_properties
        counted = {
            key: partial(self._counted, check) for key, check in draft.VALIDATORS.items() if key[0] == "$"
        }
        guarded = extend(draft, {**keywords, **counted})  # type: ignore[no-untyped-call]
        self._validator = guarded({"$ref": uri}, registry=registry)

    def _explained(
        self, path: str, properties: dict[str, Any], described: Described | None = None
    ) -> list[Violation]:
        """The violations. If `described` is given, it is filled in."""
        self._references, self._described = 0, described
        try:
            errors = self._validator.iter_errors(properties)
            return [violation for error in errors for violation in explain(path, error)]
        except RecursionError:
            raise VaultLintError(f"{self.name}: the schema refers to itself in an endless loop") from None
        except (Unresolvable, TypeError, AttributeError, ArithmeticError, ValueError) as error:
            raise VaultLintError(f"{self.name}: the schema cannot be applied to {path}: {error}") from None

    def explained_violations(self, properties: dict[str, Any]) -> list[Violation]:
        described: Described = {}
        return [
            violation._replace(described=described.get(id(violation.error.instance), ()))
            for violation in self._explained("a note", properties, described)
        ]

    def describes(self, key: str) -> bool:
        probe: dict[str, Any] = {}
        described: Described = {}
        self._explained("a note", probe, described)
        return any(name == key for name, _ in described.get(id(probe), ()))

    def violations(self, path: str, properties: dict[str, Any]) -> list[Diagnostic]:
        found = [violation.diagnostic for violation in self._explained(path, properties)]
        # A value of the wrong type fails its other keywords too, and one message is enough.
        mistyped = {diagnostic.at for diagnostic in found if diagnostic.kind == "type"}
        return [
            diagnostic
            for diagnostic in dict.fromkeys(found)
            if diagnostic.kind == "type" or diagnostic.at not in mistyped
        ]

    def _counted(self, check: Callable[..., Any], *arguments: Any) -> Any:
        self._references += 1
        if self._references > MAX_SCHEMA_REFERENCES:
            raise VaultLintError(
                f"{self.name}: the schema follows too many references for one note; simplify it"
            )
        return check(*arguments)

    def _properties(self, validator: Any, properties: dict[str, Any], value: Any, schema: Any) -> Errors:
        """jsonschema loses the path of a key whose schema is `false`, so that schema is rewritten."""
        for key, subschema in properties.items() if isinstance(value, dict) else ():
            if self._described is not None and subschema is not False:
                chain = _with_references(subschema, validator._resolver)
                self._described.setdefault(id(value), []).append((key, chain))
            if key in value:
                subschema = {"not": {}} if subschema is False else subschema
                yield from validator.descend(value[key], subschema, path=key, schema_path=key)

    def _pattern(self, validator: Any, pattern: str, value: Any, schema: Any) -> Errors:
        if isinstance(value, str) and not pattern_matcher(pattern, self.name)(value):
            yield ValidationError("")

    def _pattern_properties(
        self, validator: Any, patterns: dict[str, Any], value: Any, schema: Any
    ) -> Errors:
        for pattern, subschema in patterns.items() if isinstance(value, dict) else ():
            for key in filter(pattern_matcher(pattern, self.name), value):
                yield from validator.descend(value[key], subschema, path=key, schema_path=pattern)

    def _additional_properties(self, validator: Any, allowed: Any, value: Any, schema: Any) -> Errors:
        if isinstance(value, dict):
            yield from _others(validator, allowed, value, declared_keys(value, schema, self.name))

    def _unevaluated_properties(self, validator: Any, allowed: Any, value: Any, schema: Any) -> Errors:
        """jsonschema's own would match `patternProperties` with no time limit."""
        if isinstance(value, dict):
            rest = {keyword: part for keyword, part in schema.items() if keyword != "unevaluatedProperties"}
            yield from _others(validator, allowed, value, self._evaluated(validator, value, rest))

    def _evaluated(self, validator: Any, value: dict[str, Any], schema: Any) -> set[str]:
        """The keys that a schema covers, itself or through the subschemas that apply to the same value."""
        if not isinstance(schema, dict):
            return set()
        if "additionalProperties" in schema or "unevaluatedProperties" in schema:
            return set(value)

        def holds(part: Any) -> bool:
            return next(validator.descend(value, part), None) is None

        parts = [
            *schema.get("allOf", ()),
            *filter(holds, [*schema.get("anyOf", ()), *schema.get("oneOf", ())]),
        ]
        parts += [part for key, part in schema.get("dependentSchemas", {}).items() if key in value]
        if "if" in schema:
            parts += [schema["if"], schema.get("then")] if holds(schema["if"]) else [schema.get("else")]
        keys = declared_keys(value, schema, self.name).union(
            *(self._evaluated(validator, value, part) for part in parts)
        )
        for keyword in schema.keys() & {"$ref", "$dynamicRef", "$recursiveRef"}:
            found = self._counted(validator._resolver.lookup, schema[keyword])
            keys |= self._evaluated(validator.evolve(_resolver=found.resolver), value, found.contents)
        return keys


def _others(validator: Any, allowed: Any, value: dict[str, Any], known: set[str]) -> Errors:
    """One error for each extra key, at that key."""
    for key in value:
        if key in known:
            continue
        if allowed is False:
            yield ValidationError("", path=[key])
        else:
            yield from validator.descend(value[key], allowed, path=key)


def _with_references(schema: Any, resolver: Any) -> list[dict[str, Any]]:
    """A subschema, and those that its chain of `$ref`s leads to."""
    chain: list[dict[str, Any]] = []
    while isinstance(schema, dict) and not any(schema is earlier for earlier in chain):
        chain.append(schema)
        if "$ref" in schema and schema.keys().isdisjoint(("$id", "id")):
            found = resolver.lookup(schema["$ref"])
            schema, resolver = found.contents, found.resolver
    return chain


def _format(validator: Any, name: str, value: Any, schema: Any) -> Errors:
    if isinstance(value, str) and not has_format(value, name):
        yield ValidationError("")


def _multiple_of(validator: Any, step: float, value: Any, schema: Any) -> Errors:
    if type(value) in (int, float) and not is_multiple(value, step):
        yield ValidationError("")


def _required(validator: Any, keys: list[str], value: Any, schema: Any) -> Errors:
    for key in keys if isinstance(value, dict) else ():
        if key not in value:
            yield ValidationError(key)
