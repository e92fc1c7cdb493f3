"""A Redis server of the user's own, and a proxy that makes the way to it unreliable."""

import os
import socket
import subprocess
import threading
from contextlib import suppress
from itertools import cycle, islice

import redis

from runtime.embedded import valkey_binary
from tests.support.site import eventually

_FIRST_PORT = 12_000 + os.getpid() % 200 * 100
_PORTS = cycle(range(_FIRST_PORT, _FIRST_PORT + 100))
"""A block for each process, below the ports that the system gives out unasked."""


def free_port():
    """It stays free while its server starts or is down, whatever the tests in other processes open meanwhile."""
    for port in islice(_PORTS, 100):
        with suppress(OSError), socket.create_server(("127.0.0.1", port)):
            return port
    raise OSError(f"The 100 ports from {_FIRST_PORT} on are all taken.")


def server_binary():
    return os.environ.get("TEST_REDIS_SERVER") or valkey_binary()


class RedisServer:
    def __init__(self, folder, *options, host="127.0.0.1", prefix=()):
        folder.mkdir(parents=True, exist_ok=True)
        self.host, self.port = host, free_port()
        self.url = f"redis://{host}:{self.port}"
        usual = ["--bind", host, "--port", self.port, "--dir", folder, "--save", "", "--appendonly", "yes"]
        self.command = [*prefix, server_binary(), *map(str, [*usual, "--appendfsync", "always", *options])]
        self.process = None

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.kill()

    def start(self, wait=True):
        self.process = subprocess.Popen(self.command, stdout=subprocess.DEVNULL, env=os.environ | {"LC_ALL": "C"})
        if wait:
            eventually(self.answers)
        return self

    def kill(self):
        self.process.kill()
        self.process.wait()

    def answers(self):
        with suppress(redis.ConnectionError), suppress(redis.AuthenticationError):
            self.call("PING")
            return True
        return False

    def call(self, *command):
        with redis.Redis(self.host, self.port, decode_responses=True, socket_timeout=10) as client:
            return client.execute_command(*command)


class FlakyProxy:
    def __init__(self, port):
        self._target = ("127.0.0.1", port)
        self._listener = socket.create_server(("127.0.0.1", 0))
        self._open = set()
        self._doomed = None
        self.url = f"redis://127.0.0.1:{self._listener.getsockname()[1]}"
        self.replies_lost = 0

    def __enter__(self):
        threading.Thread(target=self._accept, daemon=True).start()
        return self

    def __exit__(self, *_):
        self._close(self._listener)
        self.drop_connections()

    def drop_connections(self):
        self._close(*list(self._open))

    def lose_reply_to(self, request):
        """The next request that holds these bytes is carried out, and its connection then breaks."""
        self._doomed = request

    def _accept(self):
        with suppress(OSError):
            while True:
                client, _ = self._listener.accept()
                try:
                    server = socket.create_connection(self._target)
                except OSError:
                    client.close()
                    continue
                mute = threading.Event()
                for end in (client, server):
                    end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    self._open.add(end)
                for ends in ((client, server, mute, True), (server, client, mute, False)):
                    threading.Thread(target=self._copy, args=ends, daemon=True).start()

    def _copy(self, source, sink, mute, outbound):
        with suppress(OSError):
            while data := source.recv(65536):
                if outbound and (doomed := self._doomed) and doomed in data:
                    self._doomed = None
                    mute.set()
                elif not outbound and mute.is_set():
                    self.replies_lost += 1
                    break
                sink.sendall(data)
        self._close(source, sink)

    def _close(self, *sockets):
        for each in sockets:
            self._open.discard(each)
            with suppress(OSError):
                each.shutdown(socket.SHUT_RDWR)
            each.close()
