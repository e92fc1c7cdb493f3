"""Structured logs: one line per event, with the ids of its turn, run and task."""

import atexit
import json
import logging
import os
import re
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, MutableMapping
from contextlib import suppress
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import Any, Literal

import structlog

from runtime.guards.secrecy import masked
from workers.supervision import log_ids

_ROTATE_AT = 20 * 1024 * 1024
_MOST_PENDING = 100_000
_BARE = re.compile(r"[\w.,:/\[\]-]+")

Event = dict[str, str | int | float]


class _Sink:
    """Writes to standard error, to a file that is rotated once, or to both.

    A thread does the writing, so that a slow terminal or disk never holds up the event loop.
    """

    def __init__(self, path: Path | None, echo: bool, render: Callable[[list[Event]], str]) -> None:
        self._render = render
        self._path = path
        self._echo = echo
        self._pending: deque[Event] = deque(maxlen=_MOST_PENDING)
        self._added = threading.Event()
        self._writing = threading.Lock()
        threading.Thread(target=self._keep_writing, name="log", daemon=True).start()
        atexit.register(self.drain)

    def write(self, event: Event) -> None:
        self._pending.append(event)
        if not self._added.is_set():
            self._added.set()

    debug = info = warning = error = critical = write

    def drain(self) -> None:
        # A full disk or a closed pipe must not fail the work that is being logged.
        with self._writing, suppress(OSError):
            text = self._render([self._pending.popleft() for _ in range(len(self._pending))])
            if self._path and text:
                with open(self._path, "a", errors="backslashreplace", opener=partial(os.open, mode=0o600)) as file:
                    if file.tell() + file.write(text) > _ROTATE_AT:
                        self._path.replace(self._path.with_suffix(".log.1"))
            if self._echo:
                print(text, end="", file=sys.stderr, flush=True)

    def _keep_writing(self) -> None:
        while self._added.wait():
            self._added.clear()
            self.drain()
            time.sleep(0.02)


class _FromLibraries(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        structlog.get_logger().log(
            min(record.levelno, logging.CRITICAL) // 10 * 10, self.format(record), logger=record.name
        )


def _event(_: object, level: str, fields: MutableMapping[str, Any]) -> tuple[tuple[Event], dict[str, Any]]:
    """structlog's own chain of processors took a tenth of a short task's time."""
    if "exc_info" in fields:
        fields = structlog.processors.format_exc_info(None, level, fields)
    at = datetime.now(UTC).isoformat(timespec="milliseconds")
    whole = {"at": at, "level": level, "event": fields.pop("event"), **fields, **log_ids.get({})}
    return ({key: each if isinstance(each, int | float) else str(each) for key, each in whole.items()},), {}


def _as_text(events: list[Event]) -> str:
    def pair(key: str, text: str) -> str:
        is_bare = key == "at" or (key != "event" and _BARE.fullmatch(text))
        return f"{key}={text if is_bare else json.dumps(text, ensure_ascii=False)}"

    return masked("".join(" ".join(pair(key, str(value)) for key, value in each.items()) + "\n" for each in events))


def _as_json(events: list[Event]) -> str:
    """Masked value by value, as masking a whole line could cut into its quotes."""
    plain = (
        {key: masked(value) if isinstance(value, str) else value for key, value in each.items()} for each in events
    )
    return "".join(json.dumps(each) + "\n" for each in plain)


def configure(
    level: str, form: Literal["text", "json"] = "text", path: Path | None = None, echo: bool = True
) -> Callable[[], None]:
    """Returns the function that writes out whatever is pending."""
    sink = _Sink(path, echo, _as_json if form == "json" else _as_text)
    structlog.configure(
        processors=[_event],
        wrapper_class=structlog.make_filtering_bound_logger(level),
        logger_factory=lambda *_: sink,
        cache_logger_on_first_use=True,
    )
    logging.basicConfig(handlers=[_FromLibraries(logging.WARNING)], level=logging.WARNING, format="%(message)s")
    return sink.drain
