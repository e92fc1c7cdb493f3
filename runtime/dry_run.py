"""Handles a message as a turn would, but commits nothing and performs only reads."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from datetime import datetime
from typing import Any

from pydantic import BaseModel

from intents.errors import explain
from intents.origin import Origin
from intents.recurrence import zone_of
from roles.builtin.router import router
from runtime.agent.routing import ToRole, answering_role, route
from runtime.agent.universal import Agent
from runtime.channels.inbox import check_message
from runtime.channels.users import OWNER, own_conversation
from runtime.home import Home
from runtime.mcp.server import running, until_listed
from runtime.models.base import NoModelError
from runtime.models.fallback import Models
from runtime.processor.questions import Park
from runtime.processor.reply import render
from runtime.processor.work import Work
from runtime.saved.calling import offer_agents
from runtime.services import Services
from runtime.settings import Settings
from runtime.startup import loaded, store_for
from workers.blobs import Blobs
from workers.journal import Journal
from workers.store import Store


class Trial(BaseModel):
    role: str | None
    model_calls: int
    intents: list[dict[str, Any]]
    reply: str


class EmptyStore(Store):
    """Answers every read as a server with no data would."""

    def __init__(self) -> None:
        super().__init__("unix://")

    def read(self, *command: str | int | float) -> asyncio.Future[Any]:
        answer = asyncio.get_running_loop().create_future()
        answer.set_result({"GET": None, "HGET": None, "TIME": [0, 0]}.get(str(command[0]), []))
        return answer


@asynccontextmanager
async def services_for_trials(home: Home, settings: Settings, use_model: bool) -> AsyncIterator[Services]:
    """They read the daemon's data if it is running."""
    loader, servers = await loaded(home, settings, trial=True)
    models = await asyncio.to_thread(Models.configured, settings) if use_model else Models()
    store = store_for(home, settings) if home.daemon_is_running() else EmptyStore()
    async with store.running(), running(servers):
        await until_listed(servers)
        await loader.refresh()
        try:
            await asyncio.wait_for(store.read("PING"), 1)
        except TimeoutError:
            store = EmptyStore()
        try:
            yield Services(home, "", settings, store, loader, models)
        finally:
            await models.close()


def dry_work(services: Services, text: str, now: datetime, zone: str) -> Work:
    """The owner's. A `now` with no offset is in `zone`."""
    now = now if now.tzinfo else now.replace(tzinfo=zone_of(zone))
    return Work(
        services=services,
        library=services.loader.library,
        origin=Origin(user=OWNER, conversation=own_conversation(OWNER), zone=zone, request_id="trial", request=text),
        now_ms=round(now.timestamp() * 1000),
        journal=Journal(f"trial:{text[:1000]}", None, {}),
        blobs=Blobs(services.store, "intentd:trial"),
        commit=None,
    )


async def try_message(services: Services, text: str, now: datetime, zone: str) -> Trial:
    return await try_work(dry_work(services, text, now, zone))


async def try_work(work: Work) -> Trial:
    try:
        with suppress(Park):
            await _run(Agent(work), work.origin.request)
        reply = render(work.unsaid())
    except Exception as error:
        reply, work.intents = explain(error), []
        if isinstance(error, NoModelError) and work.roles == [router.name]:
            work.roles = []
    intents = [work.blobs.plain(intent.preview(work.now)) for intent in work.intents]
    return Trial(role=answering_role(work.roles), model_calls=work.model_calls, intents=intents, reply=reply)


async def _run(agent: Agent, text: str) -> None:
    check_message(text)
    await offer_agents(agent.work, text)
    destination = await route(agent, text, ())
    assert isinstance(destination, ToRole)
    await agent.run(destination.role, destination.text, addressed=destination.addressed)
