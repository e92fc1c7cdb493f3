from intents.core import ReadStatus, StartAfresh
from intents.wording import count, one_line
from runtime.channels.users import OWNER
from runtime.processor.builtin import builtin
from runtime.processor.questions import waiting_questions
from runtime.processor.work import Staged, Step
from runtime.run_control import own_runs
from runtime.schedules.records import schedules_of
from runtime.status import read_status
from workers.graph import views

_LISTED = 10


@builtin(StartAfresh, plannable=False)
async def start_afresh(intent: StartAfresh, step: Step) -> Staged:
    changes = step.work.services.conversations.history.clearing(step.origin.conversation)
    receipt = "Started afresh. Your memories, lists and schedules are kept."
    return Staged(receipt=receipt, changes=changes, off_record=True)


@builtin(ReadStatus, "read", plannable=False)
async def status(intent: ReadStatus, step: Step) -> Staged:
    store, origin = step.work.services.store, step.origin
    lines = await _runs(step)
    waiting = await waiting_questions(store, origin.conversation, origin.user)
    lines += [f"Waiting for you: {one_line(q.wording, 300)} `/answer {q.id} ...`" for _, q in waiting[:_LISTED]]
    lines = lines or ["Nothing of yours is running or waiting here."]
    scheduled = await store.read("HLEN", schedules_of(origin.user).key) or 0
    lines.append(f"{count(scheduled, 'schedule')} in all. It is {step.now:%H:%M} in your time zone, {origin.zone}.")
    if origin.user == OWNER and origin.private and step.work.commit is not None:
        daemon = await read_status(step.work.services)
        lines.append(f"{count(len(daemon.workers), 'worker')}; models: {', '.join(daemon.models) or 'none'}.")
        lines += [f"Warning: {warning}" for warning in daemon.warnings]
    return Staged(text="\n".join(f"- {line}" for line in lines), off_record=True)


async def _runs(step: Step) -> list[str]:
    store, lines = step.work.services.store, []
    async for view in own_runs(store, step.origin):
        if progress := await views.progress(store, view.id):
            tally = f"{progress.done:,} of {count(progress.total, 'task')} ended"
            lines.append(f'"{one_line(view.name)}" (run {view.id}) is {view.status}: {tally}.')
        if len(lines) == _LISTED:
            return [*lines, "There may be more runs."]
    return lines
