"""Which element a description means, which hosts are allowed, and what counts as having been seen."""

from itertools import count

import pytest

from intents.browser.hosts import allows, host_of
from intents.browser.matching import described, matches, may_be_renamed
from intents.browser.page import page_of
from intents.procedures.evidence import finding, found_again, holds
from intents.procedures.placeholders import abstracted, filled

NUMBERS = count(1)


def node(role, name="", *children, **more):
    number = next(NUMBERS)
    box = {"x": 0, "y": 20 * number, "width": 90, "height": 18}
    return {"role": role, "name": name, "ref": f"r{number}", "box": box, **more} | (
        {"children": list(children)} if children else {}
    )


def row(who):
    return node("row", "", node("cell", who), node("cell", "", node("button", "Delete")))


TREE = [
    node("heading", "Log in"),
    node("textbox", "E-mail", placeholder="you@example.com"),
    node("button", "Log in"),
    node("link", "Sign out"),
    node("button", "Unsubscribe"),
    node("button", "Save as draft"),
    node("link", "Order 1042"),
    node("table", "", row("Ann"), row("Bob")),
]
PAGE = page_of("https://a.example/", "Shop", TREE, lambda ref, *_: ref)


@pytest.mark.parametrize(
    ("description", "found"),
    [
        ("Login", ['button "Log in"']),
        ("the LOG IN link", ['button "Log in"']),
        ("email field", ['textbox "E-mail"']),
        ("you@example.com", ['textbox "E-mail"']),
        ("Unsubscrbe", ['button "Unsubscribe"']),
        ("Delete in Bob's row", ['button "Delete" near "Bob"']),
        ("the last Delete button", ['button "Delete" near "Bob"']),
        ("Delete", ['button "Delete" near "Ann"', 'button "Delete" near "Bob"']),
        ("Delete for Carol", []),
        ("Delete for Anna", []),
        ("Subscribe", []),
        ("Sign in", []),
        ("Log out", []),
        ("Order 1043", []),
        ("", []),
    ],
)
def test_a_description_finds_what_it_means_and_no_near_miss(description, found):
    assert [described(each.element, PAGE) for each in matches(description, PAGE)] == found


def test_each_element_is_found_again_by_how_it_is_described():
    assert len(PAGE.elements) > 8
    for element in PAGE.elements:
        assert [each.element for each in matches(described(element, PAGE), PAGE)] == [element]


@pytest.mark.parametrize(
    ("address", "is_allowed"),
    [
        ("https://EXAMPLE.com./a", True),
        ("http://example.com:80", True),
        ("https://a.b.shop.example/", True),
        ("http://localhost:8000/x", True),
        ("https://bücher.example", True),
        ("https://example.com:8443", False),
        ("https://www.example.com", False),
        ("https://example.com.other.example", False),
        ("https://example.com@other.example", False),
        ("https://shop.example", False),
        ("https://myshop.example", False),
        ("http://localhost:8001", False),
        ("file:///example.com", False),
        ("ftp://example.com", False),
    ],
)
def test_only_the_named_hosts_are_allowed(address, is_allowed):
    hosts = map(host_of, ["Example.com", "*.shop.example", "http://localhost:8000/start", "bücher.example"])
    assert allows(hosts, address) is is_allowed


@pytest.mark.parametrize(
    ("text", "is_there"),
    [("total 50", True), ("Ann  Paid", True), ("Total 5", False), ("5", False), ("aid", False), (" ", False)],
)
def test_a_quote_counts_as_whole_words(text, is_there):
    assert holds(text, "Total 50\nWeight 2.5\nAnn | Paid") is is_there


def test_a_word_is_whole_in_any_script_that_parts_its_words():
    assert not holds("верно", "Неверно") and not holds("Gr", "Größe") and holds("保存", "已保存了")


@pytest.mark.parametrize(
    ("before", "now"),
    [("Subscribe", "Unsubscribe"), ("Log in", "Log out"), ("Pay 5", "Pay 50"), ("Save", "Delete"), ("Unpin", "Pin")],
)
def test_a_name_with_another_meaning_is_no_renaming(before, now):
    assert not may_be_renamed(f'button "{before}"', now) and may_be_renamed(f'button "{before}"', "Apply")


def test_a_kept_value_is_found_again_by_what_stands_around_it_or_not_at_all():
    place = finding("order", "A-17", "3 items\nThanks Ann, order A-17 is placed.", {"name": "Ann"})
    assert found_again(place, "12 items\nThanks Bob, order B-220 is placed.", {"name": "Bob"}) == "B-220"
    assert found_again(place, "Thanks Bob, order B-1 is placed.\nThanks Bob, order B-2 is", {"name": "Bob"}) is None
    assert found_again(place, "Sorry, it failed.", {"name": "Bob"}) is None


def test_data_is_taken_out_of_a_call_as_whole_words_and_what_is_put_in_stays_text():
    template = abstracted({"text": "Ann Lee and Anna, Ann"}, {"first": "Ann", "name": "Ann Lee"})
    assert template == {"text": "{{name}} and Anna, {{first}}"}
    assert filled(template, {"first": "Bo", "name": "{{first}}"}) == {"text": "{{first}} and Anna, Bo"}
