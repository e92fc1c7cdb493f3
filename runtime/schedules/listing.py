"""Tells a user what is scheduled."""

from intents.schedules import (
    ListSchedules,
    Schedules,
)
from intents.wording import count, duration
from runtime.channels.places import room_of
from runtime.processor.work import Staged, Step
from runtime.schedules.finding import get, holdings, seconds_left
from runtime.schedules.records import Stored, describe

_LISTED = 50


async def list_schedules(intent: ListSchedules, step: Step) -> Staged:
    if intent.ids:
        found = [each for schedule in dict.fromkeys(intent.ids) if (each := await get(schedule, step))]
    else:
        found = [each for held in holdings(step) for each in (await held.all(step.work.services.store)).values()]
    # Where others can read along, only what was set there is shown.
    visible = [
        stored
        for _, stored in found
        if (step.origin.private or room_of(stored.origin.conversation) == room_of(step.origin.conversation))
        and stored.schedule.kind in (intent.kinds or [stored.schedule.kind])
    ]
    visible.sort(key=lambda stored: stored.schedule.due)
    kinds = {stored.schedule.kind for stored in visible} or set(intent.kinds)
    noun = kinds.pop() if len(kinds) == 1 else "schedule"
    lines = [f"- {_line(stored, step, noun)}" for stored in visible[:_LISTED]]
    if len(visible) > _LISTED:
        lines.append(f"- and {len(visible) - _LISTED:,} more")
    nouns = count(len(visible), noun).replace("watchs", "watches")
    text = "\n".join([f"You have {nouns}:", *lines]) if visible else f"You have no {nouns.removeprefix('0 ')}."
    listed = Schedules(schedules=[stored.schedule for stored in visible])
    return Staged(listed, text=text, outside=any(stored.outside for stored in visible))


def _line(stored: Stored, step: Step, noun: str) -> str:
    schedule, line = stored.schedule, describe(stored, step.now)
    if schedule.kind == "timer" and not schedule.paused:
        line += f", {duration(round(seconds_left(stored, step)))} left"
    if stored.failures:
        line += f", failed {count(stored.failures, 'time')} (run {stored.run})"
    return line if noun == schedule.kind else f"{schedule.kind}: {line}"
