"""Claude Code's memory folder. docs/profiles/claude-memory.md describes it."""

from collections.abc import Mapping, Sequence
from typing import ClassVar

from vault_lint.config.patterns import Globs
from vault_lint.config.settings import Bounds, Convention, Selector
from vault_lint.model.diagnostic import Level
from vault_lint.model.note import SERVED, Link, Outcome
from vault_lint.model.paths import name_of, relative
from vault_lint.profiles.detection import CLAUDE_INDEX, LOADED_BYTES, LOADED_LINES
from vault_lint.profiles.profile import Profile
from vault_lint.vault.repository import split_url

_SIZE = Convention(
    Selector(Globs([CLAUDE_INDEX]), {}),
    "warning",
    "Claude Code loads no more, so it never finds a memory that is listed further down.",
    lines=Bounds(most=LOADED_LINES),
    bytes=Bounds(most=LOADED_BYTES),
)
_LISTED = Convention(
    level="warning", why="Claude Code finds a memory only through its index.", listed_in=(CLAUDE_INDEX,)
)
_LISTED_BESIDE = _LISTED._replace(listed_in=(f"./{CLAUDE_INDEX}",))


class ClaudeMemory(Profile):
    name = "claude-memory"
    resolve_by = ("name",)
    links_ahead = True
    unwritten_links = "info"
    # Claude reads the text itself, and needs neither Obsidian nor strict YAML.
    levels: ClassVar[Mapping[str, Level]] = {"unportable-link": "off", "invalid-frontmatter": "warning"}

    def conventions(self) -> Sequence[Convention]:
        """A folder without an index of its own, such as `agent-memory`, holds a folder for each agent."""
        return _SIZE, _LISTED if self.vault.exists(CLAUDE_INDEX) else _LISTED_BESIDE

    def follow(self, source: str, link: Link) -> Outcome:
        """Claude works at the top of the repository, so a path may start there."""
        outcome, vault = super().follow(source, link), self.vault
        if outcome.trouble != "missing" or not link.url:
            return outcome
        path = relative(split_url(link.url)[0].strip("/"), vault.prefix)
        return SERVED if vault.exists(path) or vault.is_folder(path) else outcome

    def is_entry_point(self, path: str) -> bool:
        return name_of(path) == CLAUDE_INDEX


PROFILE = ClaudeMemory
