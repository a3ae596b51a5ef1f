"""The gate reports what two whole checks, before and after a change, show to be new.

The two checks give bounds. A finding must be reported if its file has more of its kind than it had, and
must not be if the file had one just like it. Between those lies a fault that only changed: the same
link under another rule, or one that lay behind broken YAML.
"""

import random
import re
from collections import Counter
from typing import NamedTuple

import pytest

from changing_vaults import SCENARIOS, SEEDS, TODAY, Move, remove_empty_folders, walk
from vault_lint.gate import change
from vault_lint.links.resolving import is_plain_markdown
from vault_lint.workspace.opening import open_workspaces
from vault_lint.workspace.workspace import Options

FOLDERS = ["", "a/", "b/", "a/deep/", "Old/"]
NAMES = ["Kiln", "Clay pot", "index", "v1.2", "Größe", "a&b"]
OTHER_FILES = ["a/plot.png", "plot.png", "LICENSE", ".github/ci.yml", "b/page.mdx", "Bad #1.md", "mkdocs.yml"]
CONFIGS = [
    "",
    'reader = "both"',
    'exclude = ["Old/"]',
    'rules.orphan-note = "warning"',
    'unwritten-links = "info"',
]


def random_line(rng):
    name, folder = rng.choice(NAMES), rng.choice([*FOLDERS, "", "", "../", "./", "/"])
    fragment = rng.choice(["", "", "#Heat", "#Top#Heat", "#^id", "#top-heat"])
    url = (folder + name).replace(" ", "%20").replace("&", rng.choice(["&", "%26"]))
    return rng.choice(
        [
            *(
                f"[[{folder}{name}{fragment}]]",
                f"[[{name}{fragment}]]",
                f"[x]({url}.md{fragment})",
                f"[x]({name})",
            ),
            *(
                f"%% [[{name}]] %%",
                f"[[{name}]] %% vault-lint: ignore[broken-link] %%",
                f"[x]({folder or '../'})",
            ),
            *("![[plot.png]]", "[x](../LICENSE)", "[x](/.github/ci.yml)", "[x](page/)", f"[x]({url}.html)"),
            *("# Top", "## Heat", "## Top heat", "text ^id", "%% vault-lint: ignore-file[bad-filename] %%"),
        ]
    )


def random_file(rng):
    if rng.random() < 0.05:
        return ".vault-lint.toml", rng.choice(CONFIGS)
    path = rng.choice(OTHER_FILES) if rng.random() < 0.2 else f"{rng.choice(FOLDERS)}{rng.choice(NAMES)}.md"
    # The filler keeps git from taking unrelated files for a rename.
    return path, "\n\n".join([rng.randbytes(200).hex(), *(random_line(rng) for _ in range(rng.randrange(7)))])


def random_change(rng, files):
    """Returns the files to write, and the renames among them."""
    old = rng.choice(sorted(files))
    new, text = random_file(rng)
    action = rng.choice(["write", "edit", "delete", "move"])
    if old == ".vault-lint.toml" or action == "write":
        return {new: text}, {}
    if action == "move" and new.endswith(".md") and new not in files:
        return {old: None, new: files[old]}, {old: new}
    return {old: None if action == "delete" else random_line(rng) + "\n\n" + text}, {}


class Side(NamedTuple):
    files: dict[str, bytes]
    findings: list[dict]
    is_plain: bool

    def text(self, found):
        """What a finding points at, as far as its first line goes."""
        lines = self.files.get(found["path"], b"").decode().split("\n")
        end = found["end_column"] - 1 if found["end_line"] == found["line"] else None
        return lines[found["line"] - 1][found["column"] - 1 : end]


def report(box, *args):
    """Less the hashes of Memory Mason's captures, which the gate does not read from git."""
    findings = box.report(*args, *TODAY)
    return [found for found in findings if (found["rule"], found["severity"]) != ("stale-article", "info")]


def whole_check(box):
    workspaces = open_workspaces(Options(paths=(box.root,), cache=False))
    is_plain = any(is_plain_markdown(workspace.vault) for workspace in workspaces)
    return Side(box.tree(), report(box, "--no-cache"), is_plain)


def place(found):
    return [found[key] for key in ("path", "line", "column", "end_line", "end_column", "rule")]


def as_a_whole_check_has_it(reported, findings):
    """The gate adds the cause to a message. If the target is gone, that replaces the advice and the fix."""
    message = re.sub(r"; [^;]* in this (commit|change)", "", reported["message"])
    is_gone = re.search(r" is (deleted|renamed to .*) in this ", reported["message"])
    for found in findings:
        if place(found) == place(reported) and found["message"].startswith(message):
            assert is_gone or (message, reported["fix"]) == (found["message"], found["fix"])
            # A link that used to work is not let off.
            assert reported["severity"] in (found["severity"], "error")
            return found
    # A check cannot tell that a route or a plain path is dead, but the gate saw its file go.
    assert is_gone or " is changed in this " in reported["message"], (
        f"a whole check does not report {reported}"
    )
    return None


def assert_gate_agrees(box, mode, before, after, renames):
    """Returns how many findings had to be reported."""
    gated = report(box, *mode)
    lost = [
        place(one)[:3] for one in gated if re.search(r" is (deleted|renamed to .*) in this ", one["message"])
    ]
    reported = [found for one in gated if (found := as_a_whole_check_has_it(one, after.findings))]
    old_paths = {new: old for old, new in renames.items()}

    def tally(key, side, findings):
        paths = old_paths if side is after else {}
        return Counter(key(paths.get(one["path"], one["path"]), side.text(one), one) for one in findings)

    def exactly(path, text, found):
        return path, text, found["rule"], found["message"]

    def by_kind(path, text, found):
        if re.match(r"!?\[.*[])]$", text) or found["rule"] == "broken-relationship":
            return path, text
        is_untouched = before.files.get(path) == after.files.get(renames.get(path, path))
        return path, text if is_untouched else "", found["rule"]

    may = tally(exactly, after, after.findings) - tally(exactly, before, before.findings)
    others = [found for found in reported if place(found)[:3] not in lost]
    assert not tally(exactly, after, others) - may, f"{mode} reports old findings"

    if before.is_plain != after.is_plain:
        return 0  # what the other reading finds in older text is not new
    hidden = {found["path"] for found in before.findings if found["rule"] == "invalid-frontmatter"}
    visible = [found for found in after.findings if found["path"] not in hidden]
    visible = [found for found in visible if not (hidden and found["rule"] == "duplicate-id")]
    reported += [found for found in visible if place(found)[:3] in lost and found not in reported]
    must = tally(by_kind, after, visible) - tally(by_kind, before, before.findings)
    assert not must - tally(by_kind, after, reported), f"{mode} misses new findings"
    return must.total()


def follow(box, changes, rng):
    """Stage, check and commit each (files to write, renames) in turn."""
    before, new_findings = whole_check(box), 0
    for edits, renames in changes:
        print("change:", {path: text and text[-300:] for path, text in edits.items()})
        remove_empty_folders(box.stage(edits), edits)
        if ".gitignore" in edits:  # git goes on tracking a file that comes to be ignored
            box.git("rm", "-q", "-r", "--cached", ".")
            box.stage({})
        after = whole_check(box)
        mode = rng.choice([["--staged"], ["--since", "HEAD"]])
        new_findings += assert_gate_agrees(box, mode, before, after, renames)
        box.git("commit", "-q", "--allow-empty", "-m", "notes")
        # The gate meets a cache that is full, and one that is some commits behind.
        if rng.random() < 0.2:
            box.run("check", *TODAY)
        before = after
    assert new_findings


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("name", SCENARIOS)
def test_edits_to_each_kind_of_vault(box, name, seed):
    steps = walk(SCENARIOS[name], seed)
    changes = ((edits, {edit.path: edit.to} if isinstance(edit, Move) else {}) for edit, edits, _ in steps)
    follow(box.commit(SCENARIOS[name].files), changes, random.Random(seed))


@pytest.mark.parametrize("seed", range(3 * len(SEEDS)))
def test_random_changes_to_random_vaults(box, seed, monkeypatch):
    monkeypatch.setattr(change, "_MANY_FILES", 0)  # so that earlier results come from the cache
    rng = random.Random(seed)
    box.commit(dict(random_file(rng) for _ in range(25)))
    follow(box, (random_change(rng, box.tree()) for _ in range(12)), rng)
