"""Which generator a config is for, and where its project keeps pages and static files.

A config may be a program, so its values are picked out by pattern and it is never run.
"""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from vault_lint.config.patterns import Globs, GuardedRegex
from vault_lint.config.reading import SettingsError, read_settings
from vault_lint.model.note import kind_of
from vault_lint.model.paths import FOLDER_PAGE_STEMS, folder_of, folders_holding, name_of
from vault_lint.model.text import decode, regex, with_lf, without_bom
from vault_lint.readers.base import Folder, Project, base_path, host_of, without_braces
from vault_lint.readers.detection import COMMON_NAMES, SITE_MARKERS

_URL_KEYS = "url|site|hostname"  # where a generator has the host, if not in its `base_key`
# A module that is likely to hold a part of the config.
_IMPORT = regex(r"""(?i)(?:\bfrom\s*+|\brequire\()["'](?=[^"'\n]*?(?:config|shared))(\.\.?/[^"'\n]++)""")
_AFTER_BLANK_LINES = ("frontmatter.AFTER_BLANK_LINES",)


class SiteKind(NamedTuple):
    """Folders are relative to the project, and "*" in one stands for any name.

    `order_prefix` and the fields that end in `_key` or `_setting` are regular expressions.
    """

    title: str  # as in `SITE_MARKERS`
    typical_setting: str = ""  # identifies a config with a common name, such as config.toml
    content: Mapping[str, str] = {}  # each folder of pages, with its address; "*" is the folder's own name
    content_key: str = ""  # names another folder of pages
    static: tuple[str, ...] = ()  # the folders that are served unchanged
    static_key: str = ""
    prefixes: Mapping[str, str] = {}  # what a path may start with, and the folder that it stands for
    has_custom_prefixes: bool = False  # whether a project can point those at other folders
    bundles: bool = False  # whether it copies in the files that Markdown names by a relative path
    base_key: str = ""  # gives the site's URL
    pages: tuple[str, ...] = ()  # the endings of pages besides .md
    address_keys: tuple[str, ...] = ()  # the properties that set a page's whole address
    slug_keys: tuple[str, ...] = ("slug",)  # the properties that set its last part
    index_names: tuple[str, ...] = FOLDER_PAGE_STEMS  # of the pages that have their folder's address
    has_folder_notes: bool = False  # whether a/a.md is the index of a/
    order_prefix: str = ""  # the start of a name that addresses leave out
    has_folder_addresses: bool = True  # whether a/b.md is served at a/b/, so that relative paths start there
    folder_setting: str = ""  # turns such addresses on
    has_lower_case: bool = True  # whether addresses are in lower case
    dot: str = "."  # what a dot in a file's name becomes in its address
    transliterates: bool = False  # whether anchors spell other scripts out in ASCII
    has_only_file_routes: bool = False  # whether a route without a file is broken
    includes_text: bool = False  # whether an included file's links start at the page that includes it
    hides_underscores: bool = False  # whether a page is unpublished if its name or folder starts with "_"
    exclude_key: str = ""  # gives the globs of unpublished pages
    extending_setting: str = ""  # brings in files from elsewhere
    lax_syntax: tuple[str, ...] = ("frontmatter.LAX",)  # explained in `Reader`


KINDS = (
    SiteKind(
        "Docusaurus",
        content={
            "docs": "docs",
            "blog": "blog",
            "src/pages": "",
            "versioned_docs/*": "docs/*",
            "i18n/*/docusaurus-plugin-content-docs/*": "i18n/*",
            "i18n/*/docusaurus-plugin-content-blog": "i18n/blog",
        },
        content_key="path",
        static=("static",),
        static_key="staticDirectories",
        prefixes={"@site/": ""},
        bundles=True,
        base_key="baseUrl",
        pages=(".mdx",),
        slug_keys=("slug", "id"),
        has_folder_notes=True,
        order_prefix=r"\d+\s*[-_.]+\s*(?=[^-_.\s\d])",
        has_folder_addresses=False,
        folder_setting=r"trailingSlash:\s*true",
        index_names=("index", "readme"),
        hides_underscores=True,
        exclude_key="exclude",
        has_lower_case=False,
    ),
    SiteKind(
        "Astro",
        content={"src/content/docs": "", "src/content/*": "*", "src/data/*": "*", "src/pages": ""},
        static=("public",),
        static_key="publicDir",
        prefixes={"~/": "src", "@/": "src"},
        has_custom_prefixes=True,
        bundles=True,
        base_key="base",
        pages=(".mdx",),
        address_keys=("slug",),
        index_names=("index",),
        dot="",
        hides_underscores=True,
        lax_syntax=_AFTER_BLANK_LINES,
    ),
    SiteKind(
        "VitePress",
        content={"": ""},
        content_key="srcDir",
        static=("public",),
        prefixes={"@/": ""},
        bundles=True,
        base_key="base",
        slug_keys=(),
        has_folder_addresses=False,
        has_lower_case=False,
        index_names=("index",),
        has_only_file_routes=True,
        includes_text=True,
        exclude_key="srcExclude",
        extending_setting=r"\b(?:rewrites|ignoreDeadLinks|publicDir)\b",
    ),
    SiteKind(
        "Zola",
        r"(?m)^\s*base_url\s*=",
        content={"content": ""},
        static=("static", "themes/*/static"),
        prefixes={"@/": "content"},
        base_key="base_url",
        address_keys=("path",),
        order_prefix=r"\d{4}-\d\d-\d\d[-_]",
        index_names=("index", "_index"),
        dot="-",
        transliterates=True,
        exclude_key="ignored_content",
        lax_syntax=_AFTER_BLANK_LINES,
    ),
)
# For `reader = "site"` in a project without any of those configs.
UNKNOWN_KIND = SiteKind("a site", content={"": ""}, static=("static", "public", ""), pages=(".mdx",))


class Root(NamedTuple):
    """A folder of pages."""

    folder: Folder
    mounts: tuple[str, ...]  # the addresses at which it may be served


class SiteSettings(NamedTuple):
    kind: SiteKind
    folder: Folder  # that of the project
    roots: tuple[Root, ...]  # the innermost first
    static: tuple[Folder, ...]
    prefixes: dict[str, Folder]
    host: str
    base: str  # the path in the site's URL
    has_folder_addresses: bool
    lacks_theme: bool  # whether it names a theme that is not in the repository
    is_extended: bool  # whether a module or a plugin can add files that are not in the repository
    excluded: Globs  # from a folder of pages
    is_partly_read: bool  # whether the config is unreadable, or computes where files are or are served

    def root_of(self, path: str) -> Root | None:
        return next((root for root in self.roots if root.folder.holds(path)), None)

    def prefix_of(self, link_path: str) -> str:
        """The prefix that the link starts with, such as "@/", or ""."""
        return next(filter(link_path.startswith, self.prefixes), "")

    def is_page(self, path: str) -> bool:
        return kind_of(path) == "note" or (path.endswith(self.kind.pages) and bool(self.root_of(path)))


def load_settings(project: Project) -> SiteSettings | None:
    """Returns None if the file only has the name of a generator's config, as any `config.toml` does."""
    text, problem = _read_config(project)
    config = re.sub(r"(?m)^[ \t]*+(?:#|//).*", "", text)
    if (kind := _kind_of(project, config)) is None:
        return None
    excluded = Globs()
    try:
        if globs := [form for glob in _values_of(config, kind.exclude_key) for form in without_braces(glob)]:
            excluded = Globs(map(_as_ignore_pattern, globs), project.marker or "")
    except ValueError as error:
        problem = problem or str(error)
    if problem := problem or _computed(project, config, kind):
        project.notify(
            project.marker or "", f"cannot be read ({problem}); what may depend on it is a warning"
        )
    folders = folders_holding(project.snapshot.files)
    roots = _roots(project.folder, kind, config, folders)
    # If pages are in the project's own folder, the setting that moves them moves the static files too.
    home = roots[0].folder if "" in kind.content else project.folder
    patterns = (*kind.static, *_values_of(config, kind.static_key))
    static = (folder for pattern in patterns for folder in _matching(home, pattern, folders))
    top_level = re.split(r"(?m)^\[", re.sub(r"(?m)^[ \t]++\w++:.*", "", config))[0]
    themes = [project.folder.join(f"themes/{name}") for name in _values_of(top_level, "theme")]
    urls = _values_of(config, kind.base_key) + _values_of(config, _URL_KEYS)
    return SiteSettings(
        kind=kind,
        folder=project.folder,
        roots=tuple(roots),
        static=tuple(dict.fromkeys(static)),
        prefixes={prefix: home.subfolder(folder) for prefix, folder in kind.prefixes.items()},
        host=next(filter(None, map(host_of, urls)), ""),
        base=base_path(next((url for url in _values_of(config, kind.base_key) if "/" in url), "")),
        has_folder_addresses=kind.has_folder_addresses or _has(config, kind.folder_setting),
        lacks_theme="themes/*/static" in kind.static and not folders.issuperset(themes),
        is_extended=_has(config, kind.extending_setting),
        excluded=excluded,
        is_partly_read=bool(problem or _computed_key(project, config, kind.base_key)),
    )


def _read_config(project: Project) -> tuple[str, str]:
    """The config's text, with that of the modules that it imports, and why it cannot be trusted, or ""."""
    marker, snapshot, text = project.marker or "", project.snapshot, ""
    try:
        data = (marker and snapshot.read_setting(marker)) or b""
        text = with_lf(without_bom(decode(data)))
        if marker.endswith(".toml") or data.startswith((b"\0", b"version https://git-lfs")):
            read_settings(data, "TOML")
        for name in _IMPORT.findall(text):
            module = Folder(folder_of(marker), snapshot.prefix).join(name)
            stem = re.sub(r"\.m?js$", "", module)  # TypeScript imports a.ts as a.js
            files = (module, *(stem + ending for ending in (".ts", ".mts", ".js", ".mjs", "/index.ts")))
            if file := next(filter(snapshot.files.__contains__, files), None):
                text += "\n" + decode(snapshot.read_setting(file) or b"")
    except OSError as error:
        return text, error.strerror or str(error)
    except SettingsError as error:
        return text, error.line_and_cause
    return text, ""


def _computed(project: Project, config: str, kind: SiteKind) -> str:
    """Why we cannot tell where pages or static files are, or ""."""
    # Docusaurus's `path` is too common a word to tell.
    keys = "|".join(key for key in (kind.content_key, kind.static_key) if key not in ("", "path"))
    key = _computed_key(project, config, keys)
    return key and f"it computes {key}, and is never run"


def _computed_key(project: Project, config: str, keys: str) -> str:
    """The first of the keys to which a program gives anything but a string or a list of strings, or ""."""
    if not keys or not (project.marker or "").endswith(("js", "ts")):
        return ""
    string = r"""(?:"[^"\n]*+"|'[^'\n]*+')"""
    literal = rf"\s*+(?:{string}|\[(?>[\s,]|{string})*+\])\s*+(?:[,}};]|//|$)"
    found = re.search(rf"(?:^|[{{,])[ \t]*+({keys})[ \t]*+(?:[,}}]|:(?!{literal}))", config, re.MULTILINE)
    return found[1] if found else ""


def _as_ignore_pattern(glob: str) -> str:
    """A generator's glob starts at the folder of pages."""
    return glob if glob.startswith(("*", "!", "/")) else "/" + glob.removeprefix("./")


def _has(config: str, pattern: str) -> bool:
    return bool(pattern and re.search(pattern, config))


def _values_of(config: str, keys: str) -> list[str]:
    """The strings that a config in TOML, YAML, JSON or JavaScript gives to these keys, at any depth."""
    setting = rf"""(?<![\w.-])["']?(?:{keys})["']?[ \t]*+[:=][ \t]*+(\[[^\[\]]{{0,5000}}+\]|[^\s,]*+)"""
    values = []
    for written in re.findall(setting, config, re.IGNORECASE) if keys else ():
        quoted = re.findall(r"""["']([^"'\n]*+)["']""", written)
        values += quoted or re.findall(r"^[\w./:-]+$", written)
    return values


def _kind_of(project: Project, config: str) -> SiteKind | None:
    if project.marker is None:
        return UNKNOWN_KIND
    marker = project.folder.steps_to(project.marker)
    for kind in KINDS:
        is_plausible = marker not in COMMON_NAMES or _has(config, kind.typical_setting)
        if marker in SITE_MARKERS[kind.title] and is_plausible:
            return kind
    return None


def _matching(home: Folder, pattern: str, folders: set[str]) -> Iterator[Folder]:
    """The folders that match a pattern, in which "*" stands for any name."""
    path = home.join(pattern)
    if "*" not in path:
        yield home._replace(path=path)
        return
    expression = re.escape(path).replace(r"\*", "[^/]+")
    wanted = GuardedRegex(rf"\A{expression}\Z", f'the site\'s folder pattern "{path}"')
    yield from (home._replace(path=path) for path in sorted(filter(wanted.search, folders)))


def _roots(home: Folder, kind: SiteKind, config: str, folders: set[str]) -> list[Root]:
    named = [home.subfolder(value) for value in _values_of(config, kind.content_key) if value[:1] != "/"]
    named = [folder for folder in named if folder.path in folders or not folder.path]
    if "" in kind.content:
        return [Root(named[0] if named else home, ("",))]
    roots: dict[Folder, tuple[str, ...]] = {}
    routes = tuple(value.strip("/") for value in _values_of(config, "routeBasePath"))
    for pattern, mount in kind.content.items():
        for folder in _matching(home, pattern, folders):
            own = mount.replace("*", name_of(folder.path).removeprefix("version-"))
            roots.setdefault(folder, (own, *routes) if own == "docs" else (own,))
    for folder in named:
        is_below = any(folder.path.startswith(root.path + "/") for root in roots)
        if not is_below and folder != home:
            roots.setdefault(folder, (*routes, "docs", name_of(folder.path)))
    return sorted((Root(*root) for root in roots.items()), key=lambda root: -len(root.folder.path))
