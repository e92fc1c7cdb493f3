"""Cancels, pauses, resumes, extends and skips."""

from datetime import UTC, datetime, time, timedelta

from intents.errors import DeniedError, PermanentError
from intents.schedules import (
    CancelSchedule,
    ChangeSchedule,
)
from intents.wording import count, duration, moment
from runtime.processor.work import Staged, Step
from runtime.schedules.finding import find, seconds_left
from runtime.schedules.records import Stored, check_distance, describe, removing, saving
from workers.changes import Change
from workers.graph import runs, views
from workers.records import Versioned


async def cancel_schedule(intent: CancelSchedule, step: Step) -> Staged:
    found = [await find(schedule, step) for schedule in dict.fromkeys(intent.ids)]
    first, same = found[0].value, len({each.value.schedule.kind for each in found}) == 1
    noun = first.schedule.kind if same and first.schedule.kind != "watch" else "schedule"
    what = f"{first.schedule.kind}: {describe(first, step.now)}" if len(found) == 1 else count(len(found), noun)
    changes = [change for each in found for change in await cancelling(each, step)]
    return Staged({"cancelled": len(found)}, f"Cancelled {what}.", changes=changes)


async def cancelling(found: Versioned[Stored], step: Step) -> list[Change]:
    """Its run is stopped too, so that nothing happens after the receipt."""
    run = found.value.run
    own = step.work.task is not None and step.work.task[0] == run
    view = await views.summary(step.work.services.store, run) if run and not own else None
    return [*removing(found), *(runs.cancelling(view.id) if view and view.status not in views.ENDED else ())]


async def change_schedule(intent: ChangeSchedule, step: Step) -> Staged:
    found = await find(intent.id, step)
    stored, schedule = found.value, found.value.schedule
    if intent.action == "skip":
        return _skipping(found, intent.between or (schedule.due, schedule.due), step)
    if intent.action != "extend" and schedule.paused == (intent.action == "pause"):
        state = "already paused" if schedule.paused else "not paused"
        return Staged(schedule, text=f"That {schedule.kind} is {state}: {describe(stored, step.now)}.")
    if intent.action == "resume" and stored.workflow is not None and stored.origin.user != step.origin.user:
        raise DeniedError(
            "It runs with the rights of whoever set it, so only they can resume it. You can set your own."
        )
    change = {"pause": _paused, "resume": _resumed, "extend": _extended}[intent.action]
    stored = change(stored, step, intent.seconds)
    verb = {"pause": "Paused", "resume": "Resumed"}.get(
        intent.action, "Extended" if intent.seconds > 0 else "Shortened"
    )
    return Staged(
        stored.schedule, f"{verb} {schedule.kind}: {describe(stored, step.now)}.", changes=saving(stored, found)
    )


def _skipping(found: Versioned[Stored], between: tuple[datetime, datetime], step: Step) -> Staged:
    stored, schedule = found.value, found.value.schedule
    if schedule.repeat is None:
        raise PermanentError(f"That {schedule.kind} does not repeat, so it can be cancelled but not skipped.")
    first, last = between
    check_distance(between, step.now, years=10)
    stored = stored.with_schedule(skipped=(*(each for each in schedule.skipped if each[1] > step.now), between))
    what = _stretch(first.astimezone(step.now.tzinfo), last.astimezone(step.now.tzinfo), step.now)
    if first <= schedule.due <= last:
        if (due := stored.next_after(last)) is None:
            return Staged(schedule, f"Skipped {what}, which ends that {schedule.kind}.", changes=removing(found))
        stored = stored.with_schedule(due=due)
    receipt = f"Skipped {what}. The {schedule.kind} stays set: {describe(stored, step.now)}."
    return Staged(stored.schedule, receipt, changes=saving(stored, found))


def _stretch(first: datetime, last: datetime, now: datetime) -> str:
    is_whole_days = (first.time(), last.time()) == (time(), time(23, 59, 59))
    ends = (f"{each:%a} {each.day} {each:%b}" if is_whole_days else moment(each, now) for each in (first, last))
    return " to ".join(dict.fromkeys(ends))


def _paused(stored: Stored, step: Step, _: float) -> Stored:
    counts_down = stored.schedule.kind == "timer" and stored.schedule.repeat is None
    return stored.with_schedule(paused=True).model_copy(
        update={"left": seconds_left(stored, step) if counts_down else None}
    )


def _resumed(stored: Stored, step: Step, _: float) -> Stored:
    due = stored.schedule.due
    if stored.left is not None:
        due = step.now.astimezone(UTC) + timedelta(seconds=stored.left)
    elif seconds_left(stored, step) == 0:
        if stored.schedule.repeat and stored.next_after(step.now) is None:
            raise PermanentError(f"That {stored.schedule.kind} has had its last time, so there is nothing to resume.")
        due = stored.next_after(step.now) or due
    return stored.with_schedule(paused=False, due=due).model_copy(update={"left": None, "failures": 0})


def _extended(stored: Stored, step: Step, seconds: float) -> Stored:
    left = seconds_left(stored, step) if stored.left is None else stored.left
    if left + seconds <= 0:
        raise PermanentError(
            f"That {stored.schedule.kind} has only {duration(round(left))} left, so I left it as it is."
        )
    moved = stored.with_schedule(due=stored.schedule.due.astimezone(UTC) + timedelta(seconds=seconds))
    return moved if stored.left is None else moved.model_copy(update={"left": left + seconds})
