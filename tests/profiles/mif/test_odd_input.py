"""Frontmatter of any shape gets findings, and never a crash or a fix that does not settle."""

import json
import tempfile
from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st

from memories import BUNDLE, memory, uid
from sandbox import Sandbox

WORDS = [
    "",
    " ",
    "#",
    "b",
    "/b.md",
    "urn:mif:",
    "[[b]]",
    "[[]]",
    "uses",
    "semantic",
    "exponential",
    "P1D",
    "2026-01-01",
]
WORDS += ["0001-01-01T00:00+09:00", "${X}", "a\nb", "../../x.md", uid(2), uid(1).upper()]
KEYS = [
    "id",
    "type",
    "created",
    "title",
    "namespace",
    "tags",
    "relationships",
    "temporal",
    "extensions",
    "citations",
]
KEYS += [
    "target",
    "@id",
    "decay",
    "model",
    "decay_model",
    "half_life",
    "strength",
    "last_accessed",
    "vault-lint",
]
VALUES = st.recursive(
    st.sampled_from([None, True, 0, 0.5, 7, *WORDS]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(KEYS), inner, max_size=3),
    max_leaves=4,
)
EDGES = st.lists(st.fixed_dictionaries({"type": st.just("uses") | VALUES, "target": VALUES}), max_size=3)
SOUND = {
    "id": uid(1),
    "type": "semantic",
    "created": "2026-01-01",
    "decay_model": "linear",
    "half_life": "P1Y",
}


@settings(max_examples=30)
@given(
    st.sampled_from(["a.md", "a.memory.md"]),
    EDGES,
    st.dictionaries(st.sampled_from(KEYS), VALUES, max_size=3),
)
def test_any_frontmatter_is_survived_and_its_fixes_settle(name, edges, fields):
    fields = {**SOUND, "relationships": edges, **fields}
    text = "".join(f"{json.dumps(key)}: {json.dumps(value)}\n" for key, value in fields.items())
    with tempfile.TemporaryDirectory() as folder:
        box = Sandbox(Path(folder)).write({**BUNDLE, name: f"---\n{text}---\nText.\n", "b.md": memory(2)})
        trees = []
        for operation in ("ensure-bidirectional", "audit", "audit"):
            outcome = box.run("custodian", operation, "--fix", "--unsafe-fixes", "--today", "2026-06-01")
            assert outcome.code in (0, 1), outcome.err
            trees.append(box.tree())
        assert trees[1] == trees[2]
        assert box.run("status", "--format", "json").code == 0


def test_an_aliased_target_is_followed_and_reported_where_it_is_used(box):
    more = "gone: &it nowhere\nrelationships:\n  - &edge {type: uses, target: *it}\n  - *edge\n"
    box.write({"a.memory.md": memory(1, more)})
    assert box.findings() == [("a.memory.md", line, "broken-relationship") for line in (8, 9)]


def test_a_name_saved_by_macos_is_reached(box):
    box.write({"a.memory.md": memory(1, body="[[caf\u00e9]]\n"), "cafe\u0301.memory.md": memory(2)})
    assert box.findings() == []
