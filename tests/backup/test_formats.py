"""Every version opens the backup of every released format whole. `make_fixture.py` says what is in one."""

import json
from datetime import UTC, datetime
from zipfile import ZipFile

import pytest

from runtime.backup import archive
from runtime.backup.kinds import kind_of
from runtime.backup.values import Part
from runtime.guards import usage
from runtime.planning.records import answers_of, plan_for
from tests.agents.building import Session
from tests.backup.filling import PICTURE, ROOM, Member, environment, script, with_store
from tests.backup.make_fixture import FOLDER
from tests.channels.pigeon import Loft, append
from tests.channels.town import Town
from tests.support.hubspot_server import HubSpotServer
from tests.support.site import Site, eventually, outputs, task
from workers.format import FORMAT

WHATEVER_THE_DATE = {"INTENTD_RETENTION_DAYS": "100000"}


@pytest.fixture(scope="module", params=range(1, FORMAT + 1))
def restored(request, tmp_path_factory, model_server):
    made, path = json.loads((FOLDER / f"{request.param}.json").read_text()), FOLDER / f"{request.param}.tar.gz"
    loft, word = Loft(tmp_path_factory.mktemp("loft")), made["marker"]
    model_server.script = lambda call: "At last." if "take your time" in call.last else script(call)
    with HubSpotServer() as hubspot, path.open("rb") as file:
        manifest, *rest = archive.contents(file)
        parts = {each.key: each for each in rest if isinstance(each, Part)}
        for _ in range(int(dict(parts["intentd:channel:pigeon:positions"].items)["done"])):
            append(loft.folder / "in", read_before="the backup")
        env = environment(model_server, loft, hubspot, word) | WHATEVER_THE_DATE
        with Site(tmp_path_factory.mktemp("restored"), env, probes=False, guarded=True) as site:
            done = site.cli("restore", path, "--keep-expired")
            assert done.returncode == 0, done.stderr
            ann = Member(site.up(), word)
            ann.made, ann.town, ann.keys = made, Town(site, loft), parts.keys()
            ann.day = datetime.fromtimestamp(manifest.at / 1000, UTC).date()
            ann.runs = site.http.get("/api/runs").text  # an old run that ends takes older ones off the list
            ann.in_conversation("busy").hears("Next in line.")
            yield ann


@pytest.fixture
def ann(restored, model):
    model.script = script
    return restored


def test_every_key_is_still_of_a_known_kind_and_the_homes_files_load(ann):
    assert [key for key in ann.keys if key.startswith("intentd:") and kind_of(key) is None] == []
    status = ann.site.http.get("/api/status").json()
    assert {"tidy", "do"} <= set(status["roles"]) and ann.site.home.address().token == "a-token-for-this-test-alone"
    assert [each for each in status["warnings"] if "pigeon" not in each and "delivered" not in each] == []


def test_work_that_was_under_way_goes_on(ann):
    site = ann.site
    assert ann.in_conversation("busy").heard() == ["At last.", "Next in line."]
    assert "This is late" in ann.in_conversation("timed").hears("Time is up")
    site.until_task(ann.made["begun"], "write", "uncertain")
    assert not site.marks("begun")
    assert eventually(lambda: ann.town.texts(ann.marker)) == ["Still to be sent."]


def test_what_was_waiting_takes_its_answer(ann):
    site = ann.site
    for run, chat, answer in (("waiting", ann.chat, "blue"), ("held", site.chat(), "yes")):
        [question] = site.http.get(f"/api/runs/{ann.made[run]}/questions").json()["questions"]
        chat.say(f"/answer {question['id']} {answer}")
        assert site.finish(ann.made[run])["status"] == "succeeded"
    assert all(each in str(outputs(site.view(ann.made["waiting"]))["last"]) for each in (ann.marker, "blue", "A note."))
    assert ann.in_conversation(f"asked-{ann.marker}").say("/answer seven") == "You said seven."


def test_belongings_are_there(ann):
    word, browser = ann.marker, ann.site.signed_in(ann.user)
    assert word in browser.get("/api/memories", params={"q": "cat"}).text
    assert word in ann.chat.say("show my shopping list")
    assert f"feed {word}" in browser.get("/api/schedules").text
    assert ann.runner.call("GET", "/elements")["elements"][0]["description"] == word
    assert ann.site.run(task("find", "hubspot.contacts"), user=ann.user)["status"] == "succeeded"
    assert with_store(ann.site, lambda store: answers_of(store, ann.user)) == {"which": word}
    plan = with_store(ann.site, lambda store: plan_for(store, ann.user, f"write a haiku about {word}"))
    assert plan.goal == f"Haiku {word}"


def test_accounts_and_rooms_are_as_they_were(ann, model):
    word, town = ann.marker, ann.town
    town.ask(f"{word}2", "show my shopping list", word)
    town.ask(word, "what is my time zone?", "Tokyo")
    town.ask(word, "show the shopping list", "biscuits", ROOM)
    town.ask(word, "reminders", f"room {word}", ROOM)
    town.ask(word, "what did we say?", "Hello.", ROOM)
    assert f"hello from {word}" in model.calls[-1].raw and f"They spoke of {word}" in model.calls[-1].raw
    assert f"Lost {word}" in ann.site.http.get("/api/undelivered").text


def test_agents_workflows_and_procedures_run(ann, model):
    assert ann.runner.passes(None, name=f"Pack {ann.marker}")["model_calls"] == 0
    assert ann.runner.report(ann.made["procedure"])["status"] == "succeeded"
    agent = {"agentId": ann.made["agent"]}
    assert ann.author.get(agent, "/runs")["total"] == 1
    assert ann.author.run(agent, text="hi")["output"] == {"loud": "HI"}
    assert ann.author.names(scope="marketplace", q="crier") == [f"Crier {ann.marker}"]
    session = Session(ann.author, {"sessionId": ann.made["session"]})
    assert ann.marker in str(session.call("GET")["messages"])
    [run] = ann.chat.post(f"run workflow {ann.marker}")["runs"]
    assert ann.site.finish(run)["status"] == "succeeded"


def test_the_record_of_the_past_can_be_read(ann, tmp_path):
    site, word = ann.site, ann.marker
    assert ann.made["ended"] in ann.runs
    assert outputs(site.view(ann.made["ended"]))["large"] == f"{word} " * 10_000
    [file] = [each["file"] for each in ann.chat.messages() if each["file"]]
    assert site.http.get(f"/api/files/{file}").text == f"Sent to {word}"
    assert site.http.get("/api/audit", params={"run": ann.made["ended"], "intent": "probe.write"}).json()["entries"]
    assert any(row.calls for row in with_store(site, lambda store: usage.rows(store, ann.day, 2, ann.user)))
    assert f"feed {word}" in site.cli("replay", "reminder", "--json").stdout
    assert site.cli("users", "export", ann.account, tmp_path / "all.zip").returncode == 0
    with ZipFile(tmp_path / "all.zip") as export:
        assert PICTURE in map(export.read, export.namelist())
