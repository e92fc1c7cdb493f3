import pytest
from hypothesis import given
from hypothesis import strategies as st

from intents.appending import appended
from intents.errors import PermanentError
from intents.files import AppendRows
from intents.tables import grid_of_text


def add(old, *rows, path="t.csv", **options):
    return appended(old, AppendRows(path=path, rows=rows, **options))[0]


@pytest.mark.parametrize(
    ("old", "row", "added"),
    [
        ("", {"a": 1, "b": "x,y"}, 'a,b\r\n1,"x,y"\r\n'),
        ("", {"a": "é"}, "\ufeffa\r\né\r\n"),
        ("b,a\n1,2", {"a": "é", "b": 3}, "\n3,é\n"),
        ("\ufeffTitle\r\n\r\nFull Name;Sum\r\nAl;1,5\r\n", {"sum": 2.25, "full_name": "B;o"}, '"B;o";2,25\r\n'),
        ("a;b\n", {"b": "1.2.3", "unknown": None}, ";1.2.3\n"),
        ("a,,c\n1,,2\n", {"c": -4}, ",,-4\n"),
        ("a,b\n", {"a": "=1+1", "b": "@x"}, "'=1+1,'@x\n"),
        ("a,b\n", {"a": ""}, ""),
    ],
)
def test_rows_are_written_as_the_file_is(old, row, added):
    assert add(old.encode(), row).decode() == old + added


def test_the_ending_and_the_encoding_count():
    assert add(b"", {"a": 1, "b": 2}, path="t.tsv") == b"a\tb\r\n1\t2\r\n"
    assert add(b"a\n\xe9\n", {"a": "ü"}, encoding="cp1252") == b"a\n\xe9\n\xfc\n"


@pytest.mark.parametrize(
    ("row", "cause"),
    [({"c": 1}, "no column 'c'"), ({"a": 1, "A": 2}, "two values"), ({"a": "字"}, "cp1252 has no '字'")],
)
def test_a_row_that_would_lose_a_value_is_refused(row, cause):
    with pytest.raises(PermanentError, match=cause):
        add(b"a,b\n", row, encoding="cp1252")


@pytest.mark.parametrize(("last", "cause"), [(b"Total,3", "row of totals"), (b"\nSource: us", "a note on line 5")])
def test_nothing_is_added_under_totals_or_a_note(last, cause):
    with pytest.raises(PermanentError, match=cause):
        add(b"a,b\nx,1\ny,2\n" + last, {"b": 4})


CELL = st.text('ab1 ,;"\n\r\t').filter(str.strip)


@given(st.lists(st.fixed_dictionaries(dict.fromkeys("xyz", CELL)), min_size=1, max_size=5))
def test_what_is_added_row_by_row_comes_back(rows):
    file = b""
    for row in rows:
        file = add(file, row)
    assert grid_of_text(file.decode()).rows == rows
