"""A draft in words for its author, and as data for a model."""

from collections.abc import Iterable, Sequence
from typing import Any

from intents.agents.definition import Definition, LlmStep, SavedAgent, Used
from intents.agents.fields import FieldSpec
from intents.agents.wiring import Wiring, outputs_of
from intents.wording import clip, one_line

NEXT = 'Tell me what to change, or say "save" or "publish".'
UNCHANGED = "I have not changed the draft"

_KINDS = {"llm": "a model", "agent": "an agent", "workflow": "a workflow"}
_FAULTS_SHOWN = 10


def in_words(draft: Definition, wiring: Wiring) -> str:
    lines = [
        f'Draft of "{one_line(draft.name)}" ({draft.visibility}). {one_line(draft.description, 300)}'.strip(),
        f"It takes {_names(draft.input_schema)}, and gives {_names(link.field for link in wiring.outputs)}.",
        "",
    ]
    for step, wired in zip(draft.steps, wiring.steps, strict=True):
        passes = f"{_names(link.field for link in wired.inputs)} → {_names(wired.outputs)}"
        prompt = f' Prompt: "{one_line(step.system_prompt, 160)}"' if isinstance(step, LlmStep) else ""
        lines.append(f"{step.order}. {one_line(wired.title)} ({_KINDS[step.type]}): {passes}.{prompt}")
    return "\n".join([*lines, "", listed("It cannot run yet:", wiring.faults) if wiring.faults else NEXT])


def listed(heading: str, faults: Sequence[str]) -> str:
    return "\n".join([heading, *(f"- {one_line(fault, 300)}" for fault in faults[:_FAULTS_SHOWN])])


def refused(faults: Sequence[str], is_design: bool) -> str:
    if not is_design:
        return listed(f"{UNCHANGED}:", faults)
    return listed("I could not make a design that works:", faults) + '\n\nSay "try again", or tell me what to change.'


def overtaken(parts: Sequence[str]) -> str:
    heading = f"{UNCHANGED}, because this was edited elsewhere after you wrote:"
    return listed(heading, parts) + "\n\nTell me again if you still want the change."


def as_receipt(agent: SavedAgent) -> str:
    which = f'"{one_line(agent.name)}", version {agent.version}'
    if agent.status == "draft":
        return f"Saved {which}, as a draft. Publish it to use it in chat."
    who = "It is in the marketplace" if agent.visibility == "public" else "It is private"
    return f"Saved and published {which}. {who}. Use it with `/{agent.command}`."


def draft_as_data(draft: Definition, wiring: Wiring) -> dict[str, Any]:
    steps = [
        {"number": step.order, "id": step.step_id, "name": wired.title, "kind": step.type}
        | ({"prompt": clip(step.system_prompt, 1500)} if isinstance(step, LlmStep) else {})
        | {"takes": _typed(link.field for link in wired.inputs), "gives": _typed(wired.outputs)}
        | ({"sources": step.input_mapping} if step.input_mapping else {})
        for step, wired in zip(draft.steps, wiring.steps, strict=True)
    ]
    fields = {"takes": _typed(draft.input_schema), "gives": _typed(link.field for link in wiring.outputs)}
    return {"name": draft.name, "description": draft.description, **fields, "steps": steps, "faults": wiring.faults}


def agent_as_data(agent: SavedAgent, used: Used) -> dict[str, Any]:
    fields = {"takes": _typed(agent.input_schema), "gives": _typed(outputs_of(agent, used))}
    return {"id": agent.agent_id, "name": agent.name, "description": one_line(agent.description, 200), **fields}


def _names(fields: Iterable[FieldSpec]) -> str:
    return ", ".join(f"`{each.field_name}`" for each in fields) or "nothing"


def _typed(fields: Iterable[FieldSpec]) -> dict[str, str]:
    return {each.field_name: each.type + ("" if each.is_needed else ", optional") for each in fields}
