"""Patterns that come from a repository, matched under a time limit so that none can stall a run."""

import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING

from vault_lint.model.errors import MAX_PATTERN_SECONDS, VaultLintError
from vault_lint.model.paths import folder_of, nfc
from vault_lint.model.text import Span, regex

if TYPE_CHECKING:
    from regex import Pattern

PLACEHOLDER = regex(r"\{([^{},/]++)\}")  # in a glob, for the value of a property
_NOT_PLAIN = regex(r"[?\[\\\n\r]|^[\s#]|\s$|//|\*\*/(?:\*\*|$)")
_MAX_PLAIN_STARS = 2
# It has no group or counted repeat, and nothing that the two engines read differently.
_SIMPLE_REGEX = regex(
    r"(?:\(\?i\))?(?>[^\\\[({]|\\[bdsS\W]|\[\^?(?!.*(?:--|&&|~~|\|\|))[^\\\[\]]++\]){1,200}+"
)
_MAX_SHORT_TEXT = 120
_MAX_EXPANDED_REPEATS = 100_000


class GuardedRegex:
    """A regular expression from `origin`. Raises ValueError if it is invalid.

    Importing the engine that has a time limit is slow, so `re` takes the matches that cannot take long.
    """

    def __init__(
        self, pattern: str, origin: str, *, ignore_case: bool = False, multiline: bool = False
    ) -> None:
        self.source, self._origin = pattern, origin
        self._flags = (re.IGNORECASE if ignore_case else 0) | (re.MULTILINE if multiline else 0)
        self._repeats = sum(map(pattern.count, "*+?")) - pattern.startswith("(?i)")
        self._simple = None
        if self._repeats <= _MAX_PLAIN_STARS and pattern.isascii() and _SIMPLE_REGEX.fullmatch(pattern):
            with suppress(re.error):
                self._simple = re.compile(pattern, self._flags)
        if self._simple is None:
            self._limited  # noqa: B018 - an invalid pattern must fail now

    def __repr__(self) -> str:
        return repr((self.source, int(self._flags)))

    @cached_property
    def _limited(self) -> "Pattern[str]":
        import regex

        if _expanded_repeats(self.source) > _MAX_EXPANDED_REPEATS:
            raise ValueError("its repeat counts are too large")
        try:
            return regex.compile(self.source, int(self._flags))
        except (regex.error, RecursionError, OverflowError) as error:
            raise ValueError(str(error)) from None

    def _is_quick(self, text: str) -> bool:
        return len(text) <= _MAX_SHORT_TEXT or not self._repeats

    def search(self, text: str) -> bool:
        if self._simple and self._is_quick(text):
            return self._simple.search(text) is not None
        try:
            return self._limited.search(text, timeout=MAX_PATTERN_SECONDS) is not None
        except (TimeoutError, MemoryError):
            raise self._too_slow() from None

    def spans(self, text: str) -> list[Span]:
        if self._simple and self._is_quick(text):
            return [Span(*match.span()) for match in self._simple.finditer(text)]
        try:
            return [
                Span(*match.span()) for match in self._limited.finditer(text, timeout=MAX_PATTERN_SECONDS)
            ]
        except (TimeoutError, MemoryError):
            raise self._too_slow() from None

    def _too_slow(self) -> VaultLintError:
        return VaultLintError(f"{self._origin} takes too long to match; simplify it")


Matcher = GuardedRegex | re.Pattern[str]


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


def _plain_regex(glob: str) -> str | None:
    """The regular expression for a glob of names and a few stars, which cannot be slow; else None."""
    names = glob.strip("/").split("/")
    stars = re.findall(r"\*+", glob)
    if _NOT_PLAIN.search(glob) or len(stars) > _MAX_PLAIN_STARS or not glob.strip("*/"):
        return None
    if any("**" in name and name != "**" for name in names):
        return None
    source = "^" if "/" in glob.rstrip("/") else "^(?:.+/)?"
    for name in names[:-1]:
        source += "(?:.+/)?" if name == "**" else _name_regex(name) + "/"
    if names[-1] == "**":
        return source
    return source + _name_regex(names[-1]) + ("/" if glob.endswith("/") else "(?:/|$)")


def _name_regex(name: str) -> str:
    return "[^/]+" if name == "*" else "[^/]*".join(map(re.escape, name.split("*")))


def _compiled(glob: str, origin: str, ignore_case: bool) -> Iterator[tuple[Matcher, bool]]:
    """Yields the glob's regular expression, with False if it starts with "!". A comment yields nothing."""
    glob = nfc(re.sub(r"^(!?)\./", r"\1/", glob))
    # Importing the libraries would add a fifth to the time of a commit.
    if source := _plain_regex(glob.removeprefix("!")):
        yield re.compile(source, re.IGNORECASE if ignore_case else 0), not glob.startswith("!")
        return
    from pathspec import GitIgnoreSpec

    for pattern in GitIgnoreSpec.from_lines([glob]).patterns:
        if pattern.regex is not None and pattern.include is not None:
            yield GuardedRegex(str(pattern.regex.pattern), origin, ignore_case=ignore_case), pattern.include


def _before_wildcard(glob: str) -> str:
    return re.split(r"[*?\[\\]", glob.removeprefix("./").lstrip("/"))[0]


class Globs:
    """Gitignore patterns. The last to match a path or one of its folders wins. Raises ValueError."""

    def __init__(self, patterns: Iterable[str] = (), origin: str = "", *, ignore_case: bool = False) -> None:
        self.patterns = tuple(patterns)
        self._rules = [
            (pattern, is_positive)
            for text in reversed(self.patterns)
            for pattern, is_positive in _compiled(text, f'{origin}: the pattern "{text}"', ignore_case)
        ]

    def __repr__(self) -> str:
        """Cached results are valid only while this stays the same."""
        return f"{type(self).__name__}{self.patterns}"

    def __bool__(self) -> bool:
        return bool(self._rules)

    def match(self, path: str) -> bool:
        for pattern, includes in self._rules:
            if pattern.search(nfc(path)):
                return includes
        return False

    def pattern_for(self, path: str) -> str:
        """The last pattern that matches the path by itself, for a message."""
        return next((text for text in reversed(self.patterns) if one_glob(text).match(path)), "")

    def exception_for(self, path: str) -> str:
        """The "!" pattern, without its mark, that matches a path which no other pattern takes; or ""."""
        exceptions = [text[1:] for text in self.patterns if text.startswith("!")]
        found = next((text for text in exceptions if one_glob(text).match(path)), "")
        return found if found and not self.pattern_for(path) else ""

    @property
    def starts(self) -> tuple[str, ...]:
        """The text of each pattern before its first wildcard."""
        return tuple(map(_before_wildcard, self.patterns))

    def match_any(self, paths: Collection[str]) -> bool:
        """Whether any path matches. Paths that start like a pattern are tried first, for speed."""
        starts = self.starts
        likely = (path for path in paths if path.startswith(starts))
        return any(map(self.match, likely)) or any(map(self.match, paths))

    def idle_exceptions(self) -> list[tuple[str, str]]:
        """Each "!" pattern that cannot apply, with the matched folder that it lies in."""
        exceptions = (text for text in self.patterns if text.startswith("!"))
        folders = ((text, folder_of(_before_wildcard(text[1:].rstrip("/")))) for text in exceptions)
        return [(text, folder) for text, folder in folders if folder and self._is_closed(folder)]

    def _is_closed(self, folder: str) -> bool:
        """Whether the folder itself is excluded, so that no "!" pattern applies inside it."""
        return False


@lru_cache(maxsize=256)
def one_glob(pattern: str, origin: str = "") -> Globs:
    return Globs([pattern], origin)


class Exclusions(Globs):
    """Patterns applied as git does: to each folder from the top down, stopping at one that is excluded.

    So "!folder/" applies to the folder alone, and not to its files. A path that ends in a slash is a folder.
    """

    def __init__(self, patterns: Iterable[str] = (), origin: str = "", *, ignore_case: bool = False) -> None:
        super().__init__(patterns, origin, ignore_case=ignore_case)
        self._closed = {"": False}
        self._entry_rules: list[tuple[Matcher, bool, bool]] = []
        for text in reversed(self.patterns):
            glob = re.sub(r"(?<!\\)\s+\Z", "", text)
            # pathspec also matches what is below a match. A NUL after both ties the pattern to the last name.
            tied = re.sub(r"(\A!?|/)\*\*\Z", r"\1**/*", glob.removesuffix("/")) + "\0"
            for pattern, is_positive in _compiled(tied, f'{origin}: the pattern "{text}"', ignore_case):
                self._entry_rules.append((pattern, is_positive, glob.endswith("/")))

    def match(self, path: str) -> bool:
        if not self._entry_rules:
            return False
        if path.endswith("/"):  # "folder/**" leaves the folder itself in, but nothing that it holds
            return self._is_closed(path[:-1]) or self.match_entry(path + "\1", is_folder=False)
        return self._is_closed(folder_of(path)) or self.match_entry(path, is_folder=False)

    def _is_closed(self, folder: str) -> bool:
        unknown = []
        while folder not in self._closed:
            unknown.append(folder)
            folder = folder.rpartition("/")[0]
        is_closed = self._closed[folder]
        for folder in reversed(unknown):
            is_closed = self._closed[folder] = is_closed or self.match_entry(folder, is_folder=True)
        return is_closed

    def match_entry(self, path: str, *, is_folder: bool) -> bool:
        """Whether the patterns exclude this file or folder itself, whatever they say of those above it."""
        tied = nfc(path) + "\0"
        for pattern, is_positive, wants_folder in self._entry_rules:
            if (is_folder or not wants_folder) and pattern.search(tied):
                return is_positive
        return False
