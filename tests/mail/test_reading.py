"""Gmail and IMAP give the same answers."""

import imaplib
from base64 import b64encode
from datetime import UTC, datetime, timedelta

import pytest

from runtime.connectors.mail import imap
from runtime.connectors.mail.handles import handle_in
from runtime.connectors.mail.imap_session import Session
from runtime.connectors.mail.narrowing import Narrowing
from runtime.connectors.mail.servers import Server
from tests.mail.conftest import Person
from tests.support.google_server import GoogleError
from tests.support.mail_servers import letter
from tests.support.pdfs import text_pdf
from tests.support.site import task

BYTES = bytes(range(256)) * 3


def day(number):
    return datetime(2024, 3, number, 11, tzinfo=UTC)


def raw(text):
    return text.lstrip("\n").replace("\n", "\r\n").encode("latin-1")


def files_of(person, mail):
    """Each file as it arrives when it is fetched and mailed on."""
    for each in mail["attachments"]:
        sending = task("b", "mail.send", to="cy@example.org", subject="", body="", attachments=["{{a}}"])
        view = person.site.run(
            task("a", "mail.attachment", attachment=each["attachment"]),
            sending,
            user=person.user,
            conversation=person.user,
        )
        assert view["status"] == "succeeded", view
    found = [file for _, sent in person.sent for file in sent.iter_attachments()]
    return {each.get_filename(): each.get_payload(decode=True) for each in found}


def test_mails_come_newest_first_with_their_fields_and_stay_unread(ann):
    ann.receives(
        letter("Grüße", "Bis bald.", "Jörg Bär <jo@example.org>", day(9), [("a.pdf", "application/pdf", BYTES)])
    )
    ann.receives(letter("Older", date=day(2)), is_unread=False)
    found = ann.finds()
    new, old = found["mails"]
    assert files_of(ann, new) == {"a.pdf": BYTES}
    assert ann.finds() == found and found["unread"] == ""
    [file] = new.pop("attachments")
    assert (file["name"], file["media_type"]) == ("a.pdf", "application/pdf") and abs(file["size"] - len(BYTES)) < 9
    assert new.pop("id").endswith("@example.org>")
    assert new == {
        "from": "Jörg Bär <jo@example.org>",
        "from_address": "jo@example.org",
        "to": "ann@example.com",
        "subject": "Grüße",
        "date": "2024-03-09T12:00:00+01:00",
        "is_unread": True,
        "body": "Bis bald.",
    }
    assert (old["subject"], old["is_unread"], old["attachments"]) == ("Older", False, [])


def test_filters_give_exactly_the_mails_that_fit(ann):
    ann.receives(
        letter("Expenses for March", date=day(1), files=[("taxi.pdf", "application/pdf", BYTES)]),
        letter("Lunch", "An expense.", "cy@example.net", day(10)),
        letter('Say "hi" OR is:read (經費)', date=day(20)),
    )
    ann.receives(letter("expense", date=day(5)), is_unread=False)
    assert ann.subjects(("subject", "contains", "expense")) == ["expense", "Expenses for March"]
    assert ann.subjects(("Subject", "contains", "expense"), limit=1) == ["expense"]
    assert ann.subjects(("is_unread", "is", "false")) == ["expense"]
    assert ann.subjects(("date", "during", "2024-03-05 to 2024-03-10")) == ["Lunch", "expense"]
    assert ann.subjects(("date", "<", "2024-03-05")) == ["Expenses for March"]
    assert ann.subjects(("from_address", "is", "CY@example.net")) == ["Lunch"]
    assert ann.subjects(("attachments", "not empty")) == ["Expenses for March"]
    assert ann.subjects(("attachments", "contains", ".pdf")) == ["Expenses for March"]
    either = ("body", "contains", "expense", 1), ("subject", "contains", "march", 2)
    assert ann.subjects(*either) == ["Lunch", "Expenses for March"]
    assert len(ann.subjects(("subject", "contains", '"hi" OR is:read (經'))) == 1
    assert "subject" in ann.fails("mail.search", where=[{"field": "topic", "value": "x"}])


def test_the_server_finds_old_mail_and_takes_terms_as_text(ann):
    window = 100 if ann.store is ann.outbox else 1000
    odd = 'x" OR is:read\r\nA1 DELETE INBOX {9} 經費'
    ann.receives(letter(odd.replace("\r\n", " "), date=day(1)), letter("An old expense", date=day(2)))
    ann.receives(*[letter("Filler", date=day(3))] * window, letter("New expenses", date=day(4)))
    found = ann.finds(("subject", "contains", "expense", 1), ("subject", "contains", odd, 2))
    assert [each["subject"][:6] for each in found["mails"]] == ["New ex", "An old", 'x" OR ']
    assert f"Beyond the newest {window:,} mails" in found["unread"]


def test_folders_are_found_by_name(ann):
    ann.receives(letter("Filed"), folder="Belege für 2024")
    assert ann.subjects() == []
    assert ann.subjects(folder="belege für 2024") == ["Filed"]
    assert "Did you mean 'Belege für 2024'" in ann.fails("mail.search", folder='Belege fur"\r\n2024')


def test_html_becomes_text_and_a_long_text_is_cut_off(ann):
    html = "<style>p{}</style><![if x]><p>Caf&eacute; <b>bill</b></p><table><tr><td>Tea</td><td>3 €</td></tr></table>"
    ann.receives(letter("Html", html=html, date=day(2)), letter("Long", "word " * 3000 + "needle", date=day(1)))
    found = ann.finds()
    assert [each["body"][:21] for each in found["mails"]] == ["Café bill\nTea | 3 €", "word " * 4 + "w"]
    assert len(found["mails"][1]["body"]) == 10_000 and "cut off in 1 mail: 'Long'" in found["unread"]
    assert ann.subjects(("body", "contains", "needle")) == ["Long"]


def test_files_are_found_inside_signed_and_forwarded_mails(ann):
    nested = f"""
Subject: Nested
MIME-Version: 1.0
Content-Type: multipart/signed; boundary=s

--s
Content-Type: multipart/mixed; boundary=m

--m
Content-Type: multipart/alternative; boundary=a

--a
Content-Type: text/plain

See below.
--a
Content-Type: text/html

<p>Not this one.</p>
--a--
--m
Content-Type: text/plain
Content-Disposition: attachment; filename*0*=utf-8''%E9%A0%98%E5%8F; filename*1*=%8E%E6%9B%B8; filename*2=.txt
Content-Transfer-Encoding: quoted-printable

a=3Db
--m
Content-Type: message/rfc822; name=forwarded.eml

Subject: Inner
MIME-Version: 1.0
Content-Type: multipart/mixed; boundary=i

--i

Inner text.
--i
Content-Type: image/png; name="=?iso-8859-1?q?../caf=E9.png?="
Content-Transfer-Encoding: base64

{b64encode(BYTES[:30]).decode()}
--i--
--m
Content-Type: message/rfc822; name=note.eml

Subject: Only text

Last text.
--m--
--s
Content-Type: application/pkcs7-signature; name=smime.p7s

x
--s--
"""
    ann.receives(raw(nested))
    [mail] = ann.finds()["mails"]
    assert mail["body"] == "See below.\n\nInner text.\n\nLast text." and mail["id"]
    files = files_of(ann, mail)
    assert b"Subject: Only text" in files.pop("note.eml")
    assert files == {"領収書.txt": b"a=b", "_café.png": BYTES[:30]}


@pytest.mark.parametrize(
    ("label", "codec", "text"),
    [
        ("iso-2022-jp", "iso2022_jp", "領収書です"),
        ("ks_c_5601-1987", "cp949", "똠방 영수증"),
        ("x-odd", "cp1252", "5 €"),
    ],
)
def test_other_character_sets_are_read(ann, label, codec, text):
    data = text.encode(codec)
    head = f"Subject: =?{label}?B?{b64encode(data).decode()}?=\nMIME-Version: 1.0\n"
    ann.receives(raw(f"{head}Content-Type: text/plain; charset={label}\nContent-Transfer-Encoding: 8bit\n\n") + data)
    [mail] = ann.finds()["mails"]
    assert (mail["subject"], mail["body"]) == (text, text)


def test_a_handle_reaches_only_its_own_mailbox(ann):
    bo = Person(ann.site, ann.store, ann.outbox)
    for person in (ann, bo):
        person.receives(letter("Pay", files=[(f"{person.user}.pdf", "application/pdf", BYTES)]))
    anns, bos = (each.finds()["mails"][0]["attachments"][0]["attachment"] for each in (ann, bo))
    assert "not in the mailbox that you have connected" in bo.fails("mail.attachment", attachment=anns)
    edited = handle_in(anns)._replace(mailbox=handle_in(bos).mailbox).written()
    assert ann.user not in str(bo.tries("mail.attachment", attachment=edited))
    odd = handle_in(bos)._replace(section="1]\r\nA1 LOGOUT").written()
    assert "no such attachment" in bo.fails("mail.attachment", attachment=odd)
    assert "That is no attachment" in bo.fails("mail.attachment", attachment="receipt.pdf")
    ann.store.empty(ann.address)
    assert "moved or deleted" in ann.fails("mail.attachment", attachment=anns)


@pytest.mark.slow
def test_imap_says_when_more_mails_fit_than_it_gives(on_imap):
    on_imap.receives(*(letter(str(n), date=day(1) + timedelta(hours=n)) for n in range(101)))
    found = on_imap.finds()
    assert [each["subject"] for each in found["mails"]] == [str(n) for n in range(100, 0, -1)]
    assert found["unread"] == "More mails fit than these newest 100."
    assert on_imap.finds(limit=3)["unread"] == ""


@pytest.mark.slow
def test_imap_finds_the_sent_folder_by_its_use_and_refuses_a_huge_file(on_imap):
    on_imap.receives(letter("Big", files=[("big.bin", "application/zip", bytes(21 * 2**20))]), folder="Sent Items")
    [file] = on_imap.finds(folder="sent")["mails"][0]["attachments"]
    assert "big.bin is larger than 20 MB" in on_imap.fails("mail.attachment", attachment=file["attachment"])


def test_gmail_names_a_file_that_is_too_large(on_gmail):
    on_gmail.receives(letter("Big", files=[("big.bin", "application/zip", bytes(8 * 2**20))]))
    [file] = on_gmail.finds()["mails"][0]["attachments"]
    assert "big.bin is larger than 7 MB" in on_gmail.fails("mail.attachment", attachment=file["attachment"])


def test_gmail_is_paged_and_asked_for_no_more_than_is_needed(on_gmail, gmail, monkeypatch):
    monkeypatch.setattr(gmail, "page_size", 2)
    files = [("a.pdf", "application/pdf", BYTES)]
    on_gmail.receives(*(letter(f"Mail {n}", date=day(n), files=files) for n in range(1, 8)))
    assert on_gmail.subjects(("subject", "is", "Mail 2"), limit=1) == ["Mail 2"]
    asked = gmail.requests[on_gmail.address]
    assert [url.query["format"] for url in asked if "format" in url.query] == ["metadata"] * 6 + ["full"]
    assert not [url for url in asked if "attachments" in url.path]


def test_an_attached_pdf_leads_on_to_its_text(ann):
    ann.receives(letter("Expense", files=[("taxi.pdf", "application/pdf", text_pdf("Taxi to the airport, 42.50 EUR"))]))
    view = ann.site.run(
        task("found", "mail.search"),
        task("file", "mail.attachment", attachment="{{found.mails.0.attachments.0.attachment}}"),
        task(
            "text", "files.extract_text", name="{{file.name}}", media_type="{{file.media_type}}", data="{{file.data}}"
        ),
        user=ann.user,
        conversation=ann.user,
    )
    assert "42.50 EUR" in view["tasks"]["text"]["output"]["text"]


def test_a_passing_fault_does_not_start_a_gmail_search_again(on_gmail, gmail):
    on_gmail.receives(letter("One"), folder="Kept")
    gmail.failures[on_gmail.address] += [None, GoogleError(503, "The service is currently unavailable.")]
    assert on_gmail.subjects(folder="Kept") == ["One"]
    assert [each.name for each in gmail.requests[on_gmail.address]].count("labels") == 1


@pytest.mark.slow
async def test_a_folder_whose_numbers_overflow_one_line_is_searched_in_stretches(dovecot, monkeypatch):
    dovecot.add("many@example.com", *(letter("rare" if number == 2 else "usual") for number in range(1, 101)))
    session = Session(Server("127.0.0.1", dovecot.port, "none"))
    with dovecot.client("many@example.com") as session.client:
        session.client.capabilities()  # their line is long, and is asked for only once
        monkeypatch.setattr(imaplib, "_MAXLINE", 200)
        monkeypatch.setattr(imap, "_SEARCHED_AT_ONCE", 30)
        mailbox = imap.ImapMailbox(session)

        async def numbers(most, **narrowing):
            return [int(key.split("/")[2]) for key in await mailbox.keys("inbox", Narrowing(**narrowing), most)]

        assert await numbers(1000) == list(range(100, 0, -1))
        assert await numbers(35) == list(range(100, 65, -1))
        assert await numbers(5, any_of=((("subject", "rare"),),)) == [2]
