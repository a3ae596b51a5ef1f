"""Rules about orphan notes, unused attachments and empty notes."""

from collections.abc import Iterator

from vault_lint.links.graph import dependents, is_orphan
from vault_lint.model.diagnostic import Diagnostic
from vault_lint.model.note import is_attachment
from vault_lint.model.paths import folders_holding, folders_up
from vault_lint.rules.rule import rule
from vault_lint.vault.context import Context
from vault_lint.vault.recording import memoized
from vault_lint.vault.vault import Vault


@memoized
def unused_files(vault: Vault) -> set[str]:
    """The attachments that no link or reference reaches, and no text mentions."""
    from vault_lint.links.mentions import mentioned_files

    unlinked = {path for path in filter(is_attachment, vault.files) if not vault.backlinks(path)}
    edges = dependents(vault, unlinked | folders_holding(unlinked))
    # A base lists a folder's attachments too. Other queries and settings that name a folder do not.
    used = {edge.target for edge in edges if edge.target in unlinked or edge.link.form.place == "base"}
    unused = {path for path in unlinked if used.isdisjoint(folders_up(path))}
    return unused - mentioned_files(vault, unused)


@rule("off")
def orphan_note(ctx: Context) -> Iterator[Diagnostic]:
    """A note that no other file links to.

    Templates, files in the vault's root, and index notes (`index`, `README`, `Home`, or named like
    their folder) are never orphans.

    Given:
        ==> crops/Leek.md <==

    Bad:
        ==> Home.md <==
        Leeks grow here.

    Good:
        ==> Home.md <==
        [[Leek|Leeks]] grow here.
    """
    if ctx.is_note and is_orphan(ctx.vault, ctx.path):
        yield Diagnostic(ctx.path, None, "nothing links to this note; link to it or archive it")


@rule("off", ("attachments",))
def unused_attachment(ctx: Context) -> Iterator[Diagnostic]:
    """An image, recording or document that nothing links to.

    A file counts as used if a query or a property refers to it, or if any text in the repository names it.
    So does one in a folder that a base or a plugin's gallery shows.

    Given:
        ==> plot.png <==

    Bad:
        ==> Home.md <==
        The plot.

    Good:
        ==> Home.md <==
        ![[plot.png]]
    """
    if is_attachment(ctx.path) and not ctx.vault.backlinks(ctx.path) and ctx.path in unused_files(ctx.vault):
        yield Diagnostic(ctx.path, None, "nothing links to this file; embed it or delete it")


@rule("off")
def empty_note(ctx: Context) -> Iterator[Diagnostic]:
    """A note that is empty or has only frontmatter.

    Bad:
        ==> Leek.md <==

    Good:
        ==> Leek.md <==
        Sow in March.
    """
    if ctx.note.blank and ctx.is_note:
        yield Diagnostic(ctx.path, None, "this note has no text; write it or delete it")
