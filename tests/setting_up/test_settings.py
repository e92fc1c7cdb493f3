"""How a wrong setting is named, how the file is written, and who can read the home."""

import os
import stat
import tomllib

import pytest

from runtime.channels.registry import in_settings
from runtime.cli.saving import save
from runtime.home import Home, SetupError
from runtime.settings import load_settings
from tests.support.site import eventually


@pytest.fixture
def home(tmp_path, monkeypatch):
    for name in [name for name in os.environ if name.startswith(("INTENTD_", "ANTHROPIC_"))]:
        monkeypatch.delenv(name)
    return Home(tmp_path)


@pytest.mark.parametrize(
    ("written", "env", "told"),
    [
        ("[mcp.a]\ncomand = 'x'", {}, "FILE: 'mcp.a.comand' is unknown. Did you mean 'command'?"),
        ("INTENTD_PORT = 1", {}, "FILE: 'intentd_port' is unknown. In the file it is called 'port'."),
        ("[intentd]\nport = 1", {}, "Remove that heading"),
        ("[breaker]\nport = 1", {}, "If you mean the setting 'port', move it above the first [table]."),
        ("log_level = 'warn'", {}, "(got 'warn'). Did you mean 'warning'?"),
        ("timezone = 'Berln'", {}, "FILE: 'timezone': there is no such time zone. Did you mean 'Berlin'?"),
        ("anthropic_base_url = 'x'", {}, "FILE: 'anthropic_base_url': it must start with http"),
        ("", {"ANTHROPIC_BASE_URL": "x"}, "ANTHROPIC_BASE_URL: 'anthropic_base_url': it must start with http"),
        ("", {"INTENTD_MODEL_URL": "http://127.0.0.1:1"}, "INTENTD_MODEL_URL: 'model_url' needs 'model'"),
        ("", {"INTENTD_BREAKER": "{'failures': 1}"}, "INTENTD_BREAKER: 'breaker' must be JSON"),
        ("", {"INTENTD_BREAKER": '{"failure": 1}'}, "INTENTD_BREAKER: 'breaker.failure' is unknown. Did you mean"),
        ("", {"INTENTD_PORT": "{1"}, "INTENTD_PORT: 'port': Input should be a valid integer"),
        ("", {"INTENTD_MODEL_ORDER": "{1"}, "INTENTD_MODEL_ORDER: 'model_order.0'"),
        ("breaker.second = 1", {"INTENTD_BREAKER": '{"failures": 1}'}, "FILE: 'breaker.second' is unknown."),
        ("model_url = 'me:hush-hush@host'\nmodel = 'a'", {}, "FILE: 'model_url': it must start with http"),
        ("", {"INTENTD_WEBHOOKS": '{"a": hush-hush}'}, "INTENTD_WEBHOOKS: 'webhooks' must be JSON"),
        ("api_token = “hush-hush”", {}, '(at line 1, column 13). Write key = "text", in straight quotes'),
        ("host = ''", {}, "FILE: 'host': String should have at least 1 character"),
        ("retention_days = inf", {}, "FILE: 'retention_days': Input should be a finite number"),
        ("history_days = 999999999999", {}, "FILE: 'history_days': Input should be less than or equal to 100000"),
        ("timeouts.notify = inf", {}, "FILE: 'timeouts.notify': Input should be a finite number"),
        ("port = 1\nport = 2", {}, "Remove one of the two."),
        ("port = 1\nPort = 2", {}, "FILE: 'port' is given twice"),
        ("[channels.telgram]", {}, "FILE: There is no channel 'telgram'. Did you mean 'telegram'?"),
        ("[channels.discord]\ntoken = 'hush-hush'\ntimezone = 'UTC'", {}, "move it above the first [table]."),
        ("", {"INTENTD_CHANNELS": '{"discord": {"tokn": "hush-hush"}}'}, "INTENTD_CHANNELS: [channels.discord]: "),
    ],
)
def test_a_fault_names_its_source_its_key_and_the_remedy(home, monkeypatch, written, env, told):
    home.settings.write_text(written)
    for name, value in env.items():
        monkeypatch.setenv(name, value)
    with pytest.raises(SetupError) as raised:
        settings = load_settings(home)
        for name in settings.channels:
            in_settings(home, settings, name)
    assert told.replace("FILE", str(home.settings)) in str(raised.value) and "hush-hush" not in str(raised.value)


@pytest.mark.parametrize(
    ("make", "told"),
    [
        (lambda path: path.mkdir(), "cannot be read: Is a directory"),
        (lambda path: path.symlink_to("gone"), "a link to a file that is not there"),
        (lambda path: path.write_text("port = 1", "utf-16"), "Save it as UTF-8"),
    ],
)
def test_a_file_that_cannot_be_read_is_named(home, make, told):
    make(home.settings)
    with pytest.raises(SetupError, match=f"intentd.toml .*{told}"):
        load_settings(home)


@pytest.mark.parametrize(
    "written",
    [
        "\ufeff# mine\r\nTimezone = 'UTC'\r\n[Channels.a]\r\nx = 1\r\n",
        "[channels] # mine\na.x = 1\n[breaker]\nfailures = 2",
        "channels = {a = {x = 1}} # mine",
        "channels.a.x = 1 # mine\n[breaker]\nfailures = 2",
        "[channels.a]\nx = 1\n[breaker] # mine\nfailures = 2\n[channels.c]\nx = 1\n[[rules]]\ndecision = 'ask'",
    ],
)
def test_saving_keeps_the_rest_however_the_file_is_laid_out(home, written):
    (real := home.path / "real.toml").write_bytes(written.encode())
    home.settings.symlink_to(real)
    expected = {key.lower(): value for key, value in tomllib.loads(written.lstrip("\ufeff")).items()}
    expected["timezone"], expected["model"] = "Asia/Tokyo", 'a"b\\'
    expected["channels"] |= {"a": {"x": 1, "y": "2"}, "b": {"z": "3"}}
    save(home, {"timezone": "Asia/Tokyo", "model": 'a"b\\'})
    save(home, {"y": "2"}, within=("channels", "a"))
    save(home, {"z": "3"}, within=("channels", "b"))
    assert {key.lower(): value for key, value in tomllib.loads(real.read_text()).items()} == expected
    assert "# mine" in real.read_text() and home.settings.is_symlink() and stat.S_IMODE(real.stat().st_mode) == 0o600


def test_a_misspelt_variable_is_a_warning_and_an_open_home_keeps_its_secrets(new_site):
    site = new_site({"INTENTD_TIME_ZONE": "UTC"}, probes=False)
    home = site.home
    home.path.chmod(0o755)
    home.settings.write_text('api_token = "a-token-of-my-own"')
    for name in ("state", "data"):
        (home.path / name).mkdir()
    (rotated := home.path / "daemon.log.1").touch()
    said = site.up().cli("chat", stdin="set a timer for 1 hour\n").stdout
    assert "Timer set" in said and "`intentd init`" in said
    for text in (said, site.daemon.output.read_text()):
        assert "INTENTD_TIME_ZONE is no setting, and is ignored. Did you mean INTENTD_TIMEZONE?" in text
    eventually(home.log.exists)
    stored = list((home.path / "data").rglob("*"))
    private = [home.settings, home.log, rotated, home.path / "state", home.path / "data", home.state("daemon.json")]
    assert stored and [path for path in (*private, *stored) if path.stat().st_mode & 0o077] == []


@pytest.mark.parametrize("command", [["up"], ["send", "hello"], ["init", "--timezone", "UTC"]])
def test_a_home_that_cannot_be_used_is_named(new_site, tmp_path, command):
    (tmp_path / "state").touch()
    done = new_site().cli(*command, env={"INTENTD_HOME": str(tmp_path)})
    assert done.returncode == 1 and f"{tmp_path}/state" in done.stderr and "Traceback" not in done.stderr


def test_spaces_and_line_ends_around_a_pasted_value_are_dropped(home, monkeypatch):
    home.settings.write_text('api_token = " pasted-token "')
    monkeypatch.setenv("INTENTD_MODEL", "small\r")
    settings = load_settings(home)
    assert (settings.api_token.get_secret_value(), settings.model) == ("pasted-token", "small")
