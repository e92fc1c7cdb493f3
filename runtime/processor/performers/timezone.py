from intents.errors import PermanentError
from intents.schedules import (
    SetTimezone,
)
from intents.wording import one_line
from runtime.channels import users
from runtime.processor.builtin import builtin
from runtime.processor.work import Staged, Step
from runtime.zone_names import zone_name


@builtin(SetTimezone)
async def set_timezone(intent: SetTimezone, step: Step) -> Staged:
    try:
        zone = zone_name(intent.zone)
    except ValueError as error:
        raise PermanentError(f"'{one_line(intent.zone)}': {error}") from None
    receipt = f"Your time zone is now {zone}. What is already scheduled keeps its times."
    return Staged(zone, receipt, changes=[users.moving(step.origin.user, zone)])
