from intents import limits
from intents.compiler.faults import PlanError
from intents.compiler.matching import match_name
from intents.compiler.pipeline import reasoning
from intents.compiler.plan import CompilePlan, Recalled, RecallPlan
from intents.errors import PermanentError
from intents.saved import DeleteWorkflow, Kept, KeptWorkflows, ReadWorkflows, SaveWorkflow
from intents.wording import one_line, suggest
from roles.builtin import planning
from runtime.monitoring import metrics
from runtime.planning import records
from runtime.planning.interview import Interview
from runtime.planning.records import Saved, saved_of
from runtime.processor.builtin import builtin
from runtime.processor.processor import perform
from runtime.processor.reply import Part
from runtime.processor.work import Staged, Step
from workers.records import Versioned


@builtin(CompilePlan, plannable=False, private=True)
async def compile_plan(intent: CompilePlan, step: Step) -> Staged:
    work, user, plan = step.work, step.origin.user, intent.plan
    was_outside, work.outside = work.outside, work.outside and not _is_the_users_own(intent, step)
    interview = Interview(intent, step, await records.answers_of(work.services.store, user))
    try:
        workflow, grounded = await interview.workflow()
    except PlanError as error:
        metrics.PLANS.add(error.faults[0].stage)
        raise
    metrics.PLANS.add("compiled")
    kept = Kept(name=plan.goal, workflow=workflow, reasoning=tuple(reasoning(grounded)), outside=work.outside)
    schedules = interview.schedules(plan.schedule) if plan.schedule.strip() else []
    steps = [f"{number}. {task.title}" for number, task in enumerate(workflow.tasks, 1)] if schedules else []
    work.say(f"{step.name}/reasoning", Part("text", "\n".join([*kept.reasoning, "", *steps]).strip()))
    run = ""
    for index, each in enumerate(schedules):
        later = each.model_copy(update={"kind": "task", "name": plan.goal, "workflow": workflow})
        await perform(work, later, f"{step.name}/{index}", "post")
    if not schedules:
        [run] = (await perform(work, workflow, f"{step.name}/start", "post"))["runs"]
    changes = [
        *records.keeping_answers(user, interview.learned),
        records.keeping_last(step.origin, kept, work.services.settings.retention_ms),
        *([records.keeping_plan(user, intent.request, plan, run)] if intent.reusable else []),
    ]
    return Staged(changes=changes, outside=was_outside or bool(interview.samples))


def _is_the_users_own(intent: CompilePlan, step: Step) -> bool:
    """Whatever else the turn has read, the planner was shown none of it, unless in its very request."""
    is_as_typed = step.work.task is None and intent.request in step.origin.request
    return step.work.chain[-1:] == (planning.NAME,) and is_as_typed and not intent.earlier


@builtin(RecallPlan, "read", output=Recalled, plannable=False, private=True)
async def recall_plan(intent: RecallPlan, step: Step) -> Recalled:
    return Recalled(plan=await records.plan_for(step.work.services.store, step.origin.user, intent.request))


@builtin(ReadWorkflows, "read", output=KeptWorkflows, plannable=False)
async def read_workflows(intent: ReadWorkflows, step: Step) -> Staged:
    saved = await _saved(step)
    if not intent.name:
        found = await records.last_workflow(step.work.services.store, step.origin)
    else:
        name = match_name(intent.name, saved)
        found = Kept.model_validate_json(saved[name].value.kept) if name else None
    output = {"names": sorted(saved), "found": found and found.model_dump(mode="json", exclude_unset=True)}
    return Staged(output, outside=bool(found and found.outside))


@builtin(SaveWorkflow, plannable=False)
async def save_workflow(intent: SaveWorkflow, step: Step) -> Staged:
    if (last := await records.last_workflow(step.work.services.store, step.origin)) is None:
        raise PermanentError("No workflow has been planned here lately, so nothing was saved.")
    saved, name = await _saved(step), one_line(intent.name)
    if taken := next((each for each in saved if each.casefold() == name.casefold()), None):
        raise PermanentError(f"You have a workflow '{taken}' already. Choose another name, or delete that one first.")
    if len(saved) >= limits.SAVED_WORKFLOWS:
        raise PermanentError(f"You may keep at most {limits.SAVED_WORKFLOWS} workflows. Delete one first.")
    kept = last.model_copy(update={"name": name}).model_dump_json(exclude_unset=True)
    changes = saved_of(step.origin.user).put(name.casefold(), Saved(name=name, kept=kept), 0)
    return Staged(receipt=f'Saved. To use it, say "run workflow {name}".', changes=changes)


@builtin(DeleteWorkflow, plannable=False)
async def delete_workflow(intent: DeleteWorkflow, step: Step) -> Staged:
    saved = await _saved(step)
    if (name := next((each for each in saved if each.casefold() == intent.name.casefold()), None)) is None:
        raise PermanentError(f"You have no workflow '{one_line(intent.name)}'.{suggest(intent.name, saved)}")
    changes = saved_of(step.origin.user).drop(name.casefold(), saved[name].version)
    return Staged(receipt=f"Deleted the workflow {name}. What is scheduled stays.", changes=changes)


async def _saved(step: Step) -> dict[str, Versioned[Saved]]:
    return {each.value.name: each for each in (await saved_of(step.origin.user).all(step.work.services.store)).values()}
