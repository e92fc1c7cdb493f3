"""Tells a first row that is data from a header. Years, dates and numbers can head columns, so figures prove little."""

from itertools import pairwise

from intents.data.numbers import figure_in
from intents.table_headers import YEAR, Row, kind_of


def is_data(first: Row, below: list[Row]) -> bool:
    """Whether it has an address, date or code over others of the kind, or starts the numbering of the rows."""
    if not below:
        return "address" in map(kind_of, first.cells)
    is_numbered = len(below) > 1 and all(row.cells[0] == str(n) for n, row in enumerate([first, *below], 1))
    return (is_numbered and not _is_scale(first)) or any(kind != "number" for kind in _shared(first, below).values())


def may_be_data(first: Row, below: list[Row]) -> bool:
    """Whether it has a number over numbers, other than a year over amounts or a step of a scale."""
    return not _is_scale(first) and any(
        not YEAR.fullmatch(first.cells[index].strip()) or all(YEAR.fullmatch(cell) for cell in _column(below, index))
        for index in _shared(first, below)
    )


def _column(rows: list[Row], index: int) -> list[str]:
    return [cell for row in rows if (cell := row.cell(index).strip())]


def _shared(first: Row, below: list[Row]) -> dict[int, str]:
    """The columns in which its cell is of the same kind as most of the others."""
    return {
        index: kind
        for index, kind in enumerate(map(kind_of, first.cells))
        if kind and 2 * list(map(kind_of, cells := _column(below, index))).count(kind) > len(cells)
    }


def _is_scale(row: Row) -> bool:
    """Whether its numbers stand side by side, in order and of like size, as in 10, 20, 50."""
    cells = (cell.strip().removeprefix("0") or cell for cell in row.cells)
    figures = {index: figure for index, cell in enumerate(cells) if (figure := figure_in(cell))}
    values = [figure.values[0] for figure in figures.values()]
    return (
        len(set(values)) == len(values) > 1
        and max(figures) - min(figures) < len(figures)
        and sorted(values) in (values, values[::-1])
        and all(abs(one.adjusted() - other.adjusted()) <= 1 for one, other in pairwise(filter(None, values)))
    )
