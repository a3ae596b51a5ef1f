"""How much of a MEMORY.md Claude Code loads. Only sizes are reported, never its text."""

from typing import NamedTuple

from vault_lint.model.text import UTF16_BOMS, decode, encode
from vault_lint.profiles.text_lines import loaded_lines, split_lines

INDEX_NAME = "MEMORY.md"
HARD_BYTES = 25_000
HARD_LINES = 200
_INSPECTABLE_BYTES = 256 * 1024
_REASONS = {
    "hard_byte_limit": f"over {HARD_BYTES:,} bytes",
    "hard_line_limit": f"over {HARD_LINES} lines",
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
    if len(data) > _INSPECTABLE_BYTES or data.startswith(UTF16_BOMS):
        return IndexSize(len(data))
    lines = split_lines(decode(data))
    loaded = [line for line, _ in loaded_lines(lines)]
    size = len(encode("".join(loaded)))
    tests = {
        "hard_byte_limit": size > HARD_BYTES,
        "hard_line_limit": len(loaded) > HARD_LINES,
        "early_byte_threshold": size > warn_bytes,
    }
    return IndexSize(len(data), len(lines), size, len(loaded), tuple(name for name in tests if tests[name]))
