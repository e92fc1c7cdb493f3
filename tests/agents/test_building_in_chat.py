"""The builder in an ordinary conversation, among other requests and other people."""

from uuid import uuid4

import pytest

from roles import Context
from roles.agents.commands import command_in
from tests.agents import building as script
from tests.agents.building import building, role_of
from tests.agents.making import Author, shouter
from tests.support.model_server import Say

SUMMED_UP = "Here is what I understood"
DRAFTED = 'Draft of "Review digest"'


@pytest.fixture(autouse=True)
def _building(model):
    model.script = building


@pytest.fixture
def confirming(chat):
    chat.say(script.DESCRIPTION)
    assert SUMMED_UP in chat.say(script.ANSWER)
    return chat


def test_an_agent_is_built_and_then_answers_from_the_command_line(new_site, model):
    site = new_site(model.as_openai).up()

    def send(text):
        return site.cli("send", "--wait", text).stdout

    assert "What should the agent do?" in send("/builder")
    assert SUMMED_UP in send(script.ANSWER)
    site.kill()
    site.up()
    assert DRAFTED in send("yes") and "/review-digest" in send("publish")
    assert "The kettle is quick." in send("/review-digest Boils fast")


def failing(chat, model, *texts):
    model.answers(Say(stop="refused"))
    replies = [chat.say(text) for text in texts]
    model.script = building
    return replies[-1]


@pytest.mark.parametrize("start", ["", "/builder "])
def test_each_message_that_failed_can_be_tried_again(chat, model, start):
    for text, reply in (
        (start + script.DESCRIPTION, script.QUESTIONS[0]),
        (script.ANSWER, SUMMED_UP),
        ("yes", DRAFTED),
        (start + script.ADD_A_REPLY, "3. Reply"),
    ):
        told = failing(chat, model, text, start + "try again")
        assert reply in chat.say("try again")
        assert told == 'The model declined to answer that.\n\nNothing is lost. Say "try again" to repeat your message.'
    author = Author(chat.site, chat.user)
    [listed] = author.call("GET", "/chat")["sessions"]
    said = [each["text"] for each in author.call("GET", f"/chat/{listed['sessionId']}")["messages"]]
    assert said[::2] == [script.DESCRIPTION, script.ANSWER, "try again", script.ADD_A_REPLY]


def test_messages_that_failed_in_a_row_are_tried_again_together(confirming, model):
    failing(confirming, model, "Keep it short", "Keep it short", "And in French")
    model.answers({"summary": script.SUMMARY})
    assert SUMMED_UP in confirming.say("try again")
    assert model.calls[0].last.rpartition("</data>")[2].strip() == "Keep it short\nAnd in French"


def test_what_is_tried_again_need_not_be_about_this_agent(confirming, model):
    failing(confirming, model, "what is the capital of Peru?")
    assert confirming.say("try again") == "Hello." and "Peru" in model.calls[-1].last
    assert confirming.say("try again") == "Hello." and "Peru" not in model.calls[-1].last
    failing(confirming, model, "/builder yes")
    failing(confirming, model, script.DESCRIPTION)
    assert script.QUESTIONS[0] in confirming.say("try again")
    listed = Author(confirming.site, confirming.user).call("GET", "/chat")["sessions"]
    assert [each["stage"] for each in listed] == ["clarifying", "planning"]


def test_the_router_can_hand_over_to_it(chat, model):
    model.answers("/builder", {"topic": "something else", "questions": script.QUESTIONS})
    assert script.QUESTIONS[0] in chat.say("I could use a bot of my own for reviews")


def test_other_requests_are_served_and_the_building_goes_on(confirming, model):
    model.calls.clear()
    assert confirming.say("set a timer for 5 minutes").startswith("✓") and model.calls == []
    assert confirming.say("what is the capital of Peru?") == "Hello."
    assert [role_of(call) for call in model.calls] == ["interview", None]
    assert SUMMED_UP in confirming.say("ok")  # which may have been meant for Peru
    confirming.say("cancel the timer")
    assert DRAFTED in confirming.say("yes")
    author = Author(confirming.site, confirming.user)
    [listed] = author.call("GET", "/chat")["sessions"]
    assert "Peru" not in str(author.call("GET", f"/chat/{listed['sessionId']}"))


@pytest.mark.parametrize("ending", [["never mind"], ["/stop"], ["/status", "/new"], ["/help"] * 4])
def test_once_it_is_left_only_its_command_takes_it_up(confirming, ending):
    for text in ending:
        confirming.say(text)
    assert confirming.say("yes") == "Hello."
    assert SUMMED_UP in confirming.say("/builder") and DRAFTED in confirming.say("yes")


def test_an_answer_to_another_roles_question_confirms_nothing(confirming, model):
    model.answers({"topic": "something else"}, "Would you like another joke?", "Here it is.")
    confirming.say("tell me a joke")
    assert confirming.say("yes") == "Here it is."


def test_in_a_group_each_user_has_their_own(confirming):
    other = confirming.as_user(uuid4().hex)
    assert other.say("yes") == "Hello."
    assert other.say("/builder") == "What should the agent do?"
    assert DRAFTED in confirming.say("yes")
    assert other.say("publish").startswith("There is no draft to publish yet.")
    assert DRAFTED in confirming.site.chat(confirming.user).say("/builder")
    elsewhere = confirming.site.chat(other.user)
    elsewhere.say("hi")
    assert elsewhere.as_user(confirming.user).say("/builder") == "What should the agent do?"


def test_after_publishing_only_obvious_edits_are_the_builders(confirming, model):
    confirming.say("yes"), confirming.say("publish")
    model.calls.clear()
    assert confirming.say("how are you") == "Hello." and len(model.calls) == 1
    assert "(public)" in confirming.say("make it public")


def test_an_agent_is_opened_by_name_with_the_edits_that_were_not_saved(chat, bob):
    Author(chat.site, chat.user).publish(shouter("Town crier"))
    assert "You have no agent 'town crier'" in chat.site.chat(bob.name).say("/builder edit town crier")
    assert 'Draft of "Town crier"' in chat.say("edit my town crier agent")
    chat.say("rename step 1 to Bellow")
    assert script.QUESTIONS[0] in chat.say(script.DESCRIPTION)
    assert "1. Bellow" in chat.site.chat(chat.user).say("/builder edit Town crier")


def test_a_description_of_another_agent_starts_another_conversation(confirming, model):
    confirming.say("yes")
    model.answers({"topic": "another agent"}, {"questions": ["Into which language?"]})
    assert confirming.say("/builder something that translates") == "Into which language?"
    listed = Author(confirming.site, confirming.user).call("GET", "/chat")["sessions"]
    assert [each["stage"] for each in listed] == ["clarifying", "editing"]


@pytest.mark.parametrize(
    ("kind", "texts"),
    [
        ("yes", ["yes", "Yes please!", "looks good to me, thanks", "ok, go ahead", "That's correct.", "👍"]),
        ("new", ["Can you build an agent that rhymes?", "start over", "new: a poet", "create a new agent"]),
        ("publish", ["Save & Publish", "ok publish it", "please publish it to the marketplace"]),
        ("other", ["yes, but shorter", "yes and in French", "not good", "right?", "is that right", "new", "thanks"]),
        ("other", ["don't publish", "save it to a file", "remove step 2 and 3", "rename it to A and publish"]),
        ("other", ["make an agent step of it", "new step at the end", "edit the prompt"]),
    ],
)
def test_what_is_understood_without_a_model(kind, texts):
    assert {text: command_in(text, Context()).kind for text in texts} == dict.fromkeys(texts, kind)
