"""A saved agent as a role: it takes the agent's inputs from a message."""

import re
from dataclasses import replace
from typing import Any

from pydantic import BaseModel
from pydantic_core import from_json

from intents.agents.actions import RunAgent
from intents.agents.definition import Visibility
from intents.agents.fields import Camel, FieldSpec, checked, loosely, model_of
from intents.wording import one_line
from roles import Context, Role

_PAIR = re.compile(r"(?:^|(?<=\s))([\w-]+)=")


class Card(Camel):
    """What a turn needs to know of a published agent."""

    agent_id: str
    author_id: str
    visibility: Visibility
    command: str
    name: str
    description: str
    input_schema: tuple[FieldSpec, ...]

    @property
    def inputs(self) -> type[BaseModel]:
        return model_of(self.input_schema, all_optional=True)


def as_role(card: Card, template: Role[Any, Any]) -> Role[Any, Any]:
    def match(text: str, ctx: Context) -> BaseModel | None:
        given = _without_a_model(card.input_schema, text.strip(), ctx)
        found = None if given is None else checked(card.input_schema, given)
        return None if found is None or found.wrong else card.inputs.model_validate(found.values)

    def post(values: BaseModel, ctx: Context, data: None) -> RunAgent:
        given = {name: each for name, each in values.model_dump(mode="json").items() if each not in (None, "")}
        return RunAgent(agent=card.agent_id, input=given)

    description = one_line(card.description or card.name, 120)
    return replace(
        template, name=card.command, description=description, output=card.inputs, match=match, post=post, reach="saved"
    )


def _without_a_model(fields: tuple[FieldSpec, ...], text: str, ctx: Context) -> dict[str, Any] | None:
    """After its /command: nothing, a JSON object, `name=value` pairs, or the text that is its only input."""
    if not fields:
        return {}
    if not ctx.addressed:
        return None
    names = {loosely(each.field_name) for each in fields}
    pairs = [found for found in _PAIR.finditer(text) if loosely(found[1]) in names]
    if pairs and pairs[0].start() == 0:
        ends = [*(found.start() for found in pairs[1:]), len(text)]
        return {found[1]: _unquoted(text[found.end() : end].strip()) for found, end in zip(pairs, ends, strict=True)}
    if (given := _json_object(text)) and names.issuperset(map(loosely, given)):
        return given
    if ctx.attachments:
        return None
    if not text:
        return {}
    points_back = ctx.history and re.fullmatch(r"(?:that|this|it|the above)\W*", text, re.IGNORECASE)
    return {fields[0].field_name: text} if len(fields) == 1 and not points_back else None


def _json_object(text: str) -> dict[str, Any] | None:
    try:
        return from_json(text, allow_inf_nan=False) if text.startswith("{") else None
    except ValueError:
        return None


def _unquoted(text: str) -> str:
    is_quoted = len(text) > 1 and text[0] == text[-1] and text[0] in "\"'" and text[0] not in text[1:-1]
    return text[1:-1] if is_quoted else text
