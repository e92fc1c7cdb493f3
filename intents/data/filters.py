"""Conditions on a table's rows."""

import operator
from typing import Literal

from pydantic import Field

from intents.base import Value

Comparison = Literal["is", "is not", "contains", "lacks", ">", ">=", "<", "<=", "during", "empty", "not empty"]
ORDERS = {">": operator.gt, ">=": operator.ge, "<": operator.lt, "<=": operator.le}


class Filter(Value):
    field: str = Field(min_length=1, max_length=200)
    op: Comparison = "is"
    value: str = Field(default="", max_length=200)
    group: int = Field(default=0, ge=0, le=9)
    """Every filter of group 0 must hold, and all those of any one other group."""
