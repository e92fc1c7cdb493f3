"""Turns a recorded turn into a test.

A bot is taken through the turn, and is handed each model reply and read from the journal as it asks. The test
scripts just those, and expects what the bot gave. It is run once before it is kept.
"""

import json
import re
from collections import deque
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Any

from intents.arguments import build
from intents.base import Intent
from intents.errors import IntentError, PermanentError
from intents.performer import Outcome, Performer
from intents.recurrence import zone_of
from intents.wording import one_line
from runtime.agent.recordings import ASKED
from runtime.home import SetupError
from runtime.library.contents import Library
from runtime.models.base import Reply, Request, tool_name
from runtime.processor.work import Step
from runtime.replay.recording import Recording
from runtime.replay.rerun import failure
from runtime.replay.source import Source
from runtime.testing import Bot, Turn
from runtime.testing.folders import import_test, library_of
from runtime.testing.halting import halt
from runtime.testing.standins import Canned, call

Line = tuple[str, list[Any], str]
"""A statement: its start, the values in it, and its end."""

_DETAILS = ("history", "stored", "user", "conversation", "private", "milliseconds")


async def outputs_of(recording: Recording) -> dict[str, Any]:
    """What each intent gave, by step. A bot cannot fetch the large ones itself."""
    outputs = {}
    for step in recording.steps(r".*:[\w.-]+"):
        if isinstance(entry := recording.recall(step), dict) and "output" in entry:
            output = await recording.blobs.with_bytes(await recording.blobs.unpack(entry["output"]))
            outputs[step] = entry | {"output": output, "then": await recording.blobs.with_bytes(entry.get("then", []))}
    return outputs


def save(recording: Recording, outputs: dict[str, Any], role: str, path: Path) -> None:
    if path.exists():
        raise SetupError(f"{path} exists already, and was left as it is.")
    try:
        lines = _script(recording, outputs, role, path.parent)
    except (Exception, SystemExit) as error:
        cause = failure(error, path.parent).removeprefix("AssertionError: ")
        raise SetupError(f"No test was written, as the turn does not run to its end now.\n{cause}") from None
    source = Source(path.parent)
    body = [source.statement(*line) if line else "" for line in lines]
    name = "_".join(["test", *re.findall(r"[a-z0-9]+", one_line(recording.origin.request, 60).lower())[:8]])
    name = name if name != "test" else "test_turn"
    text = "\n\n\n".join(filter(None, [source.imports(), "\n".join([f"def {name}(bot):", *body])]))
    with path.open("x", encoding="utf-8") as file:
        file.write(text + "\n")
    try:
        getattr(import_test(path), name)(Bot(folder=path.parent))
    except Exception as error:
        path.unlink()
        raise SetupError(f"No test was written, as this one does not pass:\n\n{text}\n\n{error!r}") from None


def _script(recording: Recording, outputs: dict[str, Any], role: str, folder: Path) -> list[Line | None]:
    """A detail is written into the test only if the result depends on it, as it may be personal."""
    details = set(_DETAILS)
    lines = _Tracing(recording, outputs, folder, details).follow(role)
    for detail in _DETAILS:
        with suppress(Exception):
            shorter = _Tracing(recording, outputs, folder, details - {detail}).follow(role)
            if _expected(shorter) == _expected(lines):
                lines, details = shorter, details - {detail}
    return lines


def _expected(lines: list[Line | None]) -> list[Line]:
    return [line for line in lines if line and line[0].startswith("assert")]


class _TracedBot(Bot):
    def __init__(self, folder: Path, canned: Canned) -> None:
        super().__init__(folder=folder)
        self._canned = canned


class _Tracing(Canned):
    def __init__(self, recording: Recording, outputs: dict[str, Any], folder: Path, details: set[str]) -> None:
        super().__init__()
        self._recording, self._outputs, self._details = recording, outputs, details
        self._library: Library = library_of(folder)
        self._bot = _TracedBot(folder, self)
        self._bot.model.unscripted = self._reply
        self._replies: dict[str, deque[Reply]] = {}
        for role in {recording.recall(step)["role"] for step in recording.steps(f".*{ASKED}")}:
            self._replies[role] = deque(
                reply for each in recording.rounds(role) for _, reply in recording.replies(each)
            )
        self._said: list[Line] = []
        self._read: list[list[Any]] = []

    def follow(self, role: str) -> list[Line | None]:
        bot, origin, recording = self._bot, self._recording.origin, self._recording
        lines: list[Line | None] = []
        for name in ("user", "conversation", "private"):
            if name in self._details and getattr(bot, name) != (value := getattr(origin, name)):
                setattr(bot, name, value)
                lines.append((f"bot.{name} = ", [value], ""))
        if "history" in self._details and recording.history:
            bot.history = list(recording.history)
            lines.append(("bot.history = [", list(recording.history), "]"))
        answers = sorted(map(recording.recall, recording.steps(r".*/answer")), key=lambda answer: answer["at"])
        messages = [(origin.request, recording.at_ms), *((f"/answer {each['text']}", each["at"]) for each in answers)]
        turns: list[Turn] = []
        for text, at_ms in messages:
            if turns and turns[-1].question is None:
                break
            at = datetime.fromtimestamp(at_ms / 1000, zone_of(origin.zone))
            when = at.isoformat(" ", "milliseconds" if "milliseconds" in self._details else "seconds")
            bot.clock.set(when, origin.zone)
            self._said, self._read = [], []
            turns.append(turn := bot.send(text))
            lines += [
                *([None] if len(turns) > 1 else []),
                ("bot.clock.set(", [when, origin.zone], ")"),
                *(("bot.given(", read, ")") for read in self._read),
                *self._said,
                ("turn = bot.send(", [text], ")"),
                ("assert turn.intents == [", list(turn.intents), "]"),
                ("assert turn.text == ", [turn.text], ""),
            ]
        if not any(role in turn.roles for turn in turns):
            raise PermanentError(f"Its message no longer reaches the role '{role}'.")
        return lines

    def _reply(self, request: Request) -> Reply:
        if not self._replies.get(request.role):
            halt(AssertionError(f"The role '{request.role}' now needs a model reply that the turn did not record."))
        recorded = self._replies[request.role].popleft()
        reply = Reply(text=recorded.text, calls=recorded.calls, stop=recorded.stop)
        line: Line = ("bot.model.says(", [reply if reply.stop != "done" else reply.text], ")")
        with suppress(ValueError, KeyError, IntentError):  # what the model got wrong stays as it was written
            if reply.stop == "tools" and reply.calls:
                kinds = {tool_name(name): kind for name, kind in self._library.catalogue.intents.items()}
                called = [build(kinds[each.name], json.loads(each.arguments or "{}")) for each in reply.calls]
                line = ("bot.model.calls(", called, ")")
            elif reply.stop == "done" and request.schema and isinstance(typed := json.loads(reply.text), dict):
                line = ("bot.model.says(", [typed], ")")
        self._said.append(line)
        return reply

    async def perform(self, real: Performer, intent: Intent, step: Step) -> Any:
        entry = self._outputs.get(step.name)
        failed = self._recording.recall(f"{step.name.rpartition(':')[0]}/failed")
        if real.staged and failed is None:
            try:
                return await real.run(intent, step)
            except IntentError:
                if entry is None:
                    raise
            output: Any = entry["output"]  # it names a record that only the daemon has
        elif failed is not None:
            output = PermanentError(failed["error"])
        elif real.local and (entry is None or "stored" not in self._details):
            return await real.run(intent, step)
        elif entry is not None:
            kinds = self._library.catalogue.intents
            then = [build(kinds[each["type"]], each) for each in entry["then"]]
            words = entry.get("receipt") or entry.get("text") or ""
            output = Outcome(entry["output"], words, then) if then or words else entry["output"]
        elif real.effect == "read":
            halt(AssertionError(f"It now needs {call(intent)}, which the turn did not record."))
        else:
            return None
        if (earlier := next((read for read in self._read if read[0] == intent), None)) is None:
            self._read.append(earlier := [intent])
        earlier.append(output)
        if isinstance(output, Exception):
            raise output
        return output
