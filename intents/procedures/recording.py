"""Turns the tool calls that worked into calls that can be made again, with other data."""

import re
from collections.abc import Mapping, Sequence
from hashlib import sha256
from typing import Any

from intents.catalogue import Catalogue
from intents.procedures.evidence import holds
from intents.procedures.placeholders import abstracted
from intents.procedures.results import Call, ToolResult
from intents.references import as_text

LOOKS = ("browser.read", "browser.locate", "browser.screenshot", "procedure.results")
TOGGLING = ("browser.click", "browser.press")

_AIM = ("element", "x", "y")
_COPIED = ("text", "option", "url")
_SHORTEST_SURE = 3


def calls_of(
    tools: Sequence[ToolResult], data: Mapping[str, str], words: str, seen: str, catalogue: Catalogue
) -> tuple[Call, ...]:
    """`words` are the step's own, and `seen` is all that its model was shown of the page."""
    worked = [each for each in tools if each.error is None and each.intent not in LOOKS]
    calls = []
    for place, each in enumerate(worked):
        given = {name: str(part) if _is_a_number_in(part, data) else part for name, part in each.arguments.items()}
        if not each.intent.startswith("browser."):
            is_read = (kind := catalogue.intent(each.intent)) is not None and kind.effect == "read"
            digest = digest_of(each.output, data) if is_read else ""
            calls.append(Call(intent=each.intent, arguments=abstracted(given, data), digest=digest))
            continue
        arguments = {name: part for name, part in each.arguments.items() if name not in _AIM}
        arguments |= {name: abstracted(arguments[name], data) for name in _COPIED if name in arguments}
        text = str(arguments.get("text") or "")
        target = each.output["target"]
        calls.append(
            Call(
                intent=each.intent,
                arguments=arguments,
                target=target if each.output["how"] == "coordinates" else abstracted(target, data),
                optional=_only_clears_the_way(worked, place, words),
                was_on=each.output["was_on"],
                needs=text if "{{" not in text and holds(text, seen) and not holds(text, words) else "",
            )
        )
    return tuple(calls)


def _only_clears_the_way(worked: Sequence[ToolResult], place: int, words: str) -> bool:
    """A click in a dialog that the step neither opened nor speaks of, on its way to something outside."""
    click = worked[place]
    if click.intent != "browser.click" or not click.output["in_dialog"]:
        return False
    name = re.sub(r'[^"]*"(.*?)".*', r"\1", click.output["target"])
    is_its_own = any(each.intent in TOGGLING and _is_outside_dialogs(each) for each in worked[:place])
    return not (is_its_own or holds(name, words)) and any(map(_is_outside_dialogs, worked[place:]))


def _is_outside_dialogs(result: ToolResult) -> bool:
    return result.intent.startswith("browser.") and bool(result.output["target"]) and not result.output["in_dialog"]


def _is_a_number_in(value: Any, data: Mapping[str, str]) -> bool:
    return type(value) is int and str(value) in data.values()


def digest_of(output: Any, data: Mapping[str, str]) -> str:
    return sha256(abstracted(as_text(output), data).encode(errors="replace")).hexdigest()[:16]


def guesses_at(calls: Sequence[Call], kept: Mapping[str, str], words: str) -> bool:
    """Whether a "7" in a call was taken for a kept value of 7, which it may only happen to equal."""
    written = as_text([each.model_dump() for each in calls])
    short = ("{{" + name + "}}" for name, value in kept.items() if len(value) < _SHORTEST_SURE)
    return any(each in written and each not in words for each in short)
