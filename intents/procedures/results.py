"""What a procedure's tasks leave behind, and what they hand on."""

from typing import Any, Literal

from pydantic import Field

from intents.base import Value
from intents.browser.actions import Position

Phase = Literal["action", "verification"]


class ToolResult(Value):
    intent: str
    arguments: dict[str, Any]
    output: Any = None
    error: str | None = None
    at: int
    confidence: float
    """That of locating; otherwise 1 if it worked."""


class Call(Value):
    """A tool call as it is made again. Its texts have placeholders for the data."""

    intent: str
    arguments: dict[str, Any]
    target: str = ""
    """The element to locate first."""
    optional: bool = False
    """It only got a dialog out of the way, which need not be there again."""
    was_on: bool = False
    """Whether its element was ticked, pressed or open, as the same click would otherwise do the opposite."""
    needs: str = ""
    """What it copied from the page, which must still be there."""
    digest: str = ""
    """Of a read's result, on which the calls after it were decided."""


class Finding(Value):
    """Where a kept value stands: between these two texts."""

    name: str
    before: str
    after: str


class Recorded(Value):
    calls: tuple[Call, ...] = ()
    shows: tuple[str, ...] = ()
    leads: tuple[str, ...] = ()
    """The word that stood before each of `shows`."""
    lacks: tuple[str, ...] = ()
    findings: tuple[Finding, ...] = ()


class Summary(Value):
    title: str
    phase: Phase
    passed: bool
    note: str
    confidence: float
    began: int
    ended: int


class Result(Summary):
    """One attempt at acting or verifying."""

    by: Literal["model", "recording", "both"]
    is_concluded: bool = True
    """False if something else went wrong, such as the model or the browser."""
    model_calls: int
    tools: tuple[ToolResult, ...] = ()
    kept: dict[str, str] = Field(default_factory=dict)
    address: str = ""
    screenshot: dict[str, Any] | None = None
    recorded: Recorded | None = None


class Progress(Value):
    """The context that travels from task to task, beside the procedure itself."""

    kept: dict[str, str] = Field(default_factory=dict)
    results: tuple[Summary, ...] = ()
    """The latest. `procedure.results` reads any in full."""
    tools: tuple[ToolResult, ...] = ()
    """Of the last task."""
    screenshot: Any = None
    elements: tuple[Position, ...] = ()
