from typing import Any

from intents.core import Ask, DataValue, Expect, HandOver, Notify, Revise
from intents.errors import PermanentError
from intents.performer import Outcome
from roles.context import Exchange
from runtime.processor import questions
from runtime.processor.builtin import builtin
from runtime.processor.reply import unmarked
from runtime.processor.work import Staged, Step

_EXPECTED_MS = 12 * 3_600_000


@builtin(DataValue, "read")
async def value(intent: DataValue, step: Step) -> Outcome:
    return Outcome(intent.value)


@builtin(Notify)
async def notify(intent: Notify, step: Step) -> Staged:
    work, text = step.work, f"🔔 {intent.text}"
    if work.task is None:  # the turn's reply goes to the same place, so one message is enough
        return Staged(intent.text, text=text)
    message = Exchange(reply=unmarked(text), outside=work.outside)
    return Staged(intent.text, changes=work.services.conversations.saying(work.origin, message))


@builtin(Ask)
async def ask(intent: Ask, step: Step) -> Staged:
    answer = questions.ask(step.work, step.name, intent)
    return Staged(answer == "yes" if intent.confirm else answer)


@builtin(Expect, plannable=False)
async def expect(intent: Expect, step: Step) -> Staged:
    """The output stays in the history, which routing reads anyway."""
    return Staged({"role": intent.role, "only_matches": intent.only_matches, "until": step.work.now_ms + _EXPECTED_MS})


async def _steers_the_agent(intent: HandOver | Revise, step: Step) -> Any:
    raise PermanentError(f"Only a role's `post` can return {type(intent).__name__}.")


hand_over = builtin(HandOver, plannable=False)(_steers_the_agent)
revise = builtin(Revise, plannable=False)(_steers_the_agent)
