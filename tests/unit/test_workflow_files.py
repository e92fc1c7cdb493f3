import pytest

from runtime.cli.workflow_file import read_workflow
from runtime.home import SetupError


@pytest.fixture
def read(tmp_path):
    def reading(content, name="a.yaml"):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_workflow(tmp_path / name)

    return reading


@pytest.mark.parametrize("head", ["", "%YAML 1.1\n---\n"])
def test_what_json_would_not_call_a_number_or_a_truth_value_stays_as_typed(read, head, capsys):
    typed = "007 08 0x1F 0o17 1_000 +4930123 12:30 no on y .inf = << 2026-01-02 2026-1-2 2026-13-45".split()
    typed += ["2026-01-02 10:00:00", "2026-01-02T10:00:00Z"]
    assert read(head + "".join(f"- {each}\n" for each in typed)) == typed
    assert not capsys.readouterr().err


def test_numbers_truth_values_and_null_keep_their_types_and_keys_are_text(read, capsys):
    found = read("a: [0, -7, 1.5, 2.0, 0.00001, true, FALSE, null, '7', !!str 7]\nb: # none\n007: 1\ntrue: 2\n1.50: 3")
    values = [0, -7, 1.5, 2.0, 0.00001, True, False, None, "7", "7"]
    assert repr(found) == repr({"a": values, "b": None, "007": 1, "true": 2, "1.50": 3})
    assert not capsys.readouterr().err


def test_a_merge_gives_way_to_own_keys_and_a_closing_rule_is_passed_over(read):
    found = read("---\n- &a {x: 1, y: 1}\n- &b {x: 2, z: 2}\n- {y: 3, <<: [*a, *b]}\n---\n")
    assert found[2] == {"x": 1, "y": 3, "z": 2}


@pytest.mark.parametrize(
    ("line", "value", "warning"),
    [
        ("a: 3.10", 3.1, "3.10 is the number 3.1."),
        ("a: 12e3", 12000, "12e3 is the number 12000.0."),
        ("a: Post to #sales now", "Post to", "#sales starts a comment."),
        ("a: #sales", None, "#sales starts a comment."),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_value_that_loses_some_of_what_was_typed_is_warned_of(read, capsys, encoding, line, value, warning):
    assert read(f"é: '#1' #quoted\r\n{line}\r\n".encode(encoding)) == {"é": "#1", "a": value}
    [shown] = capsys.readouterr().err.splitlines()
    assert f"a.yaml, line 2: {warning}" in shown


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("input: {name: Doe, Jane}", "line 1: 'Jane' has no value"),
        ("input: {over: 1,000}", "'000' has no value"),
        ("a: 1\n'a': 2", "line 2: the key 'a' is given twice"),
        ("a:\n  b: {{c}}", "line 2: a key is not plain text"),
        ("a: {{b}} and more", "holds a reference"),
        ("a: Note: this", "holds ': '"),
        ("a: !urgent call", "'!urgent' is no type"),
        ('a: "C:\\Users"', "single quotes"),
        ("a:\n\tb: 1", "not tabs"),
        ("a: 1\n---\nb: 2", "line 3: a second document"),
        ("a:\n\xa0\xa0b: 1", "line 2: a key has a no-break space"),
        ("a:\xa01\nb: 2", "no-break space"),
        ("```yaml\na: 1\n```", "Remove the lines of ```"),
        ("# later", "nothing but comments"),
        ("<<: 1", "can be merged"),
        ("a: &a [*a]", "nested too deeply"),
        ("a: é".encode("cp1252"), "UTF-8"),
    ],
)
def test_a_file_that_cannot_be_read_is_refused_with_the_remedy(read, content, cause):
    with pytest.raises(SetupError) as refusal:
        read(content)
    assert cause in str(refusal.value)
