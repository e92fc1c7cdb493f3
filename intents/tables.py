"""Reads a table from text as people and spreadsheets save it. Cells stay text, exactly as written."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from intents import limits
from intents.errors import PermanentError
from intents.table_headers import Row, columns_of, first_of_header, over_two_rows
from intents.table_headless import is_data, may_be_data
from intents.table_notes import notes_under, without_marked_end
from intents.table_totals import ends_with_totals
from intents.wording import count, one_line

csv.field_size_limit(limits.TABLE_BYTES)


_SEPARATORS = ",;\t|"
_SAMPLE = 200
_DECLARED = re.compile(r'"?sep=(.)"?(?=[\r\n])', re.IGNORECASE)
_FENCED = re.compile(r"```\w*(\r?\n.*\n)```\s*", re.DOTALL)
_DRAWN = re.compile(r'(?:[^|"\n]*\n){0,10}[^|"\n]*\|.*\n(?=.*--)(?=.*[|+])[ |+:-]+\r?\n')
"""As Markdown and database shells print a table: bars between padded cells, and a rule under the header."""
_RULE = re.compile(r"^(?:(?=.*--)[ |+:-]+|\([0-9]+ rows?\)|[0-9]+ rows? in set\b[^|\r\n]*)(?=\r?$)", re.MULTILINE)


class Grid(NamedTuple):
    columns: list[tuple[int, str]]
    """Each column's place in a line, and its name."""
    rows: list[dict[str, str]]
    unread: str = ""
    separator: str = ","
    footer: str = ""
    """What stands under the last row, if anything."""


def decoded(data: bytes, encoding: str) -> str:
    try:
        return data.decode(encoding)
    except UnicodeDecodeError as error:
        raise PermanentError(
            f"it is not text in the encoding {error.encoding} (byte {error.start:,}). "
            "Save it in UTF-8, or give its 'encoding', such as cp1252 or utf-16."
        ) from None
    except (LookupError, ValueError):
        raise PermanentError(f"there is no encoding '{one_line(encoding)}'.") from None


def grid_of_text(text: str, separator: str | None = None, header_line: int | None = None) -> Grid:
    if "\0" in text:
        raise PermanentError("it is not plain text in this encoding. Save it as CSV in UTF-8, or give its 'encoding'.")
    if fenced := _FENCED.fullmatch(text):  # as copied from a chat
        text = fenced[1]
    if declared := _DECLARED.match(text):
        separator, text = separator or declared[1], text[declared.end() :]
    if is_drawn := separator in (None, "|") and bool(_DRAWN.match(text)):
        separator, text = "|", _RULE.sub("", text)
    separator = separator or _separator(text, header_line or 1)
    sample = list(islice(_rows(text, separator, header_line or 1, strict=False), _SAMPLE))
    if not sample:
        return Grid([], [], separator=separator)
    top = sample[0] if header_line else first_of_header(without_marked_end(sample))
    rows = list(_rows(text, separator, top.line, strict=True, spaced=top.spaced))
    if is_drawn:
        rows = [row._replace(cells=[cell.strip() for cell in row.cells]) for row in rows]
    advice = f"Put quotes around text that holds {separator!r}, or give 'header_line'."
    return _grid(rows, header_line is not None, advice)._replace(separator=separator)


def grid_of_cells(lines: Sequence[list[str]], header_line: int | None = None) -> Grid:
    """For a sheet, whose cells are apart already."""
    rows = list(_filled(islice(enumerate(lines, 1), (header_line or 1) - 1, None)))
    if not rows:
        return Grid([], [])
    top = rows[0] if header_line else first_of_header(without_marked_end(rows[:_SAMPLE]))
    return _grid(rows[rows.index(top) :], header_line is not None, "Give 'header_line'.")


def _grid(rows: list[Row], is_settled: bool, advice: str) -> Grid:
    notes = [] if is_settled else notes_under(rows[1:])
    header, body, unread = (rows[0], rows[1:], "") if is_settled else _headed(rows[: len(rows) - len(notes)])
    if len(header.cells) * len(body) > limits.TABLE_CELLS:
        raise PermanentError(f"a table may have at most {limits.TABLE_CELLS:,} cells.")
    for row in body:
        if len(row.cells) > len(header.cells) and row.extent > len(header.cells):
            raise PermanentError(
                f"line {row.line} has {count(row.extent, 'cell')}, but the header on line {header.line} has "
                f"{len(header.cells)}. {advice}"
            )
    columns = columns_of(header, body)
    records = [{name: row.cell(index) for index, name in columns} for row in body]
    footer = f"a note on line {notes[0].line}" if notes else ""
    if not is_settled and ends_with_totals(records):
        records, footer = records[:-1], "a row of totals"
        unread += f" Line {body[-1].line} holds the totals, and was left out."
    for note in notes:
        unread += f" Line {note.line} was taken for a note and left out: '{one_line(note.text)}'."
    return Grid(columns, records, unread.lstrip(), footer=footer)


def _headed(rows: list[Row]) -> tuple[Row, list[Row], str]:
    """The header, the rows of data, and what the reader should know of how they were told apart."""
    header, body, unread = rows[0], rows[1:], ""
    if is_data(header, body[:_SAMPLE]):
        unread = (
            f"Line {header.line} looks like data, so the columns are named column_1 and so on. "
            "If it is the header, give it as 'header_line'."
        )
        return header._replace(cells=[""] * len(header.cells)), rows, unread
    if body and (joined := over_two_rows(header, body[0], body[1:_SAMPLE])):
        (header, unread), body = joined, body[1:]
    elif may_be_data(header, body[:_SAMPLE]):
        unread = (
            f"Line {header.line} was taken for the header, but may be data: '{one_line(header.text)}'. "
            "If it is, put a header above it."
        )
    if repeats := _repeats_of(rows[0], body):
        body = [row for row in body if row.line not in repeats]
        unread += f" The header came again, first on line {min(repeats)}, and was left out there."
    return header, body, unread


def _repeats_of(header: Row, body: list[Row]) -> set[int]:
    """The lines that repeat it, as when files have been joined. Each may bring its byte-order mark."""
    first, *others = header.cells
    return {row.line for row in body if others and row.cells[1:] == others and row.cells[0].strip('\ufeff"') == first}


def _filled(lines: Iterable[tuple[int, list[str]]]) -> Iterator[Row]:
    gap = False
    for line, cells in lines:
        empty = not any(cell.strip() for cell in cells)
        if not empty:
            yield Row(line, cells, gap)
        gap = empty


def _rows(text: str, separator: str, first_line: int, strict: bool, spaced: bool = False) -> Iterator[Row]:
    def numbered() -> Iterator[tuple[int, list[str]]]:
        lines = islice(io.StringIO(text, newline=""), first_line - 1, None)
        reader = csv.reader(lines, delimiter=separator, strict=strict, skipinitialspace=spaced)
        line = first_line
        try:
            for cells in reader:
                yield line, cells
                line = first_line + reader.line_num
        except csv.Error as error:
            raise PermanentError(f"the quotes in the row on line {line} do not match ({error}).") from None

    return _filled(numbered())


def _separator(text: str, first_line: int) -> str:
    """The one that splits the most rows into the same number of cells."""
    fits = {}
    for separator in _SEPARATORS:
        rows = without_marked_end(list(islice(_rows(text, separator, first_line, strict=False), _SAMPLE)))
        if widths := Counter(len(row.cells) for row in rows if len(row.cells) > 1):
            width, agreeing = max(widths.items(), key=lambda pair: pair[::-1])
            # A header is among the first rows and is split; a mark that only turns up in cells is no separator.
            if len(rows[0].cells) > 1 or widths.total() * 2 >= len(rows):
                whole_table = len(rows[0].cells) >= width and max(widths) == len(rows[0].cells)
                fits[separator] = (
                    whole_table and widths.total() * 2 > len(rows),
                    agreeing / len(rows),
                    width,
                )
    best = [separator for separator, fit in fits.items() if fit == max(fits.values())]
    if len(best) > 1:
        raise PermanentError(f"its separator could be {best[0]!r} or {best[1]!r}. Give the 'separator'.")
    return best[0] if best else ","
