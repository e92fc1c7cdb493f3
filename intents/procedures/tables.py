"""A test case's table, in Markdown or from a spreadsheet. Only a column that is known not to count is left out."""

import csv
import re
from collections.abc import Iterator, Sequence

from intents.procedures.fields import OF_A_STEP, key_of, refusal, step_of
from intents.wording import one_line

_NUMBERS = "number"
_COLUMNS = {
    word: column
    for column, words in {
        _NUMBERS: "_ no nr number step_no step_number s_no",
        "action": "steps actions description step_description step_action step_details",
        "data": "input inputs input_data",
        "": "id status actual actual_result actual_results pass_fail note notes comment comments remarks priority",
    }.items()
    for word in words.split()
}
_WEAK = ("step", "steps", "test_step", "test_steps", "description", "result")


class Table:
    def __init__(self, line: int, heads: list[str]) -> None:
        self.heads = heads
        self._columns = _columns(heads)
        self._last = 0
        if "action" not in self._columns:
            raise refusal(f"Line {line}: a table needs the column Action, and may have Data and Expected.")
        for head, column in zip(heads, self._columns, strict=True):
            if column not in (*OF_A_STEP, _NUMBERS, ""):
                raise refusal(f"Line {line}: call the column '{one_line(head)}' Action, Data, Expected or Notes.")
            if column in OF_A_STEP and self._columns.count(column) > 1:
                raise refusal(f"Line {line}: two columns give the {column}.")

    def step(self, line: int, cells: list[str]) -> dict[str, str]:
        if any(cells[len(self._columns) :]):
            raise refusal(f"Line {line} has more cells than its table has columns. Write \\| for a bar.")
        row = dict(zip(self._columns, cells, strict=False))
        if numbered := re.fullmatch(r"(\d{1,4})[.)]?", row.get(_NUMBERS, "")):
            if self._last and int(numbered[1]) != self._last + 1:
                raise gap(line, numbered[1], self._last + 1)
            self._last = int(numbered[1])
        step = {key: each for key, each in row.items() if key in OF_A_STEP and each}
        return step if "expect" in self._columns else step_of(step.pop("action", ""), False) | step


def gap(line: int, number: str, due: int) -> Exception:
    return refusal(f"Line {line} is numbered {number}, where {due} was due. Is a step missing?")


def _columns(heads: Sequence[str]) -> list[str]:
    """Beside "Action", "Step" holds the numbers; beside "Expected", "Result" is for the tester's mark."""
    columns = [_COLUMNS.get(key_of(each) or "_", key_of(each)) if each else _NUMBERS for each in heads]
    for weak in _WEAK:
        for place, head in enumerate(heads):
            if "_".join(head.strip("*_ #").lower().split()) == weak and columns.count(columns[place]) > 1:
                columns[place] = _NUMBERS if "step" in weak else ""
    return columns


def cells_of(row: str) -> list[str]:
    cells = re.split(r"(?<!\\)\|", row.strip().removeprefix("|"))
    cells = cells if cells[-1] else cells[:-1]
    return [re.sub(r"<br\s*/?>", "\n", each.replace("\\|", "|")).strip() for each in cells]


def with_bars(lines: list[str]) -> Iterator[tuple[int, str]]:
    """Numbered, and from a spreadsheet's row of headings onward as rows of a Markdown table."""
    for place, line in enumerate(lines):
        if line.lstrip().startswith("|") or not (mark := next((m for m in "\t,;|" if _is_a_head(line, m)), None)):
            yield place + 1, line
        elif mark == "|":
            yield from (
                (at, f"|{row}" if re.match(r"\s*[^|\s].*\|", row) else row)
                for at, row in enumerate(lines[place:], place + 1)
            )
            return
        else:
            rows = csv.reader((f"{each}\n" for each in lines[place:]), delimiter=mark, strict=True)
            try:
                for row in rows:
                    yield place + rows.line_num, "|" + "".join(each.replace("|", "\\|") + " |" for each in row)
            except csv.Error as error:
                raise refusal(f"Line {place + rows.line_num} has a quotation mark out of place: {error}.") from None
            return


def _is_a_head(line: str, mark: str) -> bool:
    columns = _columns([each.strip(' "') for each in line.split(mark, 50)]) if mark in line else []
    return "action" in columns and not {"expect", "data", _NUMBERS}.isdisjoint(columns)
