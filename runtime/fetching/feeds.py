"""The events of an ICS feed that fall in a span of time."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from typing import Any

from intents.agenda import Agenda, CalendarEvent
from intents.errors import PermanentError
from intents.places import folded
from intents.wording import count, one_line

MOST_EVENTS = 500

# Most of a real feed, and so most of the time that parsing it would take.
_UNUSED = tuple(b"DESCRIPTION ATTENDEE ORGANIZER ATTACH DTSTAMP CREATED LAST-MODIFIED TRANSP CLASS X-ALT-DESC".split())
_MARGIN = timedelta(days=2)  # the library reads dates and floating times in no zone, so it is asked for more


@dataclass(frozen=True)
class Wanted:
    start: datetime
    """In the user's zone."""
    end: datetime
    containing: str
    only_next: bool

    def takes(self, event: CalendarEvent) -> bool:
        start, end, since = event.start.timestamp(), event.end.timestamp(), self.start.timestamp()
        timely = start < self.end.timestamp() and (start >= since or (end > since and not self.only_next))
        return timely and all(
            word in folded(f"{event.title} {event.location}") for word in folded(self.containing).split()
        )


def in_order(events: list[CalendarEvent]) -> list[CalendarEvent]:
    """An event that two calendars share is given once."""
    distinct = {
        (each.start.timestamp(), not each.all_day, each.end.timestamp(), each.title, each.location): each
        for each in events
    }
    return [distinct[key] for key in sorted(distinct)]


def events_in(source: str, feed: bytes, charset: str | None, wanted: Wanted) -> Agenda:
    events, unreadable, unknown_zones = [], [], set()
    for calendar in _calendars(source, feed, charset):
        # One series at a time, so that a broken one is named and costs no other.
        for series in _series(calendar):
            try:
                found = [each for each in _occurrences(calendar, series, wanted) if wanted.takes(each)]
            except Exception:  # the libraries raise many kinds
                unreadable.append(_text(series[0], "SUMMARY"))
                continue
            events += found
            unknown_zones |= {zone for event in series if found and (zone := _unknown_zone(event))}
    problems = [
        f"{source} uses the unknown time zone '{one_line(zone)}', so those times are shown as they are written."
        for zone in sorted(unknown_zones)[:3]
    ]
    if unreadable:
        problems.append(
            f"{source} has {count(len(unreadable), 'event')} that I cannot read, such as '{unreadable[0]}'."
        )
    events = in_order(events)[: MOST_EVENTS + 1]
    if any("\N{REPLACEMENT CHARACTER}" in each.title + each.location for each in events):
        problems.append(f"{source} is not in UTF-8, so some letters are lost.")
    return Agenda(events=events, problems=problems)


def _calendars(source: str, feed: bytes, charset: str | None) -> list[Any]:
    import icalendar

    # Forgets the zones that other feeds defined, maybe under the same names.
    icalendar.use_zoneinfo()  # type: ignore[no-untyped-call]
    # Lines are joined first, as some programs fold them in the middle of a letter.
    joined = b"\n".join(filter(None, feed.splitlines())).replace(b"\n ", b"").replace(b"\n\t", b"")
    text = b"\n".join(line.rstrip() for line in joined.splitlines() if not line.startswith(_UNUSED)).decode(
        charset or "utf-8", "replace"
    )
    text = text.replace("\ufeff", "").strip()
    if text[:15].upper() != "BEGIN:VCALENDAR":
        raise PermanentError(f"{source} is not an ICS calendar in UTF-8. It may be a sign-in page, or the wrong link.")
    try:
        calendars = icalendar.Calendar.from_ical(text.encode(), multiple=True)
    except Exception:  # its words quote the feed, which may quote its own address
        calendars = []
    if not calendars or text[-13:].upper() != "END:VCALENDAR":
        raise PermanentError(f"{source} is damaged or cut short. Export it again.")
    return calendars


def _series(calendar: Any) -> list[list[Any]]:
    by_id = defaultdict(list)
    for event in calendar.walk("VEVENT"):
        by_id[str(event.get("UID") or id(event))].append(event)
    return list(by_id.values())


def _occurrences(calendar: Any, series: list[Any], wanted: Wanted) -> Iterator[CalendarEvent]:
    import recurring_ical_events

    alone = calendar.copy()  # has the calendar's own zone, and none of its components
    if _text(alone, "CALSCALE").upper() == "GREGORIAN":  # the default, which the library knows only in capitals
        del alone["CALSCALE"]
    for event in series:
        _check_rules(event)
        alone.add_component(event)
    zone = wanted.start.tzinfo or UTC
    for each in recurring_ical_events.of(alone).between(wanted.start - _MARGIN, wanted.end + _MARGIN):
        if _text(each, "STATUS").upper() != "CANCELLED" and _text(calendar, "METHOD").upper() != "CANCEL":
            start, end = _local(each["DTSTART"].dt, zone), _local(each["DTEND"].dt, zone)
            all_day = not isinstance(each["DTSTART"].dt, datetime)
            if _text(each, "X-MICROSOFT-CDO-ALLDAYEVENT").upper() == "TRUE":  # Outlook gives midnights in a zone
                start, end = (_local(_as_day(each[name].dt), zone) for name in ("DTSTART", "DTEND"))
                all_day = True
            yield CalendarEvent(
                title=_text(each, "SUMMARY") or "(no title)",
                start=start,
                end=max(end, start + timedelta(days=1)) if all_day else end,
                all_day=all_day,
                location=_text(each, "LOCATION"),
            )


def _check_rules(event: Any) -> None:
    rules = event.get("RRULE") or []
    for rule in rules if isinstance(rules, list) else [rules]:
        if rule["FREQ"][0].upper() in ("SECONDLY", "MINUTELY") or rule.get("INTERVAL", [1])[0] < 1:
            raise ValueError("working this rule out would take hours, or never end")
        start, until = event["DTSTART"].dt, rule.get("UNTIL", [None])[0]
        if isinstance(start, datetime) and until and not isinstance(until, datetime):  # that day is meant to count
            last = datetime.combine(until, time(23, 59, 59), start.tzinfo)
            rule["UNTIL"] = [last.astimezone(UTC) if last.tzinfo else last]


def _as_day(when: date) -> date:
    """The day whose midnight is nearest."""
    return (when + timedelta(hours=12)).date() if isinstance(when, datetime) else when


def _local(when: date, zone: tzinfo) -> datetime:
    if not isinstance(when, datetime):
        return datetime.combine(when, time(), zone)
    return when.astimezone(zone) if when.tzinfo else when.replace(tzinfo=zone)


def _unknown_zone(event: Any) -> str:
    start = event.get("DTSTART")
    is_floating = start is not None and isinstance(start.dt, datetime) and start.dt.tzinfo is None
    return str(start.params.get("TZID", "")) if is_floating else ""


def _text(component: Any, name: str) -> str:
    value = component.get(name, "")
    return one_line(str(value[0] if isinstance(value, list) else value), 200)
