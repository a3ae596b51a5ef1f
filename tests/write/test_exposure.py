"""A move leaves files as ignored, unpublished and filtered as they were, and we store no encrypted text."""

import os
import shutil
import sqlite3
import subprocess
import zlib
from contextlib import closing

import pytest

from conversations import Chat

needs_crypt = pytest.mark.skipif(not shutil.which("git-crypt"), reason="git-crypt is not installed")
needs_lfs = pytest.mark.skipif(not shutil.which("git-lfs"), reason="git-lfs is not installed")
JOURNAL = {"Journal/March.md": "Leeks.\n", "Journal/Private/Diary.md": "saggar\n"}
MKDOCS = {"docs/index.md": "Hi.\n", "docs/internal/pay.md": "Pay.\n", "docs/guide/pots.md": "Pots.\n"}
QUARTZ = {
    "quartz.config.yaml": "configuration:\n  ignorePatterns: [private]\n",
    "content/index.md": "Hi.\n",
    "content/private/pay.md": "Pay.\n",
}
CRYPT = "Secret/** filter=git-crypt diff=git-crypt\n"


def refusal(box, *args, **where):
    before = box.tree()
    outcome = box.run(*args, **where)
    assert (outcome.code, box.tree()) == (2, before), outcome
    return outcome.err


def crypt(box, *args):
    subprocess.run(["git-crypt", *map(str, args)], cwd=box.root, check=True, capture_output=True)


def encrypting(box, files):
    crypt(box.commit({}), "init")
    return box.commit(files)


@pytest.mark.parametrize(
    ("file", "pattern"),
    [
        (".gitignore", "Journal/Private/"),
        (".gitignore", "/Journal/**/D*.md"),
        (".git/info/exclude", "Journal/Private"),
        ("../ignores", "Journal/Private"),
    ],
)
def test_a_folder_does_not_leave_an_ignore_rule(box, file, pattern):
    box.commit({}).git("config", "core.excludesFile", "../ignores")
    box.write({file: f"# mine\n{pattern}\n"}).commit(JOURNAL)
    error = refusal(box, "mv", "Journal", "Log")
    assert f'Journal/Private/Diary.md would be no longer git-ignored; first edit "{pattern}" (' in error
    assert f"{file}:2)" in error
    assert (
        "Log/Private/Diary.md will be no longer git-ignored" in box.run("mv", "Journal", "Log", "--force").out
    )


@pytest.mark.parametrize(
    "rules",
    [
        {"Journal/.gitignore": "/Private/\n"},
        {"Journal/Private/.gitignore": "*\n"},
        {".gitignore": "Private/\n"},
        {".gitignore": "Journal/Private/\nLife/Log/Private/\n"},
    ],
)
@pytest.mark.parametrize("flags", [(), ("--commit",)])
def test_a_folder_moves_if_its_files_stay_ignored(box, rules, flags):
    outcome = box.commit(rules | JOURNAL).run("mv", "Journal", "Life/Log", *flags)
    assert outcome.code == 0 and "ignored" not in outcome.out, outcome
    assert "Diary" not in box.stage({}).git("ls-files")


def test_rules_above_the_vault_and_unlisted_dot_folders_count(box):
    box.commit(
        {".gitignore": "v/A/.keys/\n", "v/.obsidian/app.json": "{}", "v/A/B.md": "", "v/A/.keys/k": "k"}
    )
    assert "A/.keys/k would be no longer git-ignored" in refusal(box, "mv", "A", "C", cwd="v")


def test_a_folder_does_not_enter_an_ignore_rule(box):
    box.commit({".gitignore": "Old/\n", "A/Tracked.md": "a\n"}).write({"A/New.md": "b\n"})
    error = refusal(box, "mv", "A", "Old/A")
    assert "A/New.md would be git-ignored" in error and "but still tracked" in error


def test_a_named_file_may_leave_an_ignored_place_and_the_summary_says_so(box):
    box.commit({".gitignore": "Private/\n"} | JOURNAL)
    args = "mv", "Journal/Private/Diary.md", "Journal/"
    line = 'Journal/Diary.md will be no longer git-ignored; see "Private/" (.gitignore:1).'
    assert box.run(*args, "--dry-run", "--format", "json").json["exposed"] == [line]
    assert line in box.run(*args).out


@pytest.mark.parametrize("key", ["exclude_docs", "draft_docs"])
def test_mkdocs_keeps_its_pages_and_gains_none(box, key):
    box.write(
        {"mkdocs.yml": f"{key}: |\n  internal/\n  !x.md\n", "docs/templates/a.md": "", "mine/a.md": ""}
        | MKDOCS
    )
    assert 'published by MkDocs; first edit "internal/"' in refusal(box, "mv", "docs/internal", "docs/staff")
    assert '"/templates/"' in refusal(box, "mv", "docs/templates", "docs/forms")
    assert "docs_dir" in refusal(box, "mv", "mine", "docs/")
    assert "no longer published" in refusal(box, "mv", "docs/guide", "docs/internal/")
    assert box.run("mv", "docs/internal", "docs/guide/").code == 0
    assert (
        "docs/pay.md will be published by MkDocs" in box.run("mv", "docs/guide/internal/pay.md", "docs/").out
    )


def test_a_site_moves_whole_with_its_rules(box):
    files = {"mkdocs.yml": "exclude_docs: /internal/\n"} | MKDOCS
    outcome = box.commit({f"site/{path}": text for path, text in files.items()}).run("mv", "site", "www")
    assert outcome.code == 0 and "published" not in outcome.out


def test_quartz_gains_no_pages(box):
    error = refusal(box.commit(QUARTZ), "mv", "content/private", "content/mine")
    assert 'first edit "private" in ignorePatterns of quartz.config.yaml' in error


def test_a_fix_that_renames_a_file_out_of_a_filter_is_dropped(box):
    box.commit({".gitattributes": "What[?].md filter=git-crypt\n", "What?.md": "a\n"})
    outcome = box.run("fix", "--unsafe-fixes")
    assert "outside the filter git-crypt" in outcome.out and "What?.md" in box.tree()


def test_the_custodian_relocates_nothing_out_of_a_filter(box):
    box.commit({".gitattributes": CRYPT, ".mif/config.yaml": "", "Secret/a.memory.md": "---\nid: a\n---\n"})
    assert "outside the filter" in refusal(box, "custodian", "relocate", "Secret", "Open")


@pytest.mark.parametrize(
    "args",
    [
        ("rm", "Old.md", "--to", "Private/Diary.md"),
        ("mv", "Private/Notes.md", "Private/Diary 2.md"),
    ],
)
def test_the_summary_says_when_a_public_note_gets_a_private_name(box, args):
    notes = {
        "Home.md": "[[Old]] [[Notes]]\n",
        "Old.md": "",
        "Private/Diary.md": "",
        "Private/Notes.md": "[[Old]]",
    }
    out = box.commit({".gitignore": "Private/\n"} | notes).run(*args).out
    assert "Home.md will name Private/Diary" in out and out.count("will name") == 1


def test_the_new_name_of_an_ignored_note_stays_out_of_git(box):
    notes = {
        "Private/Notes.md": "",
        "Private/Log.md": "[[Plans]]",
        "Private/Plans.md": "",
        "Private/a.png": "x",
    }
    box.commit({".gitignore": "Private/\n", "Home.md": "[[Notes]] ![[a.png]]\n", **notes})
    assert "Home.md would name Private/Divorce.md" in refusal(box, "mv", "--regex", "Notes", "Divorce")
    for old, new in [("Plans", "Divorce"), (r"a\.png", "b.png")]:
        assert box.run("mv", "--regex", old, new).code == 0


@needs_crypt
def test_git_crypt_keeps_its_notes(box):
    encrypting(box, {".gitattributes": CRYPT, "Home.md": "", "Secret/Keys.md": "saggar [h](../Home.md)\n"})
    for old, new in [("Secret", "Life/Locked"), ("Secret/Keys.md", "Keys.md")]:
        assert 'first edit "filter=git-crypt"' in refusal(box, "mv", old, new, "--commit")
    assert box.run("mv", "Secret/Keys.md", "Secret/Shed/", "--commit").code == 0
    assert (
        box.git("cat-file", "-s", "HEAD:Secret/Shed/Keys.md")
        == f"{len(box.read('Secret/Shed/Keys.md')) + 22}\n"
    )


@needs_crypt
def test_attributes_move_with_their_folder(box):
    encrypting(
        box, {"A/.gitattributes": CRYPT, "Home.md": "", "A/Secret/Keys.md": "saggar [h](../../Home.md)\n"}
    )
    assert box.run("mv", "A", "B/C", "--commit").code == 0
    assert subprocess.run(["git", "grep", "-qa", "saggar", "HEAD"], cwd=box.root).returncode == 1
    assert box.git("status", "--porcelain") == ""


@needs_lfs
def test_lfs_keeps_its_files(box):
    box.commit({}).git("lfs", "install", "--local")
    box.commit({".gitattributes": "media/** filter=lfs -text\n", "media/a.png": "png", "pics/b.png": "png"})
    assert "outside the filter lfs" in refusal(box, "mv", "media", "assets")
    assert "under the filter lfs" in refusal(box, "mv", "pics", "media/")
    assert box.run("mv", "media/a.png", "media/b.png", "--commit").code == 0
    assert box.git("lfs", "ls-files", "-n") == "media/b.png\n"


SECRETS = {
    ".gitattributes": CRYPT,
    ".obsidian/app.json": "{}",
    "Home.md": "[[Secret/Keys#Saggr]] [[Secret/Bad#Gone]]\n",
    "Secret/Keys.md": "---\naliases: [saggar2]\n---\n# Saggar\n#saggar3 [[saggar4]] [[saggar2]]\n",
    "Secret/Bad.md": "---\ncode: saggar5: x: [\n---\n",
}


def stored(box):
    files = [file for file in (box.root / ".git/vault-lint").rglob("*") if file.is_file()]
    contents = [file.read_bytes() for file in files]
    for file in (file for file in files if file.suffix == ".sqlite"):
        with closing(sqlite3.connect(file)) as database:
            contents += [zlib.decompress(data) for (data,) in database.execute("SELECT data FROM blobs")]
    return b"".join(contents).lower()


@needs_crypt
def test_no_encrypted_text_is_left_after_locking(box):
    chat = Chat(encrypting(box, SECRETS)).start()
    told = chat.tool({"Secret/Keys.md": SECRETS["Secret/Keys.md"] + "![[saggar6]]\n"}) + chat.stop()
    assert "saggar6" in told and "saggar4" not in told
    box.stage({})
    for command in (
        "check --staged",
        "check",
        "check --since HEAD",
        "status",
        "check --staged",
        "fix --dry-run",
    ):
        assert box.run(*command.split()).code in (0, 1)
    crypt(box.commit({}), "lock")
    assert b"home.md" in stored(box) and b"saggar" not in stored(box)


@needs_crypt
@pytest.mark.parametrize("flags", [(), ("--staged",)])
def test_a_note_that_becomes_encrypted_leaves_the_cache(box, flags):
    encrypting(box, {}).write({"Secret/Keys.md": "# Saggar\n[[saggar]]\n"}).run("check")
    assert b"saggar" in stored(box)
    box.stage({".gitattributes": CRYPT}).run("check", *flags)
    assert b"saggar" not in stored(box)


@pytest.mark.parametrize("vault", ["", "notes/"])
def test_a_check_of_an_ignored_note_caches_no_encrypted_text_in_the_vault(box, vault):
    rules = {".gitignore": "Private/\n", ".gitattributes": "**/" + CRYPT}
    notes = {".obsidian/app.json": "{}", "Private/A.md": "[[Keys#a]]\n", "Secret/Keys.md": "# Saggar\n"}
    box.commit(rules | {vault + path: text for path, text in notes.items()}).run(
        "check", vault + "Private/A.md"
    )
    assert not [*box.root.rglob("cache/vault-*")]


@needs_crypt
def test_no_encrypted_text_is_copied_into_what_git_stores(box):
    notes = {f"Secret/{n}.md": "---\nsaggar7: 1\n---\n[[saggar8#A]]\n" for n in range(3)}
    encrypting(box, SECRETS | notes)
    assert box.run("rename", "link", "saggar4", "Home.md", "--commit").code == 0
    assert "saggar" not in box.git("log", "-1", "--format=%b")
    assert "encrypted notes are left out" in box.run("check", "--write-baseline").err
    assert box.run("init", "--infer-schemas").code == 0
    assert not [path for path, data in box.tree().items() if b"saggar" in data and "Secret/" not in path]


@pytest.mark.skipif(os.name == "nt", reason="Windows has no modes")
@pytest.mark.parametrize("command", ["check", "check --staged", "mv A.md B.md --no-cache"])
def test_the_state_folder_is_closed_to_others_and_loses_earlier_secrets(box, command):
    box.commit({"A.md": "a\n"}).write(
        {".git/vault-lint/conversations/old": "saggar", ".git/git-crypt/keys/default": ""}
    )
    (folder := box.root / ".git/vault-lint").chmod(0o755)
    assert box.run(*command.split()).code == 0
    assert folder.stat().st_mode & 0o777 == 0o700 and b"saggar" not in stored(box)


@pytest.mark.parametrize(
    ("settings", "change"),
    [
        (
            '{"included": [], "excluded": ["Journal/Private"]}',
            'no longer excluded by Obsidian Publish; first edit "excl',
        ),
        (
            '{"included": ["Log"], "excluded": ["Journal"]}',
            'be included by Obsidian Publish; first edit "incl',
        ),
    ],
)
def test_a_folder_does_not_leave_the_exclusions_of_obsidian_publish(box, settings, change):
    box.commit({**JOURNAL, ".obsidian/publish.json": settings})
    assert change in refusal(box, "mv", "Journal", "Log")
    box.write({".obsidian/publish.json": '{"excluded": ["Journal", "Log"]}'})
    assert box.run("mv", "Journal", "Log").code == 0


@pytest.mark.parametrize(
    "files",
    [
        {".obsidian/publish.json": '{"excluded": ["Private"]}'},
        {"Private/Notes.md": "---\npublish: false\n---\n"},
        {"Home.md": "---\ndg-publish: true\n---\n[[Notes]]\n"},
    ],
)
def test_the_summary_says_when_a_published_note_gets_an_unpublished_name(box, files):
    box.commit({".obsidian/app.json": "{}", "Home.md": "[[Notes]]\n", "Private/Notes.md": ""} | files)
    assert "Home.md will name Private/Diary.md" in box.run("mv", "Private/Notes.md", "Private/Diary.md").out


@pytest.mark.parametrize("has_public_note", [False, True])
def test_the_new_name_of_a_folder_is_private_only_if_all_its_notes_are(box, has_public_note):
    hidden = "---\npublish: false\n---\n"
    box.commit({"Home.md": "[[Old/A]]\n", "Old/A.md": hidden, "Old/B.md": "" if has_public_note else hidden})
    assert ("will name New/A.md" in box.run("mv", "Old", "New").out) != has_public_note
