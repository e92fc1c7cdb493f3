"""Makes the next draft from a design or from edits, with the parts that are the user's to use."""

from typing import Any, NamedTuple

from intents.agents.building import Building, Redraft
from intents.agents.building_edits import designed, edited, new_faults, with_outputs_following
from intents.agents.building_sketches import Design, StepSketch
from intents.agents.definition import Definition
from intents.agents.wiring import Wiring
from intents.errors import InvalidWorkflowError, PermanentError
from intents.saved import KeptWorkflows, ReadWorkflows
from intents.wording import one_line, suggest
from runtime.channels.users import OWNER
from runtime.processor.processor import perform
from runtime.processor.work import Step
from runtime.saved import editing


class Drafted(NamedTuple):
    draft: Definition
    wiring: Wiring


async def wiring_of(draft: Definition, building: Building, step: Step) -> Wiring:
    wiring, used = await editing.examined(step.work.services, draft, step.origin.user, building.agent_id or "")
    step.work.outside |= any(each.author_id not in (step.origin.user, OWNER) for each in used.values())
    return wiring


async def drafted(intent: Redraft, building: Building, step: Step) -> Drafted:
    """Raises the faults of work that cannot be applied, and those that a model's work would bring."""
    work, known = intent.work, tuple[str, ...]()
    if isinstance(work, Design):
        draft = designed(work, building.summary, await _workflows(list(work.steps), step))
    elif building.draft is None:
        raise PermanentError("There is no draft to change yet.")
    else:
        before = await wiring_of(building.draft, building, step)
        draft = edited(
            building.draft, work.edits, await _workflows([each.new for each in work.edits if each.new], step)
        )
        draft, known = with_outputs_following(draft, before, await wiring_of(draft, building, step)), before.faults
    draft = draft.model_copy(update={"visibility": intent.visibility or draft.visibility})
    wiring = await wiring_of(draft, building, step)
    if intent.by and (faults := new_faults(known, wiring.faults)):
        raise InvalidWorkflowError(faults, "draft")
    return Drafted(draft, wiring)


async def kept_workflows(name: str, step: Step) -> KeptWorkflows:
    found = await perform(step.work, ReadWorkflows(name=name), f"{step.name}/workflow:{name}", "pre")
    return KeptWorkflows.model_validate(found)


async def _workflows(sketches: list[StepSketch], step: Step) -> dict[str, dict[str, Any]]:
    workflows = {}
    for name in dict.fromkeys(each.uses for each in sketches if each.kind == "workflow"):
        kept = await kept_workflows(name, step)
        if not name or kept.found is None:
            raise InvalidWorkflowError([f"You have no workflow '{one_line(name)}'.{suggest(name, kept.names)}"])
        if kept.found.outside:  # as a step it would pass for the author's own words
            raise InvalidWorkflowError([f"The workflow '{one_line(name)}' was planned from outside text."])
        workflows[name] = kept.found.workflow.model_dump(mode="json", exclude_unset=True, exclude={"mode", "budget"})
    return workflows
