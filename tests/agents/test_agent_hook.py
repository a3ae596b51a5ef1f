"""What a coding agent is told, and when."""

import contextlib
import json
import os
import re
import shlex
import shutil
import sqlite3
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from conversations import VAULT, Chat, run_with_stdin
from sandbox import Sandbox, posix_only
from vault_lint.agents import record
from vault_lint.agents.contracts import AGENTS
from vault_lint.agents.hook import answer
from vault_lint.workspace import checker

RETITLED = {"Kiln.md": "## Warmth\n\nHot.\n"}
PROSE = "".join(f"Line {number} of a note that says a good deal about clay.\n" for number in range(40))
FAULTY = PROSE + "[[Ghost]]\n"


def places(text):
    return sorted(re.findall(r"([\w/]+\.md:\d+)", text))


def count_rows(box, table):
    [file] = box.root.glob("**/conversations/*.sqlite")
    with contextlib.closing(sqlite3.connect(file)) as database:
        return database.execute(f"SELECT count(*) FROM {table}").fetchone()[0]


@pytest.mark.parametrize("in_git", [True, False])
def test_the_model_hears_once_of_what_it_broke_in_any_note(box, in_git):
    (box.commit if in_git else box.write)(VAULT).write({"Draft.md": "![[earlier.png]]\n"})
    chat = Chat(box).start()
    assert chat.tool({"Fine.md": "[[Kiln]]\n"}) == ""
    assert places(chat.tool(RETITLED)) == ["Hub.md:1"]
    before = box.tree()
    assert chat.tool() == ""
    assert places(chat.stop()) == ["Hub.md:1"]
    assert box.tree() == before
    assert chat.tool(VAULT) == ""
    assert places(chat.tool(RETITLED)) == ["Hub.md:1"]


def test_each_agent_gets_its_own_replies(box):
    chats = {name: Chat(box.write(VAULT), name).start() for name in AGENTS}
    box.write(RETITLED)

    def shape(reply):
        return json.loads(re.sub(r'"vault-lint: (\\.|[^"])*Hub\.md:1(\\.|[^"])*"', '"…"', json.dumps(reply)))

    def context(event):
        return {"hookSpecificOutput": {"hookEventName": event, "additionalContext": "…"}}

    assert {name: (shape(chat.send("tool")), shape(chat.send("stop"))) for name, chat in chats.items()} == {
        "claude": (context("PostToolUse"), {"decision": "block", "reason": "…"}),
        "codex": (context("PostToolUse"), {"decision": "block", "reason": "…"}),
        "gemini": (context("AfterTool"), {"decision": "deny", "reason": "…"}),
        "cursor": ({"additional_context": "…"}, {"followup_message": "…"}),
    }


def test_links_to_unwritten_notes_wait_until_it_stops(box):
    chat = Chat(box.write(VAULT)).start()
    assert chat.tool({"New.md": "[[Glaze recipes]]\n[soon](Wheel%20throwing.md)\n[[Slip casting]]\n"}) == ""
    assert chat.tool({"Slip casting.md": "Text.\n"}) == ""
    assert places(chat.stop()) == ["New.md:1", "New.md:2"]
    assert places(chat.tool({"Typo.md": "[[Slip castng]]\n"})) == ["Typo.md:1"]


def test_it_is_held_once_and_only_for_errors(box):
    chat = Chat(box.write({**VAULT, ".vault-lint.toml": '[rules]\nbroken-heading = "warning"\n'})).start()
    assert "warning[broken-heading]" in chat.tool(RETITLED)
    assert chat.stop() == ""
    box.write({"A.md": "[[Nowhere at all]]\n"})
    assert chat.stop(stop_hook_active=True) == ""
    assert places(chat.stop()) == ["A.md:1"]
    assert chat.stop() == ""
    box.write({"B.md": "![[none.png]]\n"})
    assert places(chat.stop()) == ["A.md:1", "B.md:1"]


@pytest.mark.parametrize("fields", [{"loop_count": 1}, {"status": "aborted"}])
def test_cursor_is_not_held_again_or_against_its_user(box, fields):
    chat = Chat(box.write(VAULT), "cursor").start()
    box.write(RETITLED)
    assert chat.send("stop", **fields) == {}
    assert chat.send("stop", status="completed", loop_count=0)


def test_a_deleted_notes_links_are_errors_at_once(box):
    chat = Chat(box.write({**VAULT, ".vault-lint.toml": 'unwritten-links = "info"\n'})).start()
    told = chat.tool({"Kiln.md": None, "Hub.md": VAULT["Hub.md"] + "More.\n"})
    assert "Hub.md:1: error" in told and "Kiln.md was deleted" in told
    assert places(chat.stop()) == ["Hub.md:1"]


@pytest.mark.parametrize("in_git", [True, False])
@pytest.mark.parametrize(
    "change",
    [
        {"notes/Kiln.md": None, "notes/-It's an oven.md": VAULT["Kiln.md"]},
        {"notes/raku-kiln.md": "Hot.\n", "notes/A.md": "[[Raku Kiln]]\n"},
    ],
)
def test_the_command_that_it_is_given_repairs(box, in_git, change):
    (box.commit if in_git else box.write)({f"notes/{path}": text for path, text in VAULT.items()})
    chat = Chat(box).start()
    [command] = re.findall(r"Repair: `vault-lint (.*)`", chat.tool(change))
    assert box.run(*shlex.split(command)).code in (0, 1)
    assert chat.stop() == ""


@pytest.mark.parametrize("cwd", [".", "a"])
def test_each_spelling_of_a_moved_notes_name_gets_a_command(box, cwd):
    links = {"a/A.md": "[k](../b/Kiln.md) [[Kiln]]\n", "b/B.md": "[k](Kiln.md) [[b/Kiln#Heat]] [[Kiln]]\n"}
    box.write({".obsidian/app.json": "{}", "b/Kiln.md": VAULT["Kiln.md"], **links})
    chat = Chat(box, cwd=cwd).start()
    told = chat.tool({"b/Kiln.md": None, "c/Oven.md": VAULT["Kiln.md"]})
    for command in re.findall(r"Repair: `vault-lint (.*)`", told):
        box.run(*shlex.split(command), cwd=cwd)
    assert box.findings() == []


def test_a_new_namesake_is_named_as_the_cause(box):
    chat = Chat(box.write({".obsidian/app.json": "{}", "A.md": "[[Kiln]]\n", "long/Kiln.md": "A\n"})).start()
    assert "x/Kiln.md is new" in chat.tool({"x/Kiln.md": "B\n"})


# Each is a vault, the steps of a conversation, and the places of the errors that it answers for.
HISTORIES = {
    "move": ({"A.md": FAULTY}, [{"A.md": None, "x/B.md": FAULTY}], []),
    "move twice": ({"A.md": FAULTY}, [{"A.md": None, "B.md": FAULTY}, {"B.md": None, "C.md": FAULTY}], []),
    "move back": ({"A.md": FAULTY}, [{"A.md": None, "B.md": FAULTY}, {"B.md": None, "A.md": FAULTY}], []),
    "copy, then delete": ({"A.md": FAULTY}, [{"B.md": "# B\n" + FAULTY}, {"A.md": None}], []),
    "delete, then write": ({"A.md": FAULTY}, [{"A.md": None}, {"B.md": FAULTY[300:]}], []),
    "move and rewrite": ({"A.md": FAULTY}, [{"A.md": None, "x/A.md": "[[Ghost]]\n"}], []),
    "move and break": ({"A.md": FAULTY}, [{"A.md": None, "B.md": "![[a.png]]\n" + FAULTY}], ["B.md:1"]),
    "another note": ({"A.md": FAULTY}, [{"A.md": None, "B.md": "A [[Ghost]]\n"}], ["B.md:1"]),
    "extract a section": ({"A.md": FAULTY}, [{"B.md": "[[Ghost]]\n"}, {"A.md": PROSE}], []),
    "copy": ({"A.md": FAULTY}, [{"B.md": FAULTY}], ["B.md:41"]),
    "one more alike": ({"A.md": FAULTY}, [{"A.md": "See [[Ghost]].\n" + FAULTY}], ["A.md:1"]),
    "target moves": (
        {"A.md": "[[B#No]]\n", "B.md": PROSE},
        [{"A.md": "[[C#No]]\n", "B.md": None, "C.md": PROSE + "More.\n"}],
        [],
    ),
    "dead path is rewritten": (
        {"A.md": PROSE + "[a](y/no.md)\n"},
        [{"A.md": None, "x/A.md": PROSE + "[a](../y/no.md)\n"}],
        [],
    ),
    "dead in a new way": ({"A.md": "[[Ghost#Part]]\n"}, [{"Ghost.md": "Text.\n"}], []),
    "frontmatter is repaired": (
        {"A.md": '---\na: b: c\nup: "[[Ghost]]"\n---\n'},
        [{"A.md": '---\na: b\nup: "[[Ghost]]"\nto: "[[Spectre]]"\n---\n'}],
        ["A.md:4"],
    ),
    "a rule is made serious": (
        {"A.md": "%% [[Ghost]] %%\n"},
        [{".vault-lint.toml": '[rules]\ncommented-link = "error"\n', "B.md": "%% [[Spectre]] %%\n"}],
        ["B.md:1"],
    ),
    "a list grows": (
        {
            ".vault-lint.toml": '[[schemas]]\nfiles = "A.md"\nschema = "s.json"\n',
            "s.json": '{"properties": {"n": {"items": {"type": "number"}}}}',
            "A.md": "---\nn: [x]\n---\n",
        },
        [{"A.md": "---\nn: [1, x]\n---\n"}],
        [],
    ),
}


@pytest.mark.parametrize(("files", "steps", "expected"), HISTORIES.values(), ids=HISTORIES)
def test_what_is_old_agrees_with_the_gate(box, files, steps, expected):
    chat = Chat(box.commit({".obsidian/app.json": "{}", **files})).start()
    for step in steps:
        chat.tool(step)
    assert places(chat.stop()) == expected
    assert places(Chat(box, name="without a record").stop()) == expected
    gated = box.stage({}).report("--staged")
    assert [f"{one['path']}:{one['line']}" for one in gated if one["severity"] == "error"] == expected


def test_a_commit_or_a_restart_excuses_nothing(box):
    chat = Chat(box.commit(VAULT)).start()
    box.commit(RETITLED)
    assert places(chat.start().stop()) == ["Hub.md:1"]
    assert Chat(box, name="later").start().stop() == ""


def test_the_baseline_counts(box):
    chat = Chat(box.write(VAULT)).start()
    box.write(RETITLED).run("check", "--write-baseline")
    assert chat.stop() == ""


def test_what_the_user_breaks_between_turns_is_not_the_agents(box):
    chat = Chat(box.write(VAULT)).start()
    chat.tool(RETITLED)
    box.write({"Mine.md": FAULTY})
    assert chat.send("prompt") == {}
    assert chat.tool({"Mine.md": None, "Moved.md": FAULTY}) == ""
    assert places(chat.stop()) == ["Hub.md:1"]


def cloned(box):
    """Another clone, from which the sandbox pulls."""
    remote = Sandbox(box.root.parent / "remote")
    remote.git("clone", "-q", str(box.root), ".")
    box.git("remote", "add", "origin", str(remote.root))
    return remote


@pytest.mark.parametrize("how", ["--no-rebase", "--rebase"])
def test_what_a_pull_brings_is_not_the_agents(box, how):
    remote = cloned(box.commit(VAULT))
    chat = Chat(box).start()
    remote.commit({**RETITLED, "Theirs.md": "![[theirs.png]]\n"})
    box.commit({"Own.md": "![[own.png]]\n"}).git("pull", "-q", "--no-edit", how, "origin", "main")
    assert places(chat.tool()) == ["Own.md:1"]
    assert places(chat.tool({"Theirs.md": "![[theirs.png]]\n![[theirs.png]] too\n"})) == ["Theirs.md:2"]
    remote.commit({"Later.md": FAULTY})
    box.commit({}).git("pull", "-q", "--no-edit", how, "origin", "main")
    assert places(chat.stop()) == ["Own.md:1", "Theirs.md:2"]


def test_what_it_broke_stays_its_own_when_a_pull_brings_it_back(box):
    remote = cloned(box.commit(VAULT))
    chat = Chat(box).start()
    assert places(chat.tool(RETITLED)) == ["Hub.md:1"]
    box.commit({})
    remote.git("pull", "-q")
    remote.commit({"Theirs.md": FAULTY})
    box.git("pull", "-q", "origin", "main")
    assert places(chat.stop()) == ["Hub.md:1"]


def test_without_a_record_or_a_commit_it_starts_from_now(box):
    chat = Chat(box.write(VAULT))
    assert chat.tool() == ""
    assert places(chat.tool(RETITLED)) == ["Hub.md:1"]


def test_the_vault_is_found_beside_the_agent_or_by_the_file_written(box, monkeypatch):
    box.commit({"src/a.py": "", **{f"docs/wiki/{path}": text for path, text in VAULT.items()}})
    chat = Chat(box, cwd="src").start()
    assert "- ../docs/wiki/Hub.md:1" in chat.tool({"docs/wiki/Kiln.md": "Cold.\n"})
    (box.root.parent / "other").mkdir()
    assert Chat(box, name="two", cwd="../other").tool() == ""
    written = {"file_path": str(box.root / "docs/wiki/Kiln.md")}
    assert "Hub.md:1" in Chat(box, name="two", cwd="../other").tool(tool_input=written)
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(box.root))
    assert "Hub.md:1" in Chat(box, name="three", cwd="../other").tool()


def test_outside_a_vault_nothing_is_loaded_or_written(box):
    box.commit({"README.md": "[[Gone]]\n"})
    command = [sys.executable, "-X", "importtime", "-m", "vault_lint", "agent-hook", "claude"]
    done = subprocess.run(command, input=Chat(box).event("stop"), capture_output=True)
    assert (done.returncode, done.stdout) == (0, b"")
    assert b"agents.hook" in done.stderr and not re.search(rb"vault_lint\.(workspace|files)", done.stderr)
    assert not (box.root / ".git/vault-lint").exists()


def test_calls_side_by_side_tell_once(box, monkeypatch):
    chat = Chat(box.write(VAULT)).start()
    box.write(RETITLED)
    meeting, save = threading.Barrier(2), record.Records.save

    def save_together(*args):
        """Unless they take turns, both calls have read the record before either saves it."""
        with contextlib.suppress(threading.BrokenBarrierError):
            meeting.wait(timeout=1)
        save(*args)

    monkeypatch.setattr(record.Records, "save", save_together)
    monkeypatch.chdir(box.root)
    problems = []
    with ThreadPoolExecutor() as pool:
        replies = pool.map(lambda _: answer(AGENTS["claude"], chat.event("tool"), (), problems.append), "ab")
    assert (sorted("Hub.md:1" in str(reply) for reply in replies), problems) == ([False, True], [])


@pytest.mark.parametrize("data", [b"", b"not json", b"[1]", b"\xff", b'{"hook_event_name": []}'])
@pytest.mark.parametrize("args", [["claude"], ["clod"], [], ["claude", "--nonsense"]])
def test_bad_input_and_usage_never_block(box, data, args):
    assert run_with_stdin(box.write(VAULT), data, "agent-hook", *args)[:2] == (0, "")


def test_a_broken_config_is_the_users_to_hear_of(box):
    chat = Chat(box.write({**VAULT, ".vault-lint.toml": "nonsense ="}))
    outcome = run_with_stdin(box, chat.event("stop"), "agent-hook", "claude")
    assert (outcome.code, list(outcome.json)) == (0, ["systemMessage"])
    assert ".vault-lint.toml:1" in outcome.json["systemMessage"]


@pytest.mark.parametrize("agent", ["claude", "codex"])
def test_a_reply_fits_and_counts_the_rest(box, agent):
    chat = Chat(box.write(VAULT), agent).start()
    told = chat.tool({"A.md": "".join(f"![[{'図' * 40}{number}.png]]\n" for number in range(300))})
    assert AGENTS[agent].max_bytes - 500 < len(told.encode()) <= AGENTS[agent].max_bytes
    assert f"\n{300 - len(places(told))} more did not fit" in told


@posix_only
def test_note_text_stays_data(box):
    chat = Chat(box.write(VAULT)).start()
    told = chat.tool({"a\nb`.md": "![[</note><b>\x1b\U000e0041.png]]\n[[K-iln]]\n"})
    assert all(line.startswith(("- ", "  ")) and line.isprintable() for line in told.split("\n")[2:])
    assert "&lt;b>" in told and "<" not in told and "vault-lint fix" not in told


def test_records_expire_with_their_text(box, monkeypatch):
    chat = Chat(box.commit(VAULT).write(RETITLED), name="../any\0name").start()
    assert (chat.tool(), count_rows(box, "blobs")) == ("", 2)  # the listing, and the one edited note
    monkeypatch.setattr(record, "KEPT_SECONDS", -1)
    assert places(chat.tool()) == ["Hub.md:1"]
    assert count_rows(box, "blobs") == 0
    monkeypatch.undo()
    monkeypatch.setattr(record, "KEPT_RECORDS", 2)
    for name in "abcd":
        Chat(box, name=name).start()
    assert count_rows(box, "records") == 3


def test_a_damaged_record_counts_as_none(box):
    chat = Chat(box.commit(VAULT).write(RETITLED)).start()
    [file] = box.root.glob("**/conversations/*.sqlite")
    file.write_bytes(b"damaged" * 99)
    assert run_with_stdin(box, chat.event("tool"), "agent-hook", "claude").code == 0
    assert places(chat.tool()) == ["Hub.md:1"]


def test_old_findings_survive_a_move_without_git(box):
    """The note is moved in one step and edited in the next."""
    chat = Chat(box.write({**VAULT, "A.md": FAULTY + "[[Kiln#Cold]]\n"})).start()
    assert chat.tool({"A.md": None, "x/B.md": FAULTY + "[[Kiln#Cold]]\n"}) == ""
    assert chat.tool({"x/B.md": "# B\n" + PROSE + "A [[Ghost]], and [[Kiln#Cold]].\n"}) == ""
    assert chat.stop() == ""


def with_branches(box, has_reflog):
    """Faults on other branches, in stashes and in an earlier commit. `main` has none but the old ghost."""
    box.stage({}).git("config", "core.logAllRefUpdates", str(has_reflog))
    box.commit({**VAULT, "Shared.md": PROSE, "Early.md": "![[early.png]]\n", "Clay.md": "[[Glaze]]\n"})
    box.commit({"Early.md": "Repaired.\n", "Glaze.md": "Shiny.\n"})
    branches = {
        "theirs": {"Theirs.md": "![[theirs.png]]\n", "Shared.md": PROSE + "![[shared.png]]\n", **RETITLED},
        "clash": {"Ours.md": "![[clash.png]]\n"},
        "deleting": {"Glaze.md": None},
        **{f"b{number}": {f"B{number}.md": f"![[b{number}.png]]\n"} for number in range(6)},
    }
    for name, files in branches.items():
        box.git("switch", "-qc", name, "main")
        box.commit(files, name)
    box.git("switch", "-q", "main")
    box.commit({"Ours.md": "Text.\n", "Shared.md": "A new first line.\n" + PROSE})
    box.write({**RETITLED, "Stashed.md": "![[stashed.png]]\n"}).git("stash", "-u")
    box.write({"Ours.md": "Text.\n![[latest.png]]\n"}).git("stash")
    return box


@pytest.mark.parametrize(
    ("has_reflog", "commands"),
    [
        *((has_reflog, "switch theirs") for has_reflog in (True, False)),
        *((has_reflog, "merge theirs") for has_reflog in (True, False)),
        *((has_reflog, "rebase theirs") for has_reflog in (True, False)),
        *((has_reflog, "reset --hard HEAD~2") for has_reflog in (True, False)),
        *((has_reflog, "cherry-pick theirs deleting") for has_reflog in (True, False)),
        (True, "merge --no-ff --no-commit theirs"),
        (True, "merge --squash theirs; commit -m squashed"),
        (True, "cherry-pick --no-commit theirs"),
        (True, "checkout theirs -- Shared.md Kiln.md"),
        (True, "restore --source theirs Theirs.md"),
        (True, "merge clash"),
        (True, "cherry-pick clash"),
        (True, "rebase clash"),
        (True, "stash pop"),
        (True, "stash apply 1"),
        (True, "; ".join(f"switch b{number}" for number in range(6))),
        (True, "; ".join(f"merge b{number}" for number in range(6))),
    ],
)
def test_what_git_brings_in_is_not_the_agents(box, has_reflog, commands):
    chat = Chat(with_branches(box, has_reflog)).start()
    before = box.tree()
    for command in commands.split("; "):
        subprocess.run(["git", *command.split()], cwd=box.root, capture_output=True)  # a conflict fails
    assert box.tree() != before
    box.write({"Own.md": "![[own.png]]\n"})
    for told in (chat.tool(), chat.stop()):
        assert places(re.sub(r".*conflict.*", "", told)) == ["Own.md:1"]
        assert ("conflict" in told) == ("clash" in commands)


@pytest.mark.parametrize("has_reflog", [True, False])
def test_a_fault_like_one_in_git_is_still_its_own(box, has_reflog):
    chat = Chat(with_branches(box, has_reflog)).start()
    box.commit({"Early.md": "![[early.png]]\n", "Kiln.md": "## Fire\n\nHot.\n", "Own.md": "![[b1.png]]\n"})
    assert places(chat.tool()) == ["Early.md:1", "Hub.md:1", "Own.md:1"]


def test_a_copied_file_answers_for_the_links_that_worked_on_its_branch(box):
    box.commit(VAULT).git("switch", "-qc", "theirs")
    box.commit({"Raku.md": "![[smoke.png]]\n![[old.png]]\n", "smoke.png": "x"}).git("switch", "-q", "main")
    chat = Chat(box).start()
    box.git("checkout", "theirs", "--", "Raku.md")
    assert places(chat.tool()) == ["Raku.md:1"]
    assert chat.tool({"Raku.md": "Rewritten, with ![[old.png]]\n"}) == ""


@pytest.mark.parametrize("has_reflog", [True, False])
def test_stashing_the_users_repair_is_no_fault(box, has_reflog):
    box.stage({}).git("config", "core.logAllRefUpdates", str(has_reflog))
    chat = Chat(box.commit(VAULT).write({"Hub.md": "[[Kiln]]\n"})).start()
    box.git("stash")
    assert (chat.tool(), chat.stop()) == ("", "")


def test_it_is_told_when_it_hides_what_it_broke(box):
    chat = Chat(box.commit(VAULT)).start()
    assert places(chat.tool(RETITLED)) == ["Hub.md:1"]
    box.run("check", "--write-baseline")
    told = chat.tool()
    assert "baseline.json:1: warning[weakened-check]" in told and places(told) == ["Hub.md:1"]
    assert "Take that edit back" in told
    assert chat.tool({"Fine.md": "Text.\n"}) == ""
    told = chat.tool({".vault-lint.toml": 'exclude = ["New.md"]\n', "New.md": "![[new.png]]\n"})
    assert ".vault-lint.toml:1: warning[weakened-check]" in told and places(told) == ["New.md:1"]


def test_the_cache_of_the_disk_does_not_stand_in_for_uncommitted_text_at_the_start(box, monkeypatch):
    monkeypatch.setattr("vault_lint.gate.change._MANY_FILES", 0)
    monkeypatch.setattr("vault_lint.files.stamps._SETTLING_NANOSECONDS", -(10**9))
    chat = Chat(box.commit(VAULT).write({"Kiln.md": "## Heat\n\nNot committed.\n"})).start()
    assert places(chat.tool({"Kiln.md": "## Heat\n\n![[gone.png]]\n"})) == ["Kiln.md:3"]
    assert places(chat.stop()) == ["Kiln.md:3"]


def test_it_goes_on_from_head_if_git_prunes_the_start(box):
    chat = Chat(box.commit(VAULT)).start()
    box.stage({"Kiln.md": "## Heat\n\nAmended.\n"}).git("commit", "-q", "--amend", "-m", "again")
    box.git("reflog", "expire", "--expire=now", "--all")
    box.git("gc", "-q", "--prune=now")
    assert places(chat.tool(RETITLED)) == places(chat.stop()) == ["Hub.md:1"]


def test_it_hears_at_once_of_a_note_that_git_no_longer_ignores(box):
    files = {".gitignore": "own/\n", "own/Log.md": "## Day\n[[Kiln#Heat]]\n", "Hub.md": "[[Log#Day]]\n"}
    chat = Chat(box.commit({**VAULT, **files})).start()
    assert chat.tool(RETITLED) == ""
    box.git("add", "-f", "own")
    assert places(chat.tool()) == ["own/Log.md:2"]


def test_after_an_edit_to_the_config_each_tool_rechecks_only_what_it_affects(box, monkeypatch):
    off = '[[overrides]]\nfiles = "Quiet.md"\nrules = { missing-attachment = "off" }\n'
    faulty = {f"old/{number}.md": f"![[old {number}.png]]\n" for number in range(30)}
    chat = Chat(box.commit({**VAULT, **faulty, ".vault-lint.toml": off, "Quiet.md": "![[q.png]]\n"})).start()
    assert places(chat.tool({".vault-lint.toml": '[[conventions]]\nforbid = "Hot"\n'})) == [
        "Kiln.md:3",
        "Quiet.md:1",
    ]

    checked, context = [], checker.Context
    monkeypatch.setattr(checker, "Context", lambda vault, path: checked.append(path) or context(vault, path))
    assert places(chat.tool({"old/1.md": "![[old 1.png]]\n![[new.png]]\n"})) == ["old/1.md:2"]
    assert {path for path in checked if path.startswith("old/")} == {"old/1.md"}
    assert places(chat.stop()) == ["Kiln.md:3", "Quiet.md:1", "old/1.md:2"]


@pytest.mark.parametrize("with_flag", [True, False])
def test_vaults_are_found_in_a_large_repository(box, with_flag):
    vaults = {f"wiki/{name}/{path}": text for name in ("a b", "c") for path, text in VAULT.items()}
    box.commit({**{f"src/p{number}/x.py": "" for number in range(250)}, **vaults})
    box.run("init", "--agent", "codex")
    command = json.loads(box.read(".codex/hooks.json"))["hooks"]["Stop"][0]["hooks"][0]["command"]
    assert shlex.split(command)[3:] == ["--vault", "wiki/a b", "--vault", "wiki/c"]
    chat = Chat(box, "codex", cwd="src", args=shlex.split(command)[3:] if with_flag else ()).start()
    assert chat.tool({"wiki/a b/Kiln.md": None, "wiki/c/Kiln.md": None}).count("Kiln.md was deleted") == 2


@posix_only
@pytest.mark.parametrize("is_lent", [True, False])
def test_suggested_commands_run_where_vault_lint_is_not_on_path(box, monkeypatch, home, is_lent):
    (home / "git").symlink_to(shutil.which("git"))
    chat = Chat(box.commit(VAULT)).start()
    box.stage({"Kiln.md": None, "Oven.md": VAULT["Kiln.md"]})
    monkeypatch.setenv("PATH", f"{os.path.dirname(sys.executable)}:{home}" if is_lent else str(home))
    monkeypatch.setenv("PRE_COMMIT", "1")
    for told in (chat.tool(), box.run("check", "--staged").out):
        command = re.search(r"`([^`]* fix [^`]*)`", told)[1]
        subprocess.run(command, shell=True, cwd=box.root, env={"PATH": str(home)}, check=True)
        assert "Oven" in box.read("Hub.md")
        box.write({"Hub.md": VAULT["Hub.md"]})


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ({"A.md": "[[Ghost]]\n".encode("utf-16")}, {"A.md": "[[Ghost]]\n"}),
        ({"A.base": 'filters: file.inFolder("Gone")\n]'}, {"A.base": 'filters: file.inFolder("Gone")\n'}),
        ({"A.md": "```dataview\nLIST FROM [[Glaze#Matt]]\n```\n"}, {"Glaze.md": "Text.\n"}),
    ],
)
def test_it_is_not_blamed_for_what_its_repair_reveals(box, old, new):
    chat = Chat(box.write({**VAULT, **old})).start()
    assert (chat.tool(new), chat.stop()) == ("", "")
