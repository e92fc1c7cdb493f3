"""Schedules are given as data here, with intervals far shorter than anyone would ask for."""

import json
import re
import time
from datetime import UTC, datetime, timedelta

import pytest

from intents.origin import Origin
from intents.schedules import Scheduled
from runtime.schedules.records import Stored
from tests.support.site import eventually, task


def schedule(chat, **fields):
    reply = chat.say("/do " + json.dumps([{"type": "schedule", **fields}]))
    assert reply.startswith("✓"), reply
    return re.search(r"id (\w+)", reply)[1]


def perform(chat, intent, **args):
    view = chat.site.run(task("a", intent, **args), user=chat.user)
    assert view["status"] == "succeeded", view
    return view["tasks"]["a"]["output"]


def waiting(chat):
    return perform(chat, "schedule.list")["schedules"]


def probing(label, name="job", **args):
    return {"name": name, "tasks": [task("a", "probe.read", label=label, **args)]}


def test_what_came_due_during_downtime_is_delivered_once_and_marked_late(new_site):
    site = new_site().up("--no-worker")
    worker, chat = site.worker(), site.chat()
    schedule(chat, kind="reminder", text="once", seconds=3)
    hourly = schedule(chat, kind="reminder", text="often", seconds=3, repeat={"seconds": 3600})
    schedule(chat, kind="reminder", text="backlog", seconds=3, repeat={"seconds": 0.5}, times=2)
    worker.kill()
    time.sleep(8.5)
    site.worker()
    eventually(lambda: len(chat.heard("⏰")) == 4)
    assert [
        bool(re.search(r"\n\(This is late: it was due at \d\d:\d\d", each)) for each in chat.heard("⏰ Reminder: o")
    ] == [True] * 2
    assert ["late" in each for each in chat.heard("⏰ Reminder: backlog")] == [True, False]
    assert [each["id"] for each in waiting(chat)] == [hourly]


def test_a_series_passes_over_what_is_skipped_and_reports_its_last_time(chat):
    first = datetime.now().astimezone() + timedelta(seconds=8)
    times = [(first + timedelta(seconds=later)).isoformat() for later in (0, 1, 600, 601)]
    fields = {"kind": "task", "text": "my time zone", "at": times[0], "repeat": {"seconds": 300}, "until": times[3]}
    series = schedule(chat, **fields)
    perform(chat, "schedule.change", id=series, action="skip", between=times[1::2])
    assert "Your time zone is" in chat.hears("⏰")
    assert waiting(chat) == []


def test_four_workers_and_a_hundred_ticks_give_a_hundred_effects(new_site, label):
    site = new_site().up()
    for _ in range(3):
        site.worker()
    chat = site.chat()
    schedule(chat, workflow=probing(label), repeat={"seconds": 0.05}, times=100)
    eventually(lambda: not waiting(chat) and not site.http.get("/api/status").json()["active_runs"], 120)
    assert len(site.marks(label)) == len({mark["key"] for mark in site.marks(label)}) == 100


def test_a_reminders_own_text_is_only_delivered(chat, model):
    schedule(chat, kind="reminder", text="remind me to stretch in a minute", seconds=0.1)
    assert chat.hears("⏰") == "⏰ Reminder: remind me to stretch in a minute"
    assert (waiting(chat), model.calls) == ([], [])


def test_two_schedules_at_one_instant_each_run_once_though_one_lists_schedules(chat, label):
    at = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(time.time() + 3))
    daily = {"at": at, "repeat": {"seconds": 86400}}
    schedule(chat, workflow={"name": "listing", "tasks": [task("a", "schedule.list")]}, **daily)
    schedule(chat, workflow=probing(label, value="done"), **daily)
    eventually(lambda: len(chat.heard("⏰")) == 2)
    assert (len(chat.site.marks(label)), len(chat.heard("⏰ listing")), len(waiting(chat))) == (1, 1, 2)


def test_a_watch_speaks_only_when_its_result_changes(chat, model):
    model.answers("red", "red", "red", "green", "green")
    schedule(chat, kind="watch", name="light", role="conversation", text="?", repeat={"seconds": 0.1}, times=5)

    def statuses():  # of its own runs only, as other tests leave theirs waiting
        runs = chat.site.http.get("/api/runs", params={"limit": 1000}).json()["runs"]
        return [run["status"] for run in runs if run["name"] == "light"]

    eventually(lambda: statuses() == ["succeeded"] * 5)
    assert len(model.calls) == 5
    assert chat.heard("⏰") == ["⏰ light has changed:\n\ngreen"]


def test_a_schedule_never_overlaps_itself_and_knows_its_last_success(chat, label):
    workflow = probing(label, sleep=0.3, value="{{input.since}}")
    schedule(chat, workflow=workflow, repeat={"seconds": 0.05}, times=3)
    eventually(lambda: len(chat.site.marks(f"{label}.end")) == 3)
    starts, ends = chat.site.marks(label), chat.site.marks(f"{label}.end")
    assert all(start["at"] > end["at"] for start, end in zip(starts[1:], ends, strict=False))
    since = [mark["value"] for mark in starts]
    assert since[0].startswith("1970") and since == sorted(set(since))


def test_the_last_time_of_a_series_waits_for_the_run_before_it(chat, label):
    first = datetime.now().astimezone() + timedelta(seconds=3)
    last = first + timedelta(seconds=3)
    times = {"at": first.isoformat(), "until": last.isoformat(), "repeat": {"seconds": 3}}
    schedule(chat, workflow=probing(label, until=label, value="done"), **times)
    eventually(lambda: datetime.fromisoformat(waiting(chat)[0]["due"]) > last)
    (chat.site.home.path / label).touch()
    eventually(lambda: len(chat.heard("⏰")) == 2)
    assert (len(chat.site.marks(label)), waiting(chat)) == (2, [])


@pytest.mark.parametrize("microsecond", [0, 1, 499, 500, 123_400, 999_499, 999_999])
def test_a_time_that_fires_on_its_very_millisecond_does_not_come_again(microsecond):
    due = datetime(2030, 1, 1, 9, 0, 0, microsecond, UTC)
    fields = {"id": "a", "kind": "reminder", "name": "", "text": "", "seconds": None, "repeat": {"seconds": 300}}
    origin = Origin(user="ann", conversation="desk", request_id="r", zone="Europe/Paris")
    stored = Stored(schedule=Scheduled(due=due, **fields), start=due, origin=origin, outside=False)
    assert stored.next_after(stored.fired_at(stored.due_ms)) == due + timedelta(seconds=300)


def test_three_failures_pause_a_schedule_with_one_notice(chat, label):
    job = schedule(chat, workflow=probing(label, fails=3, value="fine"), repeat={"seconds": 0.1})
    assert "failure 3" in chat.hears("failed 3 times in a row")
    time.sleep(0.4)
    assert (len(chat.site.marks(label)), len(chat.heard()), waiting(chat)[0]["paused"]) == (3, 2, True)
    perform(chat, "schedule.change", id=job, action="resume")
    chat.hears("fine")
    perform(chat, "schedule.cancel", ids=[job])


def test_nothing_fires_after_the_receipt_of_its_cancellation(site, label):
    for round_number in range(8):
        chat = site.chat(label)
        what = {"workflow": probing(label, value="tick")} if round_number % 2 else {"kind": "reminder", "text": "tick"}
        job = schedule(chat, repeat={"seconds": 0.05}, **what)
        chat.hears("⏰")
        time.sleep(0.007 * round_number)
        chat.say("/do " + json.dumps([{"type": "schedule.cancel", "ids": [job]}]))
        time.sleep(0.2)
        assert chat.heard()[-1].startswith("✓ Cancelled")


def test_a_paused_timer_keeps_what_it_had_left(chat):
    timer = schedule(chat, seconds=600)
    perform(chat, "schedule.change", id=timer, action="pause")
    perform(chat, "schedule.change", id=timer, action="extend", seconds=-590)
    assert re.search(r"paused with (10|\d) seconds left", chat.say("timers"))
    perform(chat, "schedule.change", id=timer, action="extend", seconds=60)
    assert not perform(chat, "schedule.change", id=timer, action="resume")["paused"]
    assert re.search(r"1 minute( \d+ seconds?)? left", chat.say("timers"))


def test_status_shows_what_the_user_has_going(site, chat, label):
    run = site.start(task("a", "probe.read", until=label), name="slow", conversation=chat.id, user=chat.user)
    schedule(chat, seconds=600)
    status = chat.say("/status")
    assert f'"slow" (run {run}) is running: 0 of 1 task ended.' in status and "1 schedule in all" in status
    assert "worker" not in status and "1 worker" in site.chat().say("/status")
    (site.home.path / label).touch()


def test_a_time_near_an_end_of_the_calendar_is_refused(chat):
    daily = {"rule": "FREQ=DAILY;BYHOUR=9"}
    kept = schedule(chat, kind="reminder", text="water", repeat=daily)
    for far in ("9999-12-31T23:59:59-23:00", "9000-01-01T00:00:00Z", "0001-01-01T00:00:00+23:00"):
        tasks = task("a", "schedule", at=far), task("b", "schedule", repeat=daily, until=far)
        assert all(
            "years from now" in each["error"] for each in chat.site.run(*tasks, user=chat.user)["tasks"].values()
        )
        skip = {"type": "schedule.change", "id": kept, "action": "skip", "between": [waiting(chat)[0]["due"], far]}
        refusal = chat.site.signed_in(chat.user).post("/api/intents", json={"intent": skip})
        assert refusal.status_code == 422 and "years from now" in refusal.text
    assert [each["skipped"] for each in waiting(chat)] == [[]]
