import json
import tempfile
import tomllib
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sandbox import Sandbox

INIT = ("init", "--infer-schemas", "--repo", "https://example.org/vault-lint", "--rev", "v1")


def note(**properties):
    return f"---\n{json.dumps(properties)}\n---\n"


def violations(box):
    return [found["message"] for found in box.report("--select", "schema-violation")]


def entries(box):
    return tomllib.loads(box.read(".vault-lint.toml"))["schemas"]


JOBS = {
    f"{'ab'[day % 2]}/{day}.md": note(type="job", stage=("open", "done")[day % 2], due=f"2026-01-0{day}")
    for day in range(1, 7)
}


def test_a_type_gets_a_schema_that_catches_slips(box):
    box.write(JOBS).run(*INIT)
    selectors = {"where": {"type": "job"}}, {"files": ["/a/*.md", "/b/*.md"]}
    assert entries(box) == [selector | {"schema": ".schemas/job.schema.json"} for selector in selectors]
    assert violations(box) == []
    box.write(
        {"c.md": note(type="job", stage="dne", due="soon", extra=1), "d.md": note(type="job", stage="open")}
    )
    messages = violations(box)
    assert len(messages) == 3
    assert "allowed: done, open" in messages[0]


def test_folders_get_schemas_and_dated_subfolders_share_one(box):
    daily = {f"Daily/2026/0{month}/a.md": note(mood=month) for month in range(1, 4)}
    people = {f"People/{name}.md": note(name=name) for name in "abc"}
    box.write({**daily, **people, "People/Firms/x.md": note(name=1), "Plain/x.md": ""}).run(*INIT)
    assert [entry["files"] for entry in entries(box)] == [["/Daily/**"], ["/People/*.md"]]
    assert violations(box) == []
    assert len(violations(box.write({"Daily/2027/01/a.md": note(mood="fine")}))) == 1


def test_entries_are_added_to_a_config_above_the_vault_and_no_schema_is_overwritten(box):
    config, mine = '\ufeffvault = "notes"\r\n[rules]\r\norphan-note = "off"', "notes/.schemas/job.schema.json"
    box.commit({".vault-lint.toml": config, mine: "{}", **{f"notes/{name}": JOBS[name] for name in JOBS}})
    box.run(*INIT)
    assert box.read(".vault-lint.toml").startswith(config + "\r\n")
    assert box.read(mine) == "{}"
    assert len(violations(box.write({"notes/c.md": note(type="job", stage="open")}))) == 1


def test_entries_that_cannot_be_added_are_printed(box):
    outcome = box.write({".vault-lint.toml": "schemas = []\n", **JOBS}).run(*INIT)
    assert box.read(".vault-lint.toml") == "schemas = []\n"
    assert 'where = { type = "job" }' in outcome.out


@pytest.mark.parametrize("config", [{}, {".vault-lint.toml": ""}])
def test_a_nested_vault_is_not_held_to_the_schemas_of_the_outer_one(box, config):
    inner = {f"inner/{number}.md": note(type="job", hours=number) for number in range(3)}
    box.commit({".obsidian/app.json": "{}", "inner/.obsidian/app.json": "{}", **config, **JOBS, **inner})
    box.run(*INIT)
    assert violations(box) == []
    assert len(violations(box.write({"inner/3.md": note(type="job")}))) == 1


scalars = st.sampled_from([None, True, 0, 1.5, "", "open", "done", "2026-01-02", "2026-02-30", "http://a b"])
keys = st.sampled_from(["a", "b", "$ref", "$schema", "id"])
values = st.recursive(
    scalars,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(keys, inner, max_size=2),
    max_leaves=4,
)
types = st.sampled_from(
    [{}, {}, {"type": "job"}, {"type": "Job"}, {"type": ["job", 'a "b"']}, {"type": 'a "b"'}]
)
notes = st.builds(lambda kind, rest: note(**kind, **rest), types, st.dictionaries(keys, values, max_size=3))
folders = st.sampled_from(["", "a/", "a/2026/", "a/b/", "a/x.md/", "[a]/", "!é/"])


@settings(max_examples=30)
@given(st.lists(st.tuples(folders, notes | st.just("No frontmatter.\n")), min_size=12, max_size=30))
def test_whatever_the_notes_are_they_pass(files):
    with tempfile.TemporaryDirectory() as folder:
        box = Sandbox(Path(folder)).write(
            {f"{at}{number}.md": text for number, (at, text) in enumerate(files)}
        )
        assert box.run(*INIT).code == 0
        assert violations(box) == []


def test_a_folder_of_one_type_rejects_a_note_without_frontmatter(box):
    notes = {f"tools/{name}.md": note(type="tool", size=1) for name in ("kiln", "rib", "wheel")}
    box.commit({**notes, "tools/index.md": "Tools.\n", **{f"mixed/{n}.md": note(type=f"t{n}") for n in "ab"}})
    assert box.run(*INIT).code == 0 and violations(box) == []
    box.write({"tools/wire.md": "Text.\n", "tools/rib.md": note(type="tool"), "mixed/c.md": "Text.\n"})
    failed = [path for path, _, _ in box.findings("--select", "schema-violation")]
    assert failed == ["tools/rib.md", "tools/wire.md", "tools/wire.md"]  # the schema applies once


def test_init_suggests_the_conventions_that_the_vault_keeps(box):
    pages = {f"tools/t-{n}.md": note(type="tool", id=n) for n in range(4)} | {
        "clays/c.md": note(type="clay", id=9)
    }
    index = "".join(f"- [[{path[:-3]}]]\n" for path in pages)
    box.commit({**pages, "index.md": index, "inbox/loose.md": "Text.\n"})
    assert box.run(*INIT[:1], *INIT[2:]).code == 0
    suggested = box.read(".vault-lint.toml").partition("# marks.\n")[2].replace("# ", "")
    keys = {key for entry in tomllib.loads(suggested)["conventions"] for key in entry}
    assert keys == {"files", "where", "listed-in", "path", "name", "unique", "link-style"}
    box.write({".vault-lint.toml": suggested})
    assert box.run("check", "--strict")[::2] == (0, "")
    box.write({"tools/t-9.md": note(type="clay", id=9)})
    assert len(box.findings()) == 4
