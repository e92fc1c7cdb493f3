import json
import re

import pytest

from tests.support.model_server import Say
from tests.support.pdfs import joined, picture, scanned_pdf, text_pdf
from tests.support.site import task
from tests.support.workbooks import workbook


class Folder:
    """A part of the files folder that one test has to itself."""

    def __init__(self, site, name):
        self.site, self.name, self.path = site, name, site.home.files / name
        self.path.mkdir()

    def put(self, name, content):
        (self.path / name).parent.mkdir(exist_ok=True)
        (self.path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return name

    def do(self, intent, path, **args):
        """Its output, or its error."""
        args["pattern" if intent == "list" else "path"] = f"{self.name}/{path}"
        ended = self.site.run(task("t", f"files.{intent}", **args))["tasks"]["t"]
        return ended["output"] if ended["status"] == "succeeded" else ended["error"]


@pytest.fixture
def folder(site, label):
    return Folder(site, label)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("t.csv", "a,b\n1,x\n"),
        ("t.xlsx", workbook(A=[["Title"], [], ["a", "b"], [1, "x"]])),
        ("mislabelled.csv", workbook(A=[["a", "b"], [1, "x"]])),
        ("t.json", '\ufeff{"count": 1, "items": [{"a": "1", "b": "x"}]}'),
        ("t.JSONL", '{"a": "1", "b": "x"}\r\n\r\n'),
    ],
    ids=lambda value: value[:16] if isinstance(value, str) else "",
)
def test_a_table_of_any_kind_gives_its_rows_and_nothing_else(folder, name, content):
    assert folder.do("read_table", folder.put(name, content)) == {"rows": [{"a": "1", "b": "x"}]}


def test_a_workbook_with_a_note_and_no_header_gives_all_its_rows(folder):
    lines = [["al@example.com", 1], ["bo@example.com"], [], ["Source: our shop"]]
    found = folder.do("read_table", folder.put("t.xlsx", workbook(A=lines)))
    assert [list(row.values()) for row in found["rows"]] == [["al@example.com", "1"], ["bo@example.com", ""]]
    assert "Line 1 looks like data" in found["unread"] and "'Source: our shop'" in found["unread"]


def test_a_table_says_what_its_rows_do_not_show(folder):
    found = folder.do("read_table", folder.put("t.xlsx", workbook(A=[["a", "b"]], B=[["c"], [1]])))
    assert (found["rows"], [each["name"] for each in found["columns"]]) == ([], ["a", "b"])
    assert found["unread"] == "Only the sheet 'A' was read, not 'B'."
    assert folder.do("read_table", "t.xlsx", sheet="B") == {"rows": [{"c": "1"}]}
    assert "line 2" in folder.do("read_table", folder.put("t.jsonl", '{"a": 1}\n{"a": }'))
    assert "Use files.read_text" in folder.do("read_table", folder.put("t.pdf", text_pdf("a,b")))


@pytest.mark.parametrize(
    ("row", "cause"), [(200, "may span"), (6000, "could not be read|may span"), (9000, "may span")]
)
def test_a_sheet_with_a_far_cell_costs_only_its_own_task(folder, row, cause):
    far = workbook(A=[["a"], *[[]] * row, [None] * 16_000 + [1]])
    assert re.search(cause, folder.do("read_table", folder.put("far.xlsx", far)))
    assert folder.do("read_table", folder.put("t.xlsx", workbook(A=[["a"], [1]]))) == {"rows": [{"a": "1"}]}


def test_scans_and_images_are_read_by_a_model_and_other_pages_are_not(folder, model):
    model.answers("Taxi 12", "Lunch 9")
    folder.put("a.pdf", joined(text_pdf("First", ""), scanned_pdf("Taxi 12"), text_pdf("Last")))
    assert folder.do("read_text", "a.pdf") == {"text": "First\n\nTaxi 12\n\nLast", "unread": ""}
    assert folder.do("read_text", folder.put("b.tif", picture("Lunch 9", "TIFF")))["text"] == "Lunch 9"
    assert [call.raw.count("data:image/jpeg;base64,") for call in model.calls] == [1, 1]


@pytest.mark.parametrize("status", [400, 500])
def test_a_model_that_refuses_images_leaves_them_unread(new_site, model, status):
    folder = Folder(new_site(model.as_openai).up(), "in")
    model.answers(Say(status=status))
    found = folder.do("read_text", folder.put("a.pdf", joined(text_pdf("First"), scanned_pdf("a", "b", "c"))))
    assert found["text"] == "First" and found["unread"].startswith("No model could read page 2, page 3, page 4")


def test_with_no_model_an_image_is_named_as_unread(new_site):
    folder = Folder(new_site().up(), "in")
    found = folder.do("read_text", folder.put("a.png", picture("a")))
    assert found["text"] == "" and found["unread"].startswith("No model could read the image")


def test_reading_a_scan_counts_against_the_budget(folder, model):
    folder.put("a.pdf", scanned_pdf("a", "b", "c"))
    view = folder.site.run(task("t", "files.read_text", path=f"{folder.name}/a.pdf"), budget={"tokens": 50})
    assert view["status"] == "failed" and "budget" in json.dumps(view) and len(model.calls) < 3


def test_files_are_listed_by_pattern(folder):
    for name in ("b.pdf", "A.PDF", "c.txt", ".d.pdf", "old [1]/e.pdf"):
        folder.put(name, "123")

    def names(pattern):
        return [each["name"] for each in folder.do("list", pattern)["files"]]

    assert names("*.pdf") == ["A.PDF", "b.pdf"] and names("**/*.pdf") == ["A.PDF", "b.pdf", "e.pdf"]
    assert names("old [1]") == ["e.pdf"] and names("*.csv") == [] and len(names("**")) == 4
    (entry,) = folder.do("list", "c.*")["files"]
    assert (entry["path"], entry["size"]) == (f"{folder.name}/c.txt", 3)
    assert "stands alone" in folder.do("list", "a**")


def test_no_path_leads_out_of_the_folder(folder, tmp_path):
    (tmp_path / "secret.csv").write_text("a\n1\n")
    (folder.path / "out").symlink_to(tmp_path)
    (folder.path / "link.csv").symlink_to(tmp_path / "secret.csv")
    (folder.path / "dangling.csv").symlink_to(tmp_path / "new.csv")
    uses = {"read_text": {}, "write": {"content": "x", "overwrite": True}, "append_rows": {"rows": [{"a": 2}]}}
    for intent, args in uses.items():
        for path in ("out/secret.csv", "link.csv", "dangling.csv", "../../new.csv"):
            assert "outside the files folder" in folder.do(intent, path, **args)
        assert "not a usable path" in folder.do(intent, "a\0", **args)
    assert folder.do("list", "**/*")["files"] == folder.do("list", "*/*")["files"] == []
    assert "outside the files folder" in folder.do("list", "../../*")
    assert [each.read_text() for each in tmp_path.iterdir()] == ["a\n1\n"]


def test_a_file_is_replaced_only_when_that_is_asked_for(folder):
    file = folder.path / "new" / "a.txt"
    assert folder.do("write", "new/a.txt", content="é")["size"] == 2
    file.chmod(0o600)
    assert "already there" in folder.do("write", "new/a.txt", content="b") and file.read_text() == "é"
    folder.do("write", "new/a.txt", content="b", overwrite=True)
    assert (file.read_text(), file.stat().st_mode & 0o777, list(file.parent.iterdir())) == ("b", 0o600, [file])
    assert "does not name a file" in folder.do("write", "new", content="b", overwrite=True)


def test_rows_that_are_added_at_the_same_time_all_arrive(folder):
    add = task(
        "add", "files.append_rows", {"each": list(range(30))}, path=f"{folder.name}/t.csv", rows=[{"n": "{{item}}"}]
    )
    assert folder.site.run(add)["status"] == "succeeded"
    assert sorted(int(row["n"]) for row in folder.do("read_table", "t.csv")["rows"]) == list(range(30))
    assert "only to a CSV" in folder.do("append_rows", "t.xlsx", rows=[{"n": 1}])
