import re

from runtime.web.pages import FOLDER

READS_MARKUP = re.compile(
    r"innerHTML|outerHTML|insertAdjacentHTML|setHTML|parseHTML|DOMParser|createContextualFragment|srcdoc"
    r"|document\.write|\beval\(|\bFunction\("
)


def lines_that_hold(pattern):
    files = [path for path in FOLDER.rglob("*") if path.is_file()]
    assert FOLDER / "core/dom.js" in files
    return [f"{path}: {line}" for path in files for line in path.read_text().splitlines() if re.search(pattern, line)]


def test_nothing_in_the_console_turns_text_into_markup_or_code():
    assert not lines_that_hold(READS_MARKUP)


def test_the_console_loads_nothing_from_elsewhere():
    assert not lines_that_hold(r"https?://(?!www\.w3\.org/)\w")
