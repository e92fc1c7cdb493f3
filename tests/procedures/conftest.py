import json
from pathlib import Path
from uuid import uuid4

import pytest

from runtime.cli.workflow_file import read_workflow
from tests.procedures.club import Club
from tests.procedures.tester import Tester
from tests.support.site import Site

EXAMPLE = Path(__file__).parents[2] / "examples/procedures/sign-up.yaml"
SETTINGS = {
    "INTENTD_BROWSER_PATIENCE": "1",
    "INTENTD_FETCH_ALLOW": "127.0.0.1",
    "INTENTD_ROLES": json.dumps({"element-finder": {"retries": 0}}),
}


class Runner:
    """Runs procedures through the API, as one user."""

    def __init__(self, site, user=None):
        self.site, self.user = site, user or uuid4().hex

    def call(self, method, path, body=None, status=200):
        response = self.site.http.request(method, f"/api{path}", json=body, params={"user": self.user})
        assert response.status_code == status, response.text
        return response.json() if response.content else None

    def start(self, procedure, unattended=True, **more):
        body = {"procedure": procedure, "approve": True, "unattended": unattended, **more}
        return self.call("POST", "/procedures/runs", body, 202)["id"]

    def report(self, run):
        return self.call("GET", f"/procedures/runs/{run}")

    def finish(self, run):
        self.site.finish(run)
        return self.report(run)

    def run(self, procedure, **more):
        return self.finish(self.start(procedure, **more))

    def passes(self, procedure, **more):
        report = self.run(procedure, **more)
        assert report["status"] == "succeeded", [report["error"], *(step["error"] for step in report["steps"])]
        return report

    def answer(self, question, text):
        return self.call("POST", "/messages", {"text": f"/answer {question} {text}", "user": self.user})["reply"]


def signing_up(club):
    return read_workflow(EXAMPLE, all_text=True) | {"url": club.url}


def steps(url, *lines):
    return {"name": "Steps", "url": url, "steps": list(lines)}


def used(step, intent):
    return [tool for result in step["results"] for tool in result["tools"] if tool["intent"] == intent]


@pytest.fixture
def club():
    with Club() as club:
        yield club


@pytest.fixture
def tester(model):
    model.script = Tester()
    return model.script


@pytest.fixture(scope="session")
def browsing_site(tmp_path_factory, model_server):
    with Site(tmp_path_factory.mktemp("browsing"), model_server.as_openai | SETTINGS, guarded=True) as site:
        yield site.up()


@pytest.fixture
def ann(browsing_site, tester):
    return Runner(browsing_site)
