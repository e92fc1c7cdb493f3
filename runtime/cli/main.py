"""The `intentd` command. Every module named here loads at each start, so a command imports anything heavy itself."""

import gc
import sys
from io import TextIOWrapper
from typing import Annotated, cast

import typer

from runtime.cli import (
    agents,
    backup_commands,
    channels,
    console,
    inspecting,
    lifecycle,
    messages,
    procedures,
    records,
    role_commands,
    runs,
    service,
    setup_commands,
    users,
    workflow_commands,
)
from runtime.home import SetupError

app = typer.Typer(
    help="A chat daemon that turns requests into intents, and loses nothing.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)


def _print_version(is_wanted: bool) -> None:
    if is_wanted:
        from importlib.metadata import version

        print(f"intentd {version('intentd')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    pass


# In the order of the help.
app.command()(setup_commands.init)
app.command()(messages.chat)
app.command()(messages.send)
app.command()(console.console)
app.command()(workflow_commands.run)
app.command("compile")(workflow_commands.compile_)
app.command()(procedures.procedure)
app.command("try")(role_commands.try_)
app.command(context_settings={"allow_extra_args": True, "ignore_unknown_options": True})(role_commands.test)
app.command()(role_commands.replay)
app.command()(setup_commands.connect)
app.command()(users.pair)
app.command()(lifecycle.up)
app.command()(lifecycle.worker)
app.command()(lifecycle.down)
app.command()(inspecting.status)
app.command()(setup_commands.doctor)
app.command()(inspecting.logs)
app.command()(inspecting.token)
app.command()(records.usage)
app.command()(records.audit)
app.command()(backup_commands.backup)
app.command()(backup_commands.restore)
app.add_typer(role_commands.new_app, name="new")
app.add_typer(runs.app, name="runs")
app.add_typer(agents.app, name="agents")
app.add_typer(channels.app, name="channels")
app.add_typer(users.app, name="users")
app.add_typer(service.app, name="service")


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
