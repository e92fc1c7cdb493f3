import json
import re
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

import pytest

from tests.support.model_server import Say
from tests.support.site import eventually

ROOT = Path(__file__).parents[2]
GREETING = """\
name: greeting
tasks:
  - {id: who, intent: data.value, args: {value: "{{input.name}}"}}
  - {id: no, intent: data.value, args: {value: [2027-01-02, no, "{{who}}"]}}
"""


def test_run_starts_a_daemon_that_outlives_it_until_down(new_site, tmp_path):
    site, file = new_site(), tmp_path / "greeting.yaml"
    file.write_text(GREETING)
    assert "No daemon is running" in site.cli("send", "hi").stderr
    done = site.cli("run", file, "--input", "name=a=b", "--json")
    assert "keeps running" in done.stderr
    assert json.loads(done.stdout)["tasks"]["no"]["output"] == ["2027-01-02", "no", "a=b"]
    assert "ANTHROPIC_API_KEY" in site.cli("send", "hello").stdout
    assert site.cli("status").returncode == 0
    assert "already running" in site.cli("up").stderr
    assert re.search(r'event="task succeeded".* run=\w+', site.cli("logs").stdout)
    assert site.cli("down").returncode == 0
    assert not site.home.is_locked("redis.lock")
    assert site.cli("status").returncode == 1


def test_a_failed_run_exits_1_and_is_listed_and_shown_as_a_tree(site, tmp_path):
    file = tmp_path / "bad.json"
    file.write_text(
        json.dumps(
            {"name": "Bad", "tasks": [{"id": "t", "each": [{}], "intent": "notify", "args": {"text": "{{item.x}}"}}]}
        )
    )
    done = site.cli("run", file)
    run = re.search(r"run (\w+)", done.stdout)[1]
    assert done.returncode == 1
    assert re.search(rf"{run}  failed .* Bad", site.cli("runs").stdout)
    assert re.search(r"   └─ ✗ \[0\]: failed  at \+\d.* in \d", site.cli("runs", "show", run).stdout)
    assert "already ended" in site.cli("runs", "cancel", run).stderr
    assert "Give a run's id" in site.cli("runs", "show", "").stderr


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.yaml", "tasks:\n  - id: a\n    intent: notify\n    args:\n      text: {{b}}\n", "Put quotes"),
        ("a.yaml", "tasks: []\ntasks: []\n", "given twice"),
        ("a.yaml", "", "is empty"),
        ("a.json", '{"tasks": [],}', "line 1"),
        ("a.yml", GREETING, "missing input {{input.name}}"),
    ],
    ids=range(5),
)
def test_a_bad_workflow_file_is_refused_with_its_cause(site, tmp_path, name, content, cause):
    (tmp_path / name).write_text(content)
    done = site.cli("run", tmp_path / name)
    assert done.returncode == 1 and cause in done.stderr and "Traceback" not in done.stderr


@pytest.mark.parametrize("example", sorted(path.name for path in (ROOT / "examples").glob("*.yaml")))
def test_the_example_workflows_run(site, example):
    (site.home.files / "expenses.csv").write_bytes((ROOT / "examples" / "expenses.csv").read_bytes())
    assert site.cli("run", ROOT / "examples" / example).returncode == 0


def test_a_table_is_read_from_the_files_folder_and_nowhere_else(site):
    (site.home.files / "t.csv").write_bytes("\ufeffa;b\r\n1,5;é\r\n".encode())
    (site.home.files / "old.csv").write_bytes("a\né".encode("cp1252"))
    (site.home.files / "link.csv").symlink_to(site.home.log)
    paths = ["t.csv", "old.csv", "T.csv", "../daemon.log", str(site.home.log), "link.csv"]
    view = site.run(*({"id": f"t{n}", "intent": "files.read_table", "args": {"path": p}} for n, p in enumerate(paths)))
    good, old, misspelt, *outside = view["tasks"].values()
    assert good["output"] == {"rows": [{"a": "1,5", "b": "é"}]}
    assert "'encoding'" in old["error"] and "Did you mean 't.csv'?" in misspelt["error"]
    assert all("outside the files folder" in each["error"] for each in outside)


def test_try_needs_no_daemon_and_answers_line_by_line(new_site):
    site = new_site()
    lines = [
        {"text": "set a timer for 2 hours", "now": "2026-11-01T00:30", "tz": "america/new_york"},
        {"text": "set a timer for 90 seconds"},
        {"text": "tell me a joke"},
        {"text": "hi", "tz": "Mars/Base"},
    ]
    done = site.cli(
        "try",
        "-",
        "--no-model",
        "--now",
        "2027-01-01T09:00",
        "--tz",
        "Asia/Tokyo",
        stdin="\n".join(map(json.dumps, lines)),
    )
    across, plain, unrouted, bad = map(json.loads, done.stdout.splitlines())
    assert across["intents"][0]["due"] == ["2026-11-01T01:30:00-05:00"]
    assert (plain["role"], plain["model_calls"], plain["intents"][0]["due"]) == (
        "timer",
        0,
        ["2027-01-01T09:01:30+09:00"],
    )
    assert (unrouted["role"], unrouted["intents"]) == (None, [])
    assert "no such time zone" in bad["error"]
    assert not site.home.is_locked("redis.lock")


def test_try_changes_nothing_even_through_tools(site, model, label):
    model.answers(Say(calls=[("probe_write", {"label": label}), ("schedule", {"seconds": 60, "name": label})]), "Fine.")
    trial = json.loads(site.cli("try", "/handy go", "--json").stdout)
    assert (trial["model_calls"], [intent["type"] for intent in trial["intents"]]) == (2, ["probe.write", "schedule"])
    assert not site.marks(label) and label not in site.cli("send", "timers").stdout


def test_the_readme_role_works_as_soon_as_it_is_saved_and_survives_a_broken_edit(new_site, model):
    site = new_site(model.as_openai, probes=False).up()
    source = re.search(r"```python\n(.*?)```", (ROOT / "README.md").read_text(), re.DOTALL)[1]
    (site.home.roles / "triage.py").write_text(source)
    model.script = lambda call: (
        "/triage" if "/triage:" in call.system else {"urgent": True, "summary": "The disk is full."}
    )
    assert site.cli("send", "the disk is at 100%").stdout == "🔔 The disk is full.\n"

    (site.home.roles / "triage.py").write_text("\n\ndef broken(:\n")
    eventually(lambda: "triage.py, line 3" in site.cli("status").stdout)
    assert site.cli("send", "/triage again").stdout == "🔔 The disk is full.\n"


def test_data_from_a_newer_version_is_refused(new_site):
    site = new_site().up()
    assert site.redis().set("intentd:format", 2, get=True) == "1"
    site.cli("down")
    for command in ("up", "worker"):
        done = site.cli(command)
        assert done.returncode == 1 and "newer intentd (format 2" in done.stderr


def test_a_long_home_path_still_gets_its_server_and_keeps_its_data(new_site, tmp_path):
    home = tmp_path / ("long folder " * 10).strip()
    site = new_site({"INTENTD_HOME": str(home)})
    site.home = type(site.home)(home)
    home.mkdir()
    site.up().cli("send", "set a timer for 1 hour")
    site.cli("down")
    assert "You have 1 timer" in site.up().cli("send", "timers").stdout


@pytest.mark.parametrize(
    ("toml", "env", "cause"),
    [
        ("prot = 1", {}, "intentd.toml: 'prot' is unknown. Did you mean 'port'?"),
        ("port = ", {}, "not valid TOML"),
        (
            "",
            {"INTENTD_TIMEZONE": "Europe/Berln"},
            "INTENTD_TIMEZONE: 'timezone': there is no such time zone. Did you mean 'Europe/Berlin'?",
        ),
        ("", {"INTENTD_REDIS_URL": "localhost"}, "INTENTD_REDIS_URL cannot be used"),
        ("", {"INTENTD_REDIS_SERVER": "no-such-program"}, "not a program"),
        ('model_url = "http://127.0.0.1:1/v1"', {}, "needs 'model'"),
    ],
    ids=range(6),
)
def test_a_wrong_setting_is_named(new_site, toml, env, cause):
    site = new_site(env)
    site.home.settings.write_text(toml)
    done = site.cli("up")
    assert done.returncode == 1 and cause in done.stderr and "Traceback" not in done.stderr


def test_the_version_is_the_packages(site):
    assert site.cli("--version").stdout == f"intentd {version('intentd')}\n"


def test_client_commands_import_nothing_heavy():
    code = "import sys, runtime.cli.main; print({'pydantic', 'redis', 'rich', 'fastapi', 'asyncio'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


@pytest.mark.parametrize("arguments", [["--help"], ["send", "/help"]])
def test_a_client_command_runs_without_the_daemons_modules(site, arguments):
    done = site.cli(*arguments, env={"PYTHONPROFILEIMPORTTIME": "1"})
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert done.returncode == 0 and "runtime.cli.client" in imported
    ours = {"intents", "roles", "workers", "runtime.settings"}
    assert not imported & {*ours, "asyncio", "redis", "rich", "fastapi", "httpx2", "structlog", "prompt_toolkit"}
