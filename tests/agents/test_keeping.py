from concurrent.futures import ThreadPoolExecutor

import pytest

from intents import limits
from tests.agents.making import definition, fields, holding, llm, obliging, shouter, using
from tests.support.site import task


@pytest.fixture(autouse=True)
def _obliging(model):
    model.script = obliging


def test_a_new_agent_is_an_unused_private_draft(ann):
    agent = ann.save(shouter())
    assert (agent["version"], agent["status"], agent["visibility"]) == (1, "draft", "private")
    assert (agent["callCount"], agent["lastUsedAt"], agent["authorName"]) == (0, None, ann.name)
    assert [(step["stepId"], step["order"]) for step in agent["steps"]] == [("step1", 1)]
    assert ann.get(agent) == agent


def test_order_decides_where_every_step_has_one(ann):
    steps = llm("b", "x", "y", stepId="b", order=7), llm("a", "text", "x", stepId="a", order=0)
    assert [step["stepId"] for step in ann.save(definition("Two", "text", *steps))["steps"]] == ["a", "b"]


@pytest.mark.parametrize(
    ("change", "fault"),
    [
        ({"steps": []}, "at least one step"),
        ({"systemPrompt": "x"}, "'systemPrompt' is unknown"),
        ({"type": "simple"}, "'type' is unknown"),
        ({"steps": [llm("p", "text", "x", imputMapping={})]}, "Did you mean 'inputMapping'?"),
        ({"steps": [llm("p", "other", "x")]}, "nothing before it gives 'other'"),
        ({"steps": [llm("p", "text", "x", transformMode="manual")]}, "nothing before it gives 'text'"),
        ({"steps": [llm("p", "a", "x", inputMapping={"a": "input.txet"})]}, "Did you mean 'input.text'?"),
        ({"steps": [llm("p", "text", "x", inputMapping={"txt": "text"})]}, "no field 'txt'"),
        ({"steps": [llm("p", "text", "x:array"), llm("p", "x:number", "y")]}, "step1.x of the type array"),
        ({"steps": [llm("p", "text", "x", stepId="a")] * 2}, "2 steps have the id 'a'"),
        ({"steps": [llm("p", "text", "x", stepId="input")]}, "cannot be a step's id"),
        ({"steps": [{"type": "agent", "agentId": "nobody"}]}, "there is no agent 'nobody'"),
        ({"steps": [holding(task("a", "no.such"))]}, "unknown intent 'no.such'"),
        ({"steps": [holding(task("_1_in", "data.value", value=1))]}, "no name may start with '_'"),
        ({"outputSchema": fields("missing")}, "The agent's output: nothing before it gives 'missing'"),
        ({"outputSchema": fields("missing")}, "give it a default, or remove it."),
        ({"steps": [holding(task("a", "data.value", value=[f"{{{{input.f{n}}}}}" for n in range(51)]))]}, "at most 50"),
        ({"inputSchema": fields("text", "Text")}, "two fields are called"),
        ({"inputSchema": [{"fieldName": "text", "type": "number", "default": "many"}]}, "must be a number"),
        ({"context": {"me": "{{password}}"}}, "knows only currentUserId"),
    ],
)
def test_a_fault_is_named_and_nothing_is_saved(ann, change, fault):
    assert fault in " ".join(ann.faults(shouter() | change))
    assert ann.names() == []


def test_a_published_version_never_changes_and_a_step_stays_pinned_to_it(ann):
    first = ann.publish(shouter())
    outer = ann.publish(definition("Outer", "text", using(first)))
    assert outer["steps"][0]["agentVersion"] == 1
    assert ann.update(first, first)["version"] == 1  # what was read can be sent back, and changes nothing

    changed = definition("Shouter", "text", llm("Count.", "text", "length:integer"))
    assert (ann.update(first, changed)["version"], ann.update(first, changed)["status"]) == (2, "draft")
    assert ann.run(first, text="hi")["output"] == {"loud": "HI"}
    assert ann.release(first)["publishedVersion"] == 2
    assert ann.run(first, text="hi")["output"] == {"length": 2}
    assert ann.run(outer, text="hi")["output"] == {"loud": "HI"}
    assert ann.get(first, version=1)["steps"] == first["steps"]
    assert [each["version"] for each in ann.get(first, "/versions")["versions"]] == [2, 1]

    ann.call("DELETE", f"/{first['agentId']}", status=204)
    ann.get(first, status=404)
    assert ann.names() == ["Outer"] and ann.run(outer, text="still")["output"] == {"loud": "STILL"}


def test_a_cycle_is_refused_at_save(ann):
    a = ann.save(shouter("A"))
    b = ann.save(definition("B", "text", using(a)))
    assert "A → B → A" in ann.update(a, definition("A", "text", using(b)), 422)["detail"]
    assert "A → A" in ann.update(a, definition("A", "text", using(a)), 422)["detail"]
    assert "Publish that first" in ann.release(b, 422)["detail"]
    ann.release(a)
    assert ann.release(b)["steps"][0]["agentVersion"] == 1
    assert "A → B → A" in ann.update(a, definition("A", "text", using(b)), 422)["detail"]


def test_agents_that_multiply_are_refused_before_they_are_built(ann):
    inner = ann.publish(definition("Wide", "text", *[llm("p", "text", "text")] * 30))
    assert "at most 500 steps" in ann.faults(definition("Wider", "text", *[using(inner)] * 30))[0]


def test_others_see_only_what_is_published_and_public(ann, bob):
    private, public = ann.publish(shouter()), ann.save(shouter(visibility="public"))
    for agent in (private, public):
        bob.get(agent, status=404)
        bob.start(agent, {"text": "x"}, 404)
        bob.update(agent, shouter(), 404)
        assert "that you can see" in bob.faults(definition("Mine", "text", using(agent)))[0]
    ann.release(public)
    ann.update(public, shouter("Secret plans", visibility="public"))
    assert bob.get(public)["name"] == "Shouter" and bob.names(scope="marketplace", q="secret plans") == []
    bob.get(public, version=2, status=404)
    bob.update(public, shouter(), 403)
    bob.release(public, 403)
    ann.update(public, shouter())
    ann.release(public)
    bob.get(public, version=1, status=404)


def test_using_a_public_agent_gives_no_right_to_its_private_steps(ann, bob):
    private = ann.publish(shouter())
    public = ann.publish(definition("Front", "text", using(private), visibility="public"))
    assert bob.run(public, text="a")["output"] == {"loud": "A"}
    both = definition("Mine", "text", using(public), using(private, agentVersion=1))
    assert "Step 2" in bob.faults(both)[0]
    assert "private" in bob.get(public, "/export", status=422)["detail"]


def test_the_marketplace_is_by_use_and_searchable_and_paged(ann, bob, label):
    tag = "".join(chr(ord("k") + int(digit, 16)) for digit in label[:6])
    made = {
        name: ann.publish(shouter(name, description=f"{about} {tag}", visibility="public"))
        for name, about in (("Once", "Summarises mails"), ("Twice", "Judges sentiment"), ("Never", "A mail summary"))
    }
    ann.publish(shouter("Hidden", description=tag))
    for name in ("Twice", "Twice", "Once"):
        bob.run(made[name], text="x")

    def market(words="", **more):
        return bob.names(scope="marketplace", q=f"{words} {tag}", **more)

    assert market() == ["Twice", "Once", "Never"] and market(offset=1, limit=1) == ["Once"]
    assert market("SUMMARY of mail") == ["Once", "Never"] and market("senti") == ["Twice"] and market("zebra") == []
    assert ann.names() == ["Hidden", "Never", "Twice", "Once"] and bob.names() == []
    assert ann.names(sort="lastUsedAt") == ["Once", "Twice", "Hidden", "Never"]
    assert ann.call("GET", limit=1)["total"] == 4


def test_agents_published_at_once_get_different_commands(ann, label):
    with ThreadPoolExecutor(4) as pool:
        made = list(pool.map(lambda _: ann.publish(shouter(f"Z {label}")), range(4)))
    assert sorted(each["command"] for each in made) == [f"z-{label}{end}" for end in ("", "-2", "-3", "-4")]
    assert ann.publish(shouter("Timer"))["command"].startswith("timer-")


def test_an_export_brings_the_agents_that_it_uses(ann, bob):
    inner = ann.publish(shouter())
    middle = ann.publish(definition("Middle", "text", using(inner)))
    file = ann.get(ann.publish(definition("Outer", "text", using(middle), visibility="public")), "/export")
    copy = bob.call("POST", "/import", file, 201)
    assert (copy["status"], copy["visibility"], copy["callCount"]) == ("draft", "private", 0)
    assert bob.names() == ["Outer", "Middle", "Shouter"] and bob.run(copy, text="a")["output"] == {"loud": "A"}
    assert ann.call("POST", "/import", file, 201)["steps"][0]["agentId"] == middle["agentId"]

    file["agent"]["inputSchema"] = []
    bob.call("POST", "/import", file, 422)
    assert len(bob.names()) == 3


def test_an_import_that_is_refused_stores_nothing(ann, bob, label):
    inner = [ann.publish(shouter(f"Twin {label}")) for _ in range(2)]
    file = ann.get(ann.save(definition("Outer", "text", *map(using, inner))), "/export")
    redis = ann.site.redis()
    before = set(redis.keys("intentd:agent*"))
    bob.call("POST", "/import", file | {"agent": file["agent"] | {"inputSchema": []}}, 422)
    assert set(redis.keys("intentd:agent*")) == before

    shelf = f"intentd:agents:{bob.save(shouter())['authorId']}:createdAt"
    others = {f"other{number}": 0 for number in range(limits.AGENTS_PER_USER - 3)}
    redis.zadd(shelf, others)  # which leaves room for two of the three
    before = set(redis.keys("intentd:agent*"))
    assert "at most 1,000 agents" in bob.call("POST", "/import", file, 422)["detail"]
    assert set(redis.keys("intentd:agent*")) == before

    redis.zrem(shelf, *others)
    with ThreadPoolExecutor(3) as pool:
        made = list(pool.map(lambda _: bob.call("POST", "/import", file, 201), range(3)))
    commands = [bob.get(step)["command"] for each in made for step in each["steps"]]
    assert sorted(commands) == [f"twin-{label}-{number}" for number in range(3, 9)]


def test_null_stands_for_a_key_that_is_left_out(ann):
    unset = dict.fromkeys(["stepId", "order", "inputMapping", "missingFieldsResolution", "transformMode"])
    text = {"fieldName": "text", **dict.fromkeys(["type", "required", "default", "description"])}
    nulls = dict.fromkeys(["agentId", "description", "outputSchema", "context", "visibility", "status"])
    agent = ann.save(definition("Shouter", "", llm("Shout.", "text", "loud", **unset), inputSchema=[text], **nulls))
    plain = ann.save(shouter())
    assert {key for key in agent if agent[key] != plain[key]} <= {"agentId", "createdAt", "updatedAt"}
    assert ann.faults(shouter(None)) == ["'name' is missing."]


def test_a_list_refuses_a_filter_that_it_does_not_know(ann):
    assert "There are: scope, sort, q," in ann.call("GET", status=422, search="x")["detail"]
    assert "'page' is unknown" in ann.get(ann.save(shouter()), "/runs", 422, page=2)["detail"]
