"""The example that checks intentd's own console."""

import json
from dataclasses import replace

import pytest

from tests.procedures.conftest import EXAMPLE

pytestmark = pytest.mark.slow


def test_the_console_passes_by_the_model_and_then_by_its_recording(new_site, tester, model, tmp_path):
    def script(call):
        """The scripted model is so quick that, on a busy machine, both of its looks would come before the page."""
        say = tester(call)
        return replace(say, delay=5) if '"passed": false' in "".join(say.pieces) else say

    model.script = script
    site = new_site(model.as_openai | {"INTENTD_BROWSER_PATIENCE": "20"}, guarded=True).up()

    def run():
        link = site.cli("console", "--no-browser").stdout.strip()
        done = site.cli("procedure", EXAMPLE.with_name("console.md"), "--url", link, "--out", tmp_path, "--json")
        assert done.returncode == 0, done.stdout + done.stderr
        return {result["by"] for step in json.loads(done.stdout)["steps"] for result in step["results"]}

    assert run() == {"model"}
    model.calls = []
    assert run() == {"recording"} and not model.calls

    said = [each["text"] for each in site.http.get("/api/conversations/default/messages").json()["messages"]]
    assert len({text for text in said if text.startswith("✓ Reminder set: check order")}) == 2
    assert site.http.get("/api/schedules").json()["schedules"] == []
