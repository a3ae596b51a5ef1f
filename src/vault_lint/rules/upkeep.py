"""Rules about orphan notes, unused attachments, empty notes, outdated indexes and a vault's conventions."""

import re
from collections.abc import Iterable, Iterator

from vault_lint.links.graph import dependents, is_orphan
from vault_lint.model.diagnostic import Diagnostic
from vault_lint.model.note import Note, is_attachment
from vault_lint.model.paths import folder_of, folders_holding, folders_up, join, name_of, nfc
from vault_lint.model.plan import Fix
from vault_lint.rules.rule import Context, rule
from vault_lint.vault.anchors import outline
from vault_lint.vault.recording import memoized, note_index
from vault_lint.vault.vault import Vault

_COUNTED_PROPERTIES = frozenset(("type", "status", "created", "date"))


@memoized
def unused_files(vault: Vault) -> set[str]:
    """The attachments that no link or reference reaches, and no text mentions."""
    from vault_lint.links.mentions import mentioned_files

    unlinked = {path for path in filter(is_attachment, vault.files) if not vault.backlinks(path)}
    edges = dependents(vault, unlinked | folders_holding(unlinked))
    # A base lists a folder's attachments too. Other queries and settings that name a folder do not.
    used = {edge.target for edge in edges if edge.target in unlinked or edge.link.form.place == "base"}
    unused = {path for path in unlinked if used.isdisjoint(folders_up(path))}
    unused = {path for path in unused if not _is_found_by_name(vault, path)}
    return unused - mentioned_files(vault, unused)


def _is_found_by_name(vault: Vault, path: str) -> bool:
    """Whether a program uses the file unasked: a drawing's export, a site's icon or a page's resource."""
    stem = re.sub(r"(?:\.dark|\.light)?\.(?:svg|png)$", "", path)
    if vault.exists(stem + ".excalidraw"):
        return True
    if vault.is_document(stem + ".md") and vault.part(outline, stem + ".md").is_drawing:
        return True
    if vault.readers.others and name_of(path).startswith(("favicon", "apple-touch-icon")):
        return True
    pages = [join(folder_of(path), name) for name in ("index.md", "_index.md")]
    return any(
        vault.exists(page) and site.lists(page) for page in pages for site in vault.readers.covering(page)
    )


@rule("off")
def orphan_note(ctx: Context) -> Iterator[Diagnostic]:
    """A note that no other file links to.

    Templates, daily notes and index notes (`index`, `README`, `Home`, or named like their folder) are
    never orphans. Nor are notes in the vault's root, unless that is where the vault keeps its notes:
    all of three or more, or more than 20 and more than half. Nor are Hugo's pages and Jekyll's posts,
    which the site lists.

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
    So does one in a folder that a base or a plugin's gallery shows, a drawing's exported picture, a site's
    `favicon`, and a file beside the `index.md` of a Hugo page bundle.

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


@memoized
def _fixes(vault: Vault, path: str) -> dict[tuple[object, ...], Fix | None]:
    """The fix for each difference of an index. Each profile that has indexes says what they should hold."""
    return {
        (found.at, found.subject, found.about): fix for found, fix in vault.dialect.index_differences(path)
    }


def _update(vault: Vault, diagnostic: Diagnostic) -> Fix | None:
    return _fixes(vault, diagnostic.path).get((diagnostic.at, diagnostic.subject, diagnostic.about))


def _lacks_indexes(vault: Vault) -> str:
    if vault.dialect.supplies("index_differences"):
        return ""
    return 'it is for OKF bundles and project vaults; add [[conventions]] with listed-in = "index.md"'


@rule("off", fix=_update, fix_on_request=True, lacks=_lacks_indexes)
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


# Most vaults have no conventions, and should not pay for importing their checks.


def _keep_convention(vault: Vault, diagnostic: Diagnostic) -> Fix | None:
    if not diagnostic.kind:
        return None
    from vault_lint.rules.convention_fixes import fix_violation

    return fix_violation(vault, diagnostic)


def _lacks_conventions(vault: Vault) -> str:
    return "" if vault.config.conventions or vault.dialect.conventions() else "add a [[conventions]] entry"


@rule("error", fix=_keep_convention, lacks=_lacks_conventions)
def convention_violation(ctx: Context) -> Iterable[Diagnostic]:
    """A note that breaks one of the vault's own `[[conventions]]`.

    An entry can ask for a place in an index, a size, a number of links, a path, a name, unique values, a
    style of links, where links may lead, and text that must not occur. Its `level` is the finding's
    severity. `fix` adds a note to its index, and converts links to the wanted style.

    Given:
        ==> .vault-lint.toml <==
        [[conventions]]
        files = "crops/**"
        listed-in = "index.md"
        ==> crops/Leek.md <==
        ==> crops/Onion.md <==

    Bad:
        ==> index.md <==
        - [[Leek]]

    Good:
        ==> index.md <==
        - [[Leek]]
        - [[Onion]]
    """
    if not ctx.is_note or _lacks_conventions(ctx.vault):
        return ()
    from vault_lint.rules.conventions import violations

    return violations(ctx)


@note_index
def by_trait(path: str, note: Note) -> list[tuple[str, str]]:
    """Notes by what `status` must look at in them. It need not decode the others."""
    traits = {"[!" + nfc(callout.type) for callout in note.callouts}
    traits.update(_COUNTED_PROPERTIES.intersection(map(str.lower, note.properties or ())))
    if note.problems:
        traits.add("problems")
    if note.spaced_tags:
        traits.add("spaced tags")
    return [(trait, path) for trait in traits]
