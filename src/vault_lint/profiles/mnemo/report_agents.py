"""The parts of mnemo's report that are about agents rather than notes."""

from pathlib import Path

from vault_lint.common.sections import Block, Datum, Figure, Figures, Items, Remark, Section, Verbatim
from vault_lint.model.paths import name_of
from vault_lint.model.text import counted
from vault_lint.profiles.mnemo import agents
from vault_lint.profiles.mnemo.index import HARD_BYTES, HARD_LINES, INDEX_NAME, IndexSize, measure
from vault_lint.profiles.mnemo.settings import MnemoSettings
from vault_lint.profiles.settings_files import read_outside
from vault_lint.profiles.survey import Survey


class AgentSections:
    """Each section appears only if a flag names the agent's folder and the config turns it on."""

    def __init__(self, survey: Survey, settings: MnemoSettings) -> None:
        self._vault, self._settings = survey.vault, settings
        claude_dir, self._codex_dir = survey.request.claude_dir, survey.request.codex_dir
        self._project = agents.project_at(Path.cwd().resolve()) if claude_dir or self._codex_dir else None
        self._claude = agents.Claude(claude_dir, self._project) if claude_dir else None

    def claude_mem(self) -> list[Section]:
        found = self._claude.claude_mem() if self._claude and self._settings.probes_claude_mem else None
        if not found or not (found.stale or found.is_old):
            return []
        lines = [Figure("version", "Version", found.version), Figure("stale", "Stale versions", found.stale)]
        update = (
            f"Update claude-mem to version {agents.CURRENT_MAJOR} or later, with /plugin update claude-mem."
        )
        restart = "Older versions are still cached. Restart all Claude windows: their hooks may use one."
        advice = [update] * found.is_old + [restart] * bool(found.stale)
        return [Section("claude_mem", "claude-mem", [Figures(lines), Remark(" ".join(advice), "warning")])]

    def cross_runtime(self) -> list[Section]:
        is_on = self._settings.probes_recall
        reasons = {}
        if self._claude:
            index = self._claude.memory_index(allow_custom=False) if is_on else "disabled"
            reasons["claude"] = index if isinstance(index, str) else "available"
        if self._codex_dir:
            reasons["codex"] = agents.codex_memory(self._codex_dir, self._project) if is_on else "disabled"
        lines = [Figure(name, f"{name.title()} memory", reason) for name, reason in reasons.items()]
        return [Section("cross_runtime", "Cross-runtime recall", [Figures(lines)])] if lines else []

    def autocompact(self) -> list[Section]:
        if not self._claude or not self._settings.probes_autocompact:
            return []
        values = self._claude.autocompact()._asdict()
        lines = [
            Figure(
                key,
                key.replace("_", " ").capitalize(),
                value,
                ("no", "yes")[value] if type(value) is bool else None,
            )
            for key, value in values.items()
        ]
        return [Section("autocompact", "Autocompact window", [Figures(lines)])]

    def damage(self) -> list[Section]:
        """The settings files that could not be read. Call this last, as files are read only when needed."""
        files = self._claude.damage if self._claude else []
        blocks = [Items("damaged_files", "", files)]
        return [Section("agent_settings", "Ignored settings", blocks)] if files else []

    def memory_index(self) -> list[Section]:
        """The size of Claude Code's MEMORY.md with --claude-dir, or else of one in the vault."""
        limit = self._settings.index_warn_bytes
        own = [path for path in self._vault.notes if name_of(path) == INDEX_NAME]
        found = self._claude.memory_index(allow_custom=True) if self._claude else None
        blocks: list[Block]
        try:
            if isinstance(found, str):
                blocks = [
                    Figures([Figure("state", "State", "unavailable"), Figure("reason", "Reason", found)])
                ]
            elif found:
                data = read_outside(found)
                blocks = _size_blocks(IndexSize() if data is None else measure(data, limit), limit)
            elif own:
                blocks = _size_blocks(measure(self._vault.snapshot.read(min(own, key=len)), limit), limit)
            else:
                return []
        except OSError:
            blocks = _size_blocks(IndexSize(), limit)
        return [Section("memory_index", "Memory index", blocks)]


def _size_blocks(size: IndexSize, warn_bytes: int) -> list[Block]:
    state = f"bloated ({size.explanation})" if size.reasons else "lean"
    lines = [Figure("state", "State", state.split()[0], state, "warning" if size.reasons else "good")]
    if size.loaded_bytes is not None and size.loaded_lines is not None:
        loaded = {"bytes": size.loaded_bytes, "lines": size.loaded_lines}
        text = f"{size.loaded_bytes / 1024:.1f} KB, {counted(size.loaded_lines, 'line')}"
        lines.append(Figure("loaded", "Loaded", loaded, text))
    advice = Remark(Verbatim("Move detail from `MEMORY.md` into topic files and an archive index."))
    return [
        Figures(lines),
        Datum("raw", {"bytes": size.raw_bytes, "lines": size.raw_lines}),
        Datum("limits", {"hard_bytes": HARD_BYTES, "hard_lines": HARD_LINES, "early_bytes": warn_bytes}),
        Datum("reasons", list(size.reasons)),
        *([advice] if size.reasons else []),
    ]
