"""The socket of the HTTP API."""

import os
import socket
from errno import EACCES, EADDRINUSE

from runtime import setting_faults
from runtime.home import Home, SetupError
from runtime.settings import Settings


def listen(home: Home, settings: Settings) -> socket.socket:
    family = socket.AF_INET6 if ":" in settings.host else socket.AF_INET
    try:
        return socket.create_server((settings.host, settings.port), family=family, backlog=2048)
    except OSError as error:
        number = error.errno or 0
        key, wanted = (
            ("port", "a free port") if number in (EADDRINUSE, EACCES) else ("host", "an address of this machine")
        )
        raise SetupError(
            f"Cannot listen on {settings.host} port {settings.port}: "
            f"{os.strerror(number) if number > 0 else 'no such host'}. "
            f"Set {setting_faults.named(home, Settings, key)} to {wanted}."
        ) from None
