"""The flags of `intentd run` and `intentd compile`."""

from pathlib import Path
from typing import Annotated

import typer

from runtime.cli import runs
from runtime.cli.client import Client
from runtime.cli.options import Json
from runtime.home import Home


def run(
    file: Annotated[Path, typer.Argument(help="A workflow, as JSON or YAML.")],
    inputs: Annotated[list[str] | None, typer.Option("--input", metavar="K=V", help="Text; or K:=JSON.")] = None,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Approve its writes without being asked.")] = False,
    as_json: Json = False,
) -> None:
    """Run a workflow file to its end. Exits with 1 if it fails."""
    from runtime.cli.workflow_file import parse_inputs, read_workflow

    raise typer.Exit(runs.run_to_end(Client.current(), read_workflow(file), parse_inputs(inputs or []), as_json, yes))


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
