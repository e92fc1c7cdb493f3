"""The builder's roles that ask a model. One that is `addressed` never hands a message back to the router."""

from collections.abc import Sequence
from typing import Any, NamedTuple, get_args

from intents import HandOver
from intents.agents.building import Building, Converse, Parts, ReadBuilding, ReadParts, Redraft, session_of
from intents.agents.building_sketches import Changes, Design, Edit, Interview, Topic
from intents.wording import clip
from roles import Context, PromptFile, Read, Role
from roles.agents.commands import TRY_AGAIN, command_in
from roles.agents.interviewing import RECENT, next_reply, questions_in

FAULTS = "its faults"
"""The input that a role has at its second try."""


class Bench(NamedTuple):
    building: Building
    parts: Parts


def by_ids(edits: Sequence[Edit], building: Building) -> list[Edit]:
    """A step's number means the step that had it when the message was read."""
    steps = building.draft.steps if building.draft else ()
    ids = {str(step.order): step.step_id for step in steps}
    return [edit.model_copy(update={"step": ids.get(edit.step, edit.step)}) for edit in edits]


def _topics(ctx: Context) -> tuple[str, ...]:
    is_settled = FAULTS in ctx.inputs or session_of(ctx.user, ctx.conversation) is not None
    is_meant = ctx.addressed and command_in(ctx.request, ctx).kind != "retry"  # what is repeated may be about anything
    return get_args(Topic)[: 1 if is_settled or command_in(ctx.text, ctx).kind == "new" else 2 if is_meant else 3]


def _elsewhere(topic: Topic, ctx: Context, building: Building) -> HandOver | None:
    if topic == "this agent" or topic not in _topics(ctx):
        return None
    if topic == "something else":
        return HandOver(role="router")
    is_blank = building.draft is None and not building.summary.purpose
    return None if is_blank else HandOver(role=interviewer.name, text=f"new: {ctx.text}")


def _conversation(building: Building, last: int) -> list[dict[str, str]]:
    return [{each.sender: clip(each.text, 2000)} for each in building.messages[-last:]]


async def _building(ctx: Context, read: Read) -> Building:
    found: Building = await read(ReadBuilding(which="new" if command_in(ctx.text, ctx).kind == "new" else "here"))
    return found


def _interviewed(interview: Interview, ctx: Context, building: Building) -> Converse | HandOver:
    return _elsewhere(interview.topic, ctx, building) or next_reply(interview, building, command_in(ctx.text, ctx).text)


interviewer: Role[Interview, Building] = Role(
    name="builder-interview",
    description="Find out what an agent is to do",
    prompt=PromptFile(beside=__file__),
    output=Interview,
    choices=lambda ctx: {"topic": _topics(ctx)},
    pre=_building,
    show=lambda building: {"conversation": _conversation(building, RECENT), "summary": building.summary},
    post=_interviewed,
    history=False,
    tier="strong",
    reach="internal",
    if_failed=TRY_AGAIN,
)


async def _bench(ctx: Context, read: Read) -> Bench:
    building = await _building(ctx, read)
    summary = building.summary
    wanted = ctx.text if building.draft else " ".join([*summary.gives, summary.purpose, summary.name])
    return Bench(building, await read(ReadParts(text=wanted, session=building.session_id)))


def _redraft(work: Design | Changes, role: Role[Any, Any], ctx: Context, bench: Bench) -> Redraft:
    session = bench.building.session_id
    return Redraft(session=session, heard=ctx.text, work=work, by=role.name, is_second_try=FAULTS in ctx.inputs)


def _designed(design: Design, ctx: Context, bench: Bench) -> Redraft:
    return _redraft(design, designer, ctx, bench)


designer: Role[Design, Bench] = Role(
    name="builder-design",
    description="Design an agent from a confirmed summary",
    prompt=PromptFile(beside=__file__),
    output=Design,
    pre=_bench,
    show=lambda bench: {"summary": bench.building.summary, **bench.parts.model_dump(exclude={"draft"})},
    post=_designed,
    history=False,
    tier="strong",
    reach="internal",
    if_failed=TRY_AGAIN,
)


def _edited(changes: Changes, ctx: Context, bench: Bench) -> Redraft | Converse | HandOver:
    if elsewhere := _elsewhere(changes.topic, ctx, bench.building):
        return elsewhere
    if not changes.edits and (asked := questions_in([changes.question])):
        return Converse(session=bench.building.session_id, heard=ctx.text, text=asked[0])
    return _redraft(Changes(edits=by_ids(changes.edits, bench.building)), editor, ctx, bench)


editor: Role[Changes, Bench] = Role(
    name="builder-edit",
    description="Turn a request into edits of an agent's draft",
    prompt=PromptFile(beside=__file__),
    output=Changes,
    choices=lambda ctx: {"topic": _topics(ctx)},
    pre=_bench,
    show=lambda bench: {"conversation": _conversation(bench.building, 4), **bench.parts.model_dump()},
    post=_edited,
    history=False,
    tier="strong",
    reach="internal",
    if_failed=TRY_AGAIN,
)
