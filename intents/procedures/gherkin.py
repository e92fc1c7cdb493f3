"""One scenario in Given, When and Then."""

import re
from typing import Any

from intents.procedures.fields import refusal
from intents.wording import one_line

_CLAUSE = re.compile(r"\s*(?:[-*]\s+)?\**(given|when|then|and|but)\b[:*]*\s+(\S.*)", re.IGNORECASE)
_LISTED = re.compile(r"[\s*#|]*(?:step\s*)?\d|\s*[-*]\s", re.IGNORECASE)
_HEADING = re.compile(r"\s*(feature|background|scenario|example|steps):\s*(.*)", re.IGNORECASE)
_ASIDE = re.compile(r"\s*(?:[#@].*|```\w*)?")


def is_a_scenario(lines: list[str]) -> bool:
    words = {found[1].lower() for found in map(_CLAUSE.fullmatch, lines) if found}
    has_other_steps = any(_LISTED.match(each) and not _CLAUSE.fullmatch(each) for each in lines)
    return "then" in words and bool(words & {"given", "when"}) and not has_other_steps


def scenario_of(lines: list[str]) -> tuple[list[tuple[int, str]], dict[str, Any]]:
    """The lines before its first clause, which may give its address and data, and then the rest."""
    before, kind = list[tuple[int, str]](), ""
    found: dict[str, Any] = {"preconditions": [], "steps": []}
    steps = found["steps"]
    for number, line in enumerate(lines, 1):
        if clause := _CLAUSE.fullmatch(line):
            kind = kind if kind and clause[1].lower() in ("and", "but") else clause[1].lower()
            if kind == "given" and not steps:
                found["preconditions"].append({"action": clause[2], "expect": clause[2]})
            elif kind != "then":
                steps.append({"action": clause[2]})
            elif steps:
                steps[-1]["expect"] = f"{steps[-1].get('expect', '')}\n{clause[2]}".strip()
            else:
                steps.append({"expect": clause[2]})
        elif (heading := _HEADING.fullmatch(line)) and not steps:
            found |= {"name": heading[2]} if heading[2] else {}
        elif _ASIDE.fullmatch(line):
            continue
        elif kind:
            raise refusal(f"Line {number} cannot be read, as only one plain scenario can: {one_line(line, 60)}")
        else:
            before.append((number, line))
    return before, found
