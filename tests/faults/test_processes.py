"""Workers and daemons that are killed, frozen, blocked or told to stop."""

import json
import os
import signal
import threading
import time

import psutil
import pytest

from tests.support.model_server import Say
from tests.support.site import after, eventually, outputs, statuses, task


def release(site, name):
    (site.home.path / name).touch()


def holder(site, label, times=1):
    return eventually(lambda: site.marks(label)[times - 1 :])[0]["pid"]


def test_another_worker_takes_over_a_task_with_a_one_hour_timeout(new_site):
    site = new_site().up("--no-worker")
    site.worker(), site.worker()
    tasks = (
        task("done", "probe.write", label="done"),
        task("long", "probe.read", {"timeout": 3600}, label="long", until="go"),
    )
    run = site.start(*tasks, dependencies=after("done", "long"))
    os.kill(holder(site, "long"), signal.SIGKILL)
    assert holder(site, "long", 2) != holder(site, "long")
    release(site, "go")
    assert (site.finish(run)["status"], len(site.marks("done"))) == ("succeeded", 1)


def test_a_restarted_daemon_finds_its_server_and_takes_back_its_jobs_before_their_leases_end(new_site):
    site = new_site().up()
    run, server = site.start(task("t", "probe.read", label="t", until="go")), site.redis().info()["process_id"]
    holder(site, "t")
    site.daemon.kill()
    site.daemon.wait()
    site.redis().zadd("intentd:leases", {f"task:{run}:t": (time.time() + 3600) * 1000})
    release(site, "go")
    assert site.up().finish(run)["status"] == "succeeded"
    assert site.redis().info()["process_id"] == server


def test_a_killed_embedded_server_is_started_again_with_its_data(new_site):
    site = new_site().up()
    chat = site.chat()
    chat.say("set a timer for 1 hour")
    os.kill(site.redis().info()["process_id"], signal.SIGKILL)
    assert chat.say("timers").startswith("You have 1 timer")


def test_a_timer_that_came_due_during_downtime_fires_once_marked_late(new_site):
    site = new_site().up()
    chat = site.chat()
    chat.say("set a timer for 3 seconds")
    site.daemon.kill()
    time.sleep(8.5)
    site.up()
    assert "This is late: it was due at" in chat.hears("⏰")
    assert len(chat.heard("⏰")) == 1


def test_a_frozen_worker_cannot_commit(new_site, model):
    site = new_site(model.as_openai).up("--no-worker")
    frozen, chat = site.worker(), site.chat()
    model.answers(Say("From the frozen worker.", until=(is_frozen := threading.Event())), "From the other.")
    chat.post("hello", wait=False)
    eventually(lambda: model.calls)
    frozen.send_signal(signal.SIGSTOP)
    is_frozen.set()
    other = site.worker()
    chat.hears("From the other.")
    frozen.send_signal(signal.SIGCONT)
    eventually(lambda: "taken over" in frozen.output.read_text())
    other.kill()
    assert chat.say("/help").startswith("Say what")
    assert chat.heard("From") == ["From the other."]


def test_blocking_the_event_loop_does_not_make_healthy_work_run_twice(new_site):
    site = new_site().up("--no-worker")
    site.worker()
    run = site.start(
        task("healthy", "probe.write", label="healthy", until="go"),
        task("rude", "probe.read", label="rude", block=10, value="{{gate}}"),
        task("gate", "probe.read", sleep=0.3),
    )
    holder(site, "rude")
    site.worker()
    eventually(lambda: site.marks("rude.end"))
    release(site, "go")
    assert site.finish(run)["status"] == "succeeded"
    assert (len(site.marks("healthy")), len(site.marks("rude"))) == (1, 1)


def test_sigterm_drains_then_hands_back(new_site):
    site = new_site({"INTENTD_DRAIN_SECONDS": "5"}).up("--no-worker")
    worker = site.worker()
    tasks = [task(name, "probe.read", label=name, until=name) for name in ("short", "long")]
    run = site.start(*tasks, task("next", "data.value", value="{{short}}"))
    holder(site, "short"), holder(site, "long")
    worker.terminate()
    eventually(lambda: "worker draining" in worker.output.read_text())
    release(site, "short")
    assert worker.wait() == 0
    assert statuses(site.view(run)) == {"short": "succeeded", "long": "queued", "next": "queued"}
    assert site.http.get("/api/status").json()["workers"] == []
    release(site, "long")
    site.worker()
    assert (site.finish(run)["status"], len(site.marks("short"))) == ("succeeded", 1)


def keep_restarting(site, done):
    deaths, worker = 0, site.spawn("worker")

    def look():
        nonlocal deaths, worker
        if worker.poll() is not None:
            deaths, worker = deaths + 1, site.spawn("worker")
        return done()

    eventually(look, 150)  # four workers start, and three leases run out
    return deaths


def test_a_task_that_kills_its_worker_three_times_is_set_aside_and_its_neighbour_is_not(new_site):
    site = new_site().up("--no-worker")
    chat = site.chat()
    run = site.start(
        task("bystander", "probe.read", sleep=1), task("killer", "probe.read", label="k", kill=99), conversation=chat.id
    )
    assert keep_restarting(site, lambda: chat.heard("set aside")) == 3
    assert statuses(site.view(run)) == {"bystander": "succeeded", "killer": "failed"}


def test_a_message_that_kills_its_worker_is_set_aside_and_the_next_is_answered(new_site):
    site = new_site().up("--no-worker")
    chat = site.chat()
    chat.post("/broken kill", wait=False), chat.post("timers", wait=False)
    assert keep_restarting(site, lambda: len(chat.heard()) == 2) == 3
    assert "set aside" in chat.heard()[0] and chat.heard()[1] == "You have no timers."


@pytest.mark.parametrize(("where", "choice", "bumps"), [("chat", "retry", 2), ("cli", "retry", 2), ("cli", "skip", 1)])
def test_a_write_killed_before_it_was_recorded_is_uncertain_until_the_user_chooses(new_site, where, choice, bumps):
    site = new_site().up()
    chat = site.chat("ada")
    run = site.start(
        task("bump", "probe.write", {"retries": 5}, label="c", kill=1, value=1),
        task("next", "data.value", value=["{{bump}}"]),
        conversation=chat.id,
        user="ada",
    )
    site.daemon.wait()
    site.up()
    assert "Its outcome is unknown" in chat.hears("Retry it or skip it?")
    assert (site.view(run)["status"], statuses(site.view(run))["bump"], len(site.marks("c"))) == (
        "waiting",
        "uncertain",
        1,
    )
    assert "✓" in (chat.say(choice) if where == "chat" else site.cli("runs", choice, run).stdout)
    assert outputs(site.finish(run))["next"] == [1 if choice == "retry" else None]
    assert len(site.marks("c")) == bumps


def test_killed_inside_a_tool_call_the_conversation_goes_on_and_no_reply_is_paid_for_twice(new_site, model):
    site = new_site(model.as_anthropic).up()
    chat = site.chat()
    model.answers(Say(calls=[("probe_write", {"label": "c", "kill": 1})], thinking=True), "Hi.", "Left it.")
    chat.post("/handy bump", wait=False)
    site.daemon.wait()
    site.up()
    chat.hears("Retry it or skip it?")
    assert chat.say("hi") == "Hi."
    assert chat.say("skip").endswith("unknown.\n\nLeft it.")
    assert (len(model.calls), len(site.marks("c"))) == (3, 1)


def test_four_workers_fire_one_schedule_once_per_tick(new_site):
    site = new_site().up()
    for _ in range(3):
        site.worker()
    chat = site.chat()
    chat.say("/do " + json.dumps([{"type": "schedule", "repeat": {"seconds": 0.05}, "times": 100, "text": "tick"}]))
    eventually(lambda: chat.say("timers") == "You have no timers.")
    assert len(chat.heard("⏰ tick")) == 100


def test_a_task_waits_for_a_worker_that_serves_its_queue_and_status_says_so(new_site):
    site = new_site().up()
    run = site.start(
        task("before", "probe.read"), task("t", "probe.read", {"queue": "gpu"}, label="t", value="{{before}}")
    )
    eventually(lambda: "No worker serves the queue 'gpu'" in site.cli("status").stdout)
    assert statuses(site.view(run))["t"] == "queued"
    gpu = site.worker("--queue", "gpu", "--only")
    assert (site.finish(run)["status"], holder(site, "t")) == ("succeeded", gpu.pid)


def test_a_worker_takes_nothing_that_needs_a_role_or_a_folder_it_lacks(new_site):
    site = new_site().up("--no-worker")
    bare = new_site({"INTENTD_REDIS_URL": f"unix://{site.home.state('redis.sock')}"}, probes=False).worker()
    (site.home.files / "t.csv").write_text("a\n1")
    run = site.start(
        task("plain", "data.value", value=1),
        {"id": "role", "role": "do", "description": '["{{plain}}"]'},
        task("file", "files.read_table", path="t.csv"),
    )
    eventually(lambda: "has the role 'do'" in site.cli("status").stdout)
    assert statuses(site.view(run)) == {"plain": "succeeded", "role": "queued", "file": "queued"}
    site.worker()
    assert site.finish(run)["status"] == "succeeded"
    eventually(
        lambda: all(
            "turns" not in each["queues"]
            for each in site.http.get("/api/status").json()["workers"]
            if each["pid"] == bare.pid
        )
    )
    assert {site.chat().say('/do ["mine"]') for _ in range(10)} == {"mine"}


def test_an_idle_daemon_calls_no_model_and_starts_no_process(new_site, model):
    site = new_site(model.as_openai).up()
    chat = site.chat()
    chat.say("set a timer for 5 seconds")
    chat.hears("⏰")
    assert (model.calls, psutil.Process(site.daemon.pid).children()) == ([], [])
