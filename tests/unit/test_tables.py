import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from intents.errors import PermanentError
from intents.tables import grid_of_cells, grid_of_text

ROWS = [{"name": "Ada", "city": "Paris, TX", "zip": "08123"}, {"name": "Bo", "city": "", "zip": "7"}]
CLEAN = 'name,city,zip\nAda,"Paris, TX",08123\nBo,,7\n'


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        f"```csv\n{CLEAN}```\n",
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", "\n\n,,\n"),
        CLEAN.replace("\n", ",,\n"),
        "| name | city      | zip   |\r\n|:--|---|--:|\r\n| Ada  | Paris, TX | 08123 |\r\n| Bo   |           | 7 |\r\n",
        " name | city | zip\n------+------+----\n Ada  | Paris, TX | 08123\n Bo   |  | 7\n(2 rows)\n",
        "+--+\n| name | city | zip |\n+--+\n| Ada | Paris, TX | 08123 |\n| Bo | | 7 |\n+--+\n2 rows in set (0.0 sec)",
        CLEAN.replace("Bo", "\ufeffname,city,zip\nBo"),
        "Customers 2027\n" + CLEAN,
        "Customers,,\nExported:,today,\n,,\n" + CLEAN,
        "Customers, all regions\n\n" + CLEAN,
        "# made by hand, in a hurry, today\n" + CLEAN,
        "name;city;zip\nAda;Paris, TX;08123\nBo;;7",
        "Person,Address,\n" + CLEAN,
        "Details,,Values\n" + CLEAN,
        "sep=;\nname;city;zip\nAda;Paris, TX;08123\nBo;;7",
        "name\tcity\tzip\nAda\tParis, TX\t08123\nBo\t\t7",
        'name, city, zip\nAda, "Paris, TX", 08123\nBo, , 7',
    ],
)
def test_a_table_as_people_save_it_reads_like_a_clean_one(text):
    assert grid_of_text(text).rows == ROWS


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("", []),
        ("a,b\n", []),
        ("# of items,name\n1,Al", [{"# of items": "1", "name": "Al"}]),
        ("Stock\nname,count\nAl,1", [{"name": "Al", "count": "1"}]),
        ("a;b\n1,5;2,5\n3,5;4,5", [{"a": "1,5", "b": "2,5"}, {"a": "3,5", "b": "4,5"}]),
        ("name,tags\nA,x;y;z\nB,u;v;w", [{"name": "A", "tags": "x;y;z"}, {"name": "B", "tags": "u;v;w"}]),
        ("a,b,c\n1\n2,3", [{"a": "1", "b": "", "c": ""}, {"a": "2", "b": "3", "c": ""}]),
        (",a,a\n0,1,2", [{"column_1": "0", "a": "1", "a_2": "2"}]),
        ("a,,c\nx,y,z\nu,v,w", [{"a": "x", "column_2": "y", "c": "z"}, {"a": "u", "column_2": "v", "c": "w"}]),
        ("a,b\nx,n/a\ny,1\nz,2", [{"a": "x", "b": "n/a"}, {"a": "y", "b": "1"}, {"a": "z", "b": "2"}]),
        (
            "Region,Q1,,Q2,\n,in,out,in,out\nN,1,2,3,4",
            [{"Region": "N", "Q1 in": "1", "Q1 out": "2", "Q2 in": "3", "Q2 out": "4"}],
        ),
        (
            ",A,A,B,B\nid,2026,2027,2026,2027\nN,1,2,3,4",
            [{"id": "N", "A 2026": "1", "A 2027": "2", "B 2026": "3", "B 2027": "4"}],
        ),
        ("note\nx\ny|z\nw", [{"note": "x"}, {"note": "y|z"}, {"note": "w"}]),
    ],
)
def test_no_cell_is_lost_or_changed(text, rows):
    assert grid_of_text(text).rows == rows


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a,b\n1,2\n3,4,5\n6,7", "line 3 has 3 cells"),
        ('a,b\n1,"2\n3,4', "line 2"),
        ("a,b;c\n1,2;3", "could be ',' or ';'"),
        ("name,\nAl,x\nBo,y", "unclear"),
        ("name\nLee, Al\nBo, Cy", "unclear"),
        ("Who,,Where,\nfirst,last,city,land\nAl,Lee,Rome,Italy", "two rows, on lines 1 and 2"),
        ("First,Net,Gross\nname,price,sum\nAl,1,2\nBo,3,4", "two rows"),
        ("amount\n1,5\n2,5", "unclear"),
    ],
)
def test_an_ambiguous_table_is_refused_with_the_cause(text, cause):
    with pytest.raises(PermanentError, match=cause):
        grid_of_text(text)


def test_a_row_of_units_is_no_data_and_is_named():
    grid = grid_of_text("name,weight\n,kg\nAl,70")
    assert (grid.rows, grid.unread) == (
        [{"name": "Al", "weight": "70"}],
        "Line 2 was taken for units and left out: kg.",
    )
    assert len(grid_of_text("name,weight\n,kg\nAl,70", header_line=1).rows) == 2


@pytest.mark.parametrize(
    ("last", "is_totals"),
    [("Total;1.202,50 €", True), ("SUMME:;1202,5", True), ("Total;7", False), ("Cy;1202,5", False)],
)
def test_a_last_row_is_left_out_only_if_it_is_called_a_total_and_is_one(last, is_totals):
    grid = grid_of_text(f"name;sum\nAl;2,50 €\nBo;1.200,00 €\n{last}")
    assert (len(grid.rows), grid.unread) == (
        (2, "Line 4 holds the totals, and was left out.") if is_totals else (3, "")
    )


@given(st.lists(st.lists(st.text('ab1 ,;"\n\t'), min_size=3, max_size=3), max_size=5), st.sampled_from(",;\t"))
def test_what_a_spreadsheet_writes_comes_back(rows, separator):
    rows = [row for row in rows if "".join(row).strip()]
    file = io.StringIO()
    csv.writer(file, delimiter=separator).writerows([["x", "y", "z"], *rows])
    assert grid_of_text(file.getvalue()).rows == [dict(zip("xyz", row, strict=True)) for row in rows]


def test_a_header_that_comes_again_is_left_out_and_named_unless_its_line_is_given():
    assert "first on line 4" in grid_of_text(CLEAN * 2).unread
    assert [len(grid_of_text(CLEAN * 2, header_line=line).rows) for line in (None, 1)] == [4, 5]


def test_a_markdown_table_inside_a_cell_stays_there():
    drawn = "| a | b |\n|---|---|\n| 1 | 2 |"
    assert grid_of_text(f'id,body\n1,"{drawn}"\n2,x\n').rows == [{"id": "1", "body": drawn}, {"id": "2", "body": "x"}]


@pytest.mark.parametrize(
    "notes",
    [
        "\nGenerated on 2027-03-04",
        ",,\nSource: our shop,,",
        "Source: our shop",
        "Exported on March 4, 2027, at noon, by Al",
        "\nExported:,today",
        "\nGenerated on,2027-03-04,",
        "\nNotes:\nSome have moved.\n\n© Shop",
        "\n* provisional",
    ],
)
def test_notes_under_a_table_are_left_out_and_quoted(notes):
    text = CLEAN + notes
    for grid in (grid_of_text(text), grid_of_cells(list(csv.reader(io.StringIO(text))))):
        assert grid.rows == ROWS
        assert all(line.split(",")[0] in grid.unread for line in notes.splitlines())


def test_a_note_hides_neither_totals_nor_the_header_and_stays_if_the_header_line_is_given():
    text = "Sales\nid;sum\n1;2\n2;3\nTotal;5\n\nSource: us\n"
    assert grid_of_text(text).rows == [{"id": "1", "sum": "2"}, {"id": "2", "sum": "3"}]
    assert len(grid_of_text(text, header_line=2).rows) == 4
    assert grid_of_text("Sales\n\nid;sum\n1;2\n\nSource: us\nPage 1 of 1").rows == [{"id": "1", "sum": "2"}]


def test_a_sentence_apart_from_a_column_of_addresses_is_a_note():
    grid = grid_of_text("email\nal@example.com\n\nDo not pass on")
    assert grid.rows == [{"email": "al@example.com"}]
    assert grid.unread == "Line 4 was taken for a note and left out: 'Do not pass on'."


@pytest.mark.parametrize(
    "text",
    [
        CLEAN + "Cy",
        CLEAN + "\nThe Old Mill Trading Company,,",
        CLEAN + "Note: call Cy,,",
        CLEAN + "Printed flyers,,",
        CLEAN + "\nSource: a film,Rome,1",
        CLEAN + "\nSource: our shop\nCy",
        "id,name\n1,Al\n2,Bo\n\n3,",
        "id,name\n1,Al\n2,Bo\nnot yet known,",
        "entry,by\nPrinted on Monday,Al\nPrinted on Friday,",
        "entry\nOrdered\nPrinted on Friday",
    ],
)
def test_a_last_row_that_could_be_real_stays(text):
    grid = grid_of_text(text)
    assert (len(grid.rows), grid.unread) == (len(text.replace("\n\n", "\n").splitlines()) - 1, "")


@pytest.mark.parametrize(
    "text",
    [
        "Al,al@example.com\nBo,bo@example.com\nAl,al@example.com",
        "al@example.com",
        "2027-03-04,Rent,900\n2027-03-05,Tea,4",
        "Al,08123\nBo,01099",
        "1,Al\n2,Bo\n3,Cy",
        "https://example.com/a\nhttps://example.com/b",
    ],
)
def test_a_table_with_no_header_keeps_its_first_row(text):
    lines = [line.split(",") for line in text.splitlines()]
    for grid in (grid_of_text(text), grid_of_cells(lines)):
        assert grid.rows == [{f"column_{n}": cell for n, cell in enumerate(line, 1)} for line in lines]
        assert grid.unread.startswith("Line 1 looks like data")
    assert len(grid_of_text(text, header_line=1).rows) == len(lines) - 1


@pytest.mark.parametrize("text", ["Al,36,Rome\nBo,41,Oslo", "Al,36,52000\nBo,41,61000", "Al,1990\nBo,1985"])
def test_a_header_that_may_be_data_is_quoted(text):
    grid = grid_of_text(text)
    assert [row["Al"] for row in grid.rows] == ["Bo"] and "may be data: 'Al, " in grid.unread
    assert not grid_of_text(text, header_line=1).unread


@pytest.mark.parametrize(
    "text",
    [
        "region,2026\nN,12\nS,2026",
        "region,2026,2027,total\nN,1,2,3",
        "2027,2026\n1999,2001",
        "0,1,2\n5,6,7",
        "1,2,3\n2,4,6\n3,6,9",
        "size,10,20,50\nS,15,17,19",
        "dose,0,0.5,1\nA,1.5,2.5,3",
        "status,200,404,500\napi,120,300,100",
        "shop,01,02\nA,10,08",
        "item,2027-01-01,2027-02-01\nTea,4,5",
        "task,al@example.com,bo@example.com\nCook,yes,no",
        "id,7\nx,y",
    ],
)
def test_years_numbers_dates_and_addresses_can_be_a_header(text):
    grid = grid_of_text(text)
    assert (grid.rows, grid.unread) == (list(csv.DictReader(io.StringIO(text))), "")
