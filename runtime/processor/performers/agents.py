"""Running a saved agent, and the tasks that its steps become."""

from collections.abc import Mapping, Sequence
from typing import Any

from intents import limits
from intents.agents.actions import Agents, CheckFields, FindAgents, PromptModel, RunAgent, UseAgent
from intents.agents.fields import FieldSpec, checked, loosely, model_of
from intents.core import Ask
from intents.errors import PermanentError
from intents.performer import Outcome
from intents.references import as_text
from intents.wording import one_line
from roles.builtin.agents import PROMPT, agent_step
from runtime.agent.prompting import DATA_CHARACTERS
from runtime.agent.universal import Agent
from runtime.channels.users import OWNER
from runtime.ids import short_id
from runtime.processor import questions
from runtime.processor.builtin import builtin
from runtime.processor.performers.runs import starting
from runtime.processor.work import Staged, Step
from runtime.saved import records, running, shelves


@builtin(RunAgent, plannable=False, starts_runs=True)
async def run_agent(intent: RunAgent, step: Step) -> Staged:
    work, run = step.work, short_id(step.key)
    agent = await records.found(work.services.store, intent.agent, step.origin.user, to_run=True)
    found = checked(agent.input_schema, intent.input)
    wanted = {each.field_name: f"For {one_line(agent.name)}: {each.question}" for each in found.missing}
    given = _completed(step, agent.input_schema, intent.input, wanted)
    prepared = await running.prepared(work.services, run, agent, given, work.onward(), await work.clock())
    return await starting(step, run, prepared.workflow, work.outside or prepared.outside, prepared.changes)


@builtin(FindAgents, "read", output=Agents, plannable=False)
async def find_agents(intent: FindAgents, step: Step) -> Staged:
    store, user = step.work.services.store, step.origin.user
    if intent.text.strip():
        ids = await shelves.likeliest(store, user, intent.text, 2 * intent.limit)
    else:
        own, _ = await shelves.page(store, user, "lastUsedAt", "", 0, intent.limit)
        public, _ = await shelves.page(store, shelves.PUBLIC, "uses", "", 0, intent.limit)
        ids = list(dict.fromkeys([*own, *public]))
    found = (await shelves.loaded(store, ids, user, published=True))[: intent.limit]
    return Staged(Agents(agents=found), outside=any(each.author_id not in (user, OWNER) for each in found))


@builtin(CheckFields, "read", private=True)
async def check_fields(intent: CheckFields, step: Step) -> Outcome:
    return Outcome(_values(intent, step))


@builtin(UseAgent, private=True)
async def use_agent(intent: UseAgent, step: Step) -> Staged:
    if step.work.node is None or not await running.is_an_agents(step.work.services.store, step.work.node.run):
        raise PermanentError("agent.use belongs to an agent's own run. Use agent.run, or a step of the type 'agent'.")
    return Staged(_values(intent, step), changes=shelves.using(intent.agent, intent.author, await step.work.clock()))


@builtin(PromptModel, "read", private=True)
async def prompt_model(intent: PromptModel, step: Step) -> Outcome:
    values, outputs = _values(intent, step), intent.output_specs
    for name, value in values.items():
        if len(as_text(value)) > DATA_CHARACTERS:  # a typed result has no place to say that a part went unread
            raise PermanentError(f"'{name}' is longer than the {DATA_CHARACTERS:,} characters that a model is shown.")
    agent = Agent(
        step.work, inputs={PROMPT: intent.prompt, **values}, quoted=frozenset([PROMPT]), output=model_of(outputs)
    )
    text = f"Give {', '.join(each.field_name for each in outputs)}."
    answer = await agent.run(agent_step.name, text, addressed=True, scope=f"{step.name}/", depth=1)
    return Outcome(_sound(outputs, answer.model_dump(mode="json")))


def _values(intent: CheckFields, step: Step) -> dict[str, Any]:
    fields, given = intent.specs, intent.values
    if intent.is_result:
        names = {loosely(each.field_name) for each in fields}
        own = {name: each for name, each in given.items() if loosely(name) in names} if isinstance(given, dict) else {}
        if intent.are_last_tasks and isinstance(given, dict):
            ran = {task: output for task, output in given.items() if output is not None}
            given = next(iter(ran.values()), None) if len(ran) <= 1 and len(fields) == 1 else given
        given = own if own or len(fields) != 1 else {fields[0].field_name: given}
    if not isinstance(given, dict):
        raise PermanentError("'values' must be an object.")
    return _sound(fields, _completed(step, fields, given, intent.questions))


def _sound(fields: Sequence[FieldSpec], given: Mapping[str, Any]) -> dict[str, Any]:
    if (found := checked(fields, given)).faults:
        raise PermanentError(" ".join(found.faults))
    return found.values


def _completed(
    step: Step, fields: Sequence[FieldSpec], given: Mapping[str, Any], wanted: Mapping[str, str]
) -> dict[str, Any]:
    """With the user's answer for each wanted field that has no value."""
    lacking = [each for each in fields if each.field_name in wanted and given.get(each.field_name) in (None, "")]
    return {**given, **{each.field_name: _answer(step, each, wanted[each.field_name]) for each in lacking}}


def _answer(step: Step, field: FieldSpec, question: str) -> Any:
    objection = ""
    for attempt in range(limits.QUESTION_ROUNDS):
        asking = Ask(question=objection + question, confirm=field.type == "boolean")
        try:
            return field.converted(questions.ask(step.work, f"{step.name}/{field.field_name}:{attempt}", asking))
        except ValueError as error:
            objection = f"{error}. "
    raise PermanentError(objection.strip())
