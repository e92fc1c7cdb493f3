"""Plans that are not quite as the compiler would have them. Each gives what was meant, or says why it cannot."""

import pytest
from python_calamine import CalamineWorkbook

from tests.compiler.cases import table_rows
from tests.compiler.conftest import scripted


def source(name, ending="csv", **more):
    return {"name": name, "read": "files.read_table", "settings": {"path": f"{name}.{ending}"}, **more}


def step(do, name="result", **more):
    return {"name": name, "do": do, **more}


def where(field, value, op="is", group=0):
    return {"field": field, "op": op, "value": value, "group": group}


def orders(*filters):
    return source("sales", where=filters, fields="order")


SALES, LATE, ORDERS = source("sales"), source("late_sales"), source("orders", "json")
BOTH = ["sales", "late_sales"]
BEST = {"options": "descending", "limit": 1}
MOODS = step("classify", options=["good", "bad"])


@pytest.fixture
def told(chat, model):
    """All that the user hears of a plan."""

    def run(sources, steps=(), deliver=(), answer=""):
        scripted(model, {"goal": "Job", "sources": sources, "steps": steps, "deliver": deliver})
        reply = chat.post(f"/planning {sources} {deliver}")
        for each in (chat.post(answer) if answer else reply)["runs"]:
            chat.site.finish(each)
        return "\n".join(chat.heard())

    return run


MEANT = {
    "either value": ([orders(where("region", "South"), where("region", "East"))], [], "S2 S4 S5 S7"),
    "listed values": ([orders(where("region", "South or East"), where("units", "15", ">"))], [], "S2 S4"),
    "neither value": ([orders(where("region", "South, East", "is not"))], [], "S1 S3 S6"),
    "either value, with groups": (
        [orders(where("region", "South, East"), where("product", "Tea", group=1), where("units", "30", group=2))],
        [],
        "S4 S5 S7",
    ),
    "sum of two tables": ([SALES, LATE], [step("sum", on=BOTH, fields="units")], "134"),
    "filter of two tables": (
        [SALES, LATE],
        [step("filter", "west", on=BOTH, where=where("region", "West")), step("select", fields="order")],
        "S8",
    ),
    "stack of all": ([SALES, LATE], [step("stack", "all"), step("count")], "9"),
    "by month": ([SALES], [step("sum", fields="units", by="month")], "2026-01|30 2026-02|35 2026-03|30 2026-04|7"),
    "a star": ([SALES], [step("count", fields="*")], "7"),
    "by quarter": ([source("kosten")], [step("count", by="quarter")], "2026-Q1|4"),
    "by week": ([LATE], [step("count", by="week")], "2026-W15|1 2026-W20|1"),
    "the total": (
        [SALES],
        [step("sum", "t", fields="units", by="region"), step("sort", by="total", **BEST)],
        "East|37",
    ),
    "the step's name": (
        [SALES],
        [step("max", "peak", fields="units", by="rep"), step("sort", by="peak", **BEST)],
        "cy|30",
    ),
    "filter on a count": ([SALES], [step("count", by="region", where=where("count", "2", ">"))], "North|3"),
    "filter on a difference": (
        [source("invoices")],
        [step("compute", "due", fields=["amount", "paid"], options="-", where=where("due", "0", ">")), step("count")],
        "2",
    ),
    "join on what is shared": (
        [source("contacts"), source("companies")],
        [step("join", "j", options="matched"), step("count")],
        "4",
    ),
    "the label": ([source("feedback")], [MOODS, step("count", "n", by="sentiment")], "good|2 bad|1"),
    "two directions": (
        [orders()],
        [step("sort", by=["region", "units"], options=["asc", "desc"])],
        "S4 S7 S6 S1 S3 S2 S5",
    ),
    "biggest first": ([orders()], [step("sort", by="units", options="biggest first", limit=1)], "S4"),
    "a minus": ([orders()], [step("sort", by="-units", limit=1)], "S4"),
    "on its key": ([source("contacts")], [step("dedupe", "d", on="email", fields="name"), step("count")], "4"),
    "joined on a column": (
        [SALES, LATE],
        [step("join", "j", on="order", options="matched"), step("count")],
        "1",
    ),
    "sorted on a column": ([orders()], [step("sort", on="units", limit=1)], "S3"),
    "on what it filters by": ([orders()], [step("filter", on="region", where=where("region", "East"))], "S4 S7"),
    "on what it reads": (
        [source("feedback")],
        [MOODS | {"on": "comment"}, step("count", "n", by="label")],
        "good|2 bad|1",
    ),
    "a number with a word": ([orders(where("units", "unit-30"))], [], "S4"),
    "totals of sorted rows": (
        [SALES],
        [step("sort", "s", by="-units"), step("max", fields="units", by="region", limit=1)],
        "East|30",
    ),
    "an option that changes nothing": ([orders()], [step("limit", limit=1, options="first")], "S1"),
    "lacks any": ([source("contacts", where=where("phone", "", "lacks"))], [step("count")], "2"),
    "two functions in one": ([SALES], [step("aggregate", fields="units", options="min and max")], "5|30"),
    "divided by": (
        [source("late_sales", fields="order")],
        [step("compute", fields="amount", by="units", options="/")],
        "S7|4.5 S8|8",
    ),
    "a pivot's keys among its fields": (
        [LATE],
        [step("pivot", by=["region", "product"], fields=["region", "product", "units"])],
        "East|7|0 West|0|25",
    ),
    "inside a list": ([ORDERS], [step("sum", fields="qty", by="sku")], "tea|7 cup|1"),
    "inside a record": (
        [ORDERS],
        [step("select", where=where("customer.city", "Lyon"), fields=["ref", "customer.name"])],
        "O1|Ana",
    ),
}


@pytest.mark.parametrize("name", MEANT)
def test_a_plan_gives_what_it_plainly_means(told, name):
    sources, steps, rows = MEANT[name]
    assert table_rows(said := told(sources, steps)) == rows.split(), said


@pytest.mark.parametrize(
    ("sources", "steps", "words"),
    [
        ([source("invoices", where=where("amount", "paid", "is not"))], [], "cannot compare 'Amount' with the column"),
        ([orders(where("date", "recently", "during"))], [], "cannot be compared with 'recently'"),
        ([orders(where("region", "North", ">"))], [], "To match a text, use the op 'is'"),
        ([orders(where("units", "less than 10", "is not"))], [], "'Units' holds numbers, and 'less than 10' is none"),
        ([orders(where("units", ">=10"))], [], "'>=10' is none"),
        ([orders(where("units", "10 or more"))], [], "'10 or more' is none"),
        ([SALES], [step("aggregate", fields="rep", options="count distinct")], "cannot be worked out"),
        ([orders(where("units", "over 11"))], [], "'Units' holds numbers, and 'over 11' is none"),
        ([orders(where("region", "", "contains"))], [], "has no value"),
        ([SALES], [step("sort", by="units", options="best")], "'best' is no order to sort in"),
        ([SALES], [step("limit", limit=1, by="region")], "not for each group"),
        ([SALES], [step("sum", fields="units", by="product", limit=1)], "Its totals are in no order"),
        ([SALES], [step("filter", options="is not", where=where("region", "North"))], "takes no 'options'"),
        ([SALES], [step("limit", limit=2, options="highest")], "takes no 'options'"),
        ([SALES], [step("select", fields="order", settings={"path": "a.csv"})], "takes no 'settings'"),
        ([SALES], [step("dedupe", on="sails")], "Which column is 'sails'?"),
        ([SALES, LATE], [step("dedupe", on="order")], "No source or earlier step is called 'order'"),
        ([SALES, LATE], [step("dedupe", on=["sales", "lait"])], "No source or earlier step is called 'lait'"),
        ([SALES, LATE], [MOODS | {"on": "sails"}], "No source or earlier step is called 'sails'"),
        ([SALES, LATE, ORDERS], [step("join", by="order")], "two tables at most"),
        ([orders(where("date", "last_run", ">"))], [], "'Date' has no time of day"),
        (
            [SALES, source("invoices")],
            [step("sum", on=["sales", "invoices"], fields="units")],
            "Only some of the tables",
        ),
    ],
)
def test_what_would_give_a_wrong_result_is_named(told, sources, steps, words):
    assert words in told(sources, steps)


def test_a_value_among_others_in_a_cell_is_asked_about(told):
    said = told([source("contacts", where=where("tags", "vip"), fields="full name")], answer="yes")
    assert "Does 'vip, press' in 'Tags' count as 'vip'?" in said and table_rows(said) == ["Ana Ray", "Ana R."]


def test_part_of_an_address_is_looked_for_in_it(told):
    assert table_rows(told([source("invoices", where=where("customer email", "bolt"), fields="invoice")])) == ["I2"]


def test_a_count_of_nothing_is_no_reason_to_alert(told):
    said = told([orders(where("units", "99", ">"))], [step("count")], [{"to": "notify", "only_if": "result"}])
    assert "Nothing fits" in said and "🔔" not in said


def test_the_plans_own_words_go_before_the_result(told):
    assert "Big sale!\n\n| Order |" in told([orders()], deliver=[{"to": "chat", "settings": {"text": "Big sale!"}}])


def test_a_file_holds_what_its_name_says_and_every_table(site, told, label):
    write = {"to": "files.write", "on": BOTH, "settings": {"path": f"{label}.xlsx"}}
    told([SALES, LATE], deliver=[write], answer="yes")
    assert len(CalamineWorkbook.from_path(site.home.files / f"{label}.xlsx").get_sheet_by_index(0).to_python()) == 10


def test_the_key_for_repeats_and_the_columns_that_stay_empty_are_named(site, told, label):
    (site.home.files / f"{label}.csv").write_text("Customer Email,Amount,Sum due\nacme@example.com,10,\n")
    append = {"to": "files.append_rows", "only_new": True, "settings": {"path": f"{label}.csv"}}
    said = told([source("invoices")], deliver=[append], answer="yes")
    assert "rows with the same 'Customer Email'" in said and "nothing to put under 'Sum due'" in said
