"""Fixes for a link or reference that reaches no file or several, is not read as one, or is not portable."""

import json
import re
from collections.abc import Sequence
from urllib.parse import quote

from vault_lint.links.headings import finds_place, fragment_edit, fragment_for, named_headings
from vault_lint.links.history import former_files, renamed_file, renamed_page, renamed_view, successor
from vault_lint.links.paths import places
from vault_lint.links.resolving import chosen_readers, readers_of, showing
from vault_lint.links.spelling import (
    Reach,
    path_end,
    requoted,
    respell,
    respell_path,
    respell_portably,
    unquoted,
    with_target,
)
from vault_lint.links.suggestions import as_paths, cut_at_hash, links_ahead, preferred, suggest
from vault_lint.model.counting import grouped
from vault_lint.model.diagnostic import Diagnostic, Safety
from vault_lint.model.note import Link, kind_of
from vault_lint.model.paths import fold, folder_of, name_of, without_md
from vault_lint.model.plan import Edit, Fix
from vault_lint.model.text import Span, encode, regex
from vault_lint.model.typos import corrected, without_separators, words_in
from vault_lint.readers.github import GITHUB
from vault_lint.readers.obsidian import in_obsidian
from vault_lint.readers.routes import ground_of
from vault_lint.rules.anchor_fixes import fragment_repair, link_to_meant_heading
from vault_lint.rules.safety import link_fix
from vault_lint.syntax.quoted import escaped
from vault_lint.syntax.targets import decode_destination, unescape_destination, wiki_target
from vault_lint.vault.anchors import as_fragment, fragments_of
from vault_lint.vault.names import names_of
from vault_lint.vault.privacy import would_expose
from vault_lint.vault.reader import Reader
from vault_lint.vault.recording import memoized
from vault_lint.vault.repository import locate
from vault_lint.vault.vault import Vault

_FEWEST_OTHER_LINKS = 3
_OTHER_NAMES = ("alias", "title", "heading")
_SAFETY: dict[str, Safety] = {
    **dict.fromkeys(("alias", "title", "separators", "spacing"), "safe"),
    **dict.fromkeys(("heading", "folder", "encoding", "typo", "invisible", "emoji"), "unsafe"),
}
_CLEAR_LEAD = 4  # how many times more links must go to the current target's folder than to another match's
_NEEDS_ESCAPES = regex(r"[^\w /.,&-]")
_DESTINATION = regex(r"""\]\([ \t]*<?(?P<path>(?:(?!\]\().)+?)>?(?:[ \t]+(?:"[^"]*"|'[^']*'))?[ \t]*\)$""")
_NEEDS_ENCODING = regex(r" |%(?![0-9a-fA-F]{2})")
_SCHEMES = {"address": "https://", "email": "mailto:"}
# As todo.org, ASP.NET and Socket.io/Intro.md may.
_MAY_BE_FILE = regex(r"(?!www\.)(?:[\w-]+\.org|[^/@A-Z]*[A-Z][^@]*|[^@]*\.md)")
_STRAY_CLOSER = regex(r"[\]］】}]{2}|[］】]|\)\)")  # typed in place of "]]"
_LONGEST = 2000  # characters of one malformed link


# The fix for a link to a file that does not exist.


def _evidence(vault: Vault, source: str, link: Link) -> tuple[str, str, Safety] | None:
    """The one file that a link was meant for, the kind of evidence, and how sure that is."""
    path = link.path
    if renamed := renamed_page(vault, source, link):
        return renamed, "rename", "safe"
    for name in vault.dialect.file_names(path):
        if renamed := renamed_file(vault, source, name):
            return renamed, "rename", "safe"
    found = suggest(vault, path)
    if cut_at_hash(vault, link) or found is None or found.kind not in _SAFETY or len(found.paths) != 1:
        return None
    target, safety = found.paths[0], _SAFETY[found.kind]
    is_own_name = target == source and found.kind in ("title", "heading", "typo", "emoji")
    if is_own_name or vault.obsidian.is_template(target):
        return None
    if found.kind == "folder" and _is_name_with_slash(vault, source, link):
        return None
    if found.kind in ("separators", "spacing", "typo", "emoji") and not _is_same_folder(path, target):
        # The folder is a guess too, and two guesses are one too many.
        return None if found.kind in ("typo", "emoji") else (target, found.kind, "unsafe")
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
    others = {other.path for other in vault.note(source).links if other.path and not other.url} - {link.path}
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
        return edit and link_fix(vault, diagnostic, f"link to {whole}, its new name", [edit], to=whole)
    safety: Safety
    if converted := _converted(vault, source, link):
        (like, target), kind, safety = converted, "converted", "safe"
    elif found := _evidence(vault, source, link):
        like, (target, kind, safety) = link, found
    else:
        return None
    # A link to the note itself is seldom meant, and on unknown ground a name may be a label or a redirect.
    if kind != "rename" and (target == source or (link.url and ground_of(vault, source))):
        safety = "unsafe"
    text = vault.text(source)
    edit = respell_portably(vault, source, like, text, target)
    if edit is None:
        return None
    edits = [edit]
    if path.startswith("[") and not name_of(target).startswith("[") and text.startswith("]", link.end):
        edits.append(Edit(source, link.end, link.end + 1, ""))  # the partner of the bracket that is dropped
    if not _has_fragment(vault, source, target, link):
        if not (heading := fragment_repair(vault, source, link, target)):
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
    return bool(named_headings(vault, target, link, source))


# The fix for a link that matches several files.


def rivals(vault: Vault, source: str, link: Link) -> tuple[str, ...]:
    """The files that an ambiguous link matches, without excluded copies."""
    match = names_of(vault).resolve(link.path, folder_of(source))
    return preferred(vault, match.rivals or [match.path]) if match else ()


@memoized
def _namesakes(vault: Vault, name: str) -> tuple[dict[str, str], dict[str, str]]:
    """The files with this name, by their folder and by the way they capitalize it."""
    paths = names_of(vault).named(name)
    return {folder_of(path): path for path in paths}, {without_md(name_of(path)): path for path in paths}


@memoized
def _linked_folders(vault: Vault, source: str) -> dict[str, set[str]]:
    """The files that the note's working links reach, by folder."""
    reached = (outcome.path for _, outcome in vault.follow_links(source) if not outcome.trouble)
    pairs = ((folder_of(path), path) for path in reached if path and path != source)
    return {folder: set(paths) for folder, paths in grouped(pairs).items()}


def _points_elsewhere(vault: Vault, source: str, link: Link, reached: str) -> bool:
    """Whether the link's capitals, or the folders of the note's other links, suggest another file."""
    by_folder, by_spelling = _namesakes(vault, fold(name_of(reached)))
    written = without_md(name_of(link.path))
    exact = by_spelling.get(written)
    if exact and written != without_md(name_of(reached)) and vault.is_checked(exact):
        return True
    linked = _linked_folders(vault, source)
    own = len(linked.get(folder_of(reached), ()))
    others = (rival for folder in linked if (rival := by_folder.get(folder)) and rival != reached)
    return any(
        _CLEAR_LEAD * (len(paths := linked[folder_of(rival)]) - (rival in paths)) > own
        and vault.is_checked(rival)
        for rival in others
    )


def _meant(vault: Vault, diagnostic: Diagnostic) -> str | None:
    """The file that the link reaches today, or if that is an excluded copy, the only one that is not."""
    source, link, reached = diagnostic.path, diagnostic.link, diagnostic.about
    if link is None or reached is None:
        return None
    if vault.is_checked(reached):
        return None if _points_elsewhere(vault, source, link, reached) else reached
    found = rivals(vault, source, link)
    return found[0] if len(found) == 1 else None


def safety_of_adding_path(vault: Vault, diagnostic: Diagnostic) -> Safety | None:
    """The fix's safety. A full path is never ambiguous, so the fix is tried only if it needs escapes."""
    if (target := _meant(vault, diagnostic)) is None or would_expose(vault, [target], diagnostic.path):
        return None
    is_plain = target == diagnostic.about and not _NEEDS_ESCAPES.search(target)
    return "unsafe" if is_plain or add_path(vault, diagnostic) else None


def add_path(vault: Vault, diagnostic: Diagnostic) -> Fix | None:
    """Write the path of the file that the link reaches. That is unsafe: another may have been meant."""
    source, link, target = diagnostic.path, diagnostic.link, _meant(vault, diagnostic)
    if link is None or target is None:
        return None
    text = vault.text(source)
    edit = respell(vault, source, link, text, Reach(target, everywhere=True))
    if edit is None or edit.text == text[edit.start : edit.end]:
        return None
    title = f'link "{without_md(name_of(target))}" to {target} by its path'
    return link_fix(vault, diagnostic, title, [edit], "unsafe", to=target)


# The fix for text that was meant as a link but is not read as one.


def repair_link(vault: Vault, diagnostic: Diagnostic) -> Fix | None:
    """Repair the link only if it then works, which shows that the repair is what was meant."""
    source, at, kind = diagnostic.path, diagnostic.at, diagnostic.kind
    if diagnostic.link and kind in _SCHEMES:
        start = diagnostic.link.target_start
        edit = Edit(source, start, start, _SCHEMES[kind])
        safety: Safety = "unsafe" if _MAY_BE_FILE.fullmatch(diagnostic.link.path) else "safe"
        return link_fix(vault, diagnostic, f"start it with {_SCHEMES[kind]}", [edit], safety, to=None)
    if not isinstance(at, Span) or at.end - at.start > _LONGEST:
        return None
    text = vault.text(source)
    written = text[at.start : at.end]
    target: str | None
    if kind in ("space", "percent") and (found := _DESTINATION.search(written)):
        url = _NEEDS_ENCODING.sub(lambda sign: "%20" if sign[0] == " " else "%25", found["path"])
        repaired = written[: found.start("path")] + url + written[found.end("path") :]
        target, title = decode_destination(url), "encode the destination of"
    elif kind == "table-pipe":
        pipe = escaped("\\|", "json" if source.endswith(".canvas") else "")
        repaired = re.sub(r"(?<!\\)\|", lambda _: pipe, written)
        target, title = wiki_target(written.lstrip("!")[2:-2])[0], 'escape the "|" in'
    elif kind == "unquoted":
        repaired = json.dumps(written, ensure_ascii=False)
        target, title = wiki_target(written[2:-2])[0], "put quotes around"
    elif kind == "unclosed" and (inner := _unclosed_inner(text, at)):
        repaired = f"[[{inner}]]" + written[2 + len(inner) :].removeprefix("]")
        if stray := _STRAY_CLOSER.match(text[at.start + 2 + len(inner) : at.end + 2]):
            at, repaired = Span(at.start, at.start + 2 + len(inner) + stray.end()), f"[[{inner}]]"
        target, title = wiki_target(inner)[0], "close"
    else:
        return None
    if not (target and in_obsidian(vault, source, target).works):
        return None
    edit = Edit(source, at.start, at.end, repaired)
    return link_fix(vault, diagnostic, f'{title} the link to "{target}"', [edit], to=None)


def _unclosed_inner(text: str, at: Span) -> str:
    """What the brackets should hold; "" if it is unclear where they close."""
    inner = text[at.start + 2 : at.end]
    if mistyped := re.match(r"[^|]+?(?=[］】]|}}|}\]|\)\)$)", inner):
        return mistyped[0]
    if inner.endswith("]"):
        return "" if text.startswith("(", at.end) else inner[:-1]
    # A label could end anywhere, and a link that is closed on a later line has its brackets.
    rest = text[at.end : at.end + _LONGEST].partition("[[")[0]
    return "" if "|" in inner or "]]" in rest or rest.startswith("[") else inner.rstrip()


# The fix for a link that works in only one reader: a spelling that works in all of them.


def make_portable(vault: Vault, diagnostic: Diagnostic) -> Fix | None:
    source, link, target = diagnostic.path, diagnostic.link, diagnostic.about
    if link is None or link.form.quoting:
        return None
    text = vault.text(source)
    if diagnostic.kind == "citation" and not link.form.embed:
        edit = Edit(source, link.start + 1, link.end - 1, f"\\[{text[link.start + 2 : link.end - 2]}\\]")
        return link_fix(vault, diagnostic, "escape the inner brackets", [edit], to=None)
    if diagnostic.kind == "no-scheme" and link.url.startswith("//"):
        edit = Edit(source, link.target_start, link.target_start, "https:")
        return link_fix(vault, diagnostic, "start it with https:", [edit], to=None)
    if target is None or not vault.exists(target) or (target == source and diagnostic.kind == "route"):
        return None
    # Without Obsidian, a file of that name in another folder is only a guess.
    is_guess = diagnostic.kind == "elsewhere" and fold(locate(vault, link.path, source)) != fold(target)
    safety: Safety = "unsafe" if is_guess else "safe"
    edit_of_path = respell(vault, source, link, text, Reach(target, everywhere=True))
    path = edit_of_path.text if edit_of_path else text[link.target_start : path_end(link, text)]
    if (link.url or link.target).startswith("#"):
        path = ""
    on_github = diagnostic.kind in ("elsewhere", "not-a-slug")
    readers = [GITHUB] if on_github else showing(readers_of(vault, source), link)
    for ending in _endings(vault, source, link, target, readers):
        probe = with_target(link, unescape_destination(path + ending))
        outcomes = (reader.resolve(vault, source, probe) for reader in readers)
        if all(outcome.path == target and outcome.trouble in ("", "untracked") for outcome in outcomes):
            edit = Edit(source, link.target_start, link.target_end, path + ending)
            where = "on GitHub" if on_github else "in both readers"
            title = f'write "{path}{ending}", which works {where}'
            return link_fix(vault, diagnostic, title, [edit], safety, to=target)
    return None


def _endings(vault: Vault, source: str, link: Link, target: str, readers: Sequence[Reader]) -> list[str]:
    """The fragment as it is written, and in a spelling that all the readers accept."""
    text = vault.text(source)
    endings = [text[path_end(link, text) : link.target_end]]
    for place in named_headings(vault, target, link, source)[-1:]:
        # A slug is more likely to work in all readers, so Obsidian's spelling is tried last.
        ordered = sorted(readers, key=lambda reader: reader.name == "obsidian")
        if piece := fragment_for(vault, target, link, place, ordered):
            endings.append(fragment_edit(source, link, text, [piece]).text)
    return endings


# The fix for a broken reference, if git's history shows that its target was renamed.


def _renamed_folder(vault: Vault, folder: str) -> tuple[str, Safety] | None:
    """The folder that a missing folder's files have moved to, if they all moved to the same one."""
    destinations = []
    for old in former_files(vault, folder):
        if new := successor(vault, old):
            depth = old[len(folder) :].count("/")
            destinations.append("/".join(new.split("/")[:-depth]))
    if len(set(destinations)) != 1 or not (renamed := destinations[0]):
        return None
    # An inbox that is emptied into a larger folder has not become that folder.
    return renamed, "safe" if 2 * len(destinations) > len(vault.paths_in(renamed)) else "unsafe"


def _fix_path(vault: Vault, diagnostic: Diagnostic, link: Link) -> Fix | None:
    tried, role = places(vault, diagnostic.path, link), link.form.role
    found = _renamed_folder(vault, tried[0]) if role in ("folder", "source") else None
    base = 0
    for number, path in enumerate(tried if role != "folder" else ()):
        if not found and path in former_files(vault, path) and (new := successor(vault, path)):
            found, base = (new, "safe"), number
    if not found or not (edit := respell_path(vault, diagnostic.path, link, found[0], base)):
        return None
    title = f'change "{link.target}" to {found[0]}, its new name'
    return link_fix(vault, diagnostic, title, [edit], found[1], to=found[0])


def _fix_view(vault: Vault, diagnostic: Diagnostic, link: Link) -> Fix | None:
    source, name = diagnostic.path, renamed_view(vault, diagnostic.about or "", link.fragment)
    if not name or not as_fragment(name):
        return None
    edit = requoted(link, fragment_edit(source, unquoted(link), vault.text(source), [as_fragment(name)]))
    title = f'show the view "{name}", its new name'
    return link_fix(vault, diagnostic, title, [edit], to=diagnostic.about) if edit else None


def fix_reference(vault: Vault, diagnostic: Diagnostic) -> Fix | None:
    link = diagnostic.link
    if link is None:
        return None
    if diagnostic.kind == "view":
        return _fix_view(vault, diagnostic, link)
    if link.form.is_path:
        return _fix_path(vault, diagnostic, link)
    # A dead full address of the site has no trouble when it is followed, since the host may serve more.
    trouble = diagnostic.trouble if link.form.tag == "host" else vault.follow(diagnostic.path, link).trouble
    fixer = {"missing": link_to_meant_file, "heading": link_to_meant_heading}.get(trouble)
    if not fixer or not (fix := fixer(vault, diagnostic._replace(link=unquoted(link)))):
        return None
    edits = tuple(filter(None, (requoted(link, edit) for edit in fix.edits)))
    return fix._replace(edits=edits) if len(edits) == len(fix.edits) else None
