"""Every command has the same answer to what depends on a file, and to what is new."""

import random
import re
from collections import Counter

import pytest

from changing_vaults import SCENARIOS, SEEDS, TODAY, Move, remove_empty_folders, walk
from conversations import Chat
from vault_lint.lsp.navigation import Subject, references
from vault_lint.model.text import Span
from vault_lint.workspace.opening import open_workspaces
from vault_lint.workspace.workspace import Options

FILES_EACH = 4


def editors_references(box, path):
    """The files that refer to it, each with whether one of those is a link that is shown."""
    found = {}
    for workspace in open_workspaces(Options(paths=(box.root,), cache=False)):
        vault = workspace.vault
        subject = Subject(Span(0, 0), workspace.vault_path(box.root / path))
        for source, span in references(vault, subject, with_itself=False):
            links = [link for link, _ in vault.all_outcomes(source) if link.start == span.start]
            name = (workspace.root / source).resolve().relative_to(box.root).as_posix()
            is_spared = vault.config.exclude.match(source) or vault.target_only(source)
            is_shown = any(link.form.is_followed and link.form.place != "comment" for link in links)
            needs_file = [reader.name for reader in vault.readers.covering(source)] != ["logseq"]
            found[name] = found.get(name) or (None if is_spared or not needs_file else is_shown)
    return found


def movable_files(box):
    """A namesake would take a deleted file's links over."""
    files = [
        path for path in box.git("ls-files", "-z").split("\0") if path and not re.search(r"(^|/)\.", path)
    ]
    stems = Counter(re.sub(r".*/|\..*", "", path).lower() for path in files)
    return [path for path in files if stems[re.sub(r".*/|\..*", "", path).lower()] == 1]


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("name", SCENARIOS)
def test_what_depends_on_a_file(box, name, seed):
    files = movable_files(box.commit(SCENARIOS[name].files))
    unused = {path for path, _, _ in box.findings("--select", "unused-attachment")}
    uses = {path: editors_references(box, path) for path in files}
    random.Random(seed).shuffle(files)
    files.sort(key=lambda path: not uses[path])
    for path in {*files[: FILES_EACH * len(SEEDS)], *files[-1:], *unused.intersection(files)}:
        print("file:", path, uses[path])
        assert not (uses[path] and path in unused)

        folder, slash, file_name = path.rpartition("/")
        move = box.run("mv", path, f"{folder}{slash}zz{file_name}", "--dry-run", "--format", "json")
        edited = {edit["path"] for edit in move.json["edits"]} if move.code == 0 else set()
        assert edited - {path} <= uses[path].keys()

        removal = box.run("rm", path, "--dry-run")
        named = set(re.findall(r"(?m)^  (.*?):\d+: ", removal.err))
        assert removal.code == 2 or not uses[path]
        assert uses[path].keys() <= named or re.search("more|not inside a vault", removal.err)
        # A query of its folder counts too, if the folder would go.
        assert named <= uses[path].keys() or len(list((box.root / folder).iterdir())) == 1

        box.git("rm", "-q", path)
        gated = box.run("check", "--staged", "--format", "json", *TODAY)
        box.git("reset", "-q", "--hard")
        for source, is_link in uses[path].items() if gated.code < 2 else ():
            severities = {found["severity"] for found in gated.json["findings"] if found["path"] == source}
            assert is_link is None or severities, f"the gate passes over {source}"
            assert not is_link or "error" in severities, f"the gate lets {source} break"


def serious(findings):
    return sorted({f"{one['path']}:{one['line']}" for one in findings if one["severity"] != "info"})


def told(chat):
    """The places that the model hears of, and how many more there are."""
    text = chat.tool() + "\n" + chat.stop()
    lines = (line.partition(": ")[0] for line in text.split("\n") if line.startswith(("- ", "  Also at ")))
    places = {place for line in lines for place in re.findall(r"(?:^- |at |, )(.*?:\d+)", line)}
    return sorted(places), " more" in text


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("name", SCENARIOS)
def test_what_is_new(box, name, seed):
    box.commit(SCENARIOS[name].files)
    rng = random.Random(seed)
    for number, (edit, change, _) in enumerate(walk(SCENARIOS[name], seed)):
        if rng.random() > (0.5 if isinstance(edit, Move) else 0.08):
            remove_empty_folders(box.write(change), change)
            continue
        print("edit:", edit)
        box.commit({})
        if (
            isinstance(edit, Move)
            and (move := box.run("mv", edit.path, edit.to, "--format", "json")).code == 0
        ):
            assert serious(move.json.get("findings", [])) == serious(box.report("--since", "HEAD"))
            assert box.run("undo").code == 0
        chat = Chat(box, name=str(number), args=("--vault", box.root)).start()
        remove_empty_folders(box.write(change), change)
        gated = box.report("--since", "HEAD", "--vault", box.root)
        places, has_more = told(chat)
        # A link to a note that may yet be written waits, and only an error is then told.
        waits = [one for one in gated if one["severity"] == "warning" and one["rule"].startswith("broken-")]
        assert set(places) <= set(serious(gated))
        assert has_more or set(serious(gated)) - set(serious(waits)) <= set(places)
