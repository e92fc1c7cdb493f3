"""An installation with the probe roles, and short ways to talk to it."""

import json
import os
import shutil
import time
from itertools import pairwise
from pathlib import Path
from uuid import uuid4

import httpx2
import redis

from runtime.embedded import EmbeddedServer
from runtime.testing.installation import Installation, eventually

PROBES = Path(__file__).with_name("probe_roles.py")
UNGUARDED = {
    "INTENTD_RULES": json.dumps([{"decision": "allow", "destinations": "*"}]),
    "INTENTD_BREAKER": json.dumps({"failures": 1000}),
}
"""Most tests are about something else, and share a daemon that they make fail on purpose."""
ENDED = ("succeeded", "failed", "cancelled")


def far_from_midnight():
    """The setting of a zone in which it is about noon, so that a daily budget does not start anew during a test."""
    return {"INTENTD_TIMEZONE": f"Etc/GMT{time.gmtime().tm_hour - 12:+d}"}


def task(task_id, intent, extra=None, **args):
    return {"id": task_id, "intent": intent, "args": args, **(extra or {})}


def after(*chain):
    return [{"source": source, "target": target} for source, target in pairwise(chain)]


class Site(Installation):
    def __init__(self, path, env=None, probes=True, guarded=False):
        # No test may reach the real services. Port 1 of this machine refuses at once.
        own = {
            f"INTENTD_{name}_URL": "http://127.0.0.1:1/"
            for name in "GEOCODING FORECAST BRAVE GOOGLE_AUTH GOOGLE_TOKEN GMAIL SHEETS HUBSPOT SLACK".split()
        }
        own["INTENTD_REDIS_SERVER"] = os.environ.get("TEST_REDIS_SERVER", "")
        own["PROBE_FILE"] = str(Path(path, "probes.txt"))
        super().__init__(path, own | ({} if guarded else UNGUARDED) | (env or {}))
        if probes:
            shutil.copy(PROBES, self.home.roles)

    def worker(self, *flags, **options):
        worker = self.spawn("worker", *flags, **options)
        eventually(lambda: worker.poll() is not None or "worker ready" in worker.output.read_text(), 60)
        assert worker.poll() is None, worker.output.read_text()
        return worker

    def redis(self):
        return redis.Redis.from_url(
            self.env.get("INTENTD_REDIS_URL") or EmbeddedServer(self.home).url, decode_responses=True
        )

    def connect(self, service, values, user=None, shared=False):
        body = {"values": values, "user": user or "owner", "shared": shared}
        response = self.http.put(f"/api/connections/{service}", json=body)
        assert response.status_code == 200, response.text
        return response.json()

    def sign_in_link(self, user=None, next=None):
        response = self.http.post("/api/sign-in-links", json={"user": user, "next": next})
        assert response.status_code == 200, response.text
        return response.json()["url"]

    def browser(self):
        """A client that sends what the console's pages send, and keeps cookies."""
        address = str(self.http.base_url).rstrip("/")
        headers = {"X-Intentd": "1", "Origin": address, "Sec-Fetch-Site": "same-origin"}
        return httpx2.Client(base_url=address, headers=headers, timeout=90, trust_env=False)

    def signed_in(self, user=None, link=None):
        browser = self.browser()
        response = browser.post("/api/session", json={"token": (link or self.sign_in_link(user)).partition("#")[2]})
        assert response.status_code == 200, response.text
        return browser

    def chat(self, user=None):
        return Chat(self, uuid4().hex, user)

    def start(self, *tasks, **fields):
        body = {key: fields.pop(key) for key in ("input", "conversation", "user") if key in fields}
        response = self.http.post("/api/runs", json={"workflow": {"tasks": tasks, **fields}, **body})
        assert response.status_code == 202, response.text
        return response.json()["id"]

    def view(self, run, wait=0):
        return self.http.get(f"/api/runs/{run}", params={"wait": wait, "tree": True}, timeout=wait + 90).json()

    def finish(self, run):
        view = self.view(run, wait=150)
        assert view["status"] in ENDED, view
        return view

    def run(self, *tasks, **fields):
        return self.finish(self.start(*tasks, **fields))

    def until_task(self, run, task_id, status):
        eventually(lambda: self.view(run)["tasks"][task_id]["status"] == status)

    def marks(self, label):
        """What the probe performers have recorded under a label."""
        path = Path(self.env["PROBE_FILE"])
        found = map(json.loads, path.read_text().split("\n")[:-1] if path.exists() else ())  # whole lines only
        return [mark for mark in found if mark["label"] == label]


class Chat:
    def __init__(self, site, conversation, user):
        self.site, self.id, self.user = site, conversation, user

    def as_user(self, user):
        return Chat(self.site, self.id, user)

    def post(self, text, wait=True, **fields):
        body = {"text": text, "conversation": self.id, "user": self.user, **fields}
        response = self.site.http.post("/api/messages", params={"wait": wait}, json=body)
        assert response.status_code == (200 if wait else 202), response.text
        return response.json()

    def say(self, text):
        return self.post(text)["reply"]

    def messages(self):
        return self.site.http.get(f"/api/conversations/{self.id}/messages").json()["messages"]

    def heard(self, containing=""):
        return [each["text"] for each in self.messages() if each["sender"] == "agent" and containing in each["text"]]

    def hears(self, containing):
        return eventually(lambda: self.heard(containing))[-1]


def statuses(view):
    return {name: each["status"] for name, each in view["tasks"].items()}


def outputs(view):
    return {name: each["output"] for name, each in view["tasks"].items()}
