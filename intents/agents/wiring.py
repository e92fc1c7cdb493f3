"""Where each step's inputs and the agent's outputs come from, and what keeps an agent from running."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Literal

from intents import limits
from intents.agents import held
from intents.agents.definition import AgentStep, Definition, LlmStep, Resolution, Step, Used, WorkflowStep
from intents.agents.fields import Camel, FieldSpec, can_feed, loosely
from intents.catalogue import Catalogue
from intents.errors import InvalidWorkflowError
from intents.parsing import parse_workflow
from intents.references import references
from intents.validation import first_faults
from intents.wording import one_line, suggest
from intents.workflow import INPUT

CONTEXT = "context"
CALLER = ("currentUserId", "currentUserName", "now", "today", "timezone")
"""The context that every agent has."""


class Source(Camel):
    place: str
    """`input`, `context`, or a step's id."""
    field: FieldSpec

    def __str__(self) -> str:
        return f"{self.place}.{self.field.field_name}"


class Link(Camel):
    field: FieldSpec
    source: Source | None = None
    otherwise: Literal["default", "ask", "null", "fail"]
    """What happens where there is no source, or it has no value."""
    question: str = ""


class Wired(Camel):
    step_id: str
    title: str
    inputs: tuple[Link, ...]
    outputs: tuple[FieldSpec, ...]
    faults: tuple[str, ...]


class Wiring(Camel):
    steps: tuple[Wired, ...]
    outputs: tuple[Link, ...]
    faults: tuple[str, ...]
    """All of them, those of the steps too."""


class _Offered:
    """What a step can read, by name."""

    def __init__(self) -> None:
        self.paths: list[str] = []
        self._latest: dict[tuple[str, str], Source] = {}

    def add(self, place: str, fields: Iterable[FieldSpec]) -> None:
        for field in fields:
            source, name = Source(place=place, field=field), loosely(field.field_name)
            self._latest[place, name] = self._latest["", name] = source
            self.paths.append(str(source))

    def find(self, wanted: str) -> Source | None:
        """The latest step that has it, then the agent's input, then its context."""
        place, _, name = wanted.strip().removeprefix("{{").removesuffix("}}").strip().rpartition(".")
        return self._latest.get((place.removesuffix(".output"), loosely(name)))


def wire(definition: Definition, used: Used, catalogue: Catalogue | None = None) -> Wiring:
    """With a catalogue, the workflows that steps hold are checked too."""
    offered = _Offered()
    offered.add(CONTEXT, (FieldSpec(field_name=name, type="any") for name in (*definition.context, *CALLER)))
    offered.add(INPUT, definition.input_schema)
    steps, faults = [], list(_own_faults(definition))
    for step in definition.steps:
        steps.append(wired := _wired(step, offered, used, catalogue))
        faults += (f"Step {step.order} ({one_line(wired.title)}): {fault}" for fault in wired.faults)
        offered.add(step.step_id, wired.outputs)
    wanted, wrong = definition.output_schema or (steps[-1].outputs if steps else ()), list[str]()
    outputs = _links(wanted, definition.output_mapping, None, offered, True, wrong)
    if not faults or all(each.outputs for each in steps):  # or one unknown agent would be blamed twice
        faults += (f"The agent's output: {fault}" for fault in wrong if steps)
    return Wiring(steps=steps, outputs=outputs, faults=first_faults(faults))


def outputs_of(definition: Definition, used: Used) -> tuple[FieldSpec, ...]:
    return definition.output_schema or (_fields(definition.steps[-1], used)[1] if definition.steps else ())


def _own_faults(definition: Definition) -> Iterator[str]:
    if not definition.steps:
        yield "An agent needs at least one step."
    for name, times in Counter(step.step_id for step in definition.steps).items():
        if times > 1:
            yield f"{times} steps have the id '{name}'."
        if name in (INPUT, CONTEXT):
            yield f"'{name}' cannot be a step's id."
    for each in references(definition.context):
        if each.name not in CALLER or each.path:
            yield f"The context has {each}, and knows only {', '.join(CALLER)}."


def _wired(step: Step, offered: _Offered, used: Used, catalogue: Catalogue | None) -> Wired:
    (inputs, outputs), title = _fields(step, used), step.name
    faults: list[str] = []
    if isinstance(step, AgentStep):
        if (agent := used.get((step.agent_id, step.agent_version))) is None:
            version = f"version {step.agent_version} of an" if step.agent_version else ""
            fault = f"there is no {version} agent '{step.agent_id}' that you can see.".replace("  ", " ")
            return Wired(step_id=step.step_id, title=title or step.step_id, inputs=(), outputs=(), faults=[fault])
        title = title or agent.name
    elif isinstance(step, WorkflowStep):
        title = title or str(step.workflow.get("name") or "")
        if max(len(inputs), len(outputs)) > limits.AGENT_FIELDS:
            fault = f"its workflow may take at most {limits.AGENT_FIELDS} fields, and give as many."
            return Wired(step_id=step.step_id, title=title or step.step_id, inputs=(), outputs=(), faults=[fault])
        faults += _workflow_faults(step, inputs, catalogue) if catalogue else ()
    is_auto = step.transform_mode == "auto"
    links = _links(inputs, step.input_mapping, step.missing_fields_resolution, offered, is_auto, faults)
    return Wired(step_id=step.step_id, title=title or step.step_id, inputs=links, outputs=outputs, faults=faults)


def _fields(step: Step, used: Used) -> tuple[tuple[FieldSpec, ...], tuple[FieldSpec, ...]]:
    if isinstance(step, LlmStep):
        return step.input_schema, step.output_schema
    if isinstance(step, WorkflowStep):
        return held.inputs_of(step), held.outputs_of(step)
    agent = used.get((step.agent_id, step.agent_version))
    return ((), ()) if agent is None else (agent.input_schema, outputs_of(agent, used))


def _workflow_faults(step: WorkflowStep, inputs: Sequence[FieldSpec], catalogue: Catalogue) -> Iterator[str]:
    try:
        workflow = parse_workflow(step.workflow, dict.fromkeys(each.field_name for each in inputs), catalogue)
    except InvalidWorkflowError as error:
        yield from error.faults
        return
    if workflow.mode != "attended" or workflow.budget:
        yield "its workflow takes no 'mode' or 'budget'; those of the agent's run hold."
    for path, task in workflow.walk():
        if task.id.startswith("_") or task.item.startswith("_"):
            yield f"Task '{path}': in an agent, no name may start with '_'."
        if (task.intent or "").startswith("agent."):
            yield f"Task '{path}': use a step of the type 'agent' or 'llm' in place of {task.intent}."


def _links(
    fields: Sequence[FieldSpec],
    mapping: Mapping[str, str],
    resolutions: Mapping[str, Resolution] | None,
    offered: _Offered,
    is_auto: bool,
    faults: list[str],
) -> tuple[Link, ...]:
    """The agent's outputs have no `resolutions`."""
    remedy = "remove it" if resolutions is None else "ask"
    names, resolutions = [each.field_name for each in fields], resolutions or {}
    faults += (
        f"it has no field '{name}'.{suggest(name, names)}" for name in (*mapping, *resolutions) if name not in names
    )
    links = []
    for field in fields:
        name, resolution = field.field_name, resolutions.get(field.field_name)
        wanted = mapping.get(name, name if is_auto else None)
        source = None if wanted is None else offered.find(wanted)
        if resolution and resolution.strategy == "default":
            field = _with_default(field, resolution, faults)
        asks = resolution is not None and resolution.strategy == "ask"
        if source is None and name in mapping:
            hint = suggest(mapping[name], offered.paths)
            faults.append(f"'{name}' is mapped from '{mapping[name]}', which nothing before it gives.{hint}")
        elif source is None and field.is_needed and not asks:
            faults.append(
                f"nothing before it gives '{name}'. Map it from another field, give it a default, or {remedy}."
            )
        elif source is not None and not can_feed(source.field.type, field.type):
            faults.append(f"'{name}' is of the type {field.type}, and {source} of the type {source.field.type}.")
        otherwise = "default" if field.is_given(field.default) else "fail" if field.required else "null"
        question = (resolution.question or field.question) if resolution and asks else ""
        links.append(Link(field=field, source=source, otherwise="ask" if asks else otherwise, question=question))
    return tuple(links)


def _with_default(field: FieldSpec, resolution: Resolution, faults: list[str]) -> FieldSpec:
    if resolution.value is None:
        faults.append(f"the default for '{field.field_name}' has no value.")
        return field
    try:
        return field.model_copy(update={"default": field.converted(resolution.value)})
    except ValueError as error:
        faults.append(f"the default for {error}.")
        return field
