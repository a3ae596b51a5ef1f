import pytest

from sandbox import Sandbox, posix_only

START = {"Home.md": "[[Kiln#Heat]]\n[[Old ghost]]\n", "Kiln.md": "## Heat\n\nVery hot.\n"}
SCHEMA_CONFIG = '[[schemas]]\nfiles = "Kiln.md"\nschema = ".schemas/s.json"\n'
STRICT = '{"required": ["title"]}'


@pytest.fixture
def repo(box):
    return box.commit(START)


def staged(box, *args, **where):
    return box.findings("--staged", *args, **where)


@pytest.mark.parametrize(
    ("change", "rule", "cause"),
    [
        ({"Kiln.md": None}, "broken-link", "Kiln.md is deleted in this commit"),
        (
            {"Kiln.md": None, "Oven.md": START["Kiln.md"]},
            "broken-link",
            "Kiln.md is renamed to Oven.md in this commit",
        ),
        ({"Kiln.md": "## Warmth\n"}, "broken-heading", "Kiln.md is edited in this commit"),
    ],
)
def test_an_untouched_file_is_told_the_cause(repo, change, rule, cause):
    [finding] = repo.stage(change).report("--staged")
    assert (finding["path"], finding["rule"]) == ("Home.md", rule)
    assert cause in finding["message"]


def test_a_new_namesake_captures_a_link(box):
    box.commit({"Home.md": "[[Kiln#Heat]]", "gear/Kiln.md": "## Heat"}).stage({"Kiln.md": "other"})
    [finding] = box.report("--staged")
    assert (finding["rule"], "Kiln.md is added in this commit" in finding["message"]) == (
        "broken-heading",
        True,
    )


def test_old_faults_pass_and_are_counted(repo):
    outcome = repo.stage({"Home.md": "Intro\n\n" + START["Home.md"]}).run("--staged")
    assert (outcome.code, "1 older finding" in outcome.out) == (0, True)


def test_a_second_copy_of_an_old_fault_is_blamed_on_the_new_line(repo):
    assert staged(repo.stage({"Home.md": "Again [[Old ghost]]\n" + START["Home.md"]})) == [
        ("Home.md", 1, "broken-link")
    ]


def test_a_moved_and_rewritten_note_keeps_its_old_faults(repo):
    assert (
        staged(
            repo.stage(
                {"Home.md": None, "a/Home.md": "All new words about the [[Old ghost]].\n" + "x\n" * 40}
            )
        )
        == []
    )


def test_a_fault_about_a_moved_target_stays_old(box):
    box.commit({"Home.md": "[[Kiln#Gone]]", "Kiln.md": "text"})
    assert staged(box.stage({"Kiln.md": None, "gear/Kiln.md": "text"})) == []


def test_moving_a_whole_vault_is_no_fault(box):
    box.commit({"notes/.obsidian/app.json": "{}", "notes/A.md": "[[Gone]] [[/B#No]]", "notes/B.md": "text"})
    box.git("mv", "notes", "vault")
    assert staged(box) == []


def test_the_index_counts_and_the_disk_does_not(repo):
    repo.stage({"A.md": "[[Gone]]"}).write({"A.md": "mended", "Draft.md": "[[Lost]]", "Kiln.md": None})
    assert staged(repo) == [("A.md", 1, "broken-link")]


@pytest.mark.parametrize("announce", [False, True])
def test_a_target_that_is_not_added(repo, announce):
    repo.stage({"A.md": "[[My draft]]"}).write({"new/My draft.md": "text"})
    if announce:
        repo.git("add", "-N", "new")
    assert "git add 'new/My draft.md'" in repo.report("--staged")[0]["message"]


def test_a_heading_that_is_not_added(repo):
    repo.stage({"A.md": "[[Kiln#Care]]"}).write({"Kiln.md": "## Heat\n## Care\n"})
    assert "git add Kiln.md" in repo.report("--staged")[0]["message"]


def test_another_index_file_is_honoured(repo, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("GIT_INDEX_FILE", ".git/other")
        repo.git("read-tree", "HEAD")
        repo.git("rm", "-q", "--cached", "Kiln.md")
        assert repo.findings("--hook") == [("Home.md", 1, "broken-link")]
    assert staged(repo) == []


def test_each_side_has_its_own_settings(repo):
    repo.stage({".vault-lint.toml": SCHEMA_CONFIG, ".schemas/s.json": STRICT})
    [finding] = repo.report("--staged")
    assert (finding["path"], ".vault-lint.toml" in finding["message"]) == ("Kiln.md", True)
    assert staged(repo.commit({}).stage({"Kiln.md": "## Heat\n"})) == []


def test_untracked_settings_apply_to_both_sides(repo):
    repo.stage({"Forms/Day.md": "[[Gone]]", "Kiln.md": "## Heat\n"})
    repo.write(
        {
            ".obsidian/templates.json": '{"folder": "Forms"}',
            ".vault-lint.toml": SCHEMA_CONFIG,
            ".schemas/s.json": STRICT,
        }
    )
    assert staged(repo) == []


@pytest.mark.parametrize("broken", [{".vault-lint.toml": "nonsense"}, {".schemas/s.json": "{"}])
def test_broken_settings_at_head_give_way(repo, broken):
    mended = {".vault-lint.toml": SCHEMA_CONFIG, ".schemas/s.json": STRICT}
    assert staged(repo.commit({**mended, **broken}).stage({**mended, "A.md": "[[New]]"})) == [
        ("A.md", 1, "broken-link")
    ]


@pytest.mark.parametrize("announced_by", ["MERGE_HEAD", "environment"])
def test_a_merge_answers_only_for_what_no_parent_had(repo, announced_by):
    repo.git("checkout", "-qb", "side")
    side = (
        repo.commit({"Side.md": "[[Their ghost]] [[Tool]]", "Tool.md": "x"}).git("rev-parse", "HEAD").strip()
    )
    repo.git("checkout", "-q", "main")
    repo.commit({"Main.md": "[[Our ghost]]"}).git("merge", "-q", "--no-commit", "side")
    env = {}
    if announced_by == "environment":
        (repo.root / ".git/MERGE_HEAD").unlink()
        env = {f"GITHEAD_{side}": "side"}
    assert staged(repo, env=env) == []
    assert staged(repo.stage({"Tool.md": None}), env=env) == [("Side.md", 1, "broken-link")]


def test_an_unresolved_conflict_is_exit_2(repo):
    repo.git("checkout", "-qb", "side")
    repo.commit({"Kiln.md": "theirs"}).git("checkout", "-q", "main")
    with pytest.raises(AssertionError, match="CONFLICT"):
        repo.commit({"Kiln.md": "ours"}).git("merge", "side")
    assert "unresolved conflict" in repo.run("--staged").err


def test_a_linked_worktree_with_a_vault_in_a_subfolder(box, tmp_path):
    box.commit({"notes/.obsidian/app.json": "{}", **{f"notes/{name}": text for name, text in START.items()}})
    box.git("worktree", "add", "-q", str(tmp_path / "linked"))
    linked = Sandbox(tmp_path / "linked").stage({"notes/Kiln.md": None})
    git_dir = linked.git("rev-parse", "--absolute-git-dir").strip()
    env = {"GIT_DIR": git_dir, "GIT_INDEX_FILE": f"{git_dir}/index"}
    assert linked.findings("--hook", "--vault", "notes", env=env) == [("notes/Home.md", 1, "broken-link")]


def test_a_sparse_checkout_still_has_its_targets(box):
    box.commit({"in/A.md": "x", "out/Kiln.md": "## Heat"}).git("sparse-checkout", "set", "in")
    box.stage({"in/A.md": "[[Kiln#Heat]]\n[[Kiln#No]]"})
    assert not (box.root / "out").exists()
    assert staged(box) == box.findings() == [("in/A.md", 2, "broken-heading")]


def test_a_submodule_holds_targets_and_is_not_checked(repo, tmp_path):
    Sandbox(tmp_path / "library").commit({"Book.md": "# One\n[[Their ghost]]"})
    repo.git(
        "-c", "protocol.file.allow=always", "submodule", "-q", "add", (tmp_path / "library").as_posix(), "lib"
    )
    assert staged(repo.stage({"A.md": "[[Book#One]]"})) == []
    repo.commit({"A.md": "[[lib/Book]]"}).git("submodule", "-q", "deinit", "lib")
    assert repo.findings() == [("Home.md", 2, "broken-link")]


def test_an_lfs_pointer_blocks_nothing(repo):
    pointer = "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 9\n"
    assert repo.stage({"Kiln.md": pointer, "Map.canvas": pointer}).run("--staged").code == 0


@posix_only
def test_removing_a_symlink_removes_a_target(repo):
    (repo.root / "Alias.md").symlink_to("Kiln.md")
    repo.commit({"A.md": "[[Alias]]"}).git("rm", "-q", "--cached", "Alias.md")
    assert staged(repo) == [("A.md", 1, "broken-link")]


def test_staged_needs_git(box):
    outcome = box.write(START).run("--staged")
    assert (outcome.code, "needs a git repository" in outcome.err) == (2, True)
