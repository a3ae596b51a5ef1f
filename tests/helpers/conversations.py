"""Play an agent's side of its hooks."""

import io
import json
import sys

import pytest

from vault_lint.agents.contracts import AGENTS

VAULT = {
    ".obsidian/app.json": "{}",
    "Hub.md": "[[Kiln#Heat]]\n[[Old ghost]]\n",
    "Kiln.md": "## Heat\n\nHot.\n",
}


def run_with_stdin(box, data, *args, **where):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))
        return box.run(*args, **where)


class Chat:
    def __init__(self, box, agent="claude", name="one", cwd=".", args=()):
        self.box, self.agent, self.name, self.cwd, self.args = box, agent, name, cwd, args

    def event(self, moment, **fields):
        name = next(name for name, its in AGENTS[self.agent].events.items() if its == moment)
        folder = str(self.box.root / self.cwd)
        common = {"session_id": self.name, "cwd": folder}
        if self.agent == "cursor":
            common = {"conversation_id": self.name, "workspace_roots": [folder]}
        return json.dumps({"hook_event_name": name, **common, **fields}).encode()

    def send(self, moment, **fields):
        outcome = run_with_stdin(self.box, self.event(moment, **fields), "agent-hook", self.agent, *self.args)
        assert (outcome.code, outcome.err) == (0, "")
        return outcome.json if outcome.out else {}

    def start(self):
        assert self.send("start") == {}
        return self

    def tool(self, files=None, **fields):
        """What Claude Code's model is told after these writes."""
        self.box.write(files or {})
        return self.send("tool", **fields).get("hookSpecificOutput", {}).get("additionalContext", "")

    def stop(self, **fields):
        return self.send("stop", **fields).get("reason", "")
