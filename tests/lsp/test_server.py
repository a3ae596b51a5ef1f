"""The server as an editor meets it. Starting one is slow, so each test is a whole sitting."""

import asyncio
import sys

import pytest
import pytest_asyncio
from lsprotocol import types
from pygls.exceptions import JsonRpcException

from editor import PATIENCE, Editor
from installs import attempt
from sandbox import posix_only

VAULT = {
    ".obsidian/app.json": "{}",
    "gear/Kiln.md": "# Kiln\n\n## Top heat\n\n#fire Hot. ^max\n",
    "Home.md": "\ufeff😀 é\u2028 [[Kiln#Top heat]] #fire/wood\r\n\r\n[k](gear/Kiln.md) [[Kiln#^max]]\r\n",
    "Hen house.md": "Text.\n",
}


@pytest_asyncio.fixture
async def start():
    editors = []

    async def started(*args, **how):
        editors.append(await Editor.start(*args, **how))
        return editors[-1]

    yield started
    for editor in editors:
        assert await editor.stop() == 0


def checked(box):
    found = box.report("--no-cache")
    return sorted((one["path"], one["line"], one["column"], one["rule"], one["message"]) for one in found)


@pytest.mark.asyncio
async def test_diagnostics_equal_checks_for_buffers_and_the_notes_that_they_affect(box, start):
    box.commit({**VAULT, "Old.md": "[[Accepted]]\n"})
    box.run("check", "--write-baseline")
    editor = await start(box.root, encoding="utf-16")
    assert editor.encoding == "utf-16"
    saved = box.tree()
    edits = [
        ("gear/Kiln.md", "# Kiln\n\n## Low heat\n\n😀 [[Hen huose]] %% [[Gone]] %%\n"),
        ("New.md", "---\na: [\n---\né [[New#x]]"),
        ("Old.md", "[[Accepted]] [[Accepted]] [[Other]]\n"),
    ]
    for name, text in edits:
        editor.type(name, text)
    found = await editor.findings()
    assert box.tree() == saved
    assert {name for name, *_ in found} == {"Home.md", *dict(edits)}
    for name, _ in edits:
        editor.close(name)
    assert await editor.findings() == []
    assert found == checked(box.write(dict(edits)))


@pytest.mark.asyncio
async def test_changes_on_disk_are_noticed_without_a_watcher(box, start):
    editor = await start(box.commit(VAULT).root)
    editor.type("Hen house.md", "[[Later]]\n")
    assert (await editor.rules(), editor.watchers) == ([("Hen house.md", "broken-link")], [])
    box.write({"Later.md": "Now.\n", "gear/Kiln.md": VAULT["gear/Kiln.md"].replace("Top", "Low")})
    await editor.until([("Home.md", "broken-heading")])
    box.write({".vault-lint.toml": "[rules"})
    async with asyncio.timeout(PATIENCE):
        while not editor.client.messages:
            await asyncio.sleep(0.05)
    box.write({".vault-lint.toml": '[rules]\nbroken-heading = "off"\n'})
    await editor.until([])
    [message] = editor.client.messages
    assert ".vault-lint.toml" in message.message
    # A buffer that is left open does not keep a deleted note alive.
    editor.type("Later.md")
    await editor.findings()
    box.write({"Later.md": None})
    await editor.until([("Hen house.md", "broken-link")])


@pytest.mark.asyncio
async def test_fixes_and_suppression(box, start):
    editor = await start(box.write(VAULT).root, encoding="utf-32")
    editor.type("A.md", "😀 [[hen house ]] [[Kiln#top-heat]]\n\n> [!note]Hi\n\n[[Gone]] ^id\n\n[[Klin]]\n")
    editor.type("B.md", "> [!note]Hi\n")
    actions = await editor.actions("A.md", "[!note]", ["quickfix"])
    [fix] = [one for one in actions.values() if one.is_preferred]
    editor.apply(fix.edit)
    assert "> [!note] Hi" in editor.texts["A.md"]
    editor.apply((await editor.actions("A.md", "Gone"))["Ignore broken-link on this line"].edit)
    assert "[[Gone]] <!-- vault-lint: ignore[broken-link] --> ^id" in editor.texts["A.md"]
    [fix_all] = (await editor.actions("A.md", "😀", ["source.fixAll"])).values()
    editor.apply(fix_all.edit)
    assert "[[Kiln#Top heat]]" in editor.texts["A.md"]
    assert await editor.rules() == [("A.md", "broken-link"), ("B.md", "malformed-callout")]
    editor.apply((await editor.actions("A.md", "Klin"))["Ignore broken-link in this note"].edit)
    assert await editor.rules() == [("B.md", "malformed-callout")]
    assert await editor.actions("A.md", "😀") == {}
    editor.type("gear/Rota.md", "")
    editor.type("tools/Rota.md", "")
    editor.type("B.md", "[[Rota]]")
    editor.apply((await editor.actions("B.md", "Rota"))["Link to tools/Rota.md"].edit)
    assert editor.texts["B.md"] == "[[tools/Rota]]"


@posix_only
@pytest.mark.asyncio
async def test_navigation_and_renames_in_a_folder_opened_through_a_symlink(box, start, tmp_path):
    (tmp_path / "way in").symlink_to(box.commit(VAULT).root)
    editor = await start(tmp_path / "way in")
    client = editor.client
    editor.type("Home.md")

    async def definition(words):
        params = types.DefinitionParams(*editor.at("Home.md", words))
        return editor.words(await client.text_document_definition_async(params))

    async def references(name, words):
        params = types.ReferenceParams(types.ReferenceContext(False), *editor.at(name, words))
        return [editor.words(one)[1] for one in await client.text_document_references_async(params)]

    assert await definition("Kiln#Top") == ("gear/Kiln.md", "Top heat")
    assert "max" in (await definition("^max"))[1]
    assert await definition("k](") == ("gear/Kiln.md", "")
    editor.type("gear/Kiln.md")
    assert await references("gear/Kiln.md", "Hot") == [
        "[[Kiln#Top heat]]",
        "[k](gear/Kiln.md)",
        "[[Kiln#^max]]",
    ]
    assert await references("gear/Kiln.md", "## Top") == ["[[Kiln#Top heat]]"]
    assert await references("gear/Kiln.md", "fire") == ["#fire/wood", "#fire"]

    prepared = types.PrepareRenameParams(*editor.at("Home.md", "Top heat"))
    assert (await client.text_document_prepare_rename_async(prepared)).placeholder == "Top heat"
    with pytest.raises(JsonRpcException, match="exists, and nothing is ever overwritten"):
        await editor.rename("Home.md", "Kiln", "/Hen house")
    await editor.rename("Home.md", "Top heat", "Wärme")
    await editor.rename("gear/Kiln.md", "fire", "flame")
    await editor.rename("Home.md", "Kiln", "Big oven")
    assert editor.texts == {
        "Home.md": "😀 é\u2028 [[Big oven#Wärme]] #flame/wood\r\n\r\n"
        "[k](gear/Big%20oven.md) [[Big oven#^max]]\r\n",
        "gear/Big oven.md": "# Kiln\n\n## Wärme\n\n#flame Hot. ^max\n",
    }
    await editor.until([])
    assert box.read("Home.md") == VAULT["Home.md"]


@pytest.mark.asyncio
async def test_an_editor_that_watches_and_moves_files_itself(box, start, tmp_path):
    box.write({**VAULT, "Latin.md": b"Caf\xe9 [[Hen house]]\n"})
    editor = await start(box.root, "--stdio", profile="visual-studio-code")
    client = editor.client

    async def will_rename(old, new):
        params = types.RenameFilesParams([types.FileRename(editor.uri(old), editor.uri(new))])
        return await client.workspace_will_rename_files_async(params)

    editor.apply(await will_rename("gear", "tools"))
    assert "[k](tools/Kiln.md)" in editor.texts["Home.md"]
    assert [one.method for one in editor.watchers] == [types.WORKSPACE_DID_CHANGE_WATCHED_FILES]
    assert await editor.rules() == [("Home.md", "broken-link")]
    (box.root / "gear").rename(box.root / "tools")
    event = types.FileEvent(editor.uri("tools"), types.FileChangeType.Created)
    client.workspace_did_change_watched_files(types.DidChangeWatchedFilesParams([event]))
    await editor.until([])
    assert await will_rename("Hen house.md", "Coop.md") is None
    assert "Latin.md is not valid UTF-8" in client.messages[-1].message
    # These belong to no vault.
    for uri in ((tmp_path / "Stray.md").as_uri(), "untitled:1.md"):
        client.text_document_did_open(
            types.DidOpenTextDocumentParams(types.TextDocumentItem(uri, "", 1, "[[x]]"))
        )
    assert await editor.rules() == []
    assert not (box.root / ".vault-lint-cache").exists()


@pytest.mark.asyncio
async def test_an_editors_own_move_out_of_an_ignore_rule_gets_its_links_and_a_warning(box, start):
    box.commit({".gitignore": "gear/\n", "Home.md": "[k](gear/Kiln.md)\n", "gear/Kiln.md": "Hot.\n"})
    editor = await start(box.root, "--stdio", profile="visual-studio-code")
    params = types.RenameFilesParams([types.FileRename(editor.uri("gear"), editor.uri("tools"))])
    editor.apply(await editor.client.workspace_will_rename_files_async(params))
    assert editor.texts["Home.md"] == "[k](tools/Kiln.md)\n"
    assert "will be no longer git-ignored" in editor.client.messages[-1].message


def test_without_the_extra_it_says_how_to_install_it(box):
    script = "import sys; sys.modules['pygls'] = None; from vault_lint.cli import main; main()"
    outcome = attempt(sys.executable, "-c", script, "lsp", cwd=box.root)
    assert (outcome.code, outcome.out) == (2, "")
    assert "vault-lint[lsp]" in outcome.err
