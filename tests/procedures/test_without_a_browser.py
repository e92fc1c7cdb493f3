"""Procedures over other intents than the browser's, and what code holds the four roles to."""

import json
import threading
from dataclasses import replace

import pytest

from runtime.testing.installation import eventually
from tests.procedures.conftest import SETTINGS, Runner, steps
from tests.support.model_server import Say

PASSED = {"note": "Fine.", "passed": True, "confidence": 1}


def packing(*lines, **more):
    lines = lines or ('Add "tent" to the list trip -> The list trip has "tent", and not "stove"',)
    return {"name": "Pack", "tools": ["list.*"], "steps": list(lines), **more}


def tools_offered(call):
    return {each["function"]["name"] for each in json.loads(call.raw).get("tools", ())}


def test_it_runs_on_any_intents_and_again_with_other_data_and_no_model(ann, model):
    written = packing(
        'Add "{{thing}}" to the list trip -> The list trip has "{{thing}}"', data={"thing": "x{{unique}}"}
    )
    assert ann.passes(written)["model_calls"] == len(model.calls) == 4
    report = ann.passes(None, name="pack")
    assert len(model.calls) == 4 and [each["by"] for each in report["steps"][0]["results"]] == ["recording"] * 2
    [read] = report["steps"][0]["results"][1]["tools"]
    assert json.dumps(read["output"]).count('"x') == 2
    assert ann.passes(None, name="pack", fresh=True)["model_calls"] == 4


def test_each_of_the_four_roles_has_its_own_prompt_and_verifiers_can_only_read(ann, tester, model):
    def verify(text, data):
        refused = yield "list_add", {"name": "trip", "items": ["stove"]}
        return PASSED | {"note": refused[:200]}

    tester.verify = verify
    report = ann.passes(packing(preconditions=["Nothing is packed"]))
    offered = {call.system: tools_offered(call) for call in model.calls}
    assert ["list_add" in each for each in offered.values()] == [True, False, True, False]
    assert all("list_read" in each and "browser_read" not in each for each in offered.values())
    assert "no tool" in report["steps"][1]["results"][1]["note"].lower()
    assert "stove" not in ann.site.chat(ann.user).say("show my trip list")


@pytest.mark.parametrize(
    ("claim", "cause"),
    [
        ({"shows": ["stove"]}, "says that it passed, but 'stove' is not there"),
        ({"lacks": ["tent"]}, "says that it passed, but 'tent' is there"),
        ({"confidence": 0.2}, "not sure"),
    ],
)
def test_a_verifier_is_not_taken_at_its_word(ann, tester, claim, cause):
    def verify(text, data):
        yield "list_read", {"name": "trip"}
        return PASSED | claim

    tester.verify = verify
    report = ann.run(packing('Add "tent" to the list trip -> All is well', 'Add "map" to the list trip'))
    assert [each["status"] for each in report["steps"]] == ["failed", "skipped"]
    assert cause in report["steps"][0]["error"]


def test_a_failed_verification_is_tried_once_more_and_the_action_is_not(ann, tester):
    def verify(text, data):
        yield from ()
        return PASSED | {"passed": "Look again" in text}

    tester.verify = verify
    results = ann.passes(packing())["steps"][0]["results"]
    assert [(each["phase"], each["passed"]) for each in results] == [
        ("action", True),
        ("verification", False),
        ("verification", True),
    ]


def test_an_action_is_not_done_when_its_last_tool_failed(ann, tester):
    def act(text, data):
        yield "list_add", {"name": "trip"}
        return {"note": "Added.", "done": True, "confidence": 1}

    tester.act = act
    assert "list.add failed" in ann.run(packing())["steps"][0]["error"]


def test_a_run_that_failed_leaves_no_recording(ann, model):
    lines = 'Add "tent" to the list trip -> The list trip has "tent"', 'Add "map" to the list trip -> list trip: "sun"'
    assert ann.run(packing(*lines))["status"] == "failed"
    assert ann.passes(packing(lines[0]))["model_calls"] == 4


def test_it_can_be_paused_between_steps_and_goes_on_after_a_crash(new_site, tester, model):
    site = new_site(model.as_openai | SETTINGS, guarded=True).up()
    ann, paused = Runner(site), threading.Event()
    model.script = lambda call: replace(tester(call), until=paused)
    run = ann.start(packing(*(f'Add "{each}" to the list trip' for each in ("tent", "map", "rope"))), unattended=False)
    eventually(lambda: model.calls)
    ann.call("POST", f"/runs/{run}/pause")
    paused.set()
    eventually(lambda: site.view(run)["status"] == "waiting" and ann.report(run)["steps"][0]["status"] == "succeeded")
    assert not ann.report(run)["steps"][2]["results"]
    site.kill()
    site.up()
    ann.call("POST", f"/runs/{run}/resume")
    assert ann.finish(run)["status"] == "succeeded" and len(model.calls) == 6


def test_a_budget_ends_it(ann):
    report = ann.run(packing(*(f'Add "{each}" to the list trip' for each in "abc"), budget={"tool_calls": 1}))
    assert report["status"] == "failed" and "budget" in json.dumps(report)


def test_a_model_that_fails_is_reported_as_an_error_and_not_as_a_failed_check(ann, model):
    model.script = lambda call: Say(status=400)
    report = ann.run(packing())
    junit = ann.site.http.get(f"/api/procedures/runs/{report['id']}/report.xml").text
    assert report["status"] == "failed" and "<error" in junit and "<failure" not in junit


@pytest.mark.parametrize(
    ("tools", "cause"), [("list.ad", "list.add"), ("browser.*", "come with a 'url'"), ("procedure.run", "no tool")]
)
def test_a_tool_that_it_cannot_have_is_refused_before_anything_runs(ann, tools, cause):
    refusal = ann.call("POST", "/procedures/runs", {"procedure": packing(tools=tools)}, 422)
    assert cause in json.dumps(refusal) and ann.call("GET", "/procedures")["total"] == 0


def test_a_missing_chromium_is_named_with_its_fix(new_site, model, tmp_path):
    site = new_site(model.as_openai | {"INTENTD_CHROMIUM": "no-such-browser"}).up()
    (file := tmp_path / "one.json").write_text(json.dumps(steps("http://127.0.0.1:1/", "Click Save")))
    done = site.cli("procedure", file, "--out", tmp_path)
    assert done.returncode == 1 and "no program no-such-browser" in done.stdout and "INTENTD_CHROMIUM" in done.stdout
    assert "no-such-browser" in (tmp_path / "one.xml").read_text() and not model.calls
