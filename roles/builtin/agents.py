"""The roles behind saved agents."""

from intents import HandOver
from intents.agents.actions import Agents, FindAgents, RunAgent
from intents.wording import one_line, suggest
from roles import Context, PromptFile, Read, Role

PROMPT = "_prompt"
"""The input that holds a step's prompt. No field can be called so."""

agent_step = Role(
    name="agent-step",
    description="Do one step of a saved agent",
    prompt=PromptFile(beside=__file__, values=lambda ctx: {"prompt": str(ctx.inputs.get(PROMPT, ""))}),
    post=lambda output, ctx, data: (),
    history=False,
    reach="internal",
)

agent_input = Role(
    name="agent-input",
    description="Take a saved agent's inputs from a message",
    prompt=PromptFile(beside=__file__),
    returns=[RunAgent],
    reach="internal",
)
"""Each agent's own role is made from this one."""


async def pre(ctx: Context, read: Read) -> Agents:
    found: Agents = Agents(agents=[]) if ctx.text.startswith("/") else await read(FindAgents(text=ctx.text, limit=20))
    return found


def post(text: str, ctx: Context, found: Agents) -> str | HandOver:
    if text.startswith("/"):  # how a schedule reaches an agent, which no worker has as a role of its own
        name, *rest = text[1:].split(maxsplit=1) or [""]
        saved = [role.name for role in ctx.catalogue.roles.values() if role.reach == "saved"]
        if name not in saved:
            return f"✗ There is no agent /{one_line(name)}.{suggest(name, saved)}"
        return HandOver(role=name, text=rest[0] if rest else " ")
    if not found.agents:
        return f"No published agent {'has those words' if text else 'is yours or public'}. Make one with /builder."
    return "\n".join(
        f"- `/{each.command}` {one_line(each.description or each.name, 120)}"
        + (f" Takes: {', '.join(field.field_name for field in each.input_schema)}." if each.input_schema else "")
        + ("" if each.author_id == ctx.user else f" (by {one_line(each.author_name, 40)})")
        for each in found.agents
    )


agents = Role(
    name="agents",
    description="List the saved agents that you can use; add words to search",
    pre=pre,
    post=post,
    reach="command",
)
