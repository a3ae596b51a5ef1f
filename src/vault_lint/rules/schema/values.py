"""Tests of one value, which the quick validator and the full one share."""

import math
from collections.abc import Callable
from functools import cache
from typing import Any

from vault_lint.config.patterns import GuardedRegex
from vault_lint.model.errors import VaultLintError
from vault_lint.rules.schema.ecma_patterns import translate


@cache
def pattern_matcher(pattern: str, schema_name: str) -> Callable[[str], bool]:
    origin = f'{schema_name}: the pattern "{pattern}"'
    try:
        return GuardedRegex(translate(pattern), origin).search
    except ValueError as error:
        raise VaultLintError(f"{origin} is not a valid regular expression: {error}") from None


def declared_keys(mapping: dict[str, Any], schema: dict[str, Any], schema_name: str) -> set[str]:
    """The keys that the schema's own `properties` and `patternProperties` cover."""
    keys: set[str] = mapping.keys() & schema.get("properties", ())
    for pattern in schema.get("patternProperties", ()):
        keys.update(filter(pattern_matcher(pattern, schema_name), mapping.keys() - keys))
    return keys


def is_multiple(value: float, step: float) -> bool:
    """Whether `value` is a multiple of `step` in decimal. In binary, 0.3 is not a multiple of 0.1."""
    from fractions import Fraction

    is_finite = isinstance(value, int) or math.isfinite(value)
    return is_finite and not Fraction(str(value)) % Fraction(str(step))
