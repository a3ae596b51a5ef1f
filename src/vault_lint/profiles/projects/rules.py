"""The rules of a project vault."""

from collections.abc import Iterator

from vault_lint.model.finding import Fault
from vault_lint.model.note import Note
from vault_lint.profiles.projects import layout
from vault_lint.rules.rule import file_rule
from vault_lint.vault.vault import Vault


@file_rule("warning")
def incomplete_proposal(vault: Vault, path: str, note: Note) -> Iterator[Fault]:
    """A project vault's pending proposal that lacks `type`, `confidence` or `project`.

    Given:
        ==> _system/_master-index.md <==

    Bad:
        ==> _proposals/use-queues.md <==
        ---
        type: decision
        ---

    Good:
        ==> _proposals/use-queues.md <==
        ---
        type: decision
        confidence: high
        project: shop
        ---
    """
    if not note.has_unknown_properties and layout.is_pending(path) and (keys := layout.lacking_keys(note)):
        yield Fault(path, None, f"this proposal lacks {' and '.join(keys)}, so it cannot be approved")


@file_rule("warning", "vault")
def isolated_entry(vault: Vault, path: str, note: Note) -> Iterator[Fault]:
    """A project vault's entry with no link to it and none from it.

    Links from indexes count, and archived entries are left alone.

    Given:
        ==> _system/_master-index.md <==
        ==> projects/shop/use-queues.md <==

    Bad:
        ==> projects/shop/_project-index.md <==

    Good:
        ==> projects/shop/_project-index.md <==
        [[use-queues]]
    """
    if layout.is_entry(path) and layout.is_isolated(vault, path):
        yield Fault(path, None, "this entry has no link to it and none from it; link it or archive it")


@file_rule("info", "vault")
def unreferenced_entry(vault: Vault, path: str, note: Note) -> Iterator[Fault]:
    """A project vault's entry that has links of its own, and that nothing links to.

    Given:
        ==> _system/_master-index.md <==
        ==> _global/lessons/pin-versions.md <==
        Learnt in [[use-queues]].

    Bad:
        ==> _global/lessons/use-queues.md <==

    Good:
        ==> _global/lessons/use-queues.md <==
        See [[pin-versions]].
    """
    if layout.is_entry(path) and layout.is_unreferenced(vault, path) and layout.outgoing_links(vault, path):
        yield Fault(path, None, "nothing links to this entry; link to it from an index or another entry")
