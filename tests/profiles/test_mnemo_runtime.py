"""The probes, on agent folders built in the scratch home."""

import json
import re

import pytest

from sandbox import Sandbox, posix_only
from vault_lint.profiles.mnemo.rules import measure

GATES = {
    "cascade": {"claude_mem": {"enabled": True}},
    "recall": {"runtimeMemory": {"enabled": True}},
    "hooks": {"autocompactNudge": True},
}
CAPPED = {"s1mAccessCache": {"org": {"hasAccess": False}}}


@pytest.fixture
def claude(box, home):
    box.commit({".mnemo/config.json": json.dumps(GATES), "Atom — A.md": ""})
    memory = f"projects/{re.sub(r'[^A-Za-z0-9]', '-', str(box.root))}/memory/MEMORY.md"
    account = json.dumps({"projects": {str(box.root): {}}})
    return Sandbox(home / ".claude").write({memory: "secret\n" * 201, "../.claude.json": account})


@pytest.fixture
def probe(claude, status):
    return lambda **where: status("--claude-dir", claude.root, **where)["sections"]


@pytest.mark.parametrize(
    ("text", "loaded"),
    [
        ("\ufeff---\r\na: b\r\n...\r\nx\r\n", "x\r\n"),
        ("---\nunclosed\n", ""),
        ("a\n   <!-- one\ntwo --> three\n\nb <!-- c -->\n    <!-- d\n", "a\n\nb <!-- c -->\n    <!-- d\n"),
        ("a\n<!-- unclosed\nb\n", "a\n"),
        ("````\n```\n<!-- a -->\n````\n<!-- b -->\né", "````\n```\n<!-- a -->\n````\né"),
        ("<!--\n```\n-->\n<!-- a -->\n", ""),
    ],
)
def test_what_is_loaded(text, loaded):
    size = measure(text.encode(), 22_528)
    assert (size.loaded_bytes, size.loaded_lines) == (len(loaded.encode()), len(loaded.splitlines()))


@pytest.mark.parametrize(
    ("line", "times", "reasons"),
    [
        (b"x", 22_528, ()),
        (b"x", 25_000, ("early_byte_threshold",)),
        (b"x", 25_001, ("hard_byte_limit", "early_byte_threshold")),
        (b"\n", 200, ()),
        (b"\n", 201, ("hard_line_limit",)),
        (b"x", 262_145, ("uninspectable_index",)),
    ],
)
def test_limits(line, times, reasons):
    assert measure(line * times, 22_528).reasons == reasons


def test_nothing_is_probed_without_a_flag(claude, status):
    sections = status("--profile", "mnemo", env={"CLAUDE_CONFIG_DIR": str(claude.root)})["sections"]
    assert sections.keys().isdisjoint({"claude_mem", "cross_runtime", "autocompact", "memory_index"})


def test_the_memory_index_is_measured_and_never_shown(probe):
    sections = probe()
    assert sections["memory_index"]["loaded"] == {"bytes": 7 * 201, "lines": 201}
    assert (sections["memory_index"]["state"], sections["cross_runtime"]["claude"]) == (
        "bloated",
        "available",
    )
    assert "secret" not in json.dumps(sections)


def test_when_there_is_no_memory_index(box, claude, probe):
    claude.write({"settings.json": '{"autoMemoryDirectory": "~/mine"}', "../mine/MEMORY.md": "x\n"})
    assert (probe()["memory_index"]["state"], probe()["cross_runtime"]["claude"]) == (
        "lean",
        "custom_memory_directory",
    )
    claude.write({"../.claude.json": "{}"})
    assert probe()["memory_index"]["reason"] == "claude_project_unverified"
    box.write({".claude/settings.json": '{"autoMemoryDirectory": "~/mine"}'})
    assert probe()["memory_index"]["reason"] == "custom_memory_directory"
    claude.write({"settings.json": '{"autoMemoryEnabled": false}'})
    assert probe()["memory_index"]["reason"] == "auto_memory_disabled"


def test_the_config_gates_the_probes(box, claude, probe):
    claude.write({"plugins/cache/thedotmack/claude-mem/9.0.0/x": ""})
    box.write({".mnemo/config.json": "{}"})
    sections = probe()
    assert sections["cross_runtime"] == {"claude": "disabled"}
    assert sections.keys().isdisjoint({"claude_mem", "autocompact"})


@pytest.mark.parametrize(
    ("versions", "warning"),
    [
        ((), None),
        (("12.0.0",), None),
        (("11.9.0",), {"version": "11.9.0", "stale": 0}),
        (("9.1.0", "12.10.0", "12.9.0"), {"version": "12.10.0", "stale": 2}),
    ],
)
def test_claude_mem(claude, probe, versions, warning):
    claude.write({f"plugins/cache/thedotmack/claude-mem/{version}/x": "" for version in versions})
    assert probe().get("claude_mem") == warning


@pytest.mark.parametrize(
    ("user", "project", "variable", "account", "wanted"),
    [
        (None, None, "", {}, ["none", None, None, False]),
        (333_000, None, "", {}, ["user", 333_000, 300_000, False]),
        (333_000, 100_000, "", {}, ["project", 100_000, 75_000, False]),
        (333_000, 99_999, "1000001", {}, ["user", 333_000, 300_000, False]),
        (333_000, None, "500000", {}, ["env", 500_000, 467_000, False]),
        (333_000, None, "", CAPPED, ["ceiling", 200_000, 167_000, True]),
        (None, None, "", CAPPED, ["ceiling", 200_000, 167_000, False]),
    ],
)
def test_autocompact(box, claude, probe, user, project, variable, account, wanted):
    claude.write(
        {"settings.json": json.dumps({"autoCompactWindow": user}), ".claude.json": json.dumps(account)}
    )
    box.write({".claude/settings.local.json": json.dumps({"autoCompactWindow": project})})
    found = probe(env={"CLAUDE_CODE_AUTO_COMPACT_WINDOW": variable})["autocompact"]
    assert [found[key] for key in ("source", "window", "compacts_at", "clamped")] == wanted
    assert found["resolved"] == (wanted[1] is not None)


def test_autocompact_turned_off(claude, probe):
    claude.write({"settings.json": '{"autoCompactEnabled": false, "autoCompactWindow": 300000}'})
    assert [probe()["autocompact"][key] for key in ("resolved", "source")] == [False, "disabled"]


@posix_only
def test_project_settings_are_not_followed_out_of_the_repository(box, home, probe):
    Sandbox(home).write({"other/settings.json": '{"autoCompactWindow": 300000}'})
    (box.root / ".claude").symlink_to(home / "other")
    assert probe()["autocompact"]["resolved"] is False


@pytest.mark.parametrize(
    ("text", "is_available"),
    [
        ("# Task Group: kiln\napplies_to: cwd={here}\n## Task\napplies_to: cwd=/", True),
        ("# Task Group: kiln\napplies_to: cwd={worktree}; reuse freely", True),
        ("# Task Group: kiln\napplies_to: cwd={home}", False),
        ("# Task Group: kiln\napplies_to: cwd={here}\napplies_to: cwd={here}", False),
        ("# Task Group: kiln\n## Task\napplies_to: cwd={here}", False),
        ("# Task Group: kiln\n```\napplies_to: cwd={here}\n```\n<div>\napplies_to: cwd={here}", False),
    ],
)
def test_codex_memory(box, home, claude, status, text, is_available):
    box.git("worktree", "add", "-q", str(home / "worktree"))
    text = text.format(here=box.root, worktree=home / "worktree", home=home)
    codex = Sandbox(home / ".codex").write({"memories/MEMORY.md": text})
    found = status("--codex-dir", codex.root)["sections"]["cross_runtime"]
    assert found == {"codex": "available" if is_available else "codex_project_unverified"}


def test_a_damaged_settings_file_is_listed(box, home, status):
    (home / "settings.json").write_text('{"autoMemoryEnabled": false,}')
    box.commit({"Atom — A.md": ""})
    [damage] = status("--claude-dir", home)["sections"]["agent_settings"]["damaged_files"]
    assert damage.endswith("settings.json is not valid JSON: remove the comma after the last item")
