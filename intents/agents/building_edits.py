"""Turns sketches into a definition, and edits into the next one."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import count
from typing import Any

from pydantic import ValidationError

from intents.agents.building_sketches import Design, Edit, FieldSketch, StepSketch, Summary
from intents.agents.definition import Definition
from intents.agents.fields import loosely
from intents.agents.wiring import CONTEXT, Wiring
from intents.arguments import describe
from intents.errors import InvalidWorkflowError
from intents.wording import one_line, suggest
from intents.workflow import INPUT

Json = dict[str, Any]
Workflows = Mapping[str, Json]
"""The user's own, by the names that the sketches give."""


def designed(design: Design, summary: Summary, workflows: Workflows) -> Definition:
    steps: list[Json] = []
    for sketch in design.steps:
        steps.append(_step(sketch, _free_id(sketch, steps), workflows))
    return _valid(
        {
            "name": summary.name,
            "description": summary.purpose,
            "inputSchema": list(map(_spec, design.takes)),
            "outputSchema": list(map(_spec, design.gives)),
            "outputMapping": _mapping(design.gives),
            "steps": steps,
        }
    )


def edited(draft: Definition, edits: Sequence[Edit], workflows: Workflows) -> Definition:
    agent = draft.model_dump(mode="json")
    for edit in edits:
        if edit.do in ("add", "replace", "remove", "move"):
            _rearrange(agent["steps"], edit, workflows)
        elif edit.do in ("input", "output", "drop"):
            _change_field(_find(agent["steps"], edit) if edit.step else agent, edit)
        elif edit.do == "prompt":
            if (step := _find(agent["steps"], edit))["type"] != "llm":
                raise _refused(f"Only a model's step has a prompt, and '{step['stepId']}' is not one.")
            step["systemPrompt"] = edit.text
        elif edit.do == "rename":
            (_find(agent["steps"], edit) if edit.step else agent)["name"] = one_line(edit.text, 80)
        else:
            agent["description"] = one_line(edit.text, 500)
    return _valid(agent | {"steps": [step | {"order": order} for order, step in enumerate(agent["steps"], 1)]})


def with_outputs_following(draft: Definition, before: Wiring, after: Wiring) -> Definition:
    """An output goes with the step that gave it, and what a new step gives to no other becomes one."""
    if not draft.output_schema or not after.steps or not all(step.outputs for step in after.steps):
        return draft
    had = {link.field.field_name for link in before.outputs if link.source}
    kept = [link.field for link in after.outputs if link.source or link.field.field_name not in had]
    known = {f"{step.step_id}.{each.field_name}" for step in before.steps for each in step.outputs}
    known |= {str(link.source) for links in (after.outputs, *(s.inputs for s in after.steps)) for link in links}
    gained = [each for step in after.steps for each in step.outputs if f"{step.step_id}.{each.field_name}" not in known]
    outputs = {loosely(each.field_name): each for each in (*kept, *gained)}
    mapping = {name: source for name, source in draft.output_mapping.items() if loosely(name) in outputs}
    schema = [each.model_dump() for each in outputs.values() or after.steps[-1].outputs]
    try:
        return _valid(draft.model_dump(mode="json") | {"outputSchema": schema, "outputMapping": mapping})
    except InvalidWorkflowError:  # a workflow may give names that an agent cannot
        return draft


def new_faults(before: Sequence[str], after: Sequence[str]) -> list[str]:
    def unnumbered(fault: str) -> str:
        return re.sub(r"^Step \d+ \(.*?\): ", "", fault)

    more = Counter(map(unnumbered, after)) - Counter(map(unnumbered, before))
    return [fault for fault in after if unnumbered(fault) in more]


def _rearrange(steps: list[Json], edit: Edit, workflows: Workflows) -> None:
    place = edit.position - 1 if edit.position else len(steps)
    if edit.do in ("remove", "move"):
        steps.remove(step := _find(steps, edit))
        if edit.do == "move":
            steps.insert(place, step)
    elif edit.new is None:
        raise _refused(f"To {edit.do} a step, give the new one in 'new'.")
    elif edit.do == "add":
        steps.insert(place, _step(edit.new, _free_id(edit.new, steps), workflows))
    else:
        old = _find(steps, edit)
        steps[steps.index(old)] = _step(edit.new, old["stepId"], workflows)


def _change_field(holder: Json, edit: Edit) -> None:
    """`text` names the field that goes, if that is not the one of the same name."""
    if edit.do != "drop" and edit.field is None:
        raise _refused(f"To set an {edit.do}, give it in 'field'.")
    old, is_step = loosely(edit.text or (edit.field.name if edit.field else "")), "stepId" in holder
    sides = ("input", "output") if edit.do == "drop" else (edit.do,)
    names = [each["fieldName"] for side in sides for each in holder.get(f"{side}Schema", ())]
    if edit.do == "drop" and old not in map(loosely, names):
        raise _refused(f"There is no field '{one_line(edit.text, 64)}' to drop.{suggest(edit.text, names)}")
    if holder.get("type") == "agent" and not (edit.do == "input" and edit.field and edit.field.source):
        raise _refused(f"The fields of '{holder['stepId']}' are another agent's. Only their sources can be set.")
    for side in sides:
        is_wired, new = is_step == (side == "input"), [edit.field] if edit.field and edit.do != "drop" else []
        if (schema := holder.get(f"{side}Schema")) is not None:
            at = next((n for n, each in enumerate(schema) if loosely(each["fieldName"]) == old), len(schema))
            was = schema[at] if at < len(schema) else {}
            schema[at : at + 1] = [was | _spec(each) for each in new]
        if is_wired:
            stays = bool(new) and loosely(new[0].name) == old
            for table in {f"{side}Mapping", "missingFieldsResolution"} & holder.keys():
                holder[table] = {name: each for name, each in holder[table].items() if stays or loosely(name) != old}
            holder[f"{side}Mapping"] |= _mapping(new)


def _find(steps: list[Json], edit: Edit) -> Json:
    if not edit.step and len(steps) == 1:
        return steps[0]
    if found := next((step for step in steps if step["stepId"] == edit.step), None):
        return found
    raise _refused(f"The draft has no step '{one_line(edit.step)}'.{suggest(edit.step, [s['stepId'] for s in steps])}")


def _step(sketch: StepSketch, step_id: str, workflows: Workflows) -> Json:
    step: Json = {
        "stepId": step_id,
        "type": sketch.kind,
        "name": one_line(sketch.name, 80),
        "inputMapping": _mapping(sketch.takes),
        "missingFieldsResolution": {},
    }
    if sketch.kind == "agent":
        return step | {"agentId": sketch.uses}
    if sketch.kind == "workflow":
        return step | {"workflow": workflows[sketch.uses], "inputSchema": [], "outputSchema": []}
    schemas = {"inputSchema": list(map(_spec, sketch.takes)), "outputSchema": list(map(_spec, sketch.gives))}
    return step | schemas | {"systemPrompt": sketch.prompt}


def _free_id(sketch: StepSketch, steps: list[Json]) -> str:
    stem = "_".join(re.findall(r"[^\W_]+", sketch.name.lower()))[:30] or "step"
    taken = {INPUT, CONTEXT, *(step["stepId"] for step in steps)}
    return next(name for number in count(1) if (name := f"{stem}{number if number > 1 else ''}") not in taken)


def _spec(sketch: FieldSketch) -> Json:
    about = {"description": sketch.about} if sketch.about else {}
    return {"fieldName": sketch.name, "type": sketch.type, "required": not sketch.optional, **about}


def _mapping(sketches: Sequence[FieldSketch]) -> dict[str, str]:
    return {each.name: each.source for each in sketches if each.source not in ("", each.name)}


def _valid(agent: Json) -> Definition:
    try:
        return Definition.model_validate(agent)
    except ValidationError as error:
        raise _refused(*map(describe, error.errors()[:10])) from None


def _refused(*faults: str) -> InvalidWorkflowError:
    return InvalidWorkflowError(faults, "draft")
