"""The schedules that a request can reach: its user's, and in a group the room's."""

from intents.errors import PermanentError
from intents.wording import one_line
from runtime.channels.places import room_of
from runtime.processor.work import Step
from runtime.schedules.records import Stored, schedules_of
from workers.records import Collection, Versioned


def holdings(step: Step) -> list[Collection[Stored]]:
    room = [] if step.origin.private else [schedules_of(room_of(step.origin.conversation))]
    return [schedules_of(step.origin.user), *room]


async def get(schedule: str, step: Step) -> Versioned[Stored] | None:
    found = [await held.get(step.work.services.store, schedule) for held in holdings(step)]
    return next(filter(None, found), None)


async def find(schedule: str, step: Step) -> Versioned[Stored]:
    if (found := await get(schedule, step)) is None:
        raise PermanentError(f"You have nothing scheduled with the id {one_line(schedule)}. It may have fired already.")
    return found


def seconds_left(stored: Stored, step: Step) -> float:
    return max(stored.schedule.due.timestamp() - step.now.timestamp(), 0)
