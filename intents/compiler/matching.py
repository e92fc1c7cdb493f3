"""Finds the column that a plan means: exactly, then by case, by separators, by spelling, and by description."""

import html
import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from rapidfuzz import fuzz
from rapidfuzz.distance import OSA

from intents.data.columns import Column

SURE = 0.75
_CLEAR_LEAD = 0.1
_LONG_WORD = 8

_SPELLED_OUT = dict(
    pair.split("=")
    for pair in """addr=address amt=amount avg=average cat=category cust=customer dept=department desc=description
    dt=date mail=email nbr=number no=number nr=number num=number org=organisation organization=organisation pct=percent
    percentage=percent pop=population qty=quantity ref=reference subj=subject tel=phone telephone=phone""".split()
)
_SAME_THING = {
    word: group.split()[0]
    for group in (
        "sender from",
        "recipient to",
        "vendor supplier merchant",
        "customer client",
        "company organisation employer",
        "elevation height altitude",
        "url link",
        "zip postcode",
        "surname lastname",
    )
    for word in group.split()
}
_FILLERS = frozenset({"the", "of", "a", "s"})
_SAYS_LITTLE = frozenset({"address", "name", "total", "number", "value", "text", "code", "at", "on"})
_NARROWS = frozenset(
    """first last start end min max net gross old new previous next billing shipping unit not non un per average
    percent secondary other parent""".split()
)
"""A word that makes it another field: a last name is not the name, nor a unit price the price."""


class Match(NamedTuple):
    name: str
    confidence: float
    how: str


class Matches(NamedTuple):
    ranked: list[Match]

    @property
    def sure(self) -> Match | None:
        """The best, unless it is weak or another is as good. A better way of matching always wins."""
        if not self.ranked or (best := self.ranked[0]).confidence < SURE:
            return None
        rival = self.ranked[1].confidence if len(self.ranked) > 1 else 0
        return best if best.confidence - rival > (0 if best.confidence >= 0.9 else _CLEAR_LEAD) else None


def match_field(wanted: str, columns: Iterable[Column]) -> Matches:
    scored = [Match(column.name, *_score(wanted, column)) for column in columns]
    return Matches(sorted(scored, key=lambda each: -each.confidence))


def match_name(wanted: str, names: Iterable[str]) -> str | None:
    """Among names that the plan or the catalogue gave, where only another spelling is safe to take."""
    found = match_field(wanted, [Column(name=name) for name in names]).sure
    return found.name if found and found.confidence >= 0.85 else None


def match_value(wanted: str, column: Column) -> Matches:
    """Never by spelling: "paid" is not "unpaid", nor "stage 4" "stage 5"."""
    said = _words(wanted)

    def score(value: str, label: str) -> tuple[float, str]:
        forms = [_words(each) for each in (value, label) if each]
        if said and any("".join(form) == "".join(said) for form in forms):
            return 0.95, "by its label" if label else "ignoring separators"
        if any(_holds(form, said) for form in forms) or (value.strip().isdigit() and _holds(said, forms[0])):
            return 0.8, "by its words"
        return max(fuzz.ratio(wanted.casefold(), each.casefold()) for each in (value, label)) / 200, "as a guess"

    scored = [Match(value, *score(value, label)) for value, label in column.values.items()]
    return Matches(sorted(scored, key=lambda each: -each.confidence))


def _holds(whole: Sequence[str], part: Sequence[str]) -> bool:
    return bool(part) and set(part) < set(whole) and not (set(whole) - set(part)) & {"not", "non", "un", "no", "never"}


def _score(wanted: str, column: Column) -> tuple[float, str]:
    if wanted == column.name:
        return 1, "exactly"
    if wanted.strip().casefold() == column.name.strip().casefold():
        return 0.98, "ignoring case"
    said, name, bare = "".join(_words(wanted)), "".join(_words(column.name)), _without_remarks(column.name)
    if not said:
        return 0, "as a guess"
    if said == name:
        return 0.96, "ignoring separators"
    if _meaning(wanted) and sorted(_meaning(wanted)) in (sorted(_meaning(column.name)), sorted(_meaning(bare))):
        return 0.92, "by its words"
    if said == "".join(_words(column.description)):
        return 0.9, "by its description"
    if _is_a_slip(said, name):
        return 0.86, "by spelling"
    return max(_by_sense(wanted, bare, column), _by_sense(wanted, column.description[:80], column))


def _is_a_slip(said: str, name: str) -> bool:
    """In a short word one letter makes another word: stage and state, county and country."""
    if OSA.distance(said, name, score_cutoff=1) > 1 or re.findall(r"\d+", said) != re.findall(r"\d+", name):
        return False
    swapped_or_doubled = sorted(said) == sorted(name) or re.sub(r"(.)\1", r"\1", said) == re.sub(r"(.)\1", r"\1", name)
    return min(len(said), len(name)) >= (4 if swapped_or_doubled else _LONG_WORD)


def _by_sense(wanted: str, about: str, column: Column) -> tuple[float, str]:
    said, named = ([_SAME_THING.get(word, word) for word in _meaning(each)] for each in (wanted, about))
    core, other = ([word for word in each if word not in _SAYS_LITTLE] or each for each in (said, named))
    if not (core and other):
        return 0, "as a guess"
    if said == named:
        return 0.9, "by its words"
    if set(core) == set(other):
        # A customer's name is not the customer's number.
        agree = set(said) <= set(named) or set(named) <= set(said)
        is_id = {"number", "code"} & (set(said) ^ set(named)) and core != ["phone"]
        return (0.84 if agree and not is_id else 0.72), "by its words"
    differing = set(core) ^ set(other)
    if (set(core) < set(other) or set(other) < set(core)) and core[-1] == other[-1]:
        narrows = differing & _NARROWS or any(word.isdigit() for word in differing)
        return (0.7 if narrows else 0.78), "by its words"
    is_no_other = len(core) == 1 or set(other) <= set(core)  # a customer's email is not the owner's
    if core[-1] == column.type and column.type in ("email", "url") and not set(core) & _NARROWS and is_no_other:
        return 0.76, "by what its cells hold"
    shared = len(set(core) & set(other)) / len({*core, *other})
    return max(0.4 + shared / 3 if shared else 0, fuzz.ratio("".join(said), "".join(named)) / 160), "as a guess"


def _without_remarks(name: str) -> str:
    return re.sub(r"\([^()]*\)|\[[^][]*\]", " ", name[:200])


@lru_cache(maxsize=8192)
def _words(name: str) -> tuple[str, ...]:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", html.unescape(name[:200])).replace("%", " percent ")
    letters = "".join(
        each for each in unicodedata.normalize("NFKD", spaced.casefold()) if not unicodedata.combining(each)
    )
    return tuple(re.findall(r"\d+|[^\W\d_]+", re.sub(r"\be[- ]mail", "email", letters)))


@lru_cache(maxsize=8192)
def _meaning(name: str) -> tuple[str, ...]:
    words = [word for word in _words(name) if word not in _FILLERS] or _words(name)
    return tuple(_singular(_SPELLED_OUT.get(word, word)) for word in words)


def _singular(word: str) -> str:
    return re.sub(r"ies$", "y", word) if word.endswith("ies") else re.sub(r"(?<=ss)es$|(?<=\w\w[^su])s$", "", word)
