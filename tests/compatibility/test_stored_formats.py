"""Files that earlier releases wrote must still open. Those in stored/ are never edited or written again."""

from pathlib import Path

import pytest

from memories import graded

STORED = Path(__file__).with_name("stored")
RELEASES = sorted(config.parent for config in STORED.glob("*/config.toml"))

CONFIGURED = {
    "job.json": '{"required": ["stage"]}',
    "notes/Archive/Old.md": "![[gone.png]]\n",
    "notes/Empty.md": "",
    "notes/Home.md": "[[Unwritten]] [[2026-01-01]]\n[fence](Fence.md)\n\n> [!ask] Why\n\n> [!recipe] Soup\n",
    "notes/Inbox/New.md": "---\nchecked: 2026-01-01\n---\n[[Home#Gone]]\n",
    "notes/Jobs/Fence.md": "---\ntype: job\nchecked: 2026-01-01\n---\nText.\n",
    "notes/Prices.md": "---\nchecked: 2026-05-01\n---\nText.\n",
}
FAULTY = {
    ".vault-lint.toml": '[[schemas]]\nfiles = "Job.md"\nschema = "job.json"\n',
    "job.json": '{"required": ["due"], "properties": {"stage": {"enum": ["open"]}}}',
    "Job.md": "---\nstage: banana\n---\n",
    "Beds.md": "[[Gone]] [[Gone]] [[Job#No such heading]] [[Job#^block]] ![[Été.png]]\n\n> [!note]Hi\n",
    "Bad.md": "---\na: [\n---\n",
}
BEFORE_MOVE = {"Beds.md": "[[Leek]] é\r\n", "old/Leek.md": "Leek\n"}
AFTER_MOVE = {"Beds.md": "[[Onion]] é\r\n", "new/Onion.md": "Leek\n"}


@pytest.fixture(params=RELEASES, ids=lambda folder: folder.name)
def stored(request):
    return request.param


def journals(name):
    """A release that added a key late has a second sample, in `final/`."""
    files = sorted(STORED.rglob(name))
    return pytest.mark.parametrize("journal", files, ids=lambda file: str(file.parent.relative_to(STORED)))


def test_what_init_wrote_means_the_same(box, stored):
    """It is of `init --infer-schemas`, among jobs that link to many unwritten notes."""
    config, schema = ((stored / name).read_bytes() for name in ("config-of-init.toml", "schema-of-init.json"))
    box.write({".vault-lint.toml": config, ".schemas/job.schema.json": schema})
    assert graded(box.write({"Fence.md": "---\ntype: job\n---\n[[Unwritten]]\n"})) == [
        ("Fence.md", 1, "schema-violation", "error"),
        ("Fence.md", 4, "broken-link", "warning"),
    ]


def test_a_config_means_the_same(box, stored):
    box.write({**CONFIGURED, ".vault-lint.toml": (stored / "config.toml").read_bytes()})
    assert graded(box, "--today", "2026-06-01") == [
        ("notes/Empty.md", 1, "empty-note", "error"),
        ("notes/Home.md", 1, "broken-link", "info"),
        ("notes/Home.md", 2, "unportable-link", "error"),
        ("notes/Home.md", 4, "open-callout", "info"),
        ("notes/Inbox/New.md", 4, "broken-heading", "warning"),
        ("notes/Jobs/Fence.md", 1, "missing-section", "warning"),
        ("notes/Jobs/Fence.md", 1, "schema-violation", "error"),
        ("notes/Prices.md", 2, "stale-note", "warning"),
    ]


def test_a_baseline_hides_what_it_did_and_no_more(box, stored):
    assert len(box.write(FAULTY).findings()) == 9
    box.write({".vault-lint-baseline.json": (stored / "baseline.json").read_bytes()})
    assert box.findings() == []
    box.write({"Beds.md": FAULTY["Beds.md"] + "\n[[Gone]]\n"})
    assert [rule for _, _, rule in box.findings()] == ["broken-link"]


@pytest.mark.parametrize("name", ["last-write.json", "unfinished-write.json"])
@journals("journal.json")
def test_a_journal_is_undone(box, journal, name):
    before = box.commit(BEFORE_MOVE).tree()
    (box.root / "new").mkdir()
    box.git("mv", "old/Leek.md", "new/Onion.md")
    (box.root / "old").rmdir()
    box.write({**AFTER_MOVE, f".git/vault-lint/{name}": journal.read_bytes()})
    assert box.run("undo").code == 0
    assert (box.tree(), box.git("status", "--porcelain")) == (before, "")


@pytest.mark.parametrize("is_committed", [False, True])
@journals("journal-of-folder.json")
def test_a_journal_of_a_folder_and_a_change_of_case_is_undone(box, journal, is_committed):
    """It is of `fix --move a b/c --move Pot.md pot.md`, with an unstaged edit and an announced file."""
    box.commit(
        {"Home.md": "[k](a/Kiln.md) [p](Pot.md)\n", "a/Kiln.md": "Hot.\n", "a/p.png": "x", "Pot.md": ""}
    )
    box.write({"Home.md": "[k](a/Kiln.md) [p](Pot.md)\nMine.\n", "a/New.md": "New.\n"}).git("add", "-N", "a")
    before, status = box.tree(), box.git("status", "--short")
    (box.root / "b").mkdir()
    box.git("mv", "a", "b/c")
    box.git("mv", "Pot.md", "pot.md")
    box.write({"Home.md": "[k](b/c/Kiln.md) [p](pot.md)\nMine.\n"})
    if is_committed:
        box.commit({})
    box.write({".git/vault-lint/last-write.json": journal.read_bytes()})
    assert (box.run("undo").code, box.tree(), (box.root / "b").exists()) == (0, before, False)
    assert box.git("diff") == "" if is_committed else box.git("status", "--short") == status


def test_decay_goes_on_from_its_record_and_does_not_compound(box, stored):
    """The note began at 0.8, and was written after one half-life."""
    box.write({"a.memory.md": (stored / "decayed.memory.md").read_bytes()})
    assert box.run("custodian", "decay", "--today", "2026-03-02").code == 0
    assert "\nstrength: 0.2\n" in box.read("a.memory.md")
