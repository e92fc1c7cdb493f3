"""Requests with their plans, to show a model."""

import json
from typing import Any


def _shown(request: str, goal: str, **plan: Any) -> tuple[str, str]:
    return request, json.dumps({"goal": goal, **plan}, separators=(",", ":"))


def _table(name: str, **more: Any) -> list[dict[str, Any]]:
    return [{"name": name, "read": "files.read_table", "settings": [{"name": "path", "value": f"{name}.csv"}], **more}]


_DELIVERING = _shown(
    "every Friday at 5pm, mail each agent their open tickets from t.csv",
    "Mail open tickets",
    sources=_table("t", where=[{"field": "status", "op": "is", "value": "open"}]),
    steps=[],
    deliver=[{"to": "mail.send", "settings": [{"name": "to", "field": "agent email"}], "per": "group"}],
    schedule="every Friday at 5pm",
)
_AVERAGING = _shown(
    "average score by class in q.csv",
    "Scores by class",
    sources=_table("q"),
    steps=[{"name": "means", "do": "aggregate", "fields": ["score"], "by": ["class"], "options": ["average"]}],
)
_RANKING = _shown(
    "the 5 oldest trees in park.csv",
    "Oldest trees",
    sources=_table("park"),
    steps=[{"name": "oldest", "do": "sort", "by": ["age"], "options": ["descending"], "limit": 5}],
)
_FILTERING = _shown(
    "which cars in fleet.csv have over 4 seats?",
    "Large cars",
    sources=_table("fleet", where=[{"field": "seats", "op": ">", "value": "4"}]),
    steps=[],
)
_MATCHING = _shown(
    "list the books in shelf.csv whose language is Dutch",
    "Dutch books",
    sources=_table("shelf", where=[{"field": "language", "op": "is", "value": "Dutch"}]),
    steps=[],
)
_SELECTING = _shown(
    "give me the dish and price of everything in menu.csv",
    "Dishes and prices",
    sources=_table("menu"),
    steps=[{"name": "shown", "do": "select", "fields": ["dish", "price"]}],
)
_WRITING = _shown(
    "describe Rome and Oslo, then pick one",
    "Pick a city",
    steps=[
        {"name": "rome", "do": "write", "instruction": "Describe Rome."},
        {"name": "oslo", "do": "write", "instruction": "Describe Oslo."},
        {"name": "pick", "do": "write", "on": ["rome", "oslo"], "instruction": "Say which is nicer."},
    ],
)

FOR_ANYTHING = [_DELIVERING, _AVERAGING, _WRITING]
FOR_WRITING = [_WRITING]
FOR_TABLES = [_SELECTING, _RANKING, _AVERAGING, _FILTERING, _MATCHING]
