"""Starting, inspecting and stopping the processes."""

import os
import signal
import sys
import time
from collections import deque
from collections.abc import Callable, Coroutine
from contextlib import suppress
from importlib import import_module
from typing import Any, NoReturn

from runtime.cli.client import Client
from runtime.cli.terminal import say, say_json
from runtime.home import Home, SetupError
from runtime.lean import postponing, without


def up(home: Home, with_worker: bool, echo: bool) -> None:
    _import_libraries()
    from runtime import daemon, logs
    from runtime.settings import load_settings

    settings = load_settings(home)
    home.make_private()
    _run_to_exit(
        daemon.main(home, settings, with_worker),
        logs.configure(settings.log_level, settings.log_format, home.log, echo),
    )


def worker(home: Home, queues: list[str], only: bool) -> None:
    _import_libraries()
    from runtime import logs, worker
    from runtime.settings import load_settings

    settings = load_settings(home)
    if only and not (queues or settings.queues):
        raise SetupError("--only needs at least one --queue.")
    home.make_private()
    _run_to_exit(worker.main(home, settings, queues, only), logs.configure(settings.log_level, settings.log_format))


def _import_libraries() -> None:
    with without("rich"):
        import_module("structlog")
    with postponing("jwt"):  # which brings cryptography, for a way of signing in to Azure
        import_module("redis.asyncio")


def _run_to_exit(main: Coroutine[Any, Any, None], write_logs: Callable[[], None]) -> NoReturn:
    import uvloop

    uvloop.new_event_loop().run_until_complete(main)
    # A performer stuck in a thread cannot be stopped, and a usual exit would wait for it.
    write_logs()
    sys.stdout.flush()
    os._exit(0)


def down(home: Home) -> None:
    from runtime.embedded import EmbeddedServer

    stopped = []
    if home.daemon_is_running():
        pid = Client(home).address().pid
        os.kill(pid, signal.SIGTERM)
        deadline = time.monotonic() + 120
        while home.daemon_is_running():
            if time.monotonic() > deadline:
                raise SetupError(f"The daemon (pid {pid}) has not stopped. It is safe to kill it: nothing is lost.")
            time.sleep(0.02)
        stopped.append("the daemon")
    if home.path.exists() and EmbeddedServer(home).stop():
        stopped.append("the embedded server")
    say(f"Stopped {' and '.join(stopped)}." if stopped else "Nothing was running.")


def status(client: Client, as_json: bool) -> int:
    found = client.call("GET", "/api/status")
    if as_json:
        say_json(found)
        return 0 if found["reachable"] else 1
    rows = [
        ("daemon", f"running, pid {found['pid']}, at {client.address().url}"),
        ("home", found["home"]),
        ("redis", found["redis"]),
        ("models", ", ".join(found["models"]) or "none"),
        ("roles", ", ".join(found["roles"])),
        *(
            ("channel", f"{name}: {each['state']} {each['bot'] and 'as ' + each['bot']}")
            for name, each in found["channels"].items()
        ),
        *(("mcp", f"{name}: {state}") for name, state in found["mcp"].items()),
        *(
            ("worker", f"{w['id']} on {w['host']}, pid {w['pid']}: {', '.join(w['queues'][:-1])}")
            for w in found["workers"]
        ),
        (
            "runs",
            f"{found['active_runs']} unfinished, {sum(each['jobs'] for each in found['backlog'])} jobs queued",
        ),
        *(("warning", warning) for warning in found["warnings"]),
    ]
    for label, text in rows:
        say(f"{label:<8} {text}")
    return 0 if found["reachable"] else 1


def logs(home: Home, lines: int, follow: bool) -> None:
    if not home.log.exists():
        raise SetupError(f"There is no log yet: no daemon has run for {home.path}.")
    with suppress(KeyboardInterrupt):
        while True:
            with home.log.open(errors="replace") as file:
                for line in deque(file, maxlen=lines):
                    say(line.rstrip("\n"))
                if not follow:
                    return
                while home.log.exists() and home.log.stat().st_ino == os.fstat(file.fileno()).st_ino:
                    for line in file:
                        say(line.rstrip("\n"))
                    time.sleep(0.2)
            lines = 1000  # it was rotated
