"""The browser's intent types, and their outputs."""

from typing import Any, Literal, Self

from pydantic import Field, model_validator
from pydantic.json_schema import SkipJsonSchema

from intents.base import Intent, Value
from intents.browser.hosts import Host
from intents.browser.page import Box

How = Literal["listed", "coordinates", "remembered", "label", "picture", "vision", "user"]
Effort = Literal["glance", "careful", "full"]


class StartBrowser(Intent):
    """Open a browser for this run, which may then read, click and type on these hosts and no others."""

    type: Literal["browser.start"] = "browser.start"
    hosts: tuple[Host, ...] = Field(min_length=1, max_length=50)
    url: str = Field(default="", description="The first page")


class OpenPage(Intent):
    """Go to an address, which may be relative to the page."""

    type: Literal["browser.open"] = "browser.open"
    url: str = Field(min_length=1, max_length=4000)


class ReadBrowser(Intent):
    """Read the page as it is now. Each element that can be used has an id in brackets."""

    type: Literal["browser.read"] = "browser.read"
    start: int = Field(default=0, ge=0, description="For a long page: the character to go on from")


class Screenshot(Intent):
    """Take a picture of the window. With a question, a vision model answers it from the picture."""

    type: Literal["browser.screenshot"] = "browser.screenshot"
    question: str = Field(default="", max_length=500)


class Locate(Intent):
    """Find an element that the page's listing does not make plain, from a description."""

    type: Literal["browser.locate"] = "browser.locate"
    description: str = Field(min_length=1, max_length=400)
    effort: SkipJsonSchema[Effort] = "full"
    """Only `full` takes a match that is merely likely, or asks the user. A `glance` neither waits nor uses a model."""


class Aimed(Intent):
    element: str = Field(default="", description="An id such as e12, from the page or from locating")
    x: int | None = None
    y: int | None = None

    @model_validator(mode="after")
    def _has_one_target(self) -> Self:
        if (self.x is None) != (self.y is None) or (self.element and self.x is not None):
            raise ValueError("give either 'element', or both 'x' and 'y'")
        return self


class Click(Aimed):
    """Click an element, or at x and y."""

    type: Literal["browser.click"] = "browser.click"
    how: Literal["single", "double", "right", "hover", "scripted"] = Field(
        default="single", description="scripted reaches an element that is covered"
    )
    confirm: bool = Field(default=False, description="Answer OK if the browser then asks to confirm")


class Type(Aimed):
    """Replace the text of a field. With no target, type where the focus is."""

    type: Literal["browser.type"] = "browser.type"
    text: str = Field(max_length=20_000)


class Press(Aimed):
    """Press a key, such as Enter, Escape or Control+a."""

    type: Literal["browser.press"] = "browser.press"
    keys: str = Field(min_length=1, max_length=60)


class Select(Aimed):
    """Choose an option of a drop-down list by its text."""

    type: Literal["browser.select"] = "browser.select"
    option: str = Field(max_length=400)


class Scroll(Aimed):
    """Bring an element into sight, or scroll by pixels; up and left are negative."""

    type: Literal["browser.scroll"] = "browser.scroll"
    down: int = Field(default=0, ge=-100_000, le=100_000)
    right: int = Field(default=0, ge=-100_000, le=100_000)


class Position(Value):
    id: str
    role: str
    name: str
    box: Box


class Located(Position):
    how: How
    confidence: float
    hint: str
    """The id under which it is remembered once it has been used."""
    is_on: bool = False
    """Ticked, pressed or open."""
    ahead: bool = False
    """Whether it had been found while the step before was verified."""


class Done(Value):
    address: str
    target: str = ""
    """What the element was found by, or can be found by again."""
    how: How | None = None
    in_dialog: bool = False
    was_on: bool = False
    notes: tuple[str, ...] = ()
    """What else happened: a message box, a new tab, a host that is not allowed."""


class View(Value):
    """A screenshot, and where the elements are in it."""

    address: str
    screenshot: Any
    """A JPEG, as bytes or as their handle."""
    elements: tuple[Position, ...]
    answer: str = ""
