"""The roles that look at a screenshot."""

from pydantic import BaseModel, Field

from intents import Budget
from roles import PromptFile, Role


class Place(BaseModel):
    x: int
    y: int
    confidence: float = Field(ge=0, le=1)


class Places(BaseModel):
    places: list[Place] = Field(max_length=8)


element_finder = Role(
    name="element-finder",
    description="Find an element in a screenshot",
    prompt=PromptFile(beside=__file__),
    output=Places,
    post=lambda output, ctx, data: (),
    tier="strong",
    budget=Budget(seconds=60),
    max_tokens=1024,
    reach="internal",
)
screen_reader = Role(
    name="screen-reader",
    description="Answer a question about a screenshot",
    prompt=PromptFile(beside=__file__),
    post=lambda output, ctx, data: (),
    budget=Budget(seconds=60),
    max_tokens=1024,
    reach="internal",
)
