"""`intentd up`, `worker` and `down`."""

import os
import signal
import sys
import time
from collections.abc import Callable, Coroutine
from importlib import import_module
from typing import Annotated, Any, NoReturn

import typer

from runtime.cli.client import Client
from runtime.cli.terminal import say
from runtime.home import Home, SetupError
from runtime.lean import postponing, without


def up(
    no_worker: Annotated[bool, typer.Option("--no-worker", help="Leave all work to `intentd worker`.")] = False,
    quiet: Annotated[bool, typer.Option("--quiet", help="Log to the log file only.")] = False,
) -> None:
    """Run the daemon in the foreground."""
    _import_libraries()
    from runtime import daemon, logs
    from runtime.settings import load_settings

    home = Home.current()
    settings = load_settings(home)
    home.make_private()
    _run_to_exit(
        daemon.main(home, settings, with_worker=not no_worker),
        logs.configure(settings.log_level, settings.log_format, home.log, echo=not quiet),
    )


def worker(
    queue: Annotated[list[str] | None, typer.Option(metavar="NAME", help="Serve this queue too.")] = None,
    only: Annotated[bool, typer.Option("--only", help="Serve only the queues named.")] = False,
) -> None:
    """Run one more worker, on this or another machine."""
    _import_libraries()
    from runtime import logs, worker
    from runtime.settings import load_settings

    home, queues = Home.current(), queue or []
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


def down() -> None:
    """Stop the daemon and its embedded server."""
    from runtime.embedded import EmbeddedServer

    home, stopped = Home.current(), []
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
