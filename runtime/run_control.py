"""Starting, finding, steering, cancelling and retrying runs, for the API and for chat commands."""

import asyncio
import secrets
from collections.abc import AsyncIterator
from typing import Literal

from intents.errors import PermanentError
from intents.origin import Origin
from intents.wording import one_line
from intents.workflow import WorkflowIntent
from roles.context import Exchange
from runtime.channels import conversations, users
from runtime.ids import short_id
from runtime.launching import asking, launching
from runtime.processor.reply import Part, render
from runtime.services import Services
from workers.blobs import Blobs
from workers.changes import Change, ConflictError, submit
from workers.graph import pausing, runs
from workers.graph.layout import Cause, Header, run_key
from workers.graph.node import load_header
from workers.graph.views import RunView, summary
from workers.store import Store


class WrongStateError(PermanentError):
    """The run is not in a state that allows this."""


def new_run() -> str:
    return short_id(secrets.token_hex(16))


async def origin_of(services: Services, run: str, user: str, conversation: str | None) -> tuple[Origin, int]:
    """For a run that no message asked for, with the time."""
    store = services.store
    zone, now = await asyncio.gather(users.zone_of(store, user), store.now())
    origin = Origin(
        user=user,
        conversation=conversation or users.own_conversation(user),
        private=conversation is None or await conversations.is_private(store, conversation, user),
        zone=zone or services.settings.timezone,
        request_id=run,
        home=services.home_id,
    )
    return origin, now


def starting(
    services: Services,
    workflow: WorkflowIntent,
    origin: Origin,
    now_ms: int,
    *,
    announce: bool,
    approve: bool,
    outside: bool = False,
) -> list[Change]:
    """It does no I/O, and takes a while for a large graph."""
    origin = origin.model_copy(update={"request": workflow.description or ""})
    cause = Cause(kind="request" if announce else "silent")
    granted: Literal["whatever it needs"] | None = "whatever it needs" if approve else None
    launch = launching(services, origin.request_id, workflow, origin, cause, now_ms, outside=outside, granted=granted)
    return asking(services, origin, launch)


async def own_runs(store: Store, origin: Origin) -> AsyncIterator[RunView]:
    """The user's unfinished runs in this conversation."""
    for run in sorted(await store.read("SMEMBERS", conversations.key("runs", origin.conversation))):
        if (view := await summary(store, run)) and view.user == origin.user:
            yield view


async def cancel(services: Services, view: RunView) -> None:
    store = services.store
    changes = runs.cancelling(view.id)
    header = await _header(store, view.id)
    if header.cause.kind == "request":
        receipt = render([Part("receipt", f'Cancelled "{one_line(view.name)}" (run {view.id}).')])
        changes += services.conversations.saying(header.origin, Exchange(reply=receipt))
    try:
        await submit(store, changes, frees_space=True)
    except ConflictError:
        raise WrongStateError(f"Run {view.id} has already ended.") from None


async def retry(services: Services, view: RunView) -> None:
    if view.status not in ("failed", "cancelled"):
        raise WrongStateError(f"Only a failed or cancelled run can be retried, and run {view.id} is {view.status}.")
    if await services.store.read("HEXISTS", run_key(view.id), "approved_header"):
        raise WrongStateError(f"Run {view.id} was never approved. Start it again.")
    try:
        await submit(services.store, runs.retrying(view.id, view.status))
    except ConflictError:
        raise WrongStateError(f"Run {view.id} still has tasks going. Try again in a moment.") from None


async def steering(store: Store, view: RunView, action: Literal["pause", "resume"]) -> list[Change]:
    if view.ended is not None:
        raise WrongStateError(f"Run {view.id} has already ended.")
    if not (await _header(store, view.id)).pausable:
        raise WrongStateError(
            f"Only a workflow with `mode: semi-attended` can be paused, and run {view.id} is not one."
        )
    going_on = await pausing.going_on(store, view.id)
    if (going_on is None) != (action == "pause"):
        raise WrongStateError(f"Run {view.id} is {'not' if going_on is None else 'already'} paused.")
    return going_on or pausing.pausing(view.id)


async def _header(store: Store, run: str) -> Header:
    return await load_header(Blobs(store, run_key(run)), await store.read("HGET", run_key(run), "header"))
