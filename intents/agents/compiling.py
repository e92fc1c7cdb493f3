"""Turns an agent into an ordinary workflow, with one task for each step.

The tasks that are added have ids that start with '_' and their depth, so that they hide no step and no outer one.
"""

from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import Any

from intents import limits
from intents.agents import held
from intents.agents.definition import AgentStep, Definition, LlmStep, SavedAgent, Step, Used, WorkflowStep
from intents.agents.fields import FieldSpec
from intents.agents.wiring import CONTEXT, Link, Wired, wire
from intents.errors import InvalidWorkflowError
from intents.references import literal, pointing, resolve
from intents.workflow import INPUT, Dependency, Task, WorkflowIntent


def compile_agent(
    definition: Definition, used: Used, values: Mapping[str, Any], caller: Mapping[str, str]
) -> WorkflowIntent:
    """For a definition with no faults, and values that have been checked."""
    graph = _Compiler(used, caller).graph(definition, INPUT, 0, [])
    return graph.model_copy(update={"name": definition.name, "input": dict(values)})


def input_node(step: Step) -> str:
    """The one that checks the input of a step of the outermost agent."""
    return step.step_id if isinstance(step, LlmStep) else f"{step.step_id}/_1_in"


def asking_task(step: str, depth: int = 0) -> str:
    return f"_{depth}_ask_{step}"


def held_workflows(
    definition: Definition, used: Used, within: str = "", depth: int = 1
) -> Iterator[tuple[SavedAgent, str]]:
    """Each workflow of an agent that it uses: that agent, and how the paths of the workflow's tasks start."""
    for step in definition.steps:
        if isinstance(step, AgentStep):
            agent, path = used[step.agent_id, step.agent_version], f"{within}{step.step_id}/"
            holders = (each for each in agent.steps if isinstance(each, WorkflowStep))
            yield from ((agent, f"{path}{each.step_id}/{_holding_task(depth + 1)}/") for each in holders)
            yield from held_workflows(agent, used, path, depth + 1)


def _holding_task(depth: int) -> str:
    return f"_{depth}_do"


class _Compiler:
    def __init__(self, used: Used, caller: Mapping[str, str]) -> None:
        self._used, self._caller = used, caller
        self._steps = self._bytes = 0

    def graph(self, definition: Definition, inputs: str, depth: int, tasks: list[Task]) -> WorkflowIntent:
        self._count(definition)
        wiring = wire(definition, self._used)
        context = resolve(definition.context, self._caller) | dict(self._caller)

        def values(links: Sequence[Link]) -> dict[str, Any]:
            sources = {link.field.field_name: link.source for link in links if link.source}
            return {
                name: literal(context[each.field.field_name])
                if each.place == CONTEXT
                else pointing(inputs if each.place == INPUT else each.place, each.field.field_name)
                for name, each in sources.items()
            }

        for step, wired in zip(definition.steps, wiring.steps, strict=True):
            given = values(wired.inputs)
            if asked := [link for link in wired.inputs if link.otherwise == "ask"]:
                name, questions = (
                    asking_task(step.step_id, depth),
                    {each.field.field_name: each.question for each in asked},
                )
                arguments = _checking(asked, values(asked)) | {"questions": literal(questions)}
                tasks.append(
                    Task(id=name, name=f"Ask for {', '.join(questions)}", intent="agent.fields", args=arguments)
                )
                given |= {field: pointing(name, field) for field in questions}
            tasks.append(self._task(step, wired, _checking(wired.inputs, given), depth + 1))
        result = _checking(wiring.outputs, values(wiring.outputs))
        return _chain([*tasks, Task(id=f"_{depth}_out", name="Check the result", intent="agent.fields", args=result)])

    def _task(self, step: Step, wired: Wired, arguments: dict[str, Any], depth: int) -> Task:
        if isinstance(step, LlmStep):
            arguments |= {"prompt": literal(step.system_prompt), "outputs": _written(wired.outputs)}
            return Task(id=step.step_id, name=wired.title, intent="agent.llm", args=arguments)
        first = Task(id=f"_{depth}_in", name="Check the input", intent="agent.fields", args=arguments)
        if isinstance(step, AgentStep):
            agent = self._used[step.agent_id, step.agent_version]
            arguments |= {"agent": agent.agent_id, "author": agent.author_id}
            first = first.model_copy(update={"intent": "agent.use", "args": arguments})
            return Task(id=step.step_id, name=wired.title, workflow=self.graph(agent, first.id, depth, [first]))
        embedded = held.embedded(step, first.id)
        work = Task(id=_holding_task(depth), name=wired.title, workflow=embedded)
        result = {"fields": _written(wired.outputs), "values": pointing(work.id), "is_result": True}
        result["are_last_tasks"] = step.workflow.get("output") is None and isinstance(embedded.output, dict)
        last = Task(id=f"_{depth}_out", name="Check the result", intent="agent.fields", args=result)
        return Task(id=step.step_id, name=wired.title, workflow=_chain([first, work, last]))

    def _count(self, definition: Definition) -> None:
        """Twenty steps of twenty steps of twenty are cheap to save, and must not be built."""
        self._steps += len(definition.steps)
        self._bytes += len(definition.model_dump_json())
        if self._steps > limits.AGENT_STEPS_IN_ALL or self._bytes > limits.WORKFLOW_BYTES:
            most = f"{limits.AGENT_STEPS_IN_ALL} steps and {limits.WORKFLOW_BYTES // limits.MB} MB"
            raise InvalidWorkflowError([f"With the agents that it uses, an agent may have at most {most}."], "agent")


def _checking(links: Sequence[Link], values: dict[str, Any]) -> dict[str, Any]:
    return {"fields": _written([link.field for link in links]), "values": values}


def _written(fields: Sequence[FieldSpec]) -> Any:
    return literal([each.model_dump(exclude_defaults=True) for each in fields])


def _chain(tasks: list[Task]) -> WorkflowIntent:
    edges = (Dependency(source=source.id, target=target.id) for source, target in pairwise(tasks))
    return WorkflowIntent(tasks=tuple(tasks), dependencies=tuple(edges), output=pointing(tasks[-1].id))
