"""Time words are understood, or else nothing is set."""

import pytest

from intents import Ask, Schedule
from roles import Context
from roles.builtin.reminder import reminder
from roles.context import Answer
from roles.scheduling.requests import ReminderRequest
from tests.unit.scheduling import NOW, claims, dues, handled


@pytest.mark.parametrize("form", ["remind me {} to drink", "remind me to drink {}"])
@pytest.mark.parametrize(
    ("time", "due"),
    [
        ("every 4 hours from 9am to 5pm", "03-10 17:00, 03-11 09:00, 03-11 13:00"),
        ("every 4 hours 9am-5pm", "03-10 17:00, 03-11 09:00, 03-11 13:00"),
        ("every 8 hours from 9 to 5 on Mondays", "03-15 09:00, 03-15 17:00, 03-22 09:00"),
        ("every hour between 9am and 10am tomorrow", "03-11 09:00, 03-11 10:00"),
        ("every 3 hours from 10pm to 2am", "03-10 22:00, 03-11 01:00, 03-11 22:00"),
        ("every day at 9am from March 15 to March 16", "03-15 09:00, 03-16 09:00"),
        ("March 15-16 daily at 9am", "03-15 09:00, 03-16 09:00"),
        ("daily at 9am from March 1 to March 12", "03-11 09:00, 03-12 09:00"),
        ("every day at 9am starting Monday until Tuesday", "03-15 09:00, 03-16 09:00"),
        ("every other Monday in April at 9am", "04-05 09:00, 04-19 09:00"),
        ("Mon-Tue next week at 9am", "03-15 09:00, 03-16 09:00"),
        ("every Friday at 9am for the next week", "03-12 09:00"),
        ("at 5pm London", "03-11 12:00"),
        ("at 9am M-F", "03-11 09:00, 03-12 09:00, 03-15 09:00"),
        ("MWF at 9am", "03-12 09:00, 03-15 09:00, 03-17 09:00"),
        ("T/Th at 9am", "03-11 09:00, 03-16 09:00, 03-18 09:00"),
        ("biweekly on Friday at 9am", "03-12 09:00, 03-26 09:00, 04-09 09:00"),
        ("tomoz at 5pm", "03-11 17:00"),
        ("2moro nite at 8", "03-11 20:00"),
        ("every Friday night at 1", "03-13 01:00, 03-20 01:00, 03-27 01:00"),
    ],
)
def test_ranges_places_and_short_forms_are_read(time, due, form):
    assert (dues(form.format(time)), handled(form.format(time))[0].text) == (due, "drink")


@pytest.mark.parametrize(
    "text",
    [
        "remind me at 9am biweekly to pay",
        "remind me on Friday at 9am to pay the rent biweekly",
        "remind me to pay bi-monthly on the 1st at 9am",
        "remind me at 5pm to 6pm to go",
        "remind me at 5,30pm to go",
        "remind me to go at 5: 30pm",
        "remind me at 5pm E.S.T. to join",
        "remind me at 5pm Sydney call Sam",
        "remind me at 5pm to call Sam his time",
        "remind me at 5pm to leave (London)",
        "remind me at 9am xmas day to call",
        "remind me at 5pm to call Sam tomoz",
        "remind me at 9am to call Mum on the weekend",
        "remind me at 9am to water the plants every few days",
        "remind me at 9am to water the plants twice a week",
        "remind me at 9am to take the pills for a week",
        "remind me on Friday at 5pm to call Sam next week",
        "remind me in 5 minutes to stir, repeat 3 times",
        "remind me in 5 minutes to go and again in 10",
        "remind me every hour to drink 9-5",
        "remind me every hour from 8 to 10 to drink",
        "remind me every 7 minutes from 9am to 5pm to drink",
        "remind me every day at 9am to run this week",
        "remind me every day at 9am to run apart from Sunday",
        "remind me every day at 9am to run thru Friday",
        "remind me tomorrow at 3pm about the meeting 15 mins before",
        "remind me to go 2 weeks tomorrow at 9am",
        "remind me to go Tue/Thu at 9am",
        "remind me to pay on Febuary 3rd at 9am",
        "remind me to pay on 15.3 at 9am",
        "remind me to pay at the end of next week at 9am",
        "remind me to sit in the sun at 5pm",
        "remind me every day at 9am from March 20 to March 15 to go",
        "remind me every hour from 9am to 9am to go",
        "remind me every 30 minutes from 9 to 5 3 times to go",
        "wake me in 8 hours minus 10 minutes",
        "set an alarm for 7am for 3 days",
        "set an alarm for 7am all week",
        "set a biweekly reminder for Friday 9am to pay",
        "every day at 8am send me the news for 5 days",
        "set a timer for half of 10 minutes",
        "set a timer for 3 x 10 minutes",
        "set a timer for less than 10 minutes",
        "set a timer for twnety five minutes",
        "set a timer for 10 minutes for 3 rounds",
    ],
)
def test_nothing_is_set_with_time_words_left_over(text):
    assert not claims(text) or isinstance(handled(text)[0], Ask)


@pytest.mark.parametrize("time", ["at 6pm", "every day at 6pm"])
@pytest.mark.parametrize(
    "text",
    [
        "send the weekly report",
        "plan the weekend",
        "review my day",
        "walk for 30 minutes",
        "book flights to London",
        "buy Christmas cards",
        "buy sun cream",
        "wish Sam happy birthday",
        "call Eve",
        "call Tom again",
        "go through my inbox",
    ],
)
def test_time_words_that_belong_to_the_text_stay_there(text, time):
    [schedule] = handled(f"remind me {time} to {text}")
    assert (schedule.text, f"{schedule.due(NOW)[0]:%d %H:%M}") == (text, "10 18:00")


def from_the_model(message, time, text, *answers):
    request, asked = ReminderRequest(action="set", time=time, text=text), ()
    for answer in (*answers, None):
        result = reminder.post(request, Context(text=message, now=NOW, answers=asked), None)
        asked += (Answer(question=result.question, text=answer),) if answer else ()
    return result


@pytest.mark.parametrize(
    ("message", "time", "text", "quoted"),
    [
        ("nag me biweekly at 9am: pay", "biweekly at 9am", "pay", "biweekly at 9am"),
        ("nag me at 9am: pay biweekly", "at 9am", "pay biweekly", "biweekly"),
        ("nag me hourly 9 to 5: drink", "hourly", "drink 9 to 5", "9 to 5"),
        ("nag me every hour from 9am to 5pm: drink", "every hour", "drink", "every hour from 9am to 5pm"),
        ("nag me at 5pm London time: call", "at 5pm", "call", "at 5pm London time"),
        ("nag me on Friday at 5pm: call", "at 5pm", "call", "on Friday at 5pm"),
    ],
)
def test_the_model_cannot_leave_time_words_out(message, time, text, quoted):
    assert f"'{quoted}'" in from_the_model(message, time, text).question
    [schedule] = from_the_model(message, time, text, "every Monday at 8am")
    assert schedule.repeat.wording() == "every week on Monday at 08:00"


def test_the_model_may_reword_a_time_and_the_user_may_say_that_words_are_text():
    [schedule] = from_the_model("nag me M-F at 9: stand", "every weekday at 9am", "stand")
    assert schedule.repeat.wording() == "every weekday at 09:00"
    assert from_the_model("nag me in 1 min: knock twice", "in 1 min", "knock twice", "no") == [
        Schedule(kind="reminder", text="knock twice", seconds=60)
    ]
