"""Builds a saved agent by chatting. The stage decides which model is asked, and no model decides the stage."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from intents import HandOver, Intent, limits
from intents.agents.building import (
    Building,
    ConfirmSummary,
    Converse,
    OpenAgent,
    ReadBuilding,
    Redraft,
    RevertDraft,
    SaveDraft,
)
from intents.agents.building_sketches import Changes
from intents.errors import PermanentError
from roles import Context, Read, Role
from roles.agents.commands import Command, command_in, unanswered
from roles.agents.interviewing import OPENING
from roles.builtin.builder_models import by_ids, designer, editor, interviewer

_EXPLICIT = re.compile(r"\b(?:yes|confirm|correct|go ahead|build)", re.IGNORECASE)


class Opened(NamedTuple):
    command: Command
    building: Building


def match(text: str, ctx: Context) -> Command | None:
    if unanswered(ctx) and (command := command_in(text, ctx)).kind == "retry":
        return command
    if "agent" not in text[:200].lower():  # every message comes by here
        return None
    return command if (command := command_in(text, ctx)).kind in ("new", "open") else None


def match_following(text: str, ctx: Context) -> Command | None:
    return command if (command := command_in(text, ctx)).kind in ("save", "publish", "revert", "edit") else None


async def pre(ctx: Context, read: Read) -> Opened:
    if ctx.in_task:
        raise PermanentError("The builder talks with a person, so it cannot be a task.")
    command = command_in(ctx.text, ctx)
    which = "new" if command.kind == "new" else "latest" if command.kind == "resume" and ctx.private else "here"
    return Opened(command, await read(ReadBuilding(which=which)))


def post(command: Command, ctx: Context, opened: Opened, *, is_meant: bool = True) -> Iterator[str | Intent]:
    """Unless the message is surely meant for the builder, a model may hand it back to the router."""
    building, kind = opened.building, command.kind
    again = unanswered(ctx) if kind == "retry" else ""
    turn = {"session": building.session_id, "heard": command.text}
    if len(ctx.text) > limits.BUILDER_CHARACTERS:
        too_long = f"A message to the builder may be at most {limits.BUILDER_CHARACTERS:,} characters."
        yield too_long if is_meant else HandOver(role="router")
    elif again and not (building.stage == "planning" and _confirms(command_in(again, ctx), building)):
        is_drafted = building.draft is not None and command_in(again, ctx).kind != "new"
        yield HandOver(role=editor.name if is_drafted else interviewer.name, text=again)
    elif kind == "open":
        yield OpenAgent(heard=ctx.text, name=command.text)
    elif kind == "leave":
        yield Converse(**turn, text="We can leave it there. Say /builder to take it up again.", leaves=True)
    elif building.draft is None and (words := _without_a_model(command, ctx, building)):
        yield Converse(**turn, text=words)
    elif building.draft is None and building.stage != "clarifying" and _confirms(command, building):
        yield ConfirmSummary(session=building.session_id)
        yield HandOver(role=designer.name)
    elif building.draft is None or kind in ("other", "no", "retry") or (kind == "yes" and _has_asked(building)):
        role = interviewer if building.draft is None else editor
        yield HandOver(role=role.name, text=ctx.text if is_meant or kind == "new" else None)
    elif kind in ("save", "publish"):
        yield SaveDraft(**turn, publish=kind == "publish", replace=command.anyway, visibility=command.visibility)
    elif kind == "revert":
        yield RevertDraft(**turn)
    else:
        yield Redraft(**turn, work=Changes(edits=by_ids(command.edits, building)), visibility=command.visibility)


def _confirms(command: Command, building: Building) -> bool:
    return command.kind == "yes" or (command.kind == "retry" and building.stage == "planning")


def _without_a_model(command: Command, ctx: Context, building: Building) -> str | None:
    """The reply to a message that tells nothing new, while there is no draft."""
    waiting = building.asked.text if building.asked else OPENING
    if command.kind in ("save", "publish", "revert"):
        return f"There is no draft to {command.kind} yet.\n\n{waiting}"
    if command.kind == "no" and building.stage != "clarifying":
        return "What should be different?"
    return waiting if not command.text or (command.kind == "yes" and _is_stray(ctx, building)) else None


def _is_stray(ctx: Context, building: Building) -> bool:
    """Assent that was sent before the summary, or an "ok" to some other reply, confirms nothing."""
    if building.asked and ctx.now < building.asked.at:
        return True
    follows_another = any(all(each.type != "expect" for each in last.actions) for last in ctx.own_exchanges[-1:])
    return follows_another and not ctx.addressed and not _EXPLICIT.search(ctx.text)


def _has_asked(building: Building) -> bool:
    return any(last.text.endswith("?") for last in building.messages[-1:])


builder: Role[Command, Opened] = Role(
    name="builder",
    description="Make or edit an agent",
    output=Command,
    match=match,
    pre=pre,
    known=lambda opened: opened.command,
    post=post,
    returns=[HandOver, ConfirmSummary, Converse, OpenAgent, Redraft, RevertDraft, SaveDraft],
)

follower = replace(
    builder,
    name="builder-reply",
    description="Take a message that follows one of the builder's",
    match=match_following,
    post=partial(post, is_meant=False),
    reach="internal",
)
