"""The baseline: a role whose model writes the graph itself. The evaluation copies it into a roles folder."""

import json
from string import Template
from typing import Annotated, Any

from pydantic import BaseModel, Field

from intents import Revise, WorkflowIntent
from intents.catalogue import IntentType, RoleType
from intents.errors import InvalidWorkflowError
from intents.parsing import parse_workflow
from intents.wording import one_line
from roles import Context, Role

NAME = "direct"
PROMPT = Template("""Split the request into as few steps as it needs. Do not do the steps yourself.
A step's 'use' is a role, with an instruction as its 'ask':
$roles
or an action, with a JSON object of its arguments as its 'ask':
$actions
A step is given the results of the steps in its 'after'. In an 'ask', {{id}} or {{id.field}} stands for a result.
With 'each': '{{id.field}}' a step runs once per {{item}} of that list.
The last step's result goes to the user.
The data.* actions take 'rows', such as "{{id.rows}}", and give {"rows": [...]}. A filter is {"field", "op", "value"},
and a measure {"name", "function", "field"}.""")


class Step(BaseModel):
    # Every list and string is bounded: a small model otherwise writes on until it runs out of tokens.
    id: str = Field(max_length=30)
    name: str = Field(max_length=60)
    use: str = Field(max_length=64)
    ask: str = Field(max_length=1000)
    after: list[Annotated[str, Field(max_length=30)]] = Field(max_length=20)
    each: str | None = Field(default=None, max_length=80)


class Plan(BaseModel):
    name: str = Field(max_length=60)
    steps: list[Step] = Field(min_length=1, max_length=20)


def _demonstration(request: str, name: str, table: str, *steps: tuple[str, dict[str, Any]]) -> tuple[str, str]:
    chain = [Step(id="s0", name=f"Read {table}", use="files.read_table", ask=f'{{"path":"{table}"}}', after=[])]
    for number, (use, arguments) in enumerate(steps, 1):
        ask = json.dumps({"rows": f"{{{{s{number - 1}.rows}}}}", **arguments}, separators=(",", ":"))
        chain.append(Step(id=f"s{number}", name=name, use=use, ask=ask, after=[f"s{number - 1}"]))
    return request, Plan(name=name, steps=chain).model_dump_json(exclude_none=True)


# The same requests as the compiler's model is shown.
_DEMONSTRATIONS = [
    _demonstration(
        "give me the dish and price of everything in menu.csv",
        "Dishes and prices",
        "menu.csv",
        ("data.select", {"fields": ["dish", "price"]}),
    ),
    _demonstration(
        "the 5 oldest trees in park.csv",
        "Oldest trees",
        "park.csv",
        ("data.sort", {"by": ["age"], "descending": True}),
        ("data.limit", {"count": 5}),
    ),
    _demonstration(
        "average score by class in q.csv",
        "Scores by class",
        "q.csv",
        ("data.aggregate", {"by": ["class"], "measures": [{"name": "m", "function": "average", "field": "score"}]}),
    ),
    _demonstration(
        "which cars in fleet.csv have over 4 seats?",
        "Large cars",
        "fleet.csv",
        ("data.filter", {"where": [{"field": "seats", "op": ">", "value": "4"}]}),
    ),
    _demonstration(
        "list the books in shelf.csv whose language is Dutch",
        "Dutch books",
        "shelf.csv",
        ("data.filter", {"where": [{"field": "language", "op": "is", "value": "Dutch"}]}),
    ),
]


def _usable(ctx: Context) -> tuple[list[RoleType], list[IntentType]]:
    roles = [role for role in ctx.catalogue.roles.values() if role.reach == "routed" and role.name != "planning"]
    return roles, [kind for kind in ctx.catalogue.intents.values() if kind.plannable]


def choices(ctx: Context) -> dict[str, list[str]]:
    roles, intents = _usable(ctx)
    return {"use": [role.name for role in roles] + [kind.name for kind in intents]}


def values(ctx: Context) -> dict[str, str]:
    roles, intents = _usable(ctx)
    return {
        "roles": "\n".join(f"- {role.name}: {one_line(role.description)}" for role in roles),
        "actions": "\n".join(f"- {k.name}({', '.join(k.parameters)}): {one_line(k.description)}" for k in intents),
    }


def post(plan: Plan, ctx: Context, data: None) -> WorkflowIntent | Revise:
    faults: list[str] = []
    workflow = {
        "name": plan.name,
        "tasks": [_task(step, ctx, faults) for step in plan.steps],
        "dependencies": [{"source": source, "target": step.id} for step in plan.steps for source in step.after],
    }
    try:
        parsed = parse_workflow(workflow, {}, ctx.catalogue)
    except InvalidWorkflowError as error:
        return Revise([*faults, *error.faults])
    return Revise(faults) if faults else parsed


def _task(step: Step, ctx: Context, faults: list[str]) -> dict[str, Any]:
    task: dict[str, Any] = {"id": step.id, "name": step.name} | ({"each": step.each} if step.each else {})
    if step.use == NAME:
        faults.append(f"Step '{step.id}' cannot use {NAME}.")
    if ctx.catalogue.intent(step.use) is None and ("." not in step.use or step.use in ctx.catalogue.roles):
        return task | {"role": step.use, "description": step.ask}
    try:
        return task | {"intent": step.use, "args": json.loads(step.ask or "{}")}
    except json.JSONDecodeError:
        faults.append(f"Step '{step.id}' uses an action, so its 'ask' must be a JSON object. For text, use a role.")
        return task | {"intent": step.use}


direct = Role(
    name=NAME,
    description="Do a job of several steps, or one that needs files or other services",
    prompt=lambda ctx: PROMPT.substitute(values(ctx)),
    output=Plan,
    choices=choices,
    demonstrations=lambda ctx: _DEMONSTRATIONS,
    post=post,
    returns=["*"],
    history="inside",  # so that nothing fetched can add a task
    tier="strong",
    max_tokens=8192,
    reach="command",
)
