"""Locates a step's element while the step before it is verified. It only reads, and its result is checked again."""

from intents.browser.actions import Effort
from intents.procedures.compiling import target_in
from intents.procedures.placeholders import filled, placeholders_in
from runtime.browser.access import session_of
from runtime.browser.locating import Locator
from runtime.procedures.attempt import Attempt, model_calls_of


async def locate_ahead(attempt: Attempt) -> dict[str, str | int]:
    session = await session_of(attempt.work)
    session.ahead = None
    effort: Effort = "full"
    if attempt.recorded is not None:  # the page may not be there yet, which is no reason to pay a model
        first = next((each for each in attempt.recorded.calls if not each.optional), None)
        wanted, effort = first and filled(first.target, attempt.data), "glance"
    else:
        wanted = target_in(attempt.words)
    if not wanted or placeholders_in(wanted):
        return {"model_calls": 0}
    found = await Locator(attempt.work, wanted, effort, "ahead").search()
    if len(found.matches) == 1:
        session.ahead = session.found.get(found.matches[0].element.id)
    return {
        "wanted": wanted,
        "found": len(found.matches),
        "how": found.how,
        "model_calls": model_calls_of(attempt.work, "ahead"),
    }
