"""The cache and the workers may change how long a run takes, and nothing else."""

import multiprocessing
import os
import shutil
import subprocess
import sys
import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sandbox import Sandbox, posix_only
from strategies import notes
from vault_lint.sources import cache, parsing, stamps, store
from vault_lint.sources.trees import working_tree

FILES = {"A.md": "[[B#Heat]] [[Gone]]\n", "B.md": "## Heat\n"}
EXPECTED = [("A.md", 1, "broken-link")]


def cache_files(box):
    return list(box.root.rglob("*.sqlite"))


@settings(max_examples=25)
@given(texts=st.lists(notes, min_size=4, max_size=4))
def test_cached_equals_uncached(tmp_path_factory, texts):
    box = Sandbox(tmp_path_factory.mktemp("vault")).write(
        {f"{name}.md": text for name, text in zip("ABCD", texts, strict=True)}
    )
    assert box.report("--no-cache") == box.report() == box.report()


@pytest.mark.parametrize("method", multiprocessing.get_all_start_methods())
def test_parallel_equals_serial(box, monkeypatch, method):
    box.write({f"{n}.md": f"---\nn: {n}\n---\n# {n}\n[[{n + 1}#{n}]]" for n in range(250)})
    monkeypatch.setattr(
        multiprocessing, "get_context", lambda _=None, real=multiprocessing.get_context: real(method)
    )
    snapshot = working_tree(box.root, None)
    paths = sorted(snapshot.files)
    serial, parallel = (sorted(parsing.parse_files(snapshot, paths, True, count)) for count in (1, 3))
    assert [one._replace(note=None) for one in parallel] == [one._replace(note=None) for one in serial]
    assert sum(one.note is None for one in parallel) == 166


@posix_only
def test_the_share_of_a_worker_that_dies_is_parsed_anyway(box):
    snapshot = working_tree(box.write({f"{n}.md": f"[[{n}]] " * 500 for n in range(40)}).root, None)
    results = parsing.parse_files(snapshot, sorted(snapshot.files), False, 2)
    first = next(results)
    [worker] = multiprocessing.active_children()
    worker.kill()  # its share is more than a pipe holds, so it cannot have delivered
    assert sorted((one.path, len(one.note.links)) for one in (first, *results)) == [
        (path, 500) for path in sorted(snapshot.files)
    ]


def test_a_warm_run_parses_nothing(box):
    box.commit(FILES).run()
    probe = "import sys, vault_lint.cli as c; c.run(sys.argv[1:]); "
    probe += "print('vault_lint.syntax.parse' in sys.modules)"
    for args, parses in (([], "False"), (["--staged", "--all"], "False"), (["--no-cache"], "True")):
        done = subprocess.run(
            [sys.executable, "-c", probe, "--exit-zero", *args], cwd=box.root, capture_output=True, text=True
        )
        assert done.stdout.split()[-1] == parses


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


@posix_only
def test_stamps_spare_reading_and_notice_a_same_size_edit(box, monkeypatch):
    monkeypatch.setattr(stamps, "_SETTLING_NANOSECONDS", 0)
    monkeypatch.setattr(store, "_FILES_WORTH_STAMPS", 1)
    box.write(FILES).run()
    known = stamps.Stamps(cache.Cache(working_tree(box.root, None), create=False)).known_keys
    assert len(known(map(str, box.root.glob("*.md")))) == 2
    saved = os.stat(box.root / "B.md")
    box.write({"B.md": "## Heet\n"})
    os.utime(box.root / "B.md", ns=(saved.st_atime_ns, saved.st_mtime_ns))
    assert ("A.md", 1, "broken-heading") in box.findings()


def test_a_file_saved_a_moment_ago_gets_no_stamp(box, monkeypatch):
    monkeypatch.setattr(store, "_FILES_WORTH_STAMPS", 1)
    box.write({"0.md": "text"})
    os.utime(box.root / "0.md", (time.time() + 60,) * 2)
    box.run()
    assert not stamps.Stamps(cache.Cache(working_tree(box.root, None), create=False)).known_keys(
        [str(box.root / "0.md")]
    )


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


def test_a_cache_that_came_with_the_files_is_never_opened(box, tmp_path):
    snapshot = working_tree(box.write(FILES).root, None)
    [forged] = parsing.parse_files(snapshot, ["B.md"], True, 1)
    cache.Cache(snapshot, create=True).put([forged._replace(key=parsing.blob_id(FILES["A.md"].encode()))])
    assert box.findings() == []
    shutil.copytree(box.root, tmp_path / "copy")
    assert Sandbox(tmp_path / "copy").findings() == EXPECTED


def test_it_is_bounded(box):
    bounded = cache.Cache(working_tree(box.root, None), create=True)
    keys = [str(n) for n in range(5000)]
    bounded.put([parsing.Parsed("", key, None, "", "") for key in keys])
    assert sorted(bounded.get("facts", keys)) == sorted(keys[-2000:])


def test_concurrent_runs_agree(box):
    box.commit({**FILES, **{f"{n}.md": f"[[A]] {n}" for n in range(200)}})
    command = [sys.executable, "-m", "vault_lint", "--format", "json"]
    runs = [
        subprocess.Popen(command, cwd=box.root, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
        for _ in range(4)
    ]
    assert {run.communicate()[0].decode() for run in runs} == {box.run("--no-cache", "--format", "json").out}
