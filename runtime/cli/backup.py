"""`intentd backup` and `restore`, and `intentd users` with its `export` and `erase`."""

from pathlib import Path
from typing import Annotated

import typer

from runtime.cli import channels
from runtime.cli.client import Client
from runtime.home import Home

users_app = typer.Typer(help="List and remove accounts; export or erase a user's data.", rich_markup_mode=None)
Name = Annotated[str, typer.Argument(help="A name of the API's, CHANNEL:ID, or an internal id.")]
Overwrite = Annotated[bool, typer.Option("--replace", help="Overwrite the file if it exists.")]


def backup(
    file: Annotated[Path | None, typer.Argument(help="Or a folder. By default intentd-DATE.tar.gz, here.")] = None,
    replace: Overwrite = False,
) -> None:
    """Write the store and the home's own files into one file. The daemon may be running."""
    from runtime.cli import backup_commands

    backup_commands.backup(Home.current(), file, replace)


def restore(
    file: Annotated[Path, typer.Argument(help="What `intentd backup` wrote.")],
    replace: Annotated[bool, typer.Option("--replace", help="Drop what is stored now, and overwrite files.")] = False,
    keep_expired: Annotated[
        bool, typer.Option("--keep-expired", help="Give all that expires the time it had left when it was saved.")
    ] = False,
) -> None:
    """Put a backup into this home and its store. No daemon or worker may be running."""
    from runtime.cli import backup_commands

    backup_commands.restore(Home.current(), file, replace, keep_expired)


@users_app.callback(invoke_without_command=True)
def _users(
    context: typer.Context,
    remove: Annotated[str, typer.Option(metavar="CHANNEL:ID", help="Shut this account out.")] = "",
) -> None:
    if context.invoked_subcommand is None:
        text = f"/users remove {remove}" if remove else "/users"
        raise typer.Exit(channels.command(Client(Home.current()), text, acts=bool(remove)))
    if remove:
        raise typer.BadParameter(f"it does not go with `{context.invoked_subcommand}`.", param_hint="--remove")


@users_app.command()
def export(
    name: Name,
    file: Annotated[Path | None, typer.Argument(help="Or a folder. By default intentd-NAME-DATE.zip, here.")] = None,
    replace: Overwrite = False,
) -> None:
    """Write all that belongs to one user into a zip of JSON and files."""
    from runtime.cli import backup_commands

    backup_commands.export(Home.current(), name, file, replace)


@users_app.command()
def erase(name: Name, yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask first.")] = False) -> None:
    """Stop one user's runs and schedules, and remove all that belongs to them."""
    from runtime.cli import backup_commands

    backup_commands.erase(Home.current(), name, yes)
