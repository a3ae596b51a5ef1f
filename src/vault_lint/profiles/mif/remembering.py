"""What depends on a note's contents alone is worked out once, for both sides of the gate and of a fix."""

from collections.abc import Callable, Hashable
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

from vault_lint.model.note import Note
from vault_lint.sources.store import NoteStore
from vault_lint.vault.vault import Vault

Answer = TypeVar("Answer")
# A store has one note for each content. It is kept alive here, so that its `id` stays its own.
_ANSWERS: WeakKeyDictionary[NoteStore, dict[tuple[int, Hashable], tuple[Note, Any]]] = WeakKeyDictionary()


def once_per_content(vault: Vault, note: Note, question: Hashable, compute: Callable[[], Answer]) -> Answer:
    known, key = _ANSWERS.setdefault(vault.store, {}), (id(note), question)
    if key not in known:
        known[key] = note, compute()
    answer: Answer = known[key][1]
    return answer
