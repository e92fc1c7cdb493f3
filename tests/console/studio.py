"""The agent studio, as a user works it."""

from playwright.sync_api import expect


class Studio:
    def __init__(self, page):
        self.page = page
        self.log = page.get_by_role("log")
        self.canvas = page.get_by_role("region", name="Canvas")
        self.dialog = page.get_by_role("dialog")

    @classmethod
    def with_draft(cls, page, author, draft):
        session = author.call("POST", "/chat/draft", {"draft": draft})["sessionId"]
        page.goto(f"/agents/new?session={session}")
        return cls(page)

    def press(self, name):
        self.page.get_by_role("button", name=name, exact=True).click()

    def send(self, text):
        box = self.page.get_by_role("textbox", name="Message")
        box.fill(text)
        box.press("Enter")

    def say(self, text, reply):
        self.send(text)
        self.hears(reply)

    def hears(self, reply):
        last = self.log.get_by_role("article").last
        expect(last).to_have_accessible_name("intentd")
        expect(last).to_contain_text(reply)
        expect(self.page.locator(".typing")).to_have_count(0)

    def is_at(self, stage):
        expect(self.page.locator("[aria-current=step]")).to_have_text(stage)

    def has_steps(self, *titles):
        expect(self.canvas.locator(".step h3")).to_have_text(list(titles))

    def is_stored(self):
        expect(self.page.locator(".keeping")).to_be_empty()

    def step(self, title):
        return self.canvas.get_by_role("article", name=f": {title}")

    def set_prompt(self, title, prompt):
        self.press(f"Edit {title}")
        self.dialog.get_by_label("Prompt").fill(prompt)
        self.apply()

    def apply(self, action="Apply"):
        self.press(action)
        expect(self.dialog).to_have_count(0)

    def drag(self, handle, above):
        """With the real mouse, to the top edge of a step."""
        expect(self.canvas.locator(".step:not(:has(.sides))")).to_have_count(0)  # cards grow once they are checked
        handle.hover()
        self.page.mouse.down()
        box = self.step(above).bounding_box()
        self.page.mouse.move(box["x"] + box["width"] / 2, box["y"] + 4, steps=6)
        expect(self.canvas.locator(".joint.target")).to_have_count(1)
        self.page.mouse.up()


def run_with(place, **values):
    form = place.get_by_role("form", name="Run it")
    for name, value in values.items():
        form.get_by_label(name, exact=True).fill(value)
    form.get_by_role("button", name="Run").click()
    return place.get_by_role("region", name="This run")
