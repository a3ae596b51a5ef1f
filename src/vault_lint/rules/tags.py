"""The vault's tags, and the rule about those that are probably typos."""

from collections.abc import Iterator
from itertools import islice

from vault_lint.model.diagnostic import Diagnostic
from vault_lint.model.note import Note
from vault_lint.model.text import Span
from vault_lint.model.typos import Likeness, NearNames, likeness, with_spaces, without_separators
from vault_lint.rules.rule import Context, rule
from vault_lint.vault.recording import memoized, note_index
from vault_lint.vault.vault import Vault


@note_index
def by_tag(path: str, note: Note) -> list[tuple[str, str]]:
    return [(name, path) for name in {tag.name.lower() for tag in note.tags}]


def tagged(vault: Vault, name: str) -> Iterator[str]:
    """The checked files that use a tag, given in lower case."""
    return filter(vault.is_checked, vault.lookup(by_tag, name))


@memoized
def tag_uses(vault: Vault) -> dict[str, list[str]]:
    """For each lower-cased tag, the checked files that use it."""
    vault.read_everything()
    return {name: paths for name in vault.keys_of(by_tag) if (paths := list(tagged(vault, name)))}


def _is_rare(vault: Vault, name: str) -> bool:
    return len(list(islice(tagged(vault, name), 2))) < 2


@memoized
def _common_tags(vault: Vault) -> tuple[dict[str, str], NearNames]:
    common = {without_separators(name): name for name, paths in tag_uses(vault).items() if paths[1:]}
    return common, NearNames(map(with_spaces, common.values()))


def _intended_tag(vault: Vault, name: str) -> str | None:
    """The tag of several notes that differs from this one in separators, a plural or a typo."""
    (common, near), key = _common_tags(vault), without_separators(name)
    words = with_spaces(name)
    typos = [
        without_separators(typo) for typo in near.nearest(words) if likeness(words, typo) >= Likeness.LIKELY
    ]
    return next(
        (common[meant] for meant in (key, key + "s", key.removesuffix("s"), *typos) if meant in common), None
    )


def rare_tags(vault: Vault) -> dict[str, str | None]:
    """The tags that only one note uses, each with the tag that was probably meant."""
    return {name: _intended_tag(vault, name) for name, paths in tag_uses(vault).items() if len(paths) == 1}


def _advise_on_tag(vault: Vault, diagnostic: Diagnostic) -> str:
    meant = _intended_tag(vault, diagnostic.subject)
    return f"; did you mean #{meant}?" if meant else ""


@rule("off", advice=_advise_on_tag)
def rare_tag(ctx: Context) -> Iterator[Diagnostic]:
    """A tag that only one note uses, which is often a typo.

    Given:
        ==> Leek.md <==
        #allium
        ==> Onion.md <==
        #allium

    Bad:
        ==> Garlic.md <==
        #alium

    Good:
        ==> Garlic.md <==
        #allium
    """
    for name, tag in {tag.name.lower(): tag for tag in reversed(ctx.note.tags)}.items():
        if _is_rare(ctx.vault, name):
            message = f"no other note has the tag #{tag.name}"
            yield Diagnostic(ctx.path, Span(tag.start, tag.end), message, name)
