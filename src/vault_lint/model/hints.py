"""Near misses among a few known words, for messages."""

from collections.abc import Iterable


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """A clause to end a message with, or "" if nothing is close."""
    from difflib import get_close_matches

    close = get_close_matches(word, list(known), 1, 0.7)
    return f'; did you mean "{close[0]}"?' if close else ""


def either(items: list[str]) -> str:
    """The first three, and how many more there are."""
    return " or ".join(items[:3]) + (f" or {len(items) - 3} more" if len(items) > 3 else "")
