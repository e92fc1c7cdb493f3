"""The intents that steer a turn or a task."""

from collections.abc import Iterable
from typing import Any, Literal

from pydantic import Field

from intents.base import Intent


class Notify(Intent):
    """Tell the user something, in the conversation that asked."""

    type: Literal["notify"] = "notify"
    text: str = Field(min_length=1)


class Ask(Intent):
    """Ask the user a question and wait for the answer."""

    type: Literal["ask"] = "ask"
    question: str = Field(min_length=1)
    choices: tuple[str, ...] = Field(default=(), description="The only answers accepted; none means free text")
    confirm: bool = Field(default=False, description="Ask for yes or no; a task then outputs true or false")


class Revise(Intent):
    """Send the model's answer back to it, once, with what was wrong."""

    type: Literal["revise"] = "revise"
    faults: tuple[str, ...] = Field(min_length=1)
    reason: str = Field(default="", pattern=r"^[a-z_]{0,30}$", description="What the metrics count it under")

    def __init__(self, faults: str | Iterable[str], **fields: Any) -> None:
        super().__init__(**fields | {"faults": (faults,) if isinstance(faults, str) else tuple(faults)})


class HandOver(Intent):
    """Let another role answer, as part of the same turn."""

    type: Literal["hand_over"] = "hand_over"
    role: str
    text: str | None = Field(default=None, description="What the role is asked; the same text if left out")


class Expect(Intent):
    """Have the user's next message here go to a role, unless it is a command, an answer or another role's match."""

    type: Literal["expect"] = "expect"
    role: str | None = Field(description="None ends an earlier expectation")
    only_matches: bool = Field(default=False, description="Take only what the role's `match` understands")


class Stop(Intent):
    """Stop the user's turns, runs and questions in this conversation."""

    type: Literal["stop"] = "stop"


class StartAfresh(Intent):
    """Show models nothing of this conversation so far."""

    type: Literal["conversation.new"] = "conversation.new"


class ReadStatus(Intent):
    """Say what the user has going, and how the daemon is."""

    type: Literal["status"] = "status"


class SteerRuns(Intent):
    """Pause the user's semi-attended runs in this conversation, or let them go on."""

    type: Literal["runs.steer"] = "runs.steer"
    action: Literal["pause", "resume"]
    run: str = Field(default="", description="Only this one")


class ReadUsage(Intent):
    """Say what model calls have cost."""

    type: Literal["usage"] = "usage"
    days: int = Field(default=30, ge=1, le=400)


class ForgetDestinations(Intent):
    """Forget the user's answers about recipients, URLs and paths from outside, so that they are asked again."""

    type: Literal["destinations.forget"] = "destinations.forget"


class DataValue(Intent):
    """Output a value."""

    type: Literal["data.value"] = "data.value"
    value: Any
