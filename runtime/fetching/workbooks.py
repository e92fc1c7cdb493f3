"""The cells of a spreadsheet file, as the text that its CSV would hold. Runs in a parser's process."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date, time, timedelta
from decimal import Decimal
from io import BytesIO
from zipfile import BadZipFile, ZipFile

from intents import limits
from intents.errors import PermanentError
from intents.limits import TABLE_CELLS
from intents.tables import Grid, grid_of_cells
from intents.wording import clip, suggest

_UNPACKED_BYTES = 200 * limits.MB
_TOO_WIDE = f"a sheet may span at most {TABLE_CELLS:,} cells, from A1 to its farthest one."


class NoWorkbookError(PermanentError):
    pass


class Workbook:
    def __init__(self, data: bytes) -> None:
        from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

        with _worded():
            _check_unpacked_size(data)
            self._book = CalamineWorkbook.from_filelike(BytesIO(data))
        sheets = [each for each in self._book.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet]
        self.names = [each.name for each in sheets]
        self.hidden = [each.name for each in sheets if each.visible != SheetVisibleEnum.Visible]

    def cells(self, name: str) -> list[list[str]]:
        with _worded():
            sheet = self._book.get_sheet_by_name(name)
        last_row, last_column = sheet.end or (0, 0)
        if (last_row + 1) * (last_column + 1) > TABLE_CELLS:
            raise PermanentError(_TOO_WIDE)
        return [[_as_text(cell) for cell in row] for row in sheet.to_python(skip_empty_area=False)]


def table_in(data: bytes, sheet: str | None, header_line: int | None) -> tuple[Grid, str]:
    """The sheet of that name, or else the first with a table; and which others were not read."""
    book = Workbook(data)
    if sheet is not None:
        named = [name for name in book.names if name.strip().casefold() == sheet.strip().casefold()]
        if not named:
            raise PermanentError(f"it has no sheet '{clip(sheet, 100)}'.{suggest(sheet, book.names)}")
        return grid_of_cells(book.cells(named[0]), header_line), ""
    names, grids = sorted(book.names, key=book.hidden.__contains__), dict[str, Grid]()
    for name in names:
        if name in book.hidden and grids:
            break
        try:
            grid = grid_of_cells(book.cells(name), header_line)
        except PermanentError as error:
            raise PermanentError(f"in the sheet '{name}', {error}") from None
        if len(grid.columns) > 1:
            grids = {name: grid}
            break
        if grid.columns:  # perhaps only a cover or notes
            grids[name] = grid
        else:
            names = [each for each in names if each != name]
    chosen, grid = next(iter(grids.items()), ("", Grid([], [])))
    others = clip(", ".join(f"'{name}'" for name in names if name != chosen), 500)
    return grid, others and f"Only the sheet '{chosen}' was read, not {others}."


def _check_unpacked_size(data: bytes) -> None:
    """An archive that lies about its size meets the parser's limits on memory and time instead."""
    if data.startswith(b"PK") and sum(each.file_size for each in ZipFile(BytesIO(data)).infolist()) > _UNPACKED_BYTES:
        raise PermanentError(f"it unpacks to more than {_UNPACKED_BYTES // limits.MB} MB, the limit for a workbook.")


@contextmanager
def _worded() -> Iterator[None]:
    from python_calamine import CalamineError, PasswordError

    try:
        yield
    except PasswordError:
        raise PermanentError("it is a workbook that needs a password.") from None
    except (CalamineError, BadZipFile) as error:
        if str(error).startswith("Cell limit"):
            raise PermanentError(_TOO_WIDE) from None
        raise NoWorkbookError("it is no workbook, or a damaged one.") from None


def _as_text(cell: object) -> str:
    match cell:
        case bool():
            return str(cell).upper()
        case float() if cell.is_integer() and abs(cell) <= 2**53:  # an id may have 16 digits
            return str(int(cell))
        case float():  # a spreadsheet shows 15 digits, and the rest is noise from binary arithmetic
            return format(Decimal(f"{cell:.15g}"), "f")
        case date() | time():
            return cell.isoformat()
        case timedelta():
            minutes, seconds = divmod(round(abs(cell.total_seconds())), 60)
            return f"{'-' if cell.days < 0 else ''}{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    return str(cell)
