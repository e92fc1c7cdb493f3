"""Puts a model call or a tool call through the budgets of the work that makes it."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from datetime import date
from uuid import uuid4

from pydantic_core import to_json

from intents.errors import BudgetError
from runtime.guards import budgets, usage
from runtime.guards.budgets import Account, Amounts
from runtime.guards.reservations import Reservation, settle_abandoned
from runtime.models.base import BrokenAnswerError, Reply, Request, Usage, UserText
from runtime.monitoring import metrics, watching
from runtime.processor.work import Work

_BYTES_PER_TOKEN = 3
_TOKENS_PER_IMAGE = 5000
_PATIENCE_SECONDS = 120


def accounts_of(work: Work, day: date) -> list[Account]:
    settings, owner = work.services.settings, work.journal.owner or ""
    if work.run is not None:
        own = budgets.run_account(settings, owner, work.run.budget)
    else:
        own = Account("The budget for one message", "budgets.turn", settings.budgets.turn, owner)
    roles = [
        Account(
            f"The budget of the role '{name}'", f"roles.{name}.budget", budget, owner, f"{work.journal.job_id} {name}"
        )
        for name, budget in work.acting
        if budget is not None
    ]
    return [*roles, own, *budgets.daily_accounts(settings, day, work.origin.user)]


async def model_call(work: Work, request: Request, call: Callable[[], Awaitable[Reply]]) -> Reply:
    """One attempt with one model. What it has used is left in the work, to be committed with its reply."""
    if (work := work.payer or work).commit is None:
        return await call()
    settings, prompt = work.services.settings, _prompt_tokens(request)
    price, day = usage.price_of(settings, request.model), usage.day_of(settings, work.now_ms)
    largest = Usage(cache_write=prompt, output=request.max_tokens)
    reservation = Reservation(
        lease=work.lease,
        accounts=tuple(accounts_of(work, day)),
        day=day,
        user=work.origin.user,
        role=request.role,
        model=request.model,
        largest=largest,
        nanos=usage.cost(price, largest),
    )
    name = uuid4().hex
    await _reserve(work, reservation, name)
    began, spent = time.monotonic(), None
    try:
        with watching.model_call(request.role, request.model) as watch:
            reply = await call()
            if not (reply.usage.prompt or reply.usage.output):  # the server does not say
                written = len(to_json([reply.text, reply.calls])) // _BYTES_PER_TOKEN
                reply = reply.model_copy(update={"usage": Usage(input=prompt, output=written)})
            for kind, tokens in reply.usage:
                watch.facts[f"tokens.{kind}"] = tokens
                metrics.TOKENS.add(request.role, request.model, kind, amount=tokens)
        spent = reply.usage, usage.cost(price, reply.usage)
        return reply
    except (asyncio.CancelledError, BrokenAnswerError):  # it may be billed, and nobody says for how much
        spent = reservation.in_full
        raise
    finally:
        work.also(reservation.settling(name, spent, time.monotonic() - began))


def _prompt_tokens(request: Request) -> int:
    images = [image for each in request.messages if isinstance(each, UserText) for image in each.images]
    messages = [(each.text, each.context) if isinstance(each, UserText) else each for each in request.messages]
    written = len(to_json([request.system, messages, request.tools, request.schema]))
    return written // _BYTES_PER_TOKEN + len(images) * _TOKENS_PER_IMAGE


async def tool_call(work: Work, step: str) -> None:
    counted = f"{step}/counted"
    if work.commit is not None and work.recall(counted) is None:
        one: Amounts = {"tool_calls": 1}
        accounts = accounts_of(work, usage.day_of(work.services.settings, work.now_ms))
        await work.commit_now(
            [*budgets.covering(accounts, one, "go on"), *budgets.settling(accounts, {}, one)], {counted: True}
        )


async def _reserve(work: Work, reservation: Reservation, name: str) -> None:
    """Reservations are generous, so a call that only they stand in the way of waits for them to settle."""
    store, pause, give_up = work.services.store, 0.05, time.monotonic() + _PATIENCE_SECONDS
    while True:
        try:
            return await work.commit_now(reservation.making(name), {})
        except BudgetError:
            await work.save()  # or it would wait for its own earlier attempt
            await settle_abandoned(store)
            if reason := await budgets.shortfall(store, reservation.accounts, reservation.most):
                raise BudgetError(reason) from None
            if time.monotonic() > give_up:
                raise
        await asyncio.sleep(pause)
        pause = min(pause * 2, 1)
