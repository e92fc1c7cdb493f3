"""`intentd console`."""

import os
import sys
from typing import Annotated
from urllib.parse import urlencode

import typer

from runtime.cli.client import Client
from runtime.cli.terminal import say


def console(
    user: Annotated[str | None, typer.Option(metavar="NAME", help="For a member: a name, or CHANNEL:ID.")] = None,
    no_browser: Annotated[bool, typer.Option("--no-browser", help="Only print the link.")] = False,
    sign_out: Annotated[bool, typer.Option("--sign-out", help="End their sessions in every browser instead.")] = False,
) -> None:
    """Open the web console, by a link that works once. Starts the daemon if none is running."""
    client = Client.current()
    client.ensure_daemon()
    if sign_out:
        _sign_out(client, user)
    else:
        _sign_in(client, user, opens=not no_browser and user in (None, "owner"))


def _sign_in(client: Client, user: str | None, opens: bool) -> None:
    link = client.call("POST", "/api/sign-in-links", {"user": user})
    print(link["url"], flush=True)
    if opens and _opened(link["url"]):
        print("Opened in your browser, which uses the link up. For another, add --no-browser.", file=sys.stderr)
    else:
        print(
            f"Whoever opens it within {link['minutes']} minutes is signed in as {user or 'the owner'}. It works once.",
            file=sys.stderr,
        )


def _sign_out(client: Client, user: str | None) -> None:
    client.call("DELETE", "/api/sessions?" + urlencode({} if user is None else {"user": user}))
    say(f"Signed {user or 'the owner'} out of every browser.")


def _opened(url: str) -> bool:
    import webbrowser

    # With no desktop it would start a text browser, which cannot run the console.
    has_desktop = sys.platform == "darwin" or any(map(os.environ.get, ("BROWSER", "DISPLAY", "WAYLAND_DISPLAY")))
    return has_desktop and webbrowser.open(url)
