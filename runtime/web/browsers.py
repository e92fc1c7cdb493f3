"""What a browser is told, and how to know that its request comes from the console's own pages."""

from contextlib import suppress
from ipaddress import ip_address
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.types import Message, Scope, Send

from runtime.settings import Settings

_ALWAYS = [
    (b"x-content-type-options", b"nosniff"),
    (b"referrer-policy", b"no-referrer"),
]
_OF_THE_API = [
    *_ALWAYS,
    (b"content-security-policy", b"default-src 'none'; frame-ancestors 'none'; sandbox"),
    (b"cache-control", b"no-store"),
]
_OF_PAGES = [
    *_ALWAYS,
    (
        b"content-security-policy",
        b"default-src 'self'; img-src 'self' data: blob:; object-src 'none'; base-uri 'none'; form-action 'self'; "
        b"frame-ancestors 'none'",
    ),
    (b"x-frame-options", b"DENY"),
    (b"cross-origin-resource-policy", b"same-origin"),
]


def with_security_headers(send: Send, is_api: bool) -> Send:
    async def sending(message: Message) -> None:
        if message["type"] == "http.response.start":
            message["headers"] = [*message.get("headers", ()), *(_OF_THE_API if is_api else _OF_PAGES)]
        await send(message)

    return sending


def is_own_host(host: str, scope: Scope, settings: Settings) -> bool:
    """Anyone can make a name of theirs lead here. The port is not compared, as tunnels and containers change it."""
    with suppress(ValueError):
        name = urlsplit(f"//{host}").hostname or ""
        public = urlsplit(settings.public_url or "").hostname
        return name in ("localhost", settings.host.lower(), scope["server"][0], public) or ip_address(name).is_loopback
    return False


def is_from_elsewhere(headers: Headers, settings: Settings) -> bool:
    """Another port of this host is elsewhere too, though the browser sends it the same cookies."""
    site, origin, host = headers.get("sec-fetch-site"), headers.get("origin"), headers.get("host")
    own = (None, f"http://{host}", f"https://{host}", settings.public_url)
    return site not in (None, "same-origin", "none") or origin not in own


def is_from_the_pages(headers: Headers) -> bool:
    """For a request that is not from elsewhere. No other site can have a browser add the header."""
    return headers.get("x-intentd") == "1" and ("origin" in headers or headers.get("sec-fetch-site") == "same-origin")
