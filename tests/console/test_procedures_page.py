"""The console follows runs that have a Chromium of their own."""

import re
from xml.etree import ElementTree

import pytest
from playwright.sync_api import expect

from runtime.testing.installation import eventually
from tests.console.texts import MARKUP, shows_as_text
from tests.procedures import conftest as procedures
from tests.procedures.club import BOARD
from tests.procedures.conftest import Runner, steps
from tests.procedures.test_in_chromium import ROWS

browsing_site, club, tester = procedures.browsing_site, procedures.club, procedures.tester

PHONE = {"viewport": {"width": 390, "height": 800}, "has_touch": True, "is_mobile": True}


@pytest.fixture
def site(browsing_site, tester):
    return browsing_site


@pytest.fixture
def runner(site, member):
    return Runner(site, member)


@pytest.fixture
def editing(club):
    club.pages["rows"] = ROWS
    return steps(f"{club.url}/rows", 'Click the Edit button -> "Editing Bob"')


def press(place, name):
    place.get_by_role("button", name=name, exact=True).click()


def step(page, number):
    return page.get_by_role("article", name=f"Step {number}")


def becomes(page, status):
    expect(page.locator(".stats .badge")).to_have_text(status, timeout=150_000)


def pointing_board(page, runner, procedure):
    run = runner.start(procedure, unattended=False)
    eventually(lambda: runner.report(run)["pointing"])
    page.goto("/procedures")
    page.get_by_role("region", name="Unfinished runs").get_by_role("link").click()
    board = page.get_by_role("application", name="The page")
    expect(board.locator("img")).to_have_js_property("naturalWidth", 1280)
    return board


def fits(page):
    return page.get_by_role("main").evaluate("main => main.scrollWidth <= main.clientWidth")


def test_one_is_written_and_approved_and_its_report_shows_where_it_failed(page, club):
    page.get_by_role("link", name="Procedures").click()
    expect(page.get_by_role("heading", name="No procedures yet")).to_be_visible()
    text = f'{MARKUP}\nurl: {club.url}\n1. Click "Sign up" -> "Join us"\n2. Go to /login -> "{MARKUP}"\n4. Go to /never'
    page.get_by_label("Its text").fill(text)
    press(page, "Run")
    expect(page.locator("form").get_by_role("alert")).to_contain_text("numbered 4, where 3 was due")
    expect(page.get_by_label("Its text")).to_have_value(text)
    page.get_by_label("Its text").fill(text.replace("\n4.", "\n3."))
    press(page, "Run")
    expect(page.get_by_role("article", name="Approval")).to_contain_text(club.host)
    assert not club.requests
    press(page, "Approve")

    becomes(page, "failed")
    shows_as_text(page.get_by_role("heading", level=1))
    expect(page.locator(".report-step .badge.status")).to_have_text(["passed", "failed", "not run"])
    shows_as_text(step(page, 2).get_by_role("alert"))
    step(page, 1).get_by_text("Action by the model").click()
    expect(step(page, 1).get_by_role("list", name="Tool calls")).to_contain_text("browser.click")
    press(page, "The page after step 2")
    expect(page.get_by_role("dialog").get_by_role("img")).to_have_js_property("naturalWidth", 1280)
    page.keyboard.press("Escape")

    def downloaded(name):
        with page.expect_download() as download:
            page.get_by_role("link", name=name).click()
        return download.value.path().read_text()

    assert ElementTree.fromstring(downloaded("JUnit XML")).find("testsuite").get("failures") == "1"
    assert downloaded("HTML").count("data:image/jpeg") == 2
    report = page.url
    page.get_by_role("link", name="Graph").click()
    page.get_by_role("link", name="Report").click()
    expect(page).to_have_url(report)
    page.get_by_role("main").get_by_role("link", name="Procedures").click()
    shows_as_text(page.get_by_role("table", name="Procedures"))
    expect(page.get_by_label("Its text")).to_have_value(re.compile("3. Go to /never"))


def test_one_is_run_again_and_afresh_and_deleted(page, runner, club):
    runner.passes(steps(club.url, 'Click "Sign up" -> "Join us"'))
    for action, doer in (("Run again", "by its recording"), ("Run afresh", "by the model")):
        page.goto("/procedures")
        press(page, action)
        press(page, "Approve")
        becomes(page, "passed")
        expect(step(page, 1).locator("header")).to_contain_text(doer)
    page.goto("/procedures")
    press(page, "Delete")
    press(page.get_by_role("dialog"), "Delete")
    expect(page.get_by_role("heading", name="No procedures yet")).to_be_visible()
    page.get_by_role("tab", name="Runs").click()
    expect(page.get_by_role("table", name="Runs").locator(".badge")).to_have_text(["passed"] * 3)


def test_a_run_is_paused_resumed_and_stopped(page, runner, club):
    run = runner.start(steps(club.url, "Go to /wait", "Go to /slow", "Go to /never"), unattended=False)
    page.goto(f"/procedures/runs/{run}")
    eventually(lambda: "GET /wait" in club.requests)
    press(page, "Pause")
    expect(page.get_by_text("Paused.")).to_be_visible()
    club.go_on()
    expect(page.locator(".report-step .badge.status")).to_have_text(["passed", "waiting", "not run"])
    step(page, 1).get_by_text("Action by the model").click()
    press(page, "Resume")
    eventually(lambda: "GET /slow" in club.requests)
    press(page, "Stop")
    press(page, "Stop the run")
    expect(page.locator(".report-step .badge.status")).to_have_text(["passed", "cancelled", "cancelled"])
    expect(step(page, 1).get_by_role("list", name="Tool calls")).to_be_visible()


def test_a_candidate_is_chosen_and_what_is_remembered_is_corrected_and_forgotten(page, runner, editing):
    board = pointing_board(page, runner, editing)
    expect(board.get_by_role("button")).to_have_count(2)
    press(board, "2, button “Edit”")
    press(page, "Use this")
    becomes(page, "passed")

    page.goto("/procedures?tab=elements")
    elements = page.get_by_role("table", name="Remembered elements")
    expect(elements).to_contain_text('button "Edit" near "Bob"')

    def save(label):
        page.get_by_label("The right element").fill(label)
        press(page, "Save")

    press(page, "Correct")
    save(" ")
    expect(page.get_by_role("dialog").get_by_role("alert")).to_contain_text("label")
    save(MARKUP)
    shows_as_text(elements)
    press(page, "Correct")
    save("Edit button for Ann")
    expect(elements).to_contain_text("Edit button for Ann")
    assert "Editing Ann" in runner.run(editing, fresh=True)["steps"][0]["error"]
    press(page, "Forget")
    press(page, "Forget it")
    expect(page.get_by_role("heading", name="No elements yet")).to_be_visible()
    assert runner.call("GET", "/elements")["total"] == 0


def test_a_place_is_tapped_on_a_phone_and_remembered_by_its_picture(sign_in, site, member, runner, club):
    page, club.pages["board"] = sign_in(site, member, **PHONE), BOARD % 700
    board = pointing_board(page, runner, steps(f"{club.url}/board", 'Click the teal tile -> "Hit 1"'))
    scale = board.bounding_box()["width"] / 1280
    assert scale < 0.3 and fits(page)
    board.tap(position={"x": 700 * scale, "y": 200 * scale})
    press(page, "Use this")
    becomes(page, "passed")
    assert fits(page)
    page.goto("/procedures?tab=elements")
    expect(page.get_by_role("img", name="Picture of the teal tile")).not_to_have_js_property("naturalWidth", 0)
    assert fits(page)


def test_a_place_is_reached_by_the_keyboard(page, runner, club):
    club.pages["board"] = BOARD % 601
    board = pointing_board(page, runner, steps(f"{club.url}/board", 'Click the teal tile -> "Hit 1"'))
    for key in ["ArrowLeft"] * 4 + ["ArrowUp"] * 20 + ["Shift+ArrowRight"]:
        board.press(key)
    expect(page.get_by_text("Chosen: the place at 601, 200")).to_be_visible()
    board.press("Enter")
    becomes(page, "passed")


def test_words_that_fit_nothing_are_asked_about_again_and_none_ends_the_run(page, runner, editing, tester):
    def act(text, data):
        """It looks only once."""
        missed = yield "browser_locate", {"description": "the Edit button"}
        yield "browser_scroll", {"down": 0}
        return {"note": missed, "done": False, "confidence": 1}

    tester.act = act
    pointing_board(page, runner, editing)
    page.get_by_label("Or describe it in other words").fill(MARKUP)
    page.keyboard.press("Enter")
    question = page.get_by_role("article", name="Question").filter(has_text="does not pick out one element")
    shows_as_text(question)
    press(question, "It is not there")
    becomes(page, "failed")
    expect(step(page, 1).get_by_role("alert")).to_contain_text("is not on the page")
