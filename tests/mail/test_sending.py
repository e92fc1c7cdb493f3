from uuid import uuid4

import pytest

from tests.support.google_server import GoogleError
from tests.support.mail_servers import letter
from tests.support.site import task

TABLE = (
    "**Won**\n\n| Deal | Sum |\n|---|---|\n| <b>Zoë</b> | 5 € |\n\n![x](https://example.org/p) [y](file:///etc)\n.\n"
)


def hello(**more):
    return {"to": "bo@example.org", "subject": "Hi", "body": "Hello."} | more


def test_markdown_goes_as_plain_text_and_safe_html(ann):
    sent = ann.does(
        "email.send", **hello(to="bo@example.org; cy@bücher.example", cc=["Di <di@example.org>"], body=TABLE)
    )
    [(recipients, mail)] = ann.sent
    assert recipients == sent["to"] == ["bo@example.org", "cy@xn--bcher-kva.example", "di@example.org"]
    assert (mail["From"], mail["Cc"], mail["Subject"]) == (ann.address, "di@example.org", "Hi")
    plain, html = (mail.get_body([kind]).get_content() for kind in ("plain", "html"))
    assert "<b>Zoë</b> | 5 €" in plain and "**" not in plain
    assert "<td>&lt;b&gt;Zoë&lt;/b&gt;</td>" in html and "<strong>Won</strong>" in html
    assert "<img" not in html and "href" not in html


@pytest.mark.parametrize("text", ["Hi\r\nBcc: x@example.net", "=?utf-8?q?Hi=0D=0ABcc:_x@example.net?=", "é" * 120])
def test_no_value_adds_a_header(ann, text):
    file = {"name": text, "media_type": f"text/csv\r\n{text}", "data": "a,b"}
    ann.does("mail.send", **hello(subject=text, attachments=[file]))
    [(recipients, mail)] = ann.sent
    assert recipients == ["bo@example.org"] and not any("Bcc" in part for part in mail.walk())
    assert mail["Subject"] == " ".join(text.split())
    assert [each.get_payload(decode=True) for each in mail.iter_attachments()] == [b"a,b"]


def test_a_mail_of_some_megabytes_goes_out(ann):
    ann.receives(letter("Scan", files=[("scan.bin", "application/octet-stream", data := bytes(range(256)) * 8000)]))
    view = ann.site.run(
        task("found", "mail.search"),
        task("file", "mail.attachment", attachment="{{found.mails.0.attachments.0.attachment}}"),
        task("a", "mail.send", **hello(attachments=["{{file}}"])),
        user=ann.user,
        conversation=uuid4().hex,
    )
    assert view["status"] == "succeeded", view
    assert [each.get_content() for each in ann.sent[0][1].iter_attachments()] == [data]


def test_a_bad_recipient_from_a_table_stops_the_mail(on_gmail):
    cell = task("cell", "data.value", value="bo@example.org\r\nBcc: x@example.net")
    view = on_gmail.site.run(cell, task("a", "mail.send", **hello(to="{{cell}}")), user=on_gmail.user)
    assert "is not one mail address" in view["tasks"]["a"]["error"] and on_gmail.sent == []


def is_left_uncertain(person):
    run = person.site.start(task("a", "mail.send", **hello()), user=person.user, conversation=uuid4().hex)
    person.site.until_task(run, "a", "uncertain")
    return person.site.view(run)["status"] == "waiting"


def test_gmail_is_tried_again_only_if_it_took_nothing(on_gmail, gmail):
    gmail.failures[on_gmail.address].append(GoogleError(429, "Too many concurrent requests for user."))
    on_gmail.does("mail.send", **hello())
    gmail.failures[on_gmail.address].append(GoogleError(500, "Backend Error"))
    assert is_left_uncertain(on_gmail) and len(on_gmail.sent) == 1


def test_gmails_403_for_a_spent_quota_is_a_passing_fault(on_gmail, gmail):
    gmail.failures[on_gmail.address].append(GoogleError(403, "Quota exceeded for quota metric 'Queries'."))
    run = on_gmail.site.start(task("a", "mail.send", **hello()), user=on_gmail.user, conversation=uuid4().hex)
    assert on_gmail.site.view(run, wait=3)["status"] == "running"


@pytest.mark.slow
def test_refused_recipients_are_named(on_imap, smtp):
    smtp.refusing["no@example.org"] = "550 No such user"
    sent = on_imap.does("mail.send", **hello(cc="no@example.org"))
    assert sent == {"to": ["bo@example.org"], "refused": ["no@example.org"]}
    error = on_imap.fails("mail.send", **hello(to="no@example.org"))
    assert "no@example.org (550 No such user). Nothing was sent." in error and len(on_imap.sent) == 1


@pytest.mark.slow
def test_only_a_lost_answer_to_the_data_leaves_a_mail_uncertain(on_imap, smtp):
    smtp.after_data = "451 Come back later"
    assert "451 Come back later. Nothing was sent." in on_imap.fails("mail.send", **hello())
    smtp.after_data = None
    assert is_left_uncertain(on_imap) and len(on_imap.sent) == 1
