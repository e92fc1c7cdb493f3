"""Reads a procedure as people write one in a chat or a Markdown file. No model does, as the steps are fixed."""

import re
from collections.abc import Iterator
from typing import Any

from intents.errors import InvalidWorkflowError
from intents.wording import one_line

_SYNONYMS = {
    "name": "title procedure test test_case",
    "url": "address start start_at base_url",
    "hosts": "host allowed_hosts",
    "preconditions": "precondition pre_conditions pre_condition prerequisites given setup",
    "steps": "test_steps",
    "action": "do step test_step",
    "expect": "expected expects expectation expected_result expected_results result",
    "data": "test_data",
}
_KEYS = {word: key for key, words in _SYNONYMS.items() for word in words.split()}
_ABOUT = ("name", "description", "url", "hosts", "tools", "queue")
_OF_A_STEP = ("action", "expect", "data", "keep", "replay")
_NUMBER = re.compile(r"(?:step\s*)?(\d{1,4})(?:[.):]|\s+[-\u2013])\s+", re.IGNORECASE)
_BULLET = re.compile(r"[-*+•]\s+(?:\[[ xX]\]\s+)?")
_KEYED = re.compile(r"[*_]{0,2}([^\W\d_][\w -]{0,24}?)[*_]{0,2}\s*[:\uff1a](?!//)[*_]{0,2}\s*(.*)")
_INLINE = re.compile(
    r"[.;,]?(?<![\s*_]test)(?<!^test)\s+(?=[*_]{0,2}(?:expect(?:ed)?(?: results?)?|(?:test )?data|keep)[*_]{0,2}:)",
    re.IGNORECASE,
)
_ARROW = re.compile(r"\s(?:-+>|=>|→|⇒)\s")
_PAIR = re.compile(r"(?:^|[,;]\s*)([^\W\d][\w -]{0,40}?)\s*(?:=|:(?!//))\s*")


def key_of(written: str) -> str:
    plain = re.sub(r"[\W_]+", "_", re.sub(r"(?<=[a-z])(?=[A-Z])", "_", written)).strip("_").lower()
    return _KEYS.get(plain, plain)


def pairs_in(text: str) -> dict[str, str]:
    """`a = 1, b = 2`, or one to a line. Anything else is one value."""
    pairs: dict[str, str] = {}
    for line in filter(None, map(str.strip, text.splitlines())):
        marks = list(_PAIR.finditer(line))
        if not marks or marks[0].start():
            return {"data": text.strip()}
        for mark, end in zip(marks, [*(each.start() for each in marks[1:]), len(line)], strict=True):
            pairs[mark[1]] = re.sub(r'^["“`](.*)["”`]$', r"\1", line[mark.end() : end].strip())
    return pairs


def step_of(text: str, is_precondition: bool) -> dict[str, str]:
    """A precondition that is one plain sentence is both what to bring about and what to verify."""
    step, key = dict[str, str](), "action"
    for part in (part for line in text.splitlines() for part in _INLINE.split(line.strip())):
        if (keyed := _KEYED.fullmatch(part)) and key_of(keyed[1]) in _OF_A_STEP:
            key, part = key_of(keyed[1]), keyed[2]
        step[key] = f"{step.get(key, '')}\n{part}".strip()
    action = step.get("action", "")
    if "expect" not in step and (arrows := [each for each in _ARROW.finditer(action) if _is_unquoted(action, each)]):
        step |= {"action": action[: arrows[-1].start()], "expect": action[arrows[-1].end() :]}
    if (keep := step.get("keep")) and re.fullmatch(r"[\w-]+", keep):
        step["keep"] = f"{keep} ="
    return step | {"expect": action} if is_precondition and "expect" not in step else step


def _is_unquoted(text: str, found: re.Match[str]) -> bool:
    return len(re.findall('["“”]', text[: found.start()])) % 2 == 0


def procedure_of(text: str) -> dict[str, Any]:
    reader = _Reader()
    for number, line in enumerate(_lines(text), 1):
        if line.strip() and not re.fullmatch(r"\s*(?:```\w*|[-=*_|: ]{3,})\s*", line):
            reader.take(number, line)
    if not reader.lists["steps"]:
        raise _refusal("It has no steps. Number them, as in: 1. Click Save -> The note is listed")
    return reader.about | {name: steps for name, steps in reader.lists.items() if steps}


def _lines(text: str) -> Iterator[str]:
    """Steps that were typed on one line are split at their numbers."""
    lines = text.removeprefix("\ufeff").replace("\xa0", " ").splitlines()
    if len(lines) > 1 or not lines:
        yield from lines
        return
    rest, number = lines[0], 1
    while found := re.search(rf"(?:^|\s)({number}[.)]\s)", rest):
        yield from re.split(r"\s+(?=(?:url|hosts|tools|steps):)", rest[: found.start()], flags=re.IGNORECASE)
        rest, number = rest[found.start(1) :], number + 1
    yield rest


class _Reader:
    def __init__(self) -> None:
        self.about: dict[str, str] = {}
        self.lists: dict[str, list[Any]] = {"preconditions": [], "steps": []}
        self._section = ""
        self._indent = 0
        self._is_numbered = False
        self._columns: list[str] = []

    def take(self, number: int, line: str) -> None:
        indent, text = len(line) - len(line.lstrip()), line.strip().lstrip("#").strip()
        items = self.lists.get(self._section, [])
        numbered, bullet = _NUMBER.match(text), _BULLET.match(text)
        bare = text[mark.end() :] if (mark := numbered or bullet) else text
        keyed = _KEYED.fullmatch(bare)
        key, rest = (key_of(keyed[1]), keyed[2]) if keyed else (key_of(bare), "")
        is_of_the_step = items and not numbered and keyed and key in _OF_A_STEP and key != "action"
        if key == "data" and not (rest or indent or bullet or self.lists["steps"]):
            is_of_the_step = False
        if text.startswith("|"):
            self._row(number, [each.strip() for each in re.split(r"(?<!\\)\|", text.strip("|"))])
        elif not mark and key in self.lists:
            self._section, self._columns = key, []
            self.lists[key] += [rest] if rest else []
        elif is_of_the_step or (items and (indent > self._indent or not mark or (bullet and self._is_numbered))):
            self._go_on(number, items, bare, is_astray=line.startswith("#"))
        elif self._section not in self.lists and not numbered and (keyed or key == "data") and self._about(key, rest):
            pass
        elif self._section == "data" and not numbered:
            self.about["data"] = f"{self.about.get('data', '')}\n{bare}"
        elif mark or self._section in self.lists:
            self._begin(number, bare, indent, numbered)
        else:
            key = "description" if "name" in self.about else "name"
            self.about[key] = f"{self.about.get(key, '')} {bare.strip('*')}".strip()

    def _about(self, key: str, rest: str) -> bool:
        if key == "data" or (key in _ABOUT and self._section != "data"):
            self.about[key] = rest.strip("<>") if key == "url" else rest
            self._section = "data" if key == "data" and not rest else ""
            return True
        return False

    def _begin(self, line: int, text: str, indent: int, numbered: re.Match[str] | None) -> None:
        items = self.lists.get(self._section)
        # Numbers after a list of preconditions that has none begin the steps.
        if items is None or (self._section == "preconditions" and items and numbered and not self._is_numbered):
            self._section, items = "steps", self.lists["steps"]
        if numbered and int(numbered[1]) not in (1, len(items) + 1):
            raise _refusal(f"Line {line} is numbered {numbered[1]}, where {len(items) + 1} was due. Is a step missing?")
        items.append(text)
        self._indent, self._is_numbered = indent, numbered is not None

    def _go_on(self, line: int, items: list[Any], text: str, is_astray: bool) -> None:
        if is_astray or not isinstance(items[-1], str):
            raise _refusal(f"Line {line} belongs to no step: {one_line(text, 60)}")
        items[-1] += f"\n{text}"

    def _row(self, line: int, cells: list[str]) -> None:
        if not self._columns:
            self._columns = [key_of(each) for each in cells]
            if self._columns.count("action") > 1:  # "Step" holds the numbers
                self._columns[self._columns.index("action")] = ""
            if "action" not in self._columns:
                raise _refusal(f"Line {line}: a table needs the column Action, and may have Data and Expected.")
        elif len(cells) > len(self._columns):
            raise _refusal(f"Line {line} has more cells than its table has columns. Write \\| for a bar.")
        elif any(cells):
            self._section = self._section if self._section in self.lists else "steps"
            row = zip(self._columns, cells, strict=False)
            self.lists[self._section].append({key: each.replace("\\|", "|") for key, each in row if key in _OF_A_STEP})


def _refusal(fault: str) -> InvalidWorkflowError:
    return InvalidWorkflowError([fault], "procedure")
