"""An editor's side of the protocol, on pytest-lsp, with its own reading of positions."""

import asyncio
import re
import sys
from pathlib import Path

from lsprotocol import types
from pygls.uris import to_fs_path
from pytest_lsp import ClientServerConfig, client_capabilities

CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}
PATIENCE = 60  # seconds; only a failing test waits this long


def lines_of(text):
    return [*re.findall(r"[^\r\n]*(?:\r\n?|\n)", text), re.split(r"[\r\n]", text)[-1]]


class Editor:
    @classmethod
    async def start(cls, folder, *flags, profile="neovim@v0.11.0", encoding=None):
        editor, capabilities = cls(), client_capabilities(profile)
        if encoding:
            capabilities.general = types.GeneralClientCapabilities(position_encodings=[encoding])
        command = [sys.executable, "-m", "vault_lint", "lsp", *flags]
        editor.client = client = await ClientServerConfig(command).start()
        editor.watchers = []
        client.feature(types.CLIENT_REGISTER_CAPABILITY)(
            lambda params: editor.watchers.extend(params.registrations)
        )
        answer = await client.initialize_session(
            types.InitializeParams(capabilities, root_uri=folder.as_uri())
        )
        editor.encoding, editor.folder = answer.capabilities.position_encoding, folder
        editor.texts, editor.version = {}, 0
        return editor

    async def stop(self):
        await self.client.shutdown_session()
        await self.client.stop()
        return self.client._server.returncode

    def uri(self, name):
        return (self.folder / name).as_uri()

    def name(self, uri):
        return Path(to_fs_path(uri)).relative_to(self.folder).as_posix()

    def text(self, name):
        """Like an editor, this hides a BOM."""
        if name in self.texts:
            return self.texts[name]
        return (self.folder / name).read_bytes().decode("utf-8-sig", "replace")

    def type(self, name, text=None):
        """Open the note, or replace its text."""
        text, self.version = self.text(name) if text is None else text, self.version + 1
        if name in self.texts:
            document = types.VersionedTextDocumentIdentifier(self.version, self.uri(name))
            change = types.TextDocumentContentChangeWholeDocument(text)
            self.client.text_document_did_change(types.DidChangeTextDocumentParams(document, [change]))
        else:
            item = types.TextDocumentItem(self.uri(name), "markdown", self.version, text)
            self.client.text_document_did_open(types.DidOpenTextDocumentParams(item))
        self.texts[name] = text

    def close(self, name):
        del self.texts[name]
        self.client.text_document_did_close(types.DidCloseTextDocumentParams(self.document(name)))

    def document(self, name):
        return types.TextDocumentIdentifier(self.uri(name))

    def column(self, name, position):
        """In code points, from 0."""
        (codec, width), line = CODECS[self.encoding], lines_of(self.text(name))[position.line]
        return len(line.encode(codec)[: position.character * width].decode(codec))

    def offset(self, name, position):
        return len("".join(lines_of(self.text(name))[: position.line])) + self.column(name, position)

    def at(self, name, words):
        """The document, and the position where the words start."""
        (codec, width), text = CODECS[self.encoding], self.text(name)
        lines = lines_of(text[: text.index(words)])
        return self.document(name), types.Position(len(lines) - 1, len(lines[-1].encode(codec)) // width)

    def words(self, location):
        name = self.name(location.uri)
        start, end = (self.offset(name, one) for one in (location.range.start, location.range.end))
        return name, self.text(name)[start:end]

    async def findings(self):
        """As `check` would print them. The server publishes before it answers any request."""
        nowhere = types.DefinitionParams(self.document("none"), types.Position(0, 0))
        await self.client.text_document_definition_async(nowhere)
        return sorted(
            (name, one.range.start.line + 1, self.column(name, one.range.start) + 1, one.code, one.message)
            for uri, diagnostics in self.client.diagnostics.items()
            for name in [self.name(uri)]
            for one in diagnostics
        )

    async def rules(self):
        return [(name, rule) for name, _, _, rule, _ in await self.findings()]

    async def until(self, rules):
        """For what the server must notice by itself."""
        async with asyncio.timeout(PATIENCE):
            while await self.rules() != rules:
                await asyncio.sleep(0.05)

    async def actions(self, name, words, only=None):
        document, position = self.at(name, words)
        context = types.CodeActionContext([], only)
        params = types.CodeActionParams(document, types.Range(position, position), context)
        return {one.title: one for one in await self.client.text_document_code_action_async(params)}

    async def rename(self, name, words, new):
        self.apply(
            await self.client.text_document_rename_async(types.RenameParams(*self.at(name, words), new))
        )

    def apply(self, edit):
        """Buffers are edited and left unsaved. Files are renamed on disk."""
        plain = (
            types.TextDocumentEdit(types.OptionalVersionedTextDocumentIdentifier(uri), edits)
            for uri, edits in (edit.changes or {}).items()
        )
        for change in edit.document_changes or plain:
            if isinstance(change, types.RenameFile):
                old, new = self.name(change.old_uri), self.name(change.new_uri)
                (self.folder / new).parent.mkdir(exist_ok=True)
                (self.folder / old).rename(self.folder / new)
                if old in self.texts:
                    self.type(new, self.texts[old])
                    self.close(old)
                continue
            name = self.name(change.text_document.uri)
            text = self.text(name)
            for one in reversed(change.edits):
                start, end = (self.offset(name, end) for end in (one.range.start, one.range.end))
                text = text[:start] + one.new_text + text[end:]
            self.type(name, text)
