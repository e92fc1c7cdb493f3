"""The columns that a step makes: their names and their types."""

import re
from dataclasses import replace
from typing import get_args

from intents.compiler.actions import Action
from intents.compiler.checking import Checker
from intents.compiler.matching import match_name
from intents.compiler.shapes import Shape, type_by_name
from intents.data.columns import Column, ColumnType
from intents.data.steps import Function
from intents.wording import suggest

_FUNCTIONS = {name: name for name in get_args(Function)} | {"total": "sum", "mean": "average", "avg": "average"}
_FUNCTIONS |= {"minimum": "min", "maximum": "max", "lowest": "min", "highest": "max", "unique": "distinct"}
_OPERATORS = {"+": "+", "-": "-", "*": "*", "/": "/", "add": "+", "plus": "+", "subtract": "-", "minus": "-"}
_OPERATORS |= {"multiply": "*", "times": "*", "x": "*", "divide": "/"}
_FIGURE = re.compile(r"-?[0-9]{1,15}(?:\.[0-9]{1,15})?")


def columns_made(action: Action, shape: Shape, check: Checker) -> tuple[Action, list[Column]]:
    """The action gets their `names`."""
    own = action.fields[0] if action.fields else action.label
    match action.verb:
        case "extract":
            if not action.fields:
                raise action.error("ground", "It does not say what to extract.", "Give its 'fields'.")
            made = [
                Column(name=name, type=(each.type if (each := check.assumed(name)) else "") or type_by_name(name))
                for name in dict.fromkeys(action.fields)
            ]
        case "classify":
            if len(labels := dict.fromkeys(action.options, "")) < 2:
                raise action.error("ground", "It needs at least two labels.", "Give them as 'options'.")
            made = [
                Column(
                    name=_unless_read(own, action, shape),
                    description=f"{action.label} label",
                    type="text",
                    values=labels,
                    has_all_values=True,
                )
            ]
        case "write" | "role":
            made = [Column(name=_unless_read(own, action, shape), type="text")]
        case "aggregate" | "pivot":
            action, made = _measures(action, shape, check)
        case "compute":
            action, made = _computed(action, shape, check), [Column(name=action.label, type="number")]
        case _:
            return action, []
    return replace(action, names=tuple(each.name for each in made)), made


def _unless_read(name: str, action: Action, shape: Shape) -> str:
    """A field that the table has already was named as what to read, and must not be written over."""
    return next(
        each
        for each in (name, action.label, f"{action.label} ({action.verb})")
        if not match_name(each, shape.names) or "(" in each
    )


def _measures(action: Action, shape: Shape, check: Checker) -> tuple[Action, list[Column]]:
    """Afterwards each of its `options` goes with the one of its `fields` in the same place. A count has none."""
    functions = []
    for word in action.options or (["sum"] if action.fields else ["count"]):
        if (found := match_name(word, _FUNCTIONS)) is None:
            raise action.error("ground", f"'{word}' cannot be worked out.", suggest(word, get_args(Function)))
        functions.append(_FUNCTIONS[found])
    pairs: dict[tuple[str, str], None] = {}
    for function in functions:
        if function != "count" and not action.fields:
            raise action.error("ground", f"It does not say what to take the {function} of.", "Give its 'fields'.")
        kind: ColumnType = "number" if function in ("sum", "average") else "any"
        fields = [""] if function == "count" else [check.needed(action, shape, name, kind) for name in action.fields]
        pairs |= {(function, field): None for field in fields}
    made = []
    for function, field in pairs:
        is_alone = sum(each == field for _, each in pairs) == 1 and field not in action.by
        name = "count" if not field else field if is_alone and function == "sum" else f"{function} {field}"
        about = f"total {field}" if function == "sum" else "number" if not field else f"{function} of {field}"
        made.append(Column(name=name, description=about, type="any" if function in ("min", "max") else "number"))
    return replace(action, options=tuple(each for each, _ in pairs), fields=tuple(each for _, each in pairs)), made


def _computed(action: Action, shape: Shape, check: Checker) -> Action:
    operator = _OPERATORS.get(action.options[0].strip().lower()) if action.options else None
    if len(action.fields) != 2 or operator is None:
        raise action.error("ground", "It needs two 'fields' or numbers, and one of + - * / in 'options'.")
    fields = [each if is_figure(each, shape) else check.needed(action, shape, each, "number") for each in action.fields]
    return replace(action, fields=tuple(fields), options=(operator,))


def is_figure(word: str, shape: Shape) -> bool:
    return _FIGURE.fullmatch(word) is not None and word not in shape.names
