import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from intents.errors import PermanentError
from intents.tables import grid_of_text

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
