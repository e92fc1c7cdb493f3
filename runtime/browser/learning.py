"""Turns an element that was found into a hint for the next time."""

import asyncio
from typing import TYPE_CHECKING

from intents.browser.actions import How
from intents.browser.matching import described, is_one_of_a_kind
from intents.browser.page import SPOT, WINDOW, Element, Page
from runtime.browser import pictures
from runtime.browser.remembered import Hint, Hints, hint_id, page_key
from runtime.processor.work import Work
from workers.changes import Change

if TYPE_CHECKING:
    from runtime.browser.session import Session

_LARGEST_PICTURE = 40_000
_SELECTOR = """element => {
  for (const name of ['data-testid', 'data-test', 'id', 'name']) {
    const selector = `[${name}="${CSS.escape(element.getAttribute(name) ?? '')}"]`;
    if (element.getAttribute(name) && document.querySelectorAll(selector).length === 1) return selector;
  }
  return '';
}"""


async def learning(
    work: Work, session: "Session", page: Page, element: Element, description: str, how: How
) -> list[Change]:
    """Nothing if it is known as it is. Call it before the element is used, which may change or remove it."""
    hints, is_spot = Hints(work.services.store, work.origin.user), element.role == SPOT
    label = "" if is_spot or not (element.name or element.in_row) else described(element, page, description)
    known = await hints.get(name := hint_id(page.address, description))
    if known is not None and how not in ("user", "vision") and known.label == label:
        return []
    hint = Hint(
        id=name,
        page=page_key(page.address),
        description=description,
        label=label,
        role=element.role,
        how=known.how if known and how in ("remembered", "picture") else how,
        at=await work.clock(),
    )
    if not (is_spot or is_one_of_a_kind(element, page, description)):
        return await hints.keeping(hint)
    if not is_spot:
        hint = hint.model_copy(update={"selector": str(await session.locator(element).evaluate(_SELECTOR))[:300]})
    x, y, width, height = element.box
    if 0 < element.box.area <= _LARGEST_PICTURE and WINDOW.holds(x, y) and WINDOW.holds(x + width - 1, y + height - 1):
        hint = hint.with_picture(await asyncio.to_thread(pictures.cut, await session.picture(), element.box))
    return await hints.keeping(hint)
