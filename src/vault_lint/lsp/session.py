"""An editor's open buffers, the vaults that they belong to, and their diagnostics."""

from bisect import bisect_right
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from lsprotocol import types
from pygls.uris import to_fs_path

from vault_lint.lsp.live_vault import LiveVault, open_vault
from vault_lint.model.diagnostic import Diagnostic
from vault_lint.model.errors import VaultLintError
from vault_lint.model.paths import is_hidden, is_marked
from vault_lint.model.text import Lines, Span, encode
from vault_lint.vault.vault import Vault
from vault_lint.workspace.details import Detail, details
from vault_lint.workspace.discovery import absolute, existing_folder, top_outside_git, usable_repository
from vault_lint.workspace.workspace import Options, Workspace

SOURCE = "vault-lint"
_SEVERITIES = {
    "error": types.DiagnosticSeverity.Error,
    "warning": types.DiagnosticSeverity.Warning,
    "info": types.DiagnosticSeverity.Information,
}
_Published = tuple[int | None, list[types.Diagnostic]]  # a buffer's version, and its diagnostics


class Positions:
    """Converts between our offsets in code points and the protocol's positions, in the client's encoding."""

    def __init__(self, encoding: str) -> None:
        self._encoding = encoding

    def _units(self, text: str) -> int:
        if text.isascii() or self._encoding == "utf-32":
            return len(text)
        if self._encoding == "utf-8":
            return len(encode(text))
        return len(text.encode("utf-16-le", "surrogatepass")) // 2

    def position(self, lines: Lines, offset: int) -> types.Position:
        line, column = lines.position(offset)
        return types.Position(line - 1, self._units(lines.text[max(offset - column + 1, 0) : offset]))

    def range(self, lines: Lines, span: tuple[int, int]) -> types.Range:
        return types.Range(self.position(lines, span[0]), self.position(lines, span[1]))

    def range_in(self, vault: Vault, path: str, span: Span | None) -> types.Range:
        """Return the span's range. The top of a file needs no reading, so it may be an attachment's."""
        return self.range(vault.lines(path), span) if span and span.end else self.range(Lines(""), (0, 0))

    def offset(self, lines: Lines, position: types.Position) -> int:
        """Return a position's offset. One past the end of its line, or of the text, means that end."""
        if position.line >= lines.position(len(lines.text))[0]:
            return len(lines.text)
        start, end = lines.span(position.line + 1)
        offsets = range(start, min(end, start + position.character) + 1)
        fitting = bisect_right(offsets, position.character, key=lambda at: self._units(lines.text[start:at]))
        return offsets[fitting - 1]

    def span(self, lines: Lines, within: types.Range) -> Span:
        return Span(self.offset(lines, within.start), self.offset(lines, within.end))


class Buffer(NamedTuple):
    uri: str
    data: bytes
    version: int


class Document(NamedTuple):
    """A file of a vault, as the editor has it."""

    live: LiveVault
    path: str

    @property
    def workspace(self) -> Workspace:
        return self.live.workspace


def file_of(uri: str) -> Path | None:
    """Return the URI's file, or None for a buffer without one, such as an old version from git."""
    path = to_fs_path(uri)
    return absolute(Path(path)) if path else None


def as_unicode(text: str) -> str:
    """Replace a note's stray bytes, which JSON cannot hold."""
    return encode(text).decode(errors="replace")


class Session:
    def __init__(self, options: Options, encoding: str, show_error: Callable[[str], None]) -> None:
        self.positions = Positions(encoding)
        self.folders: list[Path] = []  # those that the editor has open
        self.vaults: list[LiveVault] = []
        self.buffers: dict[Path, Buffer] = {}
        self._options, self._show_error = options, show_error
        self._documents: dict[Path, Document | None] = {}
        self._spellings: dict[Path, Path] = {}  # the editor's path to a folder, if it goes through a symlink
        self._published: dict[str, _Published] = {}
        self._problems: dict[Path, str] = {}

    def edit(self, uri: str, text: str, version: int) -> None:
        if file := file_of(uri):
            self.buffers[file] = Buffer(uri, text.encode(errors="replace"), version)

    def close(self, uri: str) -> None:
        if file := file_of(uri):
            self.buffers.pop(file, None)
            self._documents.pop(file, None)

    @contextmanager
    def _reporting(self, place: Path) -> Iterator[None]:
        """Show an error such as a broken config once. The step is tried again at the next change."""
        try:
            yield
        except (VaultLintError, OSError) as error:
            if str(error) not in self._problems.values():
                self._show_error(str(error))
            self._problems[place] = str(error)

    def document(self, file: Path | None) -> Document | None:
        """Return the file's document, opening its vault if needed. Raises VaultLintError."""
        if file is None:
            return None
        for live in self.vaults:
            if (path := live.path_of(file)) is not None:
                return Document(live, path)
        opened = self._open(file)
        if opened is None or any(opened.root == live.root for live in self.vaults):
            return None
        self.vaults.append(opened)
        return None if (path := opened.path_of(file)) is None else Document(opened, path)

    def _open(self, file: Path) -> LiveVault | None:
        named = self._options.vault and absolute(self._options.vault)
        if named and not file.is_relative_to(named):
            return None
        repo = usable_repository(named or existing_folder(file), self._options.notify)
        top = repo.top if repo else named or top_outside_git(file, False)
        if not (repo or named or is_marked(top)):
            # A stray file must not make us read all of its folder, which may be the home folder.
            if not (around := [folder for folder in self.folders if file.is_relative_to(folder)]):
                return None
            top = max(around)
        # The file may be git-ignored while its vault is not. Renames there must still heed git's rules.
        if repo is None and (repo := usable_repository(top)):
            top = repo.top
        return open_vault(top, repo, file, self._options)

    def update(self, *, rescan: bool = False) -> bool:
        """Bring each vault up to date with its buffers. Returns whether the disk had changed."""
        has_changed = False
        for live in self.vaults if rescan else ():
            with self._reporting(live.root):
                if live.rescan():
                    has_changed = True
                    self._problems.pop(live.root, None)
        if rescan:
            self._documents = {
                file: document for file, document in self._documents.items() if document and not has_changed
            }
        for file in self.buffers.keys() - self._documents.keys():
            self._documents[file] = None
            with self._reporting(file):
                self._documents[file] = self._document_for_buffer(file)
                self._problems.pop(file, None)
        for live in self.vaults:
            with self._reporting(live.root):
                live.set_buffers({path: buffer.data for path, buffer in self._buffers_of(live).items()})
        return has_changed

    def _document_for_buffer(self, file: Path) -> Document | None:
        document = self.document(file)
        if document is None:
            return None
        vault, path = document.workspace.vault, document.path
        if is_hidden(path) or not vault.is_parsed(path) or vault.target_only(path) == "linked":
            return None
        typed = Path(to_fs_path(self.buffers[file].uri) or file)
        for real, spelled in zip(file.parents, typed.parents, strict=False):
            if real != spelled and real == spelled.resolve():
                self._spellings[real] = spelled
        return document

    def _buffers_of(self, live: LiveVault) -> dict[str, Buffer]:
        documents = self._documents.items()
        return {
            document.path: self.buffers[file]
            for file, document in documents
            if document and document.live is live
        }

    def open_document(self, uri: str) -> Document | None:
        file = file_of(uri)
        document = self._documents.get(file) if file else None
        return document if document and document.workspace.vault.is_document(document.path) else None

    def buffer_at(self, file: Path) -> Buffer | None:
        """Return the file's open buffer. `file` has the vault's spelling, which may not be the editor's."""
        listed = (
            key
            for key, document in self._documents.items()
            if document and document.live.root / document.path == file
        )
        return self.buffers.get(file) or self.buffers.get(next(listed, file))

    def uri_of(self, file: Path) -> str:
        """Return the file's URI as the editor spells it, so that it does not open one file twice."""
        if buffer := self.buffer_at(file):
            return buffer.uri
        for folder in file.parents if self._spellings else ():
            if folder in self._spellings:
                return (self._spellings[folder] / file.relative_to(folder)).as_uri()
        return file.as_uri()

    def to_protocol(self, workspace: Workspace, diagnostic: Diagnostic, detail: Detail) -> types.Diagnostic:
        span = workspace.vault.span_of(diagnostic.path, diagnostic.at)
        return types.Diagnostic(
            self.positions.range_in(workspace.vault, diagnostic.path, span),
            as_unicode(diagnostic.message + detail.advice),
            _SEVERITIES[diagnostic.severity],
            diagnostic.rule,
            source=SOURCE,
        )

    def changed_diagnostics(self) -> list[types.PublishDiagnosticsParams]:
        """Return the diagnostics that differ from those last published."""
        current: dict[str, _Published] = {}
        for live in self.vaults:
            with self._reporting(live.root):
                current |= self._diagnostics_of(live)
        cleared: list[types.Diagnostic] = []
        gone = {uri: (None, cleared) for uri, (_, some) in self._published.items() if some}
        changed = [
            types.PublishDiagnosticsParams(uri, diagnostics, version)
            for uri, (version, diagnostics) in (gone | current).items()
            if (version, diagnostics) != self._published.get(uri, (None, []))
        ]
        self._published = current
        return changed

    def _diagnostics_of(self, live: LiveVault) -> dict[str, _Published]:
        buffers, workspace = self._buffers_of(live), live.workspace
        found: dict[str, list[types.Diagnostic]] = {path: [] for path in buffers}
        diagnostics = live.diagnostics({*buffers, *live.affected})
        for diagnostic, detail in details(workspace.checker, diagnostics, with_fixes=False):
            found.setdefault(diagnostic.path, []).append(self.to_protocol(workspace, diagnostic, detail))
        published: dict[str, _Published] = {}
        for path, some in found.items():
            buffer = buffers.get(path)
            published[buffer.uri if buffer else self.uri_of(live.root / path)] = (
                buffer and buffer.version,
                some,
            )
        return published
