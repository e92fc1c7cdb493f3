"""Plans a request without running it."""

from dataclasses import replace

from fastapi import APIRouter, Request, Response
from pydantic import Field

from intents import limits
from intents.base import Value
from intents.catalogue import Catalogue, connector_of
from intents.compiler.checking import Doubt
from intents.compiler.faults import Fault
from intents.compiler.pipeline import Compiled
from intents.compiler.plan import CompilePlan
from intents.compiler.understand import is_offered
from intents.errors import DeniedError, PermanentError, TransientError
from intents.wording import suggest
from roles.builtin.planning import NAME
from runtime.agent.universal import Agent
from runtime.channels.inbox import check_message
from runtime.planning.previews import preview
from runtime.processor.work import Work
from runtime.services import Services
from runtime.web.callers import caller_of
from runtime.web.common import Label, parse_body, read_body
from runtime.web.description import takes
from runtime.web.request_work import work_for


class NewPlan(Value):
    text: str
    connectors: list[str] | None = Field(default=None, description='Only these may be used, such as ["mail", "sheets"]')
    input: dict[str, str] = Field(default_factory=dict, description="Values that the text leaves out")
    user: Label | None = None


def add_routes(router: APIRouter, services: Services) -> None:
    @router.post("/api/plans", response_model=Compiled, openapi_extra=takes(NewPlan))
    async def make_plan(request: Request) -> Response:
        """The plan for a request, its reasoning, the evidence from its sources, and its workflow or its errors."""
        new = parse_body(NewPlan, await read_body(request, 2 * limits.MESSAGE_BYTES))
        check_message(new.text)
        work = await work_for(services, caller_of(request), new.text, new.user)
        try:
            compiled = await _planned(work, new)
        except TransientError as error:
            compiled = Compiled(errors=(Fault(stage="understand", place="the plan", cause=str(error)),))
        finally:
            await work.save()
        return Response(compiled.as_json(), media_type="application/json")


async def _planned(work: Work, new: NewPlan) -> Compiled:
    if (role := work.library.roles.get(NAME)) is None or work.services.rules.bars(NAME, work.origin):
        raise DeniedError(f"The role '{NAME}' is switched off, or not allowed for this user.")
    agent, catalogue = Agent(work), _only(work.library.catalogue, new.connectors)
    work.acting.append((NAME, work.services.settings.for_role(NAME).budget))
    plan, returned = await agent.decide(role, replace(agent.context(new.text, True), catalogue=catalogue), NAME)
    if isinstance(returned[0], CompilePlan):
        return await preview(work, returned[0], new.input)
    questions = (
        Doubt(key="", place="the request", question=each.question, choices={})
        for each in plan.unclear
        if not each.guess
    )
    return Compiled(plan=plan, questions=tuple(questions))


def _only(catalogue: Catalogue, connectors: list[str] | None) -> Catalogue:
    if connectors is None:
        return catalogue
    names = {
        kind.name: {connector_of(name) for name in (kind.name, *kind.aliases)}
        for kind in catalogue.intents.values()
        if is_offered(kind)
    }
    known, wanted = set[str]().union(*names.values()), {each.lower() for each in connectors}
    if unknown := sorted(wanted - known):
        raise PermanentError(f"There is no connector '{unknown[0][:100]}'.{suggest(unknown[0], known)}")
    wanted |= {"chat"}
    kept = {
        name: kind
        for name, kind in catalogue.intents.items()
        if name not in names or names[name] & wanted or name == "files.extract_text"
    }
    return Catalogue(kept, catalogue.roles)
