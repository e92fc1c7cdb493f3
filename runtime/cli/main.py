"""The commands and their flags. Each imports what it needs only when it runs."""

import gc
import sys
from io import TextIOWrapper
from pathlib import Path
from typing import Annotated, cast

import typer

from runtime.cli import (
    agents,
    backup,
    channels,
    console,
    lifecycle,
    messages,
    procedures,
    records,
    runs,
    service,
    setup_commands,
)
from runtime.cli.client import Client
from runtime.home import Home, SetupError

app = typer.Typer(
    help="A chat daemon that turns requests into intents, and loses nothing.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
runs_app = typer.Typer(help="List, show, cancel and retry runs.", rich_markup_mode=None)
app.add_typer(runs_app, name="runs")
channels_app = typer.Typer(help="Add chat channels, and see how they are.", rich_markup_mode=None)
app.add_typer(channels_app, name="channels")
new_app = typer.Typer(help="Start a new role.", no_args_is_help=True, rich_markup_mode=None)
app.add_typer(new_app, name="new")
app.add_typer(agents.app, name="agents")
app.add_typer(service.app, name="service")
app.add_typer(backup.users_app, name="users")
app.command()(setup_commands.init)
app.command()(setup_commands.doctor)
app.command()(procedures.procedure)
app.command()(backup.backup)
app.command()(backup.restore)

Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Conversation = Annotated[str, typer.Option("--conversation", "-c", help="Which conversation.")]


def _client() -> Client:
    return Client(Home.current())


@app.command()
def chat(conversation: Conversation = "default") -> None:
    """Chat in the terminal. Starts the daemon if none is running."""
    from runtime.cli.chat import open_chat

    open_chat(_client(), conversation)


@app.command("console")
def console_(
    user: Annotated[str | None, typer.Option(metavar="NAME", help="For a member: a name, or CHANNEL:ID.")] = None,
    no_browser: Annotated[bool, typer.Option("--no-browser", help="Only print the link.")] = False,
    sign_out: Annotated[bool, typer.Option("--sign-out", help="End their sessions in every browser instead.")] = False,
) -> None:
    """Open the web console, by a link that works once. Starts the daemon if none is running."""
    if sign_out:
        console.sign_out(_client(), user)
    else:
        console.sign_in(_client(), user, opens=not no_browser and user in (None, "owner"))


@app.command()
def send(
    text: Annotated[str, typer.Argument(help="The message, or - to read it from standard input.")],
    wait: Annotated[bool, typer.Option("--wait", help="Also wait for the runs that it starts.")] = False,
    conversation: Conversation = "default",
) -> None:
    """Send one message and print the reply."""
    raise typer.Exit(messages.send(_client(), sys.stdin.read() if text == "-" else text, conversation, wait))


@app.command()
def run(
    file: Annotated[Path, typer.Argument(help="A workflow, as JSON or YAML.")],
    inputs: Annotated[list[str] | None, typer.Option("--input", metavar="K=V", help="Text; or K:=JSON.")] = None,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Approve its writes without being asked.")] = False,
    as_json: Json = False,
) -> None:
    """Run a workflow file to its end. Exits with 1 if it fails."""
    from runtime.cli.workflow_file import parse_inputs, read_workflow

    raise typer.Exit(runs.run_to_end(_client(), read_workflow(file), parse_inputs(inputs or []), as_json, yes))


@app.command("compile")
def compile_(
    plan: Annotated[Path, typer.Argument(help="A plan, as JSON or YAML.")],
    inputs: Annotated[
        list[str] | None, typer.Option("--input", metavar="K=V", help="A value that it leaves out.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Print the workflow for a plan file, or its errors. Reads its sources, changes nothing, and needs no daemon."""
    from runtime.cli.plans import compile_file
    from runtime.cli.workflow_file import parse_inputs

    raise typer.Exit(compile_file(Home.current(), plan, parse_inputs(inputs or []), as_json))


@app.command("try")
def try_(
    text: Annotated[str, typer.Argument(help='A message, or - to read lines of {"text", "now"?, "tz"?}.')],
    now: Annotated[str | None, typer.Option(metavar="ISO", help="Pretend that it is this time.")] = None,
    tz: Annotated[str | None, typer.Option(metavar="ZONE", help="Pretend to be in this time zone.")] = None,
    no_model: Annotated[bool, typer.Option("--no-model", help="Make no model call.")] = False,
    as_json: Json = False,
) -> None:
    """Show the role, intents and reply for a message. Changes nothing, and needs no daemon."""
    from runtime.cli.trials import try_texts

    try_texts(Home.current(), text, now, tz, use_model=not no_model, as_json=as_json)


@new_app.command("role")
def new_role(name: Annotated[str, typer.Argument(help="Its /command: lower-case letters, digits, - and _.")]) -> None:
    """Write a working role and its test into the roles folder."""
    from runtime.cli import role_files

    role_files.new_role(Home.current(), name)


@app.command(context_settings={"allow_extra_args": True, "ignore_unknown_options": True})
def test(
    context: typer.Context,
    name: Annotated[str | None, typer.Argument(help="Only the tests of this role.")] = None,
) -> None:
    """Run the tests in the roles folder. Further options go to pytest."""
    from runtime.cli.role_files import run_tests

    run_tests(Home.current(), name, context.args)


@app.command()
def replay(
    role: Annotated[str, typer.Argument(help="The role's name.")],
    last: Annotated[int, typer.Option(min=1, metavar="N", help="How many of its latest turns.")] = 20,
    live: Annotated[bool, typer.Option("--live", help="Ask the model again, to try an edited prompt.")] = False,
    save: Annotated[str | None, typer.Option(metavar="TURN", help="Write this turn, or 'last', as a test.")] = None,
    as_json: Json = False,
) -> None:
    """Run recorded turns through a role as its file is now, and show what differs. Carries nothing out."""
    from runtime.cli.replay import replay_turns

    replay_turns(Home.current(), role.removeprefix("/").lower(), last, save, live=live, as_json=as_json)


@app.command()
def up(
    no_worker: Annotated[bool, typer.Option("--no-worker", help="Leave all work to `intentd worker`.")] = False,
    quiet: Annotated[bool, typer.Option("--quiet", help="Log to the log file only.")] = False,
) -> None:
    """Run the daemon in the foreground."""
    lifecycle.up(Home.current(), with_worker=not no_worker, echo=not quiet)


@app.command()
def worker(
    queue: Annotated[list[str] | None, typer.Option(metavar="NAME", help="Serve this queue too.")] = None,
    only: Annotated[bool, typer.Option("--only", help="Serve only the queues named.")] = False,
) -> None:
    """Run one more worker, on this or another machine."""
    lifecycle.worker(Home.current(), queue or [], only)


@app.command()
def status(as_json: Json = False) -> None:
    """Show the daemon's health. Exits with 1 if it is not running or cannot reach Redis."""
    raise typer.Exit(lifecycle.status(_client(), as_json))


@app.command()
def logs(
    lines: Annotated[int, typer.Option("--lines", "-n", min=0, help="How many of the last lines.")] = 200,
    follow: Annotated[bool, typer.Option("--follow", "-f", help="Keep printing new lines.")] = False,
) -> None:
    """Print the daemon's log."""
    lifecycle.logs(Home.current(), lines, follow)


@app.command()
def usage(days: Annotated[int, typer.Option(min=1, max=400)] = 30, as_json: Json = False) -> None:
    """Show what model calls have cost, by role, model and user."""
    records.usage(_client(), days, as_json)


@app.command()
def audit(
    words: Annotated[list[str] | None, typer.Argument(help="Only entries that hold all of these.")] = None,
    user: Annotated[str, typer.Option(metavar="NAME")] = "",
    intent: Annotated[str, typer.Option(metavar="TYPE", help="Such as mail.send, 'mail.*', model or approval.")] = "",
    role: Annotated[str, typer.Option(metavar="NAME")] = "",
    run: Annotated[str, typer.Option(metavar="ID")] = "",
    outcome: Annotated[str, typer.Option(metavar="WORD", help="Such as done, failed, denied or approved.")] = "",
    hours: Annotated[float | None, typer.Option(min=0, help="Only this far back.")] = None,
    limit: Annotated[int, typer.Option("--limit", "-n", min=1, max=10_000)] = 50,
    as_json: Json = False,
) -> None:
    """Search the record of every intent, decision and outcome."""
    filters = {"user": user, "intent": intent, "role": role, "run": run, "outcome": outcome.lower(), "hours": hours}
    records.audit(_client(), {"q": " ".join(words or ()), **filters, "limit": limit}, as_json)


@app.command()
def token() -> None:
    """Print the token for the HTTP API."""
    print(_client().address().token)


@app.command()
def down() -> None:
    """Stop the daemon and its embedded server."""
    lifecycle.down(Home.current())


@app.command()
def pair(
    code: Annotated[
        str, typer.Argument(help="A pairing code, or CHANNEL:ID. Without one, lists those that wait.")
    ] = "",
    owner: Annotated[bool, typer.Option("--owner", help="The account is your own.")] = False,
) -> None:
    """Let someone in who has written to the bot."""
    raise typer.Exit(channels.command(_client(), f"/pair {code} {'owner' if owner and code else ''}", acts=bool(code)))


@app.command()
def connect(
    name: Annotated[str, typer.Argument(help="The service. Without one, lists the connections.")] = "",
    user: Annotated[str, typer.Option(metavar="NAME", help="Whose it is: CHANNEL:ID, or an internal id.")] = "owner",
    shared: Annotated[bool, typer.Option("--shared", help="Let everyone use it, in group chats too.")] = False,
    given: Annotated[list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="Give a setting.")] = None,
    remove: Annotated[bool, typer.Option("--remove", help="Forget the connection.")] = False,
    as_json: Json = False,
) -> None:
    """Connect an account with mail, Google Sheets, HubSpot or another service. It is tried before it is saved."""
    from runtime.cli import connections

    if not name and (remove or given):
        raise SetupError("Name the service, as in `intentd connect sheets`.")
    if not name:
        connections.list_connections(_client(), as_json)
    elif remove:
        connections.remove(_client(), name.lower(), user, shared)
    else:
        connections.add(_client(), name.lower(), user, shared, given or [])


@channels_app.callback(invoke_without_command=True)
def _channels(context: typer.Context) -> None:
    if context.invoked_subcommand is None:
        channels.list_channels(_client())


@channels_app.command("add")
def add_channel(
    name: Annotated[str, typer.Argument(help="slack, telegram, discord, matrix, or one from a package.")],
    given: Annotated[list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="Give a setting.")] = None,
) -> None:
    """Walk through a channel's set-up, and try its token before saving it."""
    from runtime.cli.channel_setup import add

    add(Home.current(), name.lower(), given or [])


@channels_app.command()
def undelivered(
    retry: Annotated[bool, typer.Option("--retry", help="Send them all again.")] = False,
    clear: Annotated[bool, typer.Option("--clear", help="Drop them.")] = False,
    as_json: Json = False,
) -> None:
    """List the messages that a platform would not take."""
    channels.undelivered(_client(), "retry" if retry else "clear" if clear else None, as_json)


@runs_app.callback(invoke_without_command=True)
def _runs(context: typer.Context, as_json: Json = False) -> None:
    if context.invoked_subcommand is None:
        list_runs(as_json=as_json)


@runs_app.command("list")
def list_runs(limit: Annotated[int, typer.Option(min=1, max=1000)] = 20, as_json: Json = False) -> None:
    """List unfinished runs, then the latest ended ones."""
    runs.list_runs(_client(), limit, as_json)


@runs_app.command()
def show(run: str, as_json: Json = False) -> None:
    """Show a run's tasks as a tree, with timings."""
    runs.show(_client(), run, as_json)


@runs_app.command()
def cancel(run: str) -> None:
    """Interrupt a run's tasks, and start no more."""
    runs.cancel(_client(), run)


@runs_app.command()
def retry(run: str, wait: Annotated[bool, typer.Option("--wait", help="Wait for its end.")] = False) -> None:
    """Go on from the failed tasks, or retry a write whose outcome is unknown."""
    raise typer.Exit(runs.retry(_client(), run, wait))


@runs_app.command()
def pause(run: str) -> None:
    """Pause a semi-attended run between its tasks."""
    runs.steer(_client(), run, "pause")


@runs_app.command()
def resume(run: str) -> None:
    """Let a paused run go on."""
    runs.steer(_client(), run, "resume")


@runs_app.command()
def skip(run: str) -> None:
    """Skip a write whose outcome is unknown, and let the run go on."""
    runs.skip(_client(), run)


def main() -> None:
    gc.set_threshold(20_000, 20, 20)  # the default collects many times over during imports, or for one large graph
    cast(TextIOWrapper, sys.stdout).reconfigure(errors="replace")  # a ✓ must not crash an ASCII terminal
    try:
        app(prog_name="intentd")
    except SetupError as error:
        sys.exit(str(error))
    finally:
        gc.freeze()  # or Python walks every object several times on its way out


if __name__ == "__main__":
    main()
