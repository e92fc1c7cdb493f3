"""Whole procedures, in real Chromium, through the real daemon."""

import json
import threading
from dataclasses import replace
from xml.etree import ElementTree

import pytest

from runtime.testing.installation import eventually
from tests.procedures.club import BOARD
from tests.procedures.conftest import EXAMPLE, SETTINGS, Runner, signing_up, steps, used
from tests.procedures.tester import is_verifying, is_vision
from tests.support.model_server import Say

pytestmark = pytest.mark.slow


def test_it_passes_and_its_second_run_makes_no_model_call(browsing_site, club, tester, model, tmp_path):
    def run():
        done = browsing_site.cli("procedure", EXAMPLE, "--url", club.url, "--out", tmp_path)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    first = run()
    assert f"model calls: {len(model.calls)})" in first
    prompts, model.calls = [call.raw for call in model.calls], []
    again = run()
    assert not model.calls and again.count("recorded") == 8 and "model calls: 0" in again
    assert again.count("not verified") == 1
    assert [(each["name"], each["plan"], each["password"]) for each in club.users.values()] == [
        ("Ann Park", "Pro", "correct horse")
    ] * 2
    reports = [(tmp_path / f"sign-up.{kind}").read_text() for kind in ("xml", "html")]
    audit = browsing_site.cli("audit", "-n", "1000").stdout
    assert prompts and not any("correct horse" in text for text in (*prompts, *reports, audit))
    suite = ElementTree.fromstring(reports[0]).find("testsuite")
    assert [suite.get(name) for name in ("tests", "failures", "errors", "skipped")] == ["8", "0", "0", "0"]


def test_a_wrong_expectation_fails_its_step_with_a_screenshot_and_ends_the_run(browsing_site, club, tester, tmp_path):
    wrong = (
        f'url: {club.url}\n1. Click "Sign up" -> "Join us"\n2. Go to /login -> It says "<b>Hello</b>"\n3. Go to /never'
    )
    (file := tmp_path / "wrong.md").write_text(wrong)
    done = browsing_site.cli("procedure", file, "--out", tmp_path, "--json")
    report = json.loads(done.stdout)
    assert done.returncode == 1 and [step["status"] for step in report["steps"]] == ["succeeded", "failed", "skipped"]
    assert "GET /never" not in club.requests and club.requests.count("GET /login") == 1
    failed = report["steps"][1]
    assert [(each["phase"], each["passed"]) for each in failed["results"][1:]] == [("verification", False)] * 2
    picture = browsing_site.http.get(f"/api/procedures/runs/{report['id']}/screenshots/{failed['screenshot']}").content
    assert picture.startswith(b"\xff\xd8") and failed["screenshot"] != report["steps"][0]["screenshot"]
    cases = ElementTree.parse(tmp_path / "wrong.xml").findall(".//testcase")
    assert [[part.tag for part in case] for case in cases] == [["system-out"], ["failure", "system-out"], ["skipped"]]
    page = (tmp_path / "wrong.html").read_text()
    assert page.count("data:image/jpeg") == 2 and "&lt;b&gt;Hello" in page and "<b>Hello" not in page


def test_a_pop_up_is_got_past_and_only_its_step_goes_back_to_the_model(ann, club):
    ann.passes(signing_up(club))
    club.pop_up = True
    report = ann.passes(signing_up(club))
    assert [step["title"] for step in report["steps"] if any(each["model_calls"] for each in step["results"])] == [
        "Step 7"
    ]
    assert "covers it" in used(report["steps"][-1], "browser.click")[0]["error"]
    assert ann.passes(signing_up(club))["model_calls"] == 0
    club.pop_up = False
    assert ann.passes(signing_up(club))["model_calls"] == 0


def test_a_renamed_button_is_recovered_by_its_hint_and_else_by_vision(ann, club, tester, model):
    club.pages["form"] = (
        '<form action="/"><button id=save style="position:fixed;inset:100px auto auto 200px">Save</button></form>'
    )
    saving = steps(f"{club.url}/form", 'Click "Save" -> "The club"')
    ann.passes(saving)

    club.pages["form"] = club.pages["form"].replace(">Save<", ">Apply<")
    report = ann.passes(saving)
    found = used(report["steps"][0], "browser.locate")[0]["output"]
    assert (report["model_calls"], found["how"], found["name"]) == (0, "remembered", "Apply")

    club.pages["form"] = club.pages["form"].replace(">Apply<", ">Keep changes<").replace("id=save", "")
    model.calls, tester.see = [], lambda wanted: {"places": [{"x": 210, "y": 110, "confidence": 0.8}]}
    found = used(ann.passes(saving)["steps"][0], "browser.locate")[0]["output"]
    assert [is_vision(call) for call in model.calls] == [True] and "data:image/png" in model.calls[0].raw
    assert (found["how"], found["name"], found["confidence"]) == ("vision", "Keep changes", 0.8)
    assert ann.passes(saving)["model_calls"] == 0


def test_what_has_no_label_is_found_again_by_its_picture_wherever_it_has_moved(ann, club, tester):
    club.pages["board"], hitting = BOARD % 100, steps(f"{club.url}/board", 'Click the teal tile -> "Hit 1"')
    tester.see = lambda wanted: {"places": [{"x": 100, "y": 200, "confidence": 0.9}]}
    ann.passes(hitting)
    club.pages["board"] = BOARD % 500
    report = ann.passes(hitting)
    assert report["model_calls"] == 0 and used(report["steps"][0], "browser.locate")[0]["output"]["how"] == "picture"


def test_three_vision_failures_open_the_breaker_and_the_run_goes_on_without_it(new_site, club, tester, model):
    site = new_site(model.as_openai | SETTINGS | {"INTENTD_LOCATE_AHEAD": "false"}, guarded=True).up()
    tester.see = lambda wanted: Say(status=500)

    def act(text, data):
        """It first asks for what only a picture would show, and then falls back on the label."""
        missed = yield "browser_locate", {"description": "the blue arrow"}
        found = yield "browser_locate", {"description": "Next link"}
        yield "browser_click", {"element": json.loads(found)["id"]}
        return {"note": missed[:500], "done": True, "confidence": 1}

    tester.act = act
    club.pages |= {f"p{number}": f'Page {number} <a href="/p{number + 1}">Next</a>' for number in range(6)}
    report = Runner(site).passes(steps(f"{club.url}/p0", *(f'Go on -> "Page {number}"' for number in range(1, 6))))
    notes = [step["results"][0]["note"] for step in report["steps"]]
    assert (
        sum(map(is_vision, model.calls)) == 3
        and ["leave it alone" in each for each in notes] == [False] * 3 + [True] * 2
    )
    assert site.http.get("/api/status").json()["breakers"] == ["vision"]


def test_the_next_element_is_located_during_the_verification_and_checked_before_use(ann, club, tester, model):
    club.pages["board"] = BOARD % 100
    tester.see = lambda wanted: {"places": [{"x": 100, "y": 200, "confidence": 0.9}]}
    hitting = steps(club.url, 'Go to /board -> "Address"', 'Click the teal tile -> "Hit 1"')
    report = ann.passes(hitting)
    assert not used(report["steps"][1], "browser.locate") and sum(map(is_vision, model.calls)) == 1
    assert ann.site.view(report["id"])["tasks"]["step-2-locate"]["output"]["how"] == "vision"
    recorded = ann.passes(hitting)
    assert ann.site.view(recorded["id"])["tasks"]["step-2-locate"]["output"] == {"model_calls": 0}

    # The button is replaced while the verifier is at work, so the one that was located ahead is gone.
    club.pages["swap"] = """<p id=said><button>Go</button></p><script>
    fetch("/wait").then(() => said.innerHTML = `<button onclick="said.textContent = 'Went'">Go</button> Ready`)
    </script>"""
    swapping = steps(club.url, 'Go to /swap -> "Ready"', 'Click the Go button -> "Went"')
    swapped = threading.Event()
    model.script = lambda call: replace(tester(call), until=swapped if is_verifying(call) else None)
    run = ann.start(swapping)
    ann.site.until_task(run, "step-2-locate", "succeeded")
    club.go_on()
    swapped.set()
    assert ann.finish(run)["status"] == "succeeded"
    assert ann.site.view(run)["tasks"]["step-2-locate"]["output"]["found"] == 1


ROWS = """<table><tr><td>Ann<td><button onclick="said.textContent = 'Editing Ann'">Edit</button>
<tr><td>Bob<td><button onclick="said.textContent = 'Editing Bob'" style="position:fixed;left:300px;top:300px">
Edit</button></table><p id=said></p>"""


@pytest.mark.parametrize("answer", ["2", "305,305", "the edit button for Bob"])
def test_several_matches_become_a_question_and_the_answer_is_remembered(ann, club, answer):
    club.pages["rows"], editing = ROWS, steps(f"{club.url}/rows", 'Click the Edit button -> "Editing Bob"')
    run = ann.start(editing, unattended=False)
    pointing = eventually(lambda: ann.report(run)["pointing"])
    assert [each["name"] for each in pointing["candidates"]] == ["Edit", "Edit"]
    ann.answer(pointing["question"], answer)
    assert ann.finish(run)["status"] == "succeeded"
    ann.passes(editing, fresh=True)

    [hint] = ann.call("GET", "/elements")["elements"]
    assert (hint["description"], hint["label"], hint["how"]) == ("the Edit button", 'button "Edit" near "Bob"', "user")
    if answer == "2":
        ann.call("PUT", f"/elements/{hint['id']}", {"label": "Edit button for Ann"})
        assert "Editing Ann" in ann.run(editing)["steps"][0]["error"]
        Runner(ann.site).call("DELETE", f"/elements/{hint['id']}", status=404)
        ann.call("DELETE", f"/elements/{hint['id']}", status=204)
        assert "2 elements fit" in ann.run(editing)["steps"][0]["error"]


def test_no_match_becomes_a_question_only_after_another_way_was_tried(ann, club):
    run = ann.start(steps(club.url, 'Click the way in -> "Welcome back"'), unattended=False)
    pointing = eventually(lambda: ann.report(run)["pointing"])
    ann.answer(pointing["question"], "Log in")
    report = ann.finish(run)
    tools = [(each["intent"], each["error"] is None) for each in report["steps"][0]["results"][0]["tools"]]
    assert tools == [
        ("browser.locate", False),
        ("browser.scroll", True),
        ("browser.locate", True),
        ("browser.click", True),
    ]
    assert report["status"] == "succeeded"


def test_none_is_asked_once_and_a_label_that_begins_with_no_is_not_taken_for_it(ann, club):
    def answering(text):
        run = ann.start(steps(f"{club.url}/offer", 'Click the Edit button -> "The club"'), unattended=False)
        ann.answer(eventually(lambda: ann.report(run)["pointing"])["question"], text)
        return ann.finish(run)["status"]

    club.pages["offer"] = f'{ROWS}<a href="/">No thanks</a>'
    assert [answering("None of them."), answering("No thanks")] == ["failed", "succeeded"]


def test_a_recording_never_uses_another_row_in_place_of_one_that_is_gone(ann, club):
    club.pages["rows"] = '<ul><li>Ann <a id=first href="/">Delete</a></ul>'
    deleting = steps(f"{club.url}/rows", 'Click the Delete link for Ann -> "The club"')
    ann.passes(deleting)
    club.pages["rows"], club.requests = club.pages["rows"].replace("Ann", "Bob"), []
    assert ann.run(deleting)["status"] == "failed" and "GET /" not in club.requests


def test_the_run_says_that_the_browser_was_lost_when_its_worker_dies(new_site, club, tester, model):
    site = new_site(model.as_openai | SETTINGS, guarded=True).up("--no-worker")
    workers, ann = {each.pid: each for each in (site.worker(), site.worker())}, Runner(site)
    ann.passes(steps(club.url, *['Go to /login -> "Welcome back"'] * 3))

    run = ann.start(steps(club.url, 'Click "Log in" -> "Welcome back"', "Go to /slow", "Go to /never"))
    eventually(lambda: "GET /slow" in club.requests)
    pinned = site.redis().hget(f"intentd:run:{run}", "pinned")
    [pid] = [each["pid"] for each in site.http.get("/api/status").json()["workers"] if each["id"] == pinned]
    workers[pid].kill()
    report = ann.finish(run)
    assert [step["status"] for step in report["steps"]] == ["succeeded", "failed", "skipped"]
    assert "The browser was lost" in report["steps"][1]["error"] and club.requests.count("GET /slow") == 1


def test_from_chat_it_asks_once_and_can_be_stopped_during_a_long_tool_call(ann, club):
    chat = ann.site.chat(ann.user)
    reply = chat.post(f'/procedure Slow one\nurl: {club.url}\n1. Click "Log in"\n2. Go to /slow\n3. Go to /never')
    assert "browser.start" in reply["reply"] and club.host in reply["reply"] and not club.requests
    chat.say("yes")
    eventually(lambda: "GET /slow" in club.requests)
    assert chat.say("/stop").startswith("✓ Stopped")
    eventually(
        lambda: [step["status"] for step in ann.report(*reply["runs"])["steps"]] == ["succeeded", *["cancelled"] * 2]
    )
    assert "/procedure Slow one" in chat.say("/procedure") and "GET /never" not in club.requests
