from collections.abc import Iterable
from datetime import UTC, datetime, time, timedelta

from intents.errors import DeniedError, InvalidWorkflowError, PermanentError
from intents.schedules import (
    BEGINNING_OF_TIME,
    CancelSchedule,
    ChangeSchedule,
    ListSchedules,
    Schedule,
    Scheduled,
    Schedules,
    SetTimezone,
)
from intents.validation import workflow_faults
from intents.wording import count, duration, moment, one_line
from intents.workflow import WorkflowIntent
from runtime.agent.routing import role_for
from runtime.agent.universal import Agent
from runtime.channels import users
from runtime.channels.places import room_of
from runtime.events import role_with_data
from runtime.guards import authority
from runtime.guards.review import review
from runtime.guards.rules import Verdict
from runtime.ids import short_id
from runtime.processor.builtin import builtin
from runtime.processor.work import Staged, Step
from runtime.schedules.records import Stored, describe, removing, saving, schedules_of
from runtime.settings import zone_name
from workers.changes import Change
from workers.graph import runs, views
from workers.records import Collection, Versioned

_LISTED = 50


@builtin(Schedule, output=Scheduled)
async def set_schedule(intent: Schedule, step: Step) -> Staged:
    _check_distance((intent.at, intent.until), step, years=200)
    due = intent.due(step.now)[0]
    if due.timestamp() < step.now.timestamp():
        raise PermanentError(f"{moment(due, step.now)} has already passed, so nothing was scheduled.")
    schedule = Scheduled(
        id=short_id(step.key, length=8),
        kind="task" if intent.acts and intent.kind != "watch" else intent.kind,
        name=intent.name or (intent.workflow.name if intent.workflow else ""),
        text=intent.text,
        seconds=intent.seconds,
        due=due,
        repeat=intent.repeat,
        until=intent.until if intent.repeat else None,
    )
    workflow = _workflow(intent, step) if intent.acts else None
    stored = Stored(
        schedule=schedule,
        origin=step.work.onward(),
        outside=step.work.outside,
        shared=intent.shared and not step.origin.private,
        start=due,
        times=intent.times,
        workflow=workflow and workflow.model_dump(mode="json", exclude_unset=True),
    )
    old = await _find(intent.replaces, step) if intent.replaces else None
    stored = _carrying_on(stored, old.value, intent) if old else stored
    if stored.schedule.until and stored.schedule.until < due:
        raise PermanentError(f"It ends at {moment(stored.schedule.until, step.now)}, before it would first come.")
    stored = _approved(stored, step)
    receipt = f"{schedule.kind.title()} set: {describe(stored, step.now)}."
    if old is None:
        return Staged(schedule, receipt, changes=saving(stored))
    changes = [*saving(stored), *await _cancelling(old, step)]
    return Staged(schedule, f"{receipt} It replaces {intent.replaces}.", changes=changes)


def _check_distance(times: Iterable[datetime | None], step: Step, years: int) -> None:
    """Near the calendar's ends arithmetic overflows, and a rule is slow to count its way there."""
    for when in filter(None, times):
        if abs(when.timestamp() - step.now.timestamp()) > years * 366 * 86400:
            raise PermanentError(f"{when.date()} is more than {years} years from now, so nothing was set or changed.")


def _carrying_on(new: Stored, old: Stored, intent: Schedule) -> Stored:
    """The same thing at another time keeps what it runs, what it has seen, and its end."""
    if old.origin.user != new.origin.user:  # it would run with another's rights
        return new.model_copy(update={"shared": old.shared})
    if (
        intent.role
        or intent.workflow
        or (new.schedule.kind, new.schedule.text) != (old.schedule.kind, old.schedule.text)
    ):
        return new
    if intent.repeat:
        new = new.with_schedule(until=intent.until or old.schedule.until, skipped=old.schedule.skipped)
    kept = {name: getattr(old, name) for name in ("workflow", "outside", "shared", "since", "digest")}
    return new.model_copy(update=kept | {"times": intent.times or (old.times if intent.repeat else None)})


def _workflow(intent: Schedule, step: Step) -> WorkflowIntent:
    """`since` is there for a run to take only what is new."""
    if intent.workflow is not None:
        workflow = intent.workflow.model_copy(update={"input": {"since": BEGINNING_OF_TIME} | intent.workflow.input})
    else:
        role, text = (intent.role, intent.text) if intent.role else role_for(Agent(step.work), intent.text)
        workflow = role_with_data(role, text, "since", BEGINNING_OF_TIME, intent.name or one_line(intent.text, 60))
    if (intent.role or intent.workflow) and (faults := workflow_faults(workflow, step.work.library.catalogue)):
        raise InvalidWorkflowError(faults)
    return workflow


def _approved(stored: Stored, step: Step) -> Stored:
    """Asks now, while its creator is here, for every time that it will run. An approval is for those times only."""
    if stored.workflow is None:
        return stored
    work, grant, repeat = step.work, stored.grant, stored.schedule.repeat
    first = moment(stored.schedule.due, step.now)
    times = f", {count(stored.times, 'time')} in all," if stored.times else ""
    when = f"{repeat.wording()}{times} starting {first}" if repeat else f"once, {first}"
    for request in review(work.services, WorkflowIntent.model_validate(stored.workflow), stored.origin, stored.outside):
        asking = f"{step.name}/approval:{short_id(*request.lines)}"
        lines = [*request.lines, f"\nIt will run {when}, without asking again."]
        answer = authority.approval(work, asking, lines, Verdict("ask", approvers=request.approvers))
        authority.insist_on(work, answer, asking, "The schedule")
        grant |= request.grant
    return stored.model_copy(update={"grant": grant})


@builtin(ListSchedules, "read", output=Schedules)
async def list_schedules(intent: ListSchedules, step: Step) -> Staged:
    if intent.ids:
        found = [each for schedule in dict.fromkeys(intent.ids) if (each := await _get(schedule, step))]
    else:
        found = [each for held in _holdings(step) for each in (await held.all(step.work.services.store)).values()]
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
        line += f", {duration(round(_left(stored, step)))} left"
    if stored.failures:
        line += f", failed {count(stored.failures, 'time')} (run {stored.run})"
    return line if noun == schedule.kind else f"{schedule.kind}: {line}"


@builtin(CancelSchedule)
async def cancel_schedule(intent: CancelSchedule, step: Step) -> Staged:
    found = [await _find(schedule, step) for schedule in dict.fromkeys(intent.ids)]
    first, same = found[0].value, len({each.value.schedule.kind for each in found}) == 1
    noun = first.schedule.kind if same and first.schedule.kind != "watch" else "schedule"
    what = f"{first.schedule.kind}: {describe(first, step.now)}" if len(found) == 1 else count(len(found), noun)
    changes = [change for each in found for change in await _cancelling(each, step)]
    return Staged({"cancelled": len(found)}, f"Cancelled {what}.", changes=changes)


async def _cancelling(found: Versioned[Stored], step: Step) -> list[Change]:
    """Its run is stopped too, so that nothing happens after the receipt."""
    run = found.value.run
    own = step.work.task is not None and step.work.task[0] == run
    view = await views.summary(step.work.services.store, run) if run and not own else None
    return [*removing(found), *(runs.cancelling(view.id) if view and view.status not in views.ENDED else ())]


@builtin(ChangeSchedule, output=Scheduled)
async def change_schedule(intent: ChangeSchedule, step: Step) -> Staged:
    found = await _find(intent.id, step)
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
    _check_distance(between, step, years=10)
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
    return stored.with_schedule(paused=True).model_copy(update={"left": _left(stored, step) if counts_down else None})


def _resumed(stored: Stored, step: Step, _: float) -> Stored:
    due = stored.schedule.due
    if stored.left is not None:
        due = step.now.astimezone(UTC) + timedelta(seconds=stored.left)
    elif _left(stored, step) == 0:
        if stored.schedule.repeat and stored.next_after(step.now) is None:
            raise PermanentError(f"That {stored.schedule.kind} has had its last time, so there is nothing to resume.")
        due = stored.next_after(step.now) or due
    return stored.with_schedule(paused=False, due=due).model_copy(update={"left": None, "failures": 0})


def _extended(stored: Stored, step: Step, seconds: float) -> Stored:
    left = _left(stored, step) if stored.left is None else stored.left
    if left + seconds <= 0:
        raise PermanentError(
            f"That {stored.schedule.kind} has only {duration(round(left))} left, so I left it as it is."
        )
    moved = stored.with_schedule(due=stored.schedule.due.astimezone(UTC) + timedelta(seconds=seconds))
    return moved if stored.left is None else moved.model_copy(update={"left": left + seconds})


@builtin(SetTimezone)
async def set_timezone(intent: SetTimezone, step: Step) -> Staged:
    try:
        zone = zone_name(intent.zone)
    except ValueError as error:
        raise PermanentError(f"'{one_line(intent.zone)}': {error}") from None
    receipt = f"Your time zone is now {zone}. What is already scheduled keeps its times."
    return Staged(zone, receipt, changes=[users.moving(step.origin.user, zone)])


def _holdings(step: Step) -> list[Collection[Stored]]:
    room = [] if step.origin.private else [schedules_of(room_of(step.origin.conversation))]
    return [schedules_of(step.origin.user), *room]


async def _get(schedule: str, step: Step) -> Versioned[Stored] | None:
    found = [await held.get(step.work.services.store, schedule) for held in _holdings(step)]
    return next(filter(None, found), None)


async def _find(schedule: str, step: Step) -> Versioned[Stored]:
    if (found := await _get(schedule, step)) is None:
        raise PermanentError(f"You have nothing scheduled with the id {one_line(schedule)}. It may have fired already.")
    return found


def _left(stored: Stored, step: Step) -> float:
    return max(stored.schedule.due.timestamp() - step.now.timestamp(), 0)
