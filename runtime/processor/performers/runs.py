from collections.abc import Sequence

from intents.core import SteerRuns, Stop
from intents.errors import InvalidWorkflowError, PermanentError
from intents.events import RUN_FINISHED, WEBHOOK, Emit, Event
from intents.validation import workflow_faults
from intents.wording import count, one_line
from intents.workflow import WorkflowIntent
from runtime import events, run_control
from runtime.channels import conversations
from runtime.channels.turn_keys import turn_key, turn_of
from runtime.ids import short_id
from runtime.launching import asking, launching
from runtime.processor.answers import withdrawing
from runtime.processor.builtin import builtin
from runtime.processor.questions import all_questions
from runtime.processor.work import Staged, Step
from workers.changes import Change, cancel, expect_field
from workers.graph import runs, views
from workers.graph.layout import Cause

_NAMED_TASKS = 50


@builtin(WorkflowIntent, plannable=False, starts_runs=True)
async def start_run(workflow: WorkflowIntent, step: Step) -> Staged:
    if faults := workflow_faults(workflow, step.work.library.catalogue):
        raise InvalidWorkflowError(faults)
    return await starting(step, short_id(step.key), workflow, step.work.outside)


async def starting(
    step: Step, run: str, workflow: WorkflowIntent, outside: bool, also: Sequence[Change] = ()
) -> Staged:
    work, cause = step.work, Cause(kind="request")
    launch = launching(work.services, run, workflow, work.onward(), cause, await work.clock(), outside=outside)
    launch.changes.extend(also)
    what = f'"{one_line(workflow.name)}" with {count(len(workflow.tasks), "task")} (run {run})'
    lines = [f"Stored {what}, to run once it is approved:" if launch.question else f"Running {what}:"]
    lines += [f"{number}. {one_line(task.title)}" for number, task in enumerate(workflow.tasks[:_NAMED_TASKS], 1)]
    if len(workflow.tasks) > _NAMED_TASKS:
        lines.append(f"\nand {len(workflow.tasks) - _NAMED_TASKS:,} more.")
    if launch.question is None or work.task is not None:  # what a task says is only shown when its run ends
        return Staged({"runs": [run]}, "\n".join(lines), changes=asking(work.services, step.origin, launch))
    work.asked = launch.question.offered
    return Staged({"runs": [run]}, "\n".join(lines), changes=launch.changes, text=launch.question.to_requester)


@builtin(Emit, starts_runs=True)
async def emit(intent: Emit, step: Step) -> Staged:
    if intent.name == RUN_FINISHED or intent.name.startswith(WEBHOOK):
        raise PermanentError(f"Only the daemon can raise the event {intent.name}.")
    work, event = step.work, Event(name=intent.name, data=intent.data)
    started = events.raising(work.services, event, work.onward(), step.key, outside=work.outside)
    changes = [change for each in started.values() for change in each]
    if work.task is not None:
        return Staged({"runs": list(started)}, changes=changes)
    return Staged(
        {"runs": list(started)}, f"Raised {intent.name}; {count(len(started), 'role')} will run on it.", changes=changes
    )


@builtin(SteerRuns, plannable=False)
async def steer(intent: SteerRuns, step: Step) -> Staged:
    store, changes, steered, refusal = step.work.services.store, [], [], "You have no such run going here."
    async for view in run_control.own_runs(store, step.origin):
        if intent.run in ("", view.id):
            try:
                changes += await run_control.steering(store, view, intent.action)
                steered.append(f'"{one_line(view.name)}" (run {view.id})')
            except run_control.WrongStateError as error:
                refusal = str(error)
    if not steered:
        return Staged(text=refusal)
    if intent.action == "resume":
        return Staged(receipt=f"Resumed {', '.join(steered)}.", changes=changes)
    return Staged(
        receipt=f"Paused {', '.join(steered)}. Tasks under way will finish; /resume goes on.", changes=changes
    )


@builtin(Stop, plannable=False)
async def stop(intent: Stop, step: Step) -> Staged:
    store, retention = step.work.services.store, step.work.services.settings.retention_ms
    user, conversation = step.origin.user, step.origin.conversation
    changes: list[Change] = []
    stopped: list[str] = []

    # Turns are read first: if one ends after this and starts a run, its check below fails the commit.
    asked_at = step.work.now_ms
    for job in await store.read("LRANGE", conversations.key("line", conversation), 0, -1):
        key = turn_key(turn_of(job))
        author, at, reply = await store.read("HMGET", key, "user", "at", "reply")
        if author == user and reply is None and int(at) <= asked_at and job != step.work.journal.job_id:
            changes += [expect_field(key, "reply", None), *cancel(key)]
            stopped.append(job)
    stopped = [count(len(stopped), "message")] if stopped else []

    async for view in run_control.own_runs(store, step.origin):
        if view.status not in views.ENDED:
            changes += runs.cancelling(view.id)
            stopped.append(f'"{one_line(view.name)}" (run {view.id})')

    asked = [
        each for each in await all_questions(store, conversation) if each.value.user == user and not each.value.task
    ]
    changes += (change for each in asked for change in withdrawing(each, retention))
    if asked:
        stopped.append(count(len(asked), "question"))

    if not stopped:
        return Staged(text="Nothing of yours is running here.")
    return Staged(receipt=f"Stopped {', '.join(stopped)}.", changes=changes)
