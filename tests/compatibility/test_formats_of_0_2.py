"""What 0.2 was the first to store must still open. Files in stored/ are never edited or written again."""

from pathlib import Path

import pytest

from conversations import Chat
from memories import graded

STORED = Path(__file__).with_name("stored") / "0.2"
JOURNAL = ".git/vault-lint/last-write.json"

BEFORE_RM = {"Beds.md": "[[Leek]] é\r\n", "old/Leek.md": "Leek\n"}
UNTRACKED = {"old/scan.png": b"\x89PNG\r\n\x00\xff"}
MODIFIED = 1_767_225_600
BEFORE_CREATION = {"Beds.md": "[[Compost]]\n"}
AT_START = {".obsidian/app.json": "{}", "Hub.md": "[[Kiln#Heat]]\n[[Old ghost]]\n", "Kiln.md": "## Heat\n"}
EDITS = {"Kiln.md": "## Warmth\n"}
# Where 0.2 keeps Claude Code's conversation "one" about the vault at the top of a repository.
RECORD = ".git/vault-lint/conversations/ce62b2425aa3168db4d5bcce58ac555e.json.gz"


def stored(name):
    return (STORED / name).read_bytes()


def test_the_new_keys_of_a_config_mean_the_same(box):
    box.commit({".vault-lint.toml": stored("config-of-site.toml"), ".gitignore": "Problems.md\n"})
    box.commit({"mkdocs.yml": "site_name: a\n", "docs/index.md": "Text.\n", "docs/crops/leek.md": "Text.\n"})
    # Obsidian finds the note by its name. MkDocs does not, and a listed reader must.
    box.stage({"docs/index.md": "[Leek](leek.md)\n"})
    assert graded(box) == [("docs/index.md", 1, "unportable-link", "error")]
    in_hook = {"GIT_INDEX_FILE": str(box.root / ".git/index")}
    assert box.run("check", "--hook", env=in_hook).code == 1
    assert box.run("check", "--hook", env={**in_hook, "OBSIDIAN_GIT": "1"}).code == 0
    assert "leek.md" in box.read("Problems.md")


def test_a_journal_of_deletions_is_undone(box):
    """It is of `rm old --unlink`, with a binary file that git did not track."""
    before, status = box.commit(BEFORE_RM).write(UNTRACKED).tree(), box.git("status", "--short")
    box.write({"old/scan.png": None, "Beds.md": "Leek é\r\n"}).git("rm", "-q", "old/Leek.md")
    assert box.write({JOURNAL: stored("journal-of-rm.json")}).run("undo").code == 0
    assert (box.tree(), box.git("status", "--short")) == (before, status)
    assert (box.root / "old/scan.png").stat().st_mtime == MODIFIED


@pytest.mark.parametrize(("text", "is_kept"), [("# Compost\n", False), ("Mine.\n", True)])
def test_a_journal_of_a_creation_is_undone_unless_the_note_was_edited(box, text, is_kept):
    """It is of `fix --interactive`, which created the missing note."""
    box.commit(BEFORE_CREATION).write({"Compost.md": text, JOURNAL: stored("journal-of-creation.json")})
    box.run("undo")
    assert (box.root / "Compost.md").exists() == is_kept


def test_the_record_of_a_conversation_counts_as_missing(box):
    box.commit(AT_START).write({**EDITS, RECORD: stored("conversation.json.gz")})
    reason = Chat(box).stop()
    assert "Hub.md:1" in reason and "ghost" not in reason
