"""The hosts that a browser may reach: `example.com`, `*.example.com` or `localhost:8000`."""

import re
from collections.abc import Iterable
from typing import Annotated
from urllib.parse import urlsplit

from pydantic import AfterValidator

_USUAL_PORTS = (80, 443)
_NAME = re.compile(r"(?:\*\.(?=.*\.))?[a-z0-9_-]+(?:\.[a-z0-9_-]+)*|[0-9a-f:]*:[0-9a-f:.]*")


def name_and_port(address: str) -> tuple[str, int | None]:
    """Of a host, or of a URL."""
    parts = urlsplit(address.strip() if "://" in address else f"//{address.strip()}")
    name = (parts.hostname or "").removesuffix(".").encode("idna").decode()
    if parts.scheme not in ("", "http", "https") or not _NAME.fullmatch(name):
        raise ValueError("write a host such as example.com, *.example.com or localhost:8000, or an http(s) address")
    return name, parts.port


def host_of(address: str) -> str:
    name, port = name_and_port(address)
    return (f"[{name}]" if ":" in name else name) + ("" if port in (None, *_USUAL_PORTS) else f":{port}")


Host = Annotated[str, AfterValidator(host_of)]


def allows(hosts: Iterable[str], address: str) -> bool:
    """A host with no port stands for ports 80 and 443 alone."""
    try:
        wanted = host_of(address)
    except ValueError:
        return False
    return any(wanted == host or (host.startswith("*.") and wanted.endswith(host[1:])) for host in hosts)
