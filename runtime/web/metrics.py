"""What Prometheus scrapes."""

import asyncio

from fastapi import APIRouter, Response

from runtime.monitoring import metrics
from runtime.services import Services
from runtime.status import Status, read_status
from runtime.web.common import promptly
from runtime.web.description import gives


def add_routes(router: APIRouter, services: Services) -> None:
    @router.get("/api/metrics", response_class=Response, responses=gives("text/plain"))
    async def show_metrics() -> Response:
        """Of all workers, in Prometheus's text format."""
        status = await read_status(services)
        async with promptly():
            counts = await services.store.hash(metrics.KEY) if status.reachable else {}
        return Response(await asyncio.to_thread(_text, status, counts), media_type="text/plain; version=0.0.4")


def _text(status: Status, counts: dict[str, str]) -> bytes:
    from runtime.monitoring.prometheus import exposition

    return exposition(status, counts)
