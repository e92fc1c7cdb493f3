"""Keeps the rows that fit. A cell that cannot be read is an error exactly when its row's fate depends on it."""

import operator
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from datetime import UTC, datetime
from decimal import Decimal
from functools import partial
from typing import Any

from intents.data.cells import address_in, bad_cell, cells_of, folded, is_empty, leaves, resolve_all, truth_in
from intents.data.currencies import different
from intents.data.dates import Dates
from intents.data.describing import type_of
from intents.data.filters import ORDERS, Filter
from intents.data.numbers import Figure, Numbers, figure_in
from intents.data.periods import PERIOD_WORDS, parse_period, period_of, unclear_period
from intents.data.steps import Row
from intents.errors import PermanentError
from intents.wording import one_line

Verdict = bool | Callable[[], PermanentError]
"""Whether a cell fits, or else what makes the error that says why that is open."""
Test = Callable[[Any], Verdict]

_OPPOSITES = {"is not": "is", "lacks": "contains", "not empty": "empty"}


def fitting(rows: Sequence[Row], where: Sequence[Filter], now: datetime) -> list[Row]:
    if not rows:
        return []
    groups: dict[int, list[list[Verdict]]] = defaultdict(list)
    for condition, column in zip(where, resolve_all(rows, [each.field for each in where]), strict=True):
        groups[condition.group].append(_verdicts(condition, column, cells_of(rows, column), now))
    always, kept = groups.pop(0, []), []
    for index, row in enumerate(rows):
        either = _any(_all(each[index] for each in group) for group in groups.values()) if groups else True
        verdict = _all([*(each[index] for each in always), either])
        if callable(verdict):
            raise verdict()
        if verdict:
            kept.append(row)
    return kept


def _all(verdicts: Iterable[Verdict]) -> Verdict:
    given = list(verdicts)
    return False not in given and next((each for each in given if callable(each)), True)


def _any(verdicts: Iterable[Verdict]) -> Verdict:
    given = list(verdicts)
    return True in given or next((each for each in given if callable(each)), False)


def _agreed(outcomes: Iterable[bool], fault: Callable[[Any], PermanentError], cell: Any) -> Verdict:
    """A cell that reads two ways is no obstacle if both give the same outcome."""
    distinct = set(outcomes)
    return distinct.pop() if len(distinct) == 1 else partial(fault, cell)


def _verdicts(condition: Filter, column: str, cells: list[Any], now: datetime) -> list[Verdict]:
    op, value = _OPPOSITES.get(condition.op, condition.op), condition.value.strip()
    verdicts: list[Verdict]
    if op == "empty" or (op == "is" and not value):
        verdicts = [is_empty(cell) for cell in cells]
    elif op == "contains":
        wanted = folded(value)
        verdicts = [any(wanted in folded(part) for part in leaves(cell)) for cell in cells]
    else:
        parts = [[part for part in leaves(cell) if not is_empty(part)] for cell in cells]
        test = _test(op, value, column, [part for each in parts for part in each], now)
        verdicts = [_any(map(test, each)) for each in parts]
    return [each if callable(each) else each != (condition.op in _OPPOSITES) for each in verdicts]


def _test(op: str, value: str, column: str, cells: list[Any], now: datetime) -> Test:
    if op == "is":
        return _equality(value, column, cells, now)
    figure = figure_in(value)
    if op != "during" and figure and not (parse_period(value, now) and type_of(cells) == "date"):
        return _by_number(ORDERS[op], figure, Numbers(column, cells), cells)
    dates = Dates(column, cells, now.tzinfo)
    if op != "during" and not dates.days(value) and not parse_period(value, now):
        raise PermanentError(
            f"The column '{one_line(column)}' cannot be compared with '{one_line(value)}'. "
            f"After {op}, give a number, a time, or one of: {PERIOD_WORDS}."
        )
    return _by_time(op, value, dates, now)


def _equality(value: str, column: str, cells: list[Any], now: datetime) -> Test:
    wanted, address, truth, figure = folded(value), address_in(value), truth_in(value), figure_in(value)
    numbers = Numbers(column, cells if figure else ())
    same_number = _by_number(operator.eq, figure, numbers, cells) if figure else None
    is_period, days = parse_period(value, now) is not None, set(Dates(column, ()).days(value))
    dates = Dates(column, cells if is_period or days else (), now.tzinfo)
    same_time = _by_time("during", value, dates, now) if is_period or len(dates.days(value)) == 1 else None

    def test(cell: Any) -> Verdict:
        if folded(cell) == wanted or (address and address_in(cell) == address):
            return True
        if truth is not None:
            return truth_in(cell) is truth
        if figure and same_number and numbers.figure(cell):
            return len(different([figure.unit, numbers.unit(cell)])) < 2 and same_number(cell)
        if same_time:
            return bool(dates.days(cell)) and same_time(cell)
        return partial(unclear_period, value) if days and days & set(dates.days(cell)) else False

    return test


def _by_number(holds: Callable[[Decimal, Decimal], bool], figure: Figure, numbers: Numbers, cells: list[Any]) -> Test:
    # The request's number does not depend on how the table was saved: 1,000 is a thousand.
    wanted = figure.values[0]
    are_shares = figure.unit == "%" and all(
        abs(each) <= 1 for cell in cells if not numbers.unit(cell) for each in numbers.readings(cell)
    )

    def test(cell: Any) -> Verdict:
        unit = numbers.unit(cell)
        if figure.unit and len(different([figure.unit, unit])) > 1:
            remedy = "Filter by currency first, or compare with a bare number."
            return partial(bad_cell, numbers.column, cell, f"cannot be compared with {figure.unit}. {remedy}")
        bound = wanted / 100 if are_shares and not unit else wanted
        return _agreed((holds(each, bound) for each in numbers.readings(cell)), numbers.fault, cell)

    return test


def _by_time(op: str, value: str, dates: Dates, now: datetime) -> Test:
    if (stamp := dates.stamp(value)) and len(stamp.days) == 2 and len(days := dates.days(value)) == 1:
        value = f"{days[0]} {stamp.clock or ''}"  # written as the column writes its dates
    start, end = (each.astimezone(UTC) for each in period_of(value, now))
    # Nothing is later than "the last 7 days", so > means later than their start.
    after = start if end == now else end
    holds: Callable[[datetime], bool] = {
        "during": lambda moment: start <= moment < end,
        ">": lambda moment: moment >= after,
        ">=": lambda moment: moment >= start,
        "<": lambda moment: moment < start,
        "<=": lambda moment: moment < end,
    }[op]
    return lambda cell: _agreed(map(holds, dates.readings(cell)), dates.fault, cell)
