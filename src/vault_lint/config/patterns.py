"""Patterns that come from a repository, matched under a time limit so that none can stall a run."""

import re
from collections.abc import Collection, Iterable

from vault_lint.model.errors import VaultLintError
from vault_lint.model.limits import MAX_PATTERN_SECONDS
from vault_lint.model.paths import nfc

_MAX_EXPANDED_REPEATS = 100_000


class GuardedRegex:
    """A regular expression from `origin`. Raises ValueError if it is none."""

    def __init__(self, pattern: str, origin: str, *, ignore_case: bool = False) -> None:
        import regex

        self._origin = origin
        if _expanded_repeats(pattern) > _MAX_EXPANDED_REPEATS:
            raise ValueError("its repeat counts are too large")
        try:
            self._compiled = regex.compile(pattern, regex.IGNORECASE if ignore_case else 0)
        except (regex.error, RecursionError, OverflowError) as error:
            raise ValueError(str(error)) from None

    def search(self, text: str) -> bool:
        try:
            return self._compiled.search(text, timeout=MAX_PATTERN_SECONDS) is not None
        except (TimeoutError, MemoryError):
            raise VaultLintError(f"{self._origin} takes too long to match; simplify it") from None


def _expanded_repeats(pattern: str) -> int:
    """How many copies counted repeats make. The engine writes them out as it compiles, with no time limit."""
    sizes = [0]
    last = 1
    for token in re.finditer(r"\\.|\{\s*([0-9]{1,12})[0-9, ]*\}|.", pattern, re.DOTALL):
        if token[0] == "(":
            sizes.append(0)
            continue
        if token[1]:
            last *= max(int(token[1]), 1)
        else:
            last = sizes.pop() if token[0] == ")" and len(sizes) > 1 else 1
        sizes[-1] += last
    return sum(sizes)


class Globs:
    """Gitignore patterns: the last one that matches decides. Raises ValueError for a bad one."""

    def __init__(self, patterns: Iterable[str] = (), origin: str = "", *, ignore_case: bool = False) -> None:
        self.patterns = tuple(patterns)
        self._rules: list[tuple[GuardedRegex, bool]] = []
        if not self.patterns:
            return
        from pathspec import GitIgnoreSpec

        for text in reversed(self.patterns):
            anchored = text[1:] if text.startswith("./") else text
            for pattern in GitIgnoreSpec.from_lines([nfc(anchored)]).patterns:
                if pattern.regex is not None and pattern.include is not None:
                    where = f'{origin}: the pattern "{text}"'
                    guarded = GuardedRegex(str(pattern.regex.pattern), where, ignore_case=ignore_case)
                    self._rules.append((guarded, pattern.include))

    def __bool__(self) -> bool:
        return bool(self._rules)

    def match(self, path: str) -> bool:
        for pattern, includes in self._rules:
            if pattern.search(nfc(path)):
                return includes
        return False

    @property
    def starts(self) -> tuple[str, ...]:
        """What each pattern spells out before its first wildcard."""
        return tuple(re.split(r"[*?\[\\]", text.removeprefix("./").lstrip("/"))[0] for text in self.patterns)

    def match_any(self, paths: Collection[str]) -> bool:
        """Those that start as a pattern does are tried first, which spares most of a big vault."""
        starts = self.starts
        likely = (path for path in paths if path.startswith(starts))
        return any(map(self.match, likely)) or any(map(self.match, paths))
