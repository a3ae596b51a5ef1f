"""A Hugo project's config, from its one file or its `config` folder, and the files that it mounts."""

import re
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from vault_lint.config.patterns import GuardedRegex
from vault_lint.config.reading import Language
from vault_lint.model.paths import folder_of, folders_holding, is_within, name_of
from vault_lint.readers.base import Folder, Project, as_dict, as_list, as_strings, base_path, host_of
from vault_lint.readers.built_pages import UNREAD_CONFIG, Layout, without_accents
from vault_lint.readers.detection import COMMON_NAMES

_LANGUAGES: dict[str, Language] = {"toml": "TOML", "yaml": "YAML", "yml": "YAML", "json": "JSON"}
_OTHER_FORMATS = (".gotmpl", ".adoc", ".asciidoc", ".ad", ".org", ".rst", ".pdc", ".pandoc", ".htm", ".mdown")
_ROOT_FILES = ("hugo", "config")
_SECTIONS = frozenset(
    "languages module permalinks markup taxonomies pagination frontmatter cascade outputs".split()  # noqa: SIM905
)
# A link hook without any of these only adds attributes.
_REWRITES = (
    r"(?i)getpage|\b(?:rel)?ref\b|resources|replace|trim|(?:rel|abs)(?:lang)?url|partial|printf|path\."
)
_NAMING_END = r"(?:^|/):(?:slug|title|filename|contentbasename|slugor\w+|sections?(?:\[.*\])?)(?:\.html)?/?$"


class Mount(NamedTuple):
    source: Folder  # or a file
    target: str  # relative to the content, static or assets folder
    language: str = ""


class HugoLanguage(NamedTuple):
    prefix: str  # of its addresses, with a final slash
    permalinks: dict[tuple[bool, str], str]  # by whether they are for sections, and by the section
    lists: tuple[str, ...]  # the taxonomies


class HugoSettings(NamedTuple):
    layout: Layout
    content: tuple[Mount, ...]  # the project's, the innermost first
    theme_content: tuple[Mount, ...]
    static: tuple[Mount, ...]
    assets: tuple[Mount, ...]
    languages: dict[str, HugoLanguage]  # the default one first
    disabled_languages: tuple[str, ...]
    ignored: tuple[GuardedRegex, ...]
    hooks: tuple[str, ...]  # which of "link", "image", "figure" and "ref" the site's templates may rewrite
    resolves_links: bool  # whether Hugo's own hooks are on, or those of a theme that we cannot see
    builds_drafts: bool
    keeps_case: bool
    removes_accents: bool
    has_ugly_urls: bool | dict[str, Any]  # perhaps by section
    takes_dates_from_names: bool
    has_more_outputs: bool
    id_style: str
    pager: str

    def urlized(self, path: str, *, is_old: bool = False) -> str:
        """Hugo drops most punctuation from an address, and puts a hyphen for each space."""
        path = without_accents(path) if self.removes_accents else path
        path = path if is_old else path.replace(" ", "-")
        kept = re.sub(
            r"[^\w\s./\\#+~@%-]",
            lambda sign: sign[0] if unicodedata.category(sign[0])[0] == "M" else "",
            path,
        )
        kept = re.sub(r"(?<!\s)\s++(?=-|$)|(?:(?<=-)|^)\s++", "", kept)
        return re.sub(r"\s+", "-", kept if self.keeps_case else kept.lower())


def _lowered(table: object) -> dict[str, Any]:
    """Hugo's keys have no case."""
    return {str(key).lower(): value for key, value in as_dict(table).items()}


def _at(table: object, route: str) -> Any:
    for key in route.split("."):
        table = _lowered(table).get(key)
    return table


def _merged(old: Any, new: Any, depth: int = 4) -> Any:
    if not (depth and isinstance(old, dict) and isinstance(new, dict)):
        return new
    old = _lowered(old)
    return old | {key: _merged(old.get(key), value, depth - 1) for key, value in _lowered(new).items()}


def _read_config(project: Project, home: Folder, others: list[str]) -> tuple[dict[str, Any], bool]:
    """The settings of a production build, and whether all their files could be read."""
    roots = (home.join(f"{stem}.{ending}") for stem in _ROOT_FILES for ending in _LANGUAGES)
    files = [path for path in roots if path in project.snapshot.files][:1]
    for folder in (home.join("config/_default"), home.join("config/production")):
        files += sorted(path for path in others if folder_of(path) == folder)
    config: dict[str, Any] = {}
    is_read = True
    for path in files:
        stem, _, ending = name_of(path).lower().rpartition(".")
        key, *language = stem.split(".")
        if ending not in _LANGUAGES or key not in (*_ROOT_FILES, *_SECTIONS):
            continue
        values = project.read_values(path, _LANGUAGES[ending], "no link is an error that it may explain")
        is_read = is_read and values is not None
        values = _lowered(values)
        if key not in _ROOT_FILES and list(values) != [key] and not (language and key == "languages"):
            values = {key: values}
        config = _merged(config, {"languages": {language[0]: values}} if language else values)
    return config, is_read


def _is_hugo(project: Project) -> bool:
    """Zola and other tools have a `config.toml` too. Hugo needs no setting, but has a content folder."""
    if project.folder.steps_to(project.marker or "") not in COMMON_NAMES:
        return True
    text = re.sub(r"(?m)^[ \t]*+#.*", "", project.read_text(project.marker))
    if re.search(r"(?m)^\s*+base_url\s*+=", text):
        return False
    content = project.folder.join("content") + "/"
    has_content = any(path.startswith(content) for path in project.snapshot.files)
    return bool(re.search(r"(?i)\bbaseURL\b", text)) or (
        has_content and str(project.marker).endswith(".toml")
    )


def _mounts(home: Folder, config: dict[str, Any], component: str) -> list[Mount]:
    """Mounts in the config replace a component's usual folders."""
    mounts = []
    for mount in map(_lowered, as_list(_at(config, "module.mounts"))):
        top, _, target = str(mount.get("target")).strip("/").partition("/")
        languages = as_strings(mount.get("lang") or _at(mount, "sites.matrix.languages")) or [""]
        if top == component:
            source = home.subfolder(str(mount.get("source", "")).rstrip("/"))
            mounts += [Mount(source, target, name.lower()) for name in languages]
    if mounts:
        return mounts
    key = {"assets": "assetdir", "layouts": "layoutdir"}.get(component, component + "dir")

    def folders(table: dict[str, Any]) -> list[Folder]:
        values = (value for name, value in table.items() if name.rstrip("0123456789") == key)
        return [home.subfolder(path) for value in values for path in as_strings(value)]

    usual = folders(config) or [home.subfolder(component)]
    for name, table in _lowered(config.get("languages")).items():
        mounts += [Mount(folder, "", name) for folder in folders(_lowered(table))]
    own = {mount.source for mount in mounts}
    default = _default_language(config)
    if component == "content" and any(mount.language == default for mount in mounts):
        others = _lowered(config.get("languages")).keys() - {mount.language for mount in mounts}
        return mounts + [
            Mount(folder, "", name) for name in sorted(others)[:1] for folder in usual if folder not in own
        ]
    return mounts + [Mount(folder, "") for folder in usual if folder not in own]


def _check_content_folders(project: Project, config: dict[str, Any]) -> None:
    """Drop a `contentDir` of the whole site that names no folder, so that the usual one is still checked."""
    for folder in map(project.folder.subfolder, as_strings(config.get("contentdir"))):
        if project.lacks_folder("contentDir", folder, "the folder content is checked in its place"):
            config.pop("contentdir", None)
    for name, table in _lowered(config.get("languages")).items():
        for folder in map(project.folder.subfolder, as_strings(_at(table, "contentdir"))):
            project.lacks_folder("contentDir", folder, f'no page is checked as one in "{name}"')


def _default_language(config: dict[str, Any]) -> str:
    names = list(_lowered(config.get("languages")))
    usual = names[0] if names and "en" not in names else "en"
    return str(config.get("defaultcontentlanguage") or usual).lower()


def _languages(config: dict[str, Any]) -> Iterator[tuple[str, HugoLanguage]]:
    tables, default = _lowered(config.get("languages")), _default_language(config)
    has_hosts = any(_at(table, "baseurl") for table in tables.values())
    for name in dict.fromkeys((default, *tables)):
        own = _merged(config, _lowered(tables.get(name)))
        patterns = _lowered(own.get("permalinks"))
        permalinks = {
            (kind == "section", section): pattern
            for kind, table in (
                ("page", patterns),
                ("page", patterns.get("page")),
                ("section", patterns.get("section")),
            )
            for section, pattern in _lowered(table).items()
            if isinstance(pattern, str)
        }
        taxonomies = _lowered(own["taxonomies"]).values() if "taxonomies" in own else ("tags", "categories")
        lists = [name.lower() for name in as_strings(list(taxonomies))]
        moved = [patterns, *map(_lowered, (patterns.get("term"), patterns.get("taxonomy")))]
        lists += [
            table[name].partition(":")[0].strip("/")
            for table in moved
            for name in lists
            if as_strings(table.get(name)) == [table.get(name)]
        ]
        has_prefix = not has_hosts and (
            name != default or config.get("defaultcontentlanguageinsubdir") is True
        )
        yield name, HugoLanguage(f"{name}/" if has_prefix else "", permalinks, tuple(lists))


def _themes(home: Folder, config: dict[str, Any], folders: set[str]) -> Iterator[Folder | None]:
    """The folder of each theme and module, or None for one that is not in the repository."""
    imports = [_at(module, "path") for module in as_list(_at(config, "module.imports"))]
    for name in as_strings(config.get("theme")) + as_strings(imports):
        places = (
            home.subfolder(f"{above}/{name}") for above in (config.get("themesdir", "themes"), "_vendor")
        )
        yield next((place for place in places if place.path in folders), None)


def _hooks(project: Project, templates: list[Folder], others: list[str]) -> tuple[str, ...]:
    hooks = set()
    for path in others:
        found = re.search(r"(?:/render-(link|image)|shortcodes/(?:rel)?(figure|ref))\.[^/]*+$", path)
        if (
            found
            and any(folder.holds(path) for folder in templates)
            and re.search(_REWRITES, project.read_text(path))
        ):
            hooks.add(found[1] or found[2])
    return tuple(sorted(hooks))


def _ignored(config: dict[str, Any]) -> Iterator[GuardedRegex]:
    for pattern in as_strings(config.get("ignorefiles")):
        with suppress(ValueError):  # Hugo reports it
            yield GuardedRegex(pattern, "Hugo's ignoreFiles")


def _other_source(
    project: Project, config: dict[str, Any], content: list[Mount], static: list[Mount], folders: set[str]
) -> str:
    """What may give the site pages that we cannot see, as a clause after "unless"; or ""."""
    files = project.snapshot.files
    has_other_pages = any(
        mount.source.holds(path) for path in files if path.endswith(_OTHER_FORMATS) for mount in content
    )
    is_mounted_from_afar = any(
        _at(module, "mounts") for module in as_list(_at(config, "module.imports"))
    ) or any(
        mount.source.path not in folders and mount.source.path not in files
        for mount in (*content, *static)
        if mount.target or is_within(project.folder.steps_to(mount.source.path), "node_modules")
    )
    if is_mounted_from_afar or has_other_pages:
        return "a mount, a content adapter or a page in another format supplies it"
    cascade = str(config.get("cascade", "")).lower()
    if isinstance(config.get("permalinks"), list) or "'url'" in cascade or "'slug'" in cascade:
        return "the config gives a page that address"
    return ""


def load_settings(project: Project) -> HugoSettings | None:
    """Returns None if the file only has the name of Hugo's config."""
    if not _is_hugo(project):
        return None
    home, files = project.folder, project.snapshot.files
    others = [path for path in files if path[-3:] != ".md"]
    folders = folders_holding(files)
    config, is_read = _read_config(project, home, others)
    _check_content_folders(project, config)
    found = list(_themes(home, config, folders))
    quiet = project._replace(notify=lambda file, problem: None)
    themes = [(theme, *_read_config(quiet, theme, others)) for theme in found if theme]
    lacks_theme = None in found or any(
        not is_whole or [*_themes(home, own, folders)] for _, own, is_whole in themes
    )

    def of_themes(component: str) -> list[Mount]:
        return [
            mount
            for theme, own, _ in themes
            for mount in _mounts(theme, {"module": own.get("module")}, component)
        ]

    content = sorted(_mounts(home, config, "content"), key=lambda mount: -len(mount.source.path))
    static, assets, layouts = (
        _mounts(home, config, name) + of_themes(name) for name in ("static", "assets", "layouts")
    )
    templates = [mount.source for mount in layouts]
    languages = dict(_languages(config))
    tables = _lowered(config.get("languages"))
    disabled = [
        *as_strings(config.get("disablelanguages")),
        *(name for name in tables if _at(tables[name], "disabled")),
    ]
    url = str(config.get("baseurl") or _at(tables.get(next(iter(languages))), "baseurl") or "")
    patterns = [pattern for language in languages.values() for pattern in language.permalinks.values()]
    parser = _at(config, "markup.goldmark.parser")
    id_type = _at(parser, "autoheadingidtype") or _at(parser, "autoidtype") or "github"
    own_hook = _at(config, "markup.goldmark.renderhooks.link")
    uses_own_hook = _at(own_hook, "enabledefault") or _at(own_hook, "useembedded") in ("always", "fallback")
    ugly = config.get("uglyurls")
    return HugoSettings(
        layout=Layout(
            host=host_of(url),
            url_base=base_path(url),
            # With either setting, Hugo adds the path to each link that starts with a slash.
            base="" if config.get("canonifyurls") or config.get("relativeurls") else base_path(url),
            static=tuple(mount.source for mount in static if not mount.target),
            templates=tuple(templates),
            has_other_ids=_at(parser, "autodefinitiontermid") is True,
            has_odd_addresses=not all(re.search(_NAMING_END, pattern) for pattern in patterns),
            lacks_theme=lacks_theme,
            unless=_other_source(project, config, content, static, folders) if is_read else UNREAD_CONFIG,
        ),
        content=tuple(content),
        theme_content=tuple(mount for mount in of_themes("content") if mount.source.path in folders),
        static=tuple(static),
        assets=tuple(assets),
        languages=languages,
        disabled_languages=tuple(name.lower() for name in disabled),
        ignored=tuple(_ignored(config)),
        hooks=_hooks(project, templates, others),
        resolves_links=bool(uses_own_hook or _at(config, "markup.goldmark.renderhooks.image"))
        or len(languages) > 1
        or lacks_theme
        or not is_read,
        builds_drafts=config.get("builddrafts") is True or not is_read,
        keeps_case=config.get("disablepathtolower") is True,
        removes_accents=config.get("removepathaccents") is True,
        has_ugly_urls=_lowered(ugly) if isinstance(ugly, dict) else ugly is True,
        takes_dates_from_names=":filename" in as_strings(_at(config, "frontmatter.date")),
        has_more_outputs="outputs" in config or "outputformats" in config,
        id_style=str(id_type).lower(),
        pager=str(_at(config, "pagination.path") or config.get("paginatepath") or "page"),
    )
