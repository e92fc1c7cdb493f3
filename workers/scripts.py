"""The Lua in `lua/`, loaded into Redis as one library of functions.

Unlike a script, a library defines its helpers once rather than on every call. Its name holds a digest of
its source, so that two versions of intentd can share a server.
"""

from dataclasses import dataclass
from hashlib import sha256
from importlib.resources import files

LEASE_MS = 3000

_FILES = ("call", "hashes", "jobs", "owners", "claiming", "nodes", "graph", "claim", "commit", "renew", "ranking")
_BODY = "\n".join(
    [f"local LEASE = {LEASE_MS}", *((files("workers") / "lua" / f"{name}.lua").read_text("utf-8") for name in _FILES)]
)
_NAME = f"intentd_{sha256(_BODY.encode()).hexdigest()[:10]}"

LIBRARY = f"#!lua name={_NAME}\nlocal LIBRARY = '{_NAME}'\n{_BODY}"


@dataclass(frozen=True, eq=False)
class Script:
    function: str
    batch: int
    """How many requests one call may carry."""


CLAIM = Script(f"{_NAME}_claim", batch=1)
RENEW = Script(f"{_NAME}_renew", batch=1)
RANKED = Script(f"{_NAME}_ranked", batch=1)
SUBMIT = Script(f"{_NAME}_submit", batch=32)
"""Takes in new work, so a full server refuses it."""
RECORD = Script(f"{_NAME}_record", batch=64)
"""Records work that is already done, so a full server accepts it."""
RECORD_TASK = Script(f"{_NAME}_record_task", batch=24)
"""Small batches let Redis work on one while the worker prepares the next, and let a turn in between."""
