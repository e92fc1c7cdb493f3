"""Roles that are reached by a /command alone and never call a model."""

import re

from intents.core import ForgetDestinations, ReadStatus, ReadUsage, StartAfresh, SteerRuns, Stop
from roles import Context, Role


def list_roles(text: str, ctx: Context, data: None) -> str:
    def listed(*reaches: str) -> list[str]:
        return [
            f"- `/{role.name}` {role.description}" for role in ctx.catalogue.roles.values() if role.reach in reaches
        ]

    return "\n".join(
        [
            "Say what you need, or pick a role with its command:",
            "",
            *listed("routed", "saved"),
            "",
            "These are commands only:",
            "",
            *listed("command"),
            "- `/answer` Answer a waiting question, or list them",
            "",
            "In a chat app, `!` does for `/`. Only a line that starts with a tick confirms that something happened.",
        ]
    )


help_ = Role(name="help", description="List what I can do", post=list_roles, reach="command")

status = Role(
    name="status",
    description="Show what is running and waiting",
    post=lambda text, ctx, data: ReadStatus(),
    reach="command",
    urgent=True,
)
new = Role(
    name="new",
    description="Start afresh: models see nothing that was said here before",
    post=lambda text, ctx, data: StartAfresh(),
    reach="command",
)
usage = Role(
    name="usage",
    description="Show what model calls have cost; add a number of days if you like",
    post=lambda text, ctx, data: ReadUsage(
        days=min(int(days[0]), 400) if (days := re.search("[1-9][0-9]{0,5}", text)) else 30
    ),
    reach="command",
)
pause = Role(
    name="pause",
    description="Pause your semi-attended runs here between their tasks",
    post=lambda text, ctx, data: SteerRuns(action="pause", run=text),
    reach="command",
    urgent=True,
)
resume = Role(
    name="resume",
    description="Let your paused runs go on",
    post=lambda text, ctx, data: SteerRuns(action="resume", run=text),
    reach="command",
)
ask_again = Role(
    name="ask-again",
    description="Forget your answers about addresses, links and paths from outside, and about plans",
    post=lambda text, ctx, data: ForgetDestinations(),
    reach="command",
)
stop = Role(
    name="stop",
    description="Stop what you have going in this conversation",
    post=lambda text, ctx, data: Stop(),
    reach="command",
    urgent=True,
)
