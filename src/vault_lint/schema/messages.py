"""Turn a validation error into a message for the note's author."""

import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from jsonschema import ValidationError

from vault_lint.model.counting import grouped
from vault_lint.model.diagnostic import Diagnostic, Route
from vault_lint.model.hints import did_you_mean
from vault_lint.model.text import counted
from vault_lint.schema.values import shown

_TYPES = {
    "string": "text",
    "integer": "a whole number",
    "number": "a number",
    "boolean": "true or false",
    "array": "a list",
    "object": "a mapping",
    "null": "empty",
}
_FORMATS = {
    "date": "a date such as 2026-03-01",
    "date-time": "a date and time such as 2026-03-01T08:00:00Z",
    "time": "a time such as 08:00:00Z",
    "duration": "a duration such as P30D",
    "email": "an email address",
    "uri": "a full URL such as https://example.org",
    "uuid": "a UUID",
}
_BOUNDS = {
    "minimum": "be at least {}",
    "maximum": "be at most {}",
    "exclusiveMinimum": "be above {}",
    "exclusiveMaximum": "be below {}",
    "multipleOf": "be a multiple of {}",
    "pattern": "match {}",
}
_SIZES = {"Length": "character", "Items": "item", "Properties": "key"}
_MISMATCHES = ("type", "const", "enum")


class Violation(NamedTuple):
    diagnostic: Diagnostic
    error: ValidationError
    # The keys that are listed for the failing mapping, each with its subschema and what that refers to.
    described: Sequence[tuple[str, list[dict[str, Any]]]] = ()


def _label(steps: Sequence[str | int]) -> str:
    joined = "".join(f"[{step + 1}]" if isinstance(step, int) else f".{step}" for step in steps)
    return joined.removeprefix(".") or "the frontmatter"


def _violation(
    path: str, error: ValidationError, route: Route, message: str, keyword: str, *missing: str
) -> Violation:
    pointer = "".join(f"/{step}" for step in (*route.steps, *missing))
    return Violation(Diagnostic(path, route, message, f"{pointer} {keyword}", kind=keyword), error)


def explain(path: str, error: ValidationError) -> Iterator[Violation]:
    steps, keyword = tuple(error.absolute_path), str(error.validator or "false")
    schema: Any = error.schema
    if keyword in ("anyOf", "oneOf") and error.context:
        yield from _explain_branches(path, error)
    elif keyword == "required":
        owner = f"{_label(steps)} lacks" if steps else "missing property"
        yield _violation(path, error, Route(steps), f"{owner} '{error.message}'", keyword, error.message)
    elif keyword in ("additionalProperties", "unevaluatedProperties"):
        hint = did_you_mean(str(steps[-1]), schema.get("properties", ())) or "; remove it"
        message = f"{_label(steps)} is not allowed here{hint}"
        yield _violation(path, error, Route(steps, True), message, keyword)
    elif "propertyNames" in error.absolute_schema_path and isinstance(error.instance, str):
        message = f"the key {shown(error.instance)} is not allowed; {_requirement(error)}"
        yield _violation(path, error, Route((*steps, error.instance), True), message, "propertyNames")
    else:
        is_collection = isinstance(error.instance, list | dict) and keyword not in _MISMATCHES
        state = "is not valid" if is_collection else f"is {shown(error.instance)}"
        message = f"{_label(steps)} {state}; {_requirement(error)}"
        yield _violation(path, error, Route(steps, is_collection), message, keyword)


def _choices(error: ValidationError) -> list[str]:
    wanted: Any = error.validator_value
    if error.validator == "type":
        return [_TYPES.get(name, name) for name in ([wanted] if isinstance(wanted, str) else wanted)]
    return [
        item if isinstance(item, str) and item else shown(item)
        for item in (wanted if error.validator == "enum" else [wanted])
    ]


def _requirement(error: ValidationError) -> str:
    keyword = str(error.validator)
    wanted: Any = error.validator_value
    schema: Any = error.schema
    if keyword == "type":
        needs_quotes = "text" in _choices(error) and isinstance(error.instance, int | float)
        return f"it must be {' or '.join(_choices(error))}{', so put it in quotes' if needs_quotes else ''}"
    if keyword in ("enum", "const"):
        choices = _choices(error)
        return f"allowed: {', '.join(choices[:15])}{', …' if len(choices) > 15 else ''}"
    if keyword == "format":
        return f"it must be {_FORMATS.get(wanted, f'a valid {wanted}')}"
    if keyword == "pattern" and isinstance(schema.get("title"), str):
        return f"it must be {schema['title']}"
    if keyword in _BOUNDS:
        exclusive = f"exclusive{keyword.title()}"  # a flag in draft 4
        return "it must " + _BOUNDS[exclusive if schema.get(exclusive) is True else keyword].format(wanted)
    if size := re.fullmatch("(min|max)(Length|Items|Properties)", keyword):
        if size[1] == "min" and wanted == 1:
            return "it must not be empty"
        return f"it must have at {'least' if size[1] == 'min' else 'most'} {counted(wanted, _SIZES[size[2]])}"
    if keyword in ("dependentRequired", "dependencies"):
        return error.message.replace("is a dependency of", "is required with")
    return {
        "uniqueItems": "it must not repeat an item",
        "contains": "it lacks an item that the schema asks for",
        "oneOf": "it matches several alternatives, and must match only one",
        "items": "it has too many items",
    }.get(keyword, "the schema does not allow it")


def _explain_branches(path: str, error: ValidationError) -> Iterator[Violation]:
    """Report the alternative that the writer most likely meant."""
    branches = grouped((next(iter(cause.relative_schema_path), None), cause) for cause in error.context or ())
    steps, keyword = tuple(error.absolute_path), str(error.validator)

    def is_mismatch(cause: ValidationError) -> bool:
        return cause.validator in _MISMATCHES and not cause.relative_path

    def unlikeliness(causes: list[ValidationError]) -> tuple[bool, bool, bool, int]:
        wrong_type = any(is_mismatch(cause) and cause.validator == "type" for cause in causes)
        # A wrong constant one level down is usually the key that tells the alternatives apart.
        wrong_tag = any(
            cause.validator in ("const", "enum") and len(cause.relative_path) == 1 for cause in causes
        )
        return wrong_type, any(map(is_mismatch, causes)), wrong_tag, len(causes)

    if all(any(map(is_mismatch, causes)) for causes in branches.values()):
        last = [list(filter(is_mismatch, causes))[-1] for causes in branches.values()]
        allowed = ", ".join(dict.fromkeys(choice for cause in last for choice in _choices(cause)))
        message = f"{_label(steps)} is {shown(error.instance)}; allowed: {allowed}"
        yield _violation(path, error, Route(steps), message, keyword)
    elif all(
        len(causes) == 1 and causes[0].validator == "required" and not causes[0].path
        for causes in branches.values()
    ):
        keys = " or ".join(f"'{causes[0].message}'" for causes in branches.values())
        yield _violation(path, error, Route(steps), f"{_label(steps)} needs {keys}", keyword)
    else:
        for cause in min(branches.values(), key=unlikeliness):
            yield from explain(path, cause)
