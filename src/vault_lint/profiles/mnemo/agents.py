"""The parts of mnemo's report about agents, from the folders that --claude-dir and --codex-dir name."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from vault_lint.files.repo import GitError, find_repo
from vault_lint.model.paths import name_of
from vault_lint.model.sections import Datum, Figure, Items, Parts, Remark, Verbatim
from vault_lint.model.text import counted, decode, without_bom
from vault_lint.profiles.detection import CLAUDE_INDEX, LOADED_BYTES, LOADED_LINES
from vault_lint.profiles.mnemo.rules import IndexSize, measure
from vault_lint.profiles.mnemo.settings import MnemoSettings
from vault_lint.profiles.settings_files import (
    SettingsFile,
    dig,
    mapping,
    read_outside,
    settings_outside,
    string,
)
from vault_lint.profiles.survey import StatusInput
from vault_lint.rules.index_lines import loaded_lines, split_lines

_SETTINGS = ("settings.local.json", "settings.json")
_WINDOWS = range(100_000, 1_000_001)
_PLAN_CEILING = 200_000
_RESERVE = 33_000
_CURRENT_MAJOR = 12
_UPDATE = f"Update claude-mem to version {_CURRENT_MAJOR} or later, with /plugin update claude-mem."
_RESTART = "Older versions are still cached. Restart all Claude windows: their hooks may use one."


class Autocompact(NamedTuple):
    resolved: bool
    source: str
    window: int | None = None
    compacts_at: int | None = None
    reserve: int | None = None
    clamped: bool = False
    hint: str = ""


class AgentProject(NamedTuple):
    """The git repository that an agent works in."""

    top: Path
    common_dir: Path  # shared by its worktrees

    @property
    def main_folder(self) -> Path:
        return self.common_dir.parent if self.common_dir.name == ".git" else self.top


def _project_at(folder: Path) -> AgentProject | None:
    with suppress(GitError, OSError, ValueError):
        repo = find_repo(folder) if folder.is_absolute() and folder.is_dir() else None
        if repo and (common := repo.ask("rev-parse", "--git-common-dir")):
            return AgentProject(repo.top, (repo.top / common).resolve())
    return None


def _natural(name: str) -> list[tuple[int, str]]:
    return [(int(digits or -1), rest) for digits, rest in re.findall(r"([0-9]+)|([^0-9]+)", name)]


def _window(value: Any) -> int | None:
    text = str(value).strip()
    return int(text) if re.fullmatch(r"[0-9]{6,7}", text) and int(text) in _WINDOWS else None


class Claude:
    """Claude Code's config folder, as seen from a project."""

    def __init__(self, folder: Path, project: AgentProject | None) -> None:
        self._folder = Path(os.path.abspath(folder))
        self._project = project
        self.damage: list[str] = []  # of the files read so far

    def _read(self, file: Path) -> SettingsFile:
        found = settings_outside(file)
        if found.damage:
            self.damage.append(f"{found.path} {found.damage}")
        return found

    @cached_property
    def _settings(self) -> list[tuple[str, dict[str, Any]]]:
        """The scope ("project" or "user") and values of each settings file, nearest first."""
        found = []
        if project := self._project:
            for file in (project.top / ".claude" / name for name in _SETTINGS):
                if Path(os.path.realpath(file)).is_relative_to(project.top):
                    found.append(("project", self._read(file).values))
        return found + [("user", self._read(self._folder / name).values) for name in _SETTINGS]

    def _setting(self, key: str) -> tuple[str, Any]:
        return next(((owner, values[key]) for owner, values in self._settings if key in values), ("", None))

    @cached_property
    def _account(self) -> dict[str, Any]:
        """The values of `.claude.json`, which is in the folder, or beside it if it is named `.claude`."""
        inside = self._read(self._folder / ".claude.json")
        if inside.exists or self._folder.name != ".claude":
            return inside.values
        return self._read(self._folder.with_name(".claude.json")).values

    def claude_mem_versions(self) -> list[str]:
        """The cached versions of the plugin claude-mem."""
        try:
            cache = self._folder / "plugins/cache/thedotmack/claude-mem"
            return [entry.name for entry in cache.iterdir() if entry.is_dir()]
        except OSError:
            return []

    def memory_index(self, *, allow_custom: bool) -> Path | str:
        """The project's MEMORY.md, or the reason why it is unavailable."""
        if self._project is None:
            return "not_a_git_project"
        is_off = os.environ.get("CLAUDE_CODE_DISABLE_AUTO_MEMORY", "").lower() in ("1", "true")
        if is_off or self._setting("autoMemoryEnabled")[1] is False:
            return "auto_memory_disabled"
        owner, custom = self._setting("autoMemoryDirectory")
        if custom and (owner == "project" or not allow_custom):
            return "custom_memory_directory"
        main = self._project.main_folder
        known = mapping(self._account.get("projects"))
        listed = (Path(os.path.realpath(path)) for path in known if "\0" not in path)
        if {main, self._project.top}.isdisjoint(listed):
            return "claude_project_unverified"
        if custom:
            folders = [self._folder / os.path.expanduser(string(custom))]
        else:
            slugs = (re.sub(separators, "-", str(main)) for separators in (r"[/\\:]", r"[^A-Za-z0-9]"))
            folders = [self._folder / "projects" / slug / "memory" for slug in slugs]
        files = (folder / CLAUDE_INDEX for folder in folders)
        return next(filter(os.path.lexists, files), "no_memory")

    def autocompact(self) -> Autocompact:
        if self._setting("autoCompactEnabled")[1] is False:
            return Autocompact(False, "disabled", hint="autocompact is turned off")
        candidates = [("env", os.environ.get("CLAUDE_CODE_AUTO_COMPACT_WINDOW"))]
        candidates += [(owner, values.get("autoCompactWindow")) for owner, values in self._settings]
        usable = ((owner, size) for owner, value in candidates if (size := _window(value)))
        source, configured = next(usable, ("none", None))
        access = mapping(self._account.get("s1mAccessCache")).values()
        is_capped = bool(access) and all(dig(entry, "hasAccess") is False for entry in access)
        is_clamped = is_capped and configured is not None and configured > _PLAN_CEILING
        window = configured
        if is_clamped or (is_capped and configured is None):
            source, window = "ceiling", _PLAN_CEILING
        if window is None:
            hint = "no window is known, so the nudge can never fire; set autoCompactWindow"
            return Autocompact(False, source, hint=hint)
        reserve = min(_RESERVE, window // 4)
        hint = f"to compact at a given size, set the window {_RESERVE:,} tokens above it"
        if is_clamped:
            hint = f"this account's ceiling is {_PLAN_CEILING:,} tokens, so {configured:,} has no effect"
        return Autocompact(True, source, window, window - reserve, reserve, is_clamped, hint)


def _task_group_folders(text: str) -> Iterator[str]:
    """The folder of each task group that names exactly one before its first subsection."""
    groups: list[list[str]] = []
    is_preamble = in_html = False
    for line, is_code in loaded_lines(split_lines(without_bom(text))):
        in_html = bool(line.strip()) and (in_html or (not is_code and line.lstrip().startswith("<")))
        if is_code or in_html:
            continue
        if line.startswith(("# ", "## ")):
            is_preamble = line.startswith("# Task Group:")
            groups.append([])
        elif is_preamble and line.startswith("applies_to:"):
            groups[-1].append(line.removeprefix("applies_to:").strip())
    for lines in groups:
        if len(lines) == 1 and lines[0].startswith("cwd="):
            yield lines[0].removeprefix("cwd=").partition(";")[0].strip()


def _codex_memory(folder: Path, project: AgentProject | None) -> str:
    """Whether Codex has memory for the project: "available", or the reason why not."""
    if project is None:
        return "not_a_git_project"
    with suppress(OSError):
        text = decode(read_outside(folder / "memories/MEMORY.md") or b"")
        for path in dict.fromkeys(_task_group_folders(text)):
            if (other := _project_at(Path(path))) and other.common_dir == project.common_dir:
                return "available"
    return "codex_project_unverified"


class AgentSections:
    """A section is empty unless a flag names the agent's folder and the config turns it on."""

    def __init__(self, survey: StatusInput, settings: MnemoSettings) -> None:
        self._vault, self._settings = survey.vault, settings
        claude_dir, self._codex_dir = survey.request.claude_dir, survey.request.codex_dir
        self._project = _project_at(Path.cwd().resolve()) if claude_dir or self._codex_dir else None
        self._claude = Claude(claude_dir, self._project) if claude_dir else None

    def claude_mem(self) -> Parts:
        is_on = self._settings.probes_claude_mem
        if not (versions := self._claude.claude_mem_versions() if self._claude and is_on else []):
            return
        newest, advice = max(versions, key=_natural), []
        if (major := re.match(r"v?([0-9]+)", newest)) and int(major[1]) < _CURRENT_MAJOR:
            advice.append(_UPDATE)
        if stale := len(versions) - 1:
            advice.append(_RESTART)
        if advice:
            yield Figure("version", "Version", newest)
            yield Figure("stale", "Stale versions", stale)
            yield Remark(" ".join(advice), "warning")

    def cross_runtime(self) -> Parts:
        is_on = self._settings.probes_recall
        if self._claude:
            index = self._claude.memory_index(allow_custom=False) if is_on else "disabled"
            yield Figure("claude", "Claude memory", index if isinstance(index, str) else "available")
        if self._codex_dir:
            state = _codex_memory(self._codex_dir, self._project) if is_on else "disabled"
            yield Figure("codex", "Codex memory", state)

    def autocompact(self) -> Parts:
        if self._claude and self._settings.probes_autocompact:
            for key, value in self._claude.autocompact()._asdict().items():
                yield Figure(key, key.replace("_", " ").capitalize(), value)

    def memory_index(self) -> Parts:
        """The size of Claude Code's MEMORY.md with --claude-dir, or else of one in the vault."""
        own = [path for path in self._vault.notes if name_of(path) == CLAUDE_INDEX]
        found = self._claude.memory_index(allow_custom=True) if self._claude else None
        if isinstance(found, str):
            return Figure("state", "State", "unavailable"), Figure("reason", "Reason", found)
        if not found and not own:
            return ()
        data = None
        with suppress(OSError):
            data = read_outside(found) if found else self._vault.snapshot.read(min(own, key=len))
        return _size_of_index(data, self._settings.index_warn_bytes)

    def damage(self) -> Parts:
        """The settings files that could not be read. Call this last, as files are read only when needed."""
        if self._claude and self._claude.damage:
            yield Items("damaged_files", "", self._claude.damage)


def _size_of_index(data: bytes | None, warn_bytes: int) -> Parts:
    size = IndexSize() if data is None else measure(data, warn_bytes)
    if size.reasons:
        yield Figure("state", "State", "bloated", f"bloated ({size.explanation})", "warning")
    else:
        yield Figure("state", "State", "lean", tone="good")
    if size.loaded_bytes is not None and size.loaded_lines is not None:
        text = f"{size.loaded_bytes / 1024:.1f} KB, {counted(size.loaded_lines, 'line')}"
        yield Figure("loaded", "Loaded", {"bytes": size.loaded_bytes, "lines": size.loaded_lines}, text)
    yield Datum("raw", {"bytes": size.raw_bytes, "lines": size.raw_lines})
    yield Datum("limits", {"hard_bytes": LOADED_BYTES, "hard_lines": LOADED_LINES, "early_bytes": warn_bytes})
    yield Datum("reasons", list(size.reasons))
    if size.reasons:
        yield Remark(Verbatim("Move detail from `MEMORY.md` into topic files and an archive index."))
