"""The job that runs when a schedule comes due."""

from datetime import UTC, datetime, timedelta

from intents.errors import PermanentError
from intents.schedules import FIRED
from intents.wording import duration, moment, one_line
from roles.context import Action, Exchange
from runtime.channels.conversations import is_private
from runtime.ids import short_id
from runtime.launching import asking, launching
from runtime.processor.reply import unmarked
from runtime.schedules.records import Stored, removing, saving, schedules_of
from runtime.services import Services
from workers.changes import Change
from workers.claim import Claim
from workers.graph import views
from workers.graph.layout import Cause
from workers.records import Versioned

_LATE_SECONDS = 5
_LAST_TIME_WAITS = timedelta(seconds=5)


async def fire(services: Services, claim: Claim) -> None:
    holder, schedule = claim.ids

    async def if_still_due() -> list[Change]:
        found = await schedules_of(holder).get(services.store, schedule)
        if found is None or found.value.job != claim.id or found.value.schedule.paused:
            return []
        return await _firing(services, found, claim)

    await claim.finish_with(if_still_due)


async def _firing(services: Services, found: Versioned[Stored], claim: Claim) -> list[Change]:
    stored = found.value
    if stored.workflow is not None and stored.origin.private:  # somebody may have joined since
        private = await is_private(services.store, stored.origin.conversation, stored.origin.user)
        stored = stored.model_copy(update={"origin": stored.origin.model_copy(update={"private": private})})
    now = stored.fired_at(claim.now)
    is_late = claim.now - stored.due_ms > _LATE_SECONDS * 1000
    late = f"\n(This is late: it was due at {moment(stored.schedule.due, now)}.)" if is_late else ""
    if stored.workflow is None or claim.set_aside:
        fired = Action(type=FIRED, output=stored.schedule.model_dump(mode="json"))
        text = (
            f"⏰ {_wording(stored)}{' It could not be started; see `intentd logs`.' if stored.workflow else ''}{late}"
        )
        message = Exchange(reply=unmarked(text), actions=(fired,), user=stored.origin.user, outside=stored.outside)
        changes = services.conversations.saying(stored.origin, message)
    elif stored.run and (last := await views.summary(services.store, stored.run)) and last.status not in views.ENDED:
        # A schedule never overlaps itself. Its last time waits, as ending now would silence the run that is going.
        return saving(stored.with_schedule(due=stored.next_after(now) or now.astimezone(UTC) + _LAST_TIME_WAITS), found)
    else:
        run, schedule = short_id(claim.id), stored.schedule
        cause = Cause(
            kind="schedule",
            id=schedule.id,
            holder=stored.holder,
            note=late,
            once=stored.times == 1 or stored.next_after(now) is None,
            unless=stored.digest or "" if schedule.kind == "watch" else None,
        )
        try:
            launch = launching(
                services,
                run,
                stored.graph(stored.since),
                stored.origin,
                cause,
                claim.now,
                outside=stored.outside,
                granted=stored.grant,
            )
        except PermanentError as error:  # the rules have changed since it was set
            title = one_line(schedule.name or schedule.text)
            text = f'✗ "{title}" cannot start, so I paused it (id {schedule.id}). {error}'
            notice = services.conversations.saying(
                stored.origin, Exchange(reply=unmarked(text), outside=stored.outside)
            )
            return [*saving(stored.with_schedule(paused=True), found), *notice]
        changes = asking(services, stored.origin, launch)
        stored = stored.model_copy(update={"run": run})
    return [*_moving_on(found, stored, now), *changes]


def _moving_on(found: Versioned[Stored], stored: Stored, now: datetime) -> list[Change]:
    times = stored.times and stored.times - 1
    if times == 0 or (due := stored.next_after(now)) is None:
        return removing(found)
    return saving(stored.with_schedule(due=due).model_copy(update={"times": times}), found)


def _wording(stored: Stored) -> str:
    schedule = stored.schedule
    if schedule.text:
        return f"Reminder: {schedule.text}" if schedule.kind == "reminder" else schedule.text
    name = f"{one_line(schedule.name)} " if schedule.name else ""
    if schedule.kind != "timer":
        return f"This is your {name}{schedule.kind}."
    return f"Time is up: your {name}timer{f' ({duration(schedule.seconds)})' if schedule.seconds else ''} is done."
