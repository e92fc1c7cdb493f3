"""`intentd doctor`, against real processes and the stand-ins."""

import json
import signal
import socket
import sys
from pathlib import Path

from tests.channels.telegram_server import SECRET, TOKEN, BotApi
from tests.setting_up.conftest import KEY
from tests.support import hubspot_server, mcp_server
from tests.support.servers import RedisServer
from tests.support.site import eventually, task


def doctor(site, **env):
    """The texts by level, each with its check's name before it."""
    done = site.cli("doctor", "--json", env=env)
    assert done.stdout, done.stderr
    assert not any(each in done.stdout + done.stderr for each in (KEY, SECRET, hubspot_server.KEY, "pass-of-redis"))
    report, found = json.loads(done.stdout), {"ok": [], "note": [], "fault": []}
    for each in report["findings"]:
        print(each["level"], line := f"{each['check']}: {each['text']}")
        found[each["level"]].append(line)
    assert report["faults"] == len(found["fault"]) and done.returncode == bool(found["fault"])
    return found


def has(lines, *words):
    return any(all(word in line for word in words) for line in lines)


def write(site, text):
    site.home.settings.touch(mode=0o600)
    site.home.settings.write_text(text)


def files_of(site):
    """But for the one that the stand-in MCP server keeps."""
    return {path: path.stat().st_mtime_ns for path in site.home.path.rglob("*") if path.name != "calls.txt"}


def test_a_home_that_does_not_exist_has_no_fault_and_is_not_made(new_site, tmp_path):
    done = new_site().cli("doctor", env={"INTENTD_HOME": str(tmp_path / "none")})
    assert done.returncode == 0 and done.stdout.endswith("No faults.\n") and not (tmp_path / "none").exists()
    assert has(done.stdout.splitlines(), "note  model", "intentd init")


def test_with_no_daemon_each_fault_is_named_with_its_fix_and_nothing_changes(new_site, models, tmp_path):
    with (
        BotApi() as api,
        RedisServer(tmp_path, "--appendfsync", "everysec") as redis,
        socket.create_server(("127.0.0.1", 0)) as taken,
    ):
        site = new_site({"INTENTD_PORT": "", "INTENTD_MODLE": "x", "INTENTD_CHROMIUM": "no-such-program"}, probes=False)
        write(
            site,
            f"""
            redis_url = "{redis.url}"
            port = {taken.getsockname()[1]}
            model_url = "{models.url}/v1"
            model = "small"
            strong_model = "huge"
            model_api_key = "{KEY}"
            channels.telegram = {{token = "1:{SECRET}", server = "{api.url}"}}
            channels.matrix = {{tokn = "{SECRET}", homeserver = "http://127.0.0.1:1"}}
            mcp.gone = {{command = "no-such-program"}}
            mcp.small = {{command = "{sys.executable}", args = ["{Path(mcp_server.__file__)}"]}}
            """,
        )
        site.home.settings.chmod(0o644)
        (site.home.roles / "broken.py").write_text("print('loading')\nimport no_such_module")
        (site.home.skills / "odd").mkdir(parents=True)
        (site.home.skills / "odd" / "SKILL.md").write_text("---\nname: [\n---\nText")
        before = files_of(site)
        found = doctor(site)
        assert files_of(site) == before and redis.call("DBSIZE") == 0
    expected = [
        ("home:", f"chmod 600 {site.home.settings}"),
        ("settings:", "intentd.toml", "[channels.matrix]", "Did you mean 'token'?"),
        ("port:", "in use", f"'port' in {site.home.settings}"),
        ("redis:", "everysec", "Set always"),
        ("model: huge", "404", "'strong_model'"),
        ("channel: telegram", "refused", "intentd channels add telegram"),
        ("roles:", "broken.py, line 2", "Correct the file"),
        ("roles:", "SKILL.md"),
        ("mcp:", "no-such-program", "[mcp.gone]"),
        ("browser:", "Install Chromium"),
    ]
    assert [words for words in expected if not has(found["fault"], *words)] == []
    assert len(found["fault"]) == len(expected)
    assert has(found["ok"], "model: small", "answers") and has(found["ok"], "mcp: small is running")
    assert has(found["note"], "Did you mean INTENTD_MODEL?")


def test_a_running_daemon_keeps_its_channel_and_nothing_is_sent_or_marked(new_site, models):
    with BotApi() as api, hubspot_server.HubSpotServer() as hubspot:
        site = new_site(hubspot.as_service | {"INTENTD_BREAKER": '{"failures": 1}'}, probes=False)
        write(site, f'[channels.telegram]\ntoken = "{TOKEN}"\nserver = "{api.url}"')
        site.up().connect("hubspot", {"token": hubspot_server.KEY})
        eventually(lambda: site.http.get("/api/status").json()["channels"]["telegram"]["state"] == "connected")
        calls = dict(api.calls)
        found = doctor(site)
        assert not found["fault"] and api.calls.keys() == calls.keys()
        assert all(api.calls[name] == count for name, count in calls.items() if name.lower() != "getupdates")
        for words in ("telegram is connected as", "hubspot for owner is connected", "1 worker", "syncs every write"):
            assert has(found["ok"], words)

        hubspot.key = "another"
        site.start(task("a", "data.value", {"queue": "gpu"}, value=1))
        site.run(task("a", "weather.forecast", {"retries": 0}, place="Oslo"))
        found = doctor(site, **models.as_anthropic)
        assert has(found["fault"], "connection: hubspot", "refused", "`intentd connect hubspot`")
        assert has(found["fault"], "queue:", "`intentd worker --queue gpu`")
        assert has(found["fault"], "breaker:", "weather", "intentd logs")
        assert has(found["fault"], "model:", "refused the API key", "intentd init")
        assert has(found["note"], "differ from this shell's (models)")
        assert not site.http.get("/api/connections").json()["connections"][0]["expired"]

        site.run(task("a", "hubspot.contacts"))
        write(site, "port = ")
        found = doctor(site)
        assert has(found["fault"], "settings:", "not valid TOML", 'key = "text"')
        assert has(found["fault"], "connection:", "has expired", "`intentd connect hubspot`")


def test_a_daemon_without_workers_or_that_hangs_is_a_fault(new_site):
    site = new_site(probes=False).up("--no-worker")
    write(site, "session_days = 3")
    found = doctor(site)
    assert found["fault"] == ["workers: No worker is running. Start one with `intentd worker`."]
    assert has(found["note"], "has changed since it started", "intentd down")
    site.daemon.send_signal(signal.SIGSTOP)
    assert has(doctor(site)["fault"], "daemon:", "does not answer", str(site.daemon.pid))


def test_what_never_answers_is_given_up_on(new_site):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        host = f"127.0.0.1:{silent.getsockname()[1]}"
        env = {"INTENTD_REDIS_URL": f"redis://:pass-of-redis@{host}", "INTENTD_MODEL_URL": f"http://me:{KEY}@{host}"}
        site = new_site(env | {"INTENTD_MODEL": "any"}, probes=False)
        (site.home.roles / "stuck.py").write_text("import time\ntime.sleep(600)")
        faults = doctor(site)["fault"]
    assert has(faults, "redis:", "correct INTENTD_REDIS_URL") and has(faults, "model:", "no answer")
    assert has(faults, "roles:", "waits while it is imported")
