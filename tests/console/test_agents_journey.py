"""From a description to a published agent that another one uses, with the daemon killed on the way."""

import re
import threading

from playwright.sync_api import expect

from runtime.testing.installation import eventually
from tests.agents import building as script
from tests.agents.making import shown
from tests.console.studio import Studio, run_with
from tests.support.model_server import Say
from tests.support.servers import free_port


def test_an_agent_is_built_by_chat_and_canvas_published_reused_and_called(new_site, model, sign_in):
    restarted, watching = threading.Event(), threading.Event()

    def answering(call):
        is_doomed = call.last.endswith(script.CORRECTION) and not restarted.is_set()
        if "Write a headline" in call.system:
            watching.wait(30)
        return Say(script.building(call), delay=60 if is_doomed else 0)

    model.script = answering
    site = new_site(model.as_openai | {"INTENTD_PORT": str(free_port())}).up()
    page = sign_in(site, viewport={"width": 1440, "height": 1100})
    studio = Studio(page)
    page.get_by_role("link", name="Agents").click()
    page.get_by_role("link", name="New agent").click()

    studio.say(script.DESCRIPTION, script.QUESTIONS[1])
    studio.is_at("Describe")
    studio.say(script.ANSWER, "its sentiment")
    studio.is_at("Confirm")

    # The daemon dies while the model is reading the correction.
    studio.send(script.CORRECTION)
    eventually(lambda: model.calls[-1].last.endswith(script.CORRECTION))
    site.kill()
    expect(page.get_by_text("Reconnecting")).to_be_visible()
    restarted.set()
    site.up()
    studio.hears("Keep the summary to one sentence")
    page.reload()
    said = studio.log.get_by_role("article", name="You")
    expect(said).to_have_text([script.DESCRIPTION, script.ANSWER, script.CORRECTION])
    expect(studio.log.get_by_role("article", name="intentd")).to_have_count(3)
    studio.is_at("Confirm")

    studio.press("Yes, build it")
    studio.has_steps("Summarise", "Judge")
    studio.is_at("Edit")
    expect(studio.step("Judge")).to_contain_text("from Summarise")
    studio.say(script.ADD_A_REPLY, "Write a reply")
    studio.has_steps("Summarise", "Judge", "Reply")
    studio.drag(studio.step("Reply").get_by_role("heading"), above="Summarise")
    studio.has_steps("Reply", "Summarise", "Judge")
    page.get_by_label("Visibility").select_option("public")
    studio.press("Save & Publish")
    expect(page.get_by_role("heading", name="Review digest", level=1)).to_be_visible()
    studio.has_steps("Reply", "Summarise", "Judge")

    page.get_by_role("link", name="Agents").click()
    page.get_by_role("tab", name="Marketplace").click()
    page.get_by_role("searchbox").fill("invoices")
    expect(page.get_by_text("No agent matches")).to_be_visible()
    page.get_by_role("searchbox").fill("digest")
    page.get_by_role("link", name="Review digest").click()
    studio.press("Use as a step")
    page.get_by_label("Agent name").fill("Review desk")
    expect(studio.step("Review digest")).to_contain_text("from the input")
    studio.press("Add a model step")
    studio.dialog.get_by_label("Step name").fill("Headline")
    studio.dialog.get_by_label("Prompt").fill("Write a headline.")
    studio.dialog.get_by_role("group", name="Gives").get_by_label("Field name").fill("headline")
    studio.apply("Add step")
    studio.has_steps("Review digest", "Headline")
    studio.press("Save & Publish")

    run = run_with(page, review="The kettle boils in a minute.")
    graph = run.get_by_role("region", name="Run graph")
    expect(graph.get_by_role("option", name="Headline, running")).to_be_visible()
    watching.set()
    expect(graph.get_by_role("option", name=re.compile("succeeded$"))).to_have_count(3)
    expect(graph).to_have_attribute("data-status", "succeeded")
    expect(run.get_by_role("region", name="Result")).to_contain_text("Quick kettle pleases")
    assert shown(model.calls[-1])["summary"] == "The kettle is quick."

    sent = site.cli("send", "--wait", "/review-digest It leaks.")
    assert sent.returncode == 0 and "The kettle is quick." in sent.stdout, sent
    assert {"review": "It leaks."} in map(shown, model.calls)
    agents = site.http.get("/api/agents").json()["agents"]
    assert {each["name"]: each["callCount"] for each in agents} == {"Review digest": 2, "Review desk": 1}
