"""Makes a turn's or a task's library hold the saved agents that its user may mean, each as a role."""

import asyncio
import re
from collections.abc import Iterator
from functools import lru_cache

from intents.agents.definition import SavedAgent
from roles.agents.called import Card, as_role
from roles.builtin.agents import agent_input
from runtime.agent.recordings import ASKED
from runtime.processor.work import Work
from runtime.saved import shelves
from workers.changes import Change, command, set_fields

COMMANDS = "intentd:agents:commands"
"""From a published agent's command to its id."""
_CARDS = "intentd:agents:cards"
_OF_EACH_KIND = 6
_NAMED = re.compile(r"(?<!\S)/([\w-]{1,64})")


def listing(agent: SavedAgent) -> list[Change]:
    card = Card.model_validate(agent, from_attributes=True)
    return [
        set_fields(COMMANDS, {card.command: agent.agent_id}),
        set_fields(_CARDS, {agent.agent_id: card.model_dump_json(exclude_defaults=True)}),
    ]


def unlisting(agent: str, name: str | None) -> list[Change]:
    return [command("HDEL", COMMANDS, name), command("HDEL", _CARDS, agent)] if name else []


async def offer_agents(work: Work, text: str) -> None:
    """Those that the text names or shares words with, the user's latest, and the most used. Never all."""
    store, user, template = work.services.store, work.origin.user, work.library.roles.get(agent_input.name)
    if template is None or not await store.read("EXISTS", _CARDS):
        return
    names = [*_NAMED.findall(text[:2000].lower())[:_OF_EACH_KIND], *_already_running(work)]
    named, *others = await asyncio.gather(
        asyncio.gather(*(store.read("HGET", COMMANDS, name) for name in names)),
        shelves.likeliest(store, user, text, _OF_EACH_KIND),
        store.read("ZRANGE", shelves.order_key(user, "lastUsedAt"), 0, _OF_EACH_KIND - 1, "REV"),
        store.read("ZRANGE", shelves.order_key(shelves.PUBLIC, "uses"), 0, _OF_EACH_KIND - 1, "REV"),
    )
    if ids := {agent for found in (named, *others) for agent in found if agent}:
        cards = [_card(each) for each in await store.read("HMGET", _CARDS, *ids) if each]
        open_to_them = [card for card in cards if card.author_id == user or card.visibility == "public"]
        # In a fixed order, so that the router's prompt can be cached.
        work.library = work.library.with_roles(
            as_role(card, template) for card in sorted(open_to_them, key=lambda card: card.command)
        )


def _already_running(work: Work) -> Iterator[str]:
    """Work that goes on after a question or a crash finds its agent, however the rankings have moved."""
    for step in work.journal:
        if step.endswith(ASKED) and (name := work.recall(step)["role"]) not in work.library.roles:
            yield name


@lru_cache(maxsize=256)
def _card(text: str) -> Card:
    return Card.model_validate_json(text)
