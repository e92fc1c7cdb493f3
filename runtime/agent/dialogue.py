"""A role's exchange with the model: the tool loop, typed output, and one repair."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import structlog
from pydantic import ValidationError

from intents import limits
from intents.arguments import describe
from intents.errors import BudgetError, IntentError, PermanentError, TransientError
from runtime.agent.prompting import Opening
from runtime.agent.tools import Toolbox
from runtime.guards import metering
from runtime.guards.secrecy import without_secrets
from runtime.library.contents import AnyRole
from runtime.models import schemas
from runtime.models.base import Message, OnText, Reply, Request, UserText
from runtime.models.objections import objecting
from runtime.processor.work import Work

log = structlog.get_logger()

_FENCED = re.compile(r"\s*```(?:json)?\s*(.*?)```\s*", re.DOTALL)


class Dialogue:
    def __init__(
        self, work: Work, role: AnyRole, opening: Opening, tools: Toolbox, scope: str, on_text: OnText
    ) -> None:
        self._work = work
        self._role = role
        self._opening = opening
        self._messages = [*opening.history, *opening.request]
        self._scope = scope
        self._on_text = on_text
        self._calls = 0
        self._schema = None if role.output is str else schemas.of_output(role.output, opening.choices)
        self._tools = tools

    async def output(self) -> Any:
        """The role's typed output. A model that misses the type is told how, once."""
        text = await self._answer()
        try:
            return self._parse(text)
        except ValueError as error:
            self._messages.append(objecting(_faults(error)))
        try:
            return self._parse(await self._answer(tools=self._used_tools()))
        except ValueError as error:
            faults = " ".join(_faults(error))
            raise TransientError(f"The model's answer was not usable, even at the second try: {faults}") from None

    async def revised(self, faults: Sequence[str]) -> Any:
        self._messages.append(objecting(faults))
        return await self.output()

    def _used_tools(self) -> bool:
        return any(isinstance(message, Reply) and message.calls for message in self._messages)

    def _parse(self, text: str) -> Any:
        if not text.strip():
            raise ValueError("It is empty.")
        if self._role.output is str:
            return text.strip()
        fenced = _FENCED.fullmatch(text)
        return self._role.output.model_validate_json(fenced[1] if fenced else text)

    async def _answer(self, tools: bool = True) -> str:
        for _ in range(limits.TOOL_ROUNDS + 1):
            step, reply = await self._call_model(tools)
            self._messages.append(reply)
            if reply.stop != "tools" or not reply.calls:
                self._work.unsound.append(step)
                if reply.stop == "refused":
                    raise PermanentError("The model declined to answer that.")
                if reply.stop == "cut":
                    raise TransientError("The model's answer was cut off before its end, so I did not use it.")
                return reply.text
            self._on_text("")
            self._messages.append([await self._tools.use(call, f"{step}/{i}") for i, call in enumerate(reply.calls)])
        raise PermanentError(f"The model was still calling tools after {limits.TOOL_ROUNDS} rounds, so I stopped it.")

    async def _call_model(self, tools: bool) -> tuple[str, Reply]:
        work, role = self._work, self._role
        step, self._calls = f"{self._scope}/model:{self._calls}", self._calls + 1
        if (recorded := work.recall(step)) is not None:
            return step, Reply.model_validate(recorded)
        options = work.services.settings.for_role(role.name)
        request = Request(
            role=role.name,
            system=without_secrets(self._opening.system),
            lasting=len(self._opening.history),
            messages=list(map(_without_secrets, self._messages)),
            tier=role.tier,
            model=options.model or "",
            max_tokens=options.max_tokens or role.max_tokens,
            tools=self._tools.offered() if tools else [],
            schema=self._schema,
        )
        meter = partial(metering.model_call, work)
        try:
            reply = await work.services.models.complete(request, self._on_text, work.breakers, options.retries, meter)
        except IntentError as error:
            work.audit("model", "denied" if isinstance(error, BudgetError) else "failed", error=str(error))
            raise
        work.model_calls += 1
        facts = {"prompt_version": self._opening.version, "model": reply.model, **dict(reply.usage)}
        work.audit("model", "done", " ".join(f"{name}={value}" for name, value in facts.items()))
        work.note(step, reply.model_dump(mode="json", exclude_defaults=True))
        await work.save()
        log.info("model replied", role=role.name, **facts)
        return step, reply


def _without_secrets(message: Message) -> Message:
    if isinstance(message, UserText):
        return UserText(
            without_secrets(message.text), message.context and without_secrets(message.context), message.images
        )
    if isinstance(message, Reply):
        return message  # a model's own words, or a reply that has been through this
    return [replace(result, text=without_secrets(result.text)) for result in message]


def _faults(error: ValueError) -> list[str]:
    return [describe(detail) for detail in error.errors()[:10]] if isinstance(error, ValidationError) else [str(error)]
