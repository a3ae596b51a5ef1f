"""Whatever git has done since a write, undo takes back that write alone, or refuses and keeps the journal."""

import itertools
import os
import random
import subprocess

import pytest

from plans import deliver, relinking
from vault_lint.model.plan import Create, Delete, Move, Plan

GAP = "\n".join("abcdefgh") + "\n"
FILES = {"Home.md": "[[Kiln]]\n" + GAP, "Kiln.md": "Hot.\n"}


def staged(box, path):
    return box.git("show", f":{path}")


@pytest.mark.parametrize("autocrlf", ["false", "true"])
@pytest.mark.parametrize("end", ["\n", "\r\n"])
@pytest.mark.parametrize("command", [["commit", "-qam", "both"], ["add", "-A"]])
def test_the_users_paragraph_stays_staged(box, command, end, autocrlf):
    box.commit({**FILES, "Home.md": f"[[Kiln]]{end}"}).git("config", "core.autocrlf", autocrlf)
    box.write({"Home.md": f"[[Kiln]]{end}Mine.{end}"}).run("mv", "Kiln.md", "Oven.md")
    box.git(*command)
    assert box.run("undo").code == 0
    assert (staged(box, "Home.md"), box.git("diff")) == ("[[Kiln]]\nMine.\n", "")
    assert box.git("ls-files").split() == ["Home.md", "Kiln.md"]


def test_a_clean_filter_is_applied_to_what_is_staged(box):
    box.commit({".gitattributes": "*.md filter=upper\n"}).git("config", "filter.upper.clean", "tr a-z A-Z")
    box.commit(FILES).write({"Home.md": "[[Kiln]] mine\n"}).run("mv", "Kiln.md", "Oven.md")
    assert (box.commit({}).run("undo").code, staged(box, "Home.md")) == (0, "[[KILN]] MINE\n")


@pytest.mark.parametrize("is_apart", [True, False])
def test_the_write_is_taken_out_of_a_partly_staged_note_where_it_can_be(box, is_apart):
    box.commit(FILES).write({"Home.md": FILES["Home.md"] + "Unstaged.\n"}).run("mv", "Kiln.md", "Oven.md")
    written, part = (
        box.read("Home.md"),
        f"[[Oven]]\n{GAP}Staged.\n" if is_apart else f"[[Oven]]\nStaged.\n{GAP}",
    )
    outcome = box.stage({"Home.md": part}).write({"Home.md": written}).run("undo")
    if is_apart:
        assert (outcome.code, staged(box, "Home.md")) == (0, part.replace("Oven", "Kiln"))
    else:
        assert (outcome.code, "Home.md" in outcome.err, staged(box, "Home.md")) == (2, True, part)
        assert box.stage({}).run("undo").code == 0


def test_a_fix_that_restored_the_committed_text_is_not_undone_in_the_index(box):
    box.commit(FILES).write({"Home.md": "[[Kiln-]]\n" + GAP}).run("fix", "--unsafe-fixes")
    assert box.git("status", "--short") == ""
    assert (box.run("undo").code, box.git("status", "--short")) == (0, " M Home.md\n")


def test_announcing_the_new_name_does_not_cost_the_old_one_its_entry(box):
    box.commit(FILES).run("mv", "Kiln.md", "Oven.md")
    box.git("reset")
    box.git("add", "-N", "Oven.md")
    assert (box.run("undo").code, box.git("status", "--short")) == (0, "")


@pytest.mark.parametrize("untracked", [{}, {"Loose.md": "[[Kiln]]\n"}])
def test_a_stashed_write_can_be_undone_once_it_is_back(box, untracked):
    before, status = box.commit(FILES).write(untracked).tree(), box.git("status", "--short")
    box.run("mv", "Kiln.md", "Oven.md")
    box.git("stash")
    outcome = box.run("undo")
    assert (outcome.code, "stashed" in outcome.err) == ((0, False) if untracked else (2, True))
    box.git("stash", "pop")
    assert (box.run("undo").code, box.tree(), box.git("status", "--short")) == (0, before, status)
    assert (box.run("undo").code, box.tree()) == (2, before)


NOTES = ["Home.md", "Log.md", "Kiln.md", "Scrap.md", "a/Pot.md", "Other.md"]
OLD_NAMES = {"gear/Oven.md": "Kiln.md", "b/Pot.md": "a/Pot.md", "b/p.png": "a/p.png"}


class History:
    """A repository with another branch to merge, in which every line that a person adds is unique."""

    def __init__(self, box, seed):
        self.box, self.random, self.numbers = box, random.Random(seed), itertools.count()
        links = {"Home.md": "[[Kiln]]\n" + GAP, "Log.md": "[[Scrap]]\n" + GAP}
        box.commit({**{name: f"{name}\n{GAP}" for name in NOTES}, **links, "a/p.png": b"\0\1"})
        box.git("checkout", "-qb", "theirs")
        self.type()
        box.commit({}).git("checkout", "-q", "main")

    def git(self, *args):
        """It may fail, or stop at a conflict."""
        return subprocess.run(["git", *args], cwd=self.box.root, capture_output=True).stdout

    def type(self):
        name = self.random.choice([name for name in (*NOTES, *OLD_NAMES) if (self.box.root / name).exists()])
        self.box.write({name: f"{self.box.read(name)}line {next(self.numbers)}\n"})

    def step(self):
        path = self.random.choice([*NOTES, *OLD_NAMES, "New.md"])
        commands = self.random.choice(
            [
                "add -A",
                f"add {path}",
                f"add -N {path}",
                "commit -m x",
                "commit -am x",
                "add -A; commit -m x",
                f"commit -m x {path}",
                "commit -a --amend -m x",
                "merge --no-edit theirs",
                "add -A; commit -m x; merge --no-edit theirs",
                "add -A; commit -m x; rebase theirs",
                "rebase --autostash theirs",
                "stash",
                "stash -u",
                "stash pop",
                "stash; stash pop",
                "stash -u; stash pop --index",
                "checkout theirs",
                "checkout main",
                f"checkout HEAD -- {path}",
                f"restore --staged --source theirs {path}",
                "reset",
                f"reset -- {path}",
                "reset theirs",
                "reset --soft HEAD^",
                "reset --hard",
            ]
        )
        for command in commands.split("; "):
            self.git(*command.split())

    def index(self):
        """Each entry's bytes, by path and stage."""
        rows = [line.split() for line in self.git("ls-files", "--stage").decode().splitlines()]
        return {(path, stage): self.git("cat-file", "blob", blob) for _, blob, stage, path in rows}

    def refs(self):
        return self.git("show-ref", "--head") + self.git("stash", "list")


def without_write(files):
    """Files by path, as they would be with the write's own changes taken back, less the deleted note."""
    return {
        OLD_NAMES.get(path, path): data.replace(b"[[Oven]]", b"[[Kiln]]").replace(b"[[New]]", b"[[Scrap]]")
        for path, data in sorted(files.items(), key=lambda file: file[0] not in OLD_NAMES)
        if path != "New.md"
    }


@pytest.mark.parametrize("seed", range(int(os.environ.get("UNDO_SEEDS", "50"))))
def test_random_git_operations_between_a_write_and_its_undo(box, seed):
    history = History(box, seed)
    for _ in range(history.random.randrange(4)):
        history.type()
        if history.random.random() < 0.4:
            history.git("add", "-A")
    scrap = box.tree()["Scrap.md"], history.index()["Scrap.md", "0"]
    moves, fix = (
        (Move("Kiln.md", "gear/Oven.md"), Move("a", "b")),
        relinking(box, "Log.md", "[[Scrap]]", "[[New]]"),
    )
    deliver(box, Plan((fix,), moves, (Create("New.md", "Fresh.\n"),), (Delete("Scrap.md"),)))
    written, journal = box.tree(), box.read(".git/vault-lint/last-write.json")
    for _ in range(history.random.randint(1, 4)):
        history.type() if history.random.random() < 0.1 else history.step()
    disk, index, refs = box.tree(), history.index(), history.refs()

    outcome = box.run("undo")

    assert history.refs() == refs
    if outcome.code:
        assert (outcome.code, box.tree(), history.index()) == (2, disk, index)
        assert box.read(".git/vault-lint/last-write.json") == journal
        assert disk != written or "git's index" in outcome.err
        assert disk != written or history.git("diff", "--name-only")
        return
    assert box.tree() == {"Scrap.md": scrap[0], **without_write(disk)}
    now = history.index()
    assert {key: now[key] for key in now if key[1] != "0"} == {
        key: index[key] for key in index if key[1] != "0"
    }
    was, now = ({path: data for (path, stage), data in one.items() if stage == "0"} for one in (index, now))
    expected = {"Scrap.md": scrap[1], **without_write(was)}
    assert now.keys() == expected.keys()
    for new, old in OLD_NAMES.items():
        if {new, old} <= was.keys() and now[old] != was[old]:  # the new name's entry wins if it loses no line
            assert set(was[old].splitlines()) <= set(now[old].splitlines())
            expected[old] = was[new]
    assert now == expected


@pytest.mark.parametrize("added", ["New/Later.md", "New/deep/later.png"])
def test_a_file_added_to_a_moved_folder_is_not_taken_along(box, added):
    box.commit({"Old/Kiln.md": "Hot.\n", "Home.md": "[[Old/Kiln]]\n"}).write({"Old/untracked.png": "image"})
    assert box.run("mv", "Old", "New").code == 0
    files = box.commit({added: "Mine.\n"}).write({"New/.DS_Store": ""}).tree()
    refused = box.run("undo")
    assert (refused.code, added in refused.err, box.tree()) == (2, True, files)
    box.commit({added: None})
    assert box.run("undo").code == 0
    assert box.read("Old/untracked.png") == "image"


@pytest.mark.parametrize(
    ("command", "link"),
    [
        ("mv Kiln.md Oven.md", "Oven"),
        ("mv Kiln.md Stove.md", "Stove"),  # it would reach the namesake
        ("mv Shed Barn", "Barn/Stove"),
        ("mv Kiln.md#Heat Kiln.md#Warmth", "Kiln#Warmth"),
        ("merge Kiln.md Hub.md", "Hub#Heat"),
    ],
)
def test_undo_lists_the_links_that_were_added_since(box, command, link):
    notes = {"Kiln.md": "## Heat\n", "Hub.md": "[[Kiln#Heat]] [[Shed/Stove]]\n", "Shed/Stove.md": "Cold.\n"}
    assert box.commit({".obsidian/app.json": "{}", **notes}).run(*command.split()).code == 0
    box.write({"Log.md": f"[[Hub]]\n[[{link}]]\n"})
    for flags in (["--dry-run"], []):
        outcome = box.run("undo", *flags)
        assert (outcome.code, outcome.err.count(".md:")) == (0, 1)
        assert f'Log.md:2: the undo breaks the link "{link}"' in outcome.err


def test_undo_lists_a_script_that_followed_the_move_and_nothing_else(box):
    box.commit({"Kiln.md": "Hot.\n", "Hub.md": "[[Kiln]]\n"}).run("mv", "Kiln.md", "Oven.md")
    assert box.run("undo", "--dry-run").err == ""
    listed = box.write({"show.sh": "cat Oven.md\n"}).run("undo").err
    assert listed == 'vault-lint: show.sh still mentions "Oven.md" on line 1\n'


def test_a_broken_config_does_not_block_the_undo(box):
    box.commit({"Kiln.md": "Hot.\n"}).run("mv", "Kiln.md", "Oven.md")
    outcome = box.write({".vault-lint.toml": "["}).run("undo")
    assert (outcome.code, "were not checked" in outcome.err, "Kiln.md" in box.tree()) == (0, True, True)
