"""action.yml, run on clones like those that actions/checkout makes."""

import json
import re
import shutil
import sys

import grimp
import pytest

from runner import Runner, load_yaml
from sandbox import PROJECT, Sandbox, posix_only

NOTES = {"Kiln.md": "# Kiln\n", "Index.md": "[[Kiln]]\n", "Old.md": "[[Long gone]]\n"}
NO_COMMIT = "0" * 40


def tip(box, name="HEAD"):
    return box.git("rev-parse", name).strip()


def flagged(outcome):
    return outcome.code, re.findall(r"^::error .*?file=(.*?),", outcome.out, re.MULTILINE)


@pytest.fixture
def checkout(box, tmp_path):
    """Clones `box`, which stands for GitHub, and gives the clone and its runner."""

    def make(ref, event_name, event, depth=1, **options):
        clone = Sandbox(tmp_path / "workspace")
        clone.git("init", "-q")
        clone.git("remote", "add", "origin", box.root.as_uri())
        wanted = [f"--depth={depth}"] if depth else ["+refs/heads/*:refs/remotes/origin/*"]
        clone.git("fetch", "-q", "--no-tags", "origin", *wanted, f"+{ref}:refs/remotes/checked")
        clone.git("checkout", "-q", "--detach", "refs/remotes/checked")
        return clone, Runner(clone.root, tmp_path / "runner", event_name, event, **options)

    return make


def open_pull_request(box, *commits, notes=NOTES):
    """Returns the event. Meanwhile the base gains a fault of its own, which the event does not know of."""
    base = tip(box.commit(notes))
    box.git("switch", "-q", "-c", "topic")
    for files in commits:
        box.commit(files)
    box.git("switch", "-q", "main")
    box.commit({"Later.md": "[[Someone else's fault]]\n"}).git("switch", "-q", "--detach")
    box.git("merge", "-q", "--no-edit", "topic")
    box.git("update-ref", "refs/pull/1/merge", "HEAD")
    return {"pull_request": {"base": {"sha": base}, "head": {"sha": tip(box, "topic")}}}


def push(before, branch="main", **more):
    return {"before": before, "ref": f"refs/heads/{branch}", "repository": {"default_branch": "main"}, **more}


def test_it_installs_itself_and_gates_a_default_checkout(
    box, checkout, project_repo, pip_settings, monkeypatch
):
    monkeypatch.delenv("PYTHONPATH", raising=False)
    for name, value in pip_settings.items():
        monkeypatch.setenv(name, value)
    shadows = {f"{name}.py": "raise SystemExit(9)\n" for name in ("pip", "venv", "json", "vault_lint")}
    event = open_pull_request(box, {"Kiln.md": None}, shadows)
    _, runner = checkout("refs/pull/1/merge", "pull_request", event, action=project_repo)
    outcome = runner.use_action(install=True)
    assert flagged(outcome) == (1, ["Index.md"]), outcome.err
    assert "Kiln.md is deleted" in runner.summary.read_text("utf-8")


def test_check_imports_no_library_that_the_action_leaves_out():
    unused = re.findall(r'"(.+?)"', re.search(r"unused = .*", (PROJECT / "action.yml").read_text("utf-8"))[0])
    graph = grimp.build_graph("vault_lint", include_external_packages=True, cache_dir=None)
    # Readers, rules and profiles are imported by name.
    starts = ("cli.commands.check", "readers", "rules", "profiles", "syntax")
    imported = graph.find_upstream_modules("vault_lint.cli").union(
        *(graph.find_upstream_modules(f"vault_lint.{name}", as_package=True) for name in starts)
    )
    libraries = {name.replace("-", "_") for name in unused}
    assert libraries <= graph.modules and libraries.isdisjoint(imported)


def test_a_harmless_pull_request_passes_on_two_commits_of_history(box, checkout):
    event = open_pull_request(box, {"Old.md": "More.\n\n[[Long gone]]\n"}, {"New.md": "[[Kiln]]\n"})
    clone, runner = checkout("refs/pull/1/merge", "pull_request", event)
    assert flagged(runner.use_action()) == (0, [])
    assert clone.git("rev-list", "--count", "HEAD") == "3\n"


@pytest.mark.parametrize("depth", [0, 1])
@pytest.mark.parametrize("is_base_ahead", [False, True])
def test_a_checkout_of_the_branch_itself(box, checkout, depth, is_base_ahead):
    event = open_pull_request(box, {"Kiln.md": None}, {}, {})
    if is_base_ahead:
        event["pull_request"]["base"]["sha"] = tip(box, "main")
    _, runner = checkout("topic", "pull_request", event, depth)
    assert flagged(runner.use_action()) == (1, ["Index.md"])


@pytest.mark.parametrize(("depth", "code"), [(1, 2), (2, 0)])
def test_where_it_cannot_fetch_it_names_a_setting_that_works(box, checkout, tmp_path, depth, code):
    clone, runner = checkout("refs/pull/1/merge", "pull_request", open_pull_request(box, {}), depth)
    clone.git("remote", "set-url", "origin", str(tmp_path / "absent"))
    outcome = runner.use_action()
    assert (outcome.code, "Set `fetch-depth: 2`" in outcome.out) == (code, code == 2)


def test_it_does_not_pass_by_checking_the_base(box, checkout):
    _, runner = checkout("main", "pull_request_target", open_pull_request(box, {"Kiln.md": None}))
    outcome = runner.use_action()
    assert (outcome.code, "on `pull_request`" in outcome.out) == (2, True)


@pytest.mark.parametrize("event_name", ["push", "merge_group"])
def test_a_push_or_a_merge_queue_answers_for_all_its_commits(box, checkout, event_name):
    before = tip(box.commit(NOTES))
    box.commit({"Kiln.md": None}).commit({}).commit({})
    event = push(before) if event_name == "push" else {"merge_group": {"base_sha": before}}
    assert flagged(checkout("main", event_name, event)[1].use_action()) == (1, ["Index.md"])


@pytest.mark.parametrize("event", [push(NO_COMMIT, "topic"), push("1" * 40, "topic", forced=True)])
def test_a_new_or_rewritten_branch_is_compared_with_the_default_branch(box, checkout, event):
    open_pull_request(box, {"Kiln.md": None}, {})
    assert flagged(checkout("topic", "push", event)[1].use_action()) == (1, ["Index.md"])


@pytest.mark.parametrize(
    ("event_name", "event", "inputs"),
    [
        ("push", push(NO_COMMIT), {}),
        ("push", push("1" * 40, forced=True), {}),
        ("schedule", {}, {}),
        ("push", push("HEAD"), {"whole-vault": "true"}),
    ],
)
def test_with_no_base_the_whole_vault_is_checked(box, checkout, event_name, event, inputs):
    box.commit(NOTES)
    assert flagged(checkout("main", event_name, event)[1].use_action(inputs)) == (1, ["Old.md"])


def test_a_push_that_replaces_all_history_checks_the_whole_vault(box, checkout):
    before = tip(box.commit(NOTES))
    box.git("branch", "kept")
    box.git("commit", "-q", "--amend", "-m", "a new root")
    assert flagged(checkout("main", "push", push(before, forced=True))[1].use_action()) == (1, ["Old.md"])


@pytest.mark.parametrize("since", ["HEAD~2", "v1", "stable", "origin/stable"])
def test_since_is_fetched(box, checkout, since):
    box.commit(NOTES).git("tag", "v1")
    box.git("branch", "stable")
    box.commit({"Kiln.md": None}).commit({})
    assert flagged(checkout("main", "schedule", {})[1].use_action({"since": since})) == (1, ["Index.md"])


def test_sarif_covers_the_whole_vault_and_leaves_the_verdict(box, checkout):
    clone, runner = checkout("refs/pull/1/merge", "pull_request", open_pull_request(box, {}))
    assert flagged(runner.use_action({"sarif-file": "out/v.sarif"})) == (0, [])
    assert len(json.loads(clone.read("out/v.sarif"))["runs"][0]["results"]) == 2


def test_inputs_are_never_shell_source(box, checkout):
    folder = "my $(touch ran) notes"
    event = open_pull_request(box, {f"{folder}/A.md": "[[unclosed\n", "Kiln.md": None})
    clone, runner = checkout("refs/pull/1/merge", "pull_request", event)
    assert flagged(runner.use_action({"vault": folder})) == (0, [])
    assert flagged(runner.use_action({"args": f"--strict --vault '{folder}'"})) == (1, [])
    assert not (clone.root / "ran").exists()
    assert not any(
        "${{" in step.get("run", "") for step in load_yaml(PROJECT / "action.yml")["runs"]["steps"]
    )


@pytest.mark.parametrize(
    ("inputs", "advice"),
    [
        ({"whole-vault": "yes"}, "true or false"),
        ({"whole-vault": "true", "since": "main"}, "give one"),
        ({"args": "'open"}, "No closing quotation"),
        ({"since": "--all"}, "cannot compare with --all"),
        ({"working-directory": ".."}, "actions/checkout"),
    ],
)
def test_a_mistake_in_the_workflow_is_explained(box, checkout, inputs, advice):
    box.commit(NOTES)
    outcome = checkout("main", "schedule", {})[1].use_action(inputs)
    assert (outcome.code, advice in outcome.out) == (2, True)


def test_our_workflow_for_the_example_vault_passes(box, checkout):
    shutil.copytree(PROJECT / "examples", box.root / "examples")
    _, runner = checkout("refs/pull/1/merge", "pull_request", open_pull_request(box, {}, notes={}))
    outcome = runner.run_job(load_yaml(PROJECT / ".github/workflows/example-vault.yml")["jobs"]["action"])
    assert outcome.code == 0, outcome.out + outcome.err
    assert "Stray.md:1:1" in runner.summary.read_text("utf-8")


@pytest.mark.parametrize("is_on_github", [True, False])
def test_the_workflow_that_init_writes_passes_over_old_faults(box, checkout, project_repo, is_on_github):
    url = "https://github.com/owner/vault-lint" if is_on_github else "https://example.org/vault-lint.git"
    box.commit(NOTES).run("init", "--repo", url, "--rev", "main")
    clone, runner = checkout("refs/pull/1/merge", "pull_request", open_pull_request(box, {}))
    job = load_yaml(clone.root / ".github/workflows/vault-lint.yml")["jobs"]["vault-lint"]
    if not is_on_github:
        assert job["steps"][1]["env"]["URL"] == url
        job["steps"][1]["env"]["URL"] = project_repo.as_uri()
    outcome = runner.run_job(job)
    assert (outcome.code, "that the changes since" in outcome.out) == (0, True), outcome.out + outcome.err
    assert (clone.root / ".vault-lint-action/action.yml").exists() != is_on_github


def test_a_checkout_that_another_user_owns_as_in_a_container_job(box, checkout):
    event = open_pull_request(box, {"Kiln.md": None})
    _, runner = checkout("refs/pull/1/merge", "pull_request", event, depth=2)
    runner.env["GIT_TEST_ASSUME_DIFFERENT_OWNER"] = "1"
    assert flagged(runner.use_action()) == (1, ["Index.md"])


@posix_only
def test_a_python_that_has_to_be_told_where_its_library_is(box, checkout, tmp_path):
    """The stand-in fails without it, as the tool cache's Python does in a container job."""
    python = tmp_path / "tool cache/bin/python"
    script = f"""#!/bin/sh
case "$LD_LIBRARY_PATH" in "{tmp_path}/tool cache/lib"*) ;; *) exit 127 ;; esac
case "$3" in
venv) mkdir -p "$5/bin" && cp "$0" "$5/bin/python" ;;
pip | "{PROJECT}") ;;
*) exec "{sys.executable}" "$@" ;;
esac
"""
    Sandbox(python.parent).write({"python": script})
    python.chmod(0o755)
    _, runner = checkout("refs/pull/1/merge", "pull_request", open_pull_request(box, {"Kiln.md": None}))
    assert flagged(runner.use_action(install=True, python=str(python))) == (1, ["Index.md"])


@posix_only
def test_the_sarif_file_makes_no_folder_through_a_symlink(box, checkout, tmp_path):
    (outside := tmp_path / "outside").mkdir()
    (box.root / "out").symlink_to(outside)
    box.commit({"A.md": ""})
    outcome = checkout("main", "schedule", {})[1].use_action({"sarif-file": "out/new/a.sarif"})
    assert (outcome.code, "symlink" in outcome.out, list(outside.iterdir())) == (2, True, [])


def test_workflows_run_in_a_merge_queue(box):
    box.commit({"A.md": ""}).run("init", "--repo", "https://github.com/owner/vault-lint", "--rev", "v1")
    ours = set(PROJECT.glob(".github/workflows/*.yml")) - {PROJECT / ".github/workflows/release.yml"}
    for file in (*ours, box.root / ".github/workflows/vault-lint.yml"):
        assert {"pull_request", "merge_group"} <= load_yaml(file)["on"].keys()
