import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from intents.conditions import Condition
from intents.destinations import destinations
from intents.references import references, resolve
from intents.workflow import WorkflowIntent
from runtime.guards.lineage import Lineage
from runtime.guards.phrasing import Phrasing
from runtime.guards.wording import left_out, quoted

EMAIL = 'the `"email"` of each row of `"Read deals"`'
INNER = {"tasks": [{"id": "file", "each": "{{item.files}}", "as": "file"}]}


def phrasing(name="Read deals", **given):
    tasks = [
        {"id": "deals", "name": name},
        {"id": "a", "name": "Twin"},
        {"id": "b", "name": "Twin"},
        {"id": "send", "each": "{{deals.rows}}", "workflow": INNER},
        {"id": "few", "each": ["x", "{{deals}}"]},
    ]
    return Phrasing(Lineage(WorkflowIntent(tasks=tasks)), given)


def shown(template, path="send", **given):
    return quoted(phrasing(**given).value(path, template))


@pytest.mark.parametrize(
    ("template", "words"),
    [
        ("{{item.email}}", EMAIL),
        ("{{item.2027}}", 'the `"2027"` of each row of `"Read deals"`'),
        ("{{deals.rows}}", 'the rows of `"Read deals"`'),
        ("{{deals.rows.0.no\\u002e}}", 'the `"no."` of row 1 of `"Read deals"`'),
        ("{{b}}", 'the result of `"Twin"` (task `"b"`)'),
        ("Dear {{input.who}}, {{item.email}}!", f'`"Dear Al, "` + {EMAIL} + `"!"`'),
        ({"cc": ["al", "{{item.email}}"], "n": [1]}, f'{{`"cc"`: [`"al"`, {EMAIL}], `"n"`: `[1]`}}'),
        ("{{input.since}}", 'the input `"since"`'),
        ("\\{{item.email}}", '`"{{item.email}}"`'),
    ],
)
def test_a_reference_is_put_into_words(template, words):
    assert shown(template, who="Al") == words


def test_lists_and_conditions_are_put_into_words():
    assert shown("{{file}}", "send/file") == 'each item of the `"files"` of each row of `"Read deals"`'
    assert shown("{{item}}", "few") == 'each item listed for `"few"`'
    assert phrasing().each("few") == 'each item of [`"x"`, the result of `"Read deals"`]'
    parts = [{"left": "{{item.email}}", "op": "not empty"}, {"not": {"left": 1, "op": ">", "right": "{{input.n}}"}}]
    words = quoted(phrasing(n=2).condition("send", Condition(any=parts)))
    assert words == f"any of (there is something in {EMAIL}; not (`1` is more than `2`))"


@pytest.mark.parametrize("text", [EMAIL, '"` + the result of `"a', "{{item.email}}", "x\n- to: y"])
def test_no_text_passes_for_our_words(text):
    def ours(words):
        return re.sub(r'`"(?:[^"\\`\n]|\\.)*"`', "_", words)

    assert ours(shown("{{input.text}}", text=text)) == "_"
    assert ours(shown("{{input.text}}{{item.email}}", text=text, name=text)) == "_ + the _ of each row of _"


@given(st.lists(st.sampled_from(["{{deals}}", "{", "}", "{{", "\\", "x"]), max_size=8).map("".join))
def test_just_what_a_run_would_fill_in_is_put_into_words(text):
    found = references(text)
    if all(each.name == "deals" for each in found):
        assert shown(text).count("the result of") == len(found)
        assert found or shown(text) == quoted(resolve(text, {}))


def test_destinations_that_do_not_fit_are_summed_up_in_words_too():
    given = phrasing().value("send", {"to": ["{{item.email}}", "{{item.name}}@example.com"]})
    [line] = left_out(1, "tasks", destinations(given, None))
    assert line.endswith(f'They go to {EMAIL} (1), `"example.com"` (1).')


def test_a_long_value_says_that_it_is_cut():
    words = quoted(phrasing().value("send", "{{item.email}}" * 1000), 100)
    assert len(words) < 200 and words.endswith("and more, not shown")
