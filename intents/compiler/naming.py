"""Makes names that are fit to be tasks' ids."""

import re
from collections.abc import Container, Iterable

from intents.workflow import INPUT


def fresh_name(wanted: str, taken: Container[str] = ()) -> str:
    stem = name = "_".join(re.findall(r"[a-z0-9]+", wanted.lower()))[:40] or "step"
    number = 1
    while name in taken or name in (INPUT, "item"):
        number += 1
        name = f"{stem}_{number}"
    return name


class Names:
    """Gives out no name twice."""

    def __init__(self, taken: Iterable[str]) -> None:
        self._taken = set(taken)

    def claim(self, wanted: str) -> str:
        self._taken.add(name := fresh_name(wanted, self._taken))
        return name
