import json

from playwright.sync_api import expect

from tests.console.texts import MARKUP, shows_as_text
from tests.support.site import task


def test_runs_are_paged_and_filtered(page, site, member):
    for _ in range(21):
        site.run(task("a", "data.value", value=1), user=member)
    site.start(task("q", "ask", question="Well?"), name=MARKUP, user=member)
    page.goto("/runs")
    shows_as_text(page.get_by_role("table"))
    page.get_by_role("button", name="Next").click()
    expect(page.locator("tbody tr")).to_have_count(2)
    page.get_by_role("button", name="Unfinished").click()
    expect(page.locator("tbody tr")).to_have_count(1)
    page.reload()
    expect(page.locator("tbody tr")).to_contain_text(["waiting"])


def test_approvals_are_counted_shown_in_full_and_answered(sign_in, new_site, label):
    site = new_site(guarded=True).up()
    page = sign_in(site)
    runs = [site.start(task("w", "probe.write", label=label, value=value)) for value in (MARKUP, "second")]
    page.get_by_role("link", name="Approvals 2 waiting").click()
    cards = page.get_by_role("article", name="Approval")
    shows_as_text(cards.first)
    cards.first.get_by_role("button", name="Approve").click()
    expect(page.get_by_role("note", name="Receipt")).to_contain_text("Approved")
    expect(cards).to_have_count(1)
    cards.get_by_role("button", name="Decline").click()
    expect(page.get_by_role("heading", name="Nothing is waiting")).to_be_visible()
    expect(page.get_by_role("link", name="Approvals", exact=True)).to_be_visible()
    assert [site.finish(run)["status"] for run in runs] == ["succeeded", "cancelled"]
    assert [mark["value"] for mark in site.marks(label)] == [MARKUP]


def test_a_schedule_is_paused_resumed_and_cancelled(page, site, member):
    site.chat(member).say("/do " + json.dumps([{"type": "schedule", "seconds": 7200, "text": MARKUP}]))
    page.goto("/schedules")
    shows_as_text(page.get_by_role("table"))
    page.get_by_role("button", name="Pause").press("Enter")
    expect(page.get_by_role("button", name="Resume")).to_be_focused()
    page.keyboard.press("Enter")
    expect(page.get_by_role("table")).to_contain_text("in 2 hours")
    page.get_by_role("button", name="Cancel").click()
    shows_as_text(page.get_by_role("dialog"))
    page.get_by_role("button", name="Cancel the timer").click()
    expect(page.get_by_role("heading", name="Nothing is scheduled")).to_be_visible()


def test_a_memory_is_added_found_and_forgotten(page):
    page.goto("/memory")
    rows = page.locator("tbody tr")
    for number, text in enumerate(("My locker is 4172", MARKUP), 1):
        page.get_by_label("Something to remember").fill(text)
        page.get_by_role("button", name="Remember").click()
        expect(rows).to_have_count(number)
    shows_as_text(page.locator(".toasts"))
    page.get_by_label("Search memories").fill("lockers")
    expect(rows).to_have_count(1)
    page.get_by_role("button", name="Forget").click()
    page.get_by_role("button", name="Forget it").click()
    expect(page.get_by_role("heading", name="Nothing fits")).to_be_visible()
    page.get_by_label("Search memories").clear()
    shows_as_text(rows)


def test_a_role_is_found_and_tried(page):
    page.goto("/roles")
    page.get_by_label("Search roles").fill("what is listed")
    expect(page.get_by_role("article")).to_have_count(1)
    page.get_by_role("button", name="Try /do").click()
    page.keyboard.insert_text(json.dumps([MARKUP, {"type": "schedule", "seconds": 60, "text": MARKUP}]))
    page.keyboard.press("Enter")
    shows_as_text(page.get_by_label("It would reply"))
    shows_as_text(page.get_by_label("Intents"))


def test_usage_is_by_user_for_the_owner_alone(page, sign_in, site, member):
    for user in (member, MARKUP):
        site.chat(user).say("hi")
    page.goto("/usage")
    page.get_by_role("button", name="Calls").click()
    expect(page.locator("figcaption")).to_contain_text(": 1")
    expect(page.get_by_role("tab")).to_have_text(["By role", "By model"])

    owners = sign_in(site)
    owners.goto("/usage")
    owners.get_by_role("tab", name="By role").press("ArrowLeft")
    shows_as_text(owners.get_by_role("table", name="Usage by user"))


def test_health_shows_what_needs_attention(sign_in, site, label):
    run = site.start(task("a", "data.value", {"queue": label}, value=1))
    page = sign_in(site)
    page.goto("/status")
    expect(page.get_by_text(f"No worker serves the queue '{label}'")).to_be_visible()
    expect(page.get_by_role("listitem").filter(has_text=label)).to_contain_text("1 job")
    expect(page.get_by_role("listitem").filter(has_text=f"process {site.daemon.pid}")).to_contain_text("running")
    site.http.post(f"/api/runs/{run}/cancel")
    expect(page.get_by_role("main")).not_to_contain_text(label)
