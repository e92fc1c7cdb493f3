"""The parts in which two drafts differ, named for their author."""

from typing import Any

from intents.agents.definition import Definition

_WORDS = {
    "inputSchema": "inputs",
    "outputSchema": "outputs",
    "inputMapping": "sources",
    "outputMapping": "sources",
    "transformMode": "matching by name",
    "missingFieldsResolution": "defaults",
    "systemPrompt": "prompt",
    "agentId": "agent",
    "agentVersion": "version",
    "context": "fixed values",
}


def parts_of(draft: Definition) -> dict[str, Any]:
    """The order of the steps is none, as a move takes nothing from another."""
    holders = {f"step '{step.step_id}'": step.model_dump(exclude={"order", "step_id"}) for step in draft.steps}
    holders["the agent"] = draft.model_dump(exclude={"steps"})
    return {f"the {_WORDS.get(key, key)} of {who}": part for who, own in holders.items() for key, part in own.items()}


def changed_parts(before: Definition | None, after: Definition) -> list[str]:
    old, new = parts_of(before) if before else {}, parts_of(after)
    return [part for part in old | new if old.get(part) != new.get(part)]
