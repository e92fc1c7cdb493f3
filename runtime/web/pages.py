"""Serves the console: one page for all of its addresses, and the files that the page loads."""

from pathlib import Path

from fastapi import APIRouter, Request, Response
from starlette.responses import FileResponse
from starlette.staticfiles import StaticFiles
from starlette.types import Scope

FOLDER = Path(__file__).with_name("console")

_PATHS = """/ /sign-in /chat /agents /agents/{id} /runs /runs/{id} /procedures /procedures/runs/{id}
    /approvals /schedules /roles /memory /usage /status""".split()
_HEADERS = {"Cache-Control": "no-cache"}  # so that an upgrade never mixes old modules with new ones


class _Assets(StaticFiles):
    async def get_response(self, path: str, scope: Scope) -> Response:
        response = await super().get_response(path, scope)
        response.headers.update(_HEADERS)
        return response


def add_routes(router: APIRouter) -> None:
    async def shell(_: Request) -> Response:
        return FileResponse(FOLDER / "index.html", headers=_HEADERS)

    for path in _PATHS:
        router.add_route(path, shell, include_in_schema=False)
    router.mount("/assets", _Assets(directory=FOLDER))
