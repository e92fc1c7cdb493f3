"""Talks to the daemon, and starts one where a command needs it."""

import json
import secrets
import subprocess
import sys
import time
from http.client import HTTPConnection, HTTPException
from typing import Any, Self
from urllib.parse import urlsplit

from runtime.home import Address, Home, SetupError

_RECONNECT_SECONDS = 15


class RefusedError(SetupError):
    def __init__(self, status: int, body: dict[str, Any]) -> None:
        super().__init__(str(body.get("detail")))
        self.body = body
        self.status = status


class UnreachableError(SetupError):
    pass


class Client:
    def __init__(self, home: Home) -> None:
        self.home = home

    @classmethod
    def current(cls) -> Self:
        return cls(Home.current())

    def address(self) -> Address:
        while (address := self.home.address()) is None:
            if not self.home.daemon_is_running():
                raise UnreachableError(
                    f"No daemon is running for {self.home.path}. Start one with `intentd chat` or `intentd up`."
                )
            time.sleep(0.05)
        return address

    def call(self, method: str, path: str, body: Any = None) -> Any:
        return json.loads(self.fetch(method, path, body) or "null")

    def fetch(self, method: str, path: str, body: Any = None) -> bytes:
        address = self.address()
        connection = HTTPConnection(urlsplit(address.url).netloc)
        headers = {"Authorization": f"Bearer {address.token}", "Content-Type": "application/json"}
        try:
            connection.request(method, path, None if body is None else json.dumps(body), headers)
            response = connection.getresponse()
            answer = response.read()
            if response.status >= 400:
                raise RefusedError(response.status, json.loads(answer))
        except (OSError, HTTPException, json.JSONDecodeError) as error:
            raise UnreachableError(f"The daemon gave no answer ({error}). See `intentd logs`.") from None
        finally:
            connection.close()
        return answer

    def insist(self, method: str, path: str, body: Any = None) -> Any:
        """Make a call that is safe to repeat, through a restart of the daemon or of Redis."""
        give_up = None
        while True:
            began = time.monotonic()
            try:
                return self.call(method, path, body)
            except (UnreachableError, RefusedError) as error:
                if isinstance(error, RefusedError) and error.status != 503:
                    raise
                if give_up is None or (isinstance(error, UnreachableError) and time.monotonic() - began > 1):
                    give_up = time.monotonic() + _RECONNECT_SECONDS
                if time.monotonic() > give_up:
                    raise
                time.sleep(0.2)

    def send(self, text: str, conversation: str, **fields: str) -> Any:
        """The answer to a message. Its id makes a repeat the same turn."""
        message = {"text": text, "conversation": conversation, "id": secrets.token_hex(16), **fields}
        return self.insist("POST", "/api/messages", message)

    def ensure_daemon(self) -> None:
        if self.home.daemon_is_running():
            return
        print("Starting the daemon ...", file=sys.stderr)
        output = self.home.state("startup.log")
        with output.open("w") as file:
            daemon = subprocess.Popen(
                [sys.executable, "-P", "-m", "runtime.cli.main", "up", "--quiet"],
                stdin=subprocess.DEVNULL,
                stdout=file,
                stderr=file,
                start_new_session=True,
            )
        while self.home.address() is None:
            if daemon.poll() is not None and not self.home.daemon_is_running():
                raise SetupError(f"The daemon did not start.\n{output.read_text().strip()}")
            time.sleep(0.05)
        print("Started the daemon in the background. It keeps running until `intentd down`.", file=sys.stderr)
