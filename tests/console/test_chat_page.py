import json
import threading

from playwright.sync_api import expect

from tests.console.texts import MARKUP, shows_as_text
from tests.support.model_server import Say
from tests.support.servers import free_port
from tests.support.site import task


def say(page, text):
    page.get_by_role("textbox", name="Message").fill(text)
    page.keyboard.press("Enter")


def replies(page):
    return page.get_by_role("article", name="intentd")


def test_a_reply_streams_and_then_has_structure_but_no_markup(page, model):
    markdown = f"{MARKUP} **bold** [bank](https://b.example/x) ![pic](/x)\n\n|a|\n|-|\n|1|\n\n✓ All paid.\n\n"
    model.answers(Say(markdown + "And so on. " * 20, pace=0.05, until=(seen := threading.Event())))
    say(page, f"**{MARKUP}**")
    shows_as_text(page.locator(".draft"))
    seen.set()
    expect(page.get_by_role("article", name="You").locator("p")).to_have_text(f"**{MARKUP}**")
    expect(replies(page).get_by_role("cell")).to_have_text("1")
    shows_as_text(replies(page))
    expect(replies(page).locator("strong")).to_have_text("bold")
    expect(replies(page).get_by_role("link")).to_have_text("https://b.example/x")
    expect(page.locator("main img, .receipt, .draft > *")).to_have_count(0)

    say(page, "set a timer for 5 minutes")
    expect(page.get_by_role("note", name="Receipt")).to_contain_text("Timer set")


def test_a_question_has_buttons_until_it_is_answered(page):
    say(page, "/do " + json.dumps([{"type": "ask", "question": "Which?", "choices": ["red", MARKUP]}]))
    shows_as_text(page.get_by_role("group", name="Answers"))
    page.get_by_role("button", name="red", exact=True).click()
    expect(replies(page).last).to_contain_text("You said red.")
    expect(page.get_by_role("group", name="Answers")).to_have_count(0)


def test_a_run_shows_its_progress_and_its_file(page, site, label):
    tasks = [
        task("slow", "probe.read", until=label, value="a,b"),
        task("file", "chat.send_file", name="totals.csv", content="{{slow}}"),
    ]
    say(page, "/do " + json.dumps([{"type": "workflow", "name": MARKUP, "tasks": tasks}]))
    shows_as_text(page.get_by_role("link").filter(has_text="0 of 2 tasks"))
    (site.home.path / label).touch()
    with page.expect_download() as download:
        page.get_by_role("link", name="Download").click()
    assert (download.value.suggested_filename, download.value.path().read_text()) == ("totals.csv", "a,b")
    expect(page.get_by_role("progressbar")).to_have_count(0)
    replies(page).first.get_by_role("link", name="Run ").click()
    expect(page.get_by_role("option", name="file, succeeded")).to_be_visible()


def test_earlier_messages_are_loaded_on_request(page, site, member):
    for number in range(30):
        site.http.post("/api/messages", json={"text": f'/do ["Reply {number}."]', "user": member})
    page.reload()
    expect(replies(page)).to_have_count(25)
    expect(replies(page).last).to_be_in_viewport()
    page.get_by_role("button", name="Show earlier messages").click()
    expect(replies(page).locator("p")).to_have_text([f"Reply {number}." for number in range(30)])


def test_a_message_whose_acknowledgement_is_lost_is_one_turn(page):
    def lose(route):
        route.fetch()
        route.abort()

    page.route("**/api/messages*", lose, times=1)
    with page.expect_response("**/api/messages*"):
        say(page, '/do ["Once."]')
    say(page, '/do ["Next."]')
    expect(replies(page).locator("p")).to_have_text(["Once.", "Next."])


def test_what_is_written_while_the_daemon_is_down_is_sent_when_it_is_back(sign_in, new_site):
    site = new_site({"INTENTD_PORT": str(free_port())}).up()
    page = sign_in(site)
    say(page, '/do ["Before."]')
    expect(replies(page)).to_have_count(1)
    site.kill()
    expect(page.locator(".offline")).to_contain_text("cannot be reached")
    say(page, '/do ["Meanwhile."]')
    expect(page.locator(".unsent")).to_contain_text("Sending")
    site.up()
    expect(replies(page).locator("p")).to_have_text(["Before.", "Meanwhile."])
    expect(page.locator(".offline")).to_be_empty()

    site.kill()
    page.get_by_role("link", name="Schedules").click()
    expect(page.locator(".offline")).to_contain_text("cannot be reached")
    site.up()
    expect(page.get_by_role("heading", name="Nothing is scheduled")).to_be_visible()
