"""`intentd agents`."""

import json
from pathlib import Path
from typing import Annotated, Any
from urllib.parse import quote, urlencode

import typer

from runtime.cli.client import Client
from runtime.cli.options import Json, group
from runtime.cli.terminal import say, say_json

app = group("List, export and import saved agents.")

Id = Annotated[str, typer.Argument(help="The agent's id.")]


def _call(method: str, path: str, body: Any = None) -> Any:
    client = Client.current()
    client.ensure_daemon()
    return client.call(method, f"/api/agents{path}", body)


def _line(agent: dict[str, Any]) -> str:
    state = f"version {agent['version']}, {agent['status']}, {agent['visibility']}, uses: {agent['callCount']:,}"
    command = f"  /{agent['command']}" if agent["command"] else ""
    return f"{agent['agentId']}  {' '.join(agent['name'].split())} ({state}){command}"


@app.callback(invoke_without_command=True)
def _agents(context: typer.Context, as_json: Json = False) -> None:
    if context.invoked_subcommand is None:
        list_agents(as_json=as_json)


@app.command("list")
def list_agents(
    words: Annotated[list[str] | None, typer.Argument(help="Only agents that have all of these.")] = None,
    marketplace: Annotated[bool, typer.Option("--marketplace", help="The public ones, in place of yours.")] = False,
    as_json: Json = False,
) -> None:
    """List your agents, newest first."""
    query = {"scope": "marketplace" if marketplace else "mine", "q": " ".join(words or ()), "limit": 100}
    page = _call("GET", f"?{urlencode(query)}")
    if as_json:
        return say_json(page)
    say("\n".join(map(_line, page["agents"])) or "No agent was found. Make one with: intentd send /builder")
    if more := page["total"] - len(page["agents"]):
        say(f"and {more:,} more. Add words to search.")
    return None


@app.command()
def export(
    agent: Id, version: Annotated[int | None, typer.Option(min=1, help="By default the latest.")] = None
) -> None:
    """Print an agent, with those that it uses, as a file to import."""
    print(
        json.dumps(_call("GET", f"/{quote(agent, '')}/export" + (f"?version={version}" if version else "")), indent=2)
    )


@app.command("import")
def import_(
    file: Annotated[Path, typer.Argument(help="An export, or an agent written as JSON or YAML.")],
    and_publish: Annotated[bool, typer.Option("--publish", help="Publish it too, for you alone.")] = False,
) -> None:
    """Make a private draft from a file."""
    from runtime.cli.workflow_file import read_workflow

    agent = _call("POST", "/import", read_workflow(file))
    return publish(agent["agentId"]) if and_publish else say(f"✓ Imported {_line(agent)}")


@app.command()
def publish(agent: Id) -> None:
    """Freeze an agent's draft, and make it the version that runs."""
    say("✓ Published " + _line(_call("POST", f"/{quote(agent, '')}/publish")))
