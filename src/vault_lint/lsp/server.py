"""The protocol's methods, and when the vaults are checked again. All of it runs in one thread."""

import asyncio
import gc
import logging
import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer
from pygls.protocol import LanguageServerProtocol, lsp_method

from vault_lint import __version__
from vault_lint.lsp import navigation
from vault_lint.lsp.actions import FIX_ALL, QUICK_FIX, code_actions, workspace_edit
from vault_lint.lsp.session import SOURCE, Document, Session, as_unicode, file_of
from vault_lint.model.errors import VaultLintError
from vault_lint.model.text import first_few
from vault_lint.refactor.move import add_requests
from vault_lint.workspace.workspace import Options
from vault_lint.write.draft import Draft
from vault_lint.write.exposure import exposure_lines

_BURST_SECONDS = 0.002  # edits that are waiting already are checked as one
_WATCH_SECONDS = 0.1  # a checkout is reported file by file
_MIN_POLL_SECONDS = 1.0
_POLL_SHARE = 30  # at most one part in this many of the time goes into scanning the disk
_WATCHED_POLL_FACTOR = 10  # editors do not watch every folder
_CHECKS_PER_COLLECTION = 8
_ALL_FILES = types.FileOperationRegistrationOptions(
    [types.FileOperationFilter(types.FileOperationPattern("**/*"), "file")]
)


class Server:
    session: Session  # from `initialize` on

    def __init__(self, options: Options) -> None:
        # Whole texts, since pygls splits lines at more characters than the protocol does.
        self.client = LanguageServer(
            SOURCE, __version__, types.TextDocumentSyncKind.Full, protocol_cls=_Protocol
        )
        self.was_shut_down = False
        # A forked worker is unsafe beside the thread that reads stdin.
        self._options = options._replace(
            parallel=False, progress=None, saves=None, leave_no_trace=True, notify=self._notify
        )
        self._notices: set[str] = set()
        self._checking: asyncio.TimerHandle | None = None
        self._polling: asyncio.TimerHandle | None = None
        self._is_watched = False
        self._checks = self._frozen_vaults = 0
        kinds = types.CodeActionOptions([QUICK_FIX, FIX_ALL])
        features: list[tuple[str, Callable[[Any], Any], Any]] = [
            (types.INITIALIZE, self._initialize, None),
            (types.INITIALIZED, self._watch, None),
            (types.SHUTDOWN, self._shut_down, None),
            (types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS, self._take_folders, None),
            (types.TEXT_DOCUMENT_DID_OPEN, self._edited, None),
            (types.TEXT_DOCUMENT_DID_CHANGE, self._edited, None),
            (types.TEXT_DOCUMENT_DID_CLOSE, self._closed, None),
            (types.TEXT_DOCUMENT_DID_SAVE, self._changed_on_disk, None),
            (types.WORKSPACE_DID_CHANGE_WATCHED_FILES, self._changed_on_disk, None),
            (types.WORKSPACE_DID_RENAME_FILES, self._changed_on_disk, _ALL_FILES),
            (types.WORKSPACE_WILL_RENAME_FILES, self._will_rename, _ALL_FILES),
            (types.TEXT_DOCUMENT_CODE_ACTION, self._code_actions, kinds),
            (types.TEXT_DOCUMENT_DEFINITION, self._definition, None),
            (types.TEXT_DOCUMENT_REFERENCES, self._references, None),
            (types.TEXT_DOCUMENT_PREPARE_RENAME, self._prepare_rename, None),
            (types.TEXT_DOCUMENT_RENAME, self._rename, None),
        ]
        for method, handler, feature_options in features:
            self.client.feature(method, feature_options)(_with_rpc_errors(handler))

    # Keeping up to date

    def _initialize(self, params: types.InitializeParams) -> None:
        encoding = self.client.workspace.position_encoding or types.PositionEncodingKind.Utf16
        self.session = Session(self._options, getattr(encoding, "value", encoding), self._show)
        self._take_folders(None)

    def _take_folders(self, params: object) -> None:
        workspace = self.client.workspace
        uris = [workspace.root_uri, *(folder.uri for folder in workspace.folders.values())]
        self.session.folders = [folder for uri in uris if uri and (folder := file_of(uri))]

    def _watch(self, params: object) -> None:
        workspace = self.client.client_capabilities.workspace
        watching = workspace and workspace.did_change_watched_files
        if watching and watching.dynamic_registration:
            watchers = types.DidChangeWatchedFilesRegistrationOptions([types.FileSystemWatcher("**/*")])
            registration = types.Registration("files", types.WORKSPACE_DID_CHANGE_WATCHED_FILES, watchers)
            answer = self.client.client_register_capability(types.RegistrationParams([registration]))
            answer.add_done_callback(
                lambda done: setattr(self, "_is_watched", not done.cancelled() and not done.exception())
            )
        self._poll_in(_MIN_POLL_SECONDS)

    def _shut_down(self, params: object) -> None:
        self.was_shut_down = True
        for timer in filter(None, (self._checking, self._polling)):
            timer.cancel()

    def _edited(self, params: types.DidOpenTextDocumentParams | types.DidChangeTextDocumentParams) -> None:
        uri = params.text_document.uri
        self.session.edit(
            uri, self.client.workspace.get_text_document(uri).source, params.text_document.version
        )
        self._check_soon()

    def _closed(self, params: types.DidCloseTextDocumentParams) -> None:
        self.session.close(params.text_document.uri)
        self._check_soon()

    def _changed_on_disk(self, params: object) -> None:
        self._poll_in(_WATCH_SECONDS)

    def _check_soon(self) -> None:
        self._checking = self._checking or asyncio.get_running_loop().call_later(_BURST_SECONDS, self._check)

    def _poll_in(self, seconds: float) -> None:
        """Schedule a scan of the disk, unless an earlier one is scheduled."""
        loop = asyncio.get_running_loop()
        if self._polling is None or loop.time() + seconds < self._polling.when():
            if self._polling:
                self._polling.cancel()
            self._polling = loop.call_later(seconds, self._poll)

    def _poll(self) -> None:
        self._polling, start = None, time.process_time()
        try:
            self._check(rescan=True)
        finally:
            seconds = max(_MIN_POLL_SECONDS, min(time.process_time() - start, 0.3) * _POLL_SHARE)
            self._poll_in(seconds * (_WATCHED_POLL_FACTOR if self._is_watched else 1))

    def _check(self, *, rescan: bool = False) -> None:
        is_edited, self._checking = self._checking, None
        if is_edited:
            is_edited.cancel()
        known = len(self.session.vaults)
        if self.session.update(rescan=rescan) or is_edited or len(self.session.vaults) > known:
            for params in self.session.changed_diagnostics():
                self.client.text_document_publish_diagnostics(params)
            self._collect_garbage()

    def _collect_garbage(self) -> None:
        """Collect now and then: a vault's past states are large cycles, too few to trigger it."""
        self._checks += 1
        if self._frozen_vaults < len(self.session.vaults):
            self._frozen_vaults = len(self.session.vaults)
            gc.collect()
            gc.freeze()  # later collections then skip the notes that were read at the start
        elif self._checks % _CHECKS_PER_COLLECTION == 0:
            gc.collect()

    def _notify(self, notice: str) -> None:
        if notice not in self._notices:
            self._notices.add(notice)
            self.client.window_log_message(types.LogMessageParams(types.MessageType.Info, as_unicode(notice)))

    def _show(self, message: str, kind: types.MessageType = types.MessageType.Error) -> None:
        self.client.window_show_message(types.ShowMessageParams(kind, as_unicode(f"{SOURCE}: {message}")))

    # Requests

    def _document(self, params: Any, *, rescan: bool = False) -> Document | None:
        self._check(rescan=rescan)
        return self.session.open_document(params.text_document.uri)

    def _offset(self, document: Document, position: types.Position) -> int:
        return self.session.positions.offset(document.workspace.vault.lines(document.path), position)

    def _location(self, document: Document, place: navigation.Place) -> types.Location:
        path, span = place
        uri = self.session.uri_of(Path(os.path.normpath(document.live.root / path)))
        return types.Location(uri, self.session.positions.range_in(document.workspace.vault, path, span))

    def _code_actions(self, params: types.CodeActionParams) -> list[types.CodeAction]:
        if (document := self._document(params)) is None:
            return []
        return list(code_actions(self.session, document, params, self.client.client_capabilities))

    def _definition(self, params: types.DefinitionParams) -> types.Location | None:
        if (document := self._document(params)) is None:
            return None
        place = navigation.definition(document, self._offset(document, params.position))
        return self._location(document, place) if place else None

    def _references(self, params: types.ReferenceParams) -> list[types.Location]:
        if (document := self._document(params)) is None:
            return []
        subject = navigation.subject_at(document, self._offset(document, params.position))
        vault, with_itself = document.workspace.vault, params.context.include_declaration
        places = navigation.references(vault, subject, with_itself=with_itself)
        return [self._location(document, place) for place in places]

    def _prepare_rename(self, params: types.PrepareRenameParams) -> types.PrepareRenamePlaceholder | None:
        if (document := self._document(params)) is None:
            return None
        subject = navigation.subject_at(document, self._offset(document, params.position))
        navigation.require_name(subject)
        within = self.session.positions.range_in(document.workspace.vault, document.path, subject.span)
        return types.PrepareRenamePlaceholder(within, as_unicode(subject.name))

    def _rename(self, params: types.RenameParams) -> types.WorkspaceEdit | None:
        if (document := self._document(params, rescan=True)) is None:
            return None
        subject = navigation.subject_at(document, self._offset(document, params.position))
        with self._drafting(document) as draft:
            navigation.add_rename(draft, subject, params.new_name)
            return workspace_edit(self.session, draft, self.client.client_capabilities)

    def _will_rename(self, params: types.RenameFilesParams) -> types.WorkspaceEdit | None:
        """Return the link edits for a move. The editor moves the files anyway, so a refusal only warns."""
        self._check(rescan=True)
        pairs = [(file_of(pair.old_uri), file_of(pair.new_uri)) for pair in params.files]
        try:
            moves = [
                (document, (str(old), str(new)))
                for old, new in pairs
                if new and (document := self.session.document(old)) and navigation.is_content(document)
            ]
            if not moves:
                return None
            with self._drafting(moves[0][0]) as draft:
                add_requests(draft, [request for _, request in moves], force=True, with_companions=False)
                return workspace_edit(self.session, draft, self.client.client_capabilities, with_moves=False)
        except VaultLintError as error:
            self._show(f"the links are not rewritten: {error}", types.MessageType.Warning)
            return None

    @contextmanager
    def _drafting(self, document: Document) -> Iterator[Draft]:
        """Yield a draft, then show what it exposes or does not rewrite, since few people read the log."""
        notices: list[str] = []
        draft = Draft(document.workspace._replace(options=self._options._replace(notify=notices.append)))
        yield draft
        notices += exposure_lines(draft)
        if notices:
            self._show("\n".join(first_few(notices)), types.MessageType.Warning)


class _Protocol(LanguageServerProtocol):
    @lsp_method(types.TEXT_DOCUMENT_DID_CHANGE)
    def lsp_text_document__did_change(self, params: types.DidChangeTextDocumentParams) -> None:
        """Call the built-in handler directly. It is a generator, and pygls leaks a future for each call."""
        for handler, arguments, _ in super().lsp_text_document__did_change(params):
            handler(*arguments)


def _with_rpc_errors(handler: Callable[[Any], Any]) -> Callable[[Any], Any]:
    def answer(params: Any) -> Any:
        try:
            return handler(params)
        except VaultLintError as error:
            raise JsonRpcException(as_unicode(str(error)), types.LSPErrorCodes.RequestFailed.value) from None

    return answer


def serve(options: Options, *, verbose: bool) -> int:
    """Serve until the client says `exit` or closes stdin. The exit code is 0 only after a `shutdown`."""
    logging.getLogger("pygls").setLevel(logging.WARNING if verbose else logging.CRITICAL)
    gc.enable()
    server = Server(options)
    # pygls closes its stream at the end, and nothing else may print to it.
    with open(os.dup(sys.stdout.fileno()), "wb") as replies, redirect_stdout(sys.stderr):
        server.client.start_io(stdout=replies)
    return 0 if server.was_shut_down else 1
