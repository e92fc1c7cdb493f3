from playwright.sync_api import expect

MARKUP = "<img src=x onerror=alert(1)>"


def shows_as_text(place):
    expect(place).to_contain_text(MARKUP)
    expect(place.page.locator("img[src=x]")).to_have_count(0)
