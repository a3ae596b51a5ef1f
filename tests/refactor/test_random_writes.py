"""On random vaults: moves and renames keep the link graph, undo restores every byte, and fixes converge."""

import json
import posixpath
from urllib.parse import quote

from hypothesis import given, settings
from hypothesis import strategies as st

from random_decisions import decide_at_random
from sandbox import Sandbox
from vault_lint.workspace.opening import open_workspace
from vault_lint.workspace.workspace import Options
from vault_lint.write.draft import Draft
from vault_lint.write.transaction import write

FOLDERS = ["", "a/", "a/b/", "c d/", "é/"]
NAMES = ["Kiln", "Oven", "Hen house", "it's (x)", "50%", "v1.2", "Töpfe", "cold-frame"]
paths = st.builds("{}{}.md".format, st.sampled_from(FOLDERS), st.sampled_from(NAMES))


@st.composite
def links(draw, source, targets, damaged):
    target = draw(st.sampled_from(targets))
    near = posixpath.relpath(target, posixpath.dirname(source) or ".")
    path = draw(st.sampled_from([target, posixpath.basename(target), near, "./" + near, "/" + target]))
    if damaged:
        path = draw(st.sampled_from([path, path.replace(" ", "-"), "old/" + path, path[1:], "Alias.md"]))
        respelt = [path.replace("/", "\\"), quote(path), path.replace("'", "’"), path.replace("-", " ")]
        path = draw(st.sampled_from([path, path, *respelt]))
    fragment = draw(st.sampled_from(["", "", "#Top heat", "#^max", "#Gone", "#top-heat"]))
    wiki, url = path.removesuffix(".md") + fragment, quote(path) + fragment.replace(" ", "%20")
    forms = [f"[[{wiki}]]", f"![[{wiki}|x]]", f"%% [[{wiki}]] %%", f"[x]({url})", f'<a href="{url}">x</a>']
    forms += [f"| a |\n|---|\n| [[{wiki}\\|x]] |", f"[r{len(url)}]: {url}"]
    if damaged:
        forms += [
            f"[[{wiki}]",
            f"[[{wiki}]］",
            f"[x]({path})",
            f"| a |\n|---|\n| [[{wiki}|x]] |",
            "> [!note]x",
        ]
    return draw(st.sampled_from(forms)), wiki, target


@st.composite
def vaults(draw, damaged=False):
    notes, files = draw(st.lists(paths, min_size=2, max_size=6, unique=True)), {}
    for note in notes:
        drawn = draw(st.lists(links(note, notes, damaged), min_size=1, max_size=4))
        aliases = "aliases: [Alias]\n" * (note == notes[0])
        head = f"---\n{aliases}see: {json.dumps(f'[[{drawn[0][1]}]]')} # c\n---\n## Top heat\n\nHot. ^max\n\n"
        text = draw(st.sampled_from(["", "\ufeff"])) + head + "\n\n".join(link for link, _, _ in drawn)
        files[note] = text.replace("\n", draw(st.sampled_from(["\n", "\r\n"])))
    cards = [
        {"type": "file", "file": notes[0], "subpath": "#Top heat"},
        {"type": "text", "text": drawn[0][0]},
    ]
    return {**files, "Board.canvas": json.dumps({"nodes": cards}), ".obsidian/app.json": "{}"}


def graph(box, old="", new=""):
    """Each link in order, with the file that it reaches, as it would be after the move."""

    def moved(path):
        return new + path[len(old) :] if path and old and (path + "/").startswith(old + "/") else path

    found = {}
    for link in box.run("links", "--no-cache", "--format", "json").json["links"]:
        found.setdefault(moved(link["path"]), []).append(
            (link["style"], link["embed"], moved(link["resolved"]))
        )
    return found


def errors(box):
    return sum(found["severity"] == "error" for found in box.report("--no-cache"))


@settings(max_examples=40)
@given(files=vaults(), data=st.data())
def test_a_move_keeps_the_graph_and_undo_restores_every_byte(tmp_path_factory, files, data):
    box = Sandbox(tmp_path_factory.mktemp("vault")).write(files)
    notes = [path for path in files if path.endswith(".md")]
    old = data.draw(st.sampled_from(notes + [posixpath.dirname(path) for path in notes if "/" in path]))
    new = data.draw(paths.filter(lambda path: path not in files)) if old in notes else "new place/x"
    before, expected, known = box.tree(), graph(box, old, new), errors(box)
    outcome = box.run("mv", old, new, "--no-cache")
    assert outcome.code == 0, outcome.err
    after = graph(box)
    assert after.keys() == expected.keys()
    for path, was in expected.items():
        assert [now for now, link in zip(after[path], was, strict=True) if link[2]] == [
            link for link in was if link[2]
        ]
    assert errors(box) <= known
    assert (box.run("undo").code, box.tree()) == (0, before)


@settings(max_examples=30)
@given(files=vaults(damaged=True), flags=st.sets(st.sampled_from(["--unsafe-fixes", "--unlink"])))
def test_fixes_converge_and_undo_restores_every_byte(tmp_path_factory, files, flags):
    box = Sandbox(tmp_path_factory.mktemp("vault")).write(files)
    before, known = box.tree(), errors(box)
    assert box.run("fix", "--no-cache", *flags).code in (0, 1)
    fixed = box.tree()
    assert errors(box) <= known
    box.run("fix", "--no-cache", *flags)
    assert box.tree() == fixed
    assert (box.run("undo").code, box.tree()) == (2 if fixed == before else 0, before)


@settings(max_examples=15)
@given(files=vaults(), data=st.data())
def test_rename_link_and_rm_lead_only_the_links_to_one_note_elsewhere(tmp_path_factory, files, data):
    box = Sandbox(tmp_path_factory.mktemp("vault")).write(files)
    old, new = data.draw(st.permutations([path for path in files if path.endswith(".md")]))[:2]
    args = data.draw(st.sampled_from([("rename", "link", old, new), ("rm", old, "--to", new)]))
    before, expected, known = box.tree(), graph(box), errors(box)
    outcome = box.run(*args, "--no-cache")
    if "no link points" in outcome.err:
        assert not any(link[2] == old for links in expected.values() for link in links)
        return
    assert outcome.code == 0, outcome.err
    after = graph(box)
    assert after.keys() == expected.keys() - ({old} if args[0] == "rm" else set())
    for path, links in after.items():
        for now, (style, embed, reached) in zip(links, expected[path], strict=True):
            assert not reached or now == (style, embed, new if reached == old else reached)
    assert errors(box) <= known
    assert (box.run("undo").code, box.tree()) == (0, before)


@settings(max_examples=10)
@given(
    tags=st.lists(
        st.lists(st.sampled_from(["a", "a/b", "ab", "b/a", "é"]), max_size=3), min_size=1, max_size=3
    ),
    layout=st.sampled_from(["tags: [{}]", "tags:\n  - {}"]),
    new=st.sampled_from(["z", "z/y", "Ü-1"]),
    line_end=st.sampled_from(["\n", "\r\n"]),
)
def test_renaming_a_tag_or_a_property_there_and_back_restores_every_byte(
    tmp_path_factory, tags, layout, new, line_end
):
    def note(names):
        names = list(dict.fromkeys(["a", *names]))
        listed = layout.format((", " if "[" in layout else "\n  - ").join(names))
        body = " ".join(f"#{name} `#{name}`" for name in names)
        return f"---\n{listed} # c\na: {{a: 1}}\n---\n## #a\n{body} [[#a]]\n".replace("\n", line_end)

    box = Sandbox(tmp_path_factory.mktemp("vault"))
    before = box.write({f"{number}.md": note(names) for number, names in enumerate(tags)}).tree()
    for kind in ("tag", "property"):
        assert box.run("rename", kind, "a", new, "--no-cache").code == 0
        assert all(text != before[path] for path, text in box.tree().items())
        assert box.run("rename", kind, "a", new, "--no-cache").code == 2  # none is left
        assert box.run("rename", kind, new, "a", "--no-cache").code == 0
        assert box.tree() == before


@settings(max_examples=20)
@given(files=vaults(damaged=True), data=st.data())
def test_decisions_leave_the_errors_that_they_promise_and_undo_restores_every_byte(
    tmp_path_factory, files, data
):
    box = Sandbox(tmp_path_factory.mktemp("vault")).write(files)
    before, workspace = box.tree(), open_workspace(Options(vault=box.root, cache=False))
    draft = Draft(workspace)
    judged = decide_at_random(
        draft, workspace, lambda choices: choices[data.draw(st.integers(0, len(choices) - 1))]
    )
    promised = sum(found.severity == "error" for found in judged.diagnostics())
    if draft.changes:
        write(draft, "Decide")
        assert errors(box) == promised
        assert (box.run("undo").code, box.tree()) == (0, before)
