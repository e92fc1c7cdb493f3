"""A procedure's run, step by step. The command line, the files and the console all show this."""

import asyncio
from typing import Any

from pydantic import BaseModel, ValidationError

from intents.procedures.compiling import BROWSER, phases_of, task_id
from intents.procedures.definition import Placed, Procedure
from intents.procedures.results import Result
from runtime.browser.asking import Pointing, pointing_in
from runtime.procedures.records import results_of
from workers.blobs import HANDLE
from workers.graph import details, views
from workers.store import Store


class StepReport(BaseModel):
    title: str
    action: str
    expect: str
    data: dict[str, str]
    status: views.TaskStatus
    error: str | None
    seconds: float | None
    screenshot: str | None
    """The id of its last one."""
    results: list[Result]


class Report(BaseModel):
    id: str
    name: str
    status: views.RunStatus
    began: int
    ended: int | None
    error: str | None
    """What went wrong outside any step."""
    model_calls: int
    steps: list[StepReport]
    pointing: Pointing | None


async def report_of(store: Store, view: views.RunView) -> Report | None:
    """None for a run that is no procedure's."""
    try:
        procedure = Procedure.model_validate((await details.input_of(store, view.id) or {}).get("procedure"))
    except ValidationError:
        return None
    view = await views.with_tasks(store, view)
    if any(task_id(each.title, phase) not in view.tasks for each in procedure.placed for phase in phases_of(each.step)):
        return None
    steps = await asyncio.gather(*(_step(store, view, each) for each in procedure.placed))
    ahead = (view.tasks.get(task_id(each.title, "ahead")) for each in procedure.placed)
    opening = view.tasks.get(BROWSER)
    return Report(
        id=view.id,
        name=view.name,
        status=view.status,
        began=view.began,
        ended=view.ended,
        error=view.error or (opening.error if opening and opening.status == "failed" else None),
        model_calls=sum(each.model_calls for step in steps for each in step.results)
        + sum(task.output.get("model_calls", 0) for task in ahead if task and isinstance(task.output, dict)),
        steps=steps,
        pointing=await pointing_in(store, view.id, view.conversation),
    )


async def _step(store: Store, view: views.RunView, placed: Placed) -> StepReport:
    ids = [task_id(placed.title, phase) for phase in phases_of(placed.step)]
    tasks = [view.tasks[each] for each in ids]
    results = [result for each in ids for result in await results_of(store, view.id, each)]
    state = next((task for task in tasks if task.status != "succeeded"), tasks[-1])
    has_begun, ended = bool(results or tasks[0].began), max(task.ended or 0 for task in tasks)
    pictures: list[dict[str, Any]] = [each.screenshot for each in results if each.screenshot]
    return StepReport(
        title=placed.title,
        action=placed.step.action,
        expect=placed.step.expect,
        data=placed.step.data,
        status="running" if has_begun and state.status in ("pending", "queued") else state.status,
        error=state.error if state.status in ("failed", "cancelled") else None,
        seconds=(ended - tasks[0].began) / 1000 if ended and tasks[0].began else None,
        screenshot=pictures[-1][HANDLE] if pictures else None,
        results=[each.model_copy(update={"recorded": None}) for each in results],
    )
