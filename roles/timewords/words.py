"""Text as tokens in one spelling ("Five-thirty P.M." is `5 30 pm`), each of which knows where it came from."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

from intents.days import MONTHS, WEEKDAYS

LONGEST = 1000
"""Characters. Longer text is not parsed, which bounds the time that any text can take."""

_SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen "
    "sixteen seventeen eighteen nineteen"
)
_NUMBERS = {word: value for value, word in enumerate(_SMALL.split())}
TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split()
_NUMBERS |= {word: 20 + 10 * n for n, word in enumerate(TENS)}
_RANKS = (
    "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth fourteenth "
    "fifteenth sixteenth seventeenth eighteenth nineteenth twentieth"
)
# "second" is a unit too, so it stays a word.
_ORDINALS = {word: n for n, word in enumerate(_RANKS.split(), 1) if word != "second"} | {"thirtieth": 30}
_SPELLINGS = {
    variant: word
    for word, variants in {
        "tomorrow": "tommorow tommorrow tomorow tomoro tomorro tmr tmrw tmw tomoz tomo tmoz tmrow 2moro 2morrow 2mrw",
        "tonight": "tonite 2nite 2night",
        "today": "tdy",
        "night": "nite",
        "morning": "morn",
        "afternoon": "arvo",
        "next": "nxt",
        "through": "thru",
        "weekdays": "wkdays",
        "weekend": "wknd wkend",
        "christmas": "xmas",
        "at": "@",
        "and": "&",
        "please": "pls plz kindly",
        "every": "each evry",
        "until": "till til",
        "1/2": "½",
        "1/4": "¼",
        "3/4": "¾",
        "40": "fourty",
        "-": "\N{EN DASH} \N{EM DASH} \N{MINUS SIGN}",
    }.items()
    for variant in variants.split()
}

_DAY_OR_MONTH = "|".join(name[:3] for name in (*WEEKDAYS, *MONTHS))
_WEEKDAY = r"(?:mon|tues?|wed(?:nes)?|thu(?:rs)?|fri|sat(?:ur)?|sun)(?:day)?\b"
_LETTER = "(?:tu|th|sa|su|m|w|f)"
_CRON_VALUE = rf"(?:[0-9]{{1,2}}l?|\*|l|{_DAY_OR_MONTH})"
_CRON_FIELD = rf"{_CRON_VALUE}(?:[-,/#]{_CRON_VALUE})*(?![\w*])"
_TOKEN = re.compile(
    rf"""(?P<cron>[`"']?(?=[0-9*])(?=[^*]{{0,60}}\*){_CRON_FIELD}(?:[ ]+{_CRON_FIELD}){{4,6}}[`"']?)
    |(?P<whole>https?://\S*[^\s.,!?]|(?:africa|america|asia|atlantic|australia|europe|indian|pacific|us|etc)/[\w/+-]+)
    |(?P<letters>\b(?:{_LETTER}[ ]?-[ ]?{_LETTER}|(?:{_LETTER}|t)(?:[-/,](?:{_LETTER}|t))+|mwf|tu?th|mtwth?f)(?![\w/-]))
    |\b2(?:moro|morrow|mrw|nite|night)\b
    |(?P<half>(?<![^\W\d])[ap](?:[ ]?\.[ ]?m\b(?:[ ]?\.)?|[ ]m\b(?![-/][a-z]{{1,2}}\b)))
    |(?P<offset>(?:(?<=t\d\d:\d\d)|(?<=t\d\d:\d\d:\d\d))[-+][0-9]{{2}}:?[0-9]{{2}})
    |(?P<oclock>o['’ ]?[ ]?clock\b)
    |(?P<rank>[0-9]{{1,2}})(?:st|nd|rd|th)\b
    |[0-9]{{1,3}}(?:,[0-9]{{3}})+(?![0-9])|[0-9]{{4}}-[0-9]{{2}}-[0-9]{{2}}|[0-9]{{1,2}}-[0-9]{{1,2}}-[0-9]{{2,4}}
    |(?:(?<![\w.])\.)?[0-9]+(?:[:./][0-9]+)*|['’]s\b|[^\W\d_½¼¾]+(?:['’](?!s\b)[a-z]+)?
    |(?:(?<=[ap]m)|(?<=noon)|(?<=[0-9](?:st|nd|rd|th)))-(?=[0-9]|noon|midnight)
    |(?P<hyphen>(?<=[a-z])(?<!utc)(?<!gmt)-(?=\w)(?!{_WEEKDAY})|(?<=[0-9])-(?=[a-z]))|\S""",  # noqa: RUF001
    re.IGNORECASE | re.VERBOSE,
)


class Token(NamedTuple):
    word: str
    start: int
    end: int


@dataclass(frozen=True)
class Words:
    source: str
    tokens: tuple[Token, ...]

    def __len__(self) -> int:
        return len(self.tokens)

    def __getitem__(self, part: slice) -> "Words":
        return Words(self.source, self.tokens[part])

    @cached_property
    def line(self) -> str:
        """What patterns are matched against. A space follows every token, so patterns end with one too."""
        return "".join(f"{token.word} " for token in self.tokens)

    @property
    def typed(self) -> str:
        return self.source[self.tokens[0].start : self.tokens[-1].end] if self.tokens else ""

    def word(self, index: int) -> str:
        return self.tokens[index].word if 0 <= index < len(self) else ""

    def has(self, pattern: str) -> bool:
        return _compiled(rf"(?<!\S)(?:{pattern})").search(self.line) is not None

    def after(self, pattern: str) -> "Words | None":
        """The rest, if the words start with the pattern."""
        found = _compiled(pattern).match(self.line)
        return self[found[0].count(" ") :] if found else None

    def without(self, pattern: str) -> "Words":
        rest = self.after(pattern)
        return self if rest is None else rest

    def fit(self, pattern: str) -> "dict[str, Words] | None":
        """The named groups that took part, if the pattern covers all the words."""
        if (found := _compiled(pattern).fullmatch(self.line)) is None:
            return None
        spans = {name: found.span(name) for name, part in found.groupdict().items() if part}
        return {name: self[self.line.count(" ", 0, a) : self.line.count(" ", 0, b)] for name, (a, b) in spans.items()}


@lru_cache(maxsize=512)
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern)


@lru_cache(maxsize=64)
def words_of(text: str) -> Words:
    """No words at all if the text is too long."""
    return Words(text, tuple(_with_numbers(list(_tokens(text)))) if len(text) <= LONGEST else ())


def _tokens(text: str) -> Iterator[Token]:
    for found in _TOKEN.finditer(text):
        word = found[0].lower().replace("\N{RIGHT SINGLE QUOTATION MARK}", "'")
        match found.lastgroup:
            case "hyphen":
                continue
            case "cron":
                word = "cron=" + "_".join(word.strip("`\"'").split())
            case "letters":
                word = f"days={word.replace(' ', '')}"
            case "half":
                word = f"{word[0]}m"
            case "offset":
                word = f"utc={word}"
            case "oclock":
                word = "oclock"
            case "rank":
                word = f"{int(found['rank'])}th"
            case None if word[0].isdigit():
                word = word.replace(",", "")
        yield Token(_SPELLINGS.get(word, word), *found.span())


def _with_numbers(tokens: list[Token]) -> Iterator[Token]:
    said, at = [token.word for token in tokens] + [""] * 3, 0
    while at < len(tokens):
        word, end = _number(said, at)
        yield Token(word, tokens[at].start, tokens[end - 1].end)
        at = end


def _number(said: list[str], at: int) -> tuple[str, int]:
    word, following = said[at : at + 2]
    if word in ("oh", "o", "zero") and 0 < _NUMBERS.get(following, 0) < 10:
        return f"0{_NUMBERS[following]}", at + 2
    if word in ("twenty", "thirty") and _ORDINALS.get(following, 10) < 10:
        return f"{_NUMBERS[word] + _ORDINALS[following]}th", at + 2
    if word in _ORDINALS:
        return f"{_ORDINALS[word]}th", at + 1
    if word not in _NUMBERS and (word, following) not in (("a", "hundred"), ("a", "thousand")):
        return word, at + 1
    value, at = _below_100(said, at)
    if said[at] in ("hundred", "thousand"):
        value, at = value * (100 if said[at] == "hundred" else 1000), at + 1
        if said[rest := at + (said[at] == "and")] in _NUMBERS:
            more, at = _below_100(said, rest)
            value += more
    return str(value), at


def _below_100(said: list[str], at: int) -> tuple[int, int]:
    value, units = _NUMBERS.get(said[at], 1), _NUMBERS.get(said[at + 1], 0)
    return (value + units, at + 2) if value >= 20 and 0 < units < 10 else (value, at + 1)
