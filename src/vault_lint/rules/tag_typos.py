"""Find the common tag that a rare one was probably meant to be."""

from vault_lint.links.near_names import NearNames, with_spaces, without_separators
from vault_lint.links.typos import Likeness, likeness
from vault_lint.model.diagnostic import Diagnostic
from vault_lint.rules.tags import tag_uses
from vault_lint.vault.recording import memoized
from vault_lint.vault.vault import Vault


@memoized
def _common_tags(vault: Vault) -> tuple[dict[str, str], NearNames]:
    common = {without_separators(name): name for name, paths in tag_uses(vault).items() if paths[1:]}
    return common, NearNames(map(with_spaces, common.values()))


def _intended_tag(vault: Vault, name: str) -> str | None:
    """The tag of several notes that differs from this one in separators, a plural or a typo."""
    (common, near), key = _common_tags(vault), without_separators(name)
    words = with_spaces(name)
    typos = [
        without_separators(one) for one in near.nearest(words) if likeness(words, one) >= Likeness.LIKELY
    ]
    return next(
        (common[meant] for meant in (key, key + "s", key.removesuffix("s"), *typos) if meant in common), None
    )


def rare_tags(vault: Vault) -> dict[str, str | None]:
    """The tags that only one note uses, each with the tag that was probably meant."""
    return {name: _intended_tag(vault, name) for name, paths in tag_uses(vault).items() if len(paths) == 1}


def advise_on_tag(vault: Vault, diagnostic: Diagnostic) -> str:
    meant = _intended_tag(vault, diagnostic.subject)
    return f"; did you mean #{meant}?" if meant else ""
