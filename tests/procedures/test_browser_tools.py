"""The browser's intents in real Chromium, as a workflow's tasks and as a role's tools."""

import json

import pytest

from tests.procedures.club import Club
from tests.procedures.conftest import Runner, steps, used
from tests.support.site import after, outputs, statuses, task

pytestmark = pytest.mark.slow

GOES_ON = {"on_error": "continue"}
FORM = """<label>Note <input onkeydown="if (event.key == 'Enter') said.textContent = `Sent ${this.value}`"></label>
<label>Size <select onchange="said.textContent += ` ${this.value}`"><option>S<option>Large</select></label>
<p id=said></p><button style="margin-top:3000px" onclick="said.textContent += confirm('Sure?') ? ' yes' : ' no'">
Far</button>"""


def in_order(site, club, page, *tasks):
    tasks = (task("start", "browser.start", hosts=[club.host], url=f"{club.url}/{page}"), *tasks)
    workflow = {"tasks": tasks, "dependencies": after(*(each["id"] for each in tasks))}
    started = site.http.post("/api/runs", json={"workflow": workflow, "approve": True})
    assert started.status_code == 202, started.text
    return site.finish(started.json()["id"])


def test_a_workflow_can_use_the_mouse_and_the_keyboard(browsing_site, club):
    club.pages["form"] = FORM
    view = in_order(
        browsing_site,
        club,
        "form",
        *(task(name, "browser.locate", description=name) for name in ("note", "size", "far")),
        task("type", "browser.type", element="{{note.id}}", text="<b>hi"),
        task("press", "browser.press", keys="enter"),
        task("select", "browser.select", element="{{size.id}}", option="large"),
        task("scroll", "browser.scroll", element="{{far.id}}"),
        task("picture", "browser.screenshot"),
        task("unsure", "browser.click", element="{{far.id}}"),
        task("sure", "browser.click", element="{{far.id}}", confirm=True),
        *(task(how, "browser.click", element="{{far.id}}", how=how) for how in ("hover", "right", "double")),
        task("read", "browser.read"),
    )
    assert view["status"] == "succeeded", view
    given = outputs(view)
    assert (
        "Sent <b>hi Large no yes no no" in given["read"] and "Sure? (Cancel was chosen)" in given["unsure"]["notes"][0]
    )
    assert [each["name"] for each in given["picture"]["elements"]] == ["Far"]


def test_the_mouse_and_the_keyboard_check_the_bounds_and_never_search(browsing_site, club):
    view = in_order(
        browsing_site,
        club,
        "",
        task("right", "browser.click", GOES_ON, x=1280, y=10),
        task("above", "browser.type", GOES_ON, x=5, y=-1, text="a"),
        task("by-name", "browser.click", GOES_ON, element="Sign up"),
        task("link", "browser.locate", description="Log in"),
        task("leave", "browser.open", url="/signup"),
        task("stale", "browser.click", GOES_ON, element="{{link.id}}"),
    )
    errors = {name: each["error"] for name, each in view["tasks"].items()}
    assert "outside the window" in errors["right"] and "outside the window" in errors["above"]
    assert "no id on the page" in errors["by-name"] and "no id on the page" in errors["stale"]
    assert [each for each in club.requests if "favicon" not in each] == ["GET /", "GET /signup"]


def test_it_keeps_to_its_hosts_whatever_the_page_does(browsing_site, club):
    with Club() as other:
        club.pages["leaky"] = f"""<img src="{other.url}/image"><iframe src="{other.url}/frame"></iframe>
        <a href="{other.url}/tab" target=_blank>Elsewhere</a><script>fetch("{other.url}/fetch");
        new WebSocket("ws://{other.host}/socket"); navigator.sendBeacon("{other.url}/beacon")</script>"""
        view = in_order(
            browsing_site,
            club,
            "leaky",
            task("direct", "browser.open", GOES_ON, url=other.url),
            task("file", "browser.open", GOES_ON, url="file:///etc/hostname"),
            task("link", "browser.locate", description="Elsewhere"),
            task("click", "browser.click", element="{{link.id}}"),
            task("redirect", "browser.open", GOES_ON, url=f"{club.url}/away?to={other.url}/landing"),
        )
        assert not other.requests and "GET /away" in club.requests and statuses(view)["click"] == "succeeded"
    for name in ("direct", "redirect"):
        assert f"{other.host} is not among the hosts" in view["tasks"][name]["error"]
    assert "cannot be opened" in view["tasks"]["file"]["error"]


def test_only_the_owner_reaches_a_private_host_by_naming_it(new_site, club, tester, model):
    site, visit = new_site(model.as_openai, guarded=True).up(), steps(club.url, 'Click "Log in" -> "Welcome back"')
    refused = Runner(site).run(visit)
    assert "not on the public internet" in refused["error"] and not club.requests
    Runner(site, "owner").passes(visit)


def test_a_role_that_gives_up_at_its_first_miss_is_sent_back_to_try_another_way(ann, club, tester):
    def act(text, data):
        found = json.loads((yield "browser_locate", {"description": "Log in"}))["id"]
        how = "scripted" if "without trying another way" in text else "single"
        result = yield "browser_click", {"element": found, "how": how}
        return {"note": result[:200], "done": result.startswith("{"), "confidence": 1}

    tester.act = act
    club.pages["veiled"] = '<a href="/login">Log in</a><div style="position:fixed;inset:0"></div>'
    [step] = ann.passes(steps(f"{club.url}/veiled", 'Click "Log in" -> "Welcome back"'))["steps"]
    clicks = used(step, "browser.click")
    assert [(each["arguments"]["how"], each["error"] is None) for each in clicks] == [
        ("single", False),
        ("scripted", True),
    ]
