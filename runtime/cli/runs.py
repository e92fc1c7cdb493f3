"""`intentd runs`, and what `intentd run` does with the run that it starts."""

import re
import sys
from datetime import datetime
from typing import Annotated, Any

import typer

from runtime.cli.client import Client, RefusedError
from runtime.cli.following import answer, follow, how_to_answer, path_of, questions_of
from runtime.cli.options import Json, group
from runtime.cli.run_tree import as_text, short, took, tree
from runtime.cli.terminal import say, say_json
from runtime.home import SetupError

app = group("List, show, cancel and retry runs.")


def run_to_end(client: Client, workflow: Any, inputs: dict[str, Any], as_json: bool, approve: bool) -> int:
    for name in inputs:
        if not re.search(rf"input\s*(?:\.\s*{re.escape(name)}|\}})", as_text(workflow)):
            print(f"Warning: the workflow does not use the input '{name}'.", file=sys.stderr)
    client.ensure_daemon()
    try:
        run = client.call("POST", "/api/runs", {"workflow": workflow, "input": inputs, "approve": approve})["id"]
    except RefusedError as error:
        if as_json:
            say_json({"status": "refused", "faults": error.body.get("faults", [str(error)])})
        raise
    try:
        view = follow(client, run)
    except KeyboardInterrupt:
        raise SetupError(f"\nRun {run} goes on. To stop it: intentd runs cancel {run}") from None
    if as_json:
        say_json(view)
    else:
        show(run)
    return 0 if view["status"] == "succeeded" else 1


@app.callback(invoke_without_command=True)
def _runs(context: typer.Context, as_json: Json = False) -> None:
    if context.invoked_subcommand is None:
        list_runs(as_json=as_json)


@app.command("list")
def list_runs(limit: Annotated[int, typer.Option(min=1, max=1000)] = 20, as_json: Json = False) -> None:
    """List unfinished runs, then the latest ended ones."""
    found = Client.current().call("GET", f"/api/runs?limit={limit}")
    if as_json:
        return say_json(found)
    for view in found["runs"]:
        began = datetime.fromtimestamp(view["began"] / 1000).astimezone()
        say(f"{view['id']}  {view['status']:<9}  {began:%Y-%m-%d %H:%M:%S}  {took(view):>8}  {short(view['name'])}")
    if not found["runs"]:
        say("There are no runs.")
    return None


@app.command()
def show(run: str, as_json: Json = False) -> None:
    """Show a run's tasks as a tree, with timings."""
    client = Client.current()
    view = client.call("GET", f"{path_of(run)}?tree=true")
    if as_json:
        return say_json(view)
    say(f"{short(view['name'])} (run {run}): {view['status']} {took(view)}".rstrip())
    for line in tree(view["tasks"], view["began"], ""):
        say(line)
    texts = [each["output"] for each in view["tasks"].values() if isinstance(each["output"], str)]
    if view["error"] or view["output"] is not None:
        say(view["error"] or f"Output: {as_text(view['output'])}")
    elif texts and short(texts[-1]) != texts[-1].strip():  # the tree had no room for it
        say(f"\n{texts[-1]}")
    for question in questions_of(client, view):
        hint = how_to_answer(view, question)
        if question["uncertain"]:
            hint = f"intentd runs retry {run}, or: intentd runs skip {run}"
        say(f"\n{question['text']}\nAnswer with: {hint}")
    return None


@app.command()
def cancel(run: str) -> None:
    """Interrupt a run's tasks, and start no more."""
    Client.current().call("POST", f"{path_of(run)}/cancel")
    say(f"Cancelled run {run}.")


@app.command()
def retry(run: str, wait: Annotated[bool, typer.Option("--wait", help="Wait for its end.")] = False) -> None:
    """Go on from the failed tasks, or retry a write whose outcome is unknown."""
    client = Client.current()
    if not _settle_doubts(client, run, "retry"):
        client.call("POST", f"{path_of(run)}/retry")
        say(f"Run {run} is going on from where it stopped.")
    if not wait:
        return
    succeeded = follow(client, run)["status"] == "succeeded"
    show(run)
    raise typer.Exit(0 if succeeded else 1)


@app.command()
def pause(run: str) -> None:
    """Pause a semi-attended run between its tasks."""
    Client.current().call("POST", f"{path_of(run)}/pause")
    say(f"Run {run} will start no further task until it is resumed.")


@app.command()
def resume(run: str) -> None:
    """Let a paused run go on."""
    Client.current().call("POST", f"{path_of(run)}/resume")
    say(f"Run {run} goes on.")


@app.command()
def skip(run: str) -> None:
    """Skip a write whose outcome is unknown, and let the run go on."""
    if not _settle_doubts(Client.current(), run, "skip"):
        raise SetupError(f"Run {run} has no write whose outcome is unknown.")


def _settle_doubts(client: Client, run: str, choice: str) -> bool:
    view = client.call("GET", path_of(run))
    doubts = [question for question in questions_of(client, view) if question["uncertain"]]
    for question in doubts:
        say(answer(client, view, question, choice))
    return bool(doubts)
