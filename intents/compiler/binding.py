"""Binds a plan's words to an intent type and its arguments, from the catalogue's names, aliases and schemas alone."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from pydantic import ValidationError
from pydantic_core import from_json

from intents.catalogue import Catalogue, IntentType, connector_of
from intents.compiler.actions import DATA_VERBS, FILE_FORMATS, Action, Cell, Given, Phrase, cells_in
from intents.compiler.matching import match_field, match_name
from intents.compiler.plan import Setting
from intents.compiler.schemas import Parameter, parameters_of, takes
from intents.data.columns import Column
from intents.destinations import is_named_in, names_a_destination
from intents.wording import suggest

_FOR_TEXT = ("body", "text", "content", "message", "items", "question")
_FOR_A_TITLE = ("subject", "title")
_PLACEHOLDER = re.compile(r"(?<![\\{])\$?\{\{? ?(?:item\.|row\.)?(\w[\w .-]{0,78}?) ?\}\}?")
_ONLY_DESCRIBED = re.compile(r"me|myself|(?:my|our) [\w ]+", re.IGNORECASE)


def intent_named(wanted: str, kinds: Iterable[IntentType]) -> IntentType | None:
    """By its name or an alias, in any spelling, or by its connector if that has only one such intent."""
    by_name = {name: kind for kind in kinds for name in (*kind.aliases, kind.name)}
    if found := wanted if wanted in by_name else match_name(wanted, by_name):
        return by_name[found]
    connector = match_name(wanted, {connector_of(name) for name in by_name})
    own = {kind for name, kind in by_name.items() if connector_of(name) == connector}
    return own.pop() if len(own) == 1 else None


def bound(action: Action, settings: Sequence[Setting], request: str | None, goal: str) -> Action:
    """With its arguments. `request` is None for a plan that a person wrote, whose every value is their own."""
    assert action.kind is not None
    parameters = parameters_of(action.kind)
    args: dict[str, Any] = {}
    for setting in settings:
        name = _parameter(action, setting.name, parameters, len(settings))
        if setting.field:
            args[name] = Cell(setting.field)
        elif setting.value.strip() and not _goes_without_saying(action, name, setting.value, request):
            args[name] = _value(action, name, setting.value, parameters[name].column, request)
    if action.kind.effect == "read" and takes(action.kind, "rows") and "rows" not in args:
        verb = action.kind.name.removeprefix("data.")
        remedy = f"Write 'do: {verb}'." if verb in DATA_VERBS else "Use it in a workflow file."
        raise action.error("formalise", f"A plan cannot hand a table to {action.kind.name}.", remedy)
    content = _content(action, parameters, args) if action.on and action.kind.effect != "read" else ""
    has_rows = action.per != "all" or (action.kind.effect == "read" and bool(action.on))
    for name, (_, required) in parameters.items():
        if name in args or name == content:
            continue
        if name in _FOR_A_TITLE and action.kind.effect != "read":
            args[name] = goal
        elif required:
            args[name] = Cell(name, is_a_guess=True) if has_rows else asked_for(action, name)
    message = _for_text(parameters) if action.delivers else ""
    action = replace(action, args=args, content=content, message=message)
    if content and not action.format:  # a file must hold what its name says
        endings = {str(each).lower().rpartition(".")[2] for name, each in args.items() if is_a_place(name)}
        action = replace(action, format=next((each for each in FILE_FORMATS if each in endings), ""))
    # A report with "{date}" in its title is still one report.
    is_one_report = action.delivers and bool(action.format or action.fields)
    wording = (*_FOR_A_TITLE, *([message] if is_one_report else []))
    differs = any(cells_in(each) for name, each in args.items() if not (name in wording and isinstance(each, Phrase)))
    return replace(action, per="item") if action.per == "all" and differs else action


def _goes_without_saying(action: Action, name: str, text: str, request: str | None) -> bool:
    """A place that only the model names is not asked about where the intent has its own way to choose."""
    assert action.kind is not None
    column, required = parameters_of(action.kind)[name]
    if required or request is None or not is_a_place(name) or _is_said(text, request):
        return False
    default = action.kind.schema["properties"][name].get("default")
    return column.has_all_values or text.casefold() == str(default).casefold()


def _value(action: Action, name: str, text: str, parameter: Column, request: str | None) -> Any:
    pieces = _PLACEHOLDER.split(text) if action.on and parameter.type != "record" else [text]
    parts = tuple(Cell(each) if index % 2 else each for index, each in enumerate(pieces) if each)
    if len(pieces) > 1 and len(parts) == 1:
        return parts[0]
    if len(pieces) > 1 and "://" in text and is_a_place(name):
        raise action.error("formalise", "A cell cannot be put inside a URL.", "Give the 'field' that holds each URL.")
    value = _typed(text, parameter)
    if request is not None and is_a_place(name):
        is_a_description = _ONLY_DESCRIBED.fullmatch(text.strip()) or not accepts(action, name, value)
        if is_a_description or not _is_said(value, request):
            return asked_for(action, name)
    return Phrase(parts) if len(pieces) > 1 else value


def accepts(action: Action, parameter: str, value: Any) -> bool:
    assert action.kind is not None
    try:
        action.kind.model.model_validate({parameter: value})
    except ValidationError as error:
        return not any(each["loc"][:1] == (parameter,) and each["type"] == "value_error" for each in error.errors())
    return True


def fixed_words(settings: Sequence[Setting]) -> str:
    return next((each.value for each in settings if each.name in _FOR_TEXT and not _PLACEHOLDER.search(each.value)), "")


def asked_for(action: Action, parameter: str) -> Given:
    return Given(f"{action.name}_{parameter}")


def _parameter(action: Action, wanted: str, parameters: dict[str, Parameter], given: int) -> str:
    if found := match_field(wanted, [each.column for each in parameters.values()]).sure:
        return found.name
    required = [name for name, each in parameters.items() if each.required and name not in _FOR_TEXT]
    if given == len(required) == 1 and is_a_place(wanted) and is_a_place(required[0]):
        return required[0]
    assert action.kind is not None
    raise action.error("formalise", f"{action.kind.name} has no setting '{wanted}'.", suggest(wanted, parameters))


def is_a_place(name: str) -> bool:
    return names_a_destination(name) or name.casefold().endswith(("sheet", "account", "_id"))


def _is_said(value: Any, request: str) -> bool:
    def said(text: str) -> bool:
        bare = text.strip().lstrip("#@")
        return is_named_in(bare, request) or (len(bare) >= 20 and bare in request)  # an id out of a pasted URL

    return all(said(str(each)) for each in (value if isinstance(value, list) else [value]))


def _typed(text: str, parameter: Column) -> Any:
    if parameter.type in ("list", "record", "number", "boolean"):
        with suppress(ValueError):
            value = from_json(text.lower() if parameter.type == "boolean" else text, allow_inf_nan=False)
            if isinstance(value, list) == (parameter.type == "list"):
                return value
    if parameter.type == "list":
        return [piece.strip() for piece in text.split(",") if piece.strip()]
    return match_name(text, parameter.values) or text


def _for_text(parameters: dict[str, Parameter]) -> str:
    return next((name for name in _FOR_TEXT if name in parameters), "")


def _content(action: Action, parameters: dict[str, Parameter], args: dict[str, Any]) -> str:
    assert action.kind is not None
    if takes(action.kind, "rows"):
        return "rows"
    if not (name := _for_text(parameters)):
        free = [each.column for name, each in parameters.items() if each.required and name not in args]
        texts = [each.name for each in free if each.type in ("text", "bytes") and not is_a_place(each.name)]
        return texts[0] if len(texts) == 1 and action.per == "all" else ""
    if name not in args:
        return name
    # Words of the plan's own stand alone for each row, so that nobody is sent their record by accident.
    adds_data = action.format or action.fields or action.per == "group" or len(action.on) > 1
    adds_data = adds_data or (action.per == "all" and not any(map(cells_in, args.values())))
    return name if isinstance(args[name], str | Phrase) and adds_data else ""


def reader_of(action: Action, catalogue: Catalogue) -> IntentType | None:
    """The read of the same connector that takes the same address, and so sees what this write adds to."""
    assert action.kind is not None
    places = {name for name, each in action.args.items() if is_a_place(name) and not isinstance(each, Cell)}
    for kind in catalogue.intents.values():
        if kind.effect == "read" and connector_of(kind.name) == connector_of(action.kind.name):
            required = {name for name, each in parameters_of(kind).items() if each.required}
            if required and required <= places and kind.output is not None and "rows" in kind.output.model_fields:
                return kind
    return None
