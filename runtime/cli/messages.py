"""`intentd chat` and `intentd send`."""

import sys
from typing import Annotated

import typer

from runtime.cli.client import Client
from runtime.cli.following import follow
from runtime.cli.options import Conversation
from runtime.cli.terminal import say


def chat(conversation: Conversation = "default") -> None:
    """Chat in the terminal. Starts the daemon if none is running."""
    from runtime.cli.chat import open_chat

    open_chat(Client.current(), conversation)


def send(
    text: Annotated[str, typer.Argument(help="The message, or - to read it from standard input.")],
    wait: Annotated[bool, typer.Option("--wait", help="Also wait for the runs that it starts.")] = False,
    conversation: Conversation = "default",
) -> None:
    """Send one message and print the reply."""
    client, text = Client.current(), sys.stdin.read() if text == "-" else text
    client.address()  # fails at once if there is no daemon
    answer = client.send(text, conversation)
    say(answer["reply"])
    ended = []
    for run in answer["runs"] if wait else ():
        ended.append(view := follow(client, run, answer["reply"]))
        say("\n" + (view["report"] or f"Run {run}: {view['status']}."))
    raise typer.Exit(0 if all(view["status"] == "succeeded" for view in ended) else 1)
