"""Finds an element, by the cheapest way that works: its hint, its label, its picture, then a vision model."""

import asyncio
import time
from base64 import b64decode
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from intents.browser.actions import Effort, How
from intents.browser.matching import LIKELY, SURE, Found, Match, matches, may_be_renamed
from intents.browser.page import WINDOW, Page
from roles.builtin.browser import element_finder
from runtime.browser import pictures, vision
from runtime.browser.access import browsing
from runtime.browser.remembered import Hint, Hints, hint_id, plainly
from runtime.processor.work import Work

if TYPE_CHECKING:
    from runtime.browser.session import Session

MOST_CANDIDATES = 8

_POLL_SECONDS = 0.2
_RENAMED = 0.9


class Search(NamedTuple):
    """It has succeeded if there is exactly one match."""

    matches: list[Match]
    how: How
    trouble: str = ""
    ahead: bool = False


@dataclass(frozen=True)
class Locator:
    work: Work
    description: str
    effort: Effort
    scope: str

    async def search(self) -> Search:
        async with browsing(self.work) as session:
            found = await self._ahead(session) or await self._cheaply(session)
            if not found.matches and self.effort != "glance":
                screenshot = await session.picture()
        if not found.matches and self.effort != "glance":
            found = await self._by_vision(screenshot)
        if len(found.matches) == 1:
            [(element, confidence)] = found.matches
            session.found[element.id] = Found(element, self.description, found.how, confidence)
        return found

    async def _ahead(self, session: "Session") -> Search | None:
        if session.ahead is None or plainly(session.ahead.description) != plainly(self.description):
            return None
        found = await located_ahead(session, await session.look())
        if found is None or found.confidence < self._least(found.how):
            return None
        return Search([Match(found.element, found.confidence)], found.how, ahead=True)

    def _least(self, how: How) -> float:
        return SURE if how == "label" and self.effort != "full" else LIKELY

    async def _cheaply(self, session: "Session") -> Search:
        """A recording runs faster than a page loads, so it looks again for a while."""
        settings = self.work.services.settings
        give_up = time.monotonic() + (settings.browser_patience if self.effort == "careful" else 0)
        while not (found := await self._once(session)).matches and time.monotonic() < give_up:  # noqa: ASYNC110
            await asyncio.sleep(_POLL_SECONDS)
        return found

    async def _once(self, session: "Session") -> Search:
        page, work = await session.look(), self.work
        hint = await Hints(work.services.store, work.origin.user).get(hint_id(page.address, self.description))
        if hint is not None and len(found := await _by_its_label(hint, page)) == 1:
            return Search(found, "remembered")
        labelled = await by_label(self.description, page)
        labelled = [each for each in labelled if each.confidence >= self._least("label")]
        # Attributes tell of an element that was renamed, and so must not outrank one that now has the name.
        is_plain = len(labelled) == 1 and labelled[0].confidence >= SURE and not (hint and hint.how == "user")
        if hint is not None and not is_plain and (found := await _by_its_attributes(hint, session, page)):
            return Search(found, "remembered")
        if len(labelled) == 1 or hint is None or not hint.picture:
            return Search(labelled, "label")
        threshold = work.services.settings.picture_threshold
        seen = await asyncio.to_thread(
            pictures.sightings, await session.picture(), b64decode(hint.picture), threshold, MOST_CANDIDATES
        )
        found = [Match(await session.at(page, *box.centre), confidence) for box, confidence in seen]
        # "Add" and "Del" look much alike, so a picture counts only for what has no other name now.
        found = [each for each in found if not each.element.name or not hint.label or each.confidence >= 0.99]
        return Search(found, "picture") if len(found) == 1 or not labelled else Search(labelled, "label")

    async def _by_vision(self, screenshot: bytes) -> Search:
        text = f"The picture is {WINDOW.width} by {WINDOW.height} pixels. Find: {self.description}"
        try:
            answer = await vision.ask(self.work, element_finder.name, text, screenshot, self.scope)
        except vision.NoVisionError as error:
            return Search([], "vision", str(error))
        sure = [each for each in answer.places if each.confidence >= LIKELY and WINDOW.holds(each.x, each.y)]
        async with browsing(self.work) as session:
            page = await session.look()
            return Search([Match(await session.at(page, each.x, each.y), each.confidence) for each in sure], "vision")


async def located_ahead(session: "Session", page: Page) -> Found | None:
    """What was found for this step during the last, if it is still there as it was."""
    if (ahead := session.ahead) is None or (element := await session.still(page, ahead.element.id)) is None:
        return None
    if ahead.how == "label" and [each.element for each in await by_label(ahead.description, page)] != [element]:
        return None
    return ahead._replace(element=element)


async def by_label(description: str, page: Page) -> list[Match]:
    """In a thread, as a page may have thousands of elements."""
    return await asyncio.to_thread(matches, description, page)


async def _by_its_label(hint: Hint, page: Page) -> list[Match]:
    return [each for each in await by_label(hint.label, page) if each.confidence >= SURE] if hint.label else []


async def _by_its_attributes(hint: Hint, session: "Session", page: Page) -> list[Match]:
    if not hint.selector or await (located := session.tab.locator(f"css={hint.selector}")).count() != 1:
        return []
    if (box := await located.bounding_box()) is None:
        return []
    x, y = round(box["x"] + box["width"] / 2), round(box["y"] + box["height"] / 2)
    there = [each for each in page.elements if each.role == hint.role and each.box.holds(x, y)]
    same = [each for each in there if abs(each.box.width - box["width"]) + abs(each.box.height - box["height"]) <= 2]
    return [Match(same[0], _RENAMED)] if len(same) == 1 and may_be_renamed(hint.label, same[0].name) else []
