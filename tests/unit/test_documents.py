import zipfile
from datetime import date, datetime, time, timedelta
from email.message import EmailMessage
from io import BytesIO

import pytest
from PIL import Image
from pypdf import PdfWriter
from pypdf.generic import ArrayObject, DictionaryObject, NameObject, NumberObject, TextStringObject

from intents.errors import PermanentError
from intents.tables import Grid, grid_of_text
from runtime.fetching import documents
from runtime.fetching.documents import Picture, take_apart
from runtime.fetching.workbooks import table_in
from tests.support.pdfs import joined, picture, scanned_pdf, text_pdf
from tests.support.workbooks import workbook


def shown(data, name="", media_type=""):
    found = take_apart(data, name, media_type)
    return [f"[{part.place}]" if isinstance(part, Picture) else part for part in found.parts], found.unread


def saved(writer):
    file = BytesIO()
    writer.write(file)
    return file.getvalue()


def test_a_sheet_reads_as_its_csv_does():
    cells = [
        ["Orders 2027"],
        [],
        ["id", "day", "sum", "paid"],
        ["007", date(2027, 3, 4), 0.1 + 0.2, True],
        [],
        [8, "", 1e15],
    ]
    text = "Orders 2027\n\nid,day,sum,paid\n007,2027-03-04,0.3,TRUE\n\n8,,1000000000000000,\n"
    grid, unread = table_in(workbook(Orders=cells), None, None)
    assert (grid.rows, unread) == (grid_of_text(text).rows, "") and len(grid.rows) == 2


@pytest.mark.parametrize(
    ("cell", "text"),
    [
        (datetime.fromisoformat("2027-03-04T09:30"), "2027-03-04T09:30:00"),
        (time(9, 30), "09:30:00"),
        (timedelta(hours=26, seconds=5), "26:00:05"),
        (-0.00000012, "-0.00000012"),
        (4915112345678, "4915112345678"),
        (1234567890123456, "1234567890123456"),
        (0, "0"),
    ],
)
def test_a_cell_becomes_plain_text(cell, text):
    assert table_in(workbook(A=[["x"], [cell]]), None, None)[0].rows == [{"x": text}]


def test_the_first_sheet_with_cells_is_read_and_the_others_are_named():
    book = workbook(Old=[["a"], [0]], Cover=[], May=[["a"], [1]], June=[["a"], [2]], hidden=["Old"])
    grid, unread = table_in(book, None, None)
    assert (grid.rows, unread) == ([{"a": "1"}], "Only the sheet 'May' was read, not 'June', 'Old'.")
    assert table_in(book, "june", None)[0].rows == [{"a": "2"}]
    with pytest.raises(PermanentError, match="Did you mean 'June'"):
        table_in(book, "Jun", None)
    assert shown(book) == (["Sheet: May\na\n1", "Sheet: June\na\n2"], ["the hidden sheet 'Old' was not read"])


def test_a_cover_sheet_is_passed_over_for_a_table():
    grid, unread = table_in(workbook(About=[["Export"], ["Made today"]], Data=[["a", "b"], [1, 2]]), None, None)
    assert (grid.rows, unread) == ([{"a": "1", "b": "2"}], "Only the sheet 'Data' was read, not 'About'.")
    assert table_in(workbook(Empty=[]), None, None) == (Grid([], []), "")


def test_a_workbook_that_is_small_only_when_packed_is_refused():
    file = BytesIO(workbook(A=[["a"]]))
    with zipfile.ZipFile(file, "a", zipfile.ZIP_DEFLATED, compresslevel=1) as archive, archive.open("pad", "w") as pad:
        for _ in range(201):
            pad.write(bytes(2**20))
    with pytest.raises(PermanentError, match="unpacks to more than 200 MB"):
        table_in(file.getvalue(), None, None)


def test_only_the_pages_that_are_scans_become_pictures():
    pdf = joined(text_pdf("Café\nTotal €42", ""), scanned_pdf("Taxi"), text_pdf("End"))
    assert shown(pdf, "wrong.txt", "text/plain") == (["Café\nTotal €42", "[page 3]", "End"], [])


def test_a_scan_with_a_stamp_is_still_a_scan():
    writer = PdfWriter(BytesIO(scanned_pdf("Taxi")))
    writer.pages[0].merge_page(PdfWriter(BytesIO(text_pdf("Scanned by an app"))).pages[0])
    (page,) = take_apart(saved(writer), "", "").parts
    assert (page.place, page.text) == ("page 1", "Scanned by an app")
    assert Image.open(BytesIO(page.jpeg)).convert("L").getextrema()[0] < 100


def test_what_was_typed_into_a_form_is_read():
    writer = PdfWriter(BytesIO(text_pdf("Amount:")))
    names = {"/Type": "/Annot", "/Subtype": "/Widget", "/FT": "/Tx"}
    texts = {"/T": "amount", "/V": "42.50", "/DA": "/Helv 12 Tf 0 g"}
    field = DictionaryObject({NameObject(key): NameObject(value) for key, value in names.items()})
    field.update({NameObject(key): TextStringObject(value) for key, value in texts.items()})
    field[NameObject("/Rect")] = ArrayObject(map(NumberObject, (120, 770, 300, 795)))
    fields = ArrayObject([writer.add_annotation(0, field).indirect_reference])
    writer.root_object[NameObject("/AcroForm")] = DictionaryObject({NameObject("/Fields"): fields})
    assert shown(saved(writer))[0][0].split() == ["Amount:", "42.50"]


@pytest.mark.parametrize("kind", ["PNG", "JPEG", "GIF", "WEBP", "TIFF", "BMP", "AVIF"])
def test_any_image_becomes_one_that_a_model_takes(kind):
    (part,) = take_apart(picture("Taxi", kind, (4000, 200)), "", "").parts
    image = Image.open(BytesIO(part.jpeg))
    assert (image.format, image.size) == ("JPEG", (2000, 100))


def test_a_forwarded_mail_is_read_with_its_attachments():
    inner, outer = EmailMessage(), EmailMessage()
    inner["Subject"], outer["Subject"] = "Reçu", "Fwd"
    inner.set_content("Voilà", charset="latin-1")
    inner.add_attachment(joined(text_pdf("Total 42"), scanned_pdf("x")), "application", "pdf", filename="bill.pdf")
    inner.add_attachment(b"\0\1", "application", "octet-stream", filename="a.bin")
    outer.set_content("See the HTML")
    outer.add_alternative("<p>See below</p>", subtype="html")
    outer.add_attachment(inner, filename="old.eml")
    parts, (unread,) = shown(bytes(outer), media_type="message/rfc822")
    assert [part.strip() for part in parts] == [
        *("Subject: Fwd", "See below", "Attachment: old.eml", "Subject: Reçu", "Voilà", "Attachment: bill.pdf"),
        *("Total 42", "[page 2 of bill.pdf of old.eml]", "Attachment: a.bin"),
    ]
    assert unread.startswith("I could not read a.bin of old.eml: I read text")


@pytest.mark.parametrize(
    ("data", "labels", "text"),
    [
        ("\ufeffa;é".encode(), ("t.csv", ""), "a;é"),
        ("é".encode("cp1252"), ("", "text/plain; charset=windows-1252"), "é"),
        ("é".encode("utf-16"), ("", "text/plain; charset=UTF-16"), "é"),
        (b"A PDF starts with %PDF-1.4", ("", ""), "A PDF starts with %PDF-1.4"),
        ("<b>Caf</b>é".encode(), ("a.htm", ""), "Café"),
        (b'<!DOCTYPE html><html><head><meta charset="latin1"></head><body>\xe9</body></html>', ("", ""), "é"),
        (
            b"<style>p{}</style><table><tr><td>Taxi</td><td>4</td></tr></table><div>Total\n4</div>",
            ("", "text/html"),
            "Taxi | 4\nTotal 4",
        ),
    ],
)
def test_text_and_pages(data, labels, text):
    assert shown(data, *labels) == ([text], [])


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"%PDF-1.4 torn", "damaged PDF"),
        (text_pdf("a", password="secret"), "needs a password"),
        (picture("a")[:200], "damaged image"),
        (workbook(A=[["a"]])[:300], "or it is damaged"),
        ("é".encode("cp1252"), "not text in the encoding utf-8"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_read_is_refused_with_the_cause(data, cause):
    with pytest.raises(PermanentError, match=cause):
        shown(data)


def test_what_is_cut_off_is_named(monkeypatch):
    monkeypatch.setattr(documents, "MOST_CHARACTERS", 5)
    monkeypatch.setattr(documents, "MOST_PICTURES", 1)
    parts, unread = shown(joined(scanned_pdf("a", "b", "c"), text_pdf("123", "456", "789")))
    assert parts == ["[page 1]", "123", "45"]
    assert "first 5 characters" in unread[0] and "2 more scanned pages" in unread[1]
