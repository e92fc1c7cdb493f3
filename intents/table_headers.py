"""Finds a table's header among its first rows, and names its columns."""

import re
from collections import Counter
from itertools import accumulate
from typing import NamedTuple

from intents.data.cells import address_in
from intents.data.dates import stamp_in
from intents.data.numbers import figure_in, is_identifier
from intents.errors import PermanentError

_NUMBER = re.compile(r"[-+]?[0-9][0-9.]*")
YEAR = re.compile(r"(?:19|20)\d\d")


class Row(NamedTuple):
    line: int
    cells: list[str]
    after_gap: bool

    def cell(self, index: int) -> str:
        return self.cells[index] if index < len(self.cells) else ""

    @property
    def filled(self) -> int:
        return sum(bool(cell.strip()) for cell in self.cells)

    @property
    def spaced(self) -> bool:
        """Whether a space follows each separator."""
        return len(self.cells) > 1 and all(cell.startswith(" ") for cell in self.cells[1:])

    @property
    def extent(self) -> int:
        """How far its last filled cell is."""
        return max(index for index, cell in enumerate(self.cells, 1) if cell.strip())

    @property
    def text(self) -> str:
        return ", ".join(cell.strip() for cell in self.cells[: self.extent])


def first_of_header(rows: list[Row]) -> Row:
    """The first row that is not a title or a note above the table."""
    width = Counter(row.extent for row in rows[1:] or rows).most_common()
    usual = max(width, key=lambda pair: pair[::-1])[0]
    if usual == 1:
        return rows[0]
    for index, row in enumerate(rows):
        if row.extent >= usual and not _is_comment(row, rows[index + 1 : index + 2]):
            if index and not _stands_out(rows, index):
                raise PermanentError(
                    f"it is unclear whether the header is on line {rows[index - 1].line} or on line {row.line}. "
                    "Give 'header_line'."
                )
            return row
        set_apart = any(later.after_gap and later.extent >= usual for later in rows[index + 1 : index + 6])
        if not (row.filled == 1 or set_apart or re.match(r"#|.*:( |$)", row.cells[0])):
            return row
    return rows[0]


def _is_comment(row: Row, following: list[Row]) -> bool:
    """A sentence has spaces after its commas. "# of items" is a header like any other."""
    return row.cells[0].startswith("#") and row.spaced and not any(each.spaced for each in following)


def _stands_out(rows: list[Row], index: int) -> bool:
    """Whether anything shows that this row is the header, rather than the shorter one above it."""
    row, above = rows[index], rows[index - 1]
    if all(_NUMBER.fullmatch(cell.strip()) for cell in row.cells[: row.extent]):
        return False
    names_over_figures = not re.search("[0-9]", "".join(row.cells)) and any(
        re.search("[0-9]", "".join(later.cells)) for later in rows[index + 1 :]
    )
    is_phrase = " " in above.cells[0].strip() and not row.spaced
    return row.after_gap or row.extent > 2 or names_over_figures or is_phrase


def columns_of(header: Row, body: list[Row]) -> list[tuple[int, str]]:
    """Each column's place and a name of its own. A column with no name and no cells is dropped."""
    columns, taken = [], {cell.strip() for cell in header.cells}
    seen: Counter[str] = Counter()
    for index, cell in enumerate(header.cells):
        name = cell.strip()
        if not name and not any(row.cell(index).strip() for row in body):
            continue
        seen[name] += 1
        if not name or seen[name] > 1:
            name = f"{name}_{seen[name]}" if name else f"column_{index + 1}"
            while name in taken:
                name += "_"
            taken.add(name)
        columns.append((index, name))
    return columns


def over_two_rows(upper: Row, lower: Row, below: list[Row]) -> tuple[Row, str] | None:
    """The one header that the two rows make, and what it leaves out. None if the lower row is data."""
    width = max(len(upper.cells), len(lower.cells))
    tops, names = ([row.cell(index).strip() for index in range(width)] for row in (upper, lower))
    if not below or any(_is_figure(name) and not YEAR.fullmatch(name) for name in names):
        return None
    named = [index for index, name in enumerate(names) if name]
    groups = list(accumulate(tops, lambda before, top: top or before, initial=""))[1:]
    spanned = [index for index in named if index and groups[index] and groups[index] == groups[index - 1]]
    over_figures = [index for index in named if not YEAR.fullmatch(names[index]) and _holds_figures(below, index)]
    repeats = Counter(names)
    is_repeated = len({(groups[i], names[i]) for i in named}) == len(named) >= len({names[i] for i in named}) + 2
    if spanned and (over_figures or is_repeated):
        cells = [
            f"{group} {name}".strip() if name and repeats[name] > 1 else name or top
            for group, top, name in zip(groups, tops, names, strict=True)
        ]
        return lower._replace(cells=cells), ""
    if any(YEAR.fullmatch(name) for name in names):
        return None
    if over_figures == named and any(not names[i] and all(row.cell(i) for row in below) for i in range(width)):
        return upper, f"Line {lower.line} was taken for units and left out: {', '.join(names[i] for i in named)}."
    if len(spanned) > 1 or (len({names[index] for index in over_figures}) > 1 and len(below) > 1):
        raise PermanentError(
            f"its header seems to run over two rows, on lines {upper.line} and {lower.line}. "
            "Give the one that names the columns as 'header_line'."
        )
    return None


def _holds_figures(rows: list[Row], index: int) -> bool:
    cells = [cell for row in rows if (cell := row.cell(index).strip())]
    return bool(cells) and all(map(_is_figure, cells))


def _is_figure(cell: str) -> bool:
    return bool(is_identifier(cell) or figure_in(cell) or stamp_in(cell))


def kind_of(cell: str) -> str:
    """Empty for plain words."""
    if address_in(cell) or re.fullmatch(r"https?://\S+", cell.strip()):
        return "address"
    if is_identifier(cell):
        return "code" if len(cell.strip()) > 4 else "number"  # 01 may be a month
    return "number" if figure_in(cell) else "date" if stamp_in(cell) else ""
