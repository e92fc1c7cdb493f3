"""Stage 3: binds each grounded action to an exact intent type and its arguments."""

from collections.abc import Sequence
from typing import Any

from intents.compiler.actions import EARLIER, FILE_FORMATS, Action, Cell, Given, Phrase
from intents.compiler.conditions import is_since_last_run
from intents.compiler.ground import Grounded
from intents.compiler.making import is_figure
from intents.compiler.pairing import ONLY_MATCHED
from intents.compiler.program import Content, Input, Operation, Program, Use, Words
from intents.compiler.schemas import parameters_of, takes, takes_bytes
from intents.compiler.shapes import Shape
from intents.compiler.titles import reason_for, title_of
from intents.data.filters import Filter
from intents.schedules import BEGINNING_OF_TIME

_NEEDS = {"filter": "where", "sort": "by", "group": "by", "select": "fields", "limit": "limit"}


def formalise(grounded: Grounded) -> Program:
    plan, actions = grounded.job.plan, grounded.job.actions
    named = {each.found for each in grounded.findings if each.check == "field" and each.status != "dropped"}
    # A joined column is called "NAME (TABLE)" beside its namesake.
    named |= {name.rpartition(" (")[0].lower() for name in named if name.endswith(")")}
    operations = []
    for action in actions:
        readers = [each for each in actions if action.name in (*each.on, each.only_if)]
        if action.added and action.is_source and not readers:
            continue  # it was only there to be sampled
        own = _bound(action, grounded.shapes, named)
        common = {"title": title_of(action), "why": reason_for(action, readers), "content": {}}
        common |= {name: getattr(action, name) for name in ("name", "on", "per", "only_if", "delivers")}
        operations.append(Operation(**common | {"is_text": grounded.shapes[action.name].is_text} | own))
    return Program(name=plan.goal, operations=tuple(operations), inputs=inputs_of(actions), if_empty=plan.if_empty)


def inputs_of(actions: Sequence[Action]) -> tuple[Input, ...]:
    found: dict[str, Input] = {}
    for action in actions:
        for name, each in action.args.items():
            if isinstance(each, Given) and action.kind is not None:
                about = parameters_of(action.kind)[name].column.description
                purpose = (
                    f"read {action.label} from" if action.is_source and action.label else f"use for {action.kind.name}"
                )
                asked = "Who is it to go to" if name == "to" else f"Which {name.replace('_', ' ')} shall I {purpose}"
                found.setdefault(
                    each.name, Input(name=each.name, question=f"{asked}?" + (f" ({about})" if about else ""))
                )
        if action.verb == EARLIER:
            found[EARLIER] = Input(name=EARLIER, question="Which text shall I work on?")
        if any(is_since_last_run(each.value) for each in action.where):
            found["since"] = Input(name="since", question="Since when?", default=BEGINNING_OF_TIME)
    return tuple(found.values())


def _bound(action: Action, shapes: dict[str, Shape], named: set[str]) -> dict[str, Any]:
    shape = shapes[action.on[0]] if action.on else Shape()
    if action.verb == EARLIER:
        return {"args": {"text": Use(what="input", name=EARLIER)}}
    if action.asks_a_model:
        return _for_a_model(action, shapes[action.name]) | {"needs_rows": True, "into": action.names[0]}
    if action.verb == "open":
        first, *then = action.chain
        args = {name: Use(what="cell", name=name) for name in shape.names if name in parameters_of(first)}
        return {"intent": first.name, "args": args, "then": then[0].name if then else "", "drops_failures": True}
    if action.verb == "show":
        return _shown(action, shape) | {"needs_rows": True}
    if action.is_source:
        return _call(action, shape, shapes[action.name], named)
    if action.kind is not None:
        return _call(action, shape, shapes[action.name], named) | {"needs_rows": True, "into": action.label or "result"}
    return {"intent": f"data.{action.verb}", "args": _of_data_step(action, shape), "per": "all"}


def _for_a_model(action: Action, result: Shape) -> dict[str, Any]:
    if action.per == "item":
        own = Use(what="cell", name=action.part) if action.part else Use(what="row")
        material = {action.on[0]: own} | {name: Use(what="data", name=name) for name in action.on[1:]}
    else:
        material = {name: Use(what="data", name=name) for name in action.on}
    if action.role is not None:
        return {"role": action.role.name, "args": {"text": action.instruction or action.label, "data": material}}
    args: dict[str, Any] = {"instruction": action.instruction or ("" if action.verb != "write" else action.label)}
    if action.verb == "extract":
        args["fields"] = [{"name": name, "type": result.column(name).type} for name in action.names]
    if action.verb == "classify":
        args["labels"] = list(dict.fromkeys(action.options))
    if action.part and action.per == "all":
        args["only"] = action.part
    return {"intent": f"model.{action.verb}", "args": args | ({"data": material} if material else {})}


def _shown(action: Action, shape: Shape) -> dict[str, Any]:
    if action.format in FILE_FORMATS and not shape.is_text:
        args = {"name": Use(what="content", name="name"), "content": Use(what="content", name="data")}
        return {"intent": "chat.send_file", "args": args, "content": {"content": _content(action, shape, "bytes")}}
    return {
        "args": {"text": Use(what="content")},
        "content": {"text": _content(action, shape, "text", action.instruction)},
    }


def _call(action: Action, shape: Shape, result: Shape, named: set[str]) -> dict[str, Any]:
    kind = action.kind
    assert kind is not None
    args = {name: _argument(each) for name, each in action.args.items()} | action.ids
    if action.is_source:
        args |= {"where": _filters(action.where)} if action.where else {}
        args |= {"limit": action.limit} if action.limit and takes(kind, "limit") else {}
        wanted = [name for name in result.names if name in named] if result.is_known else sorted(named)
        if wanted and takes(kind, "fields") and "fields" not in args:
            args["fields"] = wanted
    content: dict[str, Content] = {}
    has_file = action.format in FILE_FORMATS and not shape.is_text and bool(action.on) and action.delivers
    if has_file and takes(kind, "attachments") and "attachments" not in args:
        content["attachments"] = _content(action, shape, "file")
        args["attachments"] = [{name: Use(what="content", name=name) for name in ("name", "data")}]
        args |= {action.content: args.get(action.content) or "See the attachment."} if action.content else {}
    elif action.content:
        takes_a = parameters_of(kind)[action.content].column
        if action.per == "item" and shape.written and not (action.fields or action.on[1:]) and takes_a.type != "list":
            return {"intent": kind.name, "args": args | {action.content: Use(what="cell", name=shape.written)}}
        form = "rows" if action.content == "rows" else "values" if takes_a.type == "list" else "text"
        form = "bytes" if has_file and takes_bytes(kind, action.content) else form
        is_json = takes_a.type == "any" and action.format in ("", "json") and not args.get(action.content)
        if is_json and not shape.is_text and len(action.on) == 1:
            form = "record" if action.per == "item" else "rows"
        content[action.content] = _content(action, shape, form, lead=args.get(action.content, ""))
        args[action.content] = Use(what="content", name="data" if form == "bytes" else "")
    return {"intent": kind.name, "args": args, "content": content}


def _content(action: Action, shape: Shape, form: Any, lead: Any = "") -> Content:
    is_text = form == "text"
    chosen = action.format if not is_text or action.format in ("list", "csv") else ""
    return Content(
        form=form,
        format=chosen or ("list" if action.per == "item" and not action.format else "table"),
        fields=action.fields or (() if action.per == "group" else shape.shown),
        names=action.names,
        by=action.by if is_text else (),
        lead=lead if isinstance(lead, str | Words) else "",
        shows_first=not action.only_addresses or bool(action.fields),
    )


def _argument(value: Any) -> Any:
    if isinstance(value, Phrase):
        return Words(parts=tuple(map(_argument, value.parts)))
    if isinstance(value, Given):
        return Use(what="input", name=value.name)
    return Use(what="cell", name=value.field) if isinstance(value, Cell) else value


def _filters(where: Sequence[Filter]) -> list[dict[str, Any]]:
    since = {"op": ">", "value": Use(what="input", name="since")}
    return [
        {
            "op": each.op,
            **each.model_dump(exclude_defaults=True),
            **(since if is_since_last_run(each.value) else {}),
        }
        for each in where
    ]


def _of_data_step(action: Action, shape: Shape) -> dict[str, Any]:
    if (needed := _NEEDS.get(action.verb)) and not getattr(action, needed):
        raise action.error("formalise", f"To {action.verb} it needs '{needed}'.")
    if action.verb == "pivot" and len(action.by) < 2:
        raise action.error("formalise", "A pivot needs two fields in 'by': one for its rows, and one for its columns.")
    first, *others = (Use(what="rows", name=name) for name in action.on)
    by, fields = list(action.by), list(action.fields)
    args: dict[str, Any] = {"rows": first}
    match action.verb:
        case "filter":
            args["where"] = _filters(action.where)
        case "sort":
            args |= {"by": by, "descending": bool(action.options)}
        case "limit":
            args["count"] = action.limit
        case "select":
            args["fields"] = fields
        case "group":
            args["by"] = by
        case "aggregate":
            made = zip(action.names, action.options, fields, strict=True)
            args |= {
                "by": by,
                "measures": [{"name": name, "function": f, "field": field or None} for name, f, field in made],
            }
        case "pivot":
            args |= {"by": by[:-1], "across": by[-1], "function": action.options[0], "field": fields[0] or None}
        case "compute":
            left, right = (float(each) if is_figure(each, shape) else each for each in fields)
            args |= {"name": action.label, "left": left, "op": action.options[0], "right": right}
        case "dedupe":
            args |= {"by": by} | ({"known": others[0], "known_by": list(action.other_by)} if others else {})
        case "join":
            args |= {"other": others[0], "by": by, "other_by": list(action.other_by), "label": action.on[1]}
            args["only_matched"] = any(each in ONLY_MATCHED for each in action.options)
        case "stack":
            args = {"tables": [first, *others]}
        case "period":
            args |= {"field": action.part, "unit": action.options[0]}
        case "dates":
            args |= {"field": action.part, "day_first": action.options == ("day",)}
        case _:
            args |= {"field": action.part} | (
                {"separator": action.options[0]} if action.verb == "split" and action.options else {}
            )
    return args
