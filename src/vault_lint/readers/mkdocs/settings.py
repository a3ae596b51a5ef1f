"""The settings in `mkdocs.yml` that affect links. Hooks and plugins are never run."""

from typing import Any, NamedTuple

from vault_lint.config.patterns import Exclusions
from vault_lint.model.note import Syntax
from vault_lint.model.paths import folder_of
from vault_lint.readers.base import Folder, Project, as_dict, as_list, base_path, host_of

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
    "admonition": "python_markdown.ADMONITIONS",
    "pymdownx.details": "python_markdown.DETAILS",
    "pymdownx.tabbed": "python_markdown.TABS",
    "def_list": "python_markdown.DEFINITIONS",
    "md_in_html": "python_markdown.MARKDOWN_IN_HTML",
    "pymdownx.snippets": "python_markdown.SNIPPETS",
    "attr_list": "generated.ATTRIBUTES",
}
_IN_EXTRA = ("attr_list", "def_list", "md_in_html")
_MAX_CONFIG_FILES = 8
ALWAYS_EXCLUDED = (".*", "/templates/")  # unless a "!" pattern brings them back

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


def load_settings(project: Project) -> MkDocsSettings:
    values, files, is_complete = _read_with_parents(project)
    plugins, extensions = _options(values.get("plugins")), _options(values.get("markdown_extensions"))
    if "extra" in extensions or "pymdownx.extra" in extensions:
        extensions = {name: {} for name in _IN_EXTRA} | extensions
    are_extensions_known = bool(files) and is_complete and "techdocs-core" not in plugins

    def is_on(extension: str) -> bool:
        return extension in extensions or not are_extensions_known

    toc, snippets = extensions.get("toc", {}), extensions.get("pymdownx.snippets", {})
    syntax = ["generated", "python_markdown", *(_SYNTAX[name] for name in _SYNTAX if is_on(name))]
    if "slugify" in extensions.get("pymdownx.tabbed", {}):
        syntax.append("python_markdown.TABS_WITH_IDS")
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
        return Exclusions([*ALWAYS_EXCLUDED, *map(str.strip, lines)], file)
    except ValueError as error:
        project.notify(file, f"has invalid patterns for excluded pages, which are ignored: {error}")
        return Exclusions(ALWAYS_EXCLUDED)
