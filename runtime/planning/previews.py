"""Compiles a plan without running it and without asking anything."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import replace
from typing import Any

from intents.compiler.actions import Action
from intents.compiler.faults import Fault, PlanError
from intents.compiler.formalise import inputs_of
from intents.compiler.ground import ground
from intents.compiler.pipeline import Compiled, finish, reasoning
from intents.compiler.plan import CompilePlan
from intents.compiler.understand import understand
from intents.errors import IntentError
from runtime.planning import records
from runtime.planning.sampling import sample, with_ids
from runtime.processor.work import Work


async def preview(work: Work, asked: CompilePlan, inputs: Mapping[str, str]) -> Compiled:
    catalogue, shown, troubles = work.library.catalogue, Compiled(plan=asked.plan), []

    async def looking(action: Action, look: Callable[..., Awaitable[Any]]) -> Any:
        try:
            return await look(work, action, inputs, "preview")
        except IntentError as error:
            troubles.append(f"I could not check the {action.place}: {error}")

    try:
        job = understand(asked.plan, catalogue, asked.own_words)
        job = replace(job, actions=tuple([await looking(each, with_ids) or each for each in job.actions]))
        sources = [each for each in job.actions if each.is_source]
        samples = {each.name: found for each in sources if (found := await looking(each, sample))}
        answers = await records.answers_of(work.services.store, work.origin.user)
        grounded = await asyncio.to_thread(ground, job, catalogue, samples, answers)
        shown = Compiled(
            plan=asked.plan,
            reasoning=(*troubles, *reasoning(grounded)),
            evidence=tuple(grounded.findings),
            questions=tuple(grounded.doubts),
            inputs=inputs_of(grounded.job.actions),
        )
        if grounded.doubts:
            raise PlanError(
                Fault(stage="ground", place=each.place, cause=each.question, suggestion=each.remedy)
                for each in grounded.doubts
            )
        workflow = finish(grounded, catalogue, inputs)
    except PlanError as error:
        return shown.model_copy(update={"errors": tuple(error.faults)})
    written = workflow.model_dump(mode="json", exclude_unset=True)
    if workflow.input:  # so that a run without one is refused by its name
        written["input"] = {name: value for name, value in written["input"].items() if value is not None}
    return shown.model_copy(update={"workflow": written})
