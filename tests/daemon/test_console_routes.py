import json
from uuid import uuid4

import pytest

from runtime.web.prose import tree
from tests.support.site import Site, eventually, task

SETTINGS = """
rules = [
    {intent = "probe.write", decision = "ask", approvers = "boss"},
    {intent = "memory.remember", user = "asked", decision = "ask"},
    {intent = "memory.remember", user = "denied", decision = "deny"},
    {role = "memory", user = "barred", decision = "deny"},
]
prices = {scripted = {input = 1, output = 5}}
"""


@pytest.fixture(scope="module")
def running_site(tmp_path_factory, model_server):
    with Site(tmp_path_factory.mktemp("console"), model_server.as_openai, guarded=True) as site:
        site.home.settings.write_text(SETTINGS)
        yield site.up()


@pytest.fixture
def ada(site, label):
    return site.signed_in(label)


@pytest.fixture
def bob(site):
    return site.signed_in(uuid4().hex)


def say(browser, text):
    return browser.post("/api/messages", json={"text": text}).json()["reply"]


def perform(browser, kind, **arguments):
    return browser.post("/api/intents", json={"intent": {"type": kind, **arguments}})


def waiting(browser, **query):
    return browser.get("/api/questions", params=query).json()


def test_the_page_and_its_modules_are_served_to_anyone(site):
    stranger = site.browser()
    for path in ("/", "/sign-in", "/agents/new", "/runs/abc", "/status"):
        page = stranger.get(path)
        assert "/assets/main.js" in page.text and "default-src 'self'" in page.headers["content-security-policy"]
    module = stranger.get("/assets/main.js")
    assert "javascript" in module.headers["content-type"] and module.headers["cache-control"] == "no-cache"
    assert [stranger.get(path).status_code for path in ("/assets/%2e%2e/pages.py", "/nothing")] == [404, 404]


def paragraph(*children):
    return {"kind": "paragraph", "children": list(children)}


@pytest.mark.parametrize(
    ("text", "nodes"),
    [
        ("<b>x</b>", [paragraph("<b>x</b>")]),
        ("#", [{"kind": "heading", "children": []}]),
        ("[a](javascript:b)", [paragraph("[a](javascript:b)")]),
        ("[a](//b.example)", [paragraph("a", " (//b.example)")]),
        ("![a](https://b.example)", [paragraph({"kind": "link", "address": "https://b.example", "children": ["a"]})]),
        ("a ✓ b", [paragraph("a ✓ b")]),
        (
            "```\ncode\n\n✓ Set.\nTruly.\n\nMore.",
            [
                {"kind": "fence", "children": ["code\n"]},
                {"kind": "receipt", "children": [paragraph("Set.", "\n", "Truly.")]},
                paragraph("More."),
            ],
        ),
    ],
)
def test_prose_has_only_known_kinds(text, nodes):
    assert tree(text) == nodes


def test_questions_of_all_conversations_are_listed_and_answered_from_anywhere(site, ada, bob, label):
    for text in ("First?", "Second?"):
        site.chat(label).say("/do " + json.dumps([{"type": "ask", "question": text}]))
    found = waiting(ada, newest=True)
    assert [each["text"] for each in found["questions"]] == ["Second?", "First?"] and not waiting(bob)["total"]
    assert waiting(ada, limit=1) == waiting(ada, newest=True, offset=1)
    assert waiting(ada, limit=1) == {"questions": found["questions"][1:], "total": 2}
    first = found["questions"][1]["id"]
    assert "not yours" in say(bob, f"/answer {first} mine")
    assert say(ada, f"/answer {first} blue sky") == "✓ Answered: blue sky"
    assert waiting(ada) == {"questions": found["questions"][:1], "total": 1}


def test_an_approval_is_listed_for_its_approver_until_its_run_is_cancelled(site, ada, label):
    boss, run = site.signed_in("boss"), site.start(task("w", "probe.write", label=label), user=label)
    (question,) = waiting(boss)["questions"]
    assert (question["kind"], question["run"]) == ("approval", None) and label in question["text"]
    (own,) = ada.get(f"/api/runs/{run}/questions").json()["questions"]
    assert (own["id"], own["run"], own["answerable"], waiting(ada)["total"]) == (question["id"], run, False, 0)
    ada.post(f"/api/runs/{run}/cancel")
    assert waiting(boss) == {"questions": [], "total": 0}


def test_schedules_are_listed_paused_and_cancelled_by_their_user(ada, bob):
    say(ada, "remind me in 3 hours to stretch")
    say(ada, "remind me every day at 9am to water the plants")

    def listed(browser=ada):
        return {each["text"]: each for each in browser.get("/api/schedules").json()["schedules"]}

    stretch, water = listed()["stretch"], listed()["water the plants"]
    assert stretch["repeats"] is None and "every day" in water["repeats"] and not listed(bob)
    assert perform(bob, "schedule.cancel", ids=[water["id"]]).status_code == 422
    assert perform(ada, "schedule.change", id=water["id"], action="pause").json()["reply"].startswith("✓ Paused")
    perform(ada, "schedule.cancel", ids=[stretch["id"]])
    assert [(text, each["paused"]) for text, each in listed().items()] == [("water the plants", True)]


def test_a_schedule_made_in_another_zone_names_that_zone(ada):
    say(ada, "set my time zone to Asia/Tokyo")
    say(ada, "remind me every day at 9am to water the plants")
    assert ada.get("/api/schedules").json()["schedules"][0]["repeats"] == "every day at 09:00"
    say(ada, "set my time zone to Europe/Lisbon")
    assert ada.get("/api/schedules").json()["schedules"][0]["repeats"] == "every day at 09:00 in Asia/Tokyo"


def test_memories_are_those_of_chat_and_changes_are_audited(ada, bob):
    say(ada, "remember that my locker is 4172")
    perform(ada, "memory.remember", text="I take my tea black")
    assert "tea black" in say(ada, "what do you remember about me?")
    older = ada.get("/api/memories?offset=1").json()
    assert older["total"] == 2 and older["memories"] == ada.get("/api/memories?q=lockers").json()["memories"]
    assert bob.get("/api/memories").json()["total"] == 0
    assert perform(ada, "memory.forget", ids=[older["memories"][0]["id"]]).status_code == 200
    assert [each["text"] for each in ada.get("/api/memories").json()["memories"]] == ["I take my tea black"]
    assert [each["outcome"] for each in ada.get("/api/audit?intent=memory.forget").json()["entries"]] == ["done"]
    assert perform(ada, "probe.write").status_code == perform(ada, "memory.remember", text=" ").status_code == 422


def test_rules_hold_for_changes_from_the_console(site):
    for name in ("denied", "barred"):
        browser = site.signed_in(name)
        assert "not allowed" in perform(browser, "memory.remember", text="x").json()["detail"]
        assert browser.get("/api/memories").json()["total"] == 0
    assert "memory" not in [each["name"] for each in browser.get("/api/roles").json()["roles"]]

    browser = site.signed_in("asked")
    assert perform(browser, "memory.remember", text="I like {{braces}}").json()["held"]
    assert browser.get("/api/memories").json()["total"] == 0
    say(browser, f"/answer {waiting(browser)['questions'][0]['id']} yes")
    assert eventually(lambda: browser.get("/api/memories").json()["memories"])[0]["text"] == "I like {{braces}}"


def test_a_try_is_the_callers_and_changes_nothing(site, ada):
    perform(site.http, "memory.remember", text="The safe's code is 4711")
    tried = ada.post("/api/try", json={"text": "set a timer for 5 minutes"}).json()
    assert (tried["role"], tried["model_calls"], tried["intents"][0]["type"]) == ("timer", 0, "schedule")
    assert ada.get("/api/schedules").json()["total"] == 0
    recall = {"text": "what do you remember about me?"}
    assert ["4711" in each.post("/api/try", json=recall).text for each in (site.http, ada)] == [True, False]
    assert ada.post("/api/try", json={"text": " "}).status_code == 422


def test_usage_by_day_is_the_callers_and_counts_tries(ada, bob):
    say(ada, "hi")
    assert ada.post("/api/try", json={"text": "hi"}).json()["reply"] == "Hello."
    days = ada.get("/api/usage/days?days=3").json()["days"]
    assert len(days) == 3 and days[0]["calls"] == 0 and sum(each["calls"] for each in days) == 2
    assert sum(each["dollars"] for each in days) == pytest.approx(ada.get("/api/usage").json()["dollars"]) != 0
    assert not any(each["calls"] for each in bob.get("/api/usage/days").json()["days"])
