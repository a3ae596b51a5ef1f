"""The fix for a link that matches several files."""

from vault_lint.common.groups import grouped
from vault_lint.common.regex import regex
from vault_lint.links.names import names_of
from vault_lint.links.spelling import Reach, respell
from vault_lint.links.suggestions import preferred
from vault_lint.model.diagnostic import Diagnostic, Safety
from vault_lint.model.note import Link
from vault_lint.model.paths import fold, folder_of, name_of, without_md
from vault_lint.model.plan import Fix
from vault_lint.rules.link_diagnostics import link_fix
from vault_lint.rules.safety import would_expose
from vault_lint.vault.recording import memoized
from vault_lint.vault.vault import Vault

_CLEAR_LEAD = 4  # how many times more links must go to the current target's folder than to another match's
_NEEDS_ESCAPES = regex(r"[^\w /.,&-]")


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
    return link_fix(
        vault,
        diagnostic,
        f'link "{without_md(name_of(target))}" to {target} by its path',
        [edit],
        "unsafe",
        to=target,
    )
