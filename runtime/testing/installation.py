"""An installation of its own for a test: a home folder, and real processes that are ended by their ids."""

import os
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, Self, TypeVar

import httpx2

from runtime.embedded import EmbeddedServer
from runtime.home import Home

INTENTD = str(Path(sys.executable).with_name("intentd"))
T = TypeVar("T")


def eventually(look: Callable[[], T], seconds: float = 60) -> T:
    """What `look` returns, as soon as that is true."""
    deadline = time.monotonic() + seconds
    while not (found := look()):
        assert time.monotonic() < deadline, f"still {found!r} after {seconds} s"
        time.sleep(0.02)
    return found


class Process(subprocess.Popen[bytes]):
    output: Path


class Installation:
    daemon: Process
    http: httpx2.Client

    def __init__(self, path: Path | str, env: Mapping[str, str]) -> None:
        self.home = Home(Path(path))
        self.home.roles.mkdir(parents=True, exist_ok=True)
        clean = {key: value for key, value in os.environ.items() if not key.startswith(("INTENTD_", "ANTHROPIC_"))}
        own = {
            "INTENTD_HOME": str(path),
            "INTENTD_PORT": "0",
            "INTENTD_TIMEZONE": "UTC",
            "INTENTD_DRAIN_SECONDS": "0.2",
        }
        self.env = clean | own | dict(env)
        self.processes: list[Process] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for process in self.processes:
            process.kill()
            process.wait()
        if address := self.home.address():  # one that a command started
            os.kill(address.pid, signal.SIGKILL)
        with suppress(ProcessLookupError):
            EmbeddedServer(self.home).stop()

    def spawn(self, *arguments: str, env: Mapping[str, str] | None = None, prefix: Sequence[str] = ()) -> Process:
        output = self.home.path / f"{arguments[0]}-{len(self.processes)}.out"
        with output.open("w") as file:
            command, variables = [*prefix, INTENTD, *arguments], self.env | dict(env or {})
            process = Process(command, env=variables, stdout=file, stderr=file, stdin=subprocess.DEVNULL)
        process.output = output
        self.processes.append(process)
        return process

    def up(self, *flags: str, **options: Any) -> Self:
        self.daemon = daemon = self.spawn("up", *flags, **options)

        def is_ready() -> bool:
            assert daemon.poll() is None, daemon.output.read_text()
            return (address := self.home.address()) is not None and address.pid == daemon.pid

        eventually(is_ready)
        address = self.home.address()
        assert address is not None
        headers = {"Authorization": f"Bearer {address.token}"}
        self.http = httpx2.Client(base_url=address.url, headers=headers, timeout=90, trust_env=False)
        return self

    def kill(self) -> None:
        self.daemon.kill()
        self.daemon.wait()

    def cli(
        self, *arguments: object, stdin: str = "", env: Mapping[str, str] | None = None
    ) -> subprocess.CompletedProcess[str]:
        command, variables = [INTENTD, *map(str, arguments)], self.env | dict(env or {})
        return subprocess.run(command, env=variables, input=stdin, capture_output=True, text=True, timeout=180)
