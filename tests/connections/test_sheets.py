import csv
import io

import pytest

from intents.sheets import sheet_address
from intents.tables import grid_of_text
from tests.connections.calls import append, read
from tests.support.site import task

ID = "1" + "aB_-9" * 8 + "xyz"
HEADER = ["Name", "Deal Stage", "Note"]


@pytest.mark.parametrize(
    ("pasted", "gid"),
    [
        (ID, None),
        (f" <https://docs.google.com/spreadsheets/d/{ID}/edit?usp=sharing> ", None),
        (f"https://docs.google.com/spreadsheets/u/1/d/{ID}/edit#gid=0", 0),
        (f"docs.google.com/spreadsheets/d/{ID}/edit?gid=5#gid=77&range=A1", 77),
        (f"https://docs.google.com/spreadsheets/d/{ID}.", None),
    ],
)
def test_a_pasted_address_gives_the_sheet_and_its_tab(pasted, gid):
    assert sheet_address(pasted) == (ID, gid)


@pytest.mark.parametrize(
    "text",
    [
        "",
        "Expenses",
        "Quarterly_expenses_report_2026",
        f"{ID} and more",
        f"https://example.com/spreadsheets/d/{ID}",
        f"https://docs.google.com/document/d/{ID}",
        f"https://docs.google.com/spreadsheets/d/e/{ID}/pubhtml",
    ],
)
def test_anything_else_asks_for_the_address(text):
    with pytest.raises(ValueError, match="paste its address"):
        sheet_address(text)


@pytest.mark.parametrize(
    "above", [[], [[], []], [["Deals of March"]], [["Deals of March"], [], ["Exported: today"], []]], ids=str
)
@pytest.mark.parametrize("indent", [[], [""]], ids=str)
def test_an_untidy_sheet_reads_as_a_tidy_one_and_as_its_csv(site, google, user, above, indent):
    lines = [indent + line for line in [*above, HEADER, ["Ann", 4], [], ["", "", "late"], ["Bo", 2, "a, b"]]]
    csv.writer(text := io.StringIO()).writerows(line + [""] * (len(indent) + 3 - len(line)) for line in lines)
    output = read(site, user, google.new_sheet(lines).url)["output"]
    expected = [
        dict(zip(HEADER, row, strict=True)) for row in [("Ann", "4", ""), ("", "", "late"), ("Bo", "2", "a, b")]
    ]
    assert output["rows"] == expected == grid_of_text(text.getvalue()).rows
    assert ([each["name"] for each in output["columns"]], output["unread"]) == (HEADER, "")
    assert output["columns"][1]["type"] == "number"


def test_a_sheet_with_no_rows_still_has_its_columns(site, google, user):
    output = read(site, user, google.new_sheet([HEADER]).id)["output"]
    assert (output["rows"], [each["name"] for each in output["columns"]]) == ([], HEADER)
    assert read(site, user, google.new_sheet().id)["output"]["rows"] == []


def test_a_large_sheet_is_read_and_added_to_across_pages_and_gaps(site, google, user):
    numbers = [[f"n{n}", n] for n in range(4000)]
    sheet = google.new_sheet([["Name", "N"], *numbers, *[[]] * 8000, ["last", 1]])
    assert append(site, user, sheet.url, [{"name": "new", "n": 2}])["output"] == {"added": 1}
    step = task("it", "sheets.read", sheet=sheet.url)
    names = [row["Name"] for row in site.run(step, user=user)["tasks"]["it"]["output"]["rows"]]
    assert names == [*(name for name, _ in numbers), "last", "new"]


def test_what_does_not_fit_is_named(site, google, user):
    sheet = google.new_sheet([["Name", "Text"], *([f"n{n}", "x" * 50_000] for n in range(230))], title="Essays")
    output = read(site, user, sheet.url)["output"]
    assert 190 < len(output["rows"]) < 230
    assert f"'Essays', tab 'Sheet1' was not read from row {len(output['rows']) + 2} on" in output["unread"]


@pytest.mark.parametrize("name", ["Ann's deals", "A1", "a/b?c#d 100%", "x'!A1:append", "Über {{x}}"])
def test_a_tab_is_found_by_any_name_or_by_the_address(site, google, user, name):
    sheet = google.new_sheet(tabs={"First": [["a"], ["first"]], name: [["a"], ["second"]]})
    assert append(site, user, sheet.url + "#gid=0", [{"a": "added"}], tab=name.upper())["status"] == "succeeded"
    assert read(site, user, f"{sheet.url}#gid={sheet.gid(name)}")["output"]["rows"] == [{"a": "second"}, {"a": "added"}]
    assert read(site, user, sheet.url)["output"]["rows"] == [{"a": "first"}]


def test_a_sheet_that_cannot_be_opened_says_why(site, google, user):
    sheet = google.new_sheet(tabs={"Deals": []})
    assert "no tab 'Deal'. Did you mean 'Deals'?" in read(site, user, sheet.url, tab="Deal")["error"]
    assert "has no tab of cells at that address" in read(site, user, sheet.url + "#gid=9")["error"]
    assert "no such sheet" in read(site, user, ID)["error"]
    assert "paste its address" in read(site, user, "my expenses")["error"]
    assert "Share the sheet" in read(site, user, google.new_sheet(accounts={"another"}).url)["error"]
    sheet.is_excel = True
    assert "Save as Google Sheets" in read(site, user, sheet.url)["error"]


def test_rows_go_under_their_columns_at_the_very_end_and_text_stays_text(site, google, user):
    before = [["Deals of March"], [], ["", *HEADER], ["", "Ann", 4], [], ["", "", "", "late"]]
    sheet = google.new_sheet(before)
    rows = [
        {"note": '=IMPORTDATA("x")', "deal_stage": 2.5, "NAME": "007"},
        {"dealStage": 10**18 + 1, "note": ["a", "b"]},
    ]
    assert append(site, user, sheet.url, rows)["output"] == {"added": 2}
    assert sheet.lines == [*before, ["", "007", 2.5, '=IMPORTDATA("x")'], ["", "", "1000000000000000001", "a, b"]]


def test_a_sheet_with_no_spare_row_is_added_to(site, google, user):
    sheet = google.new_sheet([["a"], ["1"]])
    sheet.spare_rows = 0
    append(site, user, sheet.url, [{"a": "2"}])
    assert sheet.lines == [["a"], ["1"], ["2"]]


def test_an_empty_sheet_gets_one_header_from_tasks_side_by_side(site, google, user):
    sheet = google.new_sheet()
    tasks = [task(f"t{n}", "sheets.append", sheet=sheet.url, rows=[{"n": n, "word": "w"}]) for n in range(5)]
    assert site.run(*tasks, user=user)["status"] == "succeeded"
    assert (sheet.lines[0], sorted(sheet.lines[1:])) == (["n", "word"], [[n, "w"] for n in range(5)])


@pytest.mark.parametrize(
    ("header", "row", "cause"),
    [
        (HEADER, {"name": "Ann", "vendor": "Acme"}, "no column 'vendor'. The columns are: 'Name', 'Deal Stage'"),
        (HEADER, {"name": "Ann", "NAME": "Bo"}, "two values for the column 'Name'"),
        (["e-mail", "E Mail"], {"email": "x"}, "'email' could be 'e-mail', 'E Mail'"),
        (HEADER, {"note": "x" * 50_001}, "maximum of 50000 characters"),
    ],
    ids=["unknown", "twice", "ambiguous", "long"],
)
def test_rows_that_do_not_fit_add_nothing(site, google, user, header, row, cause):
    sheet = google.new_sheet([header])
    assert cause in append(site, user, sheet.url, [{header[0]: "fine"}, row])["error"]
    assert sheet.lines == [header]


def test_no_rows_write_nothing(site, google, user):
    assert append(site, user, google.new_sheet().url, [])["output"] == {"added": 0}
    assert (user, "POST") not in google.sheet_requests
