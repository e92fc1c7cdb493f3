from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic_core import to_json

from intents.data.describing import describe_columns
from intents.errors import PermanentError
from tests.unit.data.performing import do, output, refusal, table, xs

A, B = {"a": 1}, {"a": 2}


@pytest.mark.parametrize(
    ("value", "rows"),
    [
        (None, []),
        ("hello", [{"text": "hello"}]),
        ("[not json", [{"text": "[not json"}]),
        ([1, "b"], [{"value": 1}, {"value": "b"}]),
        ([[A], [B]], [A, B]),
        ({"name": "Al", "tags": []}, [{"name": "Al", "tags": []}]),
        ({"id": 1, "a": 2, "b": 3, "phones": [A]}, [{"id": 1, "a": 2, "b": 3, "phones": [A]}]),
        ({"status": 200, "body": '{"data": {"deals": [{"a": 1}]}, "links": [{}, {}]}'}, [A]),
        ({"owners": [A], "deals": [A, B]}, [A, B]),
        ({"rows": [], "columns": [A], "unread": ""}, []),
        ({"deals": [], "total": 0}, []),
        ({"ok": True, "data": A}, [A]),
        ({"url": "u", "links": [A]}, [A]),
    ],
)
def test_the_rows_in_a_value(value, rows):
    assert output("rows", value=value).rows == rows


def test_columns_are_described_by_their_cells():
    cells = {
        "sum": ["1,50 €", "2 €", "n/a"],
        "zip": ["01234", "90210", "10001"],
        "day": ["03/04/2027", "05/06/2027", ""],
        "who": ["Al <a@b.c>", "d@e.f", None],
        "none": ["", None, []],
        "files": [[{"name": "a", "data": b"x"}], [], []],
        "body": ["long " * 50] * 3,
    }
    rows = [dict(zip(cells, row, strict=True)) for row in zip(*cells.values(), strict=True)]
    found = {each.name: each for each in describe_columns(rows)}
    assert [each.type for each in found.values()] == ["number", "text", "date", "email", "any", "list", "text"]
    assert [each.format for each in found.values()] == ["decimal comma, EUR", "", "", "", "", "records", ""]
    assert found["day"].day_or_month_first and [each.type for each in found["files"].parts] == ["text", "bytes"]
    assert found["zip"].values == dict.fromkeys(cells["zip"], "") and found["zip"].has_all_values
    assert not found["body"].values and not found["body"].has_all_values
    [many] = describe_columns(table(*range(300)))
    assert len(many.values) == 200 and not many.has_all_values


@pytest.mark.parametrize(
    "cells",
    [
        ["(3)", "9,5", 10, "1.000"],
        ["1.234", "2.345"],
        ["31/12/2026", "2027-01-01T05:00+09:00", "2027-01-01T00:00Z", "02/01/2027"],
        ["Éclair", "item 2", "Item 10", "zoo"],
        ["007", "12", "x"],
    ],
)
def test_sorting_goes_by_meaning_with_empty_cells_last(cells):
    assert xs(do("sort", table("", *reversed(cells)), by=["x"])) == [*cells, ""]
    assert xs(do("sort", table("", *cells), by=["x"], descending=True)) == [*reversed(cells), ""]


def test_sorting_by_several_columns_and_in_doubt():
    rows = [{"a": "b", "x": 1}, {"a": "A", "x": 10}, {"a": "a", "x": 2}]
    assert xs(do("sort", rows, by=["a", "x"])) == [2, 10, 1]
    assert "could be" in refusal(do, "sort", table("03/04/2027", "04/03/2027"), by=["x"])
    assert "'1.2k'" in refusal(do, "sort", table(1, 2, "1.2k"), by=["x"])


def test_selecting_stacking_and_listing():
    rows = [{"E-Mail": "a", "n": "007"}, {"n": 2}]
    assert do("select", rows, fields=["n", "email"], names=["N", "To"]) == [
        {"N": "007", "To": "a"},
        {"N": 2, "To": None},
    ]
    assert "one new name for each" in refusal(do, "select", rows, fields=["n", "email"], names=["N"])
    assert output("stack", tables=[rows, None, [{"email": "b"}]]).rows == [*rows, {"E-Mail": "b"}]
    assert output("column", rows=rows) == ["a"] and output("column", rows=rows, field="N") == ["007", "2"]


def test_dates_are_rewritten_as_told_unless_a_cell_says_otherwise():
    rows = table("03/04/2027", "3/5/27 2:30 pm", "2027-01-02", "")
    assert xs(do("dates", rows, field="x", day_first=False)) == ["2027-03-04", "2027-03-05T14:30:00", "2027-01-02", ""]
    assert "cannot have the day first" in refusal(do, "dates", table("04/13/2027"), field="x", day_first=True)


def test_duplicates_and_known_rows_are_dropped():
    rows = [{"x": "A", "n": 1}, {"x": "a ", "n": 2}, {"x": "", "n": 3}, {"x": "", "n": 4}, {"x": "b", "n": 5}]
    assert [row["n"] for row in do("dedupe", rows, by=["x"], known=table("", "B"))] == [1, 3, 4]
    assert do("dedupe", rows + rows) == rows
    assert [row["n"] for row in do("dedupe", rows, known=[{"X": "a", "N": "2", "note": "seen"}])] == [1, 3, 4, 5]
    assert "None is in both" in refusal(do, "dedupe", rows, known=[A])


@pytest.mark.parametrize(
    ("new", "known"),
    [
        ("03/04/2027", ["03/04/2027", "13/04/2027"]),
        ("2027-04-03", ["3 Apr 2027"]),
        ("1.234", ["1.234", "0,5"]),
        (12.5, ["12,50 €"]),
        ("Al <al@example.com>", ["AL@example.com"]),
        (10**17 + 1, [str(10**17 + 1)]),
    ],
)
def test_two_tables_may_write_a_key_differently(new, known):
    assert do("dedupe", table(new), known=table(*known)) == []


def test_a_key_in_doubt_does_not_quietly_miss():
    assert "could be" in refusal(do, "dedupe", table("2027-04-03"), known=table("03/04/2027"))
    assert "could be" in refusal(do, "join", table("1.234"), other=table(1234), by=["x"])


def test_a_join():
    rows = [{"x": "A", "n": 1}, {"x": "", "n": 2}]
    other = [{"id": "a", "n": 7}, {"id": "a", "n": 8}, {"id": "", "n": 9}]
    joined = do("join", rows, other=other, by=["x"], other_by=["id"], label="crm")
    assert joined == [rows[0] | {"n (crm)": 7}, rows[0] | {"n (crm)": 8}, rows[1] | {"n (crm)": None}]
    assert do("join", rows, other=other, by=["x"], other_by=["id"], label="crm", only_matched=True) == joined[:2]
    assert do("join", rows, other=None, by=["x"]) == rows


def test_results_that_would_explode_are_refused():
    same, heavy = [{"x": 1, "n": 1}] * 3000, {"body": "b" * 100_000}
    assert "2,000,000 cells" in refusal(do, "join", same, other=same, by=["x"])
    assert "32 MB" in refusal(do, "flatten", [heavy | {"x": [1] * 1000}], field="x")
    assert "32 MB" in refusal(do, "split", [heavy | {"x": "a," * 1000}], field="x")


@pytest.mark.parametrize("separator", [",", "; ", "|", "\r\n"])
def test_splitting_finds_the_separator(separator):
    assert xs(do("split", table(f"a{separator}b", "c"), field="x")) == ["a", "b", "c"]


def test_splitting_does_not_choose_between_separators():
    rows = table("Doe, Jo; Roe, Al")
    assert "holds ',' and ';'" in refusal(do, "split", rows, field="x")
    assert xs(do("split", rows, field="x", separator=";")) == ["Doe, Jo", "Roe, Al"]


def test_flattening_expanding_and_splitting():
    rows = [{"subject": "One", "id": 1, "x": [{"id": 7}, "plain"]}, {"subject": "Two", "id": 2, "x": []}]
    flat = output("flatten", rows=rows, field="x")
    assert flat.rows == [{"id": 7, "subject": "One"}, {"x": "plain", "subject": "One", "id": 1}]
    assert flat.unread == "Left out, with nothing in 'x': 'Two'."
    assert do("expand", [{"a": 0, "x": A}, {"a": 0, "x": None}], field="x") == [A, {"a": 0}]
    assert "is not a record" in refusal(do, "expand", table("text"), field="x")
    assert xs(do("split", table("a, b,", "", 4), field="x")) == ["a", "b", "", 4]


def test_gathering_names_what_is_missing():
    rows = [{"size": 1, "name": name} for name in "abcde"]
    results = [{"rows": [A, B], "unread": "Page 2 is a scan."}, "urgent", None, {"rows": []}, {"text": "[{}]"}]
    gathered = output("gather", rows=rows, results=results, into="label")
    a, b, c, d, e = rows
    assert gathered.rows == [A | a, B | a, {"label": "urgent"} | b, c, d, {"text": "[{}]"} | e]
    assert gathered.unread == "'a': Page 2 is a scan. 'c': no result. 'd': nothing found."
    dropped = output("gather", rows=rows, results=results, drop_failed=True)
    assert c not in dropped.rows and dropped.unread == gathered.unread
    assert "cannot be paired" in refusal(do, "gather", rows, results=[1])


CELLS = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats(allow_nan=False, allow_infinity=False)
    | st.text()
    | st.text("0123.,-/:()%$e ")
    | st.sampled_from(["Total", "1.234", "03/04/2027", "2027-03-04T10:00+23:59", {"$blob": "b", "size": 1}]),
    lambda parts: st.lists(parts, max_size=3) | st.dictionaries(st.sampled_from("xyz"), parts),
    max_leaves=4,
)
TABLES = st.lists(st.fixed_dictionaries({"x": CELLS}, optional={"y": CELLS}), max_size=4)


@given(TABLES, TABLES)
def test_any_table_gives_a_result_or_a_worded_error_and_is_not_changed(rows, other):
    before = to_json([rows, other])
    steps = [
        *(("filter", {"where": [{"field": "x", "op": op, "value": "2027"}]}) for op in ("is", ">", "during", "lacks")),
        *(("pivot", {"by": ["x"], "across": "x", "field": "y", "function": each}) for each in ("average", "max")),
        *((step, {"by": ["x"]}) for step in ("sort", "group", "render")),
        *((step, {"field": "x"}) for step in ("flatten", "expand", "split", "column")),
        ("render", {"format": "list", "most_characters": 100}),
        ("compute", {"name": "c", "left": "x", "op": "/", "right": "y"}),
        ("join", {"other": other, "by": ["x"]}),
        ("dedupe", {"known": other}),
        ("gather", {"results": xs(rows)}),
        ("file", {}),
    ]
    describe_columns(rows)
    for step, arguments in steps:
        with suppress(PermanentError):
            output(step, rows=rows, **arguments)
    assert to_json([rows, other]) == before
