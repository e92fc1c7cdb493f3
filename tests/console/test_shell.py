import re

from playwright.sync_api import expect

from tests.console.texts import MARKUP, shows_as_text

PAGES = ("Runs", "Procedures", "Approvals", "Schedules", "Roles", "Memory", "Usage", "Health", "Chat")


def test_a_link_works_once_and_leaves_no_token_behind(new_page, site):
    link, page, other = site.sign_in_link(MARKUP, next="/memory"), new_page(site), new_page(site)
    page.goto(link)
    expect(page.get_by_role("heading", name="Memory")).to_be_visible()
    expect(page).to_have_url("/memory")
    shows_as_text(page.locator(".account"))

    other.goto(link)
    expect(other.get_by_role("alert")).to_contain_text("used up")
    page.goto(link)
    expect(page.get_by_role("alert")).to_contain_text("still signed in")

    page.get_by_role("button", name="Sign out").click()
    expect(page.get_by_role("main")).to_contain_text("intentd console")
    page.reload()
    expect(page.get_by_role("heading", name="Sign in with a link")).to_be_visible()


def test_a_link_cannot_lead_to_another_site(new_page, site):
    page = new_page(site)
    page.goto(site.sign_in_link().replace("#", "?next=//localhost:1/runs#"))
    expect(page).to_have_url("/chat")


def test_every_page_fits_a_phone_and_is_reached_without_reloading(sign_in, site, member):
    page = sign_in(site, member, viewport={"width": 390, "height": 800})
    page.evaluate("window.isSameDocument = true")
    for title in PAGES:
        page.get_by_role("button", name="Menu").click()
        page.get_by_role("navigation", name="Console").get_by_role("link", name=title).click()
        expect(page.get_by_role("heading", level=1)).to_have_text(title)
        expect(page.get_by_role("status", name="Loading")).to_have_count(0)
        expect(page.get_by_role("alert")).to_have_count(0)
        assert page.get_by_role("main").evaluate("main => main.scrollWidth <= main.clientWidth"), title
    page.go_back()
    expect(page).to_have_title(re.compile("^Health"))
    assert page.evaluate("window.isSameDocument")


def test_leaving_a_page_ends_its_stream(page):
    page.goto("/runs")  # so that the stream of the page that signed in is not taken for the new one
    with page.expect_request(re.compile("/events")) as stream:
        page.get_by_role("navigation", name="Console").get_by_role("link", name="Chat").click()
    with page.expect_event("requestfailed", lambda request: request == stream.value):
        page.get_by_role("link", name="Memory").click()


def test_the_theme_follows_the_system_until_one_is_chosen(page):
    light, dark = "rgb(247, 247, 249)", "rgb(16, 17, 22)"
    expect(page.locator("body")).to_have_css("background-color", light)
    page.emulate_media(color_scheme="dark")
    expect(page.locator("body")).to_have_css("background-color", dark)
    page.get_by_role("button", name="Light theme").click()
    page.reload()
    expect(page.locator("body")).to_have_css("background-color", light)
