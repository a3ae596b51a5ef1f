"""Which folders are bundles, which of their notes are concepts, and how a link spells a path."""

from urllib.parse import quote

from vault_lint.model.paths import folders_up, name_of
from vault_lint.profiles.detection import OKF_INDEX, lists_concepts, okf_versions
from vault_lint.vault.recording import memoized
from vault_lint.vault.vault import Vault

_RESERVED = (OKF_INDEX, "log.md", "readme.md")
# In capitals only: a bundle may well have a concept about agents, or a licence.
_OF_THE_REPOSITORY = (
    "AGENTS",
    "CLAUDE",
    "GEMINI",
    "LICENSE",
    "LICENCE",
    "CONTRIBUTING",
    "CODE_OF_CONDUCT",
    "CHANGELOG",
)


def is_reserved(path: str) -> bool:
    """Whether the file is a bundle's index or log, or one such as README.md. None of them is a concept."""
    name = name_of(path)
    return name.lower() in _RESERVED or name.partition(".")[0] in _OF_THE_REPOSITORY


@memoized
def declared_roots(vault: Vault, folder: str) -> tuple[str, ...]:
    """The folders at or above this one that declare a version, the nearest first."""
    return tuple(above for above in (*folders_up(folder), "") if vault.lookup(okf_versions, above))


@memoized
def bundle_roots(vault: Vault, folder: str) -> tuple[str, ...]:
    """The folders where this folder's bundle may start, the likeliest first; none outside bundles."""
    outermost_first = reversed((*folders_up(folder), ""))
    return declared_roots(vault, folder) or tuple(
        above for above in outermost_first if lists_concepts(vault, above)
    )


def as_destination(path: str) -> str:
    """A path, escaped for a Markdown link."""
    return "".join(quote(sign) if sign in ' %#?()<>\\"' or sign < " " else sign for sign in path)
