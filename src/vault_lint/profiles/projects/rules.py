"""The rules of a project vault."""

from collections.abc import Iterator

from vault_lint.model.diagnostic import Diagnostic, Route
from vault_lint.model.paths import nfc
from vault_lint.profiles.projects import layout
from vault_lint.rules.rule import Context, rule


@rule("warning")
def incomplete_proposal(ctx: Context) -> Iterator[Diagnostic]:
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
    is_checked = layout.is_pending(ctx.path) and not ctx.note.has_unknown_properties
    if is_checked and (keys := layout.lacking_keys(ctx.note)):
        message = f"this proposal lacks {' and '.join(keys)}, so it cannot be approved"
        yield Diagnostic(ctx.path, None, message)


@rule("warning")
def isolated_entry(ctx: Context) -> Iterator[Diagnostic]:
    """A project vault's entry with no link to it and none from it.

    Links from indexes count, and archived entries are not reported.

    Given:
        ==> _system/_master-index.md <==
        ==> projects/shop/use-queues.md <==

    Bad:
        ==> projects/shop/_project-index.md <==

    Good:
        ==> projects/shop/_project-index.md <==
        [[use-queues]]
    """
    if layout.is_entry(ctx.path) and layout.is_isolated(ctx.vault, ctx.path):
        message = "this entry has no link to it and none from it; link it or archive it"
        yield Diagnostic(ctx.path, None, message)


@rule("info")
def unreferenced_entry(ctx: Context) -> Iterator[Diagnostic]:
    """A project vault's entry that links to others, but that nothing links to.

    Given:
        ==> _system/_master-index.md <==
        ==> _global/lessons/pin-versions.md <==
        Learned in [[use-queues]].

    Bad:
        ==> _global/lessons/use-queues.md <==

    Good:
        ==> _global/lessons/use-queues.md <==
        See [[pin-versions]].
    """
    vault, path = ctx.vault, ctx.path
    if layout.is_entry(path) and layout.is_unreferenced(vault, path) and layout.outgoing_links(vault, path):
        yield Diagnostic(path, None, "nothing links to this entry; link to it from an index or another entry")


@rule("warning")
def duplicate_id(ctx: Context) -> Iterator[Diagnostic]:
    """Entries that have the same id. MIF's rule of this name has the manual page."""
    for identifier, path in layout.by_id.entries(ctx.path, ctx.note):
        others = (file for file in ctx.vault.lookup(layout.by_id, identifier) if file != path)
        if other := next(filter(ctx.vault.is_checked, others), None):
            message = f"this is also the id of {other}; give each its own"
            yield Diagnostic(path, Route(("id",)), message, identifier)


@rule("warning")
def wrong_project(ctx: Context) -> Iterator[Diagnostic]:
    """A project vault's entry or project index whose `project` is not the folder that it is in.

    Entries in `_global/` may name any project.

    Given:
        ==> _system/_master-index.md <==

    Bad:
        ==> projects/shop/use-queues.md <==
        ---
        project: blog
        ---

    Good:
        ==> projects/shop/use-queues.md <==
        ---
        project: shop
        ---
    """
    written, folder = ctx.note.get("project"), layout.project_of(ctx.path)
    if not written or not isinstance(written, str) or folder.startswith("_") or nfc(written) == nfc(folder):
        return
    if layout.is_entry(ctx.path) or ctx.path.endswith("/_project-index.md"):
        problem = f'project is "{written}", but this is in the folder of "{folder}"'
        yield Diagnostic(ctx.path, Route(("project",)), f"{problem}; correct it or move the note")
