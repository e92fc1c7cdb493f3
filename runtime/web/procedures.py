"""Running procedures, and their reports."""

import asyncio
from contextlib import suppress
from typing import Any, Literal

from fastapi import APIRouter, HTTPException, Request, Response
from pydantic import BaseModel, Field

from intents import limits
from intents.base import Value
from intents.errors import PermanentError
from intents.procedures.definition import read_procedure
from runtime import run_control
from runtime.procedures import documents, starting
from runtime.procedures.records import Listed, Procedures
from runtime.procedures.reports import Report, report_of
from runtime.services import Services
from runtime.web.callers import caller_of
from runtime.web.common import Label, Limit, Offset, answer, parse_body, promptly, read_body
from runtime.web.description import gives, takes
from runtime.web.runs import Runs, Started, visible_run
from workers.blobs import HANDLE, Blobs
from workers.changes import submit
from workers.graph import views
from workers.graph.layout import run_key
from workers.store import Store

Steering = Literal["pause", "resume"]


class NewProcedureRun(Value):
    procedure: Any = Field(default=None, description="As text, or as an object with 'steps'")
    name: str = Field(default="", description="Alone, the procedure to run again; otherwise for one that has no name")
    url: str = Field(default="", description="In place of its own")
    data: dict[str, str] = Field(default_factory=dict, description="Laid over its own")
    fresh: bool = Field(default=False, description="Use no recording")
    unattended: bool = False
    approve: bool = Field(default=False, description="Approve its browser now, where the user may")
    user: Label | None = None


class WithStatus(Listed):
    status: views.RunStatus | None
    """Of its latest run, unless that has expired."""


class Known(BaseModel):
    procedures: list[WithStatus]
    total: int


class LiveReport(Report):
    user: str
    steering: Steering | None
    """Which of the two the run would take now."""


async def _steering(store: Store, view: views.RunView) -> Steering | None:
    action: Steering
    for action in ("pause", "resume"):
        with suppress(run_control.WrongStateError):
            await run_control.steering(store, view, action)
            return action
    return None


def add_routes(router: APIRouter, services: Services) -> None:
    store = services.store

    async def found(request: Request, run: str) -> LiveReport:
        async with promptly():
            view = await visible_run(request, store, run)
            if (report := await report_of(store, view)) is None:
                raise HTTPException(404, f"Run {run} is not a procedure's.")
            return LiveReport(**dict(report), user=view.user, steering=await _steering(store, view))

    async def picture(run: str, screenshot: str) -> bytes:
        async with promptly():
            data: bytes = await Blobs(store, run_key(run)).with_bytes({HANDLE: screenshot, "size": 0})
        return data

    @router.post(
        "/api/procedures/runs",
        status_code=202,
        response_model=Started,
        openapi_extra=takes(NewProcedureRun),
    )
    async def run_procedure(request: Request, user: Label | None = None) -> Response:
        """Check a procedure and start it. Its run is an ordinary one."""
        new, caller = parse_body(NewProcedureRun, await read_body(request, limits.MESSAGE_BYTES)), caller_of(request)
        await services.loader.current()
        async with promptly():
            run, user, given = run_control.new_run(), await caller.admitted_as(store, new.user or user), new.procedure
            if given is None:
                given = (await starting.named(store, user, new.name)).model_dump(mode="json", exclude_defaults=True)
            changed = {"url": new.url, "data": new.data}
            procedure = await asyncio.to_thread(read_procedure, given, new.name or "Procedure", changed)
            origin, now = await run_control.origin_of(services, run, user, None)
            origin = caller.signing(origin).model_copy(update={"unattended": new.unattended})
            workflow, changes = await starting.prepared(services, run, procedure, origin, now, fresh=new.fresh)
            launch = run_control.starting(services, workflow, origin, now, announce=False, approve=new.approve)
            await submit(store, [*launch, *changes])
        return answer(Started(id=run), 202)

    @router.get("/api/procedures/runs")
    async def list_procedure_runs(
        request: Request, offset: Offset = 0, limit: Limit = 20, user: Label | None = None
    ) -> Runs:
        """The user's, newest first."""
        key = starting.runs_key(caller_of(request).speaking_as(user))
        async with promptly():
            found, total = await views.indexed(store, key, offset, limit, lambda run: views.summary(store, run))
        return Runs(runs=found, total=total)

    @router.get("/api/procedures/runs/{run}", response_model=LiveReport)
    async def show_report(request: Request, run: str) -> Response:
        """Each step with its results."""
        return answer(await found(request, run))

    @router.get(
        "/api/procedures/runs/{run}/report.{kind}", response_class=Response, responses=gives("text/xml", "text/html")
    )
    async def download_report(request: Request, run: str, kind: Literal["xml", "html"]) -> Response:
        """As JUnit XML, or as one HTML file with the screenshots."""
        report = await found(request, run)
        if kind == "xml":
            text = await asyncio.to_thread(documents.junit, report)
        else:
            pictures = {
                step.screenshot: await picture(run, step.screenshot) for step in report.steps if step.screenshot
            }
            text = await asyncio.to_thread(documents.html, report, pictures)
        headers = {"Content-Disposition": f'attachment; filename="{run}.{kind}"'}
        return Response(text, media_type=f"text/{kind}", headers=headers)

    @router.get(
        "/api/procedures/runs/{run}/screenshots/{screenshot}", response_class=Response, responses=gives("image/jpeg")
    )
    async def show_screenshot(request: Request, run: str, screenshot: str) -> Response:
        """One that its report names."""
        async with promptly():
            await visible_run(request, store, run)
        try:
            return Response(await picture(run, screenshot), media_type="image/jpeg")
        except (PermanentError, ValueError):
            raise HTTPException(404, "The run has no such screenshot.") from None

    @router.get("/api/procedures")
    async def list_procedures(
        request: Request, offset: Offset = 0, limit: Limit = 20, user: Label | None = None
    ) -> Known:
        """Those that the user has run, latest first."""
        async with promptly():
            listed, total = await Procedures(store, caller_of(request).speaking_as(user)).latest(offset, limit)
            runs = await asyncio.gather(*(views.summary(store, each.run) for each in listed))
        shown = [WithStatus(**dict(each), status=run and run.status) for each, run in zip(listed, runs, strict=True)]
        return Known(procedures=shown, total=total)

    @router.delete("/api/procedures/{procedure}", status_code=204)
    async def delete_procedure(request: Request, procedure: str, user: Label | None = None) -> None:
        """With its recording. Its runs stay."""
        procedures = Procedures(store, caller_of(request).speaking_as(user))
        async with promptly():
            if not procedure.isalnum() or await procedures.get(procedure) is None:
                raise HTTPException(404, "There is no such procedure.")
            await submit(store, procedures.dropping(procedure), frees_space=True)
