import pytest

from tests.agents.making import Author, definition, holding, llm, using
from tests.support.site import after, task


@pytest.fixture
def ada(site, label):
    return site.signed_in(label)


def get(browser, run, part, **query):
    response = browser.get(f"/api/runs/{run}/{part}", params=query)
    assert response.status_code == 200, response.text
    return response.json()


def test_each_level_has_its_shape_and_states(site, ada, label):
    inner = {"tasks": [task("one", "data.value", value="{{item.n}}"), task("two", "data.value", value="{{one}}")]}
    run = site.run(
        task("list", "data.value", {"name": "The list"}, value=[{"n": 1}, {}]),
        {"id": "all", "each": "{{list}}", "workflow": inner},
        {"id": "poem", "role": "conversation", "description": "Two lines"},
        dependencies=after("list", "poem"),
        user=label,
    )["id"]

    def level(within):
        nodes, states = (get(ada, run, part, within=within)[key] for part, key in (("graph", "nodes"), ["states"] * 2))
        return [(*node.values(), state[0], *state[3:]) for node, state in zip(nodes, states, strict=True)]

    assert level(".") == [
        ("list", "The list", "intent", "data.value", [1, 2], "succeeded", False, None, None),
        ("all", "all", "each", "", [], "failed", True, 2, 2),
        ("poem", "poem", "role", "conversation", [], "succeeded", False, None, None),
    ]
    assert level("all") == [
        ("all[0]", "Item 1", "workflow", '{"n":1}', [], "succeeded", False, 2, 2),
        ("all[1]", "Item 2", "workflow", "{}", [], "failed", True, 2, 2),
    ]
    assert level("all[1]") == [
        ("all[1]/one", "one", "intent", "data.value", [1], "failed", True, None, None),
        ("all[1]/two", "two", "intent", "data.value", [], "skipped", False, None, None),
    ]
    assert get(ada, run, "states")["tokens"] > 0
    assert get(ada, run, "values", node="all[0]/two")["output"] == {"text": "1", "characters": 1}
    assert "item.n" in get(ada, run, "values", node="all[1]/one")["error"]
    for path in ("graph?within=list", "states?within=nothing", "values?node=all[2]", "graph?within=all[]"):
        assert ada.get(f"/api/runs/{run}/{path}").status_code == 404, path


def test_what_is_polled_holds_no_output_and_a_large_value_is_cut(site, ada, label):
    tasks = [task("big", "probe.odd", kind="big"), *(task(f"t{n}", "data.value", value="x" * 99) for n in range(999))]
    run = site.run(*tasks, user=label, conversation=label)["id"]
    polled = ada.get(f"/api/runs/{run}/states")
    assert len(polled.json()["states"]) == 1000 and "xxx" not in polled.text and len(polled.text) < 70_000
    assert get(ada, run, "values", node="big")["output"] == {"text": "x" * 20_000, "characters": 300_000}


def test_secrets_in_values_are_masked(site, ada, label):
    key = "sk-ant-api03-" + "a1B2" * 10
    run = site.run(task("all", "data.value", {"each": [key]}, value="{{item}}"), user=label)["id"]
    shown = [get(ada, run, "graph", within="all"), *(get(ada, run, "values", node=n) for n in ("all", "all[0]"))]
    assert "a1B2" not in str(shown) and all(each["input"] and each["output"] for each in shown[1:])


def test_a_step_of_an_agent_shows_its_input_and_not_its_prompt(site, ada, model):
    model.answers({"gist": "Short."})
    agent = ada.post("/api/agents", json=definition("Gist", "text", llm("Be brief.", "text", "gist"))).json()
    run = ada.post(f"/api/agents/{agent['agentId']}/run?wait=30", json={"input": {"text": "Long."}}).json()["id"]
    values = get(ada, run, "values", node=agent["steps"][0]["stepId"])
    assert "Long." in values["input"]["text"] and "Short." in values["output"]["text"] and "brief" not in str(values)
    assert [node["about"] for node in get(ada, run, "graph")["nodes"]] == ["asks a model", "checks fields"]


def test_the_workflow_of_another_users_private_agent_is_not_shown(site, ada, label):
    author = Author(site, f"author-{label}")
    tasks = [task("a", "data.value", {"each": ["recipe"]}, value="{{item}}"), task("b", "data.value", value=1)]
    private = author.publish(definition(f"Inner {label}", "", holding(*tasks, output={"result": "{{b}}"})))
    public = author.publish(definition(f"Outer {label}", "", using(private), visibility="public"))
    run = ada.post(f"/api/agents/{public['agentId']}/run?wait=30").json()["id"]

    def everything(browser, within="."):
        nodes, states = get(browser, run, "graph", within=within), get(browser, run, "states", within=within)
        for node, state in zip(nodes["nodes"], states["states"], strict=True):
            yield node, get(browser, run, "values", node=node["id"])
            yield from everything(browser, node["id"]) if state[4] else ()

    assert ["recipe" in str(list(everything(browser))) for browser in (site.http, ada)] == [True, False]
    run = author.run(public)["id"]
    assert "recipe" in str(list(everything(site.signed_in(author.name))))
