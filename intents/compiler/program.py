"""The intermediate form: exact intent types and arguments, but as yet no ids, references, loops or conditions."""

from typing import Any, Literal

from intents.base import Value


class Use(Value):
    """Stands in an argument for something that is only known when the workflow runs."""

    what: Literal["rows", "data", "content", "row", "cell", "input"]
    """A result's rows; a result, be it rows or text; a result as `Operation.content` says; the row of a fan-out;
    one of that row's cells; an input."""
    name: str = ""


class Words(Value):
    """Stands in an argument for one text made of these."""

    parts: tuple[str | Use, ...]


class Content(Value):
    """How an operation takes the results that it delivers."""

    form: Literal["text", "file", "bytes", "values", "rows", "record"]
    format: str
    fields: tuple[str, ...] = ()
    names: tuple[str, ...] = ()
    by: tuple[str, ...] = ()
    lead: str | Words = ""
    """Words that go before a text."""
    shows_first: bool = True
    """Otherwise the first result only says where the others go."""


class Operation(Value):
    name: str
    title: str
    why: str
    on: tuple[str, ...] = ()
    intent: str = ""
    role: str = ""
    """With neither, it only gives its `text` argument."""
    args: dict[str, Any]
    then: str = ""
    """A read that is given the output of `intent`, by the names of its fields."""
    per: Literal["all", "item", "group"] = "all"
    into: str = ""
    """The column for a result that is no record."""
    content: dict[str, Content]
    """By argument."""
    only_if: str = ""
    is_text: bool = False
    """Of its result."""
    needs_rows: bool = False
    """Whether it is pointless, or costly, on no data."""
    delivers: bool = False
    drops_failures: bool = False


class Input(Value):
    name: str
    question: str
    default: str | None = None


class Program(Value):
    version: Literal[1] = 1
    name: str
    operations: tuple[Operation, ...]
    inputs: tuple[Input, ...]
    if_empty: Literal["say", "quiet", "deliver"]
