import asyncio
from importlib.metadata import version

from fastapi import HTTPException, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.types import ASGIApp

from intents.arguments import describe
from intents.errors import IntentError, InvalidWorkflowError
from runtime.channels.inbox import TooLargeError
from runtime.run_control import WrongStateError
from runtime.saved.buildings import ChangedElsewhereError, NoSuchBuildingError
from runtime.saved.editing import NotYoursError
from runtime.saved.records import NoSuchAgentError
from runtime.services import Services
from runtime.status import MemberStatus, Status, read_status
from runtime.web import (
    agent_runs,
    agents,
    belongings,
    builder,
    builder_drafts,
    channels,
    connections,
    elements,
    messages,
    metrics,
    pages,
    plans,
    procedures,
    prose,
    questions,
    records,
    roles,
    run_graphs,
    runs,
    sign_in,
    usage_history,
    webhooks,
)
from runtime.web.callers import FOR_MEMBERS, caller_of, for_members
from runtime.web.description import DescribedApi
from runtime.web.guard import Guard
from runtime.web.sessions import Sessions
from workers.signals import Signals
from workers.store import StoreFullError

_STATUS_OF: dict[type[Exception], int] = {
    TooLargeError: 413,
    WrongStateError: 409,
    NoSuchAgentError: 404,
    NoSuchBuildingError: 404,
    NotYoursError: 403,
    ChangedElsewhereError: 412,
    StoreFullError: 503,
}


def create_app(
    services: Services, signals: Signals, token: str, sessions: Sessions, stopping: asyncio.Event
) -> ASGIApp:
    app = DescribedApi(
        title="intentd",
        version=version("intentd"),
        docs_url=None,
        redoc_url=None,
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
    )
    with for_members(app.router):
        runs.add_routes(app.router, services, signals)
        messages.add_routes(app.router, services, signals, stopping)
        connections.add_routes(app.router, services)
        records.add_routes(app.router, services)
        plans.add_routes(app.router, services)
        builder.add_routes(app.router, services, signals)
        builder_drafts.add_routes(app.router, services)
        agent_runs.add_routes(app.router, services, signals)
        agents.add_routes(app.router, services)
        procedures.add_routes(app.router, services)
        elements.add_routes(app.router, services)
        prose.add_routes(app.router)
        belongings.add_routes(app.router, services)
        roles.add_routes(app.router, services)
        usage_history.add_routes(app.router, services)
        questions.add_routes(app.router, services)
        run_graphs.add_routes(app.router, services)
    channels.add_routes(app.router, services)
    metrics.add_routes(app.router, services)
    sign_in.add_routes(app.router, services, sessions)
    webhooks.add_routes(app.router, services)
    pages.add_routes(app.router)

    @app.get("/health", openapi_extra={"security": []})
    async def health() -> dict[str, str]:
        """200 while the daemon is ready and can reach Redis."""
        try:
            await asyncio.wait_for(services.store.read("PING"), 2)
        except (TimeoutError, StoreFullError):
            raise HTTPException(503, "Redis cannot be reached, or refuses writes.") from None
        return {"status": "ok"}

    @app.get("/api/status", tags=FOR_MEMBERS)
    async def status(request: Request) -> Status | MemberStatus:
        """Workers, queues, models, roles, and anything that needs attention. A member gets an outline."""
        found = await read_status(services)
        return found if caller_of(request).is_owner else MemberStatus.of(found)

    @app.exception_handler(IntentError)
    async def refuse(_: Request, error: IntentError) -> JSONResponse:
        faults = error.faults if isinstance(error, InvalidWorkflowError) else [str(error)]
        return JSONResponse({"detail": str(error), "faults": faults}, _STATUS_OF.get(type(error), 422))

    @app.exception_handler(RequestValidationError)
    async def refuse_parameters(_: Request, error: RequestValidationError) -> JSONResponse:
        faults = [describe(each, skip=1) for each in error.errors()]
        return JSONResponse({"detail": " ".join(faults), "faults": faults}, 422)

    return Guard(app, token, sessions)
