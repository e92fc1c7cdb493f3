"""The mouse and the keyboard. They act on an element or a point that they are given, and never search."""

import re
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from intents.browser.actions import Aimed, Click, Done, How, Press, Scroll, Select, Type
from intents.browser.matching import described, named_near
from intents.browser.page import SPOT, WINDOW, Element, Page
from intents.errors import OutcomeUnknownError, PermanentError
from intents.wording import one_line, suggest
from runtime.browser.access import browsing
from runtime.browser.learning import learning
from runtime.connectors.browser.declaring import in_browser
from runtime.processor.work import Step

if TYPE_CHECKING:
    from playwright.async_api import Locator

    from runtime.browser.session import Session

# Playwright's own dispatch_event cannot find an element by its place in the accessibility tree.
_SCRIPTED_CLICK = "it => it.dispatchEvent(new PointerEvent('click', {bubbles: true, cancelable: true, composed: true}))"
_KEYS = {"ctrl": "Control", "cmd": "Meta", "esc": "Escape", "return": "Enter", "del": "Delete"}
_KEYS |= {side.lower(): f"Arrow{side}" for side in ("Up", "Down", "Left", "Right")}
_KEYS |= {key.lower(): key for key in ("PageUp", "PageDown", *_KEYS.values())}


@dataclass
class _Target:
    session: "Session"
    element: Element | None = None
    locator: "Locator | None" = None
    point: tuple[int, int] | None = None
    done: Done | None = None

    @property
    def result(self) -> Done:
        assert self.done is not None
        return self.done

    async def focus(self) -> None:
        if self.point is not None:
            await self.session.tab.mouse.click(*self.point)
        elif self.locator is not None:
            await self.locator.focus()


@asynccontextmanager
async def _aiming(intent: Aimed, step: Step, *, confirms: bool = False) -> AsyncIterator[_Target]:
    async with browsing(step.work) as session:
        how: How | None = None
        page, target = await session.look(), _Target(session)
        description, changes = "", []
        if (element := await _element(intent, session, page)) is not None:
            found = session.found.get(element.id)
            how = found.how if found else "listed" if intent.element else "coordinates"
            purpose = session.purpose.replace(intent.text, "") if isinstance(intent, Type) else session.purpose
            words = f"{purpose} {found.description if found else ''}"
            is_pinned = how == "label" and element.name and named_near(element, words)
            description = found.description if found and not is_pinned else described(element, page, words)
            changes = await learning(step.work, session, page, element, description, how)
            target.element = element
            if intent.x is not None and intent.y is not None:
                target.point = intent.x, intent.y
            elif element.role == SPOT:
                target.point = element.box.centre
            target.locator = None if element.role == SPOT else session.locator(element)
        session.about_to_act(confirms)
        yield target
        await session.settled()
        step.work.also(changes)
        target.done = Done(
            address=session.masked(session.tab.url),
            target=description,
            how=how,
            in_dialog=element is not None and element.in_dialog,
            was_on=element is not None and element.is_on,
            notes=tuple(session.notes),
        )


async def _element(intent: Aimed, session: "Session", page: Page) -> Element | None:
    if intent.x is not None and intent.y is not None:
        return await session.at(page, intent.x, intent.y)
    if not intent.element:
        return None
    if (element := await session.still(page, intent.element.strip("[] "))) is None:
        raise PermanentError(f"'{one_line(intent.element)}' is no id on the page as it is now. Read it, or locate.")
    if not element.box.area:
        raise PermanentError(f"{intent.element} has no size on the page.")
    return element


@in_browser(Click, "write", Done)
async def click(intent: Click, step: Step) -> Done:
    if not intent.element and intent.x is None:
        raise PermanentError("Give 'element', or 'x' and 'y'.")
    how: dict[str, Any] = (
        {"button": "right"} if intent.how == "right" else {"click_count": 1 + (intent.how == "double")}
    )
    async with _aiming(intent, step, confirms=intent.confirm) as target:
        from playwright.async_api import TimeoutError as TookTooLongError

        mouse = target.session.tab.mouse
        if target.locator is not None and intent.how == "scripted":
            await target.locator.evaluate(_SCRIPTED_CLICK)
        elif target.point is not None:
            await (mouse.move(*target.point) if intent.how == "hover" else mouse.click(*target.point, **how))
        elif target.locator is not None:
            await _within_reach(target.locator, step)
            try:
                await (target.locator.hover() if intent.how == "hover" else target.locator.click(**how))
            except TookTooLongError:
                raise OutcomeUnknownError("The page did not finish loading after the click.") from None
    return target.result


async def _within_reach(locator: "Locator", step: Step) -> None:
    """Tried apart from the click, so that a failure here is sure to have done nothing."""
    from playwright.async_api import TimeoutError as TookTooLongError

    try:
        await locator.click(trial=True, timeout=_patience_ms(step))
    except TookTooLongError as error:
        if "intercepts pointer events" in error.message:
            raise PermanentError("It was not clicked: something covers it, such as a pop-up.") from None
        state = next((each for each in ("enabled", "visible", "stable") if f"not {each}" in error.message), "in sight")
        raise PermanentError(f"It was not clicked: it is not {state}.") from None


def _patience_ms(step: Step) -> float:
    return max(step.work.services.settings.browser_patience, 1) * 1000


@in_browser(Type, "write", Done)
async def type_text(intent: Type, step: Step) -> Done:
    async with _aiming(intent, step) as target:
        text = target.session.revealed(intent.text)
        if target.locator is not None:
            await target.locator.fill(text, timeout=_patience_ms(step))
        else:
            await target.focus()
            await target.session.tab.keyboard.type(text)
    return target.result


@in_browser(Press, "write", Done)
async def press(intent: Press, step: Step) -> Done:
    keys = (each.strip() or each for each in re.split(r"\+(?=.)", intent.keys))
    named = "+".join(_KEYS.get(key.lower(), key[0].upper() + key[1:] if len(key) > 1 else key) for key in keys if key)
    async with _aiming(intent, step) as target:
        await target.focus()
        await target.session.tab.keyboard.press(named)
    return target.result


@in_browser(Select, "write", Done)
async def select(intent: Select, step: Step) -> Done:
    async with _aiming(intent, step) as target:
        if target.locator is None or target.element is None or not (options := target.element.options):
            raise PermanentError("That is no list with options. If it opens one, click it and then the option.")
        wanted = target.session.masked(target.session.revealed(intent.option.strip()))
        fitting = [each for each in options if each.casefold() == wanted.casefold()]
        if not fitting:
            raise PermanentError(f"It has no option '{one_line(intent.option)}'.{suggest(intent.option, options)}")
        label = target.session.revealed(wanted if wanted in fitting else fitting[0])
        await target.locator.select_option(label=label, timeout=_patience_ms(step))
    return target.result


@in_browser(Scroll, "repeatable", Done)
async def scroll(intent: Scroll, step: Step) -> Done:
    async with _aiming(intent, step) as target:
        mouse, point = target.session.tab.mouse, target.point or WINDOW.centre
        if target.locator is not None and target.point is None:
            await target.locator.scroll_into_view_if_needed(timeout=_patience_ms(step))
            if box := await target.locator.bounding_box():
                point = round(box["x"] + box["width"] / 2), round(box["y"] + box["height"] / 2)
        if intent.down or intent.right:
            await mouse.move(*point)
            await mouse.wheel(intent.right, intent.down)
    return target.result
