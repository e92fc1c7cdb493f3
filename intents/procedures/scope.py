"""What one step of a procedure can refer to, and what its recording is filed under."""

from collections.abc import Mapping
from hashlib import sha256

from intents.procedures.definition import Procedure
from intents.procedures.placeholders import filled
from intents.procedures.results import Phase
from intents.references import as_text


def data_at(procedure: Procedure, place: int, built_in: Mapping[str, str], kept: Mapping[str, str]) -> dict[str, str]:
    """The data of the procedure and of its steps so far. Of two values with one name, the later stands."""
    data = {**built_in, "url": procedure.url.rstrip("/")}
    declared = {name for each in procedure.placed for name in each.step.keep}
    for given, keeps in [
        (procedure.data, {}),
        *((each.step.data, each.step.keep) for each in procedure.placed[: place + 1]),
    ]:
        for name, template in given.items():
            data[name] = filled(template, data)
        data |= {name: kept[name] for name in keeps if name in kept}
    return data | {name: value for name, value in kept.items() if name not in declared and name not in data}


def recording_key(procedure: Procedure, place: int, phase: Phase) -> str:
    """It changes with the step's words and with any data that it can see, and not with the steps around it."""
    steps = [each.step for each in procedure.placed[: place + 1]]
    step = steps[-1]
    words = step.action if phase == "action" else step.expect
    twins = sum((each.action if phase == "action" else each.expect) == words for each in steps)
    data = [procedure.data, *(each.data for each in steps if each.data)]
    return sha256(as_text([phase, words, twins, step.keep, data]).encode(errors="replace")).hexdigest()[:20]
