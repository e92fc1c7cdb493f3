"""A recording meets a page that has changed, and must neither use the wrong element nor pass what is wrong."""

import json

import pytest

from tests.procedures.conftest import SETTINGS, Runner, signing_up, steps, used
from tests.procedures.tester import listed
from tests.support.model_server import text_of

pytestmark = pytest.mark.slow

SAID = "<p id=said></p>"


def deleting(who):
    return f"<button onclick=\"said.textContent = 'Gone: {who}'\">Delete</button>"


def table(*people):
    return f"{SAID}<table>" + "".join(f"<tr><td>{n}<td>{who}<td>{deleting(who)}" for n, who in enumerate(people, 1))


def card(who):
    return f"{SAID}<div><h3>{who}</h3>{deleting(who)}</div>"


def late(text):
    return f"{SAID}<h1>Form</h1><button onclick=\"setTimeout(() => said.textContent = '{text}', 700)\">Save</button>"


def twice(ann, club, before, after, *lines):
    """The second run's first step."""
    procedure, club.pages["page"] = steps(f"{club.url}/page", *lines), before
    ann.passes(procedure)
    club.pages["page"] = after
    return ann.run(procedure)["steps"][0]


def test_a_row_is_known_by_what_the_step_names_and_not_by_its_number(ann, club):
    step = twice(ann, club, table("Ann", "Bob"), table("Ann", "Cy", "Bob"), 'Click Delete for Bob -> "Gone: Bob"')
    assert step["status"] == "succeeded" and [each["by"] for each in step["results"]] == ["recording"] * 2


@pytest.mark.parametrize(
    ("before", "after", "line"),
    [
        (card("Ann"), card("Bob"), "Click Delete for Ann"),
        (table("Ann"), table("Anna"), "Click Delete for Ann"),
        ("<button id=a>Subscribe</button>", "<button id=a>Unsubscribe</button>", 'Click "Subscribe"'),
    ],
    ids=["card", "row", "opposite"],
)
def test_another_element_is_not_used_in_place_of_one_that_is_gone(ann, club, before, after, line):
    step = twice(ann, club, before, after, line)
    assert step["status"] == "failed" and not used(step, "browser.click")


def test_a_box_that_is_already_ticked_is_left_to_the_model(ann, club, tester):
    def act(text, data):
        if "(not checked)" in data["page"]:
            yield "browser_click", {"element": listed("Terms", data["page"])}
        return {"note": "It is ticked.", "done": True, "confidence": 1}

    tester.act, box = act, "<label><input type=checkbox %s> Terms</label>"
    step = twice(ann, club, box % "", box % "checked", "Tick Terms")
    assert step["status"] == "succeeded" and not used(step, "browser.click")


@pytest.mark.parametrize(
    ("before", "after", "line"),
    [
        ("<p>Paid", "<p>Not paid", {"expect": '"Paid"'}),
        ("<h1>Orders</h1>", "<h1>Server error</h1>", {"expect": 'not "Draft"'}),
        (late("Fine"), late("Error"), 'Click "Save" -> not "Error"'),
        ("<p>Welcome", "<p>Goodbye", "See whether it says Welcome"),
    ],
    ids=["negated", "error page", "late error", "no call"],
)
def test_a_recording_does_not_pass_what_it_cannot_vouch_for(ann, club, before, after, line):
    assert twice(ann, club, before, after, line)["results"][-1]["model_calls"]


def test_a_dialog_that_the_step_opens_is_not_skipped_when_it_fails_to_come(ann, club, tester):
    def act(text, data):
        for name in ("Remove", "Yes", "Back"):
            if (element := listed(name, (yield "browser_read", {}))) is None:
                return {"note": f"There is no {name}.", "done": False, "confidence": 1}
            yield "browser_click", {"element": element}
        return {"note": "Done.", "done": True, "confidence": 1}

    tester.act = act
    page = """<button onclick="%s">Remove</button><button>Back</button>
    <dialog id=sure><button onclick="sure.close()">Yes</button></dialog>"""
    assert twice(ann, club, page % "sure.show()", page % "", "Take it away, agree and return")["status"] == "failed"


def test_a_secret_that_the_page_echoes_or_puts_in_its_address_is_masked(ann, club, model):
    club.pages["form"] = """<form action=/><label>Key <input name=key oninput="echo.textContent = this.value"></label>
    <a id=echo href=/>None</a><button>Go</button></form>"""
    procedure = steps(f"{club.url}/form", 'Type "{{password}}" into Key -> "Go"', 'Click "Go" -> "The club"')
    report = ann.passes(procedure | {"data": {"password": "hunter 2&é"}})
    told = json.dumps([report, ann.site.view(report["id"]), [call.raw for call in model.calls]])
    assert "hunter" not in told and report["steps"][1]["results"][0]["address"].endswith("?key={{password#1}}")


def test_it_passes_over_the_anthropic_protocol_too(new_site, club, tester, model):
    def script(call):
        blocks = (block for message in call.messages for block in message["content"])
        results = [{"role": "tool", "content": text_of(b["content"])} for b in blocks if b["type"] == "tool_result"]
        call.messages = [call.messages[0], *results]
        return tester(call)

    model.script = script
    ann = Runner(new_site(model.as_anthropic | SETTINGS, guarded=True).up())
    assert [bool(ann.passes(signing_up(club))["model_calls"]) for _ in range(2)] == [True, False]
