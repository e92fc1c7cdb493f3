"""Requests with their plans, to show a model. The last one reads nothing."""

import json

_PLANS = {
    "every Friday at 5pm, mail each agent their open tickets from t.csv": {
        "goal": "Mail open tickets",
        "sources": [
            {
                "name": "tickets",
                "read": "files.read_table",
                "settings": [{"name": "path", "value": "t.csv"}],
                "where": [{"field": "status", "op": "is", "value": "open"}],
            }
        ],
        "steps": [],
        "deliver": [{"to": "mail.send", "settings": [{"name": "to", "field": "agent email"}], "per": "group"}],
        "schedule": "every Friday at 5pm",
    },
    "average score by class in q.csv": {
        "goal": "Scores by class",
        "sources": [{"name": "q", "read": "files.read_table", "settings": [{"name": "path", "value": "q.csv"}]}],
        "steps": [{"name": "means", "do": "aggregate", "fields": ["score"], "by": ["class"], "options": ["average"]}],
    },
    "describe Rome and Oslo, then pick one": {
        "goal": "Pick a city",
        "steps": [
            {"name": "rome", "do": "write", "instruction": "Describe Rome."},
            {"name": "oslo", "do": "write", "instruction": "Describe Oslo."},
            {"name": "pick", "do": "write", "on": ["rome", "oslo"], "instruction": "Say which is nicer."},
        ],
    },
}
EXAMPLES = [f'"{request}":\n{json.dumps(plan, separators=(",", ":"))}' for request, plan in _PLANS.items()]
