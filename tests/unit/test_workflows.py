from datetime import UTC, datetime
from typing import get_args

import pytest
from hypothesis import given
from hypothesis import strategies as st

from intents.conditions import Condition, Operator
from intents.data.filtering import fitting
from intents.data.filters import Filter
from intents.errors import InvalidWorkflowError, PermanentError
from intents.parsing import parse_workflow
from intents.references import literal, pointing, references, resolve
from runtime.library.loader import load
from tests.support.site import after, task

CATALOGUE = load(None).catalogue


def faults(*tasks, **fields):
    try:
        parse_workflow({"tasks": list(tasks), **fields}, {}, CATALOGUE)
    except InvalidWorkflowError as error:
        return " ".join(error.faults)
    return ""


def value(task_id, given=1, **extra):
    return task(task_id, "data.value", extra, value=given)


@pytest.mark.parametrize(
    ("tasks", "cause"),
    [
        ([], "has no tasks"),
        ([value("a", "{{a}}")], "a → a"),
        ([value("a.b")], "only letters"),
        ([value("input")], "choose another name"),
        ([{"id": "a"}], "exactly one of"),
        ([{"id": "a", "role": "conversation"}], "needs a 'description'"),
        ([{"id": "a", "role": "notify", "description": "x"}], "It is an intent"),
        ([task("a", "stop")], "cannot be a task"),
        ([value("a", "{{item}}")], "Only a task with 'each'"),
        ([value("a", each="rows")], "'each' must be"),
        ([value("a", when={"left": 1, "op": "=", "right": 1})], "'when.op'"),
        ([value("a", when={"left": 1, "op": ">"})], "'>' needs 'right'"),
        ([value("a", when="a > 1")], "'when'"),
        ([value("a", "{{__import__('os')}}")], "refers to no task"),
        ([task("a", "schedule", seconds="soon")], "'seconds'"),
        ([task("a", "files.read_table", path="x"), value("b", "{{a.row}}")], "Did you mean 'rows'?"),
        ([{"id": "a", "workflow": {"tasks": [value("b", retrys=1)]}}], "Task 'a/b': 'retrys' is unknown"),
        ([{"id": "a", "workflow": {"tasks": [value("b", "{{c}}")]}}, value("c", "{{a}}")], "cycle"),
        ([{"id": "a", "workflow": {"tasks": [value("b")]}}, value("c", "{{b}}")], "refers to no task"),
    ],
)
def test_a_fault_is_named(tasks, cause):
    assert cause in faults(*tasks)


def test_separate_cycles_and_unknown_dependencies_are_all_named():
    found = faults(*map(value, "abcd"), dependencies=after(*"aba") + after(*"cdc") + after("a", "e"))
    assert found.count("cycle") == 2 and "unknown task 'e'" in found


def test_an_argument_that_is_a_reference_is_checked_only_when_it_has_a_value():
    assert faults(value("n"), task("a", "schedule", seconds="{{n}}")) == ""


def test_nesting_is_bounded():
    nested = value("a")
    for _ in range(7):
        nested = {"id": "a", "workflow": {"tasks": [nested]}}
    assert faults(nested) == ""
    assert "nested at most 8" in faults({"id": "a", "workflow": {"tasks": [nested]}})


def test_a_value_too_deep_to_be_read_back_is_refused_before_the_run():
    def lists(depth):
        return [lists(depth - 1)] if depth else 1

    assert faults(value("a", lists(50))) == ""
    assert "nested more than 64" in faults(value("a", lists(210)))


KEYS = st.sampled_from(
    ["tasks", "id", "intent", "args", "workflow", "each", "when", "not", "all", "role", "input", "dependencies"]
)
JUNK = st.recursive(
    st.none() | st.integers() | st.sampled_from(["a", "{{a}}", "data.value", ""]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=4),
)


@given(st.lists(JUNK, max_size=3))
def test_any_data_gives_a_workflow_or_faults(tasks):
    assert faults(*tasks, value("dup"), value("dup"))


@given(st.text())
def test_a_value_is_never_read_as_a_template(text):
    assert resolve(["{{a}}", "<{{a}}>", "\\{{a}}"], {"a": text}) == [text, f"<{text}>", "{{a}}"]


@pytest.mark.parametrize(
    ("left", "op", "right", "holds"),
    [
        ("10", ">", 9, True),
        ("10", ">", "9", True),
        ("4", "==", 4.0, True),
        ("007", "==", "7", False),
        (True, "==", 1, False),
        ("TRUE", "==", True, True),
        (None, "<", 3, False),
        ("", "<", 3, False),
        (None, "==", None, True),
        ("2027-01-02", ">=", "2026-12-31", True),
        ("2027-01-02 10:00", ">", "2027-01-02T09:00", True),
        ("2027-01-02T10:00+02:00", "<", "2027-01-02T09:00Z", True),
        ("2027-01-02", ">", "2027-01", True),
        ("09:30", "<", "10:00", True),
        ("INV-002", "<", "INV-010", True),
        (2, "in", ["1", "2"], True),
        ("invoice 7", "contains", "voice", True),
        (0, "empty", None, False),
        ([], "not empty", None, False),
    ],
)
def test_conditions(left, op, right, holds):
    one = {"left": "{{a}}", "op": op, "right": right}
    assert Condition.model_validate({"all": [one, {"any": [one]}]}).holds({"a": left}) is holds
    assert Condition.model_validate({"not": one}).holds({"a": left}) is not holds


@pytest.mark.parametrize(
    ("left", "right"),
    [
        ("many", 3),
        ("1,200.00", "50"),
        ("N/A", "100"),
        ("$90", "$100"),
        ("1,200", "5,000"),
        ("31/01/2027", "2027-03-01"),
        ("2 Feb 2027", "3 Jan 2027"),
        ("9:30", "10:00"),
        (float("nan"), 1),
    ],
)
def test_a_comparison_that_makes_no_sense_is_an_error(left, right):
    with pytest.raises(PermanentError, match="cannot tell"):
        Condition(left=left, op=">", right=right).holds({})


@pytest.mark.parametrize(
    ("cell", "op", "number", "holds"),
    [
        ("1,200.00", "==", 1200, True),
        ("$1,200", "==", 1200, True),
        ("1.200,50", "==", 1200.5, True),
        ("1,200,000", "!=", 1_200_000, False),
        ("(5)", "<", 0, True),
        ("$90", ">", 100, False),
        ("1,200", "==", 7, False),
        ("1,200", "<", 5000, True),
        ("many", "==", 3, False),
    ],
)
def test_a_condition_reads_a_cell_as_a_filter_does(cell, op, number, holds):
    assert Condition(left=cell, op=op, right=number).holds({}) is holds
    where = Filter(field="n", op={"==": "is", "!=": "is not"}.get(op, op), value=str(number))
    assert bool(fitting([{"n": cell}], [where], datetime(2027, 1, 1, tzinfo=UTC))) is holds


@pytest.mark.parametrize(
    ("left", "op", "right"),
    [("1,200", "==", 1200), (1200, "!=", "1,200"), ("1,200", ">", 50), ("1,200", "in", [7, 1200])],
)
def test_a_number_that_reads_two_ways_is_an_error_if_the_outcome_depends_on_it(left, op, right):
    with pytest.raises(PermanentError, match=r'"1,200" is 1200 or 1\.2\. '):
        Condition(left=left, op=op, right=right).holds({})


def test_an_input_that_cannot_be_stored_is_refused():
    assert "inf cannot be stored" in faults(value("a", "{{input.n}}"), input={"n": float("inf")})


@pytest.mark.parametrize(
    ("path", "found"),
    [("rows.0?", 7), ("rows.1?", None), ("rows.1?.x", None), ("user.name?", "Ann"), ("user.age?", None), ("ok?", 1)],
)
def test_any_kind_of_part_may_be_optional(path, found):
    assert resolve("{{a." + path + "}}", {"a": {"rows": [7], "user.name": "Ann", "ok?": 1}}) == found


_PIECES = r"{{ }} { \ \{{ {{a}} {{a. a . ? 0 -1 \ud800 \u002e ٣ 1e9 $5 2027-01-02 0001-01-01T00:00+23:00".split()
TEXTS = st.lists(st.sampled_from([*_PIECES, " ", "9" * 5000]) | st.text(max_size=2), max_size=6).map("".join)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | TEXTS,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(TEXTS, inner, max_size=2),
    max_leaves=4,
)


@given(TEXTS)
def test_any_text_can_be_written_literally_and_pointed_at(text):
    assert resolve([literal(text), pointing("a", text)], {"a": {text: 7}}) == [text, 7]


@given(TEXTS, VALUES, st.sampled_from(get_args(Operator)), VALUES)
def test_any_reference_and_comparison_gives_an_answer_or_an_error_that_can_be_stored(path, left, op, right):
    template = "{{a." + path + "}}"
    values = {each.name: left for each in references(template)} | {"a": left, "b": right}
    for written in (template, "{{a}}"):
        try:
            assert Condition(left=written, op=op, right="{{b}}").holds(values) in (True, False)
        except PermanentError as error:
            assert str(error).encode()
