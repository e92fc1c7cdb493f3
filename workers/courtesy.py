"""Holds tasks back, briefly, for a turn that has only just come: a person is waiting for that."""

import asyncio
import time

from workers.supervision import wait_for_event

_SECONDS = 0.03


class Courtesy:
    def __init__(self) -> None:
        self._until = 0.0
        self._ended = asyncio.Event()

    def begin(self) -> None:
        self._until = time.monotonic() + _SECONDS
        self._ended.clear()

    def end(self) -> None:
        self._until = 0.0
        self._ended.set()

    async def give_way(self) -> None:
        """Once only, so that a stream of turns cannot starve a task."""
        if (left := self._until - time.monotonic()) > 0:
            await wait_for_event(self._ended, left)
