from collections.abc import Iterable
from typing import Literal

from intents.base import Value
from intents.errors import PermanentError

Stage = Literal["understand", "ground", "formalise", "validate"]


class Fault(Value):
    stage: Stage
    place: str
    """The part of the plan, such as "step 'totals'"."""
    cause: str
    suggestion: str = ""

    def __str__(self) -> str:
        return f"{self.place[:1].upper()}{self.place[1:]}: {self.cause} {self.suggestion.strip()}".strip()


class PlanError(PermanentError):
    def __init__(self, faults: Iterable[Fault]) -> None:
        self.faults = list(dict.fromkeys(faults))
        super().__init__("\n".join(["I could not make a workflow of that.", *(f"- {each}" for each in self.faults)]))
