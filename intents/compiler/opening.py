"""Finds the reads that lead from a row to a text, such as from an attachment's id to its bytes to its words."""

from collections.abc import Collection

from intents.catalogue import Catalogue, IntentType, connector_of
from intents.compiler.schemas import output_of, parameters_of
from intents.compiler.shapes import Shape

TEXT_COLUMN = "text"


def way_to_text(shape: Shape, catalogue: Catalogue) -> tuple[IntentType, ...]:
    """At most two reads, each taking by name what the row or the last read gives. The row's connector goes first."""
    held = set(shape.names)
    if TEXT_COLUMN in held:
        return ()
    reads = [each for each in catalogue.intents.values() if each.effect == "read" and each.plannable and _gives(each)]
    reads.sort(key=lambda each: (connector_of(each.name) != shape.connector, each.name))
    for first in (each for each in reads if _can_take(each, held)):
        if TEXT_COLUMN in _gives(first):
            return (first,)
        if second := next(
            (each for each in reads if _can_take(each, _gives(first)) and TEXT_COLUMN in _gives(each)), None
        ):
            return first, second
    return ()


def way_to_bytes(shape: Shape, catalogue: Catalogue) -> tuple[IntentType, str] | None:
    """The read that fetches the file which a row describes, and the field that then holds it."""
    for kind in way_to_text(shape, catalogue)[:1]:
        return next(((kind, each.name) for each in output_of(kind.output).columns if each.type == "bytes"), None)
    return None


def _gives(kind: IntentType) -> set[str]:
    output = output_of(kind.output)
    return {each.name for each in output.columns} if output.path == "" else set()


def _can_take(kind: IntentType, held: Collection[str]) -> bool:
    required = [name for name, each in parameters_of(kind).items() if each.required]
    return bool(required) and all(name in held for name in required)
