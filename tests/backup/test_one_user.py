"""Export and erasure, in an installation that two people have filled."""

import json
import stat
from zipfile import ZipFile

import pytest

from runtime.backup.kinds import is_lasting, kind_of
from runtime.channels import users
from runtime.planning.records import keeping_answers
from tests.agents.making import definition, using
from tests.backup.filling import PICTURE, ROOM, Member, do, environment, open_town, script, shouter, with_store
from tests.backup.looking import everything, holding
from tests.channels.pigeon import Loft
from tests.channels.town import Town
from tests.support.hubspot_server import KEY, HubSpotServer
from tests.support.site import Site, eventually, task
from workers.changes import submit

ANN, BOB = "zebrix", "quokkax"


@pytest.fixture(scope="module")
def filled(tmp_path_factory, model_server):
    loft = Loft(tmp_path_factory.mktemp("loft"))
    with HubSpotServer() as hubspot:
        env = environment(model_server, loft, hubspot, ANN, BOB, "yakkox", "emurix")
        with Site(tmp_path_factory.mktemp("filled"), env, guarded=True) as site:
            yield Town(open_town(site, model_server), loft)


@pytest.fixture
def town(filled, model):
    model.script = script
    return filled


@pytest.fixture(scope="module")
def bob(filled, model_server):
    model_server.script = script
    return Member(filled.site, BOB).fill(filled)


def erase(site, name):
    done = site.cli("users", "erase", name, "--yes")
    assert done.returncode == 0, done.stderr
    return done.stdout


def content(found, key):
    """Without a journal's copy of a summary, which goes wherever the erased user has been."""
    value = found.get(key, [None])[0]
    if value and key.startswith("intentd:journal:turn:") and b"start" in value:
        start = json.loads(value[b"start"])
        said = [each for each in start.get("history", ()) if "They spoke of" not in json.loads(each)["reply"]]
        return value | {b"start": start | {"history": said}}
    return value


def test_every_key_that_was_written_is_of_a_declared_kind(town, bob):
    keys = [
        key for key in everything(town.site) if not key.startswith(("arq:job:", "arq:queue:turns|", "arq:queue:tasks|"))
    ]
    assert [key for key in keys if kind_of(key) is None] == []


def test_an_export_has_all_of_theirs_and_no_secret_and_nothing_of_another(town, bob, tmp_path):
    Member(town.site, "yakkox").fill(town)
    town.ask(BOB, "what did the others say?", "Hello.", ROOM)
    link = bob.chat.say("/console")
    done = town.site.cli("users", "export", f"{bob.account}2", tmp_path)
    [path] = tmp_path.iterdir()
    assert done.returncode == 0 and str(path) in done.stdout and stat.S_IMODE(path.stat().st_mode) == 0o600
    with ZipFile(path) as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
    subjects = {name.removesuffix(".json"): json.loads(data) for name, data in files.items() if "/" not in name}
    marked = "agents audit builder conversations elements journals lists memories plans procedures profile questions"
    assert {name for name, content in subjects.items() if BOB in str(content)} == {
        *marked.split(),
        *("runs", "schedules", "turns", "workflows"),
    }
    [memory] = subjects["memories"][f"memories:{bob.user}"].values()
    assert memory["text"].endswith(f"is called {BOB}")
    assert subjects["connections"]["connections"][f"hubspot/{bob.user}"]["service"] == "hubspot"
    assert subjects["usage"] and f"Before the link, {BOB}" in str(subjects["conversations"])
    said_in_the_room = [each["text"] for each in subjects["conversations"][f"chat:log:chat:pigeon/{ROOM}"]]
    assert f"hello from {BOB}" in said_in_the_room
    by_name = {name.rpartition("-")[2]: data for name, data in files.items()}
    assert (by_name[f"{BOB}.bin"], by_name[f"{BOB}.txt"]) == (PICTURE, f"Sent to {BOB}".encode())
    assert any(f"Read for {BOB}".encode() in data for data in files.values())
    for unwanted in (KEY, "yakkox", users.named("pigeon:yakkox"), link.rpartition("#")[2].split()[0]):
        assert [name for name, data in files.items() if unwanted.encode() in data] == []


def test_an_export_does_not_take_their_own_names_and_words_for_bookkeeping(town, label, tmp_path):
    chat, answers = town.site.chat(f"namer-{label}"), {"size:large": '2024 "Q1"'}
    town.site.finish(chat.post("write a haiku about names")["runs"][0])
    for name in ("index", "live"):
        assert chat.say(f"save that workflow as {name}").startswith("✓")
    user = users.named(chat.user)
    with_store(town.site, lambda store: submit(store, keeping_answers(user, answers)))
    assert town.site.cli("users", "export", user, tmp_path / "all.zip").returncode == 0
    with ZipFile(tmp_path / "all.zip") as archive:
        assert json.loads(archive.read("workflows.json"))[f"workflows:{user}"].keys() == {"index", "live"}
        assert json.loads(archive.read("plans.json"))[f"plan-answers:{user}"] == answers
        assert b'"wires:' not in archive.read("runs.json")


def test_erasure_leaves_no_word_of_theirs_and_changes_nothing_of_another(town, bob):
    site = town.site
    before = everything(site)
    ann = Member(site, ANN).fill(town)
    going = site.start(task("wait", "probe.read", until="never", value=ANN), user=ann.user)
    site.until_task(going, "wait", "running")
    ann.chat.post(f"take your time, {ANN}", wait=False)
    ann.chat.post(f"next in line, {ANN}", wait=False)
    eventually(lambda: site.redis().exists("intentd:reservations"))
    assert len(holding(ANN, everything(site))) > 50

    refused = site.cli("users", "erase", ann.account, stdin="n\n")
    assert refused.returncode == 1 and "memories" in refused.stdout and "Nothing was erased" in refused.stderr
    assert site.view(going)["status"] == "running"
    done = site.cli("users", "erase", ann.account, stdin="y\n")
    assert done.returncode == 0, done.stderr

    after = everything(site)
    assert holding(ANN, after) == []
    assert holding(ann.user, after) == ["intentd:audit"]
    [entry] = site.http.get("/api/audit", params={"q": ann.user}).json()["entries"]
    assert (entry["what"], entry["user"]) == ("user.erase", "owner")
    assert [file for file in (site.home.path / "data").rglob("*.*") if ANN.encode() in file.read_bytes()] == []
    assert ann.browser.get("/api/session").status_code == 401

    # Both wrote to these, so they have been counted on, or moved on, since.
    moved_on = ("audit", "spent:", "channel:", f"chat:summary:chat:pigeon/{ROOM}", "chat:sent:", "lists:room:")
    moved_on = tuple(f"intentd:{name}" for name in moved_on)
    compared = [key for key in {*before, *after} if is_lasting(key) and not key.startswith(moved_on)]
    assert [key for key in compared if content(before, key) != content(after, key)] == []
    assert before["intentd:audit"][0].items() <= after["intentd:audit"][0].items()
    assert BOB in bob.chat.say("show my shopping list") and bob.browser.get("/api/session").status_code == 200
    assert "Nothing is stored" in site.cli("users", "erase", ann.account, "--yes").stderr


@pytest.mark.parametrize("first", ["leaver", "stayer"])
def test_a_shared_conversation_goes_on_when_their_turns_leave_its_line(town, label, first):
    stayer = town.site.chat(f"stayer-{label}")
    leaver = stayer.as_user(f"leaver-{label}")
    {"leaver": leaver, "stayer": stayer}[first].post("/fetch " + json.dumps({"until": label}), wait=False)
    leaver.post('/do ["Gone."]', wait=False)
    stayer.post('/do ["Still here."]', wait=False)
    erase(town.site, leaver.user)
    (town.site.home.path / label).touch()
    stayer.hears("Still here.")
    assert "Gone." not in str(stayer.messages())
    assert not town.site.redis().exists(f"intentd:chat:line:{stayer.id}")


def test_their_words_leave_what_was_summarised_for_others_or_put_to_an_approver(town, label):
    site, stayer, owner = town.site, town.site.chat(f"stayer-{label}"), town.site.chat()
    leaver = stayer.as_user(f"leaver-{label}")
    leaver.say("my secret is ibexix")
    for number in range(17):
        stayer.say(f"tell me thing {number}")
    eventually(lambda: site.redis().hget(f"intentd:chat:summary:{stayer.id}", "exchange"))
    [run] = leaver.post(do({"type": "probe.repeatable", "value": "ibexix"}))["runs"]
    [question] = site.http.get(f"/api/runs/{run}/questions").json()["questions"]
    eventually(lambda: "ibexix" in site.http.get("/api/conversations/default/messages").text)
    owner.say(f"/answer {question['id']} yes")
    assert site.finish(run)["status"] == "succeeded"
    erase(site, leaver.user)
    assert holding("ibexix", everything(site)) == [] and len(stayer.messages()) == 34


def test_what_another_persons_agent_uses_stays_without_its_author(town, bob):
    maker = Member(town.site, "emurix")
    inner = maker.author.publish(shouter("Inner"))
    outer = maker.author.publish(definition("Outer", "text", using(inner), visibility="public"))
    maker.author.update(outer, shouter("A later draft by emurix"))
    maker.author.publish(shouter("Unused emurix", visibility="public"))
    borrower = Member(town.site, "borrower").author
    own = borrower.publish(definition("Borrowed", "text", using(outer)))
    said = erase(town.site, maker.user)
    assert inner["agentId"] in said and outer["agentId"] in said
    assert holding("emurix", found := everything(town.site)) == [] and holding(maker.user, found) == ["intentd:audit"]
    assert borrower.run(own, text="hi")["output"] == {"loud": "HI"}
    assert "Outer" not in borrower.names(scope="marketplace")


def test_wrong_names_and_flags_are_refused_and_the_list_of_accounts_still_works(town, bob, tmp_path):
    cli = town.site.cli
    assert "cannot be erased" in cli("users", "erase", "owner", "--yes").stderr
    assert bob.account in cli("users", "export", f"{bob.account}x", tmp_path).stderr and not any(tmp_path.iterdir())
    assert "Nothing was erased" in cli("users", "erase", bob.account).stderr
    assert "does not go with" in cli("users", "--remove", "a:b", "erase", bob.account).stderr
    assert f"member: {bob.account}2" in cli("users").stdout


def test_an_erasure_that_broke_off_before_the_files_were_rewritten_is_finished_by_another(town, label):
    def files_with_it():
        return [file for file in (town.site.home.path / "data").rglob("*.*") if label.encode() in file.read_bytes()]

    town.site.redis().set("intentd:gone", label), town.site.redis().delete("intentd:gone")
    assert files_with_it()
    assert "Nothing is stored" in town.site.cli("users", "erase", label, "--yes").stderr
    assert not files_with_it()
