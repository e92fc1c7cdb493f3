"""What each action's result looks like, worked out before anything runs."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

from intents.catalogue import connector_of
from intents.compiler.actions import Action
from intents.compiler.matching import match_name
from intents.compiler.schemas import output_of
from intents.data.cells import loose_name
from intents.data.columns import Column, ColumnType

_FOR_A_LABEL = ("label", "category", "class", "classification", "sentiment", "type", "result")
_NAMED_TYPES: dict[ColumnType, str] = {
    "date": r"\bdate\b|\b(?:deadline|birthday)$",
    "number": r"\b(?:amount|total|subtotal|price|cost|tax|vat|quantity|count|score|rating|age|sum|balance)$",
}


@dataclass(frozen=True, kw_only=True)
class Shape:
    is_text: bool = False
    columns: tuple[Column, ...] = ()
    is_known: bool = True
    """Whether it can have no other columns than these."""
    shown: tuple[str, ...] = ()
    """What a delivery shows unless it names fields. None means all."""
    written: str = ""
    """The column that a model last wrote for each row."""
    connector: str = ""
    other_names: dict[str, str] = field(default_factory=dict)
    """What a plan, which is never told how the columns that its steps make are named, may call them."""
    in_some: frozenset[str] = frozenset()
    """The columns that only some of the tables had which were put together."""

    @property
    def names(self) -> list[str]:
        return [each.name for each in self.columns]

    def known_as(self, wanted: str) -> str | None:
        name = match_name(wanted, self.other_names)
        return self.other_names[name] if name and self.column(self.other_names[name]) in self.columns else None

    def column(self, name: str) -> Column:
        return next((each for each in self.columns if each.name == name), Column(name=name))

    def plus(self, columns: Iterable[Column], is_known: bool = True) -> "Shape":
        new = {each.name: each for each in columns}
        every = {each.name: each for each in self.columns} | new
        shown = tuple(dict.fromkeys([*self.shown, *new])) if self.shown else ()
        return replace(self, columns=tuple(every.values()), is_known=self.is_known and is_known, shown=shown)

    def without(self, name: str) -> "Shape":
        columns = tuple(each for each in self.columns if each.name != name)
        return replace(self, columns=columns, shown=tuple(each for each in self.shown if each != name))


TEXT = Shape(is_text=True)


def type_by_name(name: str) -> ColumnType:
    words = re.sub(r"[\W_]+", " ", name.lower()).strip()
    return next((kind for kind, pattern in _NAMED_TYPES.items() if re.search(pattern, words)), "text")


def result_of(action: Action, inputs: Sequence[Shape], made: Sequence[Column] = ()) -> Shape:
    """`made` are the columns that it adds or, for a source, those found in its sample."""
    first = inputs[0] if inputs else Shape()
    keys = tuple(first.column(name) for name in action.by)
    match action.verb:
        case "earlier" | "show":
            return TEXT
        case "call" | "role" | "open":
            return _of_call(action, first, made)
        case "write":
            return replace(first.plus(made), written=made[0].name) if action.per == "item" else TEXT
        case "extract" | "classify" if action.per == "item":
            grown = first.plus(made)
            if action.verb == "extract":
                return replace(grown, shown=tuple(each.name for each in made))
            names = dict.fromkeys((action.label, *_FOR_A_LABEL), made[0].name)
            return replace(grown, other_names=first.other_names | names)
        case "extract" | "classify":
            return Shape(columns=tuple(made))
        case "select":
            return Shape(columns=tuple(first.column(name) for name in action.fields), connector=first.connector)
        case "group":
            rows = Column(name="rows", type="list", format="records", parts=first.columns)
            return Shape(columns=(*keys, Column(name="count", type="number"), rows), shown=(*action.by, "count"))
        case "aggregate":
            words = (action.label, *action.options, *filter(None, action.fields), "total")
            return Shape(
                columns=(*keys, *made), other_names=dict.fromkeys(words, made[0].name) if len(made) == 1 else {}
            )
        case "pivot":
            return Shape(columns=keys[:-1], is_known=False)
        case "compute" | "period":
            return first.plus(made)
        case "dates":
            return replace(first.plus(made), shown=first.shown)
        case "flatten" | "expand":
            inner = first.column(action.part)
            if inner.type == "list" and not inner.format:
                return first.plus([Column(name=action.part)])
            opened = first.without(action.part).plus(inner.parts, is_known=bool(inner.parts))
            paths = {f"{action.part}.{each.name}": each.name for each in inner.parts}
            return replace(opened, other_names=first.other_names | paths)
        case "split":
            return first.plus([Column(name=action.part, type="text")])
        case "join":
            return first.plus(_joined(action, first, inputs[1]), inputs[1].is_known)
        case "stack":
            return _stacked(inputs)
    return first


def _of_call(action: Action, first: Shape, sampled: Sequence[Column]) -> Shape:
    kind = action.chain[-1] if action.chain else action.kind
    model = kind.output if kind else action.role.output if action.role else None
    if action.role is not None and model is None:
        own = [Column(name=action.names[0], type="text")]
        return replace(first.plus(own), written=own[0].name) if action.per == "item" else TEXT
    columns = {each.name: each for each in (*output_of(model).columns, *sampled)}
    if action.per != "all":
        return first.plus(columns.values(), is_known=bool(columns))
    connector = connector_of(kind.name) if kind else ""
    return Shape(columns=tuple(columns.values()), is_known=bool(columns), connector=connector)


def _stacked(tables: Sequence[Shape]) -> Shape:
    namesakes: dict[str, list[Column]] = {}
    for each in (each for table in tables for each in table.columns):
        namesakes.setdefault(loose_name(each.name), []).append(each)
    columns = []
    for same in namesakes.values():
        values = {value: label for each in same for value, label in each.values.items()}
        is_open = any(each.day_or_month_first for each in same)
        columns.append(
            same[0].model_copy(update={"values": values, "has_all_values": False, "day_or_month_first": is_open})
        )
    known = sum(bool(each.columns) for each in tables)
    in_some = frozenset(same[0].name for same in namesakes.values() if len(same) < known)
    return Shape(columns=tuple(columns), is_known=all(each.is_known for each in tables), in_some=in_some)


def _joined(action: Action, left: Shape, right: Shape) -> list[Column]:
    taken = {each.name.casefold() for each in left.columns}
    return [
        each.model_copy(update={"name": f"{each.name} ({action.on[1]})"}) if each.name.casefold() in taken else each
        for each in right.columns
        if each.name not in action.other_by
    ]
