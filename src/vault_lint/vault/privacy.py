"""Whether one file is more private than another, so that its name or text must stay out of that one."""

from collections.abc import Iterable, Iterator

from vault_lint.model.note import Note, is_text, kind_of
from vault_lint.model.paths import join
from vault_lint.vault.reader import Reader
from vault_lint.vault.recording import Part
from vault_lint.vault.vault import Vault

_OPT_IN = ("publish", "dg-publish", "share")  # of Obsidian Publish, Digital Garden and Enveloppe
_DRAFT = ("published", "draft")  # of site generators
# The properties that keep a note off a site or put it on one, each with the value that hides it.
HIDING = {**dict.fromkeys(_OPT_IN, False), "published": False, "draft": True, "private": True}


def would_expose(vault: Vault, paths: Iterable[str | None], into: str) -> bool:
    """Whether anyone can read the file `into` who cannot read one of these files or folders."""

    def is_hidden(path: str) -> bool:
        files = [path] if vault.exists(path) else vault.paths_in(path)
        return bool(files) and all(why_more_private(vault, file, into) for file in files)

    return any(map(is_hidden, {path for path in paths if path and path != into}))


def why_more_private(vault: Vault, path: str, public: str, *, is_copied: bool = False) -> str:
    """How `path` is kept from some readers of `public`, as in "git-ignored"; "" if it is not.

    If its text `is_copied`, a draft counts even where we know of no site.
    """
    if vault.target_only(path) == "ignored" and vault.target_only(public) != "ignored":
        return "git-ignored"
    return next(why_unpublished(vault, path, public, is_copied=is_copied), "")


def why_unpublished(vault: Vault, path: str, public: str, *, is_copied: bool = False) -> Iterator[str]:
    """Yield each way in which `path` is kept from a place where `public` is published."""
    sites = [site for site in vault.readers.others if _may_publish(site, vault, public)]
    yield from (f"kept off the {site.title} site" for site in sites if site.excluding_rule(vault, path))
    if not is_text(public) or kind_of(public) == "settings":
        return
    counts_drafts = is_copied or any(site.covers(public) for site in sites)
    is_shown, is_public_shown = _is_shown_by_key(vault, path), _is_shown_by_key(vault, public)
    for key in (key for key in HIDING if counts_drafts or key not in _DRAFT):
        # Where one note asks to be published, those that do not ask are private. Attachments cannot ask.
        must_ask = key in _OPT_IN and is_public_shown.get(key, False) and is_text(path)
        if is_public_shown.get(key, True) and not is_shown.get(key, not must_ask):
            by_folder = key == "publish" and vault.obsidian.publish_folders
            yield "left out of Obsidian Publish" if by_folder else f'unpublished by its "{key}" property'


def _may_publish(site: Reader, vault: Vault, path: str) -> bool:
    """A folder that we do not know may be the built site. What CI saves beside the site is not on it."""
    is_of_ci = (path.endswith(".sarif") or "/" not in join(vault.prefix, path)) and not vault.is_parsed(path)
    return not site.excluding_rule(vault, path) and (site.covers(path) or not is_of_ci)


def _is_shown_by_key(vault: Vault, path: str) -> dict[str, bool]:
    """For each key of HIDING that bears on the file, whether it shows it. A property overrules the folder."""
    by_folder = vault.obsidian.publishes(path)
    marks = vault.part(_marks, path) if vault.is_document(path) else {}
    return marks if by_folder is None else {"publish": by_folder} | marks


@Part
def _marks(note: Note) -> dict[str, bool]:
    return {key: value != hides for key, hides in HIDING.items() if (value := note.flag(key)) is not None}
