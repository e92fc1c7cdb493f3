"""One Chromium for each worker, while any run needs it, and in it a session for each run."""

import asyncio
import importlib
import os
import shutil
import time
from collections.abc import Mapping, Sequence
from contextlib import AsyncExitStack, suppress
from typing import TYPE_CHECKING

import structlog

from intents.errors import NotSentError, PermanentError
from intents.wording import count, one_line
from runtime import extras
from runtime.settings import Settings
from workers.graph import views
from workers.store import Store

if TYPE_CHECKING:
    from playwright.async_api import Browser

    from runtime.browser.session import Session

log = structlog.get_logger()

_PROGRAMS = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable")
# Whatever does not go through a run's gate gets nowhere.
_FLAGS = (
    "--host-resolver-rules=MAP * ~NOTFOUND , EXCLUDE 127.0.0.1",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--disable-quic",
)
# Reading a page waits for each of its frames, so none may load lazily.
# The flag replaces Playwright's own, and must therefore declare the mouse too.
_PAGES = (
    "--blink-settings=lazyLoadEnabled=false,"
    "primaryHoverType=2,availableHoverTypes=2,primaryPointerType=4,availablePointerTypes=4"
)
_INHERITED = ("PATH", "HOME", "LANG", "LC_ALL", "TMPDIR", "LD_LIBRARY_PATH", "FONTCONFIG_PATH")
_LOOK_SECONDS = 0.5
_LINGER_SECONDS = 20


def chromium_program(settings: Settings) -> str:
    """Blocks while it imports the browser's libraries, and raises if they or the program are missing."""
    try:
        importlib.import_module("runtime.browser.session")
    except ModuleNotFoundError as error:
        raise PermanentError(extras.missing("The browser", error, "browser")) from None
    named = [settings.chromium] if settings.chromium else _PROGRAMS
    if (program := next(filter(None, map(shutil.which, named)), None)) is None:
        raise PermanentError(f"There is no program {named[0]}. Install Chromium, or name it in INTENTD_CHROMIUM.")
    return program


class Browsers:
    def __init__(self, store: Store, settings: Settings) -> None:
        self._store = store
        self._settings = settings
        self.sessions: dict[str, Session] = {}
        """By run."""
        self._browser: Browser | None = None
        self._running = AsyncExitStack()
        self._changing = asyncio.Lock()
        self._wanted = asyncio.Event()

    async def start(
        self, run: str, hosts: Sequence[str], private: Sequence[str], zone: str, secrets: Mapping[str, str]
    ) -> "Session":
        async with self._changing:
            await self._close_those_ended()
            if len(self.sessions) >= self._settings.browsers:
                raise NotSentError(f"This worker already has {count(len(self.sessions), 'browser')} open.", 5)
            self._wanted.set()
            if self._browser is None or not self._browser.is_connected():
                await self._launch()
            from runtime.browser.session import Session

            assert self._browser is not None
            session = self.sessions[run] = Session(hosts, private, secrets, self._settings)
            await session.open(self._browser, zone)
            return session

    async def tending(self) -> None:
        """Closes each session when its run ends, and Chromium soon after the last."""
        try:
            while True:
                await self._wanted.wait()
                needed = time.monotonic()
                while self._wanted.is_set():
                    await asyncio.sleep(_LOOK_SECONDS)
                    async with self._changing:
                        await self._close_those_ended()
                        needed = time.monotonic() if self.sessions else needed
                        if time.monotonic() - needed > _LINGER_SECONDS:
                            self._wanted.clear()
                            await self._quit()
        finally:
            await self._quit()

    async def _close_those_ended(self) -> None:
        for run, session in list(self.sessions.items()):
            is_idle = time.monotonic() - session.used > self._settings.browser_idle_minutes * 60
            if is_idle or (view := await views.summary(self._store, run)) is None or view.status in views.ENDED:
                await self.sessions.pop(run).close()

    async def _launch(self) -> None:
        await self._quit()
        program = await asyncio.to_thread(chromium_program, self._settings)
        from playwright.async_api import Error, async_playwright

        playwright = await self._running.enter_async_context(async_playwright())
        try:
            self._browser = await playwright.chromium.launch(
                executable_path=program,
                args=(*_FLAGS, _PAGES),
                chromium_sandbox=os.geteuid() != 0,  # it refuses to start with one as root
                env={name: os.environ[name] for name in _INHERITED if name in os.environ},
            )
        except Error as error:
            raise PermanentError(f"{program} did not start: {one_line(error.message, 600)}") from None
        log.info("browser started", program=program)

    async def _quit(self) -> None:
        while self.sessions:
            await self.sessions.popitem()[1].close()
        self._browser = None
        with suppress(Exception):  # Playwright raises a bare one when its driver has died
            await self._running.aclose()
