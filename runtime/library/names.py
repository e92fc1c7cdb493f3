"""What roles and intents may be called, and the nearest such name for what comes from outside Python."""

import re
import unicodedata
from hashlib import sha256

ROLE_NAME = re.compile(r"[a-z0-9][a-z0-9_-]{0,63}")
ANSWER_COMMAND = "answer"
"""Routing takes /answer itself, so no role may have that name."""
_LONGEST = 64  # what every model API takes as a tool's name


def intent_name(wanted: str, *, taken: bool = False) -> str:
    """The name itself if it can be used; otherwise the nearest that can, made unique by a digest."""
    usable = re.sub(r"[^A-Za-z0-9_.-]", "_", wanted)
    if usable == wanted and len(wanted) <= _LONGEST and not taken:
        return wanted
    return f"{usable[: _LONGEST - 7]}_{sha256(wanted.encode(errors='replace')).hexdigest()[:6]}"


def role_name(wanted: str) -> str:
    """Empty if nothing of it can be used."""
    unaccented = "".join(each for each in unicodedata.normalize("NFKD", wanted) if not unicodedata.combining(each))
    return re.sub(r"[^a-z0-9_-]+", "-", unaccented.lower()).strip("-_")[:_LONGEST]
