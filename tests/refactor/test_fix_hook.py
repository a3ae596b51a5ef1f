"""`fix --hook`: by itself, and as the vault-lint-fix hook under real pre-commit."""

TEXT = "".join(f"Line {number} about firing clay.\n" for number in range(12))
FILES = {"Home.md": "[[Kiln]]\n\n[[hen-house]]\n", "Kiln.md": TEXT, "Hen house.md": "Eggs.\n"}
RENAME = {"Kiln.md": None, "Oven.md": TEXT}


def hook(box):
    return box.run("fix", "--hook", env={"GIT_INDEX_FILE": ".git/index"})


def test_only_new_findings_are_fixed_and_nothing_is_staged(box):
    box.commit(FILES).stage({**RENAME, "Home.md": FILES["Home.md"] + "\nNew: [[hen-house]] [[Ovne]]\n"})
    staged, outcome = box.git("ls-files", "--stage"), hook(box)
    assert box.read("Home.md") == "[[Oven]]\n\n[[hen-house]]\n\nNew: [[Hen house]] [[Ovne]]\n"
    assert (outcome.code, outcome.out.count("error["), box.git("ls-files", "--stage")) == (1, 1, staged)


def test_targets_come_from_the_index_and_offsets_from_the_disk(box):
    box.commit(FILES).stage({**RENAME, "New.md": "[[pig-sty]]\n"})
    box.write({"Pig sty.md": "", "Home.md": "Unstaged.\r\n[[Kiln]]\r\n"})
    assert hook(box).code == 1
    assert (box.read("Home.md"), box.read("New.md")) == ("Unstaged.\r\n[[Oven]]\r\n", "[[pig-sty]]\n")
    assert hook(box).code == 1  # the index is as broken as before


def test_the_hook_takes_no_flag_that_guesses_or_moves(box):
    assert box.commit(FILES).run("fix", "--hook", "--unsafe-fixes").code == 2


def test_under_pre_commit(box, pre_commit):
    box.commit({**FILES, **pre_commit.config("id: vault-lint-fix")})
    pre_commit.install()
    box.stage(RENAME).write({"Hen house.md": "Unstaged.\n"})
    refused = pre_commit.git("commit", "-m", "rename")
    assert (refused.code, "files were modified" in refused.out) == (1, True), refused.out
    assert (box.read("Home.md"), box.read("Hen house.md")) == ("[[Oven]]\n\n[[hen-house]]\n", "Unstaged.\n")
    box.git("add", "Home.md")
    assert pre_commit.git("commit", "-m", "rename").code == 0
    moved = box.run("mv", "Oven.md", "Furnace.md", "--commit")  # its commit runs the hook
    assert (moved.code, box.git("status", "--short")) == (0, ' M "Hen house.md"\n'), moved.err
    assert box.git("log", "--follow", "--format=%s", "Furnace.md").splitlines()[-1] == "notes"
