"""The terminal chat: a prompt, above which the conversation's events appear as they come."""

import asyncio
import json
import secrets
import sys
from collections.abc import AsyncIterator
from contextlib import suppress
from hashlib import sha256
from typing import Any
from urllib.parse import quote

import httpx2
from prompt_toolkit import ANSI, PromptSession
from prompt_toolkit.completion import WordCompleter
from prompt_toolkit.history import FileHistory
from prompt_toolkit.patch_stdout import patch_stdout

from runtime.cli import chat_screen
from runtime.cli.client import Client
from runtime.home import SetupError
from workers.supervision import in_background

_LEAVE = ("/quit", "/exit", "quit", "exit")
_MISSED_SHOWN = 20


def open_chat(client: Client, conversation: str) -> None:
    client.ensure_daemon()
    status = client.insist("GET", "/api/status")
    print("intentd. /help lists what I can do; Ctrl-D leaves.")
    if not status["models"]:
        print("No model is configured: `intentd init` sets one up.")
        print("Timers, reminders, lists and commands work without. Try: set a timer for 5 seconds")
    for warning in status["warnings"]:
        print(f"Warning: {warning}")
    print(flush=True)
    with suppress(KeyboardInterrupt):
        asyncio.run(_Chat(client, conversation).run([*status["roles"], "answer", "quit"]))


class _Chat:
    def __init__(self, client: Client, conversation: str) -> None:
        self._client = client
        self._conversation = conversation
        self._path = f"/api/conversations/{quote(conversation, safe='')}"
        self._cursor_file = client.home.state(f"chat-{sha256(conversation.encode()).hexdigest()[:12]}.cursor")
        self._cursor = self._cursor_file.read_text() if self._cursor_file.exists() else ""
        self._unanswered: set[str] = set()
        self._answered = asyncio.Event()
        self._draft: dict[str, str] = {}
        self._runs: list[dict[str, Any]] = []
        self._notice = ""
        self._above = ""
        self._session: PromptSession[str] | None = None

    async def run(self, commands: list[str]) -> None:
        query = f"last={_MISSED_SHOWN}" + (f"&after={self._cursor}" if self._cursor else "")
        missed = await asyncio.to_thread(self._client.insist, "GET", f"{self._path}/messages?{query}")
        if missed["messages"]:
            print("While you were away:\n")
        for message in missed["messages"]:
            self._show(message)
        async with in_background(self._follow_events()):
            if not sys.stdin.isatty():
                return await self._read_piped()
            with patch_stdout(raw=True):
                async for text in self._typed(commands):
                    await self._send(text)
        return None

    async def _typed(self, commands: list[str]) -> AsyncIterator[str]:
        (history := self._client.home.state("chat-history")).touch(mode=0o600)
        self._session = PromptSession(
            lambda: ANSI(f"{self._above}\x1b[1m> \x1b[0m"),
            history=FileHistory(history),
            completer=WordCompleter([f"/{name}" for name in commands], sentence=True),
            complete_while_typing=False,
            reserve_space_for_menu=0,
            erase_when_done=True,  # a message is shown when the daemon has stored it
        )
        while True:
            try:
                text = await self._session.prompt_async()
            except EOFError:
                return
            except KeyboardInterrupt:
                if not (self._unanswered or self._runs or self._session.default_buffer.text):
                    return
                text = "" if self._session.default_buffer.text else "/stop"
            if text.strip().lower() in _LEAVE:
                return
            if text.strip():
                yield text

    async def _read_piped(self) -> None:
        while (line := await asyncio.to_thread(sys.stdin.readline)) and line.strip().lower() not in _LEAVE:
            if line.strip():
                self._answered.clear()
                if await self._send(line.rstrip("\n")):
                    await self._answered.wait()

    async def _send(self, text: str) -> bool:
        message = {"text": text, "conversation": self._conversation, "id": secrets.token_hex(16)}
        try:
            await asyncio.to_thread(self._client.insist, "POST", "/api/messages?wait=false", message)
        except SetupError as error:
            print(chat_screen.message("agent", f"✗ That was not sent. {error}"), end="", flush=True)
            return False
        return True

    async def _follow_events(self) -> None:
        async with httpx2.AsyncClient(trust_env=False, timeout=30) as http:
            while True:
                with suppress(httpx2.HTTPError, SetupError):
                    address = await asyncio.to_thread(self._client.address)
                    url = f"{address.url}{self._path}/events?after={self._cursor or '0-0'}"
                    async with http.sse(url, headers={"Authorization": f"Bearer {address.token}"}) as events:
                        self._notice, self._runs = "", []
                        self._redraw()
                        async for event in events:
                            self._take(event.event, json.loads(event.data))
                self._notice = "The daemon cannot be reached. Trying again ..."
                self._redraw()
                await asyncio.sleep(0.5)

    def _take(self, kind: str, data: dict[str, Any]) -> None:
        if kind == "message":
            self._show(data)
        elif kind == "draft":
            self._draft = data
        elif kind == "progress":
            self._runs = data["runs"]
        self._redraw()

    def _show(self, message: dict[str, Any]) -> None:
        print(chat_screen.message(message["sender"], message["text"]), end="", flush=True)
        self._cursor = message["id"]
        self._cursor_file.write_text(self._cursor)
        if message["sender"] == "user":
            self._unanswered.add(message["turn"])
        elif message["turn"]:
            self._unanswered.discard(message["turn"])
            self._answered.set()

    def _redraw(self) -> None:
        if self._session is not None:
            draft = self._draft["text"] if self._draft.get("turn") in self._unanswered else ""
            self._above = chat_screen.live(draft, bool(self._unanswered), self._runs, self._notice)
            self._session.app.invalidate()
