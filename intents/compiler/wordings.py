"""Other ways to word a step, each of which has only one meaning."""

import re
from collections.abc import Collection

from intents.compiler.actions import RESHAPING_VERBS
from intents.compiler.matching import match_name
from intents.compiler.plan import Step


def as_meant(step: Step, verb: str, results: Collection[str], has_one_table: bool) -> Step:
    """`results` are the names that its `on` may have. With `has_one_table`, only one result is yet to be used."""
    if step.on and not any(match_name(name, results) for name in step.on):
        step = _on_columns(step, verb, has_one_table)
    own = {"fields": tuple(each for each in step.fields if each != "*")}  # as in SQL's count(*)
    if verb == "aggregate":
        own["options"] = tuple(word for each in step.options for word in _functions_in(each))
    if verb == "pivot":
        own["fields"] = tuple(each for each in own["fields"] if each not in step.by) or own["fields"]
    if verb == "compute" and len(step.fields) == len(step.by) == 1:  # "divide the amount by the units"
        own = {"fields": (*step.fields, *step.by), "by": ()}
    return step.model_copy(update=own)


def _functions_in(option: str) -> list[str]:
    """Two for "min and max", but not for "count distinct"."""
    words = [word for word in re.findall(r"\w+", option.lower()) if word != "and"]
    return words if words and set(words) <= {"min", "max", "sum", "average"} else [option]


def _on_columns(step: Step, verb: str, has_one_table: bool) -> Step:
    """As in "join on email". Among several tables, only a join leaves no doubt of which are meant."""
    if not (has_one_table or verb == "join"):
        return step
    if verb in ("join", "dedupe", "sort") and step.by in ((), step.on):
        return step.model_copy(update={"on": (), "by": step.on})
    if verb == "filter" and set(step.on) <= {each.field for each in step.where}:
        return step.model_copy(update={"on": ()})
    if verb in (*RESHAPING_VERBS, "classify") and len(step.on) == 1 and step.part in ("", step.on[0]):
        return step.model_copy(update={"on": (), "part": step.on[0]})
    return step
