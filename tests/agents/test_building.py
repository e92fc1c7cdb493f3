"""The builder over HTTP, with a model that behaves."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from runtime.testing.installation import eventually
from tests.agents import building as script
from tests.agents.building import Session, building, confirming, editing, edits, role_of, sentiment_agent, step
from tests.agents.making import Author, definition, llm, shouter
from tests.support.model_server import Say

DECLINED = 'The model declined to answer that.\n\nNothing is lost. Say "try again" to repeat your message.'


@pytest.fixture(autouse=True)
def _building(model):
    model.script = building


def test_from_a_description_to_an_agent_that_is_a_step_of_another(ann, bob, model):
    sentiment = bob.publish(sentiment_agent(visibility="public"))
    talk = Session(ann)
    assert talk.say(script.DESCRIPTION) == "1. {}\n2. {}".format(*script.QUESTIONS)
    assert (talk.stage, talk.draft) == ("clarifying", None)
    assert "- Gives: a summary; its sentiment" in talk.say(script.ANSWER) and talk.stage == "confirming"
    assert "- Rule: Keep the summary to one sentence" in talk.say(script.CORRECTION) and talk.stage == "confirming"
    assert "2. Judge (a model): `summary` → `sentiment`" in talk.say("Yes, that's right!")
    assert [role_of(call) for call in model.calls] == ["interview"] * 3 + ["design"]
    assert (talk.stage, talk.steps, ann.names()) == ("editing", ["summarise", "judge"], [])

    talk.through(script.ADD_A_REPLY, script.USE_SENTIMENT)
    assert talk.draft["steps"][1]["agentId"] == sentiment["agentId"]
    assert talk.say("save and publish").startswith('✓ Saved and published "Review digest", version 1. It is private.')
    assert talk.stage == "saved" and talk.draft["steps"][1]["agentVersion"] == 1
    assert ann.run(talk.state, review="Boils fast")["output"] == {
        "summary": "The kettle is quick.",
        "sentiment": "positive",
        "reply": "Thank you!",
    }
    second = Session(ann).through(script.SECOND_AGENT, "yes", "publish")
    assert second.draft["steps"][0]["agentId"] == talk.state["agentId"]
    assert ann.run(second.state, review="Boils fast")["output"] == {"headline": "Quick kettle pleases"}
    bob.call("DELETE", f"/{sentiment['agentId']}", status=204)


def test_obvious_edits_need_no_model(ann, model):
    talk = editing(ann)
    model.calls.clear()
    assert "It cannot run yet:\n- Step 1 (Judge): nothing before it gives 'summary'" in talk.say("move step 2 to 1")
    assert talk.say("save").startswith("I cannot save it as it is:") and talk.stage == "editing"
    assert "The draft has no step '7'" in talk.say("delete step 7")
    talk.through("move step 1 to the end", "Please remove step 2.", 'rename it to "Gist"', "make it public")
    assert (talk.steps, talk.draft["name"], talk.draft["visibility"]) == (["summarise"], "Gist", "public")
    assert [each["fieldName"] for each in talk.draft["outputSchema"]] == ["summary"]
    assert talk.say("looks good, save it").startswith('✓ Saved "Gist", version 1, as a draft')
    assert ann.get(talk.state)["status"] == "draft" and model.calls == []


def test_prompts_and_fields_are_changed_by_chat(ann, model):
    talk, tone = editing(ann), {"name": "tone of voice", "type": "string", "optional": True}
    model.answers(
        edits(
            {"do": "prompt", "step": "summarise", "text": "Be brief."},
            {"do": "input", "step": "", "field": tone},
            {"do": "input", "step": "summarise", "field": tone},
            {"do": "output", "step": "judge", "text": "sentiment", "field": {"name": "stars", "type": "integer"}},
            {"do": "drop", "step": "", "text": "summary"},
        )
    )
    assert "It takes `review`, `tone_of_voice`, and gives `stars`." in talk.say("several things")
    first = talk.draft["steps"][0]
    assert (first["systemPrompt"], first["inputSchema"][1]["required"]) == ("Be brief.", False)
    assert talk.draft["outputSchema"][0]["type"] == "integer"


def test_a_published_agent_is_edited_into_its_next_version(ann, bob):
    agent = ann.publish(shouter(visibility="public"))
    talk = Session(ann)
    assert 'Draft of "Shouter"' in talk.say("", agentId=agent["agentId"]) and talk.stage == "saved"
    talk.say("rename it to Yeller")
    assert talk.stage == "editing" and ann.get(agent)["name"] == "Shouter"
    assert "version 2" in talk.say("publish")
    assert [ann.get(agent, version=each)["name"] for each in (1, 2)] == ["Shouter", "Yeller"]
    bob.call("POST", "/chat", {"message": "hello", "agentId": agent["agentId"]}, 403)

    ann.update(agent, shouter("Changed elsewhere"))
    assert talk.call("GET")["draft"]["name"] == "Changed elsewhere"
    ann.call("DELETE", f"/{agent['agentId']}", status=204)
    assert (talk.call("GET")["agentId"], talk.stage) == (None, "editing")
    assert talk.save()["agentId"] not in (None, agent["agentId"])


def test_conversations_are_listed_latest_first_and_only_to_their_user(ann, bob):
    first, second = editing(ann), confirming(ann)
    first.say("save")
    listed = ann.call("GET", "/chat")
    assert [(each["sessionId"], each["stage"], each["name"]) for each in listed["sessions"]] == [
        (first.id, "saved", "Review digest"),
        (second.id, "confirming", "Review digest"),
    ]
    assert ann.call("GET", "/chat", offset=1, limit=1) == {"sessions": listed["sessions"][1:], "total": 2}
    assert ann.call("GET", "/chat", agentId=first.state["agentId"]) == {"sessions": listed["sessions"][:1], "total": 1}

    assert bob.call("GET", "/chat", agentId=first.state["agentId"])["total"] == bob.call("GET", "/chat")["total"] == 0
    other = Session(bob, first.state)
    other.call("GET", status=404), other.put(first.draft, 404), other.save(status=404), other.call("DELETE", status=404)
    bob.call("POST", "/chat", {"message": "publish", "sessionId": first.id}, 404)

    first.call("DELETE", status=204), first.call("GET", status=404)
    assert ann.call("GET", "/chat")["total"] == 1 and ann.names() == ["Review digest"]
    assert ann.call("GET", "/chat", agentId=first.state["agentId"])["total"] == 0


def test_a_repeated_id_is_the_same_turn_and_bad_messages_start_nothing(ann, model):
    first, again = (ann.call("POST", "/chat", {"message": script.DESCRIPTION, "id": "1"}) for _ in range(2))
    assert first == again and len(model.calls) == 1
    assert [each["sender"] for each in Session(ann, first).call("GET")["messages"]] == ["user", "agent"]
    for message in (" ", "x" * 20_001):
        ann.call("POST", "/chat", {"message": message, "sessionId": None}, 422)
    assert ann.call("GET", "/chat")["total"] == 1


def test_the_canvas_and_the_chat_share_a_draft(ann, model):
    unwired = definition("By hand", "", llm("Shout.", "text", "loud"))
    talk = Session(ann, ann.call("POST", "/chat/draft", {"draft": unwired}))
    assert (talk.stage, talk.state["messages"], model.calls) == ("editing", [], [])
    assert "nothing before it gives 'text'" in talk.save(status=422)["faults"][0]
    stale = Session(ann, talk.state)
    talk.put(shouter("Mended"))
    stale.put(unwired, 409), stale.save(status=409)
    talk.say("what now?")
    assert script.data(model.calls[-1])["draft"]["name"] == "Mended"
    assert talk.save(publish=True)["messages"][-1]["text"].startswith('✓ Saved and published "Mended"')


def test_a_canvas_edit_that_races_a_chat_edit_is_kept(ann, model):
    talk = editing(ann)
    canvas = Session(ann, talk.state)
    model.answers(
        Say(edits({"do": "prompt", "step": "2", "text": "Judge harshly."}), until=(edited := threading.Event()))
    )
    with ThreadPoolExecutor() as pool:
        saying = pool.submit(talk.say, "make step 2 harsher")
        eventually(lambda: model.calls)
        first = llm("Clean it.", "review", "review", stepId="clean", order=0)
        meanwhile = canvas.put(canvas.draft | {"steps": [first, *canvas.draft["steps"]]})
        edited.set()
        assert meanwhile["busy"] and meanwhile["messages"][-1]["text"] == "make step 2 harsher"
        saying.result()
    assert talk.steps == ["clean", "summarise", "judge"] and talk.draft["steps"][2]["systemPrompt"] == "Judge harshly."
    assert len(model.calls) == 1 and not talk.call("GET")["busy"]
    canvas.put(canvas.draft, 409)


def test_a_design_does_not_overwrite_what_the_canvas_made_meanwhile(ann, model):
    talk = confirming(ann)
    canvas = Session(ann, talk.state)
    model.answers(Say(script.DESIGN, until=(edited := threading.Event())))
    with ThreadPoolExecutor() as pool:
        saying = pool.submit(talk.say, "yes")
        eventually(lambda: canvas.call("GET")["stage"] == "planning")
        canvas.put(shouter())
        edited.set()
        assert "I kept that" in saying.result() and talk.draft["name"] == "Shouter"


def test_a_restart_in_the_middle_loses_nothing(new_site, model):
    site = new_site(model.as_openai).up()
    talk = confirming(Author(site, "ann"))
    model.answers(Say(script.DESIGN, until=threading.Event()), script.DESIGN)
    with ThreadPoolExecutor() as pool:
        pool.submit(talk.say, "yes", id="go")
        eventually(lambda: model.calls)
        site.kill()
    site.up()
    assert "1. Summarise" in talk.say("yes", id="go")
    said = [each["text"] for each in talk.call("GET")["messages"] if each["sender"] == "user"]
    assert said == [script.DESCRIPTION, script.ANSWER, "yes"] and talk.say("save").startswith("✓")


def test_a_job_that_needs_a_service_is_told_so_and_takes_a_kept_workflow(ann, model):
    model.answers({"summary": script.SUMMARY | {"services": ["mail"]}}, script.DESIGN)
    talk = Session(ann)
    assert "I cannot build the part that uses mail" in talk.say(script.ANSWER)
    assert "I cannot build the part that uses mail" in talk.say("yes")
    assert "You have no workflow 'Slogan'" in talk.say("add workflow Slogan")

    chat = ann.site.chat(ann.name)
    model.answers({"goal": "Slogan", "steps": [{"name": "slogan", "do": "write", "instruction": "A slogan"}]}, "Tea!")
    ann.site.finish(chat.post("/planning write a slogan")["runs"][0])
    chat.say("save that workflow as Slogan")
    model.script = building
    assert "3. Slogan (a workflow)" in talk.say("add workflow Slogan")
    talk.say("save")
    assert "Hello." in str(ann.run(talk.state, review="Good")["output"])


def test_a_failed_turn_is_shown_and_can_be_tried_again(ann, model):
    talk = confirming(ann)
    model.answers(Say(stop="refused"), script.design("review", "gist", step("Gist", "Sum up.", "review", "gist")))
    assert talk.say("yes") == DECLINED and talk.stage == "planning"
    assert [each["text"] for each in talk.call("GET")["messages"][-2:]] == ["yes", DECLINED]
    talk.say("try again")
    assert talk.steps == ["gist"]


def test_a_message_whose_turn_failed_is_shown_to_the_next_model_call(ann, model):
    model.answers(Say(stop="refused"), {"summary": {"purpose": "Digests reviews"}, "questions": script.QUESTIONS})
    talk = Session(ann).through(script.DESCRIPTION, "try again")
    assert script.data(model.calls[-1])["conversation"][0] == {"user": script.DESCRIPTION}
    talk.through(*["save"] * 10)  # the log's latest entries no longer hold it
    said = [each["text"] for each in talk.call("GET")["messages"]]
    assert said[:3] == [script.DESCRIPTION, DECLINED, "try again"] and len(said) == 24


@pytest.mark.parametrize("edit", [{"do": "prompt", "step": "2", "text": "Be harsh."}, {"do": "remove", "step": "2"}])
def test_a_chat_edit_does_not_overwrite_the_part_that_was_edited_meanwhile(ann, model, edit):
    talk = editing(ann)
    canvas = Session(ann, talk.state)

    def overtaken(call):
        first, second = canvas.draft["steps"]
        canvas.put(canvas.draft | {"steps": [first, second | {"systemPrompt": "Be kind."}]})
        return edits(edit)

    model.script = overtaken
    assert "edited elsewhere after you wrote:\n- the prompt of step 'judge'" in talk.say("change the second")
    assert talk.draft == canvas.draft
    model.answers(edits(edit))
    assert talk.say("change the second").startswith("Draft of") and "Be kind." not in str(talk.draft)


def test_saving_replaces_changes_made_elsewhere_only_when_told_to(ann):
    agent, talk = ann.save(shouter()), Session(ann)
    talk.say("", agentId=agent["agentId"])
    talk.say("rename it to Mine")
    ann.release(agent)
    assert talk.say("save").startswith("✓")

    talk.say("rename it to Mine again")
    ann.update(agent, shouter("Theirs"))
    assert 'Say "publish anyway"' in talk.say("publish") and "changed elsewhere" in talk.save(status=412)["detail"]
    assert (ann.get(agent)["name"], talk.draft["name"]) == ("Theirs", "Mine again")
    assert talk.say("publish anyway").startswith('✓ Saved and published "Mine again"')


def test_unsaved_changes_can_be_discarded(ann):
    talk = editing(ann)
    assert "no saved version" in talk.say("discard my changes") and talk.steps == ["summarise", "judge"]
    talk.through("save", "remove step 2")
    ann.update(talk.state, shouter("Theirs"))
    assert talk.say("discard my changes").startswith('Draft of "Theirs"') and talk.stage == "saved"
    assert talk.through("rename it to Ours").say("save").startswith('✓ Saved "Ours"')


def test_each_change_to_a_saved_agent_makes_the_revision_stale(ann):
    agent, talk = ann.save(shouter()), Session(ann)
    talk.say("", agentId=agent["agentId"])
    for name in ("One", "Two"):
        ann.update(agent, shouter(name))
        talk.put(shouter("Stale"), 409)
        assert talk.call("GET")["draft"]["name"] == name


def test_a_draft_that_is_sent_again_with_its_id_starts_one_conversation(ann):
    first, again = (ann.call("POST", "/chat/draft", {"draft": shouter(), "id": "1"}) for _ in range(2))
    assert first == again and ann.call("GET", "/chat")["total"] == 1
