"""When something repeats.

An interval counts real seconds. A rule or a cron line names times on the clock of a zone: one that the
clocks skip comes as much later as they jumped, and one that they repeat comes once, the first time.
"""

import re
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from itertools import islice
from typing import Self
from zoneinfo import ZoneInfo

from cronsim import CronSim, CronSimError
from dateutil.rrule import rrulestr
from pydantic import Field, model_validator

from intents.base import Value
from intents.days import MONTHS, WEEKDAYS
from intents.wording import count, duration

LONGEST_SECONDS = 10 * 366 * 86400
DAY_CODES = [name[:2].upper() for name in WEEKDAYS]

_UNITS = {"DAILY": "day", "WEEKLY": "week", "MONTHLY": "month", "YEARLY": "year"}
_DAYS = {code: name.title() for code, name in zip(DAY_CODES, WEEKDAYS, strict=True)}
_RANGES = {
    "BYHOUR": (0, 23),
    "BYMINUTE": (0, 59),
    "BYSECOND": (0, 59),
    "BYMONTH": (1, 12),
    "BYMONTHDAY": (-31, 31),
    "BYSETPOS": (-23, 23),
    "INTERVAL": (1, 400),
}
_PARTS = {"FREQ", "BYDAY", *_RANGES}


class Repeat(Value):
    """Exactly one of `seconds`, `rule` and `cron`."""

    seconds: float | None = Field(default=None, ge=0.05, le=LONGEST_SECONDS)
    rule: str | None = Field(default=None, description="An iCalendar rule, such as FREQ=WEEKLY;BYDAY=MO,FR;BYHOUR=9")
    cron: str | None = None
    zone: str | None = Field(default=None, description="Whose clock a rule or cron line follows, if not the user's")

    @model_validator(mode="after")
    def _is_one_valid_form(self) -> Self:
        if (self.seconds, self.rule, self.cron).count(None) != 2:
            raise ValueError("give exactly one of 'seconds', 'rule' and 'cron'")
        if self.cron is not None:
            try:
                CronSim(self.cron, datetime(2000, 1, 1, tzinfo=UTC))
            except CronSimError as error:
                raise ValueError(f"that is not a cron line: {error}") from None
        if self.rule is not None:
            _check_rule(self._parts())
        if self.zone is not None:
            zone_of(self.zone)
        return self

    def first(self, now: datetime) -> datetime:
        """The first time after `now`, in its zone. "Every other Friday" starts with the coming one."""
        if self.seconds is not None:
            return _later(now, self.seconds)
        plain = self if self.rule is None else self.with_parts(INTERVAL=1)
        return next(plain.after(now, now))

    def after(self, start: datetime, now: datetime) -> Iterator[datetime]:
        """The times later than `now`, in its zone, of a series that includes `start`."""
        if self.seconds is not None:
            steps = max((now.timestamp() - start.timestamp()) // self.seconds + 1, 0)
            while True:
                if (due := _later(start, steps * self.seconds)).timestamp() > now.timestamp():
                    yield due.astimezone(now.tzinfo)
                steps += 1
        latest, zone = now.timestamp(), zone_of(self.zone) if self.zone else now.tzinfo
        for wall in self._on_the_clock(start.astimezone(zone), now.astimezone(zone)):
            if (due := wall.replace(tzinfo=zone).astimezone(UTC)).timestamp() > latest:
                latest = due.timestamp()
                yield due.astimezone(now.tzinfo)

    @property
    def frequency(self) -> str | None:
        """A rule's FREQ, as people would call it: a daily rule for some weekdays is a weekly one."""
        parts = self._parts()
        is_by_weekday = parts.get("FREQ") == "DAILY" and "BYDAY" in parts and parts.get("INTERVAL", "1") == "1"
        return "WEEKLY" if is_by_weekday else parts.get("FREQ")

    @property
    def has_one_time_of_day(self) -> bool:
        return self.rule is not None and all(len(_listed(self._parts(), name)) < 2 for name in ("BYHOUR", "BYMINUTE"))

    def with_parts(self, **parts: int | str) -> "Repeat":
        """The same rule, but for these parts."""
        return Repeat(rule=_rule(self._parts() | {name: str(value) for name, value in parts.items()}), zone=self.zone)

    def wording(self) -> str:
        return self._pattern() + (f" ({self.zone})" if self.zone and self.seconds is None else "")

    def _pattern(self) -> str:
        if self.seconds is not None:
            length = duration(self.seconds)
            return f"every {length.removeprefix('1 ') if self.seconds in (1, 60, 3600) else length}"
        if self.cron is not None:
            return f"cron `{self.cron}`"
        parts = self._parts()
        unit, step = _UNITS[self.frequency or ""], int(parts.get("INTERVAL", 1))
        period = {1: f"every {unit}", 2: f"every other {unit}"}.get(step, f"every {count(step, unit)}")
        days = [_day(day) for day in _listed(parts, "BYDAY")] + [_date(day) for day in _listed(parts, "BYMONTHDAY")]
        if set(_listed(parts, "BYDAY")) == {"MO", "TU", "WE", "TH", "FR"}:
            days = ["weekdays"]
            if period == "every week" and "BYSETPOS" not in parts:
                period, days = "every weekday", []
        if "BYSETPOS" in parts:
            days = [f"the {', '.join(_nth(int(each)) for each in _listed(parts, 'BYSETPOS'))} of its {', '.join(days)}"]
        months = [MONTHS[int(month) - 1].title() for month in _listed(parts, "BYMONTH")]
        minutes = _listed(parts, "BYMINUTE") or ["0"]
        times = [f"{int(hour):02}:{int(minute):02}" for hour in _listed(parts, "BYHOUR") for minute in minutes]
        details = (("on", days), ("of" if days else "in", months), ("at", _in_short(times)))
        return " ".join([period, *(f"{word} {', '.join(values)}" for word, values in details if values)])

    def _parts(self) -> dict[str, str]:
        text = (self.rule or "").upper().replace(" ", "").removeprefix("RRULE:")
        return {name: value for name, _, value in (part.partition("=") for part in text.split(";") if part)}

    def _on_the_clock(self, start: datetime, now: datetime) -> Iterator[datetime]:
        # Looking back a little finds a skipped time whose stand-in is still to come.
        since = now.replace(tzinfo=None) - timedelta(hours=2)
        if self.cron is not None:
            return CronSim(self.cron, max(since, start.replace(tzinfo=None) - timedelta(seconds=1)))
        parts = self._parts()
        if "BYHOUR" in parts:
            parts = {"BYMINUTE": "0", "BYSECOND": "0"} | parts
        series = rrulestr(_rule(parts), dtstart=start.replace(tzinfo=None, microsecond=0))
        return (wall for wall in series if wall > since)


def zone_of(name: str) -> tzinfo:
    """From a name such as Asia/Tokyo, or an offset such as UTC+05:30."""
    if offset := re.fullmatch(r"UTC([-+])(0?[0-9]|1[0-4])(?::([0-5][0-9]))?", name, re.IGNORECASE):
        return timezone(int(f"{offset[1]}1") * timedelta(hours=int(offset[2]), minutes=int(offset[3] or 0)))
    try:
        return ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        raise ValueError(f"there is no time zone '{name[:50]}'") from None


def in_zone(when: datetime, zone: str) -> datetime:
    return when.astimezone(zone_of(zone))


def _later(when: datetime, seconds: float) -> datetime:
    # Adding in UTC keeps a length true across a change of the clocks.
    return (when.astimezone(UTC) + timedelta(seconds=seconds)).astimezone(when.tzinfo)


def _in_short(times: list[str]) -> list[str]:
    return times if len(times) <= 6 else [*times[:3], f"… {times[-1]}"]


def _rule(parts: dict[str, str]) -> str:
    return ";".join(f"{name}={value}" for name, value in parts.items())


def _listed(parts: dict[str, str], name: str) -> list[str]:
    return parts[name].split(",") if name in parts else []


def _check_rule(parts: dict[str, str]) -> None:
    if parts.get("FREQ") not in _UNITS or not parts.keys() <= _PARTS:
        raise ValueError(
            f"a rule has FREQ={'|'.join(_UNITS)}, and otherwise only {', '.join(sorted(_PARTS - {'FREQ'}))}"
        )
    for name, (low, high) in _RANGES.items():
        if not all(low <= int(value) <= high and (low == 0 or int(value)) for value in _listed(parts, name)):
            raise ValueError(f"{name} must be from {low} to {high}")
    # dateutil searches up to the year 9999, so starting near it bounds the search for a rule that never comes.
    if not list(islice(rrulestr(_rule(parts | {"INTERVAL": "1"}), dtstart=datetime(9970, 1, 1)), 1)):  # noqa: DTZ001
        raise ValueError("that rule names no day that exists")


def _nth(number: int) -> str:
    if number < 0:
        return "last" if number == -1 else f"{_nth(-number)} last"
    return f"{number}{'th' if number in (11, 12, 13) else {1: 'st', 2: 'nd', 3: 'rd'}.get(number % 10, 'th')}"


def _day(day: str) -> str:
    return f"the {_nth(int(day[:-2]))} {_DAYS[day[-2:]]}" if day[:-2] else _DAYS[day]


def _date(day: str) -> str:
    return f"the {_nth(int(day))}" + (" day" if int(day) < 0 else "")
