"""Git, the disk and the command line may each spell a name in their own way, as on macOS and Windows."""

import os
import subprocess
import unicodedata
from contextlib import nullcontext
from pathlib import Path

import pytest

from vault_lint.write import disk

COMPOSED, DECOMPOSED = "Caf\u00e9", "Cafe\u0301"
GONE = "[[Gone]]\n"


class Entry:
    def __init__(self, entry, name):
        self.name, self._entry = name, entry

    def __getattr__(self, attribute):
        return getattr(self._entry, attribute)


@pytest.fixture
def respell(box, monkeypatch):
    """Makes the box a disk that ignores case and Unicode form, and gives a way to respell names on it.

    Git runs in other processes and goes on seeing the real names, as it keeps to its own on such a disk.
    """
    shown, scandir, listdir, lstat = {}, os.scandir, os.listdir, os.lstat
    replace, read_bytes, swap = os.replace, Path.read_bytes, disk._swap

    def key(name):
        return unicodedata.normalize("NFC", name).lower()

    def real(path):
        if isinstance(path, int | bytes) or not os.path.abspath(path).startswith(str(box.root)):
            return path
        place = str(box.root)
        for name in Path(os.path.abspath(path)).parts[len(box.root.parts) :]:
            try:
                lstat(os.path.join(place, name))
            except FileNotFoundError:
                names = listdir(place) if os.access(place, os.F_OK) else []
                name = next((one for one in names if key(one) == key(name)), name)
            place = os.path.join(place, name)
        return place

    def listing(path):
        if isinstance(path, int) or not os.path.abspath(path).startswith(str(box.root)):
            return scandir(path)
        with scandir(real(path)) as entries:
            return nullcontext([Entry(entry, shown.get(entry.name, entry.name)) for entry in entries])

    def forgiving(function):
        return lambda path, *args, **options: function(real(path), *args, **options)

    for name in {"stat", "lstat", "open", "listxattr", "getxattr"} & {*dir(os)}:
        monkeypatch.setattr(os, name, forgiving(getattr(os, name)))

    def replacing(old, new):
        replace(old, real(new))
        shown[Path(real(new)).name] = Path(new).name

    def swapping(scratch, file):
        shown[Path(real(file)).name] = file.name
        return swap(scratch, Path(real(file)))

    monkeypatch.setattr(disk, "_swap", swapping)
    monkeypatch.setattr(os, "scandir", listing)
    monkeypatch.setattr(os, "listdir", lambda path: [shown.get(name, name) for name in listdir(real(path))])
    monkeypatch.setattr(os, "replace", replacing)
    monkeypatch.setattr(Path, "read_bytes", forgiving(lambda path: read_bytes(Path(path))))
    start = subprocess.Popen.__init__
    monkeypatch.setattr(
        "subprocess.Popen.__init__",
        lambda self, *args, cwd=None, **options: start(self, *args, cwd=cwd and real(cwd), **options),
    )
    box.commit(
        {
            ".obsidian/app.json": "{}",
            "Home.md": f"[[{COMPOSED}]] [[Kiln]] [[Pot]]\n",
            f"{COMPOSED}.md": "Coffee.\n",
            "Kiln.md": "Hot.\n",
            "Sub/Pot.md": "Round.\n",
        }
    )
    return shown.update


RESPELT = pytest.mark.parametrize(
    ("path", "names", "typed"),
    [
        ("Kiln.md", {"Kiln.md": "kiln.md"}, "kiln.md"),
        (f"{COMPOSED}.md", {f"{COMPOSED}.md": f"{DECOMPOSED}.md"}, f"{DECOMPOSED}.md"),
        ("Sub/Pot.md", {"Sub": "sub"}, "SUB/pot.md"),
    ],
    ids=["case", "form", "folder"],
)
pytestmark = pytest.mark.skipif(os.name == "nt", reason="Windows looks names up without os.stat")


@RESPELT
def test_every_kind_of_check_sees_a_new_fault(box, respell, path, names, typed):
    respell(names)
    box.write({path: GONE})
    for args in ([], [path], [typed], ["--since", "HEAD"], ["--since", "HEAD", typed]):
        assert box.findings(*args) == [(path, 1, "broken-link")]
    assert box.stage({}).findings("--staged", typed) == [(path, 1, "broken-link")]


@RESPELT
def test_a_move_is_committed(box, respell, path, names, typed):
    respell(names)
    assert box.run("mv", "--commit", typed, "Bar.md").code == 0
    assert box.git("status", "--short") == ""
    assert "[[Bar]]" in box.git("show", "HEAD:Home.md")
    assert "Bar.md" in box.git("ls-files").split()


@RESPELT
def test_a_rewritten_link_is_committed(box, respell, path, names, typed):
    box.commit({path: "[[Home]]\n"})
    respell(names)
    assert box.run("mv", "--commit", "Home.md", "Start.md").code == 0
    assert box.git("show", f"HEAD:{path}") == "[[Start]]\n"


def test_a_rewritten_note_keeps_the_spelling_on_disk(box, respell):
    box.commit({"Kiln.md": "[[Pot]]\n", f"{COMPOSED}.md": "[[Pot]]\n"})
    respell({"Kiln.md": "kiln.md", f"{COMPOSED}.md": f"{DECOMPOSED}.md"})
    for command, text in ((["mv", "Sub/Pot.md", "Jar.md"], "[[Jar]]\n"), (["undo"], "[[Pot]]\n")):
        assert box.run(*command).code == 0
        assert box.read("Kiln.md") == text
        assert {"kiln.md", f"{DECOMPOSED}.md"} <= set(os.listdir(box.root))


def test_a_folder_may_be_named_in_any_spelling(box, respell):
    box.write({"Sub/Pot.md": GONE})
    assert box.findings("sub") == box.findings("--vault", "sub") == [("Sub/Pot.md", 1, "broken-link")]
    box.write({".vault-lint.toml": 'vault = "sub"\n'})
    assert box.findings() == [("Sub/Pot.md", 1, "broken-link")]


@pytest.mark.parametrize("new", ["sub", "sub/", "sub/Kiln.md"])
def test_a_move_into_a_folder_keeps_its_spelling(box, respell, new):
    assert box.run("mv", "Kiln.md", new).code == 0
    assert "Sub/Kiln.md" in box.git("ls-files").split()


def test_ignored_and_untracked_names_are_known_too(box, respell):
    names = [f"{COMPOSED} {kind}" for kind in ("draft.md", "drafts", "new.md")]
    box.write({".gitignore": "*draft*\n", names[0]: GONE, f"{names[1]}/A.md": GONE, names[2]: GONE})
    box.write({"Sub/New.md": GONE, "Sub/draft.md": GONE})
    respell({name: unicodedata.normalize("NFD", name) for name in names} | {"Sub": "sub"})
    expected = [(names[2], 1, "broken-link"), ("Sub/New.md", 1, "broken-link")]
    assert box.findings() == box.findings("--since", "HEAD") == expected


def test_a_new_name_is_composed_where_git_would_compose_it(box):
    box.commit({"Kiln.md": "Hot.\n"}).git("config", "core.precomposeUnicode", "true")
    assert box.run("mv", "--commit", "Kiln.md", f"{DECOMPOSED}.md").code == 0
    assert box.git("ls-files", "-z") == f"{COMPOSED}.md\0"


@pytest.mark.parametrize("ignorecase", ["true", "false"])
def test_a_rename_in_case_is_followed_whatever_git_takes_the_disk_for(box, ignorecase):
    box.commit({"Kiln.md": "[[Old]]\n"}).git("config", "core.ignorecase", ignorecase)
    box.write({"Kiln.md": None}).write({"kiln.md": "[[Old]]\n" + GONE})
    assert [line for _, line, _ in box.findings("--since", "HEAD")] == [2]


def test_twins_stay_apart_where_the_disk_tells_them_apart(box):
    box.commit({"Kiln.md": "Hot.\n"}).write({"kiln.md": GONE})
    if len(box.tree()) == 1:
        pytest.skip("this disk ignores case")
    assert box.findings("--select", "broken-link", "Kiln.md") == []
    assert box.findings("--select", "broken-link", "kiln.md") == [("kiln.md", 1, "broken-link")]
