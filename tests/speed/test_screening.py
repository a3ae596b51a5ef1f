"""Passing over notes by their summaries finds what looking at every note does."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sandbox import Sandbox
from strategies import notes
from vault_lint import load_vault
from vault_lint.rules import link_troubles
from vault_lint.syntax.parse import parse
from vault_lint.vault.fragments import Fragments

PATHS = [
    *("A.md", "a.md", "x/A.md", "x/B.md", "y/z/C.md", "D.MD", "É.md", "E\u0301.md", "F #1.md", "LICENSE"),
    *("p.png", "p.png.md", "x/q.png", "x/q.png.md", "G", "G.md", "v1.2.md", ".hidden/H.md", "out/I.md"),
]
SPELLINGS = sorted(
    {
        form
        for path in PATHS
        for name in (path, path.rpartition("/")[2])
        for form in (name, name.removesuffix(".md"))
    }
    | {"", "b", "z/C", "../A", "./B", "/A", "A%0AG", "A%00"}
)
links = st.builds(
    str.format,
    st.sampled_from(["[[{}{}]]", "[t](<{}{}>)", "%% ![[{}{}]] %%", "[[{}{}"]),
    st.sampled_from(SPELLINGS),
    st.sampled_from(["", "", "", "#Top", "#gone", "#^id"]),
)
bodies = st.builds("# Top\n\n{}\n\ntext ^id\n".format, st.builds(" ".join, st.lists(links, max_size=2)))


@settings(max_examples=50)
@given(
    files=st.dictionaries(st.sampled_from(PATHS), bodies, min_size=6),
    reader=st.sampled_from(["obsidian", "github", "both"]),
)
def test_skipping_evident_links_changes_no_finding(tmp_path_factory, files, reader):
    box = Sandbox(tmp_path_factory.mktemp("vault"))
    box.commit({**files, ".gitignore": "out/\n", ".vault-lint.toml": f'reader = "{reader}"\n'})
    plain = box.report("--no-cache")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(link_troubles, "_FILES_WORTH_SCREENING", 0)
        assert box.report() == box.report() == plain


FRAGMENTS = ["H", "h ", "[[E]]", "E", "!", " ", "H#E", "^id", " ^id", "[^1]", "text", "x id", "H\0", "H\1"]


@settings(max_examples=60)
@given(text=notes)
def test_a_summary_has_the_headings_that_its_note_has(tmp_path_factory, text):
    box = Sandbox(tmp_path_factory.mktemp("vault")).write({"A.md": text})
    resolver, fragments = load_vault(box.root)._workspace.vault.resolver, Fragments(parse(text.encode()))
    for fragment in FRAGMENTS:
        assert (not resolver.arrive("A.md", fragment).trouble) == fragments.has(fragment), fragment
