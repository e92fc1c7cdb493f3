"""The flags of `intentd backup` and `intentd restore`."""

from pathlib import Path
from typing import Annotated

import typer

from runtime.cli.options import Overwrite
from runtime.home import Home


def backup(
    file: Annotated[Path | None, typer.Argument(help="Or a folder. By default intentd-DATE.tar.gz, here.")] = None,
    replace: Overwrite = False,
) -> None:
    """Write the store and the home's own files into one file. The daemon may be running."""
    from runtime.cli import backup

    backup.backup(Home.current(), file, replace)


def restore(
    file: Annotated[Path, typer.Argument(help="What `intentd backup` wrote.")],
    replace: Annotated[bool, typer.Option("--replace", help="Drop what is stored now, and overwrite files.")] = False,
    keep_expired: Annotated[
        bool, typer.Option("--keep-expired", help="Give all that expires the time it had left when it was saved.")
    ] = False,
) -> None:
    """Put a backup into this home and its store. No daemon or worker may be running."""
    from runtime.cli import backup

    backup.restore(Home.current(), file, replace, keep_expired)
