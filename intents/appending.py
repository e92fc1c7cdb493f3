"""Adds rows to a CSV in the way that it is already written."""

import re
from codecs import BOM_UTF8
from typing import Any

from intents.data.cells import cells_of, is_empty, text_of
from intents.data.exporting import csv_line, shown_columns
from intents.data.numbers import Numbers
from intents.data.steps import Row
from intents.errors import PermanentError
from intents.files import AppendRows
from intents.table_lines import lines_under
from intents.tables import Grid, decoded, grid_of_text


def appended(old: bytes, intent: AppendRows) -> tuple[bytes, int]:
    """The whole new file, and how many rows it has gained."""
    text = decoded(old, intent.encoding)
    given = shown_columns(intent.rows, ())
    rows = [row for row in intent.rows if not all(is_empty(row.get(name)) for name in given)]
    if not rows:
        return old, 0
    separator = intent.separator or ("\t" if intent.path.lower().endswith(".tsv") else None)
    grid = grid_of_text(text, separator, intent.header_line)
    if grid.footer:
        raise PermanentError(f"it ends with {grid.footer}, which new rows would turn into data. Remove that first.")
    lines = _lines(grid, rows, given)
    ending = found[0] if (found := re.search(r"\r\n?|\n", text)) else "\r\n"
    text += ending if text and not text.endswith(("\n", "\r")) else ""
    text += "".join(csv_line(cells, grid.separator).removesuffix("\r\n") + ending for cells in lines)
    # Excel needs the mark to see that a new file is UTF-8. An old one keeps what it has.
    is_marked = old.startswith(BOM_UTF8) if old else not text.isascii()
    encoding = "utf-8" if intent.encoding == "utf-8-sig" and not is_marked else intent.encoding
    try:
        return text.encode(encoding), len(rows)
    except UnicodeEncodeError as error:
        raise PermanentError(f"the encoding {encoding} has no {text[error.start]!r}. Save it in UTF-8.") from None


def _lines(grid: Grid, rows: list[Row], given: list[str]) -> list[list[Any]]:
    """With a header, if the file has none yet."""
    if not grid.columns:
        return [given, *([row.get(name) for name in given] for row in rows)]
    lines = lines_under(
        grid.columns, [{name: row[name] for name in given if not is_empty(row.get(name))} for row in rows]
    )
    for place, column in grid.columns:
        fractions = [line for line in lines if isinstance(line[place], float)]
        if fractions and Numbers(column, cells_of(grid.rows, column)).mark == ",":
            for line in fractions:
                line[place] = text_of(line[place]).replace(".", ",")
    return lines
