"""Reads a procedure as people write one in a chat or a file. No model does, as the steps are fixed.

A line that could be either a step or a part of the one before is refused, as a guess would lose a step or a check.
"""

import re
from collections.abc import Iterator
from typing import Any

from intents.procedures import gherkin, tables
from intents.procedures.fields import ARROW, KEYED, OF_A_STEP, is_a_pair, key_of, refusal, unquoted
from intents.procedures.placeholders import is_secret
from intents.wording import one_line

_ABOUT = ("name", "description", "url", "hosts", "tools", "queue")
_NUMBER = re.compile(
    r"[*_(]{0,2}(?:step\s*)?(\d{1,4})(?:[.):]|\s+[-\u2013](?=\s)|(?<=step \d)\**$|(?<=step \d\d)\**$)"
    r"[*_]{0,2}(?:\s+|$|(?=[^\W\d]))",
    re.IGNORECASE,
)
_BULLET = re.compile(r"[-*+•]\s+(?:\[[ xX]\]\s+)?")
_NO_WORDS = re.compile(r"(?:```\w*|[-=*_|: ]{3,})?")
_COMMENT = re.compile(r"^[ ]*<!--.*?(?:-->|\Z)", re.DOTALL | re.MULTILINE)
_NOTHING = re.compile(r"(?:none|n/a|-)\.?", re.IGNORECASE)


def procedure_of(text: str) -> dict[str, Any]:
    reader, lines = _Reader(), list(_lines(text))
    numbered, scenario = gherkin.scenario_of(lines) if gherkin.is_a_scenario(lines) else (tables.with_bars(lines), {})
    for number, line in numbered:
        if not _NO_WORDS.fullmatch(line.strip()):
            (reader.row if line.lstrip().startswith("|") else reader.take)(number, line)
    lists = {name: [*steps, *scenario.pop(name, ())] for name, steps in reader.lists.items()}
    if not lists["steps"]:
        raise refusal("It has no steps. Number them, as in: 1. Click Save -> The note is listed")
    lists["preconditions"] = [each for each in lists["preconditions"] if not _NOTHING.fullmatch(str(each))]
    return reader.about | scenario | {name: steps for name, steps in lists.items() if steps}


def _lines(text: str) -> Iterator[str]:
    """Steps that were typed on one line are split at their numbers."""
    text = _COMMENT.sub(lambda comment: "\n" * comment[0].count("\n"), text.removeprefix("\ufeff"))
    lines = text.replace("\xa0", " ").splitlines()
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
        self._is_headed = False
        self._indent = 0
        self._form = ""
        """How the last step began: with a number, a bullet, a heading, or plainly."""
        self._key = ""
        """The part of the step that was last named."""
        self._last_number = 0
        self._table: tables.Table | None = None

    def take(self, number: int, line: str) -> None:
        indent = len(line.expandtabs(4)) - len(line.expandtabs(4).lstrip())
        text, items = line.strip().lstrip("#").strip(), self.lists.get(self._section, [])
        numbered, bullet = _NUMBER.match(text), _BULLET.match(text)
        bare = text[mark.end() :] if (mark := numbered or bullet) else text
        form = ("heading" if line.startswith("#") else "number") if numbered else "bullet" if bullet else "plain"
        keyed = KEYED.fullmatch(bare)
        key, rest = (key_of(keyed[1]), keyed[2]) if keyed else (key_of(bare), "")
        is_of_the_step = items and not numbered and keyed and key in OF_A_STEP and key != "action"
        if key == "data" and not (rest or indent or bullet or self.lists["steps"]):
            is_of_the_step = False
        is_next = numbered and int(numbered[1]) == len(items) + 1 and indent <= self._indent + 1
        is_within = (indent > self._indent and not is_next) or (bullet and self._form in ("number", "heading"))
        is_a_step = numbered or (bullet and self._section in self.lists and key != "url")
        if not mark and key in self.lists:
            self._head(number, key, rest)
        elif items and (is_of_the_step or is_within or (not mark and self._runs_on(items[-1], bare))):
            self._go_on(number, items, bare, is_astray=line.startswith("#"), is_numbered=bool(numbered))
            self._key = key if is_of_the_step else self._key
        elif (keyed or key == "data") and not is_a_step and self._about(key, rest):
            pass
        elif self._section == "data" and not numbered:
            self._add_data(number, bare)
        elif items and not mark and (self._form != "plain" or line.startswith("#") or bare.endswith(":")):
            raise _astray(number, bare)
        elif mark or self._section in self.lists:
            self._begin(number, bare, numbered)
            self._indent, self._form, self._key = indent, form, ""
        else:
            self._describe(bare)

    def _head(self, line: int, section: str, rest: str) -> None:
        steps = self.lists["steps"]
        if steps and not self._is_headed and all(isinstance(each, str) and KEYED.fullmatch(each) for each in steps):
            self.about["description"] = " ".join([self.about.get("description", ""), *steps])  # "- Priority: High"
            steps.clear()
        if steps and (section == "preconditions" or not self._is_headed):
            raise refusal(f"Line {line} begins the {section}, but there are steps above it.")
        self._section, self._table, self._is_headed = section, None, self._is_headed or section == "steps"
        self._indent, self._form = 0, "plain"
        self.lists[section] += [rest] if rest else []

    def _runs_on(self, step: Any, text: str) -> bool:
        """Whether a line with no mark and no indent is plainly a part of the step before."""
        if not isinstance(step, str):
            return False
        is_wrapped = text[:1].islower() and self._form != "plain" and not KEYED.fullmatch(text)
        is_more_data = self._key == "data" and is_a_pair(text)
        is_awaited = step.rstrip("*_").endswith(":") or self._form == "heading"
        return bool(is_wrapped or is_more_data or is_awaited or ARROW.match(text))

    def _about(self, key: str, rest: str) -> bool:
        if key == "data" or (is_secret(key) and self._section not in self.lists):
            self.about["data"] = f"{self.about.get('data', '')}\n{rest if key == 'data' else f'{key} = {rest}'}"
        elif key in _ABOUT and self._section != "data" and not (key in self.about and self.lists["steps"]):
            self.about[key] = rest.strip("<>") if key == "url" else rest
        else:
            return False
        if key == "data" and not rest:
            self._section = "data"
        return True

    def _add_data(self, line: int, text: str) -> None:
        if not is_a_pair(text):
            raise refusal(f"Line {line} is among the data, but is no name = value. If it is a step, number it.")
        self.about["data"] += f"\n{text}"

    def _describe(self, text: str) -> None:
        key = "description" if "name" in self.about else "name"
        self.about[key] = f"{self.about.get(key, '')} {text.strip('*')}".strip()

    def _begin(self, line: int, text: str, numbered: re.Match[str] | None) -> None:
        items = self.lists.get(self._section)
        # Numbers after a list of preconditions that has none begin the steps.
        if items is None or (self._section == "preconditions" and items and numbered and not self._last_number):
            self._section, items = "steps", self.lists["steps"]
        number = int(numbered[1]) if numbered else 0
        if numbered and number != len(items) + 1 and not number == self._last_number == 1:
            raise tables.gap(line, numbered[1], len(items) + 1)
        items.append(text)
        self._last_number = number

    def _go_on(self, line: int, items: list[Any], text: str, is_astray: bool, is_numbered: bool) -> None:
        if is_astray or not isinstance(items[-1], str):
            raise _astray(line, text)
        if (is_numbered or re.match(r"\d+\.\d", text)) and unquoted(ARROW, items[-1]):
            raise refusal(f"Line {line} is a step inside one that already has its result. Give it a number of its own.")
        if len(items[-1]) > 25_000:
            raise refusal(f"The step that reaches line {line} is too long.")
        items[-1] += f"\n{text}"

    def row(self, line: int, text: str) -> None:
        cells = tables.cells_of(text)
        if self._table is None or cells == self._table.heads:
            self._table = tables.Table(line, cells)
        elif step := self._table.step(line, cells):
            self._section = self._section if self._section in self.lists else "steps"
            self.lists[self._section].append(step)


def _astray(line: int, text: str) -> Exception:
    return refusal(f"Line {line} belongs to no step: '{one_line(text, 60)}'. Number it, or indent it under its step.")
