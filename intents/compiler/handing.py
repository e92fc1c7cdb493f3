"""Grounds a delivery, or a call for each row: who gets what, and that nobody gets another's rows."""

from dataclasses import replace
from typing import Any

from intents.compiler import pairing
from intents.compiler.actions import Action, Cell, Phrase, cells_in
from intents.compiler.binding import accepts, asked_for, is_a_place
from intents.compiler.matching import match_field, match_name
from intents.compiler.opening import way_to_bytes
from intents.compiler.preparing import with_inner_fields
from intents.compiler.schemas import takes, takes_bytes
from intents.compiler.walk import Walk

_THE_DATA = ("rows", "table", "data", "list", "items", "result", "results")
_ONE_PLACE = "all to one address"


class KeyNeeded(Exception):
    """A step that groups must go by these columns, as a delivery needs one more of them."""

    def __init__(self, step: str, by: tuple[str, ...]) -> None:
        self.step, self.by = step, by


def handed_on(walk: Walk, action: Action) -> Action:
    action = _with_the_data_in_place(walk, _addressees_first(walk, action))
    if action.format in ("xlsx", "json") and not _can_be_a_file(walk, action):
        walk.check.remark(f"⚠ The {action.place} is a text, as it cannot be a table in a {action.format.upper()} file.")
    if walk.first(action).is_text:
        return _of_a_text(action)
    action = _with_files(walk, _per_row_where_plain(walk, action))
    action = with_inner_fields(walk, action, [*action.fields, *action.by, *(each.field for each in action.cells)])
    action = _per_element(walk, action)
    shape, check = walk.first(action), walk.check
    args = {name: _argument(walk, action, name, each) for name, each in action.args.items()}
    fields = tuple(dict.fromkeys(check.wished(action, shape, action.fields).values()))
    by = tuple(_column(walk, action, name) for name in action.by)
    action = replace(action, args=args, by=by, fields=fields)
    if action.lands_in:
        action = pairing.landed(action, shape, walk.shapes[action.lands_in], check)
    if action.verb == "show" or (not action.cells and (action.content == "rows" or not action.delivers)):
        return replace(action, per="all")
    _check_kept_apart(walk, action)
    if action.per == "all" or not (action.per == "group" or by):
        return action
    if shape.written and shape.column("rows").format == "records":  # there is one text for each group already
        return replace(action, per="item", by=())
    if not (keys := tuple(dict.fromkeys([*by, *(each.field for each in action.cells)]))):
        raise action.error("ground", "It does not say what to group by.", "Give 'by'.")
    action = replace(action, fields=action.fields or shape.shown)
    return replace(walk.before(action, "group", "Each group gets only its own rows.", by=keys), per="group", by=())


def _addressees_first(walk: Walk, action: Action) -> Action:
    """Of a text and a table, it is the table that says where each message goes."""
    on = tuple(sorted(action.on, key=lambda name: walk.shapes[name].is_text))
    return replace(action, on=on, only_addresses=True) if action.cells and on[0] != action.on[0] else action


def _with_the_data_in_place(walk: Walk, action: Action) -> Action:
    """A message such as "Here it is: {summary}" names the result itself, which then follows its other words."""
    shape, given = walk.first(action), action.args.get(action.message)
    results = [*_THE_DATA, *(walk.actions[each].label for name in action.on for each in walk.ancestry(name))]

    def is_the_data(part: str | Cell) -> bool:
        if not isinstance(part, Cell) or match_field(part.field, shape.columns).sure or shape.known_as(part.field):
            return False
        return (shape.is_text and isinstance(given, Cell)) or match_name(part.field, results) is not None

    parts = given.parts if isinstance(given, Phrase) else (given,) if isinstance(given, Cell) else ()
    if len(kept := tuple(each for each in parts if not is_the_data(each))) == len(parts):
        return action
    lead = Phrase(kept) if cells_in(Phrase(kept)) else "".join(map(str, kept)).strip()
    others = [walk.actions[name].label for name in action.on[1:]]
    if all(match_name(each.field, others) for each in cells_in(given) if each not in kept):
        action = replace(action, only_addresses=True)
    action = replace(action, args=action.args | {action.message: lead}, content=action.message)
    return action if action.cells or action.per == "group" else replace(action, per="all")


def _can_be_a_file(walk: Walk, action: Action) -> bool:
    kind, content = action.kind, action.content
    takes_one = kind is None or content in ("", "rows") or takes(kind, "attachments") or takes_bytes(kind, content)
    return takes_one and not walk.first(action).is_text


def _per_row_where_plain(walk: Walk, action: Action) -> Action:
    if action.per != "all":
        return action
    if action.cells:
        if any(each.verb == "aggregate" and not each.by for each in walk.line_of(action.on[0])):
            return replace(action, per="item")
        cause = f"It is sent once, so it has no row to take '{action.cells[0].field}' from."
        raise action.error("ground", cause, "Use plain words, or give 'per'.")
    is_improvised = action.content not in ("", "rows", action.message)
    if is_improvised and match_field(action.content, walk.first(action).columns).sure:  # `sku` takes no whole table
        return replace(action, args=action.args | {action.content: Cell(action.content)}, content="", per="item")
    return action


def _per_element(walk: Walk, action: Action) -> Action:
    """A read that takes one attachment is not given a mail's list of them."""
    lists = {
        each.name: {part.name for part in each.parts} for each in walk.first(action).columns if each.format == "records"
    }
    for name, given in action.args.items():
        if isinstance(given, Cell) and name in lists.get(holder := match_name(given.field, lists) or "", ()):
            action = walk.before(action, "flatten", f"Each of the {holder} is taken by itself.", part=holder)
            return replace(action, args=action.args | {name: Cell(name)})
    return action


def _with_files(walk: Walk, action: Action) -> Action:
    """To save an attachment is to save its bytes, and not its description."""
    kind, content = action.kind, action.content
    if not (kind and content and takes_bytes(kind, content)) or action.per != "item" or action.format or action.fields:
        return action
    action = with_inner_fields(walk, action, [each.field for each in action.cells], flattens=True)
    if walk.first(action).written or not (way := way_to_bytes(walk.first(action), walk.catalogue)):
        return action
    action = walk.before(action, "open", "Each file must be fetched first.", chain=way[:1], per="item")
    return replace(action, args=action.args | {content: Cell(way[1])}, content="")


def _of_a_text(action: Action) -> Action:
    if action.content == "rows":
        raise action.needs_a_table(action.on[0])
    guessed = [name for name, each in action.args.items() if isinstance(each, Cell) and each.is_a_guess]
    args = action.args | {name: asked_for(action, name) for name in guessed}
    return replace(action, args=args, fields=(), by=(), per="all")


def _argument(walk: Walk, action: Action, parameter: str, given: Any) -> Any:
    if isinstance(given, Phrase):
        return Phrase(
            tuple(Cell(_column(walk, action, each.field)) if isinstance(each, Cell) else each for each in given.parts)
        )
    if not isinstance(given, Cell):
        return given
    if given.is_a_guess:
        return _guessed(walk, action, parameter)
    return Cell(_acceptable(walk, action, parameter, _column(walk, action, given.field)))


def _column(walk: Walk, action: Action, wanted: str) -> str:
    shape = walk.first(action)
    if shape.is_known and not (match_field(wanted, shape.columns).sure or shape.known_as(wanted)):
        line = [each for each in walk.line_of(action.on[0]) if each.verb in ("aggregate", "group", "pivot")][:1]
        for step in line:
            found = match_field(wanted, walk.first(step).columns).sure
            if found and step.by and found.name not in step.by:
                asker = next((each for each in walk.actions.values() if step.added and step.name in each.on), step)
                raise KeyNeeded(asker.name, (found.name, *step.by))
    return walk.check.needed(action, shape, wanted)


def _guessed(walk: Walk, action: Action, parameter: str) -> Any:
    """That a table has addresses does not show that the user meant to write to them."""
    shape = walk.first(action)
    if not (action.delivers and is_a_place(parameter)):
        is_there = match_field(parameter, shape.columns).sure
        return Cell(walk.check.needed(action, shape, parameter)) if is_there else asked_for(action, parameter)
    wanted = "email" if parameter in ("to", "recipient") else parameter
    if not (found := match_field(wanted, shape.columns).sure):
        return asked_for(action, parameter)
    choices = {f"each to its {found.name}": found.name, _ONE_PLACE: _ONE_PLACE}
    remedy = f"Give '{parameter}' a 'value', or the 'field' {found.name}."
    about = f"{walk.job.plan.goal} {parameter}"
    answer = walk.check.settled(action, "recipient", shape, about, "Where are these to go?", choices, remedy=remedy)
    return asked_for(action, parameter) if answer == _ONE_PLACE else Cell(answer)


def _acceptable(walk: Walk, action: Action, parameter: str, name: str) -> str:
    """A column of names cannot be mailed to, but the one with their addresses can."""
    shape = walk.first(action)

    def fits(column: str) -> bool:
        return any(accepts(action, parameter, each) for each in list(shape.column(column).values)[:20])

    if is_a_place(parameter) and (bare := match_name(f"{name} address", shape.names)):
        return bare  # an approval of "Al <al@example.com>" would be asked for again, of the address alone
    if not (is_a_place(parameter) and shape.column(name).values) or fits(name):
        return name
    others = tuple(each for each in shape.columns if fits(each.name))
    if not others:
        cause = (
            f"'{name}' holds such as '{next(iter(shape.column(name).values))}', which will not do for '{parameter}'."
        )
        raise action.error("ground", cause, "No other column will either. Name a table that has the addresses.")
    return walk.check.needed(action, replace(shape, columns=others), f"{name} {others[0].type}")


def _check_kept_apart(walk: Walk, action: Action) -> None:
    if any(is_a_place(name) and cells_in(each) for name, each in action.args.items()):
        own = walk.ancestry(action.on[0])
        if shared := next((name for name in action.on[1:] if own & walk.ancestry(name)), None):
            cause = f"Everyone would be sent all of '{shared}', which is made from the others' rows too."
            raise action.error("ground", cause, "Join it to the rows first, or deliver it by itself.")
