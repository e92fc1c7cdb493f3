"""Grounds a list of filters, and mends those that as written could fit no row, or every row."""

import re
from collections import defaultdict
from collections.abc import Sequence
from datetime import UTC, datetime
from itertools import product

from intents.compiler.actions import Action
from intents.compiler.checking import Checker
from intents.compiler.matching import match_name
from intents.compiler.shapes import Shape
from intents.data.cells import address_in, truth_in
from intents.data.columns import Column
from intents.data.dates import stamp_in
from intents.data.filters import Filter
from intents.data.numbers import figure_in
from intents.data.periods import PERIOD_WORDS, parse_period

_SINCE = re.compile(r"(?:since |after )?(?:the )?(?:last|previous) (?:run|time|check)(?: time| it ran)?")
_A_BOUND = re.compile(
    r"(?:[<>]=?|\b(?:than|over|under|above|below|least|most|up to|between|not|m(?:in|ax)(?:imum)?\.?)) ?\W?\d"
    r"|\d (?:or|and) (?:more|less|fewer|over|under|above|below|up)\b",
    re.IGNORECASE,
)
_ANY_DAY = datetime(2028, 12, 31, tzinfo=UTC)
"""Whether words are a period at all does not depend on the day."""
_MOST_GROUPS = 9


def is_since_last_run(value: str) -> bool:
    return _SINCE.fullmatch(" ".join(re.findall("[a-z0-9]+", value.lower()))) is not None


def grounded_filters(action: Action, shape: Shape, check: Checker) -> tuple[Filter, ...]:
    found = []
    for given in action.where:
        named = check.filtered_by(action, shape, given)
        column = shape.column(named.field)
        found += [_mended(action, shape, each, check) for each in _one_value_each(named, column)]
    return _with_alternatives(action, shape, found)


def _one_value_each(given: Filter, column: Column) -> list[Filter]:
    """Takes "North, East" for two values, if the column has each of them and not the whole."""
    known = {each.casefold() for pair in column.values.items() for each in pair if each}
    pieces = re.split(r"\s*(?:,(?: or)?|\||\bor\b)\s*", given.value.strip())
    is_several = given.op in ("is", "is not") and column.type == "text" and given.value.casefold() not in known
    if is_several and all(each.casefold() in known for each in pieces):
        return [given.model_copy(update={"value": each}) for each in pieces]
    return [given]


def _mended(action: Action, shape: Shape, given: Filter, check: Checker) -> Filter:
    column, value, is_equality = shape.column(given.field), given.value.strip(), given.op in ("is", "is not")
    if given.op in ("empty", "not empty"):
        return given
    if is_since_last_run(value):
        if column.values and not any((stamp := stamp_in(each)) and stamp.clock is not None for each in column.values):
            check.remark(f"⚠ '{column.name}' has no time of day, so a row added later on the day of a run is missed.")
        return given
    if not value and given.op == "lacks":
        return given.model_copy(update={"op": "empty"})
    if not value and not is_equality:
        raise action.error("ground", f"The filter on '{column.name}' has no value.", "Give its 'value'.")
    if is_equality and column.type == "number" and _A_BOUND.search(value):
        cause = f"'{column.name}' holds numbers, and '{value}' is none."
        raise action.error("ground", cause, "Give the number alone, with an op such as '<' or '>='.")
    if is_equality and column.type == "list" and (truth := truth_in(value)) is not None:
        return given.model_copy(update={"op": "not empty" if truth == (given.op == "is") else "empty", "value": ""})
    if is_equality and value and _means_a_part(action, shape, column, value, check):
        return given.model_copy(update={"op": "contains" if given.op == "is" else "lacks"})
    if is_equality:
        value = check.value(action, shape, column, value)
        given = given.model_copy(update={"value": column.values.get(value) or value})  # rows hold labels
    if given.op not in ("contains", "lacks") and (not is_equality or column.type in ("number", "date")):
        _check_comparable(action, shape, given)
    return given


def _means_a_part(action: Action, shape: Shape, column: Column, value: str, check: Checker) -> bool:
    if column.type == "email" and not address_in(value) and value not in column.values:
        check.remark(f"I looked for '{value}' anywhere in '{column.name}', as it is no whole address.")
        return True
    lists = (each for each in column.values if column.type == "text" and re.search("[,;]", each))
    holder = next((each for each in lists if value.casefold() in re.split(r"\s*[,;]\s*", each.casefold())), None)
    if holder is None:
        return False
    question = f"Does '{holder}' in '{column.name}' count as '{value}'?"
    about, choices = f"{column.name} has {value}", {"yes": "yes", "no": "no"}
    return check.settled(action, "value", shape, about, question, choices, remedy="Use 'contains'.") == "yes"


def _check_comparable(action: Action, shape: Shape, given: Filter) -> None:
    value, column = given.value.strip(), shape.column(given.field)
    if not value or parse_period(value, _ANY_DAY) or stamp_in(value) or (figure_in(value) and given.op != "during"):
        return
    if given.op in ("is", "is not") and value.casefold() in map(str.casefold, column.values):
        return
    if match_name(value, shape.names):
        cause = f"A filter cannot compare '{column.name}' with the column '{value}'."
        raise action.error("ground", cause, "Compute their difference, and compare that with 0.")
    if given.op not in ("is", "is not"):
        cause = f"'{column.name}' cannot be compared with '{value}'."
        if given.op != "during" and column.type != "date":
            raise action.error("ground", cause, "To match a text, use the op 'is', 'is not', 'contains' or 'lacks'.")
        raise action.error("ground", cause, f"Give a number, 'since last run', or one of: {PERIOD_WORDS}.")


def _with_alternatives(action: Action, shape: Shape, filters: Sequence[Filter]) -> tuple[Filter, ...]:
    """No cell is both North and East, so a plan that asks for that means either."""
    clauses: dict[int, dict[str | int, list[Filter]]] = defaultdict(lambda: defaultdict(list))
    for index, each in enumerate(filters):
        is_exclusive = each.op == "is" and shape.column(each.field).type != "list"
        clauses[each.group][each.field if is_exclusive else index].append(each)
    if all(len(each) == 1 for group in clauses.values() for each in group.values()):
        return tuple(filters)
    always = list(clauses.pop(0, {}).values())
    open_ones = [each for each in always if len(each) > 1]
    ways = [way for group in clauses.values() or [{}] for way in product(*open_ones, *group.values())]
    if len(ways) > _MOST_GROUPS:
        raise action.error("ground", f"It has more than {_MOST_GROUPS} alternatives.", "Filter in two steps.")
    either = (each.model_copy(update={"group": number}) for number, way in enumerate(ways, 1) for each in way)
    return (*(each[0] for each in always if len(each) == 1), *either)
