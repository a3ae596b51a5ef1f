"""A Jekyll project's `_config.yml`, and the plugins that its Gemfile adds."""

import re
from typing import Any, NamedTuple

from vault_lint.readers.base import Folder, Project, as_dict, as_list, as_strings, base_path, host_of
from vault_lint.readers.built_pages import UNREAD_CONFIG, Layout

_STYLES = {
    "date": "/:categories/:year/:month/:day/:title:output_ext",
    "pretty": "/:categories/:year/:month/:day/:title/",
    "ordinal": "/:categories/:year/:y_day/:title:output_ext",
    "weekdate": "/:categories/:year/W:week/:short_day/:title:output_ext",
    "none": "/:categories/:title:output_ext",
}
_ALWAYS_EXCLUDED = (
    "Gemfile",
    "node_modules",
    "gemfiles/",
    *(f"vendor/{name}/" for name in ("bundle", "cache", "gems", "ruby")),
)
# The plugins that add no page, or only those that we know of.
_KNOWN_PLUGINS = frozenset(
    """avatar coffeescript commonmark commonmark-ghpages compose default-layout feed gist github-metadata
    include-cache jemoji last-modified-at mentions octicons optional-front-matter paginate readme-index
    redirect-from relative-links remote-theme sass-converter seo-tag sitemap titles-from-headings toc
    watch""".split()  # noqa: SIM905
)
_OF_GITHUB_PAGES = frozenset(("optional-front-matter", "readme-index", "relative-links"))
_KEYS_OF_HEXO = ("source_dir", "public_dir", "new_post_name")


class Default(NamedTuple):
    """An entry of `defaults`."""

    path: str
    type: str
    values: dict[str, Any]


class JekyllSettings(NamedTuple):
    layout: Layout
    source: Folder
    collections_folder: str
    collections: dict[str, str]  # each one's permalink pattern, or "" if it has no output
    page_ending: str  # of a page's address: "/", ":output_ext" or ""
    defaults: tuple[Default, ...]  # each overrides those before it
    excluded: tuple[str, ...]
    included: tuple[str, ...]
    plugins: tuple[str, ...]  # without "jekyll-"
    pager: str  # the address of a list's later pages, with ":num"
    time_zone: str
    builds_drafts: bool
    builds_unpublished: bool


def _ending_of(style: str) -> str:
    pattern = _STYLES.get(style, style)
    return next((ending for ending in ("/", ":output_ext") if pattern.endswith(ending)), "")


def _collections(config: dict[str, Any], style: str) -> dict[str, str]:
    tables = as_dict(config.get("collections")) or dict.fromkeys(as_strings(config.get("collections")))
    patterns = {}
    for label, table in tables.items():
        pattern = as_dict(table).get("permalink") or "/:collection/:path" + _ending_of(style)
        patterns[str(label)] = str(pattern) if as_dict(table).get("output") else ""
    patterns["posts"] = str(as_dict(tables.get("posts")).get("permalink") or _STYLES.get(style, style))
    return patterns


def _defaults(config: dict[str, Any]) -> list[Default]:
    found = []
    for entry in map(as_dict, as_list(config.get("defaults"))):
        scope, values = as_dict(entry.get("scope")), as_dict(entry.get("values"))
        keys = ("permalink", "published", "category", "categories", "slug", "render_with_liquid")
        if values := {key: values[key] for key in keys if key in values}:
            kind = str(scope.get("type") or "")
            kind += "s" if kind in ("page", "post", "draft") else ""
            found.append(Default(str(scope.get("path") or "").strip("/").removeprefix("."), kind, values))
    return sorted(found, key=lambda default: (len(default.path), bool(default.type)))


def load_settings(project: Project) -> JekyllSettings | None:
    """Returns None for Hexo and Jupyter Book, whose configs have the same name."""
    read = project.read_values(project.marker, "YAML", "no link is an error that it may explain")
    config, home, files = read or {}, project.folder, project.snapshot.files
    if any(key in config for key in _KEYS_OF_HEXO) or home.join("_toc.yml") in files:
        return None
    source = home.subfolder(str(config.get("source") or "").strip("/"))
    if source != home:
        project.lacks_folder("source", source, "no page is checked as Jekyll's")
    gemfile = next(filter(files.__contains__, map(home.join, ("Gemfile", "../Gemfile"))), None)
    gems = re.findall(r"""(?m)^[ \t]*+gem[ (]++["']([\w-]++)""", project.read_text(gemfile))
    named = (
        as_strings(config.get("plugins"))
        + as_strings(config.get("gems"))
        + [gem for gem in gems if gem.startswith("jekyll-")]
    )
    theme = config.get("remote_theme") or config.get("theme")
    plugins = {name.removeprefix("jekyll-") for name in named if name != theme and "theme-" not in name}
    # A site without a Gemfile is most likely built by GitHub Pages, which adds plugins.
    if not gems or "github-pages" in (*gems, *plugins):
        plugins = (plugins | _OF_GITHUB_PAGES) - {"github-pages"}
    own_plugins = tuple(
        source.join(folder) + "/" for folder in as_strings(config.get("plugins_dir", "_plugins"))
    )
    has_plugins = not plugins <= _KNOWN_PLUGINS or any(path.startswith(own_plugins) for path in files)
    style = str(config.get("permalink") or "date")
    collections, defaults = _collections(config, style), _defaults(config)
    patterns = [*collections.values(), *(str(default.values.get("permalink", "")) for default in defaults)]
    naming_end = r"^$|/:(?:title|slug|name|path|basename)(?:/|/index)?(?:\.html|:output_ext)?$"
    excluded = (pattern.removeprefix("./").lstrip("/") for pattern in as_strings(config.get("exclude")))
    kramdown = as_dict(config.get("kramdown"))
    return JekyllSettings(
        layout=Layout(
            host=host_of(str(config.get("url") or "")),
            url_base=base_path(f"{config.get('url') or ''}/{str(config.get('baseurl') or '').lstrip('/')}"),
            base=base_path(str(config.get("baseurl") or "")),
            static=(source,),
            templates=tuple(
                source.subfolder(str(config.get(f"{name}_dir") or f"_{name}"))
                for name in ("layouts", "includes")
            ),
            has_other_ids=str(config.get("markdown", "kramdown")).lower() != "kramdown"
            or str(kramdown.get("input", "gfm")).lower() != "gfm"
            or "auto_id_prefix" in kramdown,
            has_odd_addresses=not all(re.search(naming_end, pattern) for pattern in patterns),
            lacks_theme=bool(theme),
            unless=UNREAD_CONFIG if read is None else "a plugin supplies it" if has_plugins else "",
        ),
        source=source,
        collections_folder=str(config.get("collections_dir") or "").strip("/"),
        collections=collections,
        page_ending=_ending_of(style),
        defaults=tuple(defaults),
        excluded=(*_ALWAYS_EXCLUDED, *excluded),
        included=tuple(pattern.strip("/") for pattern in as_strings(config.get("include", ".htaccess"))),
        plugins=tuple(sorted(plugins)),
        pager=str(config.get("paginate_path") or "page:num").strip("/") if config.get("paginate") else "",
        time_zone=str(config.get("timezone") or ""),
        builds_drafts=config.get("show_drafts") is True or read is None,
        builds_unpublished=config.get("unpublished") is True or read is None,
    )
