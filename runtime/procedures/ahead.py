"""Locates a step's element while the step before it is verified. It only reads, and its result is checked again."""

from intents.procedures.compiling import target_in
from intents.procedures.placeholders import placeholders_in
from runtime.browser.access import session_of
from runtime.browser.locating import Locator
from runtime.procedures.attempt import Attempt, model_calls_of


async def locate_ahead(attempt: Attempt) -> dict[str, str | int]:
    session = await session_of(attempt.work)
    session.ahead = None
    # A recorded step needs no model to find its element, and looking early would only hold up the verification.
    wanted = target_in(attempt.words) if attempt.recorded is None else None
    if not wanted or placeholders_in(wanted):
        return {"model_calls": 0}
    found = await Locator(attempt.work, wanted, "full", "ahead").search()
    if len(found.matches) == 1:
        session.ahead = session.found.get(found.matches[0].element.id)
    return {
        "wanted": wanted,
        "found": len(found.matches),
        "how": found.how,
        "model_calls": model_calls_of(attempt.work, "ahead"),
    }
