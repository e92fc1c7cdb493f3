"""The message that sends a model's answer back to it: written for the model, and read again by its stand-ins."""

from collections.abc import Sequence

from runtime.models.base import Request, UserText

_OPENING = "That answer cannot be used:\n"


def objecting(faults: Sequence[str]) -> UserText:
    listed = "\n".join(f"- {fault}" for fault in faults)
    return UserText(f"{_OPENING}{listed}\nGive the whole answer again, corrected.")


def objection(request: Request) -> str | None:
    """What was wrong with the model's last answer, if this request sends that back."""
    last = request.messages[-1]
    if isinstance(last, UserText) and last.text.startswith(_OPENING):
        return " ".join(line.removeprefix("- ") for line in last.text.splitlines()[1:-1])
    return None
