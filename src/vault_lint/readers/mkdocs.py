"""A link as MkDocs reads it: an exact path to a source file, or else an address on the built site."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from vault_lint.config.patterns import Exclusions
from vault_lint.model.note import (
    ANY_ANCHOR,
    MISSING,
    SERVED,
    UNKNOWN,
    UNSURE,
    Link,
    Note,
    Outcome,
    Syntax,
    kind_of,
)
from vault_lint.model.paths import PLAIN_FOLDER_PAGES, folder_of, is_within, join, name_of, relative
from vault_lint.model.text import regex
from vault_lint.readers.base import (
    Folder,
    Project,
    as_dict,
    as_list,
    base_path,
    first_file,
    host_of,
    not_found,
)
from vault_lint.readers.generator import (
    GIT_IGNORED,
    Generator,
    address_in,
    letters_of,
    styled_like,
    title_and_id,
)
from vault_lint.readers.github import shown_text
from vault_lint.vault.anchors import outline
from vault_lint.vault.ignore_rules import is_git_ignored
from vault_lint.vault.names import names_of
from vault_lint.vault.recording import Part
from vault_lint.vault.repository import exact_file, is_unlisted, tracked_outcome
from vault_lint.vault.vault import Vault

# The settings in mkdocs.yml that affect links. Hooks and plugins are never run.


# Plugins that add no ids and no pages that a link would name.
_PLAIN_PLUGINS = frozenset(
    """search minify redirects autorefs section-index awesome-pages awesome-nav literate-nav glightbox social
    privacy optimize offline info meta typeset mike open-in-new-tab exclude-search htmlproofer mermaid2 charts
    git-authors git-committers git-revision-date git-revision-date-localized callouts llmstxt""".split()  # noqa: SIM905
)
# Plugins that add ids, but no pages.
_ID_PLUGINS = frozenset(
    ("mkdocstrings", "macros", "include-markdown", "tags", "table-reader", "markdown-exec")
)
# Plugins that find a file by its name, as Obsidian does.
_NAME_PLUGINS = frozenset(
    ("roamlinks", "ezlinks", "autolinks", "obsidian-bridge", "obsidian-links", "pub-obsidian")
)
# Our extension for each of Python-Markdown's.
_SYNTAX = {
    "admonition": "mkdocs.ADMONITIONS",
    "pymdownx.details": "mkdocs.DETAILS",
    "pymdownx.tabbed": "mkdocs.TABS",
    "def_list": "mkdocs.DEFINITIONS",
    "md_in_html": "mkdocs.MARKDOWN_IN_HTML",
    "pymdownx.snippets": "mkdocs.SNIPPETS",
    "attr_list": "generated.ATTRIBUTES",
}
_IN_EXTRA = ("attr_list", "def_list", "md_in_html")
_MAX_CONFIG_FILES = 8
_ALWAYS_EXCLUDED = (".*", "/templates/")  # unless a "!" pattern brings them back

Options = dict[str, dict[str, Any]]  # of each plugin or extension, by its name


class Slugs(NamedTuple):
    """The settings that decide how a site makes heading ids."""

    separator: str
    is_custom: bool  # whether the site has its own `slugify`
    has_attributes: bool
    has_emoji: bool
    has_symbols: bool


class MkDocsSettings(NamedTuple):
    files: tuple[str, ...]  # the config, and those that it inherits from
    docs: Folder
    theme: Folder | None
    snippet_folders: tuple[Folder, ...]
    needed: tuple[str, ...]  # the files and folders that the build reads, apart from the docs folder
    checks_snippets: bool
    host: str
    base: str  # the path in `site_url`
    has_folder_addresses: bool
    takes_absolute_paths: bool
    excluded: Exclusions
    redirects: tuple[str, ...]  # the old pages that redirect to others
    syntax: Syntax
    slugs: Slugs
    finds_by_name: bool
    # What may add ids and pages, such as "a hook"; "" if nothing can.
    adds_ids: str
    adds_pages: str


def _load_settings(project: Project) -> MkDocsSettings:
    values, files, is_complete = _read_with_parents(project)
    plugins, extensions = _options(values.get("plugins")), _options(values.get("markdown_extensions"))
    if "extra" in extensions or "pymdownx.extra" in extensions:
        extensions = {name: {} for name in _IN_EXTRA} | extensions
    are_extensions_known = bool(files) and is_complete and "techdocs-core" not in plugins

    def is_on(extension: str) -> bool:
        return extension in extensions or not are_extensions_known

    toc, snippets = extensions.get("toc", {}), extensions.get("pymdownx.snippets", {})
    syntax = ["generated", "mkdocs", *(_SYNTAX[name] for name in _SYNTAX if is_on(name))]
    if "slugify" in extensions.get("pymdownx.tabbed", {}):
        syntax.append("mkdocs.TABS_WITH_IDS")
    unknown = "a hook" if values.get("hooks") else "" if is_complete else "the unreadable config"
    adds_pages = unknown or _plugin_outside(_PLAIN_PLUGINS | _ID_PLUGINS, plugins)
    adds_ids = adds_pages or _plugin_outside(_PLAIN_PLUGINS, plugins)
    validation = as_dict(values.get("validation"))
    absolute = as_dict(validation.get("links")).get("absolute_links", validation.get("absolute_links"))
    docs = project.folder.subfolder(_text(values.get("docs_dir"), "docs" if files else "").replace("\\", "/"))
    if "docs_dir" in values:
        project.lacks_folder("docs_dir", docs, "no page is checked as MkDocs's")
    theme, url = _text(as_dict(values.get("theme")).get("custom_dir")), _text(values.get("site_url"))
    snippet_folders = _snippet_folders(project, docs, snippets.get("base_path", "."))
    named = filter(None, map(_text, (theme, *as_list(values.get("hooks")), *as_list(values.get("watch")))))
    return MkDocsSettings(
        files=tuple(files),
        docs=docs,
        theme=project.folder.subfolder(theme) if theme else None,
        snippet_folders=snippet_folders,
        needed=(*map(project.folder.join, named), *(home.path for home in snippet_folders if home != docs)),
        checks_snippets=snippets.get("check_paths") is True,
        host=host_of(url),
        base=base_path(url) if "://" in url else "",
        has_folder_addresses=values.get("use_directory_urls") not in (False, "no", "off")
        and "offline" not in plugins,
        takes_absolute_paths=absolute == "relative_to_docs",
        excluded=_excluded(project, values),
        redirects=tuple(as_dict(plugins.get("redirects", {}).get("redirect_maps"))),
        syntax=tuple(syntax),
        slugs=Slugs(
            separator=_text(toc.get("separator"), "-"),
            is_custom="slugify" in toc,
            has_attributes=is_on("attr_list"),
            has_emoji=is_on("pymdownx.emoji"),
            has_symbols=is_on("pymdownx.smartsymbols"),
        ),
        finds_by_name=not _NAME_PLUGINS.isdisjoint(plugins),
        adds_ids=adds_ids or ("the site's slugify" if "slugify" in toc else ""),
        adds_pages=adds_pages,
    )


def _read_with_parents(project: Project) -> tuple[dict[str, Any], list[str], bool]:
    """Follow `INHERIT`. Returns the merged values, their files, and whether all of those could be read."""
    values: dict[str, Any] = {}
    files: list[str] = []
    file = project.marker
    while file and len(files) < _MAX_CONFIG_FILES:
        files.append(file)
        own = project.read_yaml(file, "its defaults apply, and broken links on its site are warnings")
        if own is None or (len(files) > 1 and not own):
            return values, files, False
        values = _merged(own, values)
        parent = _text(own.get("INHERIT"))
        file = parent and project.folder._replace(path=folder_of(file)).join(parent)
    if file:
        project.notify(
            files[0],
            f"has a chain of over {_MAX_CONFIG_FILES} configs by INHERIT; the rest are not read, "
            "and broken links on its site are warnings",
        )
    return values, files, not file


def _merged(parent: dict[str, Any], child: dict[str, Any]) -> dict[str, Any]:
    both = (key for key in child if isinstance(child[key], dict) and isinstance(parent.get(key), dict))
    return parent | child | {key: _merged(parent[key], child[key]) for key in both}


def _text(value: Any, default: str = "") -> str:
    """A string setting. For `!ENV [NAME, fallback]`, which is read as a list, it is the fallback."""
    value = value[-1] if isinstance(value, list) and len(value) > 1 else value
    return value if isinstance(value, str) else default


def _options(value: Any) -> Options:
    """Plugins and extensions may be written as a list or as a mapping."""
    named: Options = {}
    for item in value if isinstance(value, list) else [value]:
        for name, options in ({item: None} if isinstance(item, str) else as_dict(item)).items():
            named[name.removeprefix("material/").removeprefix("markdown.extensions.")] = as_dict(options)
    return named


def _plugin_outside(known: frozenset[str], plugins: Options) -> str:
    return next((f"the plugin {name}" for name in plugins if name not in known), "")


def _snippet_folders(project: Project, docs: Folder, value: Any) -> tuple[Folder, ...]:
    paths = map(_text, value if isinstance(value, list) else [value])
    return tuple(
        docs
        if path == "$docs_dir"
        else project.folder.subfolder(path.removeprefix("$config_dir").lstrip("/"))
        for path in paths
    )


def _excluded(project: Project, values: dict[str, Any]) -> Exclusions:
    file = project.marker or ""
    lines = (line for key in ("exclude_docs", "draft_docs") for line in _text(values.get(key)).splitlines())
    try:
        return Exclusions([*_ALWAYS_EXCLUDED, *map(str.strip, lines)], file)
    except ValueError as error:
        project.notify(file, f"has invalid patterns for excluded pages, which are ignored: {error}")
        return Exclusions(_ALWAYS_EXCLUDED)


# What MkDocs builds. Addresses, and paths called `inner`, are relative to the docs folder.


_FOOTNOTE_MARK = r"\[\^[^\[\]]++\]"
# pymdownx turns these into pictures and symbols before the slug is made.
_EMOJI = r"(?<!\w):[a-z0-9_+-]++:"
_SYMBOL = r"\((?:tm|c|r)\)"


def _file_in_docs(vault: Vault, site: MkDocsSettings, inners: Iterable[str]) -> str | None:
    """The first of these files that the docs folder has."""
    return first_file(vault, (site.docs.join(inner) for inner in inners if not inner.startswith("../")))


def _address_of(site: MkDocsSettings, inner: str) -> str:
    """The file's address on the site. A folder's address ends with a slash, except at the root."""
    if kind_of(inner) != "note":
        return inner
    page = join(folder_of(inner), "index") if name_of(inner) in PLAIN_FOLDER_PAGES else inner[:-3]
    if not site.has_folder_addresses:
        return page + ".html"
    return page.removesuffix("index") if name_of(page) == "index" else page + "/"


def _sources_of(site: MkDocsSettings, address: str) -> list[str]:
    """The files that would be served at the address, if they existed."""
    folder = folder_of(address) if name_of(address) == "index.html" else address
    pages = [join(folder, index) for index in (*PLAIN_FOLDER_PAGES, "index.html")]
    stem = folder if site.has_folder_addresses else address.removesuffix(".html")
    if stem and not (site.has_folder_addresses and name_of(stem) + ".md" in PLAIN_FOLDER_PAGES):
        pages.append(stem + ".md")
    return pages if kind_of(address) == "note" else [address, *pages]


def _why_unpublished(vault: Vault, site: MkDocsSettings, path: str) -> str:
    """Why the build leaves a file out, or "" if it does not."""
    inner = site.docs.inner(path) or ""
    if name_of(inner) == "README.md" and _file_in_docs(vault, site, [join(folder_of(inner), "index.md")]):
        return "the index.md beside it takes its place"
    return "it is excluded from the site" if site.excluded.match(inner) else ""


def _slug(title: str, how: Slugs) -> str:
    title = re.sub(_FOOTNOTE_MARK, "", title)
    title = re.sub(_EMOJI, "", title) if how.has_emoji else title
    if how.has_symbols:
        title = re.sub(_SYMBOL, lambda sign: "tm" if sign[0] == "(tm)" else "", title)
    if not how.is_custom:
        title = unicodedata.normalize("NFKD", title).encode("ascii", "ignore").decode()
    words = re.sub(r"[^\w\s-]", "", title).strip().lower()
    return re.sub(rf"[{re.escape(how.separator)}\s]+", lambda _: how.separator, words)


def _heading_ids(texts: list[str], how: Slugs) -> list[str]:
    """The id of each heading. Repeats get _1, _2 and so on, and never take an explicit id."""
    headings = [title_and_id(text) if how.has_attributes else (shown_text(text), "") for text in texts]
    taken = {"", *(own for _, own in headings)}
    counts: dict[str, int] = {}
    ids = []
    for title, own in headings:
        anchor = own or _slug(title, how)
        if not own and anchor in taken:
            numbered = re.fullmatch(r"(.*)_([0-9]{1,9})", anchor)
            base, count = (numbered[1], int(numbered[2])) if numbered else (anchor, counts.get(anchor, 0))
            while (anchor := f"{base}_{(count := count + 1)}") in taken:
                pass
            if not numbered:
                counts[base] = count
        taken.add(anchor)
        ids.append(anchor)
    return ids


@Part
def _snippets(note: Note) -> list[str]:
    return [link.path for link in note.links if link.form.style == "include"]


def _snippet_file(vault: Vault, site: MkDocsSettings, path: str) -> str | None:
    return first_file(vault, (folder.join(path) for folder in site.snippet_folders))


# Following a link


_GENERATED = regex(
    r"(?:.*/)?favicon\.\w+|sitemap\.xml(?:\.gz)?|(?:404|search)\.html|search/search_index\.json"
)


def open_reader(project: Project) -> "MkDocs":
    return MkDocs(project, _load_settings(project))


def _is_file_or_folder(vault: Vault, path: str) -> bool:
    return vault.exists(path) or vault.is_folder(path)


class MkDocs(Generator):
    name = "mkdocs"
    title = "MkDocs"
    sole_syntax = ("mkdocs.LAX_DESTINATIONS",)
    allows_repeated_keys = True

    def __init__(self, project: Project, settings: MkDocsSettings) -> None:
        super().__init__(project, settings.docs)
        self.settings = settings
        self.host = settings.host
        self.static_folders = (settings.docs.path,)
        self.linking_configs = settings.files

    def syntax_of(self, path: str) -> Syntax:
        return ("mkdocs.CONFIG",) if self.owns(path) else self.settings.syntax

    def resolve(self, vault: Vault, source: str, link: Link) -> Outcome:
        site, (path, fragment) = self.settings, address_in(link)
        if link.form.style == "include":
            if file := _snippet_file(vault, site, path):
                return Outcome(file)
            return MISSING if site.checks_snippets else not_found(unless="the build makes it")
        if link.url.startswith("//"):
            return UNKNOWN
        if not path:
            return self._arrive(vault, source, fragment)
        page, is_absolute = self._page_of(source, link), path.startswith("/")
        inner = join("" if is_absolute else folder_of(page), path.lstrip("/"))
        if link.form.style == "path" and not self._is_for_this_vault(vault, inner):
            return Outcome(None, meant=_file_in_docs(vault, site, [inner]))
        is_rewritten = link.form.style != "html" and (site.takes_absolute_paths or not is_absolute)
        if is_rewritten and (file := _file_in_docs(vault, site, [inner])):
            return self._arrive_if_published(vault, source, file, fragment)
        if (outcome := self._as_address(vault, source, link)) is None:
            return self._missing(vault, source, link, inner)
        if outcome.path and outcome.works and is_rewritten and "." in name_of(path).strip("."):
            reason = f'MkDocs warns about "{path}", which works only as an address; link to {outcome.path}'
            return Outcome(outcome.path, "unportable", UNSURE, outcome.path, reason)
        return outcome

    def spell(self, vault: Vault, source: str, link: Link, to: str, was: str | None) -> Iterator[str]:
        site, old = self.settings, address_in(link).path
        if link.form.style == "include":
            yield from (styled_like(old, folder.steps_to(to)) for folder in site.snippet_folders)
            return
        if not (inner := site.docs.inner(to) or (site.theme and site.theme.inner(to))):
            return
        page, is_absolute = self._page_of(source, link), old.startswith("/")
        is_route = kind_of(to) == "note" and kind_of(old) != "note"
        if not is_route and link.form.style != "html":
            yield "/" + inner if is_absolute else styled_like(old, relative(inner, folder_of(page)))
        address = _address_of(site, inner)
        if address.endswith("/") and old.endswith("index.html"):
            address += "index.html"
        elif name_of(address) == "index.html" and is_route and not old.endswith(".html"):
            address = folder_of(address)
        slash = "/" if old.endswith("/") and not address.endswith(".html") else ""
        if is_absolute:
            yield ("/" + join(site.base, address)).rstrip("/") + slash or "/"
        steps = relative(join("", address), folder_of(_address_of(site, page)))
        yield styled_like(old, steps).rstrip("/") + slash

    def excluding_rule(self, vault: Vault, path: str) -> str:
        site, config = self.settings, self.config_file
        if (inner := site.docs.inner(path)) is None:
            return f"docs_dir in {config}"
        if not site.excluded.match(inner):
            return ""
        pattern = site.excluded.pattern_for(inner)
        return f'"{pattern}" in exclude_docs or draft_docs of {config}' + (
            ", where it is the default" if pattern in _ALWAYS_EXCLUDED else ""
        )

    def refuses_move(self, vault: Vault, old: str, new: str) -> str:
        if reason := super().refuses_move(vault, old, new):
            return reason
        moved = [
            path for path in self.settings.needed if is_within(path, old) and _is_file_or_folder(vault, path)
        ]
        if not moved or is_within(self.config_file or "", old):
            return ""
        rewritten = {end.path for file in self.linking_configs for _, end in vault.follow_references(file)}
        if path := next((path for path in moved if path not in rewritten), ""):
            return (
                f"{self.config_file} names {path} in a way that cannot be rewritten; write it as a plain path"
            )
        return ""

    def losses(self, before: Vault, after: Vault) -> Iterator[tuple[str, str]]:
        site, config = self.settings, self.config_file
        homes = _sources_of(site, "")
        home = _file_in_docs(before, site, homes)
        is_redirected = not set(homes).isdisjoint(site.redirects)
        if home and not is_redirected and not _file_in_docs(after, site, homes):
            yield home, "was the site's home page, and MkDocs now has none"
        for path in site.needed:
            if config and _is_file_or_folder(before, path) and not _is_file_or_folder(after, path):
                yield config, f"names {path}, which is gone; MkDocs needs it"

    def heading_ids(self, headings: list[str]) -> list[list[str]]:
        return [_heading_ids(headings, self.settings.slugs)]

    def loosely(self, anchor: str) -> str:
        return letters_of(anchor) if self.settings.slugs.is_custom else anchor

    def _page_of(self, source: str, link: Link) -> str:
        """The page from which the link starts, relative to the docs folder. For the config, it is ""."""
        return "" if link.form.style == "path" else self.settings.docs.inner(source) or ""

    def _is_for_this_vault(self, vault: Vault, inner: str) -> bool:
        """Several vaults can share a config. Each checks and moves only the entries for its own files."""
        place = self.settings.docs.join("" if inner.startswith("../") else inner)
        return not any(is_within(place, folder) for folder in ("..", *vault.nested))

    def _as_address(self, vault: Vault, source: str, link: Link) -> Outcome | None:
        """Where a browser would follow the link, or None if nothing is there."""
        site, (path, fragment) = self.settings, address_in(link)
        start = folder_of(_address_of(site, self._page_of(source, link)))
        whole = join("/" + join(site.base, start), path).lstrip("/")
        if not is_within(whole, site.base):
            return None
        address = whole[len(site.base) :].lstrip("/")
        sources = _sources_of(site, address)
        if file := _file_in_docs(vault, site, sources):
            return self._arrive_if_published(vault, source, file, fragment)
        if site.theme and (file := exact_file(vault, site.theme.join(address))):
            return Outcome(file)
        is_generated = _GENERATED.fullmatch(address) or not set(sources).isdisjoint(site.redirects)
        return SERVED if is_generated else None

    def _arrive_if_published(self, vault: Vault, source: str, file: str, fragment: str) -> Outcome:
        why = _why_unpublished(vault, self.settings, file)
        if why and not _why_unpublished(vault, self.settings, source):
            return Outcome(None, "missing", "", file, f"{file} is not published: {why}")
        return self._arrive(vault, file, fragment)

    def _arrive(self, vault: Vault, file: str, fragment: str) -> Outcome:
        is_there = self._has_anchor(vault, file, fragment)
        if is_there:
            return tracked_outcome(vault, file)
        adder = self.settings.adds_ids or ("something that the page includes" if is_there is None else "")
        return not_found(file, unless=adder and f"{adder} adds it")

    def _has_anchor(self, vault: Vault, page: str, fragment: str) -> bool | None:
        """Whether the page or one of its snippets has the id. None if what it includes may add it."""
        # The ids of themes and extensions start with two underscores.
        if fragment in ("", "top") or fragment.startswith("__") or kind_of(page) != "note":
            return True
        site, parts, is_unsure = self.settings, [page], False
        for part in parts:
            places = vault.part(outline, part)
            if self.heading_named(vault, part, fragment) is not None or fragment in places.anchors:
                return True
            included = dict.fromkeys(_snippet_file(vault, site, path) for path in vault.part(_snippets, part))
            parts += [file for file in included if file and kind_of(file) == "note" and file not in parts]
            is_unsure = is_unsure or places.is_unknown or ANY_ANCHOR in places.anchors or None in included
        # A snippet outside the docs is parsed without `{ #id }`, and repeats are numbered across the page.
        outside = (part for part in parts if not site.docs.holds(part))
        may_be_repeat = len(parts) > 1 and re.search(r"_\d+$", fragment)
        if is_unsure or may_be_repeat or any(f"#{fragment}" in vault.text(part) for part in outside):
            return None
        return False

    def _missing(self, vault: Vault, source: str, link: Link, inner: str) -> Outcome:
        """The outcome of a link that reaches nothing in the docs folder."""
        site, (path, fragment) = self.settings, address_in(link)
        place = site.docs.join(inner)
        if is_unlisted(vault, place) or (link.form.style == "path" and vault.is_folder(place)):
            return SERVED  # plugins accept a folder in `nav`
        if site.finds_by_name and (match := names_of(vault).resolve(path, folder_of(source))):
            return self._arrive(vault, match.path, fragment)
        if is_git_ignored(vault, place):
            return not_found(unless=GIT_IGNORED)
        if site.adds_pages:
            return not_found(unless=f"{site.adds_pages} adds it")
        leaves_site = path.startswith("/") or (inner.startswith("../") and bool(site.base))
        if leaves_site and kind_of(path) != "note" and (site.base or "." not in name_of(path)):
            return not_found(unless="something else on the site's host serves it")
        if not vault.exists(place):
            return MISSING
        if inner.startswith("../"):
            why = f"{place} is outside the docs folder; use its full URL"
        elif link.form.style == "html":
            why = f"HTML is not rewritten, so this path starts at the page's address and misses {place}"
        else:
            why = "an absolute path is not rewritten; write the relative one"
        return Outcome(None, "missing", "", place, why)
