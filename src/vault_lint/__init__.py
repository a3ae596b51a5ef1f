"""Lint Markdown vaults. What this module exports is the whole public API; the rest is private."""

from typing import TYPE_CHECKING

from vault_lint.model.diagnostic import Finding
from vault_lint.model.errors import VaultLintError

if TYPE_CHECKING:
    from vault_lint._api import Link, Vault, check, load_vault

__version__ = "0.3.0"
__all__ = ["Finding", "Link", "Vault", "VaultLintError", "__version__", "check", "load_vault"]


def __getattr__(name: str) -> object:
    """The command line does not use the API, and so does not import it."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from vault_lint import _api

    return getattr(_api, name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
