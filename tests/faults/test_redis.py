"""A Redis that stops, forgets its scripts, loses replies or fills up."""

import json
import signal
import subprocess
import time

import pytest

from tests.support.servers import FlakyProxy, RedisServer
from tests.support.site import after, eventually, task


@pytest.fixture
def server(tmp_path):
    with RedisServer(tmp_path / "redis") as server:
        yield server


def chain(length, **args):
    names = [f"t{index}" for index in range(length)]
    return [task(name, "probe.write", label=name, **args) for name in names], after(*names)


@pytest.mark.parametrize("seconds", [10, pytest.param(30, marks=pytest.mark.slow)])
def test_a_graph_finishes_after_an_outage_and_nothing_runs_twice(new_site, server, seconds):
    site = new_site({"INTENTD_REDIS_URL": server.url}).up()
    site.worker()
    tasks, edges = chain(3, until="go")
    run = site.start(*tasks, task("long", "probe.write", label="long", until="later"), dependencies=edges)
    eventually(lambda: site.marks("t0") and site.marks("long"))
    server.kill()
    (site.home.path / "go").touch()
    back_at = time.monotonic() + seconds
    assert site.http.get("/health").status_code == 503
    assert site.http.post("/api/messages?wait=false", json={"text": "timers", "conversation": "c"}).status_code == 503
    time.sleep(max(back_at - time.monotonic(), 0))
    server.start()
    site.until_task(run, "t2", "succeeded")
    time.sleep(4)
    (site.home.path / "later").touch()
    assert site.finish(run)["status"] == "succeeded"
    assert [len(site.marks(name)) for name in ("t0", "t1", "t2", "long")] == [1] * 4
    assert site.http.get("/api/conversations/c/messages").json() == {"messages": []}


def test_a_script_whose_reply_is_lost_gives_its_first_answer_again(new_site, server):
    with FlakyProxy(server.port) as proxy:
        site = new_site({"INTENTD_REDIS_URL": proxy.url}).up()
        tasks, edges = chain(2)
        message = "/do " + json.dumps([{"type": "workflow", "tasks": tasks, "dependencies": edges}])
        requests = [b"", b'"enqueue"', b"start_run", b"begun", b"end_node", b"end_run"]  # the first loads the scripts
        for times, request in enumerate(requests, 1):
            chat = site.chat()
            proxy.lose_reply_to(request)
            chat.say(message)
            chat.hears("Finished")
            eventually(lambda: proxy.replies_lost == times - 1)  # noqa: B023
            assert (len(chat.messages()), len(site.marks("t0")), len(site.marks("t1"))) == (3, times, times)


def test_an_emptied_script_cache_and_dropped_connections_go_unnoticed(new_site, server):
    chat = new_site({"INTENTD_REDIS_URL": server.url}).up().chat()
    for command in (("FUNCTION", "FLUSH"), ("CLIENT", "KILL", "TYPE", "normal"), ("CLIENT", "KILL", "TYPE", "pubsub")):
        server.call(*command)
        assert chat.say("set a timer for 1 hour").startswith("✓")
    assert chat.say("timers").startswith("You have 3 timers")


def test_at_maxmemory_new_work_is_refused_and_finished_work_is_recorded(new_site, server):
    site = new_site({"INTENTD_REDIS_URL": server.url}).up()
    chat, run = site.chat(), site.start(task("w", "probe.write", label="w", until="go"))
    eventually(lambda: site.marks("w"))
    server.call("CONFIG", "SET", "maxmemory", 1)
    refused = site.http.post("/api/messages", json={"text": "set a timer for 1 hour", "conversation": chat.id})
    assert refused.status_code == 503 and "✓" not in refused.text
    assert "reached maxmemory" in site.cli("status").stdout
    (site.home.path / "go").touch()
    assert site.finish(run)["status"] == "succeeded"
    server.call("CONFIG", "SET", "maxmemory", 0)
    assert (chat.messages(), chat.say("timers")) == ([], "You have no timers.")


@pytest.mark.slow
def test_on_a_full_disk_nothing_is_acknowledged_that_was_not_stored(new_site):
    site = new_site()
    data = site.home.path / "data"
    data.mkdir()
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=4m", "tmpfs", data], check=True)
    try:
        chat = site.up().chat()
        (data / "ballast").write_bytes(bytes(3_900_000))
        body, acknowledged = {"conversation": chat.id}, []
        for number in range(100):
            text = f"/help {number} " + "x" * 20_000
            if site.http.post("/api/messages?wait=false", json=body | {"text": text}).status_code != 202:
                break
            acknowledged.append(text)
        assert 0 < len(acknowledged) < 100
        (data / "ballast").unlink()
        assert chat.say("timers") == "You have no timers."
        asked = [message["text"] for message in chat.messages() if message["sender"] == "user"]
        assert asked[: len(acknowledged)] == acknowledged and len(chat.heard()) == len(asked)
    finally:
        subprocess.run(["umount", "--lazy", data], check=True)


def test_a_server_that_may_lose_work_is_warned_about(new_site, tmp_path):
    with RedisServer(tmp_path, "--appendfsync", "everysec", "--maxmemory-policy", "allkeys-lru") as server:
        site = new_site({"INTENTD_REDIS_URL": server.url}).up()
        eventually(lambda: "daemon ready" in site.daemon.output.read_text())
        for text in (site.daemon.output.read_text(), site.cli("status").stdout):
            assert "appendfsync everysec" in text and "allkeys-lru" in text


def test_ended_work_expires_and_unfinished_work_never_does(new_site):
    moment = str(1 / 86400)
    site = new_site({"INTENTD_RETENTION_DAYS": moment, "INTENTD_HISTORY_DAYS": moment}).up()
    chat, redis = site.chat(), site.redis()
    waiting = site.start(
        task("odd", "probe.odd"),
        task("q", "ask", question="{{odd.price}}?", choices=["fine"]),
        task("m", "probe.measure", data="{{odd.raw}}"),
        conversation=chat.id,
        dependencies=after("q", "m"),
    )
    assert chat.say("/status")  # its journal is first written by the commit that ends it
    chat.say("set a timer")
    site.run(
        task("big", "probe.odd", kind="big"),
        task("w", "probe.write", {"each": [1, 2]}),
        task("bad", "probe.write", label="x", fails=1),
        conversation="other",
    )
    site.http.post(f"/api/runs/{site.start(task('slow', 'probe.write', sleep=60))}/cancel")
    time.sleep(2.5)
    chat.say("fine")
    assert site.finish(waiting)["tasks"]["m"]["output"] == [255, 0]
    assert chat.say("1 second").startswith("✓ Timer set")
    lasting = (
        "intentd:format",
        "intentd:metrics",
        "intentd:addresses",
        "intentd:users",
        "intentd:worker",
        "intentd:answers:",
        "intentd:runs:ended",
    )
    lasting += ("intentd:audit",)  # bounded by its length
    eventually(lambda: not [key for key in redis.keys() if not key.startswith(lasting)])  # noqa: SIM118
    assert redis.zcard("intentd:runs:ended") == 1


def test_a_worker_that_was_given_up_enrols_again_even_if_the_news_is_lost(new_site, tmp_path):
    with RedisServer(tmp_path) as server, FlakyProxy(server.port) as proxy:
        site = new_site({"INTENTD_REDIS_URL": server.url}).up("--no-worker")
        sleeper, other = site.worker(env={"INTENTD_REDIS_URL": proxy.url}), site.worker()
        eventually(lambda: server.call("ZCARD", "intentd:workers") == 2)
        sleeper.send_signal(signal.SIGSTOP)
        eventually(lambda: server.call("ZCARD", "intentd:workers") == 1)
        other.kill()
        proxy.lose_reply_to(b"_renew")
        sleeper.send_signal(signal.SIGCONT)
        chat = site.chat()
        chat.post("timers", wait=False)
        chat.hears("You have no timers.")
        assert proxy.replies_lost == 1
