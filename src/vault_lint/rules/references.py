"""Rules about references to files, folders, views and footnotes that are not links."""

from collections.abc import Iterator

from vault_lint.model.diagnostic import Diagnostic
from vault_lint.model.note import Link, Outcome, is_attachment, kind_of
from vault_lint.model.paths import folder_of, heading_key, join
from vault_lint.model.plan import Fix
from vault_lint.model.text import Span
from vault_lint.readers.obsidian import arrive
from vault_lint.rules.links import dead_path, link_diagnostic
from vault_lint.rules.rule import Context, rule
from vault_lint.syntax.targets import is_placeholder
from vault_lint.vault.anchors import view_names
from vault_lint.vault.vault import Vault


def _dead_link(ctx: Context, link: Link, outcome: Outcome) -> Iterator[Diagnostic]:
    from vault_lint.links.paths import may_be_absent

    paths = [link.path if is_attachment(link.path) or kind_of(link.path) else link.path + ".md"]
    if link.url or link.path.startswith("."):
        paths.append(join(folder_of(ctx.path), paths[0]))
    if outcome.trouble != "missing" or not any(may_be_absent(ctx.vault, path) for path in paths):
        yield link_diagnostic(ctx.path, link, outcome)


def _dead_view(ctx: Context, link: Link, base: str) -> Iterator[Diagnostic]:
    names, key = ctx.vault.part(view_names, base), heading_key(link.fragment)
    if names is None or link.form.doubtful or link.form.place == "comment" or is_placeholder(link.fragment):
        return
    if key and key not in map(heading_key, names):
        message = f'{base} has no view "{link.fragment}"'
        yield Diagnostic(
            ctx.path, Span(link.start, link.end), message, "#" + key, base, "view", link, "heading"
        )


def _dead_bookmarks(ctx: Context) -> Iterator[Diagnostic]:
    """A bookmark keeps its heading or block apart from its path."""
    from vault_lint.syntax.queries.settings import bookmarked_places

    notes = {link.start: outcome.path for link, outcome in ctx.references}
    for start, place in bookmarked_places(ctx.text).items() if notes else ():
        if (note := notes.get(start)) and (outcome := arrive(ctx.vault, note, place.fragment)).is_dead:
            yield link_diagnostic(ctx.path, place, outcome)._replace(link=None, trouble="")


def _advise(vault: Vault, diagnostic: Diagnostic) -> str:
    from vault_lint.rules.link_advice import advise_on_reference

    return advise_on_reference(vault, diagnostic)


def _fix(vault: Vault, diagnostic: Diagnostic) -> Fix | None:
    from vault_lint.rules.link_fixes import fix_reference

    return fix_reference(vault, diagnostic)


@rule("warning", ("documents", "settings"), advice=_advise, fix=_fix)
def broken_reference(ctx: Context) -> Iterator[Diagnostic]:
    """A query, base, setting or property that names a missing file, folder or view.

    Obsidian gives no warning: the query just finds nothing, or the picture is not shown. The rule skips
    targets that git ignores, targets that are computed, and properties that only look like paths.

    Given:
        ==> Crops/Leek.md <==
        Sow in March.

    Bad:
        ==> Sowing.base <==
        filters: file.inFolder("Plants")

    Good:
        ==> Sowing.base <==
        filters: file.inFolder("Crops")
    """
    for link, outcome in (*ctx.outcomes, *ctx.references):
        if link.form.role and outcome.is_dead:
            yield from [dead_path(ctx.path, link)] if link.form.is_path else _dead_link(ctx, link, outcome)
        elif (
            "#" in link.target and outcome.path and kind_of(outcome.path) == "base" and not link.form.is_path
        ):
            yield from _dead_view(ctx, link, outcome.path)
    if ctx.path.endswith("/bookmarks.json"):
        yield from _dead_bookmarks(ctx)


@rule("warning")
def broken_footnote(ctx: Context) -> Iterator[Diagnostic]:
    """A footnote that is used but not defined.

    Bad:
        ==> Beds.md <==
        Sow early.[^frost]

    Good:
        ==> Beds.md <==
        Sow early.[^frost]

        [^frost]: But not before the last frost.
    """
    defined = set(ctx.note.footnotes) if ctx.note.symbols else ()
    for kind, name, start, end, *_ in ctx.note.symbols:
        if kind == "footnote" and name.lower() not in defined:
            message = f'the footnote "{name}" is not defined; add a line that starts with "[^{name}]:"'
            yield Diagnostic(ctx.path, Span(start - 2, end + 1), message, name.lower())
