"""Days: "tomorrow", "next Friday", "March 3rd", "2027-03-03", "the last Friday of May"."""

import re

from intents.days import MONTHS, WEEKDAYS
from roles.timewords.when import Pieces, When

SOME_DAY = "some day"

DAY_NAME = rf"(?:{'|'.join(WEEKDAYS)}|mon|tues?|weds?|thu(?:rs?)?|fri|sat|sun)"
MONTH_NAME = rf"(?:{'|'.join(MONTHS)}|jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec)"
_MONTH = rf"(?P<month>{MONTH_NAME}) (?:\. )?"
RANK = r"(?:[0-9]{1,2}th |(?:20 )?second )"
_NO_CLOCK = r"(?!am |pm |oclock )"
_DAY = rf"(?P<day>{RANK}|[0-9]{{1,2}} {_NO_CLOCK})"
_YEAR = rf"(?:(?:, |of |[-/] )?(?P<year>(?:19|2[01])[0-9]{{2}} |20 [2-9][0-9] ){_NO_CLOCK})?"
_ON = r"(?:on )?(?:the )?"
_NO_NOUN = (
    r"(?=$|[0-9,.:]|(?:at|of|in|to(?! last)|that|about|every|and|around|noon|remind"
    r"|next|this|monthly|tell|wake) )"
)
_HOLIDAYS = {
    "christmas eve": (12, 24),
    "christmas(?: day)?": (12, 25),
    "new year(?: 's|s)? eve": (12, 31),
    "new year(?: 's|s)? day": (1, 1),
    "boxing day": (12, 26),
    "halloween": (10, 31),
    "valentine(?: 's|s) day": (2, 14),
}

pieces = Pieces()

pieces.means(r"(?:later )?today ", When(offset=0))
pieces.means(r"tomorrow ", When(offset=1))
pieces.means(r"yesterday ", When(offset=-1))
pieces.means(rf"{SOME_DAY} ", When(week="some"))
pieces.means(rf"{_ON}day after tomorrow ", When(offset=2))
pieces.means(r"(?:of )?(?:next|the (?:next|following)) week ", When(week="next week"))
pieces.means(r"(?:of )?this week ", When(week="this week"))
pieces.means(r"(?:of )?this month ", When(months_ahead=0))
pieces.means(r"(?:of )?next month ", When(months_ahead=1))
pieces.means(
    rf"{_ON}(?:last|final) day (?=of |every )|(?:at |on )?(?:the )?end (?=of (?:every|this|next) month )", When(day=-1)
)
pieces.means(r"(?:at |on )?(?:the )?end of (?:the )?month ", When(day=-1, months_ahead=0))
pieces.means(r"(?:at |on )?(?:the )?(?:start|beginning) (?=of (?:every|next) month )", When(day=1))
for _name, (_month, _day) in _HOLIDAYS.items():
    pieces.means(rf"on {_name} ", When(month=_month, day=_day))


def weekday(name: str) -> int:
    return [day[:3] for day in WEEKDAYS].index(name[:3])


def weekdays_in(line: str) -> tuple[int, ...]:
    return tuple(sorted({weekday(name) for name in re.findall(rf"\b{DAY_NAME}(?=s? )", line)}))


def rank(said: str) -> int:
    if said.startswith(("last", "final")):
        return -1
    return int(re.sub("[^0-9]", "", said) or 0) + 2 * ("second" in said)


@pieces.reads(
    rf"(?!(?:on )?the (?:sun|sat) ){_ON}(?P<which>this coming |this |coming |upcoming |next )?"
    rf"(?P<days>{DAY_NAME} )(?:\. (?=at |[0-9]))?"
)
@pieces.reads(rf"(?:on )?(?P<which>)(?P<days>{DAY_NAME} (?:(?:, and |, |and )?(?:on )?{DAY_NAME} ){{1,6}})")
def _weekday(found: re.Match[str]) -> When:
    which = found["which"] or ""
    return When(
        weekdays=weekdays_in(found["days"]), week="next" if "next" in which else "coming" if "coming" in which else None
    )


@pieces.reads(rf"{_ON}{_MONTH}(?:the |/ )?{_DAY}{_YEAR}")
@pieces.reads(rf"{_ON}{_DAY}(?:day )?(?:of |/ )?{_MONTH}{_YEAR}")
@pieces.reads(rf"(?:of|in) {_MONTH}(?P<day>){_YEAR}(?![0-9]+(?:th)? )")
def _date(found: re.Match[str]) -> When:
    month = [name[:3] for name in MONTHS].index(found["month"][:3]) + 1
    year = int(found["year"].replace(" ", "")) if found["year"] else None
    return When(month=month, day=rank(found["day"]) if found["day"] else None, year=year)


@pieces.reads(rf"(?:on (?:the )?|the )({RANK})(?:day )?{_NO_NOUN}")
@pieces.reads(rf"({RANK})(?:day )?(?=of |at |every )")
@pieces.reads(rf"({RANK}){_NO_NOUN}", loose=True)
@pieces.reads(r"on the ([0-9]{1,2} )(?=$|at |to |of )")
def _day_of_the_month(found: re.Match[str]) -> When:
    return When(day=rank(found[1]))


@pieces.reads(rf"{_ON}{RANK}(?:(?:, and |, |and )(?:the )?(?:{RANK}|last day )){{1,8}}(?=of |every |monthly )")
def _days_of_the_month(found: re.Match[str]) -> When:
    first, *others = map(rank, re.findall(rf"{RANK}|last", found[0]))
    return When(day=first, more_days=tuple(others))


@pieces.reads(
    rf"(?:(every) |{_ON})({RANK}|last |final )({DAY_NAME} |weekday |(?:working|business) day )(?=of |in |every )"
)
def _nth_weekday(found: re.Match[str]) -> When:
    return When(nth=rank(found[2]), weekdays=weekdays_in(found[3]) or (0, 1, 2, 3, 4), habit=bool(found[1]) or None)


@pieces.reads(r"(?:on |at )?([0-9]{4})[-/]([0-9]{1,2})[-/]([0-9]{1,2}) (?:t (?=[0-9]))?")
def _iso(found: re.Match[str]) -> When:
    return When(year=int(found[1]), month=int(found[2]), day=int(found[3]))


@pieces.reads(rf"{_ON}([0-9]{{1,2}})[-/.]([0-9]{{1,2}})[-/.]([0-9]{{4}}|[0-9]{{2}}) ")
@pieces.reads(rf"{_ON}([0-9]{{1,2}})/([0-9]{{1,2}})() ")
def _in_digits(found: re.Match[str]) -> When:
    low, high = sorted((int(found[1]), int(found[2])))
    year = int(found[3]) + 2000 * (len(found[3]) == 2) if found[3] else None
    return When(month=low, day=high, year=year, either_order=(low != high and high <= 12) or None)
