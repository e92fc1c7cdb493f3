from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Generic, Literal, cast

from pydantic import BaseModel
from typing_extensions import TypeVar

from intents.base import Intent
from intents.budget import Budget
from intents.catalogue import Reach
from roles.context import Context, Read

Output = TypeVar("Output", bound=BaseModel | str, default=str)
Data = TypeVar("Data", default=None)

Returned = str | Intent | Iterable[str | Intent]
Tier = Literal["fast", "strong"]


@dataclass(frozen=True, kw_only=True)
class PromptFile:
    """The prompt is the highest version of `prompts/ROLE-1.2.3.md`, in the folder of the file named by `beside`."""

    beside: str
    values: Callable[[Context], Mapping[str, str]] | None = None
    """What to put in for each `$name` in it."""


@dataclass(frozen=True, kw_only=True)
class Role(Generic[Output, Data]):
    """How to handle one kind of request: `pre`, then `match` or the model, then `post`."""

    name: str
    description: str
    """One line, from which the router and the planner decide whether to use the role."""
    prompt: str | PromptFile | Callable[[Context], str] | None = None
    """A role with no prompt never calls a model. If it has no `match` either, its output is its text."""
    output: type[Output] = cast(Any, str)  # noqa: RUF009
    choices: Callable[[Context], Mapping[str, Sequence[str] | None]] | None = None
    """For text fields of the output, by name or `Model.name`: the only values that may be written. None hides one."""
    demonstrations: Callable[[Context], Sequence[tuple[str, str]]] | None = None
    """Requests with good answers, shown as earlier turns. A small model follows these better than a prompt's."""
    match: Callable[[str, Context], Output | None] | None = None
    """Gives the model's output without the model, if the whole text is understood. Pure."""
    pre: Callable[[Context, Read], Awaitable[Data]] | None = None
    """Reads what the model and `post` need."""
    known: Callable[[Data], Output | None] | None = None
    """Gives the model's output without the model, if `pre` has found it, as in a cache. Pure."""
    brief: Callable[[Data], str] | None = None
    """Words `pre`'s result as part of the prompt. Only for text that may give instructions."""
    show: Callable[[Data], Any] | None = None
    """What the model sees of `pre`'s result as data. By default all of it, or with a `brief` none."""
    post: Callable[[Output, Context, Data], Returned] | None = None
    """Turns the output into text and intents. Pure. Without one, the output is the reply."""
    tools: Sequence[type[Intent] | str] = ()
    """The intent types that the model may call."""
    returns: Sequence[type[Intent] | str] | None = None
    """The intent types that `post` may return or put in a workflow. By default, those in its return annotation."""
    budget: Budget | None = None
    """For one run of the role."""
    tier: Tier = "fast"
    max_tokens: int = 4096
    history: bool | Literal["inside"] = True
    """Whether the model is shown the conversation so far. "inside" leaves out replies that hold outside text."""
    examples: Sequence[str] = ()
    """Requests that this role is for. The router is shown the first."""
    on: Sequence[str] = ()
    """The events that it runs on, such as "run.finished" or "webhook.*". It finds the event in `ctx.event`."""
    reach: Reach = "routed"
    urgent: bool = False
    """Its /command does not wait for the conversation's running turn."""
    draft: Callable[[str], str] | None = None
    """What to show of a text answer while it streams. A role with a `post` shows nothing by default."""
    version: str = "1.0.0"
    """Of its prompt. A prompt file has its own."""
    if_failed: str = ""
    """Added to the error of a turn that fails in this role, to say what the user can do."""
