"""Metrics, traces and JSON logs, from a daemon and a worker in processes of their own."""

import json

import pytest
from aiohttp import web
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest
from prometheus_client.parser import text_string_to_metric_families

from runtime.channels import users
from runtime.testing.installation import eventually
from tests.support.hubspot_server import KEY, HubSpotServer
from tests.support.loopback import LoopbackServer
from tests.support.model_server import Say
from tests.support.site import task


class Collector(LoopbackServer):
    def __init__(self):
        self.spans, self.received = [], b""

    def routes(self, app):
        app.router.add_post("/v1/traces", self._take)

    async def _take(self, request):
        self.received += (body := await request.read())
        for resource in ExportTraceServiceRequest.FromString(body).resource_spans:
            self.spans += [span for scope in resource.scope_spans for span in scope.spans]
        return web.Response(content_type="application/x-protobuf")


@pytest.fixture
def collector():
    with Collector() as collector:
        yield collector


def value(site, metric, /, **labels):
    families = text_string_to_metric_families(site.http.get("/api/metrics").text)
    found = (each for family in families for each in family.samples if each.name == f"intentd_{metric}")
    return sum(each.value for each in found if labels.items() <= each.labels.items())


def plan(site, columns, read="files.read_table"):
    site.home.files.mkdir(exist_ok=True)
    (site.home.files / "people.csv").write_text("name,city\nAnn,Lyon\n")
    source = {"name": "people", "read": read, "settings": {"path": "people.csv"}, "fields": columns}
    return {"goal": "Show them", "sources": [source]}


def test_one_scrape_counts_what_every_process_did(new_site, model):
    site = new_site(model.as_openai | {"INTENTD_BREAKER": '{"failures": 1}'}).up("--no-worker")
    run = site.start(task("fine", "data.value", value=1), task("bad", "files.read_table", path="none.csv"))
    assert [value(site, name) for name in ("workers", "queue_depth", "runs_unfinished", "redis_up")] == [0, 2, 1, 1]

    worker, chat = site.worker(), site.chat()
    site.finish(run)
    model.answers(Say("Hello.", delay=0.3))
    chat.say("/conversation hello")
    model.answers(plan(site, ["name"]))
    site.finish(*chat.post("/planning show the names in people.csv")["runs"])
    model.answers(plan(site, ["name"], read="no.such.thing"))
    chat.say("/planning list people.csv")
    model.answers(Say(status=503, headers={"Retry-After": "60"}))
    chat.say("/conversation and now?")
    worker.terminate()
    worker.wait()

    assert [value(site, "turn_seconds_count", outcome=each) for each in ("done", "failed")] == [2, 2]
    assert value(site, "task_seconds_count", intent="files.read_table", outcome="failed") == 1
    said = {"role": "conversation", "model": "scripted", "outcome": "done"}
    assert [value(site, "model_call_seconds_bucket", le=each, **said) for each in ("0.25", "+Inf")] == [0, 1]
    assert value(site, "model_call_seconds_sum", **said) >= 0.3
    spent = site.http.get("/api/usage").json()["rows"]
    assert value(site, "tokens_total", kind="output") == sum(each["output"] for each in spent) > 0
    assert value(site, "plans_total", outcome="compiled") == 1
    assert value(site, "revisions_total", role="planning", reason="formalise", outcome="failed") == 1
    assert value(site, "breaker_open", name="openai:scripted") == 1 and value(site, "queue_depth") == 0
    assert site.signed_in("ann").get("/api/metrics").status_code == 403


def test_the_breakers_of_accounts_are_counted_and_name_no_user(new_site):
    with HubSpotServer() as hubspot:
        site = new_site({"INTENTD_HUBSPOT_URL": hubspot.url, "INTENTD_BREAKER": '{"failures": 1}'}).up()
        for user in ("ann", "bob"):
            site.connect("hubspot", {"token": KEY}, user)
    for user in ("ann", "bob"):
        site.run(task("find", "hubspot.contacts") | {"retries": 0}, user=user)
    assert value(site, "breaker_open", name="hubspot") == 2
    assert users.named("ann") not in site.http.get("/api/metrics").text


def test_a_trace_leads_from_the_message_to_its_tasks_and_holds_none_of_its_words(new_site, model, collector):
    site = new_site(model.as_openai | {"INTENTD_TRACES_URL": collector.url}).up()
    model.answers(plan(site, ["name"]))
    site.finish(*site.chat().post("/planning show the zebras in people.csv")["runs"])
    site.run(task("one", "data.value", value=1), task("two", "files.read_table", path="none.csv"))
    site.daemon.terminate()
    assert site.daemon.wait() == 0

    [turn] = [each for each in collector.spans if each.name == "turn"]
    inside = {
        each.name for each in collector.spans if (each.trace_id, each.parent_span_id) == (turn.trace_id, turn.span_id)
    }
    assert {"model planning", "task files.read_table"} <= inside and not turn.parent_span_id
    apart = [each for each in collector.spans if each.trace_id != turn.trace_id]
    assert len({each.trace_id for each in apart}) == 1 and not any(each.parent_span_id for each in apart)
    assert {each.name: each.status.code for each in apart} == {"task data.value": 0, "task files.read_table": 2}
    assert b"zebras" not in collector.received and b"people.csv" not in collector.received


def test_json_logs_are_one_masked_object_to_a_line_those_of_libraries_too(new_site):
    env = {"INTENTD_LOG_FORMAT": "json", "INTENTD_TRACES_URL": "http://127.0.0.1:1", "OTEL_BSP_SCHEDULE_DELAY": "50"}
    site = new_site(env).up()
    run = site.run(task("bad", "files.read_table", path='ann@example.com "4111111111111111".csv'))["id"]
    eventually(lambda: '"logger": "opentelemetry' in site.home.log.read_text())
    events = [json.loads(line) for line in site.home.log.read_text().splitlines()]
    assert all({"at", "level", "event"} <= each.keys() for each in events)
    [failure] = [each for each in events if each.get("run") == run and "error" in each]
    assert failure["task"] == "bad" and 'a***@*** "***11"' in failure["error"]
