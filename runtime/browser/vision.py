"""Asks a vision model about a screenshot. It has a breaker of its own, as a model may fail at pictures alone."""

from typing import Any

from intents.chat import Attachment
from intents.errors import BudgetError, IntentError, PermanentError
from runtime.agent.universal import Agent
from runtime.processor.work import Work

BREAKER = "vision"


class NoVisionError(PermanentError):
    pass


async def ask(work: Work, role: str, text: str, png: bytes, scope: str) -> Any:
    if role not in work.library.roles or not work.services.models.providers:
        raise NoVisionError("No vision model is in use.")
    agent = Agent(work, attachments=(Attachment(name="screenshot.png", media_type="image/png", data=png),))
    try:
        await work.breakers.admit(BREAKER)
    except IntentError as error:
        raise NoVisionError(str(error)) from None
    try:
        answer = await agent.run(role, text, addressed=True, scope=f"{scope}/", depth=1)
    except BudgetError:
        raise
    except IntentError as error:
        await work.breakers.failed(BREAKER)
        raise NoVisionError(f"The vision model failed: {error}") from None
    await work.breakers.succeeded(BREAKER)
    return answer
