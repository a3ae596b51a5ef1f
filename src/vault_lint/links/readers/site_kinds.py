"""The generators that the reader `site` stands for, as a table."""

from collections.abc import Mapping
from typing import NamedTuple


class SiteKind(NamedTuple):
    """Folders are relative to the project, and "*" in one stands for any name.

    `marker`, `order_prefix` and the fields that end in `_key` or `_setting` are regular expressions.
    """

    title: str
    marker: str  # the config's path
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
    posts_folder: str = ""  # a template tag names a post by its path in this folder
    address_keys: tuple[str, ...] = ()  # the properties that set a page's whole address
    slug_keys: tuple[str, ...] = ("slug",)  # the properties that set its last part
    has_folder_notes: bool = False  # whether a/a.md is the index of a/
    order_prefix: str = ""  # the start of a name that addresses leave out
    has_folder_addresses: bool = True  # whether a/b.md is served at a/b/, so that relative paths start there
    folder_setting: str = ""  # turns such addresses on
    has_lower_case: bool = True  # whether addresses are in lower case
    transliterates: bool = False  # whether anchors spell other scripts out in ASCII
    finds_by_name: bool = False  # whether a link can name a page without its folder
    lists_folders: bool = False  # whether a folder without an index gets a page
    has_only_file_routes: bool = False  # whether a route without a file is broken
    extending_setting: str = ""  # brings in files from elsewhere
    plugin_folders: tuple[str, ...] = ()  # of plugins that can do so too
    lax_syntax: tuple[str, ...] = ("lax_frontmatter",)  # this and the next are explained in `Reader`
    allows_repeated_keys: bool = False


_AFTER_BLANK_LINES = ("lax_frontmatter.AFTER_BLANK_LINES",)
HUGO = SiteKind(
    "Hugo",
    r"(?:config/_default/)?(?:hugo|config)\.\w+",
    r"(?i)\bbaseURL\b",
    content={"content": ""},
    content_key="contentDir|source",
    static=("static", "assets", "themes/*/static", "themes/*/assets"),
    static_key="staticDir",
    base_key="baseURL",
    pages=(".markdown",),
    address_keys=("url",),
    finds_by_name=True,
    lists_folders=True,
    extending_setting=r"(?i)\bimports\b",
    lax_syntax=(*_AFTER_BLANK_LINES, "lax_frontmatter.JSON"),
)
KINDS = (
    SiteKind(
        "Docusaurus",
        r"docusaurus\.config\.\w+",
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
        has_lower_case=False,
    ),
    SiteKind(
        "Astro",
        r"astro\.config\.\w+",
        content={"src/content/docs": "", "src/content/*": "*", "src/data/*": "*", "src/pages": ""},
        static=("public",),
        static_key="publicDir",
        prefixes={"~/": "src", "@/": "src"},
        has_custom_prefixes=True,
        bundles=True,
        base_key="base",
        pages=(".mdx",),
        address_keys=("slug",),
        lax_syntax=_AFTER_BLANK_LINES,
    ),
    SiteKind(
        "VitePress",
        r"\.vitepress/.*",
        content={"": ""},
        content_key="srcDir",
        static=("public",),
        prefixes={"@/": ""},
        bundles=True,
        base_key="base",
        slug_keys=(),
        has_folder_addresses=False,
        has_lower_case=False,
        has_only_file_routes=True,
        extending_setting=r"\b(?:rewrites|ignoreDeadLinks|publicDir)\b",
    ),
    SiteKind(
        "Jekyll",
        r"_config\.ya?ml",
        content={"": ""},
        content_key="source|source_dir",
        static=("",),
        base_key="baseurl",
        pages=(".markdown",),
        posts_folder="_posts",
        address_keys=("permalink",),
        order_prefix=r"_|\d{4}-\d\d-\d\d-",
        has_folder_addresses=False,
        folder_setting=r"(?m)^\s*permalink:.*(?:pretty|/)[\"']?\s*$",
        has_lower_case=False,
        plugin_folders=("_plugins",),
        allows_repeated_keys=True,
    ),
    SiteKind(
        "Zola",
        r"(?:config|zola)\.toml",
        r"(?m)^\s*base_url\s*=",
        content={"content": ""},
        static=("static", "themes/*/static"),
        prefixes={"@/": "content"},
        base_key="base_url",
        address_keys=("path",),
        order_prefix=r"\d{4}-\d\d-\d\d[-_]",
        transliterates=True,
        lax_syntax=_AFTER_BLANK_LINES,
    ),
    HUGO,
)
# For `reader = "site"` in a project without any of those configs.
UNKNOWN_KIND = SiteKind("a site", "", content={"": ""}, static=("static", "public", ""), pages=(".mdx",))
