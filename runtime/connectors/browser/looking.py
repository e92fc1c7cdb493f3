from intents.browser.actions import Locate, Located, ReadBrowser, Screenshot, View
from intents.errors import PermanentError
from intents.wording import one_line
from roles.builtin.browser import screen_reader
from runtime.browser import asking, vision
from runtime.browser.access import browsing, position_of, session_of, view_of
from runtime.browser.locating import MOST_CANDIDATES, Locator, Search
from runtime.browser.remembered import hint_id
from runtime.connectors.browser.declaring import in_browser
from runtime.processor.work import Step

_SHOWN_CHARACTERS = 12_000


@in_browser(ReadBrowser, "read")
async def read(intent: ReadBrowser, step: Step) -> str:
    async with browsing(step.work) as session:
        return excerpt((await session.look()).text, intent.start)


def excerpt(text: str, start: int = 0) -> str:
    end = start + _SHOWN_CHARACTERS
    return text[start:end] + (
        f"\n[{len(text) - end:,} more characters. Read on from {end}.]" if len(text) > end else ""
    )


@in_browser(Screenshot, "read", View)
async def screenshot(intent: Screenshot, step: Step) -> View:
    view = await view_of(step.work)
    if not intent.question:
        return view
    async with browsing(step.work) as session:
        picture = await session.picture()
    answer = await vision.ask(step.work, screen_reader.name, intent.question, picture, step.name)
    return view.model_copy(update={"answer": answer, "elements": ()})


@in_browser(Locate, "read", Located)
async def locate(intent: Locate, step: Step) -> Located:
    work = step.work
    if not asking.is_asking(work, step.name):
        found = await Locator(work, intent.description, intent.effort, step.name).search()
        if len(found.matches) == 1:
            return await _located(step, intent, found)
        if intent.effort != "full" or not asking.may_ask(work) or not (found.matches or _has_missed_before(step)):
            raise PermanentError(_miss(intent.description, found))
        await asking.offer(work, step.name, found)
    return await _located(step, intent, await asking.answered(work, step.name, intent.description))


def _has_missed_before(step: Step) -> bool:
    """A role first tries other ways, such as scrolling. A task has none."""
    first = step.work.recall("missed") or step.name
    step.work.note("missed", first)
    return first != step.name or not step.work.acting


async def _located(step: Step, intent: Locate, found: Search) -> Located:
    [(element, confidence)], session = found.matches, await session_of(step.work)
    hint = hint_id(session.masked(session.tab.url), intent.description)
    more = {"how": found.how, "confidence": confidence, "hint": hint, "is_on": element.is_on, "ahead": found.ahead}
    return Located.model_validate(dict(position_of(element)) | more)


def _miss(description: str, found: Search) -> str:
    if not found.matches:
        return f"Nothing on the page fits '{one_line(description)}'. {found.trouble}".strip()
    listed = "; ".join(
        f'{each.id}: {each.role} "{each.name}" near "{next(iter(each.around), "")}"'
        for each, _ in found.matches[:MOST_CANDIDATES]
    )
    return f"{len(found.matches)} elements fit '{one_line(description)}', and it is not clear which is meant. {listed}"
