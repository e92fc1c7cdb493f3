from intents.schedules import (
    CancelSchedule,
    ChangeSchedule,
    ListSchedules,
    Schedule,
    Scheduled,
    Schedules,
)
from runtime.processor.builtin import builtin
from runtime.schedules import changing, listing, setting

set_schedule = builtin(Schedule, output=Scheduled)(setting.set_schedule)
list_schedules = builtin(ListSchedules, "read", output=Schedules)(listing.list_schedules)
cancel_schedule = builtin(CancelSchedule)(changing.cancel_schedule)
change_schedule = builtin(ChangeSchedule, output=Scheduled)(changing.change_schedule)
