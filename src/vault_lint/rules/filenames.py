"""Rules about paths."""

import re
from collections.abc import Iterator

from vault_lint.links.resolving import is_plain_markdown
from vault_lint.model.diagnostic import Diagnostic
from vault_lint.model.note import kind_of
from vault_lint.model.paths import fold, folder_of, folders_holding, folders_up, join, name_of
from vault_lint.model.plan import Fix, Move
from vault_lint.model.text import regex
from vault_lint.rules.rule import ALL_FILES, Context, rule
from vault_lint.vault.names import spellings_of
from vault_lint.vault.recording import memoized
from vault_lint.vault.vault import Vault

_UNLINKABLE_CHARACTER = regex(r"[#|^\[\]:]")
_WINDOWS_CHARACTER = regex(r'[<>"\\?*\x00-\x1f]')
_WINDOWS_DEVICE = regex(r"(?:^|/)(con|prn|aux|nul|com[1-9]|lpt[1-9]) *(?:[./]|$)", re.IGNORECASE)
_WINDOWS_ENDING = regex(r"[. ](?:/|$)")
_MAY_BE_BAD = regex(r'[#|^\[\]:<>"\\?*\x00-\x1f/](?:(?<!/)|(?<=[. ]/)|(?i:con|prn|aux|nul|com|lpt))')
_CONFLICT_COPY = regex(r"""(?ix)
    [._ -]conflict-\d{4}-?\d\d-?\d\d-\d{6} | \.sync-conflict-\d{8}  # ownCloud, Syncthing
    | \([^()]*conflict(?:ed|ing)\ copy[^()]*\)  # Obsidian Sync, Dropbox, Nextcloud, Maestral
    | \([^()]*(?:konflikt\ stehende|(?:en|in|em)\ confli[ct]+o?)[^()]*\d{4}-\d\d-\d\d\)  # Dropbox, translated
    | \((?:case|selective\ sync|unicode\ encoding|white\ ?space)\ conflict(?:\ \d+)?\)  # Dropbox
    | \(SFConflict\ [^()]*\)  # Seafile
    | \(\#\ (?:edit\ conflict|name\ clash)\ [^()]*\)  # Proton Drive
    | \(conflict\ (?:\#\d+\ )?(?:on\ )?\d{4}-\d\d-\d\d[^()]*\)  # Unison
    | _[a-z]{3}-\d\d-\d{6}-\d{4}_\w*conflict  # Synology Drive
""")
# These could be part of a name, so they count only beside the original: pCloud, Google Drive, rclone,
# Resilio and OneDrive.
_CONFLICT_MARK = regex(
    r"(?i: ?[(\[]conflict(?:ed)?(?: \d+)?[)\]]|\.conflict\d*(?=\.|$))|-(?:DESKTOP|LAPTOP)-[A-Z0-9]{7,8}\b"
)

_BAD = regex(f"{_UNLINKABLE_CHARACTER.pattern}|{_WINDOWS_CHARACTER.pattern}")
_BETWEEN_WORDS = regex(rf"(?<=\w)(?:{_BAD.pattern})+(?=\w)")
# Bad characters that are removed without leaving a space: those next to a bracket or punctuation.
_BESIDE_PUNCTUATION = regex(
    rf"\((?:{_BAD.pattern})++\)|(?<=\()(?:{_BAD.pattern})++ *+| ?(?:{_BAD.pattern})++(?=[),.;!'’])"
)
_BRACKETS = str.maketrans("[]", "()")


def name_problem(path: str) -> str:
    """Why no wikilink can name this path, or Windows cannot check it out; "" if it is fine."""
    if not _MAY_BE_BAD.search(f"/{path}/"):
        return ""
    if found := _UNLINKABLE_CHARACTER.search(path):
        return f'a wikilink cannot contain the "{found[0]}" in this path'
    if found := _WINDOWS_CHARACTER.search(path):
        return f"Windows cannot check out a path with {found[0]!r} in it"
    if found := _WINDOWS_DEVICE.search(path):
        return f'Windows reserves the name "{found[1]}"'
    if _WINDOWS_ENDING.search(path):
        return "Windows cannot check out a name that ends in a dot or a space"
    return ""


@rule("error", ALL_FILES)
def name_collision(ctx: Context) -> Iterator[Diagnostic]:
    """Paths that differ only in case or Unicode form.

    A checkout on macOS or Windows keeps only one of the files, and links reach only one.

    Given:
        ==> Plan.md <==

    Bad:
        ==> plan.md <==

    Good:
        ==> Old plan.md <==
    """
    vault, path = ctx.vault, ctx.path
    if len(alike := spellings_of(vault, path)) < 2:
        return
    first, *rest = (file for file in alike if not vault.target_only(file))
    # Each later path gets the finding. If one is not checked, the first path gets it instead.
    for other in [file for file in rest if not vault.is_checked(file)] if path == first else [first]:
        difference = "case" if other.lower() == path.lower() else "Unicode form or kind of space"
        message = f"this path differs from {other} only in {difference}; rename one of them"
        yield Diagnostic(path, None, message)


def linkable(name: str, is_file: bool) -> str:
    """The name without the characters that break links or Windows; "" if nothing is left."""
    stem, dot, extension = name.rpartition(".") if is_file and "." in name.strip(". ") else (name, "", "")
    stem = _BESIDE_PUNCTUATION.sub("", _BETWEEN_WORDS.sub("-", stem.translate(_BRACKETS)))
    stem = " ".join(_BAD.sub(" ", stem).split()).strip(". ")
    ending = (dot + _BAD.sub("", extension)).rstrip(". ")
    if name_problem(stem):  # a name that Windows reserves, such as "con"
        stem = "_" + stem
    return stem and stem + ending


@memoized
def _taken(vault: Vault) -> set[str]:
    files = vault.paths_in("")
    return set(map(fold, [*files, *folders_holding(files)]))


def _rename(vault: Vault, diagnostic: Diagnostic) -> Fix | None:
    """Rename the outermost bad name first, since moving a folder moves its files too."""
    old = next(
        (place for place in reversed([*folders_up(diagnostic.path)]) if name_problem(name_of(place))), None
    )
    name = old and linkable(name_of(old), old == diagnostic.path)
    if not old or not name or name_problem(name) or fold(new := join(folder_of(old), name)) in _taken(vault):
        return None
    return Fix("", f'rename "{name_of(old)}" to "{name}"', (), "unsafe", moves=(Move(old, new),))


@rule("warning", ALL_FILES, fix=_rename)
def bad_filename(ctx: Context) -> Iterator[Diagnostic]:
    """A path that contains `# | ^ [ ] :`, which wikilinks do not allow, or that Windows cannot check out.

    Bad:
        ==> Bed #2.md <==

    Good:
        ==> Bed 2.md <==
    """
    problem = name_problem(ctx.path) or ctx.vault.dialect.name_problem(ctx.path)
    if problem and not any(reader.needs_name(ctx.path) for reader in ctx.vault.readers.others):
        # In a code repository, nobody wants a wikilink to `[id].tsx`.
        is_code = not (kind_of(ctx.path) or name_problem(re.sub(r"[#^\[\]]", "_", ctx.path)))
        if not (is_code and is_plain_markdown(ctx.vault)):
            yield Diagnostic(ctx.path, None, f"{problem}; rename it")


def _is_conflict_copy(vault: Vault, path: str) -> bool:
    original, marks = _CONFLICT_MARK.subn("", name_of(path))
    if marks and vault.exists(join(folder_of(path), original)):
        return True
    return bool(_CONFLICT_COPY.search(name_of(path)))


@rule("warning", ALL_FILES)
def sync_conflict_copy(ctx: Context) -> Iterator[Diagnostic]:
    """A copy that a sync service made of a file that was edited in two places.

    The rule knows how Obsidian Sync, Syncthing, Dropbox, Nextcloud, ownCloud, Seafile, Proton Drive,
    Synology Drive and Unison name such copies. OneDrive, Google Drive, pCloud, Resilio and rclone use
    names that could be ordinary ones, so those are reported only if the original is in the same folder.

    Bad:
        ==> Log.sync-conflict-20260301-101500-ABCDEFG.md <==

    Good:
        ==> Log.md <==
    """
    if ("onfli" in ctx.path or "TOP-" in ctx.path) and _is_conflict_copy(ctx.vault, ctx.path):
        message = "a sync service made this conflict copy; merge it into the original and delete it"
        yield Diagnostic(ctx.path, None, message)
