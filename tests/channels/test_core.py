"""What all channels share, through one that a package has added."""

import json
import re
import signal
import stat
from base64 import b64encode
from functools import partial

import pytest

from runtime.channels import Place
from tests.channels.pigeon import Loft
from tests.channels.town import Town
from tests.support.model_server import Say
from tests.support.pdfs import picture, text_pdf
from tests.support.servers import RedisServer
from tests.support.site import Site, eventually, task
from tests.support.workbooks import workbook

PNG = picture("", size=(1, 1))


@pytest.fixture(scope="module")
def running_town(tmp_path_factory, model_server):
    loft = Loft(tmp_path_factory.mktemp("loft"))
    env = model_server.as_anthropic | loft.env(users="listed", owners=["boss"], rooms=["lobby"])
    with Site(tmp_path_factory.mktemp("town"), env, guarded=True) as site:
        site.home.settings.write_text('rules = [{intent = "probe.write", decision = "ask", approvers = "owner"}]')
        yield Town(site.up(), loft)


@pytest.fixture
def town(running_town, model):
    return running_town


def test_allowlists_let_in_users_and_whole_rooms_and_only_the_owner_pairs(town, model):
    stranger = town.loft.person()
    town.ask("listed", "timers", "You have no timers.")
    town.ask(stranger, "timers", "You have no timers.", "lobby")
    code = re.search(r"pair (\w+)", town.ask(stranger, "hello", "I do not know you"))[1]
    town.say(stranger, "hello again")
    town.ask("listed", f"!pair {code}", "Only the owner")
    assert len(town.texts(stranger)) == 1 and model.calls == [] and code in town.site.cli("pair").stdout
    town.ask("boss", f"!pair {code}", "as a member")
    town.ask(stranger, "set a timer for 1 hour", "Timer set")
    assert f"pigeon:{stranger}" in town.site.cli("users").stdout
    assert "schedules are paused" in town.site.cli("users", "--remove", f"pigeon:{stranger}").stdout
    town.ask(stranger, "timers", "I do not know you")
    assert town.site.cli("pair", "nonsense").returncode == 1


def test_the_zone_is_asked_for_once_and_a_bare_answer_sets_it(town):
    person = town.member()
    town.ask(person, "timers", "You have no timers.")
    town.ask(person, "Tokyo", "Your time zone is now Asia/Tokyo")
    assert "Asia/Tokyo" in town.ask(person, "remind me daily at 09:00 to stretch", "Reminder set")
    assert len(town.texts(person, "Which time zone")) == 1
    town.ask(forthcoming := town.member(), "my time zone is Oslo", "Europe/Oslo")
    assert not town.texts(forthcoming, "Which time zone")


def test_a_sender_is_limited_but_a_backlog_is_no_flood(town):
    fast, patient = town.member(), town.member()
    for number in range(25):
        town.say(fast, "timers")
        town.say(patient, "timers", age=(25 - number) * 10)
    eventually(lambda: len(town.texts(patient, "no timers")) == 25)
    eventually(lambda: len(town.texts(fast, "no timers")) >= 20)
    town.ask(fast, "stop", "Nothing of yours is running")
    assert [len(town.texts(fast, each)) for each in ("at most 20 messages a minute", "no timers")] == [1, 20]


def test_linked_accounts_share_what_each_had(town):
    first, second, stranger = town.member(), town.member(), town.loft.person()
    town.ask(first, "remember that my locker is 4172", "Remembered")
    for request in ("remember that my bike is red", "add tea to my shopping list", "set a timer for 1 hour"):
        town.ask(second, request, "✓")
    town.ask(first, "link", "direct chat", "club")
    for account in (second, stranger):
        code = re.search(r"link (\w+)", town.ask(first, "link", "Within 10 minutes"))[1]
        if account == second:
            town.ask(second, f"link {code}", "Did you make it yourself?")
        town.ask(account, "yes" if account == second else f"link {code}", "Linked")
    for account in (first, second, stranger):
        memories = town.ask(account, "list my memories", "I remember")
        assert "4172" in memories and "bike" in memories
        town.ask(account, "timers", "You have 1 timer")
        town.ask(account, "shopping list", "1. tea")
    town.ask(town.loft.person(), f"link {code}", "I do not know you")


def test_lists_and_schedules_can_be_a_rooms_and_memory_stays_out(town, model):
    one, other = town.member(), town.member()
    town.ask(one, "remember that my locker is 4172", "Remembered")
    town.ask(one, "which locker is mine?", "Hello.", "team")
    assert "4172" not in model.calls[0].raw
    town.ask(one, "add tea to the shopping list", "this room's shopping list", "team")
    town.ask(one, "add socks to my shopping list", "your shopping list", "team")
    assert town.ask(other, "shopping list", "1.", "team", thread="t") == "This room's shopping list:\n\n1. tea"
    assert town.ask(one, "shopping list", "1.") == "Your shopping list:\n\n1. socks"
    town.ask(one, "remind us every day at 9am to stand up", "shared with this room", "team")
    task = town.ask(one, "every day at 7am tell us the weather in Oslo", "Task set", "team").rpartition("id ")[2][:8]
    town.ask(other, f"pause {task}", "Paused", "team")
    town.ask(other, f"resume {task}", "only they can resume it", "team")
    town.ask(other, f"cancel {task}", "Cancelled task", "team")
    town.ask(one, "remind me every day at 8am to take pills", "Reminder set", "team")
    assert "pills" not in town.ask(other, "list my reminders", "You have 1 reminder", "team")
    town.site.cli("users", "--remove", f"pigeon:{one}")
    assert "paused" in town.ask(other, "list my reminders", "You have 1 reminder", "team")
    town.ask(other, "cancel the reminder to stand up", "Cancelled", "team")


def test_an_approver_is_asked_where_they_last_wrote_and_can_press_a_button(town, label):
    person = town.member()
    town.ask("boss", "timers", "You have no timers.")
    town.write(person, label)
    [asked] = eventually(lambda: [each for each in town.loft.shown(Place("boss")) if label in each.text])
    assert asked.buttons == ["yes", "no"] and not town.loft.shown(Place(person))[-1].buttons
    for button, outcome in (("yes", "Approved"), ("no", "already been settled")):
        town.loft.press("boss", Place("boss"), button)
        eventually(partial(town.texts, "boss", outcome))
    eventually(lambda: town.texts(person, "Bumped"))


@pytest.fixture
def boss(town):
    """An account of the owner's with its own allowance of messages."""
    return town.member("owner")


def approval(town, boss, person, label, room=None):
    """Has the owner asked about a member's write. Returns the question's id."""
    town.ask(boss, "timers", "You have no timers.")
    town.write(person, label, room)
    return re.search(r"/answer (\w+)", eventually(lambda: town.texts(boss, label))[0])[1]


def test_commands_need_no_slash_but_ordinary_speech_is_no_command(town, boss, model, label):
    person, other = town.member(), town.loft.person()
    town.ask(boss, f"Answer {approval(town, boss, person, label)} yes", "Approved")
    town.ask(boss, f"pair pigeon:{other}", "Let in")
    town.ask(boss, f"users remove pigeon:{other}", "Removed")
    town.ask(boss, "Help!", "/timer")
    assert model.calls == []
    for speech in ("answer thanks to Bob", "pair sandwich", "link everything", "help me", "stop the war"):
        town.ask(boss, speech, "Hello.")


def test_in_a_group_a_passing_ok_approves_nothing(town, boss, label):
    approval(town, boss, person := town.member(), label, "office")
    for text in ("ok", "sure", "1"):
        town.loft.say(boss, Place("office"), text)
    town.loft.say(person, Place("office"), "yes")
    town.ask(boss, "!answer", "Say which question", "office")
    town.loft.say(boss, Place("office"), "Yes.")
    eventually(lambda: town.texts("office", "Bumped"))


def test_a_direct_chat_that_has_become_a_group_gets_no_private_notice(town, boss, label):
    person = town.member()
    town.ask(boss, "timers", "You have no timers.")
    town.loft.say("newcomer", Place(boss), "hello everybody")
    town.write(person, label)
    eventually(lambda: label in town.site.http.get("/api/conversations/default/messages").text)
    assert not town.texts(boss, label)


def test_a_member_who_is_made_the_owner_keeps_their_things_and_a_removed_account_hears_no_more(town, boss, label):
    person, other = town.member(), town.member()
    town.ask(person, "add figs to my fruit list", "✓")
    assert "as the owner" in town.site.cli("pair", f"pigeon:{person}", "--owner").stdout
    town.ask(boss, "show my fruit list", "1. figs")
    town.ask(person, "remind me every day at 8am to water the figs", "Reminder set")
    town.site.cli("users", "--remove", f"pigeon:{person}")
    town.write(other, label)
    eventually(lambda: label in town.site.http.get("/api/conversations/default/messages").text)
    assert not town.texts(person, label) and "paused" in town.ask(boss, "list my reminders", "figs")


def test_odd_messages_are_answered_and_stop_nothing(town):
    person = town.member()
    town.loft.say(person, Place(person), "what is \ud83d?", sender_name="Zo\ud83d")
    town.ask(person, "x" * 1_100_000, "at most 1 MB")
    town.ask(person, "", "transcription_url", None, ("voice.ogg", "audio/ogg", b"OggS"))
    assert (
        town.texts(person, "Hello.") and town.site.http.get("/api/status").json()["channels"]["pigeon"]["failures"] == 0
    )


def test_only_listed_rooms_are_heard_if_so_set(new_site, tmp_path):
    loft = Loft(tmp_path)
    town = Town(new_site(loft.env(owners="boss", rooms="lobby", only_listed_rooms=True)).up(), loft)
    town.say("boss", "timers", "elsewhere")
    for room in ("lobby", None):
        town.ask("boss", "timers", "You have no timers.", room)
    assert not town.texts("elsewhere")


def test_images_pdfs_and_text_reach_the_model_as_outside_text_and_what_is_unread_is_named(town, model, label):
    person = town.member()
    files = [
        ("bill.pdf", "application/pdf", text_pdf("Total 42 euros", "")),
        ("notes.md", "application/octet-stream", "\ufeffcafé".encode()),
        ("dot.png", "image/png", PNG),
        ("old.zip", "application/zip", b"PK\x03\x04\x00\xff"),
        ("torn.pdf", "application/pdf", b"%PDF-1.4 torn"),
    ]
    reply = town.ask(person, "", "Hello.", None, *files)
    assert all(each in reply for each in ("old.zip: I read", "torn.pdf: it is a damaged"))
    (call,) = model.calls
    blocks = call.messages[-1]["content"]
    assert blocks[0]["source"] == {"type": "base64", "media_type": "image/png", "data": b64encode(PNG).decode()}
    assert "Total 42 euros" in blocks[1]["text"] and "café" in blocks[1]["text"]
    model.answers(Say("Still here."))
    town.ask(person, "and the total?", "Still here.")
    assert "Total 42 euros" in model.calls[0].raw
    assert town.site.http.get(f"/api/conversations/chat:pigeon/{person}/messages").json()["messages"][-1]["outside"]


def test_no_image_in_a_chat_costs_a_call_of_its_own(town, model):
    files = [("photo", "application/octet-stream", picture("a")), ("fax.tif", "image/tiff", picture("a", "TIFF"))]
    assert "fax.tif: a model takes an image as" in town.ask(town.member(), "", "Hello.", None, *files)
    (call,) = model.calls
    assert call.messages[-1]["content"][0]["source"]["media_type"] == "image/png"


def test_an_image_that_a_provider_would_refuse_is_named_and_the_rest_are_shown(town, model):
    sizes = {"long.png": (8, 8001), "wide.png": (8001, 8), "fits.png": (8, 8000)}
    files = [(name, "image/png", picture("", size=size)) for name, size in sizes.items()]
    reply = town.ask(town.member(), "", "Hello.", None, *files, ("torn.png", "image/png", PNG[:20]))
    assert all(f"{name}.png: a model takes an image of up to 8,000 pixels" in reply for name in ("long", "wide"))
    assert "torn.png: it is a damaged image" in reply
    (call,) = model.calls
    shown = [block["source"]["data"] for block in call.messages[-1]["content"] if block["type"] == "image"]
    assert shown == [b64encode(files[2][2]).decode()]


def test_a_run_on_another_worker_reads_the_files_of_its_own_request_and_no_others(new_site, tmp_path):
    loft = Loft(tmp_path)
    town = Town(new_site(loft.env(users="listed", owners=["boss"]), guarded=True).up("--no-worker"), loft)
    town.site.worker()

    def running(*tasks):
        return "!do " + json.dumps([{"type": "workflow", "name": "w", "tasks": tasks}])

    files = [("t.xlsx", "", workbook(A=[["fruit"], [fruit]])) for fruit in ("fig", "quince")]
    each = task("rows", "files.read_table", {"each": "{{all.files}}"}, path="{{item.path}}")
    report = town.ask(
        town.member(), running(task("all", "files.list", pattern="t*.xlsx"), each), "quince", None, *files
    )
    assert "fig" in report
    other = ("u.csv", "text/csv", b"a\n1")
    town.ask(town.member(), running(task("rows", "files.read_table", path="t.xlsx")), "no file 't.xlsx'", None, other)


def test_what_was_set_aside_can_be_sent_again(town):
    person = town.member()
    town.loft.upset(Place(person), "not_found")
    town.say(person, "timers")
    eventually(lambda: "You have no timers." in town.site.cli("channels", "undelivered").stdout)
    town.loft.upset(Place(person), "")
    town.site.cli("channels", "undelivered", "--retry")
    eventually(lambda: town.texts(person, "no timers"))
    assert town.site.cli("channels", "undelivered").stdout == "Nothing has been set aside.\n"


@pytest.mark.parametrize("fault", [signal.SIGKILL, signal.SIGSTOP])
def test_one_daemon_holds_a_channel_and_another_takes_over(new_site, tmp_path, fault):
    loft = Loft(tmp_path)
    with RedisServer(tmp_path / "redis") as server:
        env = loft.env(owners="boss") | {"INTENTD_REDIS_URL": server.url}
        first = Town(new_site(env).up(), loft)
        first.ask("boss", "my reminders", "You have no reminders.")
        second = Town(new_site(env).up(), loft)
        first.ask("boss", "set a timer for 3 seconds", "Timer set")
        # A fault between sending a message and recording that would rightly have it repeated.
        eventually(lambda: first.site.http.get("/api/status").json()["channels"]["pigeon"]["waiting"] == 0)
        first.site.daemon.send_signal(fault)
        second.ask("boss", "my lists", "You have no lists.")
        first.site.daemon.send_signal(signal.SIGCONT)
        eventually(lambda: second.texts("boss", "Time is up"))
        second.ask("boss", "timers", "You have no timers.")
        assert [len(second.texts("boss", each)) for each in ("Timer set", "Time is up", "no lists", "no timers")] == [
            1
        ] * 4
        assert "pigeon: connected as pigeon" in second.site.cli("channels").stdout


def test_what_is_said_while_redis_is_down_is_answered_once(new_site, tmp_path):
    loft = Loft(tmp_path)
    with RedisServer(tmp_path / "redis", "--appendonly", "yes", "--appendfsync", "always") as server:
        town = Town(new_site(loft.env(owners="boss") | {"INTENTD_REDIS_URL": server.url}).up(), loft)
        town.ask("boss", "my lists", "You have no lists.")
        server.kill()
        town.say("boss", "set a timer for 1 hour")
        eventually(lambda: "out of reach of Redis" in town.site.daemon.output.read_text())
        server.start()
        town.ask("boss", "timers", "You have 1 timer")
        assert len(town.texts("boss", "Timer set")) == 1


def test_a_token_is_tried_before_it_is_saved(new_site, tmp_path):
    loft = Loft(tmp_path)
    site = new_site(loft.installed)
    site.home.settings.write_text("# mine\nport = 0\n")
    refused = site.cli("channels", "add", "pigeon", stdin=f"wrong-token\n{tmp_path}\n")
    assert refused.returncode == 1 and "nothing was saved. The loft refused" in refused.stderr
    assert "pigeon" not in site.home.settings.read_text()
    added = site.cli(
        "channels", "add", "pigeon", "--set", f"loft={tmp_path}", "--set", "users=ann, bo", stdin="right-token\n"
    )
    assert "Ask at the loft" in added.stdout and "Connected as pigeon" in added.stdout
    assert (
        site.home.settings.read_text().startswith("# mine") and stat.S_IMODE(site.home.settings.stat().st_mode) == 0o600
    )
    town = Town(site.up(), loft)
    town.ask("anyone", "hello", "I do not know you")
    town.ask("bo", "timers", "You have no timers.")
    assert "once for each key" in site.cli("channels", "add", "pigeon", "--set", "users=a", "--set", "users=b").stderr
    assert "Did you mean 'pigeon'?" in site.cli("channels", "add", "pidgeon").stderr


def test_a_refused_token_shows_in_the_status_and_a_wrong_key_stops_the_start(new_site, tmp_path):
    loft = Loft(tmp_path)
    site = new_site(loft.env(token="stale-token")).up()
    eventually(lambda: "The channel pigeon is refused. The loft refused the token." in site.cli("status").stdout)
    assert "'user' is unknown. Did you mean 'users'?" in new_site(loft.env(user="x")).cli("up").stderr
