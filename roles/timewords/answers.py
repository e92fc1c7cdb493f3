"""Reads an answer to one of the grammar's questions. It may lean on the question: "February", "the end", "pm"."""

import re
from dataclasses import replace
from datetime import datetime

from roles.timewords.dates import MONTH_NAME
from roles.timewords.durations import LENGTH
from roles.timewords.phrases import parse_when
from roles.timewords.when import ABOUT_A_PART, DAY_FIELDS, Clock, When
from roles.timewords.words import Words, words_of
from roles.timewords.zones import zone_said

_OPTIONS = re.compile(r"Is that (.+) or (.+)\?$")
_FIRST = r"(?:the )?(?:1th|former|earlier|sooner|this|coming|this coming|upcoming)(?: 1| option| week| \w+day)? "
_SECOND = (
    r"(?:the )?(?:second|2th|latter|last|later|following|other)(?: 1| option| week| \w+day)? "
    r"|(?:\w+day )?(?:of )?next week (?:'s )?|(?:the )?(?:1|week|\w+day) after (?:that |next )?"
)
_THE = r"(?:(?:at|on|in) )?(?:the )?(?:very )?"
_DAY = "which (?:day|date)|Until when"
_DAY_OF_A_MONTH = "day of the month|which date|no such date"

_SHORT_FORMS = [
    # What the question holds, the answer, and the answer in full.
    ("Midnight", rf"{_THE}(?:end|latter|second|last)(?: 1| of (?:it|the day|that day))? ", "at night"),
    ("Midnight", rf"{_THE}(?:start|beginning|former|1th)(?: 1| of (?:it|the day|that day))? ", "am"),
    ("Midnight", rf"{_THE}end of (.+)", r"\1 at night"),
    ("Midnight", rf"{_THE}(?:start|beginning) of (.+)", r"\1 am"),
    (_DAY_OF_A_MONTH, rf"{_THE}(?:end|last|final)(?: day| 1)?(?: of (?:the|every) month)? ", "the last day of"),
    (_DAY_OF_A_MONTH, rf"{_THE}(?:start|beginning)(?: of (?:the|every) month)? ", "the 1th"),
    (_DAY_OF_A_MONTH, rf"{_THE}([0-9]+th (?:(?:, |and )+(?:the )?(?:[0-9]+th|last day) )+)", r"the \1 of"),
    (_DAY, rf"{_THE}(?:day )?([0-9]{{1,2}})(?:th)?(?: day)?(?: of (?:the|every) month)? ", r"the \1th"),
    (_DAY, rf"{_THE}second(?: day)? ", "the 2th"),
    ("day of the month|which date", rf"{_THE}((?:[1-5]th|second|last) \w+(?: day)?) ", r"the \1 of"),
    ("[Hh]ow often", rf"({LENGTH})", r"every \1"),
    ("am or|am for", r"([ap]) ", r"\1m"),
    ("12 am or", r"lunch ?(?:time )?|day ?(?:time )?", "noon"),
    ("", rf"{_THE}(am|pm|morning|afternoon|evening|night)(?: 1| time)? ", r"\1"),
    ("", rf"{_THE}({MONTH_NAME} )", r"in \1"),
    ("", r"(?:at )?(?:the )?same time (?:on )?(.+)|(.+) (?:, )?(?:at )?(?:the )?same time ", r"\1\2"),
]


def answered(when: When | None, question: str, answer: Words, now: datetime) -> When | None:
    """What has been said altogether. None if the answer cannot be read."""
    if (said := _meaning(question, answer, now)) is None or when is None:
        return said
    for name, opening in ABOUT_A_PART.items():
        if question.startswith(opening) and (part := getattr(when, name)) and not said.repeats:
            part = _amended(part, getattr(said, name) or said)
            return replace(when, start=part) if name == "start" else replace(when, until=part)
    if question.endswith("Until when?"):
        return replace(when, until=said, times=None)
    return _amended(when, said)


def _meaning(question: str, answer: Words, now: datetime) -> When | None:
    if (options := _OPTIONS.search(question)) and (picked := _picked(options.groups(), answer)):
        return parse_when(picked[0]) if len(picked) == 1 else None
    if "time zone" in question or "or an offset" in question:
        if answer.fit(r"(?:mine|here|local|my own|my (?:time )?zone|my timezone) ") is not None:
            return parse_when("my time")
        if zone := zone_said(answer):
            return When(zone=zone)
    if "Until when" in question:
        answer = answer.without("until ")
    if year := re.fullmatch(r"(?:in )?(20[0-9]{2}) |(next|this) year ", answer.line if "instead" in question else ""):
        return When(year=int(year[1] or now.year + (year[2] == "next")))
    if "what time" in question and answer.fit(r"(?:at )?(?:the same|same|this) time (?:as now )?") is not None:
        return When(clocks=(Clock(now.hour, now.minute),))
    for topic, form, in_full in _SHORT_FORMS:
        if re.search(topic, question) and (found := re.fullmatch(form, answer.line)):
            said = found.expand(in_full)
            if said.endswith(" of"):  # the grammar wants a month after these, which the request has named
                when = parse_when(f"{said} this month")
                return when and replace(when, months_ahead=None)
            return parse_when(said)
    return parse_when(answer.typed) or parse_when(f"at {answer.typed}")


def _picked(options: tuple[str, ...], answer: Words) -> list[str]:
    """The options that hold the answer's words or stand in the place that it names. "The first" may do both."""
    if options[0].endswith(" am"):  # here "this" and "later" would be guesses
        place = answer.fit(r"(?:the )?(?:(?P<first>1th|former)|second|2th|latter|last)(?: 1)? ")
        return [] if place is None else ["am" if place else "pm"]
    is_a_place = answer.has("(?:1th|second|2th) (?:1|option) ")
    said = [] if is_a_place else re.sub(r"^(?:on |in )?(?:the )?|(?<=[a-z] )1 $|of ", "", answer.line).split()
    wanted = {_stem(word) for word in said}
    picked = [each for each in options if wanted and wanted <= {_stem(word) for word in words_of(each).line.split()}]
    if picked and re.search("[0-9]", answer.typed):
        return picked
    if answer.fit(_FIRST) is not None and (options[0].split()[0].endswith("day") or not answer.has("this |coming ")):
        picked.append(options[0])
    elif answer.fit(_SECOND) is not None:
        picked.append(options[1])
    return list(dict.fromkeys(picked))


def _stem(word: str) -> str:
    return "2" if word == "second" else word.removesuffix("th") if word[0].isdigit() else word[:3]


def _amended(when: When, answer: When) -> When:
    """With what an answer says in the place of what was said before."""
    if answer.has_time and not answer.clocks:
        kept = ["start", "until", "times", "window", "zone"] if answer.interval else []
        kept += [*DAY_FIELDS, "habit"] if kept and when.window is not None else []
        return When(**{name: getattr(when, name) for name in kept} | answer.said)
    if when.every and not answer.repeats and (answer.offset is not None or answer.week):
        return replace(when, **dict.fromkeys(DAY_FIELDS), start=answer.day_only, clocks=answer.clocks or when.clocks)
    dropped: set[str] = set()
    if answer.has_day or answer.repeats:
        dropped |= set(DAY_FIELDS) - _still_meant(when, answer)
    if answer.habit and not answer.every:  # "every other week", then "Mondays"
        dropped |= {"interval", "cron"}
    elif answer.repeats or (answer.has_day and answer.clocks and not when.every and not when.habit):
        dropped |= {"every", "habit", "interval", "cron"}
        dropped |= set() if answer.repeats else {"start", "until", "times"}
    if answer.clocks:
        dropped |= {"interval", "cron", "window"}
        dropped |= {"part"} if all(clock.exact for clock in answer.clocks) else set()
        dropped |= {"shift"} if when.shift and not when.shift.is_on_the_calendar else set()
    elif answer.part and when.clocks:  # "I meant pm"
        when = replace(when, clocks=tuple(map(_on_the_dial, when.clocks)))
    return replace(when, **dict.fromkeys(dropped) | answer.said)


def _still_meant(when: When, answer: When) -> set[str]:
    """An answer that names a day only in part completes the one that was named: "next week", then "Tuesday"."""
    said = answer.day_only.said.keys()
    if when.either_order:
        return {"year"} if "month" in said else set()
    if answer.repeats:  # "monthly" keeps "the 15th"
        return set() if said or answer.every == ("DAILY", 1) else {"weekdays", "day", "more_days", "month", "nth"}
    if said in ({"day"}, {"nth", "weekdays"}):
        return {"month", "year", "months_ahead"}
    if said == {"weekdays"}:
        if when.weekdays or when.day:
            return set()
        return {"month", "year", "months_ahead"} | ({"week"} if when.week != "some" else set())
    if said == {"week"}:
        return {"weekdays"}
    if said in ({"month"}, {"months_ahead"}):
        return {"day"}
    return {"day", "month"} if said == {"year"} else set()


def _on_the_dial(clock: Clock) -> Clock:
    return clock if clock.midnight else clock._replace(hour=clock.hour % 12 or 12, exact=False)
