"""The settings of a Quartz site that affect links. Its config is read as data, and never run."""

import re
from typing import Any, NamedTuple

from vault_lint.readers.base import Folder, Project, as_dict, as_list, base_path

MODES = ("shortest", "absolute", "relative")
_STRING = r""""(?>[^"\\\n]|\\.)*+"|'(?>[^'\\\n]|\\.)*+'|`(?>[^`\\]|\\.)*+`"""
_STRING_OR_COMMENT = rf"({_STRING})|//.*+|/\*(?s:.*?)(?:\*/|\Z)"
# Version 4's name for each plugin that version 5 renamed.
_RENAMED = {"remove-draft": "removedrafts"}
_PAGE_PLUGINS = ("aliasredirects", "folderpage", "tagpage")


class QuartzSettings(NamedTuple):
    folder: Folder  # that of the config
    content: Folder
    version: int
    modes: tuple[str, ...] = MODES  # all of them, if the config does not show which is meant
    ignored: tuple[str, ...] = ()
    base: str = ""  # the path in `baseUrl`, for a site that is not at the top of its domain
    plugins: tuple[str, ...] = _PAGE_PLUGINS  # in lower case, without hyphens
    has_near_aliases: bool = False  # before 4.5, an alias's page was in the folder of its note


def load_settings(project: Project) -> QuartzSettings:
    content = project.folder.subfolder("content" if project.marker else "")
    defaults = QuartzSettings(project.folder, content, 5)
    if project.marker and project.marker.endswith(".ts"):
        package = project.read_text(project.folder.join("package.json"))
        return _version_4(defaults, project.read_text(project.marker), package)
    config = project.read_yaml(project.marker, "a link that works in any of Quartz's modes passes")
    return _version_5(defaults, config or {})


def _version_4(defaults: QuartzSettings, config: str, package: str) -> QuartzSettings:
    """The settings in quartz.config.ts and package.json. What the config computes stays unknown."""
    code = re.sub(_STRING_OR_COMMENT, lambda found: found[1] or " ", config)

    def value_of(key: str) -> str | None:
        found = re.search(rf"""\b{key}\b["']?\s*+(?::\s*+({_STRING})\s*+[,}}])?""", code)
        return found and (found[1] or "")[1:-1]

    listed = re.search(rf"""\bignorePatterns["']?\s*+:\s*+\[((?>{_STRING}|[^\[\]"'`])*+)\]""", code)
    mode = value_of("markdownLinkResolution")
    is_default = mode is None and re.search(r"\bCrawlLinks\(\s*+(?:\)|\{(?![^)]*\.\.\.))", code)
    return defaults._replace(
        version=4,
        modes=_modes("absolute" if is_default else mode),
        ignored=tuple(text[1:-1] for text in re.findall(_STRING, listed[1] if listed else "")),
        base=_base(value_of("baseUrl")),
        plugins=_plugins({name.lower() for name in re.findall(r"\b([A-Z]\w++)\s*+\(", code)}),
        has_near_aliases=not re.search(r'"version"\s*+:\s*+"4\.[5-9]', package),
    )


def _version_5(defaults: QuartzSettings, config: dict[str, Any]) -> QuartzSettings:
    """The settings in quartz.config.yaml."""
    options = {
        _plugin_name(entry.get("source")): as_dict(entry.get("options"))
        for entry in map(as_dict, as_list(config.get("plugins")))
        if entry.get("enabled", True)
    }
    site, links = as_dict(config.get("configuration")), options.get("crawllinks")
    return defaults._replace(
        modes=MODES if links is None else _modes(links.get("markdownLinkResolution", "absolute")),
        ignored=tuple(text for text in as_list(site.get("ignorePatterns")) if isinstance(text, str)),
        base=_base(site.get("baseUrl")),
        plugins=_plugins(set(options)),
    )


def _base(url: object) -> str:
    """Quartz's `baseUrl` usually has no scheme."""
    return base_path("//" + url.split("://")[-1]) if isinstance(url, str) else ""


def _modes(value: object) -> tuple[str, ...]:
    return (value,) if isinstance(value, str) and value in MODES else MODES


def _plugins(names: set[str]) -> tuple[str, ...]:
    """A list that lacks the plugin for notes' pages is incomplete, so the usual plugins are added to it."""
    return tuple(sorted(names if "contentpage" in names else names.union(_PAGE_PLUGINS)))


def _plugin_name(source: Any) -> str:
    """The name in "github:quartz-community/tag-page#main", "@quartz-community/tag-page" or a mapping."""
    if isinstance(source, dict):
        source = source.get("name") or source.get("subdir") or source.get("repo")
    name = str(source).partition("#")[0].rstrip("/").rpartition("/")[2].removesuffix(".git")
    return _RENAMED.get(name, name.replace("-", "").lower())
