"""How each agent calls its hooks, and what reply it expects. See docs/agents.md."""

from collections.abc import Mapping
from typing import Any, Literal, NamedTuple

Moment = Literal["start", "prompt", "tool", "stop"]
Reply = Mapping[str, Any]


class Agent(NamedTuple):
    title: str
    settings: str  # the project's file that lists its hooks
    events: Mapping[str, Moment]
    writing_tools: str  # a pattern for the tools that can change files; "" is every tool
    skills: str = ".agents/skills"
    max_bytes: int = 6000  # of what the model is told at once
    timeout: int = 60  # in the agent's own unit
    project_variable: str = ""  # names the project's folder, which the agent's shell may have left
    id_key: str = "session_id"
    context_key: str = ""  # takes the text after a tool; "" is hookSpecificOutput.additionalContext
    decision: str = "block"  # keeps it from stopping; "" if the text alone does
    hold_key: str = "reason"
    held_key: str = "stop_hook_active"  # set if a hook has kept this turn going already
    notice_key: str = "systemMessage"  # shown to the user, and not to the model
    silence: Mapping[Moment, Reply] = {}  # where it expects an answer, even an empty one
    flat_settings: Reply | None = None  # what else the file needs, if its hooks are not in groups
    first_use: str = ""  # what the user must do before the hooks run

    def reply(self, event: str, text: str) -> Reply:
        if self.events[event] == "stop":
            return ({"decision": self.decision} if self.decision else {}) | {self.hold_key: text}
        if self.context_key:
            return {self.context_key: text}
        return {"hookSpecificOutput": {"hookEventName": event, "additionalContext": text}}


_USUAL_EVENTS: dict[str, Moment] = {
    "SessionStart": "start",
    "UserPromptSubmit": "prompt",
    "PostToolUse": "tool",
    "Stop": "stop",
}

AGENTS = {
    "claude": Agent(
        "Claude Code",
        ".claude/settings.json",
        {**_USUAL_EVENTS, "PostToolUseFailure": "tool"},  # a command that fails may have written too
        "Write|Edit|MultiEdit|Bash|PowerShell|mcp__.*",
        skills=".claude/skills",
        max_bytes=9000,
        project_variable="CLAUDE_PROJECT_DIR",
    ),
    "codex": Agent(
        "Codex",
        ".codex/hooks.json",
        _USUAL_EVENTS,
        "Bash|apply_patch|Edit|Write|mcp__.*",
        first_use="Trust the new hooks with /hooks in Codex, which skips them until then.",
    ),
    "gemini": Agent(
        "Gemini CLI",
        ".gemini/settings.json",
        {"SessionStart": "start", "BeforeAgent": "prompt", "AfterTool": "tool", "AfterAgent": "stop"},
        "write_file|replace|run_shell_command|mcp_.*",
        timeout=60_000,
        project_variable="GEMINI_PROJECT_DIR",
        decision="deny",
        silence={"start": {}, "prompt": {}, "tool": {}, "stop": {}},
    ),
    "cursor": Agent(
        "Cursor",
        ".cursor/hooks.json",
        {"sessionStart": "start", "beforeSubmitPrompt": "prompt", "postToolUse": "tool", "stop": "stop"},
        "",
        id_key="conversation_id",
        context_key="additional_context",
        decision="",
        hold_key="followup_message",
        held_key="loop_count",
        notice_key="",
        silence={"start": {}, "prompt": {"continue": True}, "tool": {}, "stop": {}},
        flat_settings={"version": 1},
    ),
}
