"""The cache may change how long a run takes, and nothing else."""

import os
import random
import shutil
import subprocess
import sys
import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from changing_vaults import DIARY, KILN, SCENARIOS, SEEDS, TODAY, Put, Swap, remove_empty_folders, walk
from sandbox import Sandbox
from strategies import notes

FILES = {"A.md": "[[B#Heat]] [[Gone]]\n", "B.md": "## Heat\n"}
EXPECTED = [("A.md", 1, "broken-link")]
LFS_POINTER = f"version https://git-lfs.github.com/spec/v1\noid sha256:{'0' * 64}\nsize 9\n"
# Edits whose earlier side the gate cannot read.
UNGATED = {"obsidian": [Swap(DIARY, "Monday", "Sunday"), Put(DIARY), Put(KILN, LFS_POINTER)]}
OTHER_RUNS = [["--since", "HEAD"], ["--staged", "--all"], ["--select", "broken-link"], ["--profile", "mif"]]


def cache_files(box):
    return list(box.root.rglob("cache/vault-*"))


def write_within_one_tick(box, change):
    """Keep each file's times, so that only its content tells a same-size edit."""
    saved = {path: os.stat(box.root / path) for path in change if (box.root / path).exists()}
    box.write(change)
    for path, status in saved.items():
        if change[path] is not None:
            os.utime(box.root / path, ns=(status.st_atime_ns, status.st_mtime_ns))


def uncached(box, *args):
    return box.run("check", *args, "--no-cache", "--format", "json")


def agreed(box, *args, why=None, fresh=None):
    """All that a check prints, once it is seen to be the same without the cache."""
    cached, fresh = box.run("check", *args, "--format", "json"), fresh or uncached(box, *args)
    assert fresh.code in (0, 1), fresh.err
    assert cached.json["findings"] == fresh.json["findings"], why
    assert cached == fresh, why
    return fresh.json


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("name", SCENARIOS)
def test_cached_equals_uncached_as_a_vault_changes(box, name, seed):
    rng, scenario = random.Random(seed), SCENARIOS[name]
    box.commit(scenario.files)
    first_files, first = box.tree(), uncached(box, *TODAY)
    last = agreed(box, *TODAY, fresh=first)
    for step in walk(scenario._replace(edits=scenario.edits + UNGATED.get(name, [])), seed):
        write_within_one_tick(box, step.change)
        remove_empty_folders(box, step.change)
        # Other runs share the cache, and must leave nothing in it that misleads this one.
        if rng.random() < 0.15:
            box.run("check", *rng.choice(OTHER_RUNS), *TODAY)
        now = agreed(box, *TODAY, why=step.edit, fresh=first if box.tree() == first_files else None)
        assert now != last or not step.is_alone, f"{step.edit} changes no finding, so it tests nothing"
        last = now


def test_options_and_the_date_are_not_taken_from_an_earlier_run(box):
    box.commit(
        {**SCENARIOS["opt-in"].files, "a/Loose.md": "[[Gone]]\n", ".other.toml": "", "b/A.md": "[[Kiln]]"}
    )
    outside = Sandbox(box.root.parent / "outside").write({"Gone.md": "Here.\n"})
    usual = agreed(box, *TODAY)
    for args in (
        ["--today", "2028-01-01"],
        [*TODAY, "--select", "broken-link"],
        [*TODAY, "--ignore", "broken-link"],
        [*TODAY, "--profile", "okf"],
        [*TODAY, "--config", ".other.toml"],
        [*TODAY, "--root", outside.root],
        [*TODAY, "--vault", "b"],
        [*TODAY, "a"],
    ):
        assert agreed(box, *args) != usual, args
        assert box.report(*TODAY) == usual["findings"], args


def test_an_edit_in_a_further_root_is_seen(box):
    outside = Sandbox(box.root.parent / "outside").write({"B.md": FILES["B.md"]})
    box.commit({"A.md": FILES["A.md"]})
    seen = [agreed(box, "--root", outside.root)]
    for change in ({"B.md": "## Heet\n"}, {"Gone.md": "Here.\n"}, {"B.md": None}):
        write_within_one_tick(outside, change)
        seen.append(agreed(box, "--root", outside.root))
        assert seen[-1] != seen[-2]


def test_a_commit_that_changes_no_file_on_disk_is_seen(box, monkeypatch):
    """History dates a note, and tells where a missing one went."""
    for role in ("AUTHOR", "COMMITTER"):
        monkeypatch.setenv(f"GIT_{role}_DATE", "2020-01-01T12:00:00Z")
    box.commit({"A.md": "[[Kiln]]\n", "Kiln.md": "Hot.\n", "Clay.md": "Wet.\n"})
    box.write({"Kiln.md": None, "Stove.md": "Hot.\n", "Clay.md": "Dry.\n"})
    args = *TODAY, "--select", "broken-link,stale-note"
    seen = [agreed(box, *args)]
    box.commit({})
    seen.append(agreed(box, *args))
    for role in ("AUTHOR", "COMMITTER"):
        monkeypatch.setenv(f"GIT_{role}_DATE", "2026-05-31T12:00:00Z")
    box.git("commit", "-q", "--amend", "--reset-author", "--no-edit")
    seen.append(agreed(box, *args))
    assert seen[0] != seen[1] != seen[2]


@pytest.mark.parametrize("cached_on", ["main", "side"])
def test_a_merge_gives_the_same_advice_whichever_branch_was_checked_before(box, cached_on):
    """One branch retitles a heading, and the other renames its note."""
    text = "\n\n" + "".join(f"Line {number} of the text.\n" for number in range(20))
    box.commit({"A.md": "[[Stove#Warmth]] [[Gone]]", "Kiln.md": "## Warmth" + text}).git("branch", "side")
    box.commit({"Kiln.md": "## Heat" + text}).git("switch", "side")
    box.commit({"Kiln.md": None, "Stove.md": "## Warmth" + text}).git("switch", cached_on)
    box.run()
    box.git("switch", "main")
    box.git("merge", "side", "-m", "merge")
    assert [found["fix"] for found in agreed(box)["findings"]] == ["safe", None]


def test_same_size_edits_are_seen_in_a_vault_that_has_settled(tmp_path):
    """Files that are many, and older than a clock's tick, may be known by their size and times."""
    files = {**FILES, **{f"{n}.md": f"[[B]] {n}" for n in range(150)}}
    boxes = [Sandbox(tmp_path / "plain").write(files), Sandbox(tmp_path / "git").commit(files)]
    time.sleep(2.1)
    for box in boxes:
        assert box.findings() == box.findings() == EXPECTED
        for heading, count in (("Heet", 2), ("Heat", 1)):
            # Windows has no time of change that `utime` leaves alone.
            (Sandbox.write if os.name == "nt" else write_within_one_tick)(box, {"B.md": f"## {heading}\n"})
            assert len(agreed(box)["findings"]) == count


def test_a_cache_in_a_copied_folder_follows_the_copy(box, tmp_path):
    box.write(FILES).run()
    shutil.copytree(box.root, tmp_path / "copy")
    copy = Sandbox(tmp_path / "copy")
    write_within_one_tick(copy, {"B.md": "## Heet\n"})
    assert len(agreed(copy)["findings"]) == 2


@settings(max_examples=25)
@given(texts=st.lists(notes, min_size=4, max_size=4))
def test_cached_equals_uncached(tmp_path_factory, texts):
    box = Sandbox(tmp_path_factory.mktemp("vault")).write(
        {f"{name}.md": text for name, text in zip("ABCD", texts, strict=True)}
    )
    assert box.report("--no-cache") == box.report() == box.report()


def test_it_lives_in_the_git_directory_or_ignores_itself(box):
    box.write(FILES).run()
    assert box.read(".vault-lint-cache/.gitignore") == "*\n"
    shutil.rmtree(box.root / ".vault-lint-cache")
    box.commit({}).run()
    assert [file.relative_to(box.root).parts[0] for file in cache_files(box)] == [".git"]


@pytest.mark.parametrize("in_git", [False, True])
def test_a_same_size_edit_within_one_tick_is_seen(box, in_git):
    (box.commit if in_git else box.write)(FILES).run()
    saved = os.stat(box.root / "B.md")
    box.write({"B.md": "## Heet\n"})
    os.utime(box.root / "B.md", ns=(saved.st_atime_ns, saved.st_mtime_ns))
    assert ("A.md", 1, "broken-heading") in box.findings()


def test_positions_follow_the_file_where_git_converts_line_ends(box):
    box.commit({".gitattributes": "*.md text eol=crlf\n", "A.md": "a\r\nb\r\nc\r\n[[Gone]]\r\n"})
    for args in (("--staged", "--all"), (), ("--staged", "--all")):
        assert [(found["line"], found["column"]) for found in box.report(*args)] == [(4, 1)]


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"junk",
        lambda data: data[: len(data) // 2],
        lambda data: data.replace(b"Heat", b"Heet"),
        lambda data: data.replace(b"#heat", b"#heet"),
    ],
)
def test_a_damaged_cache_is_only_slower(box, damage):
    box.commit(FILES).run()
    [file] = cache_files(box)
    file.write_bytes(damage(file.read_bytes()))
    assert box.findings() == box.findings() == EXPECTED


def test_a_cache_that_cannot_be_made_is_only_slower(box):
    assert box.write({**FILES, ".vault-lint-cache": "a file"}).findings() == EXPECTED


def test_concurrent_runs_agree(box):
    box.commit({**FILES, **{f"{n}.md": f"[[A]] {n}" for n in range(200)}})
    command = [sys.executable, "-m", "vault_lint", "--format", "json"]
    runs = [
        subprocess.Popen(command, cwd=box.root, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
        for _ in range(4)
    ]
    assert {run.communicate()[0].decode() for run in runs} == {box.run("--no-cache", "--format", "json").out}


def test_the_cache_grows_no_faster_than_the_links_to_a_common_name(box):
    def size(count):
        vault = Sandbox(box.root.parent / str(count))
        vault.write({f"d{number}/index.md": "[[gone/index]]\n" for number in range(count)})
        vault.run("check")
        return sum(file.stat().st_size for file in vault.root.glob(".vault-lint-cache/cache/*"))

    assert 0 < size(480) < 5 * size(120)


def test_a_collision_comes_and_goes_with_the_other_file(box):
    box.commit({"a/kiln.md": "One.\n", "b/Clay.md": "Two.\n"})
    assert box.findings("--staged", "--all") == []
    # Only the index holds the other spelling, since a disk may be unable to.
    blob = box.git("rev-parse", ":b/Clay.md").strip()
    box.git("update-index", "--add", "--cacheinfo", f"100644,{blob},a/Kiln.md")
    assert box.findings("--staged", "--all") == [("a/kiln.md", 1, "name-collision")]
    box.git("update-index", "--force-remove", "a/Kiln.md")
    assert box.findings("--staged", "--all") == []
