from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from intents import Ask, Repeat, Schedule
from roles.timewords.words import LONGEST, words_of
from tests.unit.scheduling import NOW, claims, dues, handled

TIMES = {
    "at 5": "03-10 17:00",
    "at 5.30pm": "03-10 17:30",
    "at 17h30": "03-10 17:30",
    "at 2 P.M.": "03-11 14:00",
    "at six oh five pm": "03-10 18:05",
    "at half past two": "03-10 14:30",
    "at quarter to twelve tonight": "03-10 23:45",
    "at ten to midnight": "03-10 23:50",
    "at 12am": "03-11 00:00",
    "at noon": "03-11 12:00",
    "at 8 in the morning": "03-11 08:00",
    "tonight at 1": "03-11 01:00",
    "today at 9": "03-10 21:00",
    "tomorrow at 9": "03-11 09:00",
    "at 7 tomorrow evening": "03-11 19:00",
    "the day after tomorrow at 5pm": "03-12 17:00",
    "on Wednesday at 3pm": "03-10 15:00",
    "on Wednesday at 9am": "03-17 09:00",
    "next Monday at 9am": "03-15 09:00",
    "next week on Thursday at 9am": "03-18 09:00",
    "a week from Friday at 9am": "03-19 09:00",
    "on the twenty-second at 9am": "03-22 09:00",
    "on the first of next month at 9am": "04-01 09:00",
    "at the end of the month at 9am": "03-31 09:00",
    "March 3rd at 6pm": "2028-03-03 18:00",
    "on Thursday, April 1, 2027 at 10:00 AM": "04-01 10:00",
    "on Oct-12-2029 at 9am": "2029-10-12 09:00",
    "on 25/12 at 9am": "12-25 09:00",
    "on Feb 29 at 9am": "2028-02-29 09:00",
    "at 2027-04-01T14:30+02:00": "04-01 08:30",
    "in 1h 15m": "03-10 15:15",
    "in two and a half hours": "03-10 16:30",
    "in 3 days at 5pm": "03-13 17:00",
    "in 1 month": "04-10 14:00",
    "in 4 days": "03-14 14:00",
    "in 96 hours": "03-14 15:00",
    "on Sunday at 2:30am": "03-14 03:30",
    "at 9am Tokyo time": "03-10 19:00",
    "at 5pm Pacific": "03-10 20:00",
    "at 3pm GMT+5:30": "03-11 04:30",
    "every weekday at 9": "03-11 09:00, 03-12 09:00, 03-15 09:00",
    "mon-fri at 7am": "03-11 07:00, 03-12 07:00, 03-15 07:00",
    "daily at 09:00": "03-11 09:00, 03-12 09:00, 03-13 09:00",
    "every night at 10": "03-10 22:00, 03-11 22:00, 03-12 22:00",
    "every day at 8am and 8pm": "03-10 20:00, 03-11 08:00, 03-11 20:00",
    "every day except Friday at 7am": "03-11 07:00, 03-13 07:00, 03-14 07:00",
    "every weekday except Thursday at 9": "03-12 09:00, 03-15 09:00, 03-16 09:00",
    "every day at 9am until Friday": "03-11 09:00, 03-12 09:00",
    "every day at 9am for 2 days": "03-11 09:00, 03-12 09:00",
    "every 3 days at 9am starting Monday": "03-15 09:00, 03-18 09:00, 03-21 09:00",
    "every other Friday at 6pm": "03-12 18:00, 03-26 18:00, 04-09 18:00",
    "Mondays and Thursdays at 8am": "03-11 08:00, 03-15 08:00, 03-18 08:00",
    "on the last day of the month at 5pm": "03-31 17:00, 04-30 17:00, 05-31 17:00",
    "on the first Monday of every month at 10": "04-05 10:00, 05-03 10:00, 06-07 10:00",
    "on the last working day of each month at 4pm": "03-31 16:00, 04-30 16:00, 05-31 16:00",
    "on the 1st and 15th of every month at 9am": "03-15 09:00, 04-01 09:00, 04-15 09:00",
    "every year on May 2 at 9am": "05-02 09:00, 2028-05-02 09:00, 2029-05-02 09:00",
    "every 2 hours": "03-10 16:00, 03-10 18:00, 03-10 20:00",
    "every hour starting at 6pm": "03-10 18:00, 03-10 19:00, 03-10 20:00",
    "every Friday at 9am London time": "03-12 04:00, 03-19 05:00, 03-26 05:00",
    "on cron 30 8 * * 1,5": "03-12 08:30, 03-15 08:30, 03-19 08:30",
}


@pytest.mark.parametrize("form", ["remind me {} to Call Sam", "Remind me to Call Sam {}.", "{}, remind me to Call Sam"])
@pytest.mark.parametrize("time", TIMES)
def test_a_time_is_exact_wherever_it_stands(time, form):
    assert dues(form.format(time)) == TIMES[time]
    assert handled(form.format(time))[0].text == "Call Sam"


@pytest.mark.parametrize(
    ("time", "question", "answer", "due"),
    [
        ("", "When?", "in 10 minutes", "03-10 14:10"),
        ("tomorrow", "At what time?", "9", "03-11 09:00"),
        ("tomorrow evening", "At what time?", "half past 7", "03-11 19:30"),
        ("at 9", "Is that 9 am or 9 pm?", "pm", "03-10 21:00"),
        ("Friday at 3", "Is that 3 am or 3 pm?", "in the afternoon", "03-12 15:00"),
        ("on 04/05 at 9am", "Is that 5 April or 4 May?", "May 4", "05-04 09:00"),
        ("on 04/05 at 9am", "Is that 5 April or 4 May?", "the first", "04-05 09:00"),
        ("next Friday at 9am", "Is that Friday 12 March or Friday 19 March?", "12", "03-12 09:00"),
        ("today at 9am", "has already passed", "tomorrow", "03-11 09:00"),
        ("on February 30 at 9am", "no such date", "28 Feb", "2028-02-28 09:00"),
        ("on Monday 16 March at 9am", "16 March is a Tuesday", "Tuesday", "03-16 09:00"),
        ("Friday at midnight", "start of that day or its end", "at night", "03-13 00:00"),
        ("at 5pm IST", "Which time zone", "India time", "03-11 06:30"),
        ("on June 1 at 5pm PST", "on PDT then", "Los Angeles time", "06-01 20:00"),
        ("every month at 9am", "which day of the month", "5", "04-05 09:00, 05-05 09:00, 06-05 09:00"),
        ("every Monday", "At what time?", "at 6pm please", "03-15 18:00, 03-22 18:00, 03-29 18:00"),
        ("in 99999 years", "too far", "in 5 min", "03-10 14:05"),
        ("0 0 30 2 *", "No calendar", "hourly", "03-10 15:00, 03-10 16:00, 03-10 17:00"),
    ],
)
def test_what_is_missing_or_ambiguous_is_asked_and_the_answer_completes_it(time, question, answer, due):
    text = f"remind me {time} to pay"
    [ask] = handled(text)
    assert question in ask.question
    assert handled(text, "bananas") == [ask]
    assert dues(text, answer) == due


@pytest.mark.parametrize(
    "text",
    [
        "remind me to book a table for 7pm",
        "remind me to set the oven at 350",
        "remind me at 8pm to pack for the trip tomorrow",
        "remind me to call Mum on her birthday at 5pm",
        "remind me to call Mum on Wendesday at 5pm",
        "remind me to call Mum the following Friday at 5pm",
        "remind me the following Friday at 5pm to call Mum",
        "remind me 2 days after Easter on Tuesday at 5pm to call Mum",
        "remind me on the last day of term at 5pm to call Mum",
        "remind me to leave 10 minutes before the meeting at 3pm",
        "remind me to call Sam at 5pm Narnia time",
        "remind me to call Sam at 5pm WIT",
        "remind me at 5pm to call Sam (Tokyo time)",
        "remind me at 5pm or 6pm to go",
        "remind me to read John 3:16",
        "remind me to call at 5pm, Berlin",
        "remind me to call next year on May 5 at 9am",
        "remind me to call mid April at 9am",
        "remind me to call twice a week on Monday at 5pm",
        "remind me to go at 5-6pm",
        "remind me in 1,5 hours to go",
        "remind me at 25:00 to go",
        "remind me every second Tuesday at 9am to go",
        "remind me every hour to move until 5pm",
    ],
)
def test_a_doubtful_time_is_never_guessed(text):
    assert not claims(text) or isinstance(handled(text)[0], Ask)


def test_a_time_that_the_clocks_repeat_is_the_first_that_is_still_to_come():
    night = datetime(2027, 11, 7, 1, 10, tzinfo=NOW.tzinfo)
    [first], [second] = (handled("remind me at 1:30am", now=night.replace(fold=fold)) for fold in (0, 1))
    assert [f"{each.at.astimezone(UTC):%d %H:%M}" for each in (first, second)] == ["07 05:30", "07 06:30"]


def test_a_rule_in_an_unknown_zone_is_refused():
    with pytest.raises(ValueError, match="no time zone"):
        Repeat(cron="0 9 * * *", zone="Mars/Olympus")


@given(
    st.datetimes(datetime(2027, 3, 15), datetime(2035, 1, 1)).filter(lambda when: when.hour != 2),  # noqa: DTZ001
    st.sampled_from(["%Y-%m-%d", "%d %B %Y", "%A, %b %d, %Y"]),
    st.sampled_from(["%H:%M:%S", "%I:%M %p", "%I.%M%p"]),
    st.booleans(),
)
def test_any_instant_written_out_is_read_back(when, day, clock, day_first):
    when = when.replace(second=1 if "S" in clock else 0, microsecond=0)
    parts = [f"on {when:{day}}", f"at {when:{clock}}"]
    [schedule] = handled(f"remind me {' '.join(parts if day_first else parts[::-1])} to go")
    assert schedule.at.replace(tzinfo=None) == when


_OPENINGS = ["remind me", "remind me to go", "wake me", "set an alarm", "set a timer", "snooze", "cancel", "make it"]
_PIECES = [
    *TIMES,
    *" ".join(TIMES).split(),
    *"0 99 999999999 0000 1/0 0th 99th 13/13 00/00/00 UTC+99 ٣ ² ½ to , -".split(),
]


@settings(max_examples=300)
@given(st.sampled_from(_OPENINGS), st.lists(st.sampled_from(_PIECES) | st.text(max_size=4), max_size=6))
def test_no_text_raises_or_sets_a_time_in_the_past(opening, pieces):
    text = " ".join([opening, *pieces])
    for result in handled(text) if claims(text) else ():
        if isinstance(result, Schedule):
            assert NOW < Schedule.model_validate(result.model_dump()).due(NOW)[0] < NOW + timedelta(days=3700)


@pytest.mark.parametrize("filler", ["1 ", "1 minute ", "at 5 and ", "* ", "a ", "monday, ", "9", "please "])
def test_long_text_is_bounded(filler):
    assert not words_of(filler * (LONGEST + 1)) and not claims("remind me " + filler * 100_000)
    assert not claims(f"set {filler * (900 // len(filler))} x")


def test_any_number_of_closing_marks_is_dropped():
    assert handled("remind me at 5pm to go" + ", " * 450) == handled("remind me at 5pm to go")


def _filled(form, *choices):
    return st.tuples(*(st.sampled_from(each.split(",")) for each in choices)).map(lambda words: form.format(*words))


_AMOUNTS = "0,1,2,31,400,3660,999999999,99999999999999999999,0.000001,1/2,-5,٣"
_UNITS = "seconds,minutes,hours,days,weeks,months,years"
_EXTREMES = st.one_of(
    _filled("{} {} {}", "in,every,for,starting in", _AMOUNTS, _UNITS),
    _filled("{} {}-{}", "on,until,starting", "0000,2027,2028,2037,9999", "02-29,03-14,11-07,12-31,00-00"),
    _filled("{} at {}", "today,tomorrow,daily,every sunday", "0:30,1:30am,2:15am,24:00,23:59:59,midnight"),
    _filled("30 2 {} {} {}", "*,29,31,l", "*,2,*/0", "*,1#5,5l"),
)
_AWKWARD_MOMENTS = [
    datetime(2027, 3, 14, 1, 59, 59, 999_999, NOW.tzinfo),
    datetime(2027, 11, 7, 1, 45, tzinfo=NOW.tzinfo, fold=1),
    datetime(2027, 9, 4, 23, 50, tzinfo=ZoneInfo("America/Santiago")),  # it has no midnight that night
    datetime(2027, 10, 3, 1, 50, tzinfo=ZoneInfo("Australia/Lord_Howe")),  # its clocks move by half an hour
    datetime(2028, 2, 29, 23, 59, 30, tzinfo=ZoneInfo("Pacific/Kiritimati")),
]


@given(st.lists(_EXTREMES, min_size=1, max_size=2), st.sampled_from(_AWKWARD_MOMENTS))
def test_extreme_times_at_awkward_moments_come_in_order_and_within_ten_years_or_are_not_set(pieces, now):
    text = f"remind me {' '.join(pieces)} to go"
    for result in handled(text, now=now) if claims(text, now=now) else ():
        if isinstance(result, Schedule):
            ahead = [due.timestamp() - now.timestamp() for due in result.due(now)]
            assert 0 < ahead[0] <= 3660 * 86400 and ahead == sorted(set(ahead))
