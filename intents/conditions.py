"""A task's `when`: a condition made of data, never of code."""

import operator
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from datetime import datetime
from decimal import Decimal
from math import isnan
from typing import Any, Literal, Self

from pydantic import ConfigDict, Field, model_validator
from pydantic_core import to_json

from intents.base import Value
from intents.data.dates import stamp_in
from intents.data.filters import ORDERS
from intents.data.numbers import figure_in
from intents.errors import PermanentError
from intents.references import Reference, as_text, references, resolve
from intents.wording import clip

Operator = Literal["==", "!=", ">", ">=", "<", "<=", "in", "not in", "contains", "empty", "not empty"]

_NUMBER = re.compile(r"\s*[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)\s*")
_LONGEST_NUMBER = 400  # `in` reads it again for each member of its list
_ISO_DATE = re.compile(r"[0-9]{4}-[0-9]{2}(-[0-9]{2}([T ][0-9]{2}:[0-9:.+Z-]+)?)?")
_ISO_TIME = re.compile(r"[0-9]{2}(:[0-9]{2}){1,2}")
_CLOCK = re.compile(r"[0-9]{1,2}:[0-9]{2}")


class Condition(Value):
    model_config = ConfigDict(validate_by_name=True, serialize_by_alias=True)

    left: Any = None
    op: Operator | None = None
    right: Any = None
    all: tuple["Condition", ...] | None = None
    any: tuple["Condition", ...] | None = None
    not_: "Condition | None" = Field(default=None, alias="not")

    @model_validator(mode="after")
    def _has_one_form(self) -> Self:
        forms = sum(form is not None for form in (self.op, self.all, self.any, self.not_))
        if forms != 1 or (self.op is None and (self.left, self.right) != (None, None)):
            raise ValueError("give 'left', 'op' and 'right', or exactly one of 'all', 'any' and 'not'")
        needed = {"left"} if self.op in ("empty", "not empty") else {"left", "right"}
        if self.op is not None and (missing := sorted(needed - self.model_fields_set)):
            raise ValueError(f"'{self.op}' needs '{missing[0]}'")
        return self

    def references(self) -> Iterator[Reference]:
        yield from references([self.left, self.right])
        for part in self.all or self.any or ([self.not_] if self.not_ else []):
            yield from part.references()

    def holds(self, values: Mapping[str, Any]) -> bool:
        if self.op is not None:
            return _compare(resolve(self.left, values), self.op, resolve(self.right, values))
        if self.not_ is not None:
            return not self.not_.holds(values)
        if self.all is not None:
            return all(part.holds(values) for part in self.all)
        return any(part.holds(values) for part in self.any or ())


def _compare(left: Any, op: Operator, right: Any) -> bool:
    match op:
        case "==" | "!=":
            return _equal(left, right) == (op == "==")
        case "in" | "not in":
            return _contains(right, left) == (op == "in")
        case "contains":
            return _contains(left, right)
        case "empty" | "not empty":
            return (left in (None, "", [], {})) == (op == "empty")
    if left in (None, "") or right in (None, ""):
        return False
    if (verdict := _by_number(ORDERS[op], left, right)) is not None:
        return verdict
    if isinstance(left, str) and isinstance(right, str) and _number(left) is None and _number(right) is None:
        if moments := _moments(left, right):
            return bool(ORDERS[op](*moments))
        if not (_has_a_size(left) or _has_a_size(right)):
            return bool(ORDERS[op](left, right))
    raise PermanentError(
        f"The condition cannot tell whether {_show(left)} {op} {_show(right)}: compare two plain numbers, two dates "
        "such as 2027-03-04, or two texts. data.filter reads amounts and dates in other forms."
    )


def _moments(left: str, right: str) -> tuple[Any, Any] | None:
    """Two ISO dates or times, in a form whose order is that of time."""
    if not any(form.fullmatch(left) and form.fullmatch(right) for form in (_ISO_DATE, _ISO_TIME)):
        return None
    with suppress(ValueError):
        first, second = map(datetime.fromisoformat, (left, right))
        if first.tzinfo and second.tzinfo:
            return first, second
    return left.replace(" ", "T"), right.replace(" ", "T")


def _has_a_size(text: str) -> bool:
    """Such as $90, 31/01/2027 or 9:30, which the alphabet would put in the wrong order."""
    return bool(figure_in(text) or stamp_in(text) or _CLOCK.match(text))


def _equal(left: Any, right: Any) -> bool:
    # A table's cells are text, so "4" equals 4. Two texts stay texts: "007" is not "7".
    if isinstance(left, str) != isinstance(right, str):
        if isinstance(left, bool) or isinstance(right, bool):
            return str(left).lower() == str(right).lower()
        return bool(_by_number(operator.eq, left, right))
    return bool(left == right) and isinstance(left, bool) == isinstance(right, bool)


def _contains(whole: Any, part: Any) -> bool:
    if whole is None:
        return False
    if isinstance(whole, str):
        return part is not None and as_text(part) in whole
    if isinstance(whole, list | dict):
        return any(_equal(member, part) for member in whole)
    raise PermanentError(f"The condition cannot look inside {_show(whole)}: it is not a text or a list.")


def _by_number(holds: Callable[[Decimal, Decimal], bool], left: Any, right: Any) -> bool | None:
    """None unless both are numbers. A text that reads two ways is no obstacle if both give the same outcome."""
    firsts, seconds = _readings(left, beside=right), _readings(right, beside=left)
    outcomes = {holds(first, second) for first in firsts for second in seconds}
    if len(outcomes) > 1:
        text, readings = (left, firsts) if len(firsts) > 1 else (right, seconds)
        small, large = sorted(readings, key=abs)
        raise PermanentError(
            f"The condition cannot tell whether {_show(text)} is {large:f} or {small.normalize():f}. "
            "Compare it with a text, or use data.filter, where the rest of its column can decide."
        )
    return outcomes.pop() if outcomes else None


def _readings(value: Any, beside: Any) -> list[Decimal]:
    """Beside a number, a text is an amount in any form that data.filter reads."""
    if (plain := _number(value)) is not None:
        return [plain]
    is_an_amount = isinstance(value, str) and len(value) <= _LONGEST_NUMBER and not isinstance(beside, str)
    return figure.values if is_an_amount and (figure := figure_in(value)) else []


def _number(value: Any) -> Decimal | None:
    if isinstance(value, str):
        return Decimal(value) if len(value) <= _LONGEST_NUMBER and _NUMBER.fullmatch(value) else None
    return Decimal(str(value)) if type(value) is int or (type(value) is float and not isnan(value)) else None


def _show(value: Any) -> str:
    return clip(to_json(value).decode(), 60)
