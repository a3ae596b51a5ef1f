"""Quartz's addresses for files and links, and what it serves there: files, folders, tags and aliases."""

import posixpath
import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache

from vault_lint.config.patterns import Globs
from vault_lint.model.counting import grouped
from vault_lint.model.note import MISSING, SERVED, Note, Outcome, kind_of
from vault_lint.model.paths import folder_of, is_hidden, name_of, nfc
from vault_lint.model.text import regex
from vault_lint.readers.quartz.settings import QuartzSettings
from vault_lint.vault.recording import Part, memoized, note_index, path_index
from vault_lint.vault.vault import Vault

_EXTENSION = regex(r"\.[A-Za-z0-9]+\Z")
_SPACE = regex(r"\s")
_REPLACED_IN_4 = str.maketrans({"&": "-and-", "%": "-percent", "?": None, "#": None})
_REPLACED_IN_5 = _REPLACED_IN_4 | dict.fromkeys(map(ord, '<>:"|*'))
_GENERATED = ("404", "index.xml", "sitemap.xml", "favicon.ico", "tags")


def slug_of(path: str, version: int) -> str:
    """The address for a path in the content folder. That of a folder's own page ends in "index"."""
    found = _EXTENSION.search(path)
    stem, extension = (path[: found.start()], found[0]) if found else (path, "")
    stem = _SPACE.sub("-", stem)
    stem = stem.translate(_REPLACED_IN_4) if version == 4 else stem.translate(_REPLACED_IN_5).lower()
    parts = stem.split("/")
    if parts[-1] == "_index" or (version > 4 and parts[-2:-1] == parts[-1:]):
        parts[-1] = "index"
    return "/".join(parts) + ("" if extension in (".md", ".html") else extension)


def folder_slug(folder: str, version: int) -> str:
    return slug_of(folder + "/index", version).removesuffix("/index")


def _without_index(slug: str) -> str:
    return slug.removesuffix("index").rstrip("/") if name_of(slug) == "index" else slug


def address_of(
    path: str, page: str, mode: str, version: int, slugs_named: Callable[[str], Sequence[str]]
) -> str:
    """Where a link's path leads from the page with the slug `page`. It may start with "..".

    `slugs_named` gives the slugs that end in a given name, drafts included.
    """
    parts = [part for part in path.split("/") if part]
    dots = [part for part in parts if part in (".", "..")]
    slug = slug_of("/".join(part for part in parts if part not in (".", "..")), version)
    is_folder = path.endswith("/") or name_of(slug) == "index"
    slug = _without_index(slug)
    if mode == "relative":
        return _joined(folder_of(page), *dots, slug, is_folder=is_folder)
    # Quartz drops the first dot, so one "../" leads to the content folder, wherever the page is.
    dots = dots[1:] if dots[:1] == ["."] else [".", *dots[1:]] if dots else []
    found = _matching_slugs(slug, is_folder, version, slugs_named) if mode == "shortest" and not dots else ()
    return found[0] if len(found) == 1 else _joined(*dots, slug, is_folder=is_folder)


def as_written(path: str, page: str, base: str) -> str:
    """Where a browser takes a path that Quartz has not rewritten."""
    start = [".." for step in base.split("/") if step] if path.startswith("/") else [folder_of(page)]
    return _joined(*start, path.lstrip("/"), is_folder=False)


def _matching_slugs(
    slug: str, is_folder: bool, version: int, slugs_named: Callable[[str], Sequence[str]]
) -> Sequence[str]:
    """The slugs that this one matches in the mode "shortest"."""
    if "/" not in slug:
        return slugs_named(slug)
    endings = [] if version == 4 else [slug, slug + "/index"] if is_folder else [slug]
    return [
        other
        for ending in endings
        for other in slugs_named(name_of(ending))
        if ("/" + other).endswith("/" + ending)
    ]


def _joined(*parts: str, is_folder: bool) -> str:
    address = posixpath.normpath(posixpath.join(".", *parts, "index" if is_folder else ""))
    return "index" if address == "." else address


def within_site(address: str, base: str) -> str | None:
    """The address without its ".." steps, or None if they lead out of a site that is served below `base`."""
    if not address.startswith(".."):
        return address
    whole, top = posixpath.normpath(f"/{base}/{address}".replace("//", "/")), f"/{base}/".replace("//", "/")
    return whole.removeprefix(top) or "index" if whole.startswith(top) else None


def slug_of_file(site: QuartzSettings, path: str) -> str:
    return slug_of(nfc(site.content.inner(path) or ""), site.version)


def _key(slug: str) -> str:
    """The slug's key in the indexes. It is the same in both versions, since an index has no settings."""
    return slug_of(name_of(slug), 5).lower()


@path_index
def _by_slug(path: str) -> set[str]:
    """Lists a file under the last part of its slug, and a note under each of its folders too."""
    path = nfc(path)
    keys = {_key(slug_of(path, 4)), _key(slug_of(path, 5))}
    return keys | {_key(folder_slug(name, 5)) + "/" for name in path.split("/")[:-1] if kind_of(path)}


def _listed(note: Note, *keys: str) -> list[str]:
    value: object = next((note.get(key) for key in keys if note.get(key) is not None), [])
    items = value if isinstance(value, list) else str(value).split(",")
    return [nfc(str(item).strip()) for item in items if isinstance(item, str | int | float)]


@note_index
def _added_pages(path: str, note: Note) -> Iterator[tuple[str, tuple[str, str, str]]]:
    """The addresses that a note's aliases and tags add."""
    for alias in (*_listed(note, "aliases", "alias"), *_listed(note, "permalink")):
        yield _key(slug_of(alias.strip("/") + ".md", 4)), ("aliasredirects", alias.strip("/"), path)
    for tag in {*_listed(note, "tags", "tag"), *(tag.name for tag in note.tags)}:
        parts = tag.split("/")
        for depth, part in enumerate(parts, 1):
            yield _key(slug_of(part + ".md", 4)), ("tagpage", "/".join(["tags", *parts[:depth]]), path)


@Part
def _draft_and_publish(note: Note) -> tuple[bool, bool]:
    """Whether the note is a draft, and whether it may have `publish: true`."""
    is_draft, is_public = (note.get(key) is True or note.get(key) == "true" for key in ("draft", "publish"))
    return is_draft, is_public or note.has_unknown_properties


def _without_braces(pattern: str) -> list[str]:
    found = re.search(r"\{([^{}]*+)\}", pattern)
    options = found[1].split(",") if found else []
    return [pattern.replace(found[0], option, 1) for option in options] if found else [pattern]


@cache
def _glob(pattern: str) -> Globs:
    """Compile one of the `ignorePatterns`. Unlike git's patterns, they all start at the content folder."""
    forms = ["/" + form.removeprefix("./") for form in _without_braces(pattern)]
    try:
        return Globs(forms, "Quartz's ignorePatterns")
    except ValueError:
        return Globs()


def ignoring_pattern(site: QuartzSettings, path: str) -> str | None:
    inner = site.content.inner(path) or ""
    return next((pattern for pattern in site.ignored if _glob(pattern).match(inner)), None)


def why_skipped(site: QuartzSettings, path: str) -> str:
    """Why the build skips the file at this path, or "" if it does not."""
    inner = site.content.inner(path)
    if inner is None:
        return f"{path} is outside Quartz's content folder"
    if is_hidden(inner):
        return f"{path} is hidden"
    pattern = ignoring_pattern(site, path)
    return "" if pattern is None else f'{path} matches "{pattern}" in ignorePatterns'


def _why_unread(vault: Vault, site: QuartzSettings, path: str) -> str:
    return f"git ignores {path}" if vault.target_only(path) == "ignored" else why_skipped(site, path)


@memoized
def why_unpublished(vault: Vault, site: QuartzSettings, path: str) -> str:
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
    """The files whose slug ends in this name, by slug. Drafts count: Quartz drops them after linking."""
    paths = (path for path in vault.lookup(_by_slug, _key(name)) if not _why_unread(vault, site, path))
    return grouped((slug, path) for path in paths if name_of(slug := slug_of_file(site, path)) == name)


@memoized
def slugs_named(vault: Vault, site: QuartzSettings, name: str) -> list[str]:
    return list(_files_named(vault, site, name))


def _file_at(vault: Vault, site: QuartzSettings, slug: str) -> str | None:
    """The published file with this slug. If there are several, the last overwrites the others."""
    paths = _files_named(vault, site, name_of(slug)).get(slug, ())
    return next((path for path in reversed(paths) if not why_unpublished(vault, site, path)), None)


@memoized
def _folder_at(vault: Vault, site: QuartzSettings, slug: str) -> str | None:
    """The folder that has a page here, because it holds a published note."""
    for path in vault.lookup(_by_slug, _key(slug) + "/") if "folderpage" in site.plugins else ():
        is_below = slug_of_file(site, path).startswith(slug + "/")
        if is_below and (path.endswith(".md") or site.version > 4) and not why_unpublished(vault, site, path):
            names = site.content.steps_to(path).split("/")
            return site.content.join("/".join(names[: slug.count("/") + 1]))
    return None


def _other_pages(vault: Vault, site: QuartzSettings, plugin: str, name: str) -> Iterator[tuple[str, str]]:
    """The slug of each of a plugin's pages that ends in this name, and the note that it comes from."""
    if plugin not in site.plugins:
        return
    for maker, page, path in vault.lookup(_added_pages, _key(name)):
        if maker == plugin and not why_unpublished(vault, site, path):
            slug = slug_of(page.removesuffix(".md") + ".md", site.version)
            is_relative = page.startswith(".")
            if not is_relative:
                yield slug, path
            if is_relative or (site.has_near_aliases and plugin == "aliasredirects"):
                yield posixpath.normpath(posixpath.join(folder_of(slug_of_file(site, path)), slug)), path


def _is_generated(vault: Vault, site: QuartzSettings, slug: str) -> bool:
    """Whether the build puts something here that comes from no file in the content folder."""
    if slug.startswith("static/") and vault.exists(site.folder.join("quartz/" + slug)):
        return True
    slug = slug.removesuffix("/index")
    tags = _other_pages(vault, site, "tagpage", name_of(slug)) if slug.startswith("tags/") else ()
    return slug in _GENERATED or any(page == slug for page, _ in tags)


@memoized
def served_at(vault: Vault, site: QuartzSettings, slug: str) -> Outcome:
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
