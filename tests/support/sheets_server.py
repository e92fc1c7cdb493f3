"""Google Sheets: `new_sheet` gives one, whose `url` is what a user pastes and whose `tabs` hold the lines."""

import re
from dataclasses import dataclass
from secrets import token_urlsafe

from aiohttp import web

from tests.support.google_server import GoogleError, GoogleServer

_RANGE = re.compile(r"(?:'(?P<quoted>(?:[^']|'')+)'|(?P<bare>\w+))!(?:(?P<first>\d+):(?P<last>\d+)|A(?P<cell>\d+))")


@dataclass
class Sheet:
    id: str
    title: str
    tabs: dict
    accounts: set | None
    """Who may open it; None is anyone."""
    spare_rows: int = 100
    is_excel: bool = False

    @property
    def url(self):
        return f"https://docs.google.com/spreadsheets/d/{self.id}/edit"

    @property
    def lines(self):
        return next(iter(self.tabs.values()))

    def gid(self, tab):
        return 1111 * list(self.tabs).index(tab)

    def size(self, tab):
        lines = self.tabs[tab]
        return {"rowCount": max(len(lines) + self.spare_rows, 1), "columnCount": max([26, *map(len, lines)])}


class SheetsServer(GoogleServer):
    def __init__(self):
        super().__init__()
        self.sheets = {}
        self.sheets_enabled = True
        self.sheet_requests = []
        """The account and method of each."""
        self.faults = {}
        """By account and method, the errors to answer with first."""

    @property
    def as_services(self):
        return super().as_services | {"INTENTD_SHEETS_URL": f"{self.url}/v4"}

    def new_sheet(self, lines=(), title="Budget", tabs=None, accounts=None):
        tabs = {name: [list(line) for line in each] for name, each in (tabs or {"Sheet1": lines}).items()}
        sheet = Sheet(f"1{token_urlsafe(32)}", title, tabs, accounts)
        return self.sheets.setdefault(sheet.id, sheet)

    def routes(self, app):
        super().routes(app)
        app.router.add_get("/v4/spreadsheets/{id}", self._describe)
        app.router.add_get("/v4/spreadsheets/{id}/values/{range:.+}", self._values)
        app.router.add_post("/v4/spreadsheets/{id}/values/{range:.+}:append", self._append)

    def _sheet(self, request):
        account = self.account_of(request, "spreadsheets")
        self.sheet_requests.append((account, request.method))
        if faults := self.faults.get((account, request.method)):
            raise faults.pop(0)
        if not self.sheets_enabled:
            raise GoogleError(403, "Google Sheets API has not been used in project 1234 before or it is disabled.")
        if (sheet := self.sheets.get(request.match_info["id"])) is None:
            raise GoogleError(404, "Requested entity was not found.")
        if sheet.accounts is not None and account not in sheet.accounts:
            raise GoogleError(403, "The caller does not have permission")
        if sheet.is_excel:
            raise GoogleError(400, "This operation is not supported for this document")
        return sheet

    def _range(self, request):
        sheet, text = self._sheet(request), request.match_info["range"]
        found = _RANGE.fullmatch(text)
        if not found or (tab := found["bare"] or found["quoted"].replace("''", "'")) not in sheet.tabs:
            raise GoogleError(400, f"Unable to parse range: {text}")
        first, last = int(found["first"] or found["cell"]), int(found["last"] or found["cell"])
        if not 1 <= first <= sheet.size(tab)["rowCount"]:
            raise GoogleError(400, f"Range ({text}) exceeds grid limits.")
        return sheet.tabs[tab], first, last

    async def _describe(self, request):
        sheet = self._sheet(request)
        tabs = [
            {"sheetId": sheet.gid(tab), "title": tab, "sheetType": "GRID", "gridProperties": sheet.size(tab)}
            for tab in sheet.tabs
        ]
        return web.json_response({"properties": {"title": sheet.title}, "sheets": [{"properties": t} for t in tabs]})

    async def _values(self, request):
        lines, first, last = self._range(request)
        values = _trimmed([_trimmed([_displayed(cell) for cell in line]) for line in lines[first - 1 : last]])
        return web.json_response({"majorDimension": "ROWS"} | ({"values": values} if values else {}))

    async def _append(self, request):
        values = (await request.json())["values"]
        lines, row, _ = self._range(request)
        if (entered := request.query.get("valueInputOption")) is None:
            raise GoogleError(400, "'valueInputOption' is required but not specified")
        cells = [cell for line in values for cell in line]
        if any(isinstance(cell, list | dict) for cell in cells):
            raise GoogleError(400, "Invalid values: list_value")
        if any(len(str(cell)) > 50_000 for cell in cells):
            raise GoogleError(400, "Your input contains more than the maximum of 50000 characters in a single cell.")
        if entered != "RAW":
            values = [["(computed)" if str(cell).startswith("=") else cell for cell in line] for line in values]
        at = row - 1
        lines += [[] for _ in range(at - len(lines))]
        if at < len(lines) and lines[at][:1] not in ([], [""]):  # the cell is in a block, so go to that block's end
            while at < len(lines) and any(cell != "" for cell in lines[at]):
                at += 1
        lines[at : at if request.query.get("insertDataOption") == "INSERT_ROWS" else at + len(values)] = values
        return web.json_response({"updates": {"updatedRows": len(values)}})


def _displayed(cell):
    return str(cell).upper() if isinstance(cell, bool) else str(cell)


def _trimmed(items):
    while items and not items[-1]:
        items.pop()
    return items
