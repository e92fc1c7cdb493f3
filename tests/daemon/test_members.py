"""A member who is signed in sees their own things, and nobody else's."""

import json
import re
from types import SimpleNamespace
from uuid import uuid4

import pytest

from tests.agents.making import definition, llm
from tests.channels.pigeon import Loft
from tests.channels.town import Town
from tests.procedures import conftest as procedures
from tests.support.hubspot_server import KEY, HubSpotServer
from tests.support.site import Site, eventually, task

SECRET = "marmalade"
RULES = 'rules = [{intent = "probe.write", decision = "ask", approvers = "owner"}]'
ONE = task("a", "data.value", value=1)
NOT_IDS = {"name": "hubspot", "action": "pause", "kind": "html"}
OF_PROCEDURES = ("/api/procedures", "/api/elements")
"""These have a test of their own, as it takes a browser to make what they show."""

browsing_site, club, tester = procedures.browsing_site, procedures.club, procedures.tester


@pytest.fixture(scope="module")
def running_town(tmp_path_factory, model_server):
    loft = Loft(tmp_path_factory.mktemp("loft"))
    with HubSpotServer() as crm:
        env = model_server.as_openai | loft.env() | {"INTENTD_HUBSPOT_URL": crm.url}
        with Site(tmp_path_factory.mktemp("town"), env, guarded=True) as site:
            site.home.settings.write_text(RULES)
            yield Town(site.up(), loft)


@pytest.fixture
def town(running_town, model):
    return running_town


@pytest.fixture
def site(town):
    return town.site


def member(site, name=None):
    browser = site.signed_in(name or uuid4().hex)
    browser.me = SimpleNamespace(**browser.get("/api/session").json())
    return browser


def say(browser, text, **fields):
    return browser.post("/api/messages", json={"text": text, **fields})


def start(browser, *tasks, wait=10, **fields):
    return browser.post(f"/api/runs?wait={wait}", json={"workflow": {"name": SECRET, "tasks": tasks}, **fields})


def belongings(browser):
    """One of each thing that has an id, by the name that the id has in a route."""
    run = start(browser, task("f", "chat.send_file", name=f"{SECRET}.txt", content=SECRET)).json()
    draft = definition(SECRET, "text", llm(SECRET, "text", "gist"))
    agent = browser.post("/api/agents", json=draft).json()
    assert browser.put("/api/connections/hubspot", json={"values": {"token": KEY}}).status_code == 200
    say(browser, f"remember that I like {SECRET}")
    say(browser, f"remind me in 3 hours to buy {SECRET}")
    return NOT_IDS | {
        "conversation": browser.me.conversation,
        "turn": say(browser, f"tell me about {SECRET}").json()["turn"],
        "run": run["id"],
        "file": run["tasks"]["f"]["output"]["file"],
        "agent": agent["agentId"],
        "session": browser.post("/api/agents/chat/draft", json={"draft": draft}).json()["sessionId"],
    }


def routes(site):
    for path, methods in site.http.get("/openapi.json").json()["paths"].items():
        for method, described in methods.items():
            if path.startswith("/api") and not path.startswith("/api/session"):
                yield method.upper(), path, "members" in described.get("tags", ())


def view_of(browser, ids, among):
    paths = [path for method, path, is_open in among if is_open and method == "GET" and "{" in path]
    return {path: browser.get(path.format(**ids)) for path in paths if not path.endswith("/events")}


def check_kept_apart(ada, bob, ids, among, bodies):
    """Bob tries each of those routes with Ada's ids. Gives what Ada is shown, which must not have changed."""
    before = view_of(ada, ids, among)
    for method, path, is_open in among:
        body = bodies.get(f"{method} {path}", {})
        answer = bob.request(method, path.format(**ids), json=body, timeout=10)
        as_her = bob.request(method, path.format(**ids), params={"user": ada.me.user}, json=body, timeout=10)
        assert SECRET not in answer.text + as_her.text, path
        assert max(answer.status_code, as_her.status_code) < 500, path
        if not is_open:
            assert answer.status_code == 403, path
        elif "{" in path and (method, path) != ("PUT", "/api/connections/{name}"):
            absent = {name: each[:-1] + ("2" if each[-1] != "2" else "3") for name, each in ids.items()} | NOT_IDS
            expected = bob.request(method, path.format(**absent), json=body).text
            for name, each in absent.items():
                expected = expected.replace(each, ids[name])
            assert (answer.status_code, answer.text) == (404, expected), path
            assert as_her.status_code >= 400, path
    after = view_of(ada, ids, among)
    assert [each.content for each in after.values()] == [each.content for each in before.values()]
    return after


def test_no_route_shows_or_changes_what_is_another_members(site):
    ada, bob = member(site, f"ada-{SECRET}"), member(site)
    ids = belongings(ada)
    draft = definition("Mine", "text", llm("Sum up.", "text", "gist"))
    bodies = {
        "PUT /api/agents/{agent}": draft,
        "POST /api/agents/chat": {"message": "Show it.", "sessionId": ids["session"]},
        "PUT /api/agents/chat/{session}/draft": {"draft": draft, "revision": 1},
        "POST /api/agents/chat/{session}/save": {"revision": 1},
    }
    among = [each for each in routes(site) if not each[1].startswith(OF_PROCEDURES)]
    assert not (unknown := {name for _, path, _ in among for name in re.findall("{(.*?)}", path)} - set(ids)), (
        f"`belongings` needs one of these: {unknown}"
    )
    shown = check_kept_apart(ada, bob, ids, among, bodies)
    assert SECRET in shown["/api/runs/{run}"].text and shown["/api/files/{file}"].text == SECRET
    assert len(ada.get("/api/connections").json()["connections"]) == 1


@pytest.mark.slow
def test_no_route_shows_or_changes_another_members_procedure_report_screenshot_or_element(browsing_site, club, tester):
    site, name = browsing_site, uuid4().hex
    ada, bob = member(site, name), member(site)
    club.pages["jar"] = f'<a href="/">{SECRET}</a>'
    procedure = procedures.steps(f"{club.url}/jar", f'Click the {SECRET} link -> "The club"') | {"name": SECRET}
    report = procedures.Runner(site, name).passes(procedure)
    kept = {each: ada.get(f"/api/{each}").json()[each] for each in ("procedures", "elements")}
    ids = NOT_IDS | {
        "run": report["id"],
        "screenshot": report["steps"][0]["screenshot"],
        "procedure": kept["procedures"][0]["id"],
        "element": kept["elements"][0]["id"],
    }
    among = [each for each in routes(site) if each[1].startswith((*OF_PROCEDURES, "/api/runs"))]
    shown = check_kept_apart(ada, bob, ids, among, {"PUT /api/elements/{element}": {"label": "another"}})
    assert all(each.status_code == 200 for each in shown.values())
    assert shown["/api/procedures/runs/{run}/screenshots/{screenshot}"].content.startswith(b"\xff\xd8")

    own = start(bob, ONE).json()["id"]
    assert bob.get(f"/api/procedures/runs/{own}/screenshots/{ids['screenshot']}").status_code == 404
    assert bob.post("/api/procedures/runs", json={"name": SECRET}).status_code == 422
    assert bob.post("/api/procedures/runs", json={"name": SECRET, "user": name}).status_code == 403
    assert kept == {each: ada.get(f"/api/{each}").json()[each] for each in kept}


def test_a_member_speaks_only_as_themselves(site):
    ada, bob = member(site), member(site)
    for user in ("owner", ada.me.user, ada.me.name):
        assert say(bob, "hi", user=user).status_code == start(bob, ONE, user=user).status_code == 403
        assert bob.post("/api/plans", json={"text": "hi", "user": user}).status_code == 403
        assert bob.delete("/api/sessions", params={"user": user}).status_code == 403
    assert say(bob, "hi", user=bob.me.name).json()["conversation"] == bob.me.conversation
    assert start(bob, ONE).json()["user"] == bob.me.user


def test_a_member_cannot_join_or_lie_in_wait_in_a_conversation(town, site):
    ada, person = member(site), town.member()
    bob, taken = member(site, f"pigeon:{person}"), site.chat()
    taken.say("hi")
    town.ask(person, "hi", "Hello.")
    town.ask(person, "hi", "Hello.", "lobby")
    direct = f"chat:pigeon/{person}"
    for name in ("default", ada.me.conversation, f"{ada.me.conversation}-b", taken.id, "unused", "chat:pigeon/lobby"):
        assert say(bob, "hi", conversation=name).status_code == start(bob, ONE, conversation=name).status_code == 404
        assert bob.get(f"/api/conversations/{name}/messages").status_code == 404
    assert [each.get(f"/api/conversations/{direct}/messages").status_code for each in (ada, bob)] == [404, 200]
    assert say(bob, "hi", conversation=direct).status_code == 404
    taken.as_user(bob.me.user).say("the owner has brought me in")
    for name in (taken.id, f"{bob.me.conversation}-work"):
        assert say(bob, "hi", conversation=name).status_code == 200
        assert bob.get(f"/api/conversations/{name}/messages").json()["messages"][-1]["text"] == "Hello."


def test_a_member_approves_only_what_they_could_in_chat(site, label):
    ada, bob = member(site), member(site)
    run = start(ada, task("w", "probe.write", label=label), wait=0, approve=True).json()["id"]
    (question,) = ada.get(f"/api/conversations/{ada.me.conversation}/questions").json()["questions"]
    for browser in (ada, bob):
        assert "not yours" in say(browser, f"/answer {question['id']} yes").json()["reply"]
    assert ada.get(f"/api/runs/{run}").json()["status"] == "waiting" and not site.marks(label)
    assert eventually(lambda: ada.me.name in site.http.get("/api/conversations/default/messages").text)
    say(site.signed_in(), f"/answer {question['id']} yes")
    assert site.finish(run)["status"] == "succeeded"


def test_runs_are_paged_by_user_and_state(site):
    ada, bob = member(site), member(site)
    ended = [start(ada, ONE).json()["id"] for _ in range(3)][::-1]
    active = [start(ada, task("q", "ask", question="Well?"), wait=0).json()["id"] for _ in range(2)][::-1]
    others = start(bob, ONE).json()["id"]

    def page(browser=ada, **query):
        found = browser.get("/api/runs", params=query).json()
        return [each["id"] for each in found["runs"]], found["total"]

    for offset in range(7):
        assert page(offset=offset, limit=2) == ((active + ended)[offset : offset + 2], 5)
    assert page(status="active") == (active, 2) and page(status="ended", offset=1) == (ended[1:], 3)
    assert page(bob) == ([others], 1) and {others, *active, *ended} <= set(page(site.http, limit=1000)[0])
    assert ada.post(f"/api/runs/{active[1]}/cancel").status_code == 200
    assert page(status="ended") == ([active[1], *ended], 4)
    assert ada.post(f"/api/runs/{active[1]}/retry").status_code == 200
    assert page() == (active[::-1] + ended, 5)
    site.redis().zadd(f"intentd:runs:ended:{ada.me.user}", {"expired": 1})
    assert page()[1] == 5


def test_usage_audit_and_status_hold_only_what_is_theirs(site):
    ada, bob = member(site), member(site)
    for browser in (ada, bob):
        say(browser, "hi")
    assert {row["user"] for row in ada.get("/api/usage").json()["rows"]} == {ada.me.name}
    assert {entry["user"] for entry in ada.get("/api/audit").json()["entries"]} == {ada.me.user}
    assert ada.get("/api/audit", params={"user": "*"}).status_code == 403
    status = ada.get("/api/status").json()
    assert "timer" in status.pop("roles")
    assert status == {"reachable": True, "workers_running": 1, "channels": {"pigeon": {"state": "connected"}}}


def test_a_member_connects_no_host_of_their_choice_and_shares_nothing(site):
    ada, crm = member(site), {"values": {"token": KEY}}
    site.connect("hubspot", crm["values"], shared=True)
    mail = {"address": "a@example.com", "password": "p", "imap": "127.0.0.1:1", "smtp": "127.0.0.1:1"}
    http = {"origin": "http://127.0.0.1:1", "header": "X-Key", "value": "key"}
    for name, body in (
        ("mail", {"values": mail}),
        ("http", {"values": http}),
        ("hubspot", crm | {"shared": True}),
        ("hubspot", crm | {"user": "owner"}),
    ):
        assert ada.put(f"/api/connections/{name}", json=body).status_code == 403
    assert ada.delete("/api/connections/hubspot?shared=true").status_code == 403
    assert ada.get("/api/connections").json() == {"connections": []}
    assert ada.put("/api/connections/hubspot", json=crm).json()["user"] == ada.me.user
    assert ada.delete("/api/connections/hubspot").status_code == 200


def test_what_a_member_tries_as_a_key_is_not_hidden_from_others(site, label):
    assert member(site).put("/api/connections/hubspot", json={"values": {"token": label}}).status_code == 422
    assert label in site.chat().say("/do " + json.dumps([f"It goes to {label}."]))
