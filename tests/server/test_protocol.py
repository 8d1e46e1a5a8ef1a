"""The server as a process, through a real client."""

import asyncio
import sys

import pytest
import pytest_lsp
from lsprotocol import types as lsp
from pytest_lsp import ClientServerConfig, client_capabilities

pytestmark = pytest.mark.asyncio

SLIP = "# 𝐱\r\n\r\n𝐱 $$f = (a + b)^2 = a^2 - 2ab + b^2$$\r\n"


@pytest_lsp.fixture(
    config=ClientServerConfig(server_command=[sys.executable, "-m", "derivations", "server"])
)
async def client(lsp_client: pytest_lsp.LanguageClient):
    capabilities = client_capabilities("visual-studio-code")
    await lsp_client.initialize_session(lsp.InitializeParams(capabilities=capabilities))
    yield
    await lsp_client.shutdown_session()


class Buffer:
    def __init__(self, client, path, text):
        self.client, self.uri, self.version = client, path.as_uri(), 0
        self.name = lsp.TextDocumentIdentifier(self.uri)
        item = lsp.TextDocumentItem(self.uri, "markdown", 0, text)
        client.text_document_did_open(lsp.DidOpenTextDocumentParams(item))

    def type(self, text):
        self.version += 1
        name = lsp.VersionedTextDocumentIdentifier(self.version, self.uri)
        change = lsp.TextDocumentContentChangeWholeDocument(text)
        self.client.text_document_did_change(lsp.DidChangeTextDocumentParams(name, [change]))

    async def diagnostics(self):
        method = lsp.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS
        while True:
            params = await asyncio.wait_for(self.client.wait_for_notification(method), 60)
            if params.uri == self.uri and params.version in (self.version, None):
                return list(params.diagnostics)


async def test_a_slip_is_shown_explained_and_gone_when_mended(client, tmp_path):
    buffer = Buffer(client, tmp_path / "a.md", SLIP)
    (alarm,) = await buffer.diagnostics()
    assert (alarm.code, alarm.range.start) == ("refuted", lsp.Position(2, 19))  # in UTF-16
    hover = await client.text_document_hover_async(lsp.HoverParams(buffer.name, alarm.range.start))
    assert hover.contents.value.startswith("refuted: ")
    assert "counterexample: " in hover.contents.value
    prose = lsp.HoverParams(buffer.name, lsp.Position(0, 0))
    assert await client.text_document_hover_async(prose) is None
    for text in (SLIP.replace("-", "- 1 -"), SLIP.replace("-", ""), SLIP.replace("-", "+")):
        buffer.type(text)
    assert await buffer.diagnostics() == []
    buffer.type("$$\\foo + 1 = 2$$ \\begin{align}")
    assert [found.code for found in await buffer.diagnostics()] == ["unread", None]
    client.text_document_did_close(lsp.DidCloseTextDocumentParams(buffer.name))
    assert await buffer.diagnostics() == []


async def test_a_chapter_follows_the_macros_of_its_book(client, tmp_path):
    book = r"\documentclass{book} \def\n{%d} \input{a}"
    (tmp_path / "main.tex").write_text(book % 2)
    (tmp_path / "a.tex").write_text("")
    buffer = Buffer(client, tmp_path / "a.tex", r"$\n + 2 = 4$")
    assert await buffer.diagnostics() == []
    (tmp_path / "main.tex").write_text(book % 3)
    client.text_document_did_save(lsp.DidSaveTextDocumentParams(buffer.name))
    assert [found.code for found in await buffer.diagnostics()] == ["refuted"]
