"""Fuzzy matching, for suggestions. rapidfuzz is slow to import, so it is imported on first use."""

from collections.abc import Callable, Iterable, Sequence

_LEAST_SIMILARITY = 70  # per cent


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """A clause to end a message with, or "" if nothing is close."""
    from rapidfuzz.fuzz import ratio

    score, closest = max(((ratio(word, other), other) for other in known), default=(0, ""))
    return f'; did you mean "{closest}"?' if score >= _LEAST_SIMILARITY else ""


def near_spellings(word: str, known: Sequence[str], max_typos: int) -> dict[str, int]:
    """The nearest few words, each with its number of typos. Swapping two letters is one typo."""
    from rapidfuzz import process
    from rapidfuzz.distance import OSA

    found = process.extract(word, known, scorer=OSA.distance, limit=16, score_cutoff=max_typos)
    return {near: int(typos) for near, typos, _ in found}


def most_similar(text: str, known: Sequence[str], count: int) -> list[str]:
    """Similar texts for a person to choose from. Words may be missing, added or in another order."""
    from rapidfuzz import fuzz, process, utils

    def scores(scorer: Callable[..., float], least: int) -> list[tuple[str, float, int]]:
        return process.extract(
            text, known, scorer=scorer, processor=utils.default_process, limit=50, score_cutoff=least
        )

    found = {other for other, _, _ in scores(fuzz.ratio, 75) + scores(fuzz.token_set_ratio, 90)}
    return sorted(found, key=lambda other: (-fuzz.ratio(text.lower(), other.lower()), other))[:count]


def either(items: list[str]) -> str:
    """Return the items as "A, B or C". Of more than four, only the first three are named."""
    shown = items if len(items) <= 4 else [*items[:3], f"one of {len(items) - 3} others"]
    return " or ".join(filter(None, (", ".join(shown[:-1]), *shown[-1:])))
