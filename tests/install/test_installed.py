"""intentd as a stranger installs it: outside the checkout, into an empty environment."""

import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import httpx2
import pexpect
import pytest

from tests.support.site import Site

pytestmark = [pytest.mark.slow, pytest.mark.timeout(900)]

ROOT = Path(__file__).parents[2]
UV = shutil.which("uv", path=f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
PACKAGES = ("intents", "roles", "runtime", "workers")


def run(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def built_wheel(folder):
    run(UV, "build", "--quiet", "--out-dir", folder, ROOT)  # by way of the source archive
    return next(folder.glob("*.whl"))


@pytest.mark.parametrize("source", [built_wheel, lambda _: f"git+{ROOT.as_uri()}"], ids=["wheel", "git"])
def test_it_chats_runs_a_workflow_and_has_all_its_files(source, tmp_path, model):
    programs = tmp_path / "env/bin"
    run(sys.executable, "-m", "venv", programs.parent)
    run(UV, "pip", "install", "--quiet", "--python", programs / "python", source(tmp_path))
    [packages] = programs.parent.glob("lib/*/site-packages")
    files = run("git", "ls-tree", "-r", "--name-only", "HEAD", *PACKAGES, cwd=ROOT).splitlines()
    assert len(files) > 100 and [each for each in files if not (packages / each).exists()] == []

    with Site(tmp_path / "home", model.as_openai, probes=False, guarded=True) as site:
        site.env.pop("PYTHONPATH", None)
        here = {"env": site.env, "cwd": tmp_path}
        intentd = programs / "intentd"
        with pexpect.spawn(str(intentd), ["chat"], encoding="utf-8", timeout=120, **here) as chat:
            chat.expect("Ctrl-D leaves")
            model.answers("Good day.", {"role": "conversation"})
            for text, reply in [("set a timer for 1 second", "Time is up"), ("/conversation hello", "Good day")]:
                chat.sendline(text)
                chat.expect(reply)
        shutil.copy(ROOT / "examples/expenses.csv", site.home.files)
        assert "succeeded" in run(intentd, "run", ROOT / "examples/large-expenses.yaml", "--json", **here)
        run(intentd, "new", "role", "mine", **here)
        assert "passed" in run(intentd, "test", "mine", **here)
        assert "<title>" in httpx2.get(site.home.address().url, trust_env=False).text

        def add_telegram():
            return subprocess.run(
                [intentd, "channels", "add", "telegram"], input="", capture_output=True, text=True, **here
            ).stderr

        run(*shlex.split(add_telegram().partition("not installed. Run: ")[2]), **here)
        assert "token" in add_telegram()
