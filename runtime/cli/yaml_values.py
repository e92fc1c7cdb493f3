"""YAML as JSON's values. Only what JSON would also call a number, a truth value or null is one; the rest is text."""

import json
import re
from decimal import Decimal
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.nodes import MappingNode, Node, ScalarNode, SequenceNode

from intents.wording import one_line

QUOTE_REFERENCES = 'Put quotes around a value that holds a reference: "{{name}}".'

_MOST_VALUES = 1_000_000  # aliases can make a small file stand for a huge one
_TAG = "tag:yaml.org,2002:"
_KINDS = "map seq str int float bool null timestamp merge value".split()
_NUMBER = re.compile(r"-?(0|[1-9][0-9]*)(\.[0-9]+)?([eE][-+]?[0-9]+)?")
_HASH_WORD = re.compile(r":? (#\w\S*)")
_COLON = re.compile(r"\s*:")


class YamlReader:
    def __init__(self, *, all_text: bool) -> None:
        self._all_text = all_text
        self._values = 0
        self.doubts: dict[str, None] = {}
        """Where the file is valid, but may not say what its author meant."""

    def read(self, data: bytes) -> Any:
        """Raises `ValueError` or `YAMLError`."""
        documents = [each for each in YAML(typ="safe", pure=True).compose_all(data) if each.value != ""]
        if len(documents) > 1:
            raise ValueError(f"{_line(documents[1])}: a second document starts after ---. Give each its own file.")
        if not documents:
            raise ValueError("it holds nothing but comments.")
        return self._value(documents[0])

    def _value(self, node: Node) -> Any:
        self._values += 1
        if self._values > _MOST_VALUES:
            raise ValueError(f"it holds more than {_MOST_VALUES:,} values")
        if (kind := str(node.tag).removeprefix(_TAG)) not in _KINDS:
            raise ValueError(f"{_line(node)}: '{one_line(kind)}' is no type that JSON has. If it is text, quote it.")
        if isinstance(node, MappingNode):
            return self._mapping(node)
        if isinstance(node, SequenceNode):
            return [self._value(each) for each in node.value]
        if isinstance(node, ScalarNode) and kind == "str" and not node.style:
            self._check_comment_after(node)
        return node.value if self._all_text else self._scalar(node, kind)

    def _mapping(self, node: MappingNode) -> dict[str, Any]:
        own: dict[str, Any] = {}
        merged: dict[str, Any] = {}
        for key, value in node.value:
            if not isinstance(key, ScalarNode):
                raise ValueError(f"{_line(key)}: a key is not plain text.\n{QUOTE_REFERENCES}")
            if not key.style and "\N{NO-BREAK SPACE}" in (key.value[:1], key.value[-1:]):
                raise ValueError(f"{_line(key)}: a key has a no-break space beside it. Type a plain one.")
            if key.value in own:
                raise ValueError(f"{_line(key)}: the key '{one_line(key.value)}' is given twice. Keep one.")
            if node.flow_style and not _following(key, _COLON):
                raise ValueError(f"{_line(key)}: '{one_line(key.value)}' has no value. Quote text that holds a comma.")
            if value.value == "" and not value.style:
                self._check_comment_after(key)
            if key.tag == f"{_TAG}merge":
                merged = self._merged(value) | merged
            else:
                own[key.value] = self._value(value)
        return merged | own

    def _merged(self, node: Node) -> dict[str, Any]:
        parts = node.value if isinstance(node, SequenceNode) else [node]
        if not all(isinstance(each, MappingNode) for each in parts):
            raise ValueError(f"{_line(node)}: only keys with their values can be merged in with <<.")
        return {key: value for each in reversed(parts) for key, value in self._value(each).items()}

    def _scalar(self, node: Node, kind: str) -> Any:
        typed: str = node.value
        if kind == "null":
            return None
        if kind == "bool":  # a file that declares YAML 1.1 counts `no` and `on` too
            return {"true": True, "false": False}.get(typed.lower(), typed)
        if kind not in ("int", "float") or not _NUMBER.fullmatch(typed):
            return typed
        number = json.loads(typed)
        if typed not in (str(number), format(Decimal(str(number)), "f")):
            self.doubts[f"{_line(node)}: {one_line(typed)} is the number {number}. If it is text, quote it."] = None
        return number

    def _check_comment_after(self, node: Node) -> None:
        """As in `Post to #sales`."""
        if found := _following(node, _HASH_WORD):
            self.doubts[f"{_line(node)}: {one_line(found[1])} starts a comment. If it is text, quote the value."] = None


def _following(node: Node, pattern: re.Pattern[str]) -> re.Match[str] | None:
    return pattern.match(node.end_mark.buffer, node.end_mark.pointer)


def _line(node: Node) -> str:
    return f"line {node.start_mark.line + 1}"
