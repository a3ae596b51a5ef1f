import json
import sys
import tomllib
from importlib.metadata import PathDistribution

import pytest
from ruamel.yaml import YAML

from installs import attempt
from sandbox import Sandbox, posix_only
from vault_lint.init import origin

URL = "https://github.com/owner/vault-lint"
FLAGS = ("--repo", URL, "--rev", "v1.2.3")
CONFIG, HOOKS, WORKFLOW = ".vault-lint.toml", ".pre-commit-config.yaml", ".github/workflows/vault-lint.yml"
ENTRY = {"repo": URL, "rev": "v1.2.3", "hooks": [{"id": "vault-lint"}]}


def yaml(text):
    return YAML(typ="safe", pure=True).load(text)


def fitted(box, files):
    assert box.commit(files).run("init", *FLAGS).code == 0
    return tomllib.loads(box.read(CONFIG))


@pytest.fixture
def installed(tmp_path, monkeypatch):
    """Stand in for the record that an installer leaves."""

    def record(direct_url):
        (tmp_path / "direct_url.json").write_text(json.dumps(direct_url), "utf-8")
        monkeypatch.setattr(origin, "distribution", lambda name: PathDistribution(tmp_path))

    return record


def test_it_writes_three_files_and_says_what_to_do(box):
    outcome = box.commit({"notes/.obsidian/app.json": "{}", "notes/A.md": "[[Gone]]\n"}).run("init", *FLAGS)
    written = box.git("ls-files", "--others").split()
    assert written == [WORKFLOW, HOOKS, f"notes/{CONFIG}"]
    assert yaml(box.read(HOOKS))["repos"] == [ENTRY]
    assert yaml(box.read(WORKFLOW))["jobs"]["vault-lint"]["steps"][-1] == {"uses": "owner/vault-lint@v1.2.3"}
    for text in ("1 note in notes (profile obsidian)", *written, "1 error", "pre-commit install"):
        assert text in outcome.out


def test_a_second_run_changes_nothing(box):
    box.commit({f"Jobs/{number}.md": "---\na: 1\n---\n" for number in range(3)})
    box.run("init", "--infer-schemas", *FLAGS)
    before = box.tree()
    outcome = box.run("init", "--infer-schemas", "--repo", "https://example.org/other", "--rev", "v2")
    assert (outcome.code, box.tree(), outcome.out.count("Kept")) == (0, before, 3)
    assert "not installed from https://example.org/other" in outcome.out


def test_the_verdict_mentions_the_baseline(box):
    box.commit({"A.md": "[[Gone]]\n"}).run("check", "--write-baseline")
    assert "0 errors and 0 warnings, besides 1 in the baseline" in box.run("init", *FLAGS).out


def test_files_that_exist_are_kept(box):
    before = box.commit({"A.md": "", CONFIG: "# Mine\n", WORKFLOW: "name: mine\n"}).tree()
    box.run("init", *FLAGS)
    assert box.tree().items() > before.items()


def test_the_named_folder_becomes_the_vault(box):
    box.commit({"README.md": "[[Gone]]\n", "docs/A.md": "Text.\n"}).run("init", "--vault", "docs", *FLAGS)
    assert box.findings() == []


def test_each_of_several_vaults_gets_a_config(box):
    box.commit({f"{name}/{file}": "{}" for name in "ab" for file in (".obsidian/app.json", "A.md")})
    box.run("init", *FLAGS)
    assert {f"a/{CONFIG}", f"b/{CONFIG}", HOOKS} <= box.tree().keys()


def test_outside_git_only_the_config_is_written(box):
    outcome = box.write({"A.md": "Text.\n"}).run("init", *FLAGS)
    assert (set(box.tree()), "git init" in outcome.out) == ({"A.md", CONFIG}, True)


@pytest.mark.parametrize(
    ("head", "tail"),
    [
        ("repos:\n- repo: meta\n  hooks:\n  - id: identity  # why\n", ""),
        ("repos:\n-   repo: meta\n    hooks: [{id: identity}]", ""),
        ("\ufeff# Ours\r\nrepos:\r\n    - repo: meta\r\n      hooks: []\r\n", "\r\n# Bot\r\nci: {}\r\n"),
        ("repos:\r  - repo: meta\r    hooks: []\r", ""),
        ("repos:\n", "fail_fast: true\n"),
        ("fail_fast: true\n", ""),
        ("# repo: vault-lint, one day\n", ""),
        ("", ""),
    ],
)
def test_the_entry_is_added_to_a_pre_commit_config_and_no_byte_is_lost(box, head, tail):
    old = yaml(head + tail) or {}
    box.commit({"A.md": "", HOOKS: head + tail}).run("init", *FLAGS)
    new = box.read(HOOKS)
    assert new.startswith(head) and new.endswith(tail)
    assert yaml(new) == {**old, "repos": [*(old.get("repos") or []), ENTRY]}
    assert "\r" not in head or "\n" not in new.replace("\r\n", "")


@pytest.mark.parametrize(
    "content", ["repos: []\n", "repos: [\n", "- a\n", "repos:\n".encode("utf-16"), b"\xe9"]
)
def test_where_the_entry_cannot_be_added_it_is_printed(box, content):
    before = box.commit({"A.md": "", HOOKS: content}).tree()
    outcome = box.run("init", *FLAGS)
    assert (outcome.code, box.tree()[HOOKS]) == (0, before[HOOKS])
    assert f'Add this yourself:\n    - repo: "{URL}"' in outcome.out


def test_pre_commit_accepts_the_entry_for_a_copy_of_unknown_origin(box, installed):
    installed({"url": "file:///vault_lint.whl", "archive_info": {}})
    box.commit({"A.md": ""}).run("init")
    assert yaml(box.read(HOOKS))["repos"][0]["repo"] == "local"
    assert attempt(sys.executable, "-m", "pre_commit", "validate-config", HOOKS, cwd=box.root).code == 0
    assert box.run("init", "--repo", URL).code == 2


@pytest.mark.parametrize(
    ("count", "notes", "level"), [(2, 0, None), (3, 0, "warning"), (20, 250, None), (21, 250, "warning")]
)
def test_linking_ahead_to_many_notes_only_warns(box, count, notes, level):
    box.write({f"n/{number}.md": "" for number in range(notes)})
    links = "".join(f"[[Idea {number}]] [[idea {number}#Part]]\n" for number in range(count))
    others = {"Pottery.md": "[[Potery]] ![[gone.png]] [a](gone.md)\n", "Clippings/B.md": "[[Author]]\n"}
    assert fitted(box, {"A.md": links, **others}).get("unwritten-links") == level


def test_clippings_and_logs_are_excluded_and_nothing_else(box):
    skipped = ["Clippings/A.md", "kb/_raw/2026/B.md", "10 Logs/C.md", "kb [x]/log.md", "Saved/D.md"]
    checked = ["Blog/E.md", "Drawings/F.md", "Raw food/G.md", "kb x/log.md.md", "kb/Saved/H.md"]
    files = dict.fromkeys(skipped + checked, "[[Gone]]\n")
    fitted(box, {**files, "Saved/D.md": "---\ntags: [clippings]\n---\n[[Gone]]\n"})
    assert [path for path, *_ in box.findings()] == checked


@pytest.mark.parametrize(("is_linked_first", "level"), [(True, "warning"), (False, None)])
def test_the_history_shows_who_links_ahead(box, is_linked_first, level):
    box.commit({"Home.md": "Start.\n"})
    for name in ("Kiln", "Glaze"):
        link, note = {f"On {name}.md": f"See [[{name}|it]].\n"}, {f"{name}.md": f"All about {name}.\n"}
        for files in (link, note) if is_linked_first else (note, link):
            box.commit(files)
    assert fitted(box, {}).get("unwritten-links") == level


def test_links_in_the_first_commit_count_as_linking_ahead(box):
    box.commit({"Home.md": "| a |\n|---|\n| [[Kiln\\|it]] [[Glaze.md]] |\n"})
    box.commit({"Kiln.md": "Hot.\n", "Glaze.md": "Wet.\n"})
    assert fitted(box, {}).get("unwritten-links") == "warning"


def test_templates_and_pages_from_the_web_are_excluded(box):
    readme = "[a](https://example.com)\n" * 10 + "![](logo.svg) [b](docs/b.md) [c](CONTRIBUTING.md)\n"
    config = fitted(
        box,
        {
            "📄 Templates/Book.md": "[[Author]]\n",
            **{f"meta/forms/{name}.md": "<% tp.file.title %>\n" for name in "abc"},
            "code/Templates/Variadic.md": "On C++.\n",
            "Read/A.md": "---\nsource: https://example.com\nauthor: x\npublished: 2020-01-01\n---\n",
            "Posts/Mine.md": "---\nurl: https://example.com\npublished: 2020-01-01\n---\n[[Gone]]\n",
            "Tools.md": readme,
            "Own.md": readme + "[[Tools]]\n",
        },
    )
    assert config["exclude"] == ["/Read/**", "/meta/forms/**", "/📄 Templates/**", "/Tools.md"]
    box.write({"Next.md": "[a](LICENSE) [b](/.github/FUNDING.md) [c](code-of-conduct.md)\n"})
    assert box.findings("Next.md") == []


def test_dates_are_allowed_without_obsidians_settings(box):
    config = fitted(box, {f"2026-03-0{day}.md": f"[[2026-03-0{day + 1}]]\n" for day in (1, 3, 5)})
    assert "unwritten-links" not in config
    assert box.write({"A.md": "[[2027-01-01]]\n[[Kiln]]\n"}).findings() == [("A.md", 2, "broken-link")]


def test_a_vault_is_never_excluded_whole(box):
    assert "exclude" not in fitted(box, {"Logs/A.md": ""})


@pytest.mark.parametrize(
    ("url", "asked", "wanted"),
    [
        (URL + ".git", "v1.2.3", (URL + ".git", "v1.2.3")),
        (URL, "main", (URL, "abc123")),
        (URL, None, (URL, "abc123")),
        ("https://me:secret@github.com/owner/vault-lint", None, (URL, "abc123")),
        ("ssh://git@github.com/owner/vault-lint", None, ("ssh://git@github.com/owner/vault-lint", "abc123")),
    ],
)
def test_the_origin_of_an_install_from_git(installed, url, asked, wanted):
    installed({"url": url, "vcs_info": {"vcs": "git", "commit_id": "abc123", "requested_revision": asked}})
    found = origin.choose_origin(None, None)
    assert (found, found.github_name) == (wanted, "owner/vault-lint")


def test_the_origin_of_a_clone_is_its_remote_only_if_that_has_the_commit(installed, tmp_path):
    clone = Sandbox(tmp_path / "a clone").commit({})
    clone.git("remote", "add", "origin", "git@github.com:owner/vault-lint.git")
    clone.git("update-ref", "refs/remotes/origin/main", "HEAD")
    installed({"url": clone.root.as_uri(), "dir_info": {"editable": True}})
    assert origin.choose_origin(None, None).github_name == "owner/vault-lint"
    unpushed = clone.commit({}).git("rev-parse", "HEAD").strip()
    assert origin.choose_origin(None, None) == (clone.root.as_posix(), unpushed)


@pytest.mark.parametrize(
    "flags", [("--rev", "a\nb"), ("--repo", "owner/name"), ("--repo", "https://a/${{ b }}")]
)
def test_a_bad_origin_is_refused(box, flags):
    outcome = box.commit({"A.md": ""}).run("init", *FLAGS, *flags)
    assert (outcome.code, flags[0] in outcome.err, set(box.tree())) == (2, True, {"A.md"})


def test_a_failed_write_takes_back_the_others(box):
    before = box.commit({"A.md": "", HOOKS: "repos:\n", ".github": "A file.\n"}).tree()
    outcome = box.run("init", *FLAGS)
    assert (outcome.code, box.tree()) == (2, before)
    assert WORKFLOW in outcome.err


@posix_only
@pytest.mark.parametrize("name", [".github", HOOKS, CONFIG])
def test_nothing_is_written_through_a_symlink(box, tmp_path, name):
    outside = Sandbox(tmp_path / "outside").write({HOOKS: "repos:\n"})
    (box.commit({"A.md": ""}).root / name).symlink_to(outside.root / name.removesuffix(".github"))
    box.run("init", *FLAGS)
    assert outside.tree() == {HOOKS: b"repos:\n"}
    assert (box.root / name).is_symlink()


def test_a_dry_run_shows_the_files_and_writes_none(box):
    before = box.commit({"A.md": "x", HOOKS: "repos:\n"}).tree()
    shown = box.run("init", *FLAGS, "--dry-run").out
    assert box.tree() == before
    assert (f"Would write {CONFIG}:" in shown, f"Would extend {HOOKS}:" in shown, URL in shown) == (True,) * 3


def test_a_hook_that_is_on_is_not_asked_for_again(box):
    assert "pre-commit install" in box.commit({"A.md": "x"}).run("init", *FLAGS).out
    assert attempt(sys.executable, "-m", "pre_commit", "install", cwd=box.root).code == 0
    assert box.run("init", *FLAGS).out.endswith("It is all set up.\n")


@pytest.mark.parametrize(
    ("name", "key"),
    [
        ("prek.toml", "repos"),
        ("pyproject.toml", "tool.prek.repos"),
        ("Cargo.toml", "workspace.metadata.prek.repos"),
    ],
)
def test_the_hook_goes_into_the_toml_that_prek_reads(box, name, key):
    before = f'# ours\r\n[[{key}]]\r\nrepo = "builtin"\r\nhooks = [{{ id = "check-json" }}]'
    outcome = box.commit({"A.md": "", name: before}).run("init", *FLAGS)
    repos = tomllib.loads(after := box.read(name))
    for step in key.split("."):
        repos = repos[step]
    assert (after.startswith(before), repos[1:], HOOKS in box.tree()) == (True, [ENTRY], False)
    assert "`prek install`" in outcome.out
    assert ("has the hook already" in box.run("init", *FLAGS).out, box.read(name)) == (True, after)


def test_both_configs_get_the_hook_and_a_manifest_without_prek_does_not(box):
    box.commit({"A.md": "", "prek.toml": "", HOOKS: "repos:\n", "pyproject.toml": "[tool.ruff]\n"})
    box.run("init", *FLAGS)
    assert tomllib.loads(box.read("prek.toml")) == yaml(box.read(HOOKS)) == {"repos": [ENTRY]}
    box.write({"prek.toml": None, HOOKS: None}).run("init", *FLAGS)
    assert (box.read("pyproject.toml"), yaml(box.read(HOOKS))["repos"]) == ("[tool.ruff]\n", [ENTRY])


@pytest.mark.parametrize("text", ["repos = []\n", "repos = [\n"])
def test_an_entry_that_cannot_be_added_to_prek_toml_is_printed(box, text):
    outcome = box.commit({"A.md": "", "prek.toml": text}).run("init", *FLAGS)
    assert ("add to prek.toml" in outcome.out, "[[repos.hooks]]" in outcome.out) == (True, True)
    assert (box.read("prek.toml"), HOOKS in box.tree()) == (text, False)


def test_a_first_marker_below_the_top_says_what_goes_unchecked(box):
    box.commit({"README.md": "[a](gone.md)\n", "notes/A.md": "Leeks.\n"})
    assert "files outside it are not checked" not in box.run("init", "--dry-run").out
    assert "marks notes as the vault, so files outside it" in box.run("init", "--vault", "notes").out
    assert "gone.md" in box.write({".vault-lint.toml": ""}).run("check").out


@pytest.mark.parametrize("file", ["lefthook.yml", ".git/hooks/pre-commit"])
def test_checks_that_run_already_go_on_outside_the_named_folder(box, file):
    box.commit({"README.md": "[a](gone.md)\n", "notes/A.md": "Leeks.\n"}).stage({file: "vault-lint check\n"})
    assert "files outside notes stay checked" in box.run("init", "--vault", "notes").out
    assert box.findings() == [("README.md", 1, "broken-link")]
