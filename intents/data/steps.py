"""The data steps as intent types. Unless it says otherwise, each outputs `Rows`."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from intents.base import Intent, Value
from intents.data.filters import Filter

Row = dict[str, Any]
Table = Annotated[list[Row], BeforeValidator(lambda rows: [] if rows is None else rows)]
"""A task that was skipped outputs null, which is a table with no rows."""
Unit = Literal["day", "week", "month", "quarter", "year"]
Function = Literal["sum", "count", "average", "min", "max", "distinct"]


class Rows(Value):
    rows: list[Row]


class PartialRows(Rows):
    unread: str = ""
    """What was left out, and why."""


class FileData(Value):
    name: str
    media_type: str
    data: bytes


class TableIntent(Intent):
    rows: Table


class FindRows(Intent):
    """Take the list of records inside any value, such as a service's answer."""

    type: Literal["data.rows"] = "data.rows"
    value: Any


class FilterRows(TableIntent):
    """Keep the rows that fit."""

    type: Literal["data.filter"] = "data.filter"
    where: tuple[Filter, ...]


class SortRows(TableIntent):
    """Sort rows, with empty cells last."""

    type: Literal["data.sort"] = "data.sort"
    by: tuple[str, ...] = Field(min_length=1)
    descending: bool = False


class LimitRows(TableIntent):
    """Keep the first rows."""

    type: Literal["data.limit"] = "data.limit"
    count: int = Field(ge=0)


class SelectColumns(TableIntent):
    """Keep these columns, in this order."""

    type: Literal["data.select"] = "data.select"
    fields: tuple[str, ...] = Field(min_length=1)
    names: tuple[str, ...] = Field(default=(), description="A new name for each")


class GroupRows(TableIntent):
    """Give one row for each group: its keys, its `count`, and its `rows`."""

    type: Literal["data.group"] = "data.group"
    by: tuple[str, ...] = Field(min_length=1)


class Measure(Value):
    name: str
    function: Function
    field: str | None = Field(default=None, description="Only a count needs none")


class AggregateRows(TableIntent):
    """Work out sums, counts, averages and extremes, for each group or for all rows."""

    type: Literal["data.aggregate"] = "data.aggregate"
    by: tuple[str, ...] = ()
    measures: tuple[Measure, ...] = Field(min_length=1)


class PivotRows(TableIntent):
    """Give one row for each group, with a column for each value of `across`."""

    type: Literal["data.pivot"] = "data.pivot"
    by: tuple[str, ...] = Field(min_length=1)
    across: str
    function: Function = "sum"
    field: str | None = None


class ComputeColumn(TableIntent):
    """Add a column that is worked out from two others, or from one and a number."""

    type: Literal["data.compute"] = "data.compute"
    name: str
    left: str | float
    op: Literal["+", "-", "*", "/"]
    right: str | float


class DedupeRows(TableIntent):
    """Keep the first row of each key, and none whose key is in `known`."""

    type: Literal["data.dedupe"] = "data.dedupe"
    by: tuple[str, ...] = Field(default=(), description="The key; by default the whole row")
    known: Table = Field(default_factory=list)
    known_by: tuple[str, ...] = Field(default=(), description="The key's columns in `known`, if they differ")


class JoinRows(TableIntent):
    """Add the columns of the matching rows of another table. One whose name is taken becomes "NAME (LABEL)"."""

    type: Literal["data.join"] = "data.join"
    other: Table
    by: tuple[str, ...] = Field(min_length=1)
    other_by: tuple[str, ...] = ()
    label: str = "other"
    only_matched: bool = False


class StackRows(Intent):
    """Put tables one below the other."""

    type: Literal["data.stack"] = "data.stack"
    tables: tuple[Table, ...]


class FlattenRows(TableIntent):
    """Give one row for each element of a column of lists. A record's fields go before the row's own."""

    type: Literal["data.flatten"] = "data.flatten"
    field: str


class ExpandColumn(TableIntent):
    """Replace a column of records with a column for each of their fields, which go before the row's own."""

    type: Literal["data.expand"] = "data.expand"
    field: str


class SplitColumn(TableIntent):
    """Give one row for each piece of a column's text."""

    type: Literal["data.split"] = "data.split"
    field: str
    separator: str | None = Field(default=None, min_length=1)


class ReadDates(TableIntent):
    """Rewrite a column of dates such as 03/04/2027 as YYYY-MM-DD."""

    type: Literal["data.dates"] = "data.dates"
    field: str
    day_first: bool


class NamePeriods(TableIntent):
    """Add a column, named as the unit, with the period that each row's date lies in."""

    type: Literal["data.period"] = "data.period"
    field: str
    unit: Unit


class GatherResults(TableIntent):
    """Add to each row its result from a fan-out. A result that holds several records gives several rows."""

    type: Literal["data.gather"] = "data.gather"
    results: Annotated[list[Any], BeforeValidator(lambda results: results or [])]
    into: str = Field(default="result", description="The column for a result that is no record")
    drop_failed: bool = Field(default=False, description="Leave out a row whose result is null; it is named either way")


class ListColumn(TableIntent):
    """Output a column's filled cells as a list of texts."""

    type: Literal["data.column"] = "data.column"
    field: str | None = Field(default=None, description="By default the first")


class RenderRows(TableIntent):
    """Output rows as text: a Markdown table, a list, or CSV."""

    type: Literal["data.render"] = "data.render"
    format: Literal["table", "list", "csv"] = "table"
    fields: tuple[str, ...] = Field(default=(), description="By default all")
    by: tuple[str, ...] = Field(default=(), description="Give each group a heading of its own")
    most_characters: int | None = Field(default=None, ge=100, description="Beyond that, say how many rows are left")


class RenderFile(TableIntent):
    """Output rows as a CSV, XLSX or JSON file."""

    type: Literal["data.file"] = "data.file"
    format: Literal["csv", "xlsx", "json"] = "csv"
    name: str = Field(default="table", description="Without its ending")
    fields: tuple[str, ...] = Field(default=(), description="By default all")
