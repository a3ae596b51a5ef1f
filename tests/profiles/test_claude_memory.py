import pytest

FOLDER = ".claude/memory"


def memory(name, body=""):
    return f"---\nname: {name}\ndescription: About {name}\n---\n{body}\n"


def store(folder=FOLDER, **more):
    files = {
        "MEMORY.md": "- [Kiln](project_a.md) — hot\n- [Glaze](project_b.md) — wet\n",
        "project_a.md": memory("kiln-order"),
        "project_b.md": memory("glaze", "[[kiln-order]] [[someday]] [code](src/a.py) [up](../../src)"),
        **{f"{name}.md": text for name, text in more.items()},
    }
    return {"src/a.py": "", **{f"{folder}/{name}": text for name, text in files.items()}}


def serious(box, *args):
    return [(found["path"], found["severity"]) for found in box.report(*args) if found["severity"] != "info"]


@pytest.mark.parametrize("folder", [FOLDER, ".claude/agent-memory", "notes/memory"])
def test_links_go_by_name_and_may_be_unwritten(box, folder):
    assert serious(box.commit(store(folder)), "--vault", folder) == []


def test_each_agent_has_its_own_index(box):
    box.commit(
        {
            ".claude/agent-memory/a/MEMORY.md": "[x](x.md)",
            ".claude/agent-memory/a/x.md": "",
            ".claude/agent-memory/a/y.md": "",
        }
    )
    assert serious(box, "--vault", ".claude/agent-memory") == [(".claude/agent-memory/a/y.md", "warning")]


def test_an_unlisted_memory_is_a_warning_and_is_added(box):
    box.commit(store(slip=memory("slip")))
    assert serious(box, "--vault", FOLDER) == [(f"{FOLDER}/slip.md", "warning")]
    box.run("fix", "--vault", FOLDER)
    assert box.read(f"{FOLDER}/MEMORY.md").endswith("wet\n- [slip](slip.md) — About slip\n")


@pytest.mark.parametrize("more", ["\n" * 199, "x" * 25_000])
def test_an_index_past_what_claude_loads_is_a_warning(box, more):
    box.commit(store(MEMORY=store()[f"{FOLDER}/MEMORY.md"] + more))
    assert serious(box, "--vault", FOLDER) == [(f"{FOLDER}/MEMORY.md", "warning")]


@pytest.mark.parametrize("more", [{}, {".vault-lint.toml": ""}])
def test_a_config_in_a_dot_folder_marks_a_vault(box, more):
    box.commit(
        {**store(), f"{FOLDER}/.vault-lint.toml": "", ".trash/old/.vault-lint.toml": "nonsense", **more}
    )
    box.stage({f"{FOLDER}/project_a.md": memory("firing")})
    assert serious(box, "--staged") == [(f"{FOLDER}/project_b.md", "error")]
