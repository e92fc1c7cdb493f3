"""Who is sent what."""

import re
from uuid import uuid4

import pytest

from tests.compiler.cases import table_rows
from tests.compiler.conftest import scripted
from tests.support.mail_servers import letter
from tests.support.site import ENDED, eventually

INVOICES = {"name": "invoices", "read": "files.read_table", "settings": {"path": "invoices.csv"}}
SUBSCRIBERS = {"name": "subscribers", "read": "files.read_table", "settings": {"path": "subscribers.csv"}}
REQUEST = "/planning mail from invoices.csv and subscribers.csv to me, or to my boss"
ACME, BOLT = "acme@example.com", "bolt@example.com"


def mail(to="customer email", per="group", on=(), **settings):
    return {"to": "mail.send", "per": per, "on": on, "settings": {"to": {"field": to}, **settings}}


def plan(delivery, *steps, sources=(INVOICES,)):
    return {"goal": "Job", "sources": sources, "steps": steps, "deliver": [delivery]}


@pytest.fixture
def chat(office, services):
    chat = office.chat(uuid4().hex)
    chat.address = f"{chat.user}@example.com"
    services[0].connect(office, "gmail", chat.address, chat.user)
    return chat


@pytest.fixture
def sent(chat, model, services):
    """The subject and the body that each recipient gets, once all is approved."""

    def run(plan, *answers):
        scripted(model, plan, write=lambda call: "About " + " ".join(re.findall(r"\bI\d\b", call.last)))
        replies = [chat.post(text) for text in (REQUEST, *answers, "yes")]
        [run] = {run for each in replies for run in each["runs"]}

        def has_ended():
            if (status := chat.site.view(run)["status"]) == "waiting" and "Go ahead?" in chat.heard()[-1]:
                chat.post("yes")
            return status in ENDED

        eventually(has_ended)
        mails = services[0].sent_by(chat.address)
        return {to: f"{each['subject']}: {each.get_body(['plain']).get_content().strip()}" for [to], each in mails}

    return run


def invoices_in(mails):
    return {to: re.findall(r"\bI\d\b", text) for to, text in mails.items()}


@pytest.mark.parametrize(
    ("delivery", "words"),
    [
        (mail("owner email"), "Which column is 'owner email'?"),
        (
            {"to": "mail.send", "per": "item"},
            "Where are these to go? (each to its Customer Email / all to one address)",
        ),
        ({"to": "mail.send", "settings": {"to": "me"}}, "Who is it to go to?"),
        ({"to": "mail.send", "settings": {"to": "boss"}}, "Who is it to go to?"),
    ],
)
def test_a_recipient_is_never_guessed(chat, model, delivery, words):
    scripted(model, plan(delivery))
    answer = chat.post(REQUEST)
    assert answer["runs"] == [] and answer["reply"].startswith(words)


def test_what_is_made_of_everyones_rows_is_not_sent_to_each(chat, model):
    totals = {"name": "totals", "do": "sum", "fields": "amount", "by": "customer"}
    scripted(model, plan(mail(on=["invoices", "totals"]), totals))
    answer = chat.post(REQUEST)
    assert answer["runs"] == [] and "Everyone would be sent all of 'totals'" in answer["reply"]


@pytest.mark.parametrize(
    "given",
    [
        plan(mail("customer")),
        plan(mail(per="item"), {"name": "groups", "do": "group", "by": "customer"}),
        plan(mail(), {"name": "note", "do": "write", "by": "customer"}),
        plan(mail(body="Dear {customer}, these are open: {rows}")),
    ],
    ids=["a column of names", "grouped beforehand", "a text for each group", "a greeting"],
)
def test_each_gets_their_own_rows_after_one_question(chat, sent, given):
    assert invoices_in(sent(given)) == {ACME: ["I1", "I3"], BOLT: ["I2"]}
    [question] = chat.heard("Go ahead?")
    assert "is read from outside, and I will not ask again" in question and "{{" not in question


def test_totals_keep_the_column_that_says_where_each_goes(sent):
    totals = {"name": "totals", "do": "sum", "fields": "amount", "by": "customer"}
    given = plan(mail(per="item", subject="For {customer}", body="Dear {{item.customer}}, you owe {total}."), totals)
    assert sent(given) == {ACME: "For Acme: Dear Acme, you owe 15.", BOLT: "For Bolt: Dear Bolt, you owe 20."}


@pytest.mark.parametrize(
    "delivery",
    [
        mail("email", "item", ["digest", "subscribers"]),
        mail("email", "item", ["subscribers", "digest"], body="{digest}"),
    ],
)
def test_one_text_goes_to_each_address_of_another_table(sent, delivery):
    given = plan(delivery, {"name": "digest", "do": "write", "on": "invoices"}, sources=[INVOICES, SUBSCRIBERS])
    assert sent(given) == dict.fromkeys(["ana@example.com", "dee@example.com"], "Job: About I1 I2 I3")


def test_replies_to_mails_are_not_approved_one_by_one(chat, sent, services):
    services[0].add(chat.address, letter("I1", files=[("a.txt", "text/plain", b"a")]), letter("I2"))
    mails = {"name": "mails", "read": "mail.search", "where": {"field": "has attachment", "value": "true"}}
    given = plan(mail("from", "item"), {"name": "reply", "do": "write", "per": "item"}, sources=[mails])
    assert invoices_in(sent(given)) == {"bo@example.org": ["I1"]} and len(chat.heard("Go ahead?")) == 1


def test_whom_a_request_only_points_at_is_not_remembered(chat, model):
    for to, before in (("al@example.com", "al@example.com is new"), ("", "never mind")):
        scripted(model, plan({"to": "mail.send", "settings": {"to": to}}))
        chat.post(f"/planning {before}, so mail invoices.csv")
        chat.post("no")
        reply = chat.say("/planning mail invoices.csv to him")
        assert ("al@example.com" in reply) == bool(to)
        if not to:
            chat.say("bo@example.com")
        chat.say("no")
    assert chat.say("/planning mail invoices.csv to him").startswith("Who is it to go to?")


def test_a_placeholder_in_a_subject_does_not_make_one_mail_many(chat, model):
    scripted(model, plan({"to": "mail.send", "settings": {"subject": "Report for {owner}"}}))
    assert "It is sent once, so it has no row to take 'owner' from" in chat.say(REQUEST)


def test_attachments_are_saved_as_they_came_and_a_default_folder_is_not_asked_about(chat, model, services, label):
    services[0].add(chat.address, letter("Scan", files=[(f"{label}.bin", "application/octet-stream", b"\0\xff")]))
    mails = {"name": "mails", "read": "mail.search", "settings": {"folder": "INBOX", "account": "mail"}}
    scripted(model, plan({"to": "files.write", "settings": {"path": {"field": "name"}}}, sources=[mails]))
    chat.post("/planning save my attachments")
    chat.site.finish(*chat.post("yes")["runs"])
    assert (chat.site.home.files / f"{label}.bin").read_bytes() == b"\0\xff"


def test_a_plan_may_spell_out_the_download_that_the_compiler_would_add(chat, model, services):
    services[0].add(chat.address, letter("Bill", files=[("a.txt", "text/plain", b"amount: 4")]))
    steps = [
        {"name": "files", "do": "mail.attachment", "per": "item"},
        {"name": "found", "do": "extract", "fields": ["amount"]},
    ]
    scripted(model, plan({"to": "chat"}, *steps, sources=[{"name": "mails", "read": "mail.search"}]))
    assert table_rows(chat.site.finish(*chat.post("/planning amounts in my attachments")["runs"])["report"]) == ["4"]
