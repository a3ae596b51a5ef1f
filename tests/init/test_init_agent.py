"""`init --agent`."""

import json
import re
import shlex

import pytest

from conversations import VAULT, run_with_stdin
from sandbox import Sandbox, posix_only
from vault_lint.agents.contracts import AGENTS

CLAUDE = ".claude/settings.json"
THEIRS = {"hooks": [{"type": "command", "command": "say done"}]}


@pytest.mark.parametrize("name", AGENTS)
def test_the_hooks_that_it_installs_work(box, home, name):
    said = box.commit(VAULT).run("init", "--agent", name).out
    assert "Read the schemas" not in said and ("/hooks in Codex" in said) == (name == "codex")
    settings = json.loads(box.read(AGENTS[name].settings))
    assert settings.get("version") == (1 if name == "cursor" else None)
    replies = []
    for event, [entry] in settings["hooks"].items():
        [hook] = [entry] if name == "cursor" else entry["hooks"]
        assert hook["timeout"] == (60_000 if name == "gemini" else 60)
        data = json.dumps({"hook_event_name": event, "session_id": "s"}).encode()
        replies.append(run_with_stdin(box, data, *hook["command"].split()[1:]).out)
        if len(replies) == 2:
            box.write({"Kiln.md": "Cold.\n"})
    assert ["Hub.md:1" in reply for reply in replies[:4]] == [False, False, True, True]
    before = box.tree()
    assert "has the hooks already" in box.run("init", "--agent", name).out
    assert (box.tree(), list(home.iterdir())) == (before, [])


@pytest.mark.parametrize(
    "text",
    [
        "",
        "{}",
        '{"hooks": {"Stop": []}, "n": 1.50}',
        json.dumps({"env": {"é": "}"}, "hooks": {"Stop": [THEIRS], "PreToolUse": [THEIRS]}}, indent="\t"),
        "\ufeff" + json.dumps({"hooks": {"PostToolUse": [THEIRS]}}, indent=4).replace("\n", "\r\n"),
    ],
)
def test_what_the_settings_have_is_kept_to_the_byte(box, text):
    box.write({**VAULT, CLAUDE: text}).run("init", "--agent", "claude")
    written = box.read(CLAUDE)
    signs = iter(written)
    assert all(sign in signs for sign in text)
    assert "\r" not in text or written.count("\n") == written.count("\r\n")
    old, new = (json.loads(one.removeprefix("\ufeff") or "{}") for one in (text, written))
    for event in AGENTS["claude"].events:
        assert "agent-hook claude" in json.dumps(new["hooks"][event].pop())
        old.setdefault("hooks", {}).setdefault(event, [])
    assert new == old


@pytest.mark.parametrize("text", ['{"a": 1, // mine\n}', "[]", '{"hooks": []}', '{"hooks": {"Stop": {}}}'])
def test_settings_that_it_cannot_add_to_are_left_to_the_user(box, text):
    said = box.write({**VAULT, CLAUDE: text}).run("init", "--agent", "claude").out
    assert box.read(CLAUDE) == text and "Add this yourself" in said and "agent-hook claude" in said
    assert ("not plain JSON (line 1" if "//" in text else "usual shape") in said


def test_nothing_goes_into_the_home_folder(home):
    box = Sandbox(home).write({f"notes/{path}": text for path, text in VAULT.items()})
    box.run("init", "--agent", "claude", "--vault", "notes")
    assert f"notes/{CLAUDE}" in box.tree()
    assert "Wrote nothing for Claude Code" in box.write(VAULT).run("init", "--agent", "claude").out
    assert not (home / ".claude").exists()


def test_a_dry_run_writes_nothing(box):
    before = box.commit(VAULT).tree()
    assert "SKILL.md" in box.run("init", "--agent", "gemini", "--dry-run").out and box.tree() == before


def test_the_skills_commands_run(box):
    note = "---\nold: 1\n---\n## Old title\n\n## Other\n\n#old [[Old name]] [[Old]] [[Note#Old title]]\n"
    others = dict.fromkeys(["Old.md", "New.md", "Inbox/A.md", "Copy.md", "Kept.md"], "Text.\n")
    box.commit({**VAULT, "Note.md": note, **others})
    box.run("init", "--agent", "codex", "--agent", "cursor")
    skill = box.read(".agents/skills/vault-lint/SKILL.md")
    assert re.match(r"---\nname: vault-lint\ndescription: [^:\n]{1,1024}\n---\n", skill)
    box.commit({})
    commands = re.findall(r"\| `vault-lint (.*)` \|", skill)
    assert {"mv", "rename", "fix", "status"} <= {command.split()[0] for command in commands}
    for command in commands:
        if command.startswith("rename link"):
            box.write({"Folder/New.md": "Text.\n", "Note.md": note.replace("## Other", "## New title")})
        outcome = box.run(*shlex.split(command))
        assert outcome.code in (0, 1), (command, outcome.err)
        box.git("reset", "-q", "--hard")
        box.git("clean", "-qdf")


@posix_only
def test_settings_behind_a_symlinked_folder_are_not_read(box, tmp_path):
    (tmp_path / "elsewhere").mkdir()
    (tmp_path / "elsewhere/settings.json").write_text('{"token": "secret"}')
    (box.commit({"A.md": ""}).root / ".claude").symlink_to(tmp_path / "elsewhere")
    printed = box.run("init", "--agent", "claude", "--dry-run").out
    assert "symlink" in printed and "secret" not in printed
