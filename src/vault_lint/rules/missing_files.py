"""The fix for a link to a file that does not exist."""

import re
from collections.abc import Sequence
from functools import partial
from urllib.parse import quote

from vault_lint.links.combining import showing
from vault_lint.links.fragments import fragments_of
from vault_lint.links.heading_links import finds_place
from vault_lint.links.near_names import without_separators, words_in
from vault_lint.links.readers.github import GITHUB
from vault_lint.links.renames import renamed_file
from vault_lint.links.resolving import chosen_readers
from vault_lint.links.spelling import Reach, respell, with_target
from vault_lint.links.suggestions import as_paths, cut_at_hash, suggest
from vault_lint.links.typos import corrected
from vault_lint.model.diagnostic import Diagnostic, Safety
from vault_lint.model.note import Link, kind_of
from vault_lint.model.paths import fold, folder_of, name_of, without_md
from vault_lint.model.plan import Edit, Fix
from vault_lint.model.text import encode
from vault_lint.rules.link_diagnostics import link_fix
from vault_lint.rules.missing_places import fragment_repair
from vault_lint.rules.safety import links_ahead
from vault_lint.syntax.quoted import escaped
from vault_lint.vault.vault import Vault

_FEWEST_OTHER_LINKS = 3
_OTHER_NAMES = ("alias", "title", "heading")
_SAFETY: dict[str, Safety] = {
    **dict.fromkeys(("alias", "title", "separators", "spacing"), "safe"),
    **dict.fromkeys(("heading", "folder", "encoding", "typo"), "unsafe"),
}


def _evidence(vault: Vault, source: str, link: Link) -> tuple[str, str, Safety] | None:
    """The one file that a link was meant for, the kind of evidence, and how sure that is."""
    path = link.path
    for name in vault.dialect.file_names(path):
        if renamed := renamed_file(vault, source, name):
            return renamed, "rename", "safe"
    found = suggest(vault, path)
    if cut_at_hash(vault, link) or found is None or found.kind not in _SAFETY or len(found.paths) != 1:
        return None
    target, safety = found.paths[0], _SAFETY[found.kind]
    if vault.obsidian.is_template(target) or (
        target == source and found.kind in ("title", "heading", "typo")
    ):
        return None
    if found.kind == "folder" and _is_name_with_slash(vault, source, link):
        return None
    if found.kind in ("separators", "spacing", "typo") and not _is_same_folder(path, target):
        # The folder is a guess too, and two guesses are one too many.
        return None if found.kind == "typo" else (target, found.kind, "unsafe")
    if found.kind in _OTHER_NAMES and (vault.dialect.links_ahead or links_ahead(vault)):
        return target, found.kind, "unsafe"  # it may as well ask for a new note of that name
    if found.kind == "separators" and not _has_same_words(path, found.names or found.paths):
        return target, found.kind, "unsafe"
    return target, found.kind, safety


def _has_same_words(link_path: str, names: Sequence[str]) -> bool:
    """Whether the link has a name's words. `re-sign` is not `resign`, and `_index` is not `index`."""
    written, *others = (without_md(name_of(name.strip())).rpartition(":")[2] for name in (link_path, *names))
    return any(
        words_in(written) == words_in(name) or words_in(written.lower()) == words_in(name.lower())
        for name in others
    )


def _is_name_with_slash(vault: Vault, source: str, link: Link) -> bool:
    """Whether a link such as `[[Zombie/Bot]]` is a name and not a path: the note's other links are names."""
    first, slash, rest = link.path.partition("/")
    if link.url or not (slash and first[:1].isupper()) or "/" in rest or "." in rest:
        return False
    others = {one.path for one in vault.note(source).links if one.path and not one.url} - {link.path}
    if len(others) < _FEWEST_OTHER_LINKS or any("/" in path for path in others):
        return False
    return not any(f"/{fold(first)}/" in "/" + fold(path) for path in vault.paths_in(""))


def _is_same_folder(link_path: str, target: str) -> bool:
    written = without_separators(folder_of(link_path).lstrip("./"))
    return not written or f"/{without_separators(folder_of(target))}".endswith("/" + written)


def _converted(vault: Vault, source: str, link: Link) -> tuple[Link, str] | None:
    """The link with slashes for backslashes and without percent-encoding, if it then reaches one file."""
    # Markdown takes a backslash before "_" or "." for an escape, so the path as written is tried too.
    written = vault.text(source)[link.target_start : link.target_end].partition("#")[0]
    for path in (*as_paths(link.path), *(as_paths(written) if link.url and "\\" in written else ())):
        converted = with_target(link, quote(encode(path)) if link.url else path)
        if (outcome := vault.dialect.follow(source, converted)).path and outcome.trouble != "ambiguous":
            mark, fragment = (link.url or link.target).partition("#")[1:]
            return with_target(link, (converted.url or path) + mark + fragment), outcome.path
    return None


def label_for(link_path: str, target: str, kind: str) -> str:
    """The words that a reader saw, if the link's new target would not show them."""
    if kind in (*_OTHER_NAMES, "several"):
        return link_path
    old, new = without_md(name_of(link_path.strip())), without_md(name_of(target))
    is_slug = " " not in new and (re.search(r"\w[-_]\w", new) or kind != "rename")
    if " " not in old or not is_slug or kind_of(target) is None:
        return ""
    return corrected(old, new) if kind == "typo" else old


def label_edits(source: str, link: Link, text: str, label: str) -> list[Edit]:
    """Give a plain wikilink a label, unless it has one."""
    closer = link.end - 2
    if not label or link.form.style != "wiki" or link.form.embed or "|" in text[link.target_end : closer]:
        return []
    pipe = "\\|" if link.form.in_table else "|"
    return [Edit(source, closer, closer, escaped(pipe + label, link.form.quoting))]


def link_to_meant_file(vault: Vault, diagnostic: Diagnostic) -> Fix | None:
    source, link = diagnostic.path, diagnostic.link
    if link is None:
        return None
    path = link.path
    if "#" in link.target and (whole := renamed_file(vault, source, link.target)):
        edit = respell(vault, source, link, vault.text(source), Reach(whole, everywhere=True), whole=True)
        return (
            link_fix(vault, diagnostic, f"link to {whole}, its new name", [edit], to=whole) if edit else None
        )
    safety: Safety
    if converted := _converted(vault, source, link):
        (like, target), kind, safety = converted, "converted", "safe"
    elif found := _evidence(vault, source, link):
        like, (target, kind, safety) = link, found
    else:
        return None
    text = vault.text(source)
    spell = partial(respell, vault, source, like, text)
    edit = spell(Reach(target, everywhere=True)) or (None if vault.readers.github else spell(Reach(target)))
    if edit is None:
        return None
    edits = [edit]
    if path.startswith("[") and not name_of(target).startswith("[") and text.startswith("]", link.end):
        edits.append(Edit(source, link.end, link.end + 1, ""))  # the partner of the bracket that is dropped
    if not _has_fragment(vault, source, target, link):
        if not (heading := fragment_repair(vault, source, link, target, GITHUB.shows(link))):
            return None
        edits.append(heading[0])
        safety = "unsafe" if heading[2] == "unsafe" else safety
    edits += label_edits(source, link, text, label_for(like.path, target, kind))
    why = {"rename": "its new name", "folder": "the only file of that name", "typo": "the nearest name"}
    reason = why.get(kind, f"which has that {kind}" if kind in _OTHER_NAMES else "with its exact spelling")
    fix = link_fix(vault, diagnostic, f'link "{path}" to {target}, {reason}', edits, safety, to=target)
    return fix._replace(suggested_for=path) if kind in _SAFETY else fix


def _has_fragment(vault: Vault, source: str, target: str, link: Link) -> bool:
    fragment = link.fragment
    if fragment and (readers := chosen_readers(vault, source)):
        return any(finds_place(vault, reader, target, link) for reader in showing(readers, link))
    if not fragment or kind_of(target) != "note" or fragments_of(vault, target).has(fragment):
        return True
    return bool(GITHUB.headings(vault, target, link))
