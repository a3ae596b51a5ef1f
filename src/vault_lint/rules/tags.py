"""The vault's tags, and the rules about those that Obsidian drops or that are probably typos."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

from vault_lint.links.resolving import chosen_readers
from vault_lint.model.diagnostic import Diagnostic, Route
from vault_lint.model.note import Note
from vault_lint.model.plan import Fix
from vault_lint.model.text import Span
from vault_lint.model.typos import Likeness, NearNames, likeness, with_spaces, without_separators
from vault_lint.readers.obsidian import OBSIDIAN
from vault_lint.rules.property_values import node_at, value_fix
from vault_lint.rules.rule import Context, rule
from vault_lint.schema.values import shown
from vault_lint.syntax.targets import TAG, TAG_NAME, is_placeholder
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


def _why_dropped(value: Any) -> str:
    """Why Obsidian reads no tag in an item of `tags`; "" if it does, or if the item is not filled in."""
    if isinstance(value, bool):
        return "it is not text; put it in quotes"
    if isinstance(value, int | float):
        return "a tag cannot be a number; add a letter"
    if isinstance(value, dict):
        return "" if str(value).startswith("{'{") else "it is not text; remove the colon"
    if not isinstance(value, str) or not (name := value.strip().removeprefix("#")) or is_placeholder(name):
        return ""  # a list in the list is an unquoted link, which has its own rule
    if name.isdecimal():
        return "a tag cannot be a number; add a letter"
    if TAG.fullmatch(value.strip()):
        return ""
    sign = re.sub(TAG_NAME, "", name)[0]
    return "a tag cannot have " + ("a space" if sign.isspace() else f'"{sign}"')


def _join_words(vault: Vault, diagnostic: Diagnostic) -> Fix | None:
    """Write hyphens for spaces. That is a guess, since the words may be several tags."""
    steps = diagnostic.at.steps if isinstance(diagnostic.at, Route) else ()
    node = node_at(vault, diagnostic.path, steps)
    if node is None or not isinstance(node.value, str) or _why_dropped(name := "-".join(node.value.split())):
        return None
    return value_fix(vault, diagnostic.path, steps, name, "unsafe")


@rule("warning", fix=_join_words)
def invalid_tag(ctx: Context) -> Iterator[Diagnostic]:
    """An item of the `tags` property that Obsidian drops.

    A tag has letters, digits, emoji, `_`, `-` and `/`, and is not only digits. Notes that only a site
    generator or another app reads are not checked, and the rule is off under the `okf` and `mif` profiles.

    Bad:
        ==> Leek.md <==
        ---
        tags: [winter crop, allium]
        ---

    Good:
        ==> Leek.md <==
        ---
        tags: [winter-crop, allium]
        ---
    """
    for key, value in (ctx.note.properties or {}).items():
        if key.lower() != "tags" or key == ctx.note.joined_tags:
            continue
        is_list = isinstance(value, list)
        if not is_list and (not isinstance(value, str) or value.startswith("-")):
            continue  # property-type reports these
        for index, item in enumerate(value if is_list else [value]):
            if (why := _why_dropped(item)) and _is_read_by_obsidian(ctx):
                at = Route((key, index) if is_list else (key,))
                yield Diagnostic(ctx.path, at, f"Obsidian drops the tag {shown(item)}: {why}", str(item))


def _is_read_by_obsidian(ctx: Context) -> bool:
    readers = chosen_readers(ctx.vault, ctx.path)
    return not readers or OBSIDIAN in readers
