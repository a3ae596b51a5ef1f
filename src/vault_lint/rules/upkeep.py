"""Rules about what a vault could do without."""

from collections.abc import Iterator

from vault_lint.model.finding import Fault
from vault_lint.model.note import Note, Tag, kind_of
from vault_lint.model.text import Span
from vault_lint.rules.link_messages import is_attachment
from vault_lint.rules.rule import file_rule, having, vault_rule
from vault_lint.vault.leads import NearNames, without_separators
from vault_lint.vault.vault import Vault


def tag_uses(vault: Vault) -> dict[str, dict[str, Tag]]:
    """For each lower-cased tag, its first use in each checked file."""
    uses: dict[str, dict[str, Tag]] = {}
    for path in vault.checked:
        for tag in vault.note(path).tags:
            uses.setdefault(tag.name.lower(), {}).setdefault(path, tag)
    return uses


def rare_tags(vault: Vault) -> dict[str, str | None]:
    """The tags that one note alone uses, each with the commoner tag that it probably meant."""
    uses = vault.derived(tag_uses)
    common = {without_separators(name): name for name in sorted(uses) if len(uses[name]) > 1}
    near = NearNames(common)
    rare: dict[str, str | None] = {}
    for name in sorted(name for name in uses if len(uses[name]) == 1):
        key = without_separators(name)
        # Tags are short words, and one letter at either end makes another: "naming" and "gaming".
        typos = [other for other in near.nearest(key) if (other[0], other[-1]) == (key[0], key[-1])]
        twins = (key, key + "s", key.removesuffix("s"), *typos)
        rare[name] = next((common[twin] for twin in twins if twin in common), None)
    return rare


@vault_rule("off")
def orphan_note(vault: Vault) -> Iterator[Fault]:
    """A note that no other file links to.

    Templates, files in the vault's root, and index notes (`index`, `README`, `Home`, or named like
    their folder) are never orphans.

    Given:
        ==> crops/Leek.md <==

    Bad:
        ==> Home.md <==
        Leeks grow here.

    Good:
        ==> Home.md <==
        [[Leek|Leeks]] grow here.
    """
    for path in vault.notes:
        if vault.graph.is_orphan(path):
            yield Fault(path, None, "nothing links to this note; link to it or archive it")


@vault_rule("off")
def unused_attachment(vault: Vault) -> Iterator[Fault]:
    """An image, recording or document that nothing links to.

    Given:
        ==> plot.png <==

    Bad:
        ==> Home.md <==
        The plot.

    Good:
        ==> Home.md <==
        ![[plot.png]]
    """
    for path in vault.files:
        if is_attachment(path) and vault.is_checked(path) and path not in vault.graph.incoming:
            yield Fault(path, None, "nothing links to this file; embed it or delete it")


@file_rule("off")
def empty_note(vault: Vault, path: str, note: Note) -> Iterator[Fault]:
    """A note with nothing in it but, at most, frontmatter.

    Bad:
        ==> Leek.md <==

    Good:
        ==> Leek.md <==
        Sow in March.
    """
    if note.blank and kind_of(path) == "note":
        yield Fault(path, None, "this note has no text; write it or delete it")


@vault_rule("off")
def rare_tag(vault: Vault) -> Iterator[Fault]:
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
    for name, twin in vault.derived(rare_tags).items():
        [(path, tag)] = vault.derived(tag_uses)[name].items()
        hint = f"; did you mean #{twin}?" if twin else ""
        yield Fault(path, Span(tag.start, tag.end), f"no other note has the tag #{tag.name}{hint}", name)


@file_rule("warning", "links", among=having("suppressions"))
def unused_suppression(vault: Vault, path: str, note: Note) -> Iterator[Fault]:
    """A `vault-lint: ignore[…]` comment that hides nothing, or names no rule.

    Bad:
        ==> Home.md <==
        [[Home]] %% vault-lint: ignore[broken-link] %%

    Good:
        ==> Home.md <==
        [[Someday]] %% vault-lint: ignore[broken-link] %%
    """
    # Every rule that a comment names is a candidate. The engine drops those that hid a fault.
    for suppression in note.suppressions:
        for name in suppression.rules.split(","):
            message = f"there is no {name} here to ignore; remove it from the comment"
            unnamed = "this comment has no effect; write vault-lint: ignore[rule-name]"
            yield Fault(path, Span(suppression.start, suppression.end), message if name else unnamed, name)
