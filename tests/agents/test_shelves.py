import asyncio

import pytest

from runtime.embedded import EmbeddedServer
from runtime.saved import shelves
from workers import store as storing


@pytest.mark.parametrize(
    ("offset", "numbers"), [(0, [5994, 5988]), (5, [5964, 5958]), (500, [2994, 2988]), (999, [0]), (1000, [])]
)
def test_a_search_fetches_only_its_page(site, label, monkeypatch, offset, numbers):
    redis, replies, settle = site.redis(), [], storing._Call.settle
    steps = {f"intentd:agents:{label}:{key}": step for key, step in (("uses", 1), ("word:red", 2), ("word:fox", 3))}
    for key, step in steps.items():
        redis.zadd(key, {f"a{number}": number if step == 1 else -number for number in range(0, 6000, step)})
    monkeypatch.setattr(storing._Call, "settle", lambda call, reply: (replies.append(reply), settle(call, reply)))

    async def search():
        async with storing.Store(site.env.get("INTENTD_REDIS_URL") or EmbeddedServer(site.home).url).running() as store:
            return await shelves.page(store, label, "uses", "red fox", offset, 2)

    found = asyncio.run(search())
    redis.delete(*steps)
    assert found == ([f"a{number}" for number in numbers], 1000) and 0 < len(str(replies)) < 100
