"""One run's browser: its tabs, what it has seen of them, and what has happened since it last acted."""

import asyncio
import re
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import count
from typing import Any

from playwright.async_api import Browser, BrowserContext, Dialog, Error, Locator, Request
from playwright.async_api import Page as Tab

from intents.browser.matching import Found
from intents.browser.page import SPOT, WINDOW, Box, Element, Page, page_of, reworded
from intents.errors import PermanentError
from intents.wording import one_line
from runtime.browser import frames, pictures
from runtime.browser.gate import Gate
from runtime.settings import Settings

_SPOT = 48
_NOTES = 5
_SHORTEST_MASKED = 4


class Session:
    def __init__(
        self, hosts: Sequence[str], private: Sequence[str], secrets: Mapping[str, str], settings: Settings
    ) -> None:
        """`secrets` are the values to type for placeholders. Nothing that is read from a page shows them."""
        self.gate = Gate(hosts, private)
        self._secrets = secrets
        longest_first = sorted(secrets, key=lambda name: -len(secrets[name]))
        self._masked = [name for name in longest_first if len(secrets[name].strip()) >= _SHORTEST_MASKED]
        self._masking = re.compile("|".join(f"({_however_written(secrets[name])})" for name in self._masked))
        self.purpose = ""
        """What the step that is being done says of its element."""
        self.used = time.monotonic()
        self.found: dict[str, Found] = {}
        """By id: what has been located on this page."""
        self.ahead: Found | None = None
        self.confirms = False
        self.notes: list[str] = []
        self._settings = settings
        self._context: BrowserContext | None = None
        self._ids: dict[tuple[Any, ...], str] = {}
        self._numbers = count(1)
        self._spots: dict[str, tuple[Element, bytes]] = {}
        self._pending: set[Request] = set()
        self._crashed = False

    async def open(self, browser: Browser, zone: str) -> None:
        self._context = context = await browser.new_context(
            proxy={"server": await self.gate.open()},
            viewport={"width": WINDOW.width, "height": WINDOW.height},
            timezone_id=zone,
            accept_downloads=False,
        )
        context.set_default_timeout(self._settings.browser_timeout * 1000)
        context.on("page", self._follow)
        context.on("dialog", self._answer)
        context.on("request", lambda request: self._pending.add(request))
        context.on("requestfinished", lambda request: self._pending.discard(request))
        context.on("requestfailed", self._note_failure)
        await context.new_page()

    async def close(self) -> None:
        if self._context is not None:
            with suppress(Exception):  # the browser or its driver may have died
                await asyncio.wait_for(self._context.close(), 5)
        await self.gate.close()

    @property
    def is_open(self) -> bool:
        return self._context is not None and bool(self._context.pages) and not self._crashed

    @property
    def tab(self) -> Tab:
        """The newest, as a person would be looking at that."""
        if self._context is None or not self._context.pages:
            raise PermanentError("The browser was lost: its last tab is closed.")
        return self._context.pages[-1]

    def locator(self, element: Element) -> Locator:
        return self.tab.locator(f"aria-ref={element.ref}")

    async def look(self) -> Page:
        try:
            return await self._look()
        except Error:  # the page was replaced meanwhile
            await self.tab.wait_for_load_state("domcontentloaded")
            return await self._look()

    async def _look(self) -> Page:
        tab = self.tab
        tree, title = await asyncio.gather(frames.readable_tree(tab), tab.title())

        def id_for(*identity: Any) -> str:
            return self._ids.get(identity) or self._ids.setdefault(identity, f"e{next(self._numbers)}")

        def read() -> Page:
            nodes = [reworded(each, self.masked) for each in tree]
            page = page_of(self.masked(tab.url), self.masked(title), nodes, id_for)
            page.lines.extend(self.notes)
            return page

        return await asyncio.to_thread(read)

    def masked(self, text: str) -> str:
        names = self._masked
        return self._masking.sub(lambda found: names[(found.lastindex or 0) - 1], text) if names else text

    def revealed(self, text: str) -> str:
        return re.sub(r"\{\{[^{}]*\}\}", lambda found: self._secrets.get(found[0], found[0]), text)

    async def picture(self) -> bytes:
        return await self.tab.screenshot(type="png")

    async def at(self, page: Page, x: int, y: int) -> Element:
        """The element there, or else the place itself, which is known again by its looks."""
        if not WINDOW.holds(x, y):
            raise PermanentError(f"{x},{y} is outside the window, which is {WINDOW.width} by {WINDOW.height}.")
        if (element := page.at(x, y)) is not None and element.box.area < WINDOW.area // 20:
            return element
        half = min(_SPOT // 2, x, y, WINDOW.width - x - 1, WINDOW.height - y - 1)
        spot = Element(f"e{next(self._numbers)}", SPOT, "", Box(x - half, y - half, 2 * half + 1, 2 * half + 1))
        self._spots[spot.id] = spot, await asyncio.to_thread(pictures.cut, await self.picture(), spot.box)
        return spot

    async def still(self, page: Page, wanted: str) -> Element | None:
        """The element of that id, if it is there as it was."""
        if wanted not in self._spots:
            return page.element(wanted)
        spot, before = self._spots[wanted]
        likeness = await asyncio.to_thread(pictures.likeness, await self.picture(), spot.box, before)
        return spot if likeness >= self._settings.picture_threshold else None

    def about_to_act(self, confirms: bool = False) -> None:
        self.confirms, self.notes, self._pending = confirms, [], set()

    async def settled(self) -> None:
        """Waits a while for the requests that the last action set going."""
        give_up = time.monotonic() + self._settings.browser_patience
        await asyncio.sleep(0.05)
        while time.monotonic() < give_up and any(each.resource_type != "eventsource" for each in self._pending):  # noqa: ASYNC110
            await asyncio.sleep(0.05)

    def _follow(self, tab: Tab) -> None:
        tab.on("framenavigated", lambda frame: None if frame.parent_frame else self._forget_the_page())
        tab.on("close", lambda _: self._forget_the_page())
        tab.on("crash", lambda _: setattr(self, "_crashed", True))
        if len(tab.context.pages) > 1:
            self._forget_the_page()
            self._note("A new tab opened, and is now the page.")

    def _forget_the_page(self) -> None:
        self._ids, self._spots, self.found = {}, {}, {}

    async def _answer(self, dialog: Dialog) -> None:
        accepts = self.confirms or dialog.type in ("alert", "beforeunload")
        self._note(f"A message box said: {one_line(dialog.message, 300)} ({'OK' if accepts else 'Cancel'} was chosen)")
        with suppress(Error):
            await (dialog.accept() if accepts else dialog.dismiss())

    def _note_failure(self, request: Request) -> None:
        self._pending.discard(request)
        if request.url.startswith("http") and (trouble := self.gate.trouble_with(request.url)):
            self._note(f"A request failed: {trouble}")

    def _note(self, text: str) -> None:
        if len(self.notes) < _NOTES and (text := self.masked(text)) not in self.notes:
            self.notes.append(text)


def _however_written(secret: str) -> str:
    """A pattern for it as a page shows it, and as a form puts it into an address."""

    def character(each: str) -> str:
        escaped = "".join(f"%(?:25)?{byte:02X}" for byte in each.encode(errors="replace"))
        return f"(?:(?i:{escaped})|{re.escape(each)})"

    return r"(?:[\s+]|%20|%2B)+".join("".join(map(character, word)) for word in secret.split())
