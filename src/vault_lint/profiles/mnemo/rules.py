"""mnemo's rules. Its checks of sections, file names and review dates are core rules."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from vault_lint.model.diagnostic import Diagnostic
from vault_lint.model.note import kind_of
from vault_lint.model.paths import folder_of, join, name_of, without_md
from vault_lint.model.plan import Fix, Move
from vault_lint.model.text import UTF16_BOMS, decode, encode
from vault_lint.profiles.detection import CLAUDE_INDEX, LOADED_BYTES, LOADED_LINES, MNEMO_CONFIG
from vault_lint.profiles.mnemo.settings import settings_of
from vault_lint.profiles.settings_files import BadValue, damage_diagnostic, value_diagnostic
from vault_lint.rules.filenames import linkable, name_problem
from vault_lint.rules.index_lines import loaded_lines, split_lines
from vault_lint.rules.rule import WHOLE_VAULT, Context, rule
from vault_lint.vault.names import names_of
from vault_lint.vault.vault import Vault

_INSPECTABLE_BYTES = 256 * 1024
_REASONS = {
    "hard_byte_limit": f"over {LOADED_BYTES:,} bytes",
    "hard_line_limit": f"over {LOADED_LINES} lines",
    "early_byte_threshold": "past indexWarnKB",
    "uninspectable_index": "unreadable, or over 256 KiB",
}


class IndexSize(NamedTuple):
    raw_bytes: int | None = None
    raw_lines: int | None = None
    loaded_bytes: int | None = None
    loaded_lines: int | None = None
    reasons: tuple[str, ...] = ("uninspectable_index",)

    @property
    def explanation(self) -> str:
        return "; ".join(_REASONS[reason] for reason in self.reasons)


def measure(data: bytes, warn_bytes: int) -> IndexSize:
    """How much of a MEMORY.md Claude Code loads. Only sizes are reported, never its text."""
    if len(data) > _INSPECTABLE_BYTES or data.startswith(UTF16_BOMS):
        return IndexSize(len(data))
    lines = split_lines(decode(data))
    loaded = [line for line, _ in loaded_lines(lines)]
    size = len(encode("".join(loaded)))
    tests = {
        "hard_byte_limit": size > LOADED_BYTES,
        "hard_line_limit": len(loaded) > LOADED_LINES,
        "early_byte_threshold": size > warn_bytes,
    }
    return IndexSize(len(data), len(lines), size, len(loaded), tuple(name for name in tests if tests[name]))


def _in_config(vault: Vault, problems: Iterable[BadValue], kind: str = "") -> Iterator[Diagnostic]:
    """Report bad values in the vault's config. Those in the home folder's appear only in `status`."""
    if settings_of(vault).file.path == MNEMO_CONFIG:
        yield from (value_diagnostic(vault, MNEMO_CONFIG, bad, kind) for bad in problems)


@rule("error", WHOLE_VAULT, milder={"value": "warning"})
def invalid_mnemo_config(ctx: Context) -> Iterator[Diagnostic]:
    """A `.mnemo/config.json` that is not JSON. A missing or unusable value is only a warning.

    The default settings replace any that cannot be read.

    Bad:
        ==> .mnemo/config.json <==
        {"vault": "Studio", "links_section": "## Links",}

    Good:
        ==> .mnemo/config.json <==
        {"vault": "Studio", "links_section": "## Links"}
    """
    settings = settings_of(ctx.vault)
    if settings.file.damage and settings.file.path == MNEMO_CONFIG:
        yield damage_diagnostic(ctx.vault, settings.file)
    yield from _in_config(ctx.vault, settings.problems, "value")


@rule("warning", WHOLE_VAULT)
def invalid_taxonomy(ctx: Context) -> Iterator[Diagnostic]:
    """A mnemo type without a prefix or a tag, or with `#`, `.` or `/` in its prefix.

    Bad:
        ==> .mnemo/config.json <==
        {"taxonomy": {"atom": {"prefix": "Atom. ", "tag": "atom"}}}

    Good:
        ==> .mnemo/config.json <==
        {"taxonomy": {"atom": {"prefix": "Atom — ", "tag": "atom"}}}
    """
    return _in_config(ctx.vault, settings_of(ctx.vault).taxonomy_problems)


@rule("warning", WHOLE_VAULT, milder={"legacy": "info"})
def invalid_taxonomy_roles(ctx: Context) -> Iterator[Diagnostic]:
    """A `taxonomy_roles` map that mnemo cannot use to choose a new note's type.

    Its keys are exactly `fact`, `insight`, `source`, `session` and `moc`. Each value is a type of the
    taxonomy, and the last two map to themselves. With the five default types, an absent map is only info.

    Bad:
        ==> .mnemo/config.json <==
        {"taxonomy_roles": {"fact": "atom"}}

    Good:
        ==> .mnemo/config.json <==
        {"taxonomy_roles": {"fact": "atom", "insight": "molecule", "source": "source",
                            "session": "session", "moc": "moc"}}
    """
    settings = settings_of(ctx.vault)
    problems = [BadValue(("taxonomy_roles",), settings.role_advice)] if settings.role_advice else []
    return _in_config(ctx.vault, problems, settings.routing)


@rule("warning")
def oversized_memory_index(ctx: Context) -> Iterator[Diagnostic]:
    """A `MEMORY.md` in a mnemo vault that is near or past what Claude Code loads.

    Without frontmatter and block comments, that is 200 lines or 25,000 bytes. The early warning comes
    above `memory.indexWarnKB`, which is 22 by default.

    Given:
        ==> .mnemo/config.json <==
        {"memory": {"indexWarnKB": 0}}

    Bad:
        ==> MEMORY.md <==
        - The kiln fires at cone 6.

    Good:
        ==> MEMORY.md <==
        <!-- The kiln fires at cone 6. -->
    """
    if name_of(ctx.path) == CLAUDE_INDEX and not ctx.note.opaque:
        size = measure(encode(ctx.text), settings_of(ctx.vault).index_warn_bytes)
        if size.reasons:
            message = f"this index is too large ({size.explanation}); move detail into topic files"
            yield Diagnostic(ctx.path, None, message)


# mnemo's fix for the core rule `bad-filename`.


def name_stem(name: str) -> str:
    """The part of a note's name that may hold no dot. The Excalidraw plugin needs its double extension."""
    return without_md(name).removesuffix(".excalidraw")


def good_name(path: str) -> str:
    """The file's name after the core's fix and mnemo's; "" if nothing is left of it."""
    name = linkable(name_of(path), True) if name_problem(name_of(path)) else name_of(path)
    return _with_dashes(name) if kind_of(name) == "note" else name


def _with_dashes(name: str) -> str:
    stem = name_stem(name)
    return stem.rstrip(".").replace(".", "-") + name[len(stem) :]


def dashes_for_dots(vault: Vault, diagnostic: Diagnostic) -> Fix | None:
    if name_problem(diagnostic.path):
        return None  # the core's repair comes first
    old = name_of(diagnostic.path)
    new = _with_dashes(old)
    if names_of(vault).candidates(new):
        return None
    move = Move(diagnostic.path, join(folder_of(diagnostic.path), new))
    return Fix("", f'rename "{old}" to "{new}"', (), "unsafe", moves=(move,))
