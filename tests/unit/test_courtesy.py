import asyncio

from workers import courtesy


async def test_a_task_gives_way_from_a_turns_coming_until_its_end(monkeypatch):
    monkeypatch.setattr(courtesy, "_SECONDS", 3600)
    turns = courtesy.Courtesy()
    await turns.give_way()
    turns.begin()
    task = asyncio.ensure_future(turns.give_way())
    assert (await asyncio.wait([task], timeout=0.05))[1] == {task}
    turns.end()
    await asyncio.wait_for(task, 30)


async def test_a_stream_of_turns_does_not_starve_a_task():
    turns = courtesy.Courtesy()
    turns.begin()
    task = asyncio.ensure_future(turns.give_way())
    for _ in range(1000):
        turns.begin()
        if (await asyncio.wait([task], timeout=0.005))[0]:
            break
    assert task.done()
