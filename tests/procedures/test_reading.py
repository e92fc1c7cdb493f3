"""Procedures as people write them, and the graph that one becomes."""

import json
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from intents import limits
from intents.chat import Attachment
from intents.errors import InvalidWorkflowError
from intents.procedures.compiling import compile_procedure, target_in
from intents.procedures.definition import read_procedure
from roles.builtin.procedures import post
from runtime.cli.workflow_file import read_workflow
from tests.procedures.conftest import EXAMPLE

CLEAN = {
    "name": "Log in",
    "url": "https://example.com/",
    "preconditions": [{"action": "Ann has an account", "expect": "Ann has an account"}],
    "steps": [
        {"action": "Fill in the form", "data": {"email": "ann@example.com", "plan": "Pro"}, "expect": "No error"},
        {"action": 'Click "Go"', "expect": "It greets Ann"},
    ],
}
SPELLINGS = {
    "arrows": """Log in
url: https://example.com/
Preconditions:
- Ann has an account
Steps:
1. Fill in the form -> No error
   data: email = ann@example.com, plan = Pro
2. Click "Go" → It greets Ann""",
    "markdown from Windows": """\ufeff# Log in\r
\r
**URL:** <https://example.com/>\r
\r
## Pre-conditions\r
* [ ] Ann has an account\r
\r
## Test steps\r
1) Fill in the form\r
    - **Test data:** Email: ann@example.com; Plan: "Pro"\r
    - **Expected result:** No error\r
\r
1) Click "Go"\r
    - **Expected result:** It greets Ann\r
""",
    "a test case": """TEST CASE: Log in
Base URL: https://example.com/
Given: Ann has an account
STEP 1: Fill in the form. Data: email=ann@example.com, plan=Pro. Expected: No error
STEP 2: Click "Go"
Expected: It greets Ann""",
    "plain labels": """Log in
address: https://example.com/
Setup:
1. Ann has an account
Steps:
1. Action: Fill in the form
Test data: email = ann@example.com, plan = Pro
Expected: No error
2. Action: Click "Go"
Result: It greets Ann""",
    "a table": """# Log in
Start at: https://example.com/
Prerequisites
- Ann has an account

Steps

| Step | Action | Test Data | Expected Result |
|---|---|---|---|
| 1 | Fill in the form | email = ann@example.com, plan = Pro | No error |
| | | | |
| 2 | Click "Go" | | It greets Ann |""",
    "a table with a tester's columns": """Log in
url: https://example.com/
Preconditions: Ann has an account
Steps
Step | Description | Input | Expected outcome | Result | Notes
--|--|--|--|--|--
1 | Fill in the form | email = ann@example.com<br>plan = Pro | No error | Pass | Slow
|| Click "Go" || It greets Ann |""",
    "a spreadsheet": """Log in
url: https://example.com/
Preconditions: Ann has an account
Steps:
#;Action;Test Data;Expected Result;Status\r
1;Fill in the form;"email = ann@example.com\nplan = Pro";No error;\r
;;;;\r
2;"Click ""Go""\";;It greets Ann;Failed\r
""",
    "headings, bold and a comment": """# Log in
- **URL:** https://example.com/
## Preconditions
Ann has an account
## Steps
### Step 1
Fill in the form
Data: email = ann@example.com
plan = Pro
Expected outcome: No error
<!--
2. Wait
-->
**Step 2:** Click "Go"
Verify: It greets Ann""",
    "YAML in a chat": """```yaml
name: Log in  # a comment
url: https://example.com/
preconditions: [Ann has an account]
steps:
  - action: Fill in the form
    data: {email: ann@example.com, plan: Pro}
    expect: No error
  - {action: Click "Go", expect: It greets Ann}
```""",
    "JSON in a chat": json.dumps(CLEAN, indent=1),
    "other keys": {
        "Title": "Log in",
        "baseUrl": "https://example.com/",
        "Preconditions": ["Ann has an account"],
        "Steps": [
            {"Do": "Fill in the form", "Test data": "email = ann@example.com\nplan = Pro", "Expected": "No error"},
            'Click "Go" => It greets Ann',
        ],
    },
}


def faults_of(written):
    with pytest.raises(InvalidWorkflowError) as refused:
        read_procedure(written, "Named")
    return str(refused.value)


def compiled(written, locate_ahead=True):
    return compile_procedure(read_procedure(written), fresh=False, locate_ahead=locate_ahead, unattended=False)


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_each_spelling_gives_the_same_procedure(spelling):
    assert read_procedure(SPELLINGS[spelling]) == read_procedure(CLEAN)


def test_steps_on_one_line_are_split_at_their_numbers_and_its_addresses_are_its_hosts():
    procedure = read_procedure('1. Go to https://shop.example.com:8443/cart. 2. Type "a -> b" into Note -> Saved', "A")
    assert [(each.action, each.expect) for each in procedure.steps] == [
        ("Go to https://shop.example.com:8443/cart.", ""),
        ('Type "a -> b" into Note', "Saved"),
    ]
    assert procedure.allowed_hosts == ("shop.example.com:8443",)


@pytest.mark.parametrize(
    ("written", "cause"),
    [
        ("Just words", "It has no steps"),
        ("url: https://a.example\n1. One\n3. Three", "Line 3 is numbered 3, where 2 was due"),
        ("url: https://a.example\n1. One\n## Afterwards\n2. Two", "Line 3 belongs to no step"),
        ("url: https://a.example\n| What | Why |\n| a | b |", "needs the column Action"),
        ("url: https://a.example\n| Action |\n| a | b |", "Line 3 has more cells"),
        ("| Action | Ergebnis |\n| a | b |", "call the column 'Ergebnis'"),
        ("| # | Action |\n| 1 | a |\n| 3 | b |", "Line 3 is numbered 3"),
        ('Action,Expected\n"a,b\nc,d', "quotation mark"),
        ("1. One -> Done\n\nCleanup:\n- Delete it", "Line 3 belongs to no step"),
        ("1. One -> Done\n1.1 Two", "Line 2 belongs to no step"),
        ("1. One -> Done\n   1. Two", "Line 2 is a step inside one"),
        ("1. Fill\n   - One\n   Expected: a\n   - Two\n   Expected: b", "several steps"),
        ("1. Go to File -> Settings -> Privacy", "several steps"),
        ("1. One\nPreconditions:\n- Ann exists", "steps above it"),
        ("Assumptions\n- Ann exists\nSteps:\n- One", "steps above it"),
        ("Data:\n- a: b\n- One\n1. Two", "Line 3 is among the data"),
        ("1. One\n   Data: ann / password: x", "must be written as pairs"),
        ("When I go\nThen it shows\nScenario: Two\nWhen I stop", "Line 3 cannot be read"),
        ("steps:\n- action: &a One\n- action: *a", "aliases"),
        ("steps:\n- action: [One", "cannot be read as YAML"),
        ("1. Click Save\n2. Click Close", "nothing to act with"),
        ("url: file:///etc/passwd\n1. Read it", "http:// or https://"),
        ("hosts: *\n1. Go anywhere", "write a host such as"),
        ("url: https://a.example\ndata: email = a\n1. Type {{emial}}", "Step 1: nothing before it gives {{emial}}"),
        ({"url": "https://a.example", "steps": ["Type {{id}}", {"expect": "An id", "keep": ["id"]}]}, "gives {{id}}"),
        ({"url": "https://a.example", "steps": [{"action": "Go", "expcet": "x"}]}, "expect"),
        ({"url": "https://a.example", "steps": [{"expect": "a", "expected": "b"}]}, "'expect' is given twice"),
        ({"url": "https://a.example", "steps": ["Go"] * (limits.PROCEDURE_STEPS + 1)}, "at most 100"),
        ("1. " + "x" * limits.PROCEDURE_BYTES, "at most 256 kB"),
        (7, "must be text"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_fault_is_named(written, cause):
    assert cause in faults_of(written)


@pytest.mark.parametrize(
    ("written", "steps"),
    [
        ("Steps:\nOpen it -> Home\nClick Go", [("Open it", "Home"), ("Click Go", "")]),
        ("1.One\n 2. Two\nand more\n**3.** Three", [("One", ""), ("Two\nand more", ""), ("Three", "")]),
        ('1. Pick 15" -> Sold\n2. Verify that it is', [('Pick 15"', "Sold"), ("", "Verify that it is")]),
        ("- Priority: High\n## Steps\n1. One", [("One", "")]),
        ("Step\tExpected\nOne\tA\nStep\tExpected\nTwo\tB", [("One", "A"), ("Two", "B")]),
        ("- One\n- When asked, agree\n- Then go", [("One", ""), ("When asked, agree", ""), ("Then go", "")]),
        (
            "Feature: A\n @tag\n Scenario: B\n  Given Ann\n  When I go\n  And I stop\n  Then a\n  But b",
            [("Ann", "Ann"), ("I go", ""), ("I stop", "a\nb")],
        ),
    ],
)
def test_no_step_is_lost_or_merged(written, steps):
    procedure = read_procedure(f"url: https://a.example\n{written}", "A")
    assert [(each.step.action, each.step.expect) for each in procedure.placed] == steps


def test_a_secret_is_hidden_wherever_it_is_given_and_whatever_it_holds():
    graph = compiled('A\nurl: https://a.example\nPassword: Hunter-{{unique}}\ndata: pwd = "a,b=c"\n1. Go\n2. Stop')
    assert graph.input["procedure"]["data"] == {"password": "{{password#1}}{{unique}}", "pwd": "{{pwd#2}}"}
    assert list(graph.input["secrets"].values()) == ["Hunter-", "a,b=c"]


def test_a_value_that_a_step_would_override_is_refused():
    with pytest.raises(InvalidWorkflowError, match="Step 1 gives its own 'plan'"):
        read_procedure(CLEAN, changes={"data": {"plan": "Free"}})


def test_a_file_in_chat_is_read_by_its_ending_and_only_if_it_is_whole():
    def sent(**file):
        return post("", SimpleNamespace(attachments=[Attachment(media_type="text/plain", **file)]), None).procedure

    assert sent(name=EXAMPLE.name, text=EXAMPLE.read_text()) == read_procedure(read_workflow(EXAMPLE, all_text=True))
    with pytest.raises(InvalidWorkflowError, match="Steps may be missing"):
        sent(name="a.md", text="url: https://a.example\n1. Go", trouble="Only its start was read.")


PIECES = "1. |2) |- |  |# |\n|\n\n|Steps:|data:|Expected: |url: |https://a.example|http://[|{{|}}|\\|| -> |keep: |a=b|x"


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.sampled_from([*PIECES.split("|"), "|", "| Action |", "²", "\ud7ff"]), max_size=25).map("".join))
def test_any_text_gives_a_graph_or_a_refusal(text):
    try:
        procedure = read_procedure(f"url: https://a.example\n{text}", "Any")
    except InvalidWorkflowError as error:
        assert error.faults
    else:
        graph = compile_procedure(procedure, fresh=False, locate_ahead=True, unattended=True)
        assert len(graph.tasks) > len(procedure.steps)


def test_each_task_waits_for_the_one_before_and_only_locating_runs_beside():
    def edges(graph):
        return {(each.source, each.target) for each in graph.dependencies}

    chain = "browser precondition-1-act precondition-1-verify step-1-act step-1-verify step-2-act step-2-verify end"
    plain, ahead = compiled(CLEAN, locate_ahead=False), compiled(CLEAN)
    assert [each.id for each in plain.tasks] == chain.split()
    assert edges(plain) == set(zip(chain.split(), chain.split()[1:], strict=False))
    assert edges(ahead) - edges(plain) == {("step-1-locate", "step-1-act"), ("step-2-locate", "step-2-act")}
    [locating] = [each for each in ahead.tasks if each.id == "step-2-locate"]
    assert locating.args["progress"] == "{{step-1-act}}"


def test_a_secret_is_in_the_graph_only_where_the_browser_finds_it():
    graph = compiled(CLEAN | {"data": {"Admin Password": "hunter22"}})
    assert graph.input["secrets"] == {"{{admin_password#1}}": "hunter22"}
    assert graph.model_dump_json().count("hunter22") == 1


@pytest.mark.parametrize(
    ("action", "target"),
    [
        ("Click the Save button.", "the Save button"),
        ('Type "salt, and pepper" into the Note field', "the Note field"),
        ("Select Pro from Plan", "Plan"),
        ("Click Save and then Close", None),
        ("Log in", None),
    ],
)
def test_only_an_action_with_one_plain_target_is_located_ahead(action, target):
    assert target_in(action) == target
