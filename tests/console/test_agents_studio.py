import json
import threading

import pytest
from playwright.sync_api import expect

from runtime.testing.installation import eventually
from tests.agents import building as script
from tests.agents.making import definition, llm, obliging, shouter
from tests.console.studio import Studio, run_with
from tests.support.site import task

PHONE = {"viewport": {"width": 390, "height": 844}, "has_touch": True, "is_mobile": True}
CHAIN = definition(
    "Chain",
    "text",
    llm("Shout.", "text", "loud", stepId="shout", name="Shout"),
    llm("Echo.", "loud", "echo", stepId="echo", name="Echo"),
    llm("Count.", "text", "length:integer", stepId="count", name="Count"),
)


@pytest.fixture
def studio(page, author):
    return Studio.with_draft(page, author, CHAIN)


@pytest.fixture
def may_answer():
    """A scripted model waits for this."""
    yield (event := threading.Event())
    event.set()


def stored(studio, author):
    studio.is_stored()
    return author.call("GET", f"/chat/{studio.page.url.rpartition('=')[2]}")["draft"]


def test_steps_move_by_keyboard_and_the_chat_is_shown_the_canvas(studio, author, model):
    model.script, page = script.building, studio.page
    page.get_by_role("button", name="Reorder Shout").press("ArrowDown")
    expect(studio.canvas.get_by_role("status")).to_have_text("Shout is now step 2 of 3.")
    expect(studio.step("Echo")).to_contain_text("Nothing before it gives 'loud'")
    studio.press("Save draft")
    expect(page.get_by_role("alert")).to_contain_text("Step 1 (Echo)")

    page.get_by_role("button", name="Reorder Echo").focus()
    page.keyboard.press("ArrowDown")
    page.keyboard.press("ArrowDown")
    studio.has_steps("Shout", "Count", "Echo")
    expect(page.get_by_role("alert")).to_have_count(0)
    studio.set_prompt("Count", "Count the vowels.")
    studio.say("Is this a good order?", "")
    steps = script.data(model.calls[0])["draft"]["steps"]
    assert [(each["id"], each["prompt"]) for each in steps] == [
        ("shout", "Shout."),
        ("count", "Count the vowels."),
        ("echo", "Echo."),
    ]


def test_a_removal_is_undone_without_undoing_what_came_after(studio, author):
    studio.press("Remove Echo")
    studio.press("Remove Shout")
    studio.has_steps("Count")
    studio.set_prompt("Count", "Count again.")
    studio.press("Undo")
    studio.press("Undo")
    studio.has_steps("Shout", "Echo", "Count")
    assert [each["systemPrompt"] for each in stored(studio, author)["steps"]] == ["Shout.", "Echo.", "Count again."]


@pytest.mark.parametrize(("choice", "prompt"), [("Keep mine", "Whisper."), ("Use the chat's", "Roar.")])
def test_edits_during_a_reply_are_merged_and_a_clash_is_asked_about(studio, author, model, may_answer, choice, prompt):
    changes = [{"do": "prompt", "step": "shout", "text": "Roar."}, {"do": "rename", "step": "count", "text": "Tally"}]
    model.script = lambda call: may_answer.wait() and script.edits(*changes)
    studio.send("Make it roar")
    eventually(lambda: model.calls)
    studio.set_prompt("Shout", "Whisper.")
    studio.press("Remove Echo")
    expect(studio.page.get_by_text("Your edits wait for the reply")).to_be_visible()
    studio.page.reload()
    studio.has_steps("Shout", "Count")
    may_answer.set()
    expect(studio.page.get_by_role("alert")).to_contain_text("both changed the prompt of the step “Shout”")
    studio.has_steps("Shout", "Tally")
    studio.press(choice)
    expect(studio.step("Shout")).to_contain_text(prompt)
    steps = stored(studio, author)["steps"]
    assert [(each["name"], each["systemPrompt"]) for each in steps] == [("Shout", prompt), ("Tally", "Count.")]
    assert len(model.calls) == 1


def test_a_change_from_another_tab_survives_an_open_editor(studio, author):
    studio.press("Edit Echo")
    other = script.Session(author, author.call("GET", f"/chat/{studio.page.url.rpartition('=')[2]}"))
    other.put(CHAIN | {"name": "Renamed", "steps": CHAIN["steps"][:2]})
    studio.dialog.get_by_label("Prompt").fill("Repeat.")
    studio.apply()
    studio.has_steps("Shout", "Echo")
    draft = stored(studio, author)
    assert (draft["name"], draft["steps"][1]["systemPrompt"]) == ("Renamed", "Repeat.")


def test_a_reload_before_the_first_reply_goes_on_with_the_same_conversation(page, author, model, may_answer):
    model.script = lambda call: may_answer.wait() and script.building(call)
    page.goto("/agents/new")
    studio = Studio(page)
    studio.send(script.DESCRIPTION)
    eventually(lambda: model.calls)
    page.reload()
    expect(studio.log).to_have_text(script.DESCRIPTION)
    may_answer.set()
    studio.hears(script.QUESTIONS[0])
    assert author.call("GET", "/chat")["total"] == 1 and len(model.calls) == 1
    page.get_by_role("link", name="All agents").click()
    page.get_by_role("region", name="Unfinished").get_by_role("link").click()
    expect(studio.log.get_by_role("article")).to_have_count(2)


def test_choosing_the_visibility_early_does_not_end_the_questions(page, author, model):
    model.script = script.building
    page.goto("/agents/new")
    studio = Studio(page)
    page.get_by_label("Visibility").select_option("public")
    studio.say(script.DESCRIPTION, script.QUESTIONS[0])
    studio.say(script.ANSWER, "its sentiment")
    studio.press("Yes, build it")
    studio.has_steps("Summarise", "Judge")
    draft = stored(studio, author)
    assert (draft["name"], draft["visibility"]) == ("Review digest", "public")


def test_an_agent_is_dragged_over_rewired_and_tried(studio, author, model, label):
    model.script, page = obliging, studio.page
    author.publish(definition(label, "words tone", llm("Echo.", "words tone", "said"), visibility="public"))
    page.get_by_role("searchbox").fill(label)
    expect(page.locator(".offer")).to_have_count(1)
    studio.drag(page.get_by_role("article", name=label), above="Echo")
    studio.has_steps("Shout", label, "Echo", "Count")
    expect(studio.step(label)).to_contain_text("Nothing before it gives 'words'")

    studio.press(f"Edit {label}")
    studio.dialog.get_by_role("group", name="words").get_by_label("Comes from").select_option("shout.loud")
    tone = studio.dialog.get_by_role("group", name="tone")
    tone.get_by_label("If it is missing").select_option("ask")
    tone.get_by_label("Question").fill("Which tone?")
    studio.apply()
    expect(studio.step(label)).to_contain_text("from Shout (loud)")

    model.script = lambda call: {"said": "so"} if "tone" in call.last else obliging(call)
    studio.press("Try")
    run = run_with(studio.dialog, text="hey")
    expect(run).to_contain_text("Which tone?")
    run.get_by_label("Your answer").fill("dry")
    studio.press("Answer")
    expect(run.get_by_role("region", name="Result")).to_contain_text("length3")
    expect(run.get_by_role("listitem").nth(1).get_by_role("region", name="Input")).to_contain_text("wordsHEYtonedry")
    assert author.names() == [label]


def test_the_canvas_alone_builds_an_agent_with_no_model(new_site, sign_in):
    site = new_site().up()
    page = sign_in(site)
    page.goto("/agents/new")
    studio = Studio(page)
    page.get_by_label("Agent name").fill("Greeter")
    studio.press("Add a workflow step")
    studio.dialog.get_by_label("Step name").fill("Greet")
    workflow = {"tasks": [task("say", "data.value", value="Hello, {{input.who}}!")]}
    studio.dialog.get_by_label("Workflow, as JSON").fill(json.dumps(workflow))
    studio.apply("Add step")
    expect(studio.step("Greet")).to_contain_text("from the input")

    studio.press("Edit the inputs")
    studio.press("Add a field")
    added = studio.dialog.get_by_role("group", name="New field")
    added.get_by_label("Field name").fill("WHO")
    studio.press("Apply")
    expect(studio.dialog.get_by_role("alert")).to_contain_text("two fields are called 'WHO'")
    added.get_by_role("button", name="Remove the field").click()
    studio.apply()
    studio.press("Save & Publish")
    expect(run_with(page, who="Ada").get_by_role("region", name="Result")).to_contain_text("Hello, Ada!")


def test_on_a_phone_nothing_scrolls_sideways_and_a_finger_drags(site, sign_in, author, model):
    def fits():
        wider = """all => all.filter((each) => each.scrollWidth > each.clientWidth + 1
            && (each.matches("html") || getComputedStyle(each).overflowX === "auto")).map((each) => each.className)"""
        assert page.locator("*").evaluate_all(wider) == []

    model.script, long = obliging, "w" * 60
    agent = author.publish(shouter(long, description=long * 3, visibility="public"))
    page = sign_in(site, author.name, **PHONE)
    studio = Studio.with_draft(page, author, CHAIN | {"name": long})
    expect(studio.step("Count")).to_contain_text("from the input")
    fits()
    grip, first = page.get_by_role("button", name="Reorder Echo").bounding_box(), studio.step("Shout").bounding_box()
    finger = page.context.new_cdp_session(page)
    for kind, y in [("touchStart", grip["y"] + 20), ("touchMove", grip["y"] - 30), ("touchMove", first["y"])]:
        finger.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": grip["x"] + 15, "y": y}]})
    finger.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    studio.has_steps("Echo", "Shout", "Count")
    studio.press("Edit Echo")
    expect(studio.dialog).to_be_visible()
    fits()
    studio.apply("Cancel")
    for tab, text in [("Chat", "Change it by chatting"), ("Marketplace", long)]:
        page.get_by_role("tab", name=tab).click()
        expect(page.get_by_text(text).first).to_be_visible()
        fits()

    page.goto("/agents")
    card = page.locator(f"a[href$='{agent['agentId']}']")
    expect(card).to_be_visible()
    fits()
    card.click()
    expect(run_with(page, text=long * 3).get_by_role("region", name="Result")).to_be_visible()
    fits()


def test_an_agent_is_added_by_its_button_fed_by_a_new_input_and_chosen_as_the_output(studio, author, label):
    page = studio.page
    author.publish(definition(label, "tone", llm("Echo.", "tone", "said"), visibility="public"))
    page.get_by_role("searchbox").fill(label)
    studio.press(f"Add {label} as a step")
    studio.has_steps("Shout", "Echo", "Count", label)
    studio.press("Make it an input")
    expect(studio.step(label)).to_contain_text("from the input")

    outputs = studio.canvas.get_by_role("region", name="Outputs")
    studio.press("Edit the outputs")
    studio.press("Add a field")
    studio.dialog.get_by_label("Field name").fill("answer")
    studio.apply()
    expect(outputs).to_contain_text("nothing before it gives 'answer'")
    studio.press("Edit the outputs")
    studio.dialog.get_by_label("Comes from").select_option("shout.loud")
    studio.apply()
    expect(outputs).to_contain_text("from Shout (loud)")
    draft = stored(studio, author)
    assert [each["fieldName"] for each in draft["inputSchema"]] == ["text", "tone"]
    assert draft["outputMapping"] == {"answer": "shout.loud"}


def test_a_run_is_cancelled(studio, model, may_answer):
    model.script = lambda call: may_answer.wait(30) and obliging(call)
    studio.press("Try")
    run = run_with(studio.dialog, text="hey")
    eventually(lambda: model.calls)
    studio.press("Cancel run")
    expect(run.get_by_role("status")).to_have_text("cancelled", ignore_case=True)
    expect(run.get_by_role("button", name="Cancel run")).to_have_count(0)
    assert len(model.calls) == 1


@pytest.mark.parametrize(("choice", "name"), [("Replace it", "Mine"), ("Discard my changes", "Theirs")])
def test_saving_over_a_change_made_elsewhere_asks_first(studio, author, choice, name):
    studio.press("Save draft")
    studio.is_at("Saved")
    [agent] = author.call("GET")["agents"]
    studio.page.get_by_label("Agent name").fill("Mine")
    studio.is_stored()
    author.update(agent, shouter("Theirs"))
    studio.press("Save draft")
    expect(studio.page.get_by_role("alert")).to_contain_text("changed elsewhere")
    assert author.names() == ["Theirs"]
    studio.press(choice)
    studio.is_at("Saved")
    expect(studio.page.get_by_role("alert")).to_have_count(0)
    expect(studio.page.get_by_label("Agent name")).to_have_value(name)
    assert author.names() == [name]
