import asyncio
import json
import os
import signal
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import psutil
import pytest

from intents import NotSentError
from runtime.home import Home
from runtime.mcp import server as servers
from runtime.settings import McpServer
from tests.support import mcp_server
from tests.support.model_server import Say
from tests.support.servers import free_port
from tests.support.site import Site, eventually, outputs, task

SMALL = mcp_server.__file__
WITH_SDK = str(Path(SMALL).with_name("mcp_sdk_server.py"))
ROLES = """
from intents.named import named_intent
from roles import Role

async def pre(ctx, read):
    return await read(named_intent(ctx.catalogue, "small.echo", text=ctx.text))

def post(text, ctx, data):
    return named_intent(ctx.catalogue, "small.store", text=data["text"], type="note")

keep = Role(name="keep", description="Keep a note", pre=pre, post=post)
lookup = Role(name="lookup", description="Look up", prompt="Look it up.", tools=["small.echo"])
"""


def configure(site, name="small", **more):
    settings = {"command": sys.executable, "args": [SMALL], "read": ["echo", "about", "pic*", "refuse"]} | more
    lines = [f"{key} = {json.dumps(value)}" for key, value in settings.items()]
    site.home.settings.write_text("\n".join([f"[mcp.{name}]", *lines, 'env = {KEY = "own-secret", STUBBORN = "1"}']))
    return site


def noted(folder, key, value=None):
    path = folder / "calls.txt"
    entries = map(json.loads, path.read_text().split("\n")[:-1] if path.exists() else ())
    return [each for each in entries if key in each and value in (None, each[key])]


def status(site):
    return site.http.get("/api/status").json()


def up_and_tried(site):
    """The daemon's start waits only so long for a server."""
    site.up()
    eventually(lambda: "starting" not in status(site)["mcp"].values())
    return site


def has_ended(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.fixture(scope="module")
def small(tmp_path_factory, model_server):
    with Site(tmp_path_factory.mktemp("mcp"), model_server.as_anthropic, probes=False) as site:
        (site.home.roles / "notes.py").write_text(ROLES)
        yield up_and_tried(configure(site))


def test_tools_of_every_page_are_tasks_with_text_structured_and_binary_outputs(small):
    view = small.run(
        task("n", "data.value", value=2),
        task("echo", "small.echo", **{"text": "hi", "type": "a", "max-count": "{{n}}"}),
        task("long", f"small.{mcp_server.LONG}"),
        task("picture", "small.picture"),
        task("again", "small.echo", text="{{picture.files.0.data}}"),
    )
    found = outputs(view)
    assert found["echo"] == {"text": "hi", "type": "a", "max-count": 2} and found["long"] == f"did {mcp_server.LONG}"
    assert (found["picture"]["files"][0]["data"]["size"], found["again"]) == (2, {"text": "+/8="})


def test_wrong_arguments_are_refused_before_anything_runs(small, label):
    tasks = [task("a", "small.store", text=label), task("b", "small.echo", **{"text": "x", "max-count": 0})]
    response = small.http.post("/api/runs", json={"workflow": {"tasks": tasks}})
    assert response.status_code == 422 and "less than the minimum of 1" in response.text
    assert not noted(small.home.path, "arguments", {"text": label})


def test_a_tools_error_fails_its_task_and_shows_no_secret(small):
    view = small.run(task("a", "small.refuse"))
    assert view["status"] == "failed" and "The key *** has expired." in json.dumps(view)


def test_chat_reaches_a_server_through_its_own_role(small, model):
    model.answers("/small", Say(calls=[("small_echo", {"text": "ping", "type_": "b"})]), "It said ping.")
    assert small.chat().say("what does the small one say") == "It said ping."
    router, first, second = model.calls
    assert "/small: Use small: echo, store" in router.system and json.loads(second.last)["type"] == "b"
    echo = next(tool for tool in first.body["tools"] if tool["name"] == "small_echo")
    assert echo["description"] == "One. Two."
    assert echo["input_schema"]["properties"]["max-count"] == {"type": "integer", "minimum": 1}


def test_a_role_reads_a_tool_in_pre_and_returns_one_from_post_but_a_trial_only_reads(small, label):
    trial = json.loads(small.cli("try", f"/keep {label}", "--json", "--no-model").stdout)
    assert trial["intents"] == [{"type": "small.store", "text": label, "type_": "note"}]
    assert [each["tool"] for each in noted(small.home.path, "tool") if label in str(each)] == ["echo"]
    small.chat().say(f"/keep {label}")
    eventually(lambda: noted(small.home.path, "arguments", {"text": label, "type": "note"}))


def test_the_planner_is_offered_the_tools_and_its_plan_runs(small, model, label):
    model.answers({"goal": "Echo", "steps": [{"name": "a", "do": "small.echo", "settings": {"Text": label}}]})
    [run] = small.chat().post("/planning echo it")["runs"]
    assert "small.echo(text, type_?, max-count?)" in model.calls[0].system
    assert outputs(small.finish(run))["a"] == {"text": label}


def test_a_server_gets_its_own_variables_and_none_of_the_daemons(small):
    env = outputs(small.run(task("a", "small.about")))["a"]["env"]
    assert env["KEY"] == "own-secret" and not [name for name in env if name.startswith(("INTENTD", "ANTHROPIC"))]


def test_a_changed_list_of_tools_is_taken_up(small):
    small.run(task("a", "small.grow"))
    eventually(lambda: status(small)["mcp"] == {"small": "running, 9 tools"})
    assert outputs(small.run(task("a", "small.grown"))) == {"a": "did grown"}


def test_a_write_in_flight_when_the_server_dies_is_not_repeated_and_the_server_comes_back(small):
    run = small.start(task("a", "small.die", {"retries": 3}))
    small.until_task(run, "a", "uncertain")
    assert outputs(small.run(task("a", "small.echo", text="back"))) == {"a": {"text": "back"}}
    assert len(noted(small.home.path, "tool", "die")) == 1


def test_a_server_that_cannot_start_stops_nothing_is_tried_again_and_never_outlives_the_daemon(new_site):
    site = configure(new_site(probes=False))
    folder = site.home.path
    (site.home.roles / "notes.py").write_text(ROLES + 'typo = Role(name="typo", description="d", tools=["small.eco"])')
    (folder / "out-of-order").touch()
    up_and_tried(site)
    assert "Cannot log in with ***." in site.cli("status").stdout and "lookup" in status(site)["roles"]
    assert "intentd status" in site.chat().say("/keep this") and "own-secret" not in site.home.log.read_text()

    (folder / "out-of-order").unlink()
    eventually(lambda: status(site)["mcp"] == {"small": "running, 8 tools"})
    eventually(lambda: "Did you mean 'small.echo'?" in str(status(site)["warnings"]))
    os.kill(noted(folder, "started")[0]["started"], signal.SIGKILL)
    pid = eventually(lambda: noted(folder, "started")[1:])[0]["started"]  # with no call to prompt it
    eventually(lambda: status(site)["mcp"]["small"] != "down")
    site.daemon.kill()
    eventually(lambda: has_ended(pid))

    (folder / "out-of-order").touch()
    run = site.up().start(task("a", "small.store", text="later"))  # its tools are remembered
    (folder / "out-of-order").unlink()
    assert outputs(site.finish(run)) == {"a": "did store"}
    site.daemon.terminate()
    assert site.daemon.wait(30) == 0
    eventually(lambda: has_ended(noted(folder, "started")[-1]["started"]))


def test_the_library_is_not_imported_unless_a_server_is_configured():
    code = "import sys, runtime.daemon, runtime.dry_run; print({'mcp', 'jsonschema'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


@pytest.fixture
def port():
    return free_port()


@contextmanager
def listening(script, port, folder):
    with subprocess.Popen([sys.executable, script, str(port)], cwd=folder, stderr=subprocess.DEVNULL) as process:
        try:
            eventually(lambda: any(each.status == "LISTEN" for each in psutil.Process(process.pid).net_connections()))
            yield
        finally:
            process.kill()


def over_http(port, folder, token="the-right-token"):
    settings = McpServer(url=f"http://127.0.0.1:{port}/mcp", headers={"Authorization": f"Bearer {token}"})
    return servers.Server("far", settings, Home(folder))


async def test_over_http_a_write_is_sent_again_only_if_it_surely_did_not_arrive(port, tmp_path, monkeypatch):
    server = over_http(port, tmp_path)
    async with servers.running([server]):
        with listening(SMALL, port, tmp_path):
            await server.call("store", {"text": "first"}, "write")
        with listening(SMALL, port, tmp_path):
            await server.call("store", {"text": "in a session that it has forgotten"}, "write")
            with pytest.raises(servers.OutcomeUnknownError):
                await server.call("die", {}, "write")
        with listening(SMALL, port, tmp_path):
            await server.call("store", {"text": "third"}, "write")
        monkeypatch.setattr(servers, "WAIT_SECONDS", 0.5)
        with pytest.raises(NotSentError):
            await server.call("store", {"text": "to nobody"}, "write")
    assert [each["tool"] for each in noted(tmp_path, "tool")] == ["store", "store", "die", "store"]


async def test_an_http_status_tells_whether_a_call_may_have_run(port, tmp_path):
    server = over_http(port, tmp_path)
    with listening(SMALL, port, tmp_path):
        async with servers.running([server]):
            calls = [server.call("store", {"status": status}, "write") for status in (429, 504, 403)]
            busy, timed_out, forbidden = await asyncio.gather(*calls, return_exceptions=True)
    assert (type(busy), busy.retry_after) == (NotSentError, 7)
    assert type(timed_out) is servers.OutcomeUnknownError and "HTTP 504" in str(timed_out)
    assert forbidden["isError"] and "HTTP 403" in forbidden["content"][0]["text"]
    assert len(noted(tmp_path, "refused")) == 3


async def test_a_refused_token_and_a_missing_program_are_named(port, tmp_path):
    both = [over_http(port, tmp_path, "a-wrong-token"), servers.Server("x", McpServer(command="./no"), Home(tmp_path))]
    with listening(SMALL, port, tmp_path):
        async with servers.running(both):
            await servers.until_listed(both)
    assert "HTTP 401" in both[0].trouble and "./no cannot be run: No such file" in both[1].trouble


def test_a_server_of_the_newest_protocol_works_and_may_be_named_like_a_built_in_role(port, new_site, tmp_path):
    with listening(WITH_SDK, port, tmp_path):
        site = new_site(probes=False)
        site.home.settings.write_text(f'[mcp.timer]\nurl = "http://127.0.0.1:{port}/mcp"')
        view = up_and_tried(site).run(task("a", "timer.add", a=1, b=2), task("b", "timer.grow"))
        assert outputs(view)["a"] == {"result": 3} and {"timer", "timer-mcp"} <= set(status(site)["roles"])
        eventually(lambda: status(site)["mcp"] == {"timer": "running, 3 tools"})


@pytest.mark.slow
def test_the_reference_filesystem_server_works_and_is_restarted_after_kill_9(new_site, tmp_path):
    command = os.environ.get("TEST_MCP_FILESYSTEM")
    assert command, "Set TEST_MCP_FILESYSTEM to the server's program, as .ci/run does."
    site = configure(new_site(probes=False), "disk", command=command, args=[str(tmp_path)], read=["read_*"])
    up_and_tried(site)
    note, picture = str(tmp_path / "note.txt"), tmp_path / "dot.png"
    picture.write_bytes(b"\x89PNG")
    assert site.run(task("a", "disk.write_file", path=note, content="héllo"))["status"] == "succeeded"
    assert "Access denied" in json.dumps(site.run(task("a", "disk.read_text_file", path=str(site.home.settings))))

    def server():
        children = psutil.Process(site.daemon.pid).children(recursive=True)
        [pid] = [each.pid for each in children if not has_ended(each.pid) and command in each.cmdline()]
        return pid

    os.kill(first := server(), signal.SIGKILL)
    view = site.run(task("a", "disk.read_text_file", path=note), task("b", "disk.read_media_file", path=str(picture)))
    assert outputs(view)["a"] == {"content": "héllo"} and outputs(view)["b"]["files"][0]["data"]["size"] == 4
    second = server()
    assert second != first and not status(site)["warnings"]
    site.cli("down")
    eventually(lambda: has_ended(second))
