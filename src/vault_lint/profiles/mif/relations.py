"""Relationship types and their inverses, in whatever casing."""

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any, NamedTuple

RELATES_TO = "relates-to"


@lru_cache(maxsize=1024)
def type_key(name: str) -> str:
    """What `DerivedFrom`, `derived_from` and `derived-from` have in common."""
    return re.sub(r"[\s_-]", "", name).lower()


class Relation(NamedTuple):
    name: str  # in kebab case, with any `prefix:`
    inverse: str | None  # its own name if it is symmetric


class Relations(NamedTuple):
    by_key: Mapping[str, Relation]

    def find(self, written: str) -> Relation | None:
        return self.by_key.get(type_key(written))

    def has_prefix(self, prefix: str) -> bool:
        return any(key.startswith(type_key(prefix) + ":") for key in self.by_key)

    def adding(self, entries: Iterable[Mapping[str, Any]]) -> "Relations":
        """Add types. Each entry has a `name`, and may have `namespace`, `inverse` or `symmetric`."""
        by_key = dict(self.by_key)
        for entry in entries:
            name, namespace = kebab(entry["name"]), entry.get("namespace")
            inverse = name if entry.get("symmetric") is True else entry.get("inverse")
            for prefix in ("", kebab(namespace) + ":") if isinstance(namespace, str) else ("",):
                own = prefix + name
                if not isinstance(inverse, str) or not inverse.strip():
                    by_key.setdefault(type_key(own), Relation(own, None))
                    continue
                other = kebab(inverse) if ":" in inverse else prefix + kebab(inverse)
                by_key[type_key(other)] = Relation(other, own)
                by_key[type_key(own)] = Relation(own, other)
        return Relations(by_key)


def kebab(name: str) -> str:
    return ":".join("-".join(_words(part)) for part in name.split(":"))


def _words(name: str) -> list[str]:
    return re.sub(r"(?<=[a-z0-9])(?=[A-Z])|[_-]", " ", name).lower().split()


def cased_like(name: str, model: str, separator: str) -> str:
    """A kebab-case type in the casing of `model`. `separator` is used if the model is a single word."""
    prefix, colon, bare = name.rpartition(":")
    words, model = _words(bare), model.rpartition(":")[2].strip()
    separator = next((sign for sign in "_- " if sign in model), separator)
    if model.isupper():
        return prefix + colon + separator.join(words).upper()
    if model.islower() or separator in model:
        return prefix + colon + separator.join(words)
    pascal = "".join(word.capitalize() for word in words)
    return prefix + colon + (pascal if model[:1].isupper() else pascal[:1].lower() + pascal[1:])


BUILT_IN = Relations({}).adding(
    {"name": name, "inverse": inverse}
    for name, inverse in {
        RELATES_TO: RELATES_TO,
        "conflicts-with": "conflicts-with",
        "derived-from": "derives",
        "supersedes": "superseded-by",
        "part-of": "contains",
        "implements": "implemented-by",
        "uses": "used-by",
        "created": "created-by",
        "mentioned-in": "mentions",
        # MIF's documents and validator use these two, and give them no inverse.
        "contradicts": None,
        "cites": None,
    }.items()
)
