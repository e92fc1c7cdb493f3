"""Slack's tokens, and which one a user's work is done with."""

import re
from copy import copy
from typing import Any

from pydantic import Field, SecretStr, model_validator

from intents.errors import PermanentError
from runtime.channels.users import OWNER
from runtime.connections.connection import Connection, NotConnectedError, connection_for
from runtime.connections.records import Record
from runtime.connections.service import Service, TokenAccount
from runtime.connectors.slack.api import Answer, WebApi
from runtime.processor.work import Step

_TOKEN = re.compile(r"xox([bp])-[\w-]+", re.ASCII)


class SlackAccount(TokenAccount):
    token: SecretStr = Field(description="Bot token (xoxb-...), user token (xoxp-...), or both with a space between")
    user_token: SecretStr | None = None

    @model_validator(mode="before")
    @classmethod
    def _told_apart(cls, values: dict[str, Any]) -> dict[str, Any]:
        """The bot's token posts if there is one, and the user's searches."""
        given = f"{values.get('token', '')} {values.get('user_token', '')}".split()
        tokens = {found[1]: each for each in given if (found := _TOKEN.fullmatch(each))}
        if not given or len(tokens) < len(given):
            raise ValueError("give one token that starts with xoxb-, one that starts with xoxp-, or one of each")
        return values | {"token": tokens.get("b") or tokens["p"], "user_token": tokens.get("p")}


class _Identity(Answer):
    user: str = ""
    team: str = ""


async def _check(connection: Connection[SlackAccount]) -> str:
    ways = [connection, _as_user(connection)] if connection.account.user_token else [connection]
    found = [await WebApi(each).read("auth.test", _Identity) for each in ways]
    return " and ".join(dict.fromkeys(each.user for each in found)) + f" in {found[0].team}"


SLACK = Service(
    name="slack",
    title="Slack",
    instructions="""\
1. At https://api.slack.com/apps create an app, or open the one that you have, and go to OAuth & Permissions.
2. To post, add the bot scopes chat:write, channels:read and groups:read. To search, add the user scope search:read.
3. Install the app, and copy the Bot User OAuth Token, the User OAuth Token, or both.""",
    account=SlackAccount,
    check=_check,
    members_may_add=True,
)


async def for_posting(step: Step) -> WebApi:
    """An owner with no connection posts as the bot of the Slack channel."""
    try:
        return WebApi(await connection_for(step, SLACK))
    except NotConnectedError:
        services = step.work.services
        options = {key.lower(): value for key, value in services.settings.channels.get("slack", {}).items()}
        if step.origin.user != OWNER or "bot_token" not in options:
            raise
    values = {"token": str(options["bot_token"])}
    record = Record(service=SLACK.name, user=OWNER, shared=False, since=step.now, id="slack-channel", values=values)
    return WebApi(Connection(services, SLACK, record, saved=False))


async def for_searching(step: Step) -> WebApi:
    connection = await connection_for(step, SLACK)
    if connection.account.user_token is None:
        raise PermanentError(
            "Slack lets only a user token (xoxp-...) search, and this connection has none. "
            f"Run `{connection.record.command}` again, and give one with the scope search:read."
        )
    return WebApi(_as_user(connection))


def _as_user(connection: Connection[SlackAccount]) -> Connection[SlackAccount]:
    other = copy(connection)
    other.account = connection.account.model_copy(update={"token": connection.account.user_token})
    return other
