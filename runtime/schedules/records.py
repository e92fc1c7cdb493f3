from collections.abc import Iterable
from datetime import UTC, datetime
from typing import Any

from pydantic import AwareDatetime

from intents.base import Value
from intents.errors import PermanentError
from intents.origin import Origin
from intents.recurrence import in_zone
from intents.schedules import Scheduled
from intents.wording import count, duration, moment, one_line
from intents.workflow import WorkflowIntent
from runtime.channels.places import room_of
from runtime.channels.turn_keys import TURNS_QUEUE
from workers.changes import Change, dequeue, enqueue
from workers.graph.layout import Grant
from workers.records import Collection, Versioned


class Stored(Value):
    schedule: Scheduled
    origin: Origin
    outside: bool
    shared: bool = False
    """Whether it is its room's. It still runs with the rights of whoever set it."""
    start: AwareDatetime
    """A time of the series, from which "every other" is counted."""
    times: int | None = None
    workflow: dict[str, Any] | None = None
    """What it runs, if it does more than speak."""
    grant: Grant = Grant()
    """What its creator has approved of that workflow, which never changes."""
    left: float | None = None
    """The seconds that a paused timer still has."""
    run: str | None = None
    """The last run that it started."""
    since: AwareDatetime | None = None
    """When its last successful run began."""
    failures: int = 0
    digest: str | None = None
    """Of a watch's last result."""

    @property
    def holder(self) -> str:
        return room_of(self.origin.conversation) if self.shared else self.origin.user

    @property
    def due_ms(self) -> int:
        return round(self.schedule.due.timestamp() * 1000)

    @property
    def job(self) -> str:
        return f"schedule:{self.holder}:{self.schedule.id}:{self.due_ms}"

    def fired_at(self, now_ms: int) -> datetime:
        """Never before it is due: `due_ms` can round down, and the same time would then come a second time."""
        now = max(datetime.fromtimestamp(now_ms / 1000, UTC), self.schedule.due)
        return in_zone(now, self.origin.zone)

    def graph(self, since: datetime | None) -> WorkflowIntent:
        workflow = WorkflowIntent.model_validate(self.workflow)
        return workflow.model_copy(update={"input": workflow.input | ({"since": since.isoformat()} if since else {})})

    def with_schedule(self, **fields: Any) -> "Stored":
        return self.model_copy(update={"schedule": self.schedule.model_copy(update=fields)})

    def next_after(self, now: datetime) -> datetime | None:
        """Times that were missed are passed over, so downtime leaves no backlog."""
        return next(self.schedule.times_after(self.start, in_zone(now, self.origin.zone)), None)


def schedules_of(holder: str) -> Collection[Stored]:
    return Collection(f"schedules:{holder}", Stored)


def saving(new: Stored, old: Versioned[Stored] | None = None) -> list[Change]:
    """Store a schedule, with one job for its next time unless it is paused."""
    changes = schedules_of(new.holder).put(new.schedule.id, new, old.version if old else 0)
    if old and (new.schedule.paused or old.value.job != new.job):
        changes.append(dequeue(old.value.job))
    if not new.schedule.paused:
        ids = [new.holder, new.schedule.id]
        changes.append(enqueue(new.job, "schedule", ids, pool="turns", queue=TURNS_QUEUE, due_ms=new.due_ms))
    return changes


def removing(found: Versioned[Stored]) -> list[Change]:
    version, stored = found
    return [*schedules_of(stored.holder).drop(stored.schedule.id, version), dequeue(stored.job)]


def repetition(stored: Stored, readers_zone: str) -> str:
    """How it repeats, if it does. It keeps to the clock of the zone where it was made, which is named if it differs."""
    if (repeat := stored.schedule.repeat) is None:
        return ""
    return repeat.wording() + ("" if repeat.zone or stored.origin.zone == readers_zone else f" in {stored.origin.zone}")


def check_distance(times: Iterable[datetime | None], now: datetime, years: int) -> None:
    """Near the calendar's ends arithmetic overflows, and a rule is slow to count its way there."""
    for when in filter(None, times):
        if abs(when.timestamp() - now.timestamp()) > years * 366 * 86400:
            raise PermanentError(f"{when.date()} is more than {years} years from now, so nothing was set or changed.")


def describe(stored: Stored, now: datetime) -> str:
    schedule = stored.schedule
    about = [one_line(schedule.name or schedule.text), duration(schedule.seconds) if schedule.seconds else ""]
    if schedule.repeat is not None:
        about[1] = repetition(stored, str(now.tzinfo))
        about.append(f"until {moment(schedule.until.replace(second=0), now)}" if schedule.until else "")
        about.append(f"{count(stored.times, 'time')} to go" if stored.times else "")
    if schedule.paused:
        about.append("paused" if stored.left is None else f"paused with {duration(round(stored.left))} left")
    else:
        about.append(f"{'next' if schedule.repeat else 'due'} at {moment(schedule.due, now)}")
    about.append("shared with this room" if stored.shared else "")
    return ", ".join([*filter(None, about), f"id {schedule.id}"])
