"""Read values of unknown shape, as frontmatter and settings files hold them."""

from collections.abc import Iterator
from typing import Any

from vault_lint.model.plan import Steps


def mapping(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def string(value: Any) -> str:
    return value if isinstance(value, str) else ""


def whole_number(value: Any) -> int | None:
    """The value as an int, or None. JSON does not tell 4.0 from 4."""
    return int(value) if type(value) is int or (type(value) is float and value.is_integer()) else None


def dig(value: Any, *keys: str | int) -> Any:
    """The value at these nested keys, or None."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def is_text_list(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(item, str) for item in value)


def texts_in(value: Any, steps: Steps = ()) -> Iterator[tuple[Steps, str]]:
    """Every string in a value, with the keys and indices that lead to it."""
    if isinstance(value, str):
        yield steps, value
    elif isinstance(value, dict | list):
        for step, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield from texts_in(inner, (*steps, step))


def one_line(value: object) -> str:
    """A string or a number as one line of text; "" for anything else."""
    return " ".join(str(value).split()) if type(value) in (str, int, float) else ""
