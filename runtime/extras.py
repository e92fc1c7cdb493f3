"""What to tell someone whose installation lacks an optional package."""

import shlex
import sys


def missing(what: str, error: ModuleNotFoundError, extra: str | None) -> str:
    """The command holds however intentd was installed, as pip finds the extra in the copy that is there."""
    command = shlex.join([sys.executable, "-m", "pip", "install", f"intentd[{extra}]"])
    return f"{what} needs the package {error.name}, which is not installed." + (f" Run: {command}" if extra else "")
