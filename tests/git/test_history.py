"""Renames and retitled headings, as git and the disk show them."""

import pytest

from sandbox import Sandbox
from vault_lint.files.repo import Repo, find_repo
from vault_lint.git.history import reflog

TEXT = "".join(f"Line {number} about firing clay.\n" for number in range(12))
FORM = "---\ntype: meeting\nstatus: open\n---\n## Agenda\n## Notes\n## Actions\n## Follow-up\n"


def renamed(old, new, text=TEXT):
    return {old: None, new: text}


def after_fix(box, path="Home.md"):
    assert box.run("fix").code in (0, 1)
    return box.read(path)


@pytest.mark.parametrize("how", [Sandbox.commit, Sandbox.stage, Sandbox.write])
def test_a_chain_is_followed_to_its_end(box, how):
    box.commit({"Home.md": "[[Kiln]] ![[p.png]]\n", "Kiln.md": TEXT, "p.png": b"\x89\0a"})
    box.commit(renamed("Kiln.md", "Oven.md"))
    how(
        box, {**renamed("Oven.md", "a/Furnace.md", TEXT + "More.\n"), **renamed("p.png", "q.png", b"\x89\0a")}
    )
    assert after_fix(box) == "[[Furnace]] ![[q.png]]\n"


def test_a_rename_that_is_half_staged(box):
    box.commit({"Home.md": "[[Kiln]]\n", "Kiln.md": TEXT}).stage({"Kiln.md": None})
    assert after_fix(box.write({"Oven.md": TEXT.replace("\n", "\r\n")})) == "[[Oven]]\n"


def test_a_moved_notes_own_links_and_a_vault_in_a_folder(box):
    text = TEXT + "![](./p.png)\n"
    box.commit({"v/.obsidian/app.json": "{}", "v/a/Kiln.md": text, "v/a/p.png": "x"})
    box.commit(renamed("v/a/Kiln.md", "v/b/Kiln.md", text))
    assert after_fix(box, "v/b/Kiln.md") == TEXT + "![](../a/p.png)\n"


@pytest.mark.parametrize("how", [Sandbox.commit, Sandbox.stage, Sandbox.write])
@pytest.mark.parametrize(
    ("before", "change"),
    [
        ({"Kiln.md": "\n"}, renamed("Kiln.md", "Taxes.md", "\n")),
        ({"Kiln.md": TEXT}, {"Kiln.md": None, "One.md": TEXT, "Two.md": TEXT}),
        ({"Kiln.md": TEXT, "Twin.md": TEXT}, {"Kiln.md": None, "Twin.md": None, "One.md": TEXT}),
        ({"Kiln.md": FORM + "Clay.\n"}, renamed("Kiln.md", "Taxes.md", FORM + "Money.\n")),
        ({"Kiln.md": FORM, "Templates/Form.md": FORM}, renamed("Kiln.md", "Taxes.md", FORM)),
        ({"Kiln.md": TEXT}, renamed("Kiln.md", ".trash/Kiln.md")),
    ],
    ids=["blank", "two copies", "two sources", "one form", "bare template", "trash"],
)
def test_chance_is_no_evidence(box, how, before, change):
    how(box.commit({"Home.md": "[[Kiln]]\n", **before}), change)
    assert after_fix(box) == "[[Kiln]]\n"


def test_a_deletion_ends_a_chain(box):
    box.commit({"Home.md": "[[Kiln]]\n", "Kiln.md": TEXT}).commit(renamed("Kiln.md", "Oven.md"))
    box.commit({"Oven.md": None}).commit({"Oven.md": "Bread.\n"})
    assert after_fix(box) == "[[Kiln]]\n"


def test_a_name_that_went_two_ways_is_no_evidence(box):
    box.commit({"Home.md": "[[Kiln]]\n", "Kiln.md": TEXT}).commit(renamed("Kiln.md", "Oven.md"))
    box.commit({"Kiln.md": "Another.\n"}).commit(renamed("Kiln.md", "Other.md", "Another.\n"))
    assert after_fix(box) == "[[Kiln]]\n"


@pytest.mark.parametrize("how", [Sandbox.commit, Sandbox.stage, Sandbox.write])
def test_a_heading_is_followed_through_titles_and_names(box, how):
    def note(title):
        return f"# Kiln\n## {title}\n{TEXT}## Care\n"

    box.commit({"Home.md": "[[Kiln#Top heat]] [k](Kiln.md#top-heat)\n", "Kiln.md": note("Top heat")})
    box.commit({"Kiln.md": note("Warmth")}).commit(renamed("Kiln.md", "Oven.md", note("Warmth")))
    how(box, {"Oven.md": note("Full fire")})
    assert after_fix(box) == "[[Oven#Full fire]] [k](Oven.md#full-fire)\n"


@pytest.mark.parametrize(
    "later", ["## Prices\nMoney.\n## Care\n", "## Care\n", f"## Care\n## Prices\n{TEXT}"]
)
def test_a_section_that_is_replaced_is_not_retitled(box, later):
    box.commit({"Home.md": "[[Kiln#Heat]]\n", "Kiln.md": f"## Heat\n{TEXT}## Care\n"})
    assert after_fix(box.commit({"Kiln.md": later})) == "[[Kiln#Heat]]\n"


def test_a_link_to_a_renamed_note_is_not_unwritten(box):
    box.commit(
        {".vault-lint.toml": 'unwritten-links = "info"', "Home.md": "[[Kiln]] [[Later]]\n", "Kiln.md": TEXT}
    )
    report = box.commit(renamed("Kiln.md", "Oven.md")).report()
    assert [(found["severity"], found["fix"]) for found in report] == [("error", "safe"), ("info", None)]


def test_the_log_is_read_once_and_only_where_it_is_new(box, monkeypatch):
    logs, start = [], Repo.start

    def recording(repo, *args, **more):
        logs.extend(args if "log" in args else ())
        return start(repo, *args, **more)

    def ranges_read():
        logs.clear()
        box.run("fix", "--dry-run")
        return [".." in word for word in logs if len(word) >= 40]

    monkeypatch.setattr(Repo, "start", recording)
    box.commit({"Home.md": "[[Kiln]] [[Kiln#A]]\n", "Kiln.md": f"# A\n{TEXT}"}).write({"Clean.md": ""})
    assert ranges_read() == []
    box.commit(renamed("Kiln.md", "Oven.md", f"# B\n{TEXT}"))
    assert (ranges_read(), ranges_read()) == ([False], [])
    box.commit({})
    assert ranges_read() == [True]
    [cached] = box.root.glob(".git/vault-lint/cache/log-*")
    cached.write_bytes(b"[1, 2")
    assert after_fix(box) == "[[Oven]] [[Oven#B]]\n"


@pytest.mark.parametrize(
    ("commands", "made"),
    [
        ("pull --rebase . theirs:fetched", ["ours"]),
        ("rebase --apply theirs", ["ours"]),
        ("reset --hard HEAD^; merge -m ignored theirs", []),
        ("reset --hard HEAD^; cherry-pick --ff theirs", []),
        ("switch theirs; branch -m renamed", []),
        ("switch -C main theirs", []),
        ("update-ref HEAD theirs", []),
        ("commit --amend -m fast-forward", ["fast-forward"]),
        ("merge -m merged theirs", ["merged"]),
    ],
)
def test_the_reflog_tells_the_commits_that_were_made_from_those_visited(box, commands, made):
    box.commit({"A.md": ""}).git("switch", "-qc", "theirs")
    box.commit({"B.md": ""}, "theirs").git("switch", "-q", "main")
    repo = find_repo(box.commit({"C.md": ""}, "ours").root)
    known = len(reflog(repo, "HEAD"))
    for command in commands.split("; "):
        box.git(*command.split())
    commits = [entry.commit for entry in reflog(repo, "HEAD")[:-known] if entry.is_made_here]
    assert [box.git("log", "-1", "--format=%s", commit).strip() for commit in commits] == made
