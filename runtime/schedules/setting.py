"""Sets a schedule, in place of an earlier one if asked."""

from intents.errors import InvalidWorkflowError, PermanentError
from intents.schedules import (
    BEGINNING_OF_TIME,
    Schedule,
    Scheduled,
)
from intents.validation import workflow_faults
from intents.wording import count, moment, one_line
from intents.workflow import WorkflowIntent
from runtime.agent.routing import role_for
from runtime.agent.universal import Agent
from runtime.events import role_with_data
from runtime.guards import authority
from runtime.guards.review import review
from runtime.guards.rules import Verdict
from runtime.ids import short_id
from runtime.processor.work import Staged, Step
from runtime.schedules.changing import cancelling
from runtime.schedules.finding import find
from runtime.schedules.records import Stored, check_distance, describe, saving


async def set_schedule(intent: Schedule, step: Step) -> Staged:
    check_distance((intent.at, intent.until), step.now, years=200)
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
    old = await find(intent.replaces, step) if intent.replaces else None
    stored = _carrying_on(stored, old.value, intent) if old else stored
    if stored.schedule.until and stored.schedule.until < due:
        raise PermanentError(f"It ends at {moment(stored.schedule.until, step.now)}, before it would first come.")
    stored = _approved(stored, step)
    receipt = f"{schedule.kind.title()} set: {describe(stored, step.now)}."
    if old is None:
        return Staged(schedule, receipt, changes=saving(stored))
    changes = [*saving(stored), *await cancelling(old, step)]
    return Staged(schedule, f"{receipt} It replaces {intent.replaces}.", changes=changes)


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
