import pytest
from playwright.sync_api import expect

from tests.console.texts import MARKUP, shows_as_text
from tests.support.site import after, task

MANY = 1000


def node(page, name):
    return page.get_by_role("option", name=name, exact=True)


def details(page):
    return page.get_by_role("complementary", name="Details")


def test_a_run_is_followed_to_its_end_and_shows_values_as_text(page, site, member, label):
    first = task("first", "data.value", {"name": MARKUP}, value="{{input.word}}")
    second = task("second", "probe.read", value="{{first}}", until=label)
    page.goto(f"/runs/{site.start(first, second, name=MARKUP, input={'word': MARKUP}, user=member)}")
    shows_as_text(page.get_by_role("heading", level=1))
    shows_as_text(details(page).get_by_label("Input"))
    shows_as_text(node(page, f"{MARKUP}, succeeded"))

    node(page, "second, running").click()
    expect(details(page).get_by_label("Input")).to_contain_text(label)
    (site.home.path / label).touch()
    shows_as_text(details(page).get_by_label("Output"))
    expect(page.locator(".stats")).to_contain_text("succeeded")

    page.get_by_role("button", name="Timeline").click()
    expect(page.locator(".bar")).to_have_count(2)
    shows_as_text(page.get_by_role("listbox", name="Timeline"))


def test_cancel_and_retry(page, site, member, label):
    page.goto(f"/runs/{site.start(task('slow', 'probe.read', until=label), user=member)}")
    expect(node(page, "slow, running")).to_be_visible()
    page.get_by_role("button", name="Cancel run").click()
    page.get_by_role("button", name="Cancel the run").click()
    expect(node(page, "slow, cancelled")).to_be_visible()
    (site.home.path / label).touch()
    page.get_by_role("button", name="Retry").click()
    expect(node(page, "slow, succeeded")).to_be_visible()


def test_a_question_is_answered_on_the_page_of_its_run(page, site, member):
    page.goto(f"/runs/{site.start(task('who', 'ask', question=MARKUP), user=member)}")
    shows_as_text(page.get_by_role("article", name="Question"))
    page.get_by_label("Your answer").fill("Grace")
    page.keyboard.press("Enter")
    node(page, "who, succeeded").click()
    expect(details(page).get_by_label("Output")).to_contain_text("Grace")


def test_the_keyboard_goes_into_a_fan_out_and_its_sub_workflow_and_back(page, site, member):
    inner = {"tasks": [task("echo", "data.value", value="{{item}}")]}
    run = site.run(
        task("list", "data.value", value=["a", MARKUP]),
        {"id": "all", "each": "{{list}}", "workflow": inner},
        user=member,
    )
    page.goto(f"/runs/{run['id']}")
    page.get_by_role("listbox", name="Tasks").focus()
    for keys, level in (("ArrowDown ArrowDown Enter", "all"), ("ArrowDown ArrowRight Enter", "Item 2")):
        for key in keys.split():
            page.keyboard.press(key)
        expect(page.locator(".trail strong")).to_have_text(level)
    page.keyboard.press("ArrowDown")
    expect(details(page)).to_contain_text("all[1]/echo")
    shows_as_text(details(page).get_by_label("Output"))
    page.keyboard.press("Backspace")
    shows_as_text(node(page, "Item 2, succeeded"))


def large(shape):
    """Its 778th task or item fails."""
    if shape == "each":
        items = [0 if n == 777 else [n] for n in range(MANY)]
        return [task("all", "data.value", {"each": items}, value="{{item.0}}")], [], "Item 778", "Item 500"
    tasks = [task(f"t{n}", "data.value", value=n) for n in range(MANY)]
    tasks[777] = task("t777", "data.value", value="{{t0.missing}}")
    names = [each["id"] for each in tasks]
    edges = after(*names) if shape == "chain" else [edge for name in names[1:] for edge in after("t0", name)]
    return tasks, edges, "t777", "t499"


@pytest.mark.parametrize("shape", ["chain", "fan", "each"])
def test_a_thousand_tasks_stay_usable(page, site, member, shape):
    tasks, dependencies, failed, sought = large(shape)
    page.goto(f"/runs/{site.run(*tasks, dependencies=dependencies, user=member)['id']}")
    page.get_by_role("button", name="Next failure").click()
    expect(node(page, f"{failed}, failed")).to_be_in_viewport()
    expect(details(page).get_by_role("alert")).to_be_visible()

    page.get_by_label("Find a task").fill(sought)
    found = node(page, f"{sought}, succeeded")
    expect(found).to_be_in_viewport()
    expect(found).to_have_attribute("aria-selected", "true")
    assert page.get_by_role("option").count() < 100

    before = found.bounding_box()
    page.mouse.move(before["x"] + 20, before["y"] + 20)
    page.mouse.down()
    page.mouse.move(before["x"] + 60, before["y"] + 50)
    page.mouse.up()
    page.wait_for_function(
        "([node, x]) => Math.abs(node.getBoundingClientRect().x - x) < 1",
        arg=[found.element_handle(), before["x"] + 40],
    )

    page.get_by_role("button", name="Fit to view").click()
    expect(page.get_by_role("option")).to_have_count(1)
    expect(page.locator(".specks.bad")).to_be_in_viewport()

    page.get_by_role("button", name="Timeline").click()
    expect(found).to_be_in_viewport()
    assert page.get_by_role("option").count() < 100


def test_another_users_run_is_not_found(page, site):
    page.goto(f"/runs/{site.start(task('a', 'data.value', value=1))}")
    expect(page.get_by_role("alert")).to_contain_text("There is no run")
