"""Puts a workflow's references and conditions into words."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import groupby
from typing import Any

from intents.conditions import Condition
from intents.references import Reference, as_text, pieces_of, resolve, rewritten, sole_reference
from intents.wording import one_line
from intents.workflow import INPUT
from runtime.guards.lineage import ITEM, Lineage
from runtime.guards.wording import GAP, Pending, Words, quoted
from runtime.ids import short_id

_NAME_CHARACTERS = 200
_SINCE = Reference(INPUT, ("since",))
_VERBS = {
    "==": "is",
    "!=": "is not",
    ">": "is more than",
    ">=": "is at least",
    "<": "is less than",
    "<=": "is at most",
    "in": "is in",
    "not in": "is not in",
    "contains": "contains",
}


class Phrasing:
    def __init__(self, lineage: Lineage, given: dict[str, Any]) -> None:
        self._lineage, self._input = lineage, given
        self._titles = Counter(one_line(task.title) for task in lineage.tasks.values())

    def title(self, path: str) -> str:
        """No two tasks are called the same."""
        title = one_line(self._lineage.tasks[path].title)
        return quoted(title) + (f" (task {quoted(path)})" if self._titles[title] > 1 else "")

    def value(self, path: str, template: Any, has_item: bool = True) -> Any:
        """With the input put in, and each text that waits for more made `Pending`."""
        return rewritten(template, lambda text: self._text(path, text, has_item))

    def condition(self, path: str, when: Condition) -> Pending:
        return Pending("", list(self._clauses(path, when)))

    def each(self, path: str) -> str:
        holder = self._lineage.tasks[path]
        return self._element(path, holder.each) or f"each item of {quoted(self.value(path, holder.each, False))}"

    def _text(self, path: str, text: str, has_item: bool) -> Any:
        if sole_reference(text):
            found = self._piece(path, text, has_item)
            return Pending(_outline(found), [found]) if isinstance(found, Words) else found
        pieces = [self._piece(path, piece, has_item) for piece in pieces_of(text)]
        parts: list[Any] = []
        for is_words, run in groupby(pieces, lambda piece: isinstance(piece, Words)):
            for part in run if is_words else ["".join(map(as_text, run))]:
                parts += [Words(" + "), part]
        if any(isinstance(piece, Words) for piece in pieces):
            return Pending("".join(map(_outline, pieces)), parts[1:])
        return "".join(parts[1:])

    def _piece(self, path: str, piece: str, has_item: bool) -> Any:
        if (reference := sole_reference(piece)) == _SINCE:  # a schedule gives each run its own
            return Words(f"the input {quoted('since')}")
        if reference and self._lineage.source(path, reference.name, has_item):
            return Words(self._reference(path, reference, has_item))
        return resolve(piece, {INPUT: self._input})

    def _reference(self, path: str, reference: Reference, has_item: bool) -> str:
        source, parts = self._lineage.source(path, reference.name, has_item), reference.path
        if source.endswith(ITEM):
            holder, rows = self._lineage.list_behind(source, reference)
            whole = self._element(holder, rows) or f"each item listed for {self.title(holder)}"
        elif parts[:1] != ("rows",):
            whole = self.title(source) if parts else f"the result of {self.title(source)}"
        elif parts[1:] and (index := re.fullmatch(r"(-?[0-9]{1,9})\??", parts[1])):
            whole, parts = f"{_row(int(index[1]))} of {self.title(source)}", parts[2:]
        else:
            whole, parts = f"the rows of {self.title(source)}", parts[1:]
        return f"the {quoted('.'.join(parts), _NAME_CHARACTERS)} of {whole}" if parts else whole

    def _element(self, path: str, rows: Any) -> str:
        """Empty unless the list is all of one task's result or item, or a part of that."""
        found = sole_reference(rows) if isinstance(rows, str) else None
        if not found or not (source := self._lineage.source(path, found.name, has_item=False)):
            return ""
        if found.path == ("rows",) and not source.endswith(ITEM):
            return f"each row of {self.title(source)}"
        return f"each item of {self._reference(path, found, has_item=False)}"

    def _clauses(self, path: str, when: Condition) -> Iterator[Any]:
        left, right = self.value(path, [when.left, when.right])
        if when.op in ("empty", "not empty"):
            yield from (Words(f"there is {'nothing' if when.op == 'empty' else 'something'} in "), left)
        elif when.op:
            yield from (left, Words(f" {_VERBS[when.op]} "), right)
        else:
            yield Words("not (" if when.not_ else "any of (" if when.all is None else "all of (")
            for index, part in enumerate([when.not_] if when.not_ else when.all or when.any or ()):
                yield from (Words("; " if index else ""), *self._clauses(path, part))
            yield Words(")")


def _row(index: int) -> str:
    return f"row {index + 1}" if index >= 0 else "the last row" if index == -1 else f"row {-index} from the end"


def _outline(piece: Any) -> str:
    """Words become a gap that is told apart from other gaps, and in which no site can be read."""
    return f"{GAP}{short_id(piece)}" if isinstance(piece, Words) else as_text(piece)
