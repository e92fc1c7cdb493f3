import json
import re

import httpx2
import jsonschema
import pytest

from tests.support.model_server import Say
from tests.support.site import task


@pytest.mark.parametrize("header", [None, "Bearer wrong", "Bearer ", "Basic x"])
def test_everything_under_api_needs_the_token(site, header):
    with httpx2.Client(base_url=site.http.base_url, trust_env=False) as stranger:
        headers = {"Authorization": header.strip()} if header else {}
        schema = stranger.get("/openapi.json").json()
        for path, methods in schema["paths"].items():
            for method in methods:
                response = stranger.request(method, path, headers=headers, json={"token": "wrong"})
                assert response.status_code == (200 if path == "/health" else 401)


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        (b"{", 422, "Invalid JSON"),
        (b'{"txt": "hi"}', 422, "Did you mean 'text'?"),
        (b'{"text": " "}', 422, "empty"),
        (b'{"text": "\\ud800"}', 422, "Invalid JSON"),
        (b'{"text": "hi", "conversation": "a\\nb"}', 422, "not allowed"),
        (b"[" * 100_000, 422, "Invalid JSON"),
        (json.dumps({"text": "é" * 600_000}).encode(), 413, "at most 1 MB"),
        (b" " * 7_000_000, 413, "limit"),
    ],
    ids=range(8),
)
def test_a_bad_message_is_refused_with_its_cause(site, body, status, cause):
    response = site.http.post("/api/messages", content=body)
    assert response.status_code == status and cause in response.json()["detail"]


def test_a_message_at_the_limit_is_answered_and_kept_whole(chat):
    text = "a \0\u2028😀" + "x" * (1024 * 1024 - 10)
    assert chat.say(text) == "Hello."
    assert chat.messages()[0]["text"] == text


def test_a_conversation_id_may_hold_anything_printable(site):
    site.http.post("/api/messages", json={"text": "hi", "conversation": "team/a b:é"})
    assert len(site.http.get("/api/conversations/team%2Fa%20b:é/messages").json()["messages"]) == 2


def test_a_refused_workflow_names_every_fault_and_runs_nothing(site, label):
    tasks = [
        task("fine", "probe.write", label=label),
        task("a", "data.value", value="{{b}}"),
        task("b", "data.value", {"retrys": 1}, value="{{a}}"),
        task("c", "data.valeu"),
        task("c", "notify", txt="{{fien}}"),
        {"id": "d", "role": "sumarizer", "description": "{{input.missing}}"},
    ]
    response = site.http.post("/api/runs", json={"workflow": {"tasks": tasks}})
    expected = [
        "'retries'?",
        "cycle",
        "'data.value'?",
        "Duplicate id",
        "'text'?",
        "'fine'?",
        "'summarizer'?",
        "missing input",
    ]
    assert response.status_code == 422
    assert [cause for cause in expected if cause not in " ".join(response.json()["faults"])] == []
    assert not site.marks(label)


def test_an_unknown_run_is_not_found(site):
    run = site.run(task("a", "data.value", value=1))["id"]
    assert [site.http.get(f"/api/runs/{name}").status_code for name in ("nope", f"{run}:keys")] == [404, 404]


def test_events_carry_drafts_messages_and_progress_and_resume_from_an_id(site, chat, model, label):
    model.answers(Say("A slowly written answer, piece by piece.", pace=0.1))
    path, seen = f"/api/conversations/{chat.id}/events", []
    with site.http.sse(path) as events:
        chat.post("hello", wait=False)
        for event in events:
            seen.append((event.event, json.loads(event.data)))
            if event.event == "message" and seen[-1][1]["text"].endswith("piece."):
                site.start(task("slow", "probe.read", until=label), conversation=chat.id)
            if event.event == "progress" and seen[-1][1]["runs"][0]["tasks"] == [["slow", "running"]]:
                break
    drafts = [data["text"] for kind, data in seen if kind == "draft"]
    assert drafts and all("A slowly written answer, piece by piece.".startswith(draft) for draft in drafts)
    assert len(drafts[0]) < 40

    (site.home.path / label).touch()
    with site.http.sse(path, headers={"Last-Event-ID": chat.messages()[1]["id"]}) as events:
        assert "Finished" in next(event.data for event in events if event.event == "message")


def test_the_description_holds_every_type_that_it_names(site):
    described = site.http.get("/openapi.json")
    named = set(re.findall(r'"(#/[^"]+)"', described.text))
    assert named == {f"#/components/schemas/{name}" for name in described.json()["components"]["schemas"]}


@pytest.mark.parametrize(
    ("method", "path", "value", "status", "cause"),
    [
        ("post", "/api/runs", 1, 202, ""),
        ("post", "/api/runs?wait=60", 1, 200, "succeeded"),
        ("post", "/api/runs?wait=soon", 1, 422, "'wait': Input should be a valid number"),
        ("post", "/api/runs", "{{input.\\ud800}}", 422, "missing input"),
        ("get", "/api/agents?sotr=name", 1, 422, "'sotr' is unknown"),
    ],
)
def test_an_answer_is_as_the_description_says(site, method, path, value, status, cause):
    response = site.http.request(method, path, json={"workflow": {"tasks": [task("a", "data.value", value=value)]}})
    assert response.status_code == status and cause in response.text
    described = site.http.get("/openapi.json").json()
    answers = described["paths"][path.partition("?")[0]][method]["responses"]
    schema = answers["default" if status >= 400 else str(status)]["content"]["application/json"]["schema"]
    jsonschema.validate(response.json(), schema | {"components": described["components"]})
