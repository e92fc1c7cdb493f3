"""Checks one assumption at a time against a table's columns, and keeps the evidence and the doubts."""

from collections.abc import Mapping, Sequence
from hashlib import sha256
from typing import Literal

from intents.base import Value
from intents.compiler.actions import Action
from intents.compiler.matching import Matches, match_field, match_value
from intents.compiler.plan import Assumption, Importance
from intents.compiler.shapes import Shape
from intents.data.columns import Column, ColumnType
from intents.data.filters import Filter
from intents.wording import one_line

Check = Literal["field", "type", "format", "value", "recipient"]
Status = Literal["holds", "skipped", "doubtful", "dropped"]

NONE_OF_THESE = "none of these"
LEAVE_OUT = "leave it out"
_CHOICES = 12
_PLAINLY_NOT: dict[str, tuple[ColumnType, ...]] = {
    "number": ("text", "email", "url", "date", "list", "record"),
    "date": ("text", "email", "url", "number", "list", "record"),
}


class Finding(Value):
    place: str
    check: Check
    wanted: str
    status: Status
    found: str = ""
    confidence: float = 0
    evidence: str = ""
    alternatives: tuple[str, ...] = ()


class Doubt(Value):
    key: str
    """The same whenever the same thing is wanted of the same columns, so that its answer can be remembered."""
    place: str
    question: str
    choices: dict[str, str]
    """What each choice, as it is shown, stands for."""
    remedy: str = ""
    """What a plan can say so that the doubt does not arise."""


class Checker:
    def __init__(self, assumptions: Sequence[Assumption], answers: Mapping[str, str]) -> None:
        self._assumptions = {each.field.casefold(): each for each in assumptions}
        self._answers = answers
        self.findings: list[Finding] = []
        self.doubts: dict[str, Doubt] = {}
        self.remarks: list[str] = []

    def remark(self, text: str) -> None:
        """Tells the user of something that they might not expect."""
        self.remarks.append(one_line(text, 300))

    def assumed(self, wanted: str) -> Assumption | None:
        return self._assumptions.get(wanted.casefold())

    def needed(self, action: Action, shape: Shape, wanted: str, kind: ColumnType = "any") -> str:
        """The column without which the action makes no sense."""
        found = self.field(action, shape, wanted, "critical") or wanted
        if found in shape.in_some:
            self.remark(f"⚠ Only some of the tables have a column '{found}'. For the others it is empty.")
        assumed = self.assumed(wanted)
        return (
            self._of_type(action, shape, found, kind)
            if kind != "any" or not assumed
            else self._noting(action, shape, found, assumed)
        )

    def wished(self, action: Action, shape: Shape, names: Sequence[str]) -> dict[str, str]:
        """For each of the names that is not left out, its column."""
        found = {
            name: self.field(action, shape, name, (self.assumed(name) or Assumption(field=name)).matters)
            for name in names
        }
        if names and not any(found.values()):
            raise action.error("ground", f"The data has none of {', '.join(map(repr, names))}.", has(shape))
        return {name: column for name, column in found.items() if column}

    def field(self, action: Action, shape: Shape, wanted: str, matters: Importance) -> str | None:
        matches, assumed = match_field(wanted, shape.columns), self.assumed(wanted)
        if (best := matches.sure) and (shape.is_known or best.confidence >= 0.9):
            self._note(action, "field", wanted, "holds", best.name, best.confidence, f"matched {best.how}", matches)
            return best.name
        if made := shape.known_as(wanted):
            self._note(action, "field", wanted, "holds", made, 0.9, "an earlier step makes it", matches)
            return made
        if assumed and assumed.fallback and (best := match_field(assumed.fallback, shape.columns).sure):
            self._note(action, "field", wanted, "holds", best.name, best.confidence, "the plan's fallback", matches)
            return best.name
        if not shape.is_known:
            self._note(action, "field", wanted, "skipped", wanted, evidence="its columns are not known before it runs")
            return wanted
        if matters == "minor":
            self._note(action, "field", wanted, "dropped", evidence="no column fits", matches=matches)
            return None
        last = {NONE_OF_THESE: NONE_OF_THESE} if matters == "critical" else {LEAVE_OUT: LEAVE_OUT}
        question = f"Which column is '{one_line(wanted)}'?"
        answer = self.settled(action, "field", shape, wanted, question, _shown(matches) | last, matches)
        if answer == NONE_OF_THESE:
            raise action.error("ground", f"There is no column '{wanted}'.", has(shape))
        return None if answer == LEAVE_OUT else answer

    def filtered_by(self, action: Action, shape: Shape, given: Filter) -> Filter:
        is_figure = given.op[0] in "<>" and given.value.replace(",", "").replace(".", "", 1).lstrip("-").isdigit()
        name = self.needed(
            action, shape, given.field, "date" if given.op == "during" else "number" if is_figure else "any"
        )
        return given.model_copy(update={"field": name})

    def day_first(self, action: Action, shape: Shape, column: Column) -> bool:
        example = one_line(next(iter(column.values), "03/04"), 30)
        question = f"In '{one_line(column.name)}', does {example} give the day or the month first?"
        choices, remedy = (
            {"day": "day", "month": "month"},
            "Write the dates as YYYY-MM-DD, or answer this once in chat.",
        )
        return self.settled(action, "format", shape, column.name, question, choices, remedy=remedy) == "day"

    def value(self, action: Action, shape: Shape, column: Column, wanted: str) -> str:
        if column.type != "text" and not any(column.values.values()):
            matches = match_value(wanted, column)
            # "stage 4" where the cells hold 4
            is_worded = column.type == "number" and matches.sure and matches.sure.how == "by its words"
            return matches.sure.name if matches.sure and is_worded and wanted[:1].isalpha() else wanted
        if wanted.strip().casefold() in {each.strip().casefold() for each in column.values}:
            self._note(action, "value", wanted, "holds", wanted, 1, f"'{column.name}' has it")
            return wanted
        matches = match_value(wanted, column)
        # Among some of the values, one that only holds the words may not be the one that is meant.
        if (best := matches.sure) and (column.has_all_values or best.confidence > 0.9):
            shown = column.values[best.name] or best.name
            self._note(action, "value", wanted, "holds", shown, best.confidence, f"matched {best.how}", matches)
            return best.name
        if not (column.has_all_values and column.values):
            self._note(action, "value", wanted, "skipped", wanted, evidence=f"not in the sample of '{column.name}'")
            return wanted
        question = f"No row has '{one_line(wanted)}' as its '{one_line(column.name)}'. Which do you mean?"
        choices = _shown(matches, column.values) | {"keep it": wanted}
        return self.settled(action, "value", shape, f"{column.name} {wanted}", question, choices, matches)

    def _of_type(self, action: Action, shape: Shape, name: str, kind: ColumnType) -> str:
        column = shape.column(name)
        if column.type == kind:
            self._note(action, "format" if column.format else "type", name, "holds", kind, 1, column.format)
        if column.type not in _PLAINLY_NOT.get(kind, ()) or not column.values:
            return name
        example = one_line(next(iter(column.values)), 40)
        cause = f"'{one_line(name)}' holds no {kind}s, but such as '{example}'."
        if not (others := match_field(name, [each for each in shape.columns if each.type == kind])).ranked:
            raise action.error("ground", cause, f"No other column holds {kind}s either.")
        choices = _shown(others) | {NONE_OF_THESE: NONE_OF_THESE}
        answer = self.settled(action, "type", shape, name, f"{cause} Which column shall I use?", choices, others)
        if answer == NONE_OF_THESE:
            raise action.error("ground", cause)
        return answer

    def _noting(self, action: Action, shape: Shape, name: str, assumed: Assumption) -> str:
        """A type that nothing depends on is only put on record."""
        if assumed.type and (found := shape.column(name).type) != "any":
            holds = found == assumed.type or assumed.type == "text"
            self._note(action, "type", name, "holds" if holds else "dropped", found, 1, f"assumed to be {assumed.type}")
        return name

    def settled(
        self,
        action: Action,
        check: Check,
        shape: Shape,
        wanted: str,
        question: str,
        choices: dict[str, str],
        matches: Matches | None = None,
        remedy: str = "",
    ) -> str:
        """The user's answer. Until there is one the first choice stands in, so that the other doubts come to light."""
        about = "\n".join([check, wanted.casefold(), *sorted(shape.names)])
        key = sha256(about.encode(errors="replace")).hexdigest()[:24]
        if (answer := self._answers.get(key)) in choices.values() and answer is not None:
            status: Status = "dropped" if answer == LEAVE_OUT else "holds"
            self._note(action, check, wanted, status, answer, 1, "the user said so")
            return answer
        remedy = remedy or f"Name one of: {', '.join(list(choices)[:-1] or choices)}."
        self.doubts[key] = Doubt(
            key=key, place=action.place, question=one_line(question, 400), choices=choices, remedy=remedy
        )
        confidence = matches.ranked[0].confidence if matches and matches.ranked else 0.5
        guess = next(iter(choices.values()))
        self._note(action, check, wanted, "doubtful", guess, confidence, question, matches)
        return guess

    def _note(
        self,
        action: Action,
        check: Check,
        wanted: str,
        status: Status,
        found: str = "",
        confidence: float = 0,
        evidence: str = "",
        matches: Matches | None = None,
    ) -> None:
        others = tuple(each.name for each in (matches.ranked[:4] if matches else ()) if each.name != found)[:3]
        finding = Finding(
            place=action.place,
            check=check,
            wanted=wanted,
            status=status,
            found=found,
            confidence=round(confidence, 2),
            evidence=evidence,
            alternatives=others,
        )
        if finding not in self.findings:
            self.findings.append(finding)


def has(shape: Shape) -> str:
    return f"It has: {', '.join(one_line(name, 40) for name in shape.names[:30])}."


def _shown(matches: Matches, labels: Mapping[str, str] | None = None) -> dict[str, str]:
    return {one_line((labels or {}).get(each.name) or each.name, 60): each.name for each in matches.ranked[:_CHOICES]}
