"""A link as a Quartz site serves it: by the slug of its path, in one of three ways."""

import posixpath
import re
from collections.abc import Iterator
from functools import cache
from itertools import islice
from typing import Any, NamedTuple
from urllib.parse import unquote

from vault_lint.config.patterns import Globs
from vault_lint.model.counting import grouped
from vault_lint.model.note import MISSING, SERVED, UNKNOWN, UNSURE, Link, Note, Outcome, kind_of
from vault_lint.model.paths import final_slash, folder_of, is_hidden, is_within, name_of, nfc, without_md
from vault_lint.model.text import regex
from vault_lint.readers.base import (
    Folder,
    Project,
    SlugReader,
    as_dict,
    as_list,
    base_path,
    heading_slugs,
    positions_of,
    with_embedded,
    without_braces,
)
from vault_lint.readers.github import slug_of_text
from vault_lint.readers.obsidian import OBSIDIAN
from vault_lint.syntax.targets import decode_destination
from vault_lint.vault.anchors import outline
from vault_lint.vault.recording import Part, memoized, note_index, path_index
from vault_lint.vault.repository import relative_paths, written_path
from vault_lint.vault.vault import Vault

# The settings that affect links. The config is read as data, and never run.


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


def _load_settings(project: Project) -> QuartzSettings:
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


# The addresses of files and links, and what is served there: files, folders, tags and aliases.


_EXTENSION = regex(r"\.[A-Za-z0-9]+\Z")
_SPACE = regex(r"\s")
_REPLACED_IN_4 = str.maketrans({"&": "-and-", "%": "-percent", "?": None, "#": None})
_REPLACED_IN_5 = _REPLACED_IN_4 | dict.fromkeys(map(ord, '<>:"|*'))
_GENERATED = ("404", "index.xml", "sitemap.xml", "favicon.ico", "tags")


def _slug_of(path: str, version: int) -> str:
    """The address for a path in the content folder. That of a folder's own page ends in "index"."""
    found = _EXTENSION.search(path)
    stem, extension = (path[: found.start()], found[0]) if found else (path, "")
    stem = _SPACE.sub("-", stem)
    stem = stem.translate(_REPLACED_IN_4) if version == 4 else stem.translate(_REPLACED_IN_5).lower()
    parts = stem.split("/")
    if parts[-1] == "_index" or (version > 4 and parts[-2:-1] == parts[-1:]):
        parts[-1] = "index"
    return "/".join(parts) + ("" if extension in (".md", ".html") else extension)


def _folder_slug(folder: str, version: int) -> str:
    return _slug_of(folder + "/index", version).removesuffix("/index")


def _without_index(slug: str) -> str:
    return slug.removesuffix("index").rstrip("/") if name_of(slug) == "index" else slug


def _address_of(vault: Vault, site: QuartzSettings, path: str, page: str, mode: str) -> str:
    """Where a link's path leads from the page with the slug `page`. It may start with ".."."""
    parts = [part for part in path.split("/") if part]
    dots = [part for part in parts if part in (".", "..")]
    slug = _slug_of("/".join(part for part in parts if part not in (".", "..")), site.version)
    is_folder = path.endswith("/") or name_of(slug) == "index"
    slug = _without_index(slug)
    if mode == "relative":
        return _joined(folder_of(page), *dots, slug, is_folder=is_folder)
    # Quartz drops the first dot, so one "../" leads to the content folder, wherever the page is.
    dots = dots[1:] if dots[:1] == ["."] else [".", *dots[1:]] if dots else []
    found = _matching_slugs(vault, site, slug, is_folder) if mode == "shortest" and not dots else ()
    return found[0] if len(found) == 1 else _joined(*dots, slug, is_folder=is_folder)


def _as_written(path: str, page: str, base: str) -> str:
    """Where a browser takes a path that Quartz has not rewritten."""
    start = [".." for step in base.split("/") if step] if path.startswith("/") else [folder_of(page)]
    return _joined(*start, path.lstrip("/"), is_folder=False)


def _matching_slugs(vault: Vault, site: QuartzSettings, slug: str, is_folder: bool = False) -> list[str]:
    """The slugs that this one matches in the mode "shortest". It stops at two."""
    if "/" in slug and site.version == 4:
        return []
    endings = [slug, slug + "/index"] if is_folder and "/" in slug else [slug]
    return list(islice((other for ending in endings for other in _slugs_ending(vault, site, ending)), 2))


def _joined(*parts: str, is_folder: bool) -> str:
    address = posixpath.normpath(posixpath.join(".", *parts, "index" if is_folder else ""))
    return "index" if address == "." else address


def _within_site(address: str, base: str) -> str | None:
    """The address without its ".." steps, or None if they lead out of a site that is served below `base`."""
    if not address.startswith(".."):
        return address
    whole, top = posixpath.normpath(f"/{base}/{address}".replace("//", "/")), f"/{base}/".replace("//", "/")
    return whole.removeprefix(top) or "index" if whole.startswith(top) else None


def _slug_of_file(site: QuartzSettings, path: str) -> str:
    return _slug_of(nfc(site.content.inner(path) or ""), site.version)


def _key(slug: str) -> str:
    """The slug's key in the indexes. It is the same in both versions, since an index has no settings."""
    return _slug_of(name_of(slug), 5).lower()


@path_index
def _by_slug(path: str) -> set[str]:
    """Lists a file under the last part of its slug, and a note under each of its folders too."""
    path = nfc(path)
    keys = {_key(_slug_of(path, 4)), _key(_slug_of(path, 5))}
    return keys | {_key(_folder_slug(name, 5)) + "/" for name in path.split("/")[:-1] if kind_of(path)}


def _listed(note: Note, *keys: str) -> list[str]:
    value: object = next((note.get(key) for key in keys if note.get(key) is not None), [])
    items = value if isinstance(value, list) else str(value).split(",")
    return [nfc(str(item).strip()) for item in items if isinstance(item, str | int | float)]


@note_index
def _added_pages(path: str, note: Note) -> Iterator[tuple[str, tuple[str, str, str]]]:
    """The addresses that a note's aliases and tags add."""
    for alias in (*_listed(note, "aliases", "alias"), *_listed(note, "permalink")):
        yield _key(_slug_of(alias.strip("/") + ".md", 4)), ("aliasredirects", alias.strip("/"), path)
    for tag in {*_listed(note, "tags", "tag"), *(tag.name for tag in note.tags)}:
        parts = tag.split("/")
        for depth, part in enumerate(parts, 1):
            yield _key(_slug_of(part + ".md", 4)), ("tagpage", "/".join(["tags", *parts[:depth]]), path)


@Part
def _draft_and_publish(note: Note) -> tuple[bool, bool]:
    """Whether the note is a draft, and whether it may have `publish: true`."""
    is_draft, is_public = (note.get(key) is True or note.get(key) == "true" for key in ("draft", "publish"))
    return is_draft, is_public or note.has_unknown_properties


@cache
def _glob(pattern: str) -> Globs:
    """Compile one of the `ignorePatterns`. Unlike git's patterns, they all start at the content folder."""
    forms = ["/" + form.removeprefix("./") for form in without_braces(pattern)]
    try:
        return Globs(forms, "Quartz's ignorePatterns")
    except ValueError:
        return Globs()


def _ignoring_pattern(site: QuartzSettings, path: str) -> str | None:
    inner = site.content.inner(path) or ""
    return next((pattern for pattern in site.ignored if _glob(pattern).match(inner)), None)


def _why_skipped(site: QuartzSettings, path: str) -> str:
    """Why the build skips the file at this path, or "" if it does not."""
    inner = site.content.inner(path)
    if inner is None:
        return f"{path} is outside Quartz's content folder"
    if is_hidden(inner):
        return f"{path} is hidden"
    pattern = _ignoring_pattern(site, path)
    return "" if pattern is None else f'{path} matches "{pattern}" in ignorePatterns'


def _why_unread(vault: Vault, site: QuartzSettings, path: str) -> str:
    return f"git ignores {path}" if vault.target_only(path) == "ignored" else _why_skipped(site, path)


@memoized
def _why_unpublished(vault: Vault, site: QuartzSettings, path: str) -> str:
    """Why the build leaves a file out, or "" if it does not."""
    if (why := _why_unread(vault, site, path)) or not path.endswith(".md") or not vault.is_document(path):
        return why
    is_draft, is_public = vault.part(_draft_and_publish, path)
    if is_draft and "removedrafts" in site.plugins:
        return f"{path} is a draft"
    if not is_public and "explicitpublish" in site.plugins:
        return f"{path} lacks `publish: true`"
    return ""


@memoized
def _files_named(vault: Vault, site: QuartzSettings, name: str) -> dict[str, list[str]]:
    """The files whose slug ends in this name, by slug."""
    paths = vault.lookup(_by_slug, _key(name))
    return grouped((slug, path) for path in paths if name_of(slug := _slug_of_file(site, path)) == name)


def _slugs_ending(vault: Vault, site: QuartzSettings, ending: str) -> Iterator[str]:
    """The slugs that end in these names. Drafts count: Quartz drops them after linking."""
    for slug, paths in _files_named(vault, site, name_of(ending)).items():
        if f"/{slug}".endswith("/" + ending) and not all(_why_unread(vault, site, path) for path in paths):
            yield slug


def _file_at(vault: Vault, site: QuartzSettings, slug: str) -> str | None:
    """The published file with this slug. If there are several, the last overwrites the others."""
    paths = _files_named(vault, site, name_of(slug)).get(slug, ())
    return next((path for path in reversed(paths) if not _why_unpublished(vault, site, path)), None)


@memoized
def _folder_at(vault: Vault, site: QuartzSettings, slug: str) -> str | None:
    """The folder that has a page here, because it holds a published note."""
    for path in vault.lookup(_by_slug, _key(slug) + "/") if "folderpage" in site.plugins else ():
        is_below = _slug_of_file(site, path).startswith(slug + "/")
        if (
            is_below
            and (path.endswith(".md") or site.version > 4)
            and not _why_unpublished(vault, site, path)
        ):
            names = site.content.steps_to(path).split("/")
            return site.content.join("/".join(names[: slug.count("/") + 1]))
    return None


def _other_pages(vault: Vault, site: QuartzSettings, plugin: str, name: str) -> Iterator[tuple[str, str]]:
    """The slug of each of a plugin's pages that ends in this name, and the note that it comes from."""
    if plugin not in site.plugins:
        return
    for maker, page, path in vault.lookup(_added_pages, _key(name)):
        if maker == plugin and not _why_unpublished(vault, site, path):
            slug = _slug_of(page.removesuffix(".md") + ".md", site.version)
            is_relative = page.startswith(".")
            if not is_relative:
                yield slug, path
            if is_relative or (site.has_near_aliases and plugin == "aliasredirects"):
                yield posixpath.normpath(posixpath.join(folder_of(_slug_of_file(site, path)), slug)), path


def _is_generated(vault: Vault, site: QuartzSettings, slug: str) -> bool:
    """Whether the build puts something here that comes from no file in the content folder."""
    if slug.startswith("static/") and vault.exists(site.folder.join("quartz/" + slug)):
        return True
    slug = slug.removesuffix("/index")
    tags = _other_pages(vault, site, "tagpage", name_of(slug)) if slug.startswith("tags/") else ()
    return slug in _GENERATED or any(page == slug for page, _ in tags)


@memoized
def _served_at(vault: Vault, site: QuartzSettings, slug: str) -> Outcome:
    """What the site serves at the slug. Hosts differ on a final slash, so it does not count."""
    bare = slug.removesuffix("/index")
    other = bare + "/index" if bare == slug else bare
    if file := _file_at(vault, site, slug) or _file_at(vault, site, other):
        return Outcome(file)
    if folder := _folder_at(vault, site, bare):
        return Outcome(folder, "", "folder")
    aliases = _other_pages(vault, site, "aliasredirects", name_of(bare))
    if note := max((path for page, path in aliases if page == bare), default=None):
        return Outcome(note)
    return SERVED if _is_generated(vault, site, slug) else MISSING


# Following a link


def open_reader(project: Project) -> "Quartz | None":
    settings = _load_settings(project)
    # A vault that is only a part of the content cannot tell which names are unique.
    return None if settings.content.path.startswith("..") else Quartz(project, settings)


class Quartz(SlugReader):
    name = "quartz"
    title = "Quartz"
    syntax = ("apps.QUARTZ",)
    splits_tags = True

    def __init__(self, project: Project, settings: QuartzSettings) -> None:
        super().__init__(project, settings.content)
        self.settings = settings

    def covers(self, path: str) -> bool:
        return not _why_skipped(self.settings, path)

    def excluding_rule(self, vault: Vault, path: str) -> str:
        if not self.settings.content.holds(path):
            return f"the content folder of {self.config_file}"
        if (pattern := _ignoring_pattern(self.settings, path)) is not None:
            return f'"{pattern}" in ignorePatterns of {self.config_file}'
        return _why_unpublished(vault, self.settings, path)

    def shows(self, link: Link) -> bool:
        return link.form.place == "body" and not link.form.is_for_generator

    def resolve(self, vault: Vault, source: str, link: Link) -> Outcome:
        if link.url.startswith("//"):
            return UNKNOWN
        reached = self._find(vault, source, link)
        if reached.detail == "folder" and link.fragment:
            why = f"{reached.path} has no index.md, so it has no headings or blocks"
            reached = Outcome(None, "missing", reason=why)
        elif reached.path and link.fragment and reached.path.endswith(".md"):
            reached = self._arrive(vault, reached.path, link)
        if reached.works:
            return reached
        in_obsidian = OBSIDIAN.resolve(vault, source, link)
        # Nobody sees an unpublished note's links on the site, and a nested vault's files are not indexed.
        is_nested = any(is_within(in_obsidian.path or "", folder) for folder in vault.nested)
        if is_nested or _why_unpublished(vault, self.settings, source):
            return in_obsidian
        if reached == MISSING and in_obsidian.path:
            return self._missed(vault, link, in_obsidian.path)
        return reached

    def spell(self, vault: Vault, source: str, link: Link, to: str, was: str | None) -> Iterator[str]:
        old, whole = written_path(link), self.settings.content.inner(to)
        if whole is None:
            return
        whole = nfc(whole)
        near, dotted = relative_paths(vault, source, to)
        paths = [name_of(whole)] if "/" not in old.rstrip("/") else []
        paths += ["/" + whole] if old.startswith("/") else [dotted] if old.startswith(".") else []
        paths += [near, whole] if self.settings.modes == ("relative",) else [whole, near]
        paths += [dotted, "/" + whole]
        if not vault.exists(to):
            paths = [path + final_slash(old) for path in paths] + [path + "/" for path in paths]
        elif not old.lower().endswith(".md"):
            paths = [*map(without_md, paths), *paths]
        written = without_md(name_of(old.rstrip("/")))
        # A link that named an index by its folder, or a file by its slug, stays so.
        if written != "index" and was and name_of(_slug_of_file(self.settings, was)) == "index":
            folders = [path.rpartition("/")[0] for path in paths if without_md(name_of(path)) == "index"]
            paths = [folder + final_slash(old) for folder in folders if folder] + paths
        if was and written not in nfc(was) and written in _slug_of_file(self.settings, was):
            paths = [_folder_slug(path, self.settings.version) for path in paths] + paths
        yield from paths if link.url else map(nfc, paths)

    def headings(self, vault: Vault, path: str, link: Link) -> list[int]:
        return positions_of(vault, path, _anchor(link))

    def lost_names(self, vault: Vault, old: str) -> tuple[()]:
        """Its menu is made from the files."""
        return ()

    def losses(self, before: Vault, after: Vault) -> tuple[()]:
        """Its config names no file in the content folder that the build needs."""
        return ()

    def _find(self, vault: Vault, source: str, link: Link) -> Outcome:
        """Where the link's path leads, whatever its fragment."""
        site = self.settings
        if not link.path:
            return Outcome(source)
        path = link.path.strip() if link.url else decode_destination(link.path) or link.path
        page = _slug_of_file(site, source)
        addresses = [_address_of(vault, site, path, page, mode) for mode in site.modes]
        # Quartz leaves the sources of some tags as they are, such as that of an <embed>.
        if link.form.embed and link.form.style == "html":
            addresses.append(_as_written(path, page, site.base))
        elif self._is_svg_object(link):
            addresses = [_as_written(_slug_of(link.path.lstrip("/"), site.version), page, site.base)]
        for address in addresses:
            if (slug := _within_site(address, site.base)) is None:
                return UNKNOWN  # another site of the same domain
            if (outcome := _served_at(vault, site, slug)).works:
                return outcome
        return MISSING

    def _is_svg_object(self, link: Link) -> bool:
        """Version 5 makes an <object> of `![[a.svg]]`, and does not rewrite its path in any mode."""
        is_svg = link.form.embed and not link.url and link.path.lower().endswith(".svg")
        return is_svg and self.settings.version > 4

    def _arrive(self, vault: Vault, path: str, link: Link) -> Outcome:
        anchor, is_block = _anchor(link), link.fragment.startswith("^")
        if vault.part(outline, path).is_unknown or re.match(r"(?:top)?$|user-content-fn", anchor):
            return Outcome(path)
        if is_block and not link.path and not link.form.embed:
            why = "a link to a block needs the note's name, even within the note"
            has_block = link.fragment in vault.part(outline, path).anchors
            return Outcome(path, "block", reason=why if has_block else "")
        shown = with_embedded(vault, path, lambda note, embed: [self._find(vault, note, embed).path])
        if any(self._has_id(vault, note, anchor) for note in shown):
            return Outcome(path)
        why = ""
        if is_block and any(name.lower() == "^" + anchor for name in vault.part(outline, path).anchors):
            why = "a block id with a capital letter cannot be reached"
        elif "#" in link.fragment and not link.url:
            why = "a link can name one heading only"
        elif link.url.startswith("#") and (slug := slug_of_text(anchor)) in heading_slugs(vault, path):
            why = f'within a page, a Markdown link needs the slug "#{slug}"'
        return Outcome(path, "block" if is_block else "heading", reason=why)

    def _has_id(self, vault: Vault, path: str, anchor: str) -> bool:
        ids = vault.part(outline, path).anchors
        blocks = ids if self.settings.version == 4 else map(str.lower, ids)
        return anchor in heading_slugs(vault, path) or anchor in ids or "^" + anchor in blocks

    def _missed(self, vault: Vault, link: Link, meant: str) -> Outcome:
        """The outcome of a link that reaches `meant` in Obsidian, and nothing on the site."""
        if why := _why_unpublished(vault, self.settings, meant):
            return Outcome(None, "missing", reason=f"{why}, so it is not published")
        if self._is_svg_object(link):  # Quartz may fix this bug, so it is only a warning
            reason = "Quartz 5 reads an embedded SVG's path from the note's folder"
            return Outcome(None, "unportable", UNSURE, meant, f"{reason}, so it does not find {meant}")
        return Outcome(None, "missing", reason=self._why_missed(vault, link, meant))

    def _why_missed(self, vault: Vault, link: Link, meant: str) -> str:
        """Why the link's path does not lead to the published file `meant`."""
        site, mode = self.settings, self.settings.modes[0]
        name = name_of(_slug_of_file(site, meant))
        path = without_md(link.path).lstrip("./")
        if site.version == 4 and path not in nfc(meant) and path.lower() in nfc(meant).lower():
            return f"case matters, and the file is {meant}"
        if name == "index":
            return f"{meant} is its folder's page, which a link reaches by the folder's path"
        if mode == "shortest" and "/" not in link.path and _matching_slugs(vault, site, name)[1:]:
            return f"several files have that name, so a link needs the whole path to {meant}"
        start = "the note's folder" if mode == "relative" else "the content folder"
        return f"the path must lead from {start} to {meant}"


def _anchor(link: Link) -> str:
    """The id that a click looks for. A Markdown link within a page keeps its fragment as written."""
    if link.url.startswith("#"):
        return nfc(unquote(link.url[1:]))
    return slug_of_text(link.fragment.partition("#")[0] if link.url else link.fragment)
