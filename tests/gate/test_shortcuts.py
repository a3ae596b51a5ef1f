"""Each way in which a run avoids a pass over all files gives what the pass would."""

import random

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from sandbox import Sandbox, posix_only
from vault_lint.files import cache, stamps, table
from vault_lint.files.cache import Cache, CacheTable
from vault_lint.files.repo import find_repo
from vault_lint.files.snapshot import Snapshot
from vault_lint.files.table import FileTable, changed_keys
from vault_lint.git import trees
from vault_lint.model.paths import fold, relative
from vault_lint.vault.listing import Listing

NAMES = ["Kiln", "Clay", "Glaze", "Wheel", "Slip"]
FOLDERS = ["", "a/", "a/deep/", "private/"]
IGNORE_FILES = ["", "private/\n", "*.tmp.md\nprivate/\n", "a/deep/*\n!a/deep/Kiln.md\n"]
RUNS = [["--staged"], ["--staged", "--all"], ["--since", "HEAD"], []]


@pytest.fixture
def small_pieces(monkeypatch):
    """A few files then make several blocks, pieces and chunks."""
    monkeypatch.setattr(stamps, "_BLOCK_SIZE", 3)
    monkeypatch.setattr(cache, "_ROWS_PER_PIECE", 1)
    monkeypatch.setattr(table, "_MANY_PATHS", 2)
    monkeypatch.setattr(trees, "_CHUNK_BYTES", 100)


def random_notes(rng, count):
    def text():
        link = f"[[{rng.choice(NAMES)}{rng.choice(['', '#Heat', '.tmp'])}]]"
        return f"{rng.randbytes(40).hex()}\n\n{rng.choice(['## Heat', '## Cold'])}\n\n{link}\n"

    endings = [".md", ".md", ".tmp.md"]
    return {rng.choice(FOLDERS) + rng.choice(NAMES) + rng.choice(endings): text() for _ in range(count)}


def assert_cache_agrees(box, runs=RUNS):
    """Returns how many findings there are."""
    count = 0
    for args in runs:
        cached, fresh = (box.run("check", *args, "--format", "json", *more) for more in ([], ["--no-cache"]))
        assert cached == fresh, args
        count += len(fresh.json["findings"])
    return count


def prune(box):
    box.git("reflog", "expire", "--expire=now", "--all")
    box.git("gc", "-q", "--prune=now")


def merge_side(box, rng):
    box.commit({}).git("switch", "-q", "-C", "side", "HEAD~")
    box.commit(random_notes(rng, 2))
    assert_cache_agrees(box, RUNS[:1])
    box.commit({}).git("merge", "-q", "-s", "ours", "-m", "merge", "main")
    box.git("switch", "-q", "-C", "main")


STEPS = [
    lambda box, rng: box.stage(random_notes(rng, 2)),
    lambda box, rng: box.write(random_notes(rng, 3)),
    lambda box, rng: box.commit(random_notes(rng, 2)),
    lambda box, rng: box.write({".gitignore": rng.choice(IGNORE_FILES)}),
    lambda box, rng: box.stage({rng.choice(sorted(box.tree())): None}),
    lambda box, rng: box.write({f"{rng.choice(FOLDERS)}.obsidian/app.json": "{}"}),
    lambda box, rng: box.git("clean", "-qfdx"),
    lambda box, rng: box.git("reset", "-q", "--hard"),
    lambda box, rng: box.git("stash", "-q", "--include-untracked"),
    merge_side,
]


@pytest.mark.parametrize("seed", range(2))
def test_the_cache_follows_tracked_untracked_and_ignored_files(box, small_pieces, seed):
    rng = random.Random(seed)
    box.commit({".gitignore": IGNORE_FILES[2]}).commit(random_notes(rng, 20))
    findings = 0
    for step in rng.sample(STEPS, len(STEPS)) + rng.sample(STEPS, 4):
        step(box, rng)
        findings += assert_cache_agrees(box, [RUNS[0], rng.choice(RUNS[1:])])
    assert findings


def cached_on_a_branch(box):
    """The cache is left at a commit in which Kiln.md has another heading than on main."""
    box.commit({"A.md": "[[Kiln#Heat]]\n", "Kiln.md": "## Heat\n", "Clay.md": "Wet.\n"})
    box.commit({"Clay.md": "Dry.\n"}).git("switch", "-q", "-c", "side", "HEAD~")
    box.commit({"A.md": "[[Kiln#Cold]]\n", "Kiln.md": "## Cold\n", "Slip.md": "Thin.\n"})
    assert assert_cache_agrees(box) == 0
    return box.git("rev-parse", "HEAD").strip()


def test_the_gate_follows_a_rebase(box):
    cached_on_a_branch(box)
    box.git("switch", "-q", "main")
    box.commit({"B.md": "[[Slip]]\n"}).git("rebase", "-q", "main", "side")
    box.stage({"Slip.md": None})
    assert box.findings("--staged") == [("B.md", 1, "broken-link")]
    assert assert_cache_agrees(box)


def test_the_gate_needs_nothing_of_a_cached_commit_that_is_pruned(box):
    commit = cached_on_a_branch(box)
    box.git("switch", "-q", "main")
    box.git("branch", "-q", "-D", "side")
    prune(box)
    assert commit not in box.git("cat-file", "--batch-all-objects", "--batch-check")
    box.stage({"B.md": "[[Kiln#Heat]]\n[[Kiln#Cold]]\n[[Slip]]\n"})
    assert box.findings("--staged") == [("B.md", 2, "broken-heading"), ("B.md", 3, "broken-link")]
    assert assert_cache_agrees(box)


def test_the_gate_follows_a_shallow_clone_to_an_unrelated_tip(box, tmp_path):
    cached_on_a_branch(box)
    box.git("clone", "-q", "--depth=1", box.root.as_uri(), str(tmp_path / "clone"))
    clone = Sandbox(tmp_path / "clone")
    assert assert_cache_agrees(clone) == 0
    clone.git("fetch", "-q", "--depth=1", "origin", "main")
    clone.git("reset", "-q", "--hard", "FETCH_HEAD")
    clone.git("remote", "remove", "origin")
    prune(clone)
    clone.stage({"Kiln.md": "## Cold\n"})
    assert clone.findings("--staged") == [("A.md", 1, "broken-heading")]
    assert assert_cache_agrees(clone)


@pytest.mark.parametrize("args", [["--staged"], ["--since", "HEAD"], []])
def test_a_check_starts_again_if_a_piece_that_it_reads_is_damaged(box, args):
    box.commit({"A.md": "Text.\n", "B.md": "## Heat\n"}).run("check", *args)
    [file] = box.root.rglob("cache/vault-*")
    file.write_bytes(file.read_bytes().replace(b"Heat", b"Heet"))
    box.stage({"A.md": "[[B#Heat]]\n[[B#Heet]]\n"})
    assert box.findings(*args) == box.findings(*args) == [("A.md", 2, "broken-heading")]


def test_a_table_that_outgrows_its_pieces_keeps_its_rows(box, small_pieces):
    def opened():
        stored = Cache(Snapshot(box.root, box.root, None), "purpose", create=True)
        return stored, stored.load(verify=False)

    rows, counts = {}, []
    for step in range(40):
        stored, tables = opened()
        tables["big"].put("row", "x" * 20_000)  # so that records are added, and the file is not rewritten
        rows |= (more := {f"{step} {number}": step for number in range(3)})
        tables["rows"].update(more)
        counts.append(tables["rows"].changed_pieces()[0])
        stored.save(tables)
        assert opened()[1]["rows"].rows() == rows
    assert counts[-1] > 4 * counts[0]


@posix_only
@pytest.mark.parametrize("seed", range(12))
def test_ignored_files_are_those_that_a_walk_of_the_whole_disk_finds(box, seed):
    rng = random.Random(seed)

    def files(count):
        folders = ["", "a/", "a/b/", "a/b/c/", "private/", "private/x/", "d*/", ":e/", "a/private/"]
        return {rng.choice(folders) + rng.choice(["k.md", "k.tmp", "[k].tmp"]): "" for _ in range(count)}

    patterns = ["private/", "*.tmp", "a/b/*", "!a/b/k.md", "/a/b/c", "!private/x/", "d*"]
    box.commit(files(4)).write(files(rng.choice([1, 2, 12])))
    box.write({".gitignore": "\n".join(rng.sample(patterns, 3))}).git("add", "-f", ".gitignore")
    if seed % 2:  # as a sparse checkout leaves it
        box.git("update-index", "--skip-worktree", ".gitignore")
        box.write({".gitignore": None})
    if seed % 3 == 0:
        box.git("init", "-q", "private/other")
        (box.root / "empty").mkdir()
    whole = box.git("ls-files", "-z", "--others", "--exclude-standard", "--ignored", "--directory")
    assert trees.Untracked(find_repo(box.root)).ignored() == whole.split("\0")[:-1]


def test_a_gitignore_that_a_sparse_checkout_leaves_out_still_counts(box):
    box.commit({".gitignore": "*.tmp\n", "a/k.md": ""}).git("update-index", "--skip-worktree", ".gitignore")
    box.write({".gitignore": None, "a/k.tmp": ""})
    assert trees.Untracked(find_repo(box.root)).ignored() == ["a/k.tmp"]


@posix_only
def test_the_index_is_read_in_chunks_of_any_size(box, monkeypatch):
    box.write({"a\tb.md": "1", "Größe.md": "2", "100.md": "3", "run.sh": "4"})
    (box.root / "link").symlink_to("100.md")
    (box.root / "run.sh").chmod(0o755)
    repo = find_repo(box.stage({}).root)
    expected = {path: box.git("rev-parse", f":{path}").strip() for path in box.tree() if path != "link"}
    for size in (1, 57, 1000):
        monkeypatch.setattr(trees, "_CHUNK_BYTES", size)
        assert trees.read_index(repo, trees.list_index(repo)) == (expected, {"link": "linked"})


paths = st.builds(
    "{}{}".format,
    st.sampled_from(["", "a/", "a/.b/", "c/"]),
    st.sampled_from(["k.md", "k.png", ".k.md", "x.md"]),
)
listings = st.dictionaries(paths, st.sampled_from(["", "1", "2", stamps.UNSURE]))
edits = st.dictionaries(paths, st.sampled_from(["", "1", None]))


@given(files=listings, one=edits, other=edits, on_disk=st.sets(paths))
def test_a_derived_table_answers_like_one_that_is_listed_afresh(files, one, other, on_disk):
    def edited(files, changes):
        return {path: blob for path, blob in (files | changes).items() if blob is not None}

    first = FileTable(files)
    pairs = [(first, files), (first.changed(one), edited(files, one))]
    pairs.append((pairs[-1][0].changed(other), edited(pairs[-1][1], other)))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(table, "_MANY_PATHS", 2)
        more = dict.fromkeys(sorted(on_disk), "")
        pairs += [(derived.with_files_on_disk(more), plain | more) for derived, plain in pairs]
    pairs += [
        (derived.seen_from("a"), {relative(path, "a"): blob for path, blob in plain.items()})
        for derived, plain in pairs
    ]
    for derived, plain in pairs:
        assert derived == plain
        assert derived.in_order == sorted(plain)
        assert derived.containing("k.m") == sorted(path for path in plain if "k.m" in path)
        assert derived.unusual == FileTable(plain).unusual
        for second, second_plain in pairs:
            assert derived.differences(second) == changed_keys(plain, second_plain)


@example(
    states=[({"a": "", "b": "", "c": "", "d": ""}, False), ({"a": "", "b": "", "c": "", "e": ""}, False)]
)
@given(states=st.lists(st.tuples(listings, st.booleans()), max_size=6))
def test_blocks_of_stamps_tell_what_comparing_every_path_would(states):
    stored, old = CacheTable(), {}
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(stamps, "_BLOCK_SIZE", 2)
        for files, is_added in states:
            new = old | files if is_added else files
            compared = stamps.Stamps(stored, new)
            suspects = changed_keys(old, new) | {path for path in new if new[path] == stamps.UNSURE}
            assert compared.earlier() == {path: old.get(path) for path in suspects}
            unread = list(files)[:1]
            stored, old = compared.to_store(unread), new | dict.fromkeys(unread, stamps.UNSURE)


any_paths = st.builds(
    "{}{}".format,
    st.sampled_from(["", "a/", "A/", "../", ".b/", "nested/", "node_modules/", "a\n"]),
    st.sampled_from(["k.md", "K.MD", "k.memory.md", "k.png", "k.base", "é.md", "e\u0301.md", "ΟΣ", "οσ"]),
)


@given(files=st.dictionaries(any_paths, st.sampled_from([None, None, "ignored", "foreign"])), asked=any_paths)
def test_a_listing_selects_what_a_test_of_each_path_would(files, asked):
    target_only = {path: why for path, why in files.items() if why}
    listing = Listing(FileTable(dict.fromkeys(files, "")), target_only, ("nested",), (".b",))
    assert listing.files == sorted(filter(listing.is_file, files))
    assert listing.documents == sorted(filter(listing.is_document, files))
    assert listing.documents_ending("k.md") == [path for path in listing.documents if path.endswith("k.md")]
    for path in (asked, *files):
        assert list(listing.paths_like(path)) == sorted(other for other in files if fold(other) == fold(path))
