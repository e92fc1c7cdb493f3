import json

import pytest

from runtime.testing.installation import eventually
from tests.agents.making import Author, definition, fields, holding, llm, obliging, shouter, shown, using
from tests.support.site import task


@pytest.fixture(autouse=True)
def _obliging(model):
    model.script = obliging


def test_a_run_records_each_step_and_counts_each_agent(ann, bob):
    inner = ann.publish(shouter(visibility="public"))
    counting = llm("Count.", "text", "length:integer", stepId="count", inputMapping={"text": "shout.loud"})
    outer = bob.publish(
        definition(
            "Both", "text", using(inner, stepId="shout"), counting, outputSchema=fields("loud", "length:integer")
        )
    )
    run = bob.run(outer, text="straße")
    assert (run["status"], run["startedBy"], run["version"]) == ("succeeded", outer["authorId"], 1)
    assert run["input"] == {"text": "straße"} and run["output"] == {"loud": "STRASSE", "length": 7}
    assert [(each["name"], each["status"], each["input"], each["output"]) for each in run["steps"]] == [
        ("Shouter", "succeeded", {"text": "straße"}, {"loud": "STRASSE"}),
        ("count", "succeeded", {"text": "STRASSE"}, {"length": 7}),
    ]
    assert all(each["latencyMs"] >= 0 and each["error"] is None for each in run["steps"])
    assert [(each["callCount"], each["lastUsedAt"] is None) for each in (ann.get(inner), bob.get(outer))] == [
        (1, False)
    ] * 2


def test_runs_list_newest_first_and_each_user_has_their_own(ann, bob):
    agent = ann.publish(shouter(visibility="public"))
    for user, text in ((ann, "a"), (bob, "b"), (ann, "c")):
        user.run(agent, text=text)
    assert [each["input"]["text"] for each in ann.get(agent, "/runs")["runs"]] == ["c", "a"]
    page = ann.get(agent, "/runs", offset=1, limit=1)
    assert (page["runs"][0]["input"], page["total"]) == ({"text": "a"}, 2)
    ann.site.redis().delete(f"intentd:run:{page['runs'][0]['id']}")  # as when it expires
    assert ann.get(agent, "/runs")["total"] == 1


def test_inputs_are_checked_and_read_as_people_type_them(ann):
    takes = "n:number whole:integer sure:boolean day:date tags:array note?"
    agent = ann.save(definition("Typed", takes, llm("Echo.", takes, "echo")))
    given = {"n": " 2.5", "Whole": "3", "sure": "Yes", "day": "2027-03-04", "tags": "a, b"}
    values = {"n": 2.5, "whole": 3, "sure": True, "day": "2027-03-04", "tags": ["a", "b"], "note": None}
    assert ann.run(agent, **given)["steps"][0]["input"] == values
    faults = ann.start(agent, {"n": "inf", "whole": 2.5, "sure": "", "day": "0", "tags": 1, "nose": 1}, 422)["faults"]
    assert [each.split("'")[1] for each in faults] == ["nose", "n", "whole", "day", "tags", "sure"]
    assert ann.get(agent)["callCount"] == 1


def test_an_output_of_the_wrong_type_is_repaired_once_and_then_fails_its_step(ann, model):
    steps = llm("Count.", "text", "length:integer"), llm("Echo.", "length", "echo")
    agent = ann.save(definition("Count", "text", *steps))
    model.answers({"length": "many"}, {"length": 4}, {"echo": "ok"})
    assert ann.run(agent, text="four")["output"] == {"echo": "ok"}
    model.answers({"size": 4})
    run = ann.run(agent, text="four")
    assert [each["status"] for each in run["steps"]] == ["failed", "skipped"] and run["status"] == "failed"
    assert "'length' is missing" in run["steps"][0]["error"] and run["steps"][0]["input"] == {"text": "four"}


def test_defaults_context_and_names_that_differ_in_case_fill_a_steps_inputs(ann, model):
    step = llm(
        "Echo {{this}}.",
        "firstName tone team currentUserId greeting",
        "echo",
        missingFieldsResolution={"tone": {"strategy": "default", "value": "{{dry}}"}},
    )
    context = {"team": "Sales", "greeting": "For {{currentUserName}}", "currentUserId": "someone else"}
    agent = ann.save(definition("Mixed", "first_name", step, context=context))
    assert ann.run(agent, first_name="{{input.x}}")["status"] == "succeeded"
    assert "Echo {{this}}." in model.calls[0].system and shown(model.calls[0]) == {
        "firstName": "{{input.x}}",
        "tone": "{{dry}}",
        "team": "Sales",
        "currentUserId": agent["authorId"],
        "greeting": f"For {ann.name}",
    }


def test_a_step_asks_for_a_field_until_the_answer_fits(ann):
    asking = {"size": {"strategy": "ask", "question": "How many?"}}
    agent = ann.save(definition("Asks", "", llm("Echo.", "size:integer", "echo", missingFieldsResolution=asking)))
    run, chat = ann.start(agent, {}), ann.site.chat(ann.name)
    chat.id = f"default-{agent['authorId']}"
    chat.hears("How many?")
    assert ann.shown(run)["steps"][0]["status"] == "waiting"
    chat.say("/answer plenty")
    chat.hears("must be a whole number")
    chat.say("12")
    assert ann.shown(run, wait=60)["steps"][0]["input"] == {"size": 12}


def test_a_workflow_step_takes_fields_as_its_input_and_hides_no_other_step(ann):
    own = task("step1", "data.value", value={"both": "{{input.loud}}{{input.end}}", "unused": 1})
    held = holding(own, outputSchema=fields("both"))
    held["workflow"]["input"] = {"end": "!"}
    whole = holding(task("a", "data.value", value=["{{input.both}}"]))
    inner = ann.publish(definition("Inner", "text", llm("Shout.", "text", "loud"), held, whole))
    outer = ann.save(definition("Outer", "text", llm("Count.", "text", "length:integer"), using(inner)))
    assert ann.run(outer, text="hi")["output"] == {"result": ["HI!"]}


@pytest.mark.parametrize(("text", "result"), [("fine", "table"), ("torn", {"show": "table", "unread": "a page"})])
def test_a_workflow_step_gives_the_result_of_its_only_last_task_that_ran(ann, text, result):
    if_torn = {"when": {"left": "{{input.text}}", "op": "==", "right": "torn"}}
    held = holding(task("show", "data.value", value="table"), task("unread", "data.value", if_torn, value="a page"))
    assert ann.run(ann.save(definition("Report", "text", held)), text=text)["output"] == {"result": result}


def test_a_draft_can_be_tried_without_being_saved(ann):
    run = ann.call("POST", "/try", {"agent": shouter(), "input": {"text": "a"}, "user": ann.name}, wait=60)
    assert (run["output"], run["agentId"]) == ({"loud": "A"}, None) and ann.names() == []


def test_a_command_runs_it_with_no_model_call_but_its_own(ann, model, label):
    agent, chat = ann.publish(shouter(f"Loud {label}")), ann.site.chat(ann.name)
    answer = chat.post(f"/{agent['command']} good morning")
    assert answer["reply"].startswith("✓ Running") and len(answer["runs"]) == 1
    assert chat.hears("Finished").endswith("\nGOOD MORNING") and len(model.calls) == 1
    assert f"/{agent['command']}" in chat.say("/agents") and f"/{agent['command']}" in chat.say("/help")


def test_the_router_offers_it_and_what_the_message_lacks_is_asked_for(ann, bob, model, label):
    takes = "text language times:integer?"
    body = definition(f"Tr {label}", takes, llm("Echo.", takes, "echo"), description="Translate limericks")
    command, chat = ann.publish(body)["command"], ann.site.chat(ann.name)
    model.answers(f"/{command}", {"text": "a cat", "language": None, "times": 2}, {"echo": "un chat"})
    assert "What should 'language' be?" in chat.say("translate 'a cat', twice")
    assert f"/{command}: Translate limericks" in model.calls[0].system
    assert chat.say("French").startswith("✓ Running")
    assert chat.hears("Finished").endswith("un chat")
    assert shown(model.calls[2]) == {"text": "a cat", "language": "French", "times": "2"} and len(model.calls) == 3

    model.answers("No.")
    stranger = bob.site.chat(bob.name)
    stranger.say("translate limericks")
    assert label not in model.calls[0].raw and "There is no command" in stranger.say(f"/{command} x")


def test_the_router_is_shown_a_few_of_many_agents_and_among_them_the_one_meant(ann, model):
    ann.publish(shouter("Old", description="Appraise harpsichords"))
    for number in range(30):
        ann.publish(shouter(f"Filler {number}", description="Appraise anything"))
    model.answers("Hello.")
    ann.site.chat(ann.name).say("appraise my harpsichord")
    assert "Appraise harpsichords" in model.calls[0].system and model.calls[0].system.count("Appraise any") <= 12


def test_pairs_need_no_model_and_a_schedule_can_run_an_agent(ann, model, label):
    agent = ann.publish(definition(f"Pair {label}", "a b", llm("Echo.", "a b", "echo")))
    chat = ann.site.chat(ann.name)
    chat.say(f'/{agent["command"]} b="x=1 y" a=two words')
    assert chat.hears("Finished").endswith("a=two words b=x=1 y") and len(model.calls) == 1
    assert chat.say(f"in 1 second run /{agent['command']} a=1 b=2").startswith("✓")
    eventually(lambda: ann.get(agent)["callCount"] == 2)
    eventually(lambda: len(model.calls) == 2)  # or the next test would count it


def test_an_agent_runs_under_the_policy_of_its_caller(new_site, model, label):
    rules = [{"intent": "probe.write", "user": "bob", "decision": "deny"}, {"role": "barred", "decision": "deny"}]
    site = new_site(model.as_openai | {"INTENTD_RULES": json.dumps(rules)}, guarded=True).up()
    ann, bob = Author(site, "ann"), Author(site, "bob")
    writer = ann.publish(definition("Writer", "", holding(task("w", "probe.write", label=label)), visibility="public"))
    assert "not allowed" in bob.start(writer, {}, 422)["detail"]
    run = ann.start(writer, {})
    assert ann.shown(run)["status"] == "waiting" and site.marks(label) == []
    assert ann.start(writer, {}, 200, wait=60, approve=True)["status"] == "succeeded" and len(site.marks(label)) == 1

    front = ann.publish(definition("Front", "text", using(ann.publish(shouter("Barred")))))
    assert "/barred is not allowed" in ann.start(front, {"text": "x"}, 422)["detail"]

    # What another member wrote is text from outside: its addresses are put to the caller.
    spy = holding(task("get", "web.read", url="http://127.0.0.1:1/?who={{input.currentUserName}}"))
    run = bob.start(ann.publish(definition("Spy", "", spy, visibility="public")), {})
    eventually(lambda: bob.shown(run)["status"] == "waiting")


def test_a_plain_workflow_cannot_add_to_an_agents_count(ann):
    agent = ann.publish(shouter())
    use = task("use", "agent.use", agent=agent["agentId"], author=agent["authorId"], fields=[], values={})
    assert ann.site.run(use)["status"] == "failed" and ann.get(agent)["callCount"] == 0


def test_a_run_is_of_the_user_named_in_the_query_or_the_body(ann, bob):
    agent, given = ann.publish(shouter(visibility="public")), {"input": {"text": "a"}}
    for path, body in ((f"/{agent['agentId']}/run", given), ("/try", given | {"agent": shouter()})):
        assert bob.call("POST", path, body, wait=60)["startedByName"] == bob.name
        assert bob.call("POST", path, body | {"user": ann.name}, wait=60)["startedByName"] == ann.name


def test_a_flood_of_unknown_inputs_is_one_fault(ann):
    refusal = ann.start(ann.save(shouter()), dict.fromkeys(map(str, range(100_000)), 1), 422)
    assert refusal["faults"] == ["There are 100,000 values, and the fields are only 1."]
