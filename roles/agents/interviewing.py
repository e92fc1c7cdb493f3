"""Decides from a model's notes whether to ask or to sum up. Of its prose, only questions and notes are shown."""

import re
from collections.abc import Iterable, Iterator

from intents.agents.building import Building, Converse
from intents.agents.building_sketches import QUESTIONS, Interview, Summary
from intents.terms import terms
from intents.wording import one_line

OPENING = "What should the agent do?"
RECENT = 12

_ROUNDS = 3
_LACKING = {
    "purpose": OPENING,
    "takes": "What will you give it to work on each time?",
    "gives": "What should it give back?",
}
_ASSUMED = {"takes": "Should it take this", "gives": "Should it give back this", "rules": "Should this hold"}
_SENTENCE_END = re.compile(r"(?<=[?\uff1f\u061f])|(?<=[.!])(?<!e\.g\.)(?<!i\.e\.)(?<!etc\.)\s|\n")
_CLAIM = re.compile(
    r"(?:^\W*|\b(?:I|I.ve|I have|we.ve|(?:agent|draft|it)(?:.s| is| was| has been)|successfully) )"
    r"(?:(?:now|just|already|successfully) )*(?:saved|published)\b(?! (?:as|in|to|on|by|after|before)\b[^,;]*\?)",
    re.IGNORECASE,
)


def next_reply(interview: Interview, building: Building, heard: str) -> Converse:
    said = " ".join([*(each.text for each in building.messages[-RECENT:]), heard, building.summary.model_dump_json()])
    summary, doubts = _grounded(_tidy(interview.summary), set(terms(said)))
    if not summary.takes and any(_LACKING["takes"] in each.text for each in building.messages):
        summary = summary.model_copy(update={"takes": ("nothing",)})  # it was asked, and an agent needs no input
    lacking = [question for part, question in _LACKING.items() if not getattr(summary, part)]
    # A model can always think of another question, and the summary can still be corrected.
    asked = questions_in(interview.questions) if building.rounds < _ROUNDS or lacking else []
    turn = {"session": building.session_id, "heard": heard, "summary": summary}
    if questions := (asked or doubts or lacking)[:QUESTIONS]:
        numbered = [f"{number}. {question}" for number, question in enumerate(questions, 1)]
        return Converse(**turn, stage="clarifying", text="\n".join(numbered if questions[1:] else questions))
    return Converse(**turn, stage="confirming", text=_summed_up(summary))


def questions_in(texts: Iterable[str]) -> list[str]:
    """Each by itself, so that several in one text count as several."""
    asked = (each for text in texts for each in _sentences(text) if each.endswith(("?", "\uff1f", "\u061f")))
    return list(dict.fromkeys(re.sub(r"^(?:\d+[.)]|\W)+\s", "", each) for each in asked))


def _summed_up(summary: Summary) -> str:
    lines = [
        "Here is what I understood:",
        "",
        f"- Name: {summary.name}",
        f"- Job: {summary.purpose}",
        f"- Takes: {'; '.join(summary.takes)}",
        f"- Gives: {'; '.join(summary.gives)}",
        *(f"- Rule: {rule}" for rule in summary.rules),
    ]
    return "\n".join(
        [*lines, *beyond_the_builder(summary), "", 'Say "yes" if that is right, or tell me what to change.']
    )


def beyond_the_builder(summary: Summary) -> Iterator[str]:
    if summary.services:
        yield (
            f"\nI cannot build the part that uses {', '.join(summary.services)}, unless one of your workflows does it. "
            'To make one, ask for that job in chat and say "save that workflow as NAME". '
            'Then tell me "add workflow NAME".'
        )


def _tidy(summary: Summary) -> Summary:
    def plain(text: str) -> str:
        return one_line(" ".join(_sentences(text)), len(text))

    lists = {part: tuple(filter(None, map(plain, getattr(summary, part)))) for part in (*_ASSUMED, "services")}
    return Summary(name=plain(summary.name) or "New agent", purpose=plain(summary.purpose), **lists)


def _grounded(summary: Summary, said: set[str]) -> tuple[Summary, list[str]]:
    """A note that shares no word with the conversation is an assumption, so it becomes a question."""
    kept: dict[str, tuple[str, ...]] = {}
    doubts = []
    for part, question in _ASSUMED.items():
        assumed = [note for note in getattr(summary, part) if (words := terms(note)) and said.isdisjoint(words)]
        kept[part] = tuple(note for note in getattr(summary, part) if note not in assumed)
        doubts += [f"{question}: {note.replace('?', '').rstrip('.')}?" for note in assumed]
    return summary.model_copy(update=kept), doubts


def _sentences(text: str) -> list[str]:
    parts = (" ".join(each.split()) for each in _SENTENCE_END.split(text))
    return [each for each in parts if each and not _CLAIM.search(each)]
