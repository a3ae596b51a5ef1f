"""Memory Mason's rules about links. Its first check, `broken_link`, is the core's `broken-link`."""

from collections.abc import Iterator

from vault_lint.model.diagnostic import WRONG_FORM, Diagnostic, Route
from vault_lint.model.note import Link
from vault_lint.model.paths import fold, without_md
from vault_lint.model.plan import Edit, Fix
from vault_lint.model.text import Span, counted
from vault_lint.profiles.memory_mason.layout import (
    ARTICLE_FOLDERS,
    KnowledgeBase,
    LinkForm,
    base_of,
    base_of_page,
    page_of,
    profile_of,
    renamed_page,
    successor_link,
)
from vault_lint.readers.obsidian import in_obsidian
from vault_lint.rules.rule import Context, rule
from vault_lint.schema.values import shown
from vault_lint.syntax.targets import is_placeholder
from vault_lint.vault.vault import Vault

_MOC_CONCEPTS = 3


def _written_as(ctx: Context, form: LinkForm) -> Iterator[tuple[KnowledgeBase, Link, str]]:
    """The page's links of this form that have no other finding, each with the page that it names."""
    base = base_of(ctx.vault, ctx.path)
    if not base or not base.needs_full_links(ctx.path):
        return
    for link, outcome in ctx.outcomes:
        is_exempt = outcome.trouble or link.form.doubtful or is_placeholder(link.target)
        if not is_exempt and base.written_form(link) == form:
            yield base, link, page_of(link)


def _link_diagnostic(ctx: Context, link: Link, message: str) -> Diagnostic:
    # The identity includes the resolved file, so the gate also notices when such a link breaks.
    reached = ctx.vault.follow(ctx.path, link).path
    subject = "" if reached else fold(without_md(page_of(link)))
    at = Span(link.start, link.end)
    return Diagnostic(ctx.path, at, message, subject, reached, WRONG_FORM, link, "" if reached else "missing")


def _advice(base: KnowledgeBase, pages: list[str]) -> str:
    if not pages:
        return "no page of this knowledge base has that name"
    targets = [f"[[{base.full_target(page)}]]" for page in pages[:4]]
    return "write " + " or ".join(targets)


def _full_path(vault: Vault, diagnostic: Diagnostic) -> Fix | None:
    base, link = base_of(vault, diagnostic.path), diagnostic.link
    if base is None or link is None:
        return None
    page = page_of(link)
    pages = base.pages_named(page)
    meant = pages[0] if len(pages) == 1 else None
    if not meant and not diagnostic.about:
        meant = renamed_page(base, diagnostic.path, page)
    if meant is None or not vault.text(diagnostic.path).startswith(page, link.target_start):
        return None
    target = base.full_target(meant)
    edit = Edit(diagnostic.path, link.target_start, link.target_start + len(page), target)
    # Obsidian may resolve the link to a file of the same name outside this knowledge base.
    is_safe = diagnostic.about in (meant, None)
    retargets = () if diagnostic.about == meant else ((diagnostic.path, link.start),)
    title = f'link to "{target}"'
    return Fix("", title, (edit,), "safe" if is_safe else "unsafe", retargets=retargets, names=(meant,))


@rule("error", fix=_full_path)
def short_form_link(ctx: Context) -> Iterator[Diagnostic]:
    """A wikilink with a bare name, in a Memory Mason article or index.

    Projects share a vault and reuse names, so links give the full path from the vault's root.
    The fix is safe if the link already reaches that page.

    Given:
        ==> kb/_meta/state.json <==
        {}
        ==> kb/concepts/backoff.md <==

    Bad:
        ==> kb/concepts/retries.md <==
        [[backoff]]

    Good:
        ==> kb/concepts/retries.md <==
        [[kb/concepts/backoff]]
    """
    for base, link, page in _written_as(ctx, "short"):
        if len(pages := base.pages_named(page)) < 2:
            yield _link_diagnostic(ctx, link, f'"{page}" is a bare name; {_advice(base, pages)}')


@rule("error")
def ambiguous_short_form_link(ctx: Context) -> Iterator[Diagnostic]:
    """A wikilink with a bare name that several Memory Mason pages have.

    Given:
        ==> kb/_meta/state.json <==
        {}
        ==> kb/concepts/caching.md <==
        ==> kb/atlas/caching.md <==

    Bad:
        ==> kb/index.md <==
        [[caching]]

    Good:
        ==> kb/index.md <==
        [[kb/atlas/caching]]
    """
    for base, link, page in _written_as(ctx, "short"):
        if len(pages := base.pages_named(page)) > 1:
            message = f'{len(pages)} pages are named "{page}"; {_advice(base, pages)}'
            yield _link_diagnostic(ctx, link, message)


@rule("error", fix=_full_path)
def missing_subfolder_prefix(ctx: Context) -> Iterator[Diagnostic]:
    """A wikilink that starts at one of Memory Mason's folders and leaves out the subfolder.

    The fix is safe if the link already reaches that page.

    Given:
        ==> kb/_meta/state.json <==
        {}
        ==> kb/concepts/backoff.md <==

    Bad:
        ==> kb/concepts/retries.md <==
        [[concepts/backoff]]

    Good:
        ==> kb/concepts/retries.md <==
        [[kb/concepts/backoff]]
    """
    for base, link, page in _written_as(ctx, "unprefixed"):
        advice = _advice(base, base.pages_named(page))
        yield _link_diagnostic(ctx, link, f'"{page}" does not start with "{base.prefix}"; {advice}')


@rule("error")
def cross_project_link(ctx: Context) -> Iterator[Diagnostic]:
    """A wikilink that points outside its Memory Mason knowledge base.

    Given:
        ==> kb/_meta/state.json <==
        {}
        ==> kb/concepts/backoff.md <==
        ==> blog/concepts/backoff.md <==

    Bad:
        ==> kb/concepts/retries.md <==
        [[blog/concepts/backoff]]

    Good:
        ==> kb/concepts/retries.md <==
        [[kb/concepts/backoff]]
    """
    for base, link, page in _written_as(ctx, "foreign"):
        message = f'"{page}" is not in "{base.prefix}"; link to a page of this project'
        yield _link_diagnostic(ctx, link, message)


@rule("error")
def broken_superseded_by(ctx: Context) -> Iterator[Diagnostic]:
    """A Memory Mason concept whose `superseded_by` names no page.

    Given:
        ==> kb/_meta/state.json <==
        {}
        ==> kb/concepts/fixed-delay.md <==
        ---
        superseded_by: "[[kb/concepts/backoff]]"
        ---

    Bad:
        ==> kb/concepts/back-off.md <==

    Good:
        ==> kb/concepts/backoff.md <==
    """
    path = ctx.path
    base, value = base_of(ctx.vault, path, "concepts"), ctx.note.get("superseded_by")
    if not base or not value:
        return
    if link := successor_link(ctx.note):
        named, is_absent = link.target, profile_of(ctx.vault).reach(base, path, link).trouble == "missing"
    elif isinstance(value, str):
        named = value
        is_absent = in_obsidian(ctx.vault, path, value.removeprefix(base.prefix)).trouble == "missing"
    else:
        return  # an unquoted [[link]] is a malformed link
    if is_absent:
        message = f"superseded_by names {shown(named)}, but there is no such page"
        yield Diagnostic(path, Route(("superseded_by",)), message, fold(named))


@rule("warning")
def orphan_page(ctx: Context) -> Iterator[Diagnostic]:
    """A Memory Mason article that no other article links to.

    Links from the index and from sessions do not count. `atlas/home.md` and
    `atlas/workflow-coaching.md` are entry points, and never orphans.

    Given:
        ==> kb/_meta/state.json <==
        {}
        ==> kb/concepts/backoff.md <==

    Bad:
        ==> kb/index.md <==
        [[kb/concepts/backoff]]

    Good:
        ==> kb/atlas/home.md <==
        [[kb/concepts/backoff]]
    """
    base, path = base_of_page(ctx, *ARTICLE_FOLDERS), ctx.path
    if not base or base.is_entry_point(path):
        return
    if not any(base.links_to(source, path) for source in ctx.vault.backlinks(path)):
        message = "no other article links to this page; link to it from a concept or a map"
        yield Diagnostic(path, None, message)


@rule("info")
def missing_backlink(ctx: Context) -> Iterator[Diagnostic]:
    """A link to a Memory Mason article that does not link back.

    Given:
        ==> kb/_meta/state.json <==
        {}
        ==> kb/concepts/retries.md <==
        [[kb/concepts/backoff]]

    Bad:
        ==> kb/concepts/backoff.md <==

    Good:
        ==> kb/concepts/backoff.md <==
        [[kb/concepts/retries]]
    """
    base, path = base_of_page(ctx, *ARTICLE_FOLDERS), ctx.path
    if base and not base.is_entry_point(path):
        for target, link in base.articles_linked_from(path).items():
            if not base.links_to(target, path):
                message = f"{target} does not link back"
                yield Diagnostic(path, Span(link.start, link.end), message, about=target)


@rule("info")
def isolated_concept(ctx: Context) -> Iterator[Diagnostic]:
    """A Memory Mason concept that links to no other page. Links to raw captures do not count.

    Given:
        ==> kb/_meta/state.json <==
        {}

    Bad:
        ==> kb/concepts/retries.md <==
        Retry three times.

    Good:
        ==> kb/concepts/retries.md <==
        Retry three times, with [[kb/concepts/backoff]].
    """
    if (base := base_of_page(ctx, "concepts")) and not base.body_links(ctx.path):
        yield Diagnostic(ctx.path, None, "this concept links to no other page; link to a related one")


@rule("info")
def thin_moc(ctx: Context) -> Iterator[Diagnostic]:
    """A Memory Mason map of content that links to fewer than three concepts.

    A sparse map (`status: sparse`, or `<tag>-sparse.md`) needs two. Entry points need none.

    Given:
        ==> kb/_meta/state.json <==
        {}
        ==> kb/concepts/retries.md <==
        ==> kb/concepts/backoff.md <==
        ==> kb/concepts/jitter.md <==

    Bad:
        ==> kb/atlas/http.md <==
        [[kb/concepts/retries]]

    Good:
        ==> kb/atlas/http.md <==
        [[kb/concepts/retries]] [[kb/concepts/backoff]] [[kb/concepts/jitter]]
    """
    if base := base_of_page(ctx, "atlas"):
        path = ctx.path
        is_sparse = path.endswith("-sparse.md") or ctx.note.get("status") == "sparse"
        wanted = _MOC_CONCEPTS - 1 if is_sparse else _MOC_CONCEPTS
        count = sum(base.area(target) == "concepts" for target in base.articles_linked_from(path))
        if count < wanted and not base.is_entry_point(path):
            message = f"this map links to {counted(count, 'concept')}; it should have {wanted}"
            yield Diagnostic(path, None, message)
