"""What an author writes, and what the daemon adds to it."""

from datetime import datetime
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, StringConstraints, field_validator

from intents import limits
from intents.agents.fields import Authored, FieldName, Schema

Visibility = Literal["private", "public"]
Status = Literal["draft", "published"]
StepId = Annotated[str, Field(pattern=r"^[^\W_][\w-]*$", max_length=40)]
AgentId = Annotated[str, Field(pattern=r"^[\w-]+$", max_length=40)]
Version = Annotated[int, Field(ge=1, le=1_000_000)]
Mapped = Annotated[dict[FieldName, Annotated[str, Field(max_length=120)]], Field(max_length=limits.AGENT_FIELDS)]


def _as_resolution(given: Any) -> Any:
    """Also "ask", and {"default": VALUE}."""
    if isinstance(given, str):
        return {"strategy": given}
    if isinstance(given, dict) and given.keys() == {"default"}:
        return {"strategy": "default", "value": given["default"]}
    return given


class Resolution(Authored):
    strategy: Literal["default", "ask"]
    value: Any = None
    question: str = Field(default="", max_length=500)


class _Step(Authored):
    step_id: StepId
    order: int = 0
    name: str = Field(default="", max_length=80)
    transform_mode: Literal["auto", "manual"] = "auto"
    input_mapping: Mapped = Field(default_factory=dict)
    """For each of the step's inputs: `STEP.field`, `input.field`, `context.name`, or a field's name."""
    missing_fields_resolution: dict[FieldName, Annotated[Resolution, BeforeValidator(_as_resolution)]] = Field(
        default_factory=dict, max_length=limits.AGENT_FIELDS
    )


class LlmStep(_Step):
    type: Literal["llm"] = "llm"
    system_prompt: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=20_000)]
    input_schema: Schema = ()
    output_schema: Schema = Field(min_length=1)


class AgentStep(_Step):
    type: Literal["agent"] = "agent"
    agent_id: AgentId
    agent_version: Version | None = None
    """Saving pins it to the latest published version."""


class WorkflowStep(_Step):
    type: Literal["workflow"] = "workflow"
    workflow: dict[str, Any]
    input_schema: Schema = ()
    """By default, what the workflow reads from its `input`."""
    output_schema: Schema = ()
    """By default, the keys of the workflow's `output`, or else `result`."""


Step = Annotated[LlmStep | AgentStep | WorkflowStep, Field(discriminator="type")]


class Definition(Authored):
    """Only its shape is sure. `wiring.faults` decides whether it can run."""

    name: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=80)]
    description: str = Field(default="", max_length=500)
    visibility: Visibility = "private"
    input_schema: Schema = ()
    output_schema: Schema = ()
    """By default, that of the last step."""
    output_mapping: Mapped = Field(default_factory=dict)
    context: dict[FieldName, Any] = Field(default_factory=dict, max_length=limits.AGENT_FIELDS)
    steps: tuple[Step, ...] = Field(max_length=limits.AGENT_STEPS)

    @field_validator("steps", mode="before")
    @classmethod
    def _with_ids(cls, steps: Any) -> Any:
        if not isinstance(steps, list) or len(steps) > limits.AGENT_STEPS:
            return steps
        taken = [step.get("stepId", step.get("step_id")) if isinstance(step, dict) else None for step in steps]
        free = (name for number in range(1, 2 * len(steps) + 1) if (name := f"step{number}") not in taken)
        return [
            step | {"stepId": next(free)} if isinstance(step, dict) and name is None else step
            for step, name in zip(steps, taken, strict=True)
        ]

    @field_validator("steps")
    @classmethod
    def _in_order(cls, steps: tuple[Step, ...]) -> tuple[Step, ...]:
        """`order` decides where every step has one, and otherwise the list does."""
        if all("order" in step.model_fields_set for step in steps):
            steps = tuple(sorted(steps, key=lambda step: step.order))
        return numbered(steps)

    @property
    def definition(self) -> "Definition":
        """Without what a subclass adds."""
        return Definition.model_construct(**{name: getattr(self, name) for name in Definition.model_fields})

    def with_steps(self, steps: tuple[Step, ...] | list[Step]) -> "Definition":
        return self.model_copy(update={"steps": numbered(steps)})


def numbered(steps: tuple[Step, ...] | list[Step]) -> tuple[Step, ...]:
    return tuple(step.model_copy(update={"order": order}) for order, step in enumerate(steps, 1))


class SavedAgent(Definition):
    """One version of an agent."""

    agent_id: str
    version: int
    author_id: str
    author_name: str
    status: Status
    published_version: int | None = None
    """The version that runs when none is named."""
    command: str | None = None
    """Its /command in chat, once it has been published."""
    call_count: int
    last_used_at: datetime | None = None
    created_at: datetime
    updated_at: datetime

    def is_open_to(self, user: str) -> bool:
        return self.author_id == user or self.visibility == "public"


Used = dict[tuple[str, int | None], SavedAgent]
"""The agents that a definition's steps lead to, by the id and version that the steps give."""
