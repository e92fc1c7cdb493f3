"""The builder's turns. Each reads its conversation afresh, so that what the canvas did meanwhile is kept."""

from collections.abc import Sequence
from contextlib import suppress

from intents.agents.actions import Agents, FindAgents
from intents.agents.building import (
    Building,
    ConfirmSummary,
    Converse,
    OpenAgent,
    Parts,
    ReadBuilding,
    ReadParts,
    Redraft,
    RevertDraft,
    Said,
    SaveDraft,
    session_of,
)
from intents.agents.building_sketches import Design
from intents.agents.definition import SavedAgent
from intents.core import Expect
from intents.errors import InvalidWorkflowError, PermanentError
from intents.wording import one_line, suggest
from roles.agents import showing
from roles.agents.interviewing import beyond_the_builder
from roles.builtin.builder import follower
from roles.builtin.builder_models import FAULTS
from runtime.agent.universal import Agent
from runtime.ids import short_id
from runtime.processor.builtin import builtin
from runtime.processor.processor import perform
from runtime.processor.reply import Part, render
from runtime.processor.work import Staged, Step
from runtime.saved import buildings, calling, drafting, records, shelves
from runtime.saved.buildings import Buildings
from workers.changes import Change
from workers.records import Versioned

_OFFERED = 8
_FOLLOWING = Expect(role=follower.name)
_OVERTAKEN = f"You made a draft on the canvas meanwhile, so I kept that. {showing.NEXT}"


@builtin(ReadBuilding, "read", output=Building, plannable=False)
async def read_building(intent: ReadBuilding, step: Step) -> Staged:
    own, origin, found = _own(step), step.origin, None
    if session := session_of(origin.user, origin.conversation):
        found = await own.found(session)
    elif intent.which != "new":
        found = await own.going_on_in(origin.conversation) or (await own.latest() if intent.which == "latest" else None)
    building = await own.caught_up(found.value) if found else Building(session_id=_new_session(step))
    return Staged(building, outside=building.outside)


@builtin(ReadParts, "read", output=Parts, plannable=False, private=True)
async def read_parts(intent: ReadParts, step: Step) -> Staged:
    work, (_, building) = step.work, await _current(intent.session, step)
    found = await perform(work, FindAgents(text=intent.text, limit=_OFFERED), f"{step.name}/agents", "pre")
    agents = [
        showing.agent_as_data(agent, await records.used_by(work.services.store, agent, None))
        for agent in Agents.model_validate(found).agents
        if agent.agent_id != building.agent_id
    ]
    draft = building.draft
    shown = showing.draft_as_data(draft, await drafting.wiring_of(draft, building, step)) if draft else None
    workflows = (await drafting.kept_workflows("", step)).names
    return Staged(Parts(agents=agents, workflows=workflows, draft=shown), outside=work.outside)


@builtin(ConfirmSummary, plannable=False)
async def confirm_summary(intent: ConfirmSummary, step: Step) -> Staged:
    """It commits ahead of the reply, so that the stage shows while the model works, and holds if that fails."""
    version, building = await _current(intent.session, step)
    if building.stage == "confirming":
        planning = building.model_copy(update={"stage": "planning"})
        await step.work.commit_now(await _own(step).keeping(planning, version, await step.work.clock()), {})
    return Staged()


@builtin(Converse, plannable=False, private=True)
async def converse(intent: Converse, step: Step) -> Staged:
    (version, building), text = await _current(intent.session, step), intent.text
    if intent.stage and building.draft:
        text = _OVERTAKEN
    elif intent.stage:
        rounds = building.rounds + 1 if intent.stage == "clarifying" else 0
        asked = Said(sender="agent", text=text, at=records.instant(await step.work.clock()))
        moved = {"stage": intent.stage, "summary": intent.summary, "rounds": rounds, "asked": asked}
        building = building.model_copy(update=moved)
    then = Expect(role=None) if intent.leaves else _FOLLOWING
    return await _replying(step, version, building, intent.heard, Part("text", text), then)


@builtin(Redraft, plannable=False, private=True)
async def redraft(intent: Redraft, step: Step) -> Staged:
    (version, building), is_design = await _current(intent.session, step), isinstance(intent.work, Design)
    if is_design and building.draft:
        return await _replying(step, version, building, intent.heard, Part("text", _OVERTAKEN))
    try:
        draft, wiring = await drafting.drafted(intent, building, step)
    except InvalidWorkflowError as error:
        if intent.by and not intent.is_second_try:
            inputs = {"your last answer": intent.work.model_dump(exclude_defaults=True), FAULTS: error.faults}
            await Agent(step.work, inputs=inputs).run(intent.by, intent.heard, scope=f"{step.name}/", depth=1)
            return Staged()
        text = showing.refused(error.faults, is_design)
    else:
        text = showing.in_words(draft, wiring)
        if is_design and all(each.type != "workflow" for each in draft.steps):
            text = "\n".join([text, *beyond_the_builder(building.summary)])
        elif intent.by and building.with_draft(draft) is building:
            text = f"{showing.UNCHANGED}.\n\n{text}"
        if overwritten := building.overwritten_by(draft, step.now):
            text = showing.overtaken(overwritten)
        else:
            building = building.with_draft(draft)
    return await _replying(step, version, building, intent.heard, Part("text", text))


@builtin(SaveDraft, plannable=False, private=True)
async def save_draft(intent: SaveDraft, step: Step) -> Staged:
    version, building = await _current(intent.session, step)
    wanted = building
    if building.draft and intent.visibility:
        wanted = building.with_draft(building.draft.model_copy(update={"visibility": intent.visibility}))
    try:
        saved, receipt, changes = await _own(step).saving(
            wanted, step.key, await step.work.clock(), publish=intent.publish, replace=intent.replace
        )
    except buildings.ChangedElsewhereError as error:
        advice = f'''{error} Say "{"publish" if intent.publish else "save"} anyway", or "discard my changes".'''
        return await _replying(step, version, building, intent.heard, Part("text", advice))
    except InvalidWorkflowError as error:
        refusal = Part("text", showing.listed("I cannot save it as it is:", error.faults))
        return await _replying(step, version, building, intent.heard, refusal)
    # After publishing, the next message is more likely meant for the agent.
    then = Expect(role=follower.name, only_matches=intent.publish)
    return await _replying(step, version, saved, intent.heard, Part("receipt", receipt), then, changes)


@builtin(RevertDraft, plannable=False, private=True)
async def revert_draft(intent: RevertDraft, step: Step) -> Staged:
    version, building = await _current(intent.session, step)
    if building.agent_id is None:
        text = f"{showing.UNCHANGED}: it has no saved version to go back to."
    else:
        saved = (await _own(step).own_agent(building.agent_id)).definition
        building = building.with_draft(saved).model_copy(update={"stage": "saved"})
        text = showing.in_words(saved, await drafting.wiring_of(saved, building, step))
    return await _replying(step, version, building, intent.heard, Part("text", text))


@builtin(OpenAgent, plannable=False, private=True)
async def open_agent(intent: OpenAgent, step: Step) -> Staged:
    agent = await _agent_called(intent.name, step)
    version, building = await _own(step).latest(agent.agent_id) or (0, buildings.about(_new_session(step), agent))
    draft = building.draft or agent.definition
    text = showing.in_words(draft, await drafting.wiring_of(draft, building, step))
    return await _replying(step, version, building, intent.heard, Part("text", text))


async def _agent_called(name: str, step: Step) -> SavedAgent:
    store, user = step.work.services.store, step.origin.user
    with suppress(records.NoSuchAgentError):
        return await _own(step).own_agent(await store.read("HGET", calling.COMMANDS, name.lower()) or name)
    ids, _ = await shelves.page(store, user, "createdAt", name, 0, 20)
    found = await shelves.loaded(store, ids, user, published=False)
    if not (exact := [each for each in found if each.name.casefold() == name.casefold()]) and len(found) != 1:
        raise PermanentError(f"You have no agent '{one_line(name)}'.{suggest(name, [each.name for each in found])}")
    return (exact or found)[0]


async def _replying(
    step: Step,
    version: int,
    building: Building,
    heard: str,
    part: Part,
    then: Expect = _FOLLOWING,
    changes: Sequence[Change] = (),
) -> Staged:
    own, origin, now = _own(step), step.origin, await step.work.clock()
    said = [Said(sender="user", text=heard, at=step.now)] if heard else []
    said.append(Said(sender="agent", text=render([part]), at=records.instant(now)))
    building = buildings.with_messages(await own.caught_up(building), *said, turn=origin.request_id)
    building = building.model_copy(update={"outside": building.outside or step.work.outside})
    holding = own.holding_in(origin.conversation, building.session_id)
    return Staged(
        receipt=part.text if part.kind == "receipt" else "",
        text=part.text if part.kind == "text" else "",
        then=[then],
        changes=[*changes, *await own.keeping(building, version, now), *holding],
        outside=building.outside,
        off_record=session_of(origin.user, origin.conversation) is not None,
    )


async def _current(session: str, step: Step) -> Versioned[Building]:
    if session == _new_session(step):
        return await _own(step).get(session) or Versioned(0, Building(session_id=session))
    return await _own(step).found(session)


def _new_session(step: Step) -> str:
    return short_id(step.origin.request_id, length=16)


def _own(step: Step) -> Buildings:
    return Buildings(step.work.services, step.origin.user)
