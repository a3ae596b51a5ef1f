"""Follow a path through moves that are made one after another."""

from collections.abc import Iterator, Sequence

from vault_lint.model.paths import folders_up
from vault_lint.model.plan import Move


class MoveChain:
    """Moves in the order in which they are made. No two may start at the same path."""

    def __init__(self, moves: Sequence[Move]) -> None:
        self._moves = moves
        self._numbers = {move.old: number for number, move in enumerate(moves)}

    def steps(self, path: str) -> Iterator[tuple[Move, str]]:
        """Yield each move that takes the path along, and where it leaves it."""
        done = -1
        while later := [self._numbers[old] for old in folders_up(path) if self._numbers.get(old, -1) > done]:
            done = min(later)
            move = self._moves[done]
            path = move.new + path[len(move.old) :]
            yield move, path

    def places(self, path: str) -> list[str]:
        """Return every place that the path has, from the path itself to where it ends up."""
        return [path, *(place for _, place in self.steps(path))]

    def backwards(self) -> "MoveChain":
        return MoveChain([Move(new, old) for old, new in reversed(self._moves)])
