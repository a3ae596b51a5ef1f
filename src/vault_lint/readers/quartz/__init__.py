"""A link as a Quartz site serves it: by the slug of its path, in one of three ways."""

import re
from collections.abc import Iterator
from functools import partial
from urllib.parse import unquote

from vault_lint.model.note import MISSING, UNKNOWN, UNSURE, Link, Outcome
from vault_lint.model.paths import final_slash, is_within, name_of, nfc, without_md
from vault_lint.readers.base import Project, SlugReader, heading_slugs, positions_of, with_embedded
from vault_lint.readers.github import slug_of_text
from vault_lint.readers.obsidian import OBSIDIAN
from vault_lint.readers.quartz import pages
from vault_lint.readers.quartz.pages import (
    address_of,
    as_written,
    folder_slug,
    slug_of,
    slug_of_file,
    within_site,
)
from vault_lint.readers.quartz.settings import QuartzSettings, load_settings
from vault_lint.syntax.targets import decode_destination
from vault_lint.vault.anchors import outline
from vault_lint.vault.repository import relative_paths, written_path
from vault_lint.vault.vault import Vault


def open_reader(project: Project) -> "Quartz | None":
    settings = load_settings(project)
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
        return not pages.why_skipped(self.settings, path)

    def excluding_rule(self, vault: Vault, path: str) -> str:
        if not self.settings.content.holds(path):
            return f"the content folder of {self.config_file}"
        if (pattern := pages.ignoring_pattern(self.settings, path)) is not None:
            return f'"{pattern}" in ignorePatterns of {self.config_file}'
        return pages.why_unpublished(vault, self.settings, path)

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
        if is_nested or pages.why_unpublished(vault, self.settings, source):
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
        if written != "index" and was and name_of(slug_of_file(self.settings, was)) == "index":
            folders = [path.rpartition("/")[0] for path in paths if without_md(name_of(path)) == "index"]
            paths = [folder + final_slash(old) for folder in folders if folder] + paths
        if was and written not in nfc(was) and written in slug_of_file(self.settings, was):
            paths = [folder_slug(path, self.settings.version) for path in paths] + paths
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
        page, named = slug_of_file(site, source), partial(pages.slugs_named, vault, site)
        addresses = [address_of(path, page, mode, site.version, named) for mode in site.modes]
        # Quartz leaves the sources of some tags as they are, such as that of an <embed>.
        if link.form.embed and link.form.style == "html":
            addresses.append(as_written(path, page, site.base))
        elif self._is_svg_object(link):
            addresses = [as_written(slug_of(link.path.lstrip("/"), site.version), page, site.base)]
        for address in addresses:
            if (slug := within_site(address, site.base)) is None:
                return UNKNOWN  # another site of the same domain
            if (outcome := pages.served_at(vault, site, slug)).works:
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
        if why := pages.why_unpublished(vault, self.settings, meant):
            return Outcome(None, "missing", reason=f"{why}, so it is not published")
        if self._is_svg_object(link):  # Quartz may fix this bug, so it is only a warning
            reason = "Quartz 5 reads an embedded SVG's path from the note's folder"
            return Outcome(None, "unportable", UNSURE, meant, f"{reason}, so it does not find {meant}")
        return Outcome(None, "missing", reason=self._why_missed(vault, link, meant))

    def _why_missed(self, vault: Vault, link: Link, meant: str) -> str:
        """Why the link's path does not lead to the published file `meant`."""
        site, mode = self.settings, self.settings.modes[0]
        name = name_of(slug_of_file(site, meant))
        path = without_md(link.path).lstrip("./")
        if site.version == 4 and path not in nfc(meant) and path.lower() in nfc(meant).lower():
            return f"case matters, and the file is {meant}"
        if name == "index":
            return f"{meant} is its folder's page, which a link reaches by the folder's path"
        if mode == "shortest" and "/" not in link.path and len(pages.slugs_named(vault, site, name)) > 1:
            return f"several files have that name, so a link needs the whole path to {meant}"
        start = "the note's folder" if mode == "relative" else "the content folder"
        return f"the path must lead from {start} to {meant}"


def _anchor(link: Link) -> str:
    """The id that a click looks for. A Markdown link within a page keeps its fragment as written."""
    if link.url.startswith("#"):
        return nfc(unquote(link.url[1:]))
    return slug_of_text(link.fragment.partition("#")[0] if link.url else link.fragment)
