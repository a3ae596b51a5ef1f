"""The memory that is most like another, by the scores of mnemonic's custodian."""

from collections import Counter
from typing import NamedTuple

from vault_lint.common.regex import regex
from vault_lint.profiles.mif.layout import checked_memories, namespace_of, project_of, title_of
from vault_lint.vault.recording import memoized
from vault_lint.vault.vault import Vault

_SAME_PROJECT, _SAME_KIND, _SAME_NAMESPACE, _SHARED_WORD = 20, 15, 10, 10
_ENOUGH, _ENOUGH_IN_A_TINY_PROJECT = 30, 25
_WORD = regex(r"[^\W_]{3,}")
_FILLERS = frozenset(("and", "are", "for", "from", "into", "not", "that", "the", "this", "with"))


class _Place(NamedTuple):
    project: str
    namespace: tuple[str, ...]

    def score(self, other: "_Place") -> int:
        points = _SAME_PROJECT * (self.project == other.project)
        if self.namespace:
            points += _SAME_KIND * (self.namespace[:1] == other.namespace[:1])
            points += _SAME_NAMESPACE * (self.namespace == other.namespace)
        return points


class Matcher:
    def __init__(self, vault: Vault) -> None:
        self._places: dict[str, _Place] = {}
        self._words: dict[str, set[str]] = {}
        self._by_place: dict[_Place, list[str]] = {}
        self._by_word: dict[str, list[str]] = {}
        for path in checked_memories(vault):
            note = vault.note(path)
            if note.properties is None:
                continue
            self._places[path] = place = _Place(project_of(path, note), tuple(namespace_of(note)))
            self._by_place.setdefault(place, []).append(path)
            words = set(_WORD.findall(title_of(path, note).lower())) - _FILLERS
            self._words[path] = words | {"#" + tag.lower() for tag in note.names("tags")}
            for word in self._words[path]:
                self._by_word.setdefault(word, []).append(path)
        self._sizes = Counter(place.project for place in self._places.values())

    def best(self, path: str) -> str | None:
        """The most similar other memory; None if none scores enough, or if the best two score the same."""
        if path not in self._places:
            return None
        own = self._places[path]
        # Memories of one place that share no word all score alike, so three show whether there is a tie.
        shared = Counter({other: 0 for paths in self._by_place.values() for other in paths[:3]})
        for word in self._words[path]:
            shared.update(self._by_word[word])
        del shared[path]
        nearness = {place: own.score(place) for place in self._by_place}
        scores = Counter(
            {other: nearness[self._places[other]] + _SHARED_WORD * count for other, count in shared.items()}
        )
        (winner, top), (_, second), *_ = [*scores.most_common(2), ("", 0), ("", 0)]
        enough = _ENOUGH_IN_A_TINY_PROJECT if self._sizes[own.project] <= 2 else _ENOUGH
        return winner if top >= enough and top > second else None


@memoized
def matcher_of(vault: Vault) -> Matcher:
    return Matcher(vault)
