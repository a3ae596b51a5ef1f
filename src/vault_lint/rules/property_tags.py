"""The rule about tags in frontmatter that Obsidian does not see, and its fix."""

import re
from collections.abc import Iterator

from vault_lint.links.resolving import chosen_readers, is_placeholder
from vault_lint.model.diagnostic import Diagnostic, Route, Safety
from vault_lint.model.plan import Edit, Fix
from vault_lint.model.text import Span, line_end, line_start
from vault_lint.rules.contents import parse_problems
from vault_lint.rules.property_values import space_dashes, value_fix
from vault_lint.rules.rule import rule
from vault_lint.rules.schema import shown
from vault_lint.vault.context import Context
from vault_lint.vault.vault import Vault


def split_tags(joined: str) -> list[str]:
    """The tags in a string, or [] if any part is not a valid tag, as in `raised beds, clay`."""
    from vault_lint.syntax.inline import TAG_NAME

    parts = re.split(r",|\s(?=#)", joined) if "," in joined else joined.split()
    names = [part.strip().removeprefix("#") for part in parts if part.strip()]
    return names if all(re.fullmatch(TAG_NAME, name) and name[0] != "-" for name in names) else []


def safety_of_splitting(joined: str) -> Safety:
    """Splitting is safe at a comma or a #. `salt glaze` and `2,4-D` may each be one tag."""
    return "unsafe" if re.search(r"[^\s,]\s++[^\s,#]|\d,\d", joined) else "safe"


def _make_list(vault: Vault, diagnostic: Diagnostic) -> Fix | None:
    path, at = diagnostic.path, diagnostic.at
    if isinstance(at, Span):
        return _uncomment(vault, path, at)
    joined, steps = vault.note(path).get(diagnostic.subject), (diagnostic.subject,)
    if names := split_tags(joined):
        return value_fix(vault, path, steps, names, safety_of_splitting(joined))
    return space_dashes(vault, path, steps)


def _uncomment(vault: Vault, path: str, at: Span) -> Fix | None:
    from vault_lint.syntax.yaml_splice import inline

    text = vault.text(path)
    written, lead = text[at.start : at.end], text[line_start(text, at.start) : at.start]
    names = split_tags(written)
    if not names or ("," not in written and len(names) != written.count("#")):
        return None
    is_item = lead.lstrip().startswith("-")
    repaired = (line_end(text) + lead).join(map(inline, names)) if is_item else inline(names)
    keys = [key for key in vault.note(path).properties or () if key.lower() in ("tags", "tag")]
    routes = tuple((path, (key,)) for key in keys)
    return Fix("", f"write {written} without #", (Edit(path, *at, repaired),), routes=routes)


@rule("warning", fix=_make_list)
def joined_tags(ctx: Context) -> Iterator[Diagnostic]:
    """Tags written as one string or after a #, which Obsidian does not read as tags.

    In `tags: #allium` and `- #allium`, YAML reads the tag as a comment.

    Bad:
        ==> Leek.md <==
        ---
        tags: allium, winter
        ---
        ==> Onion.md <==
        ---
        tags: #allium #summer
        ---

    Good:
        ==> Leek.md <==
        ---
        tags: [allium, winter]
        ---
    """
    for diagnostic in parse_problems(ctx, "commented-tags"):
        yield diagnostic._replace(subject="#")
    if (key := ctx.note.joined_tags) and not is_placeholder(ctx.note.get(key)):
        if (readers := chosen_readers(ctx.vault, ctx.path)) and all(one.splits_tags for one in readers):
            return
        message = (
            f"{key} is {shown(ctx.note.get(key))}, which is not read as tags; write a list, as in [a, b]"
        )
        yield Diagnostic(ctx.path, Route((key,)), message, key)
