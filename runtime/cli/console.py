"""`intentd console`."""

import os
import sys
from urllib.parse import urlencode

from runtime.cli.client import Client
from runtime.cli.terminal import say


def sign_in(client: Client, user: str | None, opens: bool) -> None:
    client.ensure_daemon()
    link = client.call("POST", "/api/sign-in-links", {"user": user})
    print(link["url"], flush=True)
    if opens and _opened(link["url"]):
        print("Opened in your browser, which uses the link up. For another, add --no-browser.", file=sys.stderr)
    else:
        print(
            f"Whoever opens it within {link['minutes']} minutes is signed in as {user or 'the owner'}. It works once.",
            file=sys.stderr,
        )


def sign_out(client: Client, user: str | None) -> None:
    client.ensure_daemon()
    client.call("DELETE", "/api/sessions?" + urlencode({} if user is None else {"user": user}))
    say(f"Signed {user or 'the owner'} out of every browser.")


def _opened(url: str) -> bool:
    import webbrowser

    # With no desktop it would start a text browser, which cannot run the console.
    has_desktop = sys.platform == "darwin" or any(map(os.environ.get, ("BROWSER", "DISPLAY", "WAYLAND_DISPLAY")))
    return has_desktop and webbrowser.open(url)
