"""Validate properties against one schema, with patterns and total work under a limit."""

from collections.abc import Callable, Iterator
from functools import cache, partial
from typing import Any

from jsonschema import ValidationError
from jsonschema.validators import extend
from referencing import Registry
from referencing.exceptions import Unresolvable

from vault_lint.config.patterns import GuardedRegex
from vault_lint.model.errors import VaultLintError
from vault_lint.model.finding import Fault
from vault_lint.model.limits import MAX_SCHEMA_REFERENCES
from vault_lint.rules.schema.formats import FORMATS
from vault_lint.rules.schema.messages import explain

Errors = Iterator[ValidationError]


@cache
def pattern_matcher(pattern: str, schema_name: str) -> Callable[[str], bool]:
    origin = f'{schema_name}: the pattern "{pattern}"'
    try:
        return GuardedRegex(pattern, origin).search
    except ValueError as error:
        raise VaultLintError(f"{origin} is no regular expression: {error}") from None


class Schema:
    def __init__(self, name: str, uri: str, draft: Any, registry: Registry[Any]) -> None:
        self.name = name
        self._references = 0
        keywords = {
            "pattern": self._pattern,
            "patternProperties": self._pattern_properties,
            "additionalProperties": self._additional_properties,
            "properties": _properties,
            "required": _required,
        }
        counted = {
            key: partial(self._counted, check) for key, check in draft.VALIDATORS.items() if key[0] == "$"
        }
        guarded = extend(draft, {**keywords, **counted})  # type: ignore[no-untyped-call]
        self._validator = guarded({"$ref": uri}, registry=registry, format_checker=FORMATS)

    def faults(self, path: str, properties: dict[str, Any]) -> list[Fault]:
        """A fault's `kind` is the keyword that failed, and its `subject` is "<JSON pointer> <keyword>"."""
        self._references = 0
        try:
            found = [
                fault for error in self._validator.iter_errors(properties) for fault in explain(path, error)
            ]
        except RecursionError:
            raise VaultLintError(f"{self.name}: the schema refers to itself without end") from None
        except (Unresolvable, TypeError, AttributeError, ArithmeticError) as error:
            raise VaultLintError(f"{self.name}: the schema cannot be applied to {path}: {error}") from None
        # A value of the wrong type fails its other keywords too, and one message is enough.
        mistyped = {fault.at for fault in found if fault.kind == "type"}
        return list(
            dict.fromkeys(fault for fault in found if fault.kind == "type" or fault.at not in mistyped)
        )

    def _counted(self, check: Callable[..., Errors], *arguments: Any) -> Errors:
        self._references += 1
        if self._references > MAX_SCHEMA_REFERENCES:
            raise VaultLintError(
                f"{self.name}: the schema follows too many references for one note; simplify it"
            )
        return check(*arguments)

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
        """One error for each extra key, at that key."""
        matchers = [pattern_matcher(pattern, self.name) for pattern in schema.get("patternProperties", ())]
        for key in value if isinstance(value, dict) else ():
            if key in schema.get("properties", ()) or any(matches(key) for matches in matchers):
                continue
            if allowed is False:
                yield ValidationError("", path=[key])
            else:
                yield from validator.descend(value[key], allowed, path=key)


def _properties(validator: Any, properties: dict[str, Any], value: Any, schema: Any) -> Errors:
    """jsonschema loses the path of a key whose schema is `false`, so that is spelt another way."""
    for key, subschema in properties.items() if isinstance(value, dict) else ():
        if key in value:
            subschema = {"not": {}} if subschema is False else subschema
            yield from validator.descend(value[key], subschema, path=key, schema_path=key)


def _required(validator: Any, keys: list[str], value: Any, schema: Any) -> Errors:
    for key in keys if isinstance(value, dict) else ():
        if key not in value:
            yield ValidationError(key)
