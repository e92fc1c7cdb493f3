"""One tab of a spreadsheet, through Google's API."""

from collections.abc import AsyncIterator
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote

from pydantic import BaseModel, Field

from intents.errors import PermanentError
from intents.sheets import sheet_address
from intents.wording import one_line, suggest
from runtime.connections.api import Api, RefusedError
from runtime.connections.connection import Connection
from runtime.connections.google import GoogleAccount
from runtime.connections.pacing import Rate
from runtime.fetching.answers import OversizeError

_READS, _WRITES = Rate(60, 60, "reads"), Rate(60, 60, "writes")
_PAGE_CELLS = 100_000
_FIELDS = "properties.title,sheets.properties(sheetId,title,hidden,sheetType,gridProperties(rowCount,columnCount))"


class _Size(BaseModel):
    rows: int = Field(default=0, alias="rowCount")
    columns: int = Field(default=1, alias="columnCount")


class _Properties(BaseModel):
    title: str
    gid: int = Field(default=0, alias="sheetId")
    kind: str = Field(default="GRID", alias="sheetType")
    hidden: bool = False
    size: _Size = Field(default=_Size(), alias="gridProperties")


class _Sheet(BaseModel):
    properties: _Properties


class _Spreadsheet(_Sheet):
    sheets: list[_Sheet]


class _Values(BaseModel):
    values: list[list[str]] = []


class _Update(BaseModel):
    updates: dict[str, Any]


@dataclass(frozen=True)
class Tab:
    connection: Connection[GoogleAccount]
    sheet_id: str
    sheet_title: str
    properties: _Properties

    def __str__(self) -> str:
        return f"'{one_line(self.sheet_title)}', tab '{one_line(self.properties.title)}'"

    async def pages(self, first: int = 1, backwards: bool = False) -> AsyncIterator[tuple[range, list[list[str]]]]:
        """Runs of row numbers, each with its lines as displayed, less the empty cells and rows at their end.

        A run with no lines is left out. It does not mean that the tab ends there.
        """
        left, step = range(first, self.properties.size.rows + 1), max(_PAGE_CELLS // self.properties.size.columns, 1)
        while left:
            page, rest = (left[-step:], left[:-step]) if backwards else (left[:step], left[step:])
            try:
                found = await _api(self.connection, _READS).call("GET", self._path(f"{page[0]}:{page[-1]}"), _Values)
            except OversizeError:
                if len(page) == 1:
                    raise
                step = len(page) // 2
                continue
            left = rest
            if found.values:
                yield page, found.values

    async def append(self, lines: list[list[Any]], after: int) -> None:
        """Google adds to the block of cells that it finds in the range, starting in that block's first column.

        A wider range could find a block above an empty row, or one that starts further right. One cell of column A
        at the very end can do neither.
        """
        path = self._path(f"A{min(after + 1, self.properties.size.rows)}") + ":append"
        query = {"valueInputOption": "RAW", "insertDataOption": "INSERT_ROWS"}
        await _api(self.connection, _WRITES).call(
            "POST", path, _Update, query=query, body={"values": lines}, writes=True
        )

    def _path(self, cells: str) -> str:
        title = self.properties.title.replace("'", "''")
        return f"spreadsheets/{self.sheet_id}/values/" + quote(f"'{title}'!{cells}", safe="")


async def find_tab(connection: Connection[GoogleAccount], sheet: str, name: str | None) -> Tab:
    sheet_id, gid = sheet_address(sheet)
    if (found := await spreadsheet(connection, sheet_id)) is None:
        raise PermanentError("Google has no such sheet. Open it in a browser and paste its address.")
    tabs = [each.properties for each in found.sheets if each.properties.kind == "GRID"]
    if name:
        fitting = [each for each in tabs if each.title == name]
        fitting += [each for each in tabs if each.title.strip().casefold() == name.strip().casefold()]
    else:
        fitting = [each for each in tabs if (not each.hidden if gid is None else each.gid == gid)]
    if not fitting:
        wanted = f"tab '{one_line(name)}'" if name else "tab of cells at that address"
        others = suggest(name or "", [one_line(each.title) for each in tabs])
        raise PermanentError(f"'{one_line(found.properties.title)}' has no {wanted}.{others}")
    return Tab(connection, sheet_id, found.properties.title, fitting[0])


async def spreadsheet(connection: Connection[GoogleAccount], sheet_id: str) -> _Spreadsheet | None:
    try:
        return await _api(connection, _READS).call(
            "GET", f"spreadsheets/{sheet_id}", _Spreadsheet, query={"fields": _FIELDS}
        )
    except RefusedError as error:
        if error.status == 404:
            return None
        if "does not have permission" in error.reason:
            raise PermanentError(f"{error} Share the sheet with the Google account that is connected.") from None
        if "not supported for this document" in error.reason:
            raise PermanentError(f"{error} If it is an Excel file, choose File, Save as Google Sheets.") from None
        raise


def _api(connection: Connection[GoogleAccount], rate: Rate) -> Api:
    return Api(connection, connection.settings.sheets_url, rate)
