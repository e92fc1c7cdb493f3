"""The configured providers, tried in order."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace
from functools import partial
from itertools import count

import structlog

from intents.errors import LONGEST_PAUSE, BudgetError, IntentError, PermanentError, TransientError, pause_before_retry
from runtime.guards.breakers import NO_BREAKERS, Breakers
from runtime.lazy_exports import export_lazily
from runtime.lean import without
from runtime.models.base import ModelUnavailableError, NoModelError, OnText, Provider, Reply, Request
from runtime.settings import Settings

log = structlog.get_logger()

Meter = Callable[[Request, Callable[[], Awaitable[Reply]]], Awaitable[Reply]]
"""Makes one attempt, and accounts for it."""


class Models:
    def __init__(self, providers: Sequence[Provider] = ()) -> None:
        self.providers = providers

    @classmethod
    def configured(cls, settings: Settings) -> "Models":
        """Blocks while it imports the SDKs, which are large, so only those in use are imported."""
        providers: dict[str, Provider] = {}
        if settings.model_url:
            export_lazily("openai")
            from runtime.models.compatible import Compatible

            providers[Compatible.name] = Compatible(settings)
        if settings.anthropic_api_key:
            export_lazily("anthropic")
            with without("aiohttp"):
                from runtime.models.claude import Claude

            providers[Claude.name] = Claude(settings)
        return cls([providers[name] for name in settings.model_order if name in providers])

    def names(self, request: Request) -> list[str]:
        return [name for _, name in self._choices(request)]

    async def complete(
        self,
        request: Request,
        on_text: OnText,
        breakers: Breakers = NO_BREAKERS,
        retries: int | None = None,
        meter: Meter = lambda _, call: call(),
    ) -> Reply:
        """Each provider in turn; then again those whose fault may pass. A breaker counts the call, not its attempts."""
        if not self.providers:
            raise NoModelError
        faults: dict[str, IntentError] = {}
        hopeful = {f"{provider.name}:{name}": (provider, name) for provider, name in self._choices(request)}
        out: set[str] = set()
        try:
            for failures in count():
                pauses = {}
                for label, (provider, name) in hopeful.items():
                    try:
                        if not failures:
                            await breakers.admit(label)
                        attempt = replace(request, model=name)
                        reply = await meter(attempt, partial(provider.complete, attempt, on_text))
                    except BudgetError:
                        raise
                    except IntentError as error:
                        log.warning("model call failed", model=label, error=str(error))
                        faults[provider.name] = error
                        on_text("")
                        if isinstance(error, ModelUnavailableError):
                            out.add(label)
                            pauses[label] = pause_before_retry(error, failures, retries)
                        elif isinstance(error, PermanentError):  # it answers, so it is not out
                            out.discard(label)
                            await breakers.succeeded(label)
                    else:
                        out.discard(label)
                        await breakers.succeeded(label)
                        return reply.model_copy(update={"model": name})
                bearable = {label: pause for label, pause in pauses.items() if pause and pause <= LONGEST_PAUSE}
                if not (hopeful := {label: hopeful[label] for label in bearable}):
                    break
                await asyncio.sleep(max(bearable.values()))
        finally:
            for label in out if not _is_cancelled() else ():
                await breakers.failed(label)
        causes = "; ".join(f"{name}: {fault}" for name, fault in faults.items())
        if waits := [fault.retry_after for fault in faults.values() if isinstance(fault, TransientError)]:
            raise TransientError(f"The model gave no answer ({causes}).", min(waits))
        raise PermanentError(f"The model gave no answer ({causes}).")

    def _choices(self, request: Request) -> list[tuple[Provider, str]]:
        """The owner's model for a role goes first, and the usual ones are its fallback."""
        usual = [
            (each, each.models[request.model if request.model in each.models else request.tier])
            for each in self.providers
        ]
        if not (request.model and usual) or request.model in self.providers[0].models:
            return usual
        by_name = {each.name: each for each in self.providers}
        prefix, _, rest = request.model.partition(":")
        likely = by_name.get("anthropic" if request.model.startswith("claude-") else "openai", self.providers[0])
        chosen = (by_name[prefix], rest) if rest and prefix in by_name else (likely, request.model)
        return [chosen, *(each for each in usual if each[0] is not chosen[0])]

    async def close(self) -> None:
        for provider in self.providers:
            await provider.close()


def _is_cancelled() -> bool:
    return (task := asyncio.current_task()) is not None and task.cancelling() > 0
