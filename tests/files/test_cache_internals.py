"""What the command line cannot show of the cache and the workers."""

import multiprocessing
import os
import select
import shutil
import subprocess
import sys
import time

import pytest

from sandbox import Sandbox, posix_only
from vault_lint.files import snapshot, stamps, workers
from vault_lint.files.cache import Cache
from vault_lint.gate import change
from vault_lint.git.trees import working_tree
from vault_lint.vault import results as sharing

FILES = {"A.md": "[[B#Heat]] [[Gone]]\n", "B.md": "## Heat\n"}
RULES = '[rules]\nrare-tag = "info"\nunused-attachment = "info"\n'
EXPECTED = [("A.md", 1, "broken-link")]


def modules_used(box, *args):
    probe = "import sys, vault_lint.cli as c; c.run(sys.argv[1:]); print(*sys.modules)"
    done = subprocess.run([sys.executable, "-c", probe, *args], cwd=box.root, capture_output=True, text=True)
    return done.stdout.splitlines()[-1].split()


@pytest.mark.parametrize("can_fork", sorted({False, workers.CAN_FORK}))
def test_what_workers_find_and_read_is_kept(box, monkeypatch, can_fork):
    """Only the last files have headings, tags and pictures, so the first process never meets those."""
    box.write({f"{n:03}.md": f"[[{n + 1:03}]]" for n in range(300)})
    box.write({"z1.md": "[[z2#Heat]] #rare", "z2.md": "## Heat"})
    box.write({"z3.md": "![[z.png]]", "z.png": "", ".vault-lint.toml": RULES})
    serial = box.report("--no-cache")
    monkeypatch.setattr(os, "sched_getaffinity", lambda pid: {0, 1, 2}, raising=False)
    monkeypatch.setattr(workers, "_FILES_PER_PROCESS", 50)
    for module in (workers, sharing):
        monkeypatch.setattr(module, "CAN_FORK", can_fork)
    monkeypatch.setattr(sharing, "_SAMPLE", 1)
    if can_fork:  # a spawned worker would keep the usual number, and fail
        monkeypatch.setattr(workers, "_BATCHES_PER_SHARE", 1)
    delivered, answers = [], workers._Worker.answers

    def noted(worker):
        delivered.append(list(answers(worker)))
        return delivered[-1]

    monkeypatch.setattr(workers._Worker, "answers", noted)
    assert box.report() == serial
    assert delivered
    assert all(delivered)
    box.write({"z2.md": "## Cold\n#rare", "z3.md": ""})
    assert box.findings() == [
        ("299.md", 1, "broken-link"),
        ("z.png", 1, "unused-attachment"),
        ("z1.md", 1, "broken-heading"),
    ]


def repeated(paths):
    return [path * 50_000 for path in paths]


@pytest.mark.skipif(not workers.CAN_FORK, reason="a spawned worker cannot import this test")
def test_the_share_of_a_worker_that_dies_is_done_anyway(monkeypatch):
    monkeypatch.setattr(workers, "_BATCHES_PER_SHARE", 1)
    answers = workers.share_out("abcd", 2, repeated, repeated)
    first = next(answers)
    [worker] = multiprocessing.active_children()
    worker.kill()  # its share is more than a pipe holds, so it cannot have delivered
    assert [first, *answers] == list(zip("abcd", repeated("abcd"), strict=True))


@pytest.mark.skipif(not workers.CAN_FORK, reason="only forked processes share their progress")
def test_a_process_that_is_done_takes_over_from_one_that_is_not():
    reader, writer = os.pipe()

    def here(paths):
        if paths == ["41"]:  # the last batch that it may take
            os.write(writer, b"go")
        return ["here"] * len(paths)

    def there(paths):
        select.select([reader], [], [], 30)
        return ["there"] * len(paths)

    answers = list(workers.share_out(list(map(str, range(80))), 2, here, there))
    assert sorted(int(path) for path, _ in answers) == list(range(80))
    assert [path for path, where in answers if where == "there"] == ["40"]


def test_a_warm_run_parses_nothing_and_works_out_no_advice(box):
    box.commit({**FILES, "C.md": "[[Gone too]]", "Gone toe.md": ""}).run()
    costly = {"vault_lint.syntax.parse", "rapidfuzz"}
    assert costly.isdisjoint(modules_used(box))
    assert "vault_lint.syntax.parse" not in modules_used(box, "--staged", "--all")
    assert costly <= set(modules_used(box, "--no-cache"))


def test_advice_outlives_a_commit_that_does_not_bear_on_it(box):
    box.commit({**FILES, "C.md": "[[Gone too]] [[B#Heal]]", "Gone toe.md": "", "D.md": "Old."}).run()
    box.commit({"D.md": "New."})
    assert "rapidfuzz" not in modules_used(box)


def test_advice_follows_a_commit_that_does(box):
    """Only git's state differs between the runs: the files are the same."""
    box.commit({"A.md": "[[Kiln]] [[B#Warmth]]\n", "B.md": "## Heat\n\nHot.\n", "Stove.md": "It burns.\n"})
    assert [found["fix"] for found in box.report()] == [None, None]
    box.commit({"Kiln.md": "It burns.\n", "Stove.md": None, "B.md": "## Warmth\n\nHot.\n"})
    box.commit({"Kiln.md": None, "Stove.md": "It burns.\n", "B.md": "## Heat\n\nHot.\n"})
    assert [found["fix"] for found in box.report()] == ["safe", "safe"]


def test_advice_on_a_heading_follows_a_rename_on_disk(box):
    """Git's state is the same in both runs, and no link asks about missing files."""
    text = "\n\nIt burns at twelve hundred degrees.\n"
    box.commit({"A.md": "[[B#Warmth]]\n", "Old.md": "## Warmth" + text}).write({"B.md": "## Heat" + text})
    assert [found["fix"] for found in box.report()] == [None]
    assert [found["fix"] for found in box.write({"Old.md": None}).report()] == ["safe"]


def test_the_gate_follows_a_rename_that_makes_an_unwritten_link_an_error(box):
    box.commit(
        {".vault-lint.toml": 'unwritten-links = "info"\n', "A.md": "[[Kiln]]", "Stove.md": "It burns."}
    )
    assert box.run("check", "--staged", "--all").code == 0
    box.commit({"Kiln.md": "It burns.", "Stove.md": None}).commit({"Kiln.md": None, "Stove.md": "It burns."})
    assert box.run("check", "--staged", "--all").code == 1


def test_an_attachment_is_not_read_to_report_it(box, monkeypatch):
    read, read_file = [], snapshot.read_file
    monkeypatch.setattr(snapshot, "read_file", lambda path: read.append(path) or read_file(path))
    box.commit({"A.md": "[[Gone]]", "A#1.mp4": "A long film."})
    assert box.findings() == box.findings() == [("A#1.mp4", 1, "bad-filename"), *EXPECTED]
    assert {os.path.basename(path) for path in read} == {"A.md"}


def test_a_compared_result_that_nothing_reads_is_dropped(box):
    box.commit(FILES).run()
    box.commit({"A.md": "Fixed."}).run()
    box.commit({"A.md": "Still fixed."})
    assert "vault_lint.git.history" not in modules_used(box)


def test_a_rejected_commit_of_many_files_leaves_the_cache_as_it_was(box, monkeypatch):
    monkeypatch.setattr(change, "_MANY_FILES", 1)
    box.commit({"A.md": "[[C]] [[Gone]]", "B.md": "[[C]]", "C.md": ""}).run("check", "--staged")
    [file] = box.root.rglob("cache/vault-*")
    saved = file.read_bytes()
    box.stage({"C.md": None})
    assert box.findings("--staged") == [("A.md", 1, "broken-link"), ("B.md", 1, "broken-link")]
    assert file.read_bytes() == saved
    box.stage({"A.md": "[[Gone]]", "B.md": ""})
    assert box.findings("--staged") == []
    assert file.read_bytes() != saved


def test_the_gate_takes_no_earlier_result_from_a_cache_that_is_behind(box, monkeypatch):
    monkeypatch.setattr(change, "_MANY_FILES", 0)
    box.commit({"A.md": "[[C]] [[Gone]]", "B.md": "[[C]]", "C.md": ""}).run("check", "--staged")
    box.commit({"A.md": "[[C]]", "B.md": "[[C]] [[Gone]]"})
    box.stage({"A.md": "[[C]] [[Gone]]", "B.md": "[[Gone]]"})
    assert box.findings("--staged") == EXPECTED


@posix_only
def test_stamps_notice_an_edit_that_keeps_size_and_time(box, monkeypatch):
    monkeypatch.setattr(stamps, "_SETTLING_NANOSECONDS", 0)
    box.write(FILES).run()
    saved = os.stat(box.root / "B.md")
    time.sleep(0.02)  # past the tick of the file system's clock
    box.write({"B.md": "## Heet\n"})
    os.utime(box.root / "B.md", ns=(saved.st_atime_ns, saved.st_mtime_ns))
    assert ("A.md", 1, "broken-heading") in box.findings()


def test_a_file_saved_a_moment_ago_is_always_read_again(box):
    assert stamps.take_stamps(working_tree(box.write({"A.md": ""}).root, None)) == {"A.md": stamps.UNSURE}


def test_a_cache_that_came_with_the_files_is_never_opened(box, tmp_path):
    box.write(FILES).run()
    assert "vault_lint.syntax.parse" not in modules_used(box)
    shutil.copytree(box.root, tmp_path / "copy")
    assert "vault_lint.syntax.parse" in modules_used(Sandbox(tmp_path / "copy"))


def test_only_a_few_cache_files_are_kept(box):
    box.write(FILES)
    for rule in (
        "orphan-note",
        "rare-tag",
        "empty-note",
        "stale-note",
        "unused-attachment",
        "missing-section",
    ):
        box.run("--select", rule)
    assert len(list((box.root / ".vault-lint-cache/cache").glob("vault-*"))) == 4


def test_of_two_runs_from_one_state_only_the_first_is_kept(box):
    snapshot = working_tree(box.write(FILES).root, None)

    def opened():
        cache = Cache(snapshot, "purpose", create=True)
        return cache, cache.load()

    cache, tables = opened()
    tables["rows"].update({str(number): "x" * 1000 for number in range(500)})
    cache.save(tables)
    for key, (cache, tables) in {"first": opened(), "second": opened()}.items():
        tables["rows"].put(key, "added")
        cache.save(tables)
    cache, tables = opened()
    tables["rows"].put("third", "added")
    cache.save(tables)
    rows = opened()[1]["rows"].rows()
    assert (len(rows), sorted(key for key in rows if rows[key] == "added")) == (502, ["first", "third"])
