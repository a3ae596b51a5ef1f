"""Links in a project of mdBook, GitBook, Sphinx with MyST, or a GitHub wiki.

These are not readers. We know only enough of them to tell which links, dead elsewhere, may work there.
"""

import re
from collections.abc import Iterator

from vault_lint.model.counting import grouped
from vault_lint.model.note import ANY_ANCHOR, UNKNOWN, Form, Link, Outcome, is_attachment, kind_of
from vault_lint.model.paths import fold, folder_of, folders_up, is_within, join, name_of, relative, without_md
from vault_lint.model.text import regex
from vault_lint.readers.base import first_file, new_paths, not_found, origins
from vault_lint.readers.generator import GIT_IGNORED, address_in, letters_of, title_and_id
from vault_lint.readers.github import GITHUB, numbered, shown_text
from vault_lint.readers.routes import find_route, ground_of
from vault_lint.vault.anchors import outline
from vault_lint.vault.ignore_rules import is_git_ignored
from vault_lint.vault.recording import memoized, path_index
from vault_lint.vault.repository import locate, tracked_outcome
from vault_lint.vault.vault import Vault

_INCLUDE = regex(
    r"""(?:(?<!\\)\{\{\s*+#(?:include|rustdoc_include|playground)|\{(?:literal)?include\}|\{%\s*+include)"""
    r"""[ \t]++["']?([^\s"':}]++)"""
)
# A preprocessor's tag or a directive, which may bring in headings.
_MORE_CONTENT = regex(r"\{\{|\{%\s*+include|(?:```|:::)\s*+\{[\w:-]++\}")
_LABEL = regex(r"""(?m)^\((.+?)\)=|\{[^{}\n#]{0,100}+#([^\s{}]++)""")
_INDEX = regex(r"(?:^|(?<=/))index\.(?:html|md)$")


def follow_on(vault: Vault, source: str, link: Link, usual: Outcome) -> Outcome:
    """The outcome of a link that has a trouble in its `usual` reading."""
    including = (ground for ground in vault.readers.grounds if source in _includers(vault, ground.folder))
    ground = ground_of(vault, source) or (next(including, None) if link.url else None)
    if ground is None:
        return usual
    if not link.url:
        return (_in_wiki(vault, source, link) if ground.kind == "wiki" else None) or usual
    path, fragment = address_in(link)
    if ground.kind == "wiki" and (outcome := _in_wiki(vault, source, link)):
        return outcome
    file = GITHUB.resolve(vault, source, link).path
    if file is not None:
        # In MyST, a fragment alone may name a label on any page, or an object in the code.
        is_label = ground.kind == "sphinx" and not path
        return Outcome(file) if is_label or _may_have_anchor(vault, file, fragment) else usual
    if usual.trouble == "malformed":
        return usual
    if page := find_route(vault, _INDEX.sub("./", path), source):
        return Outcome(None, meant=page)
    if not (kind_of(path) or is_attachment(path)):
        # A label, a redirect, or a page that is built from something else.
        return usual if ground.kind == "wiki" and "/" not in path else UNKNOWN
    if path.startswith("/"):
        # Sphinx's config may lie apart from its pages, so any folder above this one may be the top.
        tops = (relative(ground.folder, vault.prefix), *folders_up(folder_of(source)))
        places = [join(top, path.lstrip("/")) for top in tops]
    else:
        places = [locate(vault, path, page) for page in _includers(vault, ground.folder).get(source, ())]
    if file := first_file(vault, places):
        return Outcome(None, meant=file)
    if usual.trouble == "missing" and is_git_ignored(vault, locate(vault, path, source)):
        return not_found(unless=GIT_IGNORED)
    return usual


def file_paths(vault: Vault, source: str, link: Link, to: str) -> Iterator[str]:
    """Paths to `to`, for a link to a file that only the generator follows. The caller tries each."""
    if name_of(link.path) == "index.md" and name_of(to) == "README.md":
        to = join(folder_of(to), "index.md")
    if link.path.startswith("/"):
        yield from ("/" + relative(to, top) for top in folders_up(folder_of(to)))
    pages = (
        page for ground in vault.readers.grounds for page in _includers(vault, ground.folder).get(source, ())
    )
    for page in (*pages, source):
        yield from GITHUB.spell(vault, page, link, to, None)


def includes(vault: Vault, page: str) -> list[Link]:
    """The paths of the files that the page includes. Most stand in code fences."""
    if kind_of(page) != "note" or not vault.is_document(page) or not ground_of(vault, page):
        return []
    how = Form("include", role="path", doubtful=True)
    return [
        Link(found[1], *found.span(1), *found.span(1), how) for found in _INCLUDE.finditer(vault.text(page))
    ]


def unverified(before: Vault, after: Vault) -> Iterator[tuple[str, str]]:
    """A path and a warning for each project that loses a file, and each moved page with routes out of it."""
    gone = before.listed.files.keys() - after.listed.files.keys()
    for ground in before.readers.grounds:
        if any(is_within(join(before.prefix, path), ground.folder) for path in gone):
            folder = relative(ground.folder, before.prefix)
            yield folder, "holds a site that could not be verified; build it to be sure"
    for new, old in origins(after).items():
        if folder_of(new) != folder_of(old) and before.is_document(old) and ground_of(before, old):
            unknown = (link.path for link, end in before.outcomes(old) if end == UNKNOWN and link.url)
            if route := next((path for path in unknown if path[:1] == "." or path.endswith(".html")), ""):
                yield new, f'has routes that reach no file, such as "{route}", which were not updated'


@memoized
def _includers(vault: Vault, folder: str) -> dict[str, list[str]]:
    """For each included file, the pages that include it. Its links start from those."""
    pairs = []
    for page in vault.paths_in(relative(folder, vault.prefix) if is_within(folder, vault.prefix) else ""):
        for link in includes(vault, page):
            # During a move, the include may still have the old path.
            old = locate(vault, link.target, origins(vault).get(page, page))
            parts = {locate(vault, link.target, page), new_paths(vault).get(old, old)}
            pairs += [(part, page) for part in parts]
    return grouped(pairs)


def _loosely(anchor: str) -> str:
    """GitBook puts "id-" before an anchor that starts with a digit, and spells "&" out."""
    return letters_of(re.sub(r"^id-|(?<![^-])(?:and|or|less-than|greater-than)(?![^-])", "", anchor))


@memoized
def _anchors(vault: Vault, path: str) -> set[str]:
    text, places = vault.text(path), vault.part(outline, path)
    if _MORE_CONTENT.search(text):
        return {ANY_ANCHOR}
    titles = [title_and_id(heading)[0] for heading, _, _ in places.headings]
    titles += [shown_text(heading) for _, heading in places.html_headings]
    names = numbered("-".join(title.lower().split()) for title in titles)
    return set(map(_loosely, (*names, *places.anchors, *map("".join, _LABEL.findall(text)))))


def _may_have_anchor(vault: Vault, path: str, fragment: str) -> bool:
    if not fragment or kind_of(path) != "note" or not vault.is_document(path):
        return vault.exists(path)
    is_footnote = fragment.startswith(("footnote-", "user-content-fn"))
    return is_footnote or not _anchors(vault, path).isdisjoint((ANY_ANCHOR, _loosely(fragment)))


def _page_name(name: str) -> str:
    return fold(name.strip()).replace(" ", "-")


@path_index
def _wiki_pages(path: str) -> list[str]:
    """A wiki has pages in other markup too."""
    return [] if is_attachment(path) else [_page_name(name_of(path).rpartition(".")[0])]


def _in_wiki(vault: Vault, source: str, link: Link) -> Outcome | None:
    """A wiki names a page without its folder, and a wikilink has its label first."""
    after_label = "" if link.url else vault.text(source)[link.target_end : link.end - 2]
    if "|" in after_label:
        name = after_label.partition("|")[2].partition("#")[0]
        return UNKNOWN if "/" in name or vault.lookup(_wiki_pages, _page_name(name)) else None
    path, fragment = address_in(link)
    pages = vault.lookup(_wiki_pages, _page_name(without_md(name_of(path)))) if path else [source]
    if not pages:
        return UNKNOWN if "://" in path else None
    if _may_have_anchor(vault, pages[0], fragment):
        return tracked_outcome(vault, pages[0])
    return not_found(pages[0])
