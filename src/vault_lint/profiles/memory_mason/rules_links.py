"""Memory Mason's rules about links. Its first check, `broken_link`, is the core's `broken-link`."""

from collections.abc import Iterator

from vault_lint.model.finding import Fault, Route
from vault_lint.model.note import Link, Note
from vault_lint.model.paths import fold, without_md
from vault_lint.model.text import Span, counted
from vault_lint.profiles.memory_mason.dialect import (
    base_of,
    checked_pages,
    dialect_of,
    successor_link,
    written_form,
)
from vault_lint.profiles.memory_mason.layout import ARTICLE_FOLDERS, KnowledgeBase, LinkForm, page_of
from vault_lint.rules.rule import file_rule, vault_rule
from vault_lint.rules.schema import shown
from vault_lint.vault.resolver import is_placeholder
from vault_lint.vault.vault import Vault

_MOC_CONCEPTS = 3


def _written_as(vault: Vault, path: str, form: LinkForm) -> Iterator[tuple[KnowledgeBase, Link, str]]:
    """The page's links of this form that have no other finding, each with the page that it names."""
    base = dialect_of(vault).holder(path)
    for link, outcome in vault.outcomes(path) if base and base.needs_full_links(path) else ():
        is_excused = outcome.trouble or link.form.doubtful or is_placeholder(link.target)
        if base and not is_excused and written_form(base, link) == form:
            yield base, link, page_of(link)


def _fault(vault: Vault, path: str, link: Link, message: str) -> Fault:
    # With the file reached in its identity, the gate sees it when such a link breaks as well.
    reached = vault.dialect.follow(path, link).path
    subject = "" if reached else fold(without_md(page_of(link)))
    return Fault(path, Span(link.start, link.end), message, subject, reached, link=link)


def _advice(base: KnowledgeBase, pages: list[str]) -> str:
    if not pages:
        return "no page of this knowledge base answers to it"
    targets = [f"[[{base.full_target(page)}]]" for page in pages[:4]]
    return "write " + " or ".join(targets)


@file_rule("error", "vault")
def short_form_link(vault: Vault, path: str, note: Note) -> Iterator[Fault]:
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
    for base, link, page in _written_as(vault, path, "short"):
        if len(pages := base.pages_named(page)) < 2:
            yield _fault(vault, path, link, f'"{page}" is a bare name; {_advice(base, pages)}')


@file_rule("error", "vault")
def ambiguous_short_form_link(vault: Vault, path: str, note: Note) -> Iterator[Fault]:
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
    for base, link, page in _written_as(vault, path, "short"):
        if len(pages := base.pages_named(page)) > 1:
            yield _fault(vault, path, link, f'{len(pages)} pages are named "{page}"; {_advice(base, pages)}')


@file_rule("error", "vault")
def missing_subfolder_prefix(vault: Vault, path: str, note: Note) -> Iterator[Fault]:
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
    for base, link, page in _written_as(vault, path, "unprefixed"):
        advice = _advice(base, base.pages_named(page))
        yield _fault(vault, path, link, f'"{page}" does not start with "{base.prefix}"; {advice}')


@file_rule("error", "vault")
def cross_project_link(vault: Vault, path: str, note: Note) -> Iterator[Fault]:
    """A wikilink that leads out of its Memory Mason knowledge base.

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
    for base, link, page in _written_as(vault, path, "foreign"):
        yield _fault(vault, path, link, f'"{page}" is not in "{base.prefix}"; link to a page of this project')


@file_rule("error", "vault")
def broken_superseded_by(vault: Vault, path: str, note: Note) -> Iterator[Fault]:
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
    base, value = base_of(vault, path, "concepts"), note.get("superseded_by")
    if not base or not value:
        return
    if link := successor_link(note):
        named, is_absent = link.target, dialect_of(vault).reach(base, path, link).trouble == "missing"
    elif isinstance(value, str):
        named = value
        is_absent = vault.resolver.in_obsidian(path, value.removeprefix(base.prefix)).trouble == "missing"
    else:
        return  # an unquoted [[link]] is a malformed link
    if is_absent:
        message = f"superseded_by names {shown(named)}, and there is no such page"
        yield Fault(path, Route(("superseded_by",)), message, fold(named))


@vault_rule("warning")
def orphan_page(vault: Vault) -> Iterator[Fault]:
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
    for base, path in checked_pages(vault, *ARTICLE_FOLDERS):
        if path not in base.linked_articles and not base.is_entry_point(path):
            yield Fault(path, None, "no other article links to this page; link to it from a concept or a map")


@vault_rule("info")
def missing_backlink(vault: Vault) -> Iterator[Fault]:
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
    for base, path in checked_pages(vault, *ARTICLE_FOLDERS):
        for target, link in base.article_links[path].items() if not base.is_entry_point(path) else ():
            if path not in base.article_links[target]:
                yield Fault(path, Span(link.start, link.end), f"{target} does not link back", about=target)


@file_rule("info", "vault")
def isolated_concept(vault: Vault, path: str, note: Note) -> Iterator[Fault]:
    """A Memory Mason concept that links to nothing but, at most, raw captures.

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
    if (base := base_of(vault, path, "concepts")) and not note.opaque and not base.body_links(path):
        yield Fault(path, None, "this concept links to no other page; link to a related one")


@vault_rule("info")
def thin_moc(vault: Vault) -> Iterator[Fault]:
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
    for base, path in checked_pages(vault, "atlas"):
        is_sparse = path.endswith("-sparse.md") or vault.note(path).get("status") == "sparse"
        wanted = _MOC_CONCEPTS - is_sparse
        count = sum(base.area(target) == "concepts" for target in base.article_links[path])
        if count < wanted and not base.is_entry_point(path):
            yield Fault(path, None, f"this map links to {counted(count, 'concept')}; it should have {wanted}")
