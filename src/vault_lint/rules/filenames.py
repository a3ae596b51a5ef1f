"""Rules about paths."""

import re
from collections.abc import Iterator

from vault_lint.model.finding import Fault
from vault_lint.model.paths import fold, name_of
from vault_lint.rules.rule import vault_rule
from vault_lint.vault.vault import Vault

UNLINKABLE_CHARACTER = re.compile(r"[#|^\[\]:]")
WINDOWS_CHARACTER = re.compile(r'[<>"\\?*\x00-\x1f]')
_WINDOWS_DEVICE = re.compile(r"(?:^|/)(con|prn|aux|nul|com[1-9]|lpt[1-9]) *(?:[./]|$)", re.IGNORECASE)
_WINDOWS_ENDING = re.compile(r"[. ](?:/|$)")
_ANY_FLAW = re.compile(
    r'[#|^\[\]:<>"\\?*\x01-\x1f/](?:(?<!/)|(?<=[. ]/)|(?i:con|prn|aux|nul|com|lpt)(?=[1-9 ./]))'
)
_CONFLICT_COPY = re.compile(r"\.sync-conflict-\d{8}|\([^()]*conflicted copy[^()]*\)", re.IGNORECASE)


def name_flaw(path: str) -> str:
    """Why no link can spell this path, or Windows cannot check it out; "" if it is fine."""
    if found := UNLINKABLE_CHARACTER.search(path):
        return f'a wikilink cannot spell the "{found[0]}" in this path'
    if found := WINDOWS_CHARACTER.search(path):
        return f"Windows cannot check out a path with {found[0]!r} in it"
    if found := _WINDOWS_DEVICE.search(path):
        return f'Windows reserves the name "{found[1]}"'
    return (
        "Windows cannot check out a name that ends in a dot or a space"
        if _WINDOWS_ENDING.search(path)
        else ""
    )


def _suspects(paths: list[str]) -> set[str]:
    """The paths that may have a flaw. One search of them all is far quicker than four of each."""
    listing = "/" + "/\0/".join(paths) + "/"
    starts = {listing.rfind("\0", 0, found.start()) + 1 for found in _ANY_FLAW.finditer(listing)}
    return {listing[start + 1 : (listing.find("\0", start) + 1 or len(listing) + 1) - 2] for start in starts}


@vault_rule("error", "names")
def name_collision(vault: Vault) -> Iterator[Fault]:
    """Paths that differ only in case or Unicode form.

    A checkout on macOS or Windows keeps only one of the files, and links reach only one.

    Given:
        ==> Plan.md <==

    Bad:
        ==> plan.md <==

    Good:
        ==> Old plan.md <==
    """
    for namesakes in vault.names.by_name.values():
        if len(namesakes) == 1:
            continue
        first_by_path: dict[str, str] = {}
        for path in namesakes:
            if (
                path not in vault.snapshot.standing
                and (first := first_by_path.setdefault(fold(path), path)) != path
            ):
                difference = "case" if first.lower() == path.lower() else "Unicode form or kind of space"
                blamed, other = (path, first) if vault.is_checked(path) else (first, path)
                if vault.is_checked(blamed):
                    message = f"this path differs from {other} only in {difference}; rename one of them"
                    yield Fault(blamed, None, message)


@vault_rule("warning", "names")
def bad_filename(vault: Vault) -> Iterator[Fault]:
    """A path that a wikilink cannot spell (`# | ^ [ ] :`), or that Windows cannot check out.

    Bad:
        ==> Bed #2.md <==

    Good:
        ==> Bed 2.md <==
    """
    suspects = _suspects(vault.files)
    for path in vault.files:
        flaw = (path in suspects and name_flaw(path)) or vault.dialect.name_flaw(path)
        if flaw and vault.is_checked(path):
            yield Fault(path, None, f"{flaw}; rename it")


@vault_rule("warning", "names")
def sync_conflict_copy(vault: Vault) -> Iterator[Fault]:
    """A copy that a sync service made of a file that was edited in two places.

    Bad:
        ==> Log.sync-conflict-20260301-101500-ABCDEFG.md <==

    Good:
        ==> Log.md <==
    """
    for path in vault.files:
        if "onflict" in path and _CONFLICT_COPY.search(name_of(path)) and vault.is_checked(path):
            yield Fault(
                path, None, "a sync service made this conflict copy; merge it into the original and delete it"
            )
