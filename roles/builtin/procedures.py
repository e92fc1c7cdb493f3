"""/procedure, and the four roles that act and verify. A procedure adds its own tools to theirs."""

from collections.abc import Sequence
from typing import Annotated

from pydantic import BaseModel, Field

from intents import Budget, Intent
from intents.browser.actions import Click, Locate, OpenPage, Press, ReadBrowser, Screenshot, Scroll, Select, Type
from intents.procedures.actions import ListProcedures, ReadResults, RunProcedure
from intents.procedures.definition import read_procedure
from intents.procedures.fields import refusal
from intents.procedures.structured import ENDINGS, structure_of
from roles import Context, PromptFile, Role
from roles.role import Tier

Quotes = Annotated[list[Annotated[str, Field(max_length=200)]], Field(max_length=8)]

_LOOKING = (ReadBrowser, Screenshot)
_ACTING = (*_LOOKING, Locate, OpenPage, Click, Type, Press, Select, Scroll)


class Kept(BaseModel):
    name: str = Field(min_length=1, max_length=60)
    value: str = Field(min_length=1, max_length=500)


class Acted(BaseModel):
    note: str = Field(max_length=500, description="What you did, or what stood in the way")
    keep: list[Kept] = Field(default=[], max_length=10)
    done: bool
    confidence: float = Field(ge=0, le=1)


class Verdict(BaseModel):
    note: str = Field(max_length=500, description="What you found")
    shows: Quotes = Field(default=[], description="Exact texts whose presence proves it")
    lacks: Quotes = Field(default=[], description="Exact texts whose absence proves it")
    keep: list[Kept] = Field(default=[], max_length=10)
    passed: bool
    confidence: float = Field(ge=0, le=1)


def _role(
    name: str, description: str, output: type[BaseModel], tools: Sequence[type[Intent]], tier: Tier, budget: Budget
) -> Role[BaseModel, None]:
    return Role(
        name=name,
        description=description,
        prompt=PromptFile(beside=__file__),
        output=output,
        post=lambda output, ctx, data: (),
        tools=tools,
        tier=tier,
        budget=budget,
        max_tokens=2048,
        reach="internal",
    )


precondition_action = _role(
    "precondition-action",
    "Bring about a procedure's precondition",
    Acted,
    _ACTING,
    "fast",
    Budget(tool_calls=40, dollars=0.5, seconds=600),
)
precondition_verification = _role(
    "precondition-verification",
    "Check a procedure's precondition",
    Verdict,
    _LOOKING,
    "fast",
    Budget(tool_calls=10, dollars=0.25, seconds=300),
)
step_action = _role(
    "step-action",
    "Do one step of a procedure",
    Acted,
    (*_ACTING, ReadResults),
    "strong",
    Budget(tool_calls=30, dollars=1, seconds=600),
)
step_verification = _role(
    "step-verification",
    "Check the result of one step of a procedure",
    Verdict,
    (*_LOOKING, ReadResults),
    "strong",
    Budget(tool_calls=10, dollars=0.5, seconds=300),
)


def post(text: str, ctx: Context, data: None) -> RunProcedure | ListProcedures:
    if attached := next((each for each in ctx.attachments if each.text), None):
        if attached.trouble:
            raise refusal(f"Steps may be missing from {attached.name}: {attached.trouble}")
        written = structure_of(attached.text) if attached.name.lower().endswith(ENDINGS) else attached.text
        return RunProcedure(procedure=read_procedure(written, attached.name.rpartition(".")[0]))
    if not text:
        return ListProcedures()
    is_a_name = "\n" not in text and len(text) <= 80 and "://" not in text and "1. " not in text
    return RunProcedure(procedure=text if is_a_name else read_procedure(text, "Procedure"))


procedure = Role(
    name="procedure",
    description="Run fixed steps, each verified, as in a browser; or run one again by its name",
    post=post,
    reach="command",
)
