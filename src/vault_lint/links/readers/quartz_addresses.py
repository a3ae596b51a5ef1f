"""The address at which Quartz serves a file, and the address that it makes of a link."""

import posixpath
from collections.abc import Callable, Sequence

from vault_lint.common.regex import regex
from vault_lint.model.paths import folder_of, name_of

_EXTENSION = regex(r"\.[A-Za-z0-9]+\Z")
_SPACE = regex(r"\s")
_REPLACED_IN_4 = str.maketrans({"&": "-and-", "%": "-percent", "?": None, "#": None})
_REPLACED_IN_5 = _REPLACED_IN_4 | dict.fromkeys(map(ord, '<>:"|*'))


def slug_of(path: str, version: int) -> str:
    """The address for a path in the content folder. That of a folder's own page ends in "index"."""
    found = _EXTENSION.search(path)
    stem, extension = (path[: found.start()], found[0]) if found else (path, "")
    stem = _SPACE.sub("-", stem)
    parts = (
        stem.translate(_REPLACED_IN_4) if version == 4 else stem.translate(_REPLACED_IN_5).lower()
    ).split("/")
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
    if (
        mode == "shortest"
        and not dots
        and len(found := _matching_slugs(slug, is_folder, version, slugs_named)) == 1
    ):
        return found[0]
    return _joined(*dots, slug, is_folder=is_folder)


def as_written(path: str, page: str, base: str) -> str:
    """Where a browser takes a path that Quartz has not rewritten."""
    steps_up = [".." for step in base.split("/") if step]
    return _joined(
        *(steps_up if path.startswith("/") else [folder_of(page)]), path.lstrip("/"), is_folder=False
    )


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
