"""From an agent's event to its reply. Outside a vault, this loads nothing else."""

import json
import os
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import chdir, suppress
from pathlib import Path
from typing import Any

from vault_lint.agents.contracts import Agent, Reply
from vault_lint.model.errors import VaultLintError
from vault_lint.model.paths import MARKERS, folders_to_search, home_folder, is_marked

_MAX_FOLDERS = 200  # that are looked into, so that a large project without a vault does not wait
# These change no file. Some agents call the hook after every tool.
_READING_TOOLS = ("Read", "Grep", "Glob", "WebFetch", "WebSearch", "TodoWrite", "read_file", "glob")


def answer(
    agent: Agent, data: bytes, vaults: Sequence[Path], print_error: Callable[[str], None]
) -> Reply | None:
    """Return the reply, or None. Our own failure is printed and shown to the user, and never blocks."""
    try:
        event = json.loads(data)
    except (ValueError, RecursionError):
        event = None
    if not isinstance(event, dict):
        print_error(f"agent-hook reads one JSON object on stdin, as {agent.title} sends it")
        return agent.silence.get("tool")
    name = _text(event, "hook_event_name")
    if (moment := agent.events.get(name)) is None:
        return agent.silence.get("tool")
    try:
        if text := _text_for_model(agent, event, name, vaults):
            return agent.reply(name, text)
    except Exception as error:
        cause = str(error) if isinstance(error, VaultLintError | OSError) else f"internal error: {error!r}"
        print_error(problem := f"the notes were not checked: {cause}")
        if agent.notice_key and moment in ("start", "stop"):
            from vault_lint.reports.terminal import printable

            return {agent.notice_key: printable(f"vault-lint: {problem}")[:1000]}
    return agent.silence.get(moment)


def _text(fields: Any, key: str) -> str:
    value = fields.get(key) if isinstance(fields, dict) else None
    return value if isinstance(value, str) else ""


def _text_for_model(agent: Agent, event: dict[str, Any], name: str, given: Sequence[Path]) -> str:
    moment = agent.events[name]
    if moment == "tool" and _text(event, "tool_name") in _READING_TOOLS:
        return ""
    if moment == "stop" and (event.get(agent.held_key) or event.get("status") in ("aborted", "error")):
        return ""
    roots = event.get("workspace_roots")
    named = [_text(event, "cwd"), *(roots if isinstance(roots, list) else ())]
    folders = [Path(path) for path in named if isinstance(path, str) and os.path.isdir(path)] or [Path.cwd()]
    vaults = [_named_vault(agent, vault, folders[0]) for vault in given] or _vaults(agent, event, folders)
    if not vaults:
        return ""
    from vault_lint.agents.conversation import new_problems
    from vault_lint.workspace.workspace import Options, saving

    conversation = f"{agent.title} {_text(event, agent.id_key) or _text(event, 'session_id')}"
    # The model reads paths from that folder.
    with (
        chdir(folders[0]),
        saving(Options(vault=vaults[0] if len(given) == 1 else None, parallel=True)) as options,
    ):
        if not (found := list(new_problems(vaults, conversation, moment, options))):
            return ""
        from vault_lint.agents.message import message

        return message(found, agent.max_bytes, is_stopping=moment == "stop")


def _named_vault(agent: Agent, vault: Path, here: Path) -> Path:
    """Return the folder of --vault. It starts at the project, which the agent's shell may have left."""
    projects = [Path(project)] if (project := os.environ.get(agent.project_variable)) else []
    projects += [folder for folder in folders_to_search(here.resolve()) if (folder / agent.settings).exists()]
    places = (project / vault for project in projects)
    return next(filter(Path.is_dir, places), vault).resolve(strict=True)


def _vaults(agent: Agent, event: dict[str, Any], folders: list[Path]) -> list[Path]:
    """Return the vaults that the agent works in, without git and without loading the engine."""
    found = [vault for folder in folders for vault in _vaults_of_project(folder)]
    if not found and (project := os.environ.get(agent.project_variable)):
        found = _vaults_of_project(Path(project))
    if written := _text(event.get("tool_input"), "file_path"):
        found += _vault_around((folders[0] / written).parent)
    return list(dict.fromkeys(found))


def _vault_around(path: Path) -> list[Path]:
    """Return the nearest marked folder at or above the path, if there is one."""
    return [*filter(is_marked, folders_to_search(Path(os.path.realpath(path))))][:1]


def _vaults_of_project(folder: Path) -> list[Path]:
    """Return the vault around the folder, or else those in its repository, or else those below it."""
    if around := _vault_around(folder):
        return around
    folder = Path(os.path.realpath(folder))
    top = next((above for above in folders_to_search(folder) if os.path.lexists(above / ".git")), folder)
    return [] if home_folder().is_relative_to(top) else list(_marked_below(top))


def _marked_below(top: Path) -> Iterator[Path]:
    pending = deque([str(top)])
    for _ in range(_MAX_FOLDERS):
        if not pending:
            return
        with suppress(OSError), os.scandir(folder := pending.popleft()) as scan:
            entries = {entry.name: entry for entry in scan}
            if not entries.keys().isdisjoint(MARKERS):
                yield Path(folder)
            else:
                pending += sorted(
                    entry.path
                    for name, entry in entries.items()
                    if name[0] != "." and name != "node_modules" and entry.is_dir(follow_symlinks=False)
                )
    if pending:
        yield from _marked_in_git(top)


def _marked_in_git(top: Path) -> list[Path]:
    """Return the folders with a tracked marker. Git's index knows them without a walk."""
    from vault_lint.files.repo import GitError, find_repo, split_paths

    patterns = [f":(glob)**/{marker}{inside}" for marker in MARKERS for inside in ("", "/**")]
    try:
        if not (repo := find_repo(top)):
            return []
        paths = split_paths(repo.run("--no-literal-pathspecs", "ls-files", "-z", "--", *patterns))
    except GitError:
        return []
    folders = {
        top / path.partition("/.")[0] for path in paths if path[0] != "." and "node_modules/" not in path
    }
    return sorted(filter(is_marked, folders))
