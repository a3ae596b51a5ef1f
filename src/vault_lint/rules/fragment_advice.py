"""What to tell the author of a link to a heading or block that its note does not have."""

import re
from collections.abc import Callable
from functools import cache, cached_property, partial
from urllib.parse import unquote

from vault_lint.model.headings import heading_key
from vault_lint.model.hints import either
from vault_lint.model.note import BlockId
from vault_lint.vault.fragments import fragment_pieces
from vault_lint.vault.leads import NearNames, without_separators
from vault_lint.vault.vault import Vault

_LOOSE_ID = re.compile(r"\s\^([\w-]++)")
_DEATHS = {"trailing-space": "a space follows it", "overridden": "a later id names the same block"}


class _Places:
    """One note's headings and blocks, indexed once for all the links that miss them."""

    def __init__(self, vault: Vault, path: str) -> None:
        self._vault, self._path = vault, path
        note = vault.note(path)
        self.headings = [(heading_key(one.text), one.text) for one in note.headings if one.top_level]
        self.keys = {key for key, _ in self.headings}
        self.nested_keys = {heading_key(one.text) for one in note.headings if not one.top_level}
        self.by_loose_key = {without_separators(key): text for key, text in reversed(self.headings)}
        self.blocks: dict[str, BlockId] = {block.name.lower(): block for block in note.blocks}
        self.live_ids = {block.name.lower() for block in note.blocks if not block.dead}

    @cached_property
    def near_headings(self) -> NearNames:
        return NearNames(self.by_loose_key)

    @cached_property
    def near_blocks(self) -> NearNames:
        return NearNames(self.live_ids)

    @cached_property
    def id_lines(self) -> dict[str, int]:
        """The line of each block id, and of whatever else is written like one."""
        lines = self._vault.lines(self._path)
        starts = {one[1].lower(): one.end() for one in reversed([*_LOOSE_ID.finditer(lines.text)])}
        starts |= {name: block.start for name, block in self.blocks.items()}
        return {name: lines.position(start)[0] for name, start in starts.items()}


def _places(vault: Vault) -> Callable[[str], _Places]:
    return cache(partial(_Places, vault))


def nearest_headings(vault: Vault, path: str, fragment: str) -> list[str]:
    """The texts of the headings that the first unmatched piece of a fragment most likely meant."""
    piece = fragment_pieces(fragment)[len(vault.resolver.fragments(path).headings_along(fragment)) :][:1]
    wanted, places = without_separators(heading_key(unquote("".join(piece)))), vault.derived(_places)(path)
    keys = [wanted] if wanted in places.by_loose_key else places.near_headings.nearest(wanted)
    return [places.by_loose_key[key] for key in keys]


def advise_on_heading(vault: Vault, path: str, fragment: str) -> str:
    pieces, places = fragment_pieces(fragment), vault.derived(_places)(path)
    if not pieces:
        return ""
    last = heading_key(pieces[-1])
    if last in places.keys:
        if len(pieces) > 1 and vault.resolver.fragments(path).headings_along(fragment):
            return "; each heading in the chain must be later and deeper than the one before"
    elif last in places.nested_keys:
        return "; a heading inside a list, quote or callout is no target"
    near = nearest_headings(vault, path, fragment)
    if not near and len(last) > 3:
        near = [text for key, text in places.headings if last in key]
    if not near and last in places.live_ids:
        return f'; did you mean the block "^{last}"?'
    # A link cannot hold these signs, and matches the heading without them.
    spelt = [" ".join(re.sub(r"[#|^]|\[\[|\]\]", " ", text).split()) for text in near]
    return "; did you mean " + either([f'"{text}"' for text in spelt]) + "?" if near else ""


def advise_on_block(vault: Vault, path: str, fragment: str) -> str:
    wanted, places = fragment.strip("#^").lower(), vault.derived(_places)(path)
    line = places.id_lines.get(wanted)
    if wanted in places.blocks and places.blocks[wanted].dead:
        return f"; the id on line {line} is dead because {_DEATHS[places.blocks[wanted].dead]}"
    if line and ("_" in wanted or not wanted.isascii()):
        return f'; the id on line {line} does not count, because an id has only ASCII letters, digits and "-"'
    if line:
        return f"; the id on line {line} does not count, because it does not end a paragraph or list item"
    near = places.near_blocks.nearest(wanted)
    return f'; did you mean "^{near[0]}"?' if near else ""
