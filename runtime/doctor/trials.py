"""The checks that call a model, a chat platform or a connected service. None sends a message to anybody."""

import asyncio

from intents.errors import TransientError, explain
from runtime.channels.registry import Configured
from runtime.channels.trial import try_channel
from runtime.channels.users import names_of
from runtime.connections import records
from runtime.connections.connection import Connection
from runtime.connections.service import service_named
from runtime.findings import Finding, fault, note, ok
from runtime.guards.secrecy import without
from runtime.home import SetupError
from runtime.models.base import Provider
from runtime.models.fallback import Models
from runtime.models.trial import try_model
from runtime.services import Services
from runtime.settings import Settings
from runtime.status import channel_fix

SECONDS = 15


async def models(configured: Models, settings: Settings) -> list[Finding]:
    if not configured.providers:
        return [note("model", "None is configured, so only what needs no model works. `intentd init` sets one up.")]
    try:
        found = await asyncio.gather(*(_provider(each, settings) for each in configured.providers))
    finally:
        await configured.close()
    return [finding for each in found for finding in each]


async def _provider(provider: Provider, settings: Settings) -> list[Finding]:
    """A provider that fails as a whole is one fault."""
    tiers = [False] if provider.models["strong"] == provider.models["fast"] else [False, True]
    found = await asyncio.gather(*(_model(provider, settings, strong) for strong in tiers))
    return found[:1] if found[0].level == "fault" else found


async def _model(provider: Provider, settings: Settings, strong: bool) -> Finding:
    try:
        return ok("model", await try_model(provider, settings, SECONDS, strong))
    except SetupError as error:
        key = "strong_model" if provider.name == "openai" else "anthropic_strong_model"
        return fault("model", str(error), f"The setting '{key}' names it." if strong else "`intentd init` changes it.")


async def channel(configured: Configured) -> list[Finding]:
    name = configured.name
    try:
        return [ok("channel", f"{name} signs in as {await try_channel(configured, SECONDS)}.")]
    except SetupError as error:
        return [fault("channel", f"{name} cannot be connected. {error}", channel_fix(name))]


async def connections(services: Services) -> list[Finding]:
    """Those that are known to have expired are among the daemon's warnings."""
    if not (every := await records.listed(services.store)):
        return [ok("connection", "None is set up. `intentd connect` lists what can be.")]
    names = await names_of(services.store, [each.user for each in every])
    return await asyncio.gather(*(_connection(services, each, names[each.user]) for each in every if not each.expired))


async def _connection(services: Services, record: records.Record, user: str) -> Finding:
    which, secrets = f"{record.service} for {'everyone' if record.shared else user}", []
    try:
        service = service_named(record.service)
        connection = Connection(services, service, record, saved=False)  # or a refusal would be stored, and told
        secrets = connection.secrets
        await asyncio.wait_for(service.check(connection), SECONDS)
    except Exception as error:
        cause = "It did not answer in time." if isinstance(error, TimeoutError) else without(secrets, explain(error))
        when = "Check the network. If it lasts, run" if isinstance(error, TransientError | OSError) else "Run"
        return fault("connection", f"{which} does not work. {cause}", f"{when} `{record.command}`.")
    return ok("connection", f"{which} is connected{record.label and f' ({record.label})'}.")
