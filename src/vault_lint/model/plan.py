"""What a command means to write. It is only data: the `write` package verifies and writes it."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from vault_lint.model.diagnostic import Safety
from vault_lint.model.paths import folders_up

Steps = tuple[str | int, ...]  # keys and indices into the frontmatter


class Edit(NamedTuple):
    """Replace a range of code points in `vault.text(path)`. The path is the one before any move."""

    path: str
    start: int
    end: int
    text: str


class Move(NamedTuple):
    """The old and new path in the vault of one file, or of a whole folder."""

    old: str
    new: str


class Create(NamedTuple):
    """A new file. Its path is the one after any move, and must be free."""

    path: str
    text: str


class Delete(NamedTuple):
    """Delete one file, note or attachment. Its path is the one before any move."""

    path: str


class Fix(NamedTuple):
    """Changes that are made together or not at all. Equal fixes count as one."""

    rule: str  # the rule whose finding it fixes, or the command that asks for it
    title: str  # what it does, such as 'link to "Leek"'
    edits: tuple[Edit, ...]
    safety: Safety = "safe"
    # The frontmatter values that it means to change, including everything nested in them. The fix
    # is dropped if any other value changes.
    routes: tuple[tuple[str, Steps], ...] = ()
    # Each note and offset where a link starts that it means to retarget or remove.
    # Every other link that resolves must still reach the same file and fragment.
    retargets: tuple[tuple[str, int], ...] = ()
    moves: tuple[Move, ...] = ()  # their links are rewritten as for `mv`
    # The files whose names or text it writes, besides those of its finding. They must not be private.
    names: tuple[str, ...] = ()
    suggested_for: str = ""  # the link path, if the new target is a suggestion for it
    adds_line: bool = False  # it only adds a line to a list, so others like it may go to the same place


class Plan(NamedTuple):
    """A fix that fails verification is dropped. Any other operation that fails refuses the whole plan.

    Files are created first, so that fixes can link to them, and deleted last, once no link leads to them.
    """

    fixes: tuple[Fix, ...] = ()
    moves: tuple[Move, ...] = ()
    creates: tuple[Create, ...] = ()
    deletes: tuple[Delete, ...] = ()


def shared_length(one: str, other: str) -> int:
    differences = (
        index for index, (left, right) in enumerate(zip(one, other, strict=False)) if left != right
    )
    return next(differences, min(len(one), len(other)))


def edit_between(path: str, old: str, new: str) -> Edit:
    """The smallest single edit that turns one text into the other."""
    start = shared_length(old, new)
    kept = shared_length(old[start:][::-1], new[start:][::-1])
    return Edit(path, start, len(old) - kept, new[start : len(new) - kept])


def apply_edits(text: str, edits: Iterable[Edit]) -> str:
    """The edits must not overlap."""
    pieces, position = [], 0
    for edit in sorted(edits):
        pieces += [text[position : edit.start], edit.text]
        position = edit.end
    return "".join(pieces) + text[position:]


def moved_path(path: str, moves: Mapping[str, str]) -> str:
    """Where a file or folder ends up, if it or a folder above it is among the keys of `moves`."""
    for above in folders_up(path) if moves else ():
        if above in moves:
            return moves[above] + path[len(above) :]
    return path
