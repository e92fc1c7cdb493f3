"""The units that `intentd service` writes. No service manager runs them here."""

import plistlib
import shlex
import subprocess
import sys

import pytest

from runtime.cli import service
from runtime.testing.installation import eventually
from tests.support.site import Site


@pytest.fixture
def awkward(tmp_path):
    env = {"XDG_CONFIG_HOME": str(tmp_path / "config"), "ANTHROPIC_API_KEY": "sk-not-to-be-written"}
    with Site(tmp_path / '100% "my" home', env, probes=False) as site:
        yield site


@pytest.mark.skipif(sys.platform != "linux", reason="systemd is Linux's")
def test_the_commands_of_a_systemd_unit_start_and_stop_this_homes_daemon(awkward, tmp_path):
    said = awkward.cli("service", "install").stdout
    [path] = (tmp_path / "config/systemd/user").iterdir()
    text = path.read_text()
    assert f"enable --now {path.stem}" in said and "will not see ANTHROPIC_API_KEY" in said and "sk-not" not in text
    assert text == awkward.cli("service", "install", "--print").stdout and "100%% " in text

    def values(key):
        lines = (line.partition("=") for line in text.replace("%%", "%").splitlines())
        return [shlex.split(value) for name, _, value in lines if name == key]

    awkward.home.settings.write_text("port = 0")
    env = dict(each.split("=", 1) for [each] in values("Environment"))
    with subprocess.Popen(*values("ExecStart"), env=env, cwd="/", stderr=subprocess.DEVNULL) as daemon:
        try:
            assert eventually(awkward.home.address, 60).pid == daemon.pid
            subprocess.run(*values("ExecStop"), env=env, cwd="/", check=True)
            assert daemon.wait(30) == 0
        finally:
            daemon.kill()

    assert awkward.cli("service", "uninstall", "--worker").returncode == 1 and path.exists()
    assert awkward.cli("service", "uninstall").returncode == 0 and not path.exists()


def test_a_launchd_job_keeps_the_home_as_it_is_and_a_worker_has_its_own(awkward):
    daemon, worker = (service.launchd(awkward.home, is_worker) for is_worker in (False, True))
    job = plistlib.loads(worker.text.encode())
    assert job["EnvironmentVariables"]["INTENTD_HOME"] == str(awkward.home.path)
    assert job["ProgramArguments"][-1] == "worker" and worker.path.stem == job["Label"] != daemon.path.stem
