"""The steps that turn what a row holds, or what was found for it, into rows and columns."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import chain
from typing import Any

from intents.data.cells import bad_cell, is_empty, is_record, listed, name_of, resolve, text_of
from intents.data.finding import opened, rows_in
from intents.data.sizes import check_cells, check_copies
from intents.data.steps import ExpandColumn, FlattenRows, GatherResults, PartialRows, Row, SplitColumn
from intents.errors import PermanentError
from intents.wording import count, one_line

_NAMED = 20


def flatten(step: FlattenRows) -> PartialRows:
    column = resolve(step.rows, step.field)
    spread, empty = [], []
    for number, row in enumerate(step.rows, 1):
        cell = opened(row.get(column))
        if is_empty(cell):
            empty.append(_short_name(row, number))
            continue
        elements = cell if isinstance(cell, list) else [cell]
        spread.append((_without(row, column), [each if is_record(each) else {column: each} for each in elements]))
    unread = f"Left out, with nothing in '{one_line(column)}': {listed(empty, _NAMED)}." if empty else ""
    return PartialRows(rows=_multiplied(spread), unread=unread)


def expand(step: ExpandColumn) -> list[Row]:
    column, expanded = resolve(step.rows, step.field), []
    for row in step.rows:
        cell = opened(row.get(column))
        if not (is_empty(cell) or is_record(cell)):
            raise bad_cell(column, cell, "is not a record. Flatten a list, or split a text, instead.")
        expanded.append(_before(cell if is_record(cell) else {}, _without(row, column)))
    return expanded


def split(step: SplitColumn) -> list[Row]:
    """A row with no pieces stays, and so does a cell that is no text."""
    column, remedy = resolve(step.rows, step.field), "Filter the rows, or select fewer columns, before splitting."
    cells = [row.get(column) for row in step.rows]
    texts = [text for cell in cells for text in _texts(cell)]
    separator = step.separator or _separator_in(texts, column)
    check_cells(sum(text.count(separator) for text in texts), remedy)
    pieces = [_pieces(cell, separator) for cell in cells]
    pairs = list(zip(step.rows, pieces, strict=True))
    check_copies(((row | {column: None}, len(each)) for row, each in pairs), remedy)
    return [row | {column: piece} for row, each in pairs for piece in each]


def _texts(cell: Any) -> list[str]:
    if isinstance(cell, list):
        return [text for part in cell for text in _texts(part)]
    return [cell] if isinstance(cell, str) else []


def _separator_in(texts: list[str], column: str) -> str:
    found = [each for each in ",;|" if any(each in text for text in texts)]
    if len(found) > 1:
        both = " and ".join(f"'{each}'" for each in found)
        raise PermanentError(f"'{one_line(column)}' holds {both}. Say which of them separates its pieces.")
    return found[0] if found else "\n"


def _pieces(cell: Any, separator: str) -> list[Any]:
    if isinstance(cell, list):
        return [piece for part in cell for piece in _pieces(part, separator)] or [None]
    if not isinstance(cell, str):
        return [cell]
    return [piece for part in cell.split(separator) if (piece := part.strip())] or [""]


def gather(step: GatherResults) -> PartialRows:
    results = step.results or [None] * len(step.rows)  # the whole fan-out was skipped
    if len(results) != len(step.rows):
        raise PermanentError(f"{count(len(results), 'result')} cannot be paired with {count(len(step.rows), 'row')}.")
    spread = []
    notes: dict[str, list[str]] = defaultdict(list)
    for number, (row, result) in enumerate(zip(step.rows, results, strict=True), 1):
        records, note = _read(result, step.into)
        if note:
            notes[note].append(_short_name(row, number))
        if result is not None or not step.drop_failed:
            spread.append((row, records or [{}]))
    sentences = [f"{listed(names, _NAMED)}: {note.removesuffix('.')}." for note, names in notes.items()]
    if more := sum(map(len, list(notes.values())[_NAMED:])):
        sentences[_NAMED:] = [f"And {more:,} more."]
    return PartialRows(rows=_multiplied(spread), unread=" ".join(sentences))


def _read(result: Any, into: str) -> tuple[list[Row], str]:
    """A result's records, and what there is to say about it."""
    if result is None:
        return [], "no result"
    if not isinstance(result, list) and not is_record(result):
        return [{into: result}], ""
    note = ""
    if is_record(result) and isinstance(result.get("unread"), str):  # a mail's flag of that name is data
        result, note = _without(result, "unread"), one_line(result["unread"], 500)
    # A document's text stays its text, even if the document is JSON.
    records = [result] if is_record(result) and result.keys() == {"text"} else rows_in(result)
    return records, note or ("" if records else "nothing found")


def _multiplied(spread: Sequence[tuple[Row, list[Row]]]) -> list[Row]:
    repeated = ((row, len(records)) for row, records in spread)
    added = ((record, 1) for _, records in spread for record in records if record)
    check_copies(chain(repeated, added), "Filter the rows, or select fewer columns, first.")
    return [_before(record, row) for row, records in spread for record in records]


def _before(record: Row, row: Row) -> Row:
    return record | {column: cell for column, cell in row.items() if column not in record}


def _without(row: Row, column: str) -> Row:
    return {name: cell for name, cell in row.items() if name != column}


def _short_name(row: Row, number: int) -> str:
    plain = (text_of(cell).strip() for cell in row.values() if not isinstance(cell, list | dict))
    return name_of(row) or next(filter(None, plain), f"row {number}")
