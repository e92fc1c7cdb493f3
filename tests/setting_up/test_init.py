"""`intentd init`, in a real pseudo-terminal and by flags."""

import io
import signal
import stat
import tomllib
from functools import partial

import pexpect
import pytest

from runtime.testing.installation import INTENTD
from tests.channels.telegram_server import SECRET, TOKEN, BotApi
from tests.setting_up.conftest import KEY, KeyedModels

SKIP = "press Enter to skip: "


class Wizard:
    def __init__(self, site, **env):
        heeding_ctrl_c = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)  # tests run with `&` would ignore it
        self.child = pexpect.spawn(
            INTENTD, ["init"], env=site.env | env, encoding="utf-8", timeout=60, preexec_fn=heeding_ctrl_c
        )
        self.child.logfile_read = self.screen = io.StringIO()

    def answer(self, *pairs):
        for question, text in pairs:
            self.child.expect_exact(question)
            if "key" in question or "token" in question:
                self.child.waitnoecho()
            self.child.sendline(text)
        return self

    def end(self, code=0):
        self.child.expect(pexpect.EOF)
        self.child.close()
        print(said := self.screen.getvalue())
        assert self.child.exitstatus == code and "Traceback" not in said
        return said


@pytest.fixture
def fresh(new_site):
    return new_site({"INTENTD_TIMEZONE": ""}, probes=False)


def saved(site):
    return tomllib.loads(site.home.settings.read_text())


def test_each_step_is_asked_again_until_it_works_and_the_daemon_then_uses_it(fresh, models):
    url = f"{models.url}/v1"
    with BotApi() as api:
        fresh.home.settings.write_text(f'# mine\nsession_days = 3 # short\n[channels.telegram]\nserver = "{api.url}"\n')
        wizard = Wizard(fresh).answer((SKIP, "7"), (SKIP, "2"), ("address", "127.0.0.1:1"))
        wizard.answer((SKIP, "2"), ("address", "http://127.0.0.1:1/v1"), ("API key", ""))
        wizard.answer((SKIP, "2"), ("address", url), ("API key", "a-mistaken-key"), ("number or name", "small"))
        wizard.child.expect_exact("refused the API key")
        assert "model" not in saved(fresh)
        wizard.answer((SKIP, "2"), ("address", url), ("API key", KEY), ("number or name", "2"))
        wizard.answer((SKIP, "Berln"), (SKIP, "berlin"))
        wizard.answer((SKIP, "telegram"), ("bot's token", f"1:{SECRET}"), (SKIP, "4"), ("bot's token", TOKEN))
        said = wizard.end()
        for words in ("from 1 to 2", "must start with http", "cannot be reached", "mean 'Berlin'?", "Connected as"):
            assert words in said
        assert not any(each in said for each in (KEY, SECRET, "a-mistaken-key"))
        assert saved(fresh) == {
            "session_days": 3,
            "model_url": url,
            "model": "small",
            "model_api_key": KEY,
            "timezone": "Europe/Berlin",
            "channels": {"telegram": {"server": api.url, "token": TOKEN}},
        }
        assert fresh.home.settings.read_text().startswith("# mine\nsession_days = 3 # short\n")
        assert stat.S_IMODE(fresh.home.settings.stat().st_mode) == 0o600
        assert [call.body["max_tokens"] for call in models.calls] == [16, 16]
        assert "Hello." in fresh.up().cli("send", "/conversation hi").stdout

        before = fresh.home.settings.read_bytes()
        again = Wizard(fresh).answer((SKIP, "2"), ("address", ""), ("API key", ""), ("name [small]", ""))
        said = again.answer((SKIP, ""), (SKIP, "")).end()
        assert f"Now: small at {url}" in said and "Now: Europe/Berlin" in said and "Now: telegram" in said
        assert KEY not in said and "intentd down" not in said and fresh.home.settings.read_bytes() == before


def test_a_zone_may_be_an_offset(fresh):
    done = fresh.cli("init", "--timezone", "utc+5:30")
    assert done.returncode == 0 and saved(fresh) == {"timezone": "UTC+05:30"}, done.stderr


def test_ctrl_c_keeps_the_steps_before_it_and_skipping_calls_nobody(fresh, models):
    wizard = Wizard(fresh, **models.as_openai).answer((SKIP, ""), (SKIP, "Tokyo"), (SKIP, "telegram"))
    wizard.child.expect_exact("bot's token")
    wizard.child.sendintr()
    assert "Stopped." in wizard.end(130)
    assert saved(fresh) == {"timezone": "Asia/Tokyo"} and not models.calls


def test_a_second_provider_goes_first_and_an_overriding_variable_is_named(fresh, models):
    fresh.home.settings.write_text('model_url = "http://127.0.0.1:1/v1"\nmodel = "old"')
    wizard = Wizard(fresh, ANTHROPIC_BASE_URL=models.url, ANTHROPIC_API_KEY="an-older-key")
    said = wizard.answer((SKIP, "1"), ("API key", KEY), (SKIP, ""), (SKIP, "")).end()
    assert "ANTHROPIC_API_KEY overrides 'anthropic_api_key'" in said and "stays as the fallback" in said
    assert "an-older-key" not in said and "BASE_URL overrides" not in said
    assert saved(fresh)["model_order"] == ["anthropic", "openai"] and saved(fresh)["anthropic_base_url"] == models.url


def test_flags_need_no_terminal_and_a_key_stays_with_its_server(fresh, models):
    assert "no terminal" in fresh.cli("init").stderr
    server = ("init", "--model-url", f"{models.url}/v1")
    assert "The server has: large, small." in fresh.cli(*server).stderr
    wrong = fresh.cli(*server, "--model", "smal", "--ask-key", stdin=KEY)
    assert wrong.returncode == 1 and "Check the model's name" in wrong.stderr and not fresh.home.settings.exists()

    fresh.up()
    flags = (*server, "--model", "small", "--ask-key", "--timezone", "new york")
    done = fresh.cli(*flags, stdin=f"{KEY}\r\n", env={"INTENTD_TIMEZONE": "UTC"})
    assert done.returncode == 0 and "INTENTD_TIMEZONE overrides 'timezone'" in done.stdout
    assert "intentd down" in done.stdout and saved(fresh)["timezone"] == "America/New_York"
    with KeyedModels() as other:
        assert fresh.cli("init", "--model-url", f"{other.url}/v1", "--model", "small").returncode == 1
        assert KEY not in str(other.calls[0].headers) and saved(fresh)["model_api_key"] == KEY
