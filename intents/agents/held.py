"""The workflow that a step holds: its fields, and its graph as part of a larger one."""

from typing import Any

from intents.agents.definition import WorkflowStep
from intents.agents.fields import FieldSpec
from intents.references import pointing, references, renamed
from intents.workflow import INPUT, WorkflowIntent


def inputs_of(step: WorkflowStep) -> tuple[FieldSpec, ...]:
    """Those that it declares, and whatever else its workflow reads or has a default for."""
    given = step.workflow.get("input")
    defaults = given if isinstance(given, dict) else {}
    read = [each.path[0].rstrip("?") for each in references(step.workflow) if each.name == INPUT and each.path]
    found = {
        name: FieldSpec.model_construct(field_name=name, type="any", default=defaults.get(name))
        for name in (*defaults, *read)
    }
    return tuple((found | {each.field_name: each for each in step.input_schema}).values())


def outputs_of(step: WorkflowStep) -> tuple[FieldSpec, ...]:
    output = step.workflow.get("output")
    names = output if isinstance(output, dict) and output else ["result"]
    return step.output_schema or tuple(
        FieldSpec.model_construct(field_name=name, type="any", required=False) for name in names
    )


def embedded(step: WorkflowStep, inputs: str) -> WorkflowIntent:
    """Reading its input from the task `inputs`, and with an output whether or not it declared one."""
    data: dict[str, Any] = {key: part for key, part in step.workflow.items() if key != "input"}
    workflow = WorkflowIntent.model_validate(renamed(data, INPUT, inputs))
    if workflow.output is not None:
        return workflow
    read = {source for sources in workflow.predecessors.values() for source in sources}
    ends = {task.id: pointing(task.id) for task in workflow.tasks if task.id not in read}
    return workflow.model_copy(update={"output": next(iter(ends.values())) if len(ends) == 1 else ends})
