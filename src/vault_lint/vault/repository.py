"""The repository as a web server sees it: exact, case-sensitive, dot-files and folders included."""

from urllib.parse import unquote

from vault_lint.model.note import Link, Outcome
from vault_lint.model.paths import folder_of, is_within, join, nfc, relative
from vault_lint.model.text import regex
from vault_lint.vault.vault import Vault

_REPOSITORY_PAGE = regex(
    r"\.\./\.\./(?:issues|pulls?|wiki|releases|actions|discussions|tags|commits?|compare|graphs|labels"
    r"|milestones?|projects|security|tree|blob|raw|fork|stargazers|archive)(?:/|$)"
)


def split_url(url: str) -> tuple[str, str]:
    """The decoded path and fragment. With a query, the fragment is not one of the note's anchors."""
    address, _, fragment = url.partition("#")
    path, _, query = address.partition("?")
    return nfc(unquote(path)), "" if query else nfc(unquote(fragment)).lower().removeprefix("user-content-")


def written_path(link: Link) -> str:
    return unquote(link.url.partition("#")[0]) if link.url else link.path.strip()


def relative_paths(vault: Vault, source: str, to: str) -> tuple[str, str]:
    """The path from the folder of `source`: as short as it can be, and starting with a dot."""
    near = relative(join(vault.prefix, to), join(vault.prefix, folder_of(source))) or "."
    return near, near if near.startswith("../") or near in (".", "..") else "./" + near


def locate(vault: Vault, path: str, source: str) -> str:
    """Where a link path points, relative to the vault. `/` is the top of the repository."""
    if not path:
        return source
    base = "" if path.startswith("/") else join(vault.prefix, folder_of(source))
    return relative(join(base, path.lstrip("/")), vault.prefix)


def find(vault: Vault, path: str) -> str | None:
    """The file or folder at exactly this place."""
    if not path or vault.exists(path):
        return path
    from_top = join(vault.prefix, path)
    is_above_vault = bool(vault.prefix) and is_within(vault.prefix, from_top) and not path.strip("./")
    if (
        is_above_vault
        or vault.is_folder(path)
        or is_unlisted(vault, path)
        or _REPOSITORY_PAGE.match(from_top)
    ):
        return path
    return exact_file(vault, path)


def exact_file(vault: Vault, path: str) -> str | None:
    """The file at this path, in whichever Unicode form it is named."""
    if vault.exists(path):
        return path
    decomposed = () if path.isascii() else vault.paths_like(path)
    return next((other for other in decomposed if nfc(other) == path), None)


def is_unlisted(vault: Vault, path: str) -> bool:
    """Whether the path is in a folder, such as an absent submodule, whose contents are unknown."""
    return any(is_within(path, folder) for folder in vault.unlisted_folders())


def tracked_outcome(vault: Vault, path: str) -> Outcome:
    """The outcome of a link that reaches this file, and the heading or block that it names."""
    return Outcome(path, "untracked" if vault.target_only(path) == "ignored" else "")
