"""Coverage-guided fuzzing of the commands that write. CONTRIBUTING.md says how to run it."""

import io
import json
import os
import posixpath
import re
import sys
import tempfile
from contextlib import chdir, redirect_stderr, redirect_stdout
from pathlib import Path
from urllib.parse import quote

import atheris

sys.path.append(str(Path(__file__).parent.parent / "tests/helpers"))

with atheris.instrument_imports(include=["vault_lint"]):
    import vault_lint.profiles.mif  # noqa: F401
    from random_decisions import decide_at_random
    from vault_lint.cli import run
    from vault_lint.links.headings import named_headings
    from vault_lint.model.errors import VaultLintError
    from vault_lint.model.note import kind_of
    from vault_lint.model.text import decode, encode
    from vault_lint.refactor.fix import FixOptions, repair
    from vault_lint.refactor.merge import merge_notes
    from vault_lint.refactor.move import add_pattern, add_requests
    from vault_lint.refactor.remove import remove
    from vault_lint.refactor.retarget import rename_link
    from vault_lint.refactor.symbols import rename_property, rename_tag
    from vault_lint.workspace.opening import open_workspace
    from vault_lint.workspace.workspace import Options
    from vault_lint.write.draft import Draft

FOLDERS = ["", "a/", "a/b/", "c d/", "é/", "x (1)/", "Old/"]
NAMES = [
    "Kiln",
    "Oven",
    "Hen house",
    "it's (x",
    "50%",
    "v1.2",
    "Töpfe",
    "Q&A",
    "a",
    "kiln",
    "Bed #2",
    "A%20B",
    "cold-frame",
]
ENDINGS = [".md", ".md", ".md", ".png", ".canvas", ".memory.md"]
HEADINGS = ["Top heat", "Low", "A: b", "50% (x)", "See [[Kiln]]", "it's", "`x` | y"]
FRAGMENTS = ["", "", "", "#^max", "#Gone", "#top-heat", "#Top haet", "#Top heat#Low", "#low"]
FRAGMENTS += ["#" + heading for heading in HEADINGS[:4]]
# W is a wikilink's target, U an encoded destination, and P a path as it is.
LINKS = ["[[W]]", "![[W|x]]", "[[W|- x]]", "[x](U)", "![x](<P> 't')", "[![x](U)](U)", '<a href="U">x</a>']
LINKS += ["[[W]", "[[W]］", "[x](P)", "[[W\\|x]]", "[[ W ]]", "[[W]](https://example.org)", "[x](U?raw=1)"]
BLOCKS = ["L", "L L", "> [!note]L", "- L", "%% L %%", "| a |\n|---|\n| L |", "`L`", "## L", "[^1]: L", "*L*"]
BLOCKS += ["[r]: U", "[r]: <P> 't'", "\udcff L", "[L]", "!L(x)"]
VALUES = [
    "see: J # c",
    "see: S",
    "see:\n  - J\n  - S",
    "see: [J, S]",
    "see: L",
    "see: |\n  L",
    "see: &a J\nb: *a",
]
VALUES += ["aliases: [Alias]", "title: Alias", "relationships:\n- type: uses\n  target: U"]
VALUES += ["id: x\ntype: semantic\nrelationships: [{type: uses, target: R}]"]
BLOCKS += ["#veg L #veg/a", "## #Veg"]
VALUES += ["tags: [veg, crop, 'veg/a'] # c", "tags:\n- crop\n- veg # c\nsee: J", "See: &a veg\ntags: [*a]"]
NEW_NAMES = ["crop", "veg/a", "true", "b", "é-1", "a: b"]
MODES = ["mv", "fix", "mv", "fix", "link", "rm --to", "rm --unlink", "rm", "tag", "property"]
MODES += ["merge", "merge", "merge", "mv --regex"]
BLOCKS += ["[x][r] [r]", "Note.[^1]", "```\nL", "    L", "%%\nL"]
PATTERNS = [("^", "new/"), ("^[^/]+/", ""), ("Kiln|Oven", r"\g<0> 2"), (r"^(.*)/(.*)$", r"\1 \2"), (" ", "-")]
CONFIGS = ["", "", 'reader = "github"', 'reader = "both"', 'exclude = ["Old/**"]', 'profile = "okf"']


class Picker:
    def __init__(self, data):
        self._bytes = iter(data)

    def pick(self, choices):
        return choices[next(self._bytes, 0) % len(choices)]

    def some(self, most):
        return range(self.pick(range(most + 1)))

    def path(self):
        return self.pick(FOLDERS) + self.pick(NAMES) + self.pick(ENDINGS)


def filled(picker, template, source, paths):
    """The template with a link from `source` in it, which may be damaged."""
    target = picker.pick(paths)
    near = posixpath.relpath(target, posixpath.dirname(source) or ".")
    path = picker.pick([posixpath.basename(target), target, near, "./" + near, "/" + target, ""])
    damaged = [path.replace(" ", "-"), "gone/" + path, path[1:], "Alias.md", path.upper(), path[:-3]]
    damaged += [path.replace("/", "\\"), quote(path), path.replace("'", "’"), path.replace("-", " ")]
    path, fragment = picker.pick([path] * 10 + damaged), picker.pick(FRAGMENTS)
    url = quote(path, safe=picker.pick(["/", "/()&'é"])) + fragment.replace("%", "%25").replace(" ", "%20")
    parts = {"W": path.removesuffix(".md") + fragment, "U": url, "P": path + fragment}
    link = picker.pick(LINKS).translate(str.maketrans(parts))
    parts |= {
        "L": link,
        "J": json.dumps(link),
        "S": "'" + link.replace("'", "''") + "'",
        "R": json.dumps(path),
    }
    return template.translate(str.maketrans(parts))


def contents(picker, path, paths):
    if path.endswith(".png"):
        return ""
    if path.endswith(".canvas"):
        card = {"type": "file", "file": picker.pick(paths), "subpath": picker.pick(FRAGMENTS)}
        text = {"type": "text", "text": filled(picker, picker.pick(BLOCKS[:6]), path, paths)}
        return json.dumps({"nodes": [card, text]}, ensure_ascii=picker.pick([False, True]))
    head = "".join(f"---\n{filled(picker, picker.pick(VALUES), path, paths)}\n---\n" for _ in picker.some(1))
    blocks = [f"## {picker.pick(HEADINGS)}" for _ in picker.some(2)] + ["Hot. ^max"]
    blocks += [filled(picker, picker.pick(BLOCKS), path, paths) for _ in picker.some(3)]
    text = picker.pick(["", "\ufeff"]) + head + "\n\n".join(blocks) + picker.pick(["\n", ""])
    return text.replace("\n", picker.pick(["\n", "\r\n"]))


def opened(folder, files):
    for path, data in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(data)
    return open_workspace(Options(vault=folder, cache=False))


def around_targets(vault, path):
    """The file without its links' targets and its headings, which are all that a move may change."""
    text = list(vault.text(path))
    spans = [(heading.start, heading.end) for heading in vault.note(path).headings]
    for start, end in spans + [(link.target_start, link.target_end) for link, _ in vault.all_outcomes(path)]:
        text[start:end] = [""] * (end - start)
    return "".join(text).replace('"', "")  # a plain YAML value may gain quotes


def check_move(before, after, places, is_heading):
    for path in before.documents:
        new = places.get(path, path)
        if not (is_heading and path.endswith(".canvas")):
            assert around_targets(before, path) == around_targets(after, new), path
        if is_heading and before.note(path).headings != after.note(new).headings:
            continue  # the old title may have held a link
        for (link, was), (_, now) in zip(before.outcomes(path), after.outcomes(new), strict=True):
            if was.path:
                assert now.path == places.get(was.path, was.path), (path, link)
                assert was.trouble or now.trouble not in ("heading", "block"), (path, link)


def check_fix(before, after, places):
    diagnostics = before.diagnostics()
    for path in before.vault.documents:
        new = places.get(path, path)
        findings = [diagnostic for diagnostic in diagnostics if diagnostic.path == path]
        reached = [end.path for _, end in after.vault.outcomes(new)]
        for link, end in before.vault.outcomes(path):
            if end.path and not end.trouble:
                assert places.get(end.path, end.path) in reached, (path, link)
        old_text, new_text = before.vault.text(path), after.vault.text(new)
        assert (
            findings or places or old_text == new_text or any(diagnostic.about for diagnostic in diagnostics)
        ), path
        assert ("\r" in old_text) == ("\r" in new_text) or "\n" not in old_text, path
        assert all(old_text.count(kept) == new_text.count(kept) for kept in ("\ufeff", "\udcff", " # c")), (
            path
        )


def check_relinked(before, after, mode, old, new):
    assert after.exists(old) == (mode == "link")
    for path in after.documents:
        was = [(link, end) for link, end in before.outcomes(path) if mode != "rm --unlink" or end.path != old]
        if mode == "rm --unlink":
            reached = iter(end.path for _, end in after.outcomes(path))
            assert all(end.path in reached for _, end in was if end.path), path
            continue
        for (link, end), (_, now) in zip(was, after.outcomes(path), strict=True):
            if end.path:
                is_retargeted = end.path == old and link.path
                reached = now.path or (now.meant if end.is_dead else None)
                assert reached == (new if is_retargeted else end.path), (path, link)
                assert end.is_dead or not now.is_dead, (path, link)
        if not path.endswith(".canvas"):
            assert around_targets(before, path) == around_targets(after, path), path


def check_names(before, after, mode, old, new):
    for path in before.documents:
        was, now = before.note(path), after.note(path)
        tags = {tag.name.lower() for tag in was.tags}
        if mode == "tag":
            tags = {new + tag[len(old) :] if tag.partition("/")[0] == old else tag for tag in tags}
        assert tags == {tag.name.lower() for tag in now.tags}, path
        for key, value in (was.properties or {}).items():
            if mode == "property":
                assert now.properties[new if key.lower() == old else key] == value, path
        assert [end[:2] for _, end in before.outcomes(path)] == [end[:2] for _, end in after.outcomes(path)]
        assert all(before.text(path).count(kept) == after.text(path).count(kept) for kept in "\ufeff\udcff")
        assert before.text(path).count("# c") <= after.text(path).count("# c"), path


def shown_section(vault, source, link, end):
    """The place of the heading that the link names, counted from the end of its note."""
    places = named_headings(vault, end.path, link, source) if link.fragment else []
    return len(vault.note(end.path).headings) - places[-1] if places else None


def check_merge(before, after, old, new):
    """Every word of both bodies is kept, in order, and the other files' links follow their text."""
    assert not after.exists(old)
    words = iter(re.findall(r"\w+", after.text(new)))
    for path in (new, old):
        text, note = list(before.text(path)), before.note(path)
        for link, _ in before.all_outcomes(path):
            text[link.start : link.end] = " " * (link.end - link.start)
        assert all(word in words for word in re.findall(r"\w+", "".join(text[note.body_start :]))), path
    assert after.text(new).count("\udcff") == sum(before.text(path).count("\udcff") for path in (old, new))
    assert "\ufeff" not in after.text(new)[1:]
    assert after.text(new).count("\r\n") in (0, after.text(new).count("\n"))
    for path in (path for path in after.documents if path != new):
        for (link, was), (other, now) in zip(before.outcomes(path), after.outcomes(path), strict=True):
            if was.path:
                assert now.path == (new if was.path == old else was.path), (path, link)
                assert was.is_dead or not now.is_dead, (path, link)
            if was.path == old and (place := shown_section(before, path, link, was)):
                assert place == shown_section(after, path, other, now), (path, link)


PLANNERS = {
    "merge": lambda draft, workspace, old, new: merge_notes(draft, [old], new),
    "mv --regex": add_pattern,
    "mv": lambda draft, workspace, old, new: add_requests(draft, [(old, new)]),
    "link": rename_link,
    "rm --to": lambda draft, workspace, old, new: remove(draft, [old], to=new),
    "rm --unlink": lambda draft, workspace, old, new: remove(draft, [old], unlinks=True),
    "rm": lambda draft, workspace, old, new: remove(draft, [old]),
    "tag": rename_tag,
    "property": rename_property,
}


def request(picker, paths):
    old = picker.pick(paths)
    if (shape := picker.pick(range(4))) == 0 and old.endswith(".md"):
        return f"{old}#{picker.pick(HEADINGS)}", f"{old}#{picker.pick(HEADINGS)}"
    if shape == 1 and "/" in old:
        return posixpath.dirname(old), picker.pick(FOLDERS) + picker.pick(NAMES)
    renamed = picker.pick(FOLDERS) + picker.pick(NAMES) + posixpath.splitext(old)[1]
    return old, picker.pick([renamed, renamed, picker.path(), picker.pick(FOLDERS) or "./"])


def file_type(path):
    return kind_of(path), path.endswith(".memory.md")


def random_paths(picker):
    return sorted({picker.path() for _ in range(2 + len(picker.some(3)))})


def random_files(picker, paths, command):
    files = {".vault-lint.toml": encode(picker.pick(CONFIGS))}
    files |= {path: encode(contents(picker, path, paths)) for path in paths}
    if os.environ.get("SHOW"):
        print(command, {path: decode(files[path]) for path in files})
    return files


def reopened(scratch, files, draft, before):
    """Return the result as read from disk, or None if its profile or file types differ, and the moves."""
    places = {change.old: change.new for change in draft.changes if change.old != change.new}
    files = files | {change.old: change.after for change in draft.changes if change.is_edited}
    after = opened(
        scratch / "after", {places.get(path, path): data for path, data in files.items() if data is not None}
    )
    is_alike = after.profile.name == before.profile.name and all(
        file_type(old) == file_type(places[old]) for old in places
    )
    return after if is_alike else None, places


def check_plan(picker, scratch):
    mode, fix_options = picker.pick(MODES), FixOptions(picker.pick([False, True]), picker.pick([False, True]))
    paths = random_paths(picker)
    old, new = request(picker, paths) if mode == "mv" else (picker.pick(paths), picker.pick(paths))
    if mode in ("tag", "property"):
        old, new = "veg" if mode == "tag" else "see", picker.pick(NEW_NAMES)
    elif mode == "mv --regex":
        old, new = picker.pick(PATTERNS)
    files = random_files(picker, paths, (mode, fix_options[:2] if mode == "fix" else (old, new)))
    before = opened(scratch / "before", files)
    draft = Draft(before)
    with chdir(before.root):
        if mode == "fix":
            repair(draft, [before], fix_options)
        else:
            try:
                PLANNERS[mode](draft, before, old, new)
            except VaultLintError:
                assert mode not in ("mv", "link", "merge") or not draft.changes
                return
    after, places = reopened(scratch, files, draft, before)
    if after is None:
        return
    if mode in ("mv", "mv --regex"):
        check_move(before.vault, after.vault, places, is_heading=not places)
    elif mode == "merge":
        check_merge(before.vault, after.vault, old, new)
    elif mode in ("tag", "property"):
        check_names(before.vault, after.vault, mode, old, new)
    elif mode != "fix":
        check_relinked(before.vault, after.vault, mode, old, new)
    else:
        check_fix(before, after, places)
        repair(again := Draft(after), [after], fix_options)
        assert not again.changes, again.changes


def check_decisions(picker, scratch):
    """Whatever is answered, working links stay, and the findings are those that the last screen shows."""
    files = random_files(picker, random_paths(picker), "fix --interactive")
    before = opened(scratch / "before", files)
    draft = Draft(before)
    with chdir(before.root):
        predicted = decide_at_random(draft, before, picker.pick)
    after, places = reopened(scratch, files, draft, before)
    if after is not None:
        check_fix(before, after, places)
        assert after.diagnostics() == predicted.diagnostics()


def on_disk(folder):
    paths = (path for path in folder.rglob("*") if path.is_file() and ".vault-lint-cache" not in path.parts)
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def exit_code(*arguments):
    with (
        redirect_stdout(io.TextIOWrapper(io.BytesIO(), "utf-8", "backslashreplace")),
        redirect_stderr(io.StringIO()),
    ):
        return run([*arguments, "--vault", "."])


def check_history(picker, scratch):
    """Writes and undos in any order: each undo gives back the files as the last write found them."""
    folder = opened(scratch, random_files(picker, random_paths(picker), "undo")).root
    history = []
    with chdir(folder):
        for _ in range(2 + len(picker.some(4))):
            files = on_disk(folder)
            paths = sorted(path for path in files if not path.startswith(".")) or ["Gone.md"]
            old, new = picker.pick(paths), picker.pick(paths)
            commands = [
                ("merge", old, new),
                ("mv", "--regex", *picker.pick(PATTERNS)),
                ("mv", *request(picker, paths)),
            ]
            commands += [
                ("rm", old, "--unlink"),
                ("rm", "--unused"),
                ("rename", "tag", "veg", "crop"),
                ("undo",),
            ]
            command = picker.pick(commands)
            code = exit_code(*command)
            if command == ("undo",) and history:
                assert (code, on_disk(folder)) == (0, history.pop())
            elif on_disk(folder) != files:
                assert code == 0, command
                history.append(files)
            assert code in (0, 2), command
        while history:
            assert (exit_code("undo"), on_disk(folder)) == (0, history.pop())


def fuzz(data):
    with tempfile.TemporaryDirectory() as scratch:
        picker = Picker(data)
        picker.pick([check_plan, check_plan, check_decisions, check_plan, check_history])(
            picker, Path(scratch).resolve()
        )


if __name__ == "__main__":
    atheris.Setup(sys.argv, fuzz)
    atheris.Fuzz()
