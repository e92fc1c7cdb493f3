"""What a check has found, for `intentd doctor` and the daemon's warnings."""

from typing import Literal

from intents.base import Value


class Finding(Value):
    check: str
    level: Literal["ok", "note", "fault"]
    text: str
    """A fault's text ends with its fix."""


def ok(check: str, text: str) -> Finding:
    return Finding(check=check, level="ok", text=text)


def note(check: str, text: str) -> Finding:
    return Finding(check=check, level="note", text=text)


def fault(check: str, text: str, fix: str = "") -> Finding:
    stop = "" if text.rstrip().endswith((".", "?", "!")) or not fix else "."
    return Finding(check=check, level="fault", text=f"{text.rstrip()}{stop} {fix}".rstrip())
