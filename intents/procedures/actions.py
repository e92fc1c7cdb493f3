"""The intent types of procedures."""

from typing import Literal

from pydantic import Field

from intents.base import Intent
from intents.procedures.definition import Procedure
from intents.procedures.results import Progress


class RunProcedure(Intent):
    """Run a procedure, or the one that was last run under a name."""

    type: Literal["procedure.run"] = "procedure.run"
    procedure: Procedure | str


class ListProcedures(Intent):
    """List the procedures that the user has run."""

    type: Literal["procedure.list"] = "procedure.list"


class OfAProcedure(Intent):
    procedure: Procedure
    fresh: bool = Field(default=False, description="Use no recording")


class OfAStep(OfAProcedure):
    place: int = Field(ge=0, description="Among the preconditions and then the steps, from 0")
    progress: Progress = Progress()


class Act(OfAStep):
    """Do what one step of a procedure says."""

    type: Literal["procedure.act"] = "procedure.act"


class Verify(OfAStep):
    """Check the expected result of one step of a procedure."""

    type: Literal["procedure.verify"] = "procedure.verify"


class LocateAhead(OfAStep):
    """Find the element that a step will need, and change nothing."""

    type: Literal["procedure.ahead"] = "procedure.ahead"


class Conclude(OfAProcedure):
    """Keep what a procedure that has passed did, for its next run."""

    type: Literal["procedure.conclude"] = "procedure.conclude"


class ReadResults(Intent):
    """Read all the results of an earlier step."""

    type: Literal["procedure.results"] = "procedure.results"
    step: int = Field(ge=1)
    precondition: bool = False
