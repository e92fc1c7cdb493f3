"""Asks the user which element is meant, and remembers the answer."""

import re
from typing import Any

from intents import limits
from intents.base import Value
from intents.browser.actions import Position
from intents.browser.matching import Found, Match, described
from intents.browser.page import WINDOW
from intents.core import Ask
from intents.errors import PermanentError
from intents.wording import one_line
from runtime.browser.access import browsing, position_of, run_of, view_of
from runtime.browser.learning import learning
from runtime.browser.locating import MOST_CANDIDATES, Search, by_label
from runtime.processor import questions
from runtime.processor.work import Work
from workers.changes import set_fields
from workers.graph.layout import run_key
from workers.store import Store

_FIELD = "pointing"
_DISMISSED = "dismissed"
_POINT = re.compile(r"\(?(\d{1,5})\s*[,; ]\s*(\d{1,5})\)?")
_NONE = re.compile(r"(?:(?:none|neither)(?: of (?:them|these|those))?|no|nothing)[.!]?", re.IGNORECASE)


class Pointing(Value):
    """What the console needs to let the user answer on a screenshot."""

    question: str
    description: str
    screenshot: dict[str, Any]
    candidates: tuple[Position, ...]


def is_asking(work: Work, step: str) -> bool:
    return work.recall(f"{step}/offered") is not None


def may_ask(work: Work) -> bool:
    """Whoever has said that it is not there is not asked again in the same task."""
    return not (work.origin.unattended or work.recall(_DISMISSED))


async def offer(work: Work, step: str, found: Search) -> None:
    """The choices are noted, as they must keep their numbers however long the answer takes."""
    async with browsing(work) as session:
        page = await session.look()
    offered = [each.element for each in found.matches[:MOST_CANDIDATES]]
    labels = [described(page.element(each.id) or each, page) for each in offered]
    work.note(f"{step}/offered", {"labels": labels, "positions": [position_of(each).model_dump() for each in offered]})


async def answered(work: Work, step: str, description: str) -> Search:
    offered, objection = work.recall(f"{step}/offered"), ""
    positions = [Position.model_validate(each) for each in offered["positions"]]
    for attempt in range(limits.QUESTION_ROUNDS):
        try:
            asking = Ask(question=objection + _question(description, offered["labels"]))
            answer = questions.ask(work, f"{step}/which:{attempt}", asking).strip()
        except questions.Park as park:
            picture = work.blobs.plain((await view_of(work)).screenshot)
            shown = Pointing(
                question=park.question.id, description=description, screenshot=picture, candidates=positions
            )
            work.also([set_fields(run_key(run_of(work)), {_FIELD: shown.model_dump_json()})])
            raise
        if _NONE.fullmatch(answer):
            work.note(_DISMISSED, True)
            raise PermanentError(f"The user says that '{one_line(description)}' is not on the page.")
        async with browsing(work) as session:
            page = await session.look()
            if point := _POINT.fullmatch(answer):
                x, y = map(int, point.groups())
                element = await session.at(page, x, y) if WINDOW.holds(x, y) else None
            elif answer.isdecimal():
                numbered = {str(number): each.id for number, each in enumerate(positions, 1)}
                element = await session.still(page, numbered.get(answer, ""))
            else:
                element = fitting[0].element if len(fitting := await by_label(answer, page)) == 1 else None
            if element is not None:
                work.also(await learning(work, session, page, element, description, "user"))
                session.found[element.id] = Found(element, description, "remembered", 1)
                return Search([Match(element, 1)], "user")
        objection = f"'{one_line(answer, 60)}' does not pick out one element of the page as it is now. "
    raise PermanentError(objection.strip())


def _question(description: str, labels: list[str]) -> str:
    ways = "describe it in other words, point at it on the console's Procedures page, or say none."
    if not labels:
        return f"I cannot find '{one_line(description)}'. Please {ways}"
    listed = (f"{number}. {one_line(label, 150)}" for number, label in enumerate(labels, 1))
    return "\n".join([f"Which is '{one_line(description)}'?", *listed, "", f"Give its number, {ways}"])


async def pointing_in(store: Store, run: str, conversation: str) -> Pointing | None:
    """If its question is still waiting."""
    if (stored := await store.read("HGET", run_key(run), _FIELD)) is None:
        return None
    found = Pointing.model_validate_json(stored)
    return found if await questions.questions_in(conversation).get(store, found.question) else None
