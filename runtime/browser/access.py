"""How a task reaches its run's browser, and how the browser's faults reach the user."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import TYPE_CHECKING

from intents.browser.actions import Position, View
from intents.browser.page import Element
from intents.errors import PermanentError
from intents.wording import duration, one_line
from runtime.processor.work import Work
from workers.graph import runs

if TYPE_CHECKING:
    from runtime.browser.session import Session

LOST = "The browser was lost"
_POSITIONS = 100


def run_of(work: Work) -> str:
    if work.node is None:
        raise PermanentError("That works only in a workflow or a procedure.")
    return work.node.run


async def session_of(work: Work) -> "Session":
    """Never a new one: clicking on in that would act on a page that the run has not seen."""
    session = work.services.browsers.sessions.get(run_of(work))
    if session is not None and session.is_open:
        session.used = time.monotonic()
        return session
    if session is not None:
        raise PermanentError(f"{LOST}: it crashed, or its last tab was closed. Start the run again.")
    if await runs.pinned_to(work.services.store, run_of(work)) is None:
        raise PermanentError("This run has no browser. Begin it with browser.start.")
    raise PermanentError(
        f"{LOST}: its worker stopped, or it was closed as the run ended or waited. Start the run again."
    )


@asynccontextmanager
async def browsing(work: Work) -> AsyncIterator["Session"]:
    session = await session_of(work)
    from playwright.async_api import Error

    seconds = work.services.settings.browser_timeout
    try:
        async with asyncio.timeout(3 * seconds) as timer:  # not every call has a limit of its own
            yield session
    except TimeoutError:
        if timer.expired():
            raise PermanentError(f"The page did not respond for {duration(3 * seconds)}.") from None
        raise
    except Error as error:
        await session_of(work)
        raise PermanentError(session.masked(one_line(error.message.partition("\n")[0], 300))) from None


def position_of(element: Element) -> Position:
    return Position(id=element.id, role=element.role, name=element.name, box=element.box)


async def view_of(work: Work) -> View:
    async with browsing(work) as session:
        page, picture = await asyncio.gather(session.look(), session.tab.screenshot(type="jpeg", quality=70))
    elements = map(position_of, page.in_sight[:_POSITIONS])
    return View(address=page.address, screenshot=picture, elements=tuple(elements))
