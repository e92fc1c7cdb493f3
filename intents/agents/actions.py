"""The intent types of saved agents."""

from typing import Any, Literal

from pydantic import Field

from intents import limits
from intents.agents.definition import AgentId, SavedAgent
from intents.agents.fields import FieldSpec
from intents.base import Intent, Value


class RunAgent(Intent):
    """Run a saved agent, after asking for any required input that is missing."""

    type: Literal["agent.run"] = "agent.run"
    agent: AgentId
    input: dict[str, Any] = Field(default_factory=dict)


class FindAgents(Intent):
    """Find the published agents, the user's own and public ones, that share most words with a text."""

    type: Literal["agent.find"] = "agent.find"
    text: str = ""
    limit: int = Field(default=10, ge=1, le=50)


class Agents(Value):
    agents: list[SavedAgent]


class CheckFields(Intent):
    """Check values against a list of fields, and output them with their types and defaults."""

    type: Literal["agent.fields"] = "agent.fields"
    fields: tuple[dict[str, Any], ...] = Field(max_length=limits.AGENT_FIELDS)
    values: Any
    questions: dict[str, str] = Field(default_factory=dict, description="By field: what to ask if it has no value")
    is_result: bool = Field(default=False, description="The values may be the only field's value, or hold more")
    are_last_tasks: bool = Field(default=False, description="The values are outputs by task, null where it was skipped")

    @property
    def specs(self) -> list[FieldSpec]:
        return _specs(self.fields)


class UseAgent(CheckFields):
    """Check the input of an agent that is another's step, and count its use."""

    type: Literal["agent.use"] = "agent.use"  # type: ignore[assignment]
    agent: AgentId
    author: str


class PromptModel(CheckFields):
    """Have a model turn these values into other fields, as a prompt says."""

    type: Literal["agent.llm"] = "agent.llm"  # type: ignore[assignment]
    prompt: str
    outputs: tuple[dict[str, Any], ...] = Field(max_length=limits.AGENT_FIELDS)

    @property
    def output_specs(self) -> list[FieldSpec]:
        return _specs(self.outputs)


IN_PLAIN_WORDS = {"agent.fields": "checks fields", "agent.use": "checks fields", "agent.llm": "asks a model"}
"""The tasks that an agent compiles to, for people who never wrote them."""


def _specs(fields: tuple[dict[str, Any], ...]) -> list[FieldSpec]:
    """They were checked when they were saved, and those of a workflow may have any name."""
    return [FieldSpec.model_construct(**each) for each in fields]
