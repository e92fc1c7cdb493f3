"""Starting a procedure, and the tasks that it becomes."""

from intents.errors import PermanentError
from intents.performer import Outcome
from intents.procedures.actions import Act, Conclude, ListProcedures, LocateAhead, ReadResults, RunProcedure, Verify
from intents.procedures.compiling import phases_of, task_id
from intents.procedures.definition import title_of
from intents.procedures.scope import recording_key
from intents.wording import count, one_line
from runtime.browser.access import run_of
from runtime.ids import short_id
from runtime.procedures import acting, ahead, records, starting, verifying
from runtime.procedures.attempt import Attempt
from runtime.processor.builtin import builtin
from runtime.processor.performers import runs
from runtime.processor.work import Staged, Step

_LISTED = 20
_HOW_TO_WRITE = """Write one like this:

```
/procedure Log in
url: https://example.com/login
1. Type ann@example.com into the Email field
2. Click "Log in" -> The page greets Ann
```"""


@builtin(RunProcedure, plannable=False, private=True, starts_runs=True)
async def run_procedure(intent: RunProcedure, step: Step) -> Staged:
    work, run, procedure = step.work, short_id(step.key), intent.procedure
    if isinstance(procedure, str):
        procedure = await starting.named(work.services.store, step.origin.user, procedure)
    workflow, changes = await starting.prepared(work.services, run, procedure, step.origin, await work.clock())
    return await runs.starting(step, run, workflow, work.outside, changes)


@builtin(ListProcedures, "read", plannable=False)
async def list_procedures(intent: ListProcedures, step: Step) -> Staged:
    found, total = await records.Procedures(step.work.services.store, step.origin.user).latest(0, _LISTED)
    lines = [f"- `/procedure {one_line(each.name)}` ({count(each.steps, 'step')})" for each in found]
    lines += [f"- and {total - len(found):,} more, in the console"] if total > len(found) else []
    return Staged(text="\n".join(lines) if lines else f"You have run no procedure yet. {_HOW_TO_WRITE}")


@builtin(Act, private=True)
async def act(intent: Act, step: Step) -> Outcome:
    attempt = await Attempt.at(step.work, intent, "action")
    async with attempt.running():
        return Outcome(await acting.act(attempt))


@builtin(Verify, private=True)
async def verify(intent: Verify, step: Step) -> Outcome:
    attempt = await Attempt.at(step.work, intent, "verification")
    async with attempt.running():
        return Outcome(await verifying.verify(attempt))


@builtin(LocateAhead, "read", private=True)
async def locate_ahead(intent: LocateAhead, step: Step) -> Outcome:
    try:
        return Outcome(await ahead.locate_ahead(await Attempt.at(step.work, intent, "action")))
    except PermanentError as error:  # the step itself will meet it, and say so
        return Outcome({"trouble": str(error)})


@builtin(Conclude, private=True)
async def conclude(intent: Conclude, step: Step) -> Staged:
    store, run, procedure = step.work.services.store, run_of(step.work), intent.procedure
    recordings, replayed = {}, 0
    for place, placed in enumerate(procedure.placed):
        ways = set()
        for phase in phases_of(placed.step):
            for result in (await records.results_of(store, run, task_id(placed.title, phase)))[-1:]:
                ways.add("model" if result.model_calls else "recording")
                if result.recorded is not None:
                    recordings[recording_key(procedure, place, phase)] = result.recorded
        replayed += ways == {"recording"}
    unverified = sum(not each.step.is_verified for each in procedure.placed)
    tallies = ((replayed, "from their recording"), (unverified, "with nothing to verify"))
    notes = [f"{number} {words}" for number, words in tallies if number]
    before = f"{count(len(procedure.preconditions), 'precondition')} and " if procedure.preconditions else ""
    text = f"Passed: {before}{count(len(procedure.steps), 'step')}" + (f" ({', '.join(notes)})." if notes else ".")
    return Staged(text, changes=await records.Procedures(store, step.origin.user).recording(procedure.name, recordings))


@builtin(ReadResults, "read")
async def read_results(intent: ReadResults, step: Step) -> Staged:
    title, store = title_of(intent.precondition, intent.step), step.work.services.store
    found = [
        each.model_dump(exclude={"recorded", "screenshot"})
        for task in (task_id(title, "action"), task_id(title, "verification"))
        for each in await records.results_of(store, run_of(step.work), task)
    ]
    return Staged(found, outside=True)
