import os

import pytest
from aiohttp import web

from tests.support.model_server import ModelServer, Say

KEY = "the-only-key-that-works"


class KeyedModels(ModelServer):
    """It lists its models, and knows one key."""

    listed = ("small", "large")

    def __init__(self):
        super().__init__()
        self.script = self._answer

    def routes(self, app):
        super().routes(app)
        app.router.add_get("/v1/models", self._list)

    async def _list(self, request):
        return web.json_response({"data": [{"id": name} for name in self.listed]})

    def _answer(self, call):
        if KEY not in (call.headers.get("x-api-key"), call.headers.get("Authorization", "").removeprefix("Bearer ")):
            return Say(status=401)
        return Say("Hello.", status=200 if call.api == "anthropic" or call.body["model"] in self.listed else 404)


@pytest.fixture
def models():
    with KeyedModels() as server:
        yield server


@pytest.fixture(autouse=True)
def usual_umask():
    before = os.umask(0o022)
    yield
    os.umask(before)
