"""The rule about a folder's index. Each profile that has indexes says what they should hold."""

from collections.abc import Iterator

from vault_lint.model.diagnostic import Diagnostic
from vault_lint.model.plan import Fix
from vault_lint.rules.rule import rule
from vault_lint.vault.context import Context
from vault_lint.vault.recording import memoized
from vault_lint.vault.vault import Vault


@memoized
def _fixes(vault: Vault, path: str) -> dict[tuple[object, ...], Fix | None]:
    return {(one.at, one.subject, one.about): fix for one, fix in vault.dialect.index_differences(path)}


def _update(vault: Vault, diagnostic: Diagnostic) -> Fix | None:
    return _fixes(vault, diagnostic.path).get((diagnostic.at, diagnostic.subject, diagnostic.about))


@rule("off", fix=_update, fix_on_request=True)
def outdated_index(ctx: Context) -> Iterator[Diagnostic]:
    """An index of an OKF bundle or a project vault that disagrees with the notes in its folder.

    In a bundle, the rule finds concepts and subfolders that `index.md` does not list, and entries whose
    title or description differs from the concept's. In a project vault, it finds missing entries and
    projects, entries under the wrong type, and wrong counts.

    `vault-lint fix --select outdated-index` adds or corrects only those lines. With `--unsafe-fixes`, it
    also removes the lines of notes that do not exist.

    Given:
        ==> kiln.md <==
        ---
        type: Tool
        title: Kiln
        description: Fires pots.
        ---

    Bad:
        ==> index.md <==
        ---
        okf_version: "0.2"
        ---
        # Tool

    Good:
        ==> index.md <==
        ---
        okf_version: "0.2"
        ---
        # Tool

        * [Kiln](kiln.md) - Fires pots.
    """
    if not ctx.note.opaque:
        yield from (diagnostic for diagnostic, _ in ctx.vault.dialect.index_differences(ctx.path))
