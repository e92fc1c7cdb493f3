from playwright.sync_api import expect

from tests.agents.making import Author, definition, fields, holding, llm, obliging, shouter, using
from tests.console.studio import Studio, run_with
from tests.console.texts import MARKUP, shows_as_text
from tests.support.model_server import Say
from tests.support.site import task


def visit(page, agent):
    page.goto(f"/agents/{agent['agentId']}")


def actions(page):
    return page.locator(".page-header").get_by_role("button")


def test_markup_in_names_prompts_and_outputs_stays_text(page, author, model):
    model.answers({"loud": MARKUP})
    given = [{"fieldName": "text", "description": MARKUP, "default": MARKUP}]
    draft = definition(MARKUP, "", llm(MARKUP, "text", "loud", name=MARKUP), description=MARKUP, inputSchema=given)
    author.publish(draft)
    studio = Studio.with_draft(page, author, draft)
    page.get_by_role("tab", name="My agents").click()
    for place in (".step h3", ".step .prompt", ".flow .end .link", ".offer"):
        shows_as_text(page.locator(place))
    studio.say(f"rename it to {MARKUP}", "")
    shows_as_text(studio.log)
    page.goto("/agents")
    shows_as_text(page.get_by_role("region", name="Unfinished"))
    shows_as_text(page.locator(".agent-card"))
    page.locator(".agent-card").click()
    shows_as_text(page.get_by_role("heading", level=1))
    run = run_with(page, text=MARKUP)
    for name in ("Result", "Run graph"):
        shows_as_text(run.get_by_role("region", name=name))
    shows_as_text(page.locator(".past-run summary"))


def test_a_member_sees_only_their_own_and_public_agents(page, site, author, label):
    other = Author(site, label)
    hidden = other.publish(shouter(f"{label} hidden"))
    shared = other.publish(definition(f"{label} shared", "text", using(hidden), visibility="public"))
    other.update(shared, shouter("Next draft", visibility="public"))
    other.run(shared, text="theirs")
    theirs = other.call("POST", "/chat/draft", {"draft": shouter()})
    author.save(shouter(f"{label} own"))

    page.goto(f"/agents?q={label}")
    expect(page.locator(".agent-card h2")).to_have_text([f"{label} own"])
    page.get_by_role("tab", name="Marketplace").click()
    expect(page.locator(".agent-card h2")).to_have_text([f"{label} shared"])
    page.locator(".agent-card").click()
    expect(actions(page)).to_have_text(["Use as a step", "Export"])
    expect(page.locator(".step")).to_contain_text("from the input")
    expect(page.get_by_text("No runs yet")).to_be_visible()
    expect(page.get_by_role("table", name="Versions").locator("tbody tr")).to_have_count(1)
    visit(page, hidden)
    expect(page.get_by_role("alert")).to_contain_text("Not found")
    author.get(hidden, "/wiring", status=404)
    page.goto(f"/agents/new?session={theirs['sessionId']}")
    expect(page.get_by_text("This conversation is gone")).to_be_visible()


def test_my_agents_are_paged_and_sorted(page, author, model):
    model.script = obliging
    agents = [author.save(shouter(f"Agent {number}")) for number in range(20)]
    author.run(agents[3], text="a")
    page.goto("/agents")
    names = page.locator(".agent-card h2")
    expect(names.first).to_have_text("Agent 19")
    page.get_by_role("button", name="Next").click()
    expect(names).to_have_text(["Agent 1", "Agent 0"])
    page.get_by_label("Order").select_option("lastUsedAt")
    expect(names.first).to_have_text("Agent 3")
    page.reload()
    expect(names.first).to_have_text("Agent 3")


def test_the_form_gives_each_field_its_type(page, author):
    takes = fields("n:integer", "x:number", "day:date", "tags:array", "more:object", "code", "ok:boolean", "note?")
    agent = author.save(definition("Typed", "", holding(task("a", "data.value", value=1)), inputSchema=takes))
    visit(page, agent)
    page.get_by_label("ok", exact=True).select_option("No")
    values = {"n": "3", "x": "0.5", "day": "2027-01-02", "tags": "a\nb", "more": "{", "code": "007"}
    run_with(page, **values)
    expect(page.get_by_role("alert")).to_contain_text("'more' must be a JSON object")
    expect(run_with(page, more='{"k": 1}').get_by_role("region", name="Result")).to_be_visible()
    typed = {"n": 3, "x": 0.5, "tags": ["a", "b"], "more": {"k": 1}, "ok": False, "note": None}
    assert author.get(agent, "/runs")["runs"][0]["input"] == values | typed


def test_a_run_that_writes_waits_for_approval_on_the_page(new_site, sign_in, label):
    site = new_site(guarded=True).up()
    page = sign_in(site)
    visit(page, Author(site, "owner").publish(definition("Writer", "", holding(task("w", "probe.write", label=label)))))
    run = run_with(page)
    expect(run.get_by_role("article", name="Approval")).to_contain_text(label)
    page.reload()
    assert site.marks(label) == []
    run.get_by_role("button", name="Approve").click()
    expect(run.get_by_role("region", name="Result")).to_be_visible()
    assert len(site.marks(label)) == 1


def test_a_past_run_shows_each_step_and_its_error(page, author, model):
    model.script = lambda call: obliging(call) if "Shout." in call.system else Say(status=400)
    agent = author.publish(definition("Two", "text", llm("Shout.", "text", "loud"), llm("Fail.", "loud", "x")))
    author.run(agent, text="hi")
    visit(page, agent)
    past = page.locator(".past-run")
    expect(past.locator("summary")).to_contain_text(f"failedhi{author.name} · version 1")
    past.locator("summary").click()
    first, second = past.get_by_role("listitem").all()
    expect(first.get_by_role("region", name="Output")).to_contain_text("HI")
    expect(second.get_by_role("alert")).to_contain_text("scripted failure")


def test_an_agent_is_edited_published_exported_deleted_and_imported(page, author, tmp_path):
    visit(page, author.publish(shouter()))
    studio = Studio(page)
    studio.press("Edit")
    studio.set_prompt("step1", "Shout louder.")
    address = page.url
    studio.press("Save draft")
    studio.is_at("Saved")
    page.get_by_role("link", name="Open agent").click()
    expect(page.get_by_text("This is a draft. Chat runs version 1.")).to_be_visible()
    studio.press("Edit")
    expect(page).to_have_url(address)
    page.go_back()
    studio.press("Publish")
    expect(page.get_by_role("row", name="Version 2")).to_contain_text("In use")
    with page.expect_download() as download:
        studio.press("Export")
    download.value.save_as(file := tmp_path / download.value.suggested_filename)
    page.get_by_role("link", name="Version 1").click()
    expect(page.locator(".prompt")).to_have_text("Shout.")

    studio.press("Delete")
    studio.dialog.get_by_role("button", name="Delete").click()
    expect(page.get_by_text("You have no agents yet")).to_be_visible()
    picker = page.locator("input[type=file]")
    picker.set_input_files({"name": "a.json", "mimeType": "application/json", "buffer": b"name: x"})
    expect(page.get_by_role("alert")).to_contain_text("That file is not JSON")
    picker.set_input_files(file)
    expect(page.locator(".prompt")).to_have_text("Shout louder.")
