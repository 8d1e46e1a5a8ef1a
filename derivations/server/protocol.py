"""The messages of the Language Server Protocol that are answered, on pygls."""

from __future__ import annotations

import asyncio
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path

from lsprotocol import types as lsp
from pygls.lsp.server import LanguageServer
from pygls.uris import to_fs_path

from derivations.documents.formats.files import git_top, real, unix_lines
from derivations.documents.source import Source
from derivations.server.answers import Answers
from derivations.server.checker import Checked, Checker, Draft

_SUFFIXES = {
    "latex": ".tex",
    "tex": ".tex",
    "restructuredtext": ".rst",
    "rst": ".rst",
    "mdx": ".mdx",
}
# A hover or a quick fix waits so many seconds for the check of the text that it is about.
_PATIENCE = 10.0


class Server(LanguageServer):
    def __init__(self) -> None:
        # Whole texts, because pygls counts a form feed as a line end when it applies an edit.
        whole = lsp.TextDocumentSyncKind.Full
        super().__init__("derivations", version("derivations"), text_document_sync_kind=whole)
        self.checker = Checker(lambda checked: self._loop.call_soon_threadsafe(self._show, checked))
        self._drafts: dict[str, Draft] = {}
        self._checked: dict[str, Checked] = {}
        self._news = asyncio.Event()

    def edited(self, uri: str) -> None:
        self._loop = asyncio.get_running_loop()
        document = self.workspace.get_text_document(uri)
        name = to_fs_path(uri) if uri.startswith("file:") else None
        path = Path(name or "untitled" + _SUFFIXES.get(document.language_id or "", ".md"))
        source = Source(str(path), unix_lines(document.source))
        self._drafts[uri] = Draft(uri, document.version or 0, source, self._root(path))
        self.checker.edited(self._drafts[uri])

    def closed(self, uri: str) -> None:
        self.checker.closed(uri)
        self._drafts.pop(uri, None)
        self._checked.pop(uri, None)
        self.text_document_publish_diagnostics(lsp.PublishDiagnosticsParams(uri, []))

    async def answers(self, uri: str) -> Answers | None:
        """What is known of the text as it is now."""
        with suppress(TimeoutError):
            async with asyncio.timeout(_PATIENCE):
                while uri in self._drafts:
                    checked = self._checked.get(uri)
                    if checked and checked.draft is self._drafts[uri] and not checked.is_preview:
                        return Answers(checked, self.workspace.position_codec)
                    self._news.clear()
                    await self._news.wait()
        return None

    def _root(self, path: Path) -> Path | None:
        """Outside a git work tree, the folder that the editor has open."""
        uris = [*self.workspace.folders, self.workspace.root_uri]
        folders = [real(Path(name)) for uri in uris if uri and (name := to_fs_path(uri))]
        holding = (folder for folder in folders if real(path).is_relative_to(folder))
        return git_top(real(path.parent)) or next(holding, None)

    def _show(self, checked: Checked) -> None:
        draft = checked.draft
        if self._drafts.get(draft.uri) is draft:
            self._checked[draft.uri] = checked
            self._news.set()
            found = Answers(checked, self.workspace.position_codec).diagnostics()
            params = lsp.PublishDiagnosticsParams(draft.uri, found, draft.version)
            self.text_document_publish_diagnostics(params)


def serve() -> None:
    """Answer on standard input and output, until the editor says to exit."""
    server = Server()

    @server.feature(lsp.TEXT_DOCUMENT_DID_OPEN)
    def opened(params: lsp.DidOpenTextDocumentParams) -> None:
        server.edited(params.text_document.uri)

    @server.feature(lsp.TEXT_DOCUMENT_DID_CHANGE)
    def changed(params: lsp.DidChangeTextDocumentParams) -> None:
        server.edited(params.text_document.uri)

    @server.feature(lsp.TEXT_DOCUMENT_DID_CLOSE)
    def closed(params: lsp.DidCloseTextDocumentParams) -> None:
        server.closed(params.text_document.uri)

    @server.feature(lsp.TEXT_DOCUMENT_DID_SAVE)
    def saved(params: lsp.DidSaveTextDocumentParams) -> None:
        server.checker.files_changed()

    @server.feature(lsp.WORKSPACE_DID_CHANGE_WATCHED_FILES)
    def files_changed(params: lsp.DidChangeWatchedFilesParams) -> None:
        server.checker.files_changed()

    @server.feature(lsp.TEXT_DOCUMENT_HOVER)
    async def hover(params: lsp.HoverParams) -> lsp.Hover | None:
        answers = await server.answers(params.text_document.uri)
        return answers.hover(params.position) if answers else None

    kinds = lsp.CodeActionOptions(code_action_kinds=[lsp.CodeActionKind.QuickFix])

    @server.feature(lsp.TEXT_DOCUMENT_CODE_ACTION, kinds)
    async def quick_fixes(params: lsp.CodeActionParams) -> list[lsp.CodeAction]:
        answers = await server.answers(params.text_document.uri)
        return answers.quick_fixes(params.range) if answers else []

    server.start_io()
