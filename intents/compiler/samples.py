"""What a look at a real source tells the compiler. It keeps columns and some of their values, and no rows."""

from collections.abc import Mapping
from typing import Any

from intents.base import Value
from intents.compiler.actions import Action, Given
from intents.compiler.schemas import output_of, takes
from intents.data.columns import Column
from intents.data.describing import describe_columns
from intents.data.finding import rows_in

_ROWS = 25


class Sample(Value):
    columns: tuple[Column, ...] = ()


def sampling(source: Action, inputs: Mapping[str, str]) -> dict[str, Any] | None:
    """The arguments of the read that samples a source, or None while one of them is missing."""
    assert source.kind is not None
    if any(isinstance(each, Given) and each.name not in inputs for each in source.args.values()):
        return None
    args = {name: inputs[each.name] if isinstance(each, Given) else each for name, each in source.args.items()}
    return args | ({"limit": _ROWS} if takes(source.kind, "limit") else {})


def sample_of(source: Action, output: Any) -> Sample:
    assert source.kind is not None
    path, declared, _ = output_of(source.kind.output)
    rows = rows_in(output) if path is None else output[path] if path else [output]
    is_whole = not (takes(source.kind, "limit") and len(rows) >= _ROWS)
    columns = {each.name: each for each in declared}
    for seen in describe_columns(rows):
        known = columns.get(seen.name, Column(name=seen.name))
        kept = {"description": known.description, "has_all_values": seen.has_all_values and is_whole}
        columns[seen.name] = known if known.parts or known.has_all_values else seen.model_copy(update=kept)
    for told in map(Column.model_validate, _told(source, output)):
        said = {name: getattr(told, name) for name in told.model_dump(exclude_defaults=True)}
        columns[told.name] = columns.get(told.name, told).model_copy(update=said)
    return Sample(columns=tuple(columns.values()))


def _told(source: Action, output: Any) -> list[Any]:
    model = source.kind and source.kind.output
    about = model.model_fields.get("columns") if model else None
    return list(output.get("columns", ())) if about and about.annotation in (list[Column], tuple[Column, ...]) else []
