"""The flags of `intentd try`, `new role`, `test` and `replay`."""

from typing import Annotated

import typer

from runtime.cli.options import Json, group
from runtime.home import Home

new_app = group("Start a new role.", no_args_is_help=True)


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


def test(
    context: typer.Context,
    name: Annotated[str | None, typer.Argument(help="Only the tests of this role.")] = None,
) -> None:
    """Run the tests in the roles folder. Further options go to pytest."""
    from runtime.cli.role_files import run_tests

    run_tests(Home.current(), name, context.args)


def replay(
    role: Annotated[str, typer.Argument(help="The role's name.")],
    last: Annotated[int, typer.Option(min=1, metavar="N", help="How many of its latest turns.")] = 20,
    live: Annotated[bool, typer.Option("--live", help="Ask the model again, to try an edited prompt.")] = False,
    save: Annotated[str | None, typer.Option(metavar="TURN", help="Write this turn, or 'last', as a test.")] = None,
    as_json: Json = False,
) -> None:
    """Show what an edited role would do with recorded turns. Carries nothing out."""
    from runtime.cli.replay import replay_turns

    replay_turns(Home.current(), role.removeprefix("/").lower(), last, save, live=live, as_json=as_json)
