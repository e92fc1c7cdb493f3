"""`intentd doctor`."""

import asyncio
import os
import sys
from contextlib import redirect_stdout
from typing import NoReturn

from intents.wording import count, one_line
from runtime import logs
from runtime.cli.terminal import say, say_json
from runtime.doctor.examination import examine
from runtime.guards.secrecy import without_secrets
from runtime.home import Home

_MARKS = {"ok": "ok", "note": "note", "fault": "FAULT"}


def report(home: Home, as_json: bool) -> NoReturn:
    logs.configure("critical")
    with redirect_stdout(sys.stderr):  # what a role prints must not end up among the results
        found = asyncio.new_event_loop().run_until_complete(examine(home))
    found = [each.model_copy(update={"text": one_line(without_secrets(each.text), 1500)}) for each in found]
    faults = sum(each.level == "fault" for each in found)
    if as_json:
        say_json({"faults": faults, "findings": [each.model_dump() for each in found]})
    else:
        for each in found:
            say(f"{_MARKS[each.level]:<6}{each.check:<11}{each.text}")
        say(f"\n{count(faults, 'fault')}." if faults else "\nNo faults.")
    os._exit(1 if faults else 0)  # a usual exit would wait for a thread that is stuck in a role file
