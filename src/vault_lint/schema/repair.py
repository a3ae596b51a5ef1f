"""Values and keys that would satisfy a note's schemas. A new value is used only if the schemas accept it."""

import copy
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from jsonschema import ValidationError

from vault_lint.model.diagnostic import Route, Safety
from vault_lint.model.plan import Steps
from vault_lint.model.typos import without_separators, words_in
from vault_lint.schema.messages import Violation
from vault_lint.schema.validate import Schema
from vault_lint.schema.values import is_single_item, respellings
from vault_lint.syntax.yaml.tree import same_value

_TYPES = {str: ("string",), bool: ("boolean",), int: ("integer", "number"), float: ("number",)}


class NewValue(NamedTuple):
    value: Any
    safety: Safety


class Repairs(NamedTuple):
    values: dict[Steps, NewValue]
    renames: dict[str, tuple[Steps, str]]  # by a violation's subject: the key, and its new name
    additions: dict[str, tuple[Steps, Any]]  # by a violation's subject: the missing key, and its value


def find_repairs(
    schemas: Sequence[Schema], properties: dict[str, Any], typed_at: Callable[[Steps], Any]
) -> Repairs:
    """`typed_at` gives the value at a route, with a number or a boolean as it was typed."""
    violations = _violations(schemas, properties)
    repairs = Repairs(_new_values(schemas, properties, violations, typed_at), {}, {})
    for violation in violations:
        error, subject = violation.error, violation.diagnostic.subject
        steps = tuple(error.absolute_path)
        mapping: Any = error.instance
        if error.validator == "required":
            known = {key for key, _ in violation.described}
            near = _nearest(error.message, [key for key in mapping if key not in known])
            if near is not None:
                repairs.renames[subject] = (*steps, near), error.message
            elif len(defaults := _defaults(violation)) == 1:
                repairs.additions[subject] = (*steps, error.message), defaults[0]
        elif error.validator in ("additionalProperties", "unevaluatedProperties"):
            near = _nearest(str(steps[-1]), sorted({key for key, _ in violation.described}))
            if near is not None and near not in mapping:
                repairs.renames[subject] = steps, near
    return repairs


def _violations(schemas: Sequence[Schema], properties: dict[str, Any]) -> list[Violation]:
    return [violation for schema in schemas for violation in schema.explained_violations(properties)]


def _defaults(violation: Violation) -> list[Any]:
    """The values that the schemas give for a missing key.

    A `const` counts only in the same schema as the `required`. Elsewhere it may be a condition or an
    alternative.
    """
    schema: Any = violation.error.schema
    own = schema.get("properties", {}).get(violation.error.message)
    found: list[Any] = []
    for key, parts in violation.described:
        for part in parts if key == violation.error.message else ():
            if "const" in part and parts[0] is own:
                return [part["const"]]
            if "default" in part and not any(same_value(part["default"], other) for other in found):
                found.append(part["default"])
    return found


def _new_values(
    schemas: Sequence[Schema],
    properties: dict[str, Any],
    violations: list[Violation],
    typed_at: Callable[[Steps], Any],
) -> dict[Steps, NewValue]:
    """A replacement that the schemas accept, for each rejected value that has one.

    Each round tries one candidate for every value, so a long list needs no more rounds than a short one.
    """
    errors: dict[Steps, list[ValidationError]] = {}
    for violation in violations:
        if isinstance(at := violation.diagnostic.at, Route) and at.steps and not at.at_key:
            errors.setdefault(at.steps, []).append(violation.error)
    typed = {steps: value for steps in errors if isinstance(value := typed_at(steps), str)}
    wanted = {steps: _wanted(errors[steps]) for steps in typed}
    # To learn what a list's items must be, put the value in a list and validate that.
    lists = {steps: [value] for steps, value in typed.items() if "array" in wanted[steps].types}
    in_list: dict[Steps, list[ValidationError]] = {steps: [] for steps in lists}
    for violation in _violations(schemas, _with(properties, lists)) if lists else ():
        in_list.get(tuple(violation.error.absolute_path)[:-1], []).append(violation.error)
    waiting = {
        steps: _candidates(value, wanted[steps], is_text=isinstance(errors[steps][0].instance, str))
        for steps, value in typed.items()
    }
    for steps in filter(lambda steps: is_single_item(typed[steps]), lists):
        items = _candidates(typed[steps], _wanted(in_list[steps]), is_text=True)
        own: Any = errors[steps][0].instance
        listed = [new._replace(value=[new.value]) for new in items]
        if str(own).lower() == typed[steps].lower():  # 1.10 would be written as 1.1
            listed.insert(0, NewValue([own], "safe"))
        waiting[steps] = iter(sorted([*waiting[steps], *listed], key=lambda new: new.safety != "safe"))
    found: dict[Steps, NewValue] = {}
    while trial := {steps: new for steps, rest in waiting.items() if (new := next(rest, None))}:
        changed = _with(properties, {steps: new.value for steps, new in trial.items()})
        places = [tuple(violation.error.absolute_path) for violation in _violations(schemas, changed)]
        rejected = {place[:depth] for place in places for depth in range(len(place) + 1)}
        found |= {steps: new for steps, new in trial.items() if steps not in rejected}
        waiting = {steps: waiting[steps] for steps in trial if steps in rejected}
    return found


def _with(properties: dict[str, Any], values: dict[Steps, Any]) -> dict[str, Any]:
    changed = copy.deepcopy(properties)
    for steps, value in values.items():
        holder: Any = changed
        for step in steps[:-1]:
            holder = holder[step]
        holder[steps[-1]] = value
    return changed


class _Wanted(NamedTuple):
    types: set[str]
    choices: list[Any]


def _wanted(errors: Iterable[ValidationError]) -> _Wanted:
    wanted = _Wanted(set(), [])
    for error in errors:
        asked: Any = error.validator_value
        branches = _wanted(cause for cause in error.context or () if not cause.relative_path)
        wanted.types.update(branches.types)
        wanted.choices.extend(branches.choices)
        if error.validator == "type":
            wanted.types.update([asked] if isinstance(asked, str) else asked)
        elif error.validator in ("enum", "const"):
            wanted.choices.extend(asked if error.validator == "enum" else [asked])
    return wanted


def _candidates(typed: str, wanted: _Wanted, *, is_text: bool) -> Iterator[NewValue]:
    """Possible new values, the safest first. The type changes only if the schema asks for that type."""
    words = sorted({choice for choice in wanted.choices if isinstance(choice, str)})
    alike = [word for word in words if _folded(word) == _folded(typed)]
    alike = alike if len(alike) == 1 and _is_respelling(typed, alike[0]) else []
    types = wanted.types | ({"string"} if is_text else set())
    for value in [*respellings(typed), *alike]:
        is_choice = any(same_value(value, choice) for choice in wanted.choices)
        if is_choice or not types.isdisjoint(_TYPES[type(value)]):
            yield NewValue(value, "safe")
    if (near := _nearest(typed, words)) is not None:
        yield NewValue(near, "unsafe")
    if "boolean" in types and typed.lower() in ("yes", "no"):
        yield NewValue(typed.lower() == "yes", "unsafe")


def _is_respelling(typed: str, word: str) -> bool:
    """Whether both have the same words. In a short one, case may have a meaning, as in `m` and `M`."""
    return words_in(typed.strip()) == words_in(word) and sum(map(str.isalpha, word)) > 2


def _folded(word: str) -> str:
    """The word in lower case and without separators. A sign, or a separator between digits, is kept."""
    return without_separators(word.strip())


def _nearest(word: str, known: Sequence[str]) -> str | None:
    """The only known word within a typo or two. Words with different numbers do not match."""
    from rapidfuzz.distance import OSA

    folded, numbers = _folded(word), re.findall(r"\d+", word)
    most = 0 if len(folded) < 3 else 1 if len(folded) < 7 else 2
    typos = {
        other: OSA.distance(folded, _folded(other), score_cutoff=most)
        for other in known
        if re.findall(r"\d+", other) == numbers
    }
    fewest = min([most, *typos.values()])
    found = [other for other, count in typos.items() if count == fewest]
    return found[0] if len(found) == 1 else None
