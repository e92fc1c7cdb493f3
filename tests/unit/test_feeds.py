from datetime import datetime, timedelta
from pathlib import Path
from zoneinfo import ZoneInfo

import pytest

from intents import PermanentError
from runtime.fetching.feeds import Wanted, events_in

SAMPLE = (Path(__file__).parents[1] / "support/calendar.ics").read_bytes()


def read(feed, day=10, zone="Europe/Berlin"):
    start = datetime(2027, 3, day, tzinfo=ZoneInfo(zone))
    return events_in("Calendar 1", feed, None, Wanted(start, start + timedelta(1), "", only_next=False))


def starts(agenda):
    return [f"{each.start:%d %H:%M} {each.title}" for each in agenda.events]


def adding(*lines):
    event = "\n".join(["BEGIN:VEVENT", "UID:extra", "SUMMARY:Extra", *lines, "END:VEVENT", "END:VCALENDAR"])
    return SAMPLE.replace(b"END:VCALENDAR", event.encode())


def test_a_series_follows_its_own_zone_through_a_clock_change_and_includes_its_last_day():
    assert [starts(read(SAMPLE, day)) for day in (8, 15, 16, 17)] == [
        ["08 15:00 Stand-up"],
        ["15 14:00 Stand-up"],
        ["16 14:00 Stand-up"],
        [],
    ]


@pytest.mark.parametrize("zone", ["Pacific/Auckland", "Pacific/Honolulu"])
def test_dates_and_floating_times_are_the_same_in_every_zone(zone):
    assert {"09 00:00 Book fair", "10 12:30 Lunch"} <= set(starts(read(SAMPLE, 10, zone)))
    assert "Book fair" not in str(starts(read(SAMPLE, 8, zone)) + starts(read(SAMPLE, 12, zone)))


@pytest.mark.parametrize(
    "feed",
    [
        b"\xef\xbb\xbf" + SAMPLE.replace(b"\n", b"\r\n"),
        b"\n" + SAMPLE.replace(b"\n", b"\n\n"),
        SAMPLE.replace(b"\n", b"\r"),
        SAMPLE.replace(b"\n", b" \n"),
        SAMPLE.replace(b"\xc3\xa9", b"\xc3\r\n \xa9"),
        SAMPLE.replace(b"CANCELLED", b"cancelled").replace(b"DTSTART", b"dtstart"),
        SAMPLE + SAMPLE,
        SAMPLE.replace(b"VERSION:2.0", b"VERSION:2.0\nCALSCALE:Gregorian"),
    ],
    ids=["windows", "empty lines", "old mac", "trailing spaces", "folded letter", "lower case", "joined", "scale"],
)
def test_a_feed_as_programs_save_it_reads_the_same(feed):
    assert read(feed) == read(SAMPLE)


@pytest.mark.parametrize(
    "lines",
    [
        ["DTSTART:soon"],
        [],
        *(
            ["DTSTART:20200101T000000Z", f"RRULE:{rule}"]
            for rule in ("FREQ=SECONDLY", "FREQ=DAILY;INTERVAL=0", "FREQ=OFTEN")
        ),
    ],
)
def test_a_broken_event_is_named_and_hides_no_other(lines):
    agenda = read(adding(*lines))
    assert agenda.events == read(SAMPLE).events
    assert agenda.problems == ["Calendar 1 has 1 event that I cannot read, such as 'Extra'."]


def test_an_unknown_zone_and_a_wrong_encoding_are_named():
    assert "unknown time zone 'Mars'" in read(adding("DTSTART;TZID=Mars:20270310T100000")).problems[0]
    assert "not in UTF-8" in read(SAMPLE.decode().encode("cp1252")).problems[0]


def test_zones_of_one_name_in_two_feeds_are_kept_apart():
    for offset, hour in (("+0300", "08"), ("+0500", "06")):
        zone = (
            "BEGIN:VTIMEZONE\nTZID:Customized Time Zone\nBEGIN:STANDARD\nDTSTART:16010101T000000\n"
            f"TZOFFSETFROM:{offset}\nTZOFFSETTO:{offset}\nEND:STANDARD\nEND:VTIMEZONE\nEND:VCALENDAR"
        )
        feed = adding("DTSTART;TZID=Customized Time Zone:20270320T100000").replace(b"END:VCALENDAR", zone.encode())
        assert starts(read(feed, 20)) == [f"20 {hour}:00 Extra"]


def test_an_outlook_all_day_event_stays_on_its_day():
    times = [f"DT{end};TZID=Tokyo Standard Time:202703{day}T000000" for end, day in (("START", 20), ("END", 21))]
    feed = adding(*times, "X-MICROSOFT-CDO-ALLDAYEVENT:TRUE")
    assert (starts(read(feed, 19)), starts(read(feed, 20))) == ([], ["20 00:00 Extra"])


@pytest.mark.parametrize(
    ("feed", "cause"), [(b"<html>Sign in", "not an ICS"), (b"", "not an ICS"), (SAMPLE[:600], "cut")]
)
def test_what_is_no_calendar_is_not_taken_for_an_empty_one(feed, cause):
    with pytest.raises(PermanentError, match=cause):
        read(feed)
