"""What several commands declare alike."""

from typing import Annotated

import typer

Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Conversation = Annotated[str, typer.Option("--conversation", "-c", help="Which conversation.")]
Given = Annotated[list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="Give a setting.")]
Overwrite = Annotated[bool, typer.Option("--replace", help="Overwrite the file if it exists.")]


def group(summary: str, *, no_args_is_help: bool = False) -> typer.Typer:
    """Its help is plain text, as importing rich would slow every command's start."""
    return typer.Typer(help=summary, no_args_is_help=no_args_is_help, rich_markup_mode=None)
