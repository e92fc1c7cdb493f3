"""Tries a channel's credentials. It never listens, so it takes nothing from a daemon that holds the channel."""

import asyncio
from contextlib import suppress

from intents.errors import explain
from intents.wording import duration
from runtime.channels.registry import Configured
from runtime.guards.secrecy import without_secrets
from runtime.home import SetupError

_CLOSE_SECONDS = 3


async def try_channel(channel: Configured, seconds: float) -> str:
    """Returns the bot's name."""
    connection = channel.kind(channel.options)
    try:
        return await asyncio.wait_for(connection.open(), seconds)
    except TimeoutError:
        raise SetupError(f"It gave no answer in {duration(seconds)}.") from None
    except Exception as error:
        raise SetupError(without_secrets(explain(error))) from None
    finally:
        with suppress(Exception):  # it must not hide why the connection failed
            await asyncio.wait_for(connection.close(), _CLOSE_SECONDS)
